"""Making, casting, reshaping, joining and multiplying arrays."""

from collections.abc import Sequence
from typing import Any

from ..._core.axes import normalize_axes, normalize_axis
from .._model import forms
from .._model.choices import larger, select, smaller
from .._model.wire import (
    BOOL,
    FLOAT64,
    INT64,
    Length,
    Wire,
    apply,
    as_length,
    as_wire,
    broadcast_shape,
    cast,
    constant,
)
from .registry import lowers
from .sorting import searchsorted

lowers("transpose")(forms.transpose)
lowers("squeeze")(forms.squeeze)
lowers("expand_dims")(forms.unsqueeze)


def _lengths(shape: Sequence[Length]) -> list[Length]:
    return [forms.as_position(length) for length in shape]


@lowers("to_array", "astype", with_result=True)
def astype(a: Any, dtype: Any, order: str = "K", *, result: Any) -> Wire:
    return forms.as_array(a, result.dtype)


@lowers("empty", "zeros")
def zeros(shape: Sequence[Length], dtype: Any, order: str) -> Wire:
    return forms.full(_lengths(shape), 0, dtype)


@lowers("arange", with_result=True)
def arange(start: Any, stop: Any, step: Any, dtype: Any, *, result: Any) -> Wire:
    bounds = [
        bound if isinstance(bound, Wire) else constant(bound) for bound in (start, stop, step)
    ]
    if not any(bound.is_float for bound in bounds):
        return cast(forms.arange(*_lengths(bounds)), result.dtype)
    # As in NumPy, the step is the distance of the first two elements, in the result's dtype.
    start, stop, step = (cast(bound, FLOAT64) for bound in bounds)
    counts = forms.arange(0, cast(apply("Ceil", (stop - start) / step), INT64))
    working = (
        "float32" if result.dtype.itemsize == 2 and result.dtype.kind not in "iu" else result.dtype
    )
    first, second = (cast(cast(x, result.dtype), working) for x in (start, start + step))
    return cast(first + cast(counts, working) * (second - first), result.dtype)


@lowers("reshape", with_result=True)
def reshape(a: Wire, shape: Sequence[Length], order: str, *, result: Any) -> Wire:
    given = _lengths(shape)

    def inferred() -> Length:
        others = abs(as_wire(forms.size(given)))
        return as_length(apply("Div", forms.size(a.shape), larger(others, 1)))

    def resolved(length: Length, traced: Any) -> Length:
        if isinstance(length, int):
            return inferred() if length < 0 else length
        # A length of its own came from an array's element, which may be -1 too.
        is_open = not isinstance(traced, int) and not traced.args and not forms.measured(length)
        return select(length < 0, inferred(), length) if is_open else length

    return forms.reshape(a, list(map(resolved, given, result.shape)))


@lowers("broadcast_to")
def broadcast_to(a: Wire, shape: Sequence[Length]) -> Wire:
    return forms.expand(a, _lengths(shape))


@lowers("diagonal")
def diagonal(a: Wire, offset: Length, axis1: int, axis2: int) -> Wire:
    x = forms.to_front(a, normalize_axes([axis1, axis2], a.ndim))
    offset = forms.as_position(offset)
    row, column = larger(-offset, 0), larger(offset, 0)
    steps = forms.arange(0, smaller(x.shape[0] - row, x.shape[1] - column))
    tuples = forms.stack([steps + row, steps + column], 1)
    picked = apply("GatherND", x, tuples, shape=[*steps.shape, *x.shape[2:]])
    return forms.from_front(picked, [picked.ndim - 1])


@lowers("view", with_result=True)
def view(a: Wire, dtype: Any, *, result: Any) -> Wire:
    keeps_bits = a.dtype.kind in "biu" and result.dtype.kind in "iu"
    if a.dtype != result.dtype and not (keeps_bits and a.dtype.itemsize == result.dtype.itemsize):
        raise NotImplementedError(f"ONNX cannot read the bits of {a.dtype} as {result.dtype}")
    return cast(a, result.dtype)


@lowers("joining.concatenate", with_result=True)
def concatenate(arrays: Sequence[Any], axis: int, dtype: Any, *, result: Any) -> Wire:
    parts = [forms.as_array(a, result.dtype) for a in arrays]
    return forms.concat(parts, normalize_axis(axis, result.ndim))


@lowers("joining.stack", with_result=True)
def stack(arrays: Sequence[Any], axis: int, dtype: Any, *, result: Any) -> Wire:
    parts = [forms.as_array(a, result.dtype) for a in arrays]
    return forms.stack(parts, normalize_axis(axis, result.ndim))


@lowers("joining.repeat")
def repeat(x: Wire, count: Length, axis: int) -> Wire:
    shape = [*x.shape[: axis + 1], forms.as_position(count), *x.shape[axis + 1 :]]
    return forms.merge(forms.expand(forms.unsqueeze(x, [axis + 1]), shape), axis, 2)


@lowers("joining.repeat_each")
def repeat_each(x: Wire, counts: Wire, axis: int) -> Wire:
    each = forms.expand(forms.as_index(counts), [x.shape[axis]])
    ends = apply("CumSum", each, constant(0), shape=each.shape)
    places = forms.positions_along(as_length(forms.reduce("ReduceSum", each, [0])))
    return forms.gather(x, searchsorted(ends, places, right=True), axis)


@lowers("linalg.matmul", with_result=True)
def matmul(a: Wire, b: Wire, *, result: Any) -> Wire:
    dtype = INT64 if result.dtype == BOOL else result.dtype
    # The runtime fuses a Transpose into MatMul, and then multiplies a vector wrongly.
    left = forms.unsqueeze(a, [0] * (a.ndim == 1))
    right = forms.unsqueeze(b, [1] * (b.ndim == 1))
    shape = [*broadcast_shape(left.shape[:-2], right.shape[:-2]), left.shape[-2], right.shape[-1]]
    product = apply("MatMul", cast(left, dtype), cast(right, dtype), shape=shape)
    added = [len(shape) - 2] * (a.ndim == 1) + [len(shape) - 1] * (b.ndim == 1)
    return cast(forms.squeeze(product, added), result.dtype)
