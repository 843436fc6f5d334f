"""Turns expressions into instructions, in Python's order of evaluation."""

from __future__ import annotations

import ast
import re
import sys
from collections.abc import Sequence
from typing import Any

from .instructions import (
    FIRST_TEMPORARY,
    HAS_TUPLE_KEY,
    IN_UPDATE,
    IS_ARGUMENT,
    IS_FREE,
    IS_ITERATED,
    KEEPS,
    Instruction,
    Program,
)

OPERATIONS: dict[type, str] = {
    ast.Add: "add",
    ast.Sub: "subtract",
    ast.Mult: "multiply",
    ast.Div: "divide",
    ast.FloorDiv: "floor_divide",
    ast.Mod: "remainder",
    ast.Pow: "power",
    ast.LShift: "left_shift",
    ast.RShift: "right_shift",
    ast.BitAnd: "bitwise_and",
    ast.BitOr: "bitwise_or",
    ast.BitXor: "bitwise_xor",
    ast.USub: "negative",
    ast.UAdd: "positive",
    ast.Invert: "invert",
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
}
_ITERATOR_MAKERS = ("enumerate", "zip", "reversed")
_WORD = re.compile(r"\w+")
_VARIABLE: Any = object()


def _literal(node: ast.expr | None) -> Any:
    """The value of a constant, a negative number, or a slice or tuple of such; else `_VARIABLE`."""
    if node is None:
        return None
    if isinstance(node, ast.Constant):
        return node.value
    if isinstance(node, ast.UnaryOp):
        value: Any = _literal(node.operand) if isinstance(node.op, ast.USub) else None
        return -value if type(value) in (int, float) else _VARIABLE
    if isinstance(node, ast.Slice):
        bounds = _literal(node.lower), _literal(node.upper), _literal(node.step)
        return _VARIABLE if _VARIABLE in bounds else slice(*bounds)
    if isinstance(node, ast.Tuple) and not any(isinstance(e, ast.Tuple) for e in node.elts):
        items = tuple(map(_literal, node.elts))
        return _VARIABLE if any(item is _VARIABLE for item in items) else items
    return _VARIABLE


def has_star(nodes: Sequence[ast.expr]) -> bool:
    return any(isinstance(node, ast.Starred) for node in nodes)


class Expressions:
    """Each method returns the register of a value: `into` if that is given and it is computed.

    Temporaries are a stack. An instruction takes its operands off it, and puts its result on it.
    """

    def __init__(self, program: Program) -> None:
        self.program = program
        self.code = program.instructions
        self.mangle = program.names.mangle
        self.top = FIRST_TEMPORARY
        #: The register of each variable that is in scope here.
        self.registers = program.registers
        self.comprehensions: tuple[ast.ListComp, ...] = ()
        #: The variables that surely have a value here.
        self.bound = set(program.names.parameters)
        self.seen_by_python: set[str] = set()
        self.is_in_update = False
        self._constants: dict[str, int] = {}

    def emit(self, opcode: str, node: ast.AST, *fields: Any, **named: Any) -> Instruction:
        instruction = Instruction(opcode, node, *fields, **named)
        instruction.comprehensions = self.comprehensions
        self.code.append(instruction)
        return instruction

    def emit_with_inner_variables(
        self, opcode: str, node: ast.expr, operands: Sequence[int], *fields: Any, **named: Any
    ) -> Instruction:
        """For code that Python may run. Its frame lacks the variables of comprehensions."""
        mentioned = {self.mangle(each.id) for each in ast.walk(node) if isinstance(each, ast.Name)}
        inner = {
            name: self.registers[name]
            for name in sorted(mentioned & self.bound)
            if self.registers.get(name) != self.program.registers.get(name)
        }
        instruction = self.emit(opcode, node, (*operands, *inner.values()), *fields, **named)
        instruction.keywords = list(inner)
        return instruction

    def land(self, jumps: Sequence[Instruction]) -> None:
        for jump in jumps:
            jump.target = len(self.code)

    def temporary(self, count: int = 1) -> int:
        self.top += count
        self.program.temporary_count = max(self.program.temporary_count, self.top - FIRST_TEMPORARY)
        return self.top - count

    def result(self, top: int, into: int | None) -> int:
        self.top = top
        return self.temporary() if into is None else into

    def constant(self, value: object) -> int:
        key = hex(value) if type(value) is int else repr(value)
        if key not in self._constants:
            self._constants[key] = ~len(self.program.constants)
            self.program.constants.append(value)
            if isinstance(value, str):  # As in pandas' `query("x > @limit")`.
                self.seen_by_python.update(_WORD.findall(value))
        return self._constants[key]

    def show_to_python(self, node: ast.AST) -> None:
        for each in ast.walk(node):
            if isinstance(each, ast.Name):
                self.seen_by_python.add(self.mangle(each.id))
            elif isinstance(each, ast.Constant) and isinstance(each.value, str):
                self.seen_by_python.update(_WORD.findall(each.value))

    def compute(self, node: ast.expr, into: int | None) -> int | None:
        """None if there are no instructions for it."""
        method = _METHODS.get(type(node))
        register: int | None = method(self, node, into) if method else None
        return register

    def value(self, node: ast.expr, into: int | None = None) -> int:
        register = self.compute(node, into)
        if register is None:
            self.show_to_python(node)
            register = self.result(self.top, into)
            self.emit_with_inner_variables("expression", node, (), register)
        return register

    def put(self, node: ast.expr, into: int) -> None:
        top = self.top
        if (register := self.value(node, into)) != into:
            self.emit("move", node, (register,), into)
        self.top = top

    def operation(
        self,
        opcode: str,
        node: ast.AST,
        operands: Sequence[ast.expr],
        into: int | None,
        name: str | None = None,
    ) -> int:
        top = self.top
        registers = [self.value(operand) for operand in operands]
        result = self.result(top, into)
        self.emit(opcode, node, registers, result, name)
        return result

    def jumps_if(self, node: ast.expr, truth: bool) -> list[Instruction]:
        """The branches that are taken if a condition has this truth."""
        if isinstance(node, ast.UnaryOp) and isinstance(node.op, ast.Not):
            return self.jumps_if(node.operand, not truth)
        if isinstance(node, ast.BoolOp):
            decides = isinstance(node.op, ast.Or)
            early = [jump for each in node.values[:-1] for jump in self.jumps_if(each, decides)]
            last = self.jumps_if(node.values[-1], truth)
            if decides == truth:
                return early + last
            self.land(early)
            return last
        top = self.top
        if isinstance(node, ast.Compare) and len(node.ops) > 1:
            failures = self._compare_in_turn(node, self.temporary(), keeps=0)
            jump = self.emit("branch", node, (top,), number=truth)
            self.top = top
            if not truth:
                return [*failures, jump]
            self.land(failures)
            return [jump]
        register = self.value(node)
        self.top = top
        return [self.emit("branch", node, (register,), number=truth)]

    def key(self, node: ast.expr) -> tuple[list[int], int]:
        """The registers of a key's items, and the flags that go with them."""
        if isinstance(node, ast.Tuple) and node.elts and not has_star(node.elts):
            return [self.value(item) for item in node.elts], HAS_TUPLE_KEY
        return [self.value(node)], 0

    def _constant(self, node: ast.Constant, into: int | None) -> int:
        return self.constant(node.value)

    def _name(self, node: ast.Name, into: int | None) -> int | None:
        name = self.mangle(node.id)
        register = self.registers.get(name)
        # Before Python 3.12, a comprehension is a function of its own.
        flags = IS_FREE if self.comprehensions and sys.version_info < (3, 12) else 0
        if register is not None:
            if name not in self.bound or name in self.program.names.unbound:
                self.emit("check", node, (register,), None, name, flags)
            return register
        if name == "__debug__":
            return None
        register = self.result(self.top, into)
        self.emit("load_outer", node, (), register, name, flags, self.program.cells.get(name, -1))
        return register

    def _binary(self, node: ast.BinOp, into: int | None) -> int:
        name = OPERATIONS.get(type(node.op))
        return self.operation(
            "binary" if name else "matmul", node, (node.left, node.right), into, name
        )

    def _unary(self, node: ast.UnaryOp, into: int | None) -> int:
        if (value := _literal(node)) is not _VARIABLE:
            return self.constant(value)
        name = OPERATIONS.get(type(node.op))
        return self.operation("unary" if name else "negate", node, (node.operand,), into, name)

    def _comparison(
        self, node: ast.Compare, operator: ast.cmpop, operands: Sequence[int], into: int
    ) -> None:
        if name := OPERATIONS.get(type(operator)):
            self.emit("binary", node, operands, into, name)
            return
        opcode = "identical" if isinstance(operator, ast.Is | ast.IsNot) else "contains"
        self.emit(opcode, node, operands, into)
        if isinstance(operator, ast.IsNot | ast.NotIn):
            self.emit("negate", node, (into,), into)

    def _compare_in_turn(self, node: ast.Compare, into: int, keeps: int) -> list[Instruction]:
        """Puts each link of `a < b < c` in a register, and returns the jumps of those that fail."""
        left, right, middle = (self.temporary() for _ in range(3))
        self.put(node.left, left)
        failures = []
        for operator, operand in zip(node.ops[:-1], node.comparators, strict=False):
            self.put(operand, middle)
            self.emit("move", node, (middle,), right, flags=KEEPS)
            self._comparison(node, operator, (left, right), into)
            failures.append(self.emit("branch", node, (into,), flags=keeps, number=False))
            self.emit("move", node, (middle,), left)
        self.put(node.comparators[-1], right)
        self._comparison(node, node.ops[-1], (left, right), into)
        return failures

    def _compare(self, node: ast.Compare, into: int | None) -> int:
        top = self.top
        if len(node.ops) > 1:
            self.land(self._compare_in_turn(node, self.temporary(), KEEPS))
            return self.result(top, None)
        operands = self.value(node.left), self.value(node.comparators[0])
        result = self.result(top, into)
        self._comparison(node, node.ops[0], operands, result)
        return result

    def _either(self, node: ast.BoolOp, into: int | None) -> int:
        result, jumps = self.temporary(), []
        for operand in node.values[:-1]:
            self.put(operand, result)
            decides = isinstance(node.op, ast.Or)
            jumps.append(self.emit("branch", node, (result,), flags=KEEPS, number=decides))
        self.put(node.values[-1], result)
        self.land(jumps)
        return result

    def _choice(self, node: ast.IfExp, into: int | None) -> int:
        otherwise = self.jumps_if(node.test, False)
        result = self.result(self.top, into)
        self.put(node.body, result)
        done = self.emit("jump", node)
        self.land(otherwise)
        self.put(node.orelse, result)
        self.land([done])
        return result

    def _attribute(self, node: ast.Attribute, into: int | None) -> int:
        return self.operation("attribute", node, (node.value,), into, self.mangle(node.attr))

    def _subscript(self, node: ast.Subscript, into: int | None) -> int:
        top = self.top
        base = self.value(node.value)
        key, flags = self.key(node.slice)
        result = self.result(top, into)
        self.emit(
            "get_item", node, (base, *key), result, flags=flags | IN_UPDATE * self.is_in_update
        )
        return result

    def _slice(self, node: ast.Slice, into: int | None) -> int:
        if (value := _literal(node)) is not _VARIABLE:
            return self.constant(value)
        bounds = [each or ast.Constant(None) for each in (node.lower, node.upper, node.step)]
        return self.operation("make_slice", node, bounds, into)

    def _sequence(self, node: ast.Tuple | ast.List, into: int | None) -> int | None:
        if (value := _literal(node)) is not _VARIABLE:
            return self.constant(value)
        opcode = "make_tuple" if isinstance(node, ast.Tuple) else "make_list"
        return None if has_star(node.elts) else self.operation(opcode, node, node.elts, into)

    def _first_argument(self, node: ast.expr) -> int:
        """As `value`. A list that only a call sees, as in `np.array([x, y])`, may never be made."""
        if not isinstance(node, ast.List) or has_star(node.elts):
            return self.value(node)
        top = self.top
        items = list(map(self._first_argument, node.elts))
        self.emit("make_list", node, items, result := self.result(top, None), flags=IS_ARGUMENT)
        return result

    def iterable(self, node: ast.expr) -> int:
        """As `value`, for what only a `for` loop sees."""
        register = self.call(node, None, IS_ITERATED) if isinstance(node, ast.Call) else None
        return self.value(node) if register is None else register

    def call(self, node: ast.Call, into: int | None, flags: int = 0) -> int | None:
        function = getattr(node.func, "id", None)
        keywords = [keyword.arg for keyword in node.keywords if keyword.arg]
        # `super()` looks into its caller's frame.
        if has_star(node.args) or len(keywords) < len(node.keywords) or function == "super":
            return None
        top = self.top
        operands = [self.value(node.func)]
        if flags and function in _ITERATOR_MAKERS:
            operands += map(self.iterable, node.args)
        elif node.args:
            operands += [self._first_argument(node.args[0]), *map(self.value, node.args[1:])]
        operands += [self.value(keyword.value) for keyword in node.keywords]
        result = self.result(top, into)
        self.emit("call", node, operands, result, flags=flags).keywords = keywords
        return result


_METHODS: dict[type, Any] = {
    ast.Constant: Expressions._constant,
    ast.Name: Expressions._name,
    ast.BinOp: Expressions._binary,
    ast.UnaryOp: Expressions._unary,
    ast.Compare: Expressions._compare,
    ast.BoolOp: Expressions._either,
    ast.IfExp: Expressions._choice,
    ast.Attribute: Expressions._attribute,
    ast.Subscript: Expressions._subscript,
    ast.Slice: Expressions._slice,
    ast.Tuple: Expressions._sequence,
    ast.List: Expressions._sequence,
    ast.Call: Expressions.call,
}
