"""Compiles a module with doors in it. Its statements stay as they are, in their own frames:

@door.adopt
def step(u, turns):
    while True:
        if door.begins(site, u, turns): break
        v = u * 2
        if door.opens(site): break
        for i in door.watch(site, 0, range(turns)):
            ...
        else:
            if door.was_left(): break
        break
    if door.was_left():
        try: return door.enter(lambda: cells)  # The machine runs the rest of the call.
        except: door.hide_frame(); raise

A site names a statement by its line and column. In the compiled code a string stands for each door.
"""

from __future__ import annotations

import ast
import itertools
import re
from types import CodeType

from ..._source.statements import (
    LOOKS_AT_FRAME,
    SUSPENDS,
    Position,
    blocks_of,
    changed,
    compile_quietly,
    escapes,
    first_line,
    frame_looker_in,
    nested_code,
    position_of,
    signature,
    site_of,
    statements_in,
)

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_LOAD = ast.Load()
_LOOPS = ast.For, ast.While
_DEFINITIONS = ast.FunctionDef, ast.AsyncFunctionDef, ast.ClassDef
#: Spares most statements a walk through their tree.
_NEEDS_MODULE_FRAME = re.compile(rf"\b({'|'.join(LOOKS_AT_FRAME)}|await|async)\b|import\s+\*")
_COMPUTES = ast.Call, ast.BinOp, ast.Subscript, ast.Compare, ast.UnaryOp, ast.Tuple, ast.IfExp

#: The string that stands for a door, the number of its function's code or -1, its first site, the
#: number of its statements, and its first and last line.
DoorPlan = tuple[str, int, int, int, int, int]


def _needs_module_frame(statement: ast.stmt) -> bool:
    return bool(frame_looker_in(statement)) or any(
        isinstance(each, ast.Await | ast.AsyncFor | ast.AsyncWith)
        or getattr(each, "is_async", False)
        or (isinstance(each, ast.alias) and each.name == "*")
        for each in ast.walk(statement)
    )


def _fits_region(statement: ast.stmt, lines: list[str]) -> bool:
    """Whether a module's statement means the same in a function that has only globals."""
    own_lines = lines[statement.lineno - 1 : statement.end_lineno]
    return not (
        (any(map(_NEEDS_MODULE_FRAME.search, own_lines)) and _needs_module_frame(statement))
        or escapes(statement)
        or any(isinstance(each, ast.AnnAssign) for each in statements_in([statement]))
    )


def frame_names_in(code: CodeType) -> set[str]:
    """The names for which a function may get no door. `warn` would count its stand-in's frame."""
    return {"warn", *LOOKS_AT_FRAME}.intersection(code.co_names)


def _has_loop(block: list[ast.stmt]) -> bool:
    return any(isinstance(each, _LOOPS) for each in statements_in(block))


def _defines(statement: ast.stmt) -> bool:
    """Outside loops, definitions stay with Python, which gives them doors of their own."""
    if isinstance(statement, (*_DEFINITIONS, ast.Import, ast.ImportFrom, ast.Global)):
        return True
    blocks = () if isinstance(statement, _LOOPS) else blocks_of(statement)
    return any(_defines(inner) for block in blocks for inner in block)


def _start_of(statement: ast.stmt) -> Position:
    line = first_line(statement)
    return {"lineno": line, "end_lineno": line, "col_offset": 0, "end_col_offset": 0}


class _Guards:
    """Puts one door's tests into a block."""

    def __init__(self, mark: str) -> None:
        self._mark = mark
        self.count = 0

    def call(self, at: Position, name: str, *arguments: int | ast.expr) -> ast.expr:
        method = ast.Attribute(ast.Constant(self._mark, **at), name, _LOAD, **at)
        nodes = [a if isinstance(a, ast.expr) else ast.Constant(a, **at) for a in arguments]
        return ast.Call(method, nodes, [], **at)

    def leave_if(self, at: Position, name: str, *arguments: int | ast.expr) -> ast.stmt:
        self.count += 1
        return ast.If(self.call(at, name, *arguments), [ast.Break(**at)], [], **at)

    def _watched(self, loop: ast.For | ast.While, at: Position) -> ast.stmt:
        site, after = site_of(loop, in_loop=True), self.leave_if(at, "was_left")
        if isinstance(loop, ast.For):
            # Where Python says that an object cannot be iterated.
            own = {**position_of(loop.iter), "end_lineno": loop.iter.lineno, "end_col_offset": 0}
            nest_lines = _has_loop(loop.body) * ((loop.end_lineno or 0) - loop.lineno)
            items = self.call({**own, "col_offset": 0}, "watch", site, nest_lines, loop.iter)
            vars(items).update(position_of(loop.iter))
            return changed(loop, iter=items, orelse=[after, *loop.orelse])  # type: ignore[no-any-return]
        fails = ast.UnaryOp(ast.Not(), loop.test, **position_of(loop.test))
        test = ast.If(fails, [*loop.orelse, ast.Break(**at)], [], **position_of(loop))
        nothing = ast.Tuple([], ast.Store(), **at)
        return ast.For(nothing, self.call(at, "watch", site, 0), [test, *loop.body], [after], **at)

    def block(self, statements: list[ast.stmt]) -> list[ast.stmt]:
        guarded = []
        for statement in statements:
            at = _start_of(statement)
            if isinstance(statement, _LOOPS):
                statement = self._watched(statement, at)
            elif isinstance(statement, ast.If):
                guarded.append(self.leave_if(at, "opens", site_of(statement)))
                body, orelse = self.block(statement.body), self.block(statement.orelse)
                statement = changed(statement, body=body, orelse=orelse)
            elif _has_loop([statement]):
                guarded.append(self.leave_if(at, "opens_for_loops", site_of(statement)))
            elif isinstance(getattr(statement, "value", None), _COMPUTES) or isinstance(
                statement, ast.AugAssign | ast.With | ast.Try
            ):
                guarded.append(self.leave_if(at, "opens", site_of(statement)))
            guarded.append(statement)
        return guarded

    def around(self, guarded: list[ast.stmt], cells: tuple[str, ...] | None) -> list[ast.stmt]:
        """Adds the way into the machine. Only a function has `cells`."""
        start, line = _start_of(guarded[0]), guarded[-1].end_lineno
        at = {**start, "lineno": line, "end_lineno": line}
        names = ast.Tuple([ast.Name(name, _LOAD, **at) for name in cells or ()], _LOAD, **at)
        call = self.call(
            at, "enter", ast.Lambda(signature((), at), names, **at) if cells else names
        )
        entry = ast.Expr(call, **at) if cells is None else ast.Return(call, **at)
        hide = [ast.Expr(self.call(at, "hide_frame"), **at), ast.Raise(None, None, **at)]
        attempt = ast.Try([entry], [ast.ExceptHandler(None, None, hide, **at)], [], [], **at)
        return [
            ast.While(ast.Constant(True, **start), [*guarded, ast.Break(**at)], [], **start),
            ast.If(self.call(at, "was_left"), [attempt], [], **at),
        ]


class _Inserter:
    def __init__(self, code: CodeType, text: str) -> None:
        self.plans: list[DoorPlan] = []
        self._marks = (f"\0door {number}" for number in itertools.count())
        self._lines = text.split("\n")
        self._codes = {
            (each.co_name, each.co_firstlineno): (number, each)
            for number, each in enumerate(nested_code(code))
        }

    def _function(self, node: ast.FunctionDef) -> ast.stmt:
        number, code = self._codes.get((node.name, first_line(node)), (-1, None))
        if not code or code.co_flags & SUSPENDS:
            return node
        if (names := frame_names_in(code)) and ("warn" in names or frame_looker_in(node)):
            return node
        start = ast.get_docstring(node, clean=False) is not None
        head, body = node.body[:start], node.body[start:]
        if not body:
            return node
        guards = _Guards(mark := next(self._marks))
        guarded, site = guards.block(self._with_functions(body)), site_of(body[0])
        if not guards.count and not any(isinstance(each, _DEFINITIONS) for each in body):
            return node
        self.plans.append((mark, number, site, len(body), body[0].lineno, node.end_lineno or 0))
        at = _start_of(body[0])
        parameters = code.co_varnames[: code.co_argcount + code.co_kwonlyargcount]
        guarded.insert(
            0, guards.leave_if(at, "begins", site, *(ast.Name(n, _LOAD, **at) for n in parameters))
        )
        at = {**at, "lineno": node.lineno, "end_lineno": node.lineno}
        adopt = ast.Attribute(ast.Constant(mark, **at), "adopt", _LOAD, **at)
        body = head + guards.around(guarded, code.co_cellvars + code.co_freevars)
        return changed(node, body=body, decorator_list=[*node.decorator_list, adopt])  # type: ignore[no-any-return]

    def _inside(self, statement: ast.AST, change: Any) -> Any:
        """A copy with changed blocks, if it has any."""
        fields = {}
        for field in ("body", "orelse", "finalbody"):
            if block := getattr(statement, field, None):
                fields[field] = change(block)
        for field in ("handlers", "cases"):
            if clauses := getattr(statement, field, None):
                fields[field] = [self._inside(clause, change) for clause in clauses]
        return changed(statement, **fields) if fields else statement

    def _definition(self, statement: ast.stmt) -> ast.stmt:
        if isinstance(statement, ast.FunctionDef):
            return self._function(statement)
        if isinstance(statement, ast.AsyncFunctionDef):
            return statement
        return self._inside(statement, self._with_functions)  # type: ignore[no-any-return]

    def _with_functions(self, block: list[ast.stmt]) -> list[ast.stmt]:
        return list(map(self._definition, block))

    def _joins_region(self, statement: ast.stmt) -> bool:
        is_docstring = isinstance(statement, ast.Expr) and isinstance(statement.value, ast.Constant)
        return not is_docstring and not _defines(statement) and _fits_region(statement, self._lines)

    def top_level(self, block: list[ast.stmt]) -> list[ast.stmt]:
        result: list[ast.stmt] = []
        for is_region, group in itertools.groupby(block, self._joins_region):
            run = list(group)
            if not is_region:
                result += [
                    self._definition(each)
                    if isinstance(each, _DEFINITIONS)
                    else self._inside(each, self.top_level)
                    for each in run
                ]
                continue
            guards = _Guards(mark := next(self._marks))
            guarded = guards.block(run)
            if guards.count:
                self.plans.append(
                    (mark, -1, site_of(run[0]), len(run), run[0].lineno, run[-1].end_lineno or 0)
                )
            result += guards.around(guarded, None) if guards.count else run
        return result


def insert_doors(tree: ast.Module, code: CodeType, text: str) -> tuple[CodeType, list[DoorPlan]]:
    """The module that `code` was compiled from, with doors. The tree is left as it is."""
    inserter = _Inserter(code, text)
    try:
        guarded = ast.Module(inserter.top_level(tree.body), [])
        return compile_quietly(guarded, code.co_filename, code.co_flags), inserter.plans
    except (RecursionError, SyntaxError):  # It is nested as deeply as Python allows.
        return code, []
