"""Gives doors to the modules that are imported, and keeps their compiled code."""

from __future__ import annotations

import contextlib
import marshal
import os
import sys
import warnings
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from importlib.util import MAGIC_NUMBER, cache_from_source, decode_source, source_hash
from types import CodeType

from ... import _doors
from ..._source.ownership import is_installed, is_named
from ..._version import __version__
from .doors import CODE_READERS, Settings, Source, close_for_reader
from .opening import OpeningDoor

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    from collections.abc import Callable, Sequence
    from typing import Any

    from .insertion import DoorPlan

__all__ = ["accelerate"]

#: Such a file is left to Python, which runs it or says what is wrong.
_UNREADABLE = SyntaxError, ValueError, RecursionError


def _may_meet_arrays(text: str) -> bool:
    """Spares a program that imports only the standard library the cost of doors."""
    if "numpy" in sys.modules or "numpy" in text or Settings.opens_every_door:
        return True
    for line in text.splitlines():
        words = line.replace(",", " ").split()
        if "import" in words:
            modules = words[1:2] if words[0] == "from" else words[words.index("import") + 1 :]
            if any(each.partition(".")[0] not in sys.stdlib_module_names for each in modules):
                return True
    return False


def _with_doors(code: CodeType, doors: dict[str, OpeningDoor]) -> CodeType:
    return code.replace(
        co_consts=tuple(
            _with_doors(each, doors)
            if isinstance(each, CodeType)
            else doors.get(each, each)
            if isinstance(each, str)
            else each
            for each in code.co_consts
        )
    )


def hang_doors(
    source: Source, code: CodeType, guarded: CodeType, plans: list[DoorPlan]
) -> CodeType:
    """Puts real doors in the place of the strings that stand for them."""
    from ..._source.statements import nested_code

    codes = [*nested_code(code), code]
    doors = {
        mark: OpeningDoor(source, codes[number], site, length, range(first, last + 1))
        for mark, number, site, length, first, last in plans
    }
    return _with_doors(guarded, doors)


def add_doors(code: CodeType, text: str, tree: ast.Module) -> CodeType:
    from .insertion import insert_doors

    return hang_doors(Source(code.co_filename, text, tree), code, *insert_doors(tree, code, text))


def compile_script(data: bytes, path: str) -> CodeType:
    code = compile(data, path, "exec", dont_inherit=True)
    with contextlib.suppress(*_UNREADABLE):
        if _may_meet_arrays(text := decode_source(data)):
            from ..._source.statements import parse_quietly

            return add_doors(code, text, parse_quietly(text, path))
    return code


class _Loader(SourceFileLoader):
    @property
    def get_code(self) -> Callable[[str], CodeType | None]:
        """A property, so that no frame of ours is open when Python's loader finds a fault."""
        with contextlib.suppress(OSError, *_UNREADABLE):
            data = self.get_data(self.path)
            if _may_meet_arrays(text := decode_source(data)):
                code = hang_doors(Source(self.path, text), *self._compiled(data, text))
                return lambda name: code
        return super().get_code

    def _compiled(self, data: bytes, text: str) -> Any:
        # Python never looks for this name.
        path = cache_from_source(self.path).removesuffix(".pyc") + ".stridewise"
        inserter = os.stat(os.path.join(os.path.dirname(__file__), "insertion.py"))
        key = MAGIC_NUMBER + source_hash(
            data + ascii((self.path, __version__, inserter.st_mtime)).encode()
        )
        with contextlib.suppress(OSError, EOFError, ValueError, TypeError):
            if (stored := self.get_data(path)).startswith(key):
                return marshal.loads(stored[len(key) :])
        from ..._source.statements import parse_quietly
        from .insertion import insert_doors

        code = self.source_to_code(data, self.path)
        compiled = code, *insert_doors(parse_quietly(text, self.path), code, text)
        if not sys.dont_write_bytecode:
            self.set_data(path, key + marshal.dumps(compiled))
        return compiled


class _Finder:
    """Stands just before Python's finder of files, and asks that."""

    takes_own_modules = False
    watches_readers = False

    def watch_readers(self) -> None:
        if not self.watches_readers:
            self.watches_readers = True
            _doors.watch_readers(close_for_reader)

    def find_spec(
        self, name: str, path: Sequence[str] | None = None, target: Any = None
    ) -> ModuleSpec | None:
        if name.rpartition(".")[2] in CODE_READERS:
            self.watch_readers()
        if not self.takes_own_modules and not is_named(name, Settings.packages):
            return None
        spec = PathFinder.find_spec(name, path, target)
        path_of_source = spec.origin if spec and type(spec.loader) is SourceFileLoader else None
        if (
            spec
            and path_of_source
            and (is_named(name, Settings.packages) or not is_installed(path_of_source))
        ):
            spec.loader = _Loader(name, path_of_source)
        return spec


_finder = _Finder()


def install(takes_own_modules: bool) -> None:
    _finder.takes_own_modules |= takes_own_modules
    if _finder not in sys.meta_path:
        sys.meta_path.insert(sys.meta_path.index(PathFinder), _finder)
    if any(name.rpartition(".")[2] in CODE_READERS for name in list(sys.modules)):
        _finder.watch_readers()


def accelerate(*packages: str) -> None:
    """Speeds up modules that are imported from now on, as `python -m stridewise` does.

    It takes the names of packages or modules, installed ones too. With no name, it takes all that
    are neither installed nor part of the standard library.

    >>> sw.accelerate("my_simulation")  # Before `import my_simulation`.
    """
    for name in packages:
        if not isinstance(name, str):
            raise TypeError(f"accelerate() takes the names of modules, not a {type(name).__name__}")
        if not all(part.isidentifier() for part in name.split(".")):
            raise ValueError(f"{name!r} is not the name of a module")
        if name.partition(".")[0] in ("numpy", "stridewise", *sys.stdlib_module_names):
            raise ValueError(f"{name} cannot be accelerated: Stridewise itself runs on it")
    for name in packages:
        if name in sys.modules and not is_named(name, Settings.packages):
            message = f"{name} has been imported already; only its later submodules are sped up"
            warnings.warn(message, RuntimeWarning, stacklevel=2)
    Settings.packages.update(packages)
    install(takes_own_modules=not packages)
