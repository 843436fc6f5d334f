"""Python state that a function given to `cond` or `while_loop` changes.

Such a function is traced whatever the condition, and not once for each trip. That does no harm to
a log or a counter, so the change is refused only if the traced code may also read it.
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CodeType, FunctionType, ModuleType
from typing import Any

from .._core.array import ndarray
from .._core.warnings import is_ours, user_frame, warn
from .._graph.places import ABSENT, Attribute, Contents, Global, Place, Snapshot, Variable
from .._graph.reach import Reach, is_in_library, names_in, parts_of
from .._source.reading import NoSourceError, read
from .._source.statements import Function, first_line
from .._source.uses import Names, first_read

_ADVICE = (
    "return the new value, use a TensorArray, or write the branch or loop with Python's own `if` "
    "and `while`"
)


@dataclass
class _Change:
    title: str
    file: str
    line: int
    has_arrays: bool
    attributes: set[str] = field(default_factory=set)
    keys: set[object] | None = None
    modules: set[str] = field(default_factory=set)
    #: Each variable that leads to the state: a file and line in its function, and its name.
    variables: set[tuple[str, int, str]] = field(default_factory=set)


def _changed_keys(before: dict[Any, Any], after: dict[Any, Any]) -> set[Any]:
    return {
        key for key in (*before, *after) if before.get(key, ABSENT) is not after.get(key, ABSENT)
    }


def _holders(container: Any, reach: Reach) -> set[int]:
    """It, and all the containers around it."""
    found = {id(container)}
    others = [each for each in reach.owners if not isinstance(each, FunctionType)]
    while more := {id(o) for o in others if found.intersection(map(id, parts_of(o)))} - found:
        found |= more
    return found


def _variables(reach: Reach) -> Iterator[tuple[CodeType, Variable | Global]]:
    for each in reach.owners:
        if isinstance(each, FunctionType):
            code = each.__code__
            for name, cell in zip(code.co_freevars, each.__closure__ or (), strict=True):
                yield code, Variable(name, cell)
            yield from ((code, Global(name, each.__globals__)) for name in names_in(code))


def _operators(reach: Reach) -> Iterator[Any]:
    """The methods that Python calls by itself, apart from those that print."""
    for kind in {kind for owner in reach.owners for kind in type(owner).__mro__}:
        for name, member in vars(kind).items():
            if name.startswith("__") and name not in ("__repr__", "__str__"):
                yield member


class Effects:
    """Those of one trace. It must be made in the frame that calls the traced function."""

    def __init__(self, *roots: Any) -> None:
        self._roots, self._depth = roots, len(list(self._frames(sys._getframe(1))))
        self._changes: list[_Change] = []
        #: The functions that the trace has called, or that could reach a change.
        self._sources: dict[tuple[str, Function], None] = {}

    @staticmethod
    def _frames(frame: Any) -> Iterator[Any]:
        while frame is not None:
            yield frame
            frame = frame.f_back

    def note(self, snapshot: Snapshot) -> None:
        if not (changes := snapshot.changes()):
            return
        frames = [f for f in list(self._frames(sys._getframe()))[: -self._depth] if not is_ours(f)]
        local = [(f.f_code, name, value) for f in frames for name, value in f.f_locals.items()]
        reach = Reach(self._roots, snapshot.reach.owners, [value for *_, value in local])
        for each in (*reach.owners, *_operators(reach)):
            if isinstance(each, FunctionType) and not is_in_library(each):
                try:
                    self._sources[each.__code__.co_filename, read(each).node] = None
                except NoSourceError:
                    continue
        for place, new in changes.items():
            self._changes.append(_describe(place, snapshot.before[place], new, reach, local))

    def check(self, called: list[tuple[str, Function]]) -> None:
        sources = dict.fromkeys([*called, *self._sources])
        defs = {node.name: node for _, node in sources if isinstance(node, ast.FunctionDef)}
        for change in self._changes:
            start = f"a function given to cond() or while_loop() changes {change.title}"
            unread = set(change.variables)
            for file, node in sources:
                lines = range(first_line(node), (node.end_lineno or node.lineno) + 1)
                own = {each for each in change.variables if each[0] == file and each[1] in lines}
                unread -= own
                variables = {name for *_, name in own}
                names = Names(
                    variables,
                    change.attributes,
                    change.keys,
                    change.has_arrays,
                    change.modules,
                    defs,
                )
                if line := first_read(node, names):
                    raise ValueError(
                        f'File "{change.file}", line {change.line}: {start}, which line {line} '
                        f"reads, and a graph cannot follow that: {_ADVICE}"
                    )
            if unread or not sources:
                warn(f"{start}, and the graph is wrong if the traced code reads it: {_ADVICE}")


def _describe(
    place: Place, old: Any, new: Any, reach: Reach, local: list[tuple[CodeType, str, Any]]
) -> _Change:
    """The names by which code may get at a changed place."""
    frame = user_frame()
    has_arrays = any(isinstance(each, ndarray) and each.ndim for each in (new, *parts_of(new)))
    change = _Change(place.title, frame.f_code.co_filename, frame.f_lineno, has_arrays)
    holders = _holders(place.container, reach) if isinstance(place, Contents) else set()
    known = [(code, name) for code, name, value in local if id(value) in holders]
    for code, variable in _variables(reach):
        if id(variable.get()) in holders or variable.is_alias_of(place):
            known.append((code, variable.name))
        elif isinstance(module := variable.get(), ModuleType) and is_in_library(module):
            change.modules.add(variable.name)
    if isinstance(place, Variable):
        known += ((code, name) for code, name, _ in local if name == place.name)
    change.variables = {(code.co_filename, code.co_firstlineno, name) for code, name in known}
    if isinstance(place, Attribute):
        change.attributes.add(place.name)
    # Only of a dict that stays the same object is it known which entries have changed.
    is_dict = isinstance(place, Contents) and isinstance(new, dict)
    changed = _changed_keys(old, new) if is_dict else set()
    keys, is_rebound = set(changed), not isinstance(place, Contents)
    for owner in reach.owners:
        if isinstance(owner, dict):
            keys.update(key for key, value in owner.items() if id(value) in holders)
        stored = vars(owner) if type(owner).__dictoffset__ else {}
        change.attributes.update(name for name, value in stored.items() if id(value) in holders)
        if isinstance(place, Contents) and stored is place.container:
            change.attributes |= changed
            is_rebound = True
        if isinstance(place, Global) and isinstance(owner, ModuleType) and stored is place.names:
            change.attributes.add(place.name)
        for kind in type(owner).__mro__:
            slots = getattr(kind, "__slots__", ()) if kind.__module__ != "builtins" else ()
            change.attributes.update(n for n in slots if id(getattr(owner, n, None)) in holders)
            change.attributes.update(n for n, value in vars(kind).items() if id(value) in holders)
    change.keys = None if is_rebound else keys
    return change
