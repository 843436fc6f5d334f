"""`if`, conditional expressions, `and`, `or` and `not`."""

from __future__ import annotations

import functools
import operator
from collections.abc import Callable, Sequence
from types import CellType
from typing import Any

from .._core.symbolic import Symbolic
from .._core.ufuncs import logical_not
from .._graph.branches import record_branches
from .._graph.leaves import truth_of
from .._graph.places import ABSENT, Place, Snapshot, Variable
from .._graph.regions import Region, holding_back_writes
from .._graph.trees import flatten
from .._meta.array import MetaArray, MetaNumber, array_of
from .._meta.dim import Dim
from .._meta.recording import record_all
from .._meta.scope import Value
from ..exceptions import NoDataError
from .context import context, staging
from .crossing import Crossing
from .numbers import weakened
from .optionals import Maybe
from .sequences import Indexed, has_run, length_of

Block = Callable[[], Any]
_Outcome = dict[Place, Any] | Exception


def truth(given: Any) -> Any:
    """A bool, or a traced one."""
    if given is True or given is False:
        return given
    if isinstance(given, Maybe):
        return and_(not_(given.is_none), lambda: truth(given.value))
    if has_run(given):
        given = length_of(given)
    elif isinstance(given, Indexed):
        given = given.length
    if isinstance(given, Dim):
        return operator.ne(given, 0)
    if isinstance(given, MetaArray):
        return array_of(truth_of(given).value, cls=MetaNumber)
    return given if isinstance(given, Symbolic) else bool(given)


def not_(test: Any) -> Any:
    return weakened(logical_not(test)) if isinstance(test, Symbolic) else not test


def _trace(block: Block, snapshot: Snapshot) -> tuple[Region, _Outcome]:
    region = Region()
    try:
        with region.entered():
            try:
                block()
            except Exception as error:
                if error is not context().raised:
                    raise
                if context().handlers:
                    raise NoDataError(
                        f"whether {error!r} is raised depends on the data, and a graph cannot "
                        "catch it: test the condition with `if`, outside `try` and `with`"
                    ) from error
                record_all("raise", (type(error), str(error)), ())
                return region, error
            return region, snapshot.changes()
    finally:
        snapshot.undo()


def _trace_both(blocks: Sequence[Block], snapshot: Snapshot) -> dict[Region, _Outcome]:
    """The second is left out if the first raises."""
    region, outcome = _trace(blocks[0], snapshot)
    second = (Region(), {}) if isinstance(outcome, Exception) else _trace(blocks[1], snapshot)
    return dict([(region, outcome), second])


def _join(predicate: Value, sides: dict[Region, Any], snapshot: Snapshot, private: Any) -> None:
    crossing = Crossing(snapshot, private)
    for place in dict.fromkeys(place for changes in sides.values() for place in changes):
        before = snapshot.before[place]
        crossing.widen(place, *(changes.get(place, before) for changes in sides.values()))
    packed = {}
    for region, changes in sides.items():
        with region.entered():
            packed[region] = crossing.pack(changes)
    pairs = list(zip(*packed.values(), strict=True))
    origins = [crossing.origins(a) | crossing.origins(b) for a, b in pairs]
    results = {region: [each.leaf for each in side] for region, side in packed.items()}
    crossing.unpack(record_branches(predicate, flatten([0] * len(pairs))[1], results), origins)
    crossing.finish()


def _stage(test: Any, blocks: Sequence[Block], snapshot: Snapshot, private: Any = ()) -> None:
    predicate = truth_of(test).value
    with staging(snapshot.reach.objects):
        sides = holding_back_writes(lambda: _trace_both(blocks, snapshot), snapshot.reach)
        raises = [isinstance(outcome, Exception) for outcome in sides.values()]
        if not any(raises):
            return _join(predicate, sides, snapshot, private)
        # Only a check stays behind. What follows it has taken the other branch.
        regions = [r if fails else Region() for r, fails in zip(sides, raises, strict=True)]
        for region in regions:
            region.written.clear()
        record_branches(predicate, flatten(())[1], {region: [] for region in regions})
    blocks[raises.index(False)]()
    return None


def if_(test: Any, body: Block, orelse: Block, private: Sequence[str] = (), *more: Any) -> None:
    """`private` are the variables that nothing reads afterwards. `more` may be changed too."""
    if isinstance(test, Symbolic):
        _stage(test, (body, orelse), Snapshot(body, orelse, *more), private)
    else:
        (body if test else orelse)()


def choose(test: Any, if_true: Block, if_false: Block) -> Any:
    if not isinstance(test, Symbolic):
        return if_true() if test else if_false()
    snapshot = Snapshot(if_true, if_false)
    result = Variable("<choice>", CellType())
    result.title, snapshot.before[result] = "the value of this expression", ABSENT
    _stage(test, (lambda: result.set(if_true()), lambda: result.set(if_false())), snapshot)
    if result.get() is ABSENT:
        raise NoDataError(context().lost[id(result.cell)][2])
    return result.get()


def _short_circuit(first: Any, second: Block, stops_at: bool) -> Any:
    test = truth(first)
    if isinstance(first, Maybe) and stops_at:
        first = first.value
    branches: list[Block] = [functools.partial(lambda value: value, first), second]
    return choose(test, *(branches if stops_at else branches[::-1]))


def and_(first: Any, second: Block) -> Any:
    return _short_circuit(first, second, False)


def or_(first: Any, second: Block) -> Any:
    return _short_circuit(first, second, True)
