"""Fourier transforms, determinants and Einstein's sums."""

from collections.abc import Callable
from typing import Any

from ... import fft, linalg
from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.symbolic import certainly
from ..._routines.manipulation.joining import stack
from ..._routines.products.einsum import einsum


def _wide(x: ndarray) -> ndarray:
    return x.astype("float32") if x.itemsize == 2 else x


def dft(
    x: ndarray,
    length: ndarray | None = None,
    along: ndarray | None = None,
    *,
    axis: int = -2,
    inverse: int = 0,
    onesided: int = 0,
) -> Any:
    """The last axis holds the real part, and the imaginary one if there is any."""
    axis = normalize_axis(axis if along is None else along.item(), x.ndim)
    parts = _wide(x)
    signal = parts[..., 0] + 1j * parts[..., 1] if certainly(x.shape[-1] == 2) else parts[..., 0]
    n = None if length is None else length.item()
    if inverse and onesided:
        return fft.irfft(signal, n, axis)[..., None].astype(x.dtype)
    y = (fft.ifft if inverse else fft.fft)(signal, n, axis)
    y = y[(*[slice(None)] * axis, slice(y.shape[axis] // 2 + 1))] if onesided else y
    return stack([y.real, y.imag], -1).astype(x.dtype)


OPERATORS: dict[str, Callable[..., Any]] = {
    "DFT": dft,
    "Det": lambda x: linalg.det(_wide(x)).astype(x.dtype),
    "Einsum": lambda *inputs, equation: einsum(equation, *inputs),
}
