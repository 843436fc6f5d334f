"""Views, each with the way back by which a write reaches its parent."""

from __future__ import annotations

from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.axes import normalize_axes, normalize_axis
from ..._core.dtypes import DType
from ..._engine import rules
from .. import lengths
from ..array import Spec, Step, dense
from ..dispatch import (
    Axes,
    Counts,
    infer,
    lengths_of,
    rule,
)
from ..recording import cannot_undo, new_array, record, undo_get_item, undo_reshape, view_of
from ..scope import Value, current
from ..windows import traced_strided


def _undo_transpose(parent: Value, value: Value, args: tuple[Any, ...]) -> Value:
    inverse = tuple(sorted(range(parent.ndim), key=args[0].__getitem__))
    return record("transpose", (value, inverse), parent.shape, parent.dtype)


@rule(_engine.transpose)
def transpose(a: ndarray, axes: Axes) -> ndarray:
    spec = infer(_engine.transpose, a, axes)
    axes = normalize_axes(axes, a.ndim)
    moves = axes != tuple(range(a.ndim))
    return view_of(a, spec, Step("transpose", (axes,), _undo_transpose) if moves else None)


def _undo_reshape_of_layout(parent: Value, value: Value, args: tuple[Any, ...]) -> Value:
    current().root.depends_on_layout = True  # With other strides, the view would be a copy.
    return undo_reshape(parent, value, args)


def _is_fortran(a: ndarray, order: str) -> bool:
    if order in ("A", "a"):
        current().root.depends_on_layout = True
        return a.flags.fnc
    return order in ("F", "f")


def _reshaped(a: ndarray, shape: Counts, order: str) -> tuple[tuple[Any, ...], Any]:
    resolved = rules.resolved_shape(a.size, lengths_of(shape), a.itemsize)
    return resolved, rules.reshaped(a, resolved, a.itemsize, order)


@rule(_engine.reshapes_as_view)
def reshapes_as_view(a: ndarray, shape: Counts, order: str) -> bool:
    current().root.depends_on_layout = True
    return _reshaped(a, shape, order)[1] is not None


@rule(_engine.reshape)
def reshape(a: ndarray, shape: Counts, order: str) -> ndarray:
    resolved, layout = _reshaped(a, shape, order)
    if _is_fortran(a, order):
        return reshape(a.T, shape[::-1], "C").T
    if layout is None:
        # With other strides this would be a view, so it is a node of its own that copies.
        a, layout = a.copy(), dense(resolved, a.dtype)[:2]
    is_same = len(resolved) == a.ndim and all(map(lengths.is_equal, lengths_of(shape), a.shape))
    step = None if is_same else Step("reshape", (shape, "C"), _undo_reshape_of_layout)
    return view_of(a, Spec(layout[0], layout[1], a.dtype), step)


@rule(_engine.ravel)
def ravel(a: ndarray, order: str) -> ndarray:
    if order in ("A", "a", "K", "k"):
        current().root.depends_on_layout = True
    ordered = transpose(a, rules.copy_order(a, a.itemsize, order))
    is_view = rules.is_contiguous(ordered, a.itemsize, "C")
    flat = ordered if is_view else ordered.copy()
    return reshape(flat, (a.size if a.ndim == 1 else -1,), "C")


@rule(_engine.broadcast_to)
def broadcast_to(a: ndarray, shape: Counts) -> ndarray:
    spec = infer(_engine.broadcast_to, a, shape)
    return view_of(a, spec, Step("broadcast_to", (shape,), cannot_undo("a broadcast")), False)


@rule(_engine.broadcast_shapes)
def broadcast_shapes(a: Counts, b: Counts) -> tuple[Any, ...]:
    return rules.broadcast_shapes(a, b)


@rule(_engine.squeeze)
def squeeze(a: ndarray, axes: Axes | None) -> ndarray:
    spec = infer(_engine.squeeze, a, axes)
    if axes is None:
        axes = tuple(i for i, length in enumerate(a.shape) if lengths.is_equal(length, 1))
        if current().is_tracing and not all(lengths.is_unequal(n, 1) for n in spec.shape):
            raise ValueError(f"squeeze() needs axis= here: which of {a.shape} are 1 is not known")
    step = Step("squeeze", (normalize_axes(axes, a.ndim),), undo_reshape)
    return view_of(a, spec, step if axes else None)


@rule(_engine.expand_dims)
def expand_dims(a: ndarray, axes: Axes) -> ndarray:
    spec = infer(_engine.expand_dims, a, axes)
    step = Step("expand_dims", (normalize_axes(axes, len(spec.shape)),), undo_reshape)
    return view_of(a, spec, step if axes else None)


@rule(_engine.diagonal)
def diagonal(a: ndarray, offset: int, axis1: int, axis2: int) -> ndarray:
    spec = infer(_engine.diagonal, a, offset, axis1, axis2)
    args = offset, normalize_axis(axis1, a.ndim), normalize_axis(axis2, a.ndim)
    return view_of(a, spec, Step("diagonal", args, cannot_undo("a diagonal")), False)


def _part(a: ndarray, name: str, position: int) -> ndarray:
    def undo(parent: Value, value: Value, _: Any) -> Value:
        column = record("expand_dims", (parent, (parent.ndim,)), (*parent.shape, 1), parent.dtype)
        pairs = record("view", (column, value.dtype), (*parent.shape, 2), value.dtype)
        pairs = undo_get_item(pairs, value, ((..., position), 0))
        return undo_reshape(
            parent, record("view", (pairs, parent.dtype), column.shape, parent.dtype), ()
        )

    return view_of(a, infer(_engine.real, a), Step(name, (), undo))


@rule(_engine.real)
def real(a: ndarray) -> ndarray:
    return _part(a, "real", 0) if a.dtype.kind == "c" else view(a, a.dtype)


@rule(_engine.imag)
def imag(a: ndarray) -> ndarray:
    if a.dtype.kind == "c":
        return _part(a, "imag", 1)
    zeros = new_array("zeros", (a.shape, a.dtype, "C"), dense(a.shape, a.dtype))
    _engine.set_writable(zeros, False)
    return zeros


def _undo_view(parent: Value, value: Value, _: Any) -> Value:
    return record("view", (value, parent.dtype), parent.shape, parent.dtype)


@rule(_engine.view)
def view(a: ndarray, dtype: DType) -> ndarray:
    spec = infer(_engine.view, a, dtype)
    return view_of(a, spec, None if dtype == a.dtype else Step("view", (dtype,), _undo_view))


@rule(_engine.as_strided)
def as_strided(a: ndarray, shape: Counts, strides: Counts) -> ndarray:
    if current().is_tracing:
        return traced_strided(a, shape, strides, True)
    spec = Spec(dense(lengths_of(shape), a.dtype).shape, lengths_of(strides), a.dtype)
    rules.check_strides(spec.shape, spec.strides)
    return view_of(a, spec, Step("as_strided", (shape, strides), cannot_undo("as_strided()")))
