"""Reductions and scans."""

import math
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any

from ..._core.axes import normalize_axes, normalize_axis
from ..._core.dtypes import can_cast
from ..._core.ufunc import ufunc as Ufunc
from .._model import forms
from .._model.choices import equal, is_nan, select, where
from .._model.control import loop_for
from .._model.wire import BOOL, INT64, Wire, apply, cast, constant, current
from .elementwise import compute, is_half
from .floats import widened
from .registry import lowers
from .slices import take_range
from .windows import pad

Axes = Sequence[int]

_MIN_BLOCKED_SEARCH = 1024


def _axes(x: Wire, axes: Axes | None) -> list[int]:
    return (
        list(range(x.ndim)) if axes is None or not x.ndim else sorted(normalize_axes(axes, x.ndim))
    )


def _kept(x: Wire, axes: Axes, keepdims: bool) -> Wire:
    return forms.unsqueeze(x, axes) if keepdims else x


def _number(value: Any, dtype: Any) -> Wire:
    return cast(value if isinstance(value, Wire) else constant(value), dtype)


def _any(x: Wire, axes: Axes) -> Wire:
    return cast(forms.reduce("ReduceMax", cast(x, "uint8"), axes), BOOL)


def _all(x: Wire, axes: Axes) -> Wire:
    return ~_any(~x, axes)


def _parity(x: Wire, axes: Axes) -> Wire:
    return cast(apply("Mod", forms.reduce("ReduceSum", cast(x, INT64), axes), 2), BOOL)


def _sum(x: Wire, axes: Axes) -> Wire:
    if x.is_float:
        return cast(forms.reduce("ReduceSum", widened(x), axes), x.dtype)
    source, *_ = x.made_by("Cast") or [x]
    if source.dtype.itemsize <= 2 and not source.is_float and can_cast(source.dtype, x.dtype):
        return cast(forms.reduce("ReduceSum", cast(source, INT64), axes), x.dtype)
    # ReduceSum rounds above 2**53 and saturates. MatMul is exact, and wraps.
    rows = _rows(x, axes)
    ones = forms.full([1, rows.shape[0]], 1, x.dtype)
    columns = forms.merge(rows, 1, rows.ndim - 1)
    total = apply("MatMul", ones, columns, shape=[1, columns.shape[1]])
    return forms.reshape(total, rows.shape[1:])


def _product(x: Wire, axes: Axes) -> Wire:
    return cast(forms.reduce("ReduceProd", x, axes), x.dtype)


def _must_see_nan(x: Wire) -> bool:
    return x.is_float and current().is_exact


def _extreme(operator: str, x: Wire, axes: Axes) -> Wire:
    result = forms.reduce(operator, x, axes)
    # The runtime passes over a NaN.
    return where(_any(is_nan(x), axes), math.nan, result) if _must_see_nan(x) else result


def _extreme_number(operator: str, x: Wire, axes: Axes) -> Wire:
    if not x.is_float:
        return forms.reduce(operator, x, axes)
    numbers = where(is_nan(x), -math.inf if operator == "ReduceMax" else math.inf, x)
    return where(_all(is_nan(x), axes), math.nan, forms.reduce(operator, numbers, axes))


_Reducer = Callable[[Wire, Axes], Wire]
_EXTREMES: dict[str, _Reducer] = {
    "maximum": partial(_extreme, "ReduceMax"),
    "minimum": partial(_extreme, "ReduceMin"),
    "fmax": partial(_extreme_number, "ReduceMax"),
    "fmin": partial(_extreme_number, "ReduceMin"),
}
_OF_BOOLS: dict[str, _Reducer] = {
    **dict.fromkeys(["logical_or", "bitwise_or", "add", "maximum", "fmax"], _any),
    **dict.fromkeys(["logical_and", "bitwise_and", "multiply", "minimum", "fmin"], _all),
    **dict.fromkeys(["logical_xor", "bitwise_xor"], _parity),
}


def _reducer(name: str, x: Wire) -> _Reducer | None:
    """What reduces without a Loop. ReduceProd is not exact for integers."""
    if x.dtype == BOOL:
        return _OF_BOOLS.get(name)
    return {"add": _sum, "multiply": _product if x.is_float else None}.get(
        name, _EXTREMES.get(name)
    )


def _rows(x: Wire, axes: Axes) -> Wire:
    return forms.merge(forms.to_front(x, axes), 0, len(axes))


def _fold(name: str, rows: Wire, start: Wire | None, mask: Wire | None) -> Wire:
    if start is None:
        start, rows = forms.gather(rows, 0, 0), take_range(rows, 1, None)

    def step(trip: Wire, total: Wire) -> Wire:
        (combined,) = compute(name, [total, forms.gather(rows, trip, 0)])
        return where(forms.gather(mask, trip, 0), combined, total) if mask else combined

    return loop_for(rows.shape[0], forms.expand(start, rows.shape[1:]), step)


@lowers("reductions.reduce", with_result=True)
def reduce(
    ufunc: Ufunc,
    a: Wire,
    axes: Axes | None,
    dtype: Any,
    keepdims: bool,
    initial: Any,
    mask: Wire | None,
    *,
    result: Any,
) -> Wire:
    name, x, axes = ufunc.__name__, cast(a, result.dtype), _axes(a, axes)
    first = None if initial is None else _number(initial, x.dtype)
    identity = None if ufunc.identity is None else _number(ufunc.identity, x.dtype)
    if reducer := _reducer(name, x):
        # Where there is no identity, the initial value may be repeated without harm.
        total = reducer(where(mask, x, identity or first) if mask else x, axes)
        if first and not identity:
            # The extreme of nothing is a limit of the dtype that the node ran in, not of ours.
            total = where(equal(forms.size(x.shape[axis] for axis in axes), 0), first, total)
        total = compute(name, [first, total])[0] if first else total
    else:
        masks = _rows(forms.expand(mask, x.shape), axes) if mask else None
        total = _fold(name, _rows(x, axes), first or identity, masks)
    return _kept(total, axes, keepdims)


@lowers("reductions.accumulate", with_result=True)
def accumulate(ufunc: Ufunc, a: Wire, axis: int, dtype: Any, *, result: Any) -> Wire:
    name, x, axis = ufunc.__name__, cast(a, result.dtype), normalize_axis(axis, a.ndim)
    if name == "add" and x.dtype != BOOL and not is_half(x):
        return apply("CumSum", x, constant(axis), shape=x.shape)
    rows = forms.to_front(x, [axis])

    def step(trip: Wire, total: Wire) -> Wire:
        row = forms.gather(rows, trip, 0)
        return where(equal(trip, 0), row, compute(name, [total, row])[0])

    totals = loop_for(rows.shape[0], forms.full(rows.shape[1:], 1, x.dtype), step, collects=True)
    return forms.from_front(forms.reshape(totals, rows.shape), [axis])


@lowers("reductions.count_nonzero")
def count_nonzero(a: Wire, axes: Axes | None, keepdims: bool) -> Wire:
    return forms.reduce("ReduceSum", cast(cast(a, BOOL), INT64), _axes(a, axes), keepdims)


def _position(operator: str, x: Wire, axis: int) -> Wire:
    shape = [n for i, n in enumerate(x.shape) if i != axis]
    return apply(operator, x, axis=axis, keepdims=0, dtype=INT64, shape=shape)


def _position_by_blocks(extreme: str, x: Wire) -> Wire:
    """ReduceMax has vector loops and ArgMax has none, so ArgMax sees one block of each row."""
    rows = forms.merge(x, 0, x.ndim - 1)
    count, length = rows.shape[0], rows.shape[1]
    assert isinstance(length, int)
    root = math.isqrt(length)
    size = next((n for n in range(2 * root, 8 * root) if length % n == 0), 2 * root)
    if length % size:
        rows = pad(rows, [(0, 0), (0, -length % size)], "edge", None)
    blocks = forms.reshape(rows, [count, -(-length // size), size])
    best = _position(f"Arg{extreme}", forms.reduce(f"Reduce{extreme}", blocks, [2]), 1)
    flat = forms.positions_along(count) * blocks.shape[1] + best
    block = forms.gather(forms.merge(blocks, 0, 2), flat, 0)
    return forms.reshape(best * size + _position(f"Arg{extreme}", block, 1), x.shape[:-1])


@lowers("reductions.extreme_position")
def extreme_position(a: Wire, axis: int | None, keepdims: bool, greatest: bool) -> Wire:
    x = forms.flatten(a) if axis is None or not a.ndim else a
    along = normalize_axis(axis or 0, x.ndim)
    length = x.shape[along]
    is_long = along == x.ndim - 1 and isinstance(length, int) and length >= _MIN_BLOCKED_SEARCH
    if is_long and x.is_float and not current().is_exact:
        found = _position_by_blocks("Max" if greatest else "Min", x)
    else:
        found = _position("ArgMax" if greatest else "ArgMin", x, along)
    if _must_see_nan(x):
        found = select(_any(is_nan(x), [along]), _position("ArgMax", is_nan(x), along), found)
    return _kept(found, _axes(a, None if axis is None else [axis]), keepdims)


def average(x: Wire, axes: Axes, keepdims: bool, correction: Any = 0) -> Wire:
    """ReduceMean would give 0 for no elements, and not NaN."""
    x = widened(x)
    count = _number(forms.size(x.shape[axis] for axis in axes), x.dtype)
    if correction != 0:
        count = apply("Max", count - _number(correction, x.dtype), 0)
    return forms.reduce("ReduceSum", x, axes, keepdims) / count


@lowers("reductions.mean", with_result=True)
def mean(a: Wire, axes: Axes | None, dtype: Any, keepdims: bool, *, result: Any) -> Wire:
    x = a if dtype is None else cast(a, dtype)
    return cast(average(x, _axes(a, axes), keepdims), result.dtype)


@lowers("reductions.variance", with_result=True)
def variance(
    a: Wire,
    axes: Axes | None,
    dtype: Any,
    keepdims: bool,
    correction: Any,
    takes_root: bool,
    *,
    result: Any,
) -> Wire:
    x, axes = widened(a, dtype), _axes(a, axes)
    distances = x - average(x, axes, keepdims=True)
    spread = average(distances * distances, axes, keepdims, correction)
    return cast(apply("Sqrt", spread) if takes_root else spread, result.dtype)


@lowers("reductions.var_mean", with_result=True)
def var_mean(a: Wire, axes: Axes | None, keepdims: bool, correction: Any, *, result: Any) -> Any:
    spread = variance(a, axes, None, keepdims, correction, False, result=result)
    return spread, mean(a, axes, None, keepdims, result=result)
