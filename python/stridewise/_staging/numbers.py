"""Python's functions of numbers, for lengths and traced scalars."""

from __future__ import annotations

import functools
import math
from collections.abc import Callable
from typing import Any

from .._core import ufuncs
from .._core.dtypes import as_dtype
from .._core.symbolic import Symbolic, certainly
from .._meta import lengths
from .._meta.array import MetaNumber, array_of
from .._meta.dim import Dim
from .._meta.dispatch import as_array
from .._meta.numbers import is_weak
from .._meta.recording import value_of
from .._routines.indexing.taking import where


def weakened(given: Any, kind: type | None = None) -> Any:
    """The one element of an array as a Python number, by default as `item()` gives it."""
    a = as_array(given)
    if certainly(a.size != 1):
        raise TypeError(f"only an array of one element converts to a number, not shape {a.shape}")
    if not isinstance(a, Symbolic):
        return a.item() if kind is None else kind(a.item())
    dtype = as_dtype(kind or type(a.dtype.type(0).item()))
    if a.dtype.kind == "c" and dtype.kind in "if":
        raise TypeError(f"a complex number does not convert to {dtype}")
    a = a.reshape(()) if a.ndim else a
    return array_of(value_of(a if a.dtype == dtype else a.astype(dtype)), cls=MetaNumber)


def _to_integer(rounding: Callable[[Any], Any]) -> Callable[[Any], Any]:
    def convert(given: Any) -> Any:
        if isinstance(given, Dim):
            return given
        a = as_array(given)
        return weakened(rounding(a) if a.dtype.kind == "f" else a, int)

    return convert


def _round(number: Any, ndigits: Any = None) -> Any:
    if ndigits is None:
        return _to_integer(ufuncs.rint)(number)
    if is_weak(number):  # Python rounds a float's decimal digits, where NumPy scales it.
        raise NotImplementedError("round() of a traced Python number to digits: use np.round")
    return round(number, ndigits)


def _extreme(is_greatest: bool, best: Any, other: Any) -> Any:
    """As in Python, the first stays unless the second beats it, which a NaN never does."""
    if all(type(each) in (int, Dim) for each in (best, other)):
        return (lengths.larger if is_greatest else lengths.smaller)(best, other)
    wins = other > best if is_greatest else other < best
    if not isinstance(wins, Symbolic):
        return other if wins else best
    chosen = where(weakened(wins), other, best)[()]
    return weakened(chosen) if is_weak(best) and is_weak(other) else chosen


largest = functools.partial(_extreme, True)
smallest = functools.partial(_extreme, False)


def _of_floats(function: Callable[..., Any], kind: type = float) -> Callable[..., Any]:
    return lambda *given: weakened(function(*(weakened(each, float) for each in given)), kind)


def _folded(function: Any, *given: Any) -> Any:
    return functools.reduce(function, given)


def _log(x: Any, base: Any = None) -> Any:
    return ufuncs.log(x) if base is None else ufuncs.log(x) / ufuncs.log(base)


_SAME_NAME = """sqrt cbrt exp exp2 expm1 log2 log10 log1p sin cos tan sinh cosh tanh fabs fmod
    copysign degrees radians"""
_OTHER_NAME = {"pow": "power"} | {
    f"a{name}": f"arc{name}" for name in ("sin", "cos", "tan", "tan2", "sinh", "cosh", "tanh")
}
_UFUNCS = {name: name for name in _SAME_NAME.split()} | _OTHER_NAME

#: What stands in for each of these functions where an argument is traced.
FUNCTIONS: dict[Any, Callable[..., Any]] = {
    int: _to_integer(lambda a: a),
    float: lambda given: weakened(given, float),
    round: _round,
    math.floor: _to_integer(ufuncs.floor),
    math.ceil: _to_integer(ufuncs.ceil),
    math.trunc: _to_integer(lambda a: a),
    math.log: _of_floats(_log),
    math.hypot: _of_floats(lambda *given: _folded(ufuncs.hypot, 0.0, *given)),
    math.gcd: lambda *given: weakened(_folded(ufuncs.gcd, 0, *given)),
    math.lcm: lambda *given: weakened(_folded(ufuncs.lcm, 1, *given)),
    **{
        getattr(math, name): _of_floats(getattr(ufuncs, name), bool)
        for name in ("isnan", "isinf", "isfinite")
    },
    **{
        getattr(math, name): _of_floats(getattr(ufuncs, ours))
        for name, ours in _UFUNCS.items()
        if hasattr(math, name)
    },
}
