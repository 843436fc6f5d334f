"""Products of vectors and tensors."""

import operator
from collections.abc import Iterable, Sequence
from typing import cast

from ... import _engine
from ..._core.arguments import as_tuple
from ..._core.array import ndarray
from ..._core.conversion import asarray, deliver, scalar_or_array
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import certainly
from ..._core.typing import ArrayLike, AxesLike, DTypeLike
from ..._core.ufuncs import multiply
from ..._core.warnings import warn
from ..manipulation.joining import stack
from ..manipulation.shapes import moveaxis
from .matmul import conjugated

__all__ = ["cross", "dot", "inner", "kron", "outer", "tensordot", "vdot"]

TensordotAxes = int | Sequence[AxesLike]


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
    return _engine.routines.tensordot(a, b, as_tuple(of_a), as_tuple(of_b))


@with_shortcut
def dot(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Sum products over the last axis of `a` and the second to last, or only, axis of `b`.

    >>> sw.dot([[1, 2], [3, 4]], [1, 10]).tolist()
    [21, 43]
    """
    result = scalar_or_array(_engine.routines.dot(asarray(a), asarray(b)))
    if out is not None and getattr(out, "dtype", result.dtype) != result.dtype:
        raise ValueError(f"the output of dot must have dtype {result.dtype}, not {out.dtype}")
    return deliver(result, out)


@with_shortcut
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


@with_shortcut
def outer(a: ArrayLike, b: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Return the product of each element of `a` with each element of `b`, as a matrix.

    >>> sw.outer([1, 2], [1, 10]).tolist()
    [[1, 10], [2, 20]]
    """
    result: ndarray = multiply(*_engine.routines.outer_factors(asarray(a), asarray(b)), out=out)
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
    x_is_plane, y_is_plane = (certainly(length == 2) for length in lengths)
    if x_is_plane or y_is_plane:
        message = "Arrays of 2-dimensional vectors are deprecated. Use 3-dimensional vectors."
        warn(message, DeprecationWarning)

    def component(i: int, j: int) -> ndarray:
        if (i == 2 and x_is_plane) or (j == 2 and y_is_plane):
            return -(x[..., j] * y[..., i])
        if (j == 2 and x_is_plane) or (i == 2 and y_is_plane):
            return x[..., i] * y[..., j]
        return x[..., i] * y[..., j] - x[..., j] * y[..., i]

    if x_is_plane and y_is_plane:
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
