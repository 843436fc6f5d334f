"""Scalars: 0-d arrays that hold a copy of one element, are hashable, and count as numbers."""

from __future__ import annotations

import builtins
import numbers
from typing import Any

from . import _dtypes, _engine, _printing
from ._ndarray import ndarray
from ._shortcut import with_shortcut
from ._typing import DTypeLike


class _LateBFloat16:
    """`bfloat16.dtype`, for the class and for its instances."""

    def __get__(self, instance: object, owner: type) -> _dtypes.DType:
        return _dtypes.bfloat16_dtype()


class generic(ndarray):
    """The base of the scalar types. Each also names its dtype, and calling it converts.

    >>> sw.float32(1.5), sw.zeros(1, dtype=sw.int8).dtype
    (sw.float32(1.5), dtype('int8'))
    """

    __slots__ = ()
    __iter__ = None  # type: ignore[assignment]
    __repr__ = _printing.repr_of_scalar

    @with_shortcut
    def __new__(cls, value: Any = 0, /) -> Any:
        dtype = cls.dtype
        if not isinstance(dtype, _dtypes.dtype):
            raise TypeError(f"cannot create instances of the abstract type {cls.__name__}")
        if isinstance(value, str):
            parse = {"b": builtins.bool, "i": int, "u": int, "c": complex}.get(dtype.kind, float)
            value = parse(value)
        a = _engine.astype(_engine.to_array(value, dtype), dtype, "K")
        return a[()] if a.ndim == 0 else a

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError("scalar types cannot be subclassed")
        cls.__module__ = "stridewise"
        if cls.__name__ in _dtypes.ALL.names:
            is_late = cls.__name__ == "bfloat16"
            cls.dtype = _LateBFloat16() if is_late else _dtypes.as_dtype(cls.__name__)  # type: ignore[assignment]

    @with_shortcut
    def __hash__(self) -> int:
        value = self.tolist()
        # A NaN equals nothing, so as in Python it hashes by identity.
        return hash(value) if value == value else object.__hash__(self)

    def __reduce_ex__(self, protocol: Any) -> Any:
        return type(self), (self.tolist(),)

    @property  # type: ignore[misc]
    def real(self) -> ndarray:
        """The real part."""
        return _engine.real(self)[()]

    @property  # type: ignore[misc]
    def imag(self) -> ndarray:
        """The imaginary part."""
        return _engine.imag(self)[()]

    def astype(self, dtype: DTypeLike, *options: Any, **keywords: Any) -> ndarray:
        """The value as a scalar of another type.

        >>> sw.float32(1.5).astype(int)
        sw.int64(1)
        """
        return super().astype(dtype, *options, **keywords)[()]

    def copy(self, order: str = "C") -> ndarray:
        """An equal scalar.

        >>> sw.int8(3).copy()
        sw.int8(3)
        """
        return self[()]

    def view(self, dtype: DTypeLike = None, type: Any = None) -> ndarray:
        """The same bytes as a scalar of another type.

        >>> sw.int8(-1).view(sw.uint8)
        sw.uint8(255)
        """
        return super().view(dtype, type)[()]


class number(generic):
    """Any scalar but a bool."""

    __slots__ = ()


class integer(number):
    """A signed or unsigned integer."""

    __slots__ = ()

    @property
    def numerator(self) -> int:
        """The value, as for `int`."""
        return int(self)

    @property
    def denominator(self) -> int:
        """1, as for `int`."""
        return 1

    def bit_count(self) -> int:
        """The number of ones in the absolute value, as for `int`.

        >>> sw.uint8(7).bit_count()
        3
        """
        return int(self).bit_count()

    def __trunc__(self) -> int:
        return int(self)

    __floor__ = __ceil__ = __trunc__


class inexact(number):
    """A real or complex floating-point number."""

    __slots__ = ()


class floating(inexact):
    """A real floating-point number."""

    __slots__ = ()

    def as_integer_ratio(self) -> tuple[int, int]:
        """The value as an exact fraction.

        >>> sw.float32(0.75).as_integer_ratio()
        (3, 4)
        """
        return float(self).as_integer_ratio()

    def __trunc__(self) -> int:
        return int(self)


class signedinteger(integer):
    """A signed integer."""

    __slots__ = ()


class unsignedinteger(integer):
    """An unsigned integer."""

    __slots__ = ()


class complexfloating(inexact):
    """A complex number."""

    __slots__ = ()


class bool(generic):
    """True or false."""

    __slots__ = ()


class int8(signedinteger):
    """A signed integer of 8 bits."""

    __slots__ = ()


class uint8(unsignedinteger):
    """An unsigned integer of 8 bits."""

    __slots__ = ()


class int16(signedinteger):
    """A signed integer of 16 bits."""

    __slots__ = ()


class uint16(unsignedinteger):
    """An unsigned integer of 16 bits."""

    __slots__ = ()


class int32(signedinteger):
    """A signed integer of 32 bits."""

    __slots__ = ()


class uint32(unsignedinteger):
    """An unsigned integer of 32 bits."""

    __slots__ = ()


class int64(signedinteger):
    """A signed integer of 64 bits."""

    __slots__ = ()


class uint64(unsignedinteger):
    """An unsigned integer of 64 bits."""

    __slots__ = ()


class float16(floating):
    """IEEE half precision."""

    __slots__ = ()


class bfloat16(floating):
    """The upper half of a float32."""

    __slots__ = ()


class float32(floating):
    """IEEE single precision."""

    __slots__ = ()


class float64(floating):
    """IEEE double precision."""

    __slots__ = ()


class complex64(complexfloating):
    """A pair of float32."""

    __slots__ = ()


class complex128(complexfloating):
    """A pair of float64."""

    __slots__ = ()


numbers.Number.register(number)
numbers.Integral.register(integer)
numbers.Real.register(floating)
numbers.Complex.register(complexfloating)

bool_ = bool

BY_NAME: dict[str, type[generic]] = {name: globals()[name] for name in _dtypes.ALL.names}

__all__ = [
    "bfloat16",
    "bool",
    "bool_",
    "complex64",
    "complex128",
    "complexfloating",
    "float16",
    "float32",
    "float64",
    "floating",
    "generic",
    "inexact",
    "int8",
    "int16",
    "int32",
    "int64",
    "integer",
    "number",
    "signedinteger",
    "uint8",
    "uint16",
    "uint32",
    "uint64",
    "unsignedinteger",
]
