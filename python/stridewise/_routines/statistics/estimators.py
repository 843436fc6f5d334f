"""The estimators of medians and quantiles, on an array whose rows are samples."""

import math
from collections.abc import Callable
from functools import partial
from typing import Any

from ..._core.array import ndarray
from ..._core.axes import normalize_axes
from ..._core.conversion import asarray
from ..._core.creation import ones_like
from ..._core.dtypes import result_type
from ..._core.symbolic import Symbolic, holds_anywhere, shapes_differ
from ..._core.typing import AxesLike
from ..._core.ufuncs import ceil, floor, isfinite, isnan, maximum, minimum, rint
from ..._core.warnings import warn
from ..._graph.control import cond
from ..indexing.taking import take_along_axis, where
from ..manipulation.joining import concatenate
from ..manipulation.shapes import broadcast_to
from ..ordering.searching import searchsorted
from ..ordering.sorting import argsort, partition, sort

_Position = Callable[[Any, ndarray], ndarray]


def _plotting_position(alpha: float, beta: float) -> _Position:
    """Return the member of Hyndman and Fan's continuous family that has these parameters."""
    return lambda n, q: n * q + (alpha + q * (1 - alpha - beta)) - 1


# Where each method puts quantile `q` among `n` sorted values, counting from 0.
_ON_A_VALUE: dict[str, _Position] = {
    "inverted_cdf": lambda n, q: ceil(n * q - 1),
    "closest_observation": lambda n, q: rint(n * q) - 1,
    "lower": lambda n, q: floor((n - 1) * q),
    "higher": lambda n, q: ceil((n - 1) * q),
    "nearest": lambda n, q: rint((n - 1) * q),
}
_BETWEEN_VALUES: dict[str, _Position] = {
    "linear": lambda n, q: (n - 1) * q,
    "midpoint": lambda n, q: 0.5 * (floor((n - 1) * q) + ceil((n - 1) * q)),
    "averaged_inverted_cdf": lambda n, q: n * q - 1,
    "interpolated_inverted_cdf": _plotting_position(0, 1),
    "hazen": _plotting_position(0.5, 0.5),
    "weibull": _plotting_position(0, 0),
    "median_unbiased": _plotting_position(1 / 3, 1 / 3),
    "normal_unbiased": _plotting_position(3 / 8, 3 / 8),
}
METHODS = sorted([*_ON_A_VALUE, *_BETWEEN_VALUES])


def _unless_nan(picked: ndarray, arranged: ndarray) -> ndarray:
    """Return `picked`, but NaN for the rows of `arranged` that end in one."""
    largest = arranged[..., -1:]
    return asarray(where(isnan(largest), largest, picked))


class Samples:
    """An array whose reduced axes have become its last: each row is one sample."""

    def __init__(self, a: ndarray, axis: AxesLike | None, keepdims: bool, skip_nan: bool) -> None:
        self.shape = a.shape
        self.axes = tuple(range(a.ndim)) if axis is None else normalize_axes(axis, a.ndim)
        self.rows = self.as_rows(a)
        self.result_shape = self.rows.shape[:-1]
        if keepdims:
            self.result_shape = tuple(1 if i in self.axes else n for i, n in enumerate(a.shape))
        self.may_have_nan = a.dtype.kind not in "biu"
        self.skips_nan = skip_nan and self.may_have_nan
        # The number of values that count: one for all rows, or a column with one for each.
        self.size: Any = self.rows.shape[-1]
        if self.skips_nan:
            self.size = self.size - isnan(self.rows).sum(axis=-1, keepdims=True)
            if holds_anywhere(self.size == 0) and a.size != 0:
                warn("All-NaN slice encountered")

    def as_rows(self, a: ndarray) -> ndarray:
        kept = [i for i in range(a.ndim) if i not in self.axes]
        length = math.prod(a.shape[i] for i in self.axes)
        return a.transpose([*kept, *self.axes]).reshape(*(a.shape[i] for i in kept), length)

    def rank_at(self, position: ndarray) -> ndarray:
        return asarray(maximum(minimum(position.astype("int64"), self.size - 1), 0))

    def select(self, ranks: ndarray) -> ndarray:
        """Return the values of these ranks, or NaN for a sample that has one and must show it."""
        if ranks.ndim > 1:
            return take_along_axis(sort(self.rows), ranks, -1)
        if self.skips_nan or not self.may_have_nan:
            return partition(self.rows, ranks)[..., ranks]
        arranged = partition(self.rows, concatenate([ranks, [-1]]))
        return _unless_nan(arranged[..., ranks], arranged)


def median_of(samples: Samples) -> ndarray:
    """Return each sample's median, along a last axis."""
    is_empty = samples.rows.shape[-1] == 0
    if isinstance(is_empty, Symbolic):
        missing = partial(samples.rows.mean, axis=-1, keepdims=True)
        return asarray(cond(is_empty, missing, partial(_median_of_some, samples)))
    return samples.rows.mean(axis=-1) if is_empty else _median_of_some(samples)


def _median_of_some(samples: Samples) -> ndarray:
    middles = samples.select(samples.rank_at((samples.size - asarray([1, 0])) // 2))
    # The mean of a value and itself could overflow.
    is_odd = asarray(samples.size % 2 == 1)
    mean = where(is_odd, 0, middles).mean(axis=-1, keepdims=True)
    return asarray(where(is_odd, middles[..., :1], mean))


def _interpolate(samples: Samples, position: ndarray, method: str, is_weak: bool) -> ndarray:
    if samples.rows.dtype.kind == "b":
        raise TypeError(f"method {method!r} cannot interpolate between bools")
    below = floor(position)
    weight = position - below
    if method == "averaged_inverted_cdf":
        weight = where(weight == 0, 0.5, ones_like(weight))
    ends = samples.select(samples.rank_at(concatenate([below, below + 1], axis=-1)))
    dtype = result_type(ends, 0.0 if is_weak else position)
    count = position.shape[-1]
    low, high = ends[..., :count].astype(dtype), ends[..., count:].astype(dtype)
    # Measuring from the nearer end keeps the result between the two.
    is_high_nearer = weight >= 0.5
    offset = where(is_high_nearer, weight - 1, weight).astype(dtype)
    return asarray(where(is_high_nearer, high, low) + (high - low) * offset)


def unweighted_quantiles(samples: Samples, q: ndarray, method: str, is_weak: bool) -> ndarray:
    """Return each sample's quantiles. `is_weak` says that `q` came from a Python number."""
    is_whole = q.dtype.kind in "biu"
    if is_whole:
        q = q.astype("int64")
    n = samples.size.astype(q.dtype) if samples.skips_nan else samples.size
    position = (_ON_A_VALUE.get(method) or _BETWEEN_VALUES[method])(n, q)
    if method in _ON_A_VALUE or (is_whole and method == "linear"):
        return samples.select(samples.rank_at(position))
    return _interpolate(samples, position, method, is_weak)


def weight_rows(samples: Samples, weights: ndarray, has_axis: bool) -> ndarray:
    """Check the weights, and arrange them as the samples are."""
    if holds_anywhere(weights < 0):
        raise ValueError("weights must not be negative")
    if weights.shape == samples.shape or not (
        has_axis or shapes_differ(weights.shape, samples.shape)
    ):
        return samples.as_rows(weights)
    if not has_axis:
        raise TypeError(f"weights of shape {weights.shape} for shape {samples.shape} need an axis")
    expected = tuple(samples.shape[i] for i in samples.axes)
    if shapes_differ(weights.shape, expected):
        raise ValueError(f"weights need shape {expected} or {samples.shape}, not {weights.shape}")
    return broadcast_to(weights.reshape(-1), samples.rows.shape)


def weighted_quantiles(samples: Samples, q: ndarray, weights: ndarray) -> ndarray:
    """Return each sample's first values at which the weights add up to the shares `q`."""
    order = argsort(samples.rows)
    values = take_along_axis(samples.rows, order, -1)
    weights = take_along_axis(weights, order, -1)
    if samples.skips_nan:
        weights = where(isnan(values), samples.size == 0, weights)
    cumulative = weights.cumsum(axis=-1, dtype="float64")
    total = cumulative[..., -1:]
    if holds_anywhere(~isfinite(total) | (total == 0)):
        raise ValueError("the weights of each sample must have a finite, positive sum")
    # Leading values without weight are not even the 0th quantile.
    shares = where(cumulative == 0, -1, cumulative / total).astype(result_type(q, 0.0))
    if shares.ndim == 1:
        ranks = searchsorted(shares, q)
    else:
        ranks = (shares[..., None, :] < q[:, None]).sum(axis=-1)
    picked = take_along_axis(values, samples.rank_at(ranks), -1)
    if samples.may_have_nan and not samples.skips_nan:
        return _unless_nan(picked, values)
    return picked
