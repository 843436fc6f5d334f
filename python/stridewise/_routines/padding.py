"""Extending an array beyond its edges."""

from collections.abc import Callable
from functools import partial
from itertools import chain
from typing import Any, NamedTuple

from .. import _engine
from .._core.arguments import as_tuple, has_items
from .._core.array import ndarray
from .._core.axes import normalize_axis
from .._core.conversion import asarray
from .._core.creation import arange
from .._core.dtypes import isdtype
from .._core.modes import beside
from .._core.symbolic import Symbolic, as_number, certainly
from .._core.typing import ArrayLike
from .._core.ufuncs import rint
from .._graph.operations import FUNCTIONS
from .._meta.array import dense
from .._meta.dim import settled
from .._meta.dispatch import as_counts, integer_of
from .._meta.recording import new_array
from .._meta.scope import PARAMETERS, current
from .creation.ranges import linspace
from .indexing.iteration import ndindex
from .indexing.taking import where
from .lengths import larger
from .manipulation.joining import concatenate
from .manipulation.shapes import moveaxis, swapaxes
from .mathematics import reductions
from .statistics.moments import mean
from .statistics.quantiles import median

__all__ = ["pad"]

# A border function continues `lines` past the end of their first axis, by a width and with the
# mode's option. The border in front is that of the reversed lines.
_Border = Callable[[ndarray, int, Any], Any]
_Pairs = list[tuple[Any, Any]]


def _constant(lines: ndarray, width: int, value: Any) -> ndarray:
    return asarray(value)[()]


def _edge(lines: ndarray, width: int, option: None) -> ndarray:
    return lines[-1:]


def _linear_ramp(lines: ndarray, width: int, end_value: Any) -> Any:
    return linspace(asarray(end_value), lines[-1], width, endpoint=False, dtype=lines.dtype)[::-1]


def _statistic(
    reduction: Callable[..., ndarray], lines: ndarray, width: int, length: Any
) -> ndarray:
    if length is not None:
        if length < 0:
            raise ValueError(f"stat_length may not be negative, but got {length}")
        lines = lines[::-1][: round(length)][::-1]
    value = reduction(lines, axis=0, keepdims=True)
    is_rounded = isdtype(lines.dtype, "integral") and value.dtype != lines.dtype
    return rint(value) if is_rounded else value


def _periodic_by_position(
    image_of: slice, lines: ndarray, width: int, reflect_type: str | None
) -> ndarray:
    """As `_periodic`, where the number of images is not known: each position has a formula."""
    length, steps = lines.shape[0], arange(width)
    if image_of.step is None:
        return lines[steps % length]
    # A reflection does not repeat the ends, so its period is shorter, and it starts one step in.
    shift = 0 if image_of.start is None else 1
    periods, phase = divmod(steps + shift, larger(2 * (length - shift), 1))
    is_mirrored = phase < length
    image = lines[where(is_mirrored, length - 1 - phase, phase - length + shift)]
    if reflect_type != "odd":
        return image
    column = (..., *[None] * (lines.ndim - 1))
    rises = (periods + ~is_mirrored).astype(lines.dtype)[column] * (2 * (lines[-1:] - lines[:1]))
    border: ndarray = where(is_mirrored[column], 2 * lines[-1:] - image, image) + rises
    return border


def _periodic(image_of: slice, lines: ndarray, width: int, reflect_type: str | None) -> ndarray:
    """Continue with an image of the lines, which doubles until it is as wide as the border."""
    if lines.shape[0] == 1:
        return lines
    if isinstance(lines.shape[0] + width, Symbolic):
        return _periodic_by_position(image_of, lines, width, reflect_type)
    image = lines[image_of][:width]
    if reflect_type == "odd":
        image = (2 * lines[-1:] - image).astype(lines.dtype, copy=False)
    if image.shape[0] < width:
        rest = _periodic(
            image_of, concatenate([lines, image]), width - image.shape[0], reflect_type
        )
        return concatenate([image, rest])
    return image


class _Mode(NamedTuple):
    border: _Border | None
    option: str | None = None
    default: Any = None


_MODES = {
    "empty": _Mode(None),
    "constant": _Mode(_constant, "constant_values", 0),
    "edge": _Mode(_edge),
    "linear_ramp": _Mode(_linear_ramp, "end_values", 0),
    "maximum": _Mode(partial(_statistic, reductions.max), "stat_length"),
    "minimum": _Mode(partial(_statistic, reductions.min), "stat_length"),
    "mean": _Mode(partial(_statistic, mean), "stat_length"),
    "median": _Mode(partial(_statistic, median), "stat_length"),
    "wrap": _Mode(partial(_periodic, slice(None))),
    "reflect": _Mode(partial(_periodic, slice(-2, None, -1)), "reflect_type", "even"),
    "symmetric": _Mode(partial(_periodic, slice(None, None, -1)), "reflect_type", "even"),
}


def _pairs(value: Any, ndim: int, name: str) -> _Pairs:
    """Spread one value, one pair, or a value or pair in a list for each axis, over all sides."""
    if isinstance(value, str):
        return [(value, value)] * ndim
    items = as_tuple(value)
    is_nested = any(map(has_items, items))
    rows = [as_tuple(item) for item in items] if is_nested else [items]
    if len(rows) not in (1, ndim) or any(len(row) not in (1, 2) for row in rows):
        raise ValueError(f"{name} {value} does not give a pair for each of {ndim} axes")
    return [(row[0], row[-1]) for row in (rows * ndim if len(rows) == 1 else rows)]


def _widths(pad_width: Any, ndim: int) -> _Pairs:
    if isinstance(pad_width, dict):
        by_axis = {normalize_axis(axis, ndim): width for axis, width in pad_width.items()}
        pad_width = [as_tuple(by_axis.get(axis, 0)) for axis in range(ndim)] or 0
    widths = _pairs(pad_width, ndim, "pad_width")
    for width in chain.from_iterable(widths):
        if isinstance(width, float):
            raise TypeError(f"pad_width must be integers, but got {pad_width}")
        if certainly(width < 0):
            raise ValueError(f"pad_width may not be negative, but got {pad_width}")
    return widths


def _embed(a: ndarray, widths: _Pairs, create: Any) -> tuple[ndarray, list[slice]]:
    """Copy an array into the middle of a larger one; return that, and where the middle is."""
    sides = list(zip(a.shape, widths, strict=True))
    shape = [before + length + after for length, (before, after) in sides]
    middle = [slice(before, before + length) for length, (before, _) in sides]
    result = beside([a], create)(shape, a.dtype, "F" if a.flags.fnc else "C")
    result[tuple(middle)] = a
    return result, middle


def _pad_with_function(
    a: ndarray, widths: _Pairs, fill: Callable[..., Any], options: dict[str, Any]
) -> ndarray:
    result, _ = _embed(a, widths, _engine.zeros)
    for axis, pair in enumerate(widths):
        lines = moveaxis(result, axis, -1)
        for position in ndindex(lines.shape[:-1]):
            fill(lines[position], pair, axis, options)
    return result


def _is_one_node(a: ndarray, widths: _Pairs, mode: str, options: _Pairs) -> bool:
    """Whether a graph keeps the call whole, so that it can become ONNX's Pad."""
    is_empty = any(certainly(length == 0) for length in a.shape)
    if is_empty or all(certainly(width == 0) for width in chain.from_iterable(widths)):
        return False
    first, *others = chain.from_iterable(options)
    is_uniform = all(each is first for each in others) and not getattr(first, "ndim", 0)
    if mode in ("reflect", "symmetric"):
        return is_uniform and first == "even"
    return is_uniform and mode in ("constant", "edge", "wrap")


def _record(a: ndarray, widths: _Pairs, mode: str, option: Any) -> ndarray:
    value = None
    if mode == "constant":
        value = beside([option], _engine.empty)((), a.dtype, "C")
        value[...] = asarray(option)[()]
    counts = tuple(map(as_counts, widths))
    sides = zip(a.shape, counts, strict=True)
    shape = tuple(settled(n + sum(map(integer_of, pair))) for n, pair in sides)
    spec = dense(shape, a.dtype, "F" if a.flags.fnc else "C")
    return new_array("pad", (a, counts, mode, value), spec)


def _run_node(a: ndarray, widths: _Pairs, mode: str, value: ndarray | None) -> ndarray:
    pairs = [tuple(map(as_number, pair)) for pair in widths]
    return pad(a, pairs, mode) if value is None else pad(a, pairs, constant_values=value)


PARAMETERS["pad"], FUNCTIONS["pad"] = ("a", "widths", "mode", "value"), _run_node


def pad(
    array: ArrayLike, pad_width: Any, mode: str | Callable[..., Any] = "constant", **kwargs: Any
) -> ndarray:
    """Add a border of `(before, after)` elements to each axis.

    The modes, with their options, are `constant` (`constant_values`), `edge`, `linear_ramp`
    (`end_values`), `maximum`, `minimum`, `mean` and `median` (`stat_length`), `reflect` and
    `symmetric` (`reflect_type`), `wrap`, `empty`, or a function that fills one line in place.

    >>> sw.pad([1, 2, 3], (2, 1), "reflect")
    array([3, 2, 1, 2, 3, 2])
    """
    a = asarray(array)
    widths = _widths(pad_width, a.ndim)
    if callable(mode):
        return _pad_with_function(a, widths, mode, kwargs)
    if mode not in _MODES:
        raise ValueError(f"mode {mode!r} is not supported; the modes are {', '.join(_MODES)}")
    border, option, default = _MODES[mode]
    if unknown := kwargs.keys() - {option}:
        raise ValueError(f"unsupported keyword arguments for mode {mode!r}: {sorted(unknown)}")
    options = _pairs(kwargs.get(option or "", default), a.ndim, option or mode)
    if isinstance(a, Symbolic) and current().is_tracing and _is_one_node(a, widths, mode, options):
        return _record(a, widths, mode, options[0][0])

    # Filling one array copies the middle once, where joining would copy it once for each axis.
    result, middle = _embed(a, widths, _engine.empty)
    for axis, (before, after) in enumerate(widths):
        if border is None or certainly(before + after == 0):
            continue
        if a.shape[axis] == 0 and mode != "constant":
            raise ValueError(f"cannot extend empty axis {axis} with mode {mode!r}")
        # Earlier axes have their borders by now, so the corners follow from those.
        lines = swapaxes(result[(..., *middle[axis + 1 :])], 0, axis)
        if lines.size == 0:
            continue
        inner = lines[middle[axis]]
        if not certainly(before == 0):
            lines[:before][::-1] = border(inner[::-1], before, options[axis][0])
        if not certainly(after == 0):
            lines[middle[axis].stop :] = border(inner, after, options[axis][1])
    return result
