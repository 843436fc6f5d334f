"""Linear systems, inverses and determinants."""

import enum
import math
from collections.abc import Sequence
from typing import NamedTuple

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.dtypes import finfo
from .._core.symbolic import certainly
from .._core.typing import ArrayLike
from .._core.ufuncs import maximum
from .._engine import LinAlgError
from .._interop import lapack
from .._routines.indexing.taking import where
from .._routines.manipulation.shapes import moveaxis
from .._routines.products.matmul import matmul
from ._decompositions import svd
from ._matrices import adjoint

__all__ = [
    "det",
    "inv",
    "lstsq",
    "matrix_rank",
    "pinv",
    "slogdet",
    "solve",
    "tensorinv",
    "tensorsolve",
]


class _Default(enum.Enum):
    """Tells an omitted `rtol` from `None`, which means something else."""

    RTOL = enum.auto()


class SlogdetResult(NamedTuple):
    """A determinant as `sign * exp(logabsdet)`."""

    sign: ndarray
    logabsdet: ndarray


def solve(a: ArrayLike, b: ArrayLike) -> ndarray:
    """Return `x` with `a @ x == b`, where `b` is one vector or a stack of matrices.

    >>> sw.linalg.solve([[2, 0], [2, 4]], [2, 10]).tolist()
    [1.0, 2.0]
    """
    return _engine.linalg.solve(asarray(a), asarray(b))


def inv(a: ArrayLike) -> ndarray:
    """Return the inverse of each matrix. A singular one raises `LinAlgError`.

    >>> sw.linalg.inv([[1, 1], [0, 2]]).tolist()
    [[1.0, -0.5], [0.0, 0.5]]
    """
    return _engine.linalg.inv(asarray(a))


def _scalar_if_single(values: ndarray) -> ndarray:
    return values if values.ndim else values[()]


def det(a: ArrayLike) -> ndarray:
    """Return the determinant of each matrix.

    >>> sw.linalg.det([[1, 2], [4, 3]]).item()
    -5.0
    """
    return _scalar_if_single(_engine.linalg.det(asarray(a)))


def slogdet(a: ArrayLike) -> SlogdetResult:
    """Return the sign of each determinant and the logarithm of its size, which cannot overflow.

    >>> [part.item() for part in sw.linalg.slogdet([[0, 1], [1, 0]])]
    [-1.0, 0.0]
    """
    return SlogdetResult(*map(_scalar_if_single, _engine.linalg.slogdet(asarray(a))))


def _noise_level(a: ndarray, singular_values: ndarray) -> ndarray:
    """Return the fraction of the largest singular value below which the others may be rounding."""
    size: ndarray = maximum(asarray(a.shape[-2]), a.shape[-1]).astype(singular_values.dtype)
    return size * float(finfo(singular_values.dtype).eps)


def _reciprocals(singular_values: ndarray, fraction: ndarray) -> ndarray:
    """Return the reciprocals of the values above a fraction of the largest, and zeros."""
    is_kept = singular_values > fraction[..., None] * singular_values[..., :1]
    reciprocals: ndarray = where(is_kept, 1 / where(is_kept, singular_values, 1), 0)
    return reciprocals


def pinv(
    a: ArrayLike,
    rcond: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | _Default | None = _Default.RTOL,
) -> ndarray:
    """Return the pseudo-inverse of each matrix.

    Singular values up to `rcond`, or `rtol`, times the largest count as zero. The default is 1e-15;
    `rtol=None` means the longer side times the dtype's precision.

    >>> sw.linalg.pinv([[2, 0, 0], [0, 0, 0]]).tolist()
    [[0.5, 0.0], [0.0, 0.0], [0.0, 0.0]]
    """
    if isinstance(rtol, _Default):
        rtol = 1e-15 if rcond is None else rcond
    elif rcond is not None:
        raise ValueError("`rtol` and `rcond` can't be both set")
    a = asarray(a)
    u, s, vh = svd(a, full_matrices=False, hermitian=hermitian)
    fraction = _noise_level(a, s) if rtol is None else asarray(rtol)
    return matmul(adjoint(vh), _reciprocals(s, fraction)[..., None] * adjoint(u))


def matrix_rank(
    A: ArrayLike,
    tol: ArrayLike | None = None,
    hermitian: bool = False,
    *,
    rtol: ArrayLike | None = None,
) -> ndarray:
    """Count the singular values above `tol`, or above `rtol` times the largest.

    By default `rtol` is the longer side times the dtype's precision.

    >>> sw.linalg.matrix_rank([[1, 2], [2, 4]]).item()
    1
    """
    if tol is not None and rtol is not None:
        raise ValueError("`tol` and `rtol` can't be both set")
    a = asarray(A)
    if a.ndim < 2:
        return a.any().sum()
    s = svd(a, compute_uv=False, hermitian=hermitian)
    if tol is not None:
        return (s > asarray(tol)[..., None]).sum(-1)
    fraction = _noise_level(a, s) if rtol is None else asarray(rtol)
    return (s > fraction[..., None] * s[..., :1]).sum(-1)


def lstsq(
    a: ArrayLike, b: ArrayLike, rcond: float | None = None
) -> tuple[ndarray, ndarray, ndarray, ndarray]:
    """Return the shortest `x` that minimizes `norm(a @ x - b)`, and three more results.

    They are the sums of squared residuals (none unless `a` is tall and of full rank), the rank of
    `a`, and its singular values. Those up to `rcond` times the largest count as zero.

    >>> sw.linalg.lstsq([[1], [1]], [1, 3])[0].round(9).tolist()
    [2.0]
    """
    a, b = asarray(a), asarray(b)
    if a.ndim != 2 or b.ndim not in (1, 2) or certainly(a.shape[0] != b.shape[0]):
        raise LinAlgError(f"Incompatible dimensions: lstsq got shapes {a.shape} and {b.shape}")
    sides = b if b.ndim == 2 else b[:, None]
    x, residuals, rank, s = lapack.lstsq(a, sides, None if rcond is None else float(rcond))
    rank = rank[()]
    has_residuals = (rank == a.shape[1]) & (a.shape[0] > a.shape[1])
    return (
        x if b.ndim == 2 else x[:, 0].copy(),
        residuals[: has_residuals * sides.shape[1]],
        rank,
        s,
    )


def tensorsolve(a: ArrayLike, b: ArrayLike, axes: Sequence[int] | None = None) -> ndarray:
    """Return `x` with `tensordot(a, x, x.ndim) == b`, after moving `axes` of `a` to its end.

    >>> sw.linalg.tensorsolve(2 * sw.eye(4).reshape(4, 2, 2), [2, 4, 6, 8]).tolist()
    [[1.0, 2.0], [3.0, 4.0]]
    """
    a, b = asarray(a), asarray(b)
    if axes is not None:
        a = moveaxis(a, tuple(axes), tuple(range(-len(axes), 0)))
    shape = a.shape[b.ndim :]
    unknowns = math.prod(shape)
    if certainly(a.size != unknowns * unknowns):
        raise LinAlgError(
            f"the first {b.ndim} axes of shape {a.shape} must hold as many elements as the others"
        )
    return solve(a.reshape(unknowns, unknowns), b.reshape(-1)).reshape(shape)


def tensorinv(a: ArrayLike, ind: int = 2) -> ndarray:
    """Return the inverse with respect to `tensordot` over the first `ind` axes.

    >>> sw.linalg.tensorinv(sw.eye(6).reshape(2, 3, 6)).shape
    (6, 2, 3)
    """
    a = asarray(a)
    if ind <= 0:
        raise ValueError(f"ind must be positive, not {ind}")
    rows, columns = a.shape[:ind], a.shape[ind:]
    return inv(a.reshape(math.prod(rows), math.prod(columns))).reshape((*columns, *rows))
