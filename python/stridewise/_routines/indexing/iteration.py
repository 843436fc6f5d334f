"""Between arrays and Python loops."""

import math
from collections.abc import Callable, Iterable, Iterator
from itertools import islice, product
from typing import Any

import numpy as np

from ... import _engine
from ..._core.arguments import as_tuple
from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.conversion import asarray
from ..._core.dtypes import UnsupportedDTypeError, as_dtype
from ..._core.foreign import is_richer_than_numpy
from ..._core.modes import beside
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic
from ..._core.typing import ArrayLike, DTypeLike
from ..._interop.numpy_dispatch import as_any_array, run_in_numpy
from ..manipulation.joining import concatenate
from ..manipulation.shapes import moveaxis

__all__ = ["apply_along_axis", "fromiter", "ndenumerate", "ndindex"]

# How many Python objects `fromiter` holds at a time.
_BATCH_SIZE = 1 << 16


def ndindex(*shape: Any) -> Iterator[tuple[int, ...]]:
    """Iterate in C order over the indices of a shape, given as a tuple or as separate lengths.

    >>> list(sw.ndindex(2, 1))
    [(0, 0), (1, 0)]
    """
    lengths = as_tuple(shape[0]) if len(shape) == 1 else shape
    if any(length < 0 for length in lengths):
        raise ValueError(f"negative dimensions are not allowed, but got shape {lengths}")
    return product(*map(range, lengths))


def ndenumerate(arr: ArrayLike) -> Iterator[tuple[tuple[int, ...], ndarray]]:
    """Iterate in C order over pairs of an index and its element.

    >>> [(index, int(value)) for index, value in sw.ndenumerate([[7], [8]])]
    [((0, 0), 7), ((1, 0), 8)]
    """
    a = asarray(arr)
    return ((index, a[index]) for index in ndindex(a.shape))


@with_shortcut
def fromiter(iter: Iterable[Any], dtype: DTypeLike, count: int = -1) -> ndarray:
    """Make a vector of an iterable's first `count` numbers, by default of all.

    >>> sw.fromiter((i * i for i in range(4)), int)
    array([0, 1, 4, 9])
    """
    try:
        chosen = as_dtype(dtype)
    except UnsupportedDTypeError:
        # An iterator, so that the items stay the objects that they are.
        return run_in_numpy(np.fromiter, (islice(iter, None), dtype, count), {})  # type: ignore[no-any-return]
    items = islice(iter, count if count >= 0 else None)
    batches: list[ndarray] = []
    while not batches or len(batches[-1]) == _BATCH_SIZE:
        batches.append(asarray(list(islice(items, _BATCH_SIZE)), chosen))
        if batches[-1].ndim != 1:
            raise ValueError(
                f"fromiter takes numbers, but got items of shape {batches[-1].shape[1:]}"
            )
    result = concatenate(batches) if len(batches) > 1 else batches[0]
    if result.size < count:
        raise ValueError(f"iterator too short: expected {count} items, but it had {result.size}")
    return result


def _apply_in_loop(function: Callable[[ndarray], ArrayLike], lines: ndarray) -> ndarray:
    """For a symbolic number of lines."""
    # These load only with the first array without data.
    from ..._graph.control import while_loop
    from ..._graph.tensor_array import TensorArray

    count = math.prod(lines.shape[:-1])
    rows, results = lines.reshape(count, lines.shape[-1]), TensorArray()

    def step(row: int) -> int:
        results.append(function(rows[row]))
        return row + 1

    while_loop(lambda row: row < count, step, 0)
    stacked = results.stack()
    return stacked.reshape(lines.shape[:-1] + stacked.shape[1:])


def _apply_in_numpy(function: Callable[[Any], Any], axis: int, a: Any, known: list[Any]) -> Any:
    """`known` holds the first line's result, if the function has already been called on it."""
    return run_in_numpy(
        np.apply_along_axis, (lambda line: known.pop() if known else function(line), axis, a), {}
    )


def apply_along_axis(
    func1d: Callable[..., ArrayLike], axis: int, arr: ArrayLike, *args: Any, **kwargs: Any
) -> ndarray:
    """Call a function on each line along an axis. The axes of its results replace that axis.

    >>> sw.apply_along_axis(lambda line: line[0] - line[1], 1, [[5, 1], [7, 2]])
    array([4, 5])
    """

    def function(line: Any) -> Any:
        return func1d(line, *args, **kwargs)

    a = as_any_array(arr)
    if isinstance(a, np.ndarray):
        return _apply_in_numpy(function, axis, a, [])  # type: ignore[no-any-return]
    axis = normalize_axis(axis, a.ndim)
    lines = moveaxis(a, axis, -1)
    outer = lines.shape[:-1]
    result = None
    if any(isinstance(length, Symbolic) for length in outer):
        result = _apply_in_loop(function, lines)
    for position in ndindex(outer) if result is None else ():
        value = function(lines[position])
        if result is None:
            value = value if is_richer_than_numpy(type(value)) else as_any_array(value)
            if isinstance(value, np.ndarray):
                return _apply_in_numpy(function, axis, a, [value])  # type: ignore[no-any-return]
            result = beside([a], _engine.empty)(outer + value.shape, value.dtype, "C")
        result[position] = value
    if result is None:
        raise ValueError(f"an array of shape {a.shape} has no line along axis {axis} to apply to")
    added = range(result.ndim - len(outer))
    return moveaxis(result, [len(outer) + i for i in added], [axis + i for i in added])
