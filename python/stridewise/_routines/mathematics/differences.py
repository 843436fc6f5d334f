"""Differences, derivatives and integrals of samples."""

from typing import Any

from ... import _engine
from ..._core.array import OneOrMore, ndarray
from ..._core.axes import normalize_axes, normalize_axis
from ..._core.conversion import asarray
from ..._core.dtypes import isdtype
from ..._core.scalars import float64
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import certainly, shapes_differ
from ..._core.typing import ArrayLike, AxesLike
from ..manipulation.joining import concatenate
from ..manipulation.shapes import broadcast_to, ravel, swapaxes
from ..manipulation.splitting import slice_axis

__all__ = ["diff", "ediff1d", "gradient", "trapezoid"]


def _as_end(values: ArrayLike, a: ndarray, axis: int) -> ndarray:
    end = asarray(values)
    return end if end.ndim else broadcast_to(end, (*a.shape[:axis], 1, *a.shape[axis + 1 :]))


def diff(
    a: ArrayLike, n: int = 1, axis: int = -1, prepend: ArrayLike = None, append: ArrayLike = None
) -> ndarray:
    """Subtract from each element the one before it, `n` times over. Bools give whether they differ.

    >>> sw.diff([1, 4, 9], prepend=0)
    array([1, 3, 5])
    """
    whole = asarray(a)
    if n > 0 and (prepend is not None or append is not None):
        axis = normalize_axis(axis, whole.ndim)
        parts = [
            _as_end(part, whole, axis) for part in (prepend, whole, append) if part is not None
        ]
        whole = concatenate(parts, axis)
    return _engine.routines.diff(whole, n, axis)


def ediff1d(ary: ArrayLike, to_end: ArrayLike = None, to_begin: ArrayLike = None) -> ndarray:
    """Return the differences of the flattened array, between optional first and last values.

    >>> sw.ediff1d([1, 4, 9], to_begin=0)
    array([0, 3, 5])
    """
    flat = ravel(ary)
    steps = flat[1:] - flat[:-1]
    if to_begin is None and to_end is None:
        return steps
    parts = [ravel(part) for part in (to_begin, steps, to_end) if part is not None]
    return concatenate(parts, dtype=flat.dtype)


def _as_inexact(a: ndarray) -> ndarray:
    return a.astype(float64) if isdtype(a.dtype, "integral") else a


def _even_slopes(f: ndarray, step: Any, edge_order: int) -> list[ndarray]:
    """Return the slopes at the first sample, the inner ones and the last, along the first axis."""
    inner = (f[2:] - f[:-2]) / (2.0 * step)
    if edge_order == 1:
        return [(f[1:2] - f[:1]) / step, inner, (f[-1:] - f[-2:-1]) / step]
    first = -1.5 / step * f[:1] + 2.0 / step * f[1:2] - 0.5 / step * f[2:3]
    last = 0.5 / step * f[-3:-2] - 2.0 / step * f[-2:-1] + 1.5 / step * f[-1:]
    return [first, inner, last]


def _uneven_slopes(f: ndarray, steps: ndarray, edge_order: int) -> list[ndarray]:
    """As `_even_slopes`, from the parabola through each three neighbours, in Newton's form."""
    secants = (f[1:] - f[:-1]) / steps
    bends = (secants[1:] - secants[:-1]) / (steps[1:] + steps[:-1])
    inner = secants[:-1] + bends * steps[:-1]
    if edge_order == 1:
        return [secants[:1], inner, secants[-1:]]
    return [secants[:1] - bends[:1] * steps[:1], inner, secants[-1:] + bends[-1:] * steps[-1:]]


def _derivative(f: ndarray, axis: int, spacing: ArrayLike, edge_order: int) -> ndarray:
    length = f.shape[axis]
    if certainly(length <= edge_order):
        raise ValueError(
            f"a gradient of edge order {edge_order} needs {edge_order + 1} samples, "
            f"but axis {axis} has {length}"
        )
    lines, coordinates = swapaxes(f, 0, axis), asarray(spacing)
    if coordinates.ndim == 0:
        slopes = _even_slopes(lines, spacing, edge_order)
    elif not shapes_differ(coordinates.shape, (length,)):
        steps = diff(_as_inexact(coordinates))[(..., *(None,) * (f.ndim - 1))]
        slopes = _uneven_slopes(lines, steps, edge_order)
    else:
        raise ValueError(
            f"coordinates of shape {coordinates.shape} do not fit axis {axis} of length {length}"
        )
    return concatenate([swapaxes(part, 0, axis) for part in slopes], axis, dtype=f.dtype)


@with_shortcut
def gradient(
    f: ArrayLike, *varargs: ArrayLike, axis: AxesLike | None = None, edge_order: int = 1
) -> OneOrMore:
    """Estimate the derivative along each axis by central differences; several give a tuple.

    `varargs` is one spacing for all axes, or a spacing or a vector of coordinates for each.

    >>> sw.gradient([0, 1, 4, 9], 0.5)
    array([ 2.,  4.,  8., 10.])
    """
    f = _as_inexact(asarray(f))
    axes = range(f.ndim) if axis is None else normalize_axes(axis, f.ndim)
    spacings = varargs or (1.0,)
    if len(spacings) == 1 and asarray(spacings[0]).ndim == 0:
        spacings *= len(axes)
    if len(spacings) != len(axes):
        raise TypeError(f"gradient got {len(spacings)} spacings for {len(axes)} axes")
    if edge_order not in (1, 2):
        raise ValueError(f"edge_order must be 1 or 2, not {edge_order}")
    slopes = [
        _derivative(f, along, spacing, edge_order)
        for along, spacing in zip(axes, spacings, strict=True)
    ]
    return slopes[0] if len(slopes) == 1 else tuple(slopes)


@with_shortcut
def trapezoid(y: ArrayLike, x: ArrayLike = None, dx: ArrayLike = 1.0, axis: int = -1) -> ndarray:
    """Integrate samples at coordinates `x`, or `dx` apart, by the trapezoidal rule.

    >>> float(sw.trapezoid([0, 1, 2], dx=0.5))
    1.0
    """
    samples = asarray(y)
    along = normalize_axis(axis, samples.ndim)
    if x is not None:
        x = asarray(x)
        dx = (
            diff(x)[(..., *(None,) * (samples.ndim - 1 - along))]
            if x.ndim == 1
            else diff(x, axis=axis)
        )
    sides = slice_axis(samples, along, 1, None) + slice_axis(samples, along, None, -1)
    area: ndarray = (sides * dx / 2.0).sum(axis)
    return area
