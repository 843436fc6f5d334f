"""Joining arrays along an old or a new axis."""

from collections.abc import Callable, Sequence
from typing import Any

from ... import _engine
from ..._core.arguments import MAX_NDIM, as_common_arrays, check_cast
from ..._core.array import OneOrMore, ndarray
from ..._core.conversion import asanyarray, asarray, deliver
from ..._core.dtypes import as_dtype, can_cast, result_type
from ..._core.foreign import warn_of_lost_imaginary_parts
from ..._core.shortcut import with_shortcut
from ..._core.typing import ArrayLike, DTypeLike
from .shapes import ravel

__all__ = [
    "atleast_1d",
    "atleast_2d",
    "atleast_3d",
    "block",
    "column_stack",
    "concat",
    "concatenate",
    "dstack",
    "hstack",
    "stack",
    "vstack",
]

_Arrays = Sequence[ArrayLike] | ndarray


def _as_list(arrays: _Arrays) -> list[ArrayLike]:
    if not hasattr(arrays, "__getitem__") or isinstance(arrays, dict):
        raise TypeError(f"arrays to join must be a sequence, not {type(arrays).__name__}")
    return list(arrays)


def _join(
    primitive: Callable[[list[ArrayLike], int, DTypeLike], ndarray],
    parts: list[ArrayLike],
    axis: int,
    out: ndarray | None,
    dtype: DTypeLike,
    casting: str,
) -> ndarray:
    if out is not None:
        if dtype is not None:
            raise TypeError("arrays are joined with `out` or with `dtype`, but both were given")
        dtype = asarray(out).dtype
    if dtype is None and casting == "same_kind":
        return primitive(parts, axis, None)
    arrays = [asarray(part) for part in parts]
    for source in dict.fromkeys(a.dtype for a in arrays):
        target = result_type(*arrays) if dtype is None else as_dtype(dtype)
        if not can_cast(source, target, casting):
            primitive(arrays, axis, None)  # As in NumPy, a fault in the shapes is reported first.
            check_cast(source, target, casting)
        if source.kind == "c" and target.kind not in "cb":
            warn_of_lost_imaginary_parts()
    return deliver(primitive(arrays, axis, dtype), out)


@with_shortcut
def concatenate(
    arrays: _Arrays,
    /,
    axis: int | None = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike = None,
    casting: str = "same_kind",
) -> ndarray:
    """Join arrays along an existing axis, or flattened if `axis` is None.

    >>> sw.concatenate([[1, 2], [3]])
    array([1, 2, 3])
    """
    if axis is None:
        arrays, axis = [ravel(part) for part in as_common_arrays(_as_list(arrays))], 0
    return _join(_engine.joining.concatenate, _as_list(arrays), axis, out, dtype, casting)


concat = concatenate


@with_shortcut
def stack(
    arrays: _Arrays,
    axis: int = 0,
    out: ndarray | None = None,
    *,
    dtype: DTypeLike = None,
    casting: str = "same_kind",
) -> ndarray:
    """Join arrays of one shape along a new axis.

    >>> sw.stack([[1, 2], [3, 4]], axis=1).tolist()
    [[1, 3], [2, 4]]
    """
    return _join(_engine.joining.stack, _as_list(arrays), axis, out, dtype, casting)


def with_leading_axes(a: ArrayLike, ndim: int) -> ndarray:
    """Put axes of length 1 in front of an array until it has `ndim` axes."""
    given = asanyarray(a)
    return given if given.ndim >= ndim else given[(None,) * (ndim - given.ndim)]


def _as_volume(a: ArrayLike) -> ndarray:
    given = with_leading_axes(a, 2)
    return given[..., None] if given.ndim == 2 else given


def atleast_1d(*arys: ArrayLike) -> OneOrMore:
    """View each input with one axis or more. Several inputs give a tuple.

    >>> sw.atleast_1d(5)
    array([5])
    """
    return with_leading_axes(arys[0], 1) if len(arys) == 1 else tuple(map(atleast_1d, arys))


def atleast_2d(*arys: ArrayLike) -> OneOrMore:
    """View each input with two axes or more. Several inputs give a tuple.

    >>> sw.atleast_2d([1, 2])
    array([[1, 2]])
    """
    return with_leading_axes(arys[0], 2) if len(arys) == 1 else tuple(map(atleast_2d, arys))


def atleast_3d(*arys: ArrayLike) -> OneOrMore:
    """View each input with three axes or more. Several inputs give a tuple.

    >>> sw.atleast_3d([1, 2]).shape
    (1, 2, 1)
    """
    return _as_volume(arys[0]) if len(arys) == 1 else tuple(map(_as_volume, arys))


def vstack(tup: _Arrays, *, dtype: DTypeLike = None, casting: str = "same_kind") -> ndarray:
    """Join arrays along the first axis, with vectors as rows.

    >>> sw.vstack([[1, 2], [3, 4]]).tolist()
    [[1, 2], [3, 4]]
    """
    parts = [with_leading_axes(a, 2) for a in _as_list(tup)]
    return concatenate(parts, dtype=dtype, casting=casting)


def hstack(tup: _Arrays, *, dtype: DTypeLike = None, casting: str = "same_kind") -> ndarray:
    """Join arrays along the second axis, or vectors end to end.

    >>> sw.hstack([[1, 2], 3])
    array([1, 2, 3])
    """
    parts = [with_leading_axes(a, 1) for a in _as_list(tup)]
    axis = 1 if parts and parts[0].ndim > 1 else 0
    return concatenate(parts, axis, dtype=dtype, casting=casting)


def dstack(tup: _Arrays) -> ndarray:
    """Join arrays along the third axis, as the channels of an image.

    >>> sw.dstack([sw.ones((4, 5))] * 3).shape
    (4, 5, 3)
    """
    return concatenate([_as_volume(a) for a in _as_list(tup)], 2)


def _as_columns(a: ArrayLike) -> ndarray:
    """View a number or a vector as a column, and leave other arrays as they are."""
    given = with_leading_axes(a, 1)
    return given[:, None] if given.ndim == 1 else given


def column_stack(tup: _Arrays) -> ndarray:
    """Join arrays along the second axis, with vectors as columns.

    >>> sw.column_stack([[1, 2], [3, 4]]).tolist()
    [[1, 3], [2, 4]]
    """
    return concatenate([_as_columns(a) for a in _as_list(tup)], 1)


def block(arrays: Any) -> ndarray:
    """Assemble an array from nested lists of blocks. The innermost lists join the last axis.

    >>> sw.block([[sw.eye(2, dtype=int), sw.full((2, 1), 7)], [8, 8, 9]]).tolist()
    [[1, 0, 7], [0, 1, 7], [8, 8, 9]]
    """
    depth, first = 0, arrays
    while isinstance(first, list) and first:
        depth, first = depth + 1, first[0]
        if depth > MAX_NDIM:
            raise ValueError(f"lists of blocks are nested more than {MAX_NDIM} levels deep")
    return _assemble(arrays, depth, depth) if depth else _assemble(arrays, 0, 0).copy("K")


def _assemble(blocks: Any, levels_left: int, depth: int) -> ndarray:
    if isinstance(blocks, tuple):
        raise TypeError("blocks are arranged with lists, not tuples")
    if isinstance(blocks, list) and not blocks:
        raise ValueError("a list of blocks cannot be empty")
    if isinstance(blocks, list) != (levels_left > 0):
        raise ValueError(f"list depths are mismatched: not every block is {depth} lists deep")
    if levels_left == 0:
        return with_leading_axes(blocks, depth)
    parts = [_assemble(inner, levels_left - 1, depth) for inner in blocks]
    ndim = max(part.ndim for part in parts)
    return concatenate([with_leading_axes(part, ndim) for part in parts], -levels_left)
