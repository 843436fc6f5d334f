"""New arrays, casts, and the state of one array."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.dtypes import DType, as_dtype
from ..._core.scalar_base import AnyScalar
from ..._core.symbolic import Symbolic, certainly
from ..._core.ufuncs import BY_NAME
from ..._engine import rules
from ...exceptions import NoDataError
from .. import lengths
from ..array import MetaArray, Window, array_over, dense
from ..dim import Dim, fresh
from ..dispatch import (
    infer,
    rule,
)
from ..numbers import Condition
from ..recording import new_array

INT64 = as_dtype("int64")


@rule(_engine.empty_like)
def empty_like(a: ndarray, dtype: DType | None, order: str) -> ndarray:
    spec = infer(_engine.empty_like, a, dtype, order)
    return new_array("empty", (spec.shape, spec.dtype, "C"), spec)


def _bound(given: Any) -> Any:
    """An argument of `arange`: a Python number, a length, or a 0-d array without data."""
    if isinstance(given, Dim):
        return given
    a = _engine.to_array(given, None)
    if not certainly(a.size == 1):
        raise ValueError(f"expected one number, not an array of shape {a.shape}")
    return (a.reshape(()) if a.ndim else a) if isinstance(a, MetaArray) else a.item()


def _number_type(bound: Any) -> type:
    """That of the Python number which the engine would read from a bound."""
    if isinstance(bound, ndarray):
        return type(bound.dtype.type(1).item())
    return int if isinstance(bound, Dim) else type(bound)


@rule(_engine.arange)
def arange(start: Any, stop: Any, step: Any, dtype: DType | None) -> ndarray:
    bounds = start, stop, step = _bound(start), _bound(stop), _bound(step)
    natural = rules.range_dtype(*map(_number_type, bounds))
    dtype = natural if dtype is None else dtype
    if all(isinstance(each, int | Dim) for each in bounds):
        distance = lengths.select_negative(step, start - stop, stop - start)
        length = lengths.count_steps(distance, abs(step))
    else:
        length = fresh()
    return new_array("arange", (*bounds, dtype), dense((length,), dtype))


@rule(_engine.to_array)
def to_array(source: Any, dtype: DType | None) -> Any:
    if isinstance(source, MetaArray):
        return source
    if isinstance(source, Dim):
        dtype = INT64 if dtype is None else dtype
        return new_array("to_array", (source, dtype), dense((), dtype))
    if isinstance(source, Condition):
        return BY_NAME[source.relation](source.left, source.right, out=...)
    if not isinstance(source, Sequence):
        raise NoDataError(f"a {type(source).__name__} cannot hold what has no data: use a list")
    parts = [_engine.to_array(each, dtype) for each in source]
    joined = _engine.joining.stack(parts, 0, dtype)
    return joined if rules.is_contiguous(joined, joined.itemsize, "C") else joined.copy()


@rule(_engine.view_as_class)
def view_as_class(a: ndarray, cls: type) -> ndarray:
    if cls is not ndarray:
        raise NoDataError(f"an array without data cannot be viewed as a {cls.__name__}")
    return a[...] if isinstance(a, AnyScalar) else a


@rule(_engine.is_contiguous)
def is_contiguous(a: ndarray, order: str) -> bool:
    return rules.is_contiguous(a, a.itemsize, order)


@rule(_engine.is_aligned)
def is_aligned(a: ndarray) -> bool:
    return True


@rule(_engine.is_writable)
def is_writable(a: MetaArray) -> bool:
    return a._window.writable


@rule(_engine.set_writable)
def set_writable(a: MetaArray, writable: bool) -> None:
    a._window.writable = writable


@rule(_engine.shares_memory)
def shares_memory(a: ndarray, b: ndarray, exactly: bool) -> bool:
    cells = [each._window.cell if isinstance(each, MetaArray) else None for each in (a, b)]
    if cells[0] is not cells[1]:
        return False
    if exactly:
        raise NoDataError("two views of an array without data have no addresses to compare")
    return True


@rule(_engine.count_sharers)
def count_sharers(a: ndarray) -> int:
    return 0


@rule(_engine.rebind)
def rebind(a: Any, replacement: Any) -> None:
    if not isinstance(a, Symbolic):
        raise NoDataError("an array with data cannot take a symbolic shape in place")
    if isinstance(a, AnyScalar):
        raise ValueError("cannot resize or reshape a scalar in place")
    assert isinstance(a, MetaArray)
    given = replacement._window
    window = Window(given.spec, given.cell, given)
    window.base, given.base = a.base, None  # `a` must not become its own base.
    _engine.exchange(a, array_over(window))
