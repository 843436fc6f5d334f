"""Counting values in bins."""

import math
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._core.dtypes import result_type
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, as_length
from ..._core.typing import ArrayLike
from ..._core.warnings import warn
from .quantiles import percentile

__all__ = ["bincount", "histogram", "histogram_bin_edges"]

_Range = Sequence[Any] | ndarray


@with_shortcut
def bincount(
    x: ArrayLike, /, weights: ArrayLike | None = None, minlength: SupportsIndex = 0
) -> ndarray:
    """Count how often each integer from 0 up occurs, or add up the `weights` of each.

    >>> sw.bincount([0, 2, 2])
    array([1, 0, 2])
    >>> sw.bincount([0, 2, 2], weights=[0.5, 1, 2], minlength=4)
    array([0.5, 0. , 3. , 0. ])
    """
    numbers = asarray(x, "int64") if isinstance(x, Sequence) and not x else asarray(x)
    return _engine.sorting.bincount(
        numbers, None if weights is None else asarray(weights), as_length(minlength)
    )


def _spread(x: ndarray) -> float:
    return float(x.max().item() - x.min().item())


def _sturges_width(x: ndarray) -> float:
    return _spread(x) / (math.log2(x.size) + 1)


def _square_root_width(x: ndarray) -> float:
    return _spread(x) / math.sqrt(x.size)


def _freedman_diaconis_width(x: ndarray) -> float:
    lower, upper = percentile(x, [25, 75])
    return float(2 * (upper - lower) * x.size ** (-1 / 3))


def _doane_width(x: ndarray) -> float:
    n, deviation = x.size, x.std()
    if n <= 2 or deviation == 0:
        return 0.0
    skewness = float((((x - x.mean()) / deviation) ** 3).mean())
    standard_error = math.sqrt(6 * (n - 2) / ((n + 1) * (n + 3)))
    return _spread(x) / (1 + math.log2(n) + math.log2(1 + abs(skewness) / standard_error))


def _stone_width(x: ndarray, limits: _Range) -> float:
    """Return the width with the least squared error under leave-one-out cross-validation."""
    n, spread = x.size, _spread(x)
    if n <= 1 or spread == 0:
        return 0.0

    def error(bins: int) -> float:
        shares = histogram(x, bins, limits)[0] / n
        return (2 - (n + 1) * float((shares * shares).sum())) / (spread / bins)

    most = max(100, math.isqrt(n))
    best = min(range(1, most + 1), key=error)
    if best == most:
        warn(f"the best number of bins may be above the {most} that were tried")
    return spread / best


_BIN_WIDTHS: dict[str, Callable[[ndarray, _Range], float]] = {
    "auto": lambda x, _: min(
        max(_freedman_diaconis_width(x), _square_root_width(x) / 2), _sturges_width(x)
    ),
    "doane": lambda x, _: _doane_width(x),
    "fd": lambda x, _: _freedman_diaconis_width(x),
    "rice": lambda x, _: _spread(x) / (2 * x.size ** (1 / 3)),
    "scott": lambda x, _: (24 * math.sqrt(math.pi) / x.size) ** (1 / 3) * float(x.std()),
    "sqrt": lambda x, _: _square_root_width(x),
    "stone": _stone_width,
    "sturges": lambda x, _: _sturges_width(x),
}


def _estimate_bin_count(x: ndarray, estimator: str, first: Any, last: Any) -> int:
    if estimator not in _BIN_WIDTHS:
        raise ValueError(f"bins must be one of {', '.join(_BIN_WIDTHS)}, not {estimator!r}")
    x = x[(x >= first) & (x <= last)]
    width = _BIN_WIDTHS[estimator](x, (first, last)) if x.size else 0
    if width == 0:
        return 1
    if x.dtype.kind in "iu":
        width = max(width, 1)
    return math.ceil((float(last) - float(first)) / width)


def _edges(x: ndarray, bins: Any, limits: _Range | None, is_weighted: bool) -> ndarray:
    if not isinstance(bins, str) and (edges := asarray(bins)).ndim > 0:
        _engine.routines.check_edges(edges)
        return edges
    if limits is None and isinstance(is_empty := x.size == 0, Symbolic):
        from ..._graph.control import cond

        # The edges of no values are 0 and 1, which no dtype rounds.
        limits = cond(
            is_empty, lambda: (x.dtype.type(0), x.dtype.type(1)), lambda: (x.min(), x.max())
        )
    first, last = _engine.routines.outer_edges(x, limits)
    if isinstance(bins, str):
        if is_weighted:
            raise TypeError(f"the estimator {bins!r} does not take weights")
        bins = _estimate_bin_count(x, bins, first, last)
    return _engine.routines.even_edges(first, last, bins, result_type(x, first, last, 0.0))


def histogram_bin_edges(
    a: ArrayLike,
    bins: ArrayLike | str = 10,
    range: _Range | None = None,
    weights: ArrayLike | None = None,
) -> ndarray:
    """Return the edges that `histogram` would use.

    >>> sw.histogram_bin_edges([0, 1, 6], bins=3)
    array([0., 2., 4., 6.])
    """
    weights = None if weights is None else asarray(weights)
    x = _engine.routines.histogram_values(asarray(a), weights)
    return _edges(x, bins, range, weights is not None)


def histogram(
    a: ArrayLike,
    bins: ArrayLike | str = 10,
    range: _Range | None = None,
    density: bool | None = None,
    weights: ArrayLike | None = None,
) -> tuple[ndarray, ndarray]:
    """Count the values in each bin, and return the counts and the edges.

    `bins` is a number of equal bins over `range`, their edges, or the name of an estimator such as
    "auto". A bin includes its left edge, and the last one its right edge too.

    >>> sw.histogram([0, 1, 1, 4], bins=2)
    (array([3, 1]), array([0., 2., 4.]))
    """
    weights = None if weights is None else asarray(weights)
    x = _engine.routines.histogram_values(asarray(a), weights)
    edges = _edges(x, bins, range, weights is not None)
    return _engine.routines.count_in_bins(x, edges, weights, density), edges
