"""Finds the syntax tree of a function, and proves that its code was compiled from that tree."""

from __future__ import annotations

import ast
import functools
import linecache
from collections.abc import Iterator
from types import CodeType, FunctionType
from typing import NamedTuple

from .. import _doors
from .statements import (
    FUTURE_FLAGS,
    Function,
    Scope,
    compile_quietly,
    first_line,
    nested_code,
    parse_quietly,
)

#: A line that no file has, which marks one of several lambdas on a line.
_MARK = 2**30
_carried: dict[str, None] = {}


class NoSourceError(Exception):
    """A function's source cannot be had. The message says why."""


class Definition(NamedTuple):
    node: Function
    #: The classes and functions around it, from the outermost in.
    scopes: tuple[Scope, ...]
    #: Whether `:=` may stand in it, which spares most functions the search for one.
    may_assign_in_expressions: bool


def own_code(function: FunctionType) -> CodeType:
    """A function's code as Python would have compiled it, without the launcher's doors."""
    return getattr(_doors.door_of(function), "code", function.__code__)


def _definitions(
    node: ast.AST, code: CodeType, scopes: tuple[Scope, ...]
) -> Iterator[tuple[Function, tuple[Scope, ...]]]:
    line = code.co_firstlineno
    for child in ast.iter_child_nodes(node):
        if not first_line(child) <= line <= (getattr(child, "end_lineno", None) or line):
            continue
        is_match = isinstance(child, Function) and first_line(child) == line
        if is_match and getattr(child, "name", "<lambda>") == code.co_name:
            assert isinstance(child, Function)
            yield child, scopes
            if isinstance(child, ast.FunctionDef):
                return
        yield from _definitions(
            child, code, (*scopes, child) if isinstance(child, Scope) else scopes
        )


def _meaning(code: CodeType) -> object:
    """All of a code object but its positions."""
    constants = [_meaning(c) if isinstance(c, CodeType) else repr(c) for c in code.co_consts]
    return code.co_code, code.co_names, code.co_varnames, code.co_freevars, constants


class _File:
    def __init__(self, filename: str, text: str, flags: int) -> None:
        self.filename, self.flags = filename, flags
        self.tree = parse_quietly(text, filename)
        self.codes = list(nested_code(compile_quietly(self.tree, filename, flags)))

    def _compile(self, body: list[ast.stmt]) -> list[CodeType]:
        return list(nested_code(compile_quietly(ast.Module(body, []), self.filename, self.flags)))

    def source_of(self, code: CodeType) -> list[ast.stmt] | None:
        """The statements whose compilation gives this code: all, or one as a notebook runs it."""
        if code in self.codes:
            return self.tree.body
        own = [s for s in self.tree.body if first_line(s) <= code.co_firstlineno][-1:]
        return own if code in self._compile(own) else None

    def is_lambda_of(self, node: Function, code: CodeType, body: list[ast.stmt]) -> bool:
        lines = node.lineno, node.end_lineno
        node.lineno = node.end_lineno = _MARK
        try:
            marked = [each for each in self._compile(body) if each.co_firstlineno == _MARK]
        finally:
            node.lineno, node.end_lineno = lines
        return any(_meaning(each) == _meaning(code) for each in marked)


_read_file = functools.lru_cache(maxsize=16)(_File)


def _find(code: CodeType, lines: list[str]) -> Definition | None:
    try:
        file = _read_file(code.co_filename, "".join(lines), code.co_flags & FUTURE_FLAGS)
        body = file.source_of(code)
    except (SyntaxError, ValueError):
        return None
    found = list(_definitions(file.tree, code, ())) if body else []
    for node, scopes in found:
        if len(found) == 1 or file.is_lambda_of(node, code, body or []):
            return _definition(node, scopes, lines)
    return None


def _definition(node: Function, scopes: tuple[Scope, ...], lines: list[str]) -> Definition:
    own_lines = lines[node.lineno - 1 : node.end_lineno]
    return Definition(node, scopes, any(":=" in line for line in own_lines))


def definition_in(tree: ast.Module, lines: list[str], code: CodeType) -> Definition:
    """The `def` of some code, which is known to come from this tree."""
    return _definition(*next(_definitions(tree, code, ())), lines)


def text_around(function: object) -> str:
    """The text of the file that a function came from, for `carry` in another process."""
    code = getattr(getattr(function, "__func__", function), "__code__", None)
    return "".join(linecache.getlines(code.co_filename)) if code else ""


def carry(text: str) -> None:
    """Adds the text of another process's file to the places where functions are looked for."""
    if text:
        _carried[text] = None


def read(function: FunctionType) -> Definition:
    """The definition that a function was compiled from. It is shared, and must not be changed."""
    code = own_code(function)
    for is_fresh in (False, True):
        if is_fresh:
            linecache.checkcache(code.co_filename)
        try:
            lines = linecache.getlines(code.co_filename, function.__globals__)
        except (SyntaxError, UnicodeError):
            lines = ["\0"]
        if definition := lines and _find(code, lines):
            return definition
    for text in list(_carried):
        if definition := _find(code, text.splitlines(keepends=True)):
            return definition
    if not lines:
        raise NoSourceError(f"its source is missing: {code.co_filename} cannot be read")
    raise NoSourceError(f"its source has changed since it was compiled from {code.co_filename}")
