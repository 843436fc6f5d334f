"""Eight bits to a byte, and back. Both directions treat eight bools as one 64-bit word."""

import operator
from typing import Literal, SupportsIndex

from ._conversion import asarray, ascontiguousarray
from ._creation import zeros
from ._joining import concatenate
from ._ndarray import ndarray
from ._shapes import moveaxis
from ._typing import ArrayLike
from ._ufuncs import minimum

__all__ = ["packbits", "unpackbits"]

_BitOrder = Literal["big", "little"]

# Times a word of eight bytes that are 0 or 1, this collects them in the top byte.
_COLLECTOR = {"big": 0x8040201008040201, "little": 0x0102040810204080}
# Of a byte repeated eight times, this keeps one bit in each copy.
_SELECTOR = {"big": 0x0102040810204080, "little": 0x8040201008040201}
_EVERY_BYTE = 0x0101010101010101


def _as_rows(a: ndarray, axis: int | None, bitorder: str) -> ndarray:
    if bitorder not in _COLLECTOR:
        raise ValueError(f"bitorder must be 'big' or 'little', not {bitorder!r}")
    return a.reshape(-1) if axis is None else moveaxis(a if a.ndim else a[None], axis, -1)


def _from_rows(rows: ndarray, axis: int | None) -> ndarray:
    return ascontiguousarray(rows if axis is None else moveaxis(rows, -1, axis))


def _extend(rows: ndarray, count: int) -> ndarray:
    if count == 0:
        return rows
    return concatenate([rows, zeros((*rows.shape[:-1], count), rows.dtype)], axis=-1)


def packbits(a: ArrayLike, /, axis: int | None = None, bitorder: _BitOrder = "big") -> ndarray:
    """Pack whether each element is nonzero into the bits of a uint8 array, padded with zeros.

    >>> sw.packbits([1, 0, 1, 0, 0, 0, 0, 1, 1])
    array([161, 128], dtype=uint8)
    """
    a = asarray(a)
    if a.dtype.kind not in "biu":
        raise TypeError(f"packbits needs integers or bools, not {a.dtype}")
    bits = _as_rows(a, axis, bitorder) != False  # noqa: E712 - unlike 0, it promotes no dtype
    words = ascontiguousarray(_extend(bits, -bits.shape[-1] % 8)).view("uint64")
    words *= _COLLECTOR[bitorder]
    words >>= 56
    return _from_rows(words.astype("uint8"), axis)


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
    a = asarray(a)
    if a.dtype != "uint8":
        raise TypeError(f"unpackbits needs uint8, not {a.dtype}")
    words = _as_rows(a, axis, bitorder).astype("uint64", order="C")
    words *= _EVERY_BYTE
    words &= _SELECTOR[bitorder]
    bits = minimum(words.view("uint8"), 1)
    if count is not None:
        count, available = operator.index(count), bits.shape[-1]
        if count < -available:
            raise ValueError(f"cannot drop {-count} bits of {available}")
        bits = _extend(bits, count - available) if count > available else bits[..., :count]
    return _from_rows(bits, axis)
