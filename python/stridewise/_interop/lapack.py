"""The primitives that run on the LAPACK inside NumPy: eigenvalues, singular values, least squares.

LAPACK never sees a matrix that is not finite. On an infinity its SVD can loop for ever, and on a
NaN `eigh` can return finite numbers.
"""

from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

import numpy as np

from .. import _engine
from .._core.array import ndarray
from .._core.creation import empty
from .._core.dtypes import DType
from .._core.foreign import to_numpy
from .._engine import LinAlgError
from .stacks import MatrixFunction, NumpyArray, map_matrices, owned

#: How much of an orthonormal factor is computed. These are the numbers of the engine's `Basis`.
NONE, REDUCED, COMPLETE = range(3)

#: LAPACK solves these without iterating, so NumPy gives NaNs for them where it would raise.
_MAX_CLOSED_FORM_SIZE = 2

#: Up to so many rows, OpenBLAS finds the values alone, the vectors, or a Hermitian matrix's vectors
#: on one thread. Beyond that it starts its own, and calls from several of ours wait for each other.
_SERIAL_VALUES, _SERIAL_VECTORS, _SERIAL_HERMITIAN = 56, 40, 25


def _kernel(function: Callable[..., tuple[ndarray, ...]]) -> Callable[..., tuple[ndarray, ...]]:
    """Completes the engine's primitive of the same name, and returns that.

    The engine checks each call, and puts the dtype of the first result before the arguments.
    """
    primitive = getattr(_engine.linalg, function.__name__)
    primitive.kernel = function
    return primitive  # type: ignore[no-any-return]


def _direct(name: str, signature: str) -> Callable[[ndarray], tuple[ndarray, ...] | None]:
    """Calls the ufunc behind one of NumPy's functions on one small matrix, or else gives None.

    NumPy's checks take longer than such a decomposition. The ufunc is private, so it is used only
    while it looks as we know it.
    """
    ufunc = getattr(getattr(np.linalg, "_umath_linalg", None), name, None)
    if isinstance(ufunc, np.ufunc) and ufunc.signature == signature:
        return partial(_engine.loops.decompose, ufunc)
    return lambda a: None


_SMALL_SVD = {
    NONE: _direct("svd", "(m,n)->(p)"),
    REDUCED: _direct("svd_s", "(m,n)->(m,p),(p),(p,n)"),
    COMPLETE: _direct("svd_f", "(m,n)->(m,m),(p),(n,n)"),
}
_VALUES, _BOTH = "(m,m)->(m)", "(m,m)->(m),(m,m)"
#: Without and with vectors.
_SMALL_EIG = _direct("eigvals", _VALUES), _direct("eig", _BOTH)
#: The same for the lower triangle, and for the upper one.
_SMALL_EIGH = [
    (_direct(f"eigvalsh_{side}", _VALUES), _direct(f"eigh_{side}", _BOTH)) for side in ("lo", "up")
]


def _with_vectors(parts: tuple[ndarray, ...], dtype: DType) -> tuple[ndarray, ...]:
    """The values and vectors, which are an empty array if they were not asked for."""
    return parts if len(parts) == 2 else (parts[0], empty((parts[0].size, 0), dtype))


def _is_finite(a: NumpyArray) -> bool:
    return bool(np.count_nonzero(np.isfinite(a)) == a.size)  # `all` is slower on a few elements.


def _with_nans(function: MatrixFunction, a: NumpyArray) -> Sequence[NumpyArray]:
    """The function's results, with nothing but NaNs for each matrix that is not finite."""
    is_finite = np.asarray(np.isfinite(a).all((-2, -1)))
    results = function(np.where(is_finite[..., None, None], a, 0))
    for result in results:
        result[~is_finite] = np.nan
    return results


def _no_vectors(a: NumpyArray, dtype: Any) -> NumpyArray:
    return np.empty((*a.shape[:-1], 0), dtype)


@_kernel
def svd(dtype: DType, a: ndarray, basis: int) -> tuple[ndarray, ...]:
    """`u`, `s` and `vh`. A NaN raises, and an infinity gives NaNs."""
    if parts := _SMALL_SVD[basis](a):
        if basis != NONE:
            return parts
        rows, columns = a.shape
        return empty((rows, 0), dtype), parts[0], empty((0, columns), dtype)

    def decompose(x: NumpyArray) -> Sequence[NumpyArray]:
        if not _is_finite(x):
            if np.isnan(x).any():
                raise LinAlgError("SVD did not converge")
            return _with_nans(decompose, x)
        if basis != NONE:
            return np.linalg.svd(x, basis == COMPLETE)
        values = np.linalg.svd(x, compute_uv=False)
        return _no_vectors(x, dtype), values, _no_vectors(x.mT, dtype).mT

    if basis == COMPLETE and max(a.shape[-2:]) > _SERIAL_VECTORS:  # One factor is a large square.
        return map_matrices(decompose, a, 0)
    return map_matrices(decompose, a, _SERIAL_VALUES if basis == NONE else _SERIAL_VECTORS)


def _eigh(a: NumpyArray, with_vectors: bool, is_upper: bool) -> Sequence[NumpyArray]:
    if not _is_finite(a):
        # Neither the other triangle nor the diagonal's imaginary parts count.
        a = np.triu(a) if is_upper else np.tril(a)
        a = np.where(np.eye(a.shape[-1], dtype=bool), a.real, a)
        if not _is_finite(a):
            if a.shape[-1] > _MAX_CLOSED_FORM_SIZE:
                raise LinAlgError("Eigenvalues did not converge")
            return _with_nans(lambda x: _eigh(x, with_vectors, is_upper), a)
    if with_vectors:
        return np.linalg.eigh(a, "U" if is_upper else "L")
    values = np.linalg.eigvalsh(a, "U" if is_upper else "L")
    return values, _no_vectors(a, a.dtype if a.dtype.kind == "c" else values.dtype)


def _eigh_of_stack(a: ndarray, with_vectors: bool, is_upper: bool) -> tuple[ndarray, ...]:
    if parts := _SMALL_EIGH[is_upper][with_vectors](a):
        return _with_vectors(parts, a.dtype)
    rows = _SERIAL_HERMITIAN if with_vectors else _SERIAL_VALUES
    return map_matrices(lambda x: _eigh(x, with_vectors, is_upper), a, rows)


@_kernel
def eigh(dtype: DType, a: ndarray, with_vectors: bool) -> tuple[ndarray, ...]:
    """The values and vectors of Hermitian matrices, from their lower triangles."""
    return _eigh_of_stack(a, with_vectors, False)


@_kernel
def eigh_upper(dtype: DType, a: ndarray, with_vectors: bool) -> tuple[ndarray, ...]:
    """The same from the upper triangles, for which LAPACK picks other signs."""
    return _eigh_of_stack(a, with_vectors, True)


@_kernel
def hermitian_svd(dtype: DType, a: ndarray) -> tuple[ndarray, ...]:
    """`u`, `s` and `vh`, from the lower triangle. Equal values come in the order of NumPy's sort.

    Older releases of NumPy would leave a row of zeros in `vh` for each value of 0.
    """

    def decompose(x: NumpyArray) -> Sequence[NumpyArray]:
        values, vectors = _eigh(x, True, False)
        order = np.argsort(abs(values))[..., ::-1]
        values = np.take_along_axis(values, order, -1)
        u = np.take_along_axis(vectors, order[..., None, :], -1)
        return u, abs(values), np.where(np.signbit(values[..., None, :]), -u, u).conj().mT

    return map_matrices(decompose, a, _SERIAL_HERMITIAN)


@_kernel
def eig(dtype: DType, a: ndarray, with_vectors: bool) -> tuple[ndarray, ...]:
    """The values and vectors, always complex, so that their dtype does not depend on the data."""
    if parts := _SMALL_EIG[with_vectors](a):
        return _with_vectors(parts, dtype)

    def decompose(x: NumpyArray) -> Sequence[NumpyArray]:
        parts = np.linalg.eig(x) if with_vectors else (np.linalg.eigvals(x), _no_vectors(x, dtype))
        return [part.astype(dtype, copy=False) for part in parts]

    return map_matrices(decompose, a, _SERIAL_VECTORS if with_vectors else _SERIAL_VALUES)


@_kernel
def lstsq(dtype: DType, a: ndarray, b: ndarray, rcond: float | None) -> tuple[ndarray, ...]:
    """`x`, residuals, rank and singular values, for two matrices with equally many rows.

    Where NumPy gives no residuals these are zeros, so that their shape does not depend on the data.
    """
    matrix = to_numpy(a)
    if not _is_finite(matrix):
        raise LinAlgError("SVD did not converge in Linear Least Squares: the matrix is not finite")
    x, residuals, rank, s = np.linalg.lstsq(matrix, to_numpy(b), rcond)
    if not residuals.size:
        residuals = np.zeros(b.shape[1], residuals.dtype)
    return tuple(map(owned, (x, residuals, np.asarray(rank, np.int32), s)))
