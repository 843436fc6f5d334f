"""Python's operators on symbolic lengths, and the truth of their comparisons."""

from __future__ import annotations

import math
import numbers
from collections.abc import Callable
from typing import Any

from .._core.naming import attach
from ..exceptions import NoDataError
from . import lengths
from .dim import Dim, Length, symbol
from .numbers import USE_CONTROL_FLOW, Condition, operate
from .scope import current


def _exact(name: str, function: Callable[[Length, Length], Any]) -> tuple[Any, Any]:
    """An operator and its reflection: exact between integers, and else a ufunc."""

    def apply(a: Any, b: Any) -> Any:
        x, y = _as_integer(a), _as_integer(b)
        return operate(name, a, b) if x is None or y is None else function(x, y)

    return apply, lambda a, b: apply(b, a)


def _ordering(name: str) -> tuple[Any, Any]:
    """A comparison and its reflection."""
    compare = _exact(name, lambda a, b: lengths.compare(name, a, b))[0]
    return compare, lambda a, b: compare(b, a)


def _as_integer(given: Any) -> Length | None:
    if isinstance(given, Dim):
        return given
    return int(given) if isinstance(given, numbers.Integral) else None


class _DimMembers:
    __add__, __radd__ = _exact("add", lambda a, b: lengths.add(a, b))
    __sub__, __rsub__ = _exact("subtract", lambda a, b: lengths.subtract(a, b))
    __mul__, __rmul__ = _exact("multiply", lambda a, b: lengths.multiply(a, b))
    __floordiv__, __rfloordiv__ = _exact("floor_divide", lambda a, b: lengths.floor_divide(a, b))
    __mod__, __rmod__ = _exact("remainder", lambda a, b: a - a // b * b)
    __divmod__, __rdivmod__ = _exact("divmod", lambda a, b: (a // b, a % b))
    __lt__, __gt__ = _ordering("less")
    __le__, __ge__ = _ordering("less_equal")
    _equal = _exact("equal", lambda a, b: lengths.compare("equal", a, b))[0]
    _unequal = _exact("not_equal", lambda a, b: lengths.compare("not_equal", a, b))[0]

    def __eq__(self: Any, other: object) -> Any:
        if isinstance(other, str):
            return other in self.symbols and lengths.is_equal(self, symbol(other))
        return self._equal(other)

    def __ne__(self: Any, other: object) -> Any:
        return not self == other if isinstance(other, str) else self._unequal(other)

    def __bool__(self: Any) -> bool:
        return bool(self != 0)

    def __neg__(self: Any) -> Length:
        return lengths.multiply(self, -1)

    def __abs__(self: Any) -> Length:
        return lengths.larger(self, -self)

    def __pow__(self: Any, exponent: Any) -> Any:
        if type(exponent) is int and 0 <= exponent <= 64:
            return math.prod([self] * exponent)
        return operate("power", self, float(exponent) if type(exponent) is int else exponent)

    def __rpow__(self: Any, base: Any) -> Any:
        # An int to a negative power is a float.
        return operate("power", float(base) if type(base) is int and self.low < 0 else base, self)

    def __repr__(self: Any) -> str:
        if self.op == "symbol":
            return str(self.name)
        from . import algebra

        return str(algebra.simplified(self))

    def __reduce__(self: Any) -> Any:
        return (
            (symbol, (self.name,))
            if self.op == "symbol"
            else (lengths.rebuild, (self.op, self.args))
        )

    def _rebuilt(self: Any, args: list[Length]) -> Length:
        return lengths.rebuild(self.op, args)


class _ConditionMembers:
    def __bool__(self: Any) -> bool:
        # Shapes must be comparable, so `==` answers whether two lengths are known to be the same.
        # But a traced function that branched on this would give a wrong graph. The package's own
        # functions run in traces too, and so ask through `certainly`.
        if self.relation in ("equal", "not_equal") and not current().is_tracing:
            return bool(self.relation == "not_equal")
        raise NoDataError(f"whether {self} depends on the sizes: {USE_CONTROL_FLOW}")


attach(_DimMembers, Dim)
attach(_ConditionMembers, Condition)
