"""Rewrites a function so that its control flow, calls and subscripts go through a runtime.

The runtime looks at the values: it does what Python does with plain ones, and records the others.
Each block becomes an inner function that shares the variables of the one around it.
"""

from __future__ import annotations

import ast
import copy
from collections import Counter
from types import CodeType

from .jumps import jumps_from_finally, remove_jumps
from .reading import Definition
from .rewriting import compile_in_place
from .scopes import body_of, bound_names
from .statements import Function, Scope, position_of, signature, statements_in
from .texts import mark_texts

#: The variable through which rewritten code finds the runtime.
RUNTIME = "<runtime>"
_ITEM, _OTHER, _STAGED = "<item>", "<other>", "<staged>"


class _Truth(ast.Await):
    """Marks an expression of which only the truth counts, until it is rewritten."""


def _load(name: str) -> ast.expr:
    return ast.Name(name, ast.Load())


def _run(name: str, at: ast.AST, *arguments: ast.expr) -> ast.Call:
    function = ast.Attribute(_load(RUNTIME), name, ast.Load())
    return ast.copy_location(ast.Call(function, list(arguments), []), at)


def _deferred(value: ast.expr, *parameters: str) -> ast.expr:
    return ast.copy_location(ast.Lambda(signature(parameters, {}), value), value)


def _needs_own_frame(*nodes: ast.AST) -> bool:
    kinds = ast.NamedExpr | ast.Yield | ast.YieldFrom | ast.Await
    return any(isinstance(each, kinds) for node in nodes for each in ast.walk(node))


def _reads(node: ast.AST) -> Counter[str]:
    """How often each name is read, or may be: by `+=`, by `del` or by an inner function."""
    targets = [each.target for each in ast.walk(node) if isinstance(each, ast.AugAssign)]
    names = (each for each in ast.walk(node) if isinstance(each, ast.Name))
    return Counter(n.id for n in names if not isinstance(n.ctx, ast.Store) or n in targets)


def can_stage(node: Function) -> bool:
    """Not a generator, and no jump out of a `finally`."""
    pending: list[ast.AST] = list(node.body) if isinstance(node.body, list) else [node.body]
    while pending:
        each = pending.pop()
        if isinstance(each, ast.Yield | ast.YieldFrom):
            return False
        pending += () if isinstance(each, Scope) else ast.iter_child_nodes(each)
    return not (isinstance(node.body, list) and jumps_from_finally(node.body))


class _Expressions(ast.NodeTransformer):
    def __init__(self, node: Function) -> None:
        parameters = [*node.args.posonlyargs, *node.args.args]
        self._first_parameter = parameters[0].arg if parameters else None

    def test(self, node: ast.expr) -> ast.expr:
        """An expression of which only the truth counts."""
        if isinstance(node, ast.BoolOp) and not _needs_own_frame(node):
            return self._either(node, list(map(self.test, node.values)))
        return _run("truth", node, self.visit(node))

    def _either(self, node: ast.BoolOp, values: list[ast.expr]) -> ast.expr:
        name = "and_" if isinstance(node.op, ast.And) else "or_"
        result = values.pop()
        for value in values[::-1]:
            result = _run(name, node, value, _deferred(result))
        return result

    def visit_BoolOp(self, node: ast.BoolOp) -> ast.AST:
        if _needs_own_frame(node):
            return self.generic_visit(node)
        return self._either(node, list(map(self.visit, node.values)))

    def visit_UnaryOp(self, node: ast.UnaryOp) -> ast.AST:
        if isinstance(node.op, ast.Not):
            return _run("not_", node, self.test(node.operand))
        return self.generic_visit(node)

    def visit_IfExp(self, node: ast.IfExp) -> ast.AST:
        if _needs_own_frame(node.body, node.orelse):
            return self.generic_visit(node)
        branches = (_deferred(self.visit(each)) for each in (node.body, node.orelse))
        return _run("choose", node, self.test(node.test), *branches)

    def visit_Compare(self, node: ast.Compare) -> ast.AST:
        if len(node.ops) > 1 and _needs_own_frame(*node.comparators):
            return self.generic_visit(node)
        links: list[ast.expr] = []
        for relation, operand in zip(node.ops, map(self.visit, node.comparators), strict=True):
            plain = ast.copy_location(ast.Compare(_load(_ITEM), [relation], [_load(_OTHER)]), node)
            right = _deferred(operand) if links else operand
            name = ast.Constant(type(relation).__name__)
            links += name, _deferred(plain, _ITEM, _OTHER), right
        return _run("compare", node, self.visit(node.left), *links)

    def visit_Call(self, node: ast.Call) -> ast.AST:
        if getattr(node.func, "id", None) == "super" and self._first_parameter and not node.args:
            node.args = [_load("__class__"), _load(self._first_parameter)]
        self.generic_visit(node)
        # The call itself is made from the user's frame, which warnings and libraries look at.
        prepared = _run("prepare", node, node.func, *node.args)
        prepared.keywords = node.keywords
        return ast.copy_location(ast.Call(prepared, [], []), node)

    def visit_Subscript(self, node: ast.Subscript) -> ast.AST:
        self.generic_visit(node)
        node.value = _run("subscripted", node, node.value)
        return node

    def visit_comprehension(self, node: ast.comprehension) -> ast.AST:
        self.generic_visit(node)
        node.iter = _run("plain", node.iter, node.iter)
        return node

    def visit_Starred(self, node: ast.Starred) -> ast.AST:
        self.generic_visit(node)
        if isinstance(node.ctx, ast.Load):
            node.value = _run("plain", node, node.value)
        return node

    def visit_List(self, node: ast.List) -> ast.AST:
        """Only a list can take all the items of one whose length is traced."""
        visits = (
            self.generic_visit if isinstance(e, ast.Starred) else self.visit for e in node.elts
        )
        node.elts = [visit(each) for visit, each in zip(visits, node.elts, strict=True)]  # type: ignore[misc, operator, unused-ignore]
        return node

    def visit_Set(self, node: ast.Set | ast.SetComp) -> ast.AST:
        return _run("distinct", node, self.generic_visit(node))  # type: ignore[arg-type]

    def visit_SetComp(self, node: ast.SetComp) -> ast.AST:
        return self.visit_Set(node)

    def visit_Assign(self, node: ast.Assign) -> ast.AST:
        is_generator = isinstance(node.value, ast.GeneratorExp)
        self.generic_visit(node)
        if is_generator:
            node.value = _run("kept", node.value, node.value)
        if any(isinstance(each, ast.Starred) for t in node.targets for each in ast.walk(t)):
            node.value = _run("plain", node, node.value, ast.Constant(True))
        return node

    def visit_match_case(self, node: ast.match_case) -> ast.AST:
        """A pattern is no expression."""
        pattern, node.pattern = node.pattern, ast.MatchAs()
        self.generic_visit(node)
        node.pattern = pattern
        return node

    def visit_Match(self, node: ast.Match) -> ast.AST:
        self.generic_visit(node)
        node.subject = _run("plain", node.subject, node.subject, ast.Constant(True))
        return node

    def visit_ListComp(self, node: ast.ListComp | ast.GeneratorExp) -> ast.AST:
        if _needs_own_frame(node) or len(node.generators) > 1 or node.generators[0].is_async:
            return self.generic_visit(node)
        (clause,) = node.generators
        source, clause.iter = self.visit(clause.iter), _load(_ITEM)
        tests = ast.copy_location(ast.BoolOp(ast.And(), clause.ifs), node)
        test = self.test(tests) if clause.ifs else ast.Constant(True)
        element = _deferred(self.visit(node.elt))
        # It gives each item's test, and what computes its element.
        pair = ast.Tuple([test, element], ast.Load())
        clause.ifs = []
        steps = ast.copy_location(ast.GeneratorExp(pair, [clause]), node)
        name = "list_of" if isinstance(node, ast.ListComp) else "generator_of"
        return _run(name, node, source, _deferred(steps, _ITEM))

    def visit_GeneratorExp(self, node: ast.GeneratorExp) -> ast.AST:
        return self.visit_ListComp(node)

    def visit_Lambda(self, node: ast.Lambda) -> ast.AST:
        if can_stage(node):
            node.body = _Expressions(node).visit(node.body)
        return node

    def visit_FunctionDef(self, node: ast.FunctionDef) -> ast.AST:
        return _stage(node) if can_stage(node) else node

    def visit_AsyncFunctionDef(self, node: ast.AST) -> ast.AST:
        return node

    def visit_ClassDef(self, node: ast.AST) -> ast.AST:
        return node


class _Statements(_Expressions):
    def __init__(self, node: ast.FunctionDef) -> None:
        super().__init__(node)
        self._globals: set[str] = set()
        self._shared: set[str] = set()
        for statement in statements_in(node.body):
            if isinstance(statement, ast.Global | ast.Nonlocal):
                is_global = isinstance(statement, ast.Global)
                (self._globals if is_global else self._shared).update(statement.names)
        bound = {name for statement in node.body for name in bound_names(statement)}
        self._body, self._tests = remove_jumps(node.body)
        self._own = bound.union(*map(bound_names, self._body)) - self._globals - self._shared
        self._reads = _reads(ast.Module(self._body, [])) + _reads(
            ast.Tuple([*self._tests.values()])
        )
        self._blocks = 0

    def body(self) -> list[ast.stmt]:
        # A variable that only blocks assign must still be this function's.
        names: list[ast.expr] = [ast.Name(name, ast.Store()) for name in sorted(self._own)]
        own = ast.If(ast.Constant(False), [ast.Assign(names, ast.Constant(None))], [])
        return [*self._declarations(self._shared), own, *self._visit_all(self._body)]

    def _visit_all(self, block: list[ast.stmt]) -> list[ast.stmt]:
        module = ast.Module(block, [])
        self.generic_visit(module)
        return module.body

    def _declarations(self, shared: set[str]) -> list[ast.stmt]:
        pairs = (ast.Global, self._globals), (ast.Nonlocal, shared)
        return [kind(sorted(names)) for kind, names in pairs if names]

    def _block(self, block: list[ast.stmt], at: ast.AST, *parameters: str) -> ast.FunctionDef:
        shared = {name for each in block for name in bound_names(each)} - self._globals
        self._blocks += 1
        body = [*self._declarations(shared), *self._visit_all(block), ast.Pass()]
        where = position_of(at)
        return ast.FunctionDef(
            name=f"<block {self._blocks}>",
            args=signature(parameters, where),
            body=body,
            decorator_list=[],
            **where,
        )  # type: ignore[call-overload, no-any-return, unused-ignore]

    def _control(
        self, name: str, node: ast.stmt, *parts: ast.expr | ast.FunctionDef, private: ast.expr
    ) -> list[ast.stmt]:
        blocks = [each for each in parts if isinstance(each, ast.FunctionDef)]
        arguments = [_load(e.name) if isinstance(e, ast.FunctionDef) else e for e in parts]
        # The statement's head stands for it in tracebacks.
        head = getattr(node, "test", None) or getattr(node, "iter", node)
        head = head if hasattr(head, "lineno") else node
        return [*blocks, ast.copy_location(ast.Expr(_run(name, head, *arguments, private)), head)]

    def _private(self, node: ast.stmt) -> ast.expr:
        """The variables that a statement assigns, and that nothing outside it reads."""
        reads = _reads(node)
        names = (n for n in set(bound_names(node)) & self._own if reads[n] == self._reads[n])
        return ast.Tuple([ast.Constant(name) for name in sorted(names)], ast.Load())

    def visit_If(self, node: ast.If) -> list[ast.stmt]:
        private = self._private(node)
        branches = self._block(node.body, node), self._block(node.orelse, node)
        return self._control("if_", node, self.test(node.test), *branches, private=private)

    def visit_While(self, node: ast.While) -> list[ast.stmt]:
        private = self._private(node)
        result = ast.copy_location(ast.Return(_Truth(node.test)), node.test)
        test, body = self._block([result], node), self._block(node.body, node)
        return self._control("while_", node, test, body, private=private)

    def visit__Truth(self, node: _Truth) -> ast.AST:
        return self.test(node.value)

    def visit_For(self, node: ast.For) -> list[ast.stmt]:
        private = self._private(node)
        first = ast.copy_location(ast.Assign([node.target], _load(_ITEM)), node.target)
        test = self.test(self._tests[node]) if node in self._tests else ast.Constant(True)
        goes_on = _deferred(ast.copy_location(test, node))
        body = self._block([first, *node.body], node, _ITEM)
        return self._control("for_", node, self.visit(node.iter), goes_on, body, private=private)

    def visit_Assert(self, node: ast.Assert) -> list[ast.stmt]:
        error = ast.Call(_load("AssertionError"), [node.msg] if node.msg else [], [])
        enabled = ast.BoolOp(ast.And(), [_load("__debug__"), ast.UnaryOp(ast.Not(), node.test)])
        check = ast.If(enabled, [ast.Raise(error, None)], [])
        return self.visit_If(ast.fix_missing_locations(ast.copy_location(check, node)))

    def visit_Raise(self, node: ast.Raise) -> ast.AST:
        self.generic_visit(node)
        node.exc = node.exc and _run("raising", node, node.exc)
        return node

    def _catching(self, node: ast.Try | ast.With) -> ast.AST:
        going_on = (h for h in getattr(node, "handlers", ()) if type(h.body[-1]) is not ast.Raise)
        classes = [copy.deepcopy(each.type) for each in going_on if each.type]
        self.generic_visit(node)
        if getattr(node, "handlers", True):
            items = [ast.withitem(_run("catching", node), None)]
            if classes and not _needs_own_frame(*classes):
                named = _deferred(ast.copy_location(ast.Tuple(classes, ast.Load()), node))
                items.append(ast.withitem(_run("Handling", node, named), None))
            node.body = [ast.copy_location(ast.With(items, node.body), node)]
        return node

    def visit_Try(self, node: ast.Try) -> ast.AST:
        return self._catching(node)

    def visit_TryStar(self, node: ast.Try) -> ast.AST:  # type: ignore[override, unused-ignore]
        return self._catching(node)

    def visit_With(self, node: ast.With) -> ast.AST:
        return self._catching(node)

    def visit_AnnAssign(self, node: ast.AnnAssign) -> ast.AST:
        """A shared variable cannot have an annotation."""
        plain = ast.Assign([node.target], node.value) if node.value else ast.Pass()
        visited: ast.AST = self.visit(ast.copy_location(plain, node))
        return visited

    def visit_Global(self, node: ast.AST) -> ast.AST:
        return ast.copy_location(ast.Pass(), node)

    def visit_Nonlocal(self, node: ast.AST) -> ast.AST:
        return ast.copy_location(ast.Pass(), node)


def _stage(node: ast.FunctionDef) -> ast.FunctionDef:
    docstring = node.body[:1] if ast.get_docstring(node) is not None else []
    node.body = [*map(copy.copy, docstring), *_Statements(node).body()]
    return node


def compile_staged(definition: Definition, code: CodeType) -> CodeType:
    """The code of a function that takes the runtime, and gives the rewritten function.

    That has no defaults yet.
    """
    node = copy.deepcopy(definition.node)
    where, parameters = position_of(node), node.args
    parameters.defaults, parameters.kw_defaults = [], [None] * len(parameters.kwonlyargs)
    for each in ast.walk(parameters):
        if isinstance(each, ast.arg):
            each.annotation = None
    body = body_of(definition._replace(node=node))
    function = ast.FunctionDef(name=_STAGED, args=parameters, body=body, decorator_list=[], **where)  # type: ignore[call-overload, unused-ignore]
    mark_texts(function, lambda value: _run("as_text", value, value))
    statements: list[ast.stmt] = [_stage(function), ast.Return(_load(_STAGED), **where)]
    ast.fix_missing_locations(ast.Module(statements, []))
    return _named(compile_in_place(definition, code, [RUNTIME], statements), code.co_name)


def _named(code: CodeType, name: str) -> CodeType:
    """In tracebacks, a block has the name of the function that it is part of."""
    is_ours = code.co_name == _STAGED or code.co_name.startswith("<block ")
    name = name if is_ours else code.co_name
    constants = [_named(c, name) if isinstance(c, CodeType) else c for c in code.co_consts]
    return code.replace(co_name=name, co_consts=tuple(constants))
