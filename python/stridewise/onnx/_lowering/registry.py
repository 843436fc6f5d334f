"""The table of lowerings: one function for each of the engine's primitives.

A lowering takes the primitive's arguments, with wires for arrays and for symbolic lengths, and
gives its results. What cannot be expressed raises a NotImplementedError that says why.
"""

from collections.abc import Callable
from typing import Any, NamedTuple, TypeVar

_Lowering = TypeVar("_Lowering", bound=Callable[..., Any])


class Lowering(NamedTuple):
    function: Callable[..., Any]
    with_result: bool  #: Whether it also gets the traced value that it stands for, as `result`.


#: By the name of a graph's node.
LOWERINGS: dict[str, Lowering] = {}


def lowers(*names: str, with_result: bool = False) -> Callable[[_Lowering], _Lowering]:
    def register(lowering: _Lowering) -> _Lowering:
        LOWERINGS.update(dict.fromkeys(names, Lowering(lowering, with_result)))
        return lowering

    return register
