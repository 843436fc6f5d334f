"""The ufuncs: a row for each, with a formula for each kind of dtype that needs its own."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Any

from ..._core import ufuncs
from .._model.choices import equal, is_nan, where
from .._model.forms import expand, full
from .._model.wire import BOOL, UINT64, Wire, apply, cast, constant, current
from . import floats, integers

Formula = Callable[..., Any]

_MAX_SHORT_ROW = 8


@dataclass(frozen=True)
class ByKind:
    real: Formula
    integer: Formula
    boolean: Formula | None = None  #: By default, that of integers.

    def __call__(self, *operands: Wire) -> Any:
        if operands[0].is_float:
            return self.real(*operands)
        is_bool = operands[0].dtype == BOOL
        return (self.boolean if is_bool and self.boolean else self.integer)(*operands)


def _node(name: str) -> Formula:
    return partial(apply, name)


def _unchanged(x: Wire) -> Wire:
    return x


def _everywhere(answer: bool) -> Formula:
    return lambda x: full(x.shape, answer, BOOL)


def _comparison(relation: Formula, of_numbers: Formula | None = None) -> Formula:
    def compare(a: Wire, b: Wire) -> Any:
        if a.dtype == b.dtype:
            return relation(a, b)
        # int64 and uint64 have no common dtype, but a negative number decides by itself.
        signed, answer = (a, (-1, 0)) if b.dtype == UINT64 else (b, (0, -1))
        unsigned = relation(cast(a, UINT64), cast(b, UINT64))
        return (
            (signed < 0) | unsigned
            if (of_numbers or relation)(*answer)
            else (signed >= 0) & unsigned
        )

    return compare


def _ignoring_nan(name: str) -> Formula:
    return lambda a, b: apply(name, where(is_nan(a), b, a), where(is_nan(b), a, b))


def _clip(x: Wire, low: Wire, high: Wire) -> Wire:
    limits = [limit.constant for limit in (low, high) if limit.ndim == 0]
    # Clip takes only 0-d limits, and does not say what a NaN among them does.
    if len(limits) == 2 and all(limit is not None and not ufuncs.isnan(limit) for limit in limits):
        return apply("Clip", x, low, high)
    return apply("Min", apply("Max", x, low), high)


def _in_degrees(x: Wire, to_degrees: bool) -> Wire:
    pi = constant(math.pi, x.dtype)
    return x * (apply("Div", 180, pi) if to_degrees else pi / 180)


_floor_divide = ByKind(floats.floor_divide, integers.floor_divide)
_remainder = ByKind(floats.remainder, integers.remainder)
_equal = _comparison(equal, operator.eq)

_OPERATORS = {
    "arccos": "Acos",
    "arccosh": "Acosh",
    "arcsin": "Asin",
    "arcsinh": "Asinh",
    "arctan": "Atan",
    "arctanh": "Atanh",
    "cos": "Cos",
    "cosh": "Cosh",
    "exp": "Exp",
    "float_power": "Pow",
    "log": "Log",
    "logical_and": "And",
    "logical_or": "Or",
    "logical_xor": "Xor",
    "maximum": "Max",
    "minimum": "Min",
    "rint": "Round",
    "sign": "Sign",
    "sin": "Sin",
    "sinh": "Sinh",
    "sqrt": "Sqrt",
    "subtract": "Sub",
    "tan": "Tan",
    "tanh": "Tanh",
}
FORMULAS: dict[str, Formula] = {
    **{name: _node(onnx_name) for name, onnx_name in _OPERATORS.items()},
    "add": ByKind(operator.add, operator.add, operator.or_),
    "multiply": ByKind(operator.mul, operator.mul, operator.and_),
    "divide": operator.truediv,
    "floor_divide": _floor_divide,
    "remainder": _remainder,
    "divmod": lambda a, b: (_floor_divide(a, b), _remainder(a, b)),
    "fmod": ByKind(floats.fmod, integers.fmod),
    "power": ByKind(floats.power, integers.power),
    "negative": operator.neg,
    "positive": _unchanged,
    "conjugate": _unchanged,
    "absolute": abs,
    "fabs": abs,
    "square": lambda x: x * x,
    "reciprocal": ByKind(_node("Reciprocal"), integers.reciprocal),
    "gcd": integers.gcd,
    "lcm": integers.lcm,
    "equal": _equal,
    "not_equal": lambda a, b: ~_equal(a, b),
    "less": _comparison(operator.lt),
    "less_equal": _comparison(operator.le),
    "greater": _comparison(operator.gt),
    "greater_equal": _comparison(operator.ge),
    "fmax": ByKind(_ignoring_nan("Max"), _node("Max")),
    "fmin": ByKind(_ignoring_nan("Min"), _node("Min")),
    "clip": _clip,
    "where": where,
    "heaviside": floats.heaviside,
    "logical_not": operator.invert,
    "bitwise_and": ByKind(_node("BitwiseAnd"), _node("BitwiseAnd"), operator.and_),
    "bitwise_or": ByKind(_node("BitwiseOr"), _node("BitwiseOr"), operator.or_),
    "bitwise_xor": ByKind(_node("BitwiseXor"), _node("BitwiseXor"), operator.xor),
    "invert": integers.invert,
    "left_shift": integers.left_shift,
    "right_shift": integers.right_shift,
    "bitwise_count": integers.bitwise_count,
    "floor": ByKind(_node("Floor"), _unchanged),
    "ceil": ByKind(_node("Ceil"), _unchanged),
    "trunc": ByKind(floats.trunc, _unchanged),
    "isnan": ByKind(is_nan, _everywhere(False)),
    "isinf": ByKind(floats.is_inf, _everywhere(False)),
    "isfinite": ByKind(lambda x: abs(x) < math.inf, _everywhere(True)),
    "signbit": floats.signbit,
    "copysign": floats.copysign,
    "modf": floats.modf,
    "deg2rad": partial(_in_degrees, to_degrees=False),
    "rad2deg": partial(_in_degrees, to_degrees=True),
    "exp2": partial(apply, "Pow", 2),
    "expm1": floats.expm1,
    "log2": partial(floats.logarithm, 2),
    "log10": partial(floats.logarithm, 10),
    "log1p": floats.log1p,
    "logaddexp": partial(floats.logaddexp, math.e),
    "logaddexp2": partial(floats.logaddexp, 2),
    "cbrt": floats.cbrt,
    "hypot": floats.hypot,
    "arctan2": floats.arctan2,
}


def is_half(x: Wire) -> bool:
    return x.is_float and x.dtype.itemsize == 2


def _with_long_rows(a: Wire, b: Wire) -> tuple[Wire, Wire]:
    """The runtime makes a call for each row in which both operands run alike.

    For an image's channels that is one for each pixel, unless the small operand spans a whole line.
    """

    def spread(x: Wire, whole: Wire) -> Wire:
        line = whole.shape[-2:]
        is_short = whole.ndim > 2 and isinstance(line[1], int) and 1 < line[1] <= _MAX_SHORT_ROW
        if not is_short or line[0] == 1 or set(x.shape[:-2]) - {1} or set(x.shape) <= {1}:
            return x
        is_part = all(n in (1, m) for n, m in zip(x.shape[::-1], line[::-1], strict=False))
        return expand(x, (*x.shape[:-2], *line)) if is_part else x

    return spread(a, b), spread(b, a)


def compute(name: str, operands: Sequence[Wire]) -> list[Wire]:
    """A ufunc's results, for operands that have the dtypes of one of its loops."""
    if name not in FORMULAS:
        raise NotImplementedError(f"no operators of ONNX compute {name}")
    # As in the engine, 16-bit floats compute in float32 and round once.
    half = next((x.dtype for x in operands if is_half(x)), None)
    wide = [cast(x, "float32") if is_half(x) else x for x in operands]
    results = FORMULAS[name](
        *(_with_long_rows(*wide) if len(wide) == 2 and not current().is_exact else wide)
    )
    listed = results if isinstance(results, tuple) else [results]
    return [cast(x, half) if half is not None and x.is_float else x for x in listed]
