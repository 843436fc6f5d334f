"""The decorator."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any, ParamSpec, Protocol, TypeVar, cast

from .._engine import regions
from .._source.reading import carry, text_around
from .envoys import Address, owners, sent_with
from .functions import connect
from .translation import package_of, try_translate

__all__ = ["jit"]

_Parameters = ParamSpec("_Parameters")
_Result = TypeVar("_Result")
_Result_co = TypeVar("_Result_co", covariant=True)

connect()


class Jitted(Protocol[_Parameters, _Result_co]):
    def __call__(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> _Result_co: ...
    def __get__(self, instance: Any, owner: type | None = None) -> Any: ...
    def explain(self, *args: _Parameters.args, **kwargs: _Parameters.kwargs) -> str: ...
    def cache_size(self) -> int: ...
    def cache_clear(self) -> None: ...


def _new_library(function: object) -> regions.Library:
    return regions.Library(functools.partial(try_translate, [package_of(function)]))


class _Function(regions.Jitted):
    _is_strict = False

    def explain(self, /, *args: Any, **kwargs: Any) -> str:
        from .explanation import rehearse

        return rehearse(self._function, args, kwargs).describe()

    def cache_size(self) -> int:
        return len(self._library)

    def cache_clear(self) -> None:
        self._replace_library(_new_library(self._function))

    @property
    def _address(self) -> Address:
        return Address(self.__module__, str(getattr(self, "__qualname__", "")))

    def __reduce__(self) -> str | tuple[Any, ...]:
        if self._address.find() is not self:
            return _restore, (self._function, self._is_strict, text_around(self._function))
        if self.__module__ == "__main__":
            return _restore_envoy, (self._address.envoy, self._is_strict)
        return str(self._address.name)

    def __repr__(self) -> str:
        return f"jit({self._function!r})"


def _restore(function: Callable[..., Any], strict: bool, source: str) -> object:
    """Pickles name this function. The source is for a worker that does not have the file."""
    carry(source)
    return jit(function, strict=strict)


def _restore_envoy(envoy: Callable[..., Any], strict: bool) -> object:
    """Pickles name this function too."""
    function, source = sent_with(envoy)
    return owners.get(envoy) or _restore(function, strict, source)


class _Partial(_Function):
    """The machine is given the function inside, with all its arguments."""

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        function: Any = self._function
        if type(function) is functools.partial:
            args, kwargs = (*function.args, *args), {**function.keywords, **kwargs}
            function = function.func
        inner = regions.Jitted(function, self._library)
        result = inner(*args, **kwargs)
        self._has_computed = inner._has_computed
        return result


class _Strict(_Partial):
    _is_strict = True

    def __call__(self, /, *args: Any, **kwargs: Any) -> Any:
        kinds = tuple((type(a), str(getattr(a, "dtype", ""))) for a in (*args, *kwargs.values()))
        passed = vars(self).setdefault("_passed", set())
        if kinds in passed:
            return super().__call__(*args, **kwargs)
        from .explanation import rehearse

        explanation = rehearse(self._function, args, kwargs)
        # Where the rehearsal could not see it all, only the call itself can tell.
        if explanation.uses_engine or explanation.has_gaps:
            result = super().__call__(*args, **kwargs)
            if explanation.uses_engine or self._has_computed:
                passed.add(kinds)
                return result
        raise RuntimeError(f"jit can speed up nothing in this call:\n{explanation.describe()}")


def jit(
    function: Callable[_Parameters, _Result] | None = None, *, strict: bool = False
) -> Jitted[_Parameters, _Result]:
    """The same function, with its loops and array operations run by the engine.

    It takes and returns NumPy's arrays and scalars, or Stridewise's, as the plain function does.
    Chains of operations run as one pass over memory. All that the engine does not do runs as
    ordinary Python, in order.

    >>> @sw.jit
    ... def squared_error(x, y):
    ...     return ((x - y) ** 2).sum()
    >>> squared_error(sw.arange(4.0), sw.ones(4))
    sw.float64(6.0)

    `explain` says what a call would run where, without its effects. With `strict=True`, a call of
    which the engine would run nothing raises RuntimeError.

    >>> squared_error.explain(sw.arange(4.0), sw.ones(4))
    'line 3: fused(subtract, power, reduce)'
    """
    if function is None:
        return cast("Jitted[_Parameters, _Result]", functools.partial(jit, strict=strict))
    if not callable(function):
        raise TypeError(f"jit() takes a function, not {type(function).__name__}")
    is_partial = type(function) is functools.partial
    kind = _Strict if strict else _Partial if is_partial else _Function
    jitted = kind(function, _new_library(function))
    # A callable object's own attributes are its state, which must stay in one place.
    state = (
        ("__dict__",)
        if hasattr(function, "__code__") and not isinstance(function, _Function)
        else ()
    )
    functools.update_wrapper(jitted, function, updated=state)
    return cast("Jitted[_Parameters, _Result]", jitted)
