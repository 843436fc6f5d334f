"""Comparisons and subscripts, where Python's or NumPy's own would need values."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.array import ndarray
from .._core.symbolic import Symbolic
from .._core.ufuncs import logical_and, logical_or
from .._meta.array import MetaArray
from .._meta.dispatch import as_array
from .._meta.numbers import is_weak
from .._routines.creation.grids import c_, r_
from ..exceptions import NoDataError
from .branches import and_, choose, not_, truth
from .context import context
from .hazards import check_key
from .numbers import weakened
from .optionals import Maybe
from .sequences import Indexed, Opaque, Run, as_run, has_run, is_array_like, length_of

_Relation = Callable[[Any, Any], Any]
#: Deeper than this, a container is not searched for traced values. It may even hold itself.
_MAX_DEPTH = 4


def holds(kind: Any, given: Any, depth: int = _MAX_DEPTH) -> bool:
    """Whether it is of a class, or is a tuple, list or slice that has such a thing in it."""
    if type(given) is slice:
        given = given.start, given.stop, given.step
    if type(given) in (tuple, list):
        return depth > 0 and any(holds(kind, each, depth - 1) for each in given)
    return isinstance(given, kind)


def is_traced(given: Any) -> bool:
    return holds(Symbolic | Opaque, given)


def as_operand(given: Any) -> Any:
    """For a function of arrays: with an array for each sequence of traced length."""
    if has_run(given):
        return as_run(given).stacked()
    if isinstance(given, Indexed):
        return given.as_array()
    if isinstance(given, Maybe):
        raise NoDataError(given.refusal)
    if type(given) in (tuple, list) and holds(Opaque, given):
        return type(given)(map(as_operand, given))
    return given


def all_of(tests: Any, is_all: bool = True) -> Any:
    """`all`, or else `any`. A traced test does not cut it short."""
    traced = []
    for test in map(truth, tests):
        if isinstance(test, Symbolic):
            traced.append(test)
        elif test != is_all:
            return test
    combine: Any = logical_and if is_all else logical_or
    return weakened(functools.reduce(combine, traced)) if traced else is_all


def _equal(a: Any, b: Any) -> Any:
    if not isinstance(a, tuple | list) or not isinstance(b, tuple | list):
        return a is b or a == b
    if isinstance(a, list) != isinstance(b, list):
        return False
    if has_run(a) or has_run(b):
        if len(a) and len(b):
            raise NoDataError(Run.refusal)
        return length_of([*a, *b]) == 0
    return len(a) == len(b) and all_of(map(_equal, a, b))


def _contains(container: Any, item: Any) -> Any:
    if has_run(container) or isinstance(container, ndarray | np.ndarray | Indexed | range):
        return weakened((as_array(as_operand(container)) == item).any())
    if not isinstance(container, tuple | list | set | frozenset | dict):
        raise NoDataError(f"cannot look for a traced value in a {type(container).__name__}")
    return all_of((_equal(each, item) for each in container), is_all=False)


def _is(a: Any, b: Any) -> Any:
    for one, other in (a, b), (b, a):
        if isinstance(one, Maybe) and other is None:
            return one.is_none
        if isinstance(one, Symbolic) and type(other) is bool and is_weak(one):
            return as_array(one).dtype == bool and truth(operator.eq(one, other))
        if isinstance(one, Maybe) and one is not other:
            raise NoDataError(one.refusal)
    if a is not b and context().aliases.may_be_same(a, b):
        raise NoDataError(
            "whether these are the same array depends on the data: test the condition that chose "
            "between them"
        )
    return a is b


def _is_array_class(a: Any, b: Any) -> bool:
    """Whether it asks if a traced array's type is that of the arrays it stands for."""
    return any(x is MetaArray and (y is ndarray or y is np.ndarray) for x, y in ((a, b), (b, a)))


def _relate(name: str, plain: _Relation, a: Any, b: Any) -> Any:
    if name in ("Is", "IsNot", "Eq", "NotEq") and _is_array_class(a, b):
        answer = True
    elif name in ("Is", "IsNot"):
        answer = _is(a, b)
    elif name in ("In", "NotIn") and is_traced((a, b) if is_array_like(a) else a):
        answer = _contains(b, a)
    elif isinstance(a, tuple | list) and isinstance(b, tuple | list) and is_traced((a, b)):
        if name not in ("Eq", "NotEq"):
            raise NoDataError("cannot order sequences of traced values: compare their items")
        answer = _equal(a, b)
    else:
        return plain(a, b)
    return not_(answer) if "Not" in name else answer


def compare(left: Any, name: str, plain: _Relation, right: Any, *links: Any) -> Any:
    """A chain of comparisons. Each further link has a function that gives its right side."""
    result = _relate(name, plain, left, right)
    if not links:
        return result
    return and_(result, functools.partial(_compare_next, right, *links))


def _compare_next(left: Any, name: str, plain: _Relation, right: Any, *links: Any) -> Any:
    return compare(left, name, plain, right(), *links)


class _Array:
    def __init__(self, a: Any) -> None:
        self._a = a

    def __getitem__(self, key: Any) -> Any:
        if not is_traced(key):
            return self._a[key]
        return (self._a if isinstance(self._a, ndarray) else as_array(self._a))[as_operand(key)]

    def __setitem__(self, key: Any, value: Any) -> None:
        if not isinstance(self._a, ndarray) and is_traced((key, value)):
            raise NoDataError(
                "a NumPy array cannot store traced values: copy it with np.array(...) in the "
                "traced function first, or pass it as an argument"
            )
        self._a[as_operand(key)] = as_operand(value)

    def __delitem__(self, key: Any) -> None:
        del self._a[key]


class _Sequence:
    def __init__(self, items: Any) -> None:
        self._items = items

    def _is_plain(self, key: Any) -> bool:
        return not has_run(self._items) and not is_traced(key)

    def __getitem__(self, key: Any) -> Any:
        if self._is_plain(key):
            return self._items[key]
        if not isinstance(key, slice):
            return as_run(self._items).at(key)
        if isinstance(self._items, tuple):
            raise NoDataError("a tuple cannot have a traced length: use a list or an array")
        return [as_run(self._items).sliced(key)] if len(self._items) else []

    def __setitem__(self, key: Any, value: Any) -> None:
        if self._is_plain(key) or isinstance(self._items, tuple):
            self._items[key] = value
        elif isinstance(key, slice):
            raise NoDataError(Run.refusal)
        elif has_run(self._items):
            self._items[:] = [*self[:key], value, self[key:][0].sliced(slice(1, None))]
        else:
            count = len(self._items)
            for i, old in enumerate(self._items):
                is_here = all_of([key == i, key == i - count], is_all=False)
                self._items[i] = choose(is_here, lambda: value, lambda: old)  # noqa: B023

    def __delitem__(self, key: Any) -> None:
        if self._is_plain(key) or isinstance(self._items, tuple):
            del self._items[key]
        elif isinstance(key, slice):
            raise NoDataError(Run.refusal)
        else:
            self._items[:] = [*self[:key], self[key:][0].sliced(slice(1, None))]


class _Mapping:
    def __init__(self, entries: Any) -> None:
        self._entries = entries

    def __getitem__(self, key: Any) -> Any:
        check_key(key, self._entries)
        return self._entries[key]

    def __setitem__(self, key: Any, value: Any) -> None:
        check_key(key, self._entries)
        self._entries[key] = value

    def __delitem__(self, key: Any) -> None:
        del self._entries[key]


def pop(items: list[Any], position: Any = -1) -> Any:
    item = _Sequence(items)[position]
    del _Sequence(items)[position]
    return item


_JOINERS = {id(np.r_): r_, id(np.c_): c_}


class _Joiner(_Array):
    def __getitem__(self, key: Any) -> Any:
        return _JOINERS[id(self._a)][as_operand(key)] if is_traced(key) else self._a[key]


def subscripted(given: Any) -> Any:
    """What takes the key in its place."""
    if type(given) is np.ndarray or isinstance(given, ndarray):
        return _Array(given)
    if id(given) in _JOINERS:
        return _Joiner(given)
    if isinstance(given, dict):
        return _Mapping(given)
    return _Sequence(given) if type(given) in (list, tuple) else given
