"""Runs a NumPy function of matrices on a stack of ours, and shares a large stack among threads."""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from .. import _engine
from .._core.array import ndarray
from .._core.foreign import to_numpy
from .sharing import share

NumpyArray: TypeAlias = np.ndarray[Any, Any]
#: Takes a matrix or a stack of them. Each of its results has the stack's axes first.
MatrixFunction: TypeAlias = Callable[[NumpyArray], Sequence[NumpyArray]]

#: So many elements take LAPACK some milliseconds: enough to repay a thread, and a short wait for
#: Ctrl-C. The time per element varies little among small matrices.
_PIECE_ELEMENTS = 1 << 14
#: NumPy keeps the GIL during a call whose results are no larger than this.
_MAX_GIL_ELEMENTS = 500


def owned(result: NumpyArray) -> ndarray:
    """A copy that owns its memory, as the engine's results do: it can be resized, for example."""
    return _engine.astype(result, result.dtype, "C")


def _map_in_pieces(function: MatrixFunction, a: NumpyArray) -> tuple[ndarray, ...]:
    stack = a.reshape(-1, *a.shape[-2:])
    blanks = function(stack[:0])
    results = tuple(_engine.empty(a.shape[:-2] + x.shape[1:], x.dtype, "C") for x in blanks)
    targets = [to_numpy(x).reshape(len(stack), *x.shape[a.ndim - 2 :]) for x in results]
    step = max(_PIECE_ELEMENTS // stack[0].size, _MAX_GIL_ELEMENTS // min(a.shape[-2:]) + 1)

    def run(first: int) -> None:
        for target, part in zip(targets, function(stack[first : first + step]), strict=True):
            target[first : first + step] = part

    share(run, range(0, len(stack), step))
    return results


def map_matrices(function: MatrixFunction, a: ndarray, max_shared_rows: int) -> tuple[ndarray, ...]:
    """The results of `function` for a NumPy view of `a`, which has at least two axes.

    Only matrices with no more elements than a square of `max_shared_rows` are shared among threads.
    """
    view = to_numpy(a)
    if view.size > _PIECE_ELEMENTS and view.shape[-2] * view.shape[-1] <= max_shared_rows**2:
        return _map_in_pieces(function, view)
    return tuple(map(owned, function(view)))
