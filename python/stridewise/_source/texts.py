"""Finds the values of which a function makes text that it may go on to compute with."""

from __future__ import annotations

import ast
from collections.abc import Callable


def _is_message(node: ast.AST) -> bool:
    """A call whose result is dropped is taken to print or to log."""
    is_call = isinstance(node, ast.Expr) and isinstance(node.value, ast.Call)
    return is_call or isinstance(node, ast.Raise | ast.Assert)


def _is_text(node: ast.AST) -> bool:
    return isinstance(node, ast.Constant) and isinstance(node.value, str)


def _formats(function: ast.expr) -> bool:
    if isinstance(function, ast.Attribute):
        return function.attr == "format" and _is_text(function.value)
    return isinstance(function, ast.Name) and function.id in ("str", "repr", "format")


def mark_texts(node: ast.AST, mark: Callable[[ast.expr], ast.expr]) -> None:
    """Puts `mark(value)` in place of each, outside messages and classes."""
    if _is_message(node) or isinstance(node, ast.ClassDef):
        return
    for child in ast.iter_child_nodes(node):
        mark_texts(child, mark)
    if isinstance(node, ast.FormattedValue):
        node.value = mark(node.value)
    elif isinstance(node, ast.BinOp) and isinstance(node.op, ast.Mod) and _is_text(node.left):
        node.right = mark(node.right)
    elif isinstance(node, ast.Call) and _formats(node.func):
        node.args = [each if isinstance(each, ast.Starred) else mark(each) for each in node.args]
