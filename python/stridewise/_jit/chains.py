"""Hands a group of nodes to the engine as a chain."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._engine import fusion
from .._graph.model import Node, Value, values_in
from .._ufuncs import BY_NAME
from .grouping import Group


def _step(node: Node, kind: str, number: Callable[[Value], int]) -> tuple[Any, ...]:
    args = node.args
    if kind == "apply":
        return (BY_NAME[node.op], *[number(x) if isinstance(x, Value) else (x,) for x in args])
    if kind == "cast":
        return (kind, number(args[0]), args[1])
    if kind in ("gather", "gather_rows", "select"):
        return (kind, *map(number, values_in(args)))
    masks = args[1] if kind == "assign_where" else ()
    return (kind, *map(number, (args[0], *masks, args[2])))


def _reduction(node: Node) -> tuple[Any, ...]:
    """The operation, the axes, the dtype and `keepdims`."""
    return (
        (None, *node.args[1:]) if node.op == "reductions.mean" else (node.args[0], *node.args[2:5])
    )


def make_chain(group: Group) -> tuple[Callable[..., Any], list[Value]]:
    """The engine's function, and the values that it takes after its target."""
    steps: list[tuple[Any, ...]] = []
    numbers: dict[Value, int] = {}
    inputs: list[Value] = []

    def add(value: Value, step: tuple[Any, ...]) -> None:
        numbers[value] = len(steps)
        steps.append(step)

    def number(value: Value) -> int:
        if value not in numbers:
            inputs.append(value)
            add(value, ("input", value.dtype))
        return numbers[value]

    reduction = None
    for node, kind in zip(group.nodes, group.kinds, strict=True):
        if kind == "reduce":
            reduction = _reduction(node)
        elif kind and kind != "store":
            add(node.outputs[0], _step(node, kind, number))
    if steps[-1][0] == "gather_rows":  # Rows enter a chain as an input does, so a step must follow.
        steps.append(("cast", len(steps) - 1, next(reversed(numbers)).dtype))
    return fusion.make_chain(tuple(steps), reduction), inputs
