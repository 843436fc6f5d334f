"""Decides which nodes of a graph run together as one chain."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Any

from .._graph.model import Graph, Node, Value, uses_of, values_in
from .._keys import NUMPY
from .._meta.lengths import Dim
from .._meta.scope import symbols_bound_by

_MAX_INDICES = 3
#: With more steps, a chain's buffers and scalars would outgrow the first-level cache.
_MAX_CHAIN = 64


@dataclass(eq=False)
class Group:
    """Nodes in the order in which they run. Only the last one's results are ever stored."""

    nodes: list[Node] = field(default_factory=list)

    @property
    def root(self) -> Node:
        return self.nodes[-1]


def is_view_key(key: tuple[Any, ...]) -> bool:
    return not any(item.ndim or item.dtype == bool for item in values_in(key))


def _operation_kind(node: Node) -> str | None:
    if len(node.outputs) > 1 or any(isinstance(each, Dim) for each in node.args):
        return None
    if node.op == "power" and node.outputs[0].dtype.kind == "i":
        # A negative exponent must be refused before anything is computed.
        exponent = node.args[1]
        return "apply" if type(exponent) is int and exponent >= 0 else None
    return "apply"


def _is_gather(table: Value, key: tuple[Any, ...], indexing: int) -> bool:
    # Byte indices have a faster loop of their own, and not every uint64 is an int64.
    return (
        indexing == NUMPY
        and 0 < len(key) == table.ndim <= _MAX_INDICES
        and all(isinstance(item, Value) and item.ndim for item in key)
        and all(item.dtype.char in "hHiIlq" for item in key)
    )


def _assignment_kind(base: Value, key: tuple[Any, ...], value: Value) -> str | None:
    if all(item is Ellipsis or (type(item) is slice and item == slice(None)) for item in key):
        return "assign" if value.ndim <= base.ndim else None
    mask = key[0]
    if len(key) == 1 and isinstance(mask, Value) and mask.dtype == bool:
        return "assign_where" if mask.ndim == base.ndim and not value.ndim else None
    return "store" if value.ndim and not any(values_in(key)) else None


def kind_of(node: Node) -> str | None:
    """A node's role in a chain: a kind of step, or "store" or "reduce", which end one."""
    args = node.args
    if node.loop is not None:
        return _operation_kind(node)
    if node.op == "astype":
        return "cast" if args[2] == "K" else None
    if node.op == "get_item":
        return "gather" if _is_gather(*args) else None
    if node.op == "set_item":
        return _assignment_kind(*args[:3])
    is_plain_reduce = node.op == "reductions.reduce" and args[5] is None and args[6] is None
    if is_plain_reduce or node.op == "reductions.mean":
        return "reduce"
    return None


def _needed_whole(node: Node, kind: str | None) -> list[Value | str]:
    """The values that a node cannot take tile by tile."""
    if kind is None:
        return list(uses_of(node))
    return [node.args[0]] if kind in ("gather", "store") else []


def _naming_lengths(graph: Graph) -> set[Value]:
    """The values from whose shapes symbols get their sizes."""
    known = set(symbols_bound_by(graph.inputs))
    naming: set[Value] = set()
    for node in graph.nodes:
        if new := set(symbols_bound_by(node.outputs)) - known:
            known |= new
            naming.update(node.outputs)
    return naming


def find_groups(graph: Graph) -> list[Group]:
    """A node joins the group of its users if that is just one, and no write comes between."""
    written = set(graph.writes.values())
    stored: set[Value | str] = {*graph.outputs, *written, *_naming_lengths(graph)}
    users: dict[Value, set[Group]] = {}
    groups: list[Group] = []
    reachable: set[Group] = set()
    for node in reversed(graph.nodes):
        kind, result = kind_of(node), node.outputs[0]
        group, *others = users.get(result) or [Group()]
        if (
            kind in (None, "store", "reduce")
            or others
            or result in stored
            or group not in reachable
            or len(group.nodes) == _MAX_CHAIN
            or group.root.float_errors != node.float_errors
        ):
            groups.append(group := Group())
            if node.op in ("set_item", "apply_at") or result in written:
                reachable.clear()
            reachable.add(group)
        group.nodes.insert(0, node)
        stored.update(_needed_whole(node, kind))
        for value in values_in(node.args):
            users.setdefault(value, set()).add(group)
    return groups[::-1]
