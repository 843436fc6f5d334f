"""Extending an array beyond its edges."""

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

from .. import _engine
from .._core.arguments import as_tuple, has_items
from .._core.array import ndarray
from .._core.axes import normalize_axis
from .._core.conversion import asarray
from .._core.dtypes import isdtype
from .._core.modes import beside
from .._core.symbolic import Symbolic, as_number, certainly
from .._core.typing import ArrayLike
from .._core.ufuncs import rint
from .._meta.array import dense
from .._meta.dim import settled
from .._meta.dispatch import as_counts, integer_of
from .._meta.recording import new_array
from .._meta.scope import COMPOSED, PARAMETERS, current
from .creation.ranges import linspace
from .indexing.iteration import ndindex
from .manipulation.shapes import moveaxis
from .mathematics import reductions
from .statistics.moments import mean
from .statistics.quantiles import median

__all__ = ["pad"]

# A border function continues `lines` past the end of their first axis, by a width and with the
# mode's option. The border in front is that of the reversed lines.
_Border = Callable[[ndarray, int, Any], Any]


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
    "wrap": _Mode(partial(_engine.routines.periodic_border, "wrap")),
    "reflect": _Mode(partial(_engine.routines.periodic_border, "reflect"), "reflect_type", "even"),
    "symmetric": _Mode(
        partial(_engine.routines.periodic_border, "symmetric"), "reflect_type", "even"
    ),
}


def _by_side(value: Any, ndim: int, name: str) -> list[Any]:
    """Spread one value, one pair, or a value or pair in a list for each axis, over all sides."""
    if isinstance(value, str):
        return [value, value] * ndim
    items = as_tuple(value)
    is_nested = any(map(has_items, items))
    rows = [as_tuple(item) for item in items] if is_nested else [items]
    if len(rows) not in (1, ndim) or any(len(row) not in (1, 2) for row in rows):
        raise ValueError(f"{name} {value} does not give a pair for each of {ndim} axes")
    return [row[end] for row in (rows * ndim if len(rows) == 1 else rows) for end in (0, -1)]


def _in_pairs(widths: list[int]) -> list[tuple[int, int]]:
    return list(zip(widths[::2], widths[1::2], strict=True))


def _widths(pad_width: Any, ndim: int) -> list[int]:
    if isinstance(pad_width, dict):
        by_axis = {normalize_axis(axis, ndim): width for axis, width in pad_width.items()}
        pad_width = [as_tuple(by_axis.get(axis, 0)) for axis in range(ndim)] or 0
    widths = _by_side(pad_width, ndim, "pad_width")
    if any(isinstance(width, float) for width in widths):
        raise TypeError(f"pad_width must be integers, but got {pad_width}")
    return widths


def _pad_with_function(
    a: ndarray, widths: list[int], fill: Callable[..., Any], options: dict[str, Any]
) -> ndarray:
    result = _engine.routines.embed(a, widths, True)
    for axis, pair in enumerate(_in_pairs(widths)):
        lines = moveaxis(result, axis, -1)
        for position in ndindex(lines.shape[:-1]):
            fill(lines[position], pair, axis, options)
    return result


def _is_one_node(a: ndarray, widths: list[int], mode: str, options: list[Any]) -> bool:
    """Whether a graph keeps the call whole, so that it can become ONNX's Pad."""
    is_empty = any(certainly(length == 0) for length in a.shape)
    if is_empty or all(certainly(width == 0) for width in widths):
        return False
    if any(certainly(width < 0) for width in widths):  # The routine words the error.
        return False
    first, *others = options
    is_uniform = all(each is first for each in others) and not getattr(first, "ndim", 0)
    if mode in ("reflect", "symmetric"):
        return is_uniform and first == "even"
    return is_uniform and mode in ("constant", "edge", "wrap")


def _record(a: ndarray, widths: list[int], mode: str, option: Any) -> ndarray:
    value = None
    if mode == "constant":
        value = beside([option], _engine.empty)((), a.dtype, "C")
        value[...] = asarray(option)[()]
    counts = tuple(map(as_counts, _in_pairs(widths)))
    sides = zip(a.shape, counts, strict=True)
    shape = tuple(settled(n + sum(map(integer_of, pair))) for n, pair in sides)
    spec = dense(shape, a.dtype, "F" if a.flags.fnc else "C")
    return new_array("pad", (a, counts, mode, value), spec)


def _run_node(
    a: ndarray, widths: list[tuple[Any, Any]], mode: str, value: ndarray | None
) -> ndarray:
    pairs = [tuple(map(as_number, pair)) for pair in widths]
    return pad(a, pairs, mode) if value is None else pad(a, pairs, constant_values=value)


PARAMETERS["pad"], COMPOSED["pad"] = ("a", "widths", "mode", "value"), _run_node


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
    if border is None:
        return _engine.routines.embed(a, widths, False)
    options = _by_side(kwargs.get(option or "", default), a.ndim, option or mode)
    if isinstance(a, Symbolic) and current().is_tracing and _is_one_node(a, widths, mode, options):
        return _record(a, widths, mode, options[0])
    return _engine.routines.pad(a, widths, mode != "constant", border, options)
