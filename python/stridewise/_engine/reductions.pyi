from typing import Any, TypeAlias

from stridewise._core.array import ndarray
from stridewise._engine import Ufunc

_Axes: TypeAlias = tuple[int, ...] | None

def reduce(
    operation: Ufunc,
    a: ndarray,
    axes: _Axes,
    dtype: Any,
    keepdims: bool,
    initial: Any,
    where: ndarray | None,
    /,
) -> ndarray: ...
def accumulate(operation: Ufunc, a: ndarray, axis: int, dtype: Any, /) -> ndarray: ...
def reduceat(
    operation: Ufunc, a: ndarray, indices: ndarray, axis: int, dtype: Any, /
) -> ndarray: ...
def count_nonzero(a: ndarray, axes: _Axes, keepdims: bool, /) -> ndarray: ...
def extreme_position(
    a: ndarray, axis: int | None, keepdims: bool, greatest: bool, /
) -> ndarray: ...
def mean(a: ndarray, axes: _Axes, dtype: Any, keepdims: bool, /) -> ndarray: ...
def variance(
    a: ndarray, axes: _Axes, dtype: Any, keepdims: bool, correction: float, takes_root: bool, /
) -> ndarray: ...
def var_mean(
    a: ndarray, axes: _Axes, keepdims: bool, correction: float, /
) -> tuple[ndarray, ndarray]: ...
