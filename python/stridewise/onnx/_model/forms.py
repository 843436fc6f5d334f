"""Nodes that move data, each in the form that the opset takes. What changes nothing is left out."""

import math
from collections.abc import Iterable, Sequence
from typing import Any

from .choices import equal
from .control import branch
from .wire import (
    INT64,
    INT64_MAX,
    UINT64,
    Length,
    Wire,
    apply,
    as_length,
    as_wire,
    cast,
    constant,
    current,
)

_FIRST_ALLOWZERO = 14
_FIRST_AXES_INPUT = {"ReduceSum": 13, "ReduceMax": 18, "ReduceMin": 18, "ReduceProd": 18}


def size(lengths: Iterable[Length]) -> Length:
    listed = list(lengths)
    static = math.prod(n for n in listed if isinstance(n, int))
    return static and math.prod([n for n in listed if isinstance(n, Wire)], start=static)


def as_array(given: Any, dtype: Any) -> Wire:
    """A wire or a Python number, in a dtype."""
    return cast(given, dtype) if isinstance(given, Wire) else constant(given, dtype)


def as_index(x: Wire) -> Wire:
    """Positions as int64. One too large for that stays out of bounds, not negative."""
    return cast(apply("Min", x, INT64_MAX) if x.dtype == UINT64 else x, INT64)


def as_position(given: Length) -> Length:
    """An int, or an integer tensor of one element, as a length."""
    if isinstance(given, Wire):
        return as_length(as_index(squeeze(given, range(given.ndim))))
    return max(-INT64_MAX, min(int(given), INT64_MAX))


def measured(length: Length) -> tuple[Wire, int] | None:
    """The Shape node and the axis that a length was read from."""
    if isinstance(length, Wire) and (inputs := length.made_by("Gather")):
        shape, axis = inputs
        if shape.made_by("Shape") and axis.constant is not None:
            return shape, int(axis.constant)
    return None


def vector(lengths: Sequence[Length]) -> Wire:
    """Lengths as the int64 vector that operators take."""
    runs: list[tuple[Wire | None, list[int]]] = []
    for length in map(as_length, lengths):
        if isinstance(length, int):
            source, item = None, length
        else:
            source, item = measured(length) or (unsqueeze(length, [0]), 0)
        if not runs or runs[-1][0] is not source:
            runs.append((source, []))
        runs[-1][1].append(item)

    def piece(source: Wire | None, items: list[int]) -> Wire:
        if source is None:
            return constant(items, INT64)
        is_whole = source.shape == (len(items),) and items == list(range(len(items)))
        return source if is_whole else gather(source, constant(items, INT64), 0)

    return concat([piece(*run) for run in runs or [(None, [])]], 0)


def squeeze(x: Wire, axes: Iterable[int]) -> Wire:
    listed = sorted(axes)
    if not listed:
        return x
    if (inputs := x.made_by("Unsqueeze")) and inputs[1] is vector(listed):
        return inputs[0]  # type: ignore[no-any-return]
    shape = [n for axis, n in enumerate(x.shape) if axis not in listed]
    return apply("Squeeze", x, vector(listed), shape=shape)


def unsqueeze(x: Wire, axes: Iterable[int]) -> Wire:
    listed, shape = sorted(axes), list(x.shape)
    for axis in listed:
        shape.insert(axis, 1)
    return apply("Unsqueeze", x, vector(listed), shape=shape) if listed else x


def transpose(x: Wire, axes: Iterable[int]) -> Wire:
    order = tuple(axes)
    shape = [x.shape[axis] for axis in order]
    if x.node and x.made_by("Transpose"):
        x, order = x.made_by("Transpose")[0], tuple(x.node.attributes["perm"][i] for i in order)
    return x if order == tuple(range(x.ndim)) else apply("Transpose", x, perm=order, shape=shape)


def to_front(x: Wire, axes: Sequence[int]) -> Wire:
    return transpose(x, [*axes, *(axis for axis in range(x.ndim) if axis not in axes)])


def from_front(x: Wire, axes: Sequence[int]) -> Wire:
    """Undoes `to_front`."""
    order = [*axes, *(axis for axis in range(x.ndim) if axis not in axes)]
    return transpose(x, map(order.index, range(x.ndim)))


def expand(x: Wire, shape: Sequence[Length]) -> Wire:
    lengths = tuple(map(as_length, shape))
    if x.shape == lengths:
        return x
    if 0 in lengths:
        return full(lengths, 0, x.dtype)
    x, *_ = x.made_by("Expand") or [x]
    return apply("Expand", x, vector(lengths), shape=lengths)


def full(shape: Sequence[Length], value: Any, dtype: Any) -> Wire:
    element = constant(value, dtype)
    return apply("Expand", element, vector(shape), shape=shape) if shape else element


def reshape(x: Wire, shape: Sequence[Length], checks: bool = False) -> Wire:
    """With `checks`, the model fails unless each length fits; else one may be left to follow."""
    lengths = tuple(map(as_length, shape))
    if x.shape == lengths:
        return x
    if 0 in lengths or 0 in x.shape:
        return full(lengths, 0, x.dtype)

    def plain(target: Sequence[Length], **attributes: Any) -> Wire:
        return apply("Reshape", x, vector(target), shape=lengths, **attributes)

    if sum(isinstance(n, Wire) for n in lengths) <= (0 if checks else 1):
        return plain([n if isinstance(n, int) else -1 for n in lengths])
    if current().opset >= _FIRST_ALLOWZERO:
        return plain(lengths, allowzero=1)
    # A zero would copy the input's length.
    is_empty = equal(size(x.shape), 0)
    (result,) = branch(is_empty, lambda: [full(lengths, 0, x.dtype)], lambda: [plain(lengths)])
    result.shape = lengths
    return result


def merge(x: Wire, first: int, count: int) -> Wire:
    """Makes one axis of `count` neighbours."""
    merged = size(x.shape[first : first + count])
    return reshape(x, [*x.shape[:first], merged, *x.shape[first + count :]])


def flatten(x: Wire) -> Wire:
    return merge(x, 0, x.ndim)


def concat(parts: Sequence[Wire], axis: int) -> Wire:
    kept = [part for part in parts if part.shape[axis] != 0] or [parts[0]]
    if len(kept) == 1:
        return kept[0]
    lengths = [part.shape[axis] for part in kept]
    shape: list[Length | None] = list(kept[0].shape)
    shape[axis] = sum(lengths) if all(isinstance(n, int) for n in lengths) else None
    return apply("Concat", *kept, axis=axis, shape=shape)


def stack(parts: Sequence[Wire], axis: int) -> Wire:
    return concat([unsqueeze(part, [axis]) for part in parts], axis)


def gather(x: Wire, indices: Length, axis: int) -> Wire:
    positions = as_wire(indices)
    if (bounds := positions.made_by("Range")) and positions.shape != (bounds[1],):
        # The runtime rewrites a Gather of a Range as a Slice, where negative bounds mean otherwise.
        positions = apply("Max", positions, -INT64_MAX)
    shape = [*x.shape[:axis], *positions.shape, *x.shape[axis + 1 :]]
    if x.ndim == positions.ndim == 1 and positions.constant is None:
        return apply("GatherElements", x, positions, shape=shape)  # Gather copies each by a call.
    return apply("Gather", x, positions, axis=axis, shape=shape)


def compress(x: Wire, mask: Wire, axis: int | None) -> Wire:
    if axis is None:
        return apply("Compress", x, mask, shape=[None])
    return apply(
        "Compress", x, mask, axis=axis, shape=[*x.shape[:axis], None, *x.shape[axis + 1 :]]
    )


def arange(start: Length, stop: Length, step: Length = 1) -> Wire:
    start, stop, step = map(as_length, (start, stop, step))
    length: Length | None = None
    if isinstance(start, int) and isinstance(stop, int) and isinstance(step, int):
        length = len(range(start, stop, step))
    return apply("Range", start, stop, step, shape=[length])


def positions_along(length: Length) -> Wire:
    return apply("Range", 0, length, 1, shape=[length])


def reduce(operator: str, x: Wire, axes: Sequence[int], keepdims: bool = False) -> Wire:
    if not axes:
        return x
    shape = [1 if i in axes else n for i, n in enumerate(x.shape) if keepdims or i not in axes]
    if current().opset >= _FIRST_AXES_INPUT[operator]:
        return apply(operator, x, vector(axes), keepdims=int(keepdims), shape=shape)
    return apply(operator, x, axes=tuple(axes), keepdims=int(keepdims), shape=shape)
