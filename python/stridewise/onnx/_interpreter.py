"""Runs an ONNX graph on the engine, node by node."""

import inspect
from collections import ChainMap
from collections.abc import Iterable, Iterator, Mapping, Sequence
from typing import Any

import onnx

from .._core.array import ndarray
from .._core.conversion import array
from .._core.creation import empty
from .._routines.manipulation.joining import stack
from ._operators import OPERATORS, run_operator
from ._protos import from_code, from_tensor, read_attributes

CONTROL_FLOW: tuple[str, ...] = ("If", "Loop")
STANDARD_DOMAINS = ("", "ai.onnx")

Names = ChainMap[str, Any]


def _missing(nodes: Iterable[onnx.NodeProto]) -> Iterator[str]:
    for node in nodes:
        if node.domain not in STANDARD_DOMAINS or node.op_type not in (*OPERATORS, *CONTROL_FLOW):
            yield f"{node.domain}.{node.op_type}".lstrip(".")
        for attribute in node.attribute:
            yield from _missing(attribute.g.node)


def check_operators(nodes: Iterable[onnx.NodeProto]) -> None:
    if names := sorted(set(_missing(nodes))):
        noun = "operator" if len(names) == 1 else "operators"
        raise NotImplementedError(f"Stridewise does not run the {noun} {', '.join(names)}")


def _implied_attributes(node: onnx.NodeProto, opset: int) -> dict[str, Any]:
    """Those that follow from the node's outputs, or whose defaults an older opset had otherwise."""
    if node.op_type == "Split":
        return {"num_outputs": len(node.output)}
    if node.op_type == "Softmax" and opset < 13:
        return {"axis": 1, "flattens": True}
    return {"axis": 1} if node.op_type == "DFT" and opset < 20 else {}


class Step:
    """One node, with its attributes read and checked."""

    def __init__(self, node: onnx.NodeProto, opset: int) -> None:
        self.operator, self.opset = node.op_type, opset
        self.inputs, self.outputs = list(node.input), list(node.output)
        check_operators([node])
        self.attributes = _implied_attributes(node, opset) | read_attributes(node)
        if self.operator in CONTROL_FLOW:
            self.bodies = {name: Program(body, opset) for name, body in self.attributes.items()}
            return
        if self.operator == "Cast":
            from_code(self.attributes["to"])
        try:
            inspect.signature(OPERATORS[self.operator]).bind(*self.inputs, **self.attributes)
        except TypeError as error:
            raise NotImplementedError(
                f"Stridewise does not run this form of {self.operator}: {error}"
            ) from None

    def run(self, inputs: Sequence[Any], names: Names) -> list[Any]:
        if self.operator == "If":
            return self.bodies["then_branch" if inputs[0] else "else_branch"].run({}, names)
        if self.operator == "Loop":
            return _run_loop(self.bodies["body"], names, *inputs)
        return run_operator(self.operator, self.opset, inputs, self.attributes)


class Program:
    """A graph, ready to run."""

    def __init__(self, graph: onnx.GraphProto, opset: int) -> None:
        if graph.sparse_initializer:
            raise NotImplementedError("Stridewise does not read sparse initializers")
        check_operators(graph.node)
        self.inputs, self.outputs = list(graph.input), list(graph.output)
        self.constants = {tensor.name: from_tensor(tensor) for tensor in graph.initializer}
        self.steps = [Step(node, opset) for node in graph.node]
        self.last_uses = {name: step for step in self.steps for name in step.inputs}
        # What a body reads by name is not among its node's inputs, and must stay.
        self.kept = {output.name for output in self.outputs}.union(
            *(
                body.mentioned()
                for step in self.steps
                if step.operator in CONTROL_FLOW
                for body in step.bodies.values()
            )
        )

    def mentioned(self) -> set[str]:
        return self.kept | self.last_uses.keys()

    def run(self, feeds: Mapping[str, Any], outer: Names) -> list[Any]:
        own = {**self.constants, **feeds}
        names = outer.new_child(own)
        for step in self.steps:
            results = step.run([names[name] if name else None for name in step.inputs], names)
            own.update(zip(step.outputs, results, strict=False))
            for name in step.inputs:
                if self.last_uses[name] is step and name not in self.kept:
                    own.pop(name, None)
        return [names[output.name] for output in self.outputs]


def _no_rows(declared: onnx.ValueInfoProto) -> ndarray:
    tensor = declared.type.tensor_type
    return empty((0, *(dim.dim_value for dim in tensor.shape.dim)), from_code(tensor.elem_type))


def _run_loop(body: Program, names: Names, limit: Any, condition: Any, *state: Any) -> list[Any]:
    formals = [formal.name for formal in body.inputs]
    scanned = body.outputs[1 + len(state) :]
    rows: list[list[ndarray]] = [[] for _ in scanned]
    going = array(True) if condition is None else condition
    trip = 0
    while (limit is None or trip < limit.item()) and (condition is None or going):
        feeds = dict(zip(formals, (array(trip), going, *state), strict=True))
        going, *results = body.run(feeds, names)
        state = tuple(results[: len(state)])
        for collected, row in zip(rows, results[len(state) :], strict=True):
            collected.append(row)
        trip += 1
    return [*state, *(map(stack, rows) if trip else map(_no_rows, scanned))]
