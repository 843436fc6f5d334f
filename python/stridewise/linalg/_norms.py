"""Norms and condition numbers."""

import math

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.float_errors import errstate
from .._core.shortcut import with_shortcut
from .._core.symbolic import is_empty_shape
from .._core.typing import ArrayLike
from .._core.ufuncs import isnan
from .._engine import LinAlgError
from .._routines.creation.matrices import eye
from .._routines.indexing.taking import where
from ._decompositions import svdvals
from ._matrices import as_matrices
from ._solving import inv, slogdet

__all__ = ["cond", "matrix_norm", "norm", "vector_norm"]

_Order = float | str | None


def _as_axes(axis: int | tuple[int, ...] | None) -> tuple[int, ...] | None:
    return axis if axis is None or isinstance(axis, tuple) else (axis,)


@with_shortcut
def norm(
    x: ArrayLike,
    ord: _Order = None,
    axis: int | tuple[int, ...] | None = None,
    keepdims: bool = False,
) -> ndarray:
    """Return vector norms along one axis, or matrix norms along two.

    `ord` is that of `vector_norm` or `matrix_norm`. With neither `ord` nor `axis`, the result is
    the Euclidean length of all elements.

    >>> sw.linalg.norm([[3, 4], [6, 8]], axis=1).tolist()
    [5.0, 10.0]
    """
    return _engine.routines.norm(asarray(x), ord, _as_axes(axis), keepdims)


def vector_norm(
    x: ArrayLike,
    /,
    *,
    axis: int | tuple[int, ...] | None = None,
    keepdims: bool = False,
    ord: _Order = 2,
) -> ndarray:
    """Return `sum(abs(x) ** ord) ** (1 / ord)` over the given axes, by default all.

    An `ord` of 0 counts the nonzero elements, and `inf` and `-inf` give the extreme sizes.

    >>> sw.linalg.vector_norm([[1, -2], [3, 4]], ord=1).item()
    10.0
    """
    return _engine.routines.vector_norm(asarray(x), ord, _as_axes(axis), keepdims)


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: _Order = "fro") -> ndarray:
    """Return the norm of each matrix.

    `ord` is "fro", "nuc" for the sum of the singular values, or, for the largest, 1 of the column
    sums, `inf` of the row sums and 2 of the singular values. Their negatives give the smallest.

    >>> sw.linalg.matrix_norm([[1, -2], [3, 4]], ord=1).item()
    6.0
    """
    return norm(x, ord, (-2, -1), keepdims)


def cond(x: ArrayLike, p: _Order = None) -> ndarray:
    """Return each matrix's norm times that of its inverse, or `inf` if it has none.

    `p` is the `ord` of `matrix_norm`, and by default 2.

    >>> sw.linalg.cond([[1, 0], [0, 4]]).item()
    4.0
    """
    x = as_matrices(x)
    if is_empty_shape(x.shape[-2:]):
        raise LinAlgError(f"cond is not defined on empty matrices, but got shape {x.shape}")
    with errstate(all="ignore"):
        if p in (None, 2, -2):
            s = svdvals(x)
            ratio = s[..., -1] / s[..., 0] if p == -2 else s[..., 0] / s[..., -1]
        else:
            is_singular = slogdet(x).sign == 0
            inverse = inv(where(is_singular[..., None, None], eye(x.shape[-1], dtype=x.dtype), x))
            ratio = where(
                is_singular, math.nan, matrix_norm(x, ord=p) * matrix_norm(inverse, ord=p)
            )
    result: ndarray = where(isnan(ratio) & ~isnan(x).any((-2, -1)), math.inf, ratio)
    return result[()]
