"""One ufunc for each row of the engine's table, under each of its names."""

from .. import _engine
from .ufunc import ufunc

_ALIASES = {
    "abs": "absolute",
    "acos": "arccos",
    "acosh": "arccosh",
    "asin": "arcsin",
    "asinh": "arcsinh",
    "atan": "arctan",
    "atan2": "arctan2",
    "atanh": "arctanh",
    "bitwise_invert": "invert",
    "bitwise_left_shift": "left_shift",
    "bitwise_not": "invert",
    "bitwise_right_shift": "right_shift",
    "conj": "conjugate",
    "degrees": "rad2deg",
    "mod": "remainder",
    "pow": "power",
    "radians": "deg2rad",
    "true_divide": "divide",
}
# NumPy gives these signatures of their own, so functions wrap them.
_WRAPPED = ("clip", "where")

BY_NAME: dict[str, ufunc] = {}
for _row in _engine.operations():
    BY_NAME[_row[0]] = ufunc(_row[0])
    BY_NAME[_row[0]]._describe(_row)

_public = {name: each for name, each in BY_NAME.items() if name not in _WRAPPED}
_public |= {alias: BY_NAME[name] for alias, name in _ALIASES.items()}
globals().update(_public)
__all__ = sorted(_public)
