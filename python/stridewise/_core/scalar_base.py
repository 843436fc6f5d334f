"""What all scalars share, and how their types relate to NumPy's."""

from __future__ import annotations

from types import MappingProxyType
from typing import Any, NoReturn

import numpy as np

from .. import _engine
from . import dtypes
from .array import ndarray
from .typing import DTypeLike


def _as_scalar(a: ndarray) -> ndarray:
    """For a dtype that we lack, NumPy has made the scalar already."""
    return a[()] if isinstance(a, ndarray) else a


class AnyScalar(ndarray):
    """A scalar of ours, with data or without. Unlike `generic`, it does not count NumPy's."""

    __slots__ = ()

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
        return _as_scalar(super().astype(dtype, *options, **keywords))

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
        return _as_scalar(super().view(dtype, type))


class Absent:
    """Hides a member of `ndarray` that a number does not have."""

    def __set_name__(self, owner: type, name: str) -> None:
        self._name = name

    def __get__(self, instance: object, owner: type) -> NoReturn:
        raise AttributeError(f"{owner.__name__!r} object has no attribute {self._name!r}")


class LateBFloat16:
    """`bfloat16.dtype`, for the class and for its instances."""

    def __get__(self, instance: object, owner: type) -> dtypes.DType:
        return dtypes.bfloat16_dtype()


#: Our concrete scalar types, by the name of their dtype.
BY_NAME: dict[str, Any] = {}


#: A class's own members as they are. `vars` of a scalar type makes a copy of them.
_members_of = vars(type)["__dict__"].__get__


def _our_type(other: Any) -> Any:
    """Our type for one of NumPy's that has the same dtype, and else the argument."""
    if type(other) is not type or not issubclass(other, np.generic):
        return other
    return BY_NAME.get(other.__name__, other)


class ScalarType(type):
    """The class of the scalar types. `a.dtype.type` is NumPy's type, so that counts as ours."""

    def __subclasscheck__(cls, other: type) -> bool:
        return (
            type.__subclasscheck__(cls, _our_type(other))
            or issubclass(other, getattr(np, cls.__name__, ()))
            or (cls.__name__ == "generic" and issubclass(other, AnyScalar))
        )

    __instancecheck__ = _engine.instance_check

    def __eq__(cls, other: object) -> bool:
        return cls is _our_type(other) or NotImplemented

    # Libraries cache by type, and must not get for one of the two what they found for the other.
    __hash__ = type.__hash__

    @property  # type: ignore[misc]
    def __dict__(cls) -> Any:  # type: ignore[override]
        """`collections.abc` reads this, and takes only None to mean that a member is absent."""
        members = _members_of(cls).items()
        return MappingProxyType({k: None if type(v) is Absent else v for k, v in members})


def derive_from_numpy(cls: type) -> None:
    """Makes NumPy's type of the same name a base. Its members stand behind ours."""
    theirs = getattr(np, cls.__name__)
    # NumPy finds the dtype of a subclass in its first base, whose members we thus have to repeat.
    comes_first = cls.__name__ in BY_NAME
    if comes_first:
        own, *inherited = map(_members_of, cls.__mro__[:-1])
        for name in vars(theirs).keys() - own.keys():
            owner = next((members for members in inherited if name in members), None)
            if owner is not None:
                setattr(cls, name, owner[name])
    _engine.add_numpy_base(cls, theirs, comes_first)
