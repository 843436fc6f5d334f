"""Sorting and searching. As in the engine, equal elements keep their order and NaN comes last."""

import operator
from collections.abc import Callable, Mapping
from functools import partial
from typing import Any

from ..._core.axes import normalize_axis
from ..._core.dtypes import result_type
from .._model import forms
from .._model.choices import equal, is_nan, select, where
from .._model.control import loop_while, type_of
from .._model.wire import (
    FLOAT64,
    INT64,
    INT64_MIN,
    Length,
    Type,
    Wire,
    apply,
    as_wire,
    cast,
    current,
    emit_carried,
)
from .registry import lowers
from .slices import clamped_bounds, take_range, take_slices

_End = Callable[[Length], Wire]


def _top_k(x: Wire, k: Length, axis: int, largest: bool) -> tuple[Wire, Wire]:
    shape = [*x.shape[:axis], k, *x.shape[axis + 1 :]]
    types = [Type(x.dtype, shape), Type(INT64, shape)]
    inputs = [x, forms.vector([k])]
    values, order = emit_carried("TopK", inputs, types, axis=axis, largest=int(largest))
    return values, order


def top_k(x: Wire, k: Length, axis: int, descending: bool = False) -> tuple[Wire, Wire]:
    """The first `k` elements in sorted order, and their positions."""
    if descending and x.is_float:
        # TopK ranks NaN highest, which would put it first.
        negated, order = _top_k(-x, k, axis, largest=False)
        return -negated, order
    return _top_k(x, k, axis, descending)


def _sorted(a: Wire, axis: int, descending: bool) -> tuple[Wire, Wire]:
    """A slice of either result that lies at one end is a TopK of fewer elements."""
    axis = normalize_axis(axis, a.ndim)
    results = top_k(a, a.shape[axis], axis, descending)
    for part, x in enumerate(results):
        ends = (partial(_end, a, axis, descending, is_last, part) for is_last in (False, True))
        _offer_ends(x, axis, *ends)
    return results


def _reversed(x: Wire, axis: int) -> Wire:
    return take_slices(x, {axis: slice(None, None, -1)})


def _end(a: Wire, axis: int, descending: bool, is_last: bool, part: int, k: Length) -> Wire:
    """The `k` values or positions that come first, or else last and from the end inwards."""
    if not is_last:
        return top_k(a, k, axis, descending)[part]
    # TopK prefers the first of equal elements and ranks NaN highest.
    x = _reversed(-a if descending and a.is_float else a, axis)
    values, order = _top_k(x, k, axis, largest=a.is_float or not descending)
    return a.shape[axis] - 1 - order if part else -values if descending and a.is_float else values


def _offer_ends(x: Wire, axis: int, first: _End, last: _End) -> None:
    def slicer(items: Mapping[int, slice]) -> Wire | None:
        item, n = items.get(axis), x.shape[axis]
        if item is None or item.step not in (1, -1):
            return None
        if item == slice(None, None, -1) and len(items) == 1:
            turned = apply(
                "Slice", x, *map(forms.vector, ([-1], [INT64_MIN], [axis], [-1])), shape=x.shape
            )
            _offer_ends(turned, axis, last, first)
            return turned
        # Both bounds count from where the slice begins to walk.
        start, stop = clamped_bounds(item, n)
        near, far = (first, last) if item.step == 1 else (last, first)
        if item.step == -1:
            start, stop = n - 1 - start, n - 1 - stop
        is_from_far_end = item.stop is None or (
            item.step == 1 and isinstance(item.start, int) and item.start < 0
        )
        if item.stop is None and isinstance(item.start, int) and item.start * item.step > 0:
            return None  # It keeps all but a few.
        if is_from_far_end:
            kept = _reversed(
                take_range(far(n - start), None if item.stop is None else n - stop, None, axis),
                axis,
            )
        else:
            kept = take_range(near(stop), start, None, axis)
        return take_slices(kept, {other: each for other, each in items.items() if other != axis})

    if x.constant is None and x.scope is current():
        x.slicer = slicer


@lowers("sorting.sort")
def sort(a: Wire, axis: int, descending: bool) -> Wire:
    return _sorted(a, axis, descending)[0]


@lowers("sorting.argsort")
def argsort(a: Wire, axis: int, descending: bool) -> Wire:
    return _sorted(a, axis, descending)[1]


@lowers("sorting.argtop_k")
def argtop_k(a: Wire, k: Length, axis: int, descending: bool) -> Wire:
    return top_k(a, forms.as_position(k), normalize_axis(axis, a.ndim), descending)[1]


@lowers("sorting.partition")
def partition(a: Wire, kth: Wire, axis: int) -> Wire:
    """A sorted array is partitioned at every position."""
    return sort(a, axis, False)


@lowers("sorting.argpartition")
def argpartition(a: Wire, kth: Wire, axis: int) -> Wire:
    return argsort(a, axis, False)


def _precedes(a: Wire, b: Wire) -> Wire:
    return (a < b) | (is_nan(b) & ~is_nan(a)) if a.is_float else a < b


@lowers("sorting.searchsorted")
def searchsorted(a: Wire, values: Wire, right: bool, sorter: Wire | None = None) -> Wire:
    """A binary search for all values at once: each answer is from `base` to `base + span`."""
    dtype = result_type(a.dtype, values.dtype)
    ordered = cast(forms.gather(a, forms.as_index(sorter), 0) if sorter else a, dtype)
    values = cast(values, dtype)

    def halve(base: Wire, span: Wire) -> list[Wire]:
        rest = span / 2
        middle = base + (span - rest)
        probe = forms.gather(ordered, middle - 1, 0)
        is_beyond = ~_precedes(values, probe) if right else _precedes(probe, values)
        return [rest > 0, select(is_beyond, middle, base), rest]

    state = [forms.full(values.shape, 0, INT64), as_wire(ordered.shape[0])]
    return loop_while(state[1] > 0, state, list(map(type_of, state)), halve)[0]


@lowers("sorting.interp")
def interp(x: Wire, xp: Wire, fp: Wire, left: Any, right: Any) -> Wire:
    x, xp, fp = (cast(each, FLOAT64) for each in (x, xp, fp))
    following = searchsorted(xp, x, right=True)
    ends = apply("Max", following - 1, 0), apply("Min", following, xp.shape[0] - 1)
    (x0, x1), (y0, y1) = ([forms.gather(each, end, 0) for end in ends] for each in (xp, fp))
    slope = (y1 - y0) / (x1 - x0)
    y = slope * (x - x0) + y0
    # As in NumPy, an infinite end is approached from the other one.
    y = where(is_nan(y), slope * (x - x1) + y1, y)
    y = where(equal(x, x0) | (is_nan(y) & equal(y0, y1)), y0, y)
    y = where(is_nan(x) & (as_wire(xp.shape[0]) > 1), x, y)
    for end, outside, is_beyond in (0, left, operator.lt), (-1, right, operator.gt):
        value = forms.gather(fp, end, 0) if outside is None else forms.as_array(outside, FLOAT64)
        y = where(is_beyond(x, forms.gather(xp, end, 0)), value, y)
    return y
