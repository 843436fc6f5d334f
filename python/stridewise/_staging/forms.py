"""How a variable crosses the edge of a staged statement.

Its *form* holds for all the values that it may have there. The form says which parts stay plain
Python, and turns the others into the leaves of a graph and back.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from .._core.symbolic import Symbolic
from .._graph.leaves import Leaf, leaf_of
from .._graph.places import ABSENT
from .._graph.regions import cast_like, common_type
from .._graph.tensor_array import TensorArray
from .._meta import lengths
from .._meta.dim import Dim
from .._meta.recording import record
from .._meta.scope import Cell, current
from .aliases import cell_of
from .context import context
from .optionals import Maybe
from .sequences import Indexed, Item, Run, has_run, is_array_like, type_of


class MismatchError(Exception):
    """No form holds for two values. The message says what they are."""


class Packed(NamedTuple):
    leaf: Leaf
    sources: tuple[Any, ...] = ()  #: The user's objects of which it is a copy.


class Form:
    """The form of a variable without a value."""

    def widened(self, value: Any) -> Form:
        """Itself, if it holds for the value too."""
        return self if value is ABSENT else self._widened(value)

    def _widened(self, value: Any) -> Form:
        if isinstance(value, Maybe):
            return Optional(self.widened(value.value))
        if _keys_of(value) is not None and not has_run(value):
            children = tuple(map(self.widened, _items_of(value)))
            return Container(value, children)
        is_traced = isinstance(value, Symbolic | Indexed | TensorArray) or has_run(value)
        return _expanded(value) if is_traced else Same(value)

    def pack(self, value: Any) -> Iterator[Packed]:
        """Its leaves. Without a value, any of the right types serve, since Python would raise."""
        return iter(())

    def unpack(self, leaves: Iterator[Any], cells: list[Cell | None]) -> Any:
        """The value again. It adds the cell of each leaf to `cells`."""
        return ABSENT

    def remade(self, value: Any) -> Iterator[tuple[Form, Any]]:
        """The lists and dicts in a value for which `unpack` makes new ones, and their forms."""
        return iter(())


def _describe(value: Any) -> str:
    if is_array_like(value):
        return str(type_of(value).value)
    if _keys_of(value) is not None:
        return f"a {type(value).__name__} of {len(value)}"
    return repr(value) if value is None or type(value) is str else f"a {type(value).__name__}"


def _keys_of(value: Any) -> Any:
    """For a container that can be made again from its items."""
    if type(value) is dict:
        return tuple(value)
    is_named = isinstance(value, tuple) and hasattr(value, "_fields")
    return len(value) if is_named or type(value) in (tuple, list) else None


def _items_of(value: Any) -> Any:
    return value.values() if isinstance(value, dict) else value


def _checked(value: Any) -> Any:
    if (cell := cell_of(value)) and cell.fault:
        raise MismatchError(f"unknown, since {cell.fault}")
    return value


def _expanded(value: Any) -> Form:
    """A form that holds for this value and for others like it."""
    if value is None:
        return Optional(Form())
    if isinstance(value, Maybe):
        return Form().widened(value)
    if has_run(value):
        return Growing(None).widened(value)
    if _keys_of(value) is not None:
        return Container(value, tuple(map(Same, _items_of(value))))
    if not is_array_like(value):
        raise MismatchError(f"{_describe(value)} that depends on the data")
    return Array(type_of(_checked(value)))


@dataclass(eq=False)
class Same(Form):
    value: Any

    def _widened(self, value: Any) -> Form:
        a, b = self.value, value
        if a is b or (isinstance(a, Dim) and isinstance(b, Dim) and lengths.is_equal(a, b)):
            return self
        if type(a) is type(b) and type(a) in (int, float, str) and repr(a) == repr(b):
            return self
        if (b is None or isinstance(b, Maybe)) and not (a is None or isinstance(a, Maybe)):
            return Optional(Form().widened(a)).widened(b)
        return _expanded(a).widened(b)

    def unpack(self, leaves: Iterator[Any], cells: list[Cell | None]) -> Any:
        return self.value


class _Filled(Form):
    """A form that may have to hold None as well."""

    def widened(self, value: Any) -> Form:
        if value is None or isinstance(value, Maybe):
            return Optional(self).widened(value)
        return super().widened(value)


@dataclass(eq=False)
class Array(_Filled):
    like: Leaf

    def _widened(self, value: Any) -> Form:
        common = common_type(self.like, type_of(_checked(value))) if is_array_like(value) else None
        if common is None:
            raise MismatchError(f"{self.like.value} or {_describe(value)}")
        if common == (self.like.value.dtype, self.like.kind):
            return self
        like = type_of(value).value if common[0] != self.like.value.dtype else self.like.value
        return Array(Leaf(type(like)(like.shape, common[0]), common[1]))

    def pack(self, value: Any) -> Iterator[Packed]:
        like, kind = self.like
        if value is ABSENT:
            shape = tuple(n if current().knows(n) else 0 for n in like.shape)
            yield Packed(Leaf(record("zeros", (shape, like.dtype, "C"), shape, like.dtype), kind))
        else:
            yield Packed(Leaf(cast_like(leaf_of(value).value, self.like), kind), (value,))

    def unpack(self, leaves: Iterator[Any], cells: list[Cell | None]) -> Any:
        value = next(leaves)
        cells.append(cell_of(value))
        return value


@dataclass(eq=False)
class Container(_Filled):
    example: Any
    children: tuple[Form, ...]

    def __post_init__(self) -> None:
        if isinstance(self.example, list | dict):
            self.example = self.example.copy()

    def _widened(self, value: Any) -> Form:
        is_alike = type(value) is type(self.example) and _keys_of(value) == _keys_of(self.example)
        if type(value) is type(self.example) is list and (has_run(value) or not is_alike):
            return Growing(None).widened(self.example).widened(value)
        if not is_alike:
            raise MismatchError(f"{_describe(self.example)} or {_describe(value)}")
        pairs = zip(self.children, _items_of(value), strict=True)
        children = tuple(child.widened(item) for child, item in pairs)
        return self if children == self.children else Container(self.example, children)

    def pack(self, value: Any) -> Iterator[Packed]:
        items = [ABSENT] * len(self.children) if value is ABSENT else _items_of(value)
        for child, item in zip(self.children, items, strict=True):
            yield from child.pack(item)

    def unpack(self, leaves: Iterator[Any], cells: list[Cell | None]) -> Any:
        items = [child.unpack(leaves, cells) for child in self.children]
        if isinstance(self.example, dict):
            return dict(zip(self.example, items, strict=True))
        return getattr(self.example, "_make", type(self.example))(items)

    def remade(self, value: Any) -> Iterator[tuple[Form, Any]]:
        if isinstance(value, list | dict):
            yield self, value
        for child, item in zip(
            self.children, () if value is ABSENT else _items_of(value), strict=False
        ):
            yield from child.remade(item)


@dataclass(eq=False)
class Growing(_Filled):
    """A list whose length depends on the data."""

    item: Item | None

    def _widened(self, value: Any) -> Form:
        if type(value) is not list:
            raise MismatchError(f"a list or {_describe(value)}")
        try:
            item = Item.of(list(map(_checked, value)), self.item)
        except TypeError as error:
            raise MismatchError(f"a list of traced length with {error}") from None
        return self if item is self.item else Growing(item)

    def pack(self, value: Any) -> Iterator[Packed]:
        assert self.item is not None
        items = () if value is ABSENT else value
        for row in items:
            if isinstance(row, list):
                context().aliases.watch(row)
        yield Packed(leaf_of(self.item.collect(items)), tuple(items))

    def unpack(self, leaves: Iterator[Any], cells: list[Cell | None]) -> Any:
        assert self.item is not None
        run = Run(next(leaves), self.item)
        cells.append(run.cell)
        return [run]

    def remade(self, value: Any) -> Iterator[tuple[Form, Any]]:
        if value is not ABSENT:
            yield self, value


_FLAG = Array(type_of(False))


@dataclass(eq=False)
class Optional(Form):
    child: Form

    def _widened(self, value: Any) -> Form:
        if value is None:
            return self
        child = self.child.widened(value.value if isinstance(value, Maybe) else value)
        return self if child is self.child else Optional(child)

    def pack(self, value: Any) -> Iterator[Packed]:
        if not isinstance(value, Maybe):
            value = Maybe(value is None, ABSENT if value is None else value)
        yield from _FLAG.pack(value.is_none)
        yield from self.child.pack(value.value)

    def unpack(self, leaves: Iterator[Any], cells: list[Cell | None]) -> Any:
        return Maybe(_FLAG.unpack(leaves, cells), self.child.unpack(leaves, cells))

    def remade(self, value: Any) -> Iterator[tuple[Form, Any]]:
        if value is not None:
            yield from self.child.remade(value.value if isinstance(value, Maybe) else value)
