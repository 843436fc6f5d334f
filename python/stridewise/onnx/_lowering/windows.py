"""Overlapping windows, padding and sliding products."""

import functools
import math
import operator
from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from ..._core import ufuncs
from .._model import forms
from .._model.choices import larger, select, smaller
from .._model.control import branch, loop_for
from .._model.wire import BOOL, INT64, Length, Wire, apply, as_length, as_wire, cast, current
from .elementwise import is_half
from .registry import lowers
from .slices import take_range, take_slices


class _Axis(NamedTuple):
    """An axis of the windows: the axis of the array that it moves along, and its offsets there."""

    along: int
    offsets: Wire
    #: The first offset and the distance to the next, if they are known.
    progression: tuple[int, int] | None

    def sliced(self, item: slice) -> "_Axis":
        start, progression = item.start or 0, None
        if (
            self.progression
            and type(start) is type(item.step) is int
            and min(start, item.step) >= 0
        ):
            first, step = self.progression
            progression = first + start * step, step * item.step
        return _Axis(self.along, take_slices(self.offsets, {0: item}), progression)


def _is_zero(x: Wire) -> bool:
    return x.constant is not None and not x.constant.any()


def _block_size(own: Sequence[_Axis]) -> int:
    """The windows consist of whole blocks of so many neighbours, which Gather moves much faster."""
    *outer, (_, inner, progression) = own
    if progression != (0, 1) or not isinstance(inner.shape[0], int):
        return 1
    moving = [each for each in outer if not _is_zero(each.offsets)]
    numbers = (n for each in moving for n in each.progression or (1,))
    return max(math.gcd(inner.shape[0], *numbers), 1)


def _gather_axis(x: Wire, axis: int, own: Sequence[_Axis]) -> Wire:
    offsets, size = [each.offsets for each in own], _block_size(own) if own else 1
    if len(own) == 1 and offsets[0] is forms.positions_along(x.shape[axis]):
        return x
    if size > 1:
        count = as_length(as_wire(x.shape[axis]) / size)
        blocks = [*x.shape[:axis], count, size, *x.shape[axis + 1 :]]
        x = forms.reshape(take_range(x, None, count * size, axis), blocks)
        width = as_length(as_wire(offsets[-1].shape[0]) / size)
        offsets = [*(each / size for each in offsets[:-1]), forms.positions_along(width)]
    parts = [forms.unsqueeze(each, range(1, len(own) - i)) for i, each in enumerate(offsets)]
    x = forms.gather(x, functools.reduce(operator.add, parts) if own else 0, axis)
    return forms.merge(x, axis + len(own) - 1, 2) if size > 1 else x


def _gathered(a: Wire, axes: Sequence[_Axis]) -> Wire:
    x = a
    for axis in range(a.ndim)[::-1]:
        x = _gather_axis(x, axis, [each for each in axes if each.along == axis])
    made = sorted(range(len(axes)), key=lambda i: axes[i].along)
    result = forms.transpose(x, map(made.index, range(len(axes))))

    def slicer(items: Mapping[int, slice]) -> Wire:
        return _gathered(a, [x.sliced(items[i]) if i in items else x for i, x in enumerate(axes)])

    if result is not a and result.constant is None and result.scope is current():
        result.slicer = slicer
    return result


@lowers("windows")
def windows(a: Wire, shape: Sequence[Length], axes: Sequence[int], steps: Sequence[Length]) -> Wire:
    """A slice of them gathers only the windows that it keeps."""
    moves = []
    for n, axis, step in zip(shape, axes, map(forms.as_position, steps), strict=True):
        offsets = forms.positions_along(forms.as_position(n))
        offsets = offsets if offsets.shape == (1,) else offsets * step
        moves.append(_Axis(axis, offsets, (0, step) if isinstance(step, int) else None))
    return _gathered(a, moves)


_Widths = Sequence[tuple[Length, Length]]


def _padded(x: Wire, widths: _Widths, *value: Wire, mode: str = "constant") -> Wire:
    amounts = forms.vector([pair[side] for side in (0, 1) for pair in widths])
    shape = [n + before + after for n, (before, after) in zip(x.shape, widths, strict=True)]
    return apply("Pad", x, amounts, *value, mode=mode, shape=shape)


def _repeated(x: Wire, widths: _Widths, mode: str) -> Wire:
    """For borders of any width: each position has a formula."""
    for axis, (before, after) in enumerate(widths):
        if (before, after) != (0, 0):
            n = as_wire(x.shape[axis])
            places = forms.positions_along(as_length(n + before + after)) - before
            period = {"wrap": n, "symmetric": n * 2, "reflect": n * 2 - 2}[mode]
            phase = apply("Mod", places, larger(as_length(period), 1))
            mirrored = period - int(mode == "symmetric") - phase
            x = forms.gather(
                x, phase if mode == "wrap" else select(phase < n, phase, mirrored), axis
            )
    return x


@lowers("pad")
def pad(a: Wire, widths: Sequence[Sequence[Length]], mode: str, value: Wire | None) -> Wire:
    pairs = [(forms.as_position(before), forms.as_position(after)) for before, after in widths]
    if mode in ("constant", "edge"):
        return _padded(a, pairs, *([value] if value else []), mode=mode)
    if mode != "reflect":
        return _repeated(a, pairs, mode)
    # Pad mirrors only once.
    padded = [(n, pair) for n, pair in zip(a.shape, pairs, strict=True) if pair != (0, 0)]
    fits = functools.reduce(
        operator.and_, (as_wire(larger(larger(*pair), 1)) < n for n, pair in padded)
    )
    (result,) = branch(
        fits, lambda: [_padded(a, pairs, mode=mode)], lambda: [_repeated(a, pairs, mode)]
    )
    return result


def _correlated(a: Wire, v: Wire) -> Wire:
    """At every shift at which they overlap."""
    extra = v.shape[0] - 1
    # Conv multiplies by the zeros around `a`, which makes a NaN of an infinite weight.
    is_finite = v.constant is not None and ufuncs.isfinite(v.constant).all()
    if a.dtype == "float32" and (is_finite or not current().is_exact):
        signal = forms.unsqueeze(_padded(a, [(extra, extra)]), [0, 1])
        shape = [1, 1, a.shape[0] + extra]
        return forms.squeeze(apply("Conv", signal, forms.unsqueeze(v, [0, 1]), shape=shape), [0, 1])

    def add_tap(tap: Wire, total: Wire) -> Wire:
        shifted = _padded(a * forms.gather(v, tap, 0), [(extra - tap, tap)])
        return apply("Add", total, shifted, shape=total.shape)

    return loop_for(v.shape[0], forms.full([a.shape[0] + extra], 0, a.dtype), add_tap)


@lowers("linalg.correlate", with_result=True)
def correlate(a: Wire, v: Wire, mode: int, *, result: Any) -> Wire:
    a, v = cast(a, result.dtype), cast(v, result.dtype)
    dtype = INT64 if a.dtype == BOOL else "float32" if is_half(a) else a.dtype
    full = _correlated(cast(a, dtype), cast(v, dtype))
    (n,), (m,) = a.shape, v.shape
    if mode == 0:  # Only whole overlaps.
        full = take_range(full, smaller(n, m) - 1, larger(n, m))
    elif mode == 1:  # The middle ones, as many as the longer vector has elements.
        start = as_length(select(as_wire(n) < m, as_wire(n) / 2, as_wire(m - 1) / 2))
        full = take_range(full, start, start + larger(n, m))
    return cast(full, result.dtype)
