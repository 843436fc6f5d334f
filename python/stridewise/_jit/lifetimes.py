"""Finds out when a value of the pure graph is done with, so that its memory may be written."""

from __future__ import annotations

from .._graph.model import CONTROL_FLOW, Graph, Node, Value, uses_of, values_in
from .grouping import Group

_MAKE_ARRAYS = {
    "astype",
    "empty",
    "empty_like",
    "zeros",
    "arange",
    "nonzero",
    "set_item",
    "apply_at",
}


def _makes_new_arrays(node: Node) -> bool:
    if node.op == "get_item":
        return any(item.ndim or item.dtype == bool for item in values_in(node.args[1]))
    return node.loop is not None or "." in node.op or node.op in _MAKE_ARRAYS


def values_used(node: Node) -> list[Value]:
    if node.op not in CONTROL_FLOW:
        return node.operands
    return [each for each in uses_of(node) if isinstance(each, Value)]


class Lifetimes:
    """Times are positions among the groups. The function's results are used after the last."""

    def __init__(self, graph: Graph, groups: list[Group]) -> None:
        self.end = len(groups)
        #: When each value is last an argument.
        self.last_use: dict[Value, int] = {}
        self._viewed: dict[Value, set[Value]] = {}
        for time, group in enumerate(groups):
            for node in group.nodes:
                used = values_used(node)
                self.last_use |= dict.fromkeys(used, time)
                if not _makes_new_arrays(node):
                    viewed = used[:1] if node.op == "get_item" else used
                    owners = {owner for value in viewed for owner in self.owners(value)}
                    self._viewed |= dict.fromkeys(node.outputs, owners)
        self.last_use |= dict.fromkeys((*graph.outputs, *graph.writes.values()), self.end)
        self._last_read: dict[Value, int] = {}
        for value, time in self.last_use.items():
            for owner in self.owners(value):
                self._last_read[owner] = max(time, self._last_read.get(owner, 0))

    def owners(self, value: Value) -> set[Value]:
        """The values whose memory it may be a view of, or else itself."""
        return self._viewed.get(value, {value})

    def is_spent(self, value: Value, time: int) -> bool:
        """Whether it owns its memory, which nothing reads after `time`."""
        is_own = value.constant is None and value not in self._viewed
        return is_own and self._last_read.get(value, 0) <= time
