"""Reading the parameters and the size of a draw."""

import math
from typing import Any

from .._core.arguments import as_tuple
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.dtypes import finfo, isdtype, result_type
from .._core.scalars import float64, int64
from .._core.symbolic import Symbolic, holds_anywhere, shapes_differ
from .._core.typing import ArrayLike, ShapeLike
from .._routines.manipulation.shapes import broadcast_shapes, broadcast_to

Size = ShapeLike | None


def shape_for(size: Size, *parameters: ndarray) -> tuple[int, ...]:
    """Return the shape of a draw: `size`, to which the parameters must broadcast, or theirs."""
    if size is None:
        return broadcast_shapes(*(p.shape for p in parameters)) if parameters else ()
    shape = as_tuple(size)
    for parameter in parameters:
        broadcast_to(parameter, shape)
    return shape


def as_drawn(samples: ndarray, size: Size) -> Any:
    """A single number is a Python number, or with `size=()` a 0-d array, as in NumPy."""
    if samples.ndim:
        return samples
    if size is not None:
        return asarray(samples)
    return samples[()] if isinstance(samples, Symbolic) else samples.item()


def as_scale(scale: ArrayLike) -> ndarray:
    """Convert to float64 numbers, of which none is negative."""
    a = asarray(scale, float64)
    if holds_anywhere(a < 0):
        raise ValueError(f"a scale must not be negative, but got {a.min()}")
    return a


def as_weights(p: ArrayLike, length: int) -> ndarray:
    """Convert to `length` float64 probabilities that sum to 1."""
    given = asarray(p)
    weights = given.astype(float64, copy=False)
    if shapes_differ(weights.shape, (length,)):
        raise ValueError(f"probabilities of shape {weights.shape} do not fit {length} items")
    if isinstance(weights, Symbolic):
        return weights
    if not (weights >= 0).all():
        raise ValueError(f"probabilities must not be negative or NaN, but got {weights.min()}")
    total = float(weights.sum())
    if abs(total - 1) > math.sqrt(finfo(result_type(given, 1.0)).eps):
        raise ValueError(f"probabilities must sum to 1, not to {total}")
    return weights


def is_list_of_strings(a: ArrayLike) -> bool:
    """No array can hold these, but `choice` can pick one."""
    return isinstance(a, list | tuple) and len(a) > 0 and isinstance(a[0], str)


def as_count(given: ArrayLike) -> Any:
    """Convert a 0-d integer to an int, unless it has no value yet."""
    return given if isinstance(given, Symbolic) else asarray(given).item()


def as_bound(bound: ArrayLike) -> int | ndarray:
    """Convert an end of a range to an int or an array of integers."""
    if isinstance(bound, int):
        return bound
    a = asarray(bound)
    if a.ndim == 0 and not isinstance(a, Symbolic):
        return int(a)
    return a if isdtype(a.dtype, "integral") else a.astype(int64)
