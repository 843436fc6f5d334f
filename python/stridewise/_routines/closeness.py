"""Whether arrays are equal, or nearly so."""

from .._core.arguments import as_operand
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.dtypes import result_type
from .._core.float_errors import errstate
from .._core.shortcut import with_shortcut
from .._core.symbolic import shapes_differ
from .._core.typing import ArrayLike
from .._core.ufuncs import equal, isfinite, isnan, less_equal
from .manipulation.shapes import broadcast_arrays

__all__ = ["allclose", "array_equal", "array_equiv", "isclose"]


@with_shortcut
def isclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-05,
    atol: ArrayLike = 1e-08,
    equal_nan: bool = False,
) -> ndarray:
    """Tell where `abs(a - b) <= atol + rtol * abs(b)`. An infinity is close only to itself.

    >>> sw.isclose([1.0, 2.0], [1.000001, 2.1])
    array([ True, False])
    """
    x, y, relative, absolute = map(as_operand, (a, b, rtol, atol))
    if isinstance(y, ndarray):
        y = y.astype(result_type(y, 1.0), copy=False)
    elif isinstance(y, int):
        y = float(y)
    with errstate(invalid="ignore"):
        is_near = less_equal(abs(x - y), absolute + relative * abs(y))
        result: ndarray = (is_near & isfinite(y)) | equal(x, y)
    return result | (isnan(x) & isnan(y)) if equal_nan else result


@with_shortcut
def allclose(
    a: ArrayLike,
    b: ArrayLike,
    rtol: ArrayLike = 1e-05,
    atol: ArrayLike = 1e-08,
    equal_nan: bool = False,
) -> bool:
    """Tell whether `isclose` holds everywhere.

    >>> sw.allclose([1.0, 2.0], [1.000001, 2.0])
    True
    """
    return bool(isclose(a, b, rtol, atol, equal_nan).all())


@with_shortcut
def array_equal(a1: ArrayLike, a2: ArrayLike, equal_nan: bool = False) -> bool:
    """Tell whether two arrays have the same shape and elements.

    >>> sw.array_equal([1, 2], [1.0, 2.0])
    True
    """
    try:
        x, y = asarray(a1), asarray(a2)
    except ValueError:
        return False
    if shapes_differ(x.shape, y.shape):
        return False
    return bool(((x == y) | (isnan(x) & isnan(y)) if equal_nan else x == y).all())


def array_equiv(a1: ArrayLike, a2: ArrayLike) -> bool:
    """Tell whether two arrays broadcast together and then have the same elements.

    >>> sw.array_equiv([1, 2], [[1, 2], [1, 2]])
    True
    """
    try:
        x, y = broadcast_arrays(a1, a2)
    except ValueError:
        return False
    return array_equal(x, y)
