"""Reads from a function's bytecode what it takes from outside, and what no plan can stand for."""

from __future__ import annotations

import dis
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple, TypeAlias

#: The attributes that are read from an object, each with its own uses, and the three below.
Uses: TypeAlias = "dict[str, Uses]"
COUNTS = "v += 1"
COUNTS_IN_ITEM = "v[0] += 1"
ITSELF = "any other use"

#: A traced array does not answer these as the real one would.
REFUSED_ATTRIBUTES = {"base", "flags", "setflags", "strides", "__class__", "__dict__"}
_LOADS_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")
_REFUSED = {
    **dict.fromkeys(("STORE_GLOBAL", "DELETE_GLOBAL"), "assigns to a global variable"),
    **dict.fromkeys(("STORE_ATTR", "DELETE_ATTR"), "assigns to an attribute"),
    **dict.fromkeys(("LOAD_BUILD_CLASS", "MATCH_CLASS"), "defines or matches a class"),
    "IMPORT_NAME": "imports a module",
    "SETUP_FINALLY": "has a try statement",
}
#: What follows the load of a counter, without the instructions that only arrange the stack.
_COUNTING = {
    COUNTS: ["constant", "operator", "store"],
    COUNTS_IN_ITEM: ["constant", "operator", "constant", "operator", "STORE_SUBSCR"],
}
_ROLES = {
    **dict.fromkeys(("LOAD_CONST", "LOAD_SMALL_INT"), "constant"),
    **dict.fromkeys(("BINARY_OP", "BINARY_SUBSCR", "INPLACE_ADD"), "operator"),
    **dict.fromkeys(("STORE_GLOBAL", "STORE_DEREF"), "store"),
    **dict.fromkeys(("COPY", "DUP_TOP_TWO", "SWAP", "ROT_THREE"), "stack"),
}
_LONGEST_COUNTING = 9


class UnrepeatableError(Exception):
    """A function does something that a plan would not repeat. The message says what."""


class _Instruction(NamedTuple):
    name: str
    argument: Any
    is_jump_target: bool


def _instructions(code: CodeType) -> Iterator[_Instruction]:
    is_target = False
    for each in dis.get_instructions(code):
        is_target = is_target or each.is_jump_target
        if each.opname != "EXTENDED_ARG":
            yield _Instruction(each.opname, each.argval, is_target)
            is_target = False


def _counting(variable: str, following: list[_Instruction]) -> tuple[str, int] | None:
    """If a variable is loaded only to count in it: that use, and how many instructions it takes."""
    roles, arranges_stack = [], False
    for length, each in enumerate(following, 1):
        role = _ROLES.get(each.name, each.name)
        arranges_stack = arranges_stack or role == "stack"
        roles += [] if role == "stack" else [role]
        if roles == _COUNTING[COUNTS] and each.argument == variable and not arranges_stack:
            return COUNTS, length
        if roles == _COUNTING[COUNTS_IN_ITEM] and arranges_stack:
            return COUNTS_IN_ITEM, length
    return None


class OuterUses:
    """How a function, and those inside it, use global and enclosing variables and `self`."""

    def __init__(self, code: CodeType, is_method: bool = False) -> None:
        self.globals: dict[str, Uses] = {}
        self.enclosing: dict[str, Uses] = {name: {} for name in code.co_freevars}
        self.receiver: Uses = {}
        if is_method and not code.co_argcount:
            raise UnrepeatableError("it is a method without a parameter for its object")
        self._receiver_name = code.co_varnames[0] if is_method else None
        self._read(code)

    def _refusal(self, name: str, argument: Any, previous: str) -> str | None:
        if name in _LOADS_ATTRIBUTE and argument in REFUSED_ATTRIBUTES:
            return f"uses the attribute {argument}"
        if name in ("STORE_DEREF", "DELETE_DEREF") and argument in self.enclosing:
            return f"assigns to {argument}"
        if name == "IS_OP" and previous != "LOAD_CONST":
            return "compares identities"
        if previous == "PUSH_EXC_INFO" and name != "WITH_EXCEPT_START":
            return _REFUSED["SETUP_FINALLY"]
        return _REFUSED.get(name)

    def _loaded(self, name: str, argument: Any) -> Uses | None:
        """The uses of the outer variable that an instruction leaves on top of the stack."""
        if name == "LOAD_GLOBAL":
            return self.globals.setdefault(argument, {})
        if name != "LOAD_DEREF" and "LOAD_FAST" not in name:
            return None
        # Some instructions take two variables.
        *others, last = argument if isinstance(argument, tuple) else (argument,)
        if self._receiver_name in others:
            self.receiver[ITSELF] = {}
        if last == self._receiver_name:
            return self.receiver
        return self.enclosing.get(last) if name == "LOAD_DEREF" else None

    def _read(self, code: CodeType) -> None:
        instructions = list(_instructions(code))
        uses: Uses | None = None
        done = 0
        for i, (name, argument, is_jump_target) in enumerate(instructions):
            if i < done:
                continue
            if reason := self._refusal(name, argument, instructions[i - 1].name):
                raise UnrepeatableError(f"it {reason}")
            if uses is not None and name in _LOADS_ATTRIBUTE and not is_jump_target:
                uses = uses.setdefault(argument, {})
                continue
            if uses is not None:
                uses[ITSELF] = {}
            uses = self._loaded(name, argument)
            following = [] if uses is None else instructions[i + 1 : i + 1 + _LONGEST_COUNTING]
            if uses is not None and (counting := _counting(argument, following)):
                uses[counting[0]], done, uses = {}, i + 1 + counting[1], None
        for constant in code.co_consts:
            if isinstance(constant, CodeType):
                self._read(constant)
