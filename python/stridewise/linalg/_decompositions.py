"""Factorizations and eigenvalues of matrices, or of stacks of them."""

from typing import Literal, NamedTuple, overload

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.symbolic import certainly
from .._core.typing import ArrayLike
from .._interop import lapack
from .._interop.lapack import COMPLETE, NONE, REDUCED
from .._routines.ordering.sorting import sort
from ._matrices import as_matrices

__all__ = ["cholesky", "eig", "eigh", "eigvals", "eigvalsh", "qr", "svd", "svdvals"]


class EigResult(NamedTuple):
    """Eigenvalues, and their vectors as columns."""

    eigenvalues: ndarray
    eigenvectors: ndarray


class EighResult(NamedTuple):
    """Ascending eigenvalues, and their orthonormal vectors as columns."""

    eigenvalues: ndarray
    eigenvectors: ndarray


class QRResult(NamedTuple):
    """A matrix as `Q @ R`."""

    Q: ndarray
    R: ndarray


class SVDResult(NamedTuple):
    """A matrix as `U @ diag(S) @ Vh`."""

    U: ndarray
    S: ndarray
    Vh: ndarray


def cholesky(a: ArrayLike, /, *, upper: bool = False) -> ndarray:
    """Return the triangular square root of a positive definite matrix, from that triangle of it.

    >>> sw.linalg.cholesky([[4, 2], [2, 10]]).tolist()
    [[2.0, 0.0], [1.0, 3.0]]
    """
    a = as_matrices(a)
    return _engine.linalg.cholesky(a.mT).mT.copy() if upper else _engine.linalg.cholesky(a)


@overload
def qr(a: ArrayLike, mode: Literal["reduced", "complete"] = "reduced") -> QRResult: ...
@overload
def qr(a: ArrayLike, mode: Literal["r"]) -> ndarray: ...
@overload
def qr(a: ArrayLike, mode: Literal["raw"]) -> tuple[ndarray, ndarray]: ...
def qr(a: ArrayLike, mode: str = "reduced") -> ndarray | tuple[ndarray, ndarray]:
    """Factor a matrix into orthonormal columns `Q` and an upper triangle `R`.

    `mode` "complete" makes `Q` square, "r" returns `R` alone, and "raw" returns the transpose of
    LAPACK's packed reflections, and their scales.

    >>> sw.linalg.qr([[3], [4]]).R.tolist()
    [[-5.0]]
    """
    if mode not in ("reduced", "complete", "r", "raw"):
        raise ValueError(f"mode must be 'reduced', 'complete', 'r' or 'raw', not {mode!r}")
    a = asarray(a)
    if mode == "raw":
        packed, tau = _engine.linalg.qr_reflectors(a)
        return packed.mT, tau
    if mode == "r":
        return _engine.linalg.qr(a, NONE)[1]
    return QRResult(*_engine.linalg.qr(a, REDUCED if mode == "reduced" else COMPLETE))


@overload
def svd(
    a: ArrayLike,
    full_matrices: bool = True,
    compute_uv: Literal[True] = True,
    hermitian: bool = False,
) -> SVDResult: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool = True, *, compute_uv: Literal[False], hermitian: bool = False
) -> ndarray: ...
@overload
def svd(
    a: ArrayLike, full_matrices: bool, compute_uv: Literal[False], hermitian: bool = False
) -> ndarray: ...
def svd(
    a: ArrayLike, full_matrices: bool = True, compute_uv: bool = True, hermitian: bool = False
) -> SVDResult | ndarray:
    """Return the singular value decomposition, or without `compute_uv` the values alone.

    `U` and `Vh` are square if `full_matrices` is set. `hermitian` reads only the lower triangle.

    >>> sw.linalg.svd([[0, 1], [-2, 0]]).S.tolist()
    [2.0, 1.0]
    """
    a = asarray(a)
    if hermitian:
        if compute_uv:
            return SVDResult(*lapack.hermitian_svd(a))
        return sort(abs(eigvalsh(a)))[..., ::-1].copy()
    if not compute_uv:
        return svdvals(a)
    return SVDResult(*lapack.svd(a, COMPLETE if full_matrices else REDUCED))


def svdvals(x: ArrayLike, /) -> ndarray:
    """Return the singular values, largest first.

    >>> sw.linalg.svdvals([[0, 1], [-2, 0]]).tolist()
    [2.0, 1.0]
    """
    return lapack.svd(asarray(x), NONE)[1]


def _eigh(a: ArrayLike, triangle: str, with_vectors: bool) -> tuple[ndarray, ...]:
    if triangle.upper() not in ("L", "U"):
        raise ValueError(f"UPLO argument must be 'L' or 'U', not {triangle!r}")
    primitive = lapack.eigh if triangle.upper() == "L" else lapack.eigh_upper
    return primitive(asarray(a), with_vectors)


def eigh(a: ArrayLike, UPLO: str = "L") -> EighResult:
    """Return the eigenvalues and vectors of a Hermitian matrix, from its "L" or "U" triangle.

    >>> sw.linalg.eigh([[2, 1], [1, 2]]).eigenvalues.round(9).tolist()
    [1.0, 3.0]
    """
    return EighResult(*_eigh(a, UPLO, True))


def eigvalsh(a: ArrayLike, UPLO: str = "L") -> ndarray:
    """Return the ascending eigenvalues of a Hermitian matrix, from its "L" or "U" triangle.

    >>> sw.linalg.eigvalsh([[2, 1], [1, 2]]).round(9).tolist()
    [1.0, 3.0]
    """
    return _eigh(a, UPLO, False)[0]


def _eig(a: ndarray, with_vectors: bool) -> EigResult:
    values, vectors = lapack.eig(a, with_vectors)
    if a.dtype.kind == "c" or not certainly(~values.imag.any()):
        return EigResult(values, vectors)
    return EigResult(values.real.copy(), vectors.real.copy())


def eig(a: ArrayLike) -> EigResult:
    """Return the eigenvalues and vectors of any square matrix, in no particular order.

    They are real if the matrix and all its eigenvalues are.

    >>> sw.linalg.eig([[0, -1], [1, 0]]).eigenvalues.tolist()
    [1j, -1j]
    """
    return _eig(asarray(a), True)


def eigvals(a: ArrayLike) -> ndarray:
    """Return the eigenvalues of any square matrix, as `eig` does.

    >>> sw.linalg.eigvals([[1, 4], [0, 2]]).tolist()
    [1.0, 2.0]
    """
    return _eig(asarray(a), False).eigenvalues
