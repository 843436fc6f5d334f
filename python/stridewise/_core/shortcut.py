"""Lets the plainest calls of a function skip its Python frame: see bindings/shortcuts."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from .. import _engine

_Function = TypeVar("_Function", bound=Callable[..., Any])


def with_shortcut(function: _Function) -> _Function:
    """Wrap a function in the engine's attempt of its name. It still gets all other calls."""
    inner = getattr(function, "__wrapped__", function)
    code = inner.__code__
    names = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
    from_last = zip(names[: code.co_argcount][::-1], (inner.__defaults__ or ())[::-1], strict=False)
    defaults = dict(from_last) | (inner.__kwdefaults__ or {})
    shortcut = _engine.Shortcut(
        function, function.__qualname__, names, defaults, code.co_posonlyargcount, code.co_argcount
    )
    return cast(_Function, functools.update_wrapper(shortcut, function))


def make_wrapper(function: Callable[..., Any], handler: Any, depth: int, binds: bool) -> Any:
    """A function that first offers a call with other libraries' objects to `handler`.

    It looks for them `depth` levels into lists, and becomes a method in a class only if it `binds`.
    """
    wrapper = (_engine.Function if binds else _engine.StaticFunction)(function, handler, depth)
    is_shortcut = type(function) is _engine.Shortcut
    functools.update_wrapper(wrapper, vars(function)["__wrapped__"] if is_shortcut else function)
    wrapper._implementation = function
    return wrapper


def unwrapped(function: _Function) -> _Function:
    """What a public function, ours or NumPy's, does when no argument takes the call over."""
    return getattr(function, "_implementation", function)
