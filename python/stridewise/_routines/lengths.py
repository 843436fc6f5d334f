"""The least and the greatest of lengths, which may be ints, symbols or traced integers."""

from typing import Any

from .._core.array import ndarray
from .._core.ufuncs import maximum, minimum
from .._meta import lengths


def smaller(a: Any, b: Any) -> int:
    """`min` of two lengths."""
    if type(a) is int is type(b):
        return a if a < b else b
    is_array = isinstance(a, ndarray) or isinstance(b, ndarray)
    return (minimum if is_array else lengths.smaller)(a, b)  # type: ignore[return-value]


def larger(a: Any, b: Any) -> int:
    """`max` of two lengths."""
    if type(a) is int is type(b):
        return a if a > b else b
    is_array = isinstance(a, ndarray) or isinstance(b, ndarray)
    return (maximum if is_array else lengths.larger)(a, b)  # type: ignore[return-value]
