"""Calls of NumPy's functions and of Stridewise's, from a traced function."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np

from .._core.array import ndarray
from .._core.dtypes import ALL
from .._graph.tensor_array import TensorArray
from .._interop.numpy_dispatch import _counterpart as counterpart
from .._meta.array import MetaArray
from .._meta.dispatch import as_array
from ..exceptions import NoDataError
from .numbers import weakened
from .operators import as_operand, holds, is_traced
from .sequences import Opaque, as_run, has_run, numbers_of

_Function = Callable[..., Any]
#: The fewest axes that each function gives the items, and the axis along which it joins them.
_JOINING = {"vstack": (2, 0), "hstack": (1, 1), "concatenate": (0, 0), "concat": (0, 0)}


def _joined(name: str, items: list[Any], *arguments: Any, **options: Any) -> Any:
    """The items of a list with a traced length may differ in theirs, so they are not stacked."""
    run = as_run(items)
    ndim, (least, axis) = run.item.leaf.value.ndim, _JOINING[name]
    if not least:
        axis = arguments[0] if arguments else options.pop("axis", 0)
    if options or len(arguments) > 1 or axis is None:
        raise NoDataError(f"{name}() of a list with a traced length takes only a number as axis")
    if ndim < least:
        return run.stacked().reshape(-1, 1) if least - ndim == 2 else run.stacked()
    source: TensorArray = run.item.collect([run])
    return source.concat(min(axis, ndim - 1) if least else axis)


def _call_ours(function: _Function, /, *arguments: Any, **options: Any) -> Any:
    name = getattr(function, "__name__", "")
    if name in _JOINING and arguments and has_run(arguments[0]):
        return _joined(name, *arguments, **options)
    operands = list(map(as_operand, arguments))
    if name == "stack" and has_run(arguments[0]):
        axis = operands[1] if len(operands) > 1 else options.pop("axis", 0)
        return np.moveaxis(operands[0], 0, axis).astype(options.get("dtype") or operands[0].dtype)
    return function(*operands, **{key: as_operand(value) for key, value in options.items()})


def _call_numpys(function: _Function, /, *arguments: Any, **options: Any) -> Any:
    """A new array becomes one of ours, which can go on to store traced values."""
    result = function(*arguments, **options)
    if type(result) is not np.ndarray or result.dtype not in ALL or not result.flags.writeable:
        return result
    owner = result if result.base is None else result.base
    if type(owner) is not np.ndarray or not owner.flags.owndata:
        return result
    for given in (getattr(function, "__self__", None), *arguments, *options.values()):
        if hasattr(given, "__array__") and not isinstance(given, type):
            is_array = isinstance(given, np.ndarray | np.generic | ndarray)
            if not is_array or np.may_share_memory(np.asarray(given), result):
                return result
    return as_array(result).copy("K")


def for_ours(function: _Function, arguments: Any) -> tuple[Any, ...]:
    """What to call in place of one of Stridewise's functions or methods, and what it gets first."""
    method = getattr(function, "__func__", None)
    if method in (MetaArray.tolist, MetaArray.item) and not arguments:
        return numbers_of if method is MetaArray.tolist else weakened, function.__self__  # type: ignore[attr-defined]
    return (_call_ours, function) if holds(Opaque, arguments) else (function,)


def for_numpys(function: _Function, arguments: Any) -> tuple[Any, ...]:
    """The same for NumPy's. Those that make an array from lengths have no protocol to ask us by."""
    owner = getattr(function, "__self__", None)
    if not is_traced(arguments):
        return _call_numpys, function
    if type(owner) is np.ndarray:
        return _call_ours, getattr(as_array(owner), function.__name__, function)
    has_names = not isinstance(owner, np.ufunc) and hasattr(function, "__name__")
    # Before NumPy 2.2, a ufunc knows no module.
    has_home = isinstance(function, np.ufunc) or getattr(function, "__module__", None)
    ours = counterpart(function) if has_names and has_home else None
    return _call_ours, ours or function
