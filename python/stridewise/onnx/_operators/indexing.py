"""Operators that read and write by position."""

from collections.abc import Callable
from typing import Any

from ..._core import ufuncs
from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.creation import arange, empty, ones, zeros
from ..._core.dtypes import isdtype
from ..._core.symbolic import certainly, shapes_differ
from ..._io.explain import explain
from ..._routines.indexing.taking import nonzero, take
from ..._routines.manipulation.joining import stack
from .shapes import integers

_REDUCTIONS = {
    "add": ufuncs.add,
    "mul": ufuncs.multiply,
    "max": ufuncs.maximum,
    "min": ufuncs.minimum,
}


def slice_(data: ndarray, starts: Any, ends: Any, axes: Any = None, steps: Any = None) -> Any:
    starts = integers(starts)
    axes = range(len(starts)) if axes is None else integers(axes)
    steps = [1] * len(starts) if steps is None else integers(steps)
    key = [slice(None)] * data.ndim
    for start, end, axis, step in zip(starts, integers(ends), axes, steps, strict=True):
        axis = normalize_axis(axis, data.ndim)
        # A start before the front means the first element, even going backwards.
        key[axis] = slice(max(start, -data.shape[axis]), end, step)
    return data[(*key, ...)]


def gather(data: ndarray, indices: ndarray, *, axis: int = 0) -> Any:
    return data[(*[slice(None)] * normalize_axis(axis, data.ndim), indices)]


def _grid(shape: tuple[int, ...], ndim: int) -> list[ndarray]:
    """The positions along each axis of `shape`, as the leading ones of `ndim` axes."""
    return [arange(n)[(..., *[None] * (ndim - 1 - axis))] for axis, n in enumerate(shape)]


def _element_key(data: ndarray, indices: ndarray, axis: int) -> tuple[ndarray, ...]:
    if indices.ndim != data.ndim:
        raise ValueError(f"indices of shape {indices.shape} lack the rank of data of {data.shape}")
    key = _grid(indices.shape, indices.ndim)
    key[normalize_axis(axis, data.ndim)] = indices
    return tuple(key)


def _tuple_key(indices: ndarray, batch_dims: int = 0) -> tuple[ndarray, ...]:
    batches = _grid(indices.shape[:batch_dims], indices.ndim - 1)
    return (*batches, *(indices[..., i] for i in range(indices.shape[-1])))


def gather_elements(data: ndarray, indices: ndarray, *, axis: int = 0) -> Any:
    return data[_element_key(data, indices, axis)]


def gather_nd(data: ndarray, indices: ndarray, *, batch_dims: int = 0) -> Any:
    return data[_tuple_key(indices, batch_dims)]


def _scatter(data: ndarray, key: tuple[ndarray, ...], updates: ndarray, reduction: str) -> Any:
    expected = explain(data, key).shape
    if shapes_differ(updates.shape, expected):
        raise ValueError(f"the indices take updates of shape {expected}, not {updates.shape}")
    result = data.copy()
    if reduction == "none":
        result[key] = updates
    elif reduction == "mean":
        counts = ones(data.shape, "int64")
        ufuncs.add.at(counts, key, 1)
        ufuncs.add.at(result, key, updates)
        divide = ufuncs.floor_divide if isdtype(data.dtype, "integral") else ufuncs.divide
        return divide(result, counts).astype(data.dtype)
    else:
        _REDUCTIONS[reduction].at(result, key, updates)
    return result


def scatter_elements(
    data: ndarray,
    indices: ndarray,
    updates: ndarray,
    *,
    axis: int = 0,
    reduction: str = "none",
) -> Any:
    return _scatter(data, _element_key(data, indices, axis), updates, reduction)


def scatter_nd(
    data: ndarray, indices: ndarray, updates: ndarray, *, reduction: str = "none"
) -> Any:
    if certainly(indices.shape[-1] == 0):  # Each update is for all of the data.
        everything = zeros(indices.shape[:-1], "int64")
        return _scatter(data[None], (everything,), updates, reduction)[0, ...]
    return _scatter(data, _tuple_key(indices), updates, reduction)


def compress(data: ndarray, condition: ndarray, *, axis: int | None = None) -> Any:
    if condition.ndim != 1:
        raise ValueError(f"the condition must be a vector, not of shape {condition.shape}")
    return take(data, nonzero(condition)[0], axis)


def non_zero(x: ndarray) -> Any:
    return stack(nonzero(x)) if x.ndim else empty((0, int(bool(x))), "int64")


OPERATORS: dict[str, Callable[..., Any]] = {
    "Compress": compress,
    "Gather": gather,
    "GatherElements": gather_elements,
    "GatherND": gather_nd,
    "NonZero": non_zero,
    "ScatterElements": scatter_elements,
    "ScatterND": scatter_nd,
    "Slice": slice_,
}
