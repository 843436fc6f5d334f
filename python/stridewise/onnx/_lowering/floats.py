"""Functions of floats that ONNX has no operator for, with NumPy's zeros, infinities and NaN."""

import math
from typing import Any

from .._model.choices import equal, is_nan, select, where
from .._model.wire import FLOAT64, Wire, apply, cast, constant, current


def widened(x: Wire, dtype: Any = None) -> Wire:
    """In float64, as in the engine. Without exactness, float32 does for the narrower floats."""
    is_narrow = x.is_float and x.dtype != FLOAT64 and (dtype is None or dtype != FLOAT64)
    return cast(x, "float32" if is_narrow and not current().is_exact else FLOAT64)


def is_inf(x: Wire) -> Wire:
    return equal(abs(x), math.inf)


def signbit(x: Wire) -> Wire:
    """ONNX cannot read the sign of a NaN."""
    return x + apply("Reciprocal", x) < 0


def copysign(magnitude: Wire, sign: Wire) -> Wire:
    return abs(magnitude) * select(signbit(sign), constant(-1, sign.dtype), 1)


def trunc(x: Wire) -> Wire:
    return copysign(apply("Floor", abs(x)), x)


def power(base: Wire, exponent: Wire) -> Wire:
    """As in NumPy, the scalar exponent 0.5 is a square root, which differs at -0.0 and -inf."""
    is_root = exponent.constant is not None and exponent.ndim == 0 and exponent.constant == 0.5
    is_square = exponent.constant is not None and exponent.ndim == 0 and exponent.constant == 2
    if is_square and not current().is_exact:
        return base * base
    return apply("Sqrt", base) if is_root else apply("Pow", base, exponent)


def fmod(a: Wire, b: Wire) -> Wire:
    return apply("Mod", a, b, fmod=1)


def _has_wrong_sign(rest: Wire, b: Wire) -> Wire:
    return ~equal(rest, 0) & ((rest < 0) ^ (b < 0))


def remainder(a: Wire, b: Wire) -> Wire:
    rest = fmod(a, b)
    return copysign(select(_has_wrong_sign(rest, b), rest + b, rest), b)


def floor_divide(a: Wire, b: Wire) -> Wire:
    """The quotient that goes with the exact remainder. That of Div may round up to a whole."""
    rest = fmod(a, b)
    nearly = (a - rest) / b - cast(_has_wrong_sign(rest, b), a.dtype)
    below = apply("Floor", nearly)
    whole = below + cast(nearly - below > 0.5, a.dtype)
    return copysign(select(equal(b, 0), a / b, whole), a / b)


def modf(x: Wire) -> tuple[Wire, Wire]:
    return copysign(select(is_inf(x), 0, x - trunc(x)), x), trunc(x)


def heaviside(x: Wire, at_zero: Wire) -> Wire:
    return where(equal(x, 0), at_zero, select(is_nan(x), x, cast(x > 0, x.dtype)))


def _log1p(x: Wire) -> Wire:
    # Scaling by x / (u - 1) takes out the error of rounding u.
    u = x + 1
    scaled = apply("Log", u) * (x / (u - 1))
    return where(equal(u, 1) | equal(x, math.inf), x, scaled)


def log1p(x: Wire) -> Wire:
    return cast(_log1p(widened(x)), x.dtype)


def expm1(x: Wire) -> Wire:
    wide = widened(x)
    u = apply("Exp", wide)
    result = select(abs(wide) < 1, (u - 1) * (wide / apply("Log", u)), u - 1)
    return cast(where(equal(u, 1), wide, result), x.dtype)


def logarithm(base: int, x: Wire) -> Wire:
    """Exact for the powers of the base, whose logarithms are so often floored."""
    wide = widened(x)
    result = apply("Log", wide) / math.log(base)
    if x.dtype != FLOAT64 or not current().is_exact:
        return cast(result, x.dtype)
    whole = apply("Round", result)
    return select(equal(apply("Pow", base, whole), wide), whole, result)


def logaddexp(base: float, a: Wire, b: Wire) -> Wire:
    x, y = widened(a), widened(b)
    distance = select(equal(x, y), 0, abs(x - y))
    rest = _log1p(apply("Exp", distance * -math.log(base))) / math.log(base)
    return cast(apply("Max", x, y) + rest, a.dtype)


def cbrt(x: Wire) -> Wire:
    wide = abs(cast(x, FLOAT64))
    root = apply("Pow", wide, 1 / 3)
    # One of Newton's steps makes up for the rounded exponent.
    refined = root - (root - wide / (root * root)) / 3
    return copysign(cast(select(is_nan(refined), root, refined), x.dtype), x)


def hypot(a: Wire, b: Wire) -> Wire:
    if not current().is_exact and a.dtype != FLOAT64:
        wide = [cast(each, FLOAT64) for each in (a, b)]  # The squares must not overflow.
        return cast(apply("Sqrt", wide[0] * wide[0] + wide[1] * wide[1]), a.dtype)
    x, y = abs(cast(a, FLOAT64)), abs(cast(b, FLOAT64))
    if a.dtype == FLOAT64:
        # A power of two keeps the squares in range, and rounds nothing.
        larger = apply("Max", x, y)
        tiny = select(larger < 2.0**-500, constant(2.0**600), 1)
        scale = select(larger > 2.0**500, 2.0**-600, tiny)
        x, y = x * scale, y * scale
        result = apply("Sqrt", x * x + y * y) / scale
    else:
        result = cast(apply("Sqrt", x * x + y * y), a.dtype)
    return select(is_inf(a) | is_inf(b), math.inf, result)


def arctan2(y: Wire, x: Wire) -> Wire:
    # Two zeros, or two infinities, have no quotient.
    tie = cast(is_inf(y), y.dtype)
    angle = apply("Atan", select(equal(abs(y), abs(x)) & is_nan(y / x), tie, abs(y / x)))
    return copysign(select(signbit(x), math.pi - angle, angle), y)
