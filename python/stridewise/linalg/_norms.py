"""Norms and condition numbers."""

import math
import operator

from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.float_errors import errstate
from .._core.typing import ArrayLike
from .._core.ufuncs import isnan, sqrt
from .._engine import LinAlgError
from .._routines.creation.matrices import eye
from .._routines.indexing.taking import where
from .._routines.manipulation.shapes import expand_dims, moveaxis
from .._routines.products.contractions import dot
from .._routines.products.matmul import vecdot
from ._decompositions import svdvals
from ._matrices import as_matrices
from ._solving import inv, slogdet

__all__ = ["cond", "matrix_norm", "norm", "vector_norm"]

_Order = float | str | None


def _as_inexact(x: ArrayLike) -> ndarray:
    array = asarray(x)
    return array.astype("float64") if array.dtype.kind in "biu" else array


def _euclidean(x: ndarray, axes: tuple[int, ...], keepdims: bool) -> ndarray:
    if x.dtype.kind == "c":
        squares = (x.real * x.real + x.imag * x.imag).sum(axes, keepdims=keepdims)
    elif x.ndim == 1 and axes == (0,) and not keepdims:
        squares = dot(x, x)
    elif x.ndim > 0 and axes in ((-1,), (x.ndim - 1,)):
        squares = vecdot(x, x, keepdims=keepdims)  # needs no temporary
    else:
        squares = (x * x).sum(axes, keepdims=keepdims)
    length: ndarray = sqrt(squares)
    return length


def _vector_norm(x: ndarray, order: _Order, axes: tuple[int, ...], keepdims: bool) -> ndarray:
    if isinstance(order, str):
        raise ValueError(f"Invalid norm order {order!r} for vectors")
    if order is None or order == 2:
        return _euclidean(x, axes, keepdims)
    if order == 0:
        return (x != 0).astype(x.real.dtype).sum(axes, keepdims=keepdims)
    sizes = abs(x)
    if order == math.inf:
        return sizes.max(axes, keepdims=keepdims, initial=0)
    if order == -math.inf:
        return sizes.min(axes, keepdims=keepdims)
    if order == 1:
        return sizes.sum(axes, keepdims=keepdims)
    return (sizes ** float(order)).sum(axes, keepdims=keepdims) ** (1 / float(order))


def _matrix_norm(x: ndarray, order: _Order) -> ndarray:
    """Return the norms of the matrices in the last two axes."""
    if order in (None, "fro", "f"):
        return _euclidean(x, (-2, -1), False)
    if order == "nuc":
        return svdvals(x).sum(-1)
    if isinstance(order, str) or order is None or abs(order) not in (1, 2, math.inf):
        raise ValueError(f"Invalid norm order {order!r} for matrices")
    sizes = svdvals(x) if abs(order) == 2 else abs(x).sum(-2 if abs(order) == 1 else -1)
    return sizes.max(-1, initial=0) if order > 0 else sizes.min(-1)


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
    x = _as_inexact(x)
    if axis is None and ord is None:
        return vector_norm(x, keepdims=True) if keepdims else _euclidean(x.ravel("K"), (0,), False)
    if axis is None:
        axis = tuple(range(x.ndim))
    axes = axis if isinstance(axis, tuple) else (operator.index(axis),)
    if len(axes) == 1:
        return vector_norm(x, axis=axes, keepdims=keepdims, ord=ord)
    if len(axes) != 2:
        raise ValueError(f"Improper number of dimensions to norm: {len(axes)}, not 1 or 2")
    result = _matrix_norm(moveaxis(x, axes, (-2, -1)), ord)
    return expand_dims(result, axes) if keepdims else result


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
    x = _as_inexact(x)
    if axis is not None:
        return _vector_norm(x, ord, axis if isinstance(axis, tuple) else (axis,), keepdims)
    result = _vector_norm(x.ravel("K"), ord, (0,), False)
    return result.reshape((1,) * x.ndim) if keepdims and x.ndim else result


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
    if 0 in x.shape[-2:]:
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
