"""Fourier transforms along one axis."""

from __future__ import annotations

from ..._core.array import ndarray
from ..._interop.pocketfft import describe
from ..array import Spec, dense
from ..dispatch import Count, as_count, lengths_of, pure_rule


def _declare(kind: str) -> None:
    @pure_rule(f"fft.{kind}", n=as_count)
    def transform(a: ndarray, n: Count, axis: int, norm: str) -> Spec:
        return dense(*describe(kind, a, lengths_of((n,))[0], axis))


for _kind in ("fft", "ifft", "rfft", "irfft"):
    _declare(_kind)
