"""Turns a function's statements into a program. What has no instructions is left to Python."""

from __future__ import annotations

import ast
import itertools
from collections.abc import Sequence
from types import CodeType
from typing import Any

from .._source.reading import Definition
from .._source.scopes import Names, body_of
from .._source.statements import Scope, changed, escapes, site_of, statements_in
from .expressions import has_star
from .instructions import KEEPS, Block, Instruction, Program
from .iteration import Iteration

_LOOPS = ast.For | ast.While


def _has_starred_target(target: ast.expr) -> bool:
    items = target.elts if isinstance(target, ast.Tuple | ast.List) else []
    return has_star(items) or any(map(_has_starred_target, items))


def _resizes(statement: ast.stmt) -> bool:
    """NumPy refuses `a.resize(n)` while anything else refers to the array."""
    call = getattr(statement, "value", None)
    return isinstance(call, ast.Call) and getattr(call.func, "attr", None) == "resize"


class _Statements(Iteration):
    def __init__(self, program: Program, may_assign_in_expressions: bool) -> None:
        super().__init__(program)
        self._may_assign_in_expressions = may_assign_in_expressions
        #: For each open loop, its `break`s and its `continue`s.
        self._loops: list[tuple[list[Instruction], list[Instruction]]] = []

    def block(self, statements: Sequence[ast.stmt]) -> None:
        for statement in statements:
            top = self.top
            self.program.entries[site_of(statement)] = len(self.code)
            if self._has_instructions(statement):
                _METHODS[type(statement)](self, statement)
            else:
                self._leave_to_python(statement)
            self.top = top

    def _has_instructions(self, statement: ast.stmt) -> bool:
        if type(statement) not in _METHODS:
            return False
        if self._may_assign_in_expressions and any(
            isinstance(node, ast.NamedExpr)
            for child in ast.iter_child_nodes(statement)
            if isinstance(child, ast.expr)
            for node in ast.walk(child)
        ):
            return False
        if isinstance(statement, ast.Assign | ast.Expr) and _resizes(statement):
            return False
        if isinstance(statement, ast.Assign):
            return not any(map(_has_starred_target, statement.targets))
        if isinstance(statement, ast.AnnAssign):
            return statement.value is not None or bool(statement.simple)
        if isinstance(statement, ast.For) and _has_starred_target(statement.target):
            return False
        if isinstance(statement, _LOOPS):
            return not escapes(statement) and self._keeps_its_jumps(statement.body)
        return True

    def _keeps_its_jumps(self, body: Sequence[ast.stmt]) -> bool:
        """Whether no `break` or `continue` of a loop stands in a statement that Python runs."""
        for statement in body:
            if isinstance(statement, ast.If) and self._has_instructions(statement):
                if not self._keeps_its_jumps(statement.body + statement.orelse):
                    return False
            elif not isinstance(statement, ast.Break | ast.Continue) and escapes(statement):
                return False
        return True

    def _leave_to_python(self, statement: ast.stmt) -> None:
        self.show_to_python(statement)
        instruction = self.emit("statement", statement)
        first, entries, self.program.entries = len(self.code), self.program.entries, {}
        instruction.node = self._with_blocks(statement, is_repeated=False)
        self.program.entries = entries
        if len(self.code) > first:
            instruction.number = first
        self.land(
            [instruction, *(i for i in self.code[first:] if i.opcode == "leave" and i.target < 0)]
        )

    def _with_blocks(self, statement: ast.stmt, is_repeated: bool) -> ast.stmt:
        """A copy of a statement whose bodies come back to the machine."""
        if isinstance(statement, Scope) or not hasattr(statement, "body"):
            return statement
        is_repeated = is_repeated or isinstance(statement, _LOOPS)

        def is_worth_a_block(inner: ast.stmt) -> bool:
            # In a loop of Python's, the way there and back must not cost more than the work.
            is_large = not is_repeated or isinstance(inner, _LOOPS)
            return is_large and self._has_instructions(inner) and not escapes(inner)

        result: ast.stmt = changed(statement)
        for field in ("body", "orelse", "finalbody"):
            body: list[ast.stmt] = []
            for has_block, group in itertools.groupby(
                getattr(statement, field, ()), is_worth_a_block
            ):
                run = list(group)
                body += (
                    [self._block(run)]
                    if has_block
                    else [self._with_blocks(s, is_repeated) for s in run]
                )
            if body:
                setattr(result, field, body)
        return result

    def _block(self, statements: list[ast.stmt]) -> Block:
        block = ast.copy_location(Block(), statements[0])
        block.start, bound = len(self.code), set(self.bound)
        self.block(statements)
        self.emit("leave", statements[-1])
        block.end, self.bound = len(self.code), bound
        return block

    def _expression(self, node: ast.Expr) -> None:
        if not isinstance(node.value, ast.Constant):
            self.emit("discard", node, (self.value(node.value),))

    def _if(self, node: ast.If) -> None:
        otherwise, before = self.jumps_if(node.test, False), set(self.bound)
        self.block(node.body)
        done = [self.emit("jump", node)] if node.orelse else []
        self.land(otherwise)
        after_body, self.bound = self.bound, before
        self.block(node.orelse)
        self.land(done)
        self.bound &= after_body

    def _assert(self, node: ast.Assert) -> None:
        if __debug__:
            holds = self.jumps_if(node.test, True)
            failure = ast.Assert(ast.copy_location(ast.Constant(False), node.test), node.msg)
            self._leave_to_python(ast.copy_location(failure, node))
            self.land(holds)

    def _enter_loop(self, node: ast.For | ast.While, *state: int) -> Instruction:
        self.program.entries[site_of(node, in_loop=True)] = len(self.code)
        return self.emit("enter_loop", node, state, flags=KEEPS)

    def _loop_body(self, node: ast.For | ast.While) -> list[Instruction]:
        """Returns the `break`s. A `continue` lands after the body."""
        self._loops.append(([], []))
        self.block(node.body)
        breaks, continues = self._loops.pop()
        self.land(continues)
        return breaks

    def _end_loop(
        self,
        node: ast.For | ast.While,
        entry: Instruction,
        breaks: list[Instruction],
        bound: set[str],
    ) -> None:
        self.bound = set(bound)
        self.block(node.orelse)
        self.bound = bound
        self.land(breaks)
        entry.number = len(self.code)

    def _while(self, node: ast.While) -> None:
        position, bound = len(self.code), set(self.bound)
        entry = self._enter_loop(node)
        self.land([entry])
        ends = self.jumps_if(node.test, False)
        breaks = self._loop_body(node)
        self.emit("repeat", node, number=position).target = position + 1
        self.land(ends)
        self._end_loop(node, entry, breaks, bound)

    def _for(self, node: ast.For) -> None:
        state, bound = self.begin_iteration(node, node.iter), set(self.bound)
        position = len(self.code)
        entry = self._enter_loop(node, state)
        item = self.take_item(node.target)
        breaks = self._loop_body(node)
        self.end_turn(node, position, item)
        self._end_loop(node, entry, breaks, bound)
        self.emit("discard", node, (state,))

    def _jump(self, node: ast.Break | ast.Continue) -> None:
        self._loops[-1][isinstance(node, ast.Continue)].append(self.emit("jump", node))

    def _return(self, node: ast.Return) -> None:
        self.emit("give_back", node, (self.value(node.value or ast.Constant(None)),))

    def _nothing(self, node: ast.stmt) -> None:
        pass


_METHODS: dict[type, Any] = {
    ast.Assign: _Statements.assign,
    ast.AnnAssign: _Statements.assign,
    ast.AugAssign: _Statements.update,
    ast.Expr: _Statements._expression,
    ast.If: _Statements._if,
    ast.Assert: _Statements._assert,
    ast.While: _Statements._while,
    ast.For: _Statements._for,
    ast.Break: _Statements._jump,
    ast.Continue: _Statements._jump,
    ast.Return: _Statements._return,
    ast.Pass: _Statements._nothing,
    ast.Global: _Statements._nothing,
    ast.Nonlocal: _Statements._nothing,
}


def lower(definition: Definition, code: CodeType) -> Program:
    names = Names(definition, code)
    program = Program(names)
    statements = _Statements(program, definition.may_assign_in_expressions)
    body = body_of(definition)
    if captured := len(names.cells) - names.free_count:
        statements.emit("need_frame", body[0], number=captured)
    for register, name in enumerate(names.parameters):
        if name in program.cells:
            statements.emit("store_outer", body[0], (register,), None, name, 0, program.cells[name])
    statements.block(body)
    statements.emit("give_back", [*statements_in(body)][-1], (statements.constant(None),))
    program.seen_by_python = [name in statements.seen_by_python for name in names.variables]
    program.seen_by_python += [False] * program.inner_variable_count
    return program
