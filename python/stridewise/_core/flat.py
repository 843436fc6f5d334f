"""An array's elements by their position in C order, whatever its strides."""

from collections.abc import Iterator
from itertools import chain
from typing import Any

import numpy as np

from .. import _engine
from .array import ndarray
from .conversion import asarray
from .creation import arange
from .keys import NUMPY, normalize_key
from .symbolic import Symbolic, certainly, shapes_differ
from .typing import ArrayLike
from .warnings import warn

__all__ = ["flatiter"]


def _unravel(positions: Any, shape: tuple[int, ...]) -> tuple[Any, ...]:
    """Floor division leaves the sign with the first index, so negative positions work too."""
    key = []
    for length in shape[:0:-1]:
        positions, index = divmod(positions, length)
        key.append(index)
    return (positions, *key[::-1])


def flat_key(a: ndarray, positions: int | ndarray) -> tuple[ndarray, tuple[Any, ...]]:
    """A view of `a`, and the key for it that selects the flat `positions`."""
    if a.ndim == 1:
        return a, (positions,)
    if _engine.reshapes_as_view(a, -1, "C"):
        return _engine.reshape(a, -1, "C"), (positions,)
    _engine.plan(a.size, positions, NUMPY)  # An error names the user's own number.
    if isinstance(positions, ndarray):
        positions = positions.astype("int64", copy=False)
    return a, _unravel(positions, a.shape)


def slice_positions(key: slice, length: int) -> ndarray:
    """The positions that a slice selects."""
    if any(isinstance(each, Symbolic) for each in (length, key.start, key.stop, key.step)):
        return arange(length)[key]
    return arange(*key.indices(length))


def repeated_to(values: ndarray, count: int) -> ndarray:
    """The flattened values, cut or repeated to broadcast to `count`."""
    values = values.ravel()
    if values.size == 1:
        return values
    return (
        values[:count] if certainly(values.size >= count) else values[arange(count) % values.size]
    )


def _elements_of(a: ndarray) -> Iterator[ndarray]:
    items: Iterator[ndarray] = iter([] if a.size == 0 else [a if a.ndim else a[()]])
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
        return _unravel(self.index, shape) if shape and self.base.size else (0,) * len(shape)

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
        view, full_key = flat_key(self.base, self._positions(key))
        return view[full_key]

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
        if isinstance(positions, ndarray):
            positions = positions.ravel()[: 0 if values.size == 0 else None]
            values = repeated_to(values, positions.size)
        view, full_key = flat_key(self.base, positions)
        view[full_key] = values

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
