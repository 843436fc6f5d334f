"""Branches and loops that depend on values, and still have a shape and a graph."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from .._meta import lengths
from .._meta.array import MetaArray
from .._meta.dispatch import as_array
from .._meta.lengths import Dim
from .._meta.recording import record_all
from .._meta.scope import Cell, Value, current
from .._symbolic import Symbolic, certainly
from .leaves import Leaf, leaf_of, separate
from .regions import Joiner, Region, cast_like, holding_back_writes
from .trees import Tree, flatten

__all__ = ["cond", "while_loop"]


def _separated(given: Any) -> Any:
    leaves, tree = flatten(given)
    return tree.build(map(separate, leaves))


def _truth(predicate: Any) -> Leaf:
    a = as_array(predicate)
    if certainly(a.size != 1):
        raise ValueError(f"a condition has one element, not shape {a.shape}: use any() or all()")
    a = a.reshape(()) if a.ndim else a
    return leaf_of(a if a.dtype == bool else a.astype(bool))


def _of_cell(value: Value) -> Leaf:
    return Leaf(value, MetaArray)


def _record_cond(functions: tuple[Any, Any], operands: tuple[Any, ...]) -> Any:
    joiner = Joiner("the results of both branches of cond()")
    regions, results, tree = (Region(), Region()), [], None
    for region, function in zip(regions, functions, strict=True):
        with region.entered():
            returned = function(*operands)
            tree = tree or flatten(returned)[1]
            results.append(list(map(leaf_of, tree.leaves_of(returned, "if_false's result"))))
    assert tree is not None
    cells = list(regions[0].written | regions[1].written)
    for region, leaves in zip(regions, results, strict=True):
        leaves += [_of_cell(region.written.get(cell, cell.value)) for cell in cells]
    return tree, cells, regions, results, list(map(joiner.join, *results))


def cond(
    pred: Any, if_true: Callable[..., Any], if_false: Callable[..., Any], *operands: Any
) -> Any:
    """`if_true(*operands)` or `if_false(*operands)`, also where `pred` is meta or traced.

    Their results must agree in structure, dtypes and numbers of axes, and are returned as copies.
    Writes to the operands happen only in the branch that is taken.

    >>> x = sw.array([1.0, -3.0])
    >>> sw.cond(x.sum() > 0, lambda a: a, lambda a: -a, x)
    array([-1.,  3.])
    """
    if not isinstance(pred, Symbolic):
        return _separated((if_true if pred else if_false)(*operands))
    predicate = _truth(pred).value
    functions = (if_true, if_false)
    tree, cells, regions, results, joined = holding_back_writes(
        lambda: _record_cond(functions, operands), functions, operands
    )
    branches = [
        region.graph(name, (), (leaf.value for leaf in leaves), joined)
        for region, name, leaves in zip(regions, ("if_true", "if_false"), results, strict=True)
    ]
    record_all("cond", (predicate, *branches), tuple(leaf.value for leaf in joined))
    return _deliver(tree, joined, cells)


def _deliver(tree: Tree, leaves: list[Leaf], cells: list[Cell]) -> Any:
    """The last leaves go to the cells, and the others to the caller."""
    count = len(leaves) - len(cells)
    for cell, leaf in zip(cells, leaves[count:], strict=True):
        cell.store(leaf.value)
    return tree.build(leaf.as_object() for leaf in leaves[:count])


def _taking_state(function: Callable[..., Any], state: Any) -> Callable[[Any], Any]:
    try:
        inspect.signature(function).bind(state)
    except ValueError:  # It has no signature.
        pass
    except TypeError:
        return lambda state: function(*state)
    return function


def _cell_of(given: Any) -> Cell | None:
    return given._window.cell if isinstance(given, MetaArray) else getattr(given, "_cell", None)


class _Pass:
    """One trace of a loop's body or test, from a state of given types and the carried cells."""

    def __init__(self, function: Any, tree: Tree, state: list[Leaf], cells: list[Cell]) -> None:
        self.region = Region()
        with self.region.entered() as scope:
            self.inputs = tuple(leaf.value for leaf in state)
            for value in self.inputs:
                value.scope = scope
            scope.bind(self.inputs)
            given = _deliver(tree, state, cells)
            self.cells = list(map(_cell_of, flatten(given)[0]))
            self.returned = function(given)

    def changes(self, cell: Cell | None, first: Value) -> bool:
        return cell is not None and self.region.written.get(cell, cell.value) is not first

    def next_state(self, tree: Tree) -> list[Leaf]:
        results = tree.leaves_of(self.returned, "the result of the loop's body")
        cells = list(map(_cell_of, results))
        is_changed = list(map(self.changes, self.cells, self.inputs))
        for cell, changed in zip(cells, is_changed, strict=True):
            is_shared = cell is not None and (cells.count(cell) > 1 or cell.scope.is_open)
            if is_shared and (changed or cell in self.region.written):
                raise ValueError(
                    "the loop's body writes to an array of its state, and returns one that is also "
                    "known by another name: return a copy"
                )
        with self.region.entered():
            return list(map(leaf_of, results))


def _is_same_type(a: Leaf, b: Leaf) -> bool:
    x, y = a.value, b.value
    is_alike = (a.kind, x.dtype, x.ndim) == (b.kind, y.dtype, y.ndim)
    return is_alike and all(map(lengths.is_equal, x.shape, y.shape))


def _settle(body: Any, tree: Tree, initial: list[Leaf], joiner: Joiner) -> tuple[Any, ...]:
    """Traces the body until the types of the state, and the outer cells that it writes, stay."""
    state = [joiner.join(leaf, leaf) for leaf in initial]
    cells: list[Cell] = []
    is_first = True
    while True:
        attempt = _Pass(body, tree, state, cells)
        results = attempt.next_state(tree)
        written = attempt.region.written
        results += [_of_cell(written[cell]) for cell in cells]
        joined = list(map(joiner.join, state, results))
        # What only a later pass writes is an array that the body made and adopted.
        new = list(written) if is_first else []
        if not new and all(map(_is_same_type, state, joined)):
            return attempt, state, cells, results
        state = joined + [
            joiner.join(_of_cell(cell.value), _of_cell(written[cell])) for cell in new
        ]
        cells, is_first = cells + new, False


def _record_loop(test: Any, body: Any, given: Any, functions: tuple[Any, Any]) -> Any:
    leaves, tree = flatten(given)
    initial = list(map(leaf_of, leaves))
    joiner = Joiner("the state before and after the body of while_loop()")
    attempt, state, cells, results = holding_back_writes(
        lambda: _settle(body, tree, initial, joiner), functions
    )
    body_graph = attempt.region.graph("body", attempt.inputs, (r.value for r in results), state)
    check = _Pass(lambda state: _truth(test(state)), tree, state, cells)
    if any(map(check.changes, check.cells + cells, check.inputs)) or set(
        check.region.written
    ) - set(cells):
        raise ValueError("the condition of while_loop() must not write to arrays")
    test_graph = check.region.graph("cond", check.inputs, [check.returned.value], [check.returned])

    first = [leaf.value for leaf in initial] + [cell.value for cell in cells]
    final = []
    for value, leaf in zip(first, state, strict=True):
        like = leaf.value
        if like.is_list:
            value.dtype, value.shape = (
                like.dtype,
                value.shape if value.ndim == like.ndim else like.shape,
            )
        is_general = [isinstance(n, Dim) and n.symbols & joiner.general for n in like.shape]
        shape = tuple(
            lengths.fresh() if g else n for n, g in zip(like.shape, is_general, strict=True)
        )
        final.append(
            Leaf(
                Value(shape, like.dtype, is_scalar=like.is_scalar, is_list=like.is_list), leaf.kind
            )
        )
    args = (test_graph, body_graph, *map(cast_like, first, state))
    record_all("while_loop", args, tuple(leaf.value for leaf in final))
    return _deliver(tree, final, cells)


def while_loop(cond: Callable[..., Any], body: Callable[..., Any], state: Any) -> Any:
    """`while cond(state): state = body(state)`, also on meta and traced arrays. Returns the state.

    The state holds arrays, numbers and `TensorArray`s, nested in tuples, lists and dicts. Lengths
    may change, but not dtypes or numbers of axes. The loop works on a copy of it. Functions of
    several parameters get its items one by one.

    >>> sw.while_loop(lambda i, x: i < 3, lambda i, x: (i + 1, x * 2), (0, sw.ones(2)))
    (3, array([8., 8.]))
    """
    test, step = _taking_state(cond, state), _taking_state(body, state)
    if current().is_tracing:
        return _record_loop(test, step, state, (cond, body))
    tree = flatten(state)[1]
    state = _separated(state)
    while not isinstance(predicate := test(state), Symbolic):
        if not predicate:
            return _separated(state)
        state = tree.build(tree.leaves_of(step(state), "the result of the loop's body"))
    return _record_loop(test, step, state, (cond, body))
