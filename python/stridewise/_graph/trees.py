"""Takes nested tuples, lists and dicts apart into their leaves, and puts them together again."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple


class Tree(NamedTuple):
    """The structure of some nested containers. None and strings are part of it."""

    kind: Any  #: A container's type, None for a leaf, or `str` for a part without leaves.
    keys: Any = None  #: A dict's keys, or that part.
    children: tuple[Tree, ...] = ()

    def build(self, leaves: Iterable[Any]) -> Any:
        leaves = iter(leaves)
        if self.kind is None or self.kind is str:
            return next(leaves) if self.kind is None else self.keys
        items = [child.build(leaves) for child in self.children]
        if self.kind is dict:
            return dict(zip(self.keys, items, strict=True))
        return self.kind(*items) if hasattr(self.kind, "_fields") else self.kind(items)

    def leaves_of(self, given: Any, role: str) -> list[Any]:
        """The leaves of something that must have this structure. A dict's order does not matter."""
        if self.kind is None and not isinstance(given, tuple | dict):
            return [given]
        if self.kind is str and type(given) is type(self.keys) and given == self.keys:
            return []
        if self.kind is dict and isinstance(given, dict) and set(given) == set(self.keys):
            items = [given[key] for key in self.keys]
        elif self.kind and issubclass(self.kind, tuple | list) and isinstance(given, tuple | list):
            items = list(given)
        else:
            items = None
        if items is None or len(items) != len(self.children):
            raise TypeError(f"{role} must have the structure {self}, not {flatten(given)[1]}")
        pairs = zip(self.children, items, strict=True)
        return [leaf for child, item in pairs for leaf in child.leaves_of(item, role)]

    def paths(self, prefix: str) -> Iterator[str]:
        """A name for each leaf."""
        if self.kind is None:
            yield prefix
        keys = self.keys if self.kind is dict else range(len(self.children))
        for key, child in zip(keys, self.children, strict=True):
            yield from child.paths(f"{prefix}_{key}")

    def spell(self, names: Iterable[str]) -> str:
        return repr(self.build(map(_Unquoted, names)))

    def __str__(self) -> str:
        return self.spell("array" for _ in self.paths(""))


class _Unquoted(str):
    __repr__ = str.__str__


def _describe(given: Any, leaves: list[Any]) -> Tree:
    if given is None or isinstance(given, str):
        return Tree(str, given)
    if isinstance(given, dict):
        return Tree(dict, tuple(given), tuple(_describe(each, leaves) for each in given.values()))
    if isinstance(given, tuple | list):
        return Tree(type(given), None, tuple(_describe(each, leaves) for each in given))
    leaves.append(given)
    return Tree(None)


def flatten(given: Any) -> tuple[list[Any], Tree]:
    leaves: list[Any] = []
    return leaves, _describe(given, leaves)
