"""Fills the package's namespace, in parts. Until then, neither NumPy nor the engine is loaded."""

import sys
from importlib import import_module
from importlib.machinery import ModuleSpec
from types import ModuleType

_PACKAGE = vars(sys.modules["stridewise"])
_SUBMODULES = ("exceptions", "fft", "lib", "linalg", "random")
# It needs an extra.
_OPTIONAL = "onnx"
# A star import of these would hide the packages of the same names.
_NOT_STARRED = (_OPTIONAL, "typing")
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
    from ._interop.borrowing import public_names

    return sorted({*_PACKAGE, *_SUBMODULES, *public_names("stridewise")})


def find_name(name: str) -> object:
    """The package's `__getattr__`."""
    if name == "__all__":
        return [each for each in list_names() if each[0] != "_" and each not in _NOT_STARRED]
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
    if not is_public:
        raise AttributeError(f"module 'stridewise' has no attribute {name!r}")
    from ._interop.borrowing import borrow

    return borrow("stridewise", name)


class _BorrowedModules:
    """Imports NumPy's submodules as ours. It stands last in `sys.meta_path`, behind our own."""

    def find_spec(self, name: str, path: object, target: object = None) -> ModuleSpec | None:
        package, _, inner = name.partition(".")
        if package != "stridewise" or "._" in name:
            return None
        from importlib.util import find_spec

        return find_spec(f"numpy.{inner}") and ModuleSpec(name, self, is_package=True)  # type: ignore[arg-type]

    def create_module(self, spec: ModuleSpec) -> None:
        return None

    def exec_module(self, module: ModuleType) -> None:
        load_namespace()
        from ._interop.borrowing import fill

        fill(module)


def install() -> None:
    sys.meta_path.append(_BorrowedModules())
