"""Reads the subscripts of `einsum`."""

import operator
import string
from collections import Counter
from collections.abc import Iterable, Sequence
from types import EllipsisType
from typing import Any, SupportsIndex

# A label is the code of a letter, or, for the axes under an ellipsis, -1 for the last and so on.
Labels = list[int]

_LETTERS = string.ascii_uppercase + string.ascii_lowercase


def spell(label: int) -> str:
    """Return a label as the user would know it."""
    return repr(chr(label)) if label >= 0 else "'...'"


def _from_sublist(sublist: Iterable[SupportsIndex | EllipsisType]) -> str:
    def letter(item: SupportsIndex) -> str:
        number = operator.index(item)
        if not 0 <= number < len(_LETTERS):
            raise ValueError(f"subscript {number} is not within the valid range [0, 52)")
        return _LETTERS[number]

    return "".join("..." if isinstance(item, EllipsisType) else letter(item) for item in sublist)


def split_arguments(arguments: Sequence[Any]) -> tuple[str, Sequence[Any]]:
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


def _read_term(term: str, hidden: int) -> Labels:
    """Return the labels of one term, whose ellipsis, if any, stands for `hidden` axes."""
    before, ellipsis, after = term.partition("...")
    for character in before + after:
        if character not in _LETTERS:
            raise ValueError(f"invalid subscript {character!r} in einsum term {term!r}")
    return [*map(ord, before), *(range(-hidden, 0) if ellipsis else ()), *map(ord, after)]


def parse(subscripts: str, ranks: Sequence[int]) -> tuple[list[Labels], Labels]:
    """Return the labels of each operand's axes, and those of the result's."""
    left, arrow, right = subscripts.replace(" ", "").partition("->")
    terms = left.split(",")
    if len(terms) != len(ranks):
        raise ValueError(f"{subscripts!r} names {len(terms)} operands, but einsum got {len(ranks)}")
    inputs = []
    for number, (term, rank) in enumerate(zip(terms, ranks, strict=True)):
        inputs.append(_read_term(term, rank - len(term.replace("...", ""))))
        if len(inputs[-1]) != rank:
            raise ValueError(
                f"term {term!r} does not fit the {rank} dimensions of operand {number}"
            )
    counts = Counter(label for labels in inputs for label in labels)
    if not arrow:
        return inputs, sorted(label for label in counts if label < 0 or counts[label] == 1)

    hidden = sum(label < 0 for label in counts)
    if hidden and "..." not in right:
        raise ValueError(f"the output of {subscripts!r} needs a '...' for {hidden} more dimensions")
    output = _read_term(right, hidden)
    for label in output:
        if label not in counts:
            raise ValueError(f"output subscript {spell(label)} never appeared in an input")
        if output.count(label) > 1:
            raise ValueError(f"output subscript {spell(label)} appears multiple times")
    return inputs, output
