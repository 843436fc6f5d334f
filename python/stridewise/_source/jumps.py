"""Replaces `return`, `break` and `continue` by variables, and by `if` statements that read them."""

from __future__ import annotations

import ast
from typing import NamedTuple

from .statements import blocks_of, escapes, statements_in

RESULT, RETURNED = "<result>", "<returned>"


class _Loop(NamedTuple):
    """The names of one loop's flags."""

    broke: str
    continued: str


def _assign(name: str, value: ast.expr | bool, at: ast.AST) -> ast.stmt:
    given = ast.Constant(value) if isinstance(value, bool) else value
    return ast.copy_location(ast.Assign([ast.Name(name, ast.Store())], given), at)


def _none_of(flags: set[str], at: ast.AST) -> ast.expr:
    names: list[ast.expr] = [ast.Name(flag, ast.Load()) for flag in sorted(flags)]
    either = ast.BoolOp(ast.Or(), names) if len(names) > 1 else names[0]
    return ast.copy_location(ast.UnaryOp(ast.Not(), either), at)


def _cleared(flags: set[str], at: ast.AST) -> list[ast.stmt]:
    return [_assign(flag, False, at) for flag in sorted(flags)]


def _unless(flags: set[str], block: list[ast.stmt], at: ast.AST) -> list[ast.stmt]:
    if not flags or not block:
        return block
    return [ast.copy_location(ast.If(_none_of(flags, at), _cleared(flags, at) + block, []), at)]


def _never_ends(block: list[ast.stmt]) -> bool:
    """Whether the statement after this block cannot be reached from it."""
    return any(map(_always_jumps, block))


def _always_jumps(statement: ast.stmt) -> bool:
    if isinstance(statement, ast.While):
        is_endless = isinstance(statement.test, ast.Constant) and statement.test.value
        return bool(is_endless) and not any(map(escapes, statement.body))
    if isinstance(statement, ast.Try):
        tried = statement.body + statement.orelse
        return all(map(_never_ends, [tried, *(each.body for each in statement.handlers)]))
    if isinstance(statement, ast.If):
        return _never_ends(statement.body) and _never_ends(statement.orelse)
    return isinstance(statement, ast.Return | ast.Break | ast.Continue | ast.Raise)


def _has_jump(block: list[ast.stmt]) -> bool:
    returns = any(isinstance(each, ast.Return) for each in statements_in(block))
    return returns or any(map(escapes, block))


def jumps_from_finally(body: list[ast.stmt]) -> bool:
    """Such a jump ends an exception, which a variable cannot do."""
    return any(_has_jump(getattr(each, "finalbody", [])) for each in statements_in(body))


class _Remover:
    def __init__(self) -> None:
        self.flags: list[str] = []
        #: For each `for` that may be left early, whether it goes on.
        self.tests: dict[ast.stmt, ast.expr] = {}

    def block(self, block: list[ast.stmt], loop: _Loop | None) -> tuple[list[ast.stmt], set[str]]:
        """The new statements, and the flags that they may set."""
        done: list[ast.stmt] = []
        for i, statement in enumerate(block):
            rest = [] if _always_jumps(statement) else block[i + 1 :]
            if isinstance(statement, ast.If) and _has_jump([statement]):
                # The rest belongs to the branch that reaches it, and then needs no flag.
                if _never_ends(statement.body):
                    statement.orelse, rest = statement.orelse + rest, []
                elif _never_ends(statement.orelse):
                    statement.body, rest = statement.body + rest, []
            new, flags = self._statement(statement, loop)
            done += new
            if flags or not rest:
                following, more = self.block(rest, loop)
                return done + _unless(flags, following, statement), flags | more
        return done, set()

    def _statement(self, node: ast.stmt, loop: _Loop | None) -> tuple[list[ast.stmt], set[str]]:
        if isinstance(node, ast.Return):
            result = _assign(RESULT, node.value or ast.Constant(None), node)
            return [result, _assign(RETURNED, True, node)], {RETURNED}
        if isinstance(node, ast.Break | ast.Continue):
            assert loop is not None
            flag = loop.broke if isinstance(node, ast.Break) else loop.continued
            return [_assign(flag, True, node)], {flag}
        if isinstance(node, ast.For | ast.While):
            return self._loop(node, loop)
        found: dict[int, set[str]] = {}
        for block in blocks_of(node):
            block[:], found[id(block)] = self.block(block[:], loop)
        for handler in getattr(node, "handlers", ()):
            handler.body[:0] = _cleared(found[id(node.body)], node)  # type: ignore[attr-defined]
        if hasattr(node, "handlers"):
            node.orelse = _unless(found[id(node.body)], node.orelse, node)  # type: ignore[attr-defined]
        return [node], set().union(*found.values())

    def _loop(
        self, node: ast.For | ast.While, outer: _Loop | None
    ) -> tuple[list[ast.stmt], set[str]]:
        own = _Loop(f"<broke {len(self.flags)}>", f"<continued {len(self.flags)}>")
        self.flags += own
        body, flags = self.block(node.body, own)
        skips, stops = flags & {own.continued}, flags - {own.continued}
        node.body = _cleared(flags, node) + body + _cleared(skips, node)
        if stops and isinstance(node, ast.While):
            test = ast.BoolOp(ast.And(), [_none_of(stops, node), node.test])
            node.test = ast.copy_location(test, node.test)
        elif stops:
            self.tests[node] = _none_of(stops, node)
        (orelse, more), node.orelse = self.block(node.orelse, outer), []
        statements = [*_cleared(flags - {RETURNED}, node), node, *_unless(stops, orelse, node)]
        return statements, more | (flags & {RETURNED})


def remove_jumps(body: list[ast.stmt]) -> tuple[list[ast.stmt], dict[ast.stmt, ast.expr]]:
    """A function's body with one `return` at its end, and the test of each `for` that has one."""
    last = ast.copy_location(ast.Return(None), body[-1])
    remover = _Remover()
    statements, _ = remover.block([*body, last], None)
    last.value = ast.Name(RESULT, ast.Load())
    return [_assign(RETURNED, False, body[0]), *statements, last], remover.tests
