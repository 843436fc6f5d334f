from stridewise._core import typing as _typing
from stridewise._core.array import ndarray

# The rest is written by tools/write_stubs.py.
def reduce(
    operation: object,
    a: _typing.ArrayLike,
    axes: _typing.AxesLike | None,
    dtype: _typing.DTypeLike | None,
    keepdims: bool,
    initial: object,
    where: _typing.ArrayLike | None,
    /,
) -> ndarray: ...
def accumulate(
    operation: object, a: _typing.ArrayLike, axis: int, dtype: _typing.DTypeLike | None, /
) -> ndarray: ...
def reduceat(
    operation: object,
    a: _typing.ArrayLike,
    indices: _typing.ArrayLike,
    axis: int,
    dtype: _typing.DTypeLike | None,
    /,
) -> ndarray: ...
def count_nonzero(
    a: _typing.ArrayLike, axes: _typing.AxesLike | None, keepdims: bool, /
) -> ndarray: ...
def extreme_position(
    a: _typing.ArrayLike, axis: int | None, keepdims: bool, greatest: bool, /
) -> ndarray: ...
def mean(
    a: _typing.ArrayLike,
    axes: _typing.AxesLike | None,
    dtype: _typing.DTypeLike | None,
    keepdims: bool,
    /,
) -> ndarray: ...
def variance(
    a: _typing.ArrayLike,
    axes: _typing.AxesLike | None,
    dtype: _typing.DTypeLike | None,
    keepdims: bool,
    correction: object,
    takes_root: bool,
    /,
) -> ndarray: ...
def var_mean(
    a: _typing.ArrayLike, axes: _typing.AxesLike | None, keepdims: bool, correction: object, /
) -> tuple[ndarray, ...]: ...
