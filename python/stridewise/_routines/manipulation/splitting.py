"""Cutting an array into views."""

from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asanyarray
from ..._core.symbolic import as_number
from ..._core.typing import ArrayLike
from .shapes import moveaxis

__all__ = ["array_split", "dsplit", "hsplit", "split", "unstack", "vsplit"]


def slice_axis(a: ndarray, axis: int, start: Any, stop: Any) -> ndarray:
    """View `start:stop` of one axis, which is counted from the front."""
    return a[(slice(None),) * axis + (slice(start, stop),)]


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[ndarray, ...]:
    """Split an array into its slices along an axis.

    >>> sw.unstack(sw.asarray([[1, 2], [3, 4]]), axis=1)
    (array([1, 3]), array([2, 4]))
    """
    x = asanyarray(x)
    if x.ndim == 0:
        raise ValueError("a zero-dimensional array cannot be unstacked")
    return tuple(moveaxis(x, axis, 0))


def _split(a: ndarray, cuts: Any, axis: int, *, evenly: bool) -> list[ndarray]:
    cuts = as_number(cuts)
    if hasattr(cuts, "__len__") and getattr(cuts, "ndim", 1) > 0:
        return list(_engine.routines.split_at(a, cuts, axis))
    return list(_engine.routines.split_into(a, cuts, axis, evenly))


def array_split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: int = 0) -> list[ndarray]:
    """Split an array at positions, or into a number of views of nearly equal length.

    >>> sw.array_split(sw.arange(5), 2)
    [array([0, 1, 2]), array([3, 4])]
    """
    return _split(asanyarray(ary), indices_or_sections, axis, evenly=False)


def split(ary: ArrayLike, indices_or_sections: ArrayLike, axis: int = 0) -> list[ndarray]:
    """Split an array at positions, or into a number of views of equal length.

    >>> sw.split(sw.arange(5), [1, 3])
    [array([0]), array([1, 2]), array([3, 4])]
    """
    return _split(asanyarray(ary), indices_or_sections, axis, evenly=True)


def _with_axes(ary: ArrayLike, ndim: int, name: str) -> ndarray:
    a = asanyarray(ary)
    if a.ndim < ndim:
        raise ValueError(f"{name} needs {ndim} or more dimensions, but got shape {a.shape}")
    return a


def vsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    """Split along the first axis.

    >>> sw.vsplit(sw.eye(2), 2)
    [array([[1., 0.]]), array([[0., 1.]])]
    """
    return split(_with_axes(ary, 2, "vsplit"), indices_or_sections, 0)


def hsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    """Split along the second axis, or a vector along its only one.

    >>> sw.hsplit(sw.asarray([[1, 2, 3]]), [1])
    [array([[1]]), array([[2, 3]])]
    """
    a = _with_axes(ary, 1, "hsplit")
    return split(a, indices_or_sections, min(a.ndim - 1, 1))


def dsplit(ary: ArrayLike, indices_or_sections: ArrayLike) -> list[ndarray]:
    """Split along the third axis.

    >>> [part.shape for part in sw.dsplit(sw.ones((4, 5, 2)), 2)]
    [(4, 5, 1), (4, 5, 1)]
    """
    return split(_with_axes(ary, 3, "dsplit"), indices_or_sections, 2)
