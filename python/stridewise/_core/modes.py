"""Picks between a primitive and its form without data."""

from collections.abc import Callable, Iterable
from typing import Any

from .array import ndarray
from .symbolic import Symbolic


def beside(arrays: Iterable[Any], primitive: Any) -> Callable[..., ndarray]:
    """A primitive such as `_engine.zeros`: its form without data, if one of `arrays` has none."""
    for each in arrays:
        if isinstance(each, Symbolic):
            return primitive.rule  # type: ignore[no-any-return]
    return primitive  # type: ignore[no-any-return]
