"""Makes a function that NumPy computes a primitive, with a rule in `_meta` and a node in graphs."""

import functools
from collections.abc import Callable
from typing import Any, TypeVar, cast

from .._core.modes import beside
from .._core.symbolic import Symbolic

_Function = TypeVar("_Function", bound=Callable[..., Any])


def primitive_of(topic: str, table: dict[str, Any]) -> Callable[[_Function], _Function]:
    """A decorator that enters a function in `table`. A call without data goes to its rule."""

    def declare(function: _Function) -> _Function:
        name = f"{topic}.{function.__name__}"

        @functools.wraps(function)
        def call(*arguments: Any) -> Any:
            for argument in arguments:
                if isinstance(argument, Symbolic):
                    return beside(arguments, name)(*arguments)
            return function(*arguments)

        table[name] = call
        return cast("_Function", call)

    return declare
