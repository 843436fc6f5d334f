"""Elementwise functions that are no ufuncs."""

from typing import Any

from .. import _engine
from .array import ndarray
from .conversion import asanyarray, deliver, scalar_or_array
from .dtypes import iinfo
from .shortcut import with_shortcut
from .typing import ArrayLike
from .ufuncs import BY_NAME, maximum, minimum

__all__ = ["around", "clip", "imag", "real", "round"]


def real(val: ArrayLike) -> ndarray:
    """A view of the real parts.

    >>> sw.real([1 + 2j])
    array([1.])
    """
    return (val if isinstance(val, ndarray | int | float | complex) else asanyarray(val)).real  # type: ignore[return-value]


def imag(val: ArrayLike) -> ndarray:
    """A view of the imaginary parts.

    >>> sw.imag([1 + 2j])
    array([2.])
    """
    return (val if isinstance(val, ndarray | int | float | complex) else asanyarray(val)).imag  # type: ignore[return-value]


def clip(
    a: ArrayLike,
    a_min: ArrayLike = None,
    a_max: ArrayLike = None,
    out: Any = None,
    *,
    min: ArrayLike = None,
    max: ArrayLike = None,
    **options: Any,
) -> ndarray:
    """`a` limited to a range, either end of which may be None. It takes a ufunc's keywords.

    >>> sw.clip([1, 5, 9], 2, 6)
    array([2, 5, 6])
    """
    if (a_min is not None and min is not None) or (a_max is not None and max is not None):
        raise ValueError("clip() takes each limit once: as a_min and a_max, or as min and max")
    source = asanyarray(a)
    low, high = a_min if min is None else min, a_max if max is None else max
    if source.dtype.kind in "iu":
        # A Python integer beyond the dtype's range limits nothing.
        limits = iinfo(source.dtype)
        low = None if type(low) is int and low <= limits.min else low
        high = None if type(high) is int and high >= limits.max else high
    result: ndarray
    if low is not None and high is not None:
        result = BY_NAME["clip"](source, low, high, out=out, **options)
    elif high is not None:
        result = minimum(source, high, out=out, **options)
    else:
        result = maximum(source, source if low is None else low, out=out, **options)
    return result


@with_shortcut
def round(a: ArrayLike, decimals: int = 0, out: Any = None) -> ndarray:
    """`a` rounded to a number of decimal places, which may be negative. Halves go to even.

    >>> sw.round([0.25, 1.26], 1), sw.round([149, 150], -2)
    (array([0.2, 1.3]), array([100, 200]))
    """
    return deliver(scalar_or_array(_engine.routines.round(asanyarray(a), decimals)), out)


around = round
