"""Turns assignments and updates into instructions."""

from __future__ import annotations

import ast

from .expressions import OPERATIONS, Expressions, has_star
from .instructions import IN_PLACE, IN_UPDATE, KEEPS


class Assignments(Expressions):
    def store(self, target: ast.expr, value: int, flags: int = 0) -> None:
        top = self.top
        if flags and not isinstance(target, ast.Name):  # Only the value is to be kept.
            self.emit("move", target, (value,), value := self.temporary(), flags=flags)
        if isinstance(target, ast.Name):
            name = self.mangle(target.id)
            register = self.registers.get(name)
            if register is None:
                cell = self.program.cells.get(name, -1)
                self.emit("store_outer", target, (value,), None, name, flags, cell)
            elif register != value:
                self.emit("move", target, (value,), register, flags=flags)
            self.bound.add(name)
        elif isinstance(target, ast.Attribute):
            self.emit(
                "set_attribute",
                target,
                (self.value(target.value), value),
                None,
                self.mangle(target.attr),
            )
        elif isinstance(target, ast.Subscript):
            base = self.value(target.value)
            key, key_flags = self.key(target.slice)
            self.emit("set_item", target, (value, base, *key), flags=key_flags)
        else:
            assert isinstance(target, ast.Tuple | ast.List)
            first = self.temporary(len(target.elts))
            self.emit("unpack", target, (value,), first, number=len(target.elts))
            for register, item in enumerate(target.elts, first):
                self.store(item, register)
        self.top = top

    def register_of(self, target: ast.expr) -> int | None:
        is_name = isinstance(target, ast.Name)
        return self.registers.get(self.mangle(getattr(target, "id", ""))) if is_name else None

    def assign(self, node: ast.Assign | ast.AnnAssign) -> None:
        targets = node.targets if isinstance(node, ast.Assign) else [node.target]
        value, target = node.value, targets[-1]
        if value is None:
            return
        if len(targets) > 1:
            self.put(value, register := self.temporary())
            for each in targets:
                self.store(each, register, KEEPS * (each is not target))
        elif (
            isinstance(target, ast.Tuple)
            and isinstance(value, ast.Tuple)
            and len(target.elts) == len(value.elts)
            and not has_star(value.elts)
        ):
            first = self.temporary(len(value.elts))
            for register, item in enumerate(value.elts, first):
                self.put(item, register)
            for register, item in enumerate(target.elts, first):
                self.store(item, register)
        else:
            self.is_in_update = isinstance(target, ast.Subscript)
            register = self.value(value, self.register_of(target))
            self.is_in_update = False
            self.store(target, register)

    def update(self, node: ast.AugAssign) -> None:
        target, name = node.target, OPERATIONS.get(type(node.op))
        place: list[int] = []
        flags = 0
        if isinstance(target, ast.Name):
            current = self.value(ast.copy_location(ast.Name(target.id, ast.Load()), target))
        elif isinstance(target, ast.Attribute):
            place = [self.value(target.value)]
            self.emit(
                "attribute",
                target,
                place,
                current := self.temporary(),
                self.mangle(target.attr),
                KEEPS,
            )
        else:
            base = self.value(target.value)
            key, flags = self.key(target.slice)
            place = [base, *key]
            self.emit(
                "get_item",
                target,
                place,
                current := self.temporary(),
                flags=flags | KEEPS | IN_UPDATE,
            )
        self.is_in_update = isinstance(target, ast.Subscript)
        operands = current, self.value(node.value)
        self.is_in_update = False
        self.emit("binary" if name else "matmul", node, operands, current, name, IN_PLACE)
        if isinstance(target, ast.Name):
            self.store(target, current)
        elif isinstance(target, ast.Attribute):
            self.emit("set_attribute", target, (*place, current), None, self.mangle(target.attr))
        else:
            self.emit("set_item", target, (current, *place), flags=flags | IN_PLACE)
