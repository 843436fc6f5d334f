"""The functions that the engine's routines call, by these names and with positional arguments.

A routine such as `pad` or `quantile` is composed once, in cpp/src/routines, for C++ and for Python.
`vocabulary.hpp` there says what each of these means.
"""

# The engine is what uses the imported names.
# ruff: noqa: F401

import math
from collections.abc import Sequence
from typing import Any

from . import _engine
from ._core import ufuncs
from ._core.array import ndarray
from ._core.conversion import asarray, ascontiguousarray
from ._core.creation import empty_like, ones
from ._core.dtypes import DType
from ._core.keys import NUMPY
from ._core.modes import beside
from ._core.symbolic import Symbolic, certainly, holds_anywhere, typical
from ._core.warnings import warn
from ._routines.creation.ranges import linspace
from ._routines.indexing.taking import take_along_axis, where
from ._routines.lengths import larger, smaller
from ._routines.manipulation.shapes import broadcast_to, expand_dims, squeeze, swapaxes
from ._routines.mathematics import reductions
from ._routines.mathematics.reductions import all, any, cumsum, max, min, sum
from ._routines.ordering.searching import searchsorted
from ._routines.ordering.sorting import argsort, partition, sort
from ._routines.products.matmul import matmul
from ._routines.statistics.moments import mean

globals().update({name: ufunc for name, ufunc in ufuncs.BY_NAME.items() if name != "where"})
pow = ufuncs.power
plain = asarray
known_value = int
is_finite_number = math.isfinite
ravel, transpose = _engine.ravel, _engine.transpose
add_at = ufuncs.add.at
bincount = _engine.sorting.bincount


def is_known(value: Any) -> bool:
    return not isinstance(value, Symbolic)


def warn_about(a: ndarray, message: str) -> None:
    warn(message)


def cast(a: ndarray, dtype: DType) -> ndarray:
    return a.astype(dtype, copy=False)


def copy(a: ndarray, order: str) -> ndarray:
    return a.copy(order)


def real(a: ndarray) -> ndarray:
    return a.real


def imag(a: ndarray) -> ndarray:
    return a.imag


def rint_in_place(a: ndarray) -> ndarray:
    result: ndarray = ufuncs.rint(a, out=a if type(a) is ndarray else None)
    return result


def assign_parts(a: ndarray, real_parts: ndarray, imaginary_parts: ndarray) -> None:
    a.real, a.imag = real_parts, imaginary_parts


def concatenate(arrays: Sequence[ndarray], axis: int) -> ndarray:
    return _engine.joining.concatenate(list(arrays), axis, None)


def flatnonzero(vector: ndarray) -> ndarray:
    return vector.nonzero()[0]


def flat_view(a: ndarray) -> ndarray | None:
    return _engine.reshape(a, -1, "C") if _engine.reshapes_as_view(a, -1, "C") else None


def check_positions(positions: Any, size: int) -> None:
    _engine.plan(size, positions, NUMPY)


def integers_like(a: ndarray, integers: Sequence[int]) -> ndarray:
    return asarray(integers)


def weak_number_like(a: ndarray, number: int) -> int:
    return number


def number_like(a: ndarray, number: float, dtype: DType) -> ndarray:
    return asarray(number, dtype)


def ones_vector_like(a: ndarray, length: int, dtype: DType) -> ndarray:
    return ones(length, dtype)


def allocate_beside(
    a: ndarray, shape: Sequence[int], dtype: DType, order: str, zeroed: bool
) -> ndarray:
    return beside([a], _engine.zeros if zeroed else _engine.empty)(shape, dtype, order)


def arange_beside(a: ndarray | None, start: int, stop: int, dtype: DType) -> ndarray:
    return beside([a], _engine.arange)(start, stop, 1, dtype)


def evenly_spaced(first: Any, last: Any, count: int) -> Any:
    return linspace(first, last, count)


def diagonal_view(a: ndarray, first: int, second: int) -> ndarray:
    view = a.diagonal(0, first, second)
    if a.flags.writeable:
        view.setflags(write=True)
    return view


def window_view(
    a: ndarray, shape: Sequence[int], strides: Sequence[int], axes: Sequence[int], writable: bool
) -> ndarray:
    if False in map(is_known, (a, *shape)):
        from ._meta.windows import windows

        moved = [*range(a.ndim), *axes]
        return windows(a, tuple(shape), moved, [1] * len(moved), writable)
    from ._routines.manipulation.windows import as_strided

    return as_strided(a, shape, strides, subok=True, writeable=writable)


def count_nonzero(a: ndarray, axes: tuple[int, ...] | None, keepdims: bool) -> ndarray:
    return reductions.count_nonzero(a, axes, keepdims=keepdims)


def sum_where(
    a: ndarray, axes: tuple[int, ...] | None, dtype: DType, keepdims: bool, mask: ndarray
) -> ndarray:
    return sum(a, axes, dtype, None, keepdims, where=mask)


def singular_values(a: ndarray) -> ndarray:
    from .linalg._decompositions import svdvals

    return svdvals(a)
