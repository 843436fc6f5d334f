"""Operators that combine or rank the elements along axes."""

import functools
import math
from collections.abc import Callable
from typing import Any

from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.creation import zeros_like
from ..._core.dtypes import iinfo, isdtype
from ..._core.symbolic import certainly
from ..._core.ufuncs import sqrt, square
from ..._routines.indexing.taking import take_along_axis
from ..._routines.manipulation.joining import concatenate
from ..._routines.manipulation.rearranging import flip
from ..._routines.manipulation.shapes import moveaxis
from ..._routines.mathematics import reductions
from ..._routines.mathematics.reductions import argmax, argmin, cumsum, prod
from ..._routines.ordering.sorting import argsort
from ..._routines.products.matmul import matmul
from .shapes import integers


def _limits(a: ndarray) -> tuple[Any, Any]:
    if a.dtype == bool:
        return False, True
    if isdtype(a.dtype, "integral"):
        return iinfo(a.dtype).min, iinfo(a.dtype).max
    return -math.inf, math.inf


def reduce(
    function: Callable[..., Any],
    data: ndarray,
    axes: Any = None,
    *,
    keepdims: int = 1,
    noop_with_empty_axes: int = 0,
) -> Any:
    listed = () if axes is None else tuple(integers(axes))
    over = listed if listed or noop_with_empty_axes else None
    return function(data, axis=over, keepdims=bool(keepdims)).astype(data.dtype)


def _length(a: ndarray, **how: Any) -> Any:
    return sqrt(square(a, dtype="float64").sum(**how))


def _mean(a: ndarray, **how: Any) -> Any:
    """ONNX leaves that of no elements open."""
    return a.sum(**how) if certainly(a.size == 0) else a.mean(**how)


def position(
    function: Callable[..., Any],
    data: ndarray,
    *,
    axis: int = 0,
    keepdims: int = 1,
    select_last_index: int = 0,
) -> Any:
    if not select_last_index:
        return function(data, axis, keepdims=bool(keepdims))
    return data.shape[axis] - 1 - function(flip(data, axis), axis, keepdims=bool(keepdims))


def cum_sum(x: ndarray, axis: ndarray, *, exclusive: int = 0, reverse: int = 0) -> Any:
    along = normalize_axis(axis.item(), x.ndim)
    rows = moveaxis(x, along, 0)[:: -1 if reverse else 1]
    if exclusive:
        rows = concatenate([zeros_like(rows[:1]), rows[:-1]])
    return moveaxis(cumsum(rows, 0, x.dtype)[:: -1 if reverse else 1], 0, along)


def top_k(
    x: ndarray, k: ndarray, *, axis: int = -1, largest: int = 1, sorted: int = 1
) -> tuple[Any, Any]:
    """Ties go to the lower position, and NaN ranks highest."""
    axis, count = normalize_axis(axis, x.ndim), k.item()
    if not 0 <= count <= x.shape[axis]:
        raise ValueError(f"cannot take the top {count} of axis {axis} with size {x.shape[axis]}")
    if largest:
        order = x.shape[axis] - 1 - flip(argsort(flip(x, axis), axis), axis)
    else:
        order = argsort(x, axis)
    indices = order[(*[slice(None)] * axis, slice(count))]
    return take_along_axis(x, indices, axis), indices


OPERATORS: dict[str, Callable[..., Any]] = {
    "ArgMax": functools.partial(position, argmax),
    "ArgMin": functools.partial(position, argmin),
    "CumSum": cum_sum,
    "MatMul": lambda a, b: matmul(a, b),
    "ReduceMax": functools.partial(reduce, lambda a, **how: a.max(initial=_limits(a)[0], **how)),
    "ReduceL2": functools.partial(reduce, _length),
    "ReduceMean": functools.partial(reduce, _mean),
    "ReduceMin": functools.partial(reduce, lambda a, **how: a.min(initial=_limits(a)[1], **how)),
    "ReduceProd": functools.partial(reduce, prod),
    "ReduceSum": functools.partial(reduce, reductions.sum),
    "TopK": top_k,
}
