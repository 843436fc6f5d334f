"""Decides whether the work behind a door suits the engine, which is loaded only then."""

from __future__ import annotations

import sys
from types import FrameType, FunctionType, ModuleType

from ... import _doors
from .doors import Door, Settings, take_locals

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator

    from .takeover import Takeover

#: Why a door asks, as bindings/doors/door.hpp numbers it.
LARGE_ARRAYS, TIME_SPENT, FEW_TURNS, LONG_NEST = range(4)

#: A nest of loops over this many elements is long, even if its outer loop has few turns.
_MIN_NEST_ELEMENTS = 1000


def _values_in_reach(frame: FrameType) -> Iterator[object]:
    names = frame.f_code.co_names
    for value in (*take_locals(frame).values(), *map(frame.f_globals.get, names)):
        yield value
        if type(value).__dictoffset__ and not isinstance(value, ModuleType | type):
            yield from map(object.__getattribute__(value, "__dict__").get, names)


def _has_arrays(frame: FrameType, cause: int) -> bool:
    numpy = sys.modules.get("numpy")
    if numpy is None:
        return False
    for value in _values_in_reach(frame):
        if type(value) is numpy.ndarray:
            if cause != FEW_TURNS or getattr(value, "size", 0) >= _MIN_NEST_ELEMENTS:
                return True
        elif cause != FEW_TURNS and (value is numpy or issubclass(type(value), numpy.generic)):
            return True
    return False


class OpeningDoor(Door):
    """With the methods that the extension calls."""

    @staticmethod
    def meet_numpy() -> type | None:
        numpy = sys.modules["numpy"]
        if getattr(numpy.__spec__, "_initializing", False) or not hasattr(numpy, "ndarray"):
            return None
        from ..._engine import regions

        regions.lend_allocator(_doors.allocations)
        if Settings.when_engine_loads:
            Settings.when_engine_loads()
        array_type: type = numpy.ndarray
        return array_type

    def decide(self, site: int, cause: int) -> bool:
        """Whether the caller's frame goes on in the machine."""
        frame = sys._getframe(1)
        if Settings.has_program_ended:
            return False
        if cause != LARGE_ARRAYS and not self.is_open and not _has_arrays(frame, cause):
            if cause == TIME_SPENT and self.calls > 1:
                self.close("it works on no arrays")
            return False
        try:
            takeover = self._takeover_for(frame)
            self.is_open = True
            return takeover.can_start(site)
        except RecursionError:
            return False

    def prepare(self, site: int, reader: FunctionType, rest: list[object]) -> Callable[[], object]:
        frame = sys._getframe(1)
        return self._takeover_for(frame).prepare(frame, site, reader, rest)

    def _takeover_for(self, frame: FrameType) -> Takeover:
        takeover: Takeover | None = self.takeover
        if takeover is None:
            from .takeover import Takeover

            takeover = self.takeover = Takeover(self, frame)
        return takeover
