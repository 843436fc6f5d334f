"""The tensors of a model in the making, and the one function that adds a node.

Constants fold, a repeated node is made once, and casts go around a kernel that is missing.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Mapping, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import Any, TypeAlias

from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._core.creation import empty
from ..._core.dtypes import DType, as_dtype, can_cast, isdtype
from ..._core.float_errors import errstate
from ..._meta.scope import holding
from .._operators import OPERATORS, run_operator
from .._protos import to_code
from .._signatures import signature
from .kernels import RANKING, carrier

BOOL, INT64, UINT64, FLOAT64 = map(as_dtype, ("bool", "int64", "uint64", "float64"))
INT64_MAX, INT64_MIN = 2**63 - 1, -(2**63)

#: Folding makes no constant with more elements than this, unless an input has as many.
LARGEST_FOLDED = 1024


@dataclass(eq=False)
class Node:
    operator: str
    inputs: tuple[Wire | None, ...]
    attributes: dict[str, Any]
    outputs: list[Wire] = field(default_factory=list)


@dataclass(eq=False)
class Scope:
    """The main graph, a branch or a loop's body. Its nodes are keyed by what they compute."""

    opset: int
    constants: dict[Any, Wire] = field(default_factory=dict)
    parent: Scope | None = None
    #: Whether NaN, the sign of zero and the engine's float64 sums must be kept.
    is_exact: bool = True
    inputs: list[Wire] = field(default_factory=list)
    nodes: dict[Any, Node] = field(default_factory=dict)
    outputs: list[Wire] = field(default_factory=list)

    def find(self, key: Any) -> Node | None:
        return self.nodes.get(key) or (self.parent.find(key) if self.parent else None)


_current: ContextVar[Scope] = ContextVar("scope")


def current() -> Scope:
    """The scope that takes new nodes."""
    return _current.get()


def building(scope: Scope) -> AbstractContextManager[Scope]:
    return holding(_current, scope)


@dataclass(eq=False)
class Wire:
    """A tensor or a sequence. Its operators are ONNX's, and `==` is identity."""

    dtype: DType
    shape: tuple[Length, ...] = ()
    is_sequence: bool = False
    scope: Scope | None = None
    node: Node | None = None
    constant: ndarray | None = None
    #: Makes some plain slices of it, by axis, without all the rest. It may decline with None.
    slicer: Callable[[Mapping[int, slice]], Wire | None] | None = None

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def is_float(self) -> bool:
        return isdtype(self.dtype, "real floating")

    def made_by(self, *operators: str) -> tuple[Any, ...]:
        """The inputs of the node that makes this, if that has one of the operators."""
        return self.node.inputs if self.node and self.node.operator in operators else ()

    def _is_neutral(self, other: Any, neutral: int) -> bool:
        return type(other) is int and other == neutral and not self.is_float

    def __add__(self, other: Any) -> Wire:
        return self if self._is_neutral(other, 0) else apply("Add", self, other)

    def __sub__(self, other: Any) -> Wire:
        return self if self._is_neutral(other, 0) else apply("Sub", self, other)

    def __rsub__(self, other: Any) -> Wire:
        return apply("Sub", other, self)

    def __mul__(self, other: Any) -> Wire:
        return self if self._is_neutral(other, 1) else apply("Mul", self, other)

    def __truediv__(self, other: Any) -> Wire:
        if self.constant is None or self.constant.size != 1 or self.constant.item() != 1:
            return apply("Div", self, other)
        # The runtime rewrites (1 / a) * b as b / a, for integers too.
        divisor = as_wire(other, self.dtype)
        if self.is_float:
            inverse = apply("Reciprocal", divisor)
        else:
            inverse = divisor * cast(apply("Equal", abs(divisor), 1, dtype=BOOL), self.dtype)
        return inverse * self if self.ndim else inverse

    def __neg__(self) -> Wire:
        return 0 - self if self.dtype.kind == "u" else apply("Neg", self)

    def __abs__(self) -> Wire:
        return self if self.dtype.kind in "bu" else apply("Abs", self)

    def __lt__(self, other: Any) -> Wire:
        return apply("Less", self, other, dtype=BOOL)

    def __le__(self, other: Any) -> Wire:
        return apply("LessOrEqual", self, other, dtype=BOOL)

    def __gt__(self, other: Any) -> Wire:
        return apply("Greater", self, other, dtype=BOOL)

    def __ge__(self, other: Any) -> Wire:
        return apply("GreaterOrEqual", self, other, dtype=BOOL)

    def __and__(self, other: Any) -> Wire:
        return apply("And", self, other)

    def __or__(self, other: Any) -> Wire:
        return apply("Or", self, other)

    def __xor__(self, other: Any) -> Wire:
        return apply("Xor", self, other)

    def __invert__(self) -> Wire:
        (negated,) = self.made_by("Not") or (None,)
        return negated or apply("Not", self)

    __radd__, __rmul__ = __add__, __mul__


#: An int, or a 0-d int64 wire. Lengths that `==` finds equal are so at every size.
Length: TypeAlias = int | Wire
#: A result's shape. A length of None is read from the result when the model runs.
Lengths: TypeAlias = Sequence[int | Wire | None]


@dataclass(frozen=True)
class Type:
    """What is known of a wire before it is made."""

    dtype: DType
    shape: Lengths = ()
    is_sequence: bool = False


def constant(value: Any, dtype: Any = None) -> Wire:
    with errstate(all="ignore"):
        array = asarray(value, dtype)
    key = array.dtype, array.shape, array.tobytes()
    return current().constants.setdefault(key, Wire(array.dtype, array.shape, constant=array))


def as_wire(value: Any, dtype: Any = INT64) -> Wire:
    return value if isinstance(value, Wire) else constant(value, dtype)


def as_length(value: Length) -> Length:
    """An int wherever the value is known."""
    return int(value.constant) if isinstance(value, Wire) and value.constant is not None else value


def new_wire(kind: Type, node: Node | None = None) -> Wire:
    wire = Wire(kind.dtype, (), kind.is_sequence, current(), node)

    def measure(axis: int) -> Wire:
        (shape,) = emit("Shape", [wire], [Type(INT64, [len(kind.shape)])])
        return emit("Gather", [shape, constant(axis)], [Type(INT64)])[0]

    wire.shape = tuple(measure(i) if n is None else as_length(n) for i, n in enumerate(kind.shape))
    return wire


def _fold(node: Node, types: Sequence[Type]) -> list[Wire] | None:
    if node.operator not in OPERATORS or any(kind.is_sequence for kind in types):
        return None
    shapes = [[n for n in kind.shape if isinstance(n, int)] for kind in types]
    is_static = all(
        len(shape) == len(kind.shape) for shape, kind in zip(shapes, types, strict=True)
    )
    if is_static and all(0 in shape for shape in shapes):
        return [constant(empty(shapes[i], kind.dtype)) for i, kind in enumerate(types)]
    arrays = [wire.constant for wire in node.inputs if wire]
    limit = max([LARGEST_FOLDED, sum(array.size for array in arrays if array is not None)])
    if any(array is None for array in arrays) or math.prod(shapes[0]) > limit:
        return None
    inputs = [wire.constant if wire else None for wire in node.inputs]
    try:
        results = run_operator(node.operator, current().opset, inputs, node.attributes)
    except (IndexError, ValueError, ZeroDivisionError):
        return None  # It may stand in a branch that never runs.
    return [constant(result) for result in results]


def emit(
    operator: str,
    inputs: Sequence[Wire | None],
    types: Sequence[Type],
    fresh: bool = False,
    **attributes: Any,
) -> list[Wire]:
    """The outputs of a node with just these inputs. A `fresh` one is neither folded nor shared."""
    scope = current()
    key = object() if fresh else (operator, tuple(inputs), tuple(attributes.items()))
    if found := scope.find(key):
        return found.outputs
    try:
        kinds = [(wire.dtype, wire.is_sequence) if wire else None for wire in inputs]
        signature(operator, scope.opset).check(kinds)
    except TypeError as error:
        raise NotImplementedError(str(error)) from None
    node = Node(operator, tuple(inputs), attributes)
    if not fresh and (folded := _fold(node, types)):
        return folded
    scope.nodes[key] = node
    node.outputs = [new_wire(kind, node) for kind in types]
    return node.outputs


def _rounded_to_float16(x: Wire) -> Wire:
    """The runtime would go through float32, and round twice."""
    exponent = apply("Floor", apply("Log", abs(x)) / math.log(2))
    spacing = apply("Pow", 2, apply("Clip", exponent, -14, 16) - 10)
    return apply("Round", x / spacing) * spacing


def cast(x: Wire, dtype: Any) -> Wire:
    dtype = as_dtype(dtype)
    if x.dtype == dtype:
        return x
    for source in x.made_by("Cast"):
        both_integers = source.dtype.kind in "iu" and x.dtype.kind in "iu"
        is_lossless = x.dtype.itemsize >= source.dtype.itemsize and (
            both_integers or (can_cast(source.dtype, x.dtype) and source.dtype.itemsize < 8)
        )
        if source.dtype == dtype and is_lossless:
            return source  # type: ignore[no-any-return]
    if x.dtype == FLOAT64 and dtype == "float16" and x.constant is None and current().is_exact:
        x = _rounded_to_float16(x)
    return emit("Cast", [x], [Type(dtype, x.shape)], to=to_code(dtype))[0]


def emit_carried(
    operator: str, inputs: Sequence[Wire | None], types: Sequence[Type], **attributes: Any
) -> list[Wire]:
    """As `emit`, with casts around the node if the opset or the runtime lacks the data's dtype."""
    formal = signature(operator, current().opset)
    main = 1 if operator == "Where" else 0
    parameter, data = formal.parameter(main), inputs[main]
    assert data is not None
    dtype = carrier(operator, formal, parameter, data.dtype)
    if dtype == data.dtype:
        return emit(operator, inputs, types, **attributes)
    # Flipping the top bit gives int64 the order of uint64.
    shift = INT64_MIN if data.dtype == UINT64 and operator in RANKING else None

    def shifted(x: Wire) -> Wire:
        return x if shift is None else x + shift

    carried = [
        shifted(cast(wire, dtype)) if wire and formal.parameter(i) == parameter else wire
        for i, wire in enumerate(inputs)
    ]
    is_data = [name == parameter for name in formal.outputs]
    kinds = [Type(dtype, kind.shape) if is_data[i] else kind for i, kind in enumerate(types)]
    outputs = emit(operator, carried, kinds, **attributes)
    return [cast(shifted(x), data.dtype) if is_data[i] else x for i, x in enumerate(outputs)]


def broadcast_shape(*shapes: Sequence[Length]) -> list[Length | None]:
    """What is sure of the shape that several broadcast to."""
    result: list[Length | None] = []
    for axis in range(-max(map(len, shapes)), 0):
        lengths = {shape[axis] for shape in shapes if -axis <= len(shape)} - {1} or {1}
        unless_static = next(iter(lengths)) if len(lengths) == 1 else None
        result.append(next((n for n in lengths if isinstance(n, int)), unless_static))
    return result


def apply(
    operator: str,
    *operands: Any,
    dtype: DType | None = None,
    shape: Lengths | None = None,
    **attributes: Any,
) -> Wire:
    """A node with one output: by default of the operands' dtype and broadcast shape.

    A Python number takes the dtype of the first wire.
    """
    like = next((each.dtype for each in operands if isinstance(each, Wire)), INT64)
    inputs = [as_wire(operand, like) for operand in operands]
    if shape is None:
        shape = broadcast_shape(*(wire.shape for wire in inputs))
    kind = Type(like if dtype is None else dtype, shape)
    return emit_carried(operator, inputs, [kind], **attributes)[0]
