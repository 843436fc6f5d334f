"""The dtypes, which are NumPy's objects, and questions about them."""

import functools
import numbers
from collections.abc import Iterator
from typing import Any

import numpy as np

from .. import _engine
from .shortcut import with_shortcut
from .symbolic import Weak
from .typing import DTypeLike

__all__ = [
    "can_cast",
    "dtype",
    "finfo",
    "iinfo",
    "isdtype",
    "issubdtype",
    "promote_types",
    "result_type",
]

dtype = np.dtype
DType = np.dtype[Any]


class UnsupportedDTypeError(TypeError):
    """The data needs a dtype that NumPy has and the engine lacks."""


@functools.cache
def bfloat16_dtype() -> DType:
    """It is loaded on first use, because importing ml_dtypes can take seconds."""
    import ml_dtypes

    found: DType = np.dtype(ml_dtypes.bfloat16)
    return found


def is_bfloat16(dtype: DType) -> bool:
    return dtype.type.__name__ == "bfloat16"


class DTypeSet:
    """Some of the dtypes. Only iterating over them loads bfloat16."""

    def __init__(self, *names: str) -> None:
        self.names = names
        self._numpys = frozenset(np.dtype(name) for name in names if name != "bfloat16")

    def __contains__(self, dtype: object) -> bool:
        if dtype in self._numpys:
            return True
        return isinstance(dtype, np.dtype) and is_bfloat16(dtype) and "bfloat16" in self.names

    def __iter__(self) -> Iterator[DType]:
        return map(as_dtype, self.names)

    def __add__(self, other: "DTypeSet") -> "DTypeSet":
        return DTypeSet(*self.names, *other.names)


SIGNED = DTypeSet("int8", "int16", "int32", "int64")
UNSIGNED = DTypeSet("uint8", "uint16", "uint32", "uint64")
FLOATING = DTypeSet("float16", "bfloat16", "float32", "float64")
COMPLEX = DTypeSet("complex64", "complex128")

#: The Array API's kinds. Ask these, not `dtype.kind`, which does not call bfloat16 a float.
KINDS = {
    "bool": DTypeSet("bool"),
    "signed integer": SIGNED,
    "unsigned integer": UNSIGNED,
    "integral": SIGNED + UNSIGNED,
    "real floating": FLOATING,
    "complex floating": COMPLEX,
    "numeric": SIGNED + UNSIGNED + FLOATING + COMPLEX,
}
ALL = KINDS["bool"] + KINDS["numeric"]
_CANONICAL = {each: each for each in ALL._numpys}
_NAMES = {each: each.name for each in _CANONICAL}  # NumPy works a name out each time.


#: What the extension reads without calling `as_dtype`.
SPELLINGS = {
    spelling: each for each in _CANONICAL for spelling in (_NAMES[each], each.type, each.str[1:])
} | {spelling: np.dtype(spelling) for spelling in (None, bool, int, float, complex)}


@with_shortcut
def native_dtype(given: DTypeLike) -> DType:
    """The engine's dtype for the values of one that may have either byte order."""
    if isinstance(given, str) and given == "bfloat16":
        return bfloat16_dtype()
    found = np.dtype(given)
    try:
        return _CANONICAL[found if found.isnative else found.newbyteorder()]
    except KeyError:
        if is_bfloat16(found):
            return bfloat16_dtype()
        raise UnsupportedDTypeError(
            f"Stridewise has no dtype {found}: its arrays hold bools and numbers of up to 64 bits"
        ) from None


@with_shortcut
def as_dtype(given: DTypeLike) -> DType:
    """The engine's dtype for anything that names one, which the other byte order does not."""
    native = native_dtype(given)
    if native != given and not np.dtype(given).isnative:
        raise UnsupportedDTypeError(
            f"Stridewise has no dtype {np.dtype(given).str}: its arrays have native byte order"
        )
    return native


def _dtype_of(given: Any) -> DType:
    return native_dtype(given if isinstance(given, type) else getattr(given, "dtype", given))


@with_shortcut
def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype that the arguments promote to. Python numbers count by their kind only.

    >>> sw.result_type(sw.int8, sw.ones(1, sw.uint8), 1000)
    dtype('int16')
    """
    plain = (bool, int, float, complex)
    given = [each._example() if isinstance(each, Weak) else each for each in arrays_and_dtypes]
    return _engine.promote(
        [_dtype_of(each) for each in given if type(each) not in plain],
        [each for each in given if type(each) in plain],
    )


def promote_types(type1: DTypeLike, type2: DTypeLike, /) -> DType:
    """The smallest dtype to which both cast safely.

    >>> sw.promote_types("int32", "float32")
    dtype('float64')
    """
    return _engine.promote([native_dtype(type1), native_dtype(type2)], [])


def can_cast(from_: Any, to: DTypeLike, casting: str = "safe") -> bool:
    """Whether `casting` allows a cast from a dtype, or an array's, to another.

    >>> sw.can_cast(sw.int64, sw.int8), sw.can_cast(sw.int64, sw.int8, "same_kind")
    (False, True)
    """
    if isinstance(from_, numbers.Number) and not hasattr(from_, "dtype"):
        raise TypeError("can_cast() does not take Python numbers, which have no dtype")
    if casting == "no" and to != "bfloat16":  # Only this rule minds the byte order.
        return bool(
            np.dtype(to) == (from_ if isinstance(from_, type) else getattr(from_, "dtype", from_))
        )
    return _engine.can_cast(_dtype_of(from_), native_dtype(to), casting)


def isdtype(dtype: DTypeLike, kind: Any) -> bool:
    """Whether a dtype is of a kind such as "integral", is a given dtype, or is one of a tuple.

    >>> sw.isdtype(sw.uint8, ("integral", "bool"))
    True
    """
    if isinstance(kind, tuple):
        return any(isdtype(dtype, each) for each in kind)
    if not isinstance(kind, str):
        return native_dtype(dtype) == native_dtype(kind)
    if kind not in KINDS:
        raise ValueError(f"{kind!r} is not a kind of dtype: use one of {list(KINDS)}")
    return native_dtype(dtype) in KINDS[kind]


def issubdtype(arg1: DTypeLike, arg2: DTypeLike) -> bool:
    """Whether the first dtype or abstract type, such as `floating`, lies within the second.

    >>> sw.issubdtype(sw.float32, sw.floating)
    True
    """
    inner, outer = _numpys_type(arg1), _numpys_type(arg2)
    if inner.__name__ == "bfloat16" and inner is not outer:  # NumPy does not know it for a float.
        inner = np.floating
    return issubclass(inner, outer)


def _numpys_type(given: DTypeLike) -> type:
    if isinstance(given, type) and issubclass(given, np.generic):
        return getattr(np, given.__name__, given)
    found = (
        native_dtype(given) if isinstance(given, str) and given == "bfloat16" else np.dtype(given)
    )
    # `long` and `longlong` are two types in NumPy, and one here.
    return _CANONICAL.get(found, found).type


def finfo(dtype: Any, /) -> "np.finfo[Any]":
    """The limits of a floating or complex dtype, or of an array's.

    >>> sw.finfo(sw.float32).bits
    32
    """
    found = _dtype_of(type(dtype) if type(dtype) is float else dtype)
    if not is_bfloat16(found):
        return np.finfo(found)
    import ml_dtypes

    return ml_dtypes.finfo(found)  # type: ignore[no-untyped-call]


def iinfo(int_type: Any, /) -> "np.iinfo[Any]":
    """The limits of an integer dtype, or of an array's.

    >>> sw.iinfo(sw.int8).max
    127
    """
    return np.iinfo(_dtype_of(type(int_type) if type(int_type) is int else int_type))
