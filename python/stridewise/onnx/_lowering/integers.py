"""Integer arithmetic as NumPy does it, which is defined for every operand and wraps."""

from ..._core.dtypes import iinfo
from ..._routines.mathematics import reductions
from .._model.choices import equal, select
from .._model.control import loop_for, loop_while, type_of
from .._model.forms import expand, reduce
from .._model.wire import BOOL, INT64, UINT64, Wire, apply, cast, constant, current

_FIRST_BITWISE = 18


def _bits(x: Wire) -> int:
    return 8 * x.dtype.itemsize


def _is_positive(x: Wire) -> bool:
    return x.constant is not None and bool(reductions.all(x.constant > 0))


def _safe_divisor(b: Wire) -> Wire:
    """Dividing by 0 fails the run, and the lowest integer divided by -1 kills the process."""
    if _is_positive(b):
        return b
    return select(equal(b, 0) | equal(b, -1) if b.dtype.kind == "i" else equal(b, 0), 1, b)


def remainder(a: Wire, b: Wire) -> Wire:
    return apply("Mod", a, _safe_divisor(b))


def fmod(a: Wire, b: Wire) -> Wire:
    # The runtime computes Mod with fmod=1 in floating point.
    divisor = _safe_divisor(b)
    return a - a / divisor * divisor


def floor_divide(a: Wire, b: Wire) -> Wire:
    divisor = _safe_divisor(b)
    quotient = a / divisor
    if a.dtype.kind == "i":
        rest = a - quotient * divisor
        was_rounded_up = rest < 0 if _is_positive(b) else ~equal(rest, 0) & ((rest < 0) ^ (b < 0))
        quotient = quotient - cast(was_rounded_up, a.dtype)
    # For the divisors 0 and -1, the product is the answer.
    return quotient if divisor is b else select(equal(divisor, b), quotient, a * b)


def reciprocal(x: Wire) -> Wire:
    """What the engine casts from the infinity of 1 / 0 is not defined, and here is 0."""
    return select(equal(abs(x), 1), x, 0)


def power(base: Wire, exponent: Wire) -> Wire:
    """By squaring: Pow goes through floating point."""
    if exponent.constant is not None and exponent.ndim == 0 and exponent.constant >= 0:
        result = base if exponent.constant else expand(constant(1, base.dtype), base.shape)
        for digit in f"{int(exponent.constant):b}"[1:]:
            result = result * result * base if digit == "1" else result * result
        return result

    def step(result: Wire, square: Wire, rest: Wire) -> list[Wire]:
        is_odd, half = cast(apply("Mod", rest, 2), BOOL), rest / 2
        return [_any(half), select(is_odd, result * square, result), square * square, half]

    state = [expand(constant(1, base.dtype), (base * exponent).shape), base, exponent]
    return loop_while(constant(True), state, list(map(type_of, state)), step)[0]


def _any(x: Wire) -> Wire:
    return reduce("ReduceSum", cast(cast(x, BOOL), INT64), range(x.ndim)) > 0


def _magnitude(x: Wire) -> Wire:
    """Unsigned, so that the lowest integer has one."""
    return cast(abs(x), f"uint{_bits(x)}")


def _unsigned_gcd(a: Wire, b: Wire) -> Wire:
    def step(a: Wire, b: Wire) -> list[Wire]:
        rest = remainder(a, b)
        return [_any(rest), select(equal(b, 0), a, b), rest]

    shape = (a * b).shape
    state = [expand(_magnitude(a), shape), expand(_magnitude(b), shape)]
    return loop_while(constant(True), state, list(map(type_of, state)), step)[0]


def gcd(a: Wire, b: Wire) -> Wire:
    return cast(_unsigned_gcd(a, b), a.dtype)


def lcm(a: Wire, b: Wire) -> Wire:
    return cast(_magnitude(a) / _safe_divisor(_unsigned_gcd(a, b)) * _magnitude(b), a.dtype)


def invert(x: Wire) -> Wire:
    if x.dtype == BOOL:
        return ~x
    if current().opset >= _FIRST_BITWISE:
        return apply("BitwiseNot", x)
    return (-1 if x.dtype.kind == "i" else iinfo(x.dtype).max) - x


def _shift(x: Wire, count: Wire, direction: str) -> Wire:
    """BitShift takes only unsigned integers, and counts below their width."""
    wide = cast(count, UINT64)
    safe = apply("Min", wide, _bits(x) - 1)
    shifted = cast(apply("BitShift", cast(x, UINT64), safe, direction=direction), x.dtype)
    return select(wide < _bits(x), shifted, 0)


def left_shift(x: Wire, count: Wire) -> Wire:
    return _shift(x, count, "LEFT")


def right_shift(x: Wire, count: Wire) -> Wire:
    if x.dtype.kind == "u":
        return _shift(x, count, "RIGHT")
    shifted = _shift(select(x < 0, invert(x), x), count, "RIGHT")
    return select(x < 0, invert(shifted), shifted)


def bitwise_count(x: Wire) -> Wire:
    bits = cast(_magnitude(x), UINT64)

    def add_bit(trip: Wire, total: Wire) -> Wire:
        shifted = apply("BitShift", bits, cast(trip, UINT64), direction="RIGHT")
        return total + apply("Mod", shifted, 2)

    return cast(loop_for(_bits(x), bits * 0, add_bit), "uint8")
