"""Between arrays and values: the reads, writes and views that every rule is made of."""

from __future__ import annotations

import weakref
from collections.abc import Callable
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.dtypes import DType
from .._core.scalar_base import AnyScalar
from ..exceptions import NoDataError
from .array import MetaArray, Spec, Step, Window, array_of, array_over, dense
from .scope import Cell, Value, current, map_leaves


def spec_of(a: ndarray) -> Spec:
    return Spec(a.shape, a.strides, a.dtype)


def _constant(a: ndarray) -> Value:
    """A real array as it is just now: the function may go on to change it."""
    scope = current()
    if not scope.is_tracing:
        return Value(a.shape, a.dtype, constant=a)
    known = scope.root.constants.get(id(a))
    if known and (known.shape, known.dtype) == (a.shape, a.dtype):
        assert known.constant is not None
        if known.constant.tobytes() == a.tobytes():
            return known
    frozen = _engine.astype(_engine.view_as_class(a, ndarray), a.dtype, "K")
    _engine.set_writable(frozen, False)
    value = Value(a.shape, a.dtype, constant=frozen, is_scalar=isinstance(a, AnyScalar))
    scope.root.constants[id(a)] = value
    return value


def value_of(a: Any) -> Any:
    """The present value of an array. Anything else stays as it is."""
    if isinstance(a, MetaArray):
        return a._window.read()
    return _constant(a) if isinstance(a, ndarray) else a


def record(op: str, args: tuple[Any, ...], shape: tuple[Any, ...], dtype: DType) -> Value:
    """The result of one node."""
    value = Value(shape, dtype)
    record_all(op, args, (value,))
    return value


def record_all(
    op: str,
    args: tuple[Any, ...],
    outputs: tuple[Value, ...],
    loop: tuple[DType, ...] | None = None,
) -> None:
    scope = current()
    if scope.is_tracing:
        scope.add(op, map_leaves(value_of, args), outputs, loop)


def new_array(op: str, args: tuple[Any, ...], spec: Spec) -> MetaArray:
    return array_of(record(op, args, spec.shape, spec.dtype), spec)


def cannot_undo(what: str) -> Callable[..., Value]:
    def undo(parent: Value, *_: Any) -> Value:
        if current().is_tracing:
            raise NotImplementedError(f"a write through {what} cannot be traced")
        return Value(parent.shape, parent.dtype)

    return undo


def _refuse_write(*_: Any) -> Value:
    raise NoDataError(
        "cannot write through a symbolic view of an array with data: assign to the array itself"
    )


def view_of(a: ndarray, spec: Spec, step: Step | None, writable: bool = True) -> MetaArray:
    """A view, or without a step a second name for the same elements."""
    if step is not None:
        step = step._replace(args=map_leaves(value_of, step.args))
    if isinstance(a, AnyScalar):
        # What is made from a scalar is a copy.
        value = record("astype", (a, a.dtype, "C"), (), a.dtype)
        if step is not None:
            value = record(step.op, (value, *step.args), spec.shape, spec.dtype)
        return array_of(value)
    if isinstance(a, MetaArray):
        parent = a._window
        window = Window(spec, parent.cell, parent, step)
        window.base = a if parent.base is None else parent.base
    else:
        parent = Window(spec_of(a), Cell(value_of(a)))
        step = Step(*(step or ("get_item", ((...,), 0)))[:2], _refuse_write)
        window = Window(spec, parent.cell, parent, step)
        # As a real view, this keeps `a` from being adopted, which the window would not notice.
        window.base = _engine.view(a, a.dtype)
        window.writable = _engine.is_writable(a)
    window.writable = window.writable and writable
    window.read()
    return array_over(window)


def check_writable(a: ndarray, role: str = "assignment destination") -> None:
    if not (a._window.writable if isinstance(a, MetaArray) else _engine.is_writable(a)):
        raise ValueError(f"{role} is read-only")


def undo_get_item(parent: Value, value: Value, args: tuple[Any, ...]) -> Value:
    key, indexing = args
    return record("set_item", (parent, key, value, indexing), parent.shape, parent.dtype)


def undo_reshape(parent: Value, value: Value, _: Any) -> Value:
    return record("reshape", (value, parent.shape, "C"), parent.shape, parent.dtype)


def _replace(a: ndarray, window: Window) -> None:
    real = array_over(window)
    window.writable = _engine.is_writable(a)
    _engine.exchange(a, real)
    current().root.adopted.append((weakref.ref(a), real))


def _adopt_view(view: ndarray, base: ndarray) -> None:
    """Whatever made the view, it now picks its elements by their positions."""
    positions: Any = (_engine.address(view) - _engine.address(base)) // view.itemsize
    positions = _engine.to_array(positions, None)
    for length, stride in zip(view.shape, view.strides, strict=True):
        positions = positions[..., None] + _engine.arange(0, length, 1, None) * (
            stride // view.itemsize
        )
    whole = Window(spec_of(base), Cell(value_of(base), current().root))
    flatten = Step("reshape", ((-1,), "C"), undo_reshape)
    flat = Window(dense((base.size,), base.dtype), whole.cell, whole, flatten)
    pick = Step("get_item", ((value_of(positions), ...), 0), undo_get_item)
    window = Window(spec_of(view), whole.cell, flat, pick)
    window.base = base
    _replace(view, window)
    _replace(base, whole)


def as_target(a: Any) -> MetaArray:
    """An array to write to. In a trace, one with data is adopted: it becomes a traced one."""
    if isinstance(a, MetaArray):
        return a
    advice = "make it with sw.zeros_like(x, shape=...) from a meta or traced x"
    if not current().is_tracing:
        raise NoDataError(
            f"an array with data cannot store what has none, except inside sw.trace: {advice}"
        )
    base = a.base
    if type(a) is ndarray and base is None and _engine.count_sharers(a) == 0:
        _replace(a, Window(spec_of(a), Cell(value_of(a), current().root)))
    elif (
        type(a) is type(base) is ndarray
        and base.base is None
        and _engine.count_sharers(a) == 1
        and base.dtype == a.dtype
        and base.flags.c_contiguous
        and a.flags.aligned
    ):
        _adopt_view(a, base)
    else:
        raise NoDataError(
            "cannot store traced values in an array whose memory other arrays or objects share: "
            f"copy it, or {advice}"
        )
    return a  # type: ignore[return-value]
