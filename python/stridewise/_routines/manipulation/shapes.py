"""Other arrangements of an array's elements, most of them views."""

import functools
import math
from typing import Any

from ... import _engine
from ..._core.arguments import as_tuple
from ..._core.array import ndarray
from ..._core.axes import normalize_axes, normalize_axis
from ..._core.conversion import asanyarray, asarray, check_copy
from ..._core.modes import beside
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import certainly, is_same_shape
from ..._core.typing import ArrayLike, AxesLike, ShapeLike
from ..lengths import smaller

__all__ = [
    "broadcast_arrays",
    "broadcast_shapes",
    "broadcast_to",
    "diagonal",
    "expand_dims",
    "matrix_transpose",
    "may_share_memory",
    "moveaxis",
    "ndim",
    "permute_dims",
    "ravel",
    "reshape",
    "shape",
    "shares_memory",
    "size",
    "squeeze",
    "swapaxes",
    "transpose",
]


@with_shortcut
def shape(a: ArrayLike) -> tuple[int, ...]:
    """The length of each axis.

    >>> sw.shape([[1, 2]])
    (1, 2)
    """
    return asanyarray(a).shape


@with_shortcut
def ndim(a: ArrayLike) -> int:
    """The number of axes.

    >>> sw.ndim(5)
    0
    """
    return asanyarray(a).ndim


def size(a: ArrayLike, axis: AxesLike | None = None) -> int:
    """The number of elements, in all or along some axes.

    >>> sw.size([[1, 2]])
    2
    """
    source = asanyarray(a)
    if axis is None:
        return source.size
    return math.prod(source.shape[each] for each in normalize_axes(axis, source.ndim))


@with_shortcut
def reshape(
    a: ArrayLike, /, shape: ShapeLike, order: str = "C", *, copy: bool | None = None
) -> ndarray:
    """The elements in another shape, of which one length may be -1; a view if strides allow.

    >>> sw.reshape(sw.arange(4), (2, -1), order="F")
    array([[0, 2],
           [1, 3]])
    """
    if copy:
        check_copy(copy)
    has_memory = getattr(a, "strides", None)
    source = asanyarray(a, copy=False if copy is False and has_memory else None)
    order = order or "C"
    if copy:
        source = source.copy(order)
    elif copy is not None and not _engine.reshapes_as_view(source, shape, order):
        raise ValueError(f"unable to avoid a copy while reshaping strides {source.strides}")
    return _engine.reshape(source, shape, order)


@with_shortcut
def ravel(a: ArrayLike, order: str = "C") -> ndarray:
    """The elements as a contiguous vector; a view if they already are one.

    >>> sw.ravel([[1, 2], [3, 4]])
    array([1, 2, 3, 4])
    """
    return _engine.ravel(asanyarray(a), order or "C")


@with_shortcut
def transpose(a: ArrayLike, axes: AxesLike | None = None) -> ndarray:
    """A view whose axis `i` is axis `axes[i]` of `a`; by default the axes are reversed.

    >>> sw.transpose(sw.zeros((2, 3, 4))).shape
    (4, 3, 2)
    """
    source = asanyarray(a)
    return _engine.transpose(source, range(source.ndim)[::-1] if axes is None else axes)


permute_dims = transpose


def matrix_transpose(x: ArrayLike, /) -> ndarray:
    """A view with the last two axes exchanged.

    >>> sw.matrix_transpose(sw.zeros((2, 3, 4))).shape
    (2, 4, 3)
    """
    if ndim(x) < 2:
        raise ValueError(f"a matrix has at least 2 dimensions, but the shape is {shape(x)}")
    return swapaxes(x, -1, -2)


@with_shortcut
def swapaxes(a: ArrayLike, axis1: int, axis2: int) -> ndarray:
    """A view with two axes exchanged.

    >>> sw.swapaxes(sw.zeros((2, 3, 4)), 0, 1).shape
    (3, 2, 4)
    """
    source = asanyarray(a)
    axes = list(range(source.ndim))
    first, second = normalize_axis(axis1, source.ndim), normalize_axis(axis2, source.ndim)
    axes[first], axes[second] = second, first
    return _engine.transpose(source, axes)


def moveaxis(a: ArrayLike, source: AxesLike, destination: AxesLike) -> ndarray:
    """A view with some axes moved to new places, and the others in their old order.

    >>> sw.moveaxis(sw.zeros((2, 3, 4)), 0, -1).shape
    (3, 4, 2)
    """
    return _engine.routines.moveaxis(asanyarray(a), as_tuple(source), as_tuple(destination))


@with_shortcut
def squeeze(a: ArrayLike, axis: AxesLike | None = None) -> ndarray:
    """A view without the given axes of length 1; by default without all of them.

    >>> sw.squeeze(sw.zeros((1, 3, 1))).shape
    (3,)
    """
    source = asanyarray(a)
    return _engine.squeeze(source, None if source.ndim == 0 and axis in (0, -1) else axis)


@with_shortcut
def expand_dims(a: ArrayLike, axis: AxesLike = 0) -> ndarray:
    """A view with new axes of length 1 at the given places of the result.

    >>> sw.expand_dims(sw.zeros(3), (0, 2)).shape
    (1, 3, 1)
    """
    return _engine.expand_dims(asanyarray(a), axis)


@with_shortcut
def diagonal(a: ArrayLike, offset: int = 0, axis1: int = 0, axis2: int = 1) -> ndarray:
    """A read-only view of the diagonals of two axes, along a new last axis.

    >>> sw.diagonal([[1, 2], [3, 4]])
    array([1, 4])
    """
    return _engine.diagonal(asanyarray(a), offset, axis1, axis2)


def broadcast_to(array: ArrayLike, shape: ShapeLike, subok: bool = False) -> ndarray:
    """A read-only view that repeats `array` to fill `shape`.

    >>> sw.broadcast_to([1, 2], (2, 2)).strides
    (0, 8)
    """
    lengths = tuple(shape) if hasattr(shape, "__next__") else shape  # type: ignore[arg-type]
    return _engine.broadcast_to((asanyarray if subok else asarray)(array), lengths)


def broadcast_shapes(*args: ShapeLike) -> tuple[int, ...]:
    """The shape that all the given ones broadcast to.

    >>> sw.broadcast_shapes((3, 1), (4,))
    (3, 4)
    """
    start: tuple[int, ...] = ()
    return functools.reduce(_engine.broadcast_shapes, args, start)


def broadcast_arrays(*args: ArrayLike, subok: bool = False) -> tuple[ndarray, ...]:
    """The arrays in one common shape. Those that had to be repeated are read-only views.

    >>> [each.shape for each in sw.broadcast_arrays([[1], [2]], [1, 2, 3])]
    [(2, 3), (2, 3)]
    """
    arrays = list(map(asanyarray if subok else asarray, args))
    common = broadcast_shapes(*[each.shape for each in arrays])
    return tuple(
        a if is_same_shape(a.shape, common) else _engine.broadcast_to(a, common) for a in arrays
    )


def shares_memory(a: ArrayLike, b: ArrayLike, /, max_work: int | None = None) -> bool:
    """Whether two arrays have a byte in common. `max_work=0` compares only their bounds.

    >>> a = sw.arange(4)
    >>> sw.shares_memory(a[::2], a[1::2])
    False
    """
    return _engine.shares_memory(a, b, max_work != 0)


def may_share_memory(a: ArrayLike, b: ArrayLike, /, max_work: int | None = None) -> bool:
    """Whether the address ranges of two arrays overlap.

    >>> a = sw.arange(4)
    >>> sw.may_share_memory(a[::2], a[1::2])
    True
    """
    return shares_memory(a, b, max_work or 0)


def resize_in_place(a: ndarray, new_shape: Any, refcheck: bool) -> None:
    """`ndarray.resize`."""
    if not a.flags.forc:
        raise ValueError(f"resize only works on contiguous arrays, not on strides {a.strides}")
    order = "F" if a.flags.fnc else "C"
    count = math.prod(broadcast_shapes(new_shape))
    if certainly(count == a.size):
        return _engine.rebind(a, _engine.reshape(a, new_shape, order))
    if not a.flags.owndata:
        raise ValueError("cannot resize this array: it does not own its data")
    if not a.flags.writeable:
        raise ValueError("cannot resize this array: it is read-only")
    if refcheck and _engine.count_sharers(a):
        raise ValueError(
            "cannot resize an array that another array refers to: use sw.resize or refcheck=False"
        )
    resized = beside([a], _engine.zeros)(new_shape, a.dtype, order)
    kept = smaller(count, a.size)
    ravel(resized, order)[:kept] = ravel(a, order)[:kept]
    return _engine.rebind(a, resized)
