"""Ufuncs and operators. Their keywords become nodes of their own."""

from __future__ import annotations

from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.dtypes import DType
from ..._core.scalar_base import AnyScalar
from ..._core.symbolic import Symbolic
from ..._core.ufuncs import BY_NAME
from ..._engine import rules
from .. import lengths
from ..array import MetaArray, MetaNumber, MetaScalar, Spec, array_of
from ..dim import Dim
from ..dispatch import (
    as_array,
    warn_of_cast,
)
from ..numbers import PLAIN_NUMBERS
from ..recording import as_target, check_writable, record, record_all, value_of
from ..scope import Value

_COMPARISONS = ("equal", "not_equal", "less", "less_equal", "greater", "greater_equal")
_NUMBER = Spec((), (), None)  # type: ignore[arg-type]


def _operands(name: str, given: tuple[Any, ...]) -> list[Any]:
    """Arrays, Python numbers and lengths."""
    operands = [x if type(x) in (*PLAIN_NUMBERS, Dim) else as_array(x) for x in given]
    if name in _COMPARISONS and all(_kind(x) in "biu" for x in operands):
        # Integers are compared exactly, so an unknown one must not be cast to a narrow dtype.
        return [_strong(x) if isinstance(x, Dim | MetaNumber) else x for x in operands]
    return operands


def _strong(number: Any) -> ndarray:
    return array_of(value_of(as_array(number)), cls=MetaScalar)


def _kind(operand: Any) -> str:
    if isinstance(operand, ndarray):
        return operand.dtype.kind
    return "i" if isinstance(operand, int | Dim) else "f"


def _type_of(operand: Any) -> Any:
    """A dtype, or a Python number of the operand's kind if it has none."""
    if isinstance(operand, Dim | MetaNumber):
        return operand._example()
    return operand.dtype if isinstance(operand, ndarray) else operand


def _checked_out(out: Any) -> ndarray | None:
    if out is None:
        return None
    if not hasattr(out, "shape") or isinstance(out, AnyScalar):
        raise TypeError(f"out= must be an array, not {type(out).__name__}")
    target = as_array(out)
    check_writable(target, "output array")
    return target


def _as_loop_input(operand: Any, dtype: DType, is_forced: bool) -> Any:
    """An operand with which the ufunc picks the same loop without keywords or weak arrays."""
    if isinstance(operand, ndarray):
        must_cast = (is_forced or isinstance(operand, MetaNumber)) and operand.dtype != dtype
        return (
            record("astype", (operand, dtype, "K"), operand.shape, dtype) if must_cast else operand
        )
    return _engine.to_array(operand, dtype) if is_forced else operand


def _check_exponent(exponent: Any, dtype: DType, shape: tuple[Any, ...]) -> None:
    is_used = all(lengths.is_less(0, length) for length in shape)
    if dtype.kind == "i" and is_used and not isinstance(exponent, Symbolic):
        rules.check_exponent(dtype, exponent)


def _store(result: Value, out: ndarray, where: ndarray | None) -> None:
    target = as_target(out)
    if result.dtype != out.dtype:
        warn_of_cast(result.dtype, out.dtype)
        result = record("astype", (result, out.dtype, "K"), result.shape, out.dtype)
    if where is not None:
        result = _select(where, result, out, rules.broadcast_shapes(result.shape, out.shape))
    fits = result.ndim == out.ndim and all(map(lengths.is_equal, result.shape, out.shape))
    if not fits:
        result = record("set_item", (out, (...,), result, 0), out.shape, out.dtype)
    target._window.write(result)


def _select(where: ndarray, result: Value, otherwise: Any, shape: tuple[Any, ...]) -> Value:
    chosen = Value(rules.broadcast_shapes(shape, where.shape), result.dtype)
    loop = (where.dtype, result.dtype, result.dtype)
    record_all("where", (where, result, otherwise), (chosen,), loop)
    return chosen


def _result_spec(
    arrays: list[Any], outs: int, dtype: DType, order: str = "C", all_fortran: bool = False
) -> Spec:
    """The last `outs` of the arrays are those given as `out`."""
    return Spec(*rules.elementwise(arrays, outs, dtype, order, all_fortran), dtype)


def call_ufunc(
    name: str,
    inputs: tuple[Any, ...],
    given_outs: tuple[Any, Any],
    given_where: Any,
    dtype: Any,
    casting: str,
    order: str,
    makes_scalars: bool,
) -> Any:
    operation = BY_NAME[name]
    operands = _operands(name, inputs)
    outs = list(map(_checked_out, given_outs[: operation.nout]))
    where = None if given_where is True else _engine.to_array(given_where, bool)
    out_types = [None if out is None else out.dtype for out in outs]
    dtypes = rules.loop_dtypes(operation, list(map(_type_of, operands)), out_types, dtype, casting)
    loop, result_types = tuple(dtypes[: len(operands)]), dtypes[len(operands) :]
    if where is not None:
        rules.check_mask(where.dtype)

    layouts: list[Any] = [x if isinstance(x, ndarray) else _NUMBER for x in operands]
    given = [out for out in outs if out is not None]
    arrays = ([] if where is None else [where]) + layouts + given
    all_fortran = order == "A" and all(a.flags.f_contiguous for a in layouts + given if a.shape)
    specs = [_result_spec(arrays, len(given), t, order, all_fortran) for t in result_types]
    shape = specs[0].shape
    if name == "power" and where is None:
        _check_exponent(operands[1], loop[1], shape)
    if len(arrays) > len(layouts):
        shape = _result_spec(layouts, 0, loop[0]).shape

    args = tuple(
        _as_loop_input(x, t, dtype is not None) for x, t in zip(operands, loop, strict=True)
    )
    values = tuple(Value(shape, t, is_scalar=not shape) for t in result_types)
    record_all(name, args, values, loop)
    results = []
    for value, spec, out, returned in zip(values, specs, outs, given_outs, strict=False):
        if out is not None:
            _store(value, out, where)
        else:
            returned = _new_result(value, spec, where, makes_scalars)
        results.append(returned)
    return results[0] if len(results) == 1 else tuple(results)


def _new_result(value: Value, spec: Spec, where: ndarray | None, makes_scalars: bool) -> ndarray:
    if where is not None:
        value = _select(where, value, _engine.zeros((), spec.dtype, "C"), value.shape)
    if value.ndim != len(spec.shape) or not all(map(lengths.is_equal, value.shape, spec.shape)):
        # The other result's `out` is larger than the inputs.
        blank = record("empty", (spec.shape, spec.dtype, "C"), spec.shape, spec.dtype)
        value = record("set_item", (blank, (...,), value, 0), spec.shape, spec.dtype)
    return array_of(value, spec, MetaScalar if makes_scalars and not spec.shape else MetaArray)


_engine.Ufunc._rule = staticmethod(call_ufunc)
