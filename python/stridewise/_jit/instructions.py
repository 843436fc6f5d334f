"""A function as the machine takes it. cpp/src/machine/program.hpp says what each opcode does."""

from __future__ import annotations

import ast
from collections.abc import Sequence

from .._source.scopes import Names

#: Variables are numbered from 0 up, constants from -1 down, and temporaries from here.
FIRST_TEMPORARY = 1 << 20

KEEPS, IN_PLACE, HAS_TUPLE_KEY, IS_ITERATED, IN_UPDATE, IS_FREE, IS_ARGUMENT = (
    1 << bit for bit in range(7)
)


class Instruction:
    __slots__ = (
        "comprehensions",
        "flags",
        "keywords",
        "name",
        "node",
        "number",
        "opcode",
        "operands",
        "result",
        "target",
    )

    def __init__(
        self,
        opcode: str,
        node: ast.AST,
        operands: Sequence[int] = (),
        result: int | None = None,
        name: str | None = None,
        flags: int = 0,
        number: int = -1,
    ) -> None:
        self.opcode = opcode
        #: Where it comes from; for `expression` and `statement`, what Python runs.
        self.node = node
        self.operands = operands
        self.result = result
        self.name = name
        self.flags = flags
        self.number = number
        self.target = -1
        #: The names of its last operands: in a call, or as variables of comprehensions.
        self.keywords: Sequence[str] = ()
        #: Those that it stands in, the outermost first.
        self.comprehensions: tuple[ast.ListComp, ...] = ()

    def fields(self) -> tuple[object, ...]:
        return (
            self.opcode,
            self.result,
            self.operands,
            self.flags,
            self.name,
            self.number,
            self.target,
            self.keywords,
        )


class Block(ast.stmt):
    """Stands for statements that the machine runs inside one that Python runs, such as `with`."""

    start: int
    end: int


class Program:
    def __init__(self, names: Names) -> None:
        self.names = names
        self.parameter_count = len(names.parameters)
        self.takes_only_positions = names.takes_only_positions
        self.free_count = names.free_count
        self.instructions: list[Instruction] = []
        self.constants: list[object] = []
        self.temporary_count = 0
        #: The variables of comprehensions, which come after the function's own.
        self.inner_variable_count = 0
        #: The instruction at which a call that Python has begun can go on, for each site.
        self.entries: dict[int, int] = {}
        #: For each variable, whether code that Python runs, or a string, names it.
        self.seen_by_python: list[bool] = []
        self.registers = {n: i for i, n in enumerate(names.variables) if n not in names.cells}
        self.cells = {name: number for number, name in enumerate(names.cells)}

    def add_inner_variable(self) -> int:
        self.inner_variable_count += 1
        return len(self.names.variables) + self.inner_variable_count - 1

    def place_of(self, name: str) -> int | None:
        """A variable's register, or the complement of its cell's number; None for a global."""
        return ~self.cells[name] if name in self.cells else self.registers.get(name)
