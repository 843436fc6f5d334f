"""Stand-ins for Python numbers, which have no dtype of their own."""

from __future__ import annotations

import operator
from collections.abc import Callable
from typing import Any

from .._core.symbolic import Weak
from .._core.ufuncs import BY_NAME
from ..exceptions import NoDataError

PLAIN_NUMBERS = (bool, int, float, complex)
USE_CONTROL_FLOW = "to branch or loop on it, use sw.cond, sw.while_loop or sw.where"
_KEEP_BOOLS = ("bitwise_and", "bitwise_or", "bitwise_xor")
_RELATIONS: dict[str, tuple[str, Callable[[Any, Any], Any]]] = {
    "equal": ("==", operator.eq),
    "not_equal": ("!=", operator.ne),
    "less": ("<", operator.lt),
    "less_equal": ("<=", operator.le),
}


def is_weak(operand: object) -> bool:
    return type(operand) in PLAIN_NUMBERS or isinstance(operand, WeakNumber)


def _is_bool(number: Any) -> bool:
    return type(number._example() if isinstance(number, Weak) else number) is bool


def operate(name: str, *operands: Any) -> Any:
    """An operator through its ufunc. As in Python, what only weak numbers make is weak."""
    if not all(is_weak(each) or hasattr(each, "dtype") for each in operands):
        return NotImplemented
    if name not in _KEEP_BOOLS and all(is_weak(each) and _is_bool(each) for each in operands):
        operands = (operate("add", operands[0], 0), *operands[1:])  # Python counts them as ints.
    result: Any = BY_NAME[name](*operands)
    return result._weakened() if all(map(is_weak, operands)) and name != "divmod" else result


def _operators(name: str) -> tuple[Callable[[Any, Any], Any], Callable[[Any, Any], Any]]:
    return lambda a, b: operate(name, a, b), lambda a, b: operate(name, b, a)


class WeakNumber(Weak):
    """A number whose value is unknown and which, like Python's, adapts to an array's dtype."""

    __slots__ = ()

    __add__, __radd__ = _operators("add")
    __sub__, __rsub__ = _operators("subtract")
    __mul__, __rmul__ = _operators("multiply")
    __truediv__, __rtruediv__ = _operators("divide")
    __floordiv__, __rfloordiv__ = _operators("floor_divide")
    __mod__, __rmod__ = _operators("remainder")
    __pow__, __rpow__ = _operators("power")
    __lshift__, __rlshift__ = _operators("left_shift")
    __rshift__, __rrshift__ = _operators("right_shift")
    __and__, __rand__ = _operators("bitwise_and")
    __or__, __ror__ = _operators("bitwise_or")
    __xor__, __rxor__ = _operators("bitwise_xor")

    def __neg__(self) -> Any:
        return operate("negative", self)

    def __pos__(self) -> Any:
        return self

    def __abs__(self) -> Any:
        return operate("absolute", self)

    def __invert__(self) -> Any:
        return operate("invert", self)


class SymbolicNumber(WeakNumber):
    """One that follows from the lengths of axes alone."""

    __slots__ = ()
    __array_ufunc__ = None

    def _refuse(self, *arguments: Any, **options: Any) -> Any:
        raise NoDataError(
            "a symbolic length has no value until the sizes are known: Stridewise's functions and "
            "operators take it, but not int(), range(), math or NumPy"
        )

    __array__ = __index__ = __int__ = __float__ = _refuse


class Condition(SymbolicNumber):
    """A comparison of lengths that holds for some sizes only. `sw.cond` and ufuncs take it."""

    __slots__ = ("left", "relation", "right")

    def __init__(self, relation: str, left: Any, right: Any) -> None:
        self.relation, self.left, self.right = relation, left, right

    def _example(self) -> complex:
        return True

    @property
    def compare(self) -> Callable[[Any, Any], Any]:
        """Its relation, as a function."""
        return _RELATIONS[self.relation][1]

    def __repr__(self) -> str:
        return f"{self.left} {_RELATIONS[self.relation][0]} {self.right}"
