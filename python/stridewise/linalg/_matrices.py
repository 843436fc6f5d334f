"""Arrays as stacks of matrices."""

from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.typing import ArrayLike
from .._engine import LinAlgError
from .._routines.products.matmul import conjugated


def as_matrices(a: ArrayLike) -> ndarray:
    """Return `a` as an array, or raise LinAlgError if it has fewer than two axes."""
    array = asarray(a)
    if array.ndim < 2:
        raise LinAlgError(
            f"{array.ndim}-dimensional array given. Array must be at least two-dimensional"
        )
    return array


def adjoint(a: ndarray) -> ndarray:
    """Return the conjugate transpose of each matrix."""
    return conjugated(a).mT
