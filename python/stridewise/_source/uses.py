"""Tells code that reads some state from code that only updates or prints it."""

from __future__ import annotations

import ast
from collections.abc import Iterator
from typing import NamedTuple

#: Methods of containers that give nothing back.
_UPDATES = ("append", "appendleft", "extend", "insert", "add", "update", "clear")


class Names(NamedTuple):
    """Those by which the state is known."""

    variables: set[str]
    attributes: set[str]
    #: Other entries of the same dicts are not part of it. None if a name itself is rebound.
    keys: set[object] | None
    #: Then an update in place may show elsewhere, and counts as a read.
    has_arrays: bool
    #: Variables that hold other modules, so that `np.log` is not taken for `self.log`.
    modules: set[str]
    #: Functions to which the state may be handed on, by their names.
    functions: dict[str, ast.FunctionDef]

    def match(self, node: ast.AST) -> bool:
        if isinstance(node, ast.Attribute):
            is_foreign = isinstance(node.value, ast.Name) and node.value.id in self.modules
            return node.attr in self.attributes and not is_foreign
        return isinstance(node, ast.Name) and node.id in self.variables

    def is_beside(self, node: ast.AST) -> bool:
        """Whether it is another entry of a dict that holds the state."""
        if not isinstance(node, ast.Subscript) or not isinstance(node.slice, ast.Constant):
            return False
        key = node.slice.value
        is_other = isinstance(key, str) and self.keys is not None and key not in self.keys
        return is_other and self.match(node.value)

    def lead_to(self, node: ast.AST) -> bool:
        """Whether an expression is the state, or an entry of it."""
        if isinstance(node, ast.Subscript):
            return self.lead_to(node.value) and not self.is_beside(node)
        if isinstance(node, ast.Call) and isinstance(node.func, ast.Attribute):
            return node.func.attr == "setdefault" and self.lead_to(node.func.value)
        return self.match(node)


def _only_updates(node: ast.AST, names: Names) -> bool:
    if isinstance(node, ast.Call):
        if isinstance(node.func, ast.Attribute):
            return node.func.attr in _UPDATES and names.lead_to(node.func.value)
        return isinstance(node.func, ast.Name) and node.func.id == "print"
    if isinstance(node, ast.Expr):
        return _only_updates(node.value, names)
    if isinstance(node, ast.If):
        return all(_only_updates(each, names) for each in node.body + node.orelse)
    if isinstance(node, ast.AugAssign):
        return not names.has_arrays and names.lead_to(node.target)
    if isinstance(node, ast.Assign) and names.has_arrays:
        # Only an entry with a name is known not to be an array's element.
        keys = [t.slice for t in node.targets if isinstance(t, ast.Subscript)]
        if not all(isinstance(key, ast.Constant) and type(key.value) is str for key in keys):
            return False
    return isinstance(node, ast.Assign) and all(map(names.lead_to, node.targets))


def _reads_of_call(node: ast.Call, callee: ast.FunctionDef, names: Names) -> Iterator[int]:
    parameters = [each.arg for each in (*callee.args.posonlyargs, *callee.args.args)]
    is_plain = not any(isinstance(each, ast.Starred) for each in node.args)
    taken = dict(zip(node.args if is_plain else (), parameters, strict=False))
    taken |= {each.value: each.arg for each in node.keywords if each.arg and each.arg in parameters}
    handed = {given: name for given, name in taken.items() if names.match(given)}
    for each in (*node.args, *(keyword.value for keyword in node.keywords)):
        yield from () if each in handed else _reads(each, names)
    if handed:
        others = {name: each for name, each in names.functions.items() if each is not callee}
        yield from _reads(callee, names._replace(variables={*handed.values()}, functions=others))


def _reads(node: ast.AST, names: Names) -> Iterator[int]:
    if _only_updates(node, names) or names.is_beside(node):
        return
    if isinstance(node, ast.Call) and (callee := names.functions.get(getattr(node.func, "id", ""))):
        yield from _reads_of_call(node, callee, names)
        return
    used = node.target if isinstance(node, ast.AugAssign) else node
    if names.match(used) and not isinstance(getattr(node, "ctx", None), ast.Store):
        yield getattr(used, "lineno", 1)
    for child in ast.iter_child_nodes(node):
        yield from _reads(child, names)


def first_read(node: ast.AST, names: Names) -> int | None:
    """The line of the first use whose value may go on to something else."""
    return next(_reads(node, names), None)
