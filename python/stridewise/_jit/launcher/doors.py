"""The Python side of a door: the code that it stands in."""

from __future__ import annotations

import sys
from types import CodeType, FrameType, FunctionType

from ... import _doors

TYPE_CHECKING = False
if TYPE_CHECKING:
    import ast
    import weakref
    from collections.abc import Callable
    from typing import Any, ClassVar

# A door opens once Python has spent about twice as long behind it as a translation takes.
_NS, _NS_PER_LINE = 15_000_000, 300_000
_BYTES, _BYTES_PER_LINE = 4 << 20, 256 << 10
#: These copy or compile a function's bytecode.
CODE_READERS = ("numba", "cloudpickle", "dill", "_dynamo")


class Settings:
    #: The installed packages that get doors too.
    packages: ClassVar[set[str]] = set()
    opens_every_door = False
    has_program_ended = False
    #: What a report runs when the engine has been loaded, which must come after NumPy.
    when_engine_loads: Callable[[], None] | None = None


#: Why the doors of some lines have closed, for a report.
refusals: dict[tuple[str, range], str] = {}


class Source:
    """A file or a cell. One that came from the cache is parsed only if a door opens."""

    def __init__(self, filename: str, text: str, tree: ast.Module | None = None) -> None:
        self.filename, self.text, self.tree = filename, text, tree


class Door(_doors.Door):
    """Of a function, or of `length` statements of a module from `site` on."""

    takeover: Any = None

    def __init__(
        self, source: Source, code: CodeType, site: int, length: int, lines: range
    ) -> None:
        super().__init__()
        #: The function's own code, or the module's.
        self.code = code
        self.source, self.site, self.length, self.lines = source, site, length, lines
        self.functions: list[weakref.ref[FunctionType]] = []
        self.needed_ns = _NS + _NS_PER_LINE * len(lines)
        self.needed_bytes = _BYTES + _BYTES_PER_LINE * len(lines)
        self.is_open = Settings.opens_every_door

    def close(self, reason: str) -> None:
        """Gives the functions their own code back, so that they pay nothing more."""
        self.is_closed, refusals[self.source.filename, self.lines] = True, reason
        for reference in self.functions:
            if (function := reference()) and _doors.door_of(function) is self:
                function.__code__ = self.code
        self.functions.clear()


def take_locals(frame: FrameType) -> dict[str, object]:
    """A frame's variables. Python's own copy of them would keep their values alive."""
    if frame.f_locals is frame.f_globals:
        return {}
    variables = dict(copy := frame.f_locals)
    if sys.version_info < (3, 13) and frame.f_code.co_name != "<module>":
        copy.clear()
    return variables


def close_for_reader(function: FunctionType) -> None:
    door = _doors.door_of(function)
    if isinstance(door, Door):
        reader = str(sys._getframe(1).f_globals.get("__name__")).split(".")
        if library := next((name for name in CODE_READERS if name in reader), None):
            door.close(f"{library} has read its bytecode")
