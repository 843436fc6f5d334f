"""Our ufuncs and operators, given an object that NumPy's would leave the work to.

Such an object is first offered our arrays, so that a wrapper like xarray's can keep them. If it
declines, NumPy makes the call on views of the same memory.
"""

import datetime
import numbers
import operator
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from .. import _engine
from .._core.foreign import has_own_ufuncs, is_dask_array, needs_numpys_arrays
from .numpy_dispatch import as_ours, lent, overrides, retry, run_in_numpy

#: A tuple that holds the result of a call that was handed over, or None if the call is ours.
Answer: TypeAlias = tuple[Any] | None

#: The names in `operator` that differ from those of the ufuncs.
_OPERATORS = {
    "subtract": "sub",
    "multiply": "mul",
    "divide": "truediv",
    "floor_divide": "floordiv",
    "remainder": "mod",
    "power": "pow",
    "left_shift": "lshift",
    "right_shift": "rshift",
    "bitwise_and": "and",
    "bitwise_or": "or",
    "bitwise_xor": "xor",
    "less": "lt",
    "less_equal": "le",
    "equal": "eq",
    "not_equal": "ne",
    "greater": "gt",
    "greater_equal": "ge",
}
_MIRRORED = {"lt": "gt", "le": "ge", "eq": "eq", "ne": "ne", "gt": "lt", "ge": "le"}


def in_turn(objects: Iterable[Any]) -> list[Any]:
    """One object of each class: from left to right, but subclasses before their bases."""
    found: list[Any] = []
    for each in objects:
        if type(each) not in map(type, found):
            places = (i for i, other in enumerate(found) if isinstance(each, type(other)))
            found.insert(next(places, len(found)), each)
    return found


def _refusal(name: str, operands: Iterable[Any]) -> TypeError:
    names = ", ".join(type(each).__name__ for each in operands)
    return TypeError(f"{name} is not supported by the __array_ufunc__ of {names}")


def _is_opaque(operand: Any) -> bool:
    """Whether it is an array that, like a sparse one, does not offer its elements."""
    return hasattr(type(operand), "__array_priority__") and not hasattr(operand, "__array__")


def offer_method(ours: Any, method: str, inputs: tuple[Any, ...], **options: Any) -> Answer:
    """Offers a call of a ufunc, or of one of its methods, to the operands."""
    out = options.pop("out", None)
    outs = out if isinstance(out, tuple) else (out,)
    operands = (*inputs, *outs, options.get("where"))
    if _engine.are_plain(operands):
        return None
    operands = tuple(each for each in operands if not is_dask_array(each))
    theirs = getattr(np._core.umath, ours.__name__, None)  # type: ignore[attr-defined]
    if not isinstance(theirs, np.ufunc):
        return None
    if any(each is not None for each in outs):
        options["out"] = out if out is ... else outs
    takers = in_turn(each for each in operands if overrides(each, "__array_ufunc__"))
    if refusing := [each for each in takers if type(each).__array_ufunc__ is None]:
        raise _refusal(ours.__name__, refusing)
    subclasses: list[Any] = [each for each in takers if isinstance(each, _engine.Array)]
    needs_views = any(map(needs_numpys_arrays, operands))
    for taker in subclasses if needs_views else takers:
        # Other libraries know NumPy's ufuncs, and a class that was written for us knows ours.
        for ufunc in (ours,) if isinstance(taker, _engine.Array) else (theirs, ours):
            result = taker.__array_ufunc__(ufunc, method, *inputs, **options)
            if result is not NotImplemented:
                return (result,)
    has_arrays = any(isinstance(each, _engine.Array) for each in operands)
    if not subclasses and (needs_views or (takers and has_arrays)):
        return (run_in_numpy(getattr(theirs, method), inputs, options),)
    if takers:
        raise _refusal(ours.__name__, takers)
    if all(_is_opaque(each) or np.isscalar(each) for each in inputs) and any(
        map(_is_opaque, inputs)
    ):
        # NumPy takes it for one element, and so calls its operator or its method of this name.
        return (run_in_numpy(getattr(theirs, method), inputs, options),)
    return None


def offer_ufunc(ours: Any, arguments: tuple[Any, ...], options: dict[str, Any]) -> Answer:
    """The handler of a call of a ufunc, or of a function that is one in NumPy."""
    count = getattr(ours, "nin", 2)
    if len(arguments) < count or (arguments[count:] and "out" in options):
        return None  # The call itself says what is wrong.
    given = arguments[count:]
    outs = {"out": (*given, None)[: max(len(given), getattr(ours, "nout", 1))]} if given else {}
    return offer_method(ours, "__call__", arguments[:count], **options, **outs)


def retry_ufunc(ours: Any, error: Exception, arguments: Any, options: Any) -> Answer:
    """The `_retry` of a ufunc."""
    theirs = getattr(np._core.umath, ours.__name__, None)  # type: ignore[attr-defined]
    return retry(theirs, error, arguments, options) if isinstance(theirs, np.ufunc) else None


def _outranks(other: Any, a: Any) -> bool:
    """The rule for classes from before `__array_ufunc__`, such as sparse arrays and tensors."""
    priority = getattr(other, "__array_priority__", None)
    if not isinstance(priority, int | float) or hasattr(type(other), "__array_ufunc__"):
        return False
    # NumPy's own arrays have 0 where ours have 1, and its scalars give way to everything.
    own = a.__array_priority__
    return isinstance(a, np.generic) or bool(priority > (0 if own == 1 else own))


def _operator(name: str) -> Any:
    return divmod if name == "divmod" else getattr(operator, f"__{name}__")


def _takes_python_numbers(other: Any) -> bool:
    """Whether it is a duration, or a number without a dtype, such as a `Fraction`."""
    is_read = isinstance(other, int | float | complex) or hasattr(other, "dtype")
    return isinstance(other, datetime.timedelta | numbers.Number) and not is_read


def _then_lent(a: Any) -> Iterable[Any]:
    yield a
    yield lent(a)


def _offer_to_method(other: Any, name: str, operands: Iterable[Any]) -> Answer:
    for operand in operands if hasattr(type(other), f"__{name}__") else ():
        if (result := getattr(other, f"__{name}__")(operand)) is not NotImplemented:
            return (as_ours(result),)
    return None


def offer_operator(ours: Any, operands: tuple[Any, ...], out: Any) -> Answer:
    """The handler of the operator that stands for a ufunc. In place, `out` is the left operand."""
    if _engine.are_plain(operands):
        return None
    if len(operands) == 1:
        return offer_method(ours, "__call__", operands)
    left, right = operands
    name = _OPERATORS.get(ours.__name__, ours.__name__)
    a, other = (left, right) if isinstance(left, _engine.Array) else (right, left)
    if out is None and getattr(type(other), "__array_ufunc__", True) is None:
        return (NotImplemented,)
    if out is not None and is_dask_array(other):
        # Dask cannot write to an array, and a lazy result would leave this one as it was.
        return (_operator(f"i{name}")(a, _engine.to_array(other, None)),)
    if _outranks(other, a):
        # Tensors refuse arrays, and so leave the work to us after all.
        if other is left:
            return _offer_to_method(other, name, [lent(a)])
        return _offer_to_method(other, _MIRRORED.get(name, f"r{name}"), _then_lent(a))
    if isinstance(other, np.ndarray) and not has_own_ufuncs(other) and needs_numpys_arrays(other):
        # A masked array or a matrix has operators that mean more than the ufunc.
        return (run_in_numpy(_operator(name if out is None else f"i{name}"), operands, {}),)
    if isinstance(a, np.generic) and _takes_python_numbers(other):
        return (_operator(name)(*(a.item() if each is a else each for each in operands)),)
    if _takes_python_numbers(other):
        return (run_in_numpy(_operator(name if out is None else f"i{name}"), operands, {}),)
    if is_dask_array(other):
        return (NotImplemented,)
    return offer_method(ours, "__call__", operands, out=out)
