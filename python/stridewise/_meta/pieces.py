"""A length of one symbol as straight pieces, which settles any inequality without SymPy.

Slices of one axis give such lengths, and a filter with many taps compares many of them.
"""

from __future__ import annotations

import functools
import math
from collections.abc import Callable, Iterator
from typing import NamedTuple, TypeAlias

from .dim import Dim, postorder


class Piece(NamedTuple):
    """From the size `start` up to the next piece, the length is `slope * size + offset`."""

    start: int
    slope: int
    offset: int


Pieces: TypeAlias = tuple[Piece, ...]
_Line: TypeAlias = tuple[int, int]


def _combined(function: Callable[..., _Line], *operands: Pieces) -> Pieces:
    """`function(start, *lines)` gives the line for a stretch on which each operand is straight."""
    found: list[Piece] = []
    places = [0] * len(operands)
    for start in sorted({piece.start for each in operands for piece in each}):
        for i, each in enumerate(operands):
            places[i] += places[i] + 1 < len(each) and each[places[i] + 1].start == start
        line = function(start, *(each[i][1:] for each, i in zip(operands, places, strict=True)))
        if not found or found[-1][1:] != line:
            found.append(Piece(start, *line))
    return tuple(found)


def _cut_at_zeros(pieces: Pieces) -> Iterator[Piece]:
    """So that each piece is negative throughout, or nowhere."""
    for piece, end in zip(pieces, [*(each.start for each in pieces[1:]), math.inf], strict=True):
        yield piece
        if piece.slope:
            rises = piece.slope > 0
            turn = -(piece.offset // piece.slope) if rises else piece.offset // -piece.slope + 1
            if piece.start < turn < end:
                yield piece._replace(start=turn)


def _select(test: Pieces, if_negative: Pieces, otherwise: Pieces) -> Pieces:
    def pick(start: int, sign: _Line, a: _Line, b: _Line) -> _Line:
        return a if sign[0] * start + sign[1] < 0 else b

    return _combined(pick, tuple(_cut_at_zeros(test)), if_negative, otherwise)


def _sum(a: Pieces, b: Pieces, factor: int = 1) -> Pieces:
    return _combined(lambda _, x, y: (x[0] + factor * y[0], x[1] + factor * y[1]), a, b)


def _constant(value: int) -> Pieces:
    return (Piece(0, 0, value),)


def _smaller(a: Pieces, b: Pieces) -> Pieces:
    return _select(_sum(a, b, -1), a, b)


def _larger(a: Pieces, b: Pieces) -> Pieces:
    return _select(_sum(a, b, -1), b, a)


def _broadcast(a: Pieces, b: Pieces) -> Pieces:
    return _select(_sum(_smaller(a, b), _constant(-1)), _constant(0), _larger(a, b))


_OF_TWO: dict[str, Callable[[Pieces, Pieces], Pieces]] = {
    "add": _sum,
    "min": _smaller,
    "max": _larger,
    "broadcast": _broadcast,
}


def _pieces_of(tree: Dim) -> Pieces:
    """None at all if it is not straight."""
    args = [n.pieces or () if isinstance(n, Dim) else _constant(n) for n in tree.args]
    if tree.op == "symbol":
        return (Piece(0, 1, 0),) if tree.low == 0 else ()
    if not all(args):
        return ()
    if tree.op == "mul" and len(args) == 2:
        return _sum(_constant(0), args[1], args[0][0].offset)
    if tree.op == "select":
        return _select(*args)
    return functools.reduce(_OF_TWO[tree.op], args) if tree.op in _OF_TWO else ()


def is_at_least(length: Dim, least: int) -> bool | None:
    """Whether it is for all sizes, or None if it is not made of straight pieces."""
    if len(length.symbols) > 1:
        return None
    for tree in postorder(length, lambda each: each.pieces is not None):
        tree.pieces = _pieces_of(tree)
    if not length.pieces:
        return None
    shifted = _cut_at_zeros(_sum(length.pieces, _constant(-least)))
    return all(slope * start + offset >= 0 for start, slope, offset in shifted)
