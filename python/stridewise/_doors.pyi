from collections.abc import Callable
from types import FrameType, FunctionType

allocations: object

class Door:
    is_closed: bool
    is_open: bool
    needed_bytes: int
    needed_ns: int
    @property
    def calls(self) -> int: ...

def door_of(function: object, /) -> Door | None: ...
def watch_readers(report: Callable[[FunctionType], object], /) -> None: ...
def write_locals(frame: FrameType, /) -> None: ...
