"""The global and enclosing variables that a function reads, which a trace would freeze."""

from __future__ import annotations

import contextlib
import dis
from collections.abc import Callable, Iterator
from types import CellType, CodeType, FunctionType
from typing import Any

from .._ndarray import ndarray
from .source import Source

_SETTINGS = (bool, int, float, complex, str, type(None))
_STORES = ("STORE_GLOBAL", "STORE_DEREF", "DELETE_GLOBAL", "DELETE_DEREF")


def _instructions(code: CodeType) -> Iterator[dis.Instruction]:
    yield from dis.get_instructions(code)
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _instructions(constant)


class Captures:
    """Those that hold arrays become hidden arguments, and plain values become part of the key."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function: Any = function
        self._names: list[str] = []
        #: Gives their present values.
        self.read: Callable[[], tuple[Any, ...]] = tuple
        if not isinstance(function, FunctionType):
            return
        code = function.__code__
        self._cells = dict(zip(code.co_freevars, function.__closure__ or (), strict=True))
        watched = [name for name in (*self._cells, *_names_in(code)) if self._is_watched(name)]
        # Reading the bytecode is slow, and most functions capture nothing.
        instructions = list(_instructions(code)) if watched else []
        self._stored = {each.argval for each in instructions if each.opname in _STORES}
        loaded = {each.argval for each in instructions if each.opname == "LOAD_GLOBAL"}
        self._names = sorted(loaded.union(self._cells).intersection(watched) - self._stored)
        if self._names:
            self.read = self._reader()

    def _is_watched(self, name: str) -> bool:
        try:
            cell = self._cells.get(name)
            value = self._function.__globals__[name] if cell is None else cell.cell_contents
        except (KeyError, ValueError):
            return False
        return isinstance(value, ndarray) or type(value) in _SETTINGS

    def _reader(self) -> Callable[[], tuple[Any, ...]]:
        source = Source()
        scope = source.refer_to(self._function.__globals__)
        values = [
            f"{source.refer_to(self._cells[name])}.cell_contents, "
            if name in self._cells
            else f"{scope}[{source.refer_to(name)}], "
            for name in self._names
        ]
        # No plan takes NotImplemented, so the function itself says what has been deleted.
        source.lines += [
            f"try: return ({''.join(values)})",
            "except (KeyError, ValueError): return (NotImplemented,)",
        ]
        return source.compile([])

    @contextlib.contextmanager
    def replaced(self, values: list[Any]) -> Iterator[Callable[..., Any]]:
        """A copy of the function that sees other arrays. Other threads still see the real ones."""
        original = self._function
        given = {k: v for k, v in zip(self._names, values, strict=True) if isinstance(v, ndarray)}
        if not given:
            yield original
            return
        scope = original.__globals__ | {k: v for k, v in given.items() if k not in self._cells}
        cells = tuple(CellType(given[k]) if k in given else v for k, v in self._cells.items())
        copy = FunctionType(original.__code__, scope, None, original.__defaults__, cells)
        copy.__kwdefaults__ = original.__kwdefaults__
        try:
            yield copy
        finally:
            original.__globals__.update({name: scope[name] for name in self._stored & scope.keys()})


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)
