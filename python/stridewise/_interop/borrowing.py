"""NumPy's public names that Stridewise does not define, under ours. They are made at first use.

A function runs on NumPy views of our arrays, and its numeric results become ours. A submodule is
one of ours that borrows all its names. Classes, ufuncs and constants are NumPy's very objects,
but for the classes that take a seed.
"""

import functools
import inspect
import sys
from collections.abc import Callable
from importlib import import_module
from types import ModuleType
from typing import Any

import numpy as np

from .._core.shortcut import make_wrapper
from .numpy_dispatch import run_in_numpy
from .seeded_classes import taking_our_seeds

#: The full names of all that has been borrowed so far.
NAMES: set[str] = set()


def _original(module: str) -> ModuleType:
    """NumPy's module for one of ours. `emath` has another name, and so cannot be imported."""
    parent, _, name = module.rpartition(".")
    if not parent:
        return np
    above = _original(parent)
    found = vars(above).get(name)
    return found if isinstance(found, ModuleType) else import_module(f"{above.__name__}.{name}")


def public_names(module: str) -> list[str]:
    """Those of NumPy's module for one of ours."""
    theirs = _original(module)
    return [name for name in getattr(theirs, "__all__", dir(theirs)) if not name.startswith("_")]


def is_borrowed(value: object) -> bool:
    """Whether it is a function or a method that only calls NumPy's."""
    return inspect.isroutine(value) and hasattr(value, "_borrowed")


def _function(theirs: Callable[..., Any], module: str, name: str) -> Callable[..., Any]:
    # `numpy.ma` knows the absence of a mask by the identity of this scalar.
    keeps_false = module.startswith("stridewise.ma")

    @functools.wraps(theirs, assigned=("__doc__",), updated=())
    def call(*arguments: Any, **options: Any) -> Any:
        result = run_in_numpy(theirs, arguments, options)
        return np.False_ if keeps_false and isinstance(result, np.bool) and not result else result

    call.__module__, call.__name__, call.__qualname__ = module, name, name
    vars(call)["_borrowed"] = True
    # What NumPy writes in C does not become a method where it is the attribute of a class.
    return call if hasattr(type(theirs), "__get__") else make_wrapper(call, None, 0, False)


def _is_submodule(theirs: ModuleType, name: str) -> bool:
    """It does not import one, as a star import would ask for them all."""
    if name in vars(theirs):
        value = vars(theirs)[name]
        return isinstance(value, ModuleType) and value.__name__.startswith("numpy.")
    from importlib.util import find_spec

    is_listed = name in getattr(theirs, "__all__", ()) and hasattr(theirs, "__path__")
    return is_listed and find_spec(f"{theirs.__name__}.{name}") is not None


def borrow(module: str, name: str) -> Any:
    """The `__getattr__` of one of our public modules."""
    if name == "__all__":
        own = (each for each, value in vars(sys.modules[module]).items() if callable(value))
        return sorted({*public_names(module), *(each for each in own if each[0] != "_")})
    missing = AttributeError(f"module {module!r} has no attribute {name!r}")
    if name.startswith("_"):
        raise missing
    theirs = _original(module)
    value: Any
    if _is_submodule(theirs, name):
        value = sys.modules.setdefault(f"{module}.{name}", fill(ModuleType(f"{module}.{name}")))
    # Asking NumPy itself for one of its former names would warn.
    elif name in dir(np) if theirs is np else hasattr(theirs, name):
        value = getattr(theirs, name)
        if inspect.isroutine(value) or hasattr(type(value), "_implementation"):
            value = _function(value, module, name)
        elif module == "stridewise.random":
            value = taking_our_seeds(value)
    else:
        raise missing
    NAMES.add(f"{module}.{name}")
    return vars(sys.modules[module]).setdefault(name, value)


def borrow_rest(namespace: dict[str, Any]) -> None:
    """Gives a module of ours those names of NumPy's that it does not define."""
    module = namespace["__name__"]
    namespace["__getattr__"] = functools.partial(borrow, module)
    namespace["__dir__"] = lambda: sorted({*namespace, *public_names(module)})


def fill(module: ModuleType) -> ModuleType:
    """Makes an empty module stand for NumPy's of the same name, which it does not yet import."""
    NAMES.add(module.__name__)
    borrow_rest(vars(module))
    module.__path__ = []
    module.__doc__ = f"NumPy's `{module.__name__.partition('.')[2]}`, for Stridewise's arrays."
    return module
