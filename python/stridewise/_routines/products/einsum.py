"""The arguments of `einsum`."""

import operator
from collections.abc import Iterable, Sequence
from types import EllipsisType
from typing import Any, SupportsIndex

from ... import _engine
from ..._core.array import ndarray
from ..._core.conversion import asarray, deliver
from ..._core.dtypes import result_type
from ..._core.shortcut import with_shortcut
from ..._core.typing import DTypeLike

__all__ = ["einsum"]

_Optimize = bool | str | Sequence[Any] | None


_LETTERS = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz"


def _from_sublist(sublist: Iterable[SupportsIndex | EllipsisType]) -> str:
    def letter(item: SupportsIndex) -> str:
        number = operator.index(item)
        if not 0 <= number < len(_LETTERS):
            raise ValueError(f"subscript {number} is not within the valid range [0, 52)")
        return _LETTERS[number]

    return "".join("..." if isinstance(item, EllipsisType) else letter(item) for item in sublist)


def _split_arguments(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
    """Return the subscripts as a string, and the operands, from either form of the call."""
    if arguments and isinstance(arguments[0], str | bytes):
        first = arguments[0]
        return first if isinstance(first, str) else first.decode(), arguments[1:]
    if len(arguments) < 2:
        raise ValueError("einsum needs subscripts and at least one operand")
    text = ",".join(map(_from_sublist, arguments[1::2]))
    if len(arguments) % 2:
        return f"{text}->{_from_sublist(arguments[-1])}", arguments[:-1:2]
    return text, arguments[::2]


def _given_path(optimize: _Optimize) -> list[Sequence[int]]:
    """Return the steps of an explicit path, or none where the order is ours to choose."""
    if optimize is None or isinstance(optimize, bool):
        return []
    parts: Sequence[Any] = [optimize] if isinstance(optimize, str) else optimize
    if (
        not isinstance(parts, Sequence)
        or not parts
        or parts[0] not in ("greedy", "optimal", "einsum_path")
    ):
        raise TypeError(f"did not understand the path {optimize!r}")
    return list(parts[1:]) if parts[0] == "einsum_path" else []


@with_shortcut
def einsum(
    *operands: Any,
    out: ndarray | None = None,
    dtype: DTypeLike | None = None,
    order: str = "K",
    casting: str = "safe",
    optimize: _Optimize = False,
) -> ndarray:
    """Multiply arrays and sum over the axes whose labels are missing from the output.

    The arguments are subscripts such as "ij,jk->ik" followed by the operands, or each operand
    followed by a list of numbers. The operands are always multiplied in pairs, in an order that
    keeps them small, unless `optimize` gives a path. One operand with no sum gives a view.

    >>> sw.einsum("ij,j->i", [[1, 2], [3, 4]], [1, 10]).tolist()
    [21, 43]
    """
    subscripts, given = _split_arguments(operands)
    arrays = [asarray(operand) for operand in given]
    if arrays and (dtype is not None or out is not None or len({a.dtype for a in arrays}) > 1):
        if dtype is None:
            dtype = result_type(*arrays, *([out] if isinstance(out, ndarray) else []))
        arrays = [array.astype(dtype, casting=casting, copy=False) for array in arrays]
    result = _engine.routines.einsum(subscripts, arrays, _given_path(optimize))
    if out is not None:
        return deliver(result, out, casting)
    return asarray(result, order=order) if result.ndim else result[()]
