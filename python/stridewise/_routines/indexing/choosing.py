"""Reading and writing the elements that conditions choose."""

import math
from collections.abc import Sequence

from ..._core.arguments import as_common_arrays, check_cast
from ..._core.array import ndarray
from ..._core.conversion import as_target, asarray, deliver
from ..._core.creation import arange
from ..._core.dtypes import result_type
from ..._core.scalars import bool_
from ..._core.shortcut import with_shortcut
from ..._core.symbolic import certainly
from ..._core.typing import ArrayLike
from ..manipulation.joining import stack
from ..manipulation.rearranging import resize
from ..manipulation.shapes import broadcast_arrays, broadcast_to, ravel
from .positions import as_indices, bring_into_range, flatnonzero
from .taking import nonzero, put, take, where

__all__ = ["choose", "compress", "copyto", "extract", "place", "putmask", "select"]


def compress(
    condition: ArrayLike, a: ArrayLike, axis: int | None = None, out: ndarray | None = None
) -> ndarray:
    """Keep the slices along an axis, or the flat elements, for which a vector is true.

    >>> sw.compress([False, True], [[1, 2], [3, 4]], axis=1).tolist()
    [[2], [4]]
    """
    condition = asarray(condition)
    if condition.ndim != 1:
        raise ValueError(f"the condition must be a vector, but has shape {condition.shape}")
    return take(a, nonzero(condition)[0], axis, out)


def extract(condition: ArrayLike, arr: ArrayLike) -> ndarray:
    """Keep the elements for which a condition is true, reading both flat.

    >>> sw.extract([[1, 0], [0, 1]], [[1, 2], [3, 4]])
    array([1, 4])
    """
    return compress(ravel(condition), arr)


@with_shortcut
def choose(
    a: ArrayLike,
    choices: Sequence[ArrayLike] | ndarray,
    out: ndarray | None = None,
    mode: str = "raise",
) -> ndarray:
    """Take each element from the choice that `a` names there. `mode` is `raise`, `wrap` or `clip`.

    >>> sw.choose([1, 0, 1], [[1, 2, 3], [10, 20, 30]])
    array([10,  2, 30])
    """
    count = choices.shape[0] if isinstance(choices, ndarray) and choices.ndim else len(choices)
    if certainly(count == 0):
        raise ValueError("there must be at least one choice")
    table = (
        choices
        if isinstance(choices, ndarray)
        else stack(broadcast_arrays(*as_common_arrays(choices)))
    )
    shape = table.shape[1:]
    positions = bring_into_range(as_indices(a), table.shape[0], mode)
    if shape:
        size = math.prod(shape)
        positions = positions * size + arange(size).reshape(shape)
    return deliver(take(table, positions), out, "unsafe")


def select(
    condlist: Sequence[ArrayLike], choicelist: Sequence[ArrayLike], default: ArrayLike = 0
) -> ndarray:
    """Take each element from the first choice whose condition is true there.

    >>> x = sw.arange(4)
    >>> sw.select([x < 1, x < 3], [-1, 10 * x], default=99)
    array([-1, 10, 20, 99])
    """
    if len(condlist) != len(choicelist) or len(condlist) == 0:
        raise ValueError(
            f"select needs a choice for each of one or more conditions, "
            f"but got {len(choicelist)} for {len(condlist)}"
        )
    *choices, result = as_common_arrays([*choicelist, default])
    result = result.astype(result_type(*choices, result), copy=False)
    for i in reversed(range(len(choices))):
        condition = asarray(condlist[i])
        if condition.dtype.kind != "b":
            raise TypeError(f"condition {i} must be boolean, not {condition.dtype}")
        result = where(condition, choices[i], result)
    return result


def _write_where(target: ndarray, mask: ndarray, values: ndarray) -> None:
    if values.ndim == 0:
        target[mask] = values
    else:
        target[...] = where(mask, values.astype(target.dtype, copy=False), target)


@with_shortcut
def copyto(
    dst: ndarray, src: ArrayLike, casting: str = "same_kind", where: ArrayLike = True
) -> None:
    """Broadcast `src` into `dst`, where a mask is true.

    >>> a = sw.zeros(3)
    >>> sw.copyto(a, [1, 2, 3], where=[True, False, True])
    >>> a
    array([1., 0., 3.])
    """
    dst = as_target(dst, "copyto")
    values = as_common_arrays([dst, src])[1]
    check_cast(values.dtype, dst.dtype, casting)
    if where is True:
        dst[...] = values
        return
    mask = asarray(where, None if hasattr(where, "dtype") else bool_)
    check_cast(mask.dtype, bool_, "safe")
    _write_where(dst, broadcast_to(mask, dst.shape), values)


def _mask_and_values(
    target: ndarray, mask: ArrayLike, values: ArrayLike
) -> tuple[ndarray, ndarray]:
    mask = asarray(mask, bool_)
    if certainly(mask.size != target.size):
        raise ValueError(
            f"a mask of shape {mask.shape} does not fit an array of shape {target.shape}"
        )
    if getattr(values, "ndim", 0):
        check_cast(asarray(values).dtype, target.dtype, "safe")
    return mask.reshape(target.shape), ravel(asarray(values, target.dtype))


@with_shortcut
def putmask(a: ndarray, /, mask: ArrayLike, values: ArrayLike) -> None:
    """Set `a.flat[i] = values[i]` where a mask is true, with `values` repeated as needed.

    >>> a = sw.zeros(4, int)
    >>> sw.putmask(a, [False, True, True, False], [7, 8])
    >>> a
    array([0, 8, 7, 0])
    """
    a = as_target(a, "putmask")
    mask, values = _mask_and_values(a, mask, values)
    if certainly(values.size == a.size):
        _write_where(a, mask, values.reshape(a.shape))
    elif not certainly(values.size == 0):
        _write_where(a, mask, values[0] if certainly(values.size == 1) else resize(values, a.shape))


def place(arr: ndarray, mask: ArrayLike, vals: ArrayLike) -> None:
    """Write values in turn, repeated as needed, to the elements where a mask is true.

    >>> a = sw.zeros(4, int)
    >>> sw.place(a, [False, True, True, False], [7, 8])
    >>> a
    array([0, 7, 8, 0])
    """
    arr = as_target(arr, "place")
    mask, values = _mask_and_values(arr, mask, vals)
    positions = flatnonzero(mask)
    if certainly(positions.size == 0):
        return
    if certainly(values.size == 0):
        raise ValueError(
            f"there are no values for the {positions.size} places that the mask selects"
        )
    put(arr, positions, values)
