"""Warns of random numbers that a trace keeps as constants."""

from __future__ import annotations

import contextlib
import pickle
import sys
import warnings
from collections.abc import Iterator

from .._core.warnings import user_frame
from .scope import current

_STATES = {"random": "getstate", "numpy.random": "get_state", "stridewise.random": "get_state"}


def note_draw() -> None:
    if current().is_tracing:
        frame = user_frame()
        current().root.random_draws[frame.f_code.co_filename, frame.f_lineno] = None


def _shared_states() -> dict[str, bytes]:
    """Those of the modules' own generators."""
    getters = {name: getattr(sys.modules.get(name), get, None) for name, get in _STATES.items()}
    return {name: pickle.dumps(get()) for name, get in getters.items() if get}


@contextlib.contextmanager
def watching_draws() -> Iterator[None]:
    """Around a traced function. Draws that it makes unseen still change a module's state."""
    before, draws = _shared_states(), current().root.random_draws
    yield
    if not draws and not before.items() <= _shared_states().items():
        note_draw()
    for file, line in draws:
        warnings.warn_explicit(
            "a random draw becomes a constant of the graph, so every run repeats it: draw the "
            "numbers outside the traced function, and pass them as an argument",
            RuntimeWarning,
            file,
            line,
        )
