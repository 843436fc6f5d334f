"""`TensorArray`, as ONNX's sequences."""

from typing import Any

from .._model import forms
from .._model.choices import wrapped
from .._model.control import branch, loop_for, sequence_of, type_of
from .._model.wire import INT64, Length, Type, Wire, as_wire, cast, emit
from . import slices
from .registry import lowers


def _insert(items: Wire, value: Wire, *position: Length) -> Wire:
    return emit("SequenceInsert", [items, value, *map(as_wire, position)], [type_of(items)])[0]


def _element(result: Any) -> Type:
    return Type(result.dtype, [n if isinstance(n, int) else None for n in result.shape])


@lowers("list_new", with_result=True)
def new(*elements: Wire, result: Any) -> Wire:
    return sequence_of([cast(element, result.dtype) for element in elements], result.dtype)


@lowers("list_length")
def length(items: Wire) -> Wire:
    return emit("SequenceLength", [items], [Type(INT64)])[0]


@lowers("list_get", with_result=True)
def get(items: Wire, position: Length, *, result: Any) -> Wire:
    return emit("SequenceAt", [items, as_wire(forms.as_position(position))], [_element(result)])[0]


@lowers("list_set")
def set_(items: Wire, position: Length | None, value: Wire) -> Wire:
    value = cast(value, items.dtype)
    if position is None:
        return _insert(items, value)
    place = as_wire(forms.as_position(position))

    def overwrite() -> list[Wire]:
        # SequenceInsert only ever shifts.
        (shorter,) = emit("SequenceErase", [items, place], [type_of(items)])
        return [_insert(shorter, value, wrapped(forms.as_position(place), length(items)))]

    return branch(place < length(items), overwrite, lambda: [_insert(items, value, place)])[0]


@lowers("list_slice", with_result=True)
def sliced(items: Wire, item: slice, *, result: Any) -> Wire:
    places = slices.positions(slices.plain(item), length(items))

    def append(trip: Wire, kept: Wire) -> Wire:
        return _insert(kept, get(items, forms.gather(places, trip, 0), result=result))

    return loop_for(places.shape[0], sequence_of([], items.dtype), append)


@lowers("list_stack", with_result=True)
def stack(items: Wire, axis: int, *, result: Any) -> Wire:
    return emit("ConcatFromSequence", [items], [_element(result)], axis=axis, new_axis=1)[0]


@lowers("list_concat", with_result=True)
def concat(items: Wire, axis: int, *, result: Any) -> Wire:
    return emit("ConcatFromSequence", [items], [_element(result)], axis=axis)[0]
