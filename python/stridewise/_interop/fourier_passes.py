"""What each of NumPy's transforms consists of: passes along one axis each, in NumPy's order."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from .._core.axes import normalize_axis
from .._core.symbolic import as_length, certainly
from .._core.warnings import warn


class Pass(NamedTuple):
    """One call of `fft`, `ifft`, `rfft` or `irfft`."""

    kind: str
    n: int  #: The number of points of the signal, to which the input is cut or padded.
    axis: int  #: Counted from the front.


def shape_after(shape: tuple[int, ...], step: Pass) -> tuple[int, ...]:
    """The shape of a pass's result."""
    length = step.n // 2 + 1 if step.kind == "rfft" else step.n
    return (*shape[: step.axis], length, *shape[step.axis + 1 :])


def pass_along(kind: str, shape: tuple[int, ...], n: Any, axis: Any) -> Pass:
    """The pass of a transform along one axis, from the arguments of NumPy's function."""
    axis = normalize_axis(axis, len(shape))
    if n is None:
        n = 2 * (shape[axis] - 1) if kind == "irfft" else shape[axis]
    n = as_length(n)
    if certainly(n < 1):
        raise ValueError(f"Invalid number of FFT data points ({n}) specified.")
    return Pass(kind, n, axis)


def _lengths_and_axes(
    kind: str, shape: tuple[int, ...], s: Any, axes: Any
) -> list[tuple[Any, int]]:
    if axes is None:
        if s is not None:
            warn("`axes` should not be `None` if `s` is not `None`", DeprecationWarning)
        axes = range(-len(shape if s is None else s), 0)
    axes = [normalize_axis(axis, len(shape)) for axis in axes]
    if s is None:
        s = [shape[axis] for axis in axes]
        if kind == "irfft" and axes:
            s[-1] = 2 * (s[-1] - 1)
        return list(zip(s, axes, strict=True))
    if len(s) != len(axes):
        raise ValueError("Shape and axes have different lengths.")
    if any(n is None for n in s):
        warn("Passing an array containing `None` values to `s` is deprecated", DeprecationWarning)
    return [(shape[i] if certainly(n == -1) else n, i) for n, i in zip(s, axes, strict=True)]


def passes_over(
    kind: str, shape: tuple[int, ...], s: Sequence[Any] | None, axes: Sequence[int] | None
) -> list[Pass]:
    """The passes of a transform over several axes. `kind` is that along the last of them."""
    given = _lengths_and_axes(kind, shape, s, axes)
    if not given and kind in ("rfft", "irfft"):
        raise IndexError("a transform of real numbers needs at least one axis")
    others = [(kind.replace("r", ""), *each) for each in given[:-1]]
    last = [(kind, *each) for each in given[-1:]]
    passes = []
    for name, n, axis in others + last if kind == "irfft" else last + others[::-1]:
        passes.append(pass_along(name, shape, n, axis))
        shape = shape_after(shape, passes[-1])
    return passes
