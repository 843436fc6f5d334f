"""An array's elements by their position in C order, whatever its strides."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from .. import _engine
from .array import ndarray
from .conversion import asarray
from .creation import arange
from .keys import normalize_key
from .symbolic import Symbolic, certainly, shapes_differ
from .typing import ArrayLike
from .warnings import warn

__all__ = ["flatiter"]


def slice_positions(key: slice, length: int) -> ndarray:
    """The positions that a slice selects."""
    if any(isinstance(each, Symbolic) for each in (length, key.start, key.stop, key.step)):
        return arange(length)[key]
    return arange(*key.indices(length))


def _elements_of(a: ndarray) -> Iterator[ndarray]:
    items: Iterator[ndarray] = iter([] if certainly(a.size == 0) else [a if a.ndim else a[()]])
    for _ in a.shape:
        items = chain.from_iterable(items)
    return items


def _only_item(key: Any) -> Any:
    """The integer, slice or array that a key of `flat` holds. Lists follow NumPy's odd rules."""
    if isinstance(key, list) and key:
        key = asarray(key)
        if key.dtype.kind == "b":
            raise IndexError(
                "boolean indices for iterators are not supported as a list: use an array"
            )
        if key.dtype.kind == "f":
            warn(
                "Invalid non-array indices for iterator objects are deprecated", DeprecationWarning
            )
            key = key.astype("int64")
    item, *others = normalize_key(key) or (Ellipsis,)
    if others:
        raise IndexError(
            "too many indices for flat iterator: flat iterator is 1-dimensional, "
            f"but {len(others) + 1} were indexed"
        )
    if item is None:
        raise IndexError(
            "only integers, slices (`:`), ellipsis (`...`) and integer or boolean arrays "
            "are valid indices of flat, not None"
        )
    return slice(None) if item is Ellipsis else item


def _one_element(scalar: Any, target: ndarray) -> ndarray:
    """A scalar that is stored at one position must fit. NumPy makes a ValueError of that here."""
    try:
        return asarray([scalar], target.dtype)[0]
    except OverflowError as error:
        raise ValueError(str(error)) from None


class flatiter(_engine.Flat):
    """`a.flat`: iterates over the elements in C order, and indexes them as a vector.

    >>> a = sw.arange(4).reshape(2, 2).T
    >>> a.flat[1:3] = 9
    >>> a.flat[:], a.flat[-1]
    (array([0, 9, 9, 3]), sw.int64(3))
    """

    __slots__ = ("_elements",)
    __module__ = "stridewise"

    @property
    def coords(self) -> tuple[int, ...]:
        """The full index of the next element."""
        shape = self.base.shape
        if not shape or certainly(self.base.size == 0):
            return (0,) * len(shape)
        rest, inner = self.index, []
        for length in shape[:0:-1]:
            rest, index = divmod(rest, length)
            inner.append(index)
        return (rest, *inner[::-1])

    def __len__(self) -> int:
        return self.base.size

    def _next_element(self) -> ndarray:
        """The base class steps through a plain array itself, and calls this for the others."""
        if not hasattr(self, "_elements"):
            self._elements = _elements_of(self.base)
        element = next(self._elements)
        self.index += 1
        return element

    def _positions(self, key: Any) -> int | ndarray:
        if type(key) is int:
            return key
        item = _only_item(key)
        if isinstance(item, slice):
            return slice_positions(item, self.base.size)
        if isinstance(item, ndarray) and item.dtype.kind == "b":
            if item.ndim == 0:
                warn("a 0-dimensional boolean index into flat is deprecated", DeprecationWarning)
                return 0 if item else arange(0)
            if shapes_differ(item.shape, (self.base.size,)):
                raise IndexError(
                    f"boolean index did not match indexed flat iterator: its shape is "
                    f"{item.shape}, and there are {self.base.size} elements"
                )
            return item.nonzero()[0]
        return item  # type: ignore[no-any-return]

    def _select(self, key: Any) -> ndarray:
        """`self[key]`, unless that is one element of a plain array."""
        return _engine.routines.get_flat(self.base, self._positions(key))

    def __setitem__(self, key: Any, value: ArrayLike) -> None:
        if isinstance(key, tuple) and not key:
            raise IndexError(
                "Assigning to a flat iterator with a 0-D index is refused: use flat[...]"
            )
        positions = self._positions(key)
        if isinstance(value, np.generic) and not isinstance(positions, ndarray):
            values = _one_element(value, self.base)
        else:
            values = asarray(value, self.base.dtype)
        if isinstance(positions, ndarray) and positions.dtype.kind in "iu":
            _engine.routines.put(self.base, positions, values, "raise")
        else:
            _engine.routines.set_flat(self.base, positions, values)

    def copy(self, /) -> ndarray:
        """The elements as a new vector.

        >>> sw.ones((1, 2)).flat.copy()
        array([1., 1.])
        """
        return self.base.flatten()

    def __array__(self, /, dtype: Any = None, copy: bool | None = None) -> Any:
        return self.base.ravel().__array__(dtype, copy)

    def __eq__(self, other: Any) -> Any:
        return self.base.ravel() == other

    def __ne__(self, other: Any) -> Any:
        return self.base.ravel() != other

    def __lt__(self, other: Any) -> Any:
        return self.base.ravel() < other

    def __le__(self, other: Any) -> Any:
        return self.base.ravel() <= other

    def __gt__(self, other: Any) -> Any:
        return self.base.ravel() > other

    def __ge__(self, other: Any) -> Any:
        return self.base.ravel() >= other
