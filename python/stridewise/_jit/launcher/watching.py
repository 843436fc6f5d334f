"""Runs a program, or a cell, under `--report` or `--check`."""

from __future__ import annotations

import contextlib
import os
import sys
from collections.abc import Callable, Iterator

from .check import Checker
from .doors import Settings
from .report import Reporter
from .tables import Table


def _print(table: Table) -> None:
    with contextlib.suppress(AttributeError, OSError, ValueError):  # The program has closed it.
        sys.stdout.flush()
    print(f"\n{table!r}", file=sys.__stderr__)


class CheckFailedError(SystemExit):
    """Ends the program with status 1."""


@contextlib.contextmanager
def watched(reports: bool, checks: bool, show: Callable[[Table], None] = _print) -> Iterator[None]:
    reporter, checker = Reporter() if reports else None, Checker() if checks else None
    process, opened_every_door = os.getpid(), Settings.opens_every_door

    def connect() -> None:
        from ..._engine import regions

        regions.watch(reporter, checker)

    Settings.opens_every_door |= checks
    Settings.when_engine_loads = connect
    if "stridewise._engine" in sys.modules:
        connect()
    exit_request = None
    try:
        with reporter.sampling() if reporter else contextlib.nullcontext():
            yield
    except SystemExit as request:
        exit_request = request
    finally:
        Settings.opens_every_door, Settings.when_engine_loads = opened_every_door, None
        if engine := sys.modules.get("stridewise._engine"):
            engine.regions.watch(None, None)
        for watcher in (reporter, checker):
            if watcher and os.getpid() == process:
                show(watcher.table())
    if checker and checker.has_failed and not (exit_request and exit_request.code):
        raise CheckFailedError("--check found a difference beyond rounding")
    if exit_request:
        raise exit_request
