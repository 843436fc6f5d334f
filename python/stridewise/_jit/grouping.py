"""Decides which nodes of a graph run together as one chain."""

from __future__ import annotations

from .._graph.model import CONTROL_FLOW, Graph, Node, Value, symbols_in, uses_of
from .._meta.dim import Dim
from .._meta.scope import symbols_bound_by
from .kinds import find_kinds

#: With more steps, a chain's buffers and scalars would outgrow the first-level cache.
_MAX_CHAIN = 64


class Group:
    """Nodes in the order in which they run. Only the last one's results are ever stored."""

    def __init__(self) -> None:
        self.nodes: list[Node] = []
        self.kinds: list[str | None] = []

    @property
    def root(self) -> Node:
        return self.nodes[-1]


def is_compound(node: Node) -> bool:
    return node.op in CONTROL_FLOW or node.op.startswith("list_")


def symbols_needed(graph: Graph) -> set[str]:
    """Those whose sizes a program has to know."""
    needed = symbols_in(graph._assumed_false)
    for node in graph.nodes:
        if is_compound(node):
            needed.update(each for each in uses_of(node) if isinstance(each, str))
        needed.update(*(each.symbols for each in node.variables if isinstance(each, Dim)))
    return needed


def _needed_whole(node: Node, kind: str | None) -> list[Value | str]:
    """The values that a node cannot take tile by tile."""
    if kind is None:
        return uses_of(node)
    return [node.args[0]] if kind in ("gather", "gather_rows", "store") else []


def _naming_lengths(graph: Graph) -> set[Value]:
    """The values from whose shapes symbols get their sizes."""
    unknown = symbols_needed(graph).difference(symbols_bound_by(graph.inputs))
    naming: set[Value] = set()
    for node in graph.nodes if unknown else ():
        if new := unknown.intersection(symbols_bound_by(node.outputs)):
            unknown -= new
            naming.update(node.outputs)
    return naming


def find_groups(graph: Graph) -> list[Group]:
    """A node joins the group of its users if that is just one, and no write comes between."""
    kinds, written = find_kinds(graph), set(graph.writes.values())
    stored: set[Value | str] = {*graph.outputs, *written, *_naming_lengths(graph)}
    users: dict[Value, set[Group]] = {}
    groups: list[Group] = []
    reachable: set[Group] = set()
    for node in reversed(graph.nodes):
        kind, result = kinds[node], node.outputs[0]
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
        group.kinds.insert(0, kind)
        stored.update(_needed_whole(node, kind))
        for value in node.operands:
            users.setdefault(value, set()).add(group)
    return groups[::-1]
