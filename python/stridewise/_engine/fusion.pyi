from collections.abc import Callable, Hashable
from typing import Any

from stridewise._ndarray import ndarray

def make_chain(
    steps: tuple[tuple[Any, ...], ...], reduction: tuple[Any, ...] | None, /
) -> Callable[..., ndarray]:
    """A function of a target, or None, and of the inputs.

    A step is `("input", dtype)`, `(ufunc, *operands)`, `("cast", a, dtype)`,
    `("gather", table, *indices)`, `("gather_rows", table, indices)`, `("select", a, mask)`,
    `("assign", a, value)` or `("assign_where", a, mask, value)`.
    An array is the position of an earlier step, and a number stands in a tuple of its own.
    A reduction is `(ufunc, axes, dtype, keepdims)`, with no ufunc for a mean.
    """

def take_apart(
    args: tuple[Any, ...], kwargs: dict[str, Any], captured: object, has_sizes: bool, /
) -> tuple[Hashable | None, tuple[Any, ...]]:
    """The key of a call's plan, or None if it can have none; its leaves, then the captured arrays.

    With `has_sizes`, the key also holds shapes, strides and the values of floats.
    """

def run_planned(
    args: tuple[Any, ...], kwargs: dict[str, Any], captured: object, plans: dict[Any, Any], /
) -> Any:
    """What the call's plan gives for its leaves, or NotImplemented if `plans` has none.

    A plan is a tuple that starts with a function, or with None if the key must have sizes.
    """

def stands_alone(target: ndarray, /, *others: object) -> bool:
    """Whether an array is writable, and overlaps neither itself nor any other."""
