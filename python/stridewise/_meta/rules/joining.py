"""Joining, repeating and reversing."""

from __future__ import annotations

from ..._core.array import ndarray
from ..._core.axes import normalize_axes, normalize_axis
from ..._core.dtypes import DType, as_dtype
from ..._engine import rules
from ..array import MetaArray, Spec, Step, dense
from ..dim import Length, fresh, settled
from ..dispatch import (
    Axes,
    Count,
    as_array,
    as_arrays,
    as_axes,
    as_count,
    as_int,
    integer_of,
    optional,
    pure_rule,
    rule,
)
from ..recording import new_array, undo_get_item, view_of


def _joined(parts: list[ndarray] | list[Spec], axis: int, dtype: DType | None) -> Spec:
    if dtype is None:
        dtype = rules.joined_dtype([each.dtype for each in parts])
    return Spec(*rules.concatenated(parts, axis, dtype), dtype)


@pure_rule("joining.concatenate", arrays=as_arrays, axis=as_int, dtype=optional(as_dtype))
def concatenate(arrays: list[ndarray], axis: int, dtype: DType | None) -> Spec:
    return _joined(arrays, axis, dtype)


@pure_rule("joining.stack", arrays=as_arrays, axis=as_int, dtype=optional(as_dtype))
def stack(arrays: list[ndarray], axis: int, dtype: DType | None) -> Spec:
    rules.check_stackable(arrays)
    return _joined([Spec(*rules.expanded(a, axis), a.dtype) for a in arrays], axis, dtype)


def _along(a: ndarray, axis: int | None) -> tuple[ndarray, int]:
    if axis is None or a.ndim == 0:
        a = a.reshape(-1)
    return a, normalize_axis(axis or 0, a.ndim)


@rule("joining.repeat", a=as_array, count=as_count, axis=optional(as_int))
def repeat(a: ndarray, count: Count, axis: int | None) -> ndarray:
    a, axis = _along(a, axis)
    shape = tuple(map(settled, rules.repeated_shape(a.shape, integer_of(count), axis)))
    return new_array("joining.repeat", (a, count, axis), dense(shape, a.dtype))


@rule("joining.repeat_each", a=as_array, counts=as_array, axis=optional(as_int))
def repeat_each(a: ndarray, counts: ndarray, axis: int | None) -> ndarray:
    a, axis = _along(a, axis)
    rules.check_repeat_counts(counts.shape, counts.dtype, a.shape[axis])
    if isinstance(counts, MetaArray):
        length: Length = fresh()
    elif counts.size == 1:
        return repeat(a, int(counts.item()), axis)
    else:
        rules.repeated_shape((0,), int(counts.min(initial=0)), 0)  # It refuses a negative count.
        length = int(counts.sum())
    shape = (*a.shape[:axis], length, *a.shape[axis + 1 :])
    return new_array("joining.repeat_each", (a, counts, axis), dense(shape, a.dtype))


@rule("joining.flip", a=as_array, axes=optional(as_axes))
def flip(a: ndarray, axes: Axes | None) -> ndarray:
    spec = Spec(*rules.flipped(a, axes), a.dtype)
    flipped = range(a.ndim) if axes is None else normalize_axes(axes, a.ndim)
    key = tuple(slice(None, None, -1 if axis in flipped else None) for axis in range(a.ndim))
    return view_of(a, spec, Step("get_item", (key, 0), undo_get_item) if flipped else None)
