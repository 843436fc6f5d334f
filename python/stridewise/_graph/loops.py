"""Records a loop: traces its body until the types of its state settle."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .._meta import lengths
from .._meta.array import MetaArray
from .._meta.dim import fresh
from .._meta.recording import record_all
from .._meta.scope import Cell, Value
from .leaves import Leaf, leaf_of, truth_of
from .record import GraphRecord
from .regions import Joiner, Region, cast_like, deliver, finish
from .tensor_array import list_holding
from .trees import Tree, flatten

Step = Callable[[Any], Any]


def _cell_of(given: Any) -> Cell | None:
    return given._window.cell if isinstance(given, MetaArray) else getattr(given, "_cell", None)


class Pass:
    """One trace of a loop's body or test. The outer cells that it writes end the state."""

    def __init__(self, function: Step, tree: Tree, state: list[Leaf], carried: list[Cell]) -> None:
        self.tree, self.state, self.carried = tree, state, carried
        self.inputs = tuple(leaf.value for leaf in state)
        self.region = Region()
        with self.region.entered() as scope:
            for value in self.inputs:
                value.scope = scope
            scope.bind(self.inputs)
            given = deliver(tree, state, carried)
            self._cells = [*map(_cell_of, flatten(given)[0]), *carried]
            self.returned = function(given)

    def changed(self) -> list[bool]:
        """For each part of the state, whether the function wrote to it."""
        written = self.region.written
        return [
            cell is not None and written.get(cell, cell.value) is not first
            for cell, first in zip(self._cells, self.inputs, strict=True)
        ]

    def next_state(self) -> list[Leaf]:
        results = self.tree.leaves_of(self.returned, "the result of the loop's body")
        cells, written = list(map(_cell_of, results)), self.region.written
        for cell, is_changed in zip(cells, self.changed(), strict=False):
            is_shared = cell is not None and (cells.count(cell) > 1 or cell.scope.is_open)
            if is_shared and (is_changed or cell in written):
                raise ValueError(
                    "the loop's body writes to an array of its state, and returns one that is also "
                    "known by another name: return a copy"
                )
        with self.region.entered():
            return [*map(leaf_of, results), *(Leaf(written[cell]) for cell in self.carried)]


def _is_same_type(a: Leaf, b: Leaf) -> bool:
    x, y = a.value, b.value
    is_alike = (a.kind, x.dtype, x.ndim) == (b.kind, y.dtype, y.ndim)
    return is_alike and all(map(lengths.is_equal, x.shape, y.shape))


def settle(body: Step, tree: Tree, initial: list[Leaf], joiner: Joiner) -> tuple[Pass, GraphRecord]:
    """The pass whose state has types that hold for all, and its graph."""
    state = [joiner.join(leaf, leaf) for leaf in initial]
    carried: list[Cell] = []
    is_first = True
    while True:
        attempt = Pass(body, tree, state, carried)
        results = attempt.next_state()
        joined = list(map(joiner.join, state, results))
        # What only a later pass writes is an array that the body made and adopted.
        new = attempt.region.written if is_first else {}
        if not new and all(map(_is_same_type, state, joined)):
            return attempt, attempt.region.graph("body", attempt.inputs, results, state)
        state = joined + [joiner.join(Leaf(cell.value), Leaf(last)) for cell, last in new.items()]
        carried, is_first = [*carried, *new], False


def _test_graph(test: Step, body: Pass) -> GraphRecord:
    check = Pass(lambda state: truth_of(test(state)), body.tree, body.state, body.carried)
    if any(check.changed()) or check.region.written.keys() - body.carried:
        raise ValueError("the condition of while_loop() must not write to arrays")
    return check.region.graph("cond", check.inputs, [check.returned], [check.returned])


def record_loop(
    test: Step, body: Pass, graph: GraphRecord, initial: list[Leaf], joiner: Joiner
) -> Any:
    """The final state."""
    first = [leaf.value for leaf in initial] + [cell.value for cell in body.carried]
    final = []
    for value, (like, kind) in zip(first, body.state, strict=True):
        if like.is_list:
            final.append(Leaf(list_holding(like, value)))
        else:
            shape = tuple(fresh() if joiner.is_general(n) else n for n in like.shape)
            final.append(Leaf(Value(shape, like.dtype, is_scalar=like.is_scalar), kind))
    args = (_test_graph(test, body), graph, *map(cast_like, first, body.state))
    record_all("while_loop", args, tuple(leaf.value for leaf in final))
    return finish(body.tree, final, body.carried)
