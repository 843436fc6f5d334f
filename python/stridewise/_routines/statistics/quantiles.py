"""Medians, quantiles and percentiles."""

import math

from ... import _engine
from ..._core.arguments import as_optional_tuple
from ..._core.array import ndarray
from ..._core.axes import normalize_axes
from ..._core.conversion import asarray, deliver, scalar_or_array
from ..._core.symbolic import Symbolic, is_same_shape
from ..._core.typing import ArrayLike, AxesLike

__all__ = ["median", "nanmedian", "nanpercentile", "nanquantile", "percentile", "quantile"]


def _delivered(result: ndarray, out: ndarray | None) -> ndarray:
    """NumPy lets a single quantile go into a vector of one element."""
    needs_axis = out is not None and is_same_shape(getattr(out, "shape", ()), (1,))
    return deliver(result[None] if needs_axis and not result.ndim else result, out)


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
    result = _engine.routines.quantile(
        asarray(a),
        asarray(q),
        as_optional_tuple(axis),
        None if weights is None else asarray(weights),
        str(method),
        keepdims,
        skip_nan,
        type(q) in (int, float),
        scale,
    )
    return scalar_or_array(result)


def _median(a: ndarray, axis: AxesLike | None, keepdims: bool, *, skip_nan: bool) -> ndarray:
    axes = as_optional_tuple(axis)

    def of_some() -> ndarray:
        return asarray(_engine.routines.median(a, axes, keepdims, skip_nan))

    if isinstance(a, Symbolic):
        reduced = range(a.ndim) if axes is None else normalize_axes(axes, a.ndim)
        if isinstance(is_empty := math.prod(a.shape[i] for i in reduced) == 0, Symbolic):
            from ..._graph.control import cond

            result = cond(is_empty, lambda: asarray(a.mean(axes, keepdims=keepdims)), of_some)
            return scalar_or_array(asarray(result))
    return scalar_or_array(of_some())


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
    return deliver(_median(asarray(a), axis, keepdims, skip_nan=False), out)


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
    return deliver(_median(asarray(a), axis, keepdims, skip_nan=True), out)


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
