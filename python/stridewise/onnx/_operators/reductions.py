"""Operators that combine or rank the elements along axes."""

import functools
from collections.abc import Callable
from typing import Any

import stridewise as sw

from ..._axes import normalize_axis
from .shapes import integers


def _limits(a: sw.ndarray) -> tuple[Any, Any]:
    if a.dtype == bool:
        return False, True
    if sw.isdtype(a.dtype, "integral"):
        return sw.iinfo(a.dtype).min, sw.iinfo(a.dtype).max
    return -sw.inf, sw.inf


def reduce(
    function: Callable[..., Any],
    data: sw.ndarray,
    axes: Any = None,
    *,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Any:
    listed = () if axes is None else tuple(integers(axes))
    if not listed and noop_with_empty_axes:
        return data
    return function(data, axis=listed or None, keepdims=bool(keepdims)).astype(data.dtype)


def position(
    function: Callable[..., Any],
    data: sw.ndarray,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
) -> Any:
    if not select_last_index:
        return function(data, axis, keepdims=bool(keepdims))
    return data.shape[axis] - 1 - function(sw.flip(data, axis), axis, keepdims=bool(keepdims))


def cum_sum(x: sw.ndarray, axis: sw.ndarray, *, exclusive: int = 0, reverse: int = 0) -> Any:
    along = normalize_axis(axis.item(), x.ndim)
    rows = sw.moveaxis(x, along, 0)[:: -1 if reverse else 1]
    if exclusive:
        rows = sw.concatenate([sw.zeros_like(rows[:1]), rows[:-1]])
    return sw.moveaxis(sw.cumsum(rows, 0, x.dtype)[:: -1 if reverse else 1], 0, along)


def top_k(
    x: sw.ndarray, k: sw.ndarray, *, axis: int = -1, largest: int = 1, sorted: int = 1
) -> tuple[Any, Any]:
    """Ties go to the lower position, and NaN ranks highest."""
    axis, count = normalize_axis(axis, x.ndim), k.item()
    if not 0 <= count <= x.shape[axis]:
        raise ValueError(f"cannot take the top {count} of axis {axis} with size {x.shape[axis]}")
    if largest:
        order = x.shape[axis] - 1 - sw.flip(sw.argsort(sw.flip(x, axis), axis), axis)
    else:
        order = sw.argsort(x, axis)
    indices = order[(*[slice(None)] * axis, slice(count))]
    return sw.take_along_axis(x, indices, axis), indices


OPERATORS: dict[str, Callable[..., Any]] = {
    "ArgMax": functools.partial(position, sw.argmax),
    "ArgMin": functools.partial(position, sw.argmin),
    "CumSum": cum_sum,
    "MatMul": lambda a, b: sw.matmul(a, b),
    "ReduceMax": functools.partial(reduce, lambda a, **how: a.max(initial=_limits(a)[0], **how)),
    "ReduceMin": functools.partial(reduce, lambda a, **how: a.min(initial=_limits(a)[1], **how)),
    "ReduceProd": functools.partial(reduce, sw.prod),
    "ReduceSum": functools.partial(reduce, sw.sum),
    "TopK": top_k,
}
