"""Traces one branch or one pass of a loop, and finds the type that holds for several."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .. import _engine
from .._core.dtypes import DType
from .._meta import lengths
from .._meta.array import MetaArray, MetaNumber, MetaScalar
from .._meta.dim import Dim, fresh, symbol
from .._meta.recording import as_target, record
from .._meta.scope import Cell, Scope, Value, current, inside, symbols_bound_by
from ..exceptions import NoDataError
from .leaves import Leaf
from .liveness import live_nodes
from .reach import Reach
from .record import GraphRecord
from .tensor_array import list_holding
from .trees import Tree


class Region:
    """A scope inside the current one, whose writes to outer arrays and lists are held back."""

    def __init__(self) -> None:
        self._outer = current()
        self._scope = Scope(self._outer, self._outer.is_tracing)
        #: The outer cells that it wrote to, and what it left there.
        self.written: dict[Cell, Value] = {}

    @contextlib.contextmanager
    def entered(self) -> Iterator[Scope]:
        scope = self._scope
        scope.is_open = True
        try:
            with inside(scope):
                for cell, value in self.written.items():
                    cell.replace(value)
                yield scope
        finally:
            scope.is_open = False
            for cell, before in scope.overwritten.items():
                self.written[cell], cell.value = cell.value, before
            scope.overwritten = {}

    def graph(
        self, name: str, inputs: tuple[Value, ...], outputs: Iterable[Leaf], like: Iterable[Leaf]
    ) -> GraphRecord:
        """Its nodes, with the outputs cast to the dtypes `like`."""
        with self.entered():
            cast = tuple(map(cast_like, (leaf.value for leaf in outputs), like))
        known = self._outer.symbols.union(symbols_bound_by(inputs))
        return GraphRecord(inputs, live_nodes(self._scope.nodes, known, cast), cast, name=name)


def cast_like(value: Value, like: Leaf) -> Value:
    dtype = like.value.dtype
    if value.is_list or value.dtype == dtype:
        return value
    return record("astype", (value, dtype, "K"), value.shape, dtype)


def deliver(tree: Tree, leaves: list[Leaf], cells: list[Cell]) -> Any:
    """The last leaves go to the cells, and the others to the user's code."""
    count = len(leaves) - len(cells)
    for cell, leaf in zip(cells, leaves[count:], strict=True):
        cell.replace(leaf.value)
    return tree.build(leaf.as_object() for leaf in leaves[:count])


def finish(tree: Tree, leaves: list[Leaf], cells: list[Cell]) -> Any:
    """The same for the results of a branch or loop, which are scalars if they are 0-d."""
    results = [
        Leaf(value, MetaScalar if kind is MetaArray and value.ndim == 0 else kind)
        for value, kind in leaves
    ]
    return deliver(tree, results, cells)


def holding_back_writes(attempt: Callable[[], Any], reach: Reach) -> Any:
    """`attempt()`, where it may write plain numbers to an array with data.

    That needs no rule, so it happens at once, whatever the condition. It is undone, and the attempt
    is made again with the array adopted.
    """
    before = [(a, a.copy()) for a in reach.writable_arrays()]
    try:
        result = attempt()
    finally:
        changed = [
            (a, old)
            for a, old in before
            if not isinstance(a, MetaArray) and a.tobytes() != old.tobytes()
        ]
        for a, old in changed:
            a[...] = old
    if not changed:
        return result
    for a, _ in changed:
        if isinstance(a, np.ndarray):
            raise NoDataError(
                f"a traced branch or loop writes to a NumPy array of shape {a.shape}, which a "
                "graph cannot follow: copy it with np.array(...) in the traced function first"
            )
        as_target(a)
    return attempt()


def common_type(first: Leaf, second: Leaf) -> tuple[DType, type[MetaArray]] | None:
    """The dtype and kind that hold either array. Only a Python number changes its dtype."""
    weak = [value for value, kind in (first, second) if kind is MetaNumber]
    strong = [value.dtype for value, kind in (first, second) if kind is not MetaNumber]
    dtype = _engine.promote(strong, [each.dtype.type(1).item() for each in weak])
    if first.value.ndim != second.value.ndim or any(each != dtype for each in strong):
        return None
    for known in (each.constant for each in weak if dtype.kind in "iu"):
        if known is not None and known.astype(dtype).item() != known.item():
            return None
    kinds = {first.kind, second.kind}
    return dtype, next(each for each in (MetaArray, MetaScalar, MetaNumber) if each in kinds)


class Joiner:
    """Finds what holds for the results of either branch, or for the state in every pass."""

    def __init__(self, role: str) -> None:
        self._role = role
        self._scope = current()
        self._first_inner = fresh().serial
        self._general: set[str] = set()

    def is_general(self, length: Any) -> bool:
        """Whether a length was made because two others disagreed."""
        return isinstance(length, Dim) and not length.args and length.name in self._general

    def _is_outer(self, length: Any) -> bool:
        if not isinstance(length, Dim):
            return True
        is_old = all(symbol(name).serial < self._first_inner for name in length.symbols)
        return is_old and self._scope.knows(length)

    def _length(self, a: Any, b: Any) -> Any:
        if self.is_general(a):
            return a
        if self._is_outer(a) and lengths.is_equal(a, b):
            return a
        length = fresh()
        self._general.add(length.name)
        return length

    def join(self, first: Leaf, second: Leaf) -> Leaf:
        """A leaf with a new value of the common type."""
        a, b = first.value, second.value
        if a.is_list and b.is_list:
            return Leaf(list_holding(a, b, is_kept=self._is_outer))
        common = None if a.is_list or b.is_list else common_type(first, second)
        if common is None:
            raise TypeError(f"{self._role} must agree in dtype and number of axes, not {a} and {b}")
        dtype, kind = common
        shape = tuple(map(self._length, a.shape, b.shape))
        return Leaf(Value(shape, dtype, is_scalar=kind is not MetaArray), kind)
