"""Ranges and lists whose length is traced.

Such a list stays the same Python object, under all its names. A `Run` in it stands for any number
of items, so `append`, `extend` and `+` need no help.
"""

from __future__ import annotations

import operator
from collections.abc import Callable, Sequence
from typing import Any, NoReturn

import numpy as np

from .. import _engine
from .._core.array import ndarray
from .._core.creation import arange
from .._core.dtypes import as_dtype
from .._core.symbolic import Symbolic
from .._graph.control import cond, while_loop
from .._graph.leaves import Leaf, kind_of
from .._graph.regions import common_type
from .._graph.tensor_array import VARYING, TensorArray
from .._meta.array import MetaArray, MetaNumber, array_of
from .._meta.dim import Dim
from .._meta.dispatch import as_array
from .._meta.recording import record, record_all, value_of
from .._meta.scope import UNTRACED, Cell, Value, current, inside
from ..exceptions import NoDataError
from .aliases import HasCell
from .context import context
from .numbers import largest, weakened


class Opaque:
    """It stands for something that only rewritten code can use, so all else must fail loudly."""

    refusal: str
    __array_ufunc__ = None

    def _refuse(self, *arguments: Any, **options: Any) -> NoReturn:
        raise NoDataError(self.refusal)

    __eq__ = __ne__ = __lt__ = __le__ = __gt__ = __ge__ = __hash__ = __bool__ = _refuse
    __iter__ = __len__ = __contains__ = __array__ = __index__ = __float__ = __format__ = _refuse


class Indexed(Opaque):
    """A sequence whose length is traced, such as `range(n)` or `zip(x, y)`."""

    refusal = (
        "this sequence has a traced length: use it in a `for` statement or a list comprehension, "
        "or use arrays"
    )

    def __init__(
        self, length: Any, at: Callable[[Any], Any], array: Callable[[], Any] | None = None
    ) -> None:
        self.length, self.at = length, at
        self.as_array = array or self._refuse
        #: A loop's body may lengthen or shorten the list that it goes over.
        self.length_now: Callable[[], Any] = lambda: length

    def fold(self, combine: Callable[[Any, Any], Any], start: Any, first: int = 0) -> Any:
        def step(i: Any, total: Any) -> tuple[Any, Any]:
            return i + 1, combine(total, self.at(i))

        return while_loop(lambda i, total: i < self.length, step, (first, start))[1]


class Once(Indexed):
    """One that stands for an iterator, of which a second loop would get only the rest."""

    is_used = False

    def use(self) -> None:
        if self.is_used:
            raise NoDataError(
                "this iterator has a traced length, and has been used before: call zip, enumerate "
                "or reversed anew for each loop"
            )
        self.is_used = True


def traced_range(*bounds: Any) -> Indexed:
    for bound in bounds:
        if (like := type_of(bound).value).dtype.kind not in "iub" or like.ndim:
            raise TypeError(f"range() takes integers, not {bound!r}")
    given = [weakened(n) if isinstance(n, ndarray) else n for n in bounds]
    start, stop, step = (0, *given, 1) if len(given) == 1 else (*given, 1)[:3]
    if type(step) is int and step == 0:
        raise ValueError("range() arg 3 must not be zero")
    count = stop - start if type(step) is int and step == 1 else -((start - stop) // step)
    return Indexed(
        largest(count, 0),
        lambda i: i if len(given) == 1 else start + i * step,
        lambda: arange(start, stop, step),
    )


def type_of(given: Any) -> Leaf:
    """That of an array, a number or a row of them. Nothing is recorded."""
    with inside(UNTRACED):
        a = as_array(given)
        known = None if isinstance(a, Symbolic) else a
        return Leaf(Value(a.shape, a.dtype, constant=known), kind_of(given))


def is_array_like(given: Any) -> bool:
    is_number = type(given) in (bool, float, complex) or (type(given) is int and abs(given) < 2**63)
    if is_number or isinstance(given, Symbolic | ndarray):
        return True
    is_numpys = type(given) is np.ndarray or isinstance(given, np.generic)
    return is_numpys and given.dtype.kind in "biufc"


class Run(Opaque, HasCell):
    """Items of a list. `source` is a `TensorArray`, or an array whose rows they are."""

    refusal = (
        "this list has a traced length: it takes append, extend, pop, len, indexing, `for`, `in` "
        "and NumPy's functions, so make it an array with np.array(...) for anything else"
    )

    def __init__(self, source: TensorArray | ndarray, item: Item) -> None:
        self._source, self.item = source, item
        self._stacked: Value | None = None
        self.cell = Cell(item.leaf.value)
        context().has_runs = True

    @property
    def source(self) -> Any:
        self.cell.load()
        return self._source

    @property
    def length(self) -> Any:
        return self.source.shape[0] if isinstance(self.source, ndarray) else self.source.length

    def at(self, position: Any) -> Any:
        if self.item.is_row:
            raise NoDataError(
                "a traced loop keeps the tuples and lists in this list as rows of an array: "
                "read them from np.array(...) of it"
            )
        found = self.source[position]
        return found._weakened() if self.item.leaf.kind is MetaNumber else found

    def sliced(self, key: slice) -> Run:
        part = Run(self.source[key], self.item)
        context().aliases.link(part.cell, context().aliases.origins_of(self))
        return part

    def stacked(self) -> Any:
        items = self.source
        if isinstance(items, ndarray):
            return items.copy()
        if self._stacked is None or not current().sees(self._stacked):
            like = items._read()
            shape = (0, *(0 if n is VARYING else n for n in like.shape))
            empty = array_of(record("zeros", (shape, like.dtype, "C"), shape, like.dtype))
            self._stacked = value_of(cond(items.length > 0, items.stack, lambda: empty))
        return array_of(self._stacked)


class Item:
    """The type of a list's items."""

    def __init__(self, leaf: Leaf, is_row: bool = False) -> None:
        self.leaf, self.is_row = leaf, is_row

    @staticmethod
    def of(items: Sequence[Any], known: Item | None = None) -> Item | None:
        """The type that holds all these and the known one. Raises TypeError if there is none."""
        for each in items:
            new = each.item if isinstance(each, Run) else Item._of_one(each)
            common = common_type((known or new).leaf, new.leaf)
            if known is None:
                known = new
            elif common is None or known.is_row != new.is_row:
                raise TypeError(f"items of both {known.leaf.value} and {new.leaf.value}")
            elif common != (known.leaf.value.dtype, known.leaf.kind):
                known = Item(Leaf(Value(known.leaf.value.shape, common[0]), common[1]), new.is_row)
        return known

    @staticmethod
    def _of_one(given: Any) -> Item:
        is_row = type(given) in (tuple, list) and all(map(is_array_like, given))
        if not is_row and not is_array_like(given):
            raise TypeError(f"a {type(given).__name__} among its items")
        return Item(type_of(given), is_row)

    def no_items(self) -> TensorArray:
        like = self.leaf.value
        shape = tuple(n if current().knows(n) else VARYING for n in like.shape)
        value = Value(shape, like.dtype, is_list=True)
        record_all("list_new", (), (value,))
        return TensorArray._of(value)

    def collect(self, items: Sequence[Any]) -> TensorArray:
        dtype = self.leaf.value.dtype
        first = items[0].source if items and isinstance(items[0], Run) else None
        if isinstance(first, TensorArray) and first._read().dtype == dtype:
            found, items = TensorArray._of(first._read()), items[1:]
        else:
            found = self.no_items()

        def append(_: Any, item: Any) -> None:
            found.append(as_array(item).astype(dtype, copy=False))

        for each in items:
            if isinstance(each, Run):
                Indexed(each.length, each.source.__getitem__).fold(append, None)
            else:
                append(None, each)
        return found


def has_run(given: Any) -> bool:
    return isinstance(given, list) and context().has_runs and Run in map(type, given)


def as_run(items: Sequence[Any]) -> Run:
    """All the items of a list or tuple."""
    if len(items) == 1 and isinstance(items[0], Run):
        return items[0]
    try:
        item = Item.of(items)
    except TypeError as error:
        raise NoDataError(
            f"a list with a traced length or position holds numbers or arrays of one dtype and "
            f"number of axes, but this one has {error}"
        ) from None
    if item is None:
        raise IndexError("list index out of range")
    if item.leaf.kind is not MetaArray and not has_run(items):
        run = Run(_traced(_engine.to_array(list(items), item.leaf.value.dtype)), item)
    else:
        run = Run(item.collect(items), item)
    aliases = context().aliases
    aliases.link(run.cell, frozenset().union(*map(aliases.origins_of, items)))
    return run


def _traced(a: ndarray) -> ndarray:
    return array_of(value_of(a))


def length_of(items: list[Any]) -> Any:
    runs = [each for each in items if isinstance(each, Run)]
    count = len(items) - len(runs)
    for run in runs:
        count = run.length if type(count) is int and count == 0 else count + run.length
    return count


def numbers_of(a: MetaArray) -> Any:
    """`a.tolist()`."""
    if a.ndim == 0:
        return weakened(a)
    if not isinstance(a.shape[0], Dim):
        return [numbers_of(a[i]) for i in range(a.shape[0])]  # type: ignore[arg-type]
    if a.ndim > 1:
        raise NoDataError(f"tolist() of shape {a.shape} cannot be traced: keep it as an array")
    dtype = as_dtype(type(a.dtype.type(0).item()))
    return [Run(a.astype(dtype), Item(Leaf(Value((), dtype), MetaNumber)))]


def has_traced_length(given: Any) -> bool:
    if isinstance(given, MetaArray):
        return given.ndim > 0 and isinstance(given.shape[0], Dim)
    if isinstance(given, TensorArray):
        return given._cell is not None
    return isinstance(given, Indexed) or has_run(given)


def _indexed_list(items: Any) -> Indexed:
    """As in Python, each trip sees what the list holds by then."""
    first, run = list(items), as_run(items)

    def at(position: Any) -> Any:
        is_same = len(items) == len(first) and all(map(operator.is_, items, first))
        return (run if is_same else as_run(items)).at(position)

    found = Indexed(run.length if has_run(items) else len(items), at, run.stacked)
    found.length_now = lambda: length_of(items)
    return found


def indexed(given: Any) -> Indexed:
    """Any sequence, for traced positions."""
    if isinstance(given, Once):
        given.use()
    if isinstance(given, Indexed):
        return given
    if isinstance(given, range):
        return traced_range(given.start, given.stop, given.step)
    if isinstance(given, TensorArray):
        return Indexed(given.length, given.__getitem__)
    if isinstance(given, list | tuple):
        return _indexed_list(given)
    if not is_array_like(given) or not getattr(given, "ndim", 0):
        raise NoDataError(
            f"a traced loop cannot take items from a {type(given).__name__}: use an array or list"
        )
    a = as_array(given)
    return Indexed(a.shape[0], a.__getitem__)
