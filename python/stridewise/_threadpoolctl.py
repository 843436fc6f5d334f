"""Lets threadpoolctl, if the program uses it, see and limit the engine's threads."""

from typing import Any

import stridewise as sw

from ._after_import import after_import


def _register(threadpoolctl: Any) -> None:
    if not hasattr(threadpoolctl, "register"):  # It came with version 3.2.
        return

    class Controller(threadpoolctl.LibController):  # type: ignore[misc]
        # The engine keeps a count of its own, so a limit on the OpenMP library does not reach it.
        user_api = "openmp"
        internal_api = "stridewise"
        filename_prefixes = ("libstridewise",)

        def get_num_threads(self) -> int:
            return sw.get_num_threads()

        def set_num_threads(self, num_threads: int) -> None:
            sw.set_num_threads(num_threads)

        def get_version(self) -> str:
            return sw.__version__

    threadpoolctl.register(Controller)


after_import("threadpoolctl", _register)
