"""Branches and loops that depend on values, and still have a shape and a graph."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from .._core.symbolic import Symbolic
from .._meta.array import MetaArray
from .._meta.scope import current
from .branches import record_branches
from .leaves import Leaf, kind_of, leaf_of, separate, truth_of
from .loops import record_loop, settle
from .places import Snapshot
from .regions import Joiner, Region, holding_back_writes
from .trees import Tree, flatten

__all__ = ["cond", "while_loop"]


def _separated(given: Any) -> Any:
    leaves, tree = flatten(given)
    return tree.build(map(separate, leaves))


def _finished(given: Any) -> Any:
    """The eager result. Whether a 0-d array became a scalar must not depend on the path taken."""
    leaves, tree = flatten(_separated(given))
    return tree.build(
        a[()] if kind_of(a) is MetaArray and getattr(a, "ndim", 1) == 0 else a for a in leaves
    )


def _report_changes(snapshot: Snapshot) -> None:
    """A branch or body is traced whatever the condition, and not once for each trip."""
    if on_effects := current().root.on_effects:
        on_effects(snapshot)


def _trace_branches(
    functions: tuple[Any, Any], operands: tuple[Any, ...]
) -> tuple[Tree, dict[Region, list[Leaf]]]:
    trees, results = [], {}
    for function in functions:
        region = Region()
        with region.entered():
            returned = function(*operands)
            trees.append(flatten(returned)[1])
            results[region] = list(map(leaf_of, trees[0].leaves_of(returned, "if_false's result")))
    return trees[0], results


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
        return _finished((if_true if pred else if_false)(*operands))
    predicate = truth_of(pred).value
    functions = (if_true, if_false)
    snapshot = Snapshot(functions, operands)
    tree, results = holding_back_writes(
        lambda: _trace_branches(functions, operands), snapshot.reach
    )
    _report_changes(snapshot)
    return record_branches(predicate, tree, results)


def _taking_state(function: Callable[..., Any], state: Any) -> Callable[[Any], Any]:
    try:
        inspect.signature(function).bind(state)
    except ValueError:  # It has no signature.
        pass
    except TypeError:
        return lambda state: function(*state)
    return function


def while_loop(cond: Callable[..., Any], body: Callable[..., Any], state: Any) -> Any:
    """`while cond(state): state = body(state)`, also on meta and traced arrays. Returns the state.

    The state holds arrays, numbers and `TensorArray`s, nested in tuples, lists and dicts. Lengths
    may change, but not dtypes or numbers of axes. The loop works on a copy of it. Functions of
    several parameters get its items one by one.

    >>> sw.while_loop(lambda i, x: i < 3, lambda i, x: (i + 1, x * 2), (0, sw.ones(2)))
    (3, array([8., 8.]))
    """
    test, step = _taking_state(cond, state), _taking_state(body, state)
    tree = flatten(state)[1]
    role = "the result of the loop's body"
    if not current().is_tracing:
        state = _separated(state)
        while not isinstance(predicate := test(state), Symbolic):
            if not predicate:
                return _finished(state)
            state = tree.build(tree.leaves_of(step(state), role))
    initial = list(map(leaf_of, tree.leaves_of(state, role)))
    joiner = Joiner("the state before and after the body of while_loop()")
    snapshot = Snapshot(cond, body)
    last, graph = holding_back_writes(lambda: settle(step, tree, initial, joiner), snapshot.reach)
    final = record_loop(test, last, graph, initial, joiner)
    _report_changes(snapshot)
    return final
