"""Walks and compiles syntax trees. It is light enough for a program's start."""

from __future__ import annotations
import __future__

import ast
import builtins
import warnings
from types import CodeType

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable, Iterator, Sequence
    from typing import Any

    Position = dict[str, Any]
else:
    Position = dict

Function = ast.FunctionDef | ast.Lambda
Scope = Function | ast.AsyncFunctionDef | ast.ClassDef

FUTURE_FLAGS = __future__.annotations.compiler_flag
SUSPENDS = 0x20 | 0x80 | 0x200  # The flags of generators and coroutines.
#: Code that uses one of these names looks at its own frame, and would find a stand-in's.
LOOKS_AT_FRAME = {
    *("locals", "vars", "dir", "eval", "exec", "breakpoint", "set_trace", "settrace"),
    *("_getframe", "currentframe", "getrefcount"),
}
#: The parameter by which a stand-in reaches the machine. No name of a program can be this.
LINK = ".link"
_COLUMN_BITS = 24


def compile_quietly(source: ast.Module | str, filename: str, flags: int, mode: int = 0) -> Any:
    """Python has given a file's warnings once already.

    `catch_warnings` would also hide those of other threads, and forget which have been shown.
    """
    filters: Any = warnings.filters
    entries = [
        ("ignore", None, SyntaxWarning, None, 0),
        # Before Python 3.12, a bad escape in a string was a DeprecationWarning.
        ("ignore", None, DeprecationWarning, filename.removesuffix(".py"), 0),
        # Folding a constant such as `~True` warns in the name of the compiler's caller.
        ("ignore", None, DeprecationWarning, __name__, 0),
    ]
    filters[:0] = entries
    try:
        return compile(source, filename, "exec", flags & FUTURE_FLAGS | mode, dont_inherit=True)
    finally:
        for entry in entries:
            filters.remove(entry)


def parse_quietly(text: str, filename: str) -> ast.Module:
    tree: ast.Module = compile_quietly(text, filename, 0, ast.PyCF_ONLY_AST)
    return tree


def changed(node: Any, **fields: object) -> Any:
    """A shallow copy of a node."""
    copy = ast.AST.__new__(type(node))
    vars(copy).update(vars(node), **fields)
    return copy


def frame_looker_in(node: ast.AST) -> str:
    """The function by which code looks at its own frame, if any."""
    for each in ast.walk(node):
        name = getattr(each.func, "id", "") if isinstance(each, ast.Call) else ""
        if isinstance(each, ast.Attribute) and each.attr not in vars(builtins):
            name = each.attr
        if name in LOOKS_AT_FRAME:
            return name
    return ""


def nested_code(code: CodeType) -> Iterator[CodeType]:
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield constant
            yield from nested_code(constant)


def first_line(node: ast.AST) -> int:
    """The line at which Python says that a statement or a lambda starts."""
    decorators = getattr(node, "decorator_list", None)
    line: int = getattr(decorators[0] if decorators else node, "lineno", 0)
    return line


def position_of(node: Any) -> Position:
    return {
        "lineno": node.lineno,
        "col_offset": node.col_offset,
        "end_lineno": node.end_lineno,
        "end_col_offset": node.end_col_offset,
    }


def site_of(statement: ast.stmt, in_loop: bool = False) -> int:
    """A number for the place before a statement, or for that between two turns of a loop."""
    return (statement.lineno << _COLUMN_BITS | statement.col_offset) << 1 | in_loop


def signature(names: Sequence[str], at: Position) -> ast.arguments:
    return ast.arguments([], [ast.arg(name, **at) for name in names], None, [], [], None, [])


def blocks_of(statement: ast.AST) -> Iterator[list[ast.stmt]]:
    """The lists of statements in a statement that belong to the same scope."""
    if isinstance(statement, Scope) or (
        not hasattr(statement, "body") and not hasattr(statement, "cases")
    ):
        return
    for clause in (*getattr(statement, "handlers", ()), *getattr(statement, "cases", ())):
        yield clause.body
    for field in ("body", "orelse", "finalbody"):
        if block := getattr(statement, field, None):
            yield block


def statements_in(block: Iterable[ast.stmt]) -> Iterator[ast.stmt]:
    for statement in block:
        yield statement
        for inner in blocks_of(statement):
            yield from statements_in(inner)


def escapes(statement: ast.stmt) -> bool:
    """Whether a `break` or `continue` in it belongs to a loop around it."""
    if isinstance(statement, ast.Break | ast.Continue):
        return True
    is_loop = isinstance(statement, ast.For | ast.While)
    blocks = [getattr(statement, "orelse", [])] if is_loop else blocks_of(statement)
    return any(escapes(inner) for block in blocks for inner in block)
