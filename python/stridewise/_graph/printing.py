"""A graph as text that reads like Python."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import Any

from .._core.dtypes import dtype
from .._core.ufunc import ufunc
from .record import GraphRecord, Node, Value, subgraphs_of

_INDEXERS = ("", ".oindex", ".vindex")
_MAX_SHOWN_ELEMENTS = 8
_OPERANDS = (Value, list, ufunc, GraphRecord)
_VARIADIC = ("operands", "state", "elements")


class _Printer:
    def __init__(self, graph: GraphRecord) -> None:
        self._names = dict(zip(graph.inputs, graph.input_names, strict=False))
        self._count = 0

    def declare(self, values: tuple[Value, ...]) -> str:
        for value in values:
            if value not in self._names:
                self._count += 1
                self._names[value] = f"%{self._count}"
        return ", ".join(f"{self._names[value]}: {value}" for value in values)

    def spell(self, argument: Any) -> str:
        if isinstance(argument, Value):
            if argument.constant is None:
                return self._names.get(argument, f"outer({argument})")
            if argument.constant.size > _MAX_SHOWN_ELEMENTS:
                return f"constant({argument})"
            return f"{argument.dtype}({argument.constant.tolist()})"
        if isinstance(argument, slice):
            bounds = [argument.start, argument.stop] + [argument.step] * (argument.step is not None)
            return ":".join("" if bound is None else self.spell(bound) for bound in bounds)
        if isinstance(argument, list):
            return f"[{self.listed(argument)}]"
        if isinstance(argument, tuple):
            return f"({self.listed(argument)}{',' * (len(argument) == 1)})"
        if isinstance(argument, ufunc | dtype):
            return argument.__name__ if isinstance(argument, ufunc) else argument.name
        return "..." if argument is Ellipsis else repr(argument)

    def listed(self, arguments: Any) -> str:
        return ", ".join(map(self.spell, arguments))

    def subscript(self, a: Value, key: tuple[Any, ...], indexing: int) -> str:
        return f"{self.spell(a)}{_INDEXERS[indexing]}[{self.listed(key) or '()'}]"

    def expression(self, node: Node) -> str:
        if node.op == "get_item":
            return self.subscript(*node.args)
        if node.op == "raise":
            return f"raise {node.attributes['kind'].__name__}({node.attributes['message']!r})"
        if node.op == "set_item":
            a, key, value, indexing = node.args
            return f"set_item({self.subscript(a, key, indexing)}, {self.spell(value)})"
        return f"{node.op.rpartition('.')[2]}({', '.join(self.arguments(node))})"

    def arguments(self, node: Node) -> Iterator[str]:
        """Operands come first and bare. Options have their names, and are left out if off."""
        is_option = False
        for name, argument in node.attributes.items():
            if name in _VARIADIC:
                yield from map(self.spell, argument)
                continue
            is_option |= not isinstance(argument, _OPERANDS)
            if not is_option and not isinstance(argument, GraphRecord):
                yield self.spell(argument)
            elif is_option and argument is not None and argument is not False:
                yield f"{name}={self.spell(argument)}"

    def lines(self, graph: GraphRecord, head: str) -> Iterator[str]:
        yield f"{head}({self.declare(graph.inputs)}):"
        for node in graph.nodes:
            results = f"{self.declare(node.outputs)} = " if node.outputs else ""
            yield f"    {results}{self.expression(node)}"
            for inner in subgraphs_of(node):
                yield from (f"        {line}" for line in self.lines(inner, inner.name))
        for first, last in graph.writes.items():
            yield f"    {self.spell(first)}[...] = {self.spell(last)}"
        names = list(map(self.spell, graph.outputs))
        tree = graph.output_tree
        yield f"    return {tree.spell(names) if tree else ', '.join(names)}".rstrip()


def spell_graph(graph: GraphRecord) -> str:
    text = "\n".join(_Printer(graph).lines(graph, f"graph {graph.name}"))
    # Unknown lengths are numbered within the graph, so that its text does not depend on others.
    numbers: dict[str, int] = {}
    return re.sub(r"\?\d+", lambda name: f"?{numbers.setdefault(name[0], len(numbers) + 1)}", text)
