"""Repeating, reversing and rotating the elements of an array."""

import math
import operator
from collections.abc import Sequence

from ... import _engine
from ..._core.arguments import as_optional_tuple, as_tuple, has_items
from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.conversion import asanyarray, asarray
from ..._core.creation import zeros
from ..._core.modes import beside
from ..._core.scalars import int64
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, Weak, as_length, certainly
from ..._core.typing import ArrayLike, AxesLike, ShapeLike
from ..lengths import smaller
from .joining import concatenate
from .shapes import ravel, swapaxes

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


@with_shortcut
def tile(A: ArrayLike, reps: ArrayLike) -> ndarray:
    """Lay copies of an array side by side, `reps[i]` of them along axis `i`.

    >>> sw.tile([1, 2], (2, 2)).tolist()
    [[1, 2, 1, 2], [1, 2, 1, 2]]
    """
    return _engine.routines.tile(asarray(A), as_tuple(reps))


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


@with_shortcut
def roll(a: ArrayLike, shift: ArrayLike, axis: AxesLike | None = None) -> ndarray:
    """Move elements along axes, or through the flattened array. What leaves comes back in front.

    >>> sw.roll([1, 2, 3, 4], 1)
    array([4, 1, 2, 3])
    """
    shifts = [int(step) if isinstance(step, float) else step for step in as_tuple(shift)]
    if any(map(has_items, shifts)):
        raise ValueError(f"shift {shift} and axis {axis} must be numbers or lists of one length")
    return _engine.routines.roll(asanyarray(a), shifts, as_optional_tuple(axis))
