"""The scalar types: 0-d arrays that hold a copy of one element, and are NumPy's scalars too."""

from __future__ import annotations

import builtins
import numbers
from typing import TYPE_CHECKING, Any

import numpy as np

from .. import _engine
from . import dtypes
from .scalar_base import BY_NAME as BY_NAME
from .scalar_base import Absent, AnyScalar, LateBFloat16, ScalarType, derive_from_numpy
from .shortcut import with_shortcut

# Text, and numbers such as a `Fraction`, go through Python's own number types.
_PARSED = (str, numbers.Number)
_READ_DIRECTLY = (int, float, complex, np.generic, AnyScalar)


class _NoIndex(AnyScalar):
    """From Python 3.12 on, `SupportsIndex` looks past `Absent`, and then must find this."""

    __slots__ = ()
    if not TYPE_CHECKING:
        __index__ = None


class generic(_NoIndex, metaclass=ScalarType):
    """The base of the scalar types. Each also names its dtype, and calling it converts.

    >>> sw.float32(1.5), sw.zeros(1, dtype=sw.int8).dtype
    (sw.float32(1.5), dtype('int8'))
    """

    __slots__ = ()
    if not TYPE_CHECKING:
        __len__, __iter__, __contains__, __index__ = Absent(), Absent(), Absent(), Absent()

    def __repr__(self) -> str:
        if self.dtype == bool:
            return f"sw.{self}_"
        return f"sw.{type(self).__name__}({str(self).strip('()')})"

    @with_shortcut
    def __new__(cls, value: Any = 0, imag: Any = None, /) -> Any:
        dtype = cls.dtype
        if imag is not None:
            if not issubclass(cls, complexfloating):
                raise TypeError(f"{cls.__name__}() takes one value, not two")
            value = complex(value, imag)
        if not isinstance(dtype, dtypes.dtype):
            raise TypeError(f"cannot create instances of the abstract type {cls.__name__}")
        if isinstance(value, _PARSED) and not isinstance(value, _READ_DIRECTLY):
            parse = {"b": builtins.bool, "i": int, "u": int, "c": complex}.get(dtype.kind, float)
            value = parse(value)
        a = _engine.astype(_engine.to_array(value, dtype), dtype, "K")
        return a[()] if a.ndim == 0 else a

    def __init_subclass__(cls) -> None:
        if cls.__module__ != __name__:
            raise TypeError("scalar types cannot be subclassed")
        cls.__module__ = "stridewise"
        if cls.__name__ in dtypes.ALL.names:
            BY_NAME[cls.__name__] = cls
            is_late = cls.__name__ == "bfloat16"
            cls.dtype = LateBFloat16() if is_late else dtypes.as_dtype(cls.__name__)  # type: ignore[assignment]

    def __hash__(self) -> int:
        return hash(self)  # The engine fills the slot of each concrete type.

    def __reduce__(self) -> Any:
        return type(self), (self.tolist(),)

    def fill(self, value: Any) -> None:
        """Set the value, unless the scalar has been hashed.

        >>> key = sw.int8(1)
        >>> names = {key: "one"}
        >>> key.fill(2)
        >>> key
        sw.int8(1)
        """
        # NumPy's scalars never change, and fill a copy without complaint.
        AnyScalar.fill(self if _engine.is_writable(self) else self.copy(), value)


class number(generic):
    """Any scalar but a bool."""

    __slots__ = ()


class integer(number):
    """A signed or unsigned integer."""

    __slots__ = ()
    __index__ = AnyScalar.__index__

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


def derive_all_from_numpy() -> None:
    """Gives each type NumPy's as a base. `ndarray` must have all its members by then."""
    # Bases come before their subclasses. bfloat16 is left out, since NumPy has no such type.
    for each in dict.fromkeys(each for each in globals().values() if type(each) is ScalarType):
        if each is not bfloat16:
            derive_from_numpy(each)


bool_ = bool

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
