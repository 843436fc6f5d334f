"""Writes a graph as Python functions, so that a run costs what the eager code did.

Each subgraph is a function of its inputs, and then of all that it reads from outside.
"""

from __future__ import annotations

import itertools
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from .._meta import lengths
from .._meta.dim import Dim, postorder
from .._meta.scope import leaves_of
from . import operations
from .liveness import Use
from .ownership import changed_state, changed_values, passed_through
from .record import GraphRecord, Node, Value, subgraphs_of, uses_of

_OPERATORS = {
    **{"add": "+", "subtract": "-", "multiply": "*", "divide": "/"},
    **{"less": "<", "less_equal": "<=", "greater": ">", "greater_equal": ">="},
}
_OF_LENGTHS = {"add": " + ", "mul": " * "}


class _Module:
    def __init__(self, has_data: bool) -> None:
        self.has_data = has_data  #: Whether all inputs have.
        self.lines: list[str] = []
        self.objects: dict[str, Any] = {"__name__": __name__}
        self._names: dict[Any, str] = {}
        self._numbers = itertools.count()

    def new_name(self) -> str:
        return f"v{next(self._numbers)}"

    def variable(self, use: Use) -> str:
        return self._names.get(use) or self._names.setdefault(use, self.new_name())

    def constant(self, given: Any) -> str:
        name = f"c{id(given)}"
        self.objects[name] = given
        return name


def _view_key(node: Node) -> Any:
    """Equal for two nodes that take the same view of a value."""
    if node.op != "get_item" or len(node.variables) > 1:
        return None
    return node.args[0], repr(node.args[1:])


class _Function:
    def __init__(self, module: _Module, graph: GraphRecord, outer: Sequence[Use]) -> None:
        self._module, self._graph = module, graph
        self._parameters: list[Use] = [*graph.inputs, *outer]
        self._known: set[Use] = set(outer)
        self._lengths: dict[int, str] = {}
        self._lines: list[str] = []
        #: For each view that is taken a second time, the first.
        self._same: dict[Use, Value] = {}
        views: dict[Any, Value] = {}
        for node in graph.nodes:
            if (key := _view_key(node)) and views.setdefault(
                key, node.outputs[0]
            ) is not node.outputs[0]:
                self._same[node.outputs[0]] = views[key]
        self._nodes = [n for n in graph.nodes if not (n.outputs and n.outputs[0] in self._same)]
        self._uses = [list(map(self._first, uses_of(node))) for node in self._nodes]
        self._results = [*graph.outputs, *graph.writes.values()]
        self._remaining = Counter(itertools.chain(map(self._first, self._results), *self._uses))
        self._owned: set[Use] = set()
        #: The results of ufuncs that only one node reads, so that no view of them exists.
        self._temporaries: set[Value] = set()

    def _first(self, use: Use) -> Use:
        return self._same.get(use, use)

    def _name(self, use: Use) -> str:
        return self._module.variable(self._first(use))

    def _names(self, uses: Iterable[Use]) -> str:
        return "".join(f"{self._name(use)}, " for use in uses)

    def _length(self, root: Dim) -> str:
        for tree in postorder(root, lambda each: each.serial in self._lengths):
            if tree.op == "symbol":
                self._lengths[tree.serial] = self._name(tree.name)
            elif tree.serial not in self._lengths:
                args = [
                    self._lengths[n.serial] if isinstance(n, Dim) else str(n) for n in tree.args
                ]
                call = f"{self._spell(lengths.rebuild)}({tree.op!r}, ({', '.join(args)},))"
                text = _OF_LENGTHS[tree.op].join(args) if tree.op in _OF_LENGTHS else call
                self._lengths[tree.serial] = self._module.new_name()
                self._lines.append(f"{self._lengths[tree.serial]} = {text}")
        return self._lengths[root.serial]

    def _spell(self, given: Any) -> str:
        if isinstance(given, Value):
            return self._name(given) if given.constant is None else self._spell(given.constant)
        if isinstance(given, Dim):
            return self._length(given)
        if not any(isinstance(leaf, Value | Dim) for leaf in leaves_of([given])):
            return self._module.constant(given)
        if isinstance(given, slice):
            return f"slice{self._spell((given.start, given.stop, given.step))}"
        items = "".join(f"{self._spell(each)}, " for each in given)
        return f"[{items}]" if isinstance(given, list) else f"({items})"

    def _call(self, function: Callable[..., Any], *arguments: str) -> str:
        return f"{self._spell(function)}({', '.join(arguments)})"

    def _define(self, values: Sequence[Value]) -> None:
        self._known.update(values)
        for value in values:
            for axis, n in enumerate(() if value.is_list else value.shape):
                is_needed = isinstance(n, Dim) and not n.args and self._remaining[n.name]
                if is_needed and n.name not in self._known:
                    self._known.add(n.name)
                    self._lines.append(f"{self._name(n.name)} = {self._name(value)}.shape[{axis}]")

    def _is_movable(self, value: Use) -> bool:
        """Whether this node is the last to use an object that the run owns."""
        return value in self._owned and not self._remaining[value]

    def _handed_over(self, values: Sequence[Value], flags: Iterable[bool], kept: Any = ()) -> str:
        """The values, with a copy of each that must be owned and is not."""
        counts = Counter(map(self._first, (*values, *kept)))
        texts = [
            self._call(operations.copy_of, self._spell(value))
            if flag and not (self._is_movable(value) and counts[value] == 1)
            else self._spell(value)
            for value, flag in zip(values, flags, strict=True)
        ]
        return f"({''.join(f'{text}, ' for text in texts)})"

    def _ufunc(self, node: Node, function: Any) -> str:
        operands, (result, *others) = list(map(self._spell, node.args)), node.outputs
        if self._module.has_data and not others and result.ndim and self._remaining[result] == 1:
            self._temporaries.add(result)
        for value in () if others or node.op == "where" else node.operands:
            is_alike = (value.dtype, value.ndim) == (result.dtype, result.ndim)
            if value in self._temporaries and is_alike and _are_equal(value.shape, result.shape):
                return self._call(function, *operands, f"out={self._name(value)}")
        if node.op in _OPERATORS and any(value.constant is None for value in node.operands):
            return f" {_OPERATORS[node.op]} ".join(operands)
        return self._call(function, *operands)

    def _primitive(self, node: Node) -> str:
        function = operations.function_of(node)
        if node.loop is not None:
            return self._ufunc(node, function)
        given = {name: self._spell(each) for name, each in node.attributes.items()}
        if node.op == "get_item" and node.attributes["indexing"] == 0:
            key = node.attributes["key"]
            return f"{given['a']}[{self._spell(key[0]) if len(key) == 1 else given['key']}]"
        if node.op == "list_new":
            return self._call(function, given["elements"])
        if name := operations.CHANGED_ARGUMENT.get(node.op):
            is_owned = str(self._is_movable(node.attributes[name]))
            target, others = given[name], [text for key, text in given.items() if key != name]
            given[name] = self._call(operations.changeable, target, is_owned, *others)
        return self._call(function, *given.values())

    def _control(self, node: Node, changed: set[Value]) -> str:
        graphs = subgraphs_of(node)
        inner = (
            use for g in graphs for uses in (g.outputs, *map(uses_of, g.nodes)) for use in uses
        )
        outer = [use for use in dict.fromkeys(inner) if self._first(use) in self._known]
        shared = self._names(outer)
        if node.op == "cond":
            flags = [value in changed for value in node.outputs]
            moved = list(filter(self._is_movable, outer))
            names = [_Function(self._module, g, outer).write(moved, flags) for g in graphs]
            predicate = self._spell(node.attributes["predicate"])
            text = self._call(operations.branch, predicate, *names, shared)
        else:
            flags, (test, body) = changed_state(node, changed), graphs
            names = [
                _Function(self._module, test, outer).write((), [False]),
                _Function(self._module, body, outer).write(
                    itertools.compress(body.inputs, flags), flags
                ),
            ]
            state = self._handed_over(node.attributes["state"], flags, outer)
            text = self._call(operations.loop, *names, state, shared)
        self._owned -= passed_through(node)
        self._owned.update(itertools.compress(node.outputs, flags))
        return text

    def write(self, owned: Iterable[Use], changed_outputs: Sequence[bool]) -> str:
        """Its name. The caller gives it the `owned` objects, and gets those that it will change."""
        self._owned.update(owned)
        changed = changed_values(self._graph, itertools.compress(self._results, changed_outputs))
        self._define(self._graph.inputs)
        for node, uses in zip(self._nodes, self._uses, strict=True):
            self._remaining.subtract(uses)
            if subgraphs_of(node):
                text, targets = self._control(node, changed), f"({self._names(node.outputs)})"
            else:
                text, targets = self._primitive(node), self._names(node.outputs) or "_"
                targets = targets if node.op == "nonzero" else targets.removesuffix(", ")
                self._owned.update(() if node.op == "list_get" else node.outputs)
            self._lines.append(f"{targets} = {text}")
            self._define(node.outputs)
            ended = {u for u in uses if u in self._known and not self._remaining[u]}
            if ended := {use for use in ended if isinstance(use, Value)}:
                self._lines.append(f"del {self._names(ended)}")
        self._remaining.clear()
        self._owned -= set(self._same.values())
        self._lines.append(f"return {self._handed_over(self._results, changed_outputs)}")
        name = self._module.new_name()
        head = f"def {name}({''.join(f'{self._module.variable(u)}, ' for u in self._parameters)}):"
        self._module.lines += head, *(f"    {line}" for line in self._lines)
        return name


def _are_equal(a: Sequence[Any], b: Sequence[Any]) -> bool:
    return all(n is m or (type(n) is type(m) is int and n == m) for n, m in zip(a, b, strict=True))


def compile_graph(graph: GraphRecord, has_data: bool) -> Callable[..., tuple[Any, ...]]:
    """A function of the inputs that gives the outputs, and then the last values of `writes`."""
    module = _Module(has_data)
    copied = {value for node in graph.nodes if subgraphs_of(node) for value in node.outputs}
    results = (*graph.outputs, *graph.writes.values())
    # A branch or loop gives copies, and not the caller's own arrays.
    name = _Function(module, graph, ()).write((), [v in copied and v.ndim > 0 for v in results])
    exec(compile("\n".join(module.lines), f"{__file__}:{graph.name}", "exec"), module.objects)
    return module.objects[name]  # type: ignore[no-any-return]
