"""New arrays of a given shape."""

from typing import Any

from .. import _engine
from .arguments import as_tuple
from .array import ndarray
from .conversion import asanyarray, asarray, check_device
from .modes import beside
from .shortcut import with_shortcut
from .symbolic import Symbolic, certainly
from .typing import ArrayLike, DTypeLike, ShapeLike

__all__ = [
    "arange",
    "empty",
    "empty_like",
    "full",
    "full_like",
    "ones",
    "ones_like",
    "zeros",
    "zeros_like",
]


def checked_order(order: str | None, device: str | None) -> str:
    """The order of a new array that has no model to follow."""
    check_device(device)
    if order not in (None, "C", "F", "c", "f"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    return order or "C"


def _filled(a: ndarray, value: ArrayLike) -> ndarray:
    # Unlike in an assignment, a Python float is cast like an array, even if it is NaN.
    a[...] = value if isinstance(value, int) else asarray(value)
    return a


@with_shortcut
def empty(
    shape: ShapeLike, dtype: DTypeLike = None, order: str = "C", *, device: str | None = None
) -> ndarray:
    """An array whose elements are not initialized; float64 by default.

    >>> sw.empty((2, 3)).shape
    (2, 3)
    """
    return _engine.empty(shape, dtype, checked_order(order, device))


@with_shortcut
def zeros(
    shape: ShapeLike, dtype: DTypeLike = None, order: str = "C", *, device: str | None = None
) -> ndarray:
    """An array of zeros; float64 by default.

    >>> sw.zeros(2, sw.int64)
    array([0, 0])
    """
    return _engine.zeros(shape, dtype, checked_order(order, device))


@with_shortcut
def ones(
    shape: ShapeLike, dtype: DTypeLike = None, order: str = "C", *, device: str | None = None
) -> ndarray:
    """An array of ones; float64 by default.

    >>> sw.ones(2)
    array([1., 1.])
    """
    return _filled(empty(shape, dtype, order, device=device), 1)


@with_shortcut
def full(
    shape: ShapeLike,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "C",
    *,
    device: str | None = None,
) -> ndarray:
    """An array filled with `fill_value`, which is broadcast and by default gives the dtype.

    >>> sw.full(2, 7)
    array([7, 7])
    """
    if dtype is None:
        dtype = asarray(fill_value).dtype
    a = beside([fill_value], _engine.empty)(shape, dtype, checked_order(order, device))
    return _filled(a, fill_value)


def _empty_in_order_of(model: ndarray, shape: ShapeLike, dtype: DTypeLike, order: str) -> ndarray:
    """The order of the model's axes is kept only for a shape of as many."""
    empty = beside([model], _engine.empty)
    if order not in ("K", "k", "A", "a"):
        return empty(shape, dtype, order)
    if order in ("A", "a"):
        return empty(shape, dtype, "F" if model.flags.fnc else "C")
    if model.ndim < 2 or model.flags.c_contiguous or len(as_tuple(shape)) != model.ndim:
        return empty(shape, dtype, "C")
    if model.flags.fnc or isinstance(model, Symbolic):
        return empty(shape, dtype, "F" if model.flags.fnc else "C")
    lengths = as_tuple(shape)
    axes = sorted(range(model.ndim), key=lambda axis: -abs(model.strides[axis]))
    stored = empty([lengths[axis] for axis in axes], dtype, "C")
    permuted = stored.transpose([axes.index(axis) for axis in range(model.ndim)])
    return permuted if isinstance(stored, Symbolic) else _engine.empty_like(permuted, None, "K")


@with_shortcut
def empty_like(
    prototype: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    """An uninitialized array with the shape, dtype and order of another.

    >>> sw.empty_like([[1, 2]]).shape
    (1, 2)
    """
    check_device(device)
    model = (asanyarray if subok else asarray)(prototype)
    if shape is None:
        return _engine.empty_like(model, dtype, order or "K")
    result = _empty_in_order_of(model, shape, model.dtype if dtype is None else dtype, order or "K")
    if type(model) is not ndarray and not isinstance(result, Symbolic):
        result = _engine.construct(type(model), result)
        result.__array_finalize__(model)
    return result


@with_shortcut
def zeros_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    """Zeros with the shape, dtype and order of `a`.

    >>> sw.zeros_like([1, 2])
    array([0, 0])
    """
    return full_like(a, 0, dtype, order, subok, shape, device=device)


@with_shortcut
def ones_like(
    a: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    """Ones with the shape, dtype and order of `a`.

    >>> sw.ones_like([0.5])
    array([1.])
    """
    return full_like(a, 1, dtype, order, subok, shape, device=device)


@with_shortcut
def full_like(
    a: ArrayLike,
    fill_value: ArrayLike,
    dtype: DTypeLike = None,
    order: str = "K",
    subok: bool = True,
    shape: ShapeLike | None = None,
    *,
    device: str | None = None,
) -> ndarray:
    """`fill_value` with the shape, dtype and order of `a`.

    >>> sw.full_like([1, 2], 7.5)
    array([7, 7])
    """
    return _filled(empty_like(a, dtype, order, subok, shape, device=device), fill_value)


@with_shortcut
def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DTypeLike = None,
    *,
    device: str | None = None,
) -> ndarray:
    """Evenly spaced numbers from `start`, by default 0, up to but without `stop`.

    >>> sw.arange(3), sw.arange(1, 2, 0.5)
    (array([0, 1, 2]), array([1. , 1.5]))
    """
    check_device(device)
    if stop is None:
        start, stop = None, start
    if stop is None:
        raise TypeError("arange() needs a stop")
    if dtype is None and any(type(n) is int and not -(2**63) <= n < 2**64 for n in (start, stop)):
        raise OverflowError("arange() has a bound of more than 64 bits")
    if certainly(step == 0):
        raise ZeroDivisionError("the step of arange() cannot be zero")
    return _engine.arange(0 if start is None else start, stop, 1 if step is None else step, dtype)
