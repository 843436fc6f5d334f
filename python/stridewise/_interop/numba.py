"""Lets Numba's functions take our arrays. Numba calls `register` through an entry point."""

from typing import Any

from numba import types
from numba.core.typeconv import Conversion
from numba.extending import lower_cast, models, register_model, typeof_impl, unbox

from .._core.array import ndarray
from .._core.scalar_base import AnyScalar
from .numpy_dispatch import lent


class StridewiseArray(types.Array):  # type: ignore[misc]
    """Numba's array in all but the way in. Views of it, and results, are NumPy's arrays."""

    def __init__(self, array: Any) -> None:
        self.plain = array
        super().__init__(
            array.dtype,
            array.ndim,
            array.layout,
            readonly=not array.mutable,
            name=f"stridewise.{array.name}",
            aligned=array.aligned,
        )

    def can_convert_to(self, context: Any, other: Any) -> Any:
        found = context.can_convert(self.plain, other)
        # Numba asserts that two types which differ do not convert exactly.
        return Conversion.promote if found is Conversion.exact else found


def _type_of(value: Any, context: Any) -> Any:
    found = typeof_impl(lent(value), context)
    return found if isinstance(value, AnyScalar) else StridewiseArray(found)


def _unbox(array_type: StridewiseArray, value: Any, context: Any) -> Any:
    api = context.pyapi
    view = api.call_method(value, "__array__")
    native = context.unbox(array_type.plain, view)
    api.decref(view)  # Numba's array holds it from here on.
    return native


def _cast(context: Any, builder: Any, source: Any, target: Any, value: Any) -> Any:
    return value


def register() -> None:
    """Teaches Numba the type of our arrays."""
    register_model(StridewiseArray)(models.ArrayModel)
    typeof_impl.register(ndarray)(_type_of)
    unbox(StridewiseArray)(_unbox)
    lower_cast(StridewiseArray, types.Array)(_cast)
