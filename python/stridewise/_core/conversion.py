"""From any object to an array."""

import numbers
import operator
from typing import Any

from .. import _engine
from .array import ndarray, raw_bytes
from .dtypes import UnsupportedDTypeError, as_dtype, native_dtype
from .foreign import from_protocol, has_array_method, is_numpy_scalar, wants_to_go_first
from .scalar_base import AnyScalar
from .shortcut import with_shortcut
from .symbolic import shapes_differ
from .typing import ArrayLike, DTypeLike

__all__ = [
    "array",
    "asanyarray",
    "asarray",
    "ascontiguousarray",
    "asfortranarray",
    "astype",
    "copy",
    "frombuffer",
    "isscalar",
]

_SCALAR_TYPES = (AnyScalar, int, float, complex, str, bytes, numbers.Number)


def check_device(device: str | None) -> None:
    if device not in (None, "cpu"):
        raise ValueError(f'the only device is "cpu", not {device!r}')


def check_copy(copy: object) -> None:
    """A string such as "never" would count as true."""
    if isinstance(copy, str):
        raise ValueError(f"copy must be True, False or None, not the string {copy!r}")


def is_array_class(cls: object) -> bool:
    return isinstance(cls, type) and issubclass(cls, ndarray) and not issubclass(cls, AnyScalar)


def convert_operand(operand: Any) -> Any:
    """For an operator: an array, NotImplemented to let the operand go first, or None for junk."""
    if isinstance(operand, ndarray):
        return operand
    if wants_to_go_first(operand):
        return NotImplemented
    try:
        return _engine.to_array(operand, None)
    except UnsupportedDTypeError:
        # An array of objects or dates has its own operators, and may well equal ours.
        return NotImplemented if hasattr(operand, "__array_interface__") else None


def _has_order(a: ndarray, order: str) -> bool:
    return order in ("K", "A", "k", "a") or _engine.is_contiguous(a, order)


@with_shortcut
def array(
    object: ArrayLike,
    dtype: DTypeLike = None,
    *,
    copy: bool | None = True,
    order: str | None = "K",
    subok: bool = False,
    ndmin: int = 0,
) -> ndarray:
    """An array from numbers, nested sequences or another array.

    `copy=None` copies only if needed, and `copy=False` raises if it is.

    >>> sw.array([[1, 2], sw.arange(2) / 2])
    array([[1. , 2. ],
           [0. , 0.5]])
    """
    if copy is not True and copy is not False and copy is not None:
        check_copy(copy)
    a: ndarray
    if copy is not None and type(object) is not ndarray and has_array_method(object):
        a = from_protocol(object, None if dtype is None else as_dtype(dtype), bool(copy))
    else:
        a = _engine.to_array(object, dtype)
    is_new = a is not object and a.base is None
    if isinstance(a, AnyScalar):
        a, is_new = a[...], True
    elif type(a) is not ndarray and not subok:
        a = _engine.view_as_class(a, ndarray)
    dtype = a.dtype if dtype is None else as_dtype(dtype)
    order = order or "K"
    must_convert = dtype != a.dtype or not _has_order(a, order)
    is_copied = is_new or is_numpy_scalar(object)
    if copy is not None and not copy and (must_convert or is_copied):
        raise ValueError("unable to avoid a copy while creating an array as requested")
    if must_convert or (copy and not is_new):
        a = _engine.astype(a, dtype, order)
    return a[(None,) * (ndmin - a.ndim)] if ndmin > a.ndim else a


@with_shortcut
def asarray(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> ndarray:
    """`a` as an array. It shares memory with NumPy arrays and other buffers where it can.

    >>> source = bytearray(b"ab")
    >>> sw.asarray(source)[0] = 65
    >>> source
    bytearray(b'Ab')
    """
    check_device(device)
    return array(a, dtype, copy=copy, order=order)


@with_shortcut
def asanyarray(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str | None = None,
    *,
    device: str | None = None,
    copy: bool | None = None,
) -> ndarray:
    """As `asarray`, but instances of subclasses of `ndarray` keep their class.

    >>> sw.asanyarray([1, 2])
    array([1, 2])
    """
    check_device(device)
    return array(a, dtype, copy=copy, order=order, subok=True)


@with_shortcut
def ascontiguousarray(a: ArrayLike, dtype: DTypeLike = None) -> ndarray:
    """`a` in C order and with at least one axis; a copy only if needed.

    >>> sw.ascontiguousarray(sw.ones((2, 3)).T).strides
    (16, 8)
    """
    return array(a, dtype, copy=None, order="C", ndmin=1)


def asfortranarray(a: ArrayLike, dtype: DTypeLike = None) -> ndarray:
    """`a` in Fortran order and with at least one axis; a copy only if needed.

    >>> sw.asfortranarray(sw.ones((2, 3))).strides
    (8, 16)
    """
    return array(a, dtype, copy=None, order="F", ndmin=1)


@with_shortcut
def copy(a: ArrayLike, order: str = "K", subok: bool = False) -> ndarray:
    """A copy of `a`, by default with its order of axes.

    >>> sw.copy([1, 2])
    array([1, 2])
    """
    return array(a, order=order, subok=subok)


def astype(
    x: ndarray, dtype: DTypeLike, /, *, copy: bool = True, device: str | None = None
) -> ndarray:
    """`x` cast to `dtype`.

    >>> sw.astype(sw.arange(2), sw.float32)
    array([0., 1.], dtype=float32)
    """
    check_device(device)
    return _engine.to_array(x, None).astype(dtype, copy=copy)


def frombuffer(buffer: Any, dtype: DTypeLike = float, count: int = -1, offset: int = 0) -> ndarray:
    """A vector over the bytes of a buffer, without a copy unless the byte order is foreign.

    >>> sw.frombuffer(b"abc", sw.uint8, offset=1)
    array([98, 99], dtype=uint8)
    """
    data, count, offset = raw_bytes(buffer), operator.index(count), operator.index(offset)
    native = native_dtype(dtype)
    if not 0 <= offset <= len(data):
        raise ValueError(f"offset must be from 0 to the buffer's {len(data)} bytes, not {offset}")
    available, rest = divmod(len(data) - offset, native.itemsize)
    if count < 0 and rest:
        raise ValueError(f"{len(data) - offset} bytes are no whole number of {native} elements")
    if count > available:
        raise ValueError(f"the buffer holds {available} elements of {native}, not {count}")
    a = _engine.over_bytes(
        data, available if count < 0 else count, None, offset, native, "C", buffer
    )
    return a if native == dtype else asarray(a.__array__().view(dtype))


@with_shortcut
def isscalar(element: object) -> bool:
    """Whether `element` is a number or a string. A 0-d array is not.

    >>> sw.isscalar(sw.arange(2)[0]), sw.isscalar(sw.array(0))
    (True, False)
    """
    return isinstance(element, _SCALAR_TYPES) or is_numpy_scalar(element)


def scalar_or_array(result: ndarray) -> ndarray:
    """A result as NumPy hands it over: a scalar if it has no axes."""
    return result if result.ndim else result[()]


def writable_view(target: Any) -> ndarray:
    """Any library's array as one of ours, through which writes reach it."""
    view = asanyarray(target)
    if view is not target and view.base is None:
        raise ValueError("an array to write to must have native byte order")
    return view


def as_target(given: Any, function: str) -> ndarray:
    """The array that a function writes to."""
    if not hasattr(given, "shape"):
        raise TypeError(f"{function}() writes to an array, not to a {type(given).__name__}")
    return given if isinstance(given, ndarray) else writable_view(given)


def deliver(result: ndarray, out: Any, casting: str = "same_kind") -> ndarray:
    """`result`, or `out` after storing it there: what a function's `out=` does."""
    if out is None:
        return result
    if not hasattr(out, "shape") or isinstance(out, AnyScalar):
        raise TypeError(f"out= must be an array, not {type(out).__name__}")
    target = writable_view(out)
    if shapes_differ(target.shape, result.shape):
        raise ValueError(f"out= has shape {target.shape}, but the result has {result.shape}")
    if not _engine.can_cast(result.dtype, target.dtype, casting):
        raise TypeError(f"cannot cast the result from {result.dtype} to {target.dtype} of out=")
    target[...] = result
    return out  # type: ignore[no-any-return]
