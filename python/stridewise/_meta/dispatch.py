"""From a primitive that was given no data to its rule."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from .. import _engine
from .._core.array import ndarray
from .._core.modes import RULES
from .._core.symbolic import Symbolic
from ..exceptions import NoDataError
from .array import MetaArray, Spec, array_of
from .dim import Dim, fresh, unknown_integer
from .recording import record_all
from .scope import PARAMETERS, Value

_Rule = TypeVar("_Rule", bound=Callable[..., Any])

#: An int, a symbolic length, or a 0-d array of integers without data.
Count: TypeAlias = Any
Counts: TypeAlias = tuple[Any, ...]
Axes: TypeAlias = tuple[int, ...]

Converter: TypeAlias = Callable[[Any], Any]

as_int, as_axes = operator.index, _engine.rules.integers


def call_without_data(name: str, arguments: tuple[Any, ...], error: Exception) -> Any:
    """Called by the engine on a primitive's TypeError. NotImplemented lets that error stand."""
    is_ours = isinstance(error, NoDataError) or any(isinstance(a, Symbolic) for a in arguments)
    return RULES[name](*arguments) if is_ours and name in RULES else NotImplemented


def as_array(given: Any) -> ndarray:
    return given if isinstance(given, ndarray) else _engine.to_array(given, None)


def as_arrays(given: Any) -> list[ndarray]:
    return list(map(as_array, given))


def as_count(given: Any) -> Count:
    if isinstance(given, Dim):
        return given
    if isinstance(given, MetaArray) and given.ndim == 0 and given.dtype.kind in "iu":
        return given
    return operator.index(given)


def as_counts(given: Any) -> Counts:
    is_single = not hasattr(given, "__len__") or getattr(given, "ndim", None) == 0
    return tuple(
        as_count(each) if isinstance(each, Symbolic) else _engine.rules.integers([each])[0]
        for each in ([given] if is_single else given)
    )


def lengths_of(counts: Counts) -> tuple[Any, ...]:
    """For counts that become whole lengths of a result: fresh lengths in place of arrays."""
    return tuple(fresh() if isinstance(each, ndarray) else each for each in counts)


def integer_of(count: Count) -> Any:
    """For a count that a rule computes with. The result's lengths must then be `settled`."""
    return unknown_integer() if isinstance(count, ndarray | Value) else count


def optional(convert: Converter) -> Converter:
    return lambda given: None if given is None else convert(given)


def _register(
    name: str, function: Callable[..., Any], converters: dict[str, Converter], then: Any
) -> None:
    names = PARAMETERS[name] = function.__code__.co_varnames[: function.__code__.co_argcount]
    each = [converters.get(parameter, lambda given: given) for parameter in names]
    RULES[name] = lambda *given: then(*[f(x) for f, x in zip(each, given, strict=True)])


def rule(name: str, /, **converters: Converter) -> Callable[[_Rule], _Rule]:
    """Registers a function that does all that the primitive `name` does without data.

    As in the bindings, an argument is converted first, by the function given under its name.
    """

    def register(function: _Rule) -> _Rule:
        _register(name, function, converters, function)
        return function

    return register


def _apply(name: str, infer: Callable[..., Any], *arguments: Any) -> Any:
    found = infer(*arguments)
    specs = [found] if isinstance(found, Spec) else found
    values = tuple(Value(spec.shape, spec.dtype) for spec in specs)
    record_all(name, arguments, values)
    results = tuple(map(array_of, values, specs))
    return results[0] if isinstance(found, Spec) else results


def pure_rule(name: str, /, **converters: Converter) -> Callable[[_Rule], _Rule]:
    """The same for a primitive that makes new arrays: the function only finds their `Spec`s."""

    def register(function: _Rule) -> _Rule:
        _register(name, function, converters, functools.partial(_apply, name, function))
        return function

    return register
