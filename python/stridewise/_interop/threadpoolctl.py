"""Lets threadpoolctl, if the program uses it, see and limit the engine's threads."""

import operator
import threading
from typing import Any

from .. import _engine
from .._core import runtime
from .._version import __version__
from .after_import import after_import


class _Count(int):
    """A thread count that knows whether it was the thread's own.

    threadpoolctl ends a limit by setting the count that it read before. A thread that followed the
    process's count must then follow it again, and not keep that number.
    """

    own: int


def _get_count() -> int:
    count = _Count(_engine.get_num_threads())
    count.own = _engine.own_thread_count()
    return count


def _set_count(count: int) -> None:
    """The main thread's limit holds for the process, and any other thread's for itself."""
    if threading.current_thread() is threading.main_thread():
        runtime.set_num_threads(count)
    else:
        own = count.own if isinstance(count, _Count) else operator.index(count)
        _engine.set_own_thread_count(own)


def _register(threadpoolctl: Any) -> None:
    if not hasattr(threadpoolctl, "register"):  # It came with version 3.2.
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        # The engine keeps a count of its own, so a limit on the OpenMP library does not reach it.
        user_api = "openmp"
        internal_api = "stridewise"
        filename_prefixes = ("libstridewise",)

        def get_num_threads(self) -> int:
            return _get_count()

        def set_num_threads(self, num_threads: int) -> None:
            _set_count(num_threads)

        def get_version(self) -> str:
            return __version__

    threadpoolctl.register(Controller)


after_import("threadpoolctl", _register)
