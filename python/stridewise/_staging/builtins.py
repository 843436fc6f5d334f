"""Python's functions of sequences, for traced items and traced lengths."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from .._core.array import ndarray
from .._core.scalar_base import AnyScalar
from .._core.symbolic import Weak
from ..exceptions import NoDataError
from . import numbers
from .branches import truth
from .loops import list_of
from .operators import all_of, is_traced
from .optionals import Maybe
from .sequences import (
    Once,
    has_run,
    has_traced_length,
    indexed,
    length_of,
    traced_range,
)


def _len(given: Any) -> Any:
    if has_run(given):
        return length_of(given)
    given = given.value if isinstance(given, Maybe) else given
    return indexed(given).length if has_traced_length(given) else len(given)


def _extreme(builtin: Any, combine: Callable[[Any, Any], Any], *given: Any, **options: Any) -> Any:
    source = given[0] if len(given) == 1 else given
    if has_traced_length(source):
        if options:
            raise NoDataError(f"{builtin.__name__}() of a traced length takes no keyword")
        items = indexed(source)
        return items.fold(combine, items.at(0), first=1)
    listed = list(source)
    if "key" in options or not is_traced(listed):
        return builtin(listed, **options)
    return functools.reduce(combine, listed)


def _sum(source: Any, /, start: Any = 0) -> Any:
    if has_traced_length(source):
        return indexed(source).fold(operator.add, start)
    return sum(source, start)


def _all(is_all: bool, source: Any, /) -> Any:
    if has_traced_length(source):
        return indexed(source).fold(lambda a, b: all_of((a, b), is_all), is_all)
    return all_of(source, is_all)


def _enumerate(iterable: Any, start: Any = 0) -> Any:
    items = indexed(iterable)
    pairs = Once(items.length, lambda i: (i + start, items.at(i)))
    pairs.length_now = items.length_now
    return pairs


def _zip(*sources: Any, strict: bool = False) -> Any:
    each = list(map(indexed, sources))

    def shortest() -> Any:
        return functools.reduce(numbers.smallest, (items.length_now() for items in each))

    rows = Once(shortest(), lambda i: tuple(items.at(i) for items in each))
    rows.length_now = shortest
    return rows


def _reversed(source: Any) -> Any:
    items = indexed(source)
    return Once(items.length, lambda i: items.at(items.length - 1 - i))


def as_list(source: Any) -> list[Any]:
    if isinstance(source, list):
        return source.copy()
    return list_of(source, lambda items: ((True, lambda: item) for item in items))  # noqa: B023


def _isinstance(given: Any, classes: Any, /) -> bool:
    """An array also counts as NumPy's, and a length as an int."""
    if isinstance(given, Maybe):
        raise NoDataError(given.refusal)
    example: Any = given
    if isinstance(given, Weak):
        example = given._example()
    elif isinstance(given, ndarray):
        example = given.dtype.type(0) if isinstance(given, AnyScalar) else np.empty(0)
    return isinstance(given, classes) or isinstance(example, classes)


def _asks_if_array(arguments: Any) -> bool:
    is_number = len(arguments) == 2 and isinstance(arguments[0], Weak | AnyScalar)
    return is_number and arguments[1] in ("__len__", "__iter__", "shape", "dtype", "ndim", "size")


def _hasattr(number: Any, name: str, /) -> bool:
    return hasattr(number._example() if isinstance(number, Weak) else np.float64(0), name)


def _is_one_number(arguments: Any) -> bool:
    return len(arguments) == 1 and isinstance(arguments[0], Weak)


def _first_is_lazy(arguments: Any) -> bool:
    return is_traced(arguments) or (len(arguments) > 0 and isinstance(arguments[0], Iterator))


def _any_has_traced_length(arguments: Any) -> bool:
    return any(map(has_traced_length, arguments))


_Entry = tuple[Callable[[Any], bool], Callable[..., Any]]

#: For each function, a test of the arguments, and what stands in for it if they pass.
STAND_INS: dict[Any, _Entry] = {
    **{function: (is_traced, ours) for function, ours in numbers.FUNCTIONS.items()},
    bool: (is_traced, truth),
    range: (is_traced, traced_range),
    len: (lambda arguments: len(arguments) == 1, _len),
    isinstance: (lambda arguments: len(arguments) == 2, _isinstance),
    type: (_is_one_number, lambda number: type(number._example())),
    hasattr: (_asks_if_array, _hasattr),
    min: (_first_is_lazy, functools.partial(_extreme, min, numbers.smallest)),
    max: (_first_is_lazy, functools.partial(_extreme, max, numbers.largest)),
    all: (_first_is_lazy, functools.partial(_all, True)),
    any: (_first_is_lazy, functools.partial(_all, False)),
    sum: (_any_has_traced_length, _sum),
    enumerate: (_any_has_traced_length, _enumerate),
    zip: (_any_has_traced_length, _zip),
    reversed: (_any_has_traced_length, _reversed),
    list: (_any_has_traced_length, as_list),
}
