"""Finds the lines that take a program's time, and says why Python runs those that it does.

The machine times its own instructions. For the rest, a thread looks at the program's frames.
"""

from __future__ import annotations

import _thread
import contextlib
import sys
import time
from collections import defaultdict
from collections.abc import Iterator
from types import FrameType
from typing import TYPE_CHECKING

from ..._source.ownership import is_installed, is_named
from ..._source.statements import LINK, SUSPENDS
from .doors import Door, Settings, refusals
from .insertion import frame_names_in
from .tables import Place, Row, Table

if TYPE_CHECKING:
    from ..translation import Translation

_INTERVAL = 0.002
_MAX_ROWS = 12
#: A line, or Python's part of one, with a smaller share of the time is not worth a word.
_MIN_SHARE = 0.01
_NOT_YET = "it ran before the code around it had done much work on arrays"
_HANDED_BACK = "the engine has left this part to Python, whose work most of it is"
_BEGUN_IN_PYTHON = "a comprehension cannot move to the engine halfway; a `for` loop can"


def _module_of(frame: FrameType) -> str:
    return str(frame.f_globals.get("__name__"))


def _is_the_users(frame: FrameType) -> bool:
    name = frame.f_code.co_filename
    return name != "<string>" and (
        not is_installed(name) or is_named(_module_of(frame), Settings.packages)
    )


def _why_plain(frame: FrameType, callee: FrameType | None) -> str:
    """Why Python runs a line that the machine has never reached."""
    code = frame.f_code
    library = _module_of(callee).partition(".")[0] if callee else ""
    if library in ("importlib", "_frozen_importlib"):
        return "importing"
    if library == "stridewise":
        return "preparing the engine"
    if library and library != "numpy":
        can_be_named = library not in sys.stdlib_module_names and "IPython" not in sys.modules
        return (
            f"the library {library} is left alone"
            + f"; --package {library} takes it in" * can_be_named
        )
    if code.co_flags & SUSPENDS:
        return "generators and coroutines stay in Python; move the work into a function"
    if code.co_name == "<listcomp>":
        return _HANDED_BACK if LINK in code.co_freevars else _BEGUN_IN_PYTHON
    if code.co_name.endswith(("comp>", "genexpr>")):
        return "a comprehension or a generator expression; a `for` loop would run in the engine"
    if LINK in code.co_varnames:
        return _HANDED_BACK
    if code.co_name == "<lambda>":
        return "a lambda that Python calls stays in Python; a `def` would not"
    doors = [each for each in code.co_consts if isinstance(each, Door)]
    if code.co_name != "<module>" and not doors and (names := frame_names_in(code)):
        return f"the function uses {min(names)}, which looks at frames; move that to another one"
    if (
        doors
        and not any(frame.f_lineno in door.lines for door in doors)
        and code.co_name == "<module>"
    ):
        return (
            "it defines or annotates a name, or looks at its frame; move the work into a function"
        )
    return _NOT_YET if doors else ""


class Reporter:
    def __init__(self) -> None:
        self._engine: dict[Place, float] = defaultdict(float)
        self._python: dict[Place, float] = defaultdict(float)
        self._stops: dict[Place, dict[str, None]] = defaultdict(dict)
        self._plain: dict[Place, dict[str, float]] = defaultdict(lambda: defaultdict(float))
        self._seconds = 0.0

    def stopped(self, translation: Translation, position: int, operands: list[object]) -> None:
        from ..reasons import reason_for

        instruction = translation.program.instructions[position]
        if instruction.opcode not in ("give_back", "leave", "need_frame"):
            place = translation.code.co_filename, translation.line_of(position)
            self._stops[place][reason_for(instruction, operands, Settings.packages)] = None

    def _take_engine_times(self) -> tuple[float, bool]:
        """The machine's seconds since the last call, and whether it is running."""
        regions = getattr(sys.modules.get("stridewise._engine"), "regions", None)
        times, is_running = regions.take_times() if hasattr(regions, "take_times") else ([], False)  # type: ignore[union-attr]
        for translation, position, ns in times:
            self._engine[translation.code.co_filename, translation.line_of(position)] += ns / 1e9
        return sum(ns for _, _, ns in times) / 1e9, is_running

    def _sample(self, frame: FrameType | None, seconds: float) -> None:
        callee = None
        while frame and not _is_the_users(frame):
            callee, frame = frame, frame.f_back
        # A cell that begins with the magic is a call of IPython, which prepares the real one.
        if frame and "run_cell_magic" not in frame.f_code.co_names:
            place = frame.f_code.co_filename, frame.f_lineno or frame.f_code.co_firstlineno
            self._python[place] += seconds
            self._plain[place][_why_plain(frame, callee)] += seconds

    @contextlib.contextmanager
    def sampling(self) -> Iterator[None]:
        thread, start = _thread.get_ident(), time.perf_counter()
        running, ended = _thread.allocate_lock(), _thread.allocate_lock()

        def keep_sampling() -> None:
            accounted = start
            while not running.acquire(timeout=_INTERVAL):
                frame = sys._current_frames().get(thread)
                seconds, is_in_engine = self._take_engine_times()
                accounted += seconds
                if not is_in_engine and (now := time.perf_counter()) > accounted:
                    self._sample(frame, now - accounted)
                    accounted = now
                del frame
            ended.release()

        running.acquire()
        ended.acquire()
        _thread.start_new_thread(keep_sampling, ())
        try:
            yield
        finally:
            running.release()
            ended.acquire(timeout=1)  # A forked child has no such thread.
            self._take_engine_times()
            self._seconds = time.perf_counter() - start

    def _why_python(self, place: Place) -> str:
        plain = self._plain[place]
        reason = max(plain, key=plain.__getitem__)
        if self._stops[place] and reason in ("", _HANDED_BACK, _NOT_YET):
            return "; ".join(list(self._stops[place])[:2])
        closed = [
            why for (name, lines), why in refusals.items() if name == place[0] and place[1] in lines
        ]
        return reason or next(
            iter(closed), "no code around it has worked on large arrays, or for long"
        )

    def table(self) -> Table:
        totals = {p: self._engine[p] + self._python[p] for p in {*self._engine, *self._python}}
        least, rows = _MIN_SHARE * self._seconds, []
        for place in sorted(totals, key=totals.__getitem__, reverse=True)[:_MAX_ROWS]:
            if totals[place] < least:
                break
            share = self._engine[place] / totals[place]
            where = "engine" if share > 0.9 else "Python" if share < 0.1 else "both"
            note = "" if where == "engine" else self._why_python(place)
            rows.append(Row(place, (f"{totals[place]:.2f}", where), note))
        engine = sum(self._engine.values())
        title = f"Stridewise: {self._seconds:.2f} s in all, {engine:.2f} s in the engine"
        return Table(title, ("seconds", "run by"), rows)
