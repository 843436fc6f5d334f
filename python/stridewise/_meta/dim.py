"""A symbolic length: a light expression tree that knows its bounds and some of its values."""

from __future__ import annotations

import functools
import itertools
import math
import sys
import weakref
import zlib
from collections.abc import Callable, Iterable, Mapping
from typing import Any, TypeAlias

from .._core.symbolic import WeakInteger
from .numbers import SymbolicNumber

Length: TypeAlias = "int | Dim"

LARGEST = 2**63 - 1
_SAMPLES = 8
_serials = itertools.count()
_anonymous = itertools.count(1)
_trees: weakref.WeakValueDictionary[tuple[Any, ...], Dim] = weakref.WeakValueDictionary()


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
    pieces: Any  #: The same from `pieces`, where it is empty if there are none.

    #: The same operation on other arguments. `operators.py` adds this, and the operators.
    _rebuilt: Callable[[list[Length]], Length]
    __lt__: Callable[[Any], Any]
    __le__: Callable[[Any], Any]
    __gt__: Callable[[Any], Any]
    __ge__: Callable[[Any], Any]

    def __hash__(self) -> int:
        # Equal lengths have equal samples, and may equal an int or a name.
        if len(set(self.samples)) == 1:
            return hash(self.samples[0])
        names = (name for name in self.symbols if _samples_of_symbol(name) == self.samples)
        return hash(next(names, self.samples))

    def __dir__(self) -> list[str]:
        """The fields are the package's own, and may change."""
        return ["subs"]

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
            found[tree.serial] = tree._rebuilt(args) if args else sizes.get(tree.name, tree)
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
    tree.pieces = None
    return tree


def symbol(name: str) -> Dim:
    """The length called `name`. Pickles name this function."""
    # One may be loaded before anything else. Asking for the public name loads operators and rules.
    sys.modules["stridewise"].Dim  # noqa: B018
    return leaf(name)


def leaf(name: str, low: int = 0) -> Dim:
    """The one tree that is just this name."""
    tree = _trees.get(("symbol", name))
    if tree is None:
        tree = _new("symbol", (), low, LARGEST)
        tree.name, tree.symbols, tree.samples = name, frozenset([name]), _samples_of_symbol(name)
        tree = _trees.setdefault(("symbol", name), tree)
    return tree


def fresh() -> Dim:
    """A length about which nothing is known."""
    return leaf(f"?{next(_anonymous)}")


def unknown_integer() -> Dim:
    """Stands for an element of an array while a rule runs; see `settled`."""
    return leaf(f"?{next(_anonymous)}!", -LARGEST - 1)


def settled(length: Length) -> Length:
    """`length`, or a fresh one if it depends on an `unknown_integer`."""
    return fresh() if isinstance(length, Dim) and is_open(length) else length


def is_open(length: Dim) -> bool:
    return any(name.endswith("!") for name in length.symbols)


def low(a: Length) -> int:
    return a.low if isinstance(a, Dim) else a


def high(a: Length) -> int:
    return a.high if isinstance(a, Dim) else a


def samples(a: Length) -> tuple[int, ...]:
    return a.samples if isinstance(a, Dim) else (a,) * _SAMPLES


ON_INTEGERS: dict[str, Callable[[tuple[int, ...]], int]] = {
    "add": sum,
    "mul": math.prod,
    "min": min,
    "max": max,
    "floordiv": lambda pair: pair[0] // pair[1] if pair[1] else 0,
    "select": lambda args: args[1] if args[0] < 0 else args[2],
    "broadcast": lambda args: max(args) if all(args) else 0,
}


def tree_of(op: str, args: Iterable[Length], lowest: int, highest: int) -> Length:
    """The one tree of this structure."""
    if lowest == highest:
        return lowest
    args = tuple(args)
    key = (op, *map(identity, args))
    tree = _trees.get(key)
    if tree is None:
        tree = _new(op, args, lowest, highest)
        tree.symbols = frozenset().union(*[each.symbols for each in args if isinstance(each, Dim)])
        tree.samples = tuple(map(ON_INTEGERS[op], zip(*map(samples, args), strict=True)))
        _trees[key] = tree
    return tree


def identity(a: Length) -> Any:
    return (a.serial,) if isinstance(a, Dim) else a
