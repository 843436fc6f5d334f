"""The places where Python keeps state, so that what a branch or body changes there is seen."""

from __future__ import annotations

import operator
from collections import deque
from collections.abc import Iterator
from types import CellType, FunctionType, MemberDescriptorType, ModuleType
from typing import Any

from .reach import Reach, names_in

#: The value of a variable or attribute that has none.
ABSENT: Any = object()


class Place:
    title: str

    def get(self) -> Any:
        raise NotImplementedError

    def set(self, value: Any) -> None:
        raise NotImplementedError

    def is_same(self, a: Any, b: Any) -> bool:
        return a is b


class Variable(Place):
    def __init__(self, name: str, cell: CellType) -> None:
        self.name, self.cell, self.title = name, cell, f"the variable {name}"

    def get(self) -> Any:
        try:
            return self.cell.cell_contents
        except ValueError:
            return ABSENT

    def set(self, value: Any) -> None:
        if value is ABSENT:
            del self.cell.cell_contents
        else:
            self.cell.cell_contents = value

    def is_alias_of(self, other: Place) -> bool:
        return isinstance(other, Variable) and other.cell is self.cell


class Global(Place):
    def __init__(self, name: str, names: dict[str, Any]) -> None:
        self.name, self.names, self.title = name, names, f"the global variable {name}"

    def get(self) -> Any:
        return self.names.get(self.name, ABSENT)

    def set(self, value: Any) -> None:
        if value is ABSENT:
            self.names.pop(self.name, None)
        else:
            self.names[self.name] = value

    def is_alias_of(self, other: Place) -> bool:
        return isinstance(other, Global) and other.names is self.names and other.name == self.name


class Attribute(Place):
    """One of a class, or one in a slot."""

    def __init__(self, name: str, owner: Any) -> None:
        self.name, self.owner, self.title = name, owner, f"the attribute {name}"

    def get(self) -> Any:
        if isinstance(self.owner, type):
            return vars(self.owner).get(self.name, ABSENT)
        return getattr(self.owner, self.name, ABSENT)

    def set(self, value: Any) -> None:
        if value is ABSENT:
            delattr(self.owner, self.name)
        else:
            setattr(self.owner, self.name, value)


class Contents(Place):
    """The items of a container. Its value is a copy of them."""

    def __init__(self, container: Any, title: str) -> None:
        self.container, self.title = container, title

    def get(self) -> Any:
        kind = next(each for each in _CONTAINERS if isinstance(self.container, each))
        return kind(self.container)

    def set(self, value: Any) -> None:
        self.container.clear()
        is_ordered = isinstance(value, list | deque | bytearray)
        (self.container.extend if is_ordered else self.container.update)(value)

    def is_same(self, a: Any, b: Any) -> bool:
        if isinstance(a, set | bytearray):
            return bool(a == b)
        if isinstance(a, dict):
            a, b = (*a, *a.values()), (*b, *b.values())
        return len(a) == len(b) and all(map(operator.is_, a, b))


_CONTAINERS = (list, dict, set, deque, bytearray)


def _places_in(owner: Any, names: set[str]) -> Iterator[tuple[Any, Place]]:
    """Each with what tells it from the others."""
    if isinstance(owner, FunctionType):
        for name, cell in zip(owner.__code__.co_freevars, owner.__closure__ or (), strict=True):
            yield id(cell), Variable(name, cell)
        for name in names_in(owner.__code__):
            yield (id(owner.__globals__), name), Global(name, owner.__globals__)
        yield id(vars(owner)), Contents(vars(owner), f"the attributes of {owner.__name__}")
    elif isinstance(owner, ModuleType):
        yield from (((id(vars(owner)), name), Global(name, vars(owner))) for name in names)
    elif isinstance(owner, type):
        yield from (((id(owner), name), Attribute(name, owner)) for name in names)
    else:
        kind = type(owner)
        if isinstance(owner, _CONTAINERS):
            yield id(owner), Contents(owner, f"a {kind.__name__}")
        if kind.__dictoffset__ and isinstance(stored := getattr(owner, "__dict__", None), dict):
            yield id(stored), Contents(stored, f"the attributes of a {kind.__name__}")
        for name in names if hasattr(kind, "__slots__") else ():
            if isinstance(getattr(kind, name, None), MemberDescriptorType):
                yield (id(owner), name), Attribute(name, owner)


class Snapshot:
    """What the places within reach of some functions hold just now."""

    def __init__(self, *roots: Any) -> None:
        self.reach = Reach(*roots)
        found = (
            each for owner in self.reach.owners for each in _places_in(owner, self.reach.names)
        )
        places = dict(found).values()
        self.before = {place: place.get() for place in places}
        named = {id(v): p.name for p, v in self.before.items() if isinstance(p, Variable | Global)}
        for place in places:
            if isinstance(place, Contents) and id(place.container) in named:
                place.title = f"the {type(place.container).__name__} {named[id(place.container)]}"

    def changes(self) -> dict[Place, Any]:
        now = ((place, old, place.get()) for place, old in self.before.items())
        return {place: new for place, old, new in now if not place.is_same(old, new)}

    def undo(self) -> dict[Place, Any]:
        """Puts back what the places held, and returns the changes."""
        changes = self.changes()
        for place in changes:
            place.set(self.before[place])
        return changes
