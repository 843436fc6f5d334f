"""Operations of neural networks."""

from __future__ import annotations

from ... import _engine
from ..._core.array import ndarray
from ..._engine import rules
from ..array import MetaArray, Spec, dense
from ..dim import settled
from ..dispatch import Counts, as_array, as_counts, as_int, integer_of, lengths_of, pure_rule


@pure_rule("nn.index_select", a=as_array, axis=as_int, index=as_array)
def index_select(a: ndarray, axis: int, index: ndarray) -> Spec:
    shape = rules.selected_shape(a.shape, axis, index.shape, index.dtype)
    length = (a.shape or (1,))[rules.selected_axis(axis, a.ndim)]
    if isinstance(length, int) and not isinstance(index, MetaArray):
        # An array without elements, but with this axis, has the engine check the positions.
        place = rules.selected_axis(axis, a.ndim)
        _engine.nn.index_select(_engine.zeros((1,) * place + (length, 0), bool, "C"), place, index)
    return dense(shape, a.dtype)


@pure_rule("nn.reflection_pad2d", a=as_array, padding=as_counts)
def reflection_pad2d(a: ndarray, padding: Counts) -> Spec:
    shape, strides = rules.reflection_padded(a, a.dtype, tuple(map(integer_of, padding)))
    known = tuple(map(settled, shape))
    return Spec(shape, strides, a.dtype) if known == shape else dense(known, a.dtype)


@pure_rule("nn.adaptive_avg_pool2d", a=as_array, size=as_counts)
def adaptive_avg_pool2d(a: ndarray, size: Counts) -> Spec:
    return Spec(*rules.adaptively_pooled(a, a.dtype, lengths_of(size), 2), a.dtype)


@pure_rule("nn.adaptive_avg_pool3d", a=as_array, size=as_counts)
def adaptive_avg_pool3d(a: ndarray, size: Counts) -> Spec:
    return Spec(*rules.adaptively_pooled(a, a.dtype, lengths_of(size), 3), a.dtype)
