"""Sorting and selection along an axis. NaN comes last, in a descending order too."""

import operator
from collections.abc import Sequence
from typing import Literal, NamedTuple, SupportsIndex

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import as_length
from ..._core.typing import ArrayLike
from ..indexing.taking import take_along_axis

__all__ = ["argpartition", "argsort", "lexsort", "partition", "sort", "sort_complex", "top_k"]


class TopKResult(NamedTuple):
    values: ndarray
    indices: ndarray


def along_axis(
    a: ArrayLike, axis: SupportsIndex | None, *, min_ndim: int = 0
) -> tuple[ndarray, int]:
    """Return an array and its axis, flattened if there is no axis or it has too few."""
    x = asarray(a)
    if axis is None or x.ndim < min_ndim:
        x = x.reshape(-1)
    return x, 0 if axis is None else operator.index(axis)


def _check_no_fields(order: object) -> None:
    if order is not None:
        raise ValueError(f"cannot sort by the fields {order!r}: the array has none")


def _check_sort_options(kind: str | None, order: None, stable: bool | None) -> None:
    _check_no_fields(order)
    if kind is None:
        return
    if stable is not None:
        raise ValueError("give either kind or stable, not both")
    if not isinstance(kind, str):
        raise TypeError(f"sort kind must be a string, not {type(kind).__name__}")
    # NumPy, too, reads only the first letter.
    if kind[:1].lower() not in ("q", "h", "m", "s"):
        raise ValueError(
            f"sort kind must be 'quicksort', 'heapsort', 'mergesort' or 'stable', not {kind!r}"
        )


def _check_partition_options(kind: str, order: None) -> None:
    _check_no_fields(order)
    if kind != "introselect":
        raise ValueError(f"select kind must be 'introselect', not {kind!r}")


@with_shortcut
def sort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> ndarray:
    """Return a sorted copy. The sort is stable, whatever `kind` and `stable` say.

    >>> sw.sort([3, 1, 2])
    array([1, 2, 3])
    >>> sw.sort([1.0, float("nan"), 2.0], descending=True)
    array([ 2.,  1., nan])
    """
    _check_sort_options(kind, order, stable)
    return _engine.sorting.sort(*along_axis(a, axis), bool(descending))


@with_shortcut
def argsort(
    a: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str | None = None,
    order: None = None,
    *,
    stable: bool | None = None,
    descending: bool | None = False,
) -> ndarray:
    """Return the indices that sort an array. Equal elements always keep their order.

    >>> sw.argsort([30, 10, 30, 20])
    array([1, 3, 0, 2])
    """
    _check_sort_options(kind, order, stable)
    return _engine.sorting.argsort(*along_axis(a, axis, min_ndim=1), bool(descending))


def sort_complex(a: ArrayLike) -> ndarray:
    """Sort along the last axis, and return complex numbers.

    >>> sw.sort_complex([2, 1 + 1j, 1])
    array([1.+0.j, 1.+1.j, 2.+0.j])
    """
    result = sort(a)
    if result.dtype.kind == "c":
        return result
    is_narrow = result.dtype.kind in "iu" and result.itemsize <= 2
    return result.astype("complex64" if is_narrow else "complex128")


def partition(
    a: ArrayLike,
    kth: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str = "introselect",
    order: None = None,
) -> ndarray:
    """Return a copy with each `kth` element in its sorted place, and none greater before it.

    >>> int(sw.partition([7, 1, 9, 4, 3], 2)[2])
    4
    """
    _check_partition_options(kind, order)
    a, axis = along_axis(a, axis)
    return _engine.sorting.partition(a, asarray(kth), axis)


def argpartition(
    a: ArrayLike,
    kth: ArrayLike,
    axis: SupportsIndex | None = -1,
    kind: str = "introselect",
    order: None = None,
) -> ndarray:
    """Return the indices that partition an array around each `kth` element.

    >>> int(sw.argpartition([7, 1, 9, 4, 3], 2)[2])
    3
    """
    _check_partition_options(kind, order)
    a, axis = along_axis(a, axis, min_ndim=1)
    return _engine.sorting.argpartition(a, asarray(kth), axis)


def top_k(
    a: ArrayLike,
    k: SupportsIndex,
    /,
    *,
    axis: SupportsIndex | None = -1,
    mode: Literal["largest", "smallest"] = "largest",
) -> TopKResult:
    """Return the `k` largest or smallest values along an axis, best first, and their indices.

    Of equal values the earlier wins, and NaN loses in both modes.

    >>> sw.top_k([5, 9, 1, 9], 3)
    TopKResult(values=array([9, 9, 5]), indices=array([1, 3, 0]))
    """
    if mode not in ("largest", "smallest"):
        raise ValueError(f"mode must be 'largest' or 'smallest', not {mode!r}")
    a, axis = along_axis(a, axis)
    indices = _engine.sorting.argtop_k(a, as_length(k), axis, mode == "largest")
    return TopKResult(take_along_axis(a, indices, axis), indices)


@with_shortcut
def lexsort(keys: ArrayLike | Sequence[ArrayLike], axis: SupportsIndex = -1) -> ndarray:
    """Return the indices that sort by the last key, with ties broken by the keys before it.

    >>> sw.lexsort(([9, 4, 0, 4], [1, 2, 1, 0]))
    array([3, 2, 0, 1])
    """
    columns = list(map(asarray, keys if isinstance(keys, Sequence) else asarray(keys)))
    return _engine.routines.lexsort(columns, axis)
