"""The text of a Python function, and the objects that it refers to."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

from .._graph.model import Value
from .._meta.dim import ON_INTEGERS, Dim
from .._meta.scope import leaves_of

_SIGNS = {"add": " + ", "mul": " * "}


class Source:
    """Only names of its own making get into the text: anything of the user's is an object."""

    def __init__(self) -> None:
        self.lines: list[str] = []
        self.names: dict[Value, str] = {}
        #: The variable that holds each symbol's size.
        self.sizes: dict[str, str] = {}
        self._objects: dict[str, Any] = {}

    def refer_to(self, anything: Any) -> str:
        name = f"c{len(self._objects)}"
        self._objects[name] = anything
        return name

    def new_name(self, value: Value) -> str:
        return self.names.setdefault(value, f"v{len(self.names)}")

    def read_sizes(self, values: Iterable[Value], wanted: set[str]) -> None:
        """Notes the sizes of the `wanted` symbols that first appear in these arrays' shapes."""
        for value in values:
            for axis, length in enumerate(() if value.is_list else value.shape):
                symbol = length.name if isinstance(length, Dim) and not length.args else None
                if symbol in wanted and symbol not in self.sizes:
                    self.sizes[symbol] = name = f"n{len(self.sizes)}"
                    self.lines.append(f"{name} = {self.names[value]}.shape[{axis}]")

    def call(self, function: Any, *arguments: Any) -> str:
        return f"{self.refer_to(function)}({self.spell_all(arguments)})"

    def spell_all(self, arguments: Iterable[Any]) -> str:
        return "".join(f"{self.spell(each)}, " for each in arguments)

    def spell(self, argument: Any) -> str:
        if isinstance(argument, Value):
            known = argument.constant
            return self.names[argument] if known is None else self.refer_to(known)
        if isinstance(argument, Dim):
            return self._spell_length(argument)
        if {Value, Dim}.isdisjoint(map(type, leaves_of([argument]))):
            return self.refer_to(argument)
        if isinstance(argument, slice):
            return self.call(slice, argument.start, argument.stop, argument.step)
        items = self.spell_all(argument)
        return f"[{items}]" if isinstance(argument, list) else f"({items})"

    def _spell_length(self, length: Dim) -> str:
        if not length.args:
            return self.sizes[length.name]
        parts = list(map(self.spell, length.args))
        if length.op in _SIGNS:
            return f"({_SIGNS[length.op].join(parts)})"
        if length.op == "broadcast":  # That of every elementwise result, so it is worth inlining.
            return f"({' and '.join(parts)} and max({', '.join(parts)}))"
        return f"{self.refer_to(ON_INTEGERS[length.op])}(({', '.join(parts)},))"

    def compile(self, parameters: Iterable[str]) -> Callable[..., Any]:
        text = "\n    ".join([f"def program({', '.join(parameters)}):", *self.lines])
        # Under this file's name, warnings pass over it to the user's line.
        exec(compile(text, __file__, "exec"), self._objects)
        return self._objects.pop("program")  # type: ignore[no-any-return]
