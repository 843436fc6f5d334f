"""Medians, quantiles and percentiles."""

import math
from collections.abc import Callable
from typing import Any

from ._axes import normalize_axes
from ._conversion import asarray, ascontiguousarray, deliver
from ._creation import ones_like
from ._dtypes import result_type
from ._indexing import take_along_axis, where
from ._joining import concatenate
from ._ndarray import ndarray
from ._searching import searchsorted
from ._shapes import broadcast_to, moveaxis
from ._sorting import argsort, partition, sort
from ._symbolic import holds_anywhere, shapes_differ
from ._typing import ArrayLike, AxesLike
from ._ufuncs import ceil, floor, isfinite, isnan, maximum, minimum, rint
from ._warnings import warn

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]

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


def _unless_nan(picked: ndarray, arranged: ndarray) -> ndarray:
    """Return `picked`, but NaN for the rows of `arranged` that end in one."""
    largest = arranged[..., -1:]
    return asarray(where(isnan(largest), largest, picked))


class _Samples:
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


def _deliver(result: ndarray, out: ndarray | None) -> ndarray:
    return deliver(result if result.ndim else result[()], out)


def _median(samples: _Samples) -> ndarray:
    if samples.rows.shape[-1] == 0:
        return samples.rows.mean(axis=-1)
    middles = samples.select(samples.rank_at((samples.size - asarray([1, 0])) // 2))
    # The mean of a value and itself could overflow.
    is_odd = asarray(samples.size % 2 == 1)
    mean = where(is_odd, 0, middles).mean(axis=-1, keepdims=True)
    return asarray(where(is_odd, middles[..., :1], mean))


def _interpolate(samples: _Samples, position: ndarray, method: str, is_weak: bool) -> ndarray:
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


def _unweighted(samples: _Samples, q: ndarray, method: str, is_weak: bool) -> ndarray:
    is_whole = q.dtype.kind in "biu"
    if is_whole:
        q = q.astype("int64")
    n = samples.size.astype(q.dtype) if samples.skips_nan else samples.size
    position = (_ON_A_VALUE.get(method) or _BETWEEN_VALUES[method])(n, q)
    if method in _ON_A_VALUE or (is_whole and method == "linear"):
        return samples.select(samples.rank_at(position))
    return _interpolate(samples, position, method, is_weak)


def _weight_rows(samples: _Samples, weights: ndarray, has_axis: bool) -> ndarray:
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


def _weighted(samples: _Samples, q: ndarray, weights: ndarray) -> ndarray:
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


def _fractions(q: ArrayLike, scale: int) -> ndarray:
    fractions = asarray(q) if scale == 1 else asarray(asarray(q) / scale)
    if fractions.ndim > 2:
        raise ValueError(f"q has at most 2 dimensions, but got shape {fractions.shape}")
    is_invalid = ~((fractions >= 0) & (fractions <= 1))
    if holds_anywhere(is_invalid):
        name = "quantiles" if scale == 1 else "percentiles"
        raise ValueError(
            f"{name} must be in the range [0, {scale}], not {asarray(q)[is_invalid][0]}"
        )
    return fractions


def _quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxesLike | None,
    method: str,
    keepdims: bool,
    weights: ArrayLike | None,
    *,
    scale: int,
    skip_nan: bool,
) -> ndarray:
    a, fractions = asarray(a), _fractions(q, scale)
    if a.dtype.kind == "c":
        raise TypeError(f"quantiles need real numbers, not {a.dtype}")
    if method not in _ON_A_VALUE and method not in _BETWEEN_VALUES:
        methods = ", ".join(sorted([*_ON_A_VALUE, *_BETWEEN_VALUES]))
        raise ValueError(f"method must be one of {methods}, not {method!r}")
    if weights is not None and method != "inverted_cdf":
        raise ValueError(f"only the method 'inverted_cdf' takes weights, not {method!r}")
    samples = _Samples(a, axis, keepdims, skip_nan)
    shape = fractions.shape + samples.result_shape
    if samples.rows.shape[-1] == 0:
        if not skip_nan:
            raise IndexError(f"cannot take a quantile of no values, in shape {a.shape}")
        return broadcast_to(_median(samples).reshape(samples.result_shape), shape).copy()
    if weights is None:
        values = _unweighted(samples, fractions.reshape(-1), method, type(q) in (int, float))
    else:
        rows = _weight_rows(samples, asarray(weights), axis is not None)
        values = _weighted(samples, fractions.reshape(-1), rows)
    return ascontiguousarray(moveaxis(values, -1, 0)).reshape(shape)


def median(
    a: ArrayLike,
    axis: AxesLike | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """Return the middle value, or the mean of the two middle ones. The input is never changed.

    >>> sw.median([[1, 9, 2], [4, 6, 5]], axis=1)
    array([2., 5.])
    """
    samples = _Samples(asarray(a), axis, keepdims, skip_nan=False)
    return _deliver(_median(samples).reshape(samples.result_shape), out)


def nanmedian(
    a: ArrayLike,
    axis: AxesLike | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    keepdims: bool = False,
) -> ndarray:
    """Return the median of the values that are not NaN.

    >>> float(sw.nanmedian([1, float("nan"), 4]))
    2.5
    """
    samples = _Samples(asarray(a), axis, keepdims, skip_nan=True)
    return _deliver(_median(samples).reshape(samples.result_shape), out)


def quantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxesLike | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return the values below which the fractions `q` of the data lie. The axes of `q` come first.

    `method` is any of NumPy's 13 estimators, of which "inverted_cdf" takes `weights`.

    >>> sw.quantile([1, 2, 3, 4, 5], [0.25, 0.6])
    array([2. , 3.4])
    """
    result = _quantile(a, q, axis, method, keepdims, weights, scale=1, skip_nan=False)
    return _deliver(result, out)


def nanquantile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxesLike | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return quantiles of the values that are not NaN.

    >>> sw.nanquantile([1, float("nan"), 5], [0.25])
    array([2.])
    """
    result = _quantile(a, q, axis, method, keepdims, weights, scale=1, skip_nan=True)
    return _deliver(result, out)


def percentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxesLike | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return quantiles for `q` in percent.

    >>> sw.percentile([1, 2, 3, 4, 5], [25, 100])
    array([2., 5.])
    """
    result = _quantile(a, q, axis, method, keepdims, weights, scale=100, skip_nan=False)
    return _deliver(result, out)


def nanpercentile(
    a: ArrayLike,
    q: ArrayLike,
    axis: AxesLike | None = None,
    out: ndarray | None = None,
    overwrite_input: bool = False,
    method: str = "linear",
    keepdims: bool = False,
    *,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return percentiles of the values that are not NaN.

    >>> sw.nanpercentile([1, float("nan"), 5], [25])
    array([2.])
    """
    result = _quantile(a, q, axis, method, keepdims, weights, scale=100, skip_nan=True)
    return _deliver(result, out)
