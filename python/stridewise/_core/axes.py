"""Axis numbers as users give them."""

import operator
from collections.abc import Iterable
from typing import SupportsIndex

from .. import _engine


def normalize_axis(axis: SupportsIndex, ndim: int) -> int:
    """`axis` counted from the front."""
    number = operator.index(axis)
    if not -ndim <= number < ndim:
        raise _engine.AxisError(number, ndim)
    return number % ndim


def normalize_axes(axes: SupportsIndex | Iterable[SupportsIndex], ndim: int) -> tuple[int, ...]:
    """One or several distinct axes, counted from the front."""
    if type(axes) is int:
        return (normalize_axis(axes, ndim),)
    is_single = not hasattr(axes, "__iter__") or getattr(axes, "ndim", None) == 0
    given = [axes] if is_single else list(axes)  # type: ignore[arg-type]
    numbers = tuple([normalize_axis(axis, ndim) for axis in given])  # type: ignore[arg-type]
    if len(set(numbers)) != len(numbers):
        raise ValueError(f"repeated axis in {axes}")
    return numbers
