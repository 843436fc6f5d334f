"""Sums, products, extremes and counts along axes, and their running forms."""

from typing import Any, SupportsIndex

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asanyarray, deliver
from ..._core.creation import full_like
from ..._core.dtypes import can_cast
from ..._core.shortcut import with_shortcut
from ..._core.typing import ArrayLike, DTypeLike
from ..._core.ufunc_reductions import ReducedAxes, accumulate, as_axes_of, as_axis, finish, reduce
from ..._core.ufuncs import add, logical_and, logical_or, maximum, minimum, multiply, subtract
from ..manipulation.joining import concatenate

__all__ = [
    "all",
    "amax",
    "amin",
    "any",
    "argmax",
    "argmin",
    "count_nonzero",
    "cumprod",
    "cumsum",
    "cumulative_prod",
    "cumulative_sum",
    "max",
    "min",
    "prod",
    "ptp",
    "sum",
]


@with_shortcut
def sum(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The sum. Integers are added in 64 bits, and floats pairwise in double precision.

    >>> sw.sum([[1, 2], [3, 4]], axis=0)
    array([4, 6])
    """
    return reduce(add, a, axis, dtype, out, keepdims, initial, where)


@with_shortcut
def prod(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The product. Integers are multiplied in 64 bits.

    >>> sw.prod([[1, 2], [3, 4]], axis=1)
    array([ 2, 12])
    """
    return reduce(multiply, a, axis, dtype, out, keepdims, initial, where)


@with_shortcut
def min(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The least element, or NaN if there is one. An empty axis or a mask needs `initial`.

    >>> sw.min([[3, 1], [2, 4]], axis=0)
    array([2, 1])
    """
    return reduce(minimum, a, axis, None, out, keepdims, initial, where)


@with_shortcut
def max(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The greatest element, or NaN if there is one. An empty axis or a mask needs `initial`.

    >>> sw.max([[3, 1], [2, 4]], axis=0, initial=0, where=[True, False])
    array([3, 0])
    """
    return reduce(maximum, a, axis, None, out, keepdims, initial, where)


amin = min
amax = max


@with_shortcut
def all(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether every element is nonzero.

    >>> sw.all([[1, 0], [1, 2]], axis=1)
    array([False,  True])
    """
    return reduce(logical_and, a, axis, None, out, keepdims, None, where)


@with_shortcut
def any(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """Whether any element is nonzero.

    >>> sw.any([[0, 0], [0, 2]], axis=1)
    array([False,  True])
    """
    return reduce(logical_or, a, axis, None, out, keepdims, None, where)


def ptp(a: ArrayLike, axis: ReducedAxes = None, out: Any = None, keepdims: bool = False) -> ndarray:
    """The range of the values, "peak to peak": the greatest less the least.

    >>> sw.ptp([[1, 5], [2, 3]], axis=1)
    array([4, 1])
    """
    a = asanyarray(a)
    greatest, least = max(a, axis, None, keepdims), min(a, axis, None, keepdims)
    if out is not None:
        greatest = finish(greatest, out)  # The subtraction is then as wide as `out`.
    return deliver(subtract(greatest, least), out)


@with_shortcut
def count_nonzero(a: ArrayLike, axis: ReducedAxes = None, *, keepdims: bool = False) -> ndarray:
    """The number of nonzero elements.

    >>> sw.count_nonzero([[0, 5], [7, 1]], axis=1)
    array([1, 2])
    """
    a = asanyarray(a)
    return finish(_engine.reductions.count_nonzero(a, as_axes_of(a, axis), bool(keepdims)), None)


def _extreme_position(
    a: ArrayLike, axis: SupportsIndex | None, out: Any, keepdims: bool, greatest: bool
) -> ndarray:
    if hasattr(out, "dtype") and not can_cast(out.dtype, "int64"):
        raise TypeError(f"out= must have an integer dtype that fits int64, not {out.dtype}")
    number = None if axis is None else as_axis(axis)
    return finish(
        _engine.reductions.extreme_position(asanyarray(a), number, bool(keepdims), greatest), out
    )


@with_shortcut
def argmin(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first least element or NaN; without an axis, in the flattened array.

    >>> sw.argmin([[3, 1, 1], [0, 2, 4]], axis=1)
    array([1, 0])
    """
    return _extreme_position(a, axis, out, keepdims, False)


@with_shortcut
def argmax(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the first greatest element or NaN; without an axis, in the flattened array.

    >>> sw.argmax([[3, 1, 3], [0, 2, 4]], axis=1)
    array([0, 2])
    """
    return _extreme_position(a, axis, out, keepdims, True)


def _running(
    ufunc: Any, a: ArrayLike, axis: SupportsIndex | None, dtype: DTypeLike, out: Any
) -> ndarray:
    a = asanyarray(a)
    if a.ndim == 0 or (axis is None and a.ndim > 1):
        a = a.reshape(a.size)
    return accumulate(ufunc, a, 0 if axis is None else as_axis(axis), dtype, out)


@with_shortcut
def cumsum(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: Any = None
) -> ndarray:
    """The running sum, strictly in order; without an axis, of the flattened array.

    >>> sw.cumsum([[1, 2], [3, 4]])
    array([ 1,  3,  6, 10])
    """
    return _running(add, a, axis, dtype, out)


@with_shortcut
def cumprod(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: Any = None
) -> ndarray:
    """The running product; without an axis, of the flattened array.

    >>> sw.cumprod([1, 2, 3, 4])
    array([ 1,  2,  6, 24])
    """
    return _running(multiply, a, axis, dtype, out)


def _cumulative(
    ufunc: Any,
    x: ArrayLike,
    axis: SupportsIndex | None,
    dtype: DTypeLike,
    out: Any,
    include_initial: bool,
) -> ndarray:
    x = asanyarray(x)
    if axis is None and x.ndim > 1:
        raise ValueError(f"an array of {x.ndim} dimensions needs an axis")
    if not include_initial:
        return _running(ufunc, x, axis, dtype, out)
    running = _running(ufunc, x, axis, dtype, None)
    along = 0 if axis is None else as_axis(axis) % running.ndim
    shape = (*running.shape[:along], 1, *running.shape[along + 1 :])
    return finish(
        concatenate([full_like(running, ufunc.identity, order="C", shape=shape), running], along),
        out,
    )


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike = None,
    out: Any = None,
    include_initial: bool = False,
) -> ndarray:
    """The Array API's running sum, which may start with 0. Only a vector needs no axis.

    >>> sw.cumulative_sum([1, 2, 3], include_initial=True)
    array([0, 1, 3, 6])
    """
    return _cumulative(add, x, axis, dtype, out, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: SupportsIndex | None = None,
    dtype: DTypeLike = None,
    out: Any = None,
    include_initial: bool = False,
) -> ndarray:
    """The Array API's running product, which may start with 1. Only a vector needs no axis.

    >>> sw.cumulative_prod([2, 3], include_initial=True)
    array([1, 2, 6])
    """
    return _cumulative(multiply, x, axis, dtype, out, include_initial)
