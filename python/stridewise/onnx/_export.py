"""Walks a traced graph, and lowers each of its nodes."""

from __future__ import annotations

import functools
import operator
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any

import onnx

from .._core.array import ndarray
from .._core.ufunc import ufunc
from .._graph.record import GraphRecord, Node, Value
from .._meta.dim import Dim, postorder
from .._routines.mathematics import reductions
from ._lowering import LOWERINGS, elementwise, integers
from ._model import control, forms
from ._model.choices import broadcast_length, larger, select, smaller
from ._model.kernels import check_loadable
from ._model.serialize import Port, to_model
from ._model.wire import (
    LARGEST_FOLDED,
    Length,
    Scope,
    Type,
    Wire,
    as_length,
    as_wire,
    building,
    constant,
    current,
    new_wire,
)

OPSETS = range(13, 24)

_OF_TWO_LENGTHS: dict[str, Callable[[Any, Any], Any]] = {
    "add": operator.add,
    "mul": operator.mul,
    "min": smaller,
    "max": larger,
    "broadcast": broadcast_length,
}


class ExportError(NotImplementedError):
    """An operation that the opset cannot express, or that ONNX Runtime could not run.

    >>> sw.trace(lambda x: x & 1, sw.meta(("n",), "int32")).to_onnx(17)  # doctest: +ELLIPSIS
    Traceback (most recent call last):
    stridewise.onnx.ExportError: ... cannot export bitwise_and: opset 17 has no BitwiseAnd, ...
    """

    __module__ = "stridewise.onnx"


def _captured(array: ndarray) -> Wire:
    """A large constant that holds one value, such as `zeros`, is stored as that value."""
    if array.size > LARGEST_FOLDED:
        bits = array.view(f"uint{8 * array.itemsize}")
        if reductions.all(bits == bits.flat[0]):
            return forms.full(array.shape, array.flat[0], array.dtype)
    return constant(array)


def _type_of(value: Value) -> Type:
    shape = [] if value.is_list else [n if isinstance(n, int) else None for n in value.shape]
    return Type(value.dtype, shape, value.is_list)


class _Walk:
    """The wire of each traced value and length, within one graph and those around it."""

    def __init__(self, outer: _Walk | None = None) -> None:
        self.wires: ChainMap[Value, Wire] = outer.wires.new_child() if outer else ChainMap()
        self.lengths: ChainMap[Dim, Length] = outer.lengths.new_child() if outer else ChainMap()

    def bind(self, values: Sequence[Value], wires: Sequence[Wire]) -> None:
        """Notes the wires. Lengths that the tracer knows to be equal become one wire."""
        for value, wire in zip(values, wires, strict=True):
            assert (wire.dtype, wire.is_sequence) == (value.dtype, value.is_list)
            self.wires[value] = wire
            if value.is_list:
                continue
            shape = tuple(
                self.lengths.setdefault(traced, own) if isinstance(traced, Dim) else traced
                for traced, own in zip(value.shape, wire.shape, strict=True)
            )
            # What holds in a branch need not hold outside it.
            if wire.scope is current():
                pairs = zip(wire.shape, shape, strict=True)
                wire.shape = tuple(own if isinstance(own, int) else n for own, n in pairs)

    def length(self, root: Dim) -> Length:
        for tree in postorder(root, lambda each: each in self.lengths):
            if tree in self.lengths:
                continue
            args = [self.lengths[each] if isinstance(each, Dim) else each for each in tree.args]
            if tree.op == "select":
                length = select(as_wire(args[0]) < 0, *args[1:])
            elif tree.op == "floordiv":
                a, b = map(as_wire, args)
                lows = [each.low if isinstance(each, Dim) else each for each in tree.args]
                length = a / b if lows[0] >= 0 and lows[1] > 0 else integers.floor_divide(a, b)
            else:
                length = functools.reduce(_OF_TWO_LENGTHS[tree.op], args)  # type: ignore[assignment]
            self.lengths[tree] = as_length(length)
        return self.lengths[root]

    def convert(self, given: Any) -> Any:
        if isinstance(given, Value):
            check_loadable(given.dtype)
            return self.wires[given] if given.constant is None else _captured(given.constant)
        if isinstance(given, Dim):
            return self.length(given)
        if isinstance(given, slice):
            return slice(*self.convert([given.start, given.stop, given.step]))
        return [self.convert(each) for each in given] if isinstance(given, list | tuple) else given

    def run(self, graph: GraphRecord, inputs: Sequence[Wire]) -> None:
        self.bind(graph.inputs, inputs)
        for node in graph.nodes:
            try:
                for value in (*node.operands, *node.outputs):
                    check_loadable(value.dtype)
                results = self.lower(node)
            except ExportError:
                raise
            except NotImplementedError as error:
                raise ExportError(
                    f'File "{node.file}", line {node.line}: cannot export {_title(node)}: {error}'
                ) from None
            self.bind(node.outputs, [results] if isinstance(results, Wire) else results)

    def results(self, graph: GraphRecord, inputs: Sequence[Wire] = ()) -> list[Wire]:
        """The outputs of a subgraph."""
        inner = _Walk(self)
        inner.run(graph, inputs)
        return [inner.convert(value) for value in graph.outputs]

    def lower(self, node: Node) -> Any:
        if node.loop is not None:
            operands = map(forms.as_array, self.convert(node.args), node.loop)
            return elementwise.compute(node.op, list(operands))
        if node.op == "cond":
            return self.cond(**node.attributes)
        if node.op == "while_loop":
            return self.while_loop(**node.attributes)
        if node.op not in LOWERINGS:
            raise NotImplementedError("it has no counterpart among ONNX's operators")
        function, with_result = LOWERINGS[node.op]
        options = {"result": node.outputs[0]} if with_result else {}
        return function(*self.convert(node.args), **options)

    def cond(self, predicate: Value, if_true: GraphRecord, if_false: GraphRecord) -> list[Wire]:
        return control.branch(
            self.convert(predicate),
            lambda: self.results(if_true),
            lambda: self.results(if_false),
        )

    def while_loop(
        self, test: GraphRecord, body: GraphRecord, state: Sequence[Value]
    ) -> list[Wire]:
        def step(*state: Wire) -> list[Wire]:
            following = self.results(body, state)
            return self.results(test, following) + following

        first = self.convert(state)
        (going,) = self.results(test, first)
        return control.loop_while(going, first, list(map(_type_of, body.inputs)), step)


def _title(node: Node) -> str:
    """The operation as the user knows it."""
    name = node.op.rpartition(".")[2]
    if isinstance(operation := node.attributes.get("operation"), ufunc):
        return f"{operation.__name__}.{name.removeprefix('apply_')}"
    return name


def _ports(graph: GraphRecord, outputs: Sequence[Value]) -> list[Port]:
    """Inputs have the names of the arguments. Every length that varies has a name."""
    taken = set[str]()

    def unique(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

    output_names = ["output"] if len(outputs) == 1 else [f"output_{i}" for i in range(len(outputs))]
    names = list(map(unique, [*graph.input_names, *output_names]))
    values = [*graph.inputs, *outputs]
    symbols = (n for value in values for n in value.shape if isinstance(n, Dim) and not n.args)
    lengths = {n: n.name for n in symbols if not n.name.startswith("?")}
    taken = set(lengths.values())
    ports = []
    for name, value in zip(names, values, strict=True):
        for axis, n in enumerate(value.shape):
            if isinstance(n, Dim) and n not in lengths:
                lengths[n] = unique(f"{name}_length_{axis}")
        ports.append(Port(name, [lengths[n] if isinstance(n, Dim) else n for n in value.shape]))
    return ports


def export(graph: GraphRecord, opset: int) -> onnx.ModelProto:
    opset = operator.index(opset)
    if opset not in OPSETS:
        raise ValueError(f"the opset must be from {OPSETS[0]} to {OPSETS[-1]}, not {opset}")
    # A model cannot change its inputs. It gives their new values if there is nothing else to give.
    outputs = graph.outputs or tuple(graph.writes.values())
    if not outputs:
        raise ValueError(f"{graph.name} returns no array, and a model needs an output")
    with building(Scope(opset)) as scope:
        scope.inputs = [new_wire(_type_of(value)) for value in graph.inputs]
        walk = _Walk()
        walk.run(graph, scope.inputs)
        try:
            walk.convert(graph.inputs)
            control.set_outputs(walk.convert(outputs))
        except NotImplementedError as error:
            raise ExportError(
                f"cannot export the inputs and outputs of {graph.name}: {error}"
            ) from None
    return to_model(scope, graph.name, _ports(graph, outputs))
