"""Runs a script or a module as `python` does."""

from __future__ import annotations

import builtins
import os
import runpy
import sys
from importlib.machinery import SourceFileLoader
from types import ModuleType, TracebackType

from . import importing

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable

#: Python's own `__main__`, whose functions are still running.
_replaced: list[ModuleType] = []


def _new_main() -> ModuleType:
    _replaced.append(sys.modules["__main__"])
    main = sys.modules["__main__"] = ModuleType("__main__")
    vars(main).update(__builtins__=builtins)
    if sys.version_info < (3, 14):
        vars(main).update(__annotations__={})
    return main


def _put_first_on_path(folder: str, is_needed: bool = False) -> None:
    """In the place of the working folder, which `-m` has put there unless it was told not to."""
    if not (sys.flags.isolated or getattr(sys.flags, "safe_path", False)):
        sys.path[0] = folder
    elif is_needed:
        sys.path.insert(0, folder)


def _run_script(path: str) -> None:
    main, whole_path = _new_main(), os.path.join(os.getcwd(), path)
    if any(_is_package_for(hook, whole_path) for hook in sys.path_hooks):
        _put_first_on_path(whole_path, is_needed=True)
        runpy._run_module_as_main("__main__", alter_argv=False)  # type: ignore[attr-defined]
        return
    try:
        with open(path, "rb") as file:
            data = file.read()
    except OSError as error:
        reason = f"[Errno {error.errno}] {error.strerror}"
        print(f"{sys.executable}: can't open file {whole_path!r}: {reason}", file=sys.stderr)
        sys.exit(2)
    _put_first_on_path(os.path.dirname(os.path.realpath(path)))
    loader = SourceFileLoader("__main__", whole_path)
    vars(main).update(__file__=whole_path, __loader__=loader)
    if sys.version_info < (3, 15):
        vars(main).update(__cached__=None)
    exec(importing.compile_script(data, whole_path), vars(main))


def _is_package_for(hook: Callable[[str], object], path: str) -> bool:
    """Python runs the `__main__.py` of a folder or a zip file."""
    try:
        return hook(path) is not None
    except ImportError:
        return False


def _run_module(name: str) -> None:
    _new_main()
    runpy._run_module_as_main(name)  # type: ignore[attr-defined]


def _programs_part(entry: TracebackType | None) -> TracebackType | None:
    """A traceback without the frames that started the program."""
    own = entry
    while entry:
        if entry.tb_frame.f_globals.get("__package__") != __package__:
            pass
        elif entry.tb_frame.f_code.co_name in ("_run_script", "_run_module", "compile_script"):
            own = entry.tb_next
        entry = entry.tb_next
    return own


def run(target: str, arguments: list[str], is_module: bool) -> None:
    sys.argv[:] = ["-m" if is_module else target, *arguments]
    importing.install(takes_own_modules=True)
    try:
        (_run_module if is_module else _run_script)(target)
    except SystemExit:
        raise
    except BaseException:
        # Python itself reports the error and picks the exit status, as it does for Ctrl-C.
        programs_hook = sys.excepthook

        def report(
            kind: type[BaseException], error: BaseException, entry: TracebackType | None
        ) -> None:
            sys.excepthook = programs_hook
            sys.last_traceback = error.__traceback__ = _programs_part(entry)
            programs_hook(kind, error, error.__traceback__)

        sys.excepthook = report
        raise
