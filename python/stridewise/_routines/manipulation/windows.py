"""Views whose elements overlap."""

import math
from collections.abc import Sequence

from ... import _engine
from ..._core.arguments import as_optional_tuple, as_tuple
from ..._core.array import ndarray
from ..._core.conversion import asarray, writable_view
from ..._core.typing import ArrayLike, AxesLike, ShapeLike

__all__ = ["as_strided", "sliding_window_view"]


def _in_place(x: ArrayLike) -> ndarray:
    """The caller's strides and writes are meant for an array's own memory, not for a copy."""
    return asarray(writable_view(x) if getattr(x, "strides", ()) else x)


def as_strided(
    x: ArrayLike,
    shape: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
    subok: bool = False,
    writeable: bool = True,
) -> ndarray:
    """View an array's memory with any shape and byte strides.

    Unlike NumPy's, it raises ValueError if the view would reach outside that memory.

    >>> sw.as_strided(sw.arange(4), (3, 2), (8, 8)).tolist()
    [[0, 1], [1, 2], [2, 3]]
    """
    a = _in_place(x)
    lengths = a.shape if shape is None else as_tuple(tuple(shape))
    if strides is None and a.flags.c_contiguous:
        strides = [a.itemsize * math.prod(lengths[axis + 1 :]) for axis in range(len(lengths))]
    view = _engine.as_strided(a, lengths, a.strides if strides is None else tuple(strides))
    if not writeable:
        view.flags.writeable = False
    if not subok or not isinstance(x, ndarray) or type(x) is ndarray or x.ndim == 0:
        return view
    result = _engine.construct(type(x), view)
    result.__array_finalize__(x)
    return result


def sliding_window_view(
    x: ArrayLike,
    window_shape: ShapeLike,
    axis: AxesLike | None = None,
    *,
    subok: bool = False,
    writeable: bool = False,
) -> ndarray:
    """View every window of a shape. The window's axes come last.

    >>> sw.sliding_window_view(sw.arange(4), 3).tolist()
    [[0, 1, 2], [1, 2, 3]]
    """
    a = x if subok and isinstance(x, ndarray) else (_in_place if writeable else asarray)(x)
    window, axes = as_tuple(window_shape), as_optional_tuple(axis)
    return _engine.routines.sliding_window_view(a, window, axes, writeable)
