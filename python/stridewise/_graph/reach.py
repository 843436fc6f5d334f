"""Finds the arrays with data that a branch or a loop's body could write to."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Iterator
from types import CodeType, FunctionType, MemberDescriptorType, MethodType, ModuleType
from typing import Any

from .. import _engine
from .._core.array import ndarray

#: Their functions write only to what they are given.
_LIBRARIES = ("stridewise", "numpy")
_ATOMS = (bool, int, float, complex, str, bytes, type(None))
_CALLED_IMPLICITLY = ("__call__", "__getitem__", "__setitem__")


def _names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from _names_in(constant)


def _variables_of(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # A variable that has no value yet.
            yield cell.cell_contents
    yield from map(function.__globals__.get, _names_in(function.__code__))
    yield from (function.__defaults__, function.__kwdefaults__)


def _attributes_of(owner: Any, names: set[str]) -> Iterator[Any]:
    """Those that are stored. No code of the user's runs."""
    for holder in (owner, *(owner if isinstance(owner, type) else type(owner)).__mro__):
        stored = getattr(holder, "__dict__", {}) if type(holder).__dictoffset__ else {}
        for member in map(stored.get, names & stored.keys()):
            if isinstance(member, MemberDescriptorType) and not isinstance(owner, type):
                with contextlib.suppress(AttributeError):  # An empty slot.
                    yield member.__get__(owner)
            else:
                yield member


def _parts_of(given: Any) -> list[Any]:
    if isinstance(given, tuple | list | dict):
        return list(given.values() if isinstance(given, dict) else given)
    if isinstance(given, FunctionType):
        return list(_variables_of(given))
    if isinstance(given, MethodType | staticmethod | classmethod):
        return [given.__func__, getattr(given, "__self__", None)]
    if isinstance(given, functools.partial):
        return [given.func, given.args, given.keywords]
    return [given.fget] if isinstance(given, property) else []


def _is_in_library(given: Any) -> bool:
    if isinstance(given, FunctionType):
        module = None if hasattr(given, "__wrapped__") else given.__globals__.get("__name__")
    else:
        module = given.__name__ if isinstance(given, ModuleType) else type(given).__module__
    return str(module).partition(".")[0] in _LIBRARIES


def reachable_data(*roots: Any) -> list[ndarray]:
    """Through variables, containers and calls, and the attributes that any of the code names."""
    seen: dict[int, Any] = {}
    owners: list[Any] = []
    names = set(_CALLED_IMPLICITLY)
    pending = list(roots)
    while pending:
        while pending:
            given = pending.pop()
            if type(given) in _ATOMS or id(given) in seen:
                continue
            seen[id(given)] = given
            if not _is_in_library(given):
                owners.append(given)
                pending += _parts_of(given)
                names.update(_names_in(given.__code__) if isinstance(given, FunctionType) else ())
        members = (each for owner in owners for each in _attributes_of(owner, names))
        pending = [each for each in members if type(each) not in _ATOMS and id(each) not in seen]
    return [a for a in seen.values() if type(a) is ndarray and _engine.is_writable(a)]
