"""Tells the machine which objects are the functions that it does itself."""

from __future__ import annotations

import builtins
import contextvars
import math
import sys
import warnings
from types import BuiltinFunctionType, FunctionType
from typing import Any

import numpy as np
import numpy.fft

from .._engine import regions
from .substitutes import NAMES, substitutes

_ALIASES = {"bool": "bool_"}
#: With numbers or strings, these neither warn nor call the program's code.
_QUIET = (abs, bool, complex, divmod, float, int, isinstance, max, min, pow, range, round, slice)
_NEVER_RAISE = ("ignore", "warn")


def _is_genuine(function: object) -> bool:
    """A program may have put a function of its own in a library's module."""
    code = getattr(function, "__code__", None)
    return callable(function) and (code is None or "/numpy/" in code.co_filename.replace("\\", "/"))


def _is_python(function: object) -> bool:
    """Such a function takes microseconds even on a few elements, which the engine saves."""
    return isinstance(getattr(function, "__wrapped__", function), FunctionType)


def _find(module: object, path: str) -> Any:
    for name in path.split("."):
        module = vars(module).get(name) if module else None
    return module


def float_modes() -> tuple[int, bool]:
    """The floating-point flags that are not ignored, and whether reporting one may raise."""
    actions = np.geterr()
    modes = actions["divide"], actions["over"], actions["under"], actions["invalid"]
    watched = sum(1 << bit for bit, mode in enumerate(modes) if mode != "ignore")
    has_own_filters = getattr(sys.flags, "context_aware_warnings", False)
    if has_own_filters or not all(mode in _NEVER_RAISE for mode in modes):
        return watched, True
    for action, message, category, module, line in warnings.filters:
        if issubclass(RuntimeWarning, category) and (
            action == "error" or not (message or module or line)
        ):
            return watched, action == "error"
    return watched, False


def connect() -> None:
    package = sys.modules[__name__.partition(".")[0]]
    # Before NumPy 2.3, a whole count was an integer of Python's.
    differing = () if type(np.count_nonzero(())) is np.intp else ("count_nonzero",)
    for number, (name, is_pythons, is_function) in enumerate(regions.list_builtins()):
        if is_pythons:
            module, _, name = name.partition(".")
            function = getattr(math if module == "math" else builtins, name)
            if isinstance(function, type | BuiltinFunctionType) and function.__name__ == name:
                regions.connect_builtin(function, number, False, _is_python(function))
        elif is_function and name not in differing:
            name = _ALIASES.get(name, name)
            last = name.rpartition(".")[2]
            if _is_genuine(function := _find(np, name)) and function.__name__ in (
                last,
                last.rstrip("_"),
            ):
                regions.connect_builtin(function, number, False, _is_python(function))
            if function := _find(package, name):
                regions.connect_builtin(function, number, True, _is_python(function))
    for name in NAMES:
        if _is_genuine(function := _find(np, name)) and name.endswith(function.__name__):
            substitutes.names[function] = name
            regions.connect_substitute(function, substitutes)
    for function in (*_QUIET, *filter(callable, vars(math).values())):
        if function.__module__ in ("math", "builtins"):
            regions.connect_quiet_function(function)
    context = contextvars.Context()
    context.run(np.seterr, divide="ignore")  # Which shows the variable that holds the setting.
    regions.connect_float_modes(float_modes, next(iter(context)), vars(warnings))
