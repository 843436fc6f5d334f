"""Complex arrays, as two real ones, since ONNX Runtime has no kernels for them."""

import math
import operator
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from types import SimpleNamespace
from typing import Any

from ..._core.dtypes import DType, as_dtype
from ..._meta.scope import map_leaves
from .._model import forms
from .._model.choices import equal, is_nan, select, where
from .._model.wire import BOOL, Length, Wire, apply, cast, constant
from . import floats
from .registry import LOWERINGS


def part_dtype(dtype: DType) -> DType:
    return as_dtype(f"float{dtype.itemsize * 4}") if dtype.kind == "c" else dtype


@dataclass(frozen=True)
class Complex:
    real: Wire
    imag: Wire

    @property
    def shape(self) -> tuple[Length, ...]:
        return self.real.shape

    def map(self, function: Callable[[Wire], Wire]) -> "Complex":
        return Complex(function(self.real), function(self.imag))


def as_complex(given: Any, dtype: DType) -> Complex:
    """A wire or a Python number too, with parts for the complex dtype."""
    part = part_dtype(dtype)
    if isinstance(given, Complex):
        return given.map(lambda x: cast(x, part))
    if isinstance(given, Wire):
        return Complex(cast(given, part), forms.full(given.shape, 0, part))
    return Complex(constant(given.real, part), constant(given.imag, part))


def _product(a: Complex, b: Complex, times: Callable[[Wire, Wire], Wire] = operator.mul) -> Complex:
    real = times(a.real, b.real) - times(a.imag, b.imag)
    return Complex(real, times(a.real, b.imag) + times(a.imag, b.real))


def _quotient(a: Complex, b: Complex) -> Complex:
    """Smith's method, which squares nothing and so does not overflow."""
    is_wide = abs(b.real) >= abs(b.imag)
    large, small = where(is_wide, b.real, b.imag), where(is_wide, b.imag, b.real)
    first, second = where(is_wide, a.real, a.imag), where(is_wide, a.imag, a.real)
    is_zero = equal(large, 0) & equal(small, 0)
    ratio = select(is_zero, 0, small / large)
    size = select(is_zero, 0, large + small * ratio)
    imag = (second - first * ratio) / size
    return Complex((first + second * ratio) / size, where(is_wide, imag, -imag))


def _exp(z: Complex) -> Complex:
    size = apply("Exp", z.real)
    imag = where(equal(z.imag, 0), z.imag, size * apply("Sin", z.imag))
    return Complex(size * apply("Cos", z.imag), imag)


def _power(z: Complex, exponent: Complex) -> Complex:
    two = as_complex(2, as_dtype(f"complex{16 * z.real.dtype.itemsize}"))
    if exponent != two:
        raise NotImplementedError("of the powers of complex numbers, only the square exports")
    return _product(z, z)


def _equal(a: Complex, b: Complex) -> Wire:
    return equal(a.real, b.real) & equal(a.imag, b.imag)


FORMULAS: dict[str, Callable[..., Complex | Wire]] = {
    "add": lambda a, b: Complex(a.real + b.real, a.imag + b.imag),
    "subtract": lambda a, b: Complex(a.real - b.real, a.imag - b.imag),
    "multiply": _product,
    "divide": _quotient,
    "square": lambda z: _product(z, z),
    "power": _power,
    "exp": _exp,
    "positive": lambda z: z,
    "negative": lambda z: z.map(operator.neg),
    "conjugate": lambda z: Complex(z.real, -z.imag),
    "absolute": lambda z: floats.hypot(z.real, z.imag),
    "equal": _equal,
    "not_equal": lambda a, b: ~_equal(a, b),
    "isnan": lambda z: is_nan(z.real) | is_nan(z.imag),
    "isfinite": lambda z: (abs(z.real) < math.inf) & (abs(z.imag) < math.inf),
    "where": lambda c, a, b: Complex(where(c, a.real, b.real), where(c, a.imag, b.imag)),
}


def compute(name: str, operands: Sequence[Any], loop: Sequence[DType]) -> Complex | Wire:
    if name not in FORMULAS:
        raise NotImplementedError(f"no operators of ONNX compute {name} of complex numbers")
    pairs = zip(operands, loop, strict=True)
    return FORMULAS[name](
        *(as_complex(x, t) if t.kind == "c" else converted(x, t) for x, t in pairs)
    )


def converted(given: Any, dtype: DType) -> Any:
    if dtype.kind == "c":
        return as_complex(given, dtype)
    if isinstance(given, Complex) and dtype == BOOL:
        return cast(given.real, BOOL) | cast(given.imag, BOOL)
    return forms.as_array(given.real if isinstance(given, Complex) else given, dtype)


#: These are linear, so each part goes through alone. For each, the arguments that are data.
_LINEAR = {
    **dict.fromkeys(["get_item", "transpose", "reshape", "squeeze", "expand_dims"], (0,)),
    **dict.fromkeys(["broadcast_to", "diagonal", "windows", "nn.index_select"], (0,)),
    **dict.fromkeys(["joining.concatenate", "joining.stack", "joining.repeat"], (0,)),
    **dict.fromkeys(["joining.repeat_each", "reductions.mean"], (0,)),
    **{"empty": (), "zeros": (), "set_item": (0, 2), "pad": (0, 3)},
    **{"reductions.reduce": (1, 5), "reductions.accumulate": (1,)},
}


def lower(op: str, arguments: Sequence[Any], result: Any) -> Complex | Wire:
    """A primitive that takes or gives complex numbers."""
    dtype = result.dtype

    def on_parts(*given: Any) -> Wire:
        function, with_result = LOWERINGS[op]
        part = SimpleNamespace(dtype=part_dtype(dtype), shape=result.shape, ndim=result.ndim)
        return function(*given, **({"result": part} if with_result else {}))  # type: ignore[no-any-return]

    if op in ("real", "imag"):
        return getattr(arguments[0], op)  # type: ignore[no-any-return]
    if op in ("astype", "to_array"):
        return converted(arguments[0], dtype)  # type: ignore[no-any-return]
    if op == "linalg.matmul":
        return _product(as_complex(arguments[0], dtype), as_complex(arguments[1], dtype), on_parts)
    is_sum = getattr(arguments[0], "__name__", "add") == "add"
    if op not in _LINEAR or not is_sum or dtype.kind != "c":
        raise NotImplementedError("it does not export for complex numbers")

    def part_of(name: str, position: int, given: Any) -> Any:
        if position in _LINEAR[op] and given is not None:
            return map_leaves(lambda x: getattr(as_complex(x, dtype), name), given)
        return part_dtype(given) if isinstance(given, type(dtype)) else given

    parts = ([part_of(n, *each) for each in enumerate(arguments)] for n in ("real", "imag"))
    return Complex(*(on_parts(*each) for each in parts))
