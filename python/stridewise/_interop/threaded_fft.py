"""NumPy's Fourier transforms of NumPy's arrays, with the lines of a batch shared among threads.

Each line goes through NumPy's own function, so the bits are NumPy's at any thread count.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .. import _engine
from .fourier_passes import Pass, pass_along, passes_over, shape_after
from .sharing import share

_Array: TypeAlias = np.ndarray[Any, Any]

#: So many elements take about 0.5 ms, of which half repays the start of a thread.
MIN_SHARED_ELEMENTS = 1 << 17
#: Each piece plans its transform anew, so pieces are few. Several even out a late thread.
_PIECES_PER_THREAD = 4
#: pocketfft takes up to so many lines through one vector register.
_LINES_TOGETHER = 4


@functools.cache
def result_dtype(kind: str, dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The dtype that a pass gives, or NumPy's error for one that it does not take."""
    return getattr(np.fft, kind)(np.empty((0, 2), dtype)).dtype  # type: ignore[no-any-return]


def _axis_to_cut(a: _Array, axis: int, thread_count: int) -> int | None:
    """The outermost axis of the batch that can be shared evenly, or else its longest."""

    def merit(other: int) -> tuple[int, int]:
        return min(a.shape[other], 8 * thread_count), abs(a.strides[other])

    return max((i for i in range(a.ndim) if i != axis and a.shape[i] > 1), key=merit, default=None)


def run_pass(step: Pass, a: _Array, norm: str | None, out: _Array) -> None:
    """Transforms `a` into `out`, which is either `a` itself or apart from it."""
    function, thread_count = getattr(np.fft, step.kind), _engine.get_num_threads()
    is_shared = thread_count > 1 and out.size >= MIN_SHARED_ELEMENTS
    cut = _axis_to_cut(a, step.axis, thread_count) if is_shared else None
    if cut is None:
        function(a, step.n, step.axis, norm, out)
        return
    length = a.shape[cut]
    rounds = min(_PIECES_PER_THREAD, -(-out.size // (2 * MIN_SHARED_ELEMENTS)))
    size = -(-length // (rounds * thread_count))
    together = _LINES_TOGETHER if length >= _LINES_TOGETHER * thread_count else 1
    size += -size % together

    def run(first: int) -> None:
        key = (*[slice(None)] * cut, slice(first, first + size))
        function(a[key], step.n, step.axis, norm, out[key])

    share(run, range(0, length, size))


def _run_passes(passes: list[Pass], source: _Array, norm: str | None) -> _Array:
    a = source
    for step in passes:
        shape, dtype = shape_after(a.shape, step), result_dtype(step.kind, a.dtype)
        is_reused = a is not source and (shape, dtype) == (a.shape, a.dtype)
        out = a if is_reused else np.empty_like(a, dtype, shape=shape)
        run_pass(step, a, norm, out)
        a = out
    return a


def _along_one_axis(kind: str) -> Callable[..., Any]:
    def plan(a: _Array, n: Any = None, axis: Any = -1, norm: Any = None) -> Any:
        return [pass_along(kind, a.shape, n, axis)], norm

    return plan


def _over_axes(kind: str, usual_axes: Any) -> Callable[..., Any]:
    def plan(a: _Array, s: Any = None, axes: Any = usual_axes, norm: Any = None) -> Any:
        is_deprecated = s is not None and (axes is None or None in s)
        return [] if is_deprecated else passes_over(kind, a.shape, s, axes), norm

    return plan


def _threaded(name: str, plan: Callable[..., Any]) -> Callable[..., Any]:
    theirs = getattr(np.fft, name)

    @functools.wraps(theirs, updated=())
    def transform(*arguments: Any, **options: Any) -> Any:
        a = arguments[0] if arguments else None
        if type(a) is not np.ndarray or a.size < MIN_SHARED_ELEMENTS or a.dtype.kind not in "biufc":
            return theirs(*arguments, **options)
        try:
            passes, norm = plan(*arguments, **options)
        except (IndexError, TypeError, ValueError):
            passes = []  # NumPy words the error, or fills an `out`.
        return _run_passes(passes, a, norm) if passes else theirs(*arguments, **options)

    return transform


@functools.cache
def threaded_transforms() -> dict[str, Callable[..., Any]]:
    """By their names in `numpy.fft`, functions with the same signatures, results and errors."""
    plans = {}
    for kind in ("fft", "ifft", "rfft", "irfft"):
        plans[kind] = _along_one_axis(kind)
        plans[f"{kind}2"], plans[f"{kind}n"] = _over_axes(kind, (-2, -1)), _over_axes(kind, None)
    return {name: _threaded(name, plan) for name, plan in plans.items()}
