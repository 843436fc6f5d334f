"""Moves a frame whose door has opened to the machine."""

from __future__ import annotations

import ast
import atexit
import functools
from collections import Counter
from collections.abc import Callable
from types import CellType, CodeType, FrameType, FunctionType

from ... import _doors
from ..._engine import regions
from ..._source.reading import Definition, NoSourceError, definition_in
from ..._source.scopes import bound_names
from ..._source.statements import blocks_of, parse_quietly, position_of, signature, site_of
from ..functions import connect
from ..translation import DeclinedError, Translation, try_translate
from .doors import Door, Settings, take_locals

#: A function that the machine calls is translated at the second call, and a longer one later.
_LINES_PER_PLAIN_CALL = 16

#: By the identity of their code, which they keep alive.
_translations: dict[int, Translation] = {}
_plain_calls: Counter[CodeType] = Counter()


def _translate(function: FunctionType) -> Translation | bool | None:
    code, door = function.__code__, _doors.door_of(function)
    if known := _translations.get(id(door.code if isinstance(door, Door) else code)):
        return known
    if not Settings.opens_every_door:
        _plain_calls[code] += 1
        lines = len(door.lines) if isinstance(door, Door) else 0
        if _plain_calls[code] <= 1 + lines // _LINES_PER_PLAIN_CALL:
            return False
    if not isinstance(door, Door):
        return try_translate(Settings.packages, function)
    try:
        return _translation_of(door, function.__globals__)
    except DeclinedError:
        return None


connect()
library = regions.Library(_translate)
_opened_doors: list[Door] = []


@atexit.register
def _let_go_of_program() -> None:
    """The collector does not look into code, so it would never free globals that a door refers to.

    The files among them would then never be flushed.
    """
    global library
    Settings.has_program_ended = True
    for door in _opened_doors:
        door.takeover = None
    _translations.clear()
    library = regions.Library(_translate)


def _find_run(block: list[ast.stmt], door: Door) -> list[ast.stmt]:
    for start, statement in enumerate(block):
        if site_of(statement) == door.site:
            return block[start : start + door.length]
        for inner in blocks_of(statement):
            if run := _find_run(inner, door):
                return run
    return []


def _as_function(run: list[ast.stmt], module: CodeType) -> tuple[Definition, CodeType]:
    """A module's statements, as a function that has only globals."""
    at = position_of(run[0])
    names = sorted({name for statement in run for name in bound_names(statement)})
    body = [ast.Global(names, **at), *run] if names else run
    node = ast.FunctionDef("<module>", signature((), at), body, [], **at)  # type: ignore[call-overload, unused-ignore]
    empty = (lambda: None).__code__
    code = empty.replace(
        co_name="<module>",
        co_filename=module.co_filename,
        co_flags=empty.co_flags | module.co_flags,
    )
    if hasattr(code, "co_qualname"):
        code = code.replace(co_qualname="<module>")  # type: ignore[call-arg, unused-ignore]
    return Definition(node, (), may_assign_in_expressions=True), code


def _translation_of(door: Door, scope: dict[str, object]) -> Translation:
    if known := _translations.get(id(door.code)):
        return known
    source, code = door.source, door.code
    source.tree = source.tree or parse_quietly(source.text, source.filename)
    if code.co_name == "<module>":
        definition, code = _as_function(_find_run(source.tree.body, door), code)
    else:
        definition = definition_in(source.tree, source.text.split("\n"), code)
    translation = _translations[id(code)] = Translation(definition, code, scope)
    return translation


class Takeover:
    def __init__(self, door: Door, frame: FrameType) -> None:
        self._door = door
        _opened_doors.append(door)
        self._entries: dict[int, int] = {}
        code = door.code
        try:
            if code.co_name == "<module>" and frame.f_locals is not frame.f_globals:
                raise DeclinedError("it runs with local variables of its own")
            if "__class__" in code.co_freevars and code.co_varnames[0] in code.co_cellvars:
                raise DeclinedError(
                    "it calls super(), and an inner function uses its first argument"
                )
            self._translation = _translation_of(door, frame.f_globals)
        except (DeclinedError, NoSourceError) as error:
            door.close(str(error))
            return
        self._entries = self._translation.program.entries
        cells = tuple(CellType() for _ in code.co_freevars)
        self._function = FunctionType(self._translation.code, frame.f_globals, closure=cells)

    def can_start(self, site: int) -> bool:
        if site in self._entries and not library.takes(self._function):
            self._door.close("the engine had too little to do in it")
        return site in self._entries and not self._door.is_closed

    def prepare(
        self, frame: FrameType, site: int, reader: FunctionType, rest: list[object]
    ) -> Callable[[], object]:
        function, program = self._function, self._translation.program
        own_cells: tuple[object, ...] = ()
        if reader or frame.f_globals is not function.__globals__:
            by_name = (
                dict(zip(reader.__code__.co_freevars, reader.__closure__ or (), strict=True))
                if reader
                else {}
            )
            cells = tuple(by_name[name] for name in program.names.cells)
            own_cells = cells[program.free_count :]
            function = FunctionType(
                function.__code__, frame.f_globals, closure=cells[: program.free_count]
            )
        registers = program.registers
        variables = {
            registers[n]: value for n, value in take_locals(frame).items() if n in registers
        }
        if variables:
            _let_go(frame, registers)
        position = self._entries[site]
        return functools.partial(
            regions.resume, library, function, position, variables, own_cells, rest
        )


def _let_go(frame: FrameType, names: dict[str, int]) -> None:
    """The frame that is left behind must keep no value alive."""
    variables = frame.f_locals
    for name in names:
        variables[name] = None
    if isinstance(variables, dict):
        _doors.write_locals(frame)
        variables.clear()
