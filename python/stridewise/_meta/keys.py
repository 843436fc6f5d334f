"""Runs the engine's index planner on arrays, keys and masks without data."""

from __future__ import annotations

from typing import Any, NamedTuple

from .. import _engine
from .._core.array import ndarray
from .._core.scalar_base import AnyScalar
from . import lengths
from .array import MetaArray, dense
from .dim import Dim, Length, fresh, settled
from .dispatch import integer_of
from .recording import value_of
from .scope import Value

_ARRAYS = (ndarray, Value)


class KeyPlan(NamedTuple):
    shape: tuple[Any, ...]
    strides: tuple[Any, ...]  #: Those of the view, if the key has no arrays.
    #: For each item, and then for the axes that none takes: the first axis and how many there are;
    #: the first result axis and how many.
    placements: list[tuple[int, int, int, int]]
    has_arrays: bool
    is_element: bool  #: Whether it names one element, and not an array without axes.


def count_of(mask: ndarray | Value) -> Length:
    """The number of nonzero elements: for one value, always the same symbol."""
    known = mask.constant if isinstance(mask, Value) else mask
    if known is not None and not isinstance(known, MetaArray):
        return int(_engine.reductions.count_nonzero(known, None, False))
    if any(lengths.is_equal(length, 0) for length in mask.shape):
        return 0
    value = value_of(mask)
    if value.count is None:
        value.count = fresh()
    return value.count  # type: ignore[no-any-return]


def _is_array(item: Any) -> bool:
    return isinstance(item, _ARRAYS)


def _planned_item(item: Any) -> Any:
    if isinstance(item, slice):
        return slice(integer_of(item.start), integer_of(item.stop), integer_of(item.step))
    if isinstance(item, AnyScalar) and item.dtype.kind in "iu":
        return integer_of(item)
    return item


def plan_key(
    a: ndarray | Value,
    key: tuple[Any, ...],
    indexing: int,
    assigned: tuple[Any, ...] | None = None,
    is_list: bool = False,
) -> KeyPlan:
    """Plans a normalized key, and checks the shape of a value that is `assigned` through it."""
    items = list(map(_planned_item, key))
    counts = tuple(count_of(i) if _is_array(i) and i.dtype == bool else 0 for i in items)
    source = dense(a.shape, a.dtype) if isinstance(a, Value) else a
    (shape, strides), placements, has_arrays, is_element = _engine.rules.plan(
        source, tuple(items), indexing, counts, assigned, is_list
    )
    # A count is known at run time only where it is a whole length.
    counted = {count.name for count in counts if isinstance(count, Dim)}
    shape = tuple(
        fresh() if isinstance(n, Dim) and n.args and n.symbols & counted else settled(n)
        for n in shape
    )
    return KeyPlan(shape, strides, placements, has_arrays, is_element)
