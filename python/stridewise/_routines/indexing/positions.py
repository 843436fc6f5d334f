"""Positions of elements, as flat indices and as coordinates."""

import math
from collections.abc import Sequence

from ... import _engine
from ..._core.arguments import as_tuple
from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._core.creation import zeros
from ..._core.elementwise import clip
from ..._core.scalars import int64, uint64
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import as_length, certainly, holds_anywhere, is_empty_shape
from ..._core.typing import ArrayLike, ShapeLike
from ..manipulation.joining import stack
from ..manipulation.shapes import broadcast_arrays, ravel
from .taking import nonzero

__all__ = ["argwhere", "flatnonzero", "ravel_multi_index", "unravel_index"]


def argwhere(a: ArrayLike) -> ndarray:
    """Return the coordinates of the nonzero elements, a row for each.

    >>> sw.argwhere([[0, 7], [8, 0]]).tolist()
    [[0, 1], [1, 0]]
    """
    a = asarray(a)
    return argwhere(a[None])[:, :0] if a.ndim == 0 else stack(nonzero(a)).T


def flatnonzero(a: ArrayLike) -> ndarray:
    """Return the indices of the nonzero elements in the flattened array.

    >>> sw.flatnonzero([[0, 7], [8, 0]])
    array([1, 2])
    """
    return nonzero(ravel(a))[0]


def as_indices(values: ArrayLike) -> ndarray:
    """Convert integers or bools to int64, and refuse anything else."""
    a = asarray(values)
    if a.dtype.kind not in "biu":
        raise TypeError(f"indices must be integers, not {a.dtype}")
    return a.astype(int64, copy=False)


def bring_into_range(indices: ndarray, length: int, mode: str) -> ndarray:
    """Wrap or clip int64 indices into `range(length)`, or check that they are there."""
    if mode == "wrap":
        return indices % length
    if mode == "clip":
        return clip(indices, 0, length - 1)
    if mode != "raise":
        raise ValueError(f"mode must be 'raise', 'wrap' or 'clip', not {mode!r}")
    # Read as unsigned, negative indices are too large as well.
    is_outside = indices.view(uint64) >= length
    if holds_anywhere(is_outside):
        raise ValueError(f"index {indices[is_outside][0]} is out of bounds for size {length}")
    return indices


def _axes_from_outermost(shape: tuple[int, ...], order: str) -> range:
    if any(certainly(length < 0) for length in shape) or certainly(math.prod(shape) >= 2**63):
        raise ValueError(f"no array can have shape {shape}")
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return range(len(shape))[:: 1 if order == "C" else -1]


@with_shortcut
def unravel_index(indices: ArrayLike, shape: ShapeLike, order: str = "C") -> tuple[ndarray, ...]:
    """Turn flat indices into coordinates in a shape.

    >>> sw.unravel_index([1, 5], (2, 3))
    (array([0, 1]), array([1, 2]))
    """
    lengths = tuple(map(as_length, as_tuple(shape)))
    axes = _axes_from_outermost(lengths, order)
    rest = bring_into_range(as_indices(indices), math.prod(lengths), "raise")
    if not lengths and rest.ndim:
        raise ValueError(f"shape () has a single index, but got indices of shape {rest.shape}")
    if len(lengths) == 1:
        return (+rest,)
    return _engine.routines.unravel(rest, lengths[:: axes.step])[:: axes.step]


def ravel_multi_index(
    multi_index: Sequence[ArrayLike] | ndarray,
    dims: ShapeLike,
    mode: str | Sequence[str] = "raise",
    order: str = "C",
) -> ndarray:
    """Turn coordinates in a shape into flat indices. `mode` is `raise`, `wrap` or `clip`.

    >>> sw.ravel_multi_index(([0, 1], [1, 2]), (2, 3))
    array([1, 5])
    """
    lengths = tuple(map(as_length, as_tuple(dims)))
    axes = _axes_from_outermost(lengths, order)
    modes = [mode] * len(lengths) if isinstance(mode, str) else mode
    if not len(multi_index) == len(modes) == len(lengths):
        raise ValueError(
            f"shape {lengths} needs {len(lengths)} coordinates and modes, "
            f"but got {len(multi_index)} and {len(modes)}"
        )
    coordinates = broadcast_arrays(*map(as_indices, multi_index))
    if is_empty_shape(lengths) and not certainly(coordinates[0].size == 0):
        raise ValueError(f"shape {lengths} has no element to index")
    flat = zeros((), int64)[()]
    for axis in axes:
        flat = flat * lengths[axis] + bring_into_range(
            coordinates[axis], lengths[axis], modes[axis]
        )
    return flat
