"""Writes the nodes that the outputs need as ONNX's messages."""

import itertools
from collections.abc import Sequence
from dataclasses import dataclass

import onnx
from onnx import helper

from ..._version import __version__
from .._protos import to_code, to_tensor
from .hoisting import hoist
from .wire import Node, Scope, Wire


@dataclass(frozen=True)
class Port:
    """An input or output of the model, with a name for each length that varies."""

    name: str
    shape: Sequence[int | str | None]


def _needed(scope: Scope) -> set[Node]:
    needed, pending = set[Node](), list(scope.outputs)
    while pending:
        node = pending.pop().node
        if node and node not in needed:
            needed.add(node)
            pending += filter(None, node.inputs)
            for body in node.attributes.values():
                pending += body.outputs if isinstance(body, Scope) else []
    return needed


class _Writer:
    def __init__(self, scope: Scope, ports: Sequence[Port]) -> None:
        self.needed = _needed(scope)
        self.ports = dict(zip([*scope.inputs, *scope.outputs], ports, strict=True))
        self.names = {wire: port.name for wire, port in self.ports.items()}
        self.taken = set(self.names.values())
        self.numbers = itertools.count()
        self.initializers: list[onnx.TensorProto] = []

    def name(self, wire: Wire | None) -> str:
        if wire is None:
            return ""
        if wire not in self.names:
            stem = (
                wire.node.operator.lower() if wire.node else "state" if wire.scope else "constant"
            )
            candidates = (f"{stem}_{number}" for number in self.numbers)
            self.names[wire] = next(name for name in candidates if name not in self.taken)
            if wire.constant is not None:
                self.initializers.append(to_tensor(wire.constant, self.names[wire]))
        return self.names[wire]

    def declare(self, wire: Wire) -> onnx.ValueInfoProto:
        if wire.is_sequence:
            return helper.make_tensor_sequence_value_info(
                self.name(wire), to_code(wire.dtype), None
            )
        static = [n if isinstance(n, int) else None for n in wire.shape]
        shape = self.ports[wire].shape if wire in self.ports else static
        return helper.make_tensor_value_info(self.name(wire), to_code(wire.dtype), shape)

    def node(self, node: Node) -> onnx.NodeProto:
        inputs, outputs = list(map(self.name, node.inputs)), list(map(self.name, node.outputs))
        attributes = {
            name: self.graph(value, f"{outputs[0]}_{name}") if isinstance(value, Scope) else value
            for name, value in node.attributes.items()
        }
        return helper.make_node(node.operator, inputs, outputs, outputs[0], **attributes)

    def graph(self, scope: Scope, name: str) -> onnx.GraphProto:
        inputs = list(map(self.declare, scope.inputs))
        nodes = [self.node(node) for node in scope.nodes.values() if node in self.needed]
        return helper.make_graph(nodes, name, inputs, list(map(self.declare, scope.outputs)))


def to_model(scope: Scope, name: str, ports: Sequence[Port]) -> onnx.ModelProto:
    """`ports` are those of the inputs, and then those of the outputs."""
    hoist(scope)
    writer = _Writer(scope, ports)
    graph = writer.graph(scope, name)
    graph.initializer.extend(writer.initializers)
    opsets = [helper.make_opsetid("", scope.opset)]
    return helper.make_model(
        graph,
        opset_imports=opsets,
        ir_version=helper.find_min_ir_version_for(opsets),
        producer_name="stridewise",
        producer_version=__version__,
    )
