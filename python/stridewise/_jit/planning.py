"""Traces one call, as generally as the function allows."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from .._graph.model import Graph, Value
from .._graph.tracing import trace_function
from .._graph.trees import Tree, flatten
from .._meta import lengths
from .._meta.array import meta
from .._ndarray import ndarray
from .._unrepeatable import is_planning
from .captures import Captures
from .grouping import Group, find_groups
from .lifetimes import values_used
from .program import make_program

#: On floats, these give just what Python's operators give.
_EXACT = ("add", "subtract", "multiply", "negative", "absolute")


class Call(NamedTuple):
    """A call taken apart. The captured arrays are the last of its `leaves`."""

    leaves: tuple[Any, ...]
    tree: Tree  #: Of the positional and the keyword arguments.
    captures: Captures
    captured: tuple[Any, ...]


class Plan(NamedTuple):
    run: Callable[..., Any]
    description: str


def _trace(call: Call, examples: dict[int, Any]) -> Graph:
    """The leaves that have `examples` are the graph's inputs. The others keep their values."""

    def function(*inputs: Any) -> Any:
        given = dict(zip(examples, inputs, strict=True))
        leaves = (given.get(place, leaf) for place, leaf in enumerate(call.leaves))
        arguments = call.tree.build(leaves)
        captured = [next(leaves) if isinstance(x, ndarray) else x for x in call.captured]
        before, structure = flatten(arguments)
        with call.captures.replaced(captured) as original:
            result = original(*arguments[0], **arguments[1])
        after, new_structure = flatten(arguments)
        if new_structure != structure or not all(map(operator.is_, before, after)):
            raise ValueError("it changes a list or dict among its arguments")
        return result

    token = is_planning.set(True)
    try:
        with lengths.without_algebra():
            return trace_function(function, *examples.values())
    finally:
        is_planning.reset(token)


def _check_floats(graph: Graph, floats: set[Value]) -> None:
    """Python raises errors where the engine warns, and has a `**` of its own."""
    for node in graph.nodes if floats else ():
        used = values_used(node)
        if not used or not floats.issuperset(used):
            continue
        if node.op in _EXACT:
            floats.update(node.outputs)
        elif node.op != "astype" or node.outputs[0].dtype.kind in "iu":
            raise ValueError(f"it takes {node.op} of a Python float")


def _describe(group: Group) -> str:
    names = ", ".join(node.op.rpartition(".")[2] for node in group.nodes)
    return f"fused({names})" if len(group.nodes) > 1 else names


def _plan(call: Call, graph: Graph, places: list[int]) -> Plan:
    groups = find_groups(graph)
    program = make_program(graph, groups, places, len(call.leaves))
    return Plan(program, "\n".join(map(_describe, groups)))


def plan_for_any_sizes(call: Call) -> Plan:
    """Raises an error if the function needs to know sizes, strides or the values of floats."""
    examples = {
        place: meta((None,) * leaf.ndim, leaf.dtype) if type(leaf) is ndarray else leaf
        for place, leaf in enumerate(call.leaves)
        if isinstance(leaf, ndarray | float)
    }
    graph = _trace(call, examples)
    if graph.depends_on_layout or (graph.writes and any(n.op == "reshape" for n in graph.nodes)):
        raise ValueError("it depends on strides")
    pairs = zip(graph.inputs, examples.values(), strict=True)
    _check_floats(graph, {value for value, example in pairs if type(example) is float})
    return _plan(call, graph, list(examples))


def plan_for_these_sizes(call: Call) -> Plan:
    examples = {i: leaf for i, leaf in enumerate(call.leaves) if isinstance(leaf, ndarray)}
    return _plan(call, _trace(call, examples), list(examples))
