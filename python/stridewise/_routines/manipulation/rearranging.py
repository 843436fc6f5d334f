"""Repeating, reversing and rotating the elements of an array."""

import math
import operator
from collections.abc import Sequence
from itertools import product

from ... import _engine
from ..._core.arguments import as_tuple, has_items
from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.conversion import asanyarray, asarray
from ..._core.creation import empty_like, zeros
from ..._core.modes import beside
from ..._core.scalars import int64
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, Weak, as_length, certainly
from ..._core.typing import ArrayLike, AxesLike, ShapeLike
from ..lengths import larger, smaller
from .joining import concatenate, with_leading_axes
from .shapes import ravel, swapaxes
from .splitting import slice_axis

__all__ = ["flip", "fliplr", "flipud", "repeat", "resize", "roll", "rot90", "tile"]


@with_shortcut
def repeat(a: ArrayLike, repeats: ArrayLike, axis: int | None = None) -> ndarray:
    """Repeat each slice along an axis, or each element of the flattened array.

    >>> sw.repeat([1, 2, 3], [2, 0, 1])
    array([1, 1, 3])
    """
    if type(repeats) is int or isinstance(repeats, Weak):
        return _engine.joining.repeat(asanyarray(a), as_length(repeats), axis)
    counts = asarray(repeats, None if hasattr(repeats, "dtype") else int64)
    return _engine.joining.repeat_each(asanyarray(a), counts, axis)


def tile(A: ArrayLike, reps: ArrayLike) -> ndarray:
    """Lay copies of an array side by side, `reps[i]` of them along axis `i`.

    >>> sw.tile([1, 2], (2, 2)).tolist()
    [[1, 2, 1, 2], [1, 2, 1, 2]]
    """
    counts = as_tuple(reps)
    a = with_leading_axes(A, len(counts))
    counts = (1,) * (a.ndim - len(counts)) + counts
    # One copy, broadcast along a new axis in front of each repeated one.
    key: list[slice | None] = []
    spread: list[int] = []
    shape: list[int] = []
    for count, length in zip(counts, a.shape, strict=True):
        if not certainly(count == 1):
            if certainly(count < 0):
                raise ValueError(f"reps may not be negative, but got {reps}")
            key.append(None)
            spread.append(count)
        key.append(slice(None))
        spread.append(length)
        shape.append(count * length)
    return _engine.broadcast_to(asarray(a)[(*key, ...)], spread).copy().reshape(shape)


def resize(a: ArrayLike, new_shape: ShapeLike) -> ndarray:
    """Fill a new shape with an array's elements, repeated as often as needed.

    >>> sw.resize([1, 2, 3], (2, 2)).tolist()
    [[1, 2], [3, 1]]
    """
    flat, shape = ravel(a), as_tuple(new_shape)
    if any(certainly(length < 0) for length in shape):
        raise ValueError(f"negative dimensions are not allowed, but got shape {shape}")
    size = math.prod(shape)
    if isinstance(flat.size, Symbolic):
        # If it turns out to be empty, one zero is repeated.
        flat = concatenate([flat, zeros(1 - smaller(flat.size, 1), flat.dtype)])
    elif flat.size == 0 or certainly(size == 0):
        return beside([flat], _engine.zeros)(shape, flat.dtype, "C")
    return tile(flat[:size], (size + flat.size - 1) // flat.size)[:size].reshape(shape)


def flip(m: ArrayLike, axis: AxesLike | None = None) -> ndarray:
    """View an array with some axes reversed, by default all.

    >>> sw.flip([[1, 2], [3, 4]], 1).tolist()
    [[2, 1], [4, 3]]
    """
    a = asanyarray(m)
    if a.ndim == 0 and axis is None:
        return a[()]
    return _engine.joining.flip(a, axis)


def flipud(m: ArrayLike) -> ndarray:
    """View an array with its first axis reversed.

    >>> sw.flipud([[1, 2], [3, 4]]).tolist()
    [[3, 4], [1, 2]]
    """
    return flip(m, 0)


def fliplr(m: ArrayLike) -> ndarray:
    """View an array with its second axis reversed.

    >>> sw.fliplr([[1, 2], [3, 4]]).tolist()
    [[2, 1], [4, 3]]
    """
    return flip(m, 1)


def rot90(m: ArrayLike, k: int = 1, axes: Sequence[int] = (0, 1)) -> ndarray:
    """View an array turned by `k` quarter turns, from the first of `axes` towards the second.

    >>> sw.rot90([[1, 2], [3, 4]]).tolist()
    [[2, 4], [1, 3]]
    """
    m = asanyarray(m)
    plane = [normalize_axis(axis, m.ndim) for axis in axes]
    if len(plane) != 2 or plane[0] == plane[1]:
        raise ValueError(f"a rotation needs two different axes, but got {axes}")
    first, second = plane
    turns = operator.index(k) % 4
    mirrored = flip(m, [(), (second,), (first, second), (first,)][turns])
    return swapaxes(mirrored, first, second) if turns % 2 else mirrored


def _shifts_by_axis(shift: ArrayLike, axis: int | Sequence[int], ndim: int) -> dict[int, int]:
    shifts, axes = as_tuple(shift), as_tuple(axis)
    if len(shifts) == 1:
        shifts *= len(axes)
    elif len(axes) == 1:
        axes *= len(shifts)
    if len(shifts) != len(axes) or any(map(has_items, shifts)):
        raise ValueError(f"shift {shift} and axis {axis} must be numbers or lists of one length")
    totals: dict[int, int] = {}
    for step, given in zip(shifts, axes, strict=True):
        along = normalize_axis(given, ndim)
        totals[along] = totals.get(along, 0) + (int(step) if isinstance(step, float) else step)
    return totals


def _exchange_blocks(a: ndarray, cuts: dict[int, int]) -> ndarray:
    """Exchange what lies before and after a cut on each of several axes, in one pass."""
    moves = [[(slice(None), slice(None))] for _ in a.shape]
    for axis, cut in cuts.items():
        rest = a.shape[axis] - cut
        if not certainly(cut == 0):
            moves[axis] = [(slice(rest), slice(cut, None)), (slice(rest, None), slice(cut))]
    result = empty_like(a)
    for move in product(*moves):
        target, source = zip(*move, strict=True)
        result[target] = a[source]
    return result


def roll(a: ArrayLike, shift: ArrayLike, axis: AxesLike | None = None) -> ndarray:
    """Move elements along axes, or through the flattened array. What leaves comes back in front.

    >>> sw.roll([1, 2, 3, 4], 1)
    array([4, 1, 2, 3])
    """
    rolled = asanyarray(a)
    if axis is None:
        return roll(ravel(rolled), shift, 0).reshape(rolled.shape)
    shifts = _shifts_by_axis(shift, axis, rolled.ndim)
    if rolled.size == 0 or not shifts:
        return rolled.copy("K")
    cuts = {along: -step % larger(rolled.shape[along], 1) for along, step in shifts.items()}
    if len(cuts) > 1:
        return _exchange_blocks(rolled, cuts)
    ((along, cut),) = cuts.items()
    halves = slice_axis(rolled, along, cut, None), slice_axis(rolled, along, None, cut)
    return concatenate(halves, along)
