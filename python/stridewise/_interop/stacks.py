"""Runs a NumPy function of matrices on a stack of ours, and shares a large stack among threads."""

import contextlib
import contextvars
import threading
from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .. import _engine
from .._core.array import ndarray
from .._core.foreign import from_numpy, to_numpy

NumpyArray: TypeAlias = np.ndarray[Any, Any]
#: Takes a matrix or a stack of them. Each of its results has the stack's axes first.
MatrixFunction: TypeAlias = Callable[[NumpyArray], Sequence[NumpyArray]]

#: So many elements take LAPACK some milliseconds: enough to repay a thread, and a short wait for
#: Ctrl-C. The time per element varies little among small matrices.
_PIECE_ELEMENTS = 1 << 14
#: NumPy keeps the GIL during a call whose results are no larger than this.
_MAX_GIL_ELEMENTS = 500

#: Held by the one caller that has helpers, so that many Python threads start no team each.
_team = threading.Lock()


def owned(result: NumpyArray) -> ndarray:
    """A copy that owns its memory, as the engine's results do: it can be resized, for example."""
    view = from_numpy(result)
    return _engine.astype(view, view.dtype, "C")


def _share(run: Callable[[int], None], pieces: range, helper_count: int) -> None:
    """Call `run` on each piece, here and on helpers. An error ends the work and is raised here."""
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


def _map_in_pieces(function: MatrixFunction, a: NumpyArray) -> tuple[ndarray, ...]:
    stack = a.reshape(-1, *a.shape[-2:])
    blanks = function(stack[:0])
    results = tuple(_engine.empty(a.shape[:-2] + x.shape[1:], x.dtype, "C") for x in blanks)
    targets = [to_numpy(x).reshape(len(stack), *x.shape[a.ndim - 2 :]) for x in results]
    step = max(_PIECE_ELEMENTS // stack[0].size, _MAX_GIL_ELEMENTS // min(a.shape[-2:]) + 1)

    def run(first: int) -> None:
        for target, part in zip(targets, function(stack[first : first + step]), strict=True):
            target[first : first + step] = part

    pieces = range(0, len(stack), step)
    has_team = _team.acquire(blocking=False)
    try:
        _share(run, pieces, min(_engine.get_num_threads(), len(pieces)) - 1 if has_team else 0)
    finally:
        if has_team:
            _team.release()
    return results


def map_matrices(function: MatrixFunction, a: ndarray, max_shared_rows: int) -> tuple[ndarray, ...]:
    """The results of `function` for a NumPy view of `a`, which has at least two axes.

    Only matrices with no more elements than a square of `max_shared_rows` are shared among threads.
    """
    view = to_numpy(a)
    if view.size > _PIECE_ELEMENTS and view.shape[-2] * view.shape[-1] <= max_shared_rows**2:
        return _map_in_pieces(function, view)
    return tuple(map(owned, function(view)))
