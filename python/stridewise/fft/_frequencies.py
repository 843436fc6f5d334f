"""Which frequency each point of a spectrum stands for."""

from typing import Any

from .._core.arguments import as_tuple
from .._core.array import ndarray
from .._core.axes import normalize_axis
from .._core.conversion import asarray
from .._core.creation import arange
from .._core.symbolic import as_length, certainly
from .._core.typing import ArrayLike, AxesLike
from .._routines.manipulation.rearranging import roll

__all__ = ["fftfreq", "fftshift", "ifftshift", "rfftfreq"]


def _count(n: Any) -> int:
    try:
        count = as_length(n)
    except TypeError:
        raise ValueError(f"n should be an integer, not {n!r}") from None
    if certainly(count < 0):
        raise ValueError(f"a signal cannot have {count} points")
    return count


def fftfreq(n: int, d: ArrayLike = 1.0, device: str | None = None) -> ndarray:
    """The frequencies of `fft`'s points, for `n` samples that lie `d` apart.

    >>> sw.fft.fftfreq(4, 0.5)
    array([ 0. ,  0.5, -1. , -0.5])
    """
    count = _count(n)
    spacing: float = 1.0 / (n * d)
    return ifftshift(arange(count, device=device) - count // 2) * spacing


def rfftfreq(n: int, d: ArrayLike = 1.0, device: str | None = None) -> ndarray:
    """The frequencies of `rfft`'s points, for `n` samples that lie `d` apart.

    >>> sw.fft.rfftfreq(4, 0.5)
    array([0. , 0.5, 1. ])
    """
    count = _count(n)
    spacing: float = 1.0 / (n * d)
    return arange(count // 2 + 1, device=device) * spacing


def _rolled_by_half(x: ArrayLike, axes: AxesLike | None, sign: int) -> ndarray:
    a = asarray(x)
    given = range(a.ndim) if axes is None else as_tuple(axes)
    along = tuple(normalize_axis(axis, a.ndim) for axis in given)
    return roll(a, [sign * (a.shape[axis] // 2) for axis in along], along) if along else a.copy()


def fftshift(x: ArrayLike, axes: AxesLike | None = None) -> ndarray:
    """Move the frequency 0 to the middle of a spectrum.

    >>> sw.fft.fftshift([0, 1, 2, -2, -1])
    array([-2, -1,  0,  1,  2])
    """
    return _rolled_by_half(x, axes, 1)


def ifftshift(x: ArrayLike, axes: AxesLike | None = None) -> ndarray:
    """Undo `fftshift`.

    >>> sw.fft.ifftshift([-2, -1, 0, 1, 2])
    array([ 0,  1,  2, -2, -1])
    """
    return _rolled_by_half(x, axes, -1)
