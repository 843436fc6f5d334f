"""Chains of products, and the Array API's stricter forms of the top-level products."""

import operator
from collections.abc import Iterable, Sequence

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.symbolic import certainly, typical
from .._core.typing import ArrayLike, DTypeLike
from .._engine import LinAlgError
from .._routines.creation.matrices import eye
from .._routines.manipulation.shapes import broadcast_to
from .._routines.products import contractions
from .._routines.products import matmul as _matmul
from .._routines.products.contractions import TensordotAxes, dot
from ._solving import inv

__all__ = [
    "cross",
    "diagonal",
    "matmul",
    "matrix_power",
    "multi_dot",
    "outer",
    "tensordot",
    "trace",
    "vecdot",
]


def matrix_power(a: ArrayLike, n: int) -> ndarray:
    """Multiply each square matrix by itself `n` times; a negative `n` starts from the inverse.

    >>> sw.linalg.matrix_power([[1, 1], [1, 0]], 10).tolist()
    [[89, 55], [55, 34]]
    """
    a = asarray(a)
    _engine.rules.check_square(a.shape)
    n = operator.index(n)
    if n == 0:
        return broadcast_to(eye(a.shape[-1], dtype=a.dtype), a.shape).copy()
    base = inv(a) if n < 0 else a
    result = base
    for bit in f"{abs(n):b}"[1:]:
        result = result @ result
        if bit == "1":
            result = result @ base
    return result


def _cheapest_splits(lengths: Sequence[int]) -> dict[tuple[int, int], int]:
    """For each run `first:end` of a chain, find where its last product should divide it."""
    count = len(lengths) - 1
    costs = {(i, i + 1): 0 for i in range(count)}
    splits = {}
    for size in range(2, count + 1):
        for first in range(count - size + 1):
            end = first + size
            costs[first, end], splits[first, end] = min(
                (costs[first, k] + costs[k, end] + lengths[first] * lengths[k] * lengths[end], k)
                for k in range(first + 1, end)
            )
    return splits


def multi_dot(arrays: Iterable[ArrayLike], *, out: ndarray | None = None) -> ndarray:
    """Multiply a chain of matrices in the cheapest order. The first and last may be vectors.

    >>> sw.linalg.multi_dot([[1, 1], [[1, 2], [3, 4]], [1, 10]]).item()
    64
    """
    chain = [asarray(array) for array in arrays]
    if len(chain) < 2:
        raise ValueError(f"Expecting at least two arrays, but got {len(chain)}")
    if len(chain) == 2:
        return dot(chain[0], chain[1], out)
    for position, array in enumerate(chain):
        if array.ndim != 2 and (array.ndim != 1 or 0 < position < len(chain) - 1):
            raise LinAlgError(
                f"array {position} must be two-dimensional, not of shape {array.shape}"
            )
    first_rows = chain[0].shape[0] if chain[0].ndim == 2 else 1
    last_columns = chain[-1].shape[1] if chain[-1].ndim == 2 else 1
    lengths = [first_rows, *(array.shape[0] for array in chain[1:]), last_columns]
    splits = _cheapest_splits(list(map(typical, lengths)))

    def product(first: int, end: int, out: ndarray | None = None) -> ndarray:
        if end - first == 1:
            return chain[first]
        return dot(product(first, splits[first, end]), product(splits[first, end], end), out)

    return product(0, len(chain), out)


def matmul(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """Return `x1 @ x2`.

    >>> sw.linalg.matmul([[1, 2], [3, 4]], [1, 10]).tolist()
    [21, 43]
    """
    return _matmul.matmul(x1, x2)


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """Return the dot products along `axis`, with `x1` conjugated.

    >>> sw.linalg.vecdot([[1, 2], [3, 4]], [1, 10]).tolist()
    [21, 43]
    """
    return _matmul.vecdot(x1, x2, axis=axis)


def tensordot(x1: ArrayLike, x2: ArrayLike, /, *, axes: TensordotAxes = 2) -> ndarray:
    """Sum products over pairs of axes, as the top-level `tensordot` does.

    >>> sw.linalg.tensordot([[1, 2], [3, 4]], [1, 10], axes=1).tolist()
    [21, 43]
    """
    return contractions.tensordot(x1, x2, axes)


def outer(x1: ArrayLike, x2: ArrayLike, /) -> ndarray:
    """Return the outer product of two vectors.

    >>> sw.linalg.outer([1, 2], [1, 10]).tolist()
    [[1, 10], [2, 20]]
    """
    a, b = asarray(x1), asarray(x2)
    if a.ndim != 1 or b.ndim != 1:
        raise ValueError(f"linalg.outer needs two vectors, but got shapes {a.shape} and {b.shape}")
    return contractions.outer(a, b)


def cross(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> ndarray:
    """Return the cross products of the vectors of length 3 along `axis`.

    >>> sw.linalg.cross([1, 0, 0], [0, 1, 0]).tolist()
    [0, 0, 1]
    """
    a, b = asarray(x1), asarray(x2)
    if certainly(a.shape[axis] != 3) or certainly(b.shape[axis] != 3):
        raise ValueError(
            f"linalg.cross needs length 3 along axis {axis}, but got shapes {a.shape} and {b.shape}"
        )
    return contractions.cross(a, b, axis=axis)


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> ndarray:
    """Return a view of a diagonal of each matrix in the last two axes.

    >>> sw.linalg.diagonal([[[1, 2], [3, 4]]]).tolist()
    [[1, 4]]
    """
    return asarray(x).diagonal(offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DTypeLike | None = None) -> ndarray:
    """Sum along a diagonal of each matrix in the last two axes.

    >>> sw.linalg.trace([[[1, 2], [3, 4]]]).tolist()
    [5]
    """
    return contractions.trace(x, offset, -2, -1, dtype)
