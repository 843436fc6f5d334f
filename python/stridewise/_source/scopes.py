"""Which names a function binds, and where each of its names lives."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from types import CodeType

from .reading import Definition
from .statements import Scope, statements_in

_COMPREHENSIONS = ast.ListComp | ast.SetComp | ast.DictComp | ast.GeneratorExp
_VARARGS, _VARKEYWORDS = 0x04, 0x08


def bound_names(node: ast.AST) -> Iterator[str]:
    """The names that a node binds or unbinds in its own scope."""
    if isinstance(node, ast.Name):
        if not isinstance(node.ctx, ast.Load):
            yield node.id
    elif isinstance(node, ast.alias):
        yield node.asname or node.name.partition(".")[0]
    elif isinstance(name := getattr(node, "name", None) or getattr(node, "rest", None), str):
        yield name
    for field, value in ast.iter_fields(node):
        if (field == "body" and isinstance(node, Scope)) or (
            field == "target" and isinstance(node, ast.comprehension)
        ):
            continue
        for child in value if isinstance(value, list) else (value,):
            if isinstance(child, ast.AST):
                yield from bound_names(child)


def _captured_names(code: CodeType) -> set[str]:
    """The variables that inner code can still reach after the expression that it stands in."""
    names = set()
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            ends_at_once = inner.co_name in ("<listcomp>", "<setcomp>", "<dictcomp>")
            free = {*inner.co_freevars}
            names |= free & _captured_names(inner) if ends_at_once else free
    return names


def body_of(definition: Definition) -> list[ast.stmt]:
    body = definition.node.body
    return body if isinstance(body, list) else [ast.copy_location(ast.Return(body), body)]


class Names:
    """The names of one function, as Python spells them after mangling the private ones."""

    def __init__(self, definition: Definition, code: CodeType) -> None:
        classes = [scope.name for scope in definition.scopes if isinstance(scope, ast.ClassDef)]
        self._prefix = f"_{classes[-1].lstrip('_')}" if classes and classes[-1].strip("_") else ""
        stars = bool(code.co_flags & _VARARGS) + bool(code.co_flags & _VARKEYWORDS)
        self.parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount + stars]
        self.takes_only_positions = len(self.parameters) == code.co_argcount
        self.declarations: list[ast.Global | ast.Nonlocal] = []
        #: Those that `del` or an `except` clause may take the value from.
        self.unbound: set[str] = set()
        for statement in statements_in(body_of(definition)):
            if isinstance(statement, ast.Global | ast.Nonlocal):
                self.declarations.append(statement)
            elif isinstance(statement, ast.Delete):
                self.unbound.update(map(self.mangle, bound_names(statement)))
            for handler in getattr(statement, "handlers", ()):
                self.unbound.add(self.mangle(handler.name or ""))

        own = dict.fromkeys(code.co_varnames + code.co_cellvars)
        if hasattr(ast, "TypeAlias") and self._has_comprehension(definition):
            # From Python 3.12 on, the code also lists the variables of its comprehensions.
            bound = {self.mangle(n) for s in body_of(definition) for n in bound_names(s)}
            declared = {self.mangle(n) for each in self.declarations for n in each.names}
            own = {n: None for n in own if n in self.parameters or n in bound - declared}
        #: The variables of enclosing functions, and then its own that inner functions capture.
        captured = _captured_names(code).intersection(own)
        self.cells = [*code.co_freevars, *(n for n in code.co_cellvars if n in captured)]
        self.free_count = len(code.co_freevars)
        #: The parameters, and then the local variables that are not captured.
        self.variables = [n for n in own if n in self.parameters or n not in self.cells]

    @staticmethod
    def _has_comprehension(definition: Definition) -> bool:
        return any(isinstance(node, _COMPREHENSIONS) for node in ast.walk(definition.node))

    def mangle(self, name: str) -> str:
        is_private = self._prefix and name.startswith("__") and not name.endswith("__")
        return self._prefix + name if is_private else name
