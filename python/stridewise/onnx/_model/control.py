"""If and Loop."""

from collections.abc import Callable, Sequence
from typing import Any

from ..._core.dtypes import as_dtype, is_bfloat16
from .._protos import to_code
from .._signatures import signature
from .wire import (
    BOOL,
    INT64,
    Length,
    Scope,
    Type,
    Wire,
    as_wire,
    building,
    cast,
    constant,
    current,
    emit,
    new_wire,
)

_FIRST_SEQUENCE_IDENTITY = 14
_FIRST_BFLOAT16_SUBGRAPH = 16


def type_of(x: Wire) -> Type:
    return Type(x.dtype, x.shape, x.is_sequence)


def varying(x: Wire) -> Type:
    """The type of a wire whose lengths change from one trip of a loop to the next."""
    return Type(x.dtype, [None] * x.ndim, x.is_sequence)


def sequence_of(tensors: Sequence[Wire], dtype: Any) -> Wire:
    kind = [Type(dtype, is_sequence=True)]
    if tensors:
        return emit("SequenceConstruct", tensors, kind)[0]
    if (dtype, True) not in signature("SequenceEmpty", current().opset).allowed["S"]:
        raise NotImplementedError(f"ONNX has no sequences of {dtype}")
    return emit("SequenceEmpty", [], kind, dtype=to_code(dtype))[0]


def _copy(x: Wire) -> Wire:
    if not x.is_sequence or current().opset >= _FIRST_SEQUENCE_IDENTITY:
        return emit("Identity", [x], [type_of(x)], fresh=True)[0]
    (longer,) = emit("SequenceInsert", [x, constant(0, x.dtype)], [type_of(x)])
    return emit("SequenceErase", [longer], [type_of(x)], fresh=True)[0]


def set_outputs(outputs: Sequence[Wire]) -> None:
    """Ends the current scope. Each of its outputs must come from a node of its own."""
    scope = current()
    for x in outputs:
        is_own = x.node is not None and x.scope is scope and x not in scope.outputs
        scope.outputs.append(x if is_own else _copy(x))


def _passed(kind: Type) -> Type:
    """The type in which a value goes in and out of a subgraph."""
    is_refused = is_bfloat16(kind.dtype) and current().opset < _FIRST_BFLOAT16_SUBGRAPH
    return Type(as_dtype("float32"), kind.shape) if is_refused else kind


def _pass(x: Wire) -> Wire:
    return cast(x, _passed(type_of(x)).dtype)


def _body(
    types: Sequence[Type], compute: Callable[..., Sequence[Wire]]
) -> tuple[Scope, list[Wire]]:
    """A subgraph with inputs of these types, and what `compute` gave in it."""
    outer = current()
    with building(Scope(outer.opset, outer.constants, outer, outer.is_exact)) as scope:
        scope.inputs = [new_wire(_passed(kind)) for kind in types]
        results = list(compute(*map(cast, scope.inputs, (kind.dtype for kind in types))))
        set_outputs(list(map(_pass, results)))
    return scope, results


def _run(
    operator: str, inputs: Sequence[Wire | None], types: Sequence[Type], **bodies: Any
) -> list[Wire]:
    outputs = emit(operator, [x and _pass(x) for x in inputs], list(map(_passed, types)), **bodies)
    return [cast(x, kind.dtype) for x, kind in zip(outputs, types, strict=True)]


def _either(a: Wire, b: Wire) -> Type:
    pairs = zip(a.shape, b.shape, strict=True)
    shape = [n if n == m and isinstance(n, int) else None for n, m in pairs]
    return Type(a.dtype, shape, a.is_sequence)


def branch(
    condition: Wire, if_true: Callable[[], Sequence[Wire]], if_false: Callable[[], Sequence[Wire]]
) -> list[Wire]:
    if condition.constant is not None:
        return list(if_true() if condition.constant else if_false())
    (first, firsts), (second, seconds) = _body([], if_true), _body([], if_false)
    types = list(map(_either, firsts, seconds))
    return _run("If", [condition], types, then_branch=first, else_branch=second)


def loop_while(
    going: Wire,
    state: Sequence[Wire],
    types: Sequence[Type],
    step: Callable[..., Sequence[Wire]],
) -> list[Wire]:
    """`step(*state)` gives whether to go on, and then the next state, which has these types."""
    body, _ = _body([Type(INT64), Type(BOOL), *types], lambda trip, _, *state: step(*state))
    return _run("Loop", [None, going, *state], types, body=body)


def loop_for(
    trips: Length, start: Wire, step: Callable[[Wire, Wire], Wire], collects: bool = False
) -> Wire:
    """The last of the states `step(trip, state)`, or with `collects` all of them, stacked.

    After no trips, the stack is empty but its other lengths mean nothing.
    """

    def compute(trip: Wire, going: Wire, state: Wire) -> list[Wire]:
        return [going, *[step(trip, state)] * (1 + collects)]

    body, _ = _body([Type(INT64), Type(BOOL), type_of(start)], compute)
    types = [type_of(start), Type(start.dtype, [None] * (1 + start.ndim))][: 1 + collects]
    return _run("Loop", [as_wire(trips), constant(True), start], types, body=body)[-1]
