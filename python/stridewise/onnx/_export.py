"""Walks a traced graph, and lowers each of its nodes."""

from __future__ import annotations

import functools
import operator
from collections import ChainMap
from collections.abc import Callable, Sequence
from typing import Any

import onnx

from .._core.array import ndarray
from .._core.dtypes import DType
from .._core.ufunc import ufunc
from .._graph.record import CONTROL_FLOW, GraphRecord, Node, Value
from .._meta.dim import Dim, postorder
from .._routines.mathematics import reductions
from ._lowering import LOWERINGS, complex_numbers, elementwise, integers
from ._lowering.complex_numbers import Complex
from ._lowering.layers import as_layer
from ._model import control, forms
from ._model.choices import broadcast_length, larger, select, smaller, where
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

_MAX_SPECULATED = 8
_CANNOT_FAIL = {
    *("add", "subtract", "multiply", "negative", "astype", "to_array", "zeros", "logical_not"),
    *("equal", "not_equal", "less", "less_equal", "greater", "greater_equal", "logical_and"),
}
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


def _captured(array: ndarray) -> Any:
    """A large constant that holds one value, such as `zeros`, is stored as that value."""
    if array.dtype.kind == "c":
        return Complex(_captured(array.real.copy()), _captured(array.imag.copy()))
    if array.size > LARGEST_FOLDED:
        bits = array.view(f"uint{8 * array.itemsize}")
        if reductions.all(bits == bits.flat[0]):
            return forms.full(array.shape, array.flat[0], array.dtype)
    return constant(array)


def _type_of(value: Value) -> Type:
    check_loadable(value.dtype)
    shape = [] if value.is_list else [n if isinstance(n, int) else None for n in value.shape]
    return Type(value.dtype, shape, value.is_list)


class _Walk:
    """The wire of each traced value and length, within one graph and those around it."""

    def __init__(self, outer: _Walk | None = None) -> None:
        self.wires: ChainMap[Value, Any] = outer.wires.new_child() if outer else ChainMap()
        #: By serial number, since `==` on lengths starts a proof.
        self.lengths: ChainMap[int, Length] = outer.lengths.new_child() if outer else ChainMap()

    def bind(self, values: Sequence[Value], wires: Sequence[Wire | Complex]) -> None:
        """Notes the wires. Lengths that the tracer knows to be equal become one wire."""
        for value, made in zip(values, wires, strict=True):
            self.wires[value] = made
            for wire in (made.real, made.imag) if isinstance(made, Complex) else (made,):
                assert wire.dtype == complex_numbers.part_dtype(value.dtype)
                assert wire.is_sequence == value.is_list
                if not value.is_list:
                    self._unite_lengths(value, wire)

    def _unite_lengths(self, value: Value, wire: Wire) -> None:
        shape = tuple(
            self.lengths.setdefault(traced.serial, own) if isinstance(traced, Dim) else traced
            for traced, own in zip(value.shape, wire.shape, strict=True)
        )
        # What holds in a branch need not hold outside it.
        if wire.scope is current():
            pairs = zip(wire.shape, shape, strict=True)
            wire.shape = tuple(own if isinstance(own, int) else n for own, n in pairs)

    def length(self, root: Dim) -> Length:
        for tree in postorder(root, lambda each: each.serial in self.lengths):
            if tree.serial in self.lengths:
                continue
            args = [
                self.lengths[each.serial] if isinstance(each, Dim) else each for each in tree.args
            ]
            if tree.op == "select":
                length = select(as_wire(args[0]) < 0, *args[1:])
            elif tree.op == "floordiv":
                a, b = map(as_wire, args)
                lows = [each.low if isinstance(each, Dim) else each for each in tree.args]
                length = a / b if lows[0] >= 0 and lows[1] > 0 else integers.floor_divide(a, b)
            else:
                length = functools.reduce(_OF_TWO_LENGTHS[tree.op], args)  # type: ignore[assignment]
            self.lengths[tree.serial] = as_length(length)
        return self.lengths[root.serial]

    def convert(self, given: Any) -> Any:
        if isinstance(given, Value):
            return self.wires[given] if given.constant is None else _captured(given.constant)
        if isinstance(given, Dim):
            return self.length(given)
        if isinstance(given, slice):
            return slice(*self.convert([given.start, given.stop, given.step]))
        return [self.convert(each) for each in given] if isinstance(given, list | tuple) else given

    def run(self, graph: GraphRecord, inputs: Sequence[Wire]) -> None:
        self.bind(graph.inputs, inputs)
        for node in graph.nodes:
            if not node.outputs:  # A check of the inputs, and ONNX has no way to raise.
                continue
            try:
                results = self.lower(node)
            except ExportError:
                raise
            except NotImplementedError as error:
                raise ExportError(
                    f'File "{node.file}", line {node.line}: cannot export {_title(node)}: {error}'
                ) from None
            self.bind(node.outputs, [results] if isinstance(results, Wire | Complex) else results)

    def results(self, graph: GraphRecord, inputs: Sequence[Wire] = ()) -> list[Wire]:
        """The outputs of a subgraph."""
        inner = _Walk(self)
        inner.run(graph, inputs)
        return [inner.convert(value) for value in graph.outputs]

    def lower(self, node: Node) -> Any:
        if node.loop is not None:
            return self.ufunc(node.op, self.convert(node.args), node.loop)
        if node.op in CONTROL_FLOW or node.op.startswith("list_"):
            for value in (*node.operands, *node.outputs):
                check_loadable(value.dtype)
        is_complex = any(value.dtype.kind == "c" for value in (*node.operands, *node.outputs))
        if is_complex and not node.op.startswith("fft."):
            return complex_numbers.lower(node.op, self.convert(node.args), node.outputs[0])
        if node.op == "cond":
            return self.cond(**node.attributes)
        if node.op == "while_loop":
            return self.while_loop(**node.attributes)
        if node.op not in LOWERINGS:
            raise NotImplementedError("it has no counterpart among ONNX's operators")
        function, with_result = LOWERINGS[node.op]
        options = {"result": node.outputs[0]} if with_result else {}
        return function(*self.convert(node.args), **options)

    def ufunc(self, name: str, given: Sequence[Any], loop: Sequence[DType]) -> Any:
        if any(dtype.kind == "c" for dtype in loop):
            return complex_numbers.compute(name, given, loop)
        operands = list(map(complex_numbers.converted, given, loop))
        return (name == "divide" and as_layer(*operands)) or elementwise.compute(name, operands)

    def cond(self, predicate: Value, if_true: GraphRecord, if_false: GraphRecord) -> list[Wire]:
        if _is_harmless(if_true) and _is_harmless(if_false):
            pairs = zip(self.results(if_true), self.results(if_false), strict=True)
            return [where(self.convert(predicate), *pair) for pair in pairs]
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


def _is_harmless(branch: GraphRecord) -> bool:
    """Whether it is a few operations on scalars, which cost less than an If and cannot fail."""
    is_scalar = all(not v.ndim and not v.is_list for v in branch.outputs)
    return (
        is_scalar
        and len(branch.nodes) <= _MAX_SPECULATED
        and all((node.op in _CANNOT_FAIL and not node.outputs[0].ndim) for node in branch.nodes)
    )


def _title(node: Node) -> str:
    """The operation as the user knows it."""
    name = node.op.rpartition(".")[2]
    if isinstance(operation := node.attributes.get("operation"), ufunc):
        return f"{operation.__name__}.{name.removeprefix('apply_')}"
    return name


def _checked_names(graph: GraphRecord, count: int, names: Sequence[str] | None) -> list[str]:
    if names is None:
        return ["output"] if count == 1 else [f"output_{i}" for i in range(count)]
    listed = [names] if isinstance(names, str) else list(names)
    if not all(isinstance(name, str) and name for name in listed):
        raise TypeError(f"output_names must be strings that are not empty, not {listed}")
    if len(listed) != count:
        raise ValueError(f"{graph.name} has {count} outputs, but output_names has {len(listed)}")
    for i, name in enumerate(listed):
        if name in (*graph.input_names, *listed[:i]):
            raise ValueError(f"{name!r} of output_names already names an input or output")
    return listed


def _ports(graph: GraphRecord, outputs: Sequence[Value], output_names: Sequence[str]) -> list[Port]:
    """Inputs have the names of the arguments. Every length that varies has a name."""
    taken = set[str]()

    def unique(name: str) -> str:
        while name in taken:
            name += "_"
        taken.add(name)
        return name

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


def export(
    graph: GraphRecord, opset: int, exact: bool, output_names: Sequence[str] | None
) -> onnx.ModelProto:
    opset = operator.index(opset)
    if opset not in OPSETS:
        raise ValueError(f"the opset must be from {OPSETS[0]} to {OPSETS[-1]}, not {opset}")
    # A model cannot change its inputs. It gives their new values if there is nothing else to give.
    outputs = graph.outputs or (() if graph.unknown_write else tuple(graph.writes.values()))
    if not outputs:
        raise ValueError(f"{graph.name} returns no array, and a model needs an output")
    ports = _ports(graph, outputs, _checked_names(graph, len(outputs), output_names))
    with building(Scope(opset, is_exact=bool(exact))) as scope:
        walk = _Walk()
        try:
            scope.inputs = [new_wire(_type_of(value)) for value in graph.inputs]
            walk.run(graph, scope.inputs)
            for value in outputs:
                check_loadable(value.dtype)
            control.set_outputs(walk.convert(outputs))
        except ExportError:
            raise
        except NotImplementedError as error:
            raise ExportError(
                f"cannot export the inputs and outputs of {graph.name}: {error}"
            ) from None
    return to_model(scope, graph.name, ports)
