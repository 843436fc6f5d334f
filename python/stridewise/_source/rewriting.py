"""Compiles new statements as if they were the body of an existing function."""

from __future__ import annotations

import ast
from collections.abc import Sequence
from types import CellType, CodeType, FunctionType

from .reading import Definition
from .statements import Position, compile_quietly, nested_code, position_of, signature

_IS_NESTED = 0x10


def _function(name: str, parameters: Sequence[str], body: list[ast.stmt], at: Position) -> ast.stmt:
    return ast.FunctionDef(
        name=name, args=signature(parameters, at), body=body, decorator_list=[], **at
    )  # type: ignore[call-overload, no-any-return, unused-ignore]


def _as_top_level(code: CodeType, depth: int = 0) -> CodeType:
    """Names and marks the inner functions as those that a module makes."""
    constants = [
        _as_top_level(c, depth + 1) if isinstance(c, CodeType) else c for c in code.co_consts
    ]
    flags = code.co_flags & ~_IS_NESTED if depth == 1 else code.co_flags
    code = code.replace(co_consts=tuple(constants), co_flags=flags)
    if name := getattr(code, "co_qualname", None):
        code = code.replace(co_qualname=name.removeprefix("<module>.<locals>."))  # type: ignore[call-arg, unused-ignore]
    return code


def compile_in_place(
    definition: Definition,
    code: CodeType,
    parameters: Sequence[str],
    body: list[ast.stmt],
    shared: Sequence[str] = (),
) -> CodeType:
    """A function's code, with the original's name, file, enclosing scopes and free variables.

    The `shared` ones among its own variables become free too.
    """
    at = position_of(definition.node)
    body = [ast.Nonlocal(list(shared), **at), *body] if shared else body
    statement = _function(code.co_name, parameters, body, at)
    free = [name for name in (*code.co_freevars, *shared) if name != "__class__"]
    for scope in reversed(definition.scopes):
        if isinstance(scope, ast.ClassDef):
            statement = ast.ClassDef(
                name=scope.name, bases=[], keywords=[], body=[statement], decorator_list=[], **at
            )  # type: ignore[call-arg, unused-ignore]
        else:
            statement = _function(getattr(scope, "name", "<lambda>"), free, [statement], at)
            free = []
    if free:
        # As a global, the function keeps its qualified name, and with it its inner functions.
        name = getattr(statement, "name", "")
        declared = [] if name in free else [ast.Global([name], **at)]
        statement = _function("<scope>", free, [*declared, statement], at)
    module = compile_quietly(ast.Module([statement], []), code.co_filename, code.co_flags)
    compiled = next(each for each in nested_code(module) if parameters[-1] in each.co_varnames)
    if hasattr(code, "co_qualname"):
        compiled = compiled.replace(co_qualname=code.co_qualname)  # type: ignore[call-arg, unused-ignore]
    return _as_top_level(compiled) if code.co_name == "<module>" else compiled


def with_code(function: FunctionType, code: CodeType, shared: dict[str, CellType]) -> FunctionType:
    """A function with other code, the same globals and free variables, and maybe more of those."""
    if not code.co_freevars:
        return FunctionType(code, function.__globals__)
    cells = (
        dict(zip(function.__code__.co_freevars, function.__closure__ or (), strict=True)) | shared
    )
    closure = tuple(cells[name] for name in code.co_freevars)
    return FunctionType(code, function.__globals__, None, None, closure)
