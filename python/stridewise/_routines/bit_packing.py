"""Eight bits to a byte, and back."""

from typing import Literal, SupportsIndex

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import ascontiguousarray
from .._core.creation import zeros
from .._core.symbolic import as_length, certainly
from .._core.typing import ArrayLike
from .lengths import larger
from .manipulation.joining import concatenate
from .ordering.sorting import along_axis

__all__ = ["packbits", "unpackbits"]

_BitOrder = Literal["big", "little"]


def _arguments(a: ArrayLike, axis: int | None, bitorder: str) -> tuple[ndarray, int, bool]:
    if bitorder not in ("big", "little"):
        raise ValueError(f"bitorder must be 'big' or 'little', not {bitorder!r}")
    x, axis = along_axis(a, axis, min_ndim=1)
    return x, axis, bitorder == "little"


def packbits(a: ArrayLike, /, axis: int | None = None, bitorder: _BitOrder = "big") -> ndarray:
    """Pack whether each element is nonzero into the bits of a uint8 array, padded with zeros.

    >>> sw.packbits([1, 0, 1, 0, 0, 0, 0, 1, 1])
    array([161, 128], dtype=uint8)
    """
    return _engine.sorting.packbits(*_arguments(a, axis, bitorder))


def unpackbits(
    a: ArrayLike,
    /,
    axis: int | None = None,
    count: SupportsIndex | None = None,
    bitorder: _BitOrder = "big",
) -> ndarray:
    """Spread the bits of a uint8 array into elements that are 0 or 1.

    `count` is how many to keep along the axis, or if negative, how many to drop from its end.

    >>> sw.unpackbits(sw.array([161], dtype="uint8"))
    array([1, 0, 1, 0, 0, 0, 0, 1], dtype=uint8)
    """
    x, axis, little = _arguments(a, axis, bitorder)
    bits = _engine.sorting.unpackbits(x, axis, little)
    if count is None:
        return bits
    rows = bits.swapaxes(axis, -1)
    count, available = as_length(count), rows.shape[-1]
    if certainly(count < -available):
        raise ValueError(f"cannot drop {-count} bits of {available}")
    if not certainly(count <= available):
        rows = concatenate(
            [rows, zeros((*rows.shape[:-1], larger(count - available, 0)), "uint8")], axis=-1
        )
    return ascontiguousarray(rows[..., :count].swapaxes(axis, -1))
