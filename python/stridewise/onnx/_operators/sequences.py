"""Operators on sequences of tensors."""

from collections.abc import Callable
from typing import Any

from ..._core.array import ndarray
from ..._core.conversion import array
from ..._core.symbolic import certainly
from ..._routines.manipulation import splitting
from ..._routines.manipulation.joining import concatenate, stack
from ..._routines.manipulation.shapes import expand_dims
from ..._routines.manipulation.splitting import unstack

Tensors = list[ndarray]


def _checked(position: ndarray, tensors: Tensors, last: int) -> int:
    index: int = position.item()
    if not -len(tensors) <= index <= last:
        raise IndexError(f"position {index} is out of bounds for a sequence of {len(tensors)}")
    return index + len(tensors) if index < 0 else index


def at(tensors: Tensors, position: ndarray) -> ndarray:
    return tensors[_checked(position, tensors, len(tensors) - 1)]


def insert(tensors: Tensors, tensor: ndarray, position: ndarray | None = None) -> Tensors:
    if tensors and tensors[0].dtype != tensor.dtype:
        raise TypeError(f"cannot insert {tensor.dtype} into a sequence of {tensors[0].dtype}")
    index = len(tensors) if position is None else _checked(position, tensors, len(tensors))
    return [*tensors[:index], tensor, *tensors[index:]]


def erase(tensors: Tensors, position: ndarray | None = None) -> Tensors:
    index = _checked(array(-1) if position is None else position, tensors, len(tensors) - 1)
    return tensors[:index] + tensors[index + 1 :]


def concat(tensors: Tensors, *, axis: int, new_axis: int = 0) -> ndarray:
    return stack(tensors, axis) if new_axis else concatenate(tensors, axis)


def split(x: ndarray, split: Any = None, *, axis: int = 0, keepdims: int = 1) -> Tensors:
    length = x.shape[axis]
    if split is None:
        return list(
            unstack(expand_dims(x, axis % x.ndim + 1) if keepdims else x, axis=axis % x.ndim)
        )
    if split.ndim and split.sum() != length:
        raise ValueError(f"parts of {split.tolist()} do not make an axis of size {length}")
    if not split.ndim and certainly(length == 0):
        return []
    ends = (
        split.cumsum()[:-1].tolist()
        if split.ndim
        else list(range(split.item(), length, split.item()))
    )
    return list(splitting.split(x, ends, axis))


OPERATORS: dict[str, Callable[..., Any]] = {
    "ConcatFromSequence": concat,
    "SequenceAt": at,
    "SequenceConstruct": lambda *tensors: list(tensors),
    "SequenceEmpty": lambda *, dtype=1: [],
    "SequenceErase": erase,
    "SequenceInsert": insert,
    "SequenceLength": lambda tensors: array(len(tensors), "int64"),
    "SplitToSequence": split,
}
