"""Turns the heads of `for` loops, and whole list comprehensions, into instructions."""

from __future__ import annotations

import ast
import sys

from .._source.statements import changed
from .assignments import Assignments
from .instructions import KEEPS, Instruction

#: These would keep a comprehension's variables beyond its end.
_CAPTURING = ast.Lambda, ast.GeneratorExp


def _names_in(*nodes: ast.AST) -> set[str]:
    return {each.id for node in nodes for each in ast.walk(node) if isinstance(each, ast.Name)}


def _is_plain_target(target: ast.expr) -> bool:
    is_sequence = isinstance(target, ast.Tuple | ast.List)
    return isinstance(target, ast.Name) or (
        is_sequence and all(map(_is_plain_target, getattr(target, "elts", ())))
    )


def _has_instructions(node: ast.ListComp) -> bool:
    """Whether it only binds names, each once, reads none before that, and lets none escape."""
    unbound = _names_in(*(clause.target for clause in node.generators))
    for clause in node.generators:
        reads_early = clause is not node.generators[0] and unbound & _names_in(clause.iter)
        if not _names_in(clause.target) <= unbound:
            return False
        unbound -= _names_in(clause.target)
        if reads_early or unbound & _names_in(*clause.ifs) or not _is_plain_target(clause.target):
            return False
    return not any(isinstance(each, _CAPTURING) for each in ast.walk(node))


class Iteration(Assignments):
    def begin_iteration(self, loop: ast.AST, source: ast.expr) -> int:
        """Returns the first of the three registers that have the loop's state."""
        state = self.temporary(3)
        iterable = self.iterable(source)
        last = self.code[-1] if self.code else None
        shortcuts = []
        if last and last.node is source and last.opcode == "call" and not last.keywords:
            shortcuts.append(Instruction("begin_range", loop, last.operands, state, flags=KEEPS))
            self.code.insert(-1, shortcuts[0])
        self.emit("iterate", loop, (iterable,), state)
        self.top = state + 3
        self.land(shortcuts)
        return state

    def take_item(self, target: ast.expr) -> int:
        """Binds a loop's target, and returns the register in which each item arrives."""
        item = self.register_of(target)
        self.store(target, item := self.temporary() if item is None else item)
        return item

    def end_turn(self, loop: ast.AST, position: int, item: int) -> None:
        """`position` is that of the loop's `enter_loop`."""
        entry = self.code[position]
        self.land([entry])
        self.emit("next", loop, entry.operands[:1], item, None, KEEPS, position).target = (
            position + 1
        )

    def compute(self, node: ast.expr, into: int | None) -> int | None:
        if not isinstance(node, ast.ListComp) or not _has_instructions(node):
            return super().compute(node, into)
        outside = self.registers, self.bound, self.comprehensions, self.is_in_update
        self.is_in_update = False
        self.emit("make_list", node, (), result := self.temporary())
        self._clauses(node, 0, result)
        own = {*self.registers.values()} - {*outside[0].values()}
        self.registers, self.bound, self.comprehensions, self.is_in_update = outside
        for register in sorted(own):
            self.emit("move", node, (self.constant(None),), register)
        self.top = result + 1
        return result

    def _enter_scope(self, node: ast.ListComp) -> None:
        names = _names_in(*(clause.target for clause in node.generators))
        own = {self.mangle(name): self.program.add_inner_variable() for name in sorted(names)}
        self.registers, self.bound = self.registers | own, self.bound - own.keys()
        self.comprehensions = (*self.comprehensions, node)

    def _clauses(self, node: ast.ListComp, first: int, result: int) -> None:
        """The loops of a comprehension from one on, which append to the list `result`."""
        if first == len(node.generators):
            self.emit("append", node, (self.value(node.elt), result))
            return
        clause = node.generators[first]
        place = clause.iter if sys.version_info >= (3, 12) else node
        state = self.begin_iteration(place, clause.iter)
        if first == 0:
            self._enter_scope(node)
        # What Python evaluates if it takes the loop over. It makes the innermost frame itself.
        rest = changed(node, generators=node.generators[first:])
        position = len(self.code)
        entry = self.emit_with_inner_variables("enter_loop", rest, (state, result), flags=KEEPS)
        entry.comprehensions = self.comprehensions[:-1]
        item = self.take_item(clause.target)
        skips = [jump for test in clause.ifs for jump in self.jumps_if(test, False)]
        self._clauses(node, first + 1, result)
        self.land(skips)
        self.end_turn(place, position, item)
        entry.number = len(self.code)
        self.emit("discard", node, (state,))
        self.top = state
