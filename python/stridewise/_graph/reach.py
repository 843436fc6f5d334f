"""Finds what a branch or a loop's body could change: arrays with data, variables, containers."""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections import deque
from collections.abc import Iterator
from types import (
    BuiltinMethodType,
    CodeType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
)
from typing import Any

import numpy as np

from .. import _engine
from .._core.array import ndarray

#: Their functions write only to what they are given.
_LIBRARIES = frozenset({"stridewise", "numpy"})
_STANDARD = os.path.dirname(os.__file__)
_ATOMS = (bool, int, float, complex, str, bytes, type(None))
_CALLED_IMPLICITLY = ("__call__", "__getitem__", "__setitem__")


def names_in(code: CodeType) -> Iterator[str]:
    yield from code.co_names
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from names_in(constant)


def _variables_of(function: FunctionType) -> Iterator[Any]:
    for cell in function.__closure__ or ():
        with contextlib.suppress(ValueError):  # A variable that has no value yet.
            yield cell.cell_contents
    yield from map(function.__globals__.get, names_in(function.__code__))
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


def parts_of(given: Any) -> list[Any]:
    if isinstance(given, tuple | list | dict | deque):
        return list(given.values() if isinstance(given, dict) else given)
    if isinstance(given, FunctionType):
        return list(_variables_of(given))
    if isinstance(given, MethodType | staticmethod | classmethod):
        return [given.__func__, getattr(given, "__self__", None)]
    if isinstance(given, functools.partial):
        return [given.func, given.args, given.keywords]
    if isinstance(given, BuiltinMethodType):
        return [given.__self__]
    return [given.fget] if isinstance(given, property) else []


def is_in_library(given: Any) -> bool:
    if isinstance(given, FunctionType) and hasattr(given, "__wrapped__"):
        return False
    if isinstance(given, FunctionType | ModuleType):
        names = given.__globals__ if isinstance(given, FunctionType) else vars(given)
        package = str(names.get("__name__")).partition(".")[0]
        # A user's script may have the name of a standard module.
        is_standard = str(names.get("__file__") or _STANDARD).startswith(_STANDARD)
        return package in _LIBRARIES or (is_standard and package in sys.stdlib_module_names)
    return str(type(given).__module__).partition(".")[0] in _LIBRARIES


class Reach:
    """All behind variables, containers and calls, and the attributes that any of the code names."""

    def __init__(self, *roots: Any) -> None:
        self.objects: dict[int, Any] = {}
        self.owners: list[Any] = []  #: Those that were looked into.
        self.names = set(_CALLED_IMPLICITLY)
        pending = list(roots)
        while pending:
            self._follow(pending)
            members = (each for owner in self.owners for each in _attributes_of(owner, self.names))
            pending = [m for m in members if type(m) not in _ATOMS and id(m) not in self.objects]

    def _follow(self, pending: list[Any]) -> None:
        while pending:
            given = pending.pop()
            if type(given) in _ATOMS or id(given) in self.objects:
                continue
            self.objects[id(given)] = given
            if not is_in_library(given):
                self.owners.append(given)
                pending += parts_of(given)
                if isinstance(given, FunctionType):
                    self.names.update(names_in(given.__code__))

    def writable_arrays(self) -> list[Any]:
        return [
            a
            for a in self.objects.values()
            if (type(a) is ndarray and _engine.is_writable(a))
            or (type(a) is np.ndarray and a.flags.writeable and not a.dtype.hasobject)
        ]
