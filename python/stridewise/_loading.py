"""Fills the package's namespace, in parts. Until then, neither NumPy nor the engine is loaded."""

import sys
from importlib import import_module

_PACKAGE = vars(sys.modules["stridewise"])
_SUBMODULES = ("exceptions", "fft", "lib", "linalg", "random")
# It needs an extra, and a star import of it would hide the package of that name.
_OPTIONAL = "onnx"
# A decorator is used while the user's module is imported, which should not wait for all the rest.
_LOADED_ALONE = {
    "jit": "._jit.decorator",
    "accelerate": "._jit.launcher.importing",
    "load_ipython_extension": "._jit.launcher.notebook",
}
_loaded: set[str] = set()


def _load(module: str) -> None:
    """Adds the public names of one of the package's modules to the package."""
    if module in _loaded:
        return
    source = vars(import_module(module, "stridewise"))
    from ._interop.function_handover import publish

    public = (name for name in source if not name.startswith("_") or name.startswith("__array_"))
    names = {name: source[name] for name in source.get("__all__", public)}
    publish(names)
    for name, value in names.items():
        _PACKAGE.setdefault(name, value)
    _loaded.add(module)


def is_being_run() -> bool:
    """Whether `python -m stridewise` is starting, whose program may never need NumPy."""
    return sys.argv[:1] == ["-m"] and sys.orig_argv[-len(sys.argv)].endswith("stridewise")


def load_namespace() -> None:
    """Connects the engine, and adds the commonest names. No array can be made before it."""
    _load("._namespace")


def list_names() -> list[str]:
    """The package's `__dir__`."""
    load_namespace()
    _load("._late_names")
    return sorted({*_PACKAGE, *_SUBMODULES})


def find_name(name: str) -> object:
    """The package's `__getattr__`."""
    if name == "__all__":
        return [each for each in list_names() if not each.startswith("_") and each != _OPTIONAL]
    # `from . import _private` asks here first, also while the namespace is being loaded.
    is_public = not name.startswith("_")
    if is_public or name.startswith("__array_"):
        load_namespace()
    if name in (*_SUBMODULES, _OPTIONAL):
        return import_module(f"stridewise.{name}")
    if is_public and name not in _PACKAGE:
        _load(_LOADED_ALONE.get(name, "._late_names"))
    if name in _PACKAGE:
        return _PACKAGE[name]
    is_numpys = is_public and name in sys.modules["numpy"].__all__
    hint = ": see docs/numpy-compatibility.md for what it leaves out of NumPy"
    raise AttributeError(f"module 'stridewise' has no attribute {name!r}{hint * is_numpys}")
