"""Notices a write that Python would show under two names, and a graph under one.

After `y = x if c else -x`, whether `y` is `x` depends on the data, but in the graph it is a copy.
So each such array has *origins*, all that it may be, and a write to one array makes those that
share an origin with it unreadable.
"""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any, TypeAlias

import numpy as np

from .._core.array import ndarray
from .._core.scalar_base import AnyScalar
from .._core.warnings import user_frame
from .._graph.places import Contents
from .._meta.array import MetaArray
from .._meta.recording import as_target
from .._meta.scope import Cell
from ..exceptions import NoDataError

#: A cell, or the identity of an array with data.
Origins: TypeAlias = frozenset[Cell | int]

_ADVICE = "copy it where the traced branch or loop assigns or appends it, and before that"


def _owner(a: Any) -> Any:
    while isinstance(a.base, ndarray | np.ndarray):
        a = a.base
    return a


def cell_of(given: Any) -> Cell | None:
    if isinstance(given, MetaArray):
        return None if isinstance(given, AnyScalar) else given._window.cell
    return getattr(given, "cell", None) if isinstance(given, HasCell) else None


class HasCell:
    """Something other than an array that may hold one of the user's."""

    cell: Cell


class Aliases:
    def __init__(self) -> None:
        self._origins: dict[Cell, Origins] = {}
        self._holders: dict[Cell | int, list[Cell]] = {}
        self._spoiled: list[Cell] = []
        self._data: dict[int, Any] = {}
        #: The arrays with data that have been copied and may still be used, and their bytes.
        self._copied: dict[int, bytes] = {}
        self._containers: list[tuple[Contents, Any]] = []

    def origins_of(self, given: Any, is_old: bool = False) -> Origins:
        """`is_old` says that it was there before the statement that makes the copy."""
        if cell := cell_of(given):
            return self._origins.get(cell) or frozenset([cell])
        if not isinstance(given, ndarray | np.ndarray) or isinstance(given, AnyScalar):
            return frozenset()
        owner = self._data.setdefault(id(_owner(given)), _owner(given))
        if is_old and id(owner) not in self._copied:
            self._copied[id(owner)] = owner.tobytes()
        return frozenset([id(owner)])

    def may_be_same(self, a: Any, b: Any) -> bool:
        """Whether one is a copy that Python would, for some data, not have made of the other."""
        cells = cell_of(a), cell_of(b)
        if cells[0] is cells[1] or not any(cell in self._origins for cell in cells):
            return False
        return not self.origins_of(a).isdisjoint(self.origins_of(b))

    def link(self, copy: Cell, origins: Origins) -> None:
        self._origins[copy] = origins | {copy}
        for origin in self._origins[copy]:
            self._holders.setdefault(origin, []).append(copy)
            if isinstance(origin, Cell):
                origin.on_store = self._stored

    def watch(self, container: Any) -> None:
        """A list or dict that is, or has been replaced by, a copy."""
        place = Contents(container, f"a {type(container).__name__}")
        self._containers.append((place, place.get()))

    def _stored(self, cell: Cell) -> None:
        for origin in self._origins.get(cell, (cell,)):
            others = self._holders.get(origin, [])
            if isinstance(origin, Cell):
                others = [*others, origin]
            elif self._copied.pop(origin, None) is not None:
                others = [*others, self._adopted(self._data[origin])]
            for other in others:
                if other is not cell and not other.fault:
                    other.fault = (
                        f"whether line {user_frame().f_lineno} has written to this array, under "
                        f"another name, depends on the data: {_ADVICE}"
                    )
                    self._spoiled.append(other)

    @staticmethod
    def _adopted(a: Any) -> Cell:
        if isinstance(a, np.ndarray):
            raise NoDataError(f"this may write to a NumPy array of shape {a.shape}: {_ADVICE}")
        return as_target(a)._window.cell

    def mark(self) -> int:
        return len(self._spoiled)

    @contextlib.contextmanager
    def as_at(self, mark: int) -> Iterator[None]:
        """The arrays that were readable at the mark are so again."""
        faults = {cell: cell.fault for cell in self._spoiled[mark:]}
        for cell in faults:
            cell.fault = None
        try:
            yield
        finally:
            for cell, fault in faults.items():
                cell.fault = fault

    def check(self) -> None:
        """Writes that need no rule can only be seen afterwards."""
        for key, before in self._copied.items():
            if isinstance(a := self._data[key], MetaArray) or a.tobytes() != before:
                raise NoDataError(
                    f"an array of shape {a.shape} is written to, and whether another variable "
                    f"shows that depends on the data: {_ADVICE}"
                )
        for place, before in self._containers:
            if not place.is_same(before, place.get()):
                raise NoDataError(
                    f"{place.title} is changed, and which variables show that depends on the "
                    f"data: {_ADVICE}"
                )

    def clear(self) -> None:
        for origin in self._holders:
            if isinstance(origin, Cell):
                origin.on_store = None
        self.__init__()  # type: ignore[misc]
