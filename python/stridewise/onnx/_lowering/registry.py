"""The table of lowerings: one function for each of the engine's primitives.

A lowering takes the primitive's arguments, with wires for arrays and for symbolic lengths, and
gives its results. One with a parameter `result` also gets the traced value that it stands for.
What cannot be expressed raises a NotImplementedError that says why.
"""

from collections.abc import Callable
from typing import Any, TypeVar

_Lowering = TypeVar("_Lowering", bound=Callable[..., Any])

#: By the name of a graph's node.
LOWERINGS: dict[str, Callable[..., Any]] = {}


def lowers(*names: str) -> Callable[[_Lowering], _Lowering]:
    def register(lowering: _Lowering) -> _Lowering:
        LOWERINGS.update(dict.fromkeys(names, lowering))
        return lowering

    return register
