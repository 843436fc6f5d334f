"""Sorting, selection, searching and counting."""

from __future__ import annotations

from typing import Any

from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.dtypes import as_dtype
from ..._engine import rules
from .. import lengths
from ..array import MetaArray, Spec, dense
from ..dim import fresh
from ..dispatch import Count, as_array, as_count, as_int, lengths_of, optional, pure_rule
from .creation import INT64, dense_like

FLOAT64 = as_dtype("float64")


@pure_rule("sorting.sort", a=as_array, axis=as_int, descending=bool)
def sort(a: ndarray, axis: int, descending: bool) -> Spec:
    normalize_axis(axis, a.ndim)
    return dense_like(a, a.dtype)


@pure_rule("sorting.argsort", a=as_array, axis=as_int, descending=bool)
def argsort(a: ndarray, axis: int, descending: bool) -> Spec:
    normalize_axis(axis, a.ndim)
    return dense(a.shape, INT64)


@pure_rule("sorting.argtop_k", a=as_array, k=as_count, axis=as_int, descending=bool)
def argtop_k(a: ndarray, k: Count, axis: int, descending: bool) -> Spec:
    return dense(rules.top_k_shape(a.shape, lengths_of((k,))[0], axis), INT64)


def _check_kth(a: ndarray, kth: ndarray, axis: int) -> None:
    axis = normalize_axis(axis, a.ndim)
    rules.check_kth(kth.dtype, kth.ndim)
    if not isinstance(kth, MetaArray) and lengths.is_less(0, a.size):
        for rank in kth.ravel().tolist():
            rules.check_rank(rank, a.shape[axis], axis)


@pure_rule("sorting.partition", a=as_array, kth=as_array, axis=as_int)
def partition(a: ndarray, kth: ndarray, axis: int) -> Spec:
    _check_kth(a, kth, axis)
    return dense_like(a, a.dtype)


@pure_rule("sorting.argpartition", a=as_array, kth=as_array, axis=as_int)
def argpartition(a: ndarray, kth: ndarray, axis: int) -> Spec:
    _check_kth(a, kth, axis)
    return dense(a.shape, INT64)


@pure_rule(
    "sorting.searchsorted", a=as_array, values=as_array, right=bool, sorter=optional(as_array)
)
def searchsorted(a: ndarray, values: ndarray, right: bool, sorter: ndarray | None) -> Spec:
    rules.check_searched(a.shape)
    if sorter is not None:
        rules.check_sorter(sorter.shape, sorter.dtype, a.shape[0])
    return dense(values.shape, INT64)


@pure_rule("sorting.interp", x=as_array, xp=as_array, fp=as_array)
def interp(x: ndarray, xp: ndarray, fp: ndarray, left: Any, right: Any) -> Spec:
    rules.check_interp(xp.shape, fp.shape, x.dtype, xp.dtype, fp.dtype)
    return dense(x.shape, FLOAT64)


@pure_rule("sorting.bincount", x=as_array, weights=optional(as_array), minlength=as_count)
def bincount(x: ndarray, weights: ndarray | None, minlength: Count) -> Spec:
    rules.check_bincount(x.shape, x.dtype, minlength if isinstance(minlength, int) else 0)
    if weights is not None:
        rules.check_bincount_weights(weights.shape, weights.dtype, x.shape[0])
    return dense((fresh(),), INT64 if weights is None else FLOAT64)


@pure_rule("sorting.packbits", a=as_array, axis=as_int, little=bool)
def packbits(a: ndarray, axis: int, little: bool) -> Spec:
    return dense(rules.packed_shape(a.shape, a.dtype, axis, False), as_dtype("uint8"))


@pure_rule("sorting.unpackbits", a=as_array, axis=as_int, little=bool)
def unpackbits(a: ndarray, axis: int, little: bool) -> Spec:
    return dense(rules.packed_shape(a.shape, a.dtype, axis, True), a.dtype)
