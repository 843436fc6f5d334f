"""Python's slices, whose bounds may be known only when the model runs."""

from collections.abc import Mapping
from typing import Any

from .._model.choices import larger, select, smaller, wrapped
from .._model.forms import arange, as_position, concat, vector
from .._model.wire import INT64_MAX, INT64_MIN, Length, Wire, apply, as_length, as_wire

_INT32_MAX = 2**31 - 1


def plain(given: slice) -> slice:
    """With ints and 0-d int64 wires for bounds, and with a step."""
    start, stop, step = (
        None if bound is None else as_position(bound)
        for bound in (given.start, given.stop, given.step)
    )
    step = 1 if step is None else step
    return slice(None if start == 0 and step == 1 else start, stop, step)


def is_whole(item: slice, length: Length) -> bool:
    return item.start is None and item.step == 1 and item.stop in (None, length)


def _by_direction(step: Length, backward: Length, forward: Length) -> Length:
    return as_length(select(as_wire(step) < 0, backward, forward))


def _onnx_bounds(item: slice, length: Length) -> tuple[Length, Length]:
    start = _by_direction(item.step, -1, 0) if item.start is None else item.start
    end = _by_direction(item.step, INT64_MIN, INT64_MAX) if item.stop is None else item.stop
    if isinstance(item.step, int) and item.step > 0:
        return start, end
    # Going backwards, the runtime reads the largest integers as "up to the front", and ONNX moves a
    # start before the front onto the first element.
    if item.stop is not None and not (isinstance(end, int) and end < _INT32_MAX):
        end = smaller(end, length)
    if item.start is not None and not (isinstance(start, int) and start >= -1):
        is_before = as_wire(start) < -length
        is_empty = is_before if isinstance(item.step, int) else is_before & (item.step < 0)
        end = select(is_empty, 0, end)
    return start, end


def _sliced_length(item: slice, length: Length) -> Length | None:
    if item.start is None and item.stop is None and item.step == -1:
        return length
    if isinstance(length, int) and not any(
        isinstance(n, Wire) for n in (item.start, item.stop, item.step)
    ):
        return len(range(length)[item])
    return 0 if length == 0 else None


def take_slices(x: Wire, slices: Mapping[int, slice]) -> Wire:
    """One Slice, for plain slices by axis."""
    items = {
        axis: item
        for axis, item in sorted(slices.items())
        if not is_whole(item, x.shape[axis]) and x.shape[axis] != 0
    }
    if not items:
        return x
    if x.slicer and (made := x.slicer(items)):
        return made
    starts, ends = zip(
        *(_onnx_bounds(item, x.shape[axis]) for axis, item in items.items()), strict=True
    )
    steps = [item.step for item in items.values()]
    inputs: list[Any] = [starts, ends, list(items)] + ([] if set(steps) == {1} else [steps])
    shape = [_sliced_length(items[i], n) if i in items else n for i, n in enumerate(x.shape)]
    return apply("Slice", x, *map(vector, inputs), shape=shape)


def take_range(x: Wire, start: Length | None, stop: Length | None, axis: int = 0) -> Wire:
    return take_slices(x, {axis: plain(slice(start, stop))})


def clamped_bounds(item: slice, length: Length) -> tuple[Length, Length]:
    """The first position, and one that the positions stop short of."""
    lowest = _by_direction(item.step, -1, 0)
    highest = length + lowest

    def clamped(bound: Length | None, backward: Length, forward: Length) -> Length:
        if bound is None:
            return _by_direction(item.step, backward, forward)
        if isinstance(bound, int):
            return smaller(bound, highest) if bound >= 0 else larger(bound + length, lowest)
        return smaller(larger(wrapped(bound, length), lowest), highest)

    return clamped(item.start, highest, lowest), clamped(item.stop, lowest, highest)


def positions(item: slice, length: Length) -> Wire:
    return arange(*clamped_bounds(item, length), item.step)


def replace_range(x: Wire, item: slice, axis: int, middle: Wire) -> Wire:
    """`x` with `middle` in place of a slice of step 1."""
    start, stop = item.start, item.stop
    if start is not None and stop is not None:
        # A stop before the start must not bring elements a second time.
        is_comparable = (
            isinstance(start, int) and isinstance(stop, int) and (start < 0) == (stop < 0)
        )
        stop = larger(*((start, stop) if is_comparable else clamped_bounds(item, x.shape[axis])))
    before = [] if start is None else [take_range(x, None, start, axis)]
    after = [] if stop is None else [take_range(x, stop, None, axis)]
    return concat([*before, middle, *after], axis)
