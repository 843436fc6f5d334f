"""The nodes of a model in the making, and the graph that takes new ones."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .wire import Wire


@dataclass(eq=False)
class Node:
    operator: str
    inputs: tuple[Wire | None, ...]
    attributes: dict[str, Any]
    outputs: list[Wire] = field(default_factory=list)


@dataclass(eq=False)
class Scope:
    """The main graph, a branch or a loop's body. Its nodes are keyed by what they compute."""

    opset: int
    constants: dict[Any, Wire] = field(default_factory=dict)
    parent: Scope | None = None
    inputs: list[Wire] = field(default_factory=list)
    nodes: dict[Any, Node] = field(default_factory=dict)
    outputs: list[Wire] = field(default_factory=list)

    def find(self, key: Any) -> Node | None:
        return self.nodes.get(key) or (self.parent.find(key) if self.parent else None)


_current: ContextVar[Scope] = ContextVar("scope")


def current() -> Scope:
    """The scope that takes new nodes."""
    return _current.get()


@contextmanager
def building(scope: Scope) -> Iterator[Scope]:
    token = _current.set(scope)
    try:
        yield scope
    finally:
        _current.reset(token)
