"""New arrays, casts, and the state of one array."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.dtypes import DType, as_dtype
from ..._core.foreign import warn_of_lost_imaginary_parts
from ..._core.scalar_base import AnyScalar
from ..._core.symbolic import Symbolic
from ..._core.ufuncs import BY_NAME
from ..._engine import rules
from ...exceptions import NoDataError
from .. import lengths
from ..array import MetaArray, Spec, Window, array_over, dense
from ..dim import Dim, fresh
from ..dispatch import Counts, as_array, as_counts, lengths_of, optional, pure_rule, rule
from ..numbers import Condition
from ..recording import new_array

INT64 = as_dtype("int64")


def warn_of_cast(source: DType, target: DType) -> None:
    if source.kind == "c" and target.kind not in "cb":
        warn_of_lost_imaginary_parts()


def dense_like(a: ndarray, dtype: DType, order: str = "K") -> Spec:
    return Spec(*rules.dense_like(a, a.itemsize, dtype, order), dtype)


@pure_rule("empty", shape=as_counts, dtype=as_dtype)
@pure_rule("zeros", shape=as_counts, dtype=as_dtype)
def empty(shape: Counts, dtype: DType, order: str) -> Spec:
    return dense(lengths_of(shape), dtype, order)


@rule("empty_like", a=as_array, dtype=optional(as_dtype))
def empty_like(a: ndarray, dtype: DType | None, order: str) -> ndarray:
    spec = dense_like(a, a.dtype if dtype is None else dtype, order)
    return new_array("empty", (spec.shape, spec.dtype, "C"), spec)


@pure_rule("astype", a=as_array, dtype=as_dtype)
def astype(a: ndarray, dtype: DType, order: str) -> Spec:
    warn_of_cast(a.dtype, dtype)
    return dense_like(a, dtype, order)


def _bound(given: Any) -> Any:
    """An argument of `arange`: a Python number, a length, or a 0-d array without data."""
    if isinstance(given, Dim):
        return given
    a = _engine.to_array(given, None)
    if a.size != 1:
        raise ValueError(f"expected one number, not an array of shape {a.shape}")
    return (a.reshape(()) if a.ndim else a) if isinstance(a, MetaArray) else a.item()


def _one_like(bound: Any) -> Any:
    if isinstance(bound, ndarray):
        return _engine.to_array(1, bound.dtype)
    return 1 if isinstance(bound, Dim) else type(bound)(1)


@rule("arange", dtype=optional(as_dtype))
def arange(start: Any, stop: Any, step: Any, dtype: DType | None) -> ndarray:
    bounds = start, stop, step = _bound(start), _bound(stop), _bound(step)
    # An empty range from numbers of the same kinds has the dtype.
    dtype = _engine.arange(_one_like(start), _one_like(stop), _one_like(step), dtype).dtype
    if all(isinstance(each, int | Dim) for each in bounds):
        distance = lengths.select_negative(step, start - stop, stop - start)
        length = lengths.count_steps(distance, abs(step))
    else:
        length = fresh()
    return new_array("arange", (*bounds, dtype), dense((length,), dtype))


@rule("to_array", dtype=optional(as_dtype))
def to_array(source: Any, dtype: DType | None) -> Any:
    if isinstance(source, MetaArray):
        return source
    if isinstance(source, Dim):
        dtype = INT64 if dtype is None else dtype
        return new_array("to_array", (source, dtype), dense((), dtype))
    if isinstance(source, Condition):
        return BY_NAME[source.relation](source.left, source.right, out=...)
    if not isinstance(source, Sequence):
        return NotImplemented
    parts = [_engine.to_array(each, dtype) for each in source]
    joined = _engine.joining.stack(parts, 0, dtype)
    return joined if rules.is_contiguous(joined, joined.itemsize, "C") else joined.copy()


@rule("view_as_class", a=as_array)
def view_as_class(a: ndarray, cls: type) -> ndarray:
    if cls is not ndarray:
        raise NoDataError(f"an array without data cannot be viewed as a {cls.__name__}")
    return a[...] if isinstance(a, AnyScalar) else a


@rule("is_contiguous", a=as_array)
def is_contiguous(a: ndarray, order: str) -> bool:
    return rules.is_contiguous(a, a.itemsize, order)


@rule("is_aligned", a=as_array)
def is_aligned(a: ndarray) -> bool:
    return True


@rule("is_writable")
def is_writable(a: MetaArray) -> bool:
    return a._window.writable


@rule("set_writable", writable=bool)
def set_writable(a: MetaArray, writable: bool) -> None:
    a._window.writable = writable


@rule("shares_memory", a=as_array, b=as_array, exactly=bool)
def shares_memory(a: ndarray, b: ndarray, exactly: bool) -> bool:
    cells = [each._window.cell if isinstance(each, MetaArray) else None for each in (a, b)]
    if cells[0] is not cells[1]:
        return False
    if exactly:
        raise NoDataError("two views of an array without data have no addresses to compare")
    return True


@rule("count_sharers", a=as_array)
def count_sharers(a: ndarray) -> int:
    return 0


@rule("rebind")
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
