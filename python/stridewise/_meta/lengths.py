"""Symbolic lengths: light expression trees that know their bounds.

Most questions are answered by the bounds, by structure, or by a counterexample among a few sample
sizes. Only the rest go to `algebra`, which imports SymPy.
"""

from __future__ import annotations

import contextlib
import contextvars
import functools
import itertools
import math
import numbers
import operator
import weakref
import zlib
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, TypeAlias

from .._symbolic import WeakInteger
from .numbers import Condition, SymbolicNumber, operate

Length: TypeAlias = "int | Dim"

_LARGEST = 2**63 - 1
_SAMPLES = 8
_KEPT_PRODUCTS = 16
_serials = itertools.count()
_anonymous = itertools.count(1)
_trees: weakref.WeakValueDictionary[tuple[Any, ...], Dim] = weakref.WeakValueDictionary()
_may_use_algebra = contextvars.ContextVar("may_use_algebra", default=True)


def _exact(name: str, function: Callable[[Length, Length], Any]) -> tuple[Any, Any]:
    """An operator and its reflection: exact between integers, and else a ufunc."""

    def apply(a: Any, b: Any) -> Any:
        x, y = _as_integer(a), _as_integer(b)
        return operate(name, a, b) if x is None or y is None else function(x, y)

    return apply, lambda a, b: apply(b, a)


def _as_integer(given: Any) -> Length | None:
    if isinstance(given, Dim):
        return given
    return int(given) if isinstance(given, numbers.Integral) else None


class Dim(SymbolicNumber, WeakInteger):
    """The length of an axis, as an expression of named or unknown lengths.

    It computes like an int. Two are equal if they are for all sizes.

    >>> (n,) = sw.meta(("n",)).shape
    >>> 2 * (n + 1) - n, n // 2 + (n + 1) // 2 == n
    (n + 2, True)
    """

    __module__ = "stridewise"

    op: str
    args: tuple[Length, ...]
    name: str  #: Of a symbol.
    symbols: frozenset[str]  #: The names that it depends on.
    low: int
    high: int
    samples: tuple[int, ...]  #: Its values at some fixed sizes, of which the first are typical.
    serial: int
    products: dict[Any, Length]  #: Every new array of a shape asks for the same ones, as strides.
    form: Any  #: The simplest equal expression that `algebra` knows, once it has been asked.

    __add__, __radd__ = _exact("add", lambda a, b: add(a, b))
    __sub__, __rsub__ = _exact("subtract", lambda a, b: subtract(a, b))
    __mul__, __rmul__ = _exact("multiply", lambda a, b: multiply(a, b))
    __floordiv__, __rfloordiv__ = _exact("floor_divide", lambda a, b: floor_divide(a, b))
    __mod__, __rmod__ = _exact("remainder", lambda a, b: a - a // b * b)
    __divmod__, __rdivmod__ = _exact("divmod", lambda a, b: (a // b, a % b))
    __lt__, __gt__ = _exact("less", lambda a, b: _compare("less", a, b))
    __le__, __ge__ = _exact("less_equal", lambda a, b: _compare("less_equal", a, b))
    _equal = _exact("equal", lambda a, b: _compare("equal", a, b))[0]
    _unequal = _exact("not_equal", lambda a, b: _compare("not_equal", a, b))[0]

    def __eq__(self, other: object) -> Any:
        if isinstance(other, str):
            return other in self.symbols and is_equal(self, symbol(other))
        return self._equal(other)

    def __ne__(self, other: object) -> Any:
        return not self == other if isinstance(other, str) else self._unequal(other)

    def __hash__(self) -> int:
        # Equal lengths have equal samples, and may equal an int or a name.
        if len(set(self.samples)) == 1:
            return hash(self.samples[0])
        names = (name for name in self.symbols if _samples_of_symbol(name) == self.samples)
        return hash(next(names, self.samples))

    def __bool__(self) -> bool:
        return bool(self != 0)

    def __neg__(self) -> Length:
        return multiply(self, -1)

    def __abs__(self) -> Length:
        return larger(self, -self)

    def __pow__(self, exponent: Any) -> Any:
        if type(exponent) is int and 0 <= exponent <= 64:
            return math.prod([self] * exponent)
        return operate("power", self, float(exponent) if type(exponent) is int else exponent)

    def __repr__(self) -> str:
        if self.op == "symbol":
            return self.name
        from . import algebra

        return str(algebra.simplified(self))

    def __dir__(self) -> list[str]:
        """The fields are the package's own, and may change."""
        return ["subs"]

    def __reduce__(self) -> Any:
        return (symbol, (self.name,)) if self.op == "symbol" else (_rebuild, (self.op, self.args))

    def subs(self, sizes: Mapping[str, Length] | None = None, /, **named: Length) -> Length:
        """The length with sizes in place of names: an int, once every name has one.

        >>> sw.meta(("n",))[1::2].shape[0].subs(n=7)
        3
        """
        sizes = {**(sizes or {}), **named} if named or sizes is None else sizes
        if self.op == "symbol":
            return sizes.get(self.name, self)
        found: dict[int, Length] = {}
        for tree in postorder(self):
            args = [found[each.serial] if isinstance(each, Dim) else each for each in tree.args]
            found[tree.serial] = _rebuild(tree.op, args) if args else sizes.get(tree.name, tree)
        return found[self.serial]


def postorder(root: Dim, is_done: Callable[[Dim], bool] = lambda _: False) -> list[Dim]:
    """The distinct subtrees of `root`, each after its arguments."""
    found = {root.serial: root}
    pending = [root]
    while pending:
        for each in pending.pop().args:
            if isinstance(each, Dim) and each.serial not in found and not is_done(each):
                found[each.serial] = each
                pending.append(each)
    return [found[serial] for serial in sorted(found)]


@functools.lru_cache(maxsize=1024)
def _samples_of_symbol(name: str) -> tuple[int, ...]:
    bits = zlib.crc32(name.encode()) * 0x9E3779B97F4A7C15 >> 24
    small = ((bits >> shift) % 4 for shift in (10, 20, 30))
    return (100 + bits % 401, 2**40 + bits % 2**32, 2 + bits % 23, 0, 1, *small)


def _new(op: str, args: tuple[Length, ...], low: int, high: int) -> Dim:
    tree = Dim()
    tree.op, tree.args, tree.low, tree.high = op, args, low, high
    tree.serial, tree.form, tree.products = next(_serials), None, {}
    return tree


def symbol(name: str, low: int = 0) -> Dim:
    """The length called `name`."""
    tree = _trees.get(("symbol", name))
    if tree is None:
        tree = _new("symbol", (), low, _LARGEST)
        tree.name, tree.symbols, tree.samples = name, frozenset([name]), _samples_of_symbol(name)
        tree = _trees.setdefault(("symbol", name), tree)
    return tree


def fresh() -> Dim:
    """A length about which nothing is known."""
    return symbol(f"?{next(_anonymous)}")


def unknown_integer() -> Dim:
    """Stands for an element of an array while a rule runs; see `settled`."""
    return symbol(f"?{next(_anonymous)}!", -_LARGEST - 1)


def settled(length: Length) -> Length:
    """`length`, or a fresh one if it depends on an `unknown_integer`."""
    return fresh() if isinstance(length, Dim) and _is_open(length) else length


def _is_open(length: Dim) -> bool:
    return any(name.endswith("!") for name in length.symbols)


def low(a: Length) -> int:
    return a.low if isinstance(a, Dim) else a


def high(a: Length) -> int:
    return a.high if isinstance(a, Dim) else a


def samples(a: Length) -> tuple[int, ...]:
    return a.samples if isinstance(a, Dim) else (a,) * _SAMPLES


def magnitude(stride: Dim) -> int:
    return min(abs(stride.samples[0]), _LARGEST)


ON_INTEGERS: dict[str, Callable[[tuple[int, ...]], int]] = {
    "add": sum,
    "mul": math.prod,
    "min": min,
    "max": max,
    "floordiv": lambda pair: pair[0] // pair[1] if pair[1] else 0,
    "select": lambda args: args[1] if args[0] < 0 else args[2],
    "broadcast": lambda args: max(args) if all(args) else 0,
}


def _tree(op: str, args: Iterable[Length], lowest: int, highest: int) -> Length:
    """The one tree of this structure."""
    if lowest == highest:
        return lowest
    args = tuple(args)
    key = (op, *map(_identity, args))
    tree = _trees.get(key)
    if tree is None:
        tree = _new(op, args, lowest, highest)
        tree.symbols = frozenset().union(*[each.symbols for each in args if isinstance(each, Dim)])
        tree.samples = tuple(map(ON_INTEGERS[op], zip(*map(samples, args), strict=True)))
        _trees[key] = tree
    return tree


def _identity(a: Length) -> Any:
    return (a.serial,) if isinstance(a, Dim) else a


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
    return _tree("mul", (coefficient, *factors), min(ends), max(ends))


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
    return _tree("add", terms, sum(map(low, terms)), sum(map(high, terms)))


def subtract(a: Length, b: Length) -> Length:
    return add(a, b, -1)


def multiply(a: Length, b: Length) -> Length:
    if isinstance(b, Dim) and (known := b.products.get(_identity(a))) is not None:
        return known
    (first, ours), (second, theirs) = _factored(a), _factored(b)
    product = _product(first * second, tuple(sorted(ours + theirs, key=_rank)))
    if isinstance(b, Dim) and len(b.products) < _KEPT_PRODUCTS:
        b.products[_identity(a)] = product
    return product


def floor_divide(a: Length, b: Length) -> Length:
    (dividend, factors), (divisor, cancelled) = _factored(a), _factored(b)
    if divisor == 0:
        raise ZeroDivisionError("integer division of a length by zero")
    kept = {(each.serial, factors[:i].count(each)): each for i, each in enumerate(factors)}
    wanted = [(each.serial, cancelled[:i].count(each)) for i, each in enumerate(cancelled)]
    if dividend % divisor == 0 and all(kept.pop(key, None) is not None for key in wanted):
        return _product(dividend // divisor, tuple(kept.values()))
    if not isinstance(b, Dim):
        return _tree("floordiv", (a, b), *sorted((low(a) // b, high(a) // b)))
    reach = max(-low(a), high(a))
    return _tree("floordiv", (a, b), 0 if low(a) >= 0 and b.low >= 0 else -reach, reach)


def _extreme(op: str, a: Length, b: Length) -> Length:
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
    return _tree(op, sorted(kept, key=_rank), pick(map(low, kept)), pick(map(high, kept)))


def smaller(a: Length, b: Length) -> Length:
    return _extreme("min", a, b) if isinstance(a, Dim) or isinstance(b, Dim) else min(a, b)


def larger(a: Length, b: Length) -> Length:
    return _extreme("max", a, b) if isinstance(a, Dim) or isinstance(b, Dim) else max(a, b)


def select_negative(test: Length, if_negative: Length, otherwise: Length) -> Length:
    if high(test) < 0 or low(test) >= 0:
        return if_negative if high(test) < 0 else otherwise
    both = (if_negative, otherwise)
    return _tree("select", (test, *both), min(map(low, both)), max(map(high, both)))


def wrap_negative(position: Length, size: Length) -> Length:
    if low(position) >= 0:
        return position
    return select_negative(position, add(position, size), position)


def count_steps(distance: Length, step: Length) -> Length:
    return larger(floor_divide(add(distance, add(step, -1)), step), 0)


def broadcast_length(a: Length, b: Length) -> Length:
    if is_equal(a, 1) or is_equal(b, 1):
        return b if is_equal(a, 1) else a
    if is_unequal(b, 1) and (isinstance(a, Dim) or not isinstance(b, Dim)):
        return b
    if is_unequal(a, 1):
        return a
    parts = list(_parts(a, "broadcast"))
    parts += [new for new in _parts(b, "broadcast") if not any(is_equal(new, old) for old in parts)]
    if len(parts) == 1:
        return a
    return _tree("broadcast", sorted(parts, key=_rank), 0, max(map(high, parts)))


_BINARY: dict[str, Callable[[Length, Length], Length]] = {
    "add": add,
    "mul": multiply,
    "min": smaller,
    "max": larger,
    "floordiv": floor_divide,
    "broadcast": broadcast_length,
}


def _rebuild(op: str, args: Any) -> Length:
    if not any(isinstance(each, Dim) for each in args):
        return ON_INTEGERS[op](args)
    return select_negative(*args) if op == "select" else functools.reduce(_BINARY[op], args)


@contextlib.contextmanager
def without_algebra() -> Iterator[None]:
    """Meanwhile, what only SymPy could decide counts as undecided, and it is not imported."""
    token = _may_use_algebra.set(False)
    try:
        yield
    finally:
        _may_use_algebra.reset(token)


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
    if not isinstance(gap, Dim) or not _may_use_algebra.get() or _is_open(gap):
        return False
    from . import algebra

    return algebra.is_nonnegative(algebra.simplified(gap) - margin)


def is_less(a: Length, b: Length) -> bool:
    return is_at_most(a, b, 1)


def is_equal(a: Length, b: Length) -> bool:
    return a is b or (samples(a) == samples(b) and is_at_most(a, b) and is_at_most(b, a))


def is_unequal(a: Length, b: Length) -> bool:
    if any(map(operator.eq, samples(a), samples(b))):
        return False
    return is_less(a, b) or is_less(b, a)


def _compare(relation: str, a: Length, b: Length) -> bool | Condition:
    holds, fails = {
        "equal": (is_equal, is_unequal),
        "not_equal": (is_unequal, is_equal),
        "less": (is_less, is_at_most),
        "less_equal": (is_at_most, is_less),
    }[relation]
    return holds(a, b) or (not fails(b, a) and Condition(relation, a, b))
