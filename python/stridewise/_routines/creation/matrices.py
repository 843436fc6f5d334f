"""Diagonals and triangles of matrices."""

import operator

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import as_target, asarray
from ..._core.creation import arange, checked_order
from ..._core.modes import beside
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import as_number, certainly
from ..._core.typing import ArrayLike, DTypeLike
from ..indexing.taking import nonzero
from ..lengths import larger
from ..manipulation.shapes import diagonal, ravel

__all__ = [
    "diag",
    "diag_indices",
    "diag_indices_from",
    "diagflat",
    "eye",
    "fill_diagonal",
    "identity",
    "tri",
    "tril",
    "tril_indices",
    "tril_indices_from",
    "triu",
    "triu_indices",
    "triu_indices_from",
]


def _on_diagonal(values: ArrayLike, rows: int, columns: int, k: int, dtype: DTypeLike) -> ndarray:
    """Return a matrix of zeros with `values` on diagonal `k`."""
    # The diagonal touches pages all over the matrix, so lazily zeroed ones would only cost faults.
    result = beside([values], _engine.empty)((rows, columns), dtype, "C")
    result[...] = 0
    # Among these rows, the diagonal is an even walk through the flat elements.
    crossed = result[max(-k, 0) :][: larger(columns - max(k, 0), 0)]
    crossed.reshape(-1)[max(k, 0) :: columns + 1] = values
    return result


@with_shortcut
def eye(
    N: int,
    M: int | None = None,
    k: int = 0,
    dtype: DTypeLike = float,
    order: str = "C",
    *,
    device: str | None = None,
) -> ndarray:
    """Return an `N` by `M` matrix with ones on diagonal `k`; positive ones lie above the main one.

    >>> sw.eye(2, 3, k=1, dtype=int).tolist()
    [[0, 1, 0], [0, 0, 1]]
    """
    N, columns, k = as_number(N), as_number(N if M is None else M), operator.index(k)
    if checked_order(order, device) in ("F", "f"):
        return _on_diagonal(1, columns, N, -k, dtype).T
    return _on_diagonal(1, N, columns, k, dtype)


def identity(n: int, dtype: DTypeLike = None) -> ndarray:
    """Return the square matrix with ones on its main diagonal.

    >>> sw.identity(2).tolist()
    [[1.0, 0.0], [0.0, 1.0]]
    """
    return eye(n, dtype=dtype)


@with_shortcut
def diag(v: ArrayLike, k: int = 0) -> ndarray:
    """Make a matrix with a vector on diagonal `k`, or view that diagonal of a matrix.

    >>> sw.diag([1, 2]).tolist()
    [[1, 0], [0, 2]]
    """
    v, k = asarray(v), operator.index(k)
    if v.ndim == 2:
        return diagonal(v, k)
    if v.ndim != 1:
        raise ValueError(f"diag takes a vector or a matrix, not shape {v.shape}")
    side = v.shape[0] + abs(k)
    return _on_diagonal(v, side, side, k, v.dtype)


def diagflat(v: ArrayLike, k: int = 0) -> ndarray:
    """Make a matrix with all elements of an array on diagonal `k`.

    >>> sw.diagflat([[1], [2]]).tolist()
    [[1, 0], [0, 2]]
    """
    return diag(ravel(v), k)


def tri(N: int, M: int | None = None, k: int = 0, dtype: DTypeLike = float) -> ndarray:
    """Return an `N` by `M` matrix with ones on and below diagonal `k`.

    >>> sw.tri(2, 3, dtype=int).tolist()
    [[1, 0, 0], [1, 1, 0]]
    """
    rows, columns = as_number(N), as_number(N if M is None else M)
    return _engine.routines.on_or_below(None, rows, columns, k).astype(dtype, copy=False)


@with_shortcut
def tril(m: ArrayLike, k: int = 0) -> ndarray:
    """Copy a matrix, or a stack of them, with zeros above diagonal `k`.

    >>> sw.tril([[1, 2], [3, 4]]).tolist()
    [[1, 0], [3, 4]]
    """
    return _engine.routines.triangle(asarray(m), k, False)


@with_shortcut
def triu(m: ArrayLike, k: int = 0) -> ndarray:
    """Copy a matrix, or a stack of them, with zeros below diagonal `k`.

    >>> sw.triu([[1, 2], [3, 4]]).tolist()
    [[1, 2], [0, 4]]
    """
    return _engine.routines.triangle(asarray(m), k, True)


def tril_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """Return the rows and columns on and below diagonal `k` of an `n` by `m` matrix.

    >>> sw.tril_indices(2)
    (array([0, 1, 1]), array([0, 0, 1]))
    """
    return nonzero(tri(n, m, k, bool))


def triu_indices(n: int, k: int = 0, m: int | None = None) -> tuple[ndarray, ...]:
    """Return the rows and columns on and above diagonal `k` of an `n` by `m` matrix.

    >>> sw.triu_indices(2)
    (array([0, 0, 1]), array([0, 1, 1]))
    """
    return nonzero(~tri(n, m, operator.index(k) - 1, bool))


def _matrix_shape(arr: ArrayLike) -> tuple[int, ...]:
    shape = asarray(arr).shape
    if len(shape) != 2:
        raise ValueError(f"the array must be a matrix, but has shape {shape}")
    return shape


def tril_indices_from(arr: ArrayLike, k: int = 0) -> tuple[ndarray, ...]:
    """Return `tril_indices` for the shape of a matrix.

    >>> sw.tril_indices_from(sw.ones((2, 2)), -1)
    (array([1]), array([0]))
    """
    rows, columns = _matrix_shape(arr)
    return tril_indices(rows, k, columns)


def triu_indices_from(arr: ArrayLike, k: int = 0) -> tuple[ndarray, ...]:
    """Return `triu_indices` for the shape of a matrix.

    >>> sw.triu_indices_from(sw.ones((2, 2)), 1)
    (array([0]), array([1]))
    """
    rows, columns = _matrix_shape(arr)
    return triu_indices(rows, k, columns)


def diag_indices(n: int, ndim: int = 2) -> tuple[ndarray, ...]:
    """Return the indices of the main diagonal of an array with `ndim` axes of length `n`.

    >>> sw.diag_indices(2)
    (array([0, 1]), array([0, 1]))
    """
    return (arange(n),) * operator.index(ndim)


def diag_indices_from(arr: ArrayLike) -> tuple[ndarray, ...]:
    """Return `diag_indices` for an array whose axes have one length.

    >>> sw.diag_indices_from(sw.ones((2, 2)))
    (array([0, 1]), array([0, 1]))
    """
    shape = asarray(arr).shape
    if len(shape) < 2 or any(certainly(length != shape[0]) for length in shape):
        raise ValueError(f"a main diagonal needs two or more axes of one length, not shape {shape}")
    return diag_indices(shape[0], len(shape))


@with_shortcut
def fill_diagonal(a: ndarray, val: ArrayLike, wrap: bool = False) -> None:
    """Write values, repeated as needed, to the main diagonal. `wrap` restarts it in tall matrices.

    >>> a = sw.zeros((2, 2), int)
    >>> sw.fill_diagonal(a, [4, 5])
    >>> a.tolist()
    [[4, 0], [0, 5]]
    """
    target = as_target(a, "fill_diagonal")
    _engine.routines.fill_diagonal(target, asarray(val, target.dtype), wrap)
