"""What a primitive does without data: it converts its arguments, and calls its rule."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

from .. import _engine
from .._core.array import ndarray
from .._core.dtypes import DType, as_dtype
from .._core.foreign import warn_of_lost_imaginary_parts
from .._core.symbolic import Symbolic
from .array import MetaArray, Spec, array_of, dense
from .dim import Dim, fresh, unknown_integer
from .recording import record_all
from .scope import PARAMETERS, Value, current

_Rule = TypeVar("_Rule", bound=Callable[..., Any])

#: An int, a symbolic length, or a 0-d array of integers without data.
Count: TypeAlias = Any
Counts: TypeAlias = tuple[Any, ...]
Axes: TypeAlias = tuple[int, ...]


def as_array(given: Any) -> ndarray:
    return given if isinstance(given, ndarray) else _engine.to_array(given, None)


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


def warn_of_cast(source: DType, target: DType) -> None:
    if source.kind == "c" and target.kind not in "cb":
        warn_of_lost_imaginary_parts()


#: By the kinds of `bindings/parameters.hpp`. Arguments of the other kinds stay as they are.
_CONVERTERS: dict[str, Callable[[Any], Any]] = {
    "array": as_array,
    "arrays": lambda arrays: list(map(as_array, arrays)),
    "count": as_count,
    "counts": as_counts,
    "axes": _engine.rules.integers,
    "integer": operator.index,
    "flag": bool,
    "dtype": as_dtype,
}


def _converted(parameter: tuple[str, str, bool], given: Any) -> Any:
    _, kind, is_optional = parameter
    is_kept = kind not in _CONVERTERS or (is_optional and given is None)
    return given if is_kept else _CONVERTERS[kind](given)


def rule(primitive: Any) -> Callable[[_Rule], _Rule]:
    """Makes a function all that a primitive does without data."""

    def register(function: _Rule) -> _Rule:
        primitive.rule = lambda *given: function(*map(_converted, primitive.parameters, given))
        PARAMETERS[primitive.name] = tuple(name for name, _, _ in primitive.parameters)
        return function

    return register


def _settled(spec: Spec, unbound: set[str]) -> Spec:
    """At run time, a count that was an array is known only where it is a whole length."""
    shape = tuple(
        fresh() if isinstance(n, Dim) and n.args and n.symbols & unbound else n for n in spec.shape
    )
    return spec if all(map(operator.is_, shape, spec.shape)) else dense(shape, spec.dtype)


def infer(primitive: Any, *arguments: Any) -> Any:
    """The `Spec` of a primitive's result, or a list of them, for converted arguments."""
    passed, unbound = list(arguments), set[str]()
    for i, (_, kind, _) in enumerate(primitive.parameters):
        if kind in ("count", "counts"):
            counts = arguments[i] if kind == "counts" else (arguments[i],)
            lengths = lengths_of(counts)
            unbound.update(
                n.name for n, count in zip(lengths, counts, strict=True) if n is not count
            )
            passed[i] = lengths if kind == "counts" else lengths[0]
    found = primitive.infer(*passed)
    if isinstance(found, list):
        return [_settled(Spec(*each), unbound) for each in found]
    return _settled(Spec(*found), unbound)


def apply(primitive: Any, *arguments: Any) -> Any:
    """The rule of a primitive that makes new arrays: it infers them, and records one node."""
    if primitive.warns_of_cast:
        named = dict(zip(PARAMETERS[primitive.name], arguments, strict=True))
        if named["dtype"] is not None:
            warn_of_cast(named["a"].dtype, named["dtype"])
    found = infer(primitive, *arguments)
    if primitive.is_random and current().is_tracing:
        raise NotImplementedError(
            "random numbers cannot be traced, since every run would repeat them: draw them outside "
            "the function, and pass them in"
        )
    specs = [found] if isinstance(found, Spec) else found
    values = tuple(Value(spec.shape, spec.dtype) for spec in specs)
    record_all(primitive.name, arguments, values)
    results = tuple(map(array_of, values, specs))
    return results[0] if isinstance(found, Spec) else results
