"""What the package's functions need in order to run on lengths that may be symbolic."""

import operator
from collections.abc import Sequence
from typing import Any


class Symbolic:
    """A base of all that has no value yet: meta and traced arrays, and symbolic lengths."""

    __slots__ = ()


class Weak(Symbolic):
    """One that stands for a Python number, and so has no dtype of its own."""

    __slots__ = ()

    def _example(self) -> complex:
        """A Python number that promotes as it does."""
        return 1


class WeakInteger(Weak):
    """One that stands for an int, and so can be a position or a bound in a key."""

    __slots__ = ()


def certainly(condition: Any) -> bool:
    """Whether a comparison is known to hold. Checks raise only then; the rest is for run time."""
    return not isinstance(condition, Symbolic) and bool(condition)


def holds_anywhere(condition: Any) -> bool:
    """Whether a check of values finds a fault. Arrays without data pass."""
    return certainly(condition if isinstance(condition, Symbolic) else condition.any())


def typical(length: int) -> int:
    """A number to estimate costs with."""
    return length.samples[0] if isinstance(length, Symbolic) else length  # type: ignore[attr-defined]


def shapes_differ(a: Sequence[int], b: Sequence[int]) -> bool:
    """Whether two shapes are known to be different."""
    return len(a) != len(b) or any(map(certainly, map(operator.ne, a, b)))


def is_same_shape(a: Sequence[int], b: Sequence[int]) -> bool:
    """Whether two shapes are known to be equal. In a trace, `==` raises where it cannot tell."""
    return len(a) == len(b) and all(map(certainly, map(operator.eq, a, b)))


def is_empty_shape(shape: Sequence[int]) -> bool:
    """Whether a shape is known to have no elements."""
    return any(certainly(length == 0) for length in shape)


def as_number(given: Any) -> Any:
    """A scalar or a 0-d array as a Python number, in which no arithmetic wraps. Others stay."""
    if type(given) is int or isinstance(given, Symbolic) or getattr(given, "ndim", None) != 0:
        return given
    return given.item()


def as_length(given: Any) -> int:
    """`operator.index`, but a symbolic length or a traced integer stays as it is."""
    return given if isinstance(given, Symbolic) else operator.index(given)  # type: ignore[return-value]
