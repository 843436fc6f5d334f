"""Reductions that leave out NaN."""

import math
from typing import Any, SupportsIndex

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asanyarray
from ..._core.dtypes import DType
from ..._core.float_errors import errstate
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import holds_anywhere
from ..._core.typing import ArrayLike, DTypeLike
from ..._core.ufunc_reductions import ReducedAxes, as_axes_of, as_mask, finish, reduce
from ..._core.ufuncs import fmax, fmin, isnan, sqrt
from ..._core.warnings import warn
from ..mathematics import reductions
from . import moments
from .moments import INEXACT

__all__ = [
    "nanargmax",
    "nanargmin",
    "nancumprod",
    "nancumsum",
    "nanmax",
    "nanmean",
    "nanmin",
    "nanprod",
    "nanstd",
    "nansum",
    "nanvar",
]

_ALL_NAN = "All-NaN slice encountered"


def _without_nan(a: ArrayLike, replacement: int) -> ndarray:
    return _engine.routines.without_nan(asanyarray(a), replacement)


@with_shortcut
def nansum(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The sum, with NaN as zero.

    >>> sw.nansum([[1, sw.nan], [2, 3]], axis=1)
    array([1., 5.])
    """
    return reductions.sum(_without_nan(a, 0), axis, dtype, out, keepdims, initial, where)


def nanprod(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The product, with NaN as one.

    >>> sw.nanprod([[4, sw.nan], [2, 3]], axis=1)
    array([4., 6.])
    """
    return reductions.prod(_without_nan(a, 1), axis, dtype, out, keepdims, initial, where)


def nancumsum(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: Any = None
) -> ndarray:
    """The running sum, with NaN as zero.

    >>> sw.nancumsum([1, sw.nan, 2])
    array([1., 1., 3.])
    """
    return reductions.cumsum(_without_nan(a, 0), axis, dtype, out)


def nancumprod(
    a: ArrayLike, axis: SupportsIndex | None = None, dtype: DTypeLike = None, out: Any = None
) -> ndarray:
    """The running product, with NaN as one.

    >>> sw.nancumprod([2, sw.nan, 3])
    array([2., 2., 6.])
    """
    return reductions.cumprod(_without_nan(a, 1), axis, dtype, out)


def _warning_of_nan(result: ndarray) -> ndarray:
    if holds_anywhere(isnan(result)):
        warn(_ALL_NAN)
    return result


def nanmin(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The least element that is not NaN; NaN, with a warning, if all are.

    >>> sw.nanmin([[1, sw.nan], [3, 2]], axis=1)
    array([1., 2.])
    """
    return _warning_of_nan(reduce(fmin, a, axis, None, out, keepdims, initial, where))


def nanmax(
    a: ArrayLike,
    axis: ReducedAxes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """The greatest element that is not NaN; NaN, with a warning, if all are.

    >>> sw.nanmax([[1, sw.nan], [3, 2]], axis=1)
    array([1., 3.])
    """
    return _warning_of_nan(reduce(fmax, a, axis, None, out, keepdims, initial, where))


def nanargmin(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the least element that is not NaN. Each slice must have one.

    >>> sw.nanargmin([[sw.nan, 4], [2, 3]], axis=1)
    array([1, 0])
    """
    searchable = _engine.routines.searchable(asanyarray(a), axis, math.inf)
    return reductions.argmin(searchable, axis, out, keepdims=keepdims)


def nanargmax(
    a: ArrayLike, axis: SupportsIndex | None = None, out: Any = None, *, keepdims: bool = False
) -> ndarray:
    """The position of the greatest element that is not NaN. Each slice must have one.

    >>> sw.nanargmax([[sw.nan, 4], [3, 2]], axis=1)
    array([1, 0])
    """
    searchable = _engine.routines.searchable(asanyarray(a), axis, -math.inf)
    return reductions.argmax(searchable, axis, out, keepdims=keepdims)


def _inexact_result(a: ndarray, dtype: DTypeLike, out: Any) -> DType:
    chosen = _engine.routines.checked_nan_dtype(a.dtype, moments.result_dtype(a, dtype, out))
    _engine.routines.checked_nan_dtype(a.dtype, getattr(out, "dtype", chosen))
    return chosen


def _numbers(a: ndarray, where: ArrayLike) -> ndarray:
    """Where `a` is not NaN, and `where` is true."""
    mask = a == a
    return mask if where is True else mask & as_mask(where)


def nanmean(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The mean of the elements that are not NaN; NaN, with a warning, if all are.

    >>> sw.nanmean([[1, sw.nan], [2, 3]], axis=1)
    array([1. , 2.5])
    """
    a = asanyarray(a)
    if a.dtype not in INEXACT:
        return moments.mean(a, axis, dtype, out, keepdims, where=where)
    chosen, mask = _inexact_result(a, dtype, out), _numbers(a, where)
    with errstate(invalid="ignore"):
        result = _engine.routines.masked_mean(a, mask, as_axes_of(a, axis), keepdims, chosen)
        return finish(asanyarray(result), out)


def nanvar(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float | None = None,
) -> ndarray:
    """The variance of the elements that are not NaN; NaN, with a warning, of too few.

    >>> sw.nanvar([[1, sw.nan, 3], [2, 2, 2]], axis=1)
    array([1., 0.])
    """
    a, correction = asanyarray(a), moments.one_correction(ddof, correction)
    if a.dtype not in INEXACT:
        return moments.var(a, axis, dtype, out, correction, keepdims, where=where, mean=mean)
    chosen, mask = _inexact_result(a, dtype, out), _numbers(a, where)
    with errstate(invalid="ignore"):
        result = asanyarray(
            _engine.routines.masked_variance(
                a, mask, as_axes_of(a, axis), keepdims, chosen, mean, correction, True
            )
        )
    return finish(result.astype(moments.variance_dtype(chosen, dtype is not None), copy=False), out)


def nanstd(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float | None = None,
) -> ndarray:
    """The square root of `nanvar`, whose arguments it takes.

    >>> sw.nanstd([[1, sw.nan, 5], [2, 2, 2]], axis=1)
    array([2., 0.])
    """
    variance = nanvar(
        a, axis, dtype, out, ddof, keepdims, where=where, mean=mean, correction=correction
    )
    return finish(sqrt(variance, out=...).astype(variance.dtype, copy=False), out)
