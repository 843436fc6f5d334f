"""Turns a graph into a straight Python function, which costs no more per node than eager code."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

from .. import _engine
from .._float_errors import errstate, geterr
from .._graph.model import Graph, Node, Value, symbols_in
from .._graph.running import as_result, function_of, run_node
from .._keys import NUMPY
from .._meta.array import MetaArray, MetaScalar
from .chains import make_chain
from .error_modes import has_raise, present_settings
from .grouping import Group, is_compound, symbols_needed
from .lifetimes import Lifetimes, values_used
from .source import Source

#: What a program returns, before it has changed anything, to have the function itself called.
RUN_EAGERLY = object()
#: An operation raises these before it writes.
_REFUSALS = (IndexError, ValueError, TypeError, OverflowError)
_CHANGED_ARGUMENT = {"set_item": 0, "apply_at": 1}


def _indented(lines: list[str]) -> list[str]:
    return [f"    {line}" for line in lines]


class _Writer:
    def __init__(self, graph: Graph, groups: list[Group]) -> None:
        self._graph, self._groups = graph, groups
        self._source = Source()
        self._lives = Lifetimes(graph, groups)
        self._time = 0
        self._errors = geterr()
        self._symbols = symbols_needed(graph)
        self._unchecked = list(graph._assumed_false)
        #: For each argument that is written, the value that its memory holds just now.
        self._held = {argument: argument for argument in graph.writes}
        #: How many lines there are up to the first one that changes an argument.
        self._first_effect: int | None = None
        #: The argument for which a value is meant: its last one, and those that writes lead from.
        self._homes = {last: argument for argument, last in graph.writes.items()}
        for node in reversed(graph.nodes):
            if node.op in _CHANGED_ARGUMENT and node.outputs[0] in self._homes:
                self._homes[node.args[_CHANGED_ARGUMENT[node.op]]] = self._homes[node.outputs[0]]

    def write(self, places: list[int], count: int) -> Callable[..., Any]:
        source = self._source
        parameters = [f"p{i}" for i in range(count)]
        for place, value in zip(places, self._graph.inputs, strict=True):
            parameters[place] = source.new_name(value)
        self._write_checks()
        self._read_sizes(self._graph.inputs)
        for time, group in enumerate(self._groups):
            self._time = time
            self._write_group(group)
        if self._unchecked:
            raise ValueError("it calls a function that checks lengths which depend on values")
        if end := self._first_effect or len(source.lines):
            # Until then, the function itself can still give its own error and earlier effects.
            source.lines[:end] = [
                "try:",
                *_indented(source.lines[:end]),
                f"except {source.refer_to(_REFUSALS)}: return {source.refer_to(RUN_EAGERLY)}",
            ]
        self._write_results()
        return source.compile(parameters)

    def _run_eagerly_if(self, conditions: list[str]) -> None:
        if conditions:
            eagerly = self._source.refer_to(RUN_EAGERLY)
            self._source.lines.append(f"if {' or '.join(conditions)}: return {eagerly}")

    def _read_sizes(self, values: tuple[Value, ...]) -> None:
        """Also checks the assumptions about them, while the call can still start afresh."""
        source = self._source
        source.read_sizes(values, self._symbols)
        if self._first_effect is None:
            ready = [each for each in self._unchecked if symbols_in([each]) <= source.sizes.keys()]
            self._unchecked = [each for each in self._unchecked if each not in ready]
            self._run_eagerly_if([source.call(c.compare, c.left, c.right) for c in ready])

    def _write_checks(self) -> None:
        source, graph = self._source, self._graph
        failures = []
        if graph.writes:  # An error must leave just the writes that came before it.
            failures.append(f"{source.refer_to(has_raise)}({source.call(present_settings)})")
        for target in graph.writes:
            others = [value for value in graph.inputs if value is not target]
            failures.append(f"not {source.call(_engine.fusion.stands_alone, target, *others)}")
        if any(node.float_errors != self._errors for node in graph.nodes):
            failures.append(f"{source.call(geterr)} != {source.refer_to(self._errors)}")
        self._run_eagerly_if(failures)
        # Chains take a Python float as they would its array, which other nodes need.
        alone = {
            v for group in self._groups for v in values_used(group.root) if not group.nodes[1:]
        }
        for value in graph.inputs:
            if value.is_scalar and (value in alone or value in graph.outputs):
                name = source.names[value]
                source.lines.append(f"{name} = {source.call(_engine.to_array, value, None)}")

    def _holder_of(self, value: Value) -> Value | None:
        return next((argument for argument, held in self._held.items() if held is value), None)

    def _may_overwrite(self, old: Value, new: Value) -> bool:
        if not self._lives.is_spent(old, self._time):
            return False
        argument = self._holder_of(old)
        if argument is None:
            return old not in self._graph.inputs and new not in self._homes
        return self._homes.get(new) is argument or self._lives.is_spent(new, self._lives.end - 1)

    def _target(self, new: Value, old: Value | None) -> Value | None:
        """The value whose memory `new` takes over: that of its argument, or else that of `old`."""
        choices = [self._held[self._homes[new]]] if new in self._homes else []
        choices += [] if old is None else [old]
        target = next((each for each in choices if self._may_overwrite(each, new)), None)
        if target is not None and (argument := self._holder_of(target)) is not None:
            self._held[argument] = new
        return target

    def _write_group(self, group: Group) -> None:
        source, root = self._source, group.root
        start, held = len(source.lines), dict(self._held)
        if root.op in _CHANGED_ARGUMENT and (len(group.nodes) == 1 or group.kinds[-1] == "store"):
            self._write_change(group)
        elif len(group.nodes) > 1:
            self._write_chain(group)
        else:
            self._write_node(root)
        if root.float_errors != self._errors:
            source.lines[start:] = [
                f"with {source.refer_to(errstate)}(**{source.refer_to(root.float_errors)}):",
                *_indented(source.lines[start:]),
            ]
        if self._first_effect is None and held != self._held:
            self._first_effect = len(source.lines)
        self._read_sizes(root.outputs)
        spent = [
            source.names[value]
            for value in dict.fromkeys(v for node in group.nodes for v in values_used(node))
            if self._lives.last_use[value] == self._time
            and value in source.names
            and value not in self._graph.inputs
        ]
        if spent:
            source.lines.append(f"del {', '.join(spent)}")

    def _write_chain(self, group: Group) -> None:
        source, result = self._source, group.root.outputs[0]
        chain, inputs = make_chain(group)
        first = group.nodes[0]
        # What a series of assignments starts from.
        base = result
        for node in reversed(group.nodes):
            if node.op == "set_item" and node.outputs[0] is base:
                base = node.args[0]
        target = self._target(result, base if base in inputs else None)
        is_one_call = group.kinds == ["apply", "assign"] and group.root.args[2] is first.outputs[0]
        if is_one_call and target is base:  # As in `a += b`, where a chain would save nothing.
            call = source.call(function_of(first), *first.args, target)
        else:
            call = source.call(chain, target, *inputs)
        source.lines.append(f"{source.new_name(result)} = {call}")

    def _write_change(self, group: Group) -> None:
        """`set_item` or `apply_at`, in place unless the old elements are still needed."""
        source, node = self._source, group.root
        place = _CHANGED_ARGUMENT[node.op]
        old, new = node.args[place], node.outputs[0]
        name = source.new_name(new)
        is_elsewhere = new in self._homes and self._held[self._homes[new]] is not old
        if is_elsewhere or self._target(new, old) is None:
            source.lines.append(f"{name} = {source.call(_engine.astype, old, old.dtype, 'K')}")
        else:
            source.lines.append(f"{name} = {source.spell(old)}")
        if len(group.nodes) > 1:
            chain, inputs = make_chain(group)
            key = node.args[1] if any(x is ... for x in node.args[1]) else (*node.args[1], ...)
            view = f"{name}[{source.spell(key)}]"
            source.lines.append(f"{source.refer_to(chain)}({view}, {source.spell_all(inputs)})")
        elif node.op == "set_item" and node.args[3] == NUMPY:
            source.lines.append(
                f"{name}[{source.spell(node.args[1])}] = {source.spell(node.args[2])}"
            )
        else:
            arguments = (*node.args[:place], new, *node.args[place + 1 :])
            source.lines.append(source.call(getattr(_engine, node.op), *arguments))

    def _write_node(self, node: Node) -> None:
        source = self._source
        names = ", ".join(map(source.new_name, node.outputs))
        if is_compound(node):
            used = [v for v in dict.fromkeys(values_used(node)) if v in source.names]
            arrays = ", ".join(f"{source.refer_to(v)}: {source.names[v]}" for v in used)
            sizes = ", ".join(f"{source.refer_to(k)}: {name}" for k, name in source.sizes.items())
            run = f"{source.refer_to(run_node)}({source.refer_to(node)}, {{{arrays}}}, {{{sizes}}})"
            return source.lines.append(f"{names}, = {run}")
        if node.op == "get_item" and node.args[2] == NUMPY:
            expression = f"{source.spell(node.args[0])}[{source.spell(node.args[1])}]"
        else:
            expression = source.call(function_of(node), *node.args)
        return source.lines.append(f"{names}{',' * (node.op == 'nonzero')} = {expression}")

    def _write_results(self) -> None:
        source, graph = self._source, self._graph
        arguments = {last: argument for argument, last in graph.writes.items()}
        results: dict[tuple[Value, type], str] = {}
        for value, kind in zip(graph.outputs, graph.output_kinds, strict=True):
            text = source.spell(arguments.get(value, value) if kind is MetaArray else value)
            if any(owner.constant is not None for owner in self._lives.owners(value)):
                text = f"{text}[:]" if value.is_list else f"{text}.copy('K')"
            if kind is MetaScalar:
                text = f"{text}[()]"
            elif kind is not MetaArray or not value.ndim:
                text = f"{source.refer_to(as_result)}({text}, {source.refer_to(kind)})"
            if (value, kind) not in results:
                results[value, kind] = name = f"r{len(results)}"
                source.lines.append(f"{name} = {text}")
        for argument, last in graph.writes.items():
            if self._held[argument] is not last:
                source.lines.append(f"{source.names[argument]}[...] = {source.spell(last)}")
        names = [results[pair] for pair in zip(graph.outputs, graph.output_kinds, strict=True)]
        tree = graph.output_tree
        assert tree is not None
        listed = f"({''.join(f'{name}, ' for name in names)})"
        if tree.kind is None:
            source.lines.append(f"return {names[0]}")
        elif tree.kind is str:
            source.lines.append(f"return {source.refer_to(tree.keys)}")
        elif tree.kind is tuple and all(child.kind is None for child in tree.children):
            source.lines.append(f"return {listed}")
        else:
            source.lines.append(f"return {source.refer_to(tree.build)}({listed})")


def make_program(
    graph: Graph, groups: list[Group], places: list[int], count: int
) -> Callable[..., Any]:
    """A function of `count` arguments, of which those at `places` are the graph's inputs."""
    return _Writer(graph, groups).write(places, count)
