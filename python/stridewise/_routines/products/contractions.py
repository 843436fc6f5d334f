"""Products of vectors and tensors."""

import math
import operator
from collections.abc import Iterable, Sequence
from typing import cast

from ... import _engine
from ..._core.array import ndarray
from ..._core.axes import normalize_axes
from ..._core.conversion import asarray, deliver
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import certainly
from ..._core.typing import ArrayLike, AxesLike, DTypeLike
from ..._core.ufuncs import multiply
from ..._core.warnings import warn
from ..manipulation.joining import stack
from ..manipulation.shapes import moveaxis
from .matmul import conjugated, matmul

__all__ = ["cross", "dot", "inner", "kron", "outer", "tensordot", "vdot"]

TensordotAxes = int | Sequence[AxesLike]


def contract(a: ndarray, b: ndarray, count: int, stacked: int = 0) -> ndarray:
    """Sum over the last `count` axes of `a` and the first of `b`, after `stacked` shared ones."""
    first, second = a.shape, b.shape
    shared, left = first[:stacked], first[stacked : len(first) - count]
    right = second[stacked + count :]
    if count == len(left) == len(right) == 1:
        return _engine.linalg.matmul(a, b)
    matrices = (
        a.reshape((*shared, math.prod(left), math.prod(first[len(first) - count :]))),
        b.reshape((*shared, math.prod(second[stacked : stacked + count]), math.prod(right))),
    )
    return _engine.linalg.matmul(*matrices).reshape((*shared, *left, *right))


def tensordot(a: ArrayLike, b: ArrayLike, axes: TensordotAxes = 2) -> ndarray:
    """Sum products over pairs of axes: the last `axes` of `a` and first of `b`, or two lists.

    >>> sw.tensordot([[1, 2], [3, 4]], [1, 10], axes=([0], [0])).tolist()
    [31, 42]
    """
    a, b = asarray(a), asarray(b)
    if not isinstance(axes, Iterable) or getattr(axes, "ndim", None) == 0:
        number = operator.index(cast("int", axes))
        axes = range(-number, 0), range(number)
    of_a, of_b = axes
    first, second = normalize_axes(of_a, a.ndim), normalize_axes(of_b, b.ndim)
    count = len(first)
    if count != len(second) or any(
        certainly(a.shape[i] != b.shape[j]) for i, j in zip(first, second, strict=True)
    ):
        raise ValueError(
            f"shape-mismatch for sum: axes {first} of shape {a.shape} "
            f"and axes {second} of shape {b.shape}"
        )
    left = [axis for axis in range(a.ndim) if axis not in first]
    right = [axis for axis in range(b.ndim) if axis not in second]
    return contract(a.transpose((*left, *first)), b.transpose((*second, *right)), count)


@with_shortcut
def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Sum products over the last axis of `a` and the second to last, or only, axis of `b`.

    >>> sw.dot([[1, 2], [3, 4]], [1, 10]).tolist()
    [21, 43]
    """
    a, b = asarray(a), asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        result = multiply(a, b)
    else:
        result = matmul(a, b) if b.ndim <= 2 else tensordot(a, b, (-1, -2))
    if out is not None and getattr(out, "dtype", result.dtype) != result.dtype:
        raise ValueError(f"the output of dot must have dtype {result.dtype}, not {out.dtype}")
    return deliver(result, out)


def vdot(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """Return the dot product of two flattened arrays, with `a` conjugated.

    >>> sw.vdot([1j, 2], [1j, 3]).item()
    (7+0j)
    """
    return dot(conjugated(asarray(a)).reshape(-1), asarray(b).reshape(-1))


def inner(a: ArrayLike, b: ArrayLike, /) -> ndarray:
    """Sum products over the last axis of both arrays.

    >>> sw.inner([[1, 2], [3, 4]], [[1, 10]]).tolist()
    [[21], [43]]
    """
    a, b = asarray(a), asarray(b)
    return dot(a, b.mT if a.ndim > 0 and b.ndim > 1 else b)


def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Return the product of each element of `a` with each element of `b`, as a matrix.

    >>> sw.outer([1, 2], [1, 10]).tolist()
    [[1, 10], [2, 20]]
    """
    result: ndarray = multiply(asarray(a).reshape(-1)[:, None], asarray(b).reshape(-1), out=out)
    return result


def kron(a: ArrayLike, b: ArrayLike) -> ndarray:
    """Return the Kronecker product: copies of `b`, each scaled by one element of `a`.

    >>> sw.kron([1, 10], [1, 2, 3]).tolist()
    [1, 2, 3, 10, 20, 30]
    """
    x, y = asarray(a), asarray(b)
    if x.ndim == 0 or y.ndim == 0:
        return x * y
    ndim = max(x.ndim, y.ndim)
    x, y = x[(None,) * (ndim - x.ndim)], y[(None,) * (ndim - y.ndim)]
    spread = x[(slice(None), None) * ndim], y[(None, slice(None)) * ndim]
    blocks: ndarray = multiply(*spread, order="C")
    return blocks.reshape(tuple(map(operator.mul, x.shape, y.shape)))


def cross(
    a: ArrayLike,
    b: ArrayLike,
    axisa: int = -1,
    axisb: int = -1,
    axisc: int = -1,
    axis: int | None = None,
) -> ndarray:
    """Return the cross products of the vectors along the given axes; `axis` sets all three.

    Vectors of length 2, which are deprecated, have a third component of zero.

    >>> sw.cross([1, 0, 0], [0, 1, 0]).tolist()
    [0, 0, 1]
    """
    if axis is not None:
        axisa = axisb = axisc = axis
    a, b = asarray(a), asarray(b)
    if a.ndim == 0 or b.ndim == 0:
        raise ValueError(f"cross needs vectors, but got shapes {a.shape} and {b.shape}")
    x, y = moveaxis(a, axisa, -1), moveaxis(b, axisb, -1)
    lengths = x.shape[-1], y.shape[-1]
    if any(certainly(length != 2) and certainly(length != 3) for length in lengths):
        raise ValueError(f"cross needs vectors of length 2 or 3, but got lengths {lengths}")
    if 2 in lengths:
        message = "Arrays of 2-dimensional vectors are deprecated. Use 3-dimensional vectors."
        warn(message, DeprecationWarning)

    def component(i: int, j: int) -> ndarray:
        if i == 2 == lengths[0] or j == 2 == lengths[1]:
            return -(x[..., j] * y[..., i])
        if j == 2 == lengths[0] or i == 2 == lengths[1]:
            return x[..., i] * y[..., j]
        return x[..., i] * y[..., j] - x[..., j] * y[..., i]

    if lengths == (2, 2):
        return asarray(component(0, 1))
    return moveaxis(stack([component(1, 2), component(2, 0), component(0, 1)], axis=-1), -1, axisc)


def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike | None = None,
    out: ndarray | None = None,
) -> ndarray:
    """Sum along a diagonal of two axes.

    >>> sw.trace([[1, 2], [3, 4]]).item()
    5
    """
    return asarray(a).diagonal(offset, axis1, axis2).sum(-1, dtype=dtype, out=out)
