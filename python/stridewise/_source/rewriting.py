"""Compiles new statements as if they were the body of an existing function."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from types import CodeType, FunctionType
from typing import Any

from .reading import Definition, compile_quietly, nested_code

Position = dict[str, Any]


def position_of(node: Any) -> Position:
    return {
        "lineno": node.lineno,
        "col_offset": node.col_offset,
        "end_lineno": node.end_lineno,
        "end_col_offset": node.end_col_offset,
    }


def signature(names: Sequence[str], at: Position) -> ast.arguments:
    return ast.arguments([], [ast.arg(name, **at) for name in names], None, [], [], None, [])


def _function(name: str, parameters: Sequence[str], body: list[ast.stmt], at: Position) -> ast.stmt:
    return ast.FunctionDef(
        name=name, args=signature(parameters, at), body=body, decorator_list=[], **at
    )  # type: ignore[call-overload, no-any-return, unused-ignore]


def compile_in_place(
    definition: Definition, code: CodeType, parameters: Sequence[str], body: list[ast.stmt]
) -> CodeType:
    """A function's code, with the original's name, file, enclosing scopes and free variables."""
    at = position_of(definition.node)
    statement = _function(code.co_name, parameters, body, at)
    free = [name for name in code.co_freevars if name != "__class__"]
    for scope in reversed(definition.scopes):
        if isinstance(scope, ast.ClassDef):
            statement = ast.ClassDef(
                name=scope.name, bases=[], keywords=[], body=[statement], decorator_list=[], **at
            )  # type: ignore[call-arg, unused-ignore]
        else:
            statement = _function(getattr(scope, "name", "<lambda>"), free, [statement], at)
            free = []
    if free:  # They are the variables of a comprehension or of type parameters.
        statement = _function("<scope>", free, [statement], at)
    module = compile_quietly(ast.Module([statement], []), code.co_filename, code.co_flags)
    compiled = next(each for each in nested_code(module) if parameters[-1] in each.co_varnames)
    if hasattr(code, "co_qualname"):
        compiled = compiled.replace(co_qualname=code.co_qualname)  # type: ignore[call-arg, unused-ignore]
    return compiled


def with_code(function: FunctionType, code: CodeType) -> FunctionType:
    """A function with other code, and the same globals and free variables."""
    if not code.co_freevars:
        return FunctionType(code, function.__globals__)
    cells = dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True))
    closure = tuple(cells[name] for name in code.co_freevars)
    return FunctionType(code, function.__globals__, None, None, closure)
