"""Shares calls of NumPy, which release the GIL, among as many threads as the engine uses."""

import contextlib
import contextvars
import threading
from collections.abc import Callable

from .. import _engine

#: Held by the one caller that has helpers, so that many Python threads start no team each.
_team = threading.Lock()


def _run_with_helpers(run: Callable[[int], None], pieces: range, helper_count: int) -> None:
    waiting = iter(pieces)
    errors: list[BaseException] = []

    def work() -> None:
        try:
            for piece in waiting:
                if errors:
                    return
                run(piece)
        except BaseException as error:
            errors.append(error)

    # Threads of a pool would be missing after a fork, and a pool takes no work at exit.
    helpers = []
    with contextlib.suppress(RuntimeError):  # No thread can be started.
        for _ in range(helper_count):
            # The context holds the caller's `errstate`.
            helper = threading.Thread(target=contextvars.copy_context().run, args=(work,))
            helper.start()
            helpers.append(helper)
    work()
    for helper in helpers:
        helper.join()
    if errors:
        raise errors[0]


def share(run: Callable[[int], None], pieces: range) -> None:
    """Call `run` on each piece, here and on helpers. An error ends the work and is raised here."""
    has_team = _team.acquire(blocking=False)
    try:
        thread_count = min(_engine.get_num_threads(), len(pieces)) if has_team else 1
        _run_with_helpers(run, pieces, thread_count - 1)
    finally:
        if has_team:
            _team.release()
