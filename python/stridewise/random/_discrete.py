"""Drawing integers and positions, from a generator's streams."""

import math
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.creation import empty
from .._core.float_errors import errstate
from .._core.scalars import float64, int64, uint64
from .._core.symbolic import Symbolic, certainly, holds_anywhere, is_empty_shape
from .._core.typing import ArrayLike, DTypeLike
from .._routines.indexing.positions import flatnonzero
from .._routines.manipulation.shapes import broadcast_to
from ._parameters import Size, as_bound, as_weights, shape_for
from ._seeding import next_stream


def _passes_int64(bound: ArrayLike) -> bool:
    if isinstance(bound, list | tuple):
        return any(map(_passes_int64, bound))
    return isinstance(bound, int) and bound >= 2**63


def _unsigned(bound: ArrayLike, less: int) -> ndarray:
    def lowered(item: Any) -> Any:
        item = item.tolist() if hasattr(item, "tolist") else item
        if isinstance(item, list | tuple):
            return [lowered(each) for each in item]
        if int(item) < less:
            raise ValueError(f"the bound {item} is too low for unsigned integers")
        return int(item) - less

    return asarray(lowered(bound), uint64)


def integers_between(
    streams: ndarray, low: ArrayLike, high: ArrayLike, size: Size, dtype: DTypeLike, endpoint: bool
) -> ndarray:
    """Draw from one range, or from a range for each element if an end is an array."""
    if not (isinstance(low, int) and isinstance(high, int)):
        if _passes_int64(low) or _passes_int64(high):
            # Only uint64 holds such bounds, and an end of 2**64 only once it is made inclusive.
            low, high, endpoint = _unsigned(low, 0), _unsigned(high, 0 if endpoint else 1), True
        low, high = as_bound(low), as_bound(high)
    if not (isinstance(low, int) and isinstance(high, int)):
        return _integers_in_each(streams, asarray(low), asarray(high), size, dtype, endpoint)
    shape, highest = shape_for(size), high if endpoint else high - 1
    if is_empty_shape(shape):
        low = highest = 0
    if highest < low:
        raise ValueError(f"there is no integer between low {low} and high {high}")
    return _engine.random.integers(next_stream(streams), shape, low, highest, dtype)


def _integers_in_each(
    streams: ndarray, low: ndarray, high: ndarray, size: Size, dtype: DTypeLike, endpoint: bool
) -> ndarray:
    shape = shape_for(size, low, high)
    if is_empty_shape(shape):
        return empty(shape, dtype)
    if holds_anywhere(high < low if endpoint else high <= low):
        raise ValueError(f"there is no integer between low {low} and high {high}")
    excluded = 0 if endpoint else 1
    # An empty draw between the extremes applies the engine's rule for bounds and dtype.
    if not isinstance(low, Symbolic) and not isinstance(high, Symbolic):
        _engine.random.integers((0, 0), (0,), int(low.min()), int(high.max()) - excluded, dtype)
    start = low.astype(uint64)
    spans = broadcast_to(high.astype(uint64) - start - excluded, shape)
    return (start + _engine.random.integers_up_to(next_stream(streams), spans)).astype(dtype)


def random_order(streams: ndarray, length: int, count: int | None = None) -> ndarray:
    """Draw `count` different positions below `length`, by default all."""
    return _engine.random.permutation(next_stream(streams), length, count)


def chosen_positions(
    streams: ndarray, length: int, shape: tuple[int, ...], replace: bool, p: ArrayLike
) -> ndarray:
    """Draw positions below `length`, with equal probabilities or with `p`."""
    count = math.prod(shape)
    if certainly(length <= 0) and not certainly(count == 0):
        raise ValueError(f"cannot choose from {length} items")
    if p is None and replace:
        return asarray(integers_between(streams, 0, length, shape, int64, False))
    if p is None:
        return random_order(streams, length, count).reshape(shape)
    weights = as_weights(p, length)
    if replace:
        edges = weights.cumsum()
        shares = _engine.random.uniform(next_stream(streams), shape, float64, 0.0, 1.0)
        return asarray((edges / edges[-1]).searchsorted(shares, side="right"))
    # In a race of exponential clocks, items finish in the order of successive weighted draws.
    possible = flatnonzero(weights)
    if certainly(count > possible.size):
        raise ValueError(
            f"cannot draw {count} of {possible.size} possible items without replacement"
        )
    clocks = _engine.random.exponential(next_stream(streams), possible.size, float64, 1.0)
    with errstate(over="ignore"):
        times = clocks / weights[possible]
    return possible[times.argsort()[:count]].reshape(shape)
