"""Traces one call, as generally as the function allows."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any, NamedTuple

from .._graph.model import Graph, Value
from .._graph.tracing import trace_function
from .._graph.trees import flatten
from .._meta.array import meta
from .._meta.dim import Dim
from .._meta.numbers import is_weak
from .._ndarray import ndarray
from .._unrepeatable import is_planning
from .bytecode import UnrepeatableError
from .captures import Captures
from .grouping import Group, find_groups
from .program import make_program
from .purity import is_pure

#: On Python's numbers, these give just what its operators give.
_EXACT = ("add", "subtract", "multiply", "negative", "absolute", "to_array")
#: Each call reads all that a function captures, which must cost less than fusing saves.
_MAX_CAPTURED = 256


class Call(NamedTuple):
    """A call taken apart. The captured arrays are the last of its `leaves`."""

    leaves: tuple[Any, ...]
    args: tuple[Any, ...]
    kwargs: dict[str, Any]
    captured: tuple[Any, ...]
    captures: Captures


class Plan(NamedTuple):
    run: Any  #: A function of the leaves.
    description: str


def _snapshot(containers: Any) -> Callable[[], bool]:
    """Tells later whether any of them has changed."""
    before, structure = flatten(containers)

    def has_changed() -> bool:
        after, new_structure = flatten(containers)
        return new_structure != structure or not all(map(operator.is_, before, after))

    return has_changed


def _check_results(result: Any) -> None:
    """A graph would make an array of anything else."""
    for leaf in flatten(result)[0]:
        if not (isinstance(leaf, ndarray) or is_weak(leaf)):
            raise ValueError(f"it returns a {type(leaf).__name__}")


def _trace(call: Call, examples: dict[int, Any]) -> Graph:
    """The leaves that have `examples` are the graph's inputs. The others keep their values."""
    values, captured_tree = flatten(call.captured)
    if len(values) > _MAX_CAPTURED:
        raise UnrepeatableError(f"it reads more than {_MAX_CAPTURED} values from outside")
    for each in (*call.leaves, *values):
        if isinstance(each, type) and not is_pure(each):
            raise ValueError(f"it is given or reads the class {each.__name__}, which may change")

    def function(*inputs: Any) -> Any:
        given = dict(zip(examples, inputs, strict=True))
        leaves = (given.get(place, leaf) for place, leaf in enumerate(call.leaves))
        args, kwargs = flatten((call.args, call.kwargs))[1].build(leaves)
        captured = captured_tree.build(
            next(leaves) if isinstance(x, ndarray) else x for x in values
        )
        changes_arguments, changes_captured = _snapshot((args, kwargs)), _snapshot(captured)
        try:
            result = call.captures.function_seeing(captured)(*args, **kwargs)
        finally:
            if changes_captured():
                raise UnrepeatableError("it changes a list or dict outside it")
        if changes_arguments():
            raise ValueError("it changes a list or dict among its arguments")
        _check_results(result)
        return result

    token = is_planning.set(True)
    try:
        return trace_function(function, *examples.values())
    finally:
        is_planning.reset(token)


def _check_numbers(graph: Graph, numbers: set[Value]) -> None:
    """Python raises errors where the engine warns, and has its own `**`, `<<` and sums of bools.

    So floats and lengths may only be added and multiplied, until they meet an array.
    """
    for node in graph.nodes:
        if node.loop is None and node.op not in ("astype", "to_array"):
            continue
        used = node.variables
        if not used or not all(isinstance(each, Dim) or each in numbers for each in used):
            continue
        if node.op in _EXACT:
            numbers.update(node.outputs)
        elif node.op != "astype" or node.outputs[0].dtype.kind in "iu":
            raise ValueError(f"it takes {node.op} of a Python number")


def _check_assumptions(graph: Graph, arrays: list[Any]) -> None:
    """If this very call breaks one, most calls will."""
    sizes = {
        length.name: size
        for value, a in zip(graph.inputs, arrays, strict=True)
        for length, size in zip(value.shape, getattr(a, "shape", ()), strict=True)
    }
    for condition in graph._assumed_false:
        sides = [
            n.subs(sizes) if isinstance(n, Dim) else n for n in (condition.left, condition.right)
        ]
        if condition.compare(*sides) is True:
            raise ValueError("it depends on sizes")


def _depends_on_strides(graph: Graph) -> bool:
    """Whether a write shows in a reshaped array depends on whether that is a view."""
    kinds = {node.op for node in graph.nodes}
    is_written = bool(graph.writes or kinds & {"set_item", "apply_at", "cond", "while_loop"})
    return graph.depends_on_layout or (is_written and bool(kinds & {"reshape", "ravel"}))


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
    if _depends_on_strides(graph):
        raise ValueError("it depends on strides")
    pairs = zip(graph.inputs, examples.values(), strict=True)
    _check_assumptions(graph, [call.leaves[place] for place in examples])
    _check_numbers(graph, {value for value, example in pairs if type(example) is float})
    return _plan(call, graph, list(examples))


def plan_for_these_sizes(call: Call) -> Plan:
    examples = {i: leaf for i, leaf in enumerate(call.leaves) if isinstance(leaf, ndarray)}
    graph = _trace(call, examples)
    lengths = (n for node in graph.nodes for value in node.outputs for n in value.shape)
    if _depends_on_strides(graph) and any(isinstance(n, Dim) for n in lengths):
        raise ValueError("it depends on the strides of an array whose size depends on values")
    _check_numbers(graph, set())
    return _plan(call, graph, list(examples))
