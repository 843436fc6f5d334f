"""Operators that work element by element."""

import functools
from collections.abc import Callable
from typing import Any

import stridewise as sw

from .._protos import from_code


def _is_integer(a: sw.ndarray) -> bool:
    return sw.isdtype(a.dtype, "integral")


def _check_divisor(a: sw.ndarray, b: sw.ndarray) -> None:
    if _is_integer(b) and a.size and (b == 0).any():
        raise ZeroDivisionError("ONNX does not define the division of an integer by zero")


def div(a: sw.ndarray, b: sw.ndarray) -> Any:
    _check_divisor(a, b)
    return (a - sw.fmod(a, b)) // b if _is_integer(a) else a / b


def mod(a: sw.ndarray, b: sw.ndarray, *, fmod: int = 0) -> Any:
    _check_divisor(a, b)
    return sw.fmod(a, b) if fmod else a % b


def power(base: sw.ndarray, exponent: sw.ndarray) -> Any:
    """The result has the base's type, whatever the exponent's."""
    if _is_integer(base) and _is_integer(exponent):
        exact = base.astype("uint64") ** abs(exponent).astype("uint64")
        is_fraction = (exponent < 0) & (abs(base) != 1)
        return sw.where(is_fraction, 0, exact).astype(base.dtype)
    if base.dtype == exponent.dtype:
        return sw.power(base, exponent)
    return sw.float_power(base, exponent).astype(base.dtype)


def bit_shift(x: sw.ndarray, y: sw.ndarray, *, direction: str) -> Any:
    return {"LEFT": sw.left_shift, "RIGHT": sw.right_shift}[direction](x, y)


def cast(x: sw.ndarray, *, to: int, saturate: int = 1, round_mode: str = "up") -> Any:
    """The last two attributes concern only 8-bit floats."""
    return x.astype(from_code(to))


def clip(x: sw.ndarray, min: Any = None, max: Any = None) -> Any:
    return sw.clip(x, min, max)


def is_inf(x: sw.ndarray, *, detect_negative: int = 1, detect_positive: int = 1) -> Any:
    return sw.isinf(x) & sw.where(x < 0, bool(detect_negative), bool(detect_positive))


def _of_one(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda x: function(x)


def _of_two(function: Callable[..., Any]) -> Callable[..., Any]:
    return lambda a, b: function(a, b)


_UNARY = {
    "Abs": sw.absolute,
    "Acos": sw.arccos,
    "Acosh": sw.arccosh,
    "Asin": sw.arcsin,
    "Asinh": sw.arcsinh,
    "Atan": sw.arctan,
    "Atanh": sw.arctanh,
    "BitwiseNot": sw.invert,
    "Ceil": sw.ceil,
    "Cos": sw.cos,
    "Cosh": sw.cosh,
    "Exp": sw.exp,
    "Floor": sw.floor,
    "IsNaN": sw.isnan,
    "Log": sw.log,
    "Neg": sw.negative,
    "Not": sw.logical_not,
    "Reciprocal": sw.reciprocal,
    "Round": sw.rint,
    "Sign": sw.sign,
    "Sin": sw.sin,
    "Sinh": sw.sinh,
    "Sqrt": sw.sqrt,
    "Tan": sw.tan,
    "Tanh": sw.tanh,
}
_BINARY = {
    "Add": sw.add,
    "And": sw.logical_and,
    "BitwiseAnd": sw.bitwise_and,
    "BitwiseOr": sw.bitwise_or,
    "BitwiseXor": sw.bitwise_xor,
    "Equal": sw.equal,
    "Greater": sw.greater,
    "GreaterOrEqual": sw.greater_equal,
    "Less": sw.less,
    "LessOrEqual": sw.less_equal,
    "Mul": sw.multiply,
    "Or": sw.logical_or,
    "Sub": sw.subtract,
    "Xor": sw.logical_xor,
}
OPERATORS: dict[str, Callable[..., Any]] = {
    **{name: _of_one(function) for name, function in _UNARY.items()},
    **{name: _of_two(function) for name, function in _BINARY.items()},
    "BitShift": bit_shift,
    "Cast": cast,
    "Clip": clip,
    "Div": div,
    "IsInf": is_inf,
    "Max": lambda *inputs: functools.reduce(sw.maximum, inputs),
    "Min": lambda *inputs: functools.reduce(sw.minimum, inputs),
    "Mod": mod,
    "Pow": power,
    "Where": lambda condition, x, y: sw.where(condition, x, y),
}
