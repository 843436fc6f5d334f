"""The transforms, each as passes along one axis."""

from collections.abc import Sequence
from typing import Any, TypeAlias

from .._core.array import ndarray
from .._core.conversion import asarray, deliver
from .._core.dtypes import is_bfloat16
from .._core.typing import ArrayLike
from .._core.ufuncs import conjugate
from .._interop.fourier_passes import Pass, pass_along, passes_over
from .._interop.pocketfft import PRIMITIVES, try_short_vector

__all__ = [
    "fft",
    "fft2",
    "fftn",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftn",
]

_Integers: TypeAlias = Sequence[int] | None

#: Each `norm`, and the one that scales the opposite direction as it scales this one.
_OPPOSITES = {"backward": "forward", "ortho": "ortho", "forward": "backward"}


def _checked(norm: str | None) -> str:
    if norm is not None and norm not in _OPPOSITES:
        raise ValueError(f'Invalid norm value {norm}; should be "backward", "ortho" or "forward".')
    return norm or "backward"


def _run(passes: list[Pass], a: ndarray, norm: str | None) -> ndarray:
    if is_bfloat16(a.dtype):
        a = a.astype("float32")
    for kind, n, axis in passes:
        a = PRIMITIVES[f"fft.{kind}"](a, n, axis, _checked(norm))
    return a


def _along(kind: str, given: ArrayLike, n: int | None, axis: int, norm: str | None) -> ndarray:
    a = asarray(given)
    result = try_short_vector(kind, a, n, axis, _checked(norm))
    return _run([pass_along(kind, a.shape, n, axis)], a, norm) if result is None else result


def _over(kind: str, given: ArrayLike, s: _Integers, axes: _Integers, norm: str | None) -> ndarray:
    a = asarray(given)
    return _run(passes_over(kind, a.shape, s, axes), a, norm)


def fft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None
) -> ndarray:
    """The spectrum along an axis, which is first cut or padded with zeros to `n` points.

    `norm` says which direction divides by `n`: "backward" or "forward". "ortho" shares it.

    >>> sw.fft.fft([1, 1])
    array([2.+0.j, 0.+0.j])
    """
    return deliver(_along("fft", a, n, axis, norm), out)


def ifft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None
) -> ndarray:
    """The inverse of `fft`.

    >>> sw.fft.ifft([2, 0])
    array([1.+0.j, 1.+0.j])
    """
    return deliver(_along("ifft", a, n, axis, norm), out)


def rfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None
) -> ndarray:
    """The first `n // 2 + 1` points of a real signal's spectrum, which imply the others.

    >>> sw.fft.rfft([1, 1, 1, 1])
    array([4.+0.j, 0.+0.j, 0.+0.j])
    """
    return deliver(_along("rfft", a, n, axis, norm), out)


def irfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None
) -> ndarray:
    """The inverse of `rfft`. A signal of odd length needs its `n`.

    >>> sw.fft.irfft([3, 0], 3)
    array([1., 1., 1.])
    """
    return deliver(_along("irfft", a, n, axis, norm), out)


def hfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None
) -> ndarray:
    """The real spectrum of a Hermitian signal, from its first half.

    >>> sw.fft.hfft([1, 1, 1])
    array([4., 0., 0., 0.])
    """
    return deliver(_along("irfft", conjugate(a), n, axis, _OPPOSITES[_checked(norm)]), out)


def ihfft(
    a: ArrayLike, n: int | None = None, axis: int = -1, norm: str | None = None, out: Any = None
) -> ndarray:
    """The inverse of `hfft`.

    >>> sw.fft.ihfft([4, 0, 0, 0]).real
    array([1., 1., 1.])
    """
    return deliver(conjugate(_along("rfft", a, n, axis, _OPPOSITES[_checked(norm)])), out)


def fft2(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = (-2, -1),
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """`fftn`, by default over the last two axes.

    >>> sw.fft.fft2([[1, 1]])
    array([[2.+0.j, 0.+0.j]])
    """
    return deliver(_over("fft", a, s, axes, norm), out)


def ifft2(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = (-2, -1),
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """The inverse of `fft2`.

    >>> sw.fft.ifft2([[2, 0]])
    array([[1.+0.j, 1.+0.j]])
    """
    return deliver(_over("ifft", a, s, axes, norm), out)


def rfft2(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = (-2, -1),
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """`rfftn`, by default over the last two axes.

    >>> sw.fft.rfft2([[1, 1, 1]])
    array([[3.+0.j, 0.+0.j]])
    """
    return deliver(_over("rfft", a, s, axes, norm), out)


def irfft2(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = (-2, -1),
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """The inverse of `rfft2`.

    >>> sw.fft.irfft2([[2, 0]])
    array([[1., 1.]])
    """
    return deliver(_over("irfft", a, s, axes, norm), out)


def fftn(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """The spectrum over several axes, by default all, which are first brought to the lengths `s`.

    >>> sw.fft.fftn([[1], [1]], axes=[0]).ravel()
    array([2.+0.j, 0.+0.j])
    """
    return deliver(_over("fft", a, s, axes, norm), out)


def ifftn(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """The inverse of `fftn`.

    >>> sw.fft.ifftn([[[2, 0]]])
    array([[[1.+0.j, 1.+0.j]]])
    """
    return deliver(_over("ifft", a, s, axes, norm), out)


def rfftn(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """`rfft` along the last of the axes, and `fft` along the others.

    >>> sw.fft.rfftn([[[1, 1, 1]]])
    array([[[3.+0.j, 0.+0.j]]])
    """
    return deliver(_over("rfft", a, s, axes, norm), out)


def irfftn(
    a: ArrayLike,
    s: _Integers = None,
    axes: _Integers = None,
    norm: str | None = None,
    out: Any = None,
) -> ndarray:
    """The inverse of `rfftn`.

    >>> sw.fft.irfftn([[[2, 0]]])
    array([[[1., 1.]]])
    """
    return deliver(_over("irfft", a, s, axes, norm), out)
