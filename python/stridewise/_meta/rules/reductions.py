"""Reductions and scans."""

from __future__ import annotations

from typing import Any

from ..._core.array import ndarray
from ..._core.dtypes import DType, as_dtype
from ..._core.ufunc import ufunc
from ..._engine import rules
from ..array import Spec
from ..dispatch import Axes, as_array, as_axes, as_int, optional, pure_rule
from .creation import INT64, warn_of_cast
from .views import real_dtype


def _dtype(operation: ufunc, a: ndarray, dtype: DType | None, scans: bool = True) -> DType:
    if dtype is not None:
        warn_of_cast(a.dtype, dtype)
    return (rules.scan_dtype if scans else rules.reduction_dtype)(operation, a.dtype, dtype)


def _reduced(a: ndarray, axes: Axes | None, keepdims: bool, dtype: DType) -> Spec:
    return Spec(*rules.reduction_layout(a, axes, keepdims, dtype), dtype)


@pure_rule(
    "reductions.reduce",
    a=as_array,
    axes=optional(as_axes),
    dtype=optional(as_dtype),
    keepdims=bool,
    where=optional(as_array),
)
def reduce(
    operation: ufunc,
    a: ndarray,
    axes: Axes | None,
    dtype: DType | None,
    keepdims: bool,
    initial: Any,
    where: ndarray | None,
) -> Spec:
    dtype = _dtype(operation, a, dtype, scans=False)
    if where is not None:
        rules.check_reduction_mask(where.dtype)
    mask = None if where is None else where.shape
    layout = rules.reduce_layout(operation, a, axes, keepdims, initial is not None, mask, dtype)
    return Spec(*layout, dtype)


@pure_rule("reductions.accumulate", a=as_array, axis=as_int, dtype=optional(as_dtype))
def accumulate(operation: ufunc, a: ndarray, axis: int, dtype: DType | None) -> Spec:
    dtype = _dtype(operation, a, dtype)
    rules.scanned_axis("accumulate", axis, a.ndim)
    return Spec(*rules.accumulate_layout(a, dtype), dtype)


@pure_rule(
    "reductions.reduceat", a=as_array, indices=as_array, axis=as_int, dtype=optional(as_dtype)
)
def reduceat(
    operation: ufunc, a: ndarray, indices: ndarray, axis: int, dtype: DType | None
) -> Spec:
    dtype = _dtype(operation, a, dtype)
    return Spec(*rules.reduceat_layout(a, axis, indices.shape, indices.dtype, dtype), dtype)


@pure_rule("reductions.count_nonzero", a=as_array, axes=optional(as_axes), keepdims=bool)
def count_nonzero(a: ndarray, axes: Axes | None, keepdims: bool) -> Spec:
    return _reduced(a, axes, keepdims, INT64)


@pure_rule(
    "reductions.extreme_position", a=as_array, axis=optional(as_int), keepdims=bool, greatest=bool
)
def extreme_position(a: ndarray, axis: int | None, keepdims: bool, greatest: bool) -> Spec:
    return Spec(
        *rules.position_layout("argmax" if greatest else "argmin", a, axis, keepdims), INT64
    )


@pure_rule(
    "reductions.mean", a=as_array, axes=optional(as_axes), dtype=optional(as_dtype), keepdims=bool
)
def mean(a: ndarray, axes: Axes | None, dtype: DType | None, keepdims: bool) -> Spec:
    dtype = rules.mean_dtype(a.dtype, dtype)
    warn_of_cast(a.dtype, dtype)
    return _reduced(a, axes, keepdims, dtype)


@pure_rule(
    "reductions.variance",
    a=as_array,
    axes=optional(as_axes),
    dtype=optional(as_dtype),
    keepdims=bool,
    takes_root=bool,
)
def variance(
    a: ndarray,
    axes: Axes | None,
    dtype: DType | None,
    keepdims: bool,
    correction: float,
    takes_root: bool,
) -> Spec:
    return _reduced(a, axes, keepdims, real_dtype(rules.mean_dtype(a.dtype, dtype)))


@pure_rule("reductions.var_mean", a=as_array, axes=optional(as_axes), keepdims=bool)
def var_mean(a: ndarray, axes: Axes | None, keepdims: bool, correction: float) -> list[Spec]:
    return [variance(a, axes, None, keepdims, correction, False), mean(a, axes, None, keepdims)]
