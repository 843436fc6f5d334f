"""Operations of neural networks that NumPy lacks, with PyTorch's meaning."""

import operator
from collections.abc import Sequence
from typing import Any, SupportsIndex

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.resizable_out import deliver_resizing
from .._core.typing import ArrayLike

__all__ = ["adaptive_avg_pool2d", "adaptive_avg_pool3d", "index_select", "reflection_pad2d"]


def index_select(
    a: ArrayLike, axis: SupportsIndex, index: ArrayLike, out: ndarray | None = None
) -> ndarray:
    """The slices along `axis` that an int32 or int64 vector names, or one position.

    Unlike `take`, it keeps the number of axes and refuses negative positions. `out` has the dtype
    of `a`, and is resized if it is empty.

    >>> sw.index_select([[1, 2, 3], [4, 5, 6]], 1, [2, 0])
    array([[3, 1],
           [6, 4]])
    """
    is_empty_list = isinstance(index, list | tuple | range) and not index
    positions = asarray(index, "int64" if is_empty_list else None)
    result = _engine.nn.index_select(asarray(a), operator.index(axis), positions)
    return deliver_resizing(result, out, "no")


def reflection_pad2d(a: ArrayLike, padding: Sequence[SupportsIndex]) -> ndarray:
    """Mirror the last two axes of a 3-d or 4-d array by `(left, right, top, bottom)` elements.

    Each amount is smaller than the side that it extends; a negative one crops.

    >>> sw.reflection_pad2d([[[1, 2, 3], [4, 5, 6]]], (2, 0, 0, 1))
    array([[[3, 2, 1, 2, 3],
            [6, 5, 4, 5, 6],
            [3, 2, 1, 2, 3]]])
    """
    return _engine.nn.reflection_pad2d(asarray(a), padding)


def _pooled_size(a: ndarray, size: Any, sides: int) -> tuple[Any, ...]:
    """A length for each side. The engine refuses a wrong number of them, or of axes."""
    is_single = not hasattr(size, "__iter__") or getattr(size, "ndim", None) == 0
    lengths = (size,) * sides if is_single else tuple(size)
    kept = ((0,) * len(lengths) + a.shape)[a.ndim :]
    return tuple(old if new is None else new for new, old in zip(lengths, kept, strict=True))


def adaptive_avg_pool2d(
    a: ArrayLike, output_size: SupportsIndex | Sequence[SupportsIndex | None]
) -> ndarray:
    """Average evenly spread windows, so that the last two axes of 3 or 4 get `output_size`.

    An int serves both axes, and `None` keeps an axis's length.

    >>> sw.adaptive_avg_pool2d(sw.arange(8.0).reshape(1, 2, 4), (None, 2))
    array([[[0.5, 2.5],
            [4.5, 6.5]]])
    """
    a = asarray(a)
    return _engine.nn.adaptive_avg_pool2d(a, _pooled_size(a, output_size, 2))


def adaptive_avg_pool3d(
    a: ArrayLike, output_size: SupportsIndex | Sequence[SupportsIndex | None]
) -> ndarray:
    """As `adaptive_avg_pool2d`, for the last three axes of 4 or 5.

    >>> sw.adaptive_avg_pool3d(sw.arange(8.0).reshape(1, 2, 2, 2), 1)
    array([[[[3.5]]]])
    """
    a = asarray(a)
    return _engine.nn.adaptive_avg_pool3d(a, _pooled_size(a, output_size, 3))
