"""What the package's functions need in order to run on lengths that may be symbolic."""

import operator
from collections.abc import Sequence
from typing import Any

import stridewise as sw


class Symbolic:
    """A base of all that has no value yet: meta and traced arrays, and symbolic lengths."""

    __slots__ = ()


def certainly(condition: Any) -> bool:
    """Whether a comparison is known to hold. Checks raise only then; the rest is for run time."""
    return not isinstance(condition, Symbolic) and bool(condition)


def shapes_differ(a: Sequence[int], b: Sequence[int]) -> bool:
    """Whether two shapes are known to be different."""
    return a != b and (len(a) != len(b) or any(map(certainly, map(operator.ne, a, b))))


def as_length(given: Any) -> int:
    """`operator.index`, but a symbolic length or a traced integer stays as it is."""
    return given if isinstance(given, Symbolic) else operator.index(given)  # type: ignore[return-value]


def smaller(a: Any, b: Any) -> int:
    """`min` of two lengths."""
    if isinstance(a, sw.ndarray) or isinstance(b, sw.ndarray):
        return sw.minimum(a, b)  # type: ignore[no-any-return]
    return sw._meta.lengths.smaller(a, b)  # type: ignore[return-value]


def larger(a: Any, b: Any) -> int:
    """`max` of two lengths."""
    if isinstance(a, sw.ndarray) or isinstance(b, sw.ndarray):
        return sw.maximum(a, b)  # type: ignore[no-any-return]
    return sw._meta.lengths.larger(a, b)  # type: ignore[return-value]
