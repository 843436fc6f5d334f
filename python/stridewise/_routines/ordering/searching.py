"""Finding where values fall among sorted ones."""

from typing import Any, Literal

import numpy as np

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asarray, scalar_or_array
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, certainly, shapes_differ
from ..._core.typing import ArrayLike
from ..._interop.numpy_dispatch import run_in_numpy
from ..indexing.taking import where
from ..manipulation.joining import concatenate, stack
from .sorting import argsort

__all__ = ["digitize", "interp", "searchsorted"]

#: `interp` looks through so many points for a NaN, and as many more as it has values to find.
_MAX_SCANNED_POINTS = 4096


@with_shortcut
def searchsorted(
    a: ArrayLike,
    v: ArrayLike,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> ndarray:
    """Find where each of `v` would go in the ascending vector `a`, or in `a[sorter]`.

    >>> sw.searchsorted([10, 20, 20, 30], [20, 25])
    array([1, 3])
    >>> sw.searchsorted([10, 20, 20, 30], [20, 25], side="right")
    array([3, 3])
    """
    if side not in ("left", "right"):
        raise ValueError(f"search side must be 'left' or 'right', not {side!r}")
    ranks = _engine.sorting.searchsorted(a, v, side == "right", sorter)
    return scalar_or_array(ranks)


def digitize(x: ArrayLike, bins: ArrayLike, right: bool = False) -> ndarray:
    """Find the bin of each value. The edges `bins` may ascend or descend.

    A value on an edge belongs with the larger values, or with the smaller ones if `right` is true.

    >>> sw.digitize([0.5, 1.0, 7.0], [0, 1, 2])
    array([1, 2, 3])
    """
    x, edges = asarray(x), asarray(bins)
    if x.dtype.kind == "c" or edges.dtype.kind == "c":
        raise TypeError(f"digitize needs real numbers, but got {x.dtype} and {edges.dtype}")
    if edges.ndim != 1:
        raise ValueError(f"bins must be 1-dimensional, but got shape {edges.shape}")
    side: Literal["left", "right"] = "left" if right else "right"
    if isinstance(edges, Symbolic):
        falls = (edges[1:] < edges[:-1]).any()
        ranks = searchsorted(where(falls, edges[::-1], edges), x, side)
        return where(falls, edges.size - ranks, ranks)[()]
    if not (edges[1:] < edges[:-1]).any():
        return searchsorted(edges, x, side)
    if (edges[1:] > edges[:-1]).any():
        raise ValueError("bins must be monotonically increasing or decreasing")
    return edges.size - searchsorted(edges[::-1], x, side)


def _wrap_around(xp: ndarray, fp: ndarray, period: float) -> tuple[ndarray, ndarray]:
    """Return the points within one period, and a neighbour from outside it at either end."""
    if xp.ndim != 1 or shapes_differ(xp.shape, fp.shape):
        return xp, fp  # For the engine to refuse.
    xp = xp.astype("float64", casting="safe") % period
    order = argsort(xp)
    xp, fp = xp[order], fp[order]
    return concatenate([xp[-1:] - period, xp, xp[:1] + period]), concatenate([fp[-1:], fp, fp[:1]])


@with_shortcut
def interp(
    x: ArrayLike,
    xp: ArrayLike,
    fp: ArrayLike,
    left: complex | None = None,
    right: complex | None = None,
    period: float | None = None,
) -> ndarray:
    """Interpolate linearly between the points `(xp, fp)`, where `xp` ascends.

    Beyond the ends the result is `left` and `right`, by default the end values. With a `period`,
    the coordinates wrap around, and `xp` may be in any order.

    >>> sw.interp([0.5, 1.5, 9], [0, 1, 2], [0, 10, 30])
    array([ 5., 20., 30.])
    """
    x, xp, fp = asarray(x), asarray(xp), asarray(fp)
    if period is not None:
        if certainly(period == 0):
            raise ValueError("period must not be zero")
        x = x.astype("float64", casting="safe") % abs(period)
        xp, fp = _wrap_around(xp, fp, abs(period))
        left = right = None
    if _needs_numpys_search(x, xp, fp):
        return run_in_numpy(np.interp, (x, xp, fp, left, right), {})  # type: ignore[no-any-return]
    if fp.dtype.kind == "c":
        ends = [None if end is None else complex(end) for end in (left, right)]
        re = _engine.sorting.interp(x, xp, fp.real, *(e if e is None else e.real for e in ends))
        im = _engine.sorting.interp(x, xp, fp.imag, *(e if e is None else e.imag for e in ends))
        # Adding `1j * im` would turn an infinite part into NaN.
        result = stack([re, im], axis=-1).view("complex128")[..., 0]
    else:
        result = _engine.sorting.interp(x, xp, fp, _as_float(left), _as_float(right))
    return scalar_or_array(result)


def _needs_numpys_search(x: ndarray, xp: ndarray, fp: ndarray) -> bool:
    """With a NaN among the points, the result depends on the order in which they are tried."""
    if xp.dtype.kind != "f" or any(isinstance(each, Symbolic) for each in (x, xp, fp)):
        return False
    # A scan of a long table would take longer than NumPy's whole call.
    return xp.size > _MAX_SCANNED_POINTS + x.size or bool((xp != xp).any())


def _as_float(end: Any) -> float | None:
    return None if end is None else float(end)
