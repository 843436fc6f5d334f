"""Picks between a primitive and its form without data."""

from collections.abc import Callable, Iterable
from typing import Any

from .. import _engine
from .array import ndarray
from .symbolic import Symbolic

#: The rule of each primitive, by its name within `_engine`.
RULES: dict[str, Callable[..., Any]] = {}


def beside(arrays: Iterable[Any], primitive: str) -> Callable[..., ndarray]:
    """A primitive such as `zeros`: its form without data, if one of `arrays` has none."""
    for each in arrays:
        if isinstance(each, Symbolic):
            return RULES[primitive]
    return getattr(_engine, primitive)  # type: ignore[no-any-return]
