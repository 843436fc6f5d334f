"""Operators that make, reshape, join and pad tensors."""

import itertools
import math
from collections.abc import Callable
from typing import Any

from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.conversion import array
from ..._core.creation import arange, zeros
from ..._routines import padding
from ..._routines.creation.matrices import tril, triu
from ..._routines.manipulation import shapes, splitting
from ..._routines.manipulation.joining import concatenate
from ..._routines.manipulation.rearranging import tile
from ..._routines.manipulation.shapes import broadcast_shapes, broadcast_to, expand_dims, transpose


def integers(given: Any) -> list[int]:
    """A list that is an input at some opsets and an attribute at others."""
    return list(given.ravel().tolist() if isinstance(given, ndarray) else given)


def constant(
    *,
    value: Any = None,
    value_float: Any = None,
    value_floats: Any = None,
    value_int: Any = None,
    value_ints: Any = None,
) -> Any:
    if value is not None:
        return value
    if value_float is not None or value_floats is not None:
        return array(value_floats if value_float is None else value_float, "float32")
    return array(value_ints if value_int is None else value_int, "int64")


def constant_of_shape(shape: ndarray, *, value: Any = None) -> Any:
    element = zeros((), "float32") if value is None else value.reshape(())
    return broadcast_to(element, integers(shape))


def range_(start: ndarray, limit: ndarray, delta: ndarray, *, stash_type: int = 1) -> Any:
    return arange(start.item(), limit.item(), delta.item()).astype(start.dtype)


def reshape(data: ndarray, shape: ndarray, *, allowzero: int = 0) -> Any:
    lengths = enumerate(integers(shape))
    return data.reshape([n if n or allowzero else data.shape[axis] for axis, n in lengths])


def expand(data: ndarray, shape: ndarray) -> Any:
    return broadcast_to(data, broadcast_shapes(data.shape, tuple(integers(shape))))


def squeeze(data: ndarray, axes: Any = None) -> Any:
    return shapes.squeeze(data, None if axes is None else tuple(integers(axes)))


def pad(
    data: ndarray,
    pads: Any,
    constant_value: Any = None,
    axes: Any = None,
    *,
    mode: str = "constant",
) -> Any:
    amounts = integers(pads)
    axes = range(data.ndim) if axes is None else integers(axes)
    widths = [(0, 0)] * data.ndim
    for axis, before, after in zip(axes, amounts[: len(axes)], amounts[len(axes) :], strict=True):
        widths[normalize_axis(axis, data.ndim)] = before, after
    # A negative amount removes elements: of a constant border too, but before others are made.
    kept = (
        *(slice(max(-before, 0), after if after < 0 else None) for before, after in widths),
        ...,
    )
    widths = [(max(before, 0), max(after, 0)) for before, after in widths]
    if mode != "constant":
        return padding.pad(data[kept], widths, mode)
    value = 0 if constant_value is None else constant_value.reshape(())
    return padding.pad(data, widths, constant_values=value)[kept]


def flatten(x: ndarray, *, axis: int = 1) -> Any:
    if not -x.ndim <= axis <= x.ndim:
        raise ValueError(f"cannot flatten an array of shape {x.shape} at axis {axis}")
    return x.reshape(math.prod(x.shape[:axis]), math.prod(x.shape[axis:]))


def split(x: ndarray, split: Any = None, *, axis: int = 0, num_outputs: int) -> tuple[Any, ...]:
    """Without lengths, the last part is the shorter one."""
    length = x.shape[normalize_axis(axis, x.ndim)]
    each = -(-length // num_outputs)
    sizes = [each] * num_outputs if split is None else integers(split)
    if split is not None and (sum(sizes) != length or min(sizes) < 0):
        raise ValueError(f"parts of {sizes} do not make an axis of size {length}")
    return tuple(splitting.split(x, list(itertools.accumulate(sizes[:-1])), axis))


OPERATORS: dict[str, Callable[..., Any]] = {
    "Concat": lambda *inputs, axis: concatenate(inputs, axis),
    "Constant": constant,
    "ConstantOfShape": constant_of_shape,
    "Expand": expand,
    "Flatten": flatten,
    "Identity": lambda value: value,
    "Pad": pad,
    "Range": range_,
    "Reshape": reshape,
    "Shape": lambda data, *, start=0, end=None: array(data.shape[start:end], "int64"),
    "Size": lambda data: array(data.size, "int64"),
    "Split": split,
    "Squeeze": squeeze,
    "Tile": lambda x, repeats: tile(x, integers(repeats)),
    "Transpose": lambda data, *, perm=None: transpose(data, perm),
    "Trilu": lambda x, k=None, *, upper=1: (triu if upper else tril)(
        x, 0 if k is None else k.item()
    ),
    "Unsqueeze": lambda data, axes: expand_dims(data, tuple(integers(axes))),
}
