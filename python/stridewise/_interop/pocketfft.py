"""The primitives that run on the pocketfft inside NumPy: Fourier transforms along one axis.

Each takes an array, the number of points `n` of the signal, an axis counted from the front, and
NumPy's `norm`. The input is cut or padded with zeros to fit `n`.
"""

from collections.abc import Callable
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.foreign import to_numpy
from .fourier_passes import pass_along, shape_after
from .primitives import primitive_of
from .threaded_fft import result_dtype, run_pass

#: By the names that they have in a graph, and that their rules in `_meta` have.
PRIMITIVES: dict[str, Callable[..., Any]] = {}
_primitive = primitive_of("fft", PRIMITIVES)


def describe(kind: str, a: ndarray, n: int, axis: int) -> tuple[tuple[int, ...], Any, str]:
    """The shape, dtype and order of a primitive's result."""
    shape = shape_after(a.shape, pass_along(kind, a.shape, n, axis))
    return shape, result_dtype(kind, a.dtype), "F" if a.flags.fnc else "C"


def _transform(kind: str, a: ndarray, n: int, axis: int, norm: str) -> ndarray:
    if not a.size:  # NumPy's `irfft` would read an element that is not there.
        return _engine.zeros(*describe(kind, a, n, axis))
    result = _engine.empty(*describe(kind, a, n, axis))
    run_pass(pass_along(kind, a.shape, n, axis), to_numpy(a), norm, to_numpy(result))
    return result


@_primitive
def fft(a: ndarray, n: int, axis: int, norm: str) -> ndarray:
    """The spectrum, of `n` points."""
    return _transform("fft", a, n, axis, norm)


@_primitive
def ifft(a: ndarray, n: int, axis: int, norm: str) -> ndarray:
    """The signal of a whole spectrum."""
    return _transform("ifft", a, n, axis, norm)


@_primitive
def rfft(a: ndarray, n: int, axis: int, norm: str) -> ndarray:
    """The first `n // 2 + 1` points of a real signal's spectrum."""
    return _transform("rfft", a, n, axis, norm)


@_primitive
def irfft(a: ndarray, n: int, axis: int, norm: str) -> ndarray:
    """The real signal of such a half."""
    return _transform("irfft", a, n, axis, norm)
