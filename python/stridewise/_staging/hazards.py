"""Warns of Python that traces, but may mean something else with values than without them."""

from __future__ import annotations

import numbers
from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from .._core.symbolic import Symbolic
from .._core.warnings import warn
from .._meta.dim import Dim
from .._meta.scope import current, leaves_of

#: What operations raise for some sizes or values only.
_FROM_DATA = (
    *(IndexError, LookupError, ValueError, np.linalg.LinAlgError),
    *(ArithmeticError, ZeroDivisionError, OverflowError, FloatingPointError),
)


def as_text(given: Any) -> Any:
    """Something of which a string is made."""
    parts = given if type(given) in (tuple, list) else [given]
    if current().is_tracing and any(isinstance(each, Symbolic) for each in parts):
        warn(
            f"this text holds {given} in place of a value, so the graph is wrong if it depends on "
            "the text: compute with the number itself"
        )
    return given


def _may_be_equal(a: Any, b: Any) -> bool:
    if isinstance(a, tuple) and isinstance(b, tuple):
        return len(a) == len(b) and all(map(_may_be_equal, a, b))
    if isinstance(a, Dim) or isinstance(b, Dim):
        is_numeric = isinstance(a, Dim | numbers.Real) and isinstance(b, Dim | numbers.Real)
        return is_numeric and (a == b) is not False
    return a is b or (type(a) is type(b) and a == b)


def _has_length(key: Any) -> bool:
    return isinstance(key, Dim) or (isinstance(key, tuple) and any(map(_has_length, key)))


def check_key(key: Any, keys: Iterable[Any]) -> None:
    """For a key with a length in it, which may equal another at some sizes only."""
    if not _has_length(key) or not current().is_tracing:
        return
    if any(hash(other) != hash(key) and _may_be_equal(key, other) for other in keys):
        warn(
            f"the key {key} counts as different from all others, so the graph is wrong at sizes "
            "where it equals one: compare it with `if`"
        )


def distinct(items: Any) -> Any:
    """A new set or dict."""
    for each in items:
        check_key(each, items)
    return items


class Handling:
    """Around the body of a `try` that has handlers for some classes."""

    def __init__(self, classes: Callable[[], Any]) -> None:
        self._classes = classes

    def __enter__(self) -> None:
        self._count = len(current().nodes)

    def __exit__(self, raised: Any, *details: Any) -> None:
        if raised or len(current().nodes) == self._count:
            return
        try:
            caught = [each for each in leaves_of(self._classes()) if each in _FROM_DATA]
        except (NameError, AttributeError):  # Python looks them up only after an exception.
            return
        if caught:
            warn(
                f"a graph cannot catch {caught[0].__name__}, so it leaves this `except` out: test "
                "the condition with `if`"
            )
