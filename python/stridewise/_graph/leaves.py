"""What crosses the edge of a function, a branch or a loop: arrays, numbers and lists of arrays."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import _engine
from .._meta.array import MetaArray, MetaNumber, MetaScalar, array_of
from .._meta.dispatch import as_array
from .._meta.numbers import is_weak
from .._meta.recording import value_of
from .._meta.scope import Value, current
from .._numpy_interop import is_numpy_scalar
from .._scalars import generic
from .tensor_array import TensorArray


class Leaf(NamedTuple):
    value: Value
    kind: type[MetaArray]  #: What it is to the user's code. For a list, this does not matter.

    def as_object(self) -> Any:
        """An object with elements of its own."""
        if self.value.is_list:
            return TensorArray._of(self.value)
        return array_of(self.value, cls=self.kind)


def kind_of(given: Any) -> type[MetaArray]:
    if is_weak(given):
        return MetaNumber
    return MetaScalar if isinstance(given, generic) or is_numpy_scalar(given) else MetaArray


def leaf_of(given: Any) -> Leaf:
    value = given._read() if isinstance(given, TensorArray) else value_of(as_array(given))
    current().check(value)
    return Leaf(value, kind_of(given))


def separate(given: Any) -> Any:
    """An equal object that no write to another can change."""
    if isinstance(given, TensorArray):
        return given[:]
    if kind_of(given) is not MetaArray:
        return given
    a = as_array(given)
    return _engine.astype(a, a.dtype, "C")
