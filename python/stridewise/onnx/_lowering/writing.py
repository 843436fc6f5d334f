"""`a[key] = value` and `ufunc.at`.

A write goes one part of the key at a time: it reads that part, writes into it with the rest of the
key, and puts it back. So no index spans more axes than the arrays of the key do.
"""

import functools
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from ..._core.dtypes import DType
from ..._core.keys import NUMPY
from ..._core.ufunc import ufunc as Ufunc
from ..._engine import rules
from .._model import forms
from .._model.choices import where
from .._model.wire import BOOL, Wire, apply, as_wire, cast, current
from . import scattering, slices
from .elementwise import compute, is_half
from .reading import read_group
from .registry import lowers
from .selection import Group, Labelled, Selection, select

#: ONNX's name for a ufunc in a scatter, and the opset that brought it.
_REDUCTIONS = {
    "add": ("add", 16),
    "multiply": ("mul", 16),
    "maximum": ("max", 18),
    "minimum": ("min", 18),
}


@dataclass(frozen=True)
class Span:
    label: int
    item: slice


def _read(x: Labelled, part: Span | Group) -> Labelled:
    if isinstance(part, Group):
        return read_group(x, part)
    return Labelled(slices.take_slices(x.wire, {x.labels.index(part.label): part.item}), x.labels)


def _filled(x: Labelled, values: Labelled) -> Wire:
    return forms.expand(values.arranged(x.labels, broadcasts=True), x.wire.shape)


def _put_span(x: Labelled, span: Span, values: Labelled) -> Wire:
    axis = x.labels.index(span.label)
    if span.item.step == 1:
        return slices.replace_range(x.wire, span.item, axis, _filled(_read(x, span), values))
    if span.item == slice(None, None, -1):
        return slices.take_slices(_filled(x, values), {axis: span.item})
    group = Group((span.label,), [span.label], [slices.positions(span.item, x.wire.shape[axis])])
    return scattering.scatter(x, group, values, distinct=True)


def _put_group(x: Labelled, group: Group, values: Labelled) -> Wire:
    if group.mask and not values.varies_along(group.made):
        mask = Labelled(group.mask, tuple(group.taken)).arranged(x.labels, broadcasts=True)
        return where(mask, values.arranged(x.labels, broadcasts=True), x.wire)
    axis, *more = x.axes(group.taken)
    if axis and not more and not group.made:
        # One column needs only an index as large as itself, and no transposition.
        shape = [1 if i == axis else n for i, n in enumerate(x.wire.shape)]
        column = forms.expand(values.arranged(x.labels, broadcasts=True), shape)
        index = forms.expand(group.positions[0], shape)
        return apply("ScatterElements", x.wire, index, column, axis=axis, shape=x.wire.shape)
    return scattering.scatter(x, group, values)


def _write(
    x: Labelled, parts: Sequence[Span | Group], innermost: Callable[[Labelled], Labelled]
) -> Labelled:
    """`x` with `innermost` of what the parts select in its place. That may be left to broadcast."""
    if not parts:
        return innermost(x)
    part = parts[0]
    values = _write(_read(x, part), parts[1:], innermost)
    written = _put_span(x, part, values) if isinstance(part, Span) else _put_group(x, part, values)
    if written.scope is current() and written.constant is None:
        written.shape = x.wire.shape
    return Labelled(written, x.labels)


def _written(
    selection: Selection, groups: Sequence[Group], innermost: Callable[[Labelled], Labelled]
) -> Wire:
    points = Group((), list(selection.points), list(map(as_wire, selection.points.values())))
    spans = [Span(label, item) for label, item in selection.slices.items()]
    masks_last = sorted(groups, key=lambda group: group.mask is not None)
    x = selection.source
    result = _write(x, [*([points] if points.taken else []), *spans, *masks_last], innermost)
    return Labelled(_filled(x, result), x.labels).arranged(selection.own_labels)


def _labelled(value: Wire, selection: Selection) -> Labelled:
    """A value's last axes are the result's last."""
    value, *_ = value.made_by("Expand") or [value]
    value = forms.squeeze(value, range(value.ndim - selection.ndim))
    return Labelled(value, tuple(range(selection.ndim - value.ndim, selection.ndim)))


@lowers("set_item")
def set_item(a: Wire, key: Sequence[Any], value: Wire, indexing: int) -> Wire:
    selection = select(a, key, indexing)
    values = _labelled(cast(value, a.dtype), selection)
    return _written(selection, selection.groups, lambda _: values)


def _loop(ufunc: Ufunc, a: Wire, value: Wire | None) -> list[DType]:
    """The dtypes of `ufunc.at`'s operands: the array's own, wherever that gives the same."""
    dtypes = [a.dtype, value.dtype] if value else [a.dtype]
    loop = rules.loop_dtypes(ufunc, dtypes, [None], None, "unsafe")[: len(dtypes)]
    name = ufunc.__name__
    if value and name in ("subtract", *_REDUCTIONS):
        wraps = name not in ("maximum", "minimum") and {a.dtype.kind, loop[0].kind} <= {"i", "u"}
        # Rounding first to float64 changes no sum or product of two float32.
        fits = value.constant is not None and cast(cast(value, a.dtype), value.dtype) is value
        if wraps or (a.is_float and fits):
            return [a.dtype] * 2
    return loop


def _combined(name: str, loop: Sequence[DType], x: Wire, *value: Wire) -> Wire:
    return cast(compute(name, list(map(cast, (x, *value), loop)))[0], x.dtype)


def accumulate_rows(
    name: str, loop: Sequence[DType], x: Wire, flat: Wire, rows: Wire | None
) -> Wire:
    """Combines `rows` into those of `x` at the positions `flat`, in order."""
    if rows and set(loop) == {x.dtype} and x.dtype != BOOL and not is_half(x):
        rows = cast(rows, x.dtype)
        name, rows = ("add", -rows) if name == "subtract" else (name, rows)
        if name in _REDUCTIONS and current().opset >= _REDUCTIONS[name][1]:
            return scattering.reduce_rows(x, flat, rows, _REDUCTIONS[name][0])

    def update(old: Wire, which: Wire) -> Wire:
        return _combined(name, loop, old, *([forms.gather(rows, which, 0)] if rows else []))

    return scattering.update_rows(x, flat, update)


@lowers("apply_at")
def apply_at(ufunc: Ufunc, a: Wire, key: Sequence[Any], value: Wire | None) -> Wire:
    selection = select(a, key, NUMPY)
    name, loop = ufunc.__name__, _loop(ufunc, a, value)
    values = _labelled(value, selection) if value else None

    def once(x: Labelled) -> Labelled:
        operands = [values.arranged(x.labels, broadcasts=True)] if values else []
        return Labelled(_combined(name, loop, x.wire, *operands), x.labels)

    def repeatedly(group: Group, x: Labelled) -> Labelled:
        axes = x.axes(group.taken)
        front = forms.to_front(x.wire, axes)
        flat = scattering.flat_positions(group, x.lengths(group.taken))
        rows = scattering.rows_of(values, x, group) if values else None
        result = accumulate_rows(name, loop, forms.merge(front, 0, len(axes)), flat, rows)
        return Labelled(forms.from_front(forms.reshape(result, front.shape), axes), x.labels)

    for group in selection.groups:
        if not scattering.is_distinct(group, selection.source.lengths(group.taken)):
            return _written(selection, [], functools.partial(repeatedly, group))
    return _written(selection, selection.groups, once)


@lowers("sorting.bincount", with_result=True)
def bincount(x: Wire, weights: Wire | None, minlength: Any, *, result: Any) -> Wire:
    positions = forms.as_index(x)
    least = forms.vector([forms.as_position(minlength)])
    length = forms.reduce("ReduceMax", forms.concat([positions + 1, least], 0), [0])
    amounts = weights or forms.full(x.shape, 1, result.dtype)
    zeros = forms.full([length], 0, result.dtype)
    return accumulate_rows("add", [result.dtype] * 2, zeros, positions, amounts)
