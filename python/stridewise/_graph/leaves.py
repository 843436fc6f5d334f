"""What crosses the edge of a function, a branch or a loop: arrays, numbers and lists of arrays."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import _engine
from .._core.foreign import is_numpy_scalar
from .._core.scalar_base import AnyScalar
from .._core.symbolic import certainly
from .._meta.array import MetaArray, MetaNumber, MetaScalar, array_of
from .._meta.dispatch import as_array
from .._meta.numbers import is_weak
from .._meta.recording import value_of
from .._meta.scope import Value, current
from .tensor_array import TensorArray


class Leaf(NamedTuple):
    value: Value
    kind: type[MetaArray] = MetaArray  #: Tells an array from a scalar and a Python number.

    def as_object(self) -> Any:
        """An object with elements of its own."""
        if self.value.is_list:
            return TensorArray._of(self.value)
        return array_of(self.value, cls=self.kind)


def kind_of(given: Any) -> type[MetaArray]:
    if is_weak(given):
        return MetaNumber
    return MetaScalar if isinstance(given, AnyScalar) or is_numpy_scalar(given) else MetaArray


def leaf_of(given: Any) -> Leaf:
    value = given._read() if isinstance(given, TensorArray) else value_of(as_array(given))
    current().check(value)
    return Leaf(value, kind_of(given))


def truth_of(predicate: Any) -> Leaf:
    a = as_array(predicate)
    if certainly(a.size != 1):
        raise ValueError(f"a condition has one element, not shape {a.shape}: use any() or all()")
    a = a.reshape(()) if a.ndim else a
    return leaf_of(a if a.dtype == bool else a.astype(bool))


def separate(given: Any) -> Any:
    """An equal object that no write to another can change."""
    if isinstance(given, TensorArray):
        return given._copy()
    if kind_of(given) is not MetaArray:
        return given
    a = as_array(given)
    return _engine.astype(a, a.dtype, "C")
