"""The methods of a binary ufunc, and the arguments that all reductions share."""

import operator
from typing import Any, SupportsIndex, TypeAlias

from .. import _engine
from .array import OneOrMore, ndarray
from .conversion import asanyarray, asarray, deliver, scalar_or_array
from .dtypes import promote_types
from .shortcut import with_shortcut
from .typing import ArrayLike, DTypeLike

ReducedAxes: TypeAlias = SupportsIndex | tuple[SupportsIndex, ...] | None


def as_axis(axis: SupportsIndex) -> int:
    """One axis number. The engine checks its range."""
    if isinstance(axis, bool):
        raise TypeError("an axis must be an integer, not a bool")
    number = operator.index(axis)
    if number.bit_length() > 31:
        raise ValueError(f"axis {number} is out of bounds for any array")
    return number


def as_axes(axis: ReducedAxes) -> tuple[int, ...] | None:
    """The axes to reduce, or None for all."""
    if axis is None:
        return None
    return tuple(map(as_axis, axis)) if isinstance(axis, tuple) else (as_axis(axis),)


def as_axes_of(a: ndarray, axis: ReducedAxes) -> tuple[int, ...] | None:
    """As `as_axes`, for the functions that let a 0-d array have an axis 0 or -1."""
    if type(axis) is int and 0 <= axis < a.ndim:
        return (axis,)
    axes = as_axes(axis)
    return None if a.ndim == 0 and axes in ((0,), (-1,)) and not isinstance(axis, tuple) else axes


def as_mask(where: ArrayLike) -> ndarray:
    """`where=` as an array. Only Python's own numbers and lists are cast to bool."""
    return asarray(where, None if hasattr(where, "dtype") else bool)


def finish(result: ndarray, out: Any) -> ndarray:
    """A reduction's result as NumPy hands it over: in `out`, as a scalar, or as it is."""
    if out is None:
        return scalar_or_array(result)
    return result if out is ... else deliver(result, out, "unsafe")


def _only_output(out: Any) -> Any:
    if not isinstance(out, tuple):
        return out
    if len(out) != 1:
        raise ValueError(f"a tuple as out= must hold one array, not {len(out)}")
    return out[0]


def _widened_for(out: Any, ufunc: Any, a: ndarray) -> tuple[ndarray, DTypeLike]:
    """The input and `dtype=` that compute as widely as `out` can hold."""
    wider = promote_types(a.dtype, getattr(out, "dtype", a.dtype))
    if wider == a.dtype or ufunc.__name__.startswith("logical"):
        return a, None
    return (a, wider) if ufunc.__name__ in ("add", "multiply") else (a.astype(wider), None)


def _given(keepdims: bool, initial: Any, where: ArrayLike) -> dict[str, Any]:
    """Those of the options that are not at their default, which not every library takes."""
    pairs = ("keepdims", keepdims, False), ("initial", initial, None), ("where", where, True)
    return {name: value for name, value, default in pairs if value is not default}


def _single_axis(a: ndarray, axis: ReducedAxes, method: str) -> int:
    if type(axis) is int and 0 <= axis < a.ndim:
        return axis
    axes = as_axes(axis)
    if axes is None and a.ndim <= 1:
        return 0
    if axes is None or len(axes) != 1:
        raise ValueError(f"{method} takes exactly one axis, not {axis} of {a.ndim}")
    return axes[0]


@with_shortcut
def reduce(
    ufunc: Any,
    /,
    array: ArrayLike,
    axis: ReducedAxes = 0,
    dtype: DTypeLike = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: ArrayLike = True,
) -> ndarray:
    """Combine the elements along `axis`, from `initial` and only `where` a mask is true.

    >>> sw.subtract.reduce([10, 1, 2]), sw.gcd.reduce([[12, 18], [8, 12]], axis=1)
    (sw.int64(7), array([6, 4]))
    """
    is_plain = type(array) in (ndarray, list) and out is None and where is True
    if not (is_plain or _engine.are_plain((array, out, where))) and (
        answer := ufunc._offer(
            "reduce",
            (array,),
            axis=axis,
            dtype=dtype,
            out=out,
            **_given(keepdims, initial, where),
        )
    ):
        return answer[0]  # type: ignore[no-any-return]
    a = asanyarray(array)
    if out is not None:
        out = _only_output(out)
        if dtype is None:
            a, dtype = _widened_for(out, ufunc, a)
    axes = None if axis is None else as_axes_of(a, axis)
    mask = None if where is True else as_mask(where)
    return finish(
        _engine.reductions.reduce(ufunc, a, axes, dtype, bool(keepdims), initial, mask), out
    )


@with_shortcut
def accumulate(
    ufunc: Any,
    /,
    array: ArrayLike,
    axis: ReducedAxes = 0,
    dtype: DTypeLike = None,
    out: Any = None,
) -> ndarray:
    """Combine each element with all before it along `axis`.

    >>> sw.maximum.accumulate([1, 3, 2, 5])
    array([1, 3, 3, 5])
    """
    if not _engine.are_plain((array, out)) and (
        answer := ufunc._offer("accumulate", (array,), axis=axis, dtype=dtype, out=out)
    ):
        return answer[0]  # type: ignore[no-any-return]
    a, out = asanyarray(array), _only_output(out)
    if out is not None and dtype is None:
        a, dtype = _widened_for(out, ufunc, a)
    return finish(
        _engine.reductions.accumulate(ufunc, a, _single_axis(a, axis, "accumulate"), dtype), out
    )


def reduceat(
    ufunc: Any,
    /,
    array: ArrayLike,
    indices: ArrayLike,
    axis: ReducedAxes = 0,
    dtype: DTypeLike = None,
    out: Any = None,
) -> ndarray:
    """Reduce the slices from each index to the next, and from the last to the end.

    Where the next index is no larger, the result is the element at the index.

    >>> sw.add.reduceat([1, 2, 3, 4, 5], [0, 2])
    array([ 3, 12])
    """
    if not _engine.are_plain((array, indices, out)) and (
        answer := ufunc._offer("reduceat", (array, indices), axis=axis, dtype=dtype, out=out)
    ):
        return answer[0]  # type: ignore[no-any-return]
    a, out = asanyarray(array), _only_output(out)
    if out is not None and dtype is None:
        a, dtype = _widened_for(out, ufunc, a)
    starts = asarray(indices, None if hasattr(indices, "dtype") else "int64")
    return finish(
        _engine.reductions.reduceat(ufunc, a, starts, _single_axis(a, axis, "reduceat"), dtype), out
    )


def outer(ufunc: Any, a: ArrayLike, b: ArrayLike, /, **options: Any) -> OneOrMore:
    """Apply the function to every pair of an element of `a` and one of `b`.

    >>> sw.multiply.outer([1, 2], [10, 20])
    array([[10, 20],
           [20, 40]])
    """
    if ufunc.nin != 2:
        raise ValueError(f"only a binary function has an outer product, which {ufunc!r} is not")
    if not _engine.are_plain((a, b)) and (answer := ufunc._offer("outer", (a, b), **options)):
        return answer[0]
    second = asanyarray(b)
    return ufunc(asanyarray(a)[(..., *(None,) * second.ndim)], second, **options)
