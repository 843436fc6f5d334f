"""Sliding dot products of two vectors."""

from typing import Any

import stridewise as sw

from . import _engine
from ._conversion import asarray
from ._matmul import conjugated
from ._ndarray import ndarray
from ._symbolic import Symbolic
from ._typing import ArrayLike

__all__ = ["convolve", "correlate"]

_MODES = ("valid", "same", "full")


def _mode_number(mode: str | int) -> int:
    if not isinstance(mode, str | int):
        raise TypeError(f"mode must be a string, not {type(mode).__name__}")
    if mode not in (*_MODES, *range(len(_MODES))):
        raise ValueError(f"mode must be one of 'valid', 'same' or 'full', not {mode!r}")
    return _MODES.index(mode) if isinstance(mode, str) else mode


def correlate(a: ArrayLike, v: ArrayLike, mode: str | int = "valid") -> ndarray:
    """Return the dot products of `a` with the conjugate of `v`, as `v` slides along it.

    `mode` keeps the shifts at which they overlap wholly ("valid"), at all ("full"), or as many as
    the longer vector has elements ("same").

    >>> sw.correlate([1, 2, 3], [1, 10]).tolist()
    [21, 32]
    """
    return _engine.linalg.correlate(asarray(a), asarray(v), _mode_number(mode))


def convolve(a: ArrayLike, v: ArrayLike, mode: str | int = "full") -> ndarray:
    """Return the convolution of two vectors. `mode` is that of `correlate`.

    >>> sw.convolve([1, 2, 3], [1, 10]).tolist()
    [1, 12, 23, 30]
    """
    a, v = (x if x.ndim else x[None] for x in (asarray(a), asarray(v)))

    def slide(longer: ndarray, shorter: ndarray) -> ndarray:
        return correlate(longer, conjugated(shorter[::-1]), mode)

    is_swapped: Any = v.shape[0] > a.shape[0]
    if isinstance(is_swapped, Symbolic):
        return sw.cond(is_swapped, lambda: slide(v, a), lambda: slide(a, v))  # type: ignore[no-any-return]
    return slide(v, a) if is_swapped else slide(a, v)
