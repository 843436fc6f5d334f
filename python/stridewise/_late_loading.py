"""The package's `__getattr__` and `__dir__`, which load submodules and `_late_names`."""

import importlib
from typing import Any

import numpy as np

import stridewise as sw

from ._interop.function_handover import publish

_SUBMODULES = ("lib", "linalg", "random")
# It needs an extra, and a star import of it would hide the package of that name.
_OPTIONAL = "onnx"
# A decorator is used while the user's module is imported, which should not wait for all the rest.
_LOADED_ALONE = {"jit": "stridewise._jit.decorator"}


def _load_late_names() -> None:
    names = dict(vars(importlib.import_module("stridewise._late_names")))
    publish(names)
    for name, value in names.items():
        if not name.startswith("_"):
            vars(sw).setdefault(name, value)


def list_names() -> list[str]:
    _load_late_names()
    return sorted({*vars(sw), *_SUBMODULES})


def find_name(name: str) -> Any:
    if name in (*_SUBMODULES, _OPTIONAL):
        return importlib.import_module(f"stridewise.{name}")
    if name in _LOADED_ALONE:
        return vars(sw).setdefault(name, vars(importlib.import_module(_LOADED_ALONE[name]))[name])
    if name == "__all__":
        return [each for each in list_names() if not each.startswith("_") and each != _OPTIONAL]
    is_public = not name.startswith("_")
    if is_public:
        _load_late_names()
    if name in vars(sw):
        return vars(sw)[name]
    hint = ": see docs/numpy-compatibility.md for what it leaves out of NumPy"
    raise AttributeError(
        f"module 'stridewise' has no attribute {name!r}{hint * (is_public and name in np.__all__)}"
    )
