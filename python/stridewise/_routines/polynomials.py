"""Polynomials, as vectors of coefficients with the highest power first."""

from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.creation import arange, zeros_like
from .._core.dtypes import promote_types, result_type
from .._core.shortcut import with_shortcut
from .._core.symbolic import Symbolic, certainly
from .._core.typing import ArrayLike
from .indexing.taking import where
from .mathematics.reductions import cumprod

__all__ = ["polyval", "vander"]


@with_shortcut
def polyval(p: ArrayLike, x: ArrayLike) -> ndarray:
    """Evaluate a polynomial by Horner's rule.

    >>> sw.polyval([1, 0, -1], [2, 3])
    array([3, 8])
    """
    points, coefficients = asarray(x), asarray(p)
    if coefficients.ndim == 1 and isinstance(coefficients.shape[0], Symbolic):
        # No Python loop can run over a named length.
        degrees = arange(coefficients.shape[0], dtype=result_type(points, coefficients))
        return (points[..., None] ** degrees[::-1] * coefficients).sum(-1, degrees.dtype)
    value = zeros_like(points)
    for coefficient in coefficients:
        value = value * points + coefficient
    return value


def vander(x: ArrayLike, N: int | None = None, increasing: bool = False) -> ndarray:
    """Return the first `N` powers of each element as a row; by default the matrix is square.

    >>> sw.vander([2, 3], 3).tolist()
    [[4, 2, 1], [9, 3, 1]]
    """
    points = asarray(x)
    if points.ndim != 1:
        raise ValueError(f"vander takes a vector, not shape {points.shape}")
    count = points.shape[0] if N is None else N
    if certainly(count < 0):
        raise ValueError(f"the number of columns must not be negative, but got {count}")
    column = points.astype(promote_types(points.dtype, int))[:, None]
    powers = cumprod(where(arange(count) == 0, 1, column), axis=1)
    return powers if increasing else powers[:, ::-1].copy()
