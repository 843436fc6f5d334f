"""Turns any key into the plain items that the engine's planner reads."""

import operator
from typing import Any

from .. import _engine
from ..exceptions import NoDataError
from .array import ndarray
from .foreign import is_numpy_scalar
from .scalars import integer
from .symbolic import Symbolic, WeakInteger, certainly
from .typing import ShapeLike

__all__ = ["normalize_index"]

# The engine's kinds of indexing.
NUMPY, OUTER, POINTWISE = range(3)

_LARGEST = 2**63 - 1
_VALID = (
    "only integers, slices (`:`), ellipsis (`...`), newaxis (`None`) and integer or boolean arrays "
    "are valid indices"
)


def _is_unknown_integer(value: Any) -> bool:
    if isinstance(value, ndarray):
        return isinstance(value, Symbolic) and value.ndim == 0 and value.dtype.kind in "iu"
    return isinstance(value, WeakInteger)


def _bound(value: Any) -> Any:
    """A slice's bound. One that 64 bits cannot hold means the same as the nearest that they can."""
    if value is None:
        return None
    if type(value) is not int and _is_unknown_integer(value):
        return value
    try:
        return max(-_LARGEST, min(operator.index(value), _LARGEST))
    except NoDataError:
        raise
    except TypeError as error:
        raise TypeError(
            f"slice indices must be integers or None or have an __index__ method, not {value!r}"
        ) from error


def _position(value: int) -> int | ndarray:
    if -_LARGEST - 1 <= value <= _LARGEST:
        return value
    if 0 < value < 2**64:
        return _engine.to_array(value, "uint64")  # The planner will name the axis that it misses.
    raise IndexError(f"index {value} is out of bounds for any axis")


def _index_array(item: Any) -> ndarray:
    try:
        if isinstance(item, range):
            return _engine.arange(item.start, item.stop, item.step, None)
        a = _engine.to_array(item, None)
    except (TypeError, OverflowError) as error:
        raise IndexError(f"{_VALID}, not this {type(item).__name__}: {error}") from None
    if a.dtype.kind in "biu" or hasattr(item, "dtype"):
        return a
    if certainly(a.size == 0):
        return _engine.empty(a.shape, "int64", "C")
    raise IndexError(f"{_VALID}, not this {type(item).__name__} of {a.dtype}")


def _normalize_item(item: Any) -> Any:
    if type(item) is list or isinstance(item, bool):
        return _index_array(item)
    if item is None or item is Ellipsis or isinstance(item, WeakInteger):
        return item
    if isinstance(item, slice):
        return slice(_bound(item.start), _bound(item.stop), _bound(item.step))
    # An array has `__index__` too, but even a 0-d one is an index array, and so gives a copy.
    is_array = hasattr(item, "ndim") and not isinstance(item, integer)
    if hasattr(item, "__index__") and (not is_array or is_numpy_scalar(item)):
        try:
            if getattr(item, "dtype", None) != "bool":
                return _position(operator.index(item))
        except TypeError:
            pass
    return _index_array(item)


def normalize_key(key: Any) -> tuple[Any, ...]:
    """The key as a tuple of ints or lengths, slices of those, Ellipsis, None and arrays."""
    if isinstance(key, tuple):
        try:
            return tuple(map(_normalize_item, key))
        except TypeError:
            # As in NumPy, an item that is no index is reported before a slice's bad bound.
            for item in key:
                if not isinstance(item, slice):
                    _normalize_item(item)
            raise
    return (_normalize_item(key),)


def normalize_index(key: Any, shape: ShapeLike) -> tuple[Any, ...]:
    """The key as a tuple without Ellipsis that covers every axis and selects the same result.

    Lists and foreign arrays become arrays. A key that does not fit `shape` raises as indexing does.

    >>> sw.normalize_index((..., None, 1), (2, 3))
    (slice(None, None, None), None, 1)

    An Ellipsis that stands for no axis still moves the axes of the index arrays around it to the
    front. A leading `True` does the same, and takes its place.

    >>> sw.normalize_index((slice(None), [0], ..., [1]), (2, 3, 4))
    (True, slice(None, None, None), array([0]), array([1]))
    """
    items = normalize_key(key)
    placed = zip((*items, ...), _engine.plan(shape, items, NUMPY)[1], strict=True)
    expanded = tuple(
        each
        for item, (_, count, _, _) in placed
        for each in ([slice(None)] * count if item is Ellipsis else [item])
    )

    def joint_axes(items: tuple[Any, ...]) -> list[tuple[int, int]]:
        placed = zip(items, _engine.plan(shape, items, NUMPY)[1][:-1], strict=True)
        return [where[2:] for item, where in placed if isinstance(item, ndarray) and where[3]]

    return expanded if joint_axes(expanded) == joint_axes(items) else (True, *expanded)
