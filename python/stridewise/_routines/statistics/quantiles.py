"""Medians, quantiles and percentiles."""

from ..._core.array import ndarray
from ..._core.conversion import asarray, ascontiguousarray, deliver, scalar_or_array
from ..._core.symbolic import holds_anywhere
from ..._core.typing import ArrayLike, AxesLike
from ..manipulation.shapes import broadcast_to, moveaxis
from .estimators import (
    METHODS,
    Samples,
    median_of,
    unweighted_quantiles,
    weight_rows,
    weighted_quantiles,
)

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]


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


def _delivered(result: ndarray, out: ndarray | None) -> ndarray:
    """NumPy lets a single quantile go into a vector of one element."""
    return deliver(
        result[None] if getattr(out, "shape", ()) == (1,) and not result.ndim else result, out
    )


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
    if method not in METHODS:
        raise ValueError(f"method must be one of {', '.join(METHODS)}, not {method!r}")
    if weights is not None and method != "inverted_cdf":
        raise ValueError(f"only the method 'inverted_cdf' takes weights, not {method!r}")
    samples = Samples(a, axis, keepdims, skip_nan)
    shape = fractions.shape + samples.result_shape
    if samples.rows.shape[-1] == 0:
        if not skip_nan:
            raise IndexError(f"cannot take a quantile of no values, in shape {a.shape}")
        missing = median_of(samples).reshape(samples.result_shape)
        return scalar_or_array(broadcast_to(missing, shape).copy())
    if weights is None:
        values = unweighted_quantiles(
            samples, fractions.reshape(-1), method, type(q) in (int, float)
        )
    else:
        rows = weight_rows(samples, asarray(weights), axis is not None)
        values = weighted_quantiles(samples, fractions.reshape(-1), rows)
    return scalar_or_array(ascontiguousarray(moveaxis(values, -1, 0)).reshape(shape))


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
    samples = Samples(asarray(a), axis, keepdims, skip_nan=False)
    return deliver(scalar_or_array(median_of(samples).reshape(samples.result_shape)), out)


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
    samples = Samples(asarray(a), axis, keepdims, skip_nan=True)
    return deliver(scalar_or_array(median_of(samples).reshape(samples.result_shape)), out)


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
    return _delivered(result, out)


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
    return _delivered(result, out)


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
    return _delivered(result, out)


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
    return _delivered(result, out)
