"""Decides which functions the machine runs, and keeps what Python knows of each."""

from __future__ import annotations

import functools
import os
import sys
import warnings
from types import CodeType, FunctionType

from .._core.float_errors import report_float_errors
from .._source.reading import NoSourceError, read
from .._source.rewriting import with_code
from .statements import lower

_SUSPENDS = 0x20 | 0x80 | 0x200  # The flags of generators and coroutines.
#: Code that uses one of these names looks at its own frame, and would find a stand-in's.
_LOOKS_AT_FRAME = {
    *("locals", "vars", "dir", "eval", "exec", "breakpoint", "set_trace", "settrace"),
    *("_getframe", "currentframe", "getrefcount"),
}
_LIBRARY_FOLDERS = (
    os.path.dirname(os.__file__) + os.sep,
    os.path.dirname(os.path.dirname(__file__)) + os.sep,
    "<frozen ",
)


class DeclinedError(Exception):
    """A function runs unchanged. The message says why."""


class Translation:
    def __init__(self, function: FunctionType) -> None:
        self.code = code = function.__code__
        self.globals = function.__globals__
        if code.co_flags & _SUSPENDS:
            raise DeclinedError("it is a generator or a coroutine")
        if names := _LOOKS_AT_FRAME.intersection(code.co_names):
            raise DeclinedError(f"it uses {min(names)}, which looks at its frame")
        try:
            self.definition = read(function)
            self.program = lower(self.definition, code)
        except NoSourceError as error:
            raise DeclinedError(*error.args) from None
        except RecursionError:
            raise DeclinedError("it is nested too deeply") from None

    @functools.cached_property
    def _stand_in_code(self) -> CodeType:
        from .stand_in import compile_stand_in

        return compile_stand_in(self.definition, self.code, self.program)

    def stand_in(self, function: FunctionType) -> FunctionType:
        return with_code(function, self._stand_in_code)

    def line_of(self, position: int) -> int:
        from .stand_in import position_in_traceback

        line: int = position_in_traceback(self.program.instructions[position])["lineno"]
        return line

    def report(self, position: int, flags: int, operation: str) -> None:
        """Acts on floating-point flags as if the instruction that raised them were running."""

        def warn(message: str) -> None:
            module = self.globals.get("__name__", "<string>")
            registry = self.globals.setdefault("__warningregistry__", {})
            place = self.code.co_filename, self.line_of(position)
            warnings.warn_explicit(message, RuntimeWarning, *place, module, registry)

        report_float_errors(flags, operation, warn)


def package_of(function: object) -> str:
    return str(getattr(function, "__module__", None)).partition(".")[0]


def is_installed(filename: str) -> bool:
    """Whether a file belongs to the standard library, to Stridewise or to an installed package."""
    folders = filename.split(os.sep)
    return (
        filename.startswith(_LIBRARY_FOLDERS)
        or "site-packages" in folders
        or "dist-packages" in folders
    )


def translate_own(function: FunctionType, package: str) -> Translation:
    """The translation of a function of the user's, or of the installed package that is sped up."""
    home = str(function.__globals__.get("__name__")).partition(".")[0]
    if is_installed(function.__code__.co_filename) and (
        home != package or home in ("numpy", "stridewise") or home in sys.stdlib_module_names
    ):
        raise DeclinedError(f"it belongs to the library {home}")
    return Translation(function)


def try_translate(package: str, function: FunctionType) -> Translation | None:
    try:
        return translate_own(function, package)
    except DeclinedError:
        return None
