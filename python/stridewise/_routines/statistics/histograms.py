"""Counting values in bins."""

import math
import operator
from collections.abc import Callable, Sequence
from typing import Any, SupportsIndex

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asarray
from ..._core.dtypes import isdtype, result_type
from ..._core.modes import beside
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, as_length, holds_anywhere, shapes_differ
from ..._core.typing import ArrayLike
from ..._core.ufuncs import add
from ..._core.warnings import warn
from ..._graph.control import cond
from ..creation.ranges import linspace
from ..indexing.taking import where
from ..ordering.searching import searchsorted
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


def _outer_edges(x: ndarray, limits: _Range | None) -> tuple[Any, Any]:
    if limits is None and isinstance(is_empty := x.size == 0, Symbolic):
        # The edges of no values are 0 and 1, which no dtype rounds.
        limits = cond(
            is_empty, lambda: (x.dtype.type(0), x.dtype.type(1)), lambda: (x.min(), x.max())
        )
    elif limits is None:
        limits = (x.min(), x.max()) if x.size else (0, 1)
    first, last = limits
    if isinstance(first, Symbolic) or isinstance(last, Symbolic):
        is_point = asarray(first) == last
        return where(is_point, first - 0.5, first)[()], where(is_point, last + 0.5, last)[()]
    if not (math.isfinite(first) and math.isfinite(last) and first <= last):
        raise ValueError(
            f"the range of a histogram must be finite and ascend, not [{first}, {last}]"
        )
    return (first - 0.5, last + 0.5) if first == last else (first, last)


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


def _explicit_edges(edges: ndarray) -> ndarray:
    if edges.ndim != 1:
        raise ValueError(f"the edges of bins must be 1-dimensional, but got shape {edges.shape}")
    if holds_anywhere(edges[1:] < edges[:-1]):
        raise ValueError("the edges of bins must increase monotonically")
    return edges


def _edges(x: ndarray, bins: Any, limits: _Range | None, is_weighted: bool) -> ndarray:
    if not isinstance(bins, str) and asarray(bins).ndim > 0:
        return _explicit_edges(asarray(bins))
    first, last = _outer_edges(x, limits)
    if isinstance(bins, str):
        if is_weighted:
            raise TypeError(f"the estimator {bins!r} does not take weights")
        bins = _estimate_bin_count(x, bins, first, last)
    count = operator.index(bins)
    if count < 1:
        raise ValueError(f"the number of bins must be positive, not {count}")
    edges: ndarray = linspace(first, last, count + 1, dtype=result_type(x, first, last, 0.0))
    if holds_anywhere(edges[1:] <= edges[:-1]):
        raise ValueError(f"{edges.dtype} cannot tell {count} bins apart in [{first}, {last}]")
    return edges


def _flatten(a: ArrayLike, weights: ArrayLike | None) -> tuple[ndarray, ndarray | None]:
    a = asarray(a)
    if a.dtype.kind == "c":
        raise TypeError(f"a histogram needs real numbers, not {a.dtype}")
    x = (a.astype("uint8") if a.dtype.kind == "b" else a).reshape(-1)
    if weights is None:
        return x, None
    weights = asarray(weights)
    if shapes_differ(weights.shape, a.shape):
        raise ValueError(f"the weights have shape {weights.shape}, but the data has {a.shape}")
    return x, weights.reshape(-1)


def _totals(slots: ndarray, weights: ndarray | None, count: int) -> ndarray:
    if weights is None:
        return bincount(slots, minlength=count).reshape(count)
    if isdtype(weights.dtype, "real floating"):
        return bincount(slots, weights, count).reshape(count).astype(weights.dtype)
    totals = beside([slots, weights], _engine.zeros)(count, weights.dtype, "C")
    add.at(totals, slots, weights)
    return totals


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
    return _edges(_flatten(a, weights)[0], bins, range, weights is not None)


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
    x, weights = _flatten(a, weights)
    edges = _edges(x, bins, range, weights is not None)
    # Slot 0 takes what is outside the bins.
    slots = searchsorted(edges[:-1], x, "right")
    if edges.size:
        slots *= x <= edges[-1]
    counts = _totals(slots, weights, edges.size)[1:]
    if density:
        return counts / (edges[1:] - edges[:-1]).astype("float64") / counts.sum(), edges
    return counts, edges
