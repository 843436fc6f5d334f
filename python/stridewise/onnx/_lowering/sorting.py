"""Sorting and searching. As in the engine, equal elements keep their order and NaN comes last."""

from ..._core.axes import normalize_axis
from ..._core.dtypes import result_type
from .._model import forms
from .._model.choices import is_nan, select
from .._model.control import loop_while, type_of
from .._model.wire import INT64, Length, Type, Wire, as_wire, cast, emit_carried
from .registry import lowers


def top_k(x: Wire, k: Length, axis: int, descending: bool = False) -> tuple[Wire, Wire]:
    """The first `k` elements in sorted order, and their positions."""
    if descending and x.is_float:
        # TopK ranks NaN highest, which would put it first.
        negated, order = top_k(-x, k, axis)
        return -negated, order
    shape = [*x.shape[:axis], k, *x.shape[axis + 1 :]]
    types = [Type(x.dtype, shape), Type(INT64, shape)]
    inputs = [x, forms.vector([k])]
    values, order = emit_carried("TopK", inputs, types, axis=axis, largest=int(descending))
    return values, order


def _sorted(a: Wire, axis: int, descending: bool) -> tuple[Wire, Wire]:
    axis = normalize_axis(axis, a.ndim)
    return top_k(a, a.shape[axis], axis, descending)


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
