"""Sliding dot products of two vectors."""

from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, as_number
from ..._core.typing import ArrayLike
from ..manipulation.joining import with_leading_axes
from ..products.matmul import conjugated

__all__ = ["convolve", "correlate"]

_MODES = ("valid", "same", "full")


def _mode_number(mode: str | int) -> int:
    mode = as_number(mode)
    if isinstance(mode, str) and mode in _MODES:
        return _MODES.index(mode)
    if not isinstance(mode, str | int):
        raise TypeError(f"mode must be a string, not {type(mode).__name__}")
    if isinstance(mode, str) or not 0 <= mode < len(_MODES):
        raise ValueError(f"mode must be one of 'valid', 'same' or 'full', not {mode!r}")
    return mode


def correlate(a: ArrayLike, v: ArrayLike, mode: str | int = "valid") -> ndarray:
    """Return the dot products of `a` with the conjugate of `v`, as `v` slides along it.

    `mode` keeps the shifts at which they overlap wholly ("valid"), at all ("full"), or as many as
    the longer vector has elements ("same").

    >>> sw.correlate([1, 2, 3], [1, 10]).tolist()
    [21, 32]
    """
    return _engine.linalg.correlate(asarray(a), asarray(v), _mode_number(mode))


@with_shortcut
def convolve(a: ArrayLike, v: ArrayLike, mode: str | int = "full") -> ndarray:
    """Return the convolution of two vectors. `mode` is that of `correlate`.

    >>> sw.convolve([1, 2, 3], [1, 10]).tolist()
    [1, 12, 23, 30]
    """
    a, v = with_leading_axes(a, 1), with_leading_axes(v, 1)
    is_swapped: Any = v.shape[0] > a.shape[0]
    if isinstance(is_swapped, Symbolic):
        from ..._graph.control import cond

        return cond(is_swapped, lambda: _slide(v, a, mode), lambda: _slide(a, v, mode))  # type: ignore[no-any-return]
    return _slide(v, a, mode) if is_swapped else _slide(a, v, mode)


def _slide(longer: ndarray, shorter: ndarray, mode: str | int) -> ndarray:
    return _engine.linalg.correlate(longer, conjugated(shorter[::-1]), _mode_number(mode))
