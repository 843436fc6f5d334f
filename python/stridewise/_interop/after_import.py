"""Runs a function once another library is imported, without importing that library."""

from __future__ import annotations

import sys
from collections.abc import Callable, Sequence
from importlib.machinery import ModuleSpec
from types import ModuleType
from typing import Any

_waiting: dict[str, Callable[[Any], None]] = {}


class _Loader:
    """Stands in for a module's loader until the module runs."""

    def __init__(self, spec: ModuleSpec) -> None:
        self._spec = spec
        self._loader: Any = spec.loader

    def __getattr__(self, name: str) -> Any:
        return getattr(self._loader, name)

    def exec_module(self, module: ModuleType) -> None:
        module.__loader__ = self._spec.loader = self._loader
        self._loader.exec_module(module)
        _waiting[self._spec.name](module)


class _Finder:
    """Finds nothing itself: it asks the other finders, and only for the modules in `_waiting`."""

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in _waiting:
            return None
        for finder in sys.meta_path[sys.meta_path.index(self) + 1 :]:
            spec = finder.find_spec(name, path, target) if hasattr(finder, "find_spec") else None
            if spec is not None:
                if hasattr(spec.loader, "exec_module"):
                    spec.loader = _Loader(spec)  # type: ignore[assignment]
                return spec
        return None


_FINDER = _Finder()


def after_import(name: str, function: Callable[[Any], None]) -> None:
    """Call `function` with the module `name`: now if it is there, and else when it comes."""
    if sys.modules.get(name) is not None:
        # This waits if another thread is still running the module.
        __import__(name)
        function(sys.modules[name])
        return
    _waiting[name] = function
    if _FINDER not in sys.meta_path:
        sys.meta_path.insert(0, _FINDER)
