"""The functions, classes and constants that give the same at every call, and have no effects."""

from __future__ import annotations

import builtins
from collections.abc import Callable
from types import FunctionType, ModuleType
from typing import Any

from .._meta.array import MetaArray
from .._numpy_interop import is_numpy_scalar
from .._scalars import generic
from .._symbolic import Symbolic
from .._unrepeatable import refuse_in_plan
from .bytecode import REFUSED_ATTRIBUTES

_PURE_MODULES = ("math", "cmath", "operator", "_operator", "itertools")
_PURE_NAMES = {
    "builtins": (
        *("abs", "all", "any", "bool", "complex", "dict", "divmod", "enumerate", "filter", "float"),
        *("frozenset", "int", "iter", "len", "list", "map", "max", "min", "next", "pow", "range"),
        *("reversed", "round", "set", "slice", "sorted", "str", "sum", "tuple", "zip"),
        *("chr", "format", "ord", "repr"),
    ),
    "functools": ("partial",),
    "_functools": ("reduce",),
    "numpy": ("dtype", "errstate", "finfo", "iinfo"),
    "typing": ("Any", "Optional", "Union", "cast"),
}
#: These parts of the package read or change files, settings or the state of a generator.
_STATEFUL_MODULES = ("_files", "_npy", "_printing", "_runtime", "random")
_STATEFUL_NAMES = ("geterr", "geterrcall", "seterr", "seterrcall")


def _asking_about_types(function: Callable[..., Any]) -> Callable[..., Any]:
    def ask(given: Any, *rest: Any) -> Any:
        is_unlike = isinstance(given, Symbolic) and type(given) is not MetaArray
        if is_unlike or any(type(name) is str and name in REFUSED_ATTRIBUTES for name in rest):
            refuse_in_plan(f"asks {function.__name__}() what a trace cannot answer")
        return function(given, *rest)

    return ask


#: The other built-in functions that a trace may call. `print` only does so then.
TRACED_BUILTINS = {
    "print": builtins.print,
    **{each.__name__: _asking_about_types(each) for each in (getattr, hasattr, isinstance)},
}


def _module_of(value: Any) -> str:
    if isinstance(value, ModuleType):
        return value.__name__
    if isinstance(value, FunctionType):  # Its `__module__` may be that of a function that it wraps.
        return str(value.__globals__.get("__name__"))
    return str(getattr(value, "__module__", None) or type(value).__module__)


def is_in_package(value: Any) -> bool:
    return _module_of(value).partition(".")[0] == "stridewise"


def _is_pure_class(cls: type) -> bool:
    """A scalar type, an exception, or a named tuple that has no methods of its own."""
    if ("numpy", "generic") in [(base.__module__, base.__name__) for base in cls.__mro__]:
        return True
    members = (each for base in cls.__mro__ for each in vars(base).items())
    if any(not name.startswith("_") and not hasattr(member, "__get__") for name, member in members):
        return False  # A class variable may change.
    if cls.__bases__ == (tuple,) and hasattr(cls, "_fields"):
        added = [member for name, member in vars(cls).items() if not name.startswith("_")]
        return not any(callable(member) or isinstance(member, property) for member in added)
    return issubclass(cls, BaseException)


def _is_fixed_bound(bound: Any) -> bool:
    return bound is None or isinstance(bound, int | generic) or is_numpy_scalar(bound)


def is_pure(value: Any) -> bool:
    """For a module, whether a function may pass it around."""
    if type(value) is slice:
        return all(map(_is_fixed_bound, (value.start, value.stop, value.step)))
    if value is Ellipsis or type(value) is range or is_numpy_scalar(value):
        return True
    if not callable(value) and not isinstance(value, ModuleType):
        return False
    owner = getattr(value, "__self__", None)
    if not (owner is None or isinstance(owner, ModuleType) or is_pure(owner)):
        return False
    module, name = _module_of(value), getattr(value, "__name__", None)
    if is_in_package(value):
        part = module.partition(".")[2].partition(".")[0]
        return part not in _STATEFUL_MODULES and name not in _STATEFUL_NAMES
    if name in _PURE_NAMES.get(module, ()) or (name is not None and module in _PURE_MODULES):
        return True
    if isinstance(value, type):
        return _is_pure_class(value)
    return (type(value).__module__, type(value).__name__) == ("numpy", "ufunc")
