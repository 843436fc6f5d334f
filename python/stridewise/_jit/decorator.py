"""The decorator, and its cache of plans."""

from __future__ import annotations

import functools
import threading
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from .._engine import fusion
from .bytecode import UnrepeatableError
from .captures import JITTED, STALE, Captures
from .planning import Call, Plan, plan_for_any_sizes, plan_for_these_sizes
from .program import RUN_EAGERLY

__all__ = ["jit"]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)

MAX_PLANS = 64
#: Stands in the cache where a function has a plan for each set of sizes.
_BY_SIZES = Plan(None, "")


class Jitted(Protocol[_Parameters, _Result_co]):
    def __call__(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result_co: ...
    def explain(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> str: ...
    def cache_size(self) -> int: ...
    def cache_clear(self) -> None: ...


def _eager(reason: object) -> Plan:
    return Plan(lambda *leaves: RUN_EAGERLY, f"not traced: {reason}")


_FOREIGN = _eager("it is given or reads something other than Stridewise arrays and plain values")


class _Cache:
    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function
        self._lock = threading.Lock()
        self.plans: dict[Any, Plan] = {}
        self.clear()

    def clear(self) -> None:
        self.plans.clear()
        # They are found at the first call, since a module may define them after the function.
        self._captures: Captures | Plan | None = None
        self.read_captured: Callable[[], tuple[Any, ...]] = lambda: STALE

    def _give_up(self, reason: Exception) -> Plan:
        self._captures, self.read_captured = _eager(reason), tuple
        return self._captures

    def _present_captures(self) -> Captures | Plan:
        """What the function reads from outside, or else the plan of all its calls."""
        captures = self._captures
        if captures is None or self.read_captured() is STALE:
            try:
                self._captures = captures = Captures(self._function)
            except Exception as error:  # Such as a name without a value, which may never be read.
                return self._give_up(error)
            self.read_captured = captures.read
        return captures

    def find(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> tuple[Plan, tuple[Any, ...]]:
        """The plan of a call, made if need be, and what to run it on."""
        captures = self._present_captures()
        if isinstance(captures, Plan):
            return captures, ()
        captured = captures.read()
        for make in (plan_for_any_sizes, plan_for_these_sizes):
            key, leaves = fusion.take_apart(args, kwargs, captured, make is plan_for_these_sizes)
            if key is None:
                return _FOREIGN, ()
            plan = self.plans.get(key) or self._add(
                key, make, Call(leaves, args, kwargs, captured, captures)
            )
            if plan is not _BY_SIZES:
                break
        return plan, leaves

    def _add(self, key: Any, make: Callable[[Call], Plan], call: Call) -> Plan:
        try:
            plan = make(call)
        except UnrepeatableError as error:
            return self._give_up(error)
        except Exception as error:  # If it is the function's own, the eager call raises it again.
            plan = _BY_SIZES if make is plan_for_any_sizes else _eager(error)
        with self._lock:
            self.plans[key] = plan
            if len(self.plans) > MAX_PLANS:
                del self.plans[next(k for k, old in [*self.plans.items()] if k is not key)]
        return plan


def jit(function: Callable[_Parameters, _Result]) -> Jitted[_Parameters, _Result]:
    """The same function, with its chains of elementwise operations fused. It needs no compiler.

    It is traced once for the dtypes and ranks of its arrays, and its Python code does not run
    again for those. Results, warnings and writes to the arguments equal the eager ones.

    >>> @sw.jit
    ... def squared_error(x, y):
    ...     return ((x - y) ** 2).sum()
    >>> squared_error(sw.arange(4.0), sw.ones(4))
    sw.float64(6.0)

    `explain` lists the passes over memory that a call makes, or says why it is not traced.
    `cache_size()` counts the plans, of which the newest 64 are kept until `cache_clear()`.

    >>> squared_error.explain(sw.arange(4.0), sw.ones(4))
    'fused(subtract, power, reduce)'
    """
    if not callable(function):
        raise TypeError(f"jit() takes a function, not {type(function).__name__}")
    cache = _Cache(function)
    plans, run_planned = cache.plans, fusion.run_planned

    @functools.wraps(function)
    def jitted(*args: Any, **kwargs: Any) -> Any:
        result = run_planned(args, kwargs, cache.read_captured(), plans)
        if result is NotImplemented:
            plan, leaves = cache.find(args, kwargs)
            result = plan.run(*leaves)
        return function(*args, **kwargs) if result is RUN_EAGERLY else result

    vars(jitted).update(
        explain=lambda *args, **kwargs: cache.find(args, kwargs)[0].description,
        cache_size=cache.plans.__len__,
        cache_clear=cache.clear,
    )
    JITTED.add(jitted)
    return cast("Jitted[_Parameters, _Result]", jitted)
