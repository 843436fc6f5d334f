"""Repeating and reversing, in the few forms that graphs hold."""

from __future__ import annotations

from ... import _engine
from ..._core.array import ndarray
from ..._core.axes import normalize_axes, normalize_axis
from ..array import MetaArray, Step
from ..dispatch import (
    Axes,
    Count,
    apply,
    infer,
    rule,
)
from ..recording import undo_get_item, view_of


def _along(a: ndarray, axis: int | None) -> tuple[ndarray, int]:
    if axis is None or a.ndim == 0:
        a = a.reshape(-1)
    return a, normalize_axis(axis or 0, a.ndim)


@rule(_engine.joining.repeat)
def repeat(a: ndarray, count: Count, axis: int | None) -> ndarray:
    a, axis = _along(a, axis)
    return apply(_engine.joining.repeat, a, count, axis)  # type: ignore[no-any-return]


@rule(_engine.joining.repeat_each)
def repeat_each(a: ndarray, counts: ndarray, axis: int | None) -> ndarray:
    a, axis = _along(a, axis)
    if not isinstance(counts, MetaArray) and counts.size == 1:
        infer(_engine.joining.repeat_each, a, counts, axis)
        return repeat(a, int(counts.item()), axis)
    return apply(_engine.joining.repeat_each, a, counts, axis)  # type: ignore[no-any-return]


@rule(_engine.joining.flip)
def flip(a: ndarray, axes: Axes | None) -> ndarray:
    spec = infer(_engine.joining.flip, a, axes)
    flipped = range(a.ndim) if axes is None else normalize_axes(axes, a.ndim)
    key = tuple(slice(None, None, -1 if axis in flipped else None) for axis in range(a.ndim))
    return view_of(a, spec, Step("get_item", (key, 0), undo_get_item) if flipped else None)
