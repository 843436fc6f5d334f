"""Fourier transforms along one axis."""

import math
from functools import partial
from typing import Any

from ..._core import ufuncs
from ..._core.creation import arange
from .._model import forms
from .._model.choices import larger
from .._model.wire import FLOAT64, Length, Wire, apply, as_length, as_wire, cast, constant, current
from .complex_numbers import Complex, part_dtype
from .registry import lowers
from .slices import take_range
from .windows import pad

_FIRST_AXIS_INPUT = 20
#: Up to this many points, a matrix product beats the DFT of a length that is no power of two.
_MAX_POINTS_BY_PRODUCT = 1024


def _fitted(x: Wire, n: Length) -> Wire:
    """The rows of a matrix, cut or filled with zeros."""
    missing = 0 if x.shape[1] == n else larger(n - x.shape[1], 0)
    x = x if missing == 0 else pad(x, [(0, 0), (0, missing)], "constant", None)
    return forms.reshape(take_range(x, None, n, 1), [x.shape[0], n])


def _by_product(parts: list[Wire], n: int, count: int) -> Complex:
    angles = arange(n)[:, None] * arange(count) % n * (-2 * math.pi / n)

    def times(x: Wire, function: Any) -> Wire:
        weights = constant(function(angles), x.dtype)
        return apply("MatMul", x, weights, shape=[x.shape[0], count])

    real, imag = times(parts[0], ufuncs.cos), times(parts[0], ufuncs.sin)
    for x in parts[1:]:
        real, imag = real - times(x, ufuncs.sin), imag + times(x, ufuncs.cos)
    return Complex(real, imag)


def _transformed(parts: list[Wire], n: Length, is_half: bool) -> Complex:
    """The forward transform of each row."""
    count = as_length(as_wire(n) / 2 + 1) if is_half else n
    is_power_of_two = isinstance(n, int) and n & (n - 1) == 0
    is_short = isinstance(n, int) and n <= _MAX_POINTS_BY_PRODUCT
    if is_short and not is_power_of_two and not current().is_exact:
        return _by_product(parts, int(n), int(count))  # type: ignore[arg-type]
    # At other lengths, the runtime's float32 keeps only three or four digits.
    dtype = parts[0].dtype if is_power_of_two else FLOAT64
    signal = forms.stack([cast(x, dtype) for x in parts], 2)
    options: dict[str, Any] = {"onesided": int(is_half)}
    if current().opset < _FIRST_AXIS_INPUT:
        options["axis"] = 1  # Later, the default is the last axis before that of the parts.
    spectrum = apply("DFT", signal, shape=[signal.shape[0], count, 2], **options)
    return Complex(forms.gather(spectrum, 0, 2), forms.gather(spectrum, 1, 2))


def _whole_spectrum(parts: list[Wire], n: Length) -> list[Wire]:
    """A real signal's spectrum ends with the conjugates of its first half, backwards."""
    places = forms.positions_along(n)
    mirrored = apply("Min", places, n - places)
    signs = apply("Sign", n - places * 2) * apply("Sign", places)
    real, *imag = (
        forms.gather(_fitted(x, as_length(as_wire(n) / 2 + 1)), mirrored, 1) for x in parts
    )
    return [real, *(x * cast(signs, x.dtype) for x in imag)]


def _transform(kind: str, a: Any, n: Length, axis: int, norm: str | None, *, result: Any) -> Any:
    n, dtype, is_inverse = forms.as_position(n), part_dtype(result.dtype), kind.startswith("i")
    working = "float32" if dtype.itemsize == 2 else dtype
    order = [*(i for i in range(len(a.shape)) if i != axis), axis]
    given = [a.real, a.imag] if isinstance(a, Complex) else [a]
    rows = [forms.merge(forms.transpose(cast(x, working), order), 0, x.ndim - 1) for x in given]
    parts = _whole_spectrum(rows, n) if kind == "irfft" else [_fitted(x, n) for x in rows]
    # DFT's own inverse divides by `n` in float32. That of the conjugate is the conjugate.
    parts[1:] = [-x if is_inverse else x for x in parts[1:]]
    spectrum = _transformed(parts, n, kind == "rfft")
    spectrum = Complex(spectrum.real, -spectrum.imag) if is_inverse else spectrum

    def finished(x: Wire) -> Wire:
        if norm == "ortho" or (norm == "forward") != is_inverse:
            scale = cast(as_wire(n), x.dtype)
            x = x / (apply("Sqrt", scale) if norm == "ortho" else scale)
        x = forms.reshape(cast(x, dtype), [*(a.shape[i] for i in order[:-1]), x.shape[1]])
        return forms.transpose(x, map(order.index, range(x.ndim)))

    return finished(spectrum.real) if kind == "irfft" else spectrum.map(finished)


for _kind in ("fft", "ifft", "rfft", "irfft"):
    lowers(f"fft.{_kind}", with_result=True)(partial(_transform, _kind))
