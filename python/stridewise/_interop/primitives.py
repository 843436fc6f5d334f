"""Primitives that are declared in Python, because the engine knows nothing of them."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any

from .._core.symbolic import Symbolic


@dataclass(eq=False)
class Primitive:
    """It has what an `_engine.Primitive` has, so meta arrays and graphs treat the two alike."""

    name: str
    #: For each a name, a kind, and whether it may be None: see `bindings/parameters.hpp`.
    parameters: tuple[tuple[str, str, bool], ...]
    #: Checks a call, and gives the shape, strides and dtype of its result.
    infer: Callable[..., Any]
    kernel: Callable[..., Any]
    rule: Any = field(default=None, init=False)
    is_random = warns_of_cast = False

    def __call__(self, *arguments: Any) -> Any:
        for argument in arguments:
            if isinstance(argument, Symbolic):
                return self.rule(*arguments)
        return self.kernel(*arguments)
