"""Elementwise functions that are composed from ufuncs."""

import math

from ..._core.arguments import as_common_arrays, check_cast
from ..._core.array import ndarray
from ..._core.conversion import asarray, check_copy, scalar_or_array
from ..._core.dtypes import finfo, isdtype
from ..._core.shortcut import with_shortcut
from ..._core.typing import ArrayLike
from ..._core.ufuncs import arctan2, equal, isnan, sin, trunc
from ..indexing.taking import where

__all__ = [
    "angle",
    "fix",
    "iscomplex",
    "iscomplexobj",
    "isneginf",
    "isposinf",
    "isreal",
    "isrealobj",
    "nan_to_num",
    "sinc",
]


def iscomplexobj(x: ArrayLike) -> bool:
    """Tell whether the dtype is complex, whatever the values are.

    >>> sw.iscomplexobj([1 + 0j])
    True
    """
    return asarray(x).dtype.kind == "c"


def isrealobj(x: ArrayLike) -> bool:
    """Tell whether the dtype is not complex.

    >>> sw.isrealobj([1 + 0j])
    False
    """
    return not iscomplexobj(x)


def iscomplex(x: ArrayLike) -> ndarray:
    """Tell where the imaginary part is not zero.

    >>> sw.iscomplex([1j, 2])
    array([ True, False])
    """
    return asarray(x).imag != 0


def isreal(x: ArrayLike) -> ndarray:
    """Tell where the imaginary part is zero.

    >>> sw.isreal([1j, 2])
    array([False,  True])
    """
    return asarray(x).imag == 0


def _equals_infinity(x: ArrayLike, infinity: float, out: ndarray | None) -> ndarray:
    x = asarray(x)
    if iscomplexobj(x):
        raise TypeError(f"an infinity of dtype {x.dtype} has no sign")
    result: ndarray = equal(x, infinity, out=out)
    return result


def isposinf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Tell where an element is positive infinity.

    >>> sw.isposinf([sw.inf, -sw.inf])
    array([ True, False])
    """
    return _equals_infinity(x, math.inf, out)


def isneginf(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Tell where an element is negative infinity.

    >>> sw.isneginf([sw.inf, -sw.inf])
    array([False,  True])
    """
    return _equals_infinity(x, -math.inf, out)


def _made_finite(x: ndarray, nan: ArrayLike, posinf: ArrayLike, neginf: ArrayLike) -> ndarray:
    def stand_in(value: ArrayLike) -> ArrayLike:
        if type(value) is float:
            return value
        given = as_common_arrays([x, value])[1]
        check_cast(given.dtype, x.dtype, "same_kind")
        return given.astype(x.dtype, copy=False)

    largest = float(finfo(x.dtype).max)
    result = where(isnan(x), stand_in(nan), x)
    result = where(x == math.inf, stand_in(largest if posinf is None else posinf), result)
    finite: ndarray = where(
        x == -math.inf, stand_in(-largest if neginf is None else neginf), result
    )
    return finite


@with_shortcut
def nan_to_num(
    x: ArrayLike,
    copy: bool | None = True,
    nan: ArrayLike = 0.0,
    posinf: ArrayLike = None,
    neginf: ArrayLike = None,
) -> ndarray:
    """Replace NaN and the infinities, by default with zero and the dtype's extremes.

    >>> sw.nan_to_num([1.0, sw.nan, sw.inf], posinf=9)
    array([1., 0., 9.])
    """
    check_copy(copy)
    a = asarray(x) if copy else asarray(x, copy=copy)
    if copy and isdtype(a.dtype, "real floating"):
        a = _made_finite(a, nan, posinf, neginf)
    else:
        a = a.copy("K") if copy else a
        if not isdtype(a.dtype, ("integral", "bool")):
            for part in (a.real, a.imag) if iscomplexobj(a) else (a,):
                part[...] = _made_finite(part, nan, posinf, neginf)
    return scalar_or_array(a)


def angle(z: ArrayLike, deg: bool = False) -> ndarray:
    """Return the argument of complex numbers, in radians or in degrees.

    >>> sw.angle([1j, -1], deg=True)
    array([ 90., 180.])
    """
    z = asarray(z)
    radians: ndarray = arctan2(z.imag, z.real) if iscomplexobj(z) else arctan2(0, z)
    return radians * (180 / math.pi) if deg else radians


def sinc(x: ArrayLike) -> ndarray:
    """Return `sin(pi * x) / (pi * x)`, which is 1 at zero.

    >>> sw.sinc([0, 0.5]).round(4)
    array([1.    , 0.6366])
    """
    phase = math.pi * asarray(x)
    # So small a number is its own sine.
    phase = where(phase == 0, float(finfo(phase.dtype).eps), phase)
    ratio: ndarray = sin(phase) / phase
    return ratio


def fix(x: ArrayLike, out: ndarray | None = None) -> ndarray:
    """Round towards zero, as `trunc` does.

    >>> sw.fix([-1.7, 1.7])
    array([-1.,  1.])
    """
    result: ndarray = trunc(x, out=out)
    return result
