"""A list of arrays that a loop can grow, and that a traced position can index."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any

from .. import _engine
from .._core import dtypes
from .._core.array import ndarray
from .._core.axes import normalize_axis
from .._core.scalar_base import AnyScalar
from .._core.symbolic import Symbolic
from .._core.typing import ArrayLike
from .._meta import lengths
from .._meta.array import MetaNumber, array_of
from .._meta.dim import fresh, leaf
from .._meta.dispatch import as_array, as_count, infer
from .._meta.recording import record, record_all, value_of
from .._meta.scope import PARAMETERS, Cell, Value, current, inside, leaves_of
from ..exceptions import NoDataError

__all__ = ["TensorArray"]

PARAMETERS.update(
    list_new=("*elements",),
    list_set=("items", "position", "value"),
    list_get=("items", "position"),
    list_slice=("items", "key"),
    list_length=("items",),
    list_stack=("items", "axis"),
    list_concat=("items", "axis"),
)

#: Stands for a length that differs between the elements of a list.
VARYING = leaf("?")
#: The dtype of a list that has had no element yet. Only its identity tells it from float64.
UNTYPED = dtypes.dtype("float64", metadata={"is_untyped": True})


def _check_fits(new: Any, old: Any) -> None:
    if (new.dtype, new.ndim) != (old.dtype, old.ndim):
        raise TypeError(
            f"a TensorArray of {old.ndim}-dimensional arrays of {old.dtype} cannot hold a "
            f"{new.ndim}-dimensional one of {new.dtype}"
        )


def list_holding(*parts: Value, is_kept: Callable[[Any], bool] = lambda _: True) -> Value:
    """A new value for a list of such arrays, or of such lists' elements."""
    typed = [each for each in parts if each.dtype is not UNTYPED]
    if not typed:
        return Value((), UNTYPED, is_list=True)
    for each in typed[1:]:
        _check_fits(each, typed[0])
    shape = tuple(
        first if is_kept(first) and all(lengths.is_equal(first, n) for n in others) else VARYING
        for first, *others in zip(*(each.shape for each in typed), strict=True)
    )
    for each in parts:
        if each.dtype is UNTYPED:
            each.shape, each.dtype = shape, typed[0].dtype
    return Value(shape, typed[0].dtype, is_list=True)


def _frozen(a: ndarray) -> ndarray:
    _engine.set_writable(a, False)
    return a


class TensorArray:
    """A list of arrays of one dtype and number of axes, which works eagerly, on meta and traced.

    It stores copies, and gives them out read-only. Writing at its length appends.

    >>> rows = sw.TensorArray([sw.arange(2)])
    >>> rows.append([5, 6])
    >>> rows[2] = rows[-1] * 2
    >>> rows[1:].stack()
    array([[ 5,  6],
           [10, 12]])
    """

    __slots__ = ("_cell", "_elements", "_scope", "_type")
    __module__ = "stridewise"

    def __init__(self, arrays: Iterable[ArrayLike] = ()) -> None:
        # While its length and every position are known it is a plain list, and a graph has no
        # trace of it. After that, a cell holds it.
        self._elements: list[ndarray] = []
        self._cell: Cell | None = None
        self._scope = current()
        self._type: Value
        for each in arrays:
            self.append(each)

    @classmethod
    def _of(cls, value: Value) -> TensorArray:
        result = cls()
        result._cell = Cell(value)
        return result

    @classmethod
    def _like(cls, value: Value, arrays: Iterable[ArrayLike]) -> TensorArray:
        """One that knows the type of its elements even if it has none."""
        result = cls(arrays)
        result._type = value
        return result

    def _copy(self) -> TensorArray:
        result = TensorArray() if self._cell is None else TensorArray._of(self._cell.load())
        result._elements = self._elements[:]
        if hasattr(self, "_type"):
            result._type = self._type
        return result

    def _read(self) -> Value:
        if self._cell is not None:
            return self._cell.load()
        elements = tuple(map(value_of, self._elements))
        value = list_holding(*elements)
        if not elements and hasattr(self, "_type"):
            value.shape = tuple(n if isinstance(n, int) else VARYING for n in self._type.shape)
            value.dtype = self._type.dtype
        record_all("list_new", elements, (value,))
        return value

    def _read_typed(self) -> Value:
        value = self._read()
        if value.dtype is UNTYPED:
            raise IndexError("the TensorArray is empty: append an array before reading any")
        return value

    def _is_plain(self, *positions: Any) -> bool:
        return self._cell is None and not any(isinstance(p, Symbolic) for p in leaves_of(positions))

    def _store(self, position: Any, array: ArrayLike) -> None:
        scope = current()
        is_scalar = isinstance(array, AnyScalar) and self._elements and scope is self._scope
        if is_scalar and position is None and type(array) is type(self._elements[-1]):
            return self._elements.append(array)  # It needs no check or copy.
        given = as_array(array)
        is_conditional = scope is not self._scope and scope.parent is not None
        if self._is_plain(position) and not is_conditional:
            count = len(self._elements)
            place = count if position is None else position
            if not -count <= place <= count:
                raise IndexError(f"cannot write at {place} of a TensorArray of length {count}")
            if count:
                _check_fits(given, self._elements[0])
            place = place + count if place < 0 else place
            is_fixed = isinstance(given, AnyScalar) and not isinstance(given, Symbolic)
            kept = given if is_fixed else _frozen(_engine.astype(given, given.dtype, "C"))
            self._elements[place : place + 1] = [kept]
            return None
        if self._cell is None:
            is_near = self._scope.is_open and self._scope.root is scope.root
            with inside(self._scope if is_near else scope.root):
                self._cell, self._elements = Cell(self._read()), []
        old, element = self._cell.value, value_of(given)
        new = list_holding(old, element)
        record_all("list_set", (old, position, element), (new,))
        return self._cell.store(new)

    def append(self, array: ArrayLike) -> None:
        """Add a copy of an array at the end.

        >>> items = sw.TensorArray()
        >>> items.append([1, 2])
        >>> items[0]
        array([1, 2])
        """
        self._store(None, array)

    def __setitem__(self, position: Any, array: ArrayLike) -> None:
        self._store(as_count(position), array)

    def __getitem__(self, key: Any) -> Any:
        if isinstance(key, slice):
            return self._slice(slice(*(b if b is None else as_count(b) for b in leaves_of([key]))))
        position = as_count(key)
        if self._is_plain(position):
            count = len(self._elements)
            if not -count <= position < count:
                raise IndexError(
                    f"index {position} is out of bounds for a TensorArray of length {count}"
                )
            return self._elements[position][()]
        items = self._read_typed()
        shape = self._element_shape(items)
        return _frozen(array_of(record("list_get", (items, position), shape, items.dtype)))[()]

    @staticmethod
    def _element_shape(items: Value) -> tuple[Any, ...]:
        return tuple(fresh() if n is VARYING else n for n in items.shape)

    def _slice(self, key: slice) -> TensorArray:
        result = TensorArray()
        if self._is_plain(key):
            result._elements = self._elements[key]
        elif (items := self._read()).dtype is not UNTYPED:
            result._cell = Cell(list_holding(items))
            record_all("list_slice", (items, key), (result._cell.value,))
        return result

    @property
    def length(self) -> Any:
        """The number of arrays. Unlike `len`, it may be traced."""
        if self._cell is None:
            return len(self._elements)
        count = record("list_length", (self._cell.value,), (), dtypes.as_dtype("int64"))
        return array_of(count, cls=MetaNumber)

    def __len__(self) -> int:
        if self._cell is not None:
            raise NoDataError("len() needs an int, but this length depends on values: use .length")
        return len(self._elements)

    def __iter__(self) -> Iterator[ndarray]:
        return map(self.__getitem__, range(len(self)))

    def __repr__(self) -> str:
        shown = [a[...] for a in self._elements] if self._cell is None else self._cell.value
        return f"TensorArray({shown})"

    def stack(self, axis: int = 0) -> ndarray:
        """The arrays, which must have one shape, joined along a new axis.

        >>> sw.TensorArray([[1, 2], [3, 4]]).stack(axis=1).tolist()
        [[1, 3], [2, 4]]
        """
        if self._cell is None or self._cell.value.dtype is UNTYPED:
            return _engine.joining.stack(self._elements, axis, None)
        items = self._cell.value
        axis = normalize_axis(axis, items.ndim + 1)
        shape = self._element_shape(items)
        shape = (*shape[:axis], fresh(), *shape[axis:])
        return array_of(record("list_stack", (items, axis), shape, items.dtype))

    def concat(self, axis: int = 0) -> ndarray:
        """The arrays joined along an axis that they have.

        >>> sw.TensorArray([[1, 2], [3]]).concat()
        array([1, 2, 3])
        """
        if self._cell is None or self._cell.value.dtype is UNTYPED:
            return _engine.joining.concatenate(self._elements, axis, None)
        items = self._cell.value
        infer(_engine.joining.concatenate, [array_of(items)], axis, None)
        axis = normalize_axis(axis, items.ndim)
        shape = self._element_shape(items)
        shape = (*shape[:axis], fresh(), *shape[axis + 1 :])
        return array_of(record("list_concat", (items, axis), shape, items.dtype))
