"""Finds the role that each node can have in a chain."""

from __future__ import annotations

from collections import Counter
from typing import Any

from .._graph.model import Graph, Node, Value, uses_of, values_in
from .._keys import NUMPY
from .._meta.dim import Dim

_MAX_INDICES = 3
#: The dtypes of indices. Not every uint64 is an int64.
_INDEX_CODES = "bBhHiIlq"


def _keeps_axes(item: Any) -> bool:
    return item is ... or (type(item) is slice and item.start is item.stop is item.step is None)


def _operation_kind(node: Node) -> str | None:
    if len(node.outputs) > 1 or any(isinstance(each, Dim) for each in node.args):
        return None
    if node.op == "power" and node.outputs[0].dtype.kind == "i":
        # A negative exponent must be refused before anything is computed.
        exponent = node.args[1]
        return "apply" if type(exponent) is int and exponent >= 0 else None
    return "apply"


def _gather_kind(table: Value, key: tuple[Any, ...], indexing: int) -> str | None:
    indices = [i for i in key if isinstance(i, Value) and i.ndim and i.dtype.char in _INDEX_CODES]
    if indexing != NUMPY or not indices or indices[0] is not key[0]:
        return None
    if len(indices) == len(key) == table.ndim <= _MAX_INDICES:
        return "gather"
    return "gather_rows" if table.ndim > 1 and all(map(_keeps_axes, key[1:])) else None


def _whole_mask(node: Node) -> Value | None:
    """The key of a read or write, if it is a mask over all axes."""
    a, key = node.args[:2]
    mask = key[0] if len(key) == 1 else None
    is_mask = isinstance(mask, Value) and mask.dtype == bool and mask.ndim == a.ndim > 0
    return mask if is_mask else None


def _assignment_kind(node: Node) -> str | None:
    base, key, value = node.args[:3]
    if all(map(_keeps_axes, key)):
        return "assign" if value.ndim <= base.ndim else None
    if _whole_mask(node) is not None:
        return None if value.ndim else "assign_where"
    return "store" if value.ndim and not any(values_in(key)) else None


def _kind_of(node: Node) -> str | None:
    args = node.args
    if node.loop is not None:
        return _operation_kind(node)
    if node.op == "astype":
        return "cast" if args[2] == "K" else None
    if node.op == "get_item":
        return _gather_kind(*args)
    if node.op == "set_item":
        return _assignment_kind(node)
    is_plain_reduce = node.op == "reductions.reduce" and args[5] is None and args[6] is None
    return "reduce" if is_plain_reduce or node.op == "reductions.mean" else None


def _mark_selections(graph: Graph, kinds: dict[Node, str | None], write: Node) -> None:
    """For `a[mask] = f(b[mask], c[mask])`, where `f` is elementwise and no other node sees in."""
    makers = {value: node for node in graph.nodes for value in node.outputs}
    mask, pending = _whole_mask(write), [write.args[2]]
    inner_uses, selections = Counter[Value](), []
    while pending:
        inner_uses[value := pending.pop()] += 1
        node = makers.get(value)
        if node is None:
            return
        if inner_uses[value] > 1:
            continue
        if node.op == "get_item" and _whole_mask(node) is mask:
            selections.append(node)
        elif kinds[node] in ("apply", "cast", "assign") and value.ndim == 1:
            pending += [each for each in node.operands if each.ndim]
        else:
            return
    uses = Counter([*graph.outputs, *(each for node in graph.nodes for each in uses_of(node))])
    if all(uses[value] == count for value, count in inner_uses.items()):
        kinds.update({**dict.fromkeys(selections, "select"), write: "assign_where"})


def find_kinds(graph: Graph) -> dict[Node, str | None]:
    """For each node a kind of step, or "store" or "reduce", which end a chain, or None."""
    kinds = {node: _kind_of(node) for node in graph.nodes}
    for node in graph.nodes:
        if node.op == "set_item" and node.args[2].ndim == 1 and _whole_mask(node) is not None:
            _mark_selections(graph, kinds, node)
    return kinds
