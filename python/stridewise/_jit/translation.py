"""Decides which functions the machine runs, and keeps what Python knows of each."""

from __future__ import annotations

import sys
import warnings
from collections.abc import Iterable
from types import CellType, CodeType, FunctionType
from typing import Any

from .._core.float_errors import report_float_errors
from .._source.ownership import is_installed, is_named
from .._source.reading import Definition, NoSourceError, own_code, read
from .._source.rewriting import with_code
from .._source.statements import LOOKS_AT_FRAME, SUSPENDS, frame_looker_in
from .statements import lower


class DeclinedError(Exception):
    """A function runs unchanged. The message says why."""


class Translation:
    def __init__(self, definition: Definition, code: CodeType, scope: dict[str, Any]) -> None:
        self.definition, self.code, self.globals = definition, code, scope
        self._stand_ins: dict[bool, CodeType] = {}
        #: One without a closure serves every call.
        self._lasting: FunctionType | None = None
        if sys.version_info >= (3, 14) and "resize" in code.co_names:
            raise DeclinedError("it calls resize, which NumPy refuses for a stand-in's variables")
        try:
            self.program = lower(definition, code)
        except RecursionError:
            raise DeclinedError("it is nested too deeply") from None

    def stand_in(self, function: FunctionType, cells: tuple[CellType, ...] = ()) -> FunctionType:
        """`cells` are those of the captured variables, if Python has begun the call."""
        if self._lasting and not cells and self._lasting.__globals__ is function.__globals__:
            return self._lasting
        names = self.program.names
        shared = dict(zip(names.cells[names.free_count :], cells, strict=False))
        if (code := self._stand_ins.get(bool(cells))) is None:
            from .stand_in import compile_stand_in

            code = compile_stand_in(self.definition, self.code, self.program, list(shared))
            self._stand_ins[bool(cells)] = code
        made = with_code(function, code, shared)
        self._lasting = None if code.co_freevars else made
        return made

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


def translate_own(function: FunctionType, packages: Iterable[str]) -> Translation:
    """The translation of a function of the user's, or of an installed package that is sped up."""
    code, module = own_code(function), str(function.__globals__.get("__name__"))
    home = module.partition(".")[0]
    if is_installed(code.co_filename) and (
        not is_named(module, packages)
        or home in ("numpy", "stridewise")
        or home in sys.stdlib_module_names
    ):
        raise DeclinedError(f"it belongs to the library {home}")
    if code.co_flags & SUSPENDS:
        raise DeclinedError("it is a generator or a coroutine")
    try:
        definition = read(function)
    except NoSourceError as error:
        raise DeclinedError(*error.args) from None
    if LOOKS_AT_FRAME.intersection(code.co_names) and (name := frame_looker_in(definition.node)):
        raise DeclinedError(f"it uses {name}, which looks at its frame")
    return Translation(definition, code, function.__globals__)


def try_translate(packages: Iterable[str], function: FunctionType) -> Translation | None:
    try:
        return translate_own(function, packages)
    except DeclinedError:
        return None
