"""All that a function reads besides its arguments, which a trace would freeze.

Arrays and plain values are read at each call, like arguments. Functions and modules must still be
the same objects. A trace runs on copies of the functions, which see stand-ins for all this, so
other threads still see the real things.
"""

from __future__ import annotations

import builtins
import functools
import inspect
import itertools
import weakref
from collections.abc import Callable, Hashable, Sequence
from types import (
    CellType,
    FunctionType,
    MemberDescriptorType,
    MethodType,
    ModuleType,
    SimpleNamespace,
)
from typing import Any, NamedTuple, TypeAlias

from .._engine import fusion
from .._graph.trees import flatten
from .._ndarray import ndarray
from .bytecode import COUNTS, COUNTS_IN_ITEM, ITSELF, OuterUses, UnrepeatableError, Uses
from .purity import TRACED_BUILTINS, is_in_package, is_pure
from .source import Source

#: The functions that `jit` has returned. A trace goes through the ones that they wrap.
JITTED: weakref.WeakSet[Callable[..., Any]] = weakref.WeakSet()
#: What is read once a function or module has been replaced. No plan takes it.
STALE = (NotImplemented,)

#: Makes what a trace sees in an object's place, from what it sees in place of the data.
_StandIn: TypeAlias = Callable[[Sequence[Any]], Any]

_ANY_USE: Uses = {ITSELF: {}}
_serials = itertools.count()


class _Place(NamedTuple):
    expression: str  #: Reads it at a call.
    name: str  #: As the user's code spells it.


def _is_data(value: Any) -> bool:
    return not isinstance(value, type) and fusion.take_apart((), {}, value, False)[0] is not None


def _holds_arrays(value: Any) -> bool:
    return any(isinstance(leaf, ndarray) for leaf in flatten(value)[0])


def _refusal(name: str) -> UnrepeatableError:
    return UnrepeatableError(f"it uses {name}, which may change or have effects")


def _made(stand_ins: dict[Any, _StandIn], data: Sequence[Any]) -> dict[Any, Any]:
    return {key: stand_in(data) for key, stand_in in stand_ins.items()}


def _stored_attribute(owner: Any, name: str, place: _Place) -> Any:
    """A property might give something else at each reading."""
    if not isinstance(owner, ModuleType):
        stored = inspect.getattr_static(owner, name, property())
        plain = (FunctionType, MemberDescriptorType, staticmethod, classmethod)
        if hasattr(type(stored), "__get__") and not isinstance(stored, plain):
            raise _refusal(place.name)
    return getattr(owner, name)


def _check_members(module: Any, name: str, uses: Uses) -> None:
    """Those of a pure module are taken not to be replaced, but may themselves not be pure."""
    for attribute in uses.keys() - {ITSELF} if isinstance(module, ModuleType) else ():
        member = getattr(module, attribute)
        is_object = not callable(member) and not isinstance(member, ModuleType)
        if not (is_pure(member) or _is_data(member) or (is_object and is_in_package(member))):
            raise _refusal(f"{name}.{attribute}")
        _check_members(member, f"{name}.{attribute}", uses[attribute])


def _log_stand_in(value: Any, uses: Uses) -> Any:
    """For a list or dict that is only appended to or counted in, and else None."""

    def append(item: Any) -> None:
        if _holds_arrays(item):
            raise UnrepeatableError("it appends arrays to a list outside it")
        value.append(item)

    if type(value) is list and uses == {"append": _ANY_USE}:
        return SimpleNamespace(append=append)
    is_count = uses.keys() == {COUNTS_IN_ITEM} and type(value) in (list, dict)
    return value if is_count and _is_data(value) and not _holds_arrays(value) else None


class Captures:
    """Raises `UnrepeatableError` if the function uses something that cannot be watched."""

    def __init__(self, function: Callable[..., Any]) -> None:
        source = Source()
        self._refer_to = source.refer_to
        # The serial number keeps the plans of replaced functions from being found.
        self._data = [source.refer_to(next(_serials))]
        self._unchanged: list[str] = []
        self._functions: dict[Hashable, _StandIn] = {}
        self._is_logged: dict[Hashable, bool] = {}
        self._stand_in = self._watch_object(function, getattr(function, "__name__", "an object"))
        source.lines += [
            "try:",
            f"    if {' and '.join(self._unchanged) or True}: return ({', '.join(self._data)},)",
            "except (AttributeError, LookupError, TypeError, ValueError): pass",
            f"return {source.refer_to(STALE)}",
        ]
        #: Gives the present arrays and plain values, or `STALE`.
        self.read: Callable[[], tuple[Any, ...]] = source.compile([])

    def function_seeing(self, data: Sequence[Any]) -> Any:
        """A copy of the function, with `data` in place of what `read` gives."""
        return self._stand_in(data)

    def _require_same(self, expression: str, value: Any) -> None:
        # Each reading of a method makes a new object, which is equal to the last.
        relation = "==" if callable(value) and hasattr(value, "__self__") else "is"
        self._unchanged.append(f"{expression} {relation} {self._refer_to(value)}")

    def _note_use(self, identity: Hashable, name: str, is_logged: bool) -> None:
        """Only a trace appends to a log or counts, so nothing in the function may read that."""
        if self._is_logged.setdefault(identity, is_logged) != is_logged:
            raise UnrepeatableError(f"it changes {name} and reads it")

    def _watch_object(self, value: Any, name: str, uses: Uses = _ANY_USE) -> _StandIn:
        return self._watch(value, _Place(self._refer_to(value), name), uses)

    def _watch(self, value: Any, place: _Place, uses: Uses) -> _StandIn:
        log = _log_stand_in(value, uses)
        if type(value) in (list, dict):
            self._note_use(id(value), place.name, log is not None)
        if log is None and _is_data(value):
            position = len(self._data)
            self._data.append(place.expression)
            return lambda data: data[position]
        if log is not None:
            return lambda data: log
        is_jitted = isinstance(value, FunctionType) and value in JITTED
        if is_pure(value) and not is_jitted:
            self._require_same(place.expression, value)
            _check_members(value, place.name, uses)
            return lambda data: value
        if uses.keys().isdisjoint((ITSELF, COUNTS, COUNTS_IN_ITEM)):
            return self._watch_attributes(value, place, uses)
        if uses != _ANY_USE:
            raise _refusal(place.name)
        self._require_same(place.expression, value)
        return self._watch_callable(value, place.name)

    def _watch_attributes(self, owner: Any, place: _Place, uses: Uses) -> _StandIn:
        members = {}
        for name, inner in uses.items():
            member = _Place(
                f"getattr({place.expression}, {self._refer_to(name)})", f"{place.name}.{name}"
            )
            members[name] = self._watch(_stored_attribute(owner, name, member), member, inner)
        return lambda data: SimpleNamespace(**_made(members, data))

    def _watch_arguments(self, owner: Any, attribute: str, name: str) -> dict[Any, _StandIn]:
        """Default or bound ones, by position or keyword."""
        items, own, found = getattr(owner, attribute) or (), self._refer_to(owner), {}
        for key, item in items.items() if isinstance(items, dict) else enumerate(items):
            place = _Place(f"{own}.{attribute}[{self._refer_to(key)}]", f"an argument of {name}")
            found[key] = self._watch(item, place, _ANY_USE)
        return found

    def _watch_callable(self, value: Any, name: str) -> _StandIn:
        if type(value) is functools.partial:
            called = self._watch_object(value.func, name)
            args = self._watch_arguments(value, "args", name)
            keywords = self._watch_arguments(value, "keywords", name)
            return lambda data: functools.partial(
                called(data), *_made(args, data).values(), **_made(keywords, data)
            )
        function, owners = value, []
        if isinstance(value, MethodType):
            function, owners = value.__func__, [value.__self__]
        if isinstance(function, FunctionType) and function in JITTED:
            wrapped = vars(function)["__wrapped__"]
            return self._watch_object(MethodType(wrapped, *owners) if owners else wrapped, name)
        if not isinstance(function, FunctionType) or is_in_package(function):
            raise _refusal(name)
        # Its variables may lead back to it.
        identity = function, *map(id, owners)
        if identity not in self._functions:
            self._functions[identity] = lambda data: None
            self._functions[identity] = self._watch_function(function, owners)
        return lambda data: self._functions[identity](data)

    def _watch_variable(
        self, value: Any, place: _Place, uses: Uses, identity: Hashable
    ) -> _StandIn:
        self._note_use(identity, place.name, COUNTS in uses)
        if COUNTS not in uses:
            return self._watch(value, place, uses)
        if len(uses) > 1 or type(value) is not int:
            raise UnrepeatableError(f"it changes {place.name} and reads it")
        return lambda data: 0

    def _watch_globals(self, scope: dict[str, Any], outer: OuterUses) -> dict[str, _StandIn]:
        found = {}
        for name, uses in outer.globals.items():
            if name in scope:
                place = _Place(f"{self._refer_to(scope)}[{self._refer_to(name)}]", name)
                found[name] = self._watch_variable(scope[name], place, uses, (id(scope), name))
            elif name in TRACED_BUILTINS or is_pure(getattr(builtins, name, None)):
                self._unchanged.append(f"{self._refer_to(name)} not in {self._refer_to(scope)}")
            else:
                raise _refusal(name)
        return found

    def _watch_function(self, function: FunctionType, owners: list[Any]) -> _StandIn:
        """`owners` holds the object of a method."""
        code, scope = function.__code__, function.__globals__
        outer = OuterUses(code, is_method=bool(owners))
        self._require_same(f"{self._refer_to(function)}.__code__", code)
        variables = self._watch_globals(scope, outer)
        cells = []
        for cell, (name, uses) in zip(
            function.__closure__ or (), outer.enclosing.items(), strict=True
        ):
            place = _Place(f"{self._refer_to(cell)}.cell_contents", name)
            stand_in = self._watch_variable(cell.cell_contents, place, uses, id(cell))
            cells.append((cell if COUNTS in uses else None, stand_in))
        defaults = self._watch_arguments(function, "__defaults__", code.co_name)
        keywords = self._watch_arguments(function, "__kwdefaults__", code.co_name)
        bound = [self._watch_object(owner, "self", outer.receiver) for owner in owners]

        def call(data: Sequence[Any], /, *args: Any, **kwargs: Any) -> Any:
            seen = {"__name__": scope.get("__name__"), **TRACED_BUILTINS, **_made(variables, data)}
            closure = tuple(CellType(f(data)) if real is None else real for real, f in cells)
            copy = FunctionType(code, seen, None, tuple(_made(defaults, data).values()), closure)
            copy.__kwdefaults__ = _made(keywords, data)
            result = copy(*[stand_in(data) for stand_in in bound], *args, **kwargs)
            for name in (name for name, uses in outer.globals.items() if COUNTS in uses):
                scope[name] += seen[name]
            return result

        return lambda data: functools.partial(call, data)
