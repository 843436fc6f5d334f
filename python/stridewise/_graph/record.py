"""The graph: inputs, pure nodes in the order in which they run, and outputs."""

from __future__ import annotations

from dataclasses import dataclass, field

from .._meta.array import MetaArray
from .._meta.dim import Dim
from .._meta.scope import PARAMETERS, Node, Value
from .trees import Tree

__all__ = ["GraphRecord", "Node", "Value", "subgraphs_of"]

CONTROL_FLOW = {
    "cond": ("predicate", "if_true", "if_false"),
    "while_loop": ("test", "body", "*state"),
}
PARAMETERS.update(CONTROL_FLOW, **{"raise": ("kind", "message")})


@dataclass(eq=False, repr=False)
class GraphRecord:
    """A traced function, a branch or a loop's body, in single-assignment form."""

    inputs: tuple[Value, ...]
    nodes: list[Node]
    outputs: tuple[Value, ...]
    #: For each input that the function writes to, its last value.
    writes: dict[Value, Value] = field(default_factory=dict)
    name: str = "graph"
    input_names: tuple[str, ...] = ()
    #: Whether inputs with other strides than the traced ones would eagerly give another result.
    depends_on_layout: bool = False
    input_tree: Tree | None = None
    output_tree: Tree | None = None
    #: For each output, the class that tells an array from a scalar and from a Python number.
    output_kinds: tuple[type[MetaArray], ...] = ()
    #: The names of the last arguments, if they were passed by keyword.
    keywords: tuple[str, ...] = ()
    #: Why its effect on an argument is not known. That keeps it from being called, not exported.
    unknown_write: str | None = None


def subgraphs_of(node: Node) -> list[GraphRecord]:
    arguments = node.args if node.op in CONTROL_FLOW else ()
    return [each for each in arguments if isinstance(each, GraphRecord)]


def uses_of(node: Node) -> list[Value | str]:
    """The values and the names of symbols that a node needs, with those that its subgraphs do."""
    uses: list[Value | str] = []
    for each in node.variables:
        uses += each.symbols if isinstance(each, Dim) else (each,)
    for value in node.outputs:
        for length in () if value.is_list else value.shape:
            uses += length.symbols if isinstance(length, Dim) and length.args else ()
    for graph in subgraphs_of(node):
        uses += [*graph.outputs, *(each for inner in graph.nodes for each in uses_of(inner))]
    return uses


def may_raise(node: Node) -> bool:
    """Whether it is or holds a `raise` of the traced function's."""
    inner = (each for graph in subgraphs_of(node) for each in graph.nodes)
    return node.op == "raise" or any(map(may_raise, inner))
