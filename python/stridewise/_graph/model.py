"""The graph: inputs, pure nodes in the order in which they run, and outputs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from .._meta.array import MetaArray
from .._meta.dim import Dim
from .._meta.scope import Node, Value, leaves_of, symbols_bound_by
from .trees import Tree

if TYPE_CHECKING:
    from onnx import ModelProto

__all__ = ["Graph", "Node", "Value", "values_in"]

CONTROL_FLOW = ("cond", "while_loop")


@dataclass(eq=False, repr=False)
class Graph:
    """A traced function in single-assignment form. Calling it runs it on the engine.

    >>> graph = sw.trace(lambda x: x[1:] * 2, sw.meta(("n",), "int64"))
    >>> graph(sw.arange(4))
    array([2, 4, 6])
    """

    __module__ = "stridewise"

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

    def __call__(self, *arguments: Any) -> Any:
        from .running import call_graph

        return call_graph(self, arguments)

    def __dir__(self) -> list[str]:
        """The other fields are the package's own, and may change."""
        return ["input_names", "name", "to_onnx"]

    def __repr__(self) -> str:
        from .printing import spell_graph

        return spell_graph(self)

    def _repr_html_(self) -> str:
        from .._drawing.listing import highlight

        return highlight(repr(self))

    def to_onnx(self, opset: int = 18) -> ModelProto:
        """An ONNX model whose inputs are the arguments' arrays. It needs the extra `onnx`.

        >>> model = sw.trace(lambda x: x[0, 1:], sw.meta(("n", "m"), "float32")).to_onnx()
        >>> [node.op_type for node in model.graph.node]
        ['Slice', 'Squeeze']
        """
        from ..onnx._export import export

        return export(self, opset)


def values_in(args: Iterable[Any]) -> Iterator[Value]:
    """The values among a node's arguments, without those that only its subgraphs use."""
    return (each for each in leaves_of(args) if isinstance(each, Value))


def uses_of(node: Node) -> list[Value | str]:
    """The values and the names of symbols that a node needs, with those that its subgraphs do."""
    uses: list[Value | str] = []
    for each in node.variables:
        uses += each.symbols if isinstance(each, Dim) else (each,)
    for value in node.outputs:
        for length in () if value.is_list else value.shape:
            uses += length.symbols if isinstance(length, Dim) and length.args else ()
    for graph in node.args if node.op in CONTROL_FLOW else ():
        if isinstance(graph, Graph):
            uses += [*graph.outputs, *(each for inner in graph.nodes for each in uses_of(inner))]
    return uses


def live_nodes(
    nodes: list[Node], known: Iterable[str], results: Iterable[Value | str]
) -> list[Node]:
    """The nodes that `results` depend on, where the symbols `known` need none."""
    bound = set(known)
    first_bound = []
    for node in nodes:
        first_bound.append(set(symbols_bound_by(node.outputs)) - bound)
        bound |= first_bound[-1]
    needed: set[Value | str] = set(results)
    live = []
    for node, symbols in zip(nodes[::-1], first_bound[::-1], strict=True):
        if not (needed.isdisjoint(node.outputs) and needed.isdisjoint(symbols)):
            needed.update(uses_of(node))
            live.append(node)
    return live[::-1]
