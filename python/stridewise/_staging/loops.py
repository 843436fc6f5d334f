"""`while`, `for` and comprehensions."""

from __future__ import annotations

import functools
import itertools
import operator
from collections.abc import Callable, Iterator, Sequence, Sized
from typing import Any

from .._core.symbolic import Symbolic
from .._graph.leaves import Leaf, leaf_of
from .._graph.loops import record_loop, settle
from .._graph.places import Snapshot
from .._graph.regions import Joiner, holding_back_writes
from .._graph.trees import flatten
from ..exceptions import NoDataError
from .aliases import Origins, cell_of
from .branches import Block, if_, truth
from .context import check_not_advanced, context, staging
from .crossing import Crossing
from .sequences import Indexed, Run, has_run, has_traced_length, indexed

#: A plain range that a traced `break` may end is unrolled up to this many trips.
_MAX_UNROLLED = 16
#: Their length is not known, so this many trips of them are taken to mean that they have no end.
_MAX_LAZY_TRIPS = 1024
_ADAPTERS: tuple[type, ...] = (enumerate, zip, reversed, type(reversed([])), type(iter(range(0))))


class _WidenedError(Exception):
    """A trip showed that the state needs more than the loop carried."""


class _Loop:
    """`step(trip)` makes one trip, and gives whether another follows."""

    def __init__(self, step: Callable[[Any], Any], snapshot: Snapshot, private: Any) -> None:
        self._step, self._snapshot = step, snapshot
        self._crossing = Crossing(snapshot, private)
        self._origins: list[Origins] = []
        self._mark = context().aliases.mark()

    def _sharing(self) -> Any:
        """Which arrays may be the same, within the state and beside it, and which are unknown."""
        outer = [each for each in self._snapshot.reach.objects.values() if cell_of(each)]
        known = frozenset().union(*map(context().aliases.origins_of, outer))
        pairs = itertools.combinations(self._origins, 2)
        return (
            [each & known for each in self._origins],
            [a.isdisjoint(b) for a, b in pairs],
            [getattr(cell_of(each), "fault", None) for each in outer],
        )

    def _trip(self, state: list[Any]) -> list[Any]:
        crossing, before, sharing = self._crossing, self._snapshot.before, self._sharing()
        try:
            crossing.unpack(state[2:], self._origins)
            going = truth(self._step(state[1]))
            values = {place: place.get() for place in crossing.forms} | self._snapshot.changes()
            if [place for place, v in values.items() if crossing.widen(place, before[place], v)]:
                self._origins = []
                raise _WidenedError
            packed = crossing.pack(values)
            self._add_origins(packed)
            if self._sharing() != sharing:
                raise _WidenedError
            leaves = [leaf_of(going), leaf_of(state[1] + 1), *(each.leaf for each in packed)]
            return [leaf.as_object() for leaf in leaves]
        finally:
            self._snapshot.undo()

    def _add_origins(self, packed: list[Any]) -> None:
        pairs = zip(packed, self._origins or [frozenset()] * len(packed), strict=True)
        self._origins = [self._crossing.origins(each) | old for each, old in pairs]

    def _settle(self, going: Any) -> tuple[list[Leaf], Joiner, Any, Any]:
        while True:
            with context().aliases.as_at(self._mark):
                packed = self._crossing.pack({})
            self._add_origins(packed)
            initial = [leaf_of(going), leaf_of(0), *(each.leaf for each in packed)]
            joiner = Joiner("the variables before and after a trip of this loop")
            tree = flatten([0] * len(initial))[1]
            try:
                return initial, joiner, *settle(self._trip, tree, initial, joiner)
            except _WidenedError:
                continue

    def record(self, going: Any) -> None:
        reach = self._snapshot.reach
        with staging(reach.objects):
            initial, joiner, last, graph = holding_back_writes(lambda: self._settle(going), reach)
            final = record_loop(operator.itemgetter(0), last, graph, initial, joiner)
            self._crossing.unpack(final[2:], self._origins)
            self._crossing.finish()


def while_(test: Block, body: Block, private: Sequence[str]) -> None:
    """It is Python's own until the test is traced."""
    while not isinstance(going := test(), Symbolic):
        if not going:
            return
        body()

    def step(_: Any) -> Any:
        body()
        return test()

    _Loop(step, Snapshot(test, body), private).record(going)


def _stage_for(
    source: Any, going: Any, goes_on: Block, body: Callable[[Any], Any], private: Any, *more: Any
) -> None:
    items: Indexed = indexed(source)

    def step(trip: Any) -> Any:
        body(items.at(trip))
        return truth(trip + 1 < items.length_now()) & goes_on()

    first = truth(items.length > 0)
    if first is not False:
        _Loop(step, Snapshot(goes_on, body, *more), private).record(truth(first & going))


def for_(source: Any, goes_on: Block, body: Callable[[Any], Any], private: Sequence[str]) -> None:
    """`goes_on()` is false once the body has met `break` or `return`."""
    if has_traced_length(source):
        return _stage_for(source, True, goes_on, body, private)
    check_not_advanced(source)
    going: Any = True
    guarded = 0
    for done, item in enumerate(source, 1):
        if_(going, functools.partial(body, item), _nothing)
        if (going := goes_on()) is False:
            break
        if has_run(source) or Run in map(type, item if type(item) is tuple else [item]):
            raise NoDataError("a traced branch resizes the list that this goes over: use a copy")
        if going is True:
            continue
        if isinstance(source, range) and len(source) - done > _MAX_UNROLLED:
            return _stage_for(source[done:], going, goes_on, body, private)
        guarded += 1
        is_lazy = not isinstance(source, Sized)
        if is_lazy and (guarded > _MAX_LAZY_TRIPS or not isinstance(source, _ADAPTERS)):
            raise NoDataError(
                f"a traced `break` or `return` ends a loop over a {type(source).__name__}: loop "
                "over a range, a list or an array, or use `while`"
            )
    return None


def _nothing() -> None:
    return None


_Steps = Callable[[Any], Iterator[tuple[Any, Block]]]


def list_of(source: Any, steps: _Steps) -> list[Any]:
    """A list comprehension. `steps(items)` gives each item's test, and what makes its element."""
    found: list[Any] = []

    def add(items: Any) -> None:
        for test, element in steps(items):
            if_(test, lambda: found.append(element()), _nothing, (), found, element)  # noqa: B023

    if has_traced_length(source):
        _stage_for(source, True, lambda: True, lambda item: add([item]), (), found, steps)
    else:
        check_not_advanced(source)
        add(source)
    return found


def generator_of(source: Any, steps: _Steps) -> Any:
    """Over a traced length it is a list, since it has to run all at once."""
    if has_traced_length(source):
        return list_of(source, steps)
    check_not_advanced(source)
    return (element() for test, element in steps(source) if _is_true(test))


def kept(generator: Any) -> Any:
    """What `generator_of` gave, for later. A list would run too early, and more than once."""
    if isinstance(generator, list):
        raise NoDataError(
            "a generator over a traced length cannot be kept for later: write a list comprehension"
        )
    return generator


def _is_true(test: Any) -> bool:
    if isinstance(test, Symbolic):
        raise NoDataError("a generator's condition is traced: write a list comprehension")
    return bool(test)
