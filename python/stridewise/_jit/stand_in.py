"""Compiles the function whose frame stands for a call that the machine runs.

It has the original's name, file and variables. It asks the machine where that has stopped, and goes
to a line of its own for that instruction, which bears the instruction's position in the source:

    site = link.attach(lambda: (x, y), places)
    while True:
        if site < 3:
            site = link.go()  # Warnings and errors of the instruction then point here.
        else:
            with lock: ...  # A statement that the machine has no instructions for.
            site = link.go_on_at(4)
"""

from __future__ import annotations

import ast
import sys
from collections.abc import Sequence
from types import CodeType
from typing import Any

from .._source.reading import Definition
from .._source.rewriting import compile_in_place
from .._source.statements import LINK, Position, Scope, changed, position_of, signature
from .instructions import Block, Instruction, Program

# No name of the program can be one of these.
_GO, _SITE, _FIRST, _TURN = ".go", ".site", ".first", ".turn"
_NEVER_STOP = {"move", "discard", "jump", "begin_range", "store_outer"}
_LOAD, _STORE, _LESS = ast.Load(), ast.Store(), ast.Lt()


def position_in_traceback(instruction: Instruction) -> Position:
    """Where Python says that an instruction is."""
    node = instruction.node
    if isinstance(node, ast.For) and sys.version_info >= (3, 12):
        node = node.iter
    at = position_of(node)
    attribute = node.func if isinstance(node, ast.Call) else node
    if sys.version_info < (3, 11) and getattr(node, "keywords", None):
        return at
    if isinstance(attribute, ast.Attribute) and attribute.end_lineno != at["lineno"]:
        column = max((attribute.end_col_offset or 0) - len(attribute.attr), 0)
        at.update(lineno=attribute.end_lineno, col_offset=column)
    return at


class _Copier(ast.NodeTransformer):
    """Copies code that Python runs, with blocks filled in and declarations left out."""

    def __init__(self, builder: _Builder, follows_calls: bool) -> None:
        self._builder, self._follows_calls = builder, follows_calls

    def visit(self, node: ast.AST) -> Any:
        if isinstance(node, Block):
            return self._builder.block(node)
        if isinstance(node, ast.Global | ast.Nonlocal):
            return ast.copy_location(ast.Pass(), node)
        if isinstance(node, ast.expr) and not self._follows_calls:
            return node
        # These may run later, and must not capture the link.
        if isinstance(node, Scope | ast.GeneratorExp) or not node._fields:
            return node
        node = changed(node)
        for field, value in ast.iter_fields(node):
            if isinstance(value, list):
                setattr(node, field, list(value))
        self.generic_visit(node)
        if (
            self._follows_calls
            and isinstance(node, ast.Call)
            and getattr(node.func, "id", "") != "super"
        ):
            node.func = self._builder.call("follow", node.func)
        return node


class _Builder:
    def __init__(self, program: Program, at: Position) -> None:
        self._program = program
        self._at = at = {**at, "end_lineno": at["lineno"], "end_col_offset": at["col_offset"]}
        self._site = ast.Name(_SITE, _LOAD, **at)
        self._go = ast.Name(_GO, _LOAD, **at)
        self._targets: list[ast.expr] = [ast.Name(_SITE, _STORE, **at)]

    def method(self, name: str, at: Position | None = None) -> ast.expr:
        at = (
            {**at, "end_lineno": at["lineno"], "end_col_offset": at["col_offset"]}
            if at
            else self._at
        )
        return ast.Attribute(ast.Name(LINK, _LOAD, **at), name, _LOAD, **at)

    def call(self, name: str, *arguments: Any, at: Position | None = None) -> ast.expr:
        nodes = [a if isinstance(a, ast.expr) else ast.Constant(a, **self._at) for a in arguments]
        return ast.Call(self.method(name, at), nodes, [], **(at or self._at))

    def go_to(self, site: ast.expr) -> ast.stmt:
        return ast.Assign(self._targets, site, **self._at)

    def _binding(self, name: str, value: ast.expr) -> ast.comprehension:
        """`for name in (value,)`."""
        at = self._at
        return ast.comprehension(
            ast.Name(name, _STORE, **at), ast.Tuple([value], _LOAD, **at), [], 0
        )

    def _inner_variables(self, instruction: Instruction) -> list[ast.comprehension]:
        first = len(instruction.operands) - len(instruction.keywords)
        names = enumerate(instruction.keywords, first)
        return [self._binding(name, self.call("operand", place)) for place, name in names]

    def _inside(
        self,
        comprehensions: Sequence[ast.ListComp],
        value: ast.expr,
        variables: Sequence[ast.comprehension] = (),
    ) -> ast.expr:
        """Evaluates `value` in comprehensions of one turn, which had frames before Python 3.12."""
        zero = ast.Constant(0, **self._at)
        # Python 3.10 would merge comprehensions that differ only in their lines.
        turn = self._binding(f"{_TURN}{value.lineno}", zero)
        for node in reversed(comprehensions):
            at = position_of(node)
            one_turn = ast.ListComp(value, [*variables, turn], **at)
            value, variables = ast.Subscript(one_turn, zero, _LOAD, **at), ()
        return value

    def _rest_of_comprehension(self, instruction: Instruction, own: ast.ListComp) -> ast.stmt:
        at = position_of(own)
        first = changed(own.generators[0], iter=self.call("operand", 0))
        clauses = [*self._inner_variables(instruction), first, *own.generators[1:]]
        items = self._inside(instruction.comprehensions, changed(own, generators=clauses))
        extend = ast.Attribute(self.call("operand", 1), "extend", _LOAD, **self._at)
        return ast.Expr(ast.Call(extend, [items], [], **at), **at)

    def _case(self, instruction: Instruction) -> list[ast.stmt]:
        opcode, node, at = instruction.opcode, instruction.node, position_in_traceback(instruction)
        around = instruction.comprehensions
        if opcode == "give_back":
            return [ast.Return(self.call("operand", 0, at=at), **at)]
        if opcode not in ("expression", "statement", "enter_loop", "leave"):
            return [self.go_to(self._inside(around, ast.Call(self._go, [], [], **at)))]
        # An error that the machine met is raised from the nearest line.
        check = ast.Expr(self.call("check", at=at), **at)
        if opcode == "leave":
            return [check, ast.Break(**at)]
        try:
            own = _Copier(self, follows_calls=opcode != "enter_loop").visit(node)
        except RecursionError:
            own = _Copier(self, follows_calls=False).visit(node)
        if opcode == "expression":
            own = self._inside(around, own, self._inner_variables(instruction))
            return [check, self.go_to(self.call("give", own))]
        if opcode == "enter_loop" and isinstance(own, ast.For):
            own.iter = self.call("operand", 0, at=position_of(own.iter))
        elif isinstance(own, ast.ListComp):
            own = self._rest_of_comprehension(instruction, own)
        after = instruction.number if opcode == "enter_loop" else instruction.target
        return [check, own, self.go_to(self.call("go_on_at", after))]

    def _choice(self, sites: list[int]) -> list[ast.stmt]:
        if len(sites) == 1:
            return self._case(self._program.instructions[sites[0]])
        half, at = len(sites) // 2, self._at
        test = ast.Compare(self._site, [_LESS], [ast.Constant(sites[half], **at)], **at)
        return [ast.If(test, self._choice(sites[:half]), self._choice(sites[half:]), **at)]

    def dispatch(self, start: int, end: int) -> ast.stmt:
        sites = []
        while start < end:
            instruction = self._program.instructions[start]
            if instruction.opcode not in _NEVER_STOP:
                sites.append(start)
            start = instruction.target if instruction.opcode == "statement" else start + 1
        return ast.While(ast.Constant(True, **self._at), self._choice(sites), [], **self._at)

    def block(self, block: Block) -> list[ast.stmt]:
        return [
            self.go_to(self.call("go_on_at", block.start)),
            self.dispatch(block.start, block.end),
        ]

    def body(self, shared: Sequence[str]) -> list[ast.stmt]:
        program, at = self._program, self._at
        names = program.names
        # A closure has its cells in the order of their names.
        own = sorted({*names.variables, *names.cells[names.free_count :]}.difference(shared))
        reader = ast.Lambda(
            signature((), at), ast.Tuple([ast.Name(n, _LOAD, **at) for n in own], _LOAD, **at), **at
        )
        binder = ast.Assign(
            [ast.Tuple([ast.Name(n, _STORE, **at) for n in own], _STORE, **at)],
            ast.Constant(None, **at),
            **at,
        )
        return [
            *names.declarations,
            ast.Assign([ast.Name(_GO, _STORE, **at)], self.method("go"), **at),
            self.go_to(self.call("attach", reader, tuple(map(program.place_of, own)))),
            self.dispatch(0, len(program.instructions)),
            binder,  # It never runs, but makes the variables local.
        ]


def compile_stand_in(
    definition: Definition, code: CodeType, program: Program, shared: Sequence[str]
) -> CodeType:
    """It takes None in place of its first argument, where `super()` looks, and then the link."""
    body = _Builder(program, position_of(definition.node)).body(shared)
    first = program.names.parameters[0] if code.co_argcount else _FIRST
    first = _FIRST if first in shared else first
    return compile_in_place(definition, code, (first, LINK), body, shared)
