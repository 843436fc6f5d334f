"""Operators that make, reshape, join and pad tensors."""

from collections.abc import Callable
from typing import Any

import stridewise as sw

from ..._axes import normalize_axis


def integers(given: Any) -> list[int]:
    """A list that is an input at some opsets and an attribute at others."""
    return list(given.ravel().tolist() if isinstance(given, sw.ndarray) else given)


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
        return sw.array(value_floats if value_float is None else value_float, "float32")
    return sw.array(value_ints if value_int is None else value_int, "int64")


def constant_of_shape(shape: sw.ndarray, *, value: Any = None) -> Any:
    element = sw.zeros((), "float32") if value is None else value.reshape(())
    return sw.broadcast_to(element, integers(shape))


def range_(start: sw.ndarray, limit: sw.ndarray, delta: sw.ndarray, *, stash_type: int = 1) -> Any:
    return sw.arange(start.item(), limit.item(), delta.item()).astype(start.dtype)


def reshape(data: sw.ndarray, shape: sw.ndarray, *, allowzero: int = 0) -> Any:
    lengths = enumerate(integers(shape))
    return data.reshape([n if n or allowzero else data.shape[axis] for axis, n in lengths])


def expand(data: sw.ndarray, shape: sw.ndarray) -> Any:
    return sw.broadcast_to(data, sw.broadcast_shapes(data.shape, tuple(integers(shape))))


def squeeze(data: sw.ndarray, axes: Any = None) -> Any:
    return sw.squeeze(data, None if axes is None else tuple(integers(axes)))


def pad(
    data: sw.ndarray,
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
        return sw.pad(data[kept], widths, mode)
    value = 0 if constant_value is None else constant_value.reshape(())
    return sw.pad(data, widths, constant_values=value)[kept]


OPERATORS: dict[str, Callable[..., Any]] = {
    "Concat": lambda *inputs, axis: sw.concatenate(inputs, axis),
    "Constant": constant,
    "ConstantOfShape": constant_of_shape,
    "Expand": expand,
    "Identity": lambda value: value,
    "Pad": pad,
    "Range": range_,
    "Reshape": reshape,
    "Shape": lambda data, *, start=0, end=None: sw.array(data.shape[start:end], "int64"),
    "Size": lambda data: sw.array(data.size, "int64"),
    "Squeeze": squeeze,
    "Transpose": lambda data, *, perm=None: sw.transpose(data, perm),
    "Unsqueeze": lambda data, axes: sw.expand_dims(data, tuple(integers(axes))),
}
