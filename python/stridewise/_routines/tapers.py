"""The window functions of signal processing."""

import math

from .._core.array import ndarray
from .._core.creation import arange, zeros
from .._core.symbolic import as_number, is_same_shape
from .._core.ufuncs import cos
from .lengths import larger

__all__ = ["bartlett", "blackman", "hamming", "hanning"]


def _positions(count: int) -> ndarray:
    """Evenly spaced from -1 to 1, and exactly symmetric. A single point is the centre."""
    count = as_number(count)
    return arange(1 - count, count, 2) / larger(count - 1, 1)


def _cosine_sum(count: int, *weights: float) -> ndarray:
    phase = math.pi * _positions(count)
    total = zeros(phase.shape)
    for harmonic, weight in enumerate(weights):
        total = total + weight * cos(harmonic * phase)
    # The weights add up to 1, though not in floating point.
    return total.round() if is_same_shape(phase.shape, (1,)) else total


def bartlett(M: int) -> ndarray:
    """Return a triangle of `M` points.

    >>> sw.bartlett(5).tolist()
    [0.0, 0.5, 1.0, 0.5, 0.0]
    """
    return 1 - abs(_positions(M))


def blackman(M: int) -> ndarray:
    """Return the Blackman window of `M` points.

    >>> sw.blackman(5)[1:4].round(2).tolist()
    [0.34, 1.0, 0.34]
    """
    return _cosine_sum(M, 0.42, 0.5, 0.08)


def hamming(M: int) -> ndarray:
    """Return the Hamming window of `M` points.

    >>> sw.hamming(3).round(2).tolist()
    [0.08, 1.0, 0.08]
    """
    return _cosine_sum(M, 0.54, 0.46)


def hanning(M: int) -> ndarray:
    """Return the Hann window of `M` points.

    >>> sw.hanning(3).tolist()
    [0.0, 1.0, 0.0]
    """
    return _cosine_sum(M, 0.5, 0.5)
