"""A given number of samples between two ends."""

import math
from typing import Any

from ..._core.arguments import as_operand
from ..._core.array import OneOrMore, ndarray
from ..._core.conversion import asarray, check_device
from ..._core.creation import arange
from ..._core.dtypes import isdtype, result_type
from ..._core.scalars import float64
from ..._core.symbolic import Symbolic, as_length, certainly, holds_anywhere
from ..._core.typing import ArrayLike, DTypeLike
from ..._core.ufuncs import floor, log10, power, sign
from ..indexing.taking import where
from ..lengths import larger
from ..manipulation.joining import with_leading_axes
from ..manipulation.shapes import moveaxis

__all__ = ["geomspace", "linspace", "logspace"]


def _finish(samples: ndarray, axis: int, dtype: DTypeLike) -> ndarray:
    if axis != 0:
        samples = moveaxis(samples, 0, axis)
    return samples if dtype is None else samples.astype(dtype, copy=False)


def _offsets(
    counts: ndarray, span: ndarray, intervals: int, *, is_constant: bool
) -> tuple[ndarray, Any]:
    """Return each sample's distance from the start, and the step. It may overwrite `counts`."""
    if isinstance(intervals, Symbolic):
        intervals = larger(intervals, 1)
    elif intervals <= 0:
        return counts * span, math.nan
    step = span / intervals
    # Where the step underflows, dividing first keeps the samples apart.
    vanishes = step == 0
    if is_constant:
        if vanishes:
            counts /= intervals
        counts *= span if vanishes else step
        return counts, step
    vanishes = vanishes.any()
    return where(vanishes, counts / intervals, counts) * where(vanishes, span, step), step


def linspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DTypeLike = None,
    axis: int = 0,
    *,
    device: str | None = None,
) -> OneOrMore:
    """Return `num` evenly spaced samples, and with `retstep` also their spacing.

    >>> sw.linspace(0, 1, 5)
    array([0.  , 0.25, 0.5 , 0.75, 1.  ])
    """
    check_device(device)
    if isinstance(num, float):
        raise TypeError(f"the number of samples must be an integer, not {num}")
    if certainly(num < 0):
        raise ValueError(f"the number of samples may not be negative, but got {num}")
    is_constant = all(isinstance(each, int | float) for each in (start, stop, num))
    ends = as_operand(start), as_operand(stop)
    computed = result_type(*ends, 1.0)
    first, last = (asarray(end, computed) for end in ends)
    span = last - first
    counts = arange(num, dtype=computed)[(..., *(None,) * span.ndim)]
    intervals = as_length(num) - 1 if endpoint else as_length(num)
    samples, step = _offsets(counts, span, intervals, is_constant=is_constant)
    samples += first
    if endpoint:
        samples[1:][-1:] = last
    if dtype is not None and isdtype(result_type(dtype), "integral"):
        samples = floor(samples)
    samples = _finish(samples, axis, dtype)
    return (samples, step) if retstep else samples


def logspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    base: ArrayLike = 10.0,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> ndarray:
    """Return `base` to the power of `num` evenly spaced exponents.

    >>> sw.logspace(0, 3, 4, base=2)
    array([1., 2., 4., 8.])
    """
    if not isinstance(base, int | float):
        base = asarray(base)
        if base.ndim:
            start = with_leading_axes(start, base.ndim)
            stop = asarray(stop)
    return _finish(power(base, linspace(start, stop, num, endpoint)), axis, dtype)


def geomspace(
    start: ArrayLike,
    stop: ArrayLike,
    num: int = 50,
    endpoint: bool = True,
    dtype: DTypeLike = None,
    axis: int = 0,
) -> ndarray:
    """Return `num` samples of which each is the same multiple of the one before.

    >>> sw.geomspace(1, 100, 3).round(9).tolist()
    [1.0, 10.0, 100.0]
    """
    first, last = asarray(start), asarray(stop)
    if holds_anywhere((first == 0) | (last == 0)):
        raise ValueError(
            f"a geometric sequence cannot include zero, but runs from {start} to {stop}"
        )
    computed = result_type(first, last, float64 if dtype is None else dtype, 1.0)
    first, last = first.astype(computed), last.astype(computed)
    # Turned so that it starts on the positive axis, the sequence has logarithms.
    direction = sign(first)
    samples = logspace(log10(first / direction), log10(last / direction), num, endpoint) * direction
    samples[:1] = first
    if endpoint:
        samples[1:][-1:] = last
    return _finish(samples, axis, dtype)
