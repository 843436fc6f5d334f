"""Arithmetic and comparisons of lengths. The engine's rules call these functions by their names.

Most questions are answered by the bounds, by structure, or by a counterexample among a few sample
sizes. The rest go to `pieces`, and only then to `algebra`, which imports SymPy.
"""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Iterator
from typing import Any

from .dim import LARGEST, ON_INTEGERS, Dim, Length, high, identity, is_open, low, samples, tree_of
from .dim import fresh as fresh
from .numbers import Condition
from .pieces import is_at_least

_KEPT_PRODUCTS = 16
_MAX_BROADCAST_PARTS = 8


def magnitude(stride: Dim) -> int:
    return min(abs(stride.samples[0]), LARGEST)


def _rank(a: Length) -> int:
    return a.serial if isinstance(a, Dim) else -1


def _parts(a: Length, op: str) -> tuple[Length, ...]:
    return a.args if isinstance(a, Dim) and a.op == op else (a,)


def _factored(a: Length) -> tuple[int, tuple[Any, ...]]:
    """A coefficient and symbolic factors."""
    if not isinstance(a, Dim):
        return a, ()
    return (a.args[0], a.args[1:]) if a.op == "mul" else (1, (a,))  # type: ignore[return-value]


def _product(coefficient: int, factors: tuple[Dim, ...]) -> Length:
    if coefficient == 1 and len(factors) == 1:
        return factors[0]
    ends = [coefficient]
    for factor in factors:
        ends = [
            end * other for end in (min(ends), max(ends)) for other in (factor.low, factor.high)
        ]
    return tree_of("mul", (coefficient, *factors), min(ends), max(ends))


def _terms(a: Length, scale: int) -> Iterator[tuple[int, tuple[Dim, ...]]]:
    coefficient, factors = _factored(a)
    if len(factors) == 1 and factors[0].op == "add":
        for term in factors[0].args:
            yield from _terms(term, scale * coefficient)
    else:
        yield scale * coefficient, factors


def add(a: Length, b: Length, sign: int = 1) -> Length:
    if type(b) is int and (b == 0 or type(a) is int):
        return a + sign * b if b else a
    like: dict[tuple[int, ...], list[Any]] = {}
    for coefficient, factors in (*_terms(a, 1), *_terms(b, sign)):
        like.setdefault(tuple(map(_rank, factors)), [0, factors])[0] += coefficient
    terms = [_product(*like[key]) for key in sorted(like) if like[key][0]]
    if len(terms) == 1:
        return terms[0]
    return tree_of("add", terms, sum(map(low, terms)), sum(map(high, terms)))


def subtract(a: Length, b: Length) -> Length:
    return add(a, b, -1)


def multiply(a: Length, b: Length) -> Length:
    if type(b) is int and b in (0, 1):
        return a if b else 0
    if isinstance(b, Dim) and (known := b.products.get(identity(a))) is not None:
        return known
    (first, ours), (second, theirs) = _factored(a), _factored(b)
    product = _product(first * second, tuple(sorted(ours + theirs, key=_rank)))
    if isinstance(b, Dim) and len(b.products) < _KEPT_PRODUCTS:
        b.products[identity(a)] = product
    return product


def _numbered(factors: tuple[Dim, ...]) -> dict[tuple[int, int], Dim]:
    """Each factor by its serial, and by how often it has come before."""
    serials = [each.serial for each in factors]
    return {(each.serial, serials[:i].count(each.serial)): each for i, each in enumerate(factors)}


def floor_divide(a: Length, b: Length) -> Length:
    if type(b) is int and b == 1:
        return a
    (dividend, factors), (divisor, cancelled) = _factored(a), _factored(b)
    if divisor == 0:
        raise ZeroDivisionError("integer division of a length by zero")
    kept, wanted = _numbered(factors), _numbered(cancelled)
    if dividend % divisor == 0 and all(kept.pop(key, None) is not None for key in wanted):
        return _product(dividend // divisor, tuple(kept.values()))
    if not isinstance(b, Dim):
        return tree_of("floordiv", (a, b), *sorted((low(a) // b, high(a) // b)))
    reach = max(-low(a), high(a))
    return tree_of("floordiv", (a, b), 0 if low(a) >= 0 and b.low >= 0 else -reach, reach)


def _extreme(op: str, a: Length, b: Length) -> Length:
    if a is b or high(b) <= low(a):
        return a if op == "max" else b

    def yields(x: Length, y: Length) -> bool:
        x, y = (x, y) if op == "max" else (y, x)
        is_related = isinstance(x, Dim) and isinstance(y, Dim)
        return high(x) <= low(y) or (is_related and low(subtract(y, x)) >= 0)

    kept: list[Length] = []
    for each in _parts(a, op) + _parts(b, op):
        if not any(yields(each, other) for other in kept):
            kept = [*(other for other in kept if not yields(other, each)), each]
    if len(kept) == 1:
        return kept[0]
    pick = max if op == "max" else min
    return tree_of(op, sorted(kept, key=_rank), pick(map(low, kept)), pick(map(high, kept)))


def smaller(a: Length, b: Length) -> Length:
    return _extreme("min", a, b) if isinstance(a, Dim) or isinstance(b, Dim) else min(a, b)


def larger(a: Length, b: Length) -> Length:
    if isinstance(a, Dim) and type(b) is int and b == 1:  # Each stride of a new array asks for it.
        if "at least 1" not in a.products:
            a.products["at least 1"] = _extreme("max", a, 1)
        return a.products["at least 1"]
    return _extreme("max", a, b) if isinstance(a, Dim) or isinstance(b, Dim) else max(a, b)


def select_negative(test: Length, if_negative: Length, otherwise: Length) -> Length:
    if high(test) < 0 or low(test) >= 0:
        return if_negative if high(test) < 0 else otherwise
    both = (if_negative, otherwise)
    return tree_of("select", (test, *both), min(map(low, both)), max(map(high, both)))


def wrap_negative(position: Length, size: Length) -> Length:
    if low(position) >= 0:
        return position
    return select_negative(position, add(position, size), position)


def count_steps(distance: Length, step: Length) -> Length:
    return larger(floor_divide(add(distance, add(step, -1)), step), 0)


def broadcast_length(a: Length, b: Length) -> Length:
    if a is b:
        return a
    if is_equal(a, 1) or is_equal(b, 1):
        return b if is_equal(a, 1) else a
    if is_unequal(b, 1) and (isinstance(a, Dim) or not isinstance(b, Dim)):
        return b
    if is_unequal(a, 1):
        return a
    parts = list(_parts(a, "broadcast"))
    if len(parts) > _MAX_BROADCAST_PARTS and not any(b is each for each in parts):
        parts = [a]  # It becomes one part, so that each further length costs the same.
    parts += [new for new in _parts(b, "broadcast") if not any(is_equal(new, old) for old in parts)]
    if len(parts) == 1:
        return a
    return tree_of("broadcast", sorted(parts, key=_rank), 0, max(map(high, parts)))


_BINARY: dict[str, Callable[[Length, Length], Length]] = {
    "add": add,
    "mul": multiply,
    "min": smaller,
    "max": larger,
    "floordiv": floor_divide,
    "broadcast": broadcast_length,
}


def rebuild(op: str, args: Any) -> Length:
    if not any(isinstance(each, Dim) for each in args):
        return ON_INTEGERS[op](args)
    return select_negative(*args) if op == "select" else functools.reduce(_BINARY[op], args)


def is_at_most(a: Length, b: Length, margin: int = 0) -> bool:
    """Whether `a + margin <= b` for all sizes, as far as can be shown. So are the next three."""
    if high(a) + margin <= low(b):
        return True
    if low(a) + margin > high(b):
        return False
    if min(map(operator.sub, samples(b), samples(a))) < margin:
        return False
    gap = subtract(b, a)
    if low(gap) >= margin:
        return True
    if not isinstance(gap, Dim) or is_open(gap):
        return False
    if (answer := is_at_least(gap, margin)) is not None:
        return answer
    from . import algebra

    return algebra.is_nonnegative(algebra.simplified(gap) - margin)


def is_less(a: Length, b: Length) -> bool:
    return is_at_most(a, b, 1)


def is_equal(a: Length, b: Length) -> bool:
    if isinstance(a, Dim) and type(b) is int and a.samples[0] != b:
        return False
    return a is b or (samples(a) == samples(b) and is_at_most(a, b) and is_at_most(b, a))


def is_unequal(a: Length, b: Length) -> bool:
    if any(map(operator.eq, samples(a), samples(b))):
        return False
    return is_less(a, b) or is_less(b, a)


def compare(relation: str, a: Length, b: Length) -> bool | Condition:
    holds, fails = {
        "equal": (is_equal, is_unequal),
        "not_equal": (is_unequal, is_equal),
        "less": (is_less, is_at_most),
        "less_equal": (is_at_most, is_less),
    }[relation]
    return holds(a, b) or (not fails(b, a) and Condition(relation, a, b))
