"""Copies of an array with slices added or taken out."""

from typing import Any

from ... import _engine
from ..._core.array import ndarray
from ..._core.axes import normalize_axes, normalize_axis
from ..._core.conversion import asarray
from ..._core.creation import arange, full, ones_like
from ..._core.dtypes import isdtype
from ..._core.flat import slice_positions
from ..._core.modes import beside
from ..._core.scalars import bool_, int64
from ..._core.symbolic import Symbolic, certainly, shapes_differ
from ..._core.typing import ArrayLike, AxesLike
from ..manipulation.joining import concatenate, with_leading_axes
from ..manipulation.shapes import moveaxis, ravel
from ..manipulation.splitting import slice_axis
from .taking import nonzero, take, where

__all__ = ["append", "delete", "insert", "trim_zeros"]


def append(arr: ArrayLike, values: ArrayLike, axis: int | None = None) -> ndarray:
    """Add values at the end of an axis, or of the flattened array.

    >>> sw.append([1, 2], 3)
    array([1, 2, 3])
    """
    if axis is None:
        return concatenate([ravel(arr), ravel(values)])
    return concatenate([arr, values], axis)


def _array_and_axis(arr: ArrayLike, axis: int | None) -> tuple[ndarray, int]:
    a = asarray(arr)
    return (ravel(a), 0) if axis is None else (a, normalize_axis(axis, a.ndim))


def _ordered_like(a: ndarray, result: ndarray) -> ndarray:
    """In Fortran order if `a` is in that order only, and else in C order."""
    if a.ndim == 1:
        return result
    return asarray(result, order="F" if a.flags.fnc else "C")


def _positions(obj: ArrayLike | slice, length: int) -> ndarray:
    if isinstance(obj, slice):
        return slice_positions(obj, length)
    positions = asarray(obj)
    is_empty_list = certainly(positions.size == 0) and not hasattr(obj, "dtype")
    return positions.astype(int64) if is_empty_list else positions


def delete(arr: ArrayLike, obj: ArrayLike | slice, axis: int | None = None) -> ndarray:
    """Leave out the slices that an index, a slice, a list of indices or a mask selects.

    >>> sw.delete([10, 11, 12, 13], [0, -1])
    array([11, 12])
    """
    a, axis = _array_and_axis(arr, axis)
    return _ordered_like(a, _without(a, obj, axis))


def _without(a: ndarray, obj: ArrayLike | slice, axis: int) -> ndarray:
    length = a.shape[axis]
    if type(obj) is int:
        if certainly(obj < -length) or certainly(obj >= length):
            raise IndexError(f"index {obj} is out of bounds for axis {axis} with size {length}")
        rest = slice_axis(slice_axis(a, axis, obj, None), axis, 1, None)
        return concatenate([slice_axis(a, axis, None, obj), rest], axis)
    key = obj if isinstance(obj, slice) else _positions(obj, length)
    if isinstance(key, ndarray) and key.dtype.kind == "b" and shapes_differ(key.shape, (length,)):
        raise ValueError(f"a mask of shape {key.shape} does not fit an axis of length {length}")
    bounds = (key.start, key.stop, key.step) if isinstance(key, slice) else (key,)
    keep = beside(bounds, _engine.empty)(length, bool_, "C")
    keep[...] = True
    keep[key] = False
    return a[keep] if axis == 0 else take(a, nonzero(keep)[0], axis)


def _with_length(shape: tuple[int, ...], axis: int, length: int) -> tuple[int, ...]:
    return (*shape[:axis], length, *shape[axis + 1 :])


def _insert_run(a: ndarray, position: int, values: ndarray, axis: int) -> ndarray:
    length = a.shape[axis]
    head, tail = slice_axis(a, axis, None, position), slice_axis(a, axis, position, None)
    if certainly(position < -length) or certainly(position > length):
        raise IndexError(f"index {position} is out of bounds for axis {axis} with size {length}")
    run = full(_with_length(a.shape, axis, values.shape[axis]), values, a.dtype)
    return concatenate([head, run, tail], axis)


def _insert_each(a: ndarray, positions: ndarray, values: ndarray, axis: int) -> ndarray:
    length, count = a.shape[axis], positions.shape[0]
    if not isdtype(positions.dtype, "integral"):
        raise IndexError(f"positions to insert at must be integers, not {positions.dtype}")
    positions = positions.astype(int64)
    outside = positions[(positions < -length) | (positions > length)]
    if certainly(outside.size > 0):
        raise IndexError(f"index {outside[0]} is out of bounds for axis {axis} with size {length}")
    places = where(positions < 0, positions + length, positions)
    # Each value moves back by the number of values that are inserted before it.
    places[places.argsort(kind="stable")] += arange(count)
    is_old = ones_like(places, bool_, shape=length + count)
    is_old[places] = False
    result = beside([a, places, values], _engine.empty)(
        _with_length(a.shape, axis, length + count), a.dtype, "C"
    )
    leading = (slice(None),) * axis
    result[(*leading, places)] = values
    result[(*leading, is_old)] = a
    return result


def insert(
    arr: ArrayLike, obj: ArrayLike | slice, values: ArrayLike, axis: int | None = None
) -> ndarray:
    """Add values before the given positions of an axis, or of the flattened array.

    >>> sw.insert([1, 2, 3], [1, 3], [8, 9])
    array([1, 8, 2, 3, 9])
    """
    a, axis = _array_and_axis(arr, axis)
    positions = _positions(obj, a.shape[axis])
    if positions.ndim > 1 or (positions.dtype.kind == "b" and positions.ndim == 0):
        raise ValueError(f"cannot insert at {positions.dtype} positions of shape {positions.shape}")
    if positions.dtype.kind == "b":
        positions = nonzero(positions)[0]
    new = asarray(values, a.dtype)
    if not certainly(positions.size == 1):
        return _ordered_like(a, _insert_each(a, positions, new, axis))
    new = with_leading_axes(new, a.ndim)
    # As in `a[:, 1] = values`, a lone position takes values that lack the axis.
    position: Any = (
        positions.reshape(())[()] if isinstance(positions, Symbolic) else positions.item()
    )
    new = new if positions.ndim else moveaxis(new, 0, axis)
    return _ordered_like(a, _insert_run(a, position, new, axis))


def trim_zeros(filt: Any, trim: str = "fb", axis: AxesLike | None = None) -> Any:
    """Cut the zeros from the front (`f`) and back (`b`) of the given axes, by default of all.

    >>> sw.trim_zeros(sw.asarray([0, 1, 0, 2, 0]))
    array([1, 0, 2])
    """
    a, sides = asarray(filt), trim.lower()
    if sides not in ("f", "b", "fb", "bf"):
        raise ValueError(f"trim must be 'f', 'b' or 'fb', not {trim!r}")
    axes = range(a.ndim) if axis is None else normalize_axes(axis, a.ndim)
    if not axes:
        return filt
    is_nonzero = a != 0
    key = [slice(None)] * a.ndim
    for along in axes:
        others = tuple(other for other in range(a.ndim) if other != along)
        (used,) = nonzero(is_nonzero.any(others) if others else is_nonzero)
        start, stop = used.min(initial=a.shape[along]), used.max(initial=-1) + 1
        key[along] = slice(start if "f" in sides else None, stop if "b" in sides else None)
    return filt[key[0]] if a.ndim == 1 else a[tuple(key)]
