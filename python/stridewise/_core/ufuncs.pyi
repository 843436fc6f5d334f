# The names that ufuncs.py makes from the engine's table.
from typing import Any

from .array import ndarray
from .ufunc import ufunc as _ufunc

class _pair_ufunc(_ufunc):
    def __call__(  # type: ignore[override]
        self,
        *operands: Any,
        out: Any = None,
        where: Any = True,
        dtype: Any = None,
        casting: str = "same_kind",
        order: str | None = "K",
        subok: bool = True,
    ) -> tuple[ndarray, ndarray]: ...

BY_NAME: dict[str, _ufunc]

# The rest is written by tools/write_stubs.py.
abs: _ufunc
absolute: _ufunc
acos: _ufunc
acosh: _ufunc
add: _ufunc
arccos: _ufunc
arccosh: _ufunc
arcsin: _ufunc
arcsinh: _ufunc
arctan: _ufunc
arctan2: _ufunc
arctanh: _ufunc
asin: _ufunc
asinh: _ufunc
atan: _ufunc
atan2: _ufunc
atanh: _ufunc
bitwise_and: _ufunc
bitwise_count: _ufunc
bitwise_invert: _ufunc
bitwise_left_shift: _ufunc
bitwise_not: _ufunc
bitwise_or: _ufunc
bitwise_right_shift: _ufunc
bitwise_xor: _ufunc
cbrt: _ufunc
ceil: _ufunc
conj: _ufunc
conjugate: _ufunc
copysign: _ufunc
cos: _ufunc
cosh: _ufunc
deg2rad: _ufunc
degrees: _ufunc
divide: _ufunc
divmod: _pair_ufunc
equal: _ufunc
exp: _ufunc
exp2: _ufunc
expm1: _ufunc
fabs: _ufunc
float_power: _ufunc
floor: _ufunc
floor_divide: _ufunc
fmax: _ufunc
fmin: _ufunc
fmod: _ufunc
frexp: _pair_ufunc
gcd: _ufunc
greater: _ufunc
greater_equal: _ufunc
heaviside: _ufunc
hypot: _ufunc
invert: _ufunc
isfinite: _ufunc
isinf: _ufunc
isnan: _ufunc
lcm: _ufunc
ldexp: _ufunc
left_shift: _ufunc
less: _ufunc
less_equal: _ufunc
log: _ufunc
log10: _ufunc
log1p: _ufunc
log2: _ufunc
logaddexp: _ufunc
logaddexp2: _ufunc
logical_and: _ufunc
logical_not: _ufunc
logical_or: _ufunc
logical_xor: _ufunc
maximum: _ufunc
minimum: _ufunc
mod: _ufunc
modf: _pair_ufunc
multiply: _ufunc
negative: _ufunc
nextafter: _ufunc
not_equal: _ufunc
positive: _ufunc
pow: _ufunc
power: _ufunc
rad2deg: _ufunc
radians: _ufunc
reciprocal: _ufunc
remainder: _ufunc
right_shift: _ufunc
rint: _ufunc
sign: _ufunc
signbit: _ufunc
sin: _ufunc
sinh: _ufunc
spacing: _ufunc
sqrt: _ufunc
square: _ufunc
subtract: _ufunc
tan: _ufunc
tanh: _ufunc
true_divide: _ufunc
trunc: _ufunc
