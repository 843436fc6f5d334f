"""Functions that read and write by position. Each is one key."""

from typing import Any, overload

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import as_target, asanyarray, asarray, deliver
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import certainly
from ..._core.typing import ArrayLike
from ..._core.ufuncs import BY_NAME

__all__ = [
    "ix_",
    "nonzero",
    "put",
    "put_along_axis",
    "take",
    "take_along_axis",
    "where",
]

_ABSENT: Any = object()


class Indexer:
    """`a.oindex` or `a.vindex`."""

    __slots__ = ("_array", "_indexing")

    def __init__(self, array: ndarray, indexing: int) -> None:
        self._array = array
        self._indexing = indexing

    def __getitem__(self, key: Any) -> ndarray:
        return _engine.get_item(self._array, key, self._indexing)

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        _engine.set_item(self._array, key, value, self._indexing)


def _as_indices(indices: ArrayLike) -> ndarray:
    """An array keeps its dtype, and Python's own numbers become int64."""
    return asarray(indices) if hasattr(indices, "dtype") else asarray(indices, "int64")


@with_shortcut
def take(
    a: ArrayLike, indices: ArrayLike, axis: int | None = None, out: Any = None, mode: str = "raise"
) -> ndarray:
    """The elements at `indices` along `axis`, or of the flattened array.

    `mode` is "raise", "wrap" or "clip", for indices that are out of bounds.

    >>> sw.take([[1, 2], [3, 4]], [1, 5], axis=1, mode="clip")
    array([[2, 2],
           [4, 4]])
    """
    return deliver(_engine.routines.take(asanyarray(a), _as_indices(indices), axis, mode), out)


@with_shortcut
def put(a: ndarray, ind: ArrayLike, v: ArrayLike, mode: str = "raise") -> None:
    """Write `v`, repeated if it is too short, at the positions `ind` of the flattened array.

    >>> a = sw.zeros(4, int)
    >>> sw.put(a, [0, -1], [7, 8])
    >>> a
    array([7, 0, 0, 8])
    """
    target = as_target(a, "put")
    _engine.routines.put(target, _as_indices(ind), asarray(v, target.dtype), mode)


@with_shortcut
def take_along_axis(arr: ArrayLike, indices: ArrayLike, axis: int | None = -1) -> ndarray:
    """From each vector along `axis`, the elements that the matching vector of `indices` names.

    >>> sw.take_along_axis(sw.array([[1, 2], [3, 4]]), sw.array([[1], [0]]), axis=1)
    array([[2],
           [3]])
    """
    source = asanyarray(arr).ravel() if axis is None else asanyarray(arr)
    return _engine.routines.take_along(source, asarray(indices), axis or 0)


def put_along_axis(arr: ndarray, indices: ArrayLike, values: ArrayLike, axis: int | None) -> None:
    """Write `values` where `take_along_axis` would read.

    >>> a = sw.zeros((2, 2), int)
    >>> sw.put_along_axis(a, sw.array([[1], [0]]), 9, axis=1)
    >>> a.tolist()
    [[0, 9], [9, 0]]
    """
    _engine.routines.put_along(as_target(arr, "put_along_axis"), asarray(indices), values, axis)


def ix_(*args: ArrayLike) -> tuple[ndarray, ...]:
    """Index arrays that select the outer product of vectors of positions or bools.

    >>> sw.arange(9).reshape(3, 3)[sw.ix_([0, 2], [True, False, True])]
    array([[0, 2],
           [6, 8]])
    """
    grid = []
    for axis, given in enumerate(args):
        vector = asarray(given)
        if vector.ndim != 1:
            raise ValueError(f"ix_() takes vectors, not an array of shape {vector.shape}")
        if vector.dtype.kind == "b":
            (vector,) = nonzero(vector)
        elif not hasattr(given, "dtype") and certainly(vector.size == 0):
            vector = vector.astype("int64")
        grid.append(vector[(*[None] * axis, ..., *[None] * (len(args) - 1 - axis))])
    return tuple(grid)


@with_shortcut
def nonzero(a: ArrayLike) -> tuple[ndarray, ...]:
    """For each axis, the positions of the nonzero elements, in C order.

    >>> sw.nonzero([[0, 5], [7, 0]])
    (array([0, 1]), array([1, 0]))
    """
    return _engine.nonzero(a)


@overload
def where(condition: ArrayLike, /) -> tuple[ndarray, ...]: ...
@overload
def where(condition: ArrayLike, x: ArrayLike, y: ArrayLike, /) -> ndarray: ...
@with_shortcut
def where(condition: ArrayLike, x: ArrayLike = _ABSENT, y: ArrayLike = _ABSENT, /) -> Any:
    """`x` where `condition` is true and `y` elsewhere; without those, `nonzero(condition)`.

    >>> sw.where(sw.arange(3) > 0, 1.5, 0)
    array([0. , 1.5, 1.5])
    """
    if x is _ABSENT:
        return nonzero(condition)
    if y is _ABSENT:
        raise ValueError("either both or neither of x and y should be given")
    return BY_NAME["where"](condition, x, y, out=..., subok=False)
