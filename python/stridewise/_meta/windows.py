"""Views whose elements overlap, in a form that needs no strides."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.symbolic import Symbolic
from . import lengths
from .array import Spec, Step
from .dim import Dim, low
from .dispatch import as_counts, integer_of, lengths_of
from .recording import cannot_undo, view_of
from .scope import PARAMETERS, current

PARAMETERS["windows"] = ("a", "shape", "axes", "steps")


def windows(
    a: ndarray, shape: Any, axes: Sequence[int], steps: Sequence[Any], writable: bool = False
) -> ndarray:
    """A view whose axis `i` moves by `steps[i]` along axis `axes[i]` of `a`, from its start."""
    shape, steps = as_counts(shape), as_counts(steps)
    strides = tuple(a.strides[axis] * integer_of(n) for axis, n in zip(axes, steps, strict=True))
    if any(isinstance(each, Symbolic) for each in (a, *shape, *steps)):
        step = Step("windows", (shape, tuple(axes), steps), cannot_undo("windows"))
        return view_of(a, Spec(lengths_of(shape), strides, a.dtype), step, writable)
    ends = [0] * a.ndim
    for length, axis, move in zip(shape, axes, steps, strict=True):
        ends[axis] += (length - 1) * move
    if min(shape, default=0) < 0 or (all(shape) and any(map(int.__ge__, ends, a.shape))):
        raise ValueError(f"windows of shape {shape} do not fit an array of shape {a.shape}")
    view = _engine.as_strided(a, shape, strides)
    _engine.set_writable(view, False)
    return view


def traced_strided(a: ndarray, shape: Any, strides: Sequence[Any], writable: bool) -> ndarray:
    """`as_strided`, where the strides can be told as steps through the elements in C order."""
    steps = [each // a.itemsize for each in strides]
    is_whole = all(
        isinstance(n, int | Dim) and low(n) >= 0 and lengths.is_equal(n * a.itemsize, stride)
        for n, stride in zip(steps, strides, strict=True)
    )
    if not (a.flags.c_contiguous and is_whole and len(steps) == len(shape)):
        raise NotImplementedError(
            "as_strided() is traced for an array in C order, and a stride for each axis that is a "
            "multiple of its item size and not negative: use sliding_window_view() and a slice"
        )
    current().root.depends_on_layout = True
    return windows(a.reshape(-1), shape, [0] * len(steps), steps, writable)
