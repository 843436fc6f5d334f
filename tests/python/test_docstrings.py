"""Every public function has an example, and every example holds."""

import doctest
import importlib
import importlib.util
import inspect
import pkgutil

import pytest

import stridewise as sw
from stridewise._interop.borrowing import is_borrowed

MODULES = ["stridewise"] + [
    module.name
    for module in pkgutil.walk_packages(sw.__path__, "stridewise.")
    if not module.name.endswith(("__main__", "_engine"))
    # This one is only ever imported by Numba.
    and (module.name != "stridewise._interop.numba" or importlib.util.find_spec("numba"))
]


def is_ours(value):
    # A type variable names our module, but has the docstring of its class.
    is_variable = type(value).__module__ == "typing"
    is_foreign = is_variable or is_borrowed(value)
    return not is_foreign and (getattr(value, "__module__", None) or "").startswith("stridewise")


def documented_objects():
    """Each function, class, method and ufunc of the package, once."""
    found = {}
    for name in MODULES:
        module = importlib.import_module(name)
        found[id(module)] = name, module
        for value in filter(is_ours, vars(module).values()):
            members = vars(value).items() if inspect.isclass(value) else ()
            prefix = getattr(value, "__name__", type(value).__name__)
            found.setdefault(id(value), (f"{value.__module__}.{prefix}", value))
            for member_name, member in members:
                found.setdefault(id(member), (f"{prefix}.{member_name}", member))
    return {
        name: value.__doc__
        for name, value in found.values()
        if isinstance(value.__doc__, str) and ">>> " in value.__doc__ and "__doc__" not in name
    }


@pytest.mark.parametrize(("name", "text"), documented_objects().items(), ids=documented_objects())
def test_example_holds(name, text):
    example = doctest.DocTestParser().get_doctest(text, {"sw": sw}, name, None, 0)
    assert doctest.DocTestRunner().run(example).failed == 0


@pytest.mark.parametrize("name", [name for name in MODULES if "._" not in name])
def test_public_functions_have_examples(name):
    lacking = [
        function_name
        for function_name, value in inspect.getmembers(importlib.import_module(name))
        if not function_name.startswith("_")
        and (inspect.isfunction(inspect.unwrap(value)) or isinstance(value, sw.ufunc))
        and is_ours(value)
        and ">>> " not in (value.__doc__ or "")
    ]
    assert lacking == []
