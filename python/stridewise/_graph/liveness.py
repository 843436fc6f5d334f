"""Drops the nodes, the results of branches and the state of loops that nothing depends on."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from itertools import compress

from .._meta.scope import Node, Value, symbols_bound_by
from .record import GraphRecord, may_raise, subgraphs_of, uses_of

Use = Value | str


def _giving(graph: GraphRecord, outputs: Iterable[Value], known: set[str]) -> GraphRecord:
    kept = tuple(outputs)
    nodes = live_nodes(graph.nodes, known.union(symbols_bound_by(graph.inputs)), kept)
    return replace(graph, nodes=nodes, outputs=kept)


def _among(values: Sequence[Value], uses: set[Use], known: set[str]) -> list[bool]:
    """For each value, whether it is used, or has a length that is used and not known otherwise."""
    return [
        value in uses or not uses.isdisjoint(set(symbols_bound_by([value])) - known)
        for value in values
    ]


def _narrowed(node: Node, wanted: list[bool], known: set[str]) -> Node:
    """A branch or loop with only the wanted results, and the state that they depend on."""
    if node.op == "cond":
        branches = [_giving(g, compress(g.outputs, wanted), known) for g in subgraphs_of(node)]
        arguments = (node.attributes["predicate"], *branches)
        return node.replaced(arguments, tuple(compress(node.outputs, wanted)))
    test, whole = subgraphs_of(node)
    while True:
        body = _giving(whole, compress(whole.outputs, wanted), known)
        inner = (use for each in (*test.nodes, *body.nodes) for use in uses_of(each))
        read = _among(body.inputs, {*test.outputs, *body.outputs, *inner}, known)
        widened = [a or b for a, b in zip(wanted, read, strict=True)]
        if widened == wanted:
            break
        wanted = widened
    graphs = [replace(g, inputs=tuple(compress(g.inputs, wanted))) for g in (test, body)]
    state = compress(node.attributes["state"], wanted)
    return node.replaced((*graphs, *state), tuple(compress(node.outputs, wanted)))


def live_nodes(nodes: list[Node], known: Iterable[str], results: Iterable[Use]) -> list[Node]:
    """The nodes that `results` depend on or that may raise, where the symbols `known` need none."""
    bound = set(known)
    first_bound = []
    for node in nodes:
        first_bound.append(set(symbols_bound_by(node.outputs)) - bound)
        bound |= first_bound[-1]
    needed = set(results)
    live = []
    for node, symbols in zip(nodes[::-1], first_bound[::-1], strict=True):
        bound -= symbols
        if needed.isdisjoint(node.outputs) and needed.isdisjoint(symbols) and not may_raise(node):
            continue
        if subgraphs_of(node) and not all(wanted := _among(node.outputs, needed, bound)):
            node = _narrowed(node, wanted, bound)
        needed.update(uses_of(node))
        live.append(node)
    return live[::-1]
