"""Reading the arguments that may be a number, a sequence or an array."""

from collections.abc import Iterable
from typing import Any

from .. import _engine
from .array import ndarray
from .conversion import asarray
from .dtypes import as_dtype, result_type
from .symbolic import Symbolic, Weak, as_number
from .typing import ArrayLike, DTypeLike

MAX_NDIM = 64


def as_tuple(value: Any) -> tuple[Any, ...]:
    """Return the items of a sequence or a vector, or a single value, with scalars as numbers."""
    if type(value) is int:
        return (value,)
    if type(value) is tuple:
        for item in value:
            if type(item) is not int:
                return tuple(map(as_number, value))
        return value
    if isinstance(value, Symbolic):
        return tuple(value) if getattr(value, "ndim", 0) else (value,)  # type: ignore[arg-type]
    if hasattr(value, "tolist"):
        value = value.tolist()
    return tuple(map(as_number, value)) if isinstance(value, Iterable) else (value,)


def as_optional_tuple(value: Any) -> tuple[Any, ...] | None:
    """As `as_tuple`, but None stays, as it does for all axes."""
    return None if value is None else as_tuple(value)


def has_items(value: Any) -> bool:
    """Whether it is a sequence or an array with axes, and not one value."""
    return getattr(value, "__iter__", None) is not None and getattr(value, "ndim", 1) != 0


def as_operand(value: ArrayLike) -> Any:
    """Convert to an array, but leave a Python number, which has no dtype of its own."""
    return (
        value if type(value) in (int, float, complex) or isinstance(value, Weak) else asarray(value)
    )


def as_common_arrays(values: Iterable[ArrayLike]) -> list[ndarray]:
    """Convert to arrays, of which those from Python numbers take the dtype common to all."""
    items = [as_operand(value) for value in values]
    if all(type(item) is ndarray for item in items):
        return items
    common = result_type(*items)
    return [
        item if isinstance(item, ndarray) and not isinstance(item, Weak) else asarray(item, common)
        for item in items
    ]


def check_cast(source: DTypeLike, target: DTypeLike, casting: str) -> None:
    """Raise TypeError unless `casting` allows a cast between two dtypes."""
    if not _engine.can_cast(source, target, casting):
        raise TypeError(
            f"cannot cast from {as_dtype(source)} to {as_dtype(target)} under the rule {casting!r}"
        )
