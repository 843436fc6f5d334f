"""NumPy's Fourier transforms of NumPy's arrays, with the lines of a batch shared among threads.

Each line goes through NumPy's own loop, so the bits are NumPy's at any thread count.
"""

import functools
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np

from .._engine import loops
from .fourier_passes import Pass, pass_along, passes_over, shape_after

_Array: TypeAlias = np.ndarray[Any, Any]

#: On so many elements, a second thread gains more than the way to it costs.
MIN_SHARED_ELEMENTS = 1 << 14


@functools.cache
def result_dtype(kind: str, dtype: np.dtype[Any]) -> np.dtype[Any]:
    """The dtype that a pass gives, or NumPy's error for one that it does not take."""
    return getattr(np.fft, kind)(np.empty((0, 2), dtype)).dtype  # type: ignore[no-any-return]


@functools.cache
def _loop_of(ufunc: np.ufunc, a: np.dtype[Any], factor: Any) -> tuple[int, np.dtype[Any]]:
    """The number of NumPy's loop, and the dtype of its factor. One of no dtype is Python's 1."""
    given, factor, result = ufunc.resolve_dtypes((a, int if factor is None else factor, None))
    return ufunc.types.index(f"{given.char}{factor.char}->{result.char}"), factor


def _bound_loop(ufunc: np.ufunc, a: _Array, factor: Any) -> tuple[np.ufunc, int, bytes]:
    number, dtype = _loop_of(ufunc, a.dtype, getattr(factor, "dtype", None))
    return ufunc, number, dtype.type(factor).tobytes()


class _SharedOutput:
    """As the `out` of one of NumPy's transforms, it is handed the call of the ufunc behind that."""

    def __init__(self, array: _Array, axis: int) -> None:
        self._array, self._axis, self.shape = array, axis, array.shape

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, a: _Array, factor: Any, **options: Any
    ) -> None:
        _, number, scale = _bound_loop(ufunc, a, factor)
        lines, out = a.swapaxes(self._axis, -1), self._array.swapaxes(self._axis, -1)
        if not loops.map_lines(ufunc, number, lines, scale, out):
            ufunc(a, factor, **{**options, "out": self._array})


class _Listener:
    """As such an `out`, it makes the transform return the ufunc and the factor, and do nothing."""

    def __init__(self, shape: tuple[int, ...]) -> None:
        self.shape = shape

    def __array_ufunc__(
        self, ufunc: np.ufunc, method: str, a: _Array, factor: Any, **options: Any
    ) -> tuple[np.ufunc, int, bytes]:
        return _bound_loop(ufunc, a, factor)


@functools.lru_cache(maxsize=256)
def plan_for_vector(
    kind: str, size: int, dtype: np.dtype[Any], n: int | None, norm: str
) -> tuple[np.ufunc, int, bytes, tuple[int, ...], np.dtype[Any]]:
    """NumPy's ufunc, loop and factor for a vector, and the result's shape and dtype."""
    step = pass_along(kind, (size,), n, 0)
    shape, result = shape_after((size,), step), result_dtype(kind, dtype)
    transform = getattr(np.fft, kind)
    ufunc, number, factor = transform(np.empty(size, dtype), step.n, 0, norm, _Listener(shape))
    return ufunc, number, factor, shape, result


def run_pass(step: Pass, a: _Array, norm: str | None, out: _Array) -> None:
    """Transforms `a` into `out`, which is either `a` itself or apart from it."""
    is_shared = out.size >= MIN_SHARED_ELEMENTS and out.size > out.shape[step.axis]
    target = _SharedOutput(out, step.axis) if is_shared else out
    getattr(np.fft, step.kind)(a, step.n, step.axis, norm, target)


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
        return [] if n is True else [pass_along(kind, a.shape, n, axis)], norm

    return plan


def _over_axes(kind: str, usual_axes: Any) -> Callable[..., Any]:
    def plan(a: _Array, s: Any = None, axes: Any = usual_axes, norm: Any = None) -> Any:
        # NumPy warns of these, or refuses them.
        is_unusual = s is not None and (axes is None or any(n is None or n is True for n in s))
        return [] if is_unusual else passes_over(kind, a.shape, s, axes), norm

    return plan


def _threaded(name: str, plan: Callable[..., Any]) -> Callable[..., Any]:
    theirs: Callable[..., Any] = getattr(np.fft, name)
    # There the last bits depend on how a batch is cut, and `rfftn` has another order of passes.
    if np.__version__.startswith("2.1."):
        return theirs
    # NumPy words the error for a complex operand of `rfft`, and the warnings of a cast to float16.
    codes = "?fdg" + np.typecodes["AllInteger"] + ("" if name.startswith("rfft") else "FDG")

    @functools.wraps(theirs, updated=())
    def transform(*arguments: Any, **options: Any) -> Any:
        a = arguments[0] if arguments else None
        if type(a) is not np.ndarray or a.size < MIN_SHARED_ELEMENTS or a.dtype.char not in codes:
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
