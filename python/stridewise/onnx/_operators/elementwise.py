"""Operators that work element by element."""

import functools
from collections.abc import Callable
from typing import Any

from ..._core import elementwise, ufuncs
from ..._core.array import ndarray
from ..._core.dtypes import isdtype
from ..._routines.indexing.taking import where
from .._protos import from_code


def _is_integer(a: ndarray) -> bool:
    return isdtype(a.dtype, "integral")


def _check_divisor(a: ndarray, b: ndarray) -> None:
    if _is_integer(b) and a.size and (b == 0).any():
        raise ZeroDivisionError("ONNX does not define the division of an integer by zero")


def div(a: ndarray, b: ndarray) -> Any:
    _check_divisor(a, b)
    return (a - ufuncs.fmod(a, b)) // b if _is_integer(a) else a / b


def mod(a: ndarray, b: ndarray, *, fmod: int = 0) -> Any:
    _check_divisor(a, b)
    return ufuncs.fmod(a, b) if fmod else a % b


def power(base: ndarray, exponent: ndarray) -> Any:
    """The result has the base's type, whatever the exponent's."""
    if _is_integer(base) and _is_integer(exponent):
        exact = base.astype("uint64") ** abs(exponent).astype("uint64")
        is_fraction = (exponent < 0) & (abs(base) != 1)
        return where(is_fraction, 0, exact).astype(base.dtype)
    if base.dtype == exponent.dtype:
        return ufuncs.power(base, exponent)
    return ufuncs.float_power(base, exponent).astype(base.dtype)


def bit_shift(x: ndarray, y: ndarray, *, direction: str) -> Any:
    return {"LEFT": ufuncs.left_shift, "RIGHT": ufuncs.right_shift}[direction](x, y)


def cast(x: ndarray, *, to: int, saturate: int = 1, round_mode: str = "up") -> Any:
    """The last two attributes concern only 8-bit floats."""
    return x.astype(from_code(to))


def clip(x: ndarray, min: Any = None, max: Any = None) -> Any:
    return elementwise.clip(x, min, max)


def is_inf(x: ndarray, *, detect_negative: int = 1, detect_positive: int = 1) -> Any:
    return ufuncs.isinf(x) & where(x < 0, bool(detect_negative), bool(detect_positive))


def _of_one(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: function(x)


def _of_two(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: function(a, b)


_UNARY = {
    "Abs": ufuncs.absolute,
    "Acos": ufuncs.arccos,
    "Acosh": ufuncs.arccosh,
    "Asin": ufuncs.arcsin,
    "Asinh": ufuncs.arcsinh,
    "Atan": ufuncs.arctan,
    "Atanh": ufuncs.arctanh,
    "BitwiseNot": ufuncs.invert,
    "Ceil": ufuncs.ceil,
    "Cos": ufuncs.cos,
    "Cosh": ufuncs.cosh,
    "Exp": ufuncs.exp,
    "Floor": ufuncs.floor,
    "IsNaN": ufuncs.isnan,
    "Log": ufuncs.log,
    "Neg": ufuncs.negative,
    "Not": ufuncs.logical_not,
    "Reciprocal": ufuncs.reciprocal,
    "Round": ufuncs.rint,
    "Sign": ufuncs.sign,
    "Sin": ufuncs.sin,
    "Sinh": ufuncs.sinh,
    "Sqrt": ufuncs.sqrt,
    "Tan": ufuncs.tan,
    "Tanh": ufuncs.tanh,
}
_BINARY = {
    "Add": ufuncs.add,
    "And": ufuncs.logical_and,
    "BitwiseAnd": ufuncs.bitwise_and,
    "BitwiseOr": ufuncs.bitwise_or,
    "BitwiseXor": ufuncs.bitwise_xor,
    "Equal": ufuncs.equal,
    "Greater": ufuncs.greater,
    "GreaterOrEqual": ufuncs.greater_equal,
    "Less": ufuncs.less,
    "LessOrEqual": ufuncs.less_equal,
    "Mul": ufuncs.multiply,
    "Or": ufuncs.logical_or,
    "Sub": ufuncs.subtract,
    "Xor": ufuncs.logical_xor,
}
OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: _of_one(function) for name, function in _UNARY.items()},
    **{name: _of_two(function) for name, function in _BINARY.items()},
    "BitShift": bit_shift,
    "Cast": cast,
    "CastLike": lambda x, like, *, saturate=1, round_mode="up": x.astype(like.dtype),
    "Clip": clip,
    "Div": div,
    "IsInf": is_inf,
    "Max": lambda *inputs: functools.reduce(ufuncs.maximum, inputs),
    "Min": lambda *inputs: functools.reduce(ufuncs.minimum, inputs),
    "Mod": mod,
    "Pow": power,
    "Sum": lambda *inputs: functools.reduce(ufuncs.add, inputs),
    "Where": lambda condition, x, y: where(condition, x, y),
}
