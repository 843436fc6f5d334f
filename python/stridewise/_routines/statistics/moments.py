"""Means and variances."""

import math
from typing import Any

from ... import _engine
from ..._core.array import OneOrMore, ndarray
from ..._core.axes import normalize_axes, normalize_axis
from ..._core.conversion import asanyarray, asarray
from ..._core.creation import full
from ..._core.dtypes import COMPLEX, FLOATING, DType, as_dtype, promote_types
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import as_number, certainly, holds_anywhere, is_same_shape, shapes_differ
from ..._core.typing import ArrayLike, AxesLike, DTypeLike
from ..._core.ufunc_reductions import ReducedAxes, as_axes, as_axes_of, as_mask, finish
from ..._core.ufuncs import multiply, sqrt
from ..._core.warnings import warn
from ..manipulation.shapes import broadcast_to
from ..mathematics.reductions import sum

__all__ = ["average", "mean", "std", "var", "var_mean"]

INEXACT = FLOATING + COMPLEX
EMPTY_MEAN = "Mean of empty slice"
NO_FREEDOM = "Degrees of freedom <= 0 for slice"


def _count(a: ndarray, axes: tuple[int, ...] | None) -> int:
    if axes is None:
        return a.size
    return math.prod([a.shape[normalize_axis(axis, a.ndim)] for axis in axes])


def result_dtype(a: ndarray, dtype: DTypeLike, out: Any) -> DType:
    """The dtype of a mean of `a`: the one asked for, or else one that serves `out` too."""
    if dtype is not None:
        return as_dtype(dtype)
    own = a.dtype if a.dtype in INEXACT else as_dtype(float)
    return promote_types(own, out.dtype) if getattr(out, "dtype", None) in INEXACT else own


def variance_dtype(dtype: DType, is_asked_for: bool) -> DType:
    """The dtype of a variance about a mean of `dtype`: real, unless the user asked otherwise."""
    return as_dtype(dtype.char.lower()) if dtype in COMPLEX and not is_asked_for else dtype


def one_correction(ddof: float, correction: float | None) -> float:
    """`ddof`, under either of its names."""
    if correction is not None and ddof != 0:
        raise ValueError(f"ddof={ddof} and correction={correction} mean the same: give only one")
    return as_number(ddof if correction is None else correction)  # type: ignore[no-any-return]


@with_shortcut
def mean(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
) -> ndarray:
    """The arithmetic mean, which is float64 for integers and NaN of no elements.

    >>> sw.mean([[1, 2], [3, 5]], axis=1)
    array([1.5, 4. ])
    """
    a = asanyarray(a)
    axes = as_axes(axis) if where is True else as_axes_of(a, axis)
    chosen = result_dtype(a, dtype, out)
    if where is True and chosen in INEXACT:
        if certainly(_count(a, axes) == 0):
            warn(EMPTY_MEAN)
        return finish(_engine.reductions.mean(a, axes, chosen, bool(keepdims)), out)
    result = _engine.routines.masked_mean(a, as_mask(where), axes, keepdims, chosen)
    return finish(asanyarray(result), out)


def _spread(
    a: ArrayLike,
    axis: ReducedAxes,
    dtype: DTypeLike,
    out: Any,
    correction: float,
    keepdims: bool,
    where: ArrayLike,
    centre: ArrayLike,
    takes_root: bool,
) -> ndarray:
    a = asanyarray(a)
    axes = as_axes(axis) if where is True else as_axes_of(a, axis)
    chosen = result_dtype(a, dtype, out)
    final = variance_dtype(chosen, dtype is not None)
    if where is True and centre is None and chosen in INEXACT:
        if certainly(_count(a, axes) <= correction):
            warn(NO_FREEDOM)
        result = _engine.reductions.variance(
            a, axes, chosen, bool(keepdims), float(correction), takes_root
        )
    else:
        result = asanyarray(
            _engine.routines.masked_variance(
                a, as_mask(where), axes, keepdims, chosen, centre, correction, False
            )
        )
        result = sqrt(result, out=...) if takes_root else result
    return finish(result if result.dtype == final else result.astype(final), out)


def var(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float | None = None,
) -> ndarray:
    """The variance: the sum of squared distances from the mean, over the count less `ddof`.

    `correction` is another name for `ddof`. `mean`, if known, has the shape that `keepdims` gives.

    >>> sw.var([[1, 2, 3], [2, 4, 6]], axis=1, ddof=1)
    array([1., 4.])
    """
    correction = one_correction(ddof, correction)
    return _spread(a, axis, dtype, out, correction, keepdims, where, mean, False)


def std(
    a: ArrayLike,
    axis: ReducedAxes = None,
    dtype: DTypeLike = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: ArrayLike = True,
    mean: ArrayLike = None,
    correction: float | None = None,
) -> ndarray:
    """The standard deviation: the square root of `var`, whose arguments it takes.

    >>> sw.std([[1, 3], [0, 4]], axis=1)
    array([1., 2.])
    """
    correction = one_correction(ddof, correction)
    return _spread(a, axis, dtype, out, correction, keepdims, where, mean, True)


def var_mean(
    a: ArrayLike, axis: ReducedAxes = None, *, correction: float | None = 1, keepdims: bool = False
) -> tuple[ndarray, ndarray]:
    """The variance and the mean of floats, from one pass. As in PyTorch, `correction` starts at 1.

    >>> sw.var_mean([[1.0, 2.0, 3.0], [2.0, 4.0, 6.0]], axis=1)
    (array([1., 4.]), array([2., 4.]))
    """
    a = asarray(a)
    if a.dtype not in INEXACT:
        raise TypeError(f"var_mean takes floating and complex arrays, not {a.dtype}")
    axes, correction = as_axes_of(a, axis), 1 if correction is None else correction
    if certainly(_count(a, axes) <= correction):
        warn(NO_FREEDOM)
    variances, means = _engine.reductions.var_mean(a, axes, bool(keepdims), float(correction))
    return finish(variances, None), finish(means, None)


def _aligned_weights(weights: ndarray, a: ndarray, axes: tuple[int, ...] | None) -> ndarray:
    """Weights for all of `a`, or for its `axes` in their order, laid out to broadcast to it."""
    if is_same_shape(weights.shape, a.shape) or (
        axes is None and not shapes_differ(weights.shape, a.shape)
    ):
        return weights
    if axes is None:
        raise TypeError(
            f"weights of shape {weights.shape} need an axis, as the array's is {a.shape}"
        )
    lengths = tuple(a.shape[axis] for axis in axes)
    if shapes_differ(weights.shape, lengths):
        raise ValueError(f"weights have shape {weights.shape}, but the axes {axes} have {lengths}")
    in_order = weights.transpose(sorted(range(len(axes)), key=axes.__getitem__))
    return in_order[tuple(slice(None) if axis in axes else None for axis in range(a.ndim))]


@with_shortcut
def average(
    a: ArrayLike,
    axis: AxesLike | None = None,
    weights: ArrayLike = None,
    returned: bool = False,
    *,
    keepdims: bool = False,
) -> OneOrMore:
    """The weighted mean; with `returned`, also the sum of the weights.

    >>> sw.average([[0, 4], [8, 0]], axis=1, weights=[1, 3])
    array([3., 2.])
    """
    a = asanyarray(a)
    axes = None if axis is None else normalize_axes(axis, a.ndim)
    if weights is None:
        result = mean(a, axes, keepdims=keepdims)
        return (
            (result, finish(full(result.shape, _count(a, axes), result.dtype), None))
            if returned
            else result
        )
    weights = _aligned_weights(asanyarray(weights), a, axes)
    dtype = promote_types(result_dtype(a, None, None), weights.dtype)
    total = sum(weights, axes, dtype, keepdims=keepdims)
    if holds_anywhere(total == 0):
        raise ZeroDivisionError("the weights sum to zero, so they cannot be normalized")
    result = sum(multiply(a, weights, dtype=dtype), axes, keepdims=keepdims) / total
    return (result, finish(broadcast_to(total, result.shape).copy(), None)) if returned else result
