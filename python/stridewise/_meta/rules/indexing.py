"""Reading and writing through keys."""

from __future__ import annotations

from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.keys import NUMPY, normalize_key
from ..._core.ufunc import ufunc
from ..._engine import rules
from ..array import MetaArray, MetaScalar, Spec, Step, array_of, dense
from ..dispatch import (
    Counts,
    infer,
    lengths_of,
    rule,
)
from ..keys import count_of, plan_key
from ..recording import (
    as_target,
    check_writable,
    record,
    record_all,
    undo_get_item,
    value_of,
    view_of,
)
from ..scope import Value, leaves_of, map_leaves
from .creation import INT64


def _keeps_all(key: tuple[Any, ...]) -> bool:
    return all(item is Ellipsis or _is_same(item, slice(None)) for item in key)


def _is_same(a: Any, b: Any) -> bool:
    """For items of keys, on which `==` would be elementwise."""
    if isinstance(a, slice) and isinstance(b, slice):
        return all(map(_is_same, leaves_of([a]), leaves_of([b])))
    return a is b or (type(a) is type(b) is int and a == b)


@rule(_engine.get_item)
def get_item(a: ndarray, key: Any, indexing: Any) -> ndarray:
    key = normalize_key(key)
    plan = plan_key(a, key, indexing)
    if plan.is_element:
        value = record("get_item", (a, key, indexing), (), a.dtype) if key else value_of(a)
        return array_of(value, cls=MetaScalar)
    if plan.has_arrays:
        spec = dense(plan.shape, a.dtype)
        return array_of(record("get_item", (a, key, indexing), plan.shape, a.dtype), spec)
    step = None if _keeps_all(key) else Step("get_item", (key, indexing), undo_get_item)
    return view_of(a, Spec(plan.shape, plan.strides, a.dtype), step)


def _is_view_through(value: ndarray, a: ndarray, key: tuple[Any, ...]) -> bool:
    """`a[key] += v` ends by assigning a view to itself."""
    if not isinstance(value, MetaArray) or not isinstance(a, MetaArray):
        return False
    window = value._window
    if window.parent is not a._window or window.step is None:
        return window.parent is a._window and _keeps_all(key)
    if window.step.op != "get_item" or len(window.step.args[0]) != len(key):
        return False
    return all(map(_is_same, window.step.args[0], map_leaves(value_of, key)))


@rule(_engine.set_item)
def set_item(a: ndarray, key: Any, value: Any, indexing: Any) -> None:
    check_writable(a)
    key = normalize_key(key)
    is_list = isinstance(value, list | tuple)
    value = _engine.to_array(value, a.dtype)
    if value.dtype != a.dtype:
        value = _engine.astype(value, a.dtype, "K")
    plan_key(a, key, indexing, value.shape, is_list)
    if not _is_view_through(value, a, key):
        target = as_target(a)
        target._window.write(record("set_item", (a, key, value, indexing), a.shape, a.dtype))


@rule(_engine.apply_at)
def apply_at(operation: ufunc, a: ndarray, key: Any, value: ndarray | None) -> None:
    key = normalize_key(key)
    rules.check_update(operation, a.dtype, None if value is None else value.dtype)
    check_writable(a)
    rules.check_assignable(() if value is None else value.shape, plan_key(a, key, NUMPY).shape)
    target = as_target(a)
    target._window.write(record("apply_at", (operation, a, key, value), a.shape, a.dtype))


@rule(_engine.plan)
def plan(shape: Counts, key: Any, indexing: int) -> tuple[tuple[Any, ...], list[Any]]:
    found = plan_key(Value(lengths_of(shape), INT64), normalize_key(key), indexing)
    return found.shape, found.placements


@rule(_engine.nonzero)
def nonzero(a: ndarray) -> tuple[ndarray, ...]:
    """The length is that of `a[a != 0]`, by name too."""
    dtype, shape = infer(_engine.nonzero, a).dtype, (count_of(a),)
    values = tuple(Value(shape, dtype) for _ in a.shape)
    record_all("nonzero", (a,), values)
    return tuple(map(array_of, values))
