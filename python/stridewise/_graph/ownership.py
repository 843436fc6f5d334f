"""Finds the values that a run would rather own, since it goes on to change them in place."""

from __future__ import annotations

from collections.abc import Iterable
from itertools import compress

from .operations import CHANGED_ARGUMENT
from .record import GraphRecord, Node, Value, subgraphs_of


def changed_state(node: Node, later: set[Value]) -> list[bool]:
    """For each part of a loop's state, whether a trip or what follows the loop changes it."""
    body = node.attributes["body"]
    flags = [value in later for value in node.outputs]
    while True:
        inner = changed_values(body, compress(body.outputs, flags))
        widened = [flag or value in inner for flag, value in zip(flags, body.inputs, strict=True)]
        if widened == flags:
            return flags
        flags = widened


def changed_values(graph: GraphRecord, changed_outputs: Iterable[Value]) -> set[Value]:
    changed = set(changed_outputs)
    for node in graph.nodes[::-1]:
        if node.op in CHANGED_ARGUMENT:
            changed.add(node.attributes[CHANGED_ARGUMENT[node.op]])
        elif node.op == "while_loop":
            changed.update(compress(node.attributes["state"], changed_state(node, changed)))
        for branch in subgraphs_of(node) if node.op == "cond" else ():
            flags = [value in changed for value in node.outputs]
            changed |= changed_values(branch, compress(branch.outputs, flags))
    return changed


def passed_through(node: Node) -> set[Value]:
    """The values whose very objects a branch or loop may give as its results."""
    passed = set(node.attributes.get("state", ()))
    for graph in subgraphs_of(node):
        passed.update(graph.outputs, *(passed_through(n) for n in graph.nodes if subgraphs_of(n)))
    return passed
