"""The primitives that run on the pocketfft inside NumPy: Fourier transforms along one axis.

Each takes an array, the number of points `n` of the signal, an axis counted from the front, and
NumPy's `norm`. The input is cut or padded with zeros to fit `n`.
"""

from functools import partial
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.creation import empty
from .._core.foreign import to_numpy
from .fourier_passes import pass_along, shape_after
from .primitives import Primitive
from .threaded_fft import MIN_SHARED_ELEMENTS, plan_for_vector, result_dtype, run_pass

_PARAMETERS = (
    ("a", "array", False),
    ("n", "count", False),
    ("axis", "integer", False),
    ("norm", "other", False),
)


def _describe(kind: str, a: ndarray, n: int, axis: int) -> tuple[tuple[int, ...], Any, str]:
    """The shape, dtype and order of a primitive's result."""
    shape = shape_after(a.shape, pass_along(kind, a.shape, n, axis))
    return shape, result_dtype(kind, a.dtype), "F" if a.flags.fnc else "C"


def _transform(kind: str, a: ndarray, n: int, axis: int, norm: str) -> ndarray:
    if not a.size:  # NumPy's `irfft` would read an element that is not there.
        return _engine.zeros(*_describe(kind, a, n, axis))
    result = _engine.empty(*_describe(kind, a, n, axis))
    run_pass(pass_along(kind, a.shape, n, axis), to_numpy(a), norm, to_numpy(result))
    return result


def try_short_vector(kind: str, a: ndarray, n: Any, axis: Any, norm: str) -> ndarray | None:
    """The same for a vector so short that NumPy's checks would take longer than its loop."""
    is_plain = type(a) is ndarray and type(axis) is int and (n is None or type(n) is int)
    if not (is_plain and a.ndim == 1 and -1 <= axis <= 0 and 0 < a.size < MIN_SHARED_ELEMENTS):
        return None
    if a.dtype.char not in "fdFD":
        return None
    ufunc, number, factor, shape, dtype = plan_for_vector(kind, a.size, a.dtype, n, norm)
    result = empty(shape, dtype)
    return result if _engine.loops.map_lines(ufunc, number, a, factor, result) else None


def _infer(kind: str, a: ndarray, n: int, axis: int, norm: str) -> Any:
    return _engine.empty.infer(*_describe(kind, a, n, axis))  # type: ignore[attr-defined]


#: By the names that they have in a graph.
PRIMITIVES = {
    f"fft.{kind}": Primitive(
        f"fft.{kind}", _PARAMETERS, partial(_infer, kind), partial(_transform, kind)
    )
    for kind in ("fft", "ifft", "rfft", "irfft")
}
