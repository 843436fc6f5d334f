"""Coordinate grids, and arrays spelled with slices."""

import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from ... import _engine
from ..._core.arguments import as_common_arrays
from ..._core.array import OneOrMore, ndarray
from ..._core.conversion import asarray
from ..._core.creation import arange, empty
from ..._core.dtypes import UnsupportedDTypeError, result_type
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import Symbolic, as_number, certainly
from ..._core.typing import ArrayLike, DTypeLike
from ..._interop.numpy_dispatch import run_in_numpy
from ..manipulation.joining import concatenate
from ..mathematics.numerics import iscomplexobj
from .ranges import linspace

__all__ = ["c_", "fromfunction", "index_exp", "indices", "meshgrid", "mgrid", "ogrid", "r_", "s_"]

_T = TypeVar("_T")


def meshgrid(
    *xi: ArrayLike, copy: bool = True, sparse: bool = False, indexing: str = "xy"
) -> tuple[ndarray, ...]:
    """Return each coordinate of every point of a grid. With `xy`, the first runs along rows.

    >>> x, y = sw.meshgrid([1, 2, 3], [8, 9])
    >>> x.tolist(), y.tolist()
    ([[1, 2, 3], [1, 2, 3]], [[8, 8, 8], [9, 9, 9]])
    """
    if indexing not in ("xy", "ij"):
        raise ValueError(f"indexing must be 'xy' or 'ij', not {indexing!r}")
    return _engine.routines.meshgrid(list(map(asarray, xi)), indexing == "xy", sparse, copy)


@with_shortcut
def indices(dimensions: Sequence[int], dtype: DTypeLike = int, sparse: bool = False) -> OneOrMore:
    """Return the index along each axis of every element of a shape.

    >>> sw.indices((2, 2)).tolist()
    [[[0, 0], [1, 1]], [[0, 1], [0, 1]]]
    """
    dimensions = tuple(map(as_number, dimensions))
    if any(certainly(length < 0) for length in dimensions):
        raise ValueError(f"negative dimensions are not allowed, but got shape {dimensions}")
    vectors = [arange(length, dtype=dtype) for length in dimensions]
    if sparse:
        return _engine.routines.spread(vectors)
    return _engine.routines.dense_grid(vectors) if vectors else empty(0, dtype)


def fromfunction(
    function: Callable[..., _T], shape: Sequence[int], *, dtype: DTypeLike = float, **kwargs: Any
) -> _T:
    """Call a function once, with an array of indices for each axis of a shape.

    >>> sw.fromfunction(lambda i, j: 10 * i + j, (2, 2), dtype=int).tolist()
    [[0, 1], [10, 11]]
    """
    if "like" in kwargs:  # It is NumPy's keyword, and not the function's.
        return run_in_numpy(np.fromfunction, (function, shape), {"dtype": dtype, **kwargs})  # type: ignore[no-any-return]
    try:
        grid = indices(shape, dtype)
    except UnsupportedDTypeError:
        grid = run_in_numpy(np.indices, (shape, dtype), {})
    return function(*grid, **kwargs)


def _sample_count(span: slice) -> int | None:
    """Return the number of samples that an imaginary step asks for, or None for a real step."""
    return int(abs(span.step)) if span.step is not None and iscomplexobj(span.step) else None


def _range_of(span: slice) -> ndarray:
    start = 0 if span.start is None else span.start
    count = _sample_count(span)
    if count is None:
        return arange(start, span.stop, 1 if span.step is None else span.step)
    samples: ndarray = linspace(start, span.stop, count)
    return samples


def _grid_vectors(spans: Sequence[slice]) -> list[ndarray]:
    """Return the ranges of several slices, in the dtype that all their numbers have in common."""
    counts = [_sample_count(span) for span in spans]
    numbers = [0]
    for span, count in zip(spans, counts, strict=True):
        step = span.step if count is None else abs(span.step)
        numbers += [number for number in (span.start, span.stop, step) if number is not None]
    dtype = result_type(*numbers)
    vectors = []
    for span, count in zip(spans, counts, strict=True):
        start, step = 0 if span.start is None else span.start, 1 if span.step is None else span.step
        if count is None:
            steps = (span.stop - start) / step
            count = steps if isinstance(steps, Symbolic) else math.ceil(steps)  # type: ignore[assignment]
            vectors.append(arange(count, dtype=dtype) * step + start)
        else:
            vectors.append(linspace(start, span.stop, count, dtype=dtype))
    return vectors


def _grid(key: slice | Sequence[slice], combine: Callable[..., Any], theirs: Any) -> Any:
    """Combine the ranges of a key. NumPy's grid `theirs` takes the dtypes that the engine lacks."""
    with suppress(UnsupportedDTypeError):
        return _range_of(key) if isinstance(key, slice) else combine(_grid_vectors(key))
    return run_in_numpy(theirs.__getitem__, (key,), {})


class _DenseGrid:
    """`mgrid[a:b:step, ...]` stacks a grid's coordinates. A step of `5j` means 5 samples, with `b`.

    >>> sw.mgrid[0:2, 0:1:3j].tolist()
    [[[0.0, 0.0, 0.0], [1.0, 1.0, 1.0]], [[0.0, 0.5, 1.0], [0.0, 0.5, 1.0]]]
    """

    def __getitem__(self, key: slice | Sequence[slice]) -> ndarray:
        return _grid(key, _engine.routines.dense_grid, np.mgrid)  # type: ignore[no-any-return]


class _OpenGrid:
    """`ogrid[a:b:step, ...]` gives the coordinates of `mgrid` as arrays that broadcast together.

    >>> [axis.shape for axis in sw.ogrid[:2, :3]]
    [(2, 1), (1, 3)]
    """

    def __getitem__(self, key: slice | Sequence[slice]) -> Any:
        return _grid(key, _engine.routines.spread, np.ogrid)


class _Joiner:
    """`r_[...]` joins numbers, arrays and ranges along the first axis, and `c_[...]` as columns.

    A leading string `"axis,ndim,place"` sets the axis, the least number of axes of each item, and
    where among those an item's own axes start.

    >>> sw.r_[0:3, 7, [8, 9]]
    array([0, 1, 2, 7, 8, 9])
    >>> sw.c_[[1, 2], [3, 4]].tolist()
    [[1, 3], [2, 4]]
    """

    def __init__(self, axis: int, ndim: int, place: int) -> None:
        self._settings = [axis, ndim, place]

    def _read_directive(self, text: str) -> list[int]:
        try:
            given = [int(field) for field in text.split(",")]
        except ValueError:
            raise ValueError(f"unknown directive {text!r}: expected 'axis,ndim,place'") from None
        return (given + self._settings[len(given) :])[:3]

    def __getitem__(self, key: Any) -> ndarray:
        items = list(key) if isinstance(key, tuple) else [key]
        if not any(isinstance(item, str) and item in ("r", "c") for item in items[:1]):
            with suppress(UnsupportedDTypeError):
                return self._join(items)
        # It asks for a matrix, or for a dtype that the engine lacks.
        theirs = np.r_ if self._settings[0] == 0 else np.c_
        return run_in_numpy(theirs.__getitem__, (key,), {})  # type: ignore[no-any-return]

    def _join(self, items: list[Any]) -> ndarray:
        has_directive = bool(items) and isinstance(items[0], str)
        axis, ndim, place = self._read_directive(items.pop(0)) if has_directive else self._settings
        if any(isinstance(item, str) for item in items):
            raise ValueError("a directive must be the first item")
        parts = []
        for part in as_common_arrays(_range_of(i) if isinstance(i, slice) else i for i in items):
            missing = max(ndim - part.ndim, 0)
            before = min(place, missing) if place >= 0 else max(missing + place + 1, 0)
            parts.append(part[(None,) * before + (...,) + (None,) * (missing - before)])
        return concatenate(parts, axis)


class _Key:
    """`s_[...]` returns the key between its brackets.

    >>> sw.s_[1::2]
    slice(1, None, 2)
    """

    def __getitem__(self, key: _T) -> _T:
        return key


class _KeyTuple:
    """`index_exp[...]` returns the key between its brackets, always as a tuple.

    >>> sw.index_exp[1::2]
    (slice(1, None, 2),)
    """

    def __getitem__(self, key: Any) -> tuple[Any, ...]:
        return key if isinstance(key, tuple) else (key,)


mgrid = _DenseGrid()
ogrid = _OpenGrid()
r_ = _Joiner(axis=0, ndim=1, place=-1)
c_ = _Joiner(axis=-1, ndim=2, place=0)
s_ = _Key()
index_exp = _KeyTuple()
