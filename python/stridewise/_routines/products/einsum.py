"""Einstein summation, as a sequence of matrix products."""

import functools
import itertools
import math
from collections.abc import Collection, Sequence
from typing import Any, NamedTuple

from ..._core.array import ndarray
from ..._core.conversion import asarray, deliver
from ..._core.dtypes import result_type
from ..._core.symbolic import certainly, typical
from ..._core.typing import DTypeLike
from ..._core.ufuncs import multiply
from .contractions import contract
from .subscripts import Labels, parse, spell, split_arguments

__all__ = ["einsum"]

_Optimize = bool | str | Sequence[Any] | None


class _Term(NamedTuple):
    """An array with a different label on each axis."""

    array: ndarray
    labels: Labels

    def arranged(self, labels: Labels) -> ndarray:
        """Return a view with the axes in the given order, and one of length 1 for a new label."""
        order = tuple(self.labels.index(label) for label in labels if label in self.labels)
        key = (slice(None) if label in self.labels else None for label in labels)
        return self.array.transpose(order)[(*key, ...)]

    def summed_to(self, needed: Collection[int]) -> "_Term":
        """Sum over the axes whose labels are not needed."""
        axes = tuple(axis for axis, label in enumerate(self.labels) if label not in needed)
        if not axes:
            return self
        kept = [label for label in self.labels if label in needed]
        return _Term(asarray(self.array.sum(axes, dtype=self.array.dtype)), kept)


def _take_diagonals(array: ndarray, labels: Labels) -> _Term:
    for second, label in enumerate(labels):
        first = labels.index(label)
        if first == second:
            continue
        if certainly(array.shape[first] != array.shape[second]):
            raise ValueError(
                f"the axes with subscript {spell(label)} have different lengths, "
                f"{array.shape[first]} and {array.shape[second]}"
            )
        view = array.diagonal(0, first, second)
        if array.flags.writeable:
            view.setflags(write=True)
        others = [other for axis, other in enumerate(labels) if axis not in (first, second)]
        return _take_diagonals(view, [*others, label])
    return _Term(array, labels)


def _find_lengths(terms: list[_Term]) -> dict[int, int]:
    lengths: dict[int, int] = {}
    for term in terms:
        for label, length in zip(term.labels, term.array.shape, strict=True):
            known = lengths.get(label, 1)
            if known == 1:
                lengths[label] = length
            elif certainly(length != known) and certainly(length != 1) and certainly(known != 1):
                raise ValueError(
                    f"operands could not be broadcast together: subscript {spell(label)} "
                    f"has lengths {known} and {length}"
                )
    return lengths


def _drop_broadcast_axes(term: _Term, lengths: dict[int, int]) -> _Term:
    """A term that is the same all along a label need not have that label."""
    dropped = tuple(
        axis
        for axis, label in enumerate(term.labels)
        if term.array.shape[axis] == 1 and not lengths[label] == 1  # noqa: SIM201
    )
    kept = [label for axis, label in enumerate(term.labels) if axis not in dropped]
    return _Term(term.array.squeeze(dropped), kept) if dropped else term


def _sort_labels(a: Labels, b: Labels, needed: Collection[int]) -> tuple[Labels, ...]:
    """Return the labels of a matrix product's stack, rows, sum and columns."""
    return (
        [label for label in a if label in b and label in needed],
        [label for label in a if label not in b],
        [label for label in a if label in b and label not in needed],
        [label for label in b if label not in a],
    )


def _multiply(a: _Term, b: _Term, needed: set[int]) -> _Term:
    a, b = a.summed_to({*needed, *b.labels}), b.summed_to({*needed, *a.labels})
    stacked, left, summed, right = _sort_labels(a.labels, b.labels, needed)
    if not summed:
        labels = a.labels + right
        return _Term(asarray(multiply(a.arranged(labels), b.arranged(labels))), labels)
    factors = a.arranged(stacked + left + summed), b.arranged(stacked + summed + right)
    return _Term(contract(*factors, len(summed), len(stacked)), stacked + left + right)


def _needed(terms: list[_Term], chosen: Collection[int], output: Labels) -> set[int]:
    """Return the labels of the output and of the terms that are not chosen."""
    return set(output).union(*(term.labels for i, term in enumerate(terms) if i not in chosen))


def _best_pair(terms: list[_Term], output: Labels, lengths: dict[int, int]) -> tuple[int, int]:
    """Return the two terms whose product frees the most memory; outer products come last."""

    def growth(pair: tuple[int, int]) -> tuple[bool, int]:
        a, b = (terms[i] for i in pair)
        kept = _needed(terms, pair, output) & {*a.labels, *b.labels}
        size = math.prod(lengths[label] for label in kept)
        return set(a.labels).isdisjoint(b.labels), typical(size - a.array.size - b.array.size)

    pairs = list(itertools.combinations(range(len(terms)), 2))
    return pairs[0] if len(pairs) == 1 else min(pairs, key=growth)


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


def _evaluate(terms: list[_Term], output: Labels, path: list[Sequence[int]]) -> ndarray:
    lengths = _find_lengths(terms)
    terms = [_drop_broadcast_axes(term, lengths) for term in terms]
    while len(terms) > 1:
        step = sorted(path.pop(0) if path else _best_pair(terms, output, lengths), reverse=True)
        if not step or len(set(step)) < len(step) or step[-1] < 0 or step[0] >= len(terms):
            raise ValueError(f"the path's step {step[::-1]} does not fit {len(terms)} operands")
        product = terms.pop(step[0])
        for position in step[1:]:
            factor = terms.pop(position)
            product = _multiply(factor, product, _needed(terms, (), output))
        terms.append(product)
    return terms[0].summed_to(output).arranged(output)


class _Product(NamedTuple):
    """Subscripts that ask for one matrix product, between three transposes."""

    a_axes: tuple[int, ...]
    b_axes: tuple[int, ...]
    result_axes: tuple[int, ...]
    stacked: int
    summed: int

    def run(self, a: ndarray, b: ndarray) -> ndarray | None:
        """Return the result, or None unless the lengths agree without broadcasting."""
        a, b = a.transpose(self.a_axes), b.transpose(self.b_axes)
        shared = a.shape[: self.stacked] + a.shape[-self.summed :]
        if shared != b.shape[: len(shared)]:
            return None
        return contract(a, b, self.summed, self.stacked).transpose(self.result_axes)


@functools.lru_cache(maxsize=256)
def _plan_product(subscripts: str, ranks: tuple[int, int]) -> _Product | None:
    """Planning takes ten times as long as a small product, so the commonest kind is cached."""
    (a, b), output = parse(subscripts, ranks)
    stacked, left, summed, right = _sort_labels(a, b, output)
    kept = stacked + left + right
    if not summed or len(kept) != len(output) or len({*a}) + len({*b}) < len(a) + len(b):
        return None
    return _Product(
        tuple(map(a.index, stacked + left + summed)),
        tuple(map(b.index, stacked + summed + right)),
        tuple(map(kept.index, output)),
        len(stacked),
        len(summed),
    )


def _try_product(subscripts: str, a: ndarray, b: ndarray) -> ndarray | None:
    if type(a) is not ndarray or type(b) is not ndarray or a.dtype != b.dtype:
        return None
    plan = _plan_product(subscripts, (a.ndim, b.ndim))
    return None if plan is None else plan.run(a, b)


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
    subscripts, given = split_arguments(operands)
    arrays = [asarray(operand) for operand in given]
    is_plain = dtype is None and out is None and casting == "safe" and isinstance(optimize, bool)
    result = _try_product(subscripts, *arrays) if is_plain and len(arrays) == 2 else None
    if result is None:
        inputs, output = parse(subscripts, [array.ndim for array in arrays])
        if dtype is None:
            dtype = result_type(*arrays, *([out] if isinstance(out, ndarray) else []))
        terms = [
            _take_diagonals(array.astype(dtype, casting=casting, copy=False), labels)
            for array, labels in zip(arrays, inputs, strict=True)
        ]
        result = _evaluate(terms, output, _given_path(optimize))
    if out is not None:
        return deliver(result, out, casting)
    return asarray(result, order=order) if result.ndim else result[()]
