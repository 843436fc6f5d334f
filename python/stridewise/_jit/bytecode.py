"""Reads from a function's bytecode what it takes from outside, and what no plan can stand for."""

from __future__ import annotations

import dis
import sys
from collections.abc import Iterator
from types import CodeType
from typing import Any, NamedTuple, TypeAlias

#: The attributes that are read from an object, each with its own uses, and the three below.
Uses: TypeAlias = "dict[str, Uses]"
COUNTS = "v += 1"
COUNTS_IN_ITEM = "v[0] += 1"
ITSELF = "any other use"

#: Each release changes the bytecode, and an instruction that is misread would give a stale result.
NEWEST_PYTHON = (3, 14)
#: A traced array does not answer these as the real one would.
REFUSED_ATTRIBUTES = {"base", "flags", "setflags", "strides", "__class__", "__dict__"}
_LOADS_ATTRIBUTE = ("LOAD_ATTR", "LOAD_METHOD")
_LOADS_CONSTANT = ("LOAD_CONST", "LOAD_COMMON_CONSTANT")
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


def _refusal(this: _Instruction, previous: str, visible: dict[str, Uses]) -> str | None:
    name, argument, is_jump_target = this
    if name in _LOADS_ATTRIBUTE and argument in REFUSED_ATTRIBUTES:
        return f"uses the attribute {argument}"
    if name in ("STORE_DEREF", "DELETE_DEREF") and argument in visible:
        return f"assigns to {argument}"
    if name == "IS_OP" and (is_jump_target or previous not in _LOADS_CONSTANT):
        return "compares identities"
    if previous == "PUSH_EXC_INFO" and name != "WITH_EXCEPT_START":
        return _REFUSED["SETUP_FINALLY"]
    return _REFUSED.get(name)


class OuterUses:
    """How a function, and those inside it, use global and enclosing variables and `self`."""

    def __init__(self, code: CodeType, is_method: bool = False) -> None:
        if sys.version_info[:2] > NEWEST_PYTHON:
            raise UnrepeatableError("this version of Python is newer than jit can read")
        self.globals: dict[str, Uses] = {}
        self.enclosing: dict[str, Uses] = {name: {} for name in code.co_freevars}
        self.receiver: Uses = {}
        if is_method and not code.co_argcount:
            raise UnrepeatableError("it is a method without a parameter for its object")
        receiver = {code.co_varnames[0]: self.receiver} if is_method else {}
        self._read(code, self.enclosing | receiver)

    def _loaded(
        self, name: str, argument: Any, code: CodeType, visible: dict[str, Uses]
    ) -> Uses | None:
        """The uses of the outer variable that an instruction leaves on top of the stack."""
        if name == "LOAD_GLOBAL":
            return self.globals.setdefault(argument, {})
        if name == "LOAD_DEREF":
            return visible.get(argument)
        if "LOAD_FAST" not in name:
            return None
        # From 3.13 on, these may take two variables, and also hand cells to inner functions.
        *others, last = (
            None if each in code.co_cellvars + code.co_freevars else visible.get(each)
            for each in (argument if isinstance(argument, tuple) else (argument,))
        )
        for uses in others:
            if uses is not None:
                uses[ITSELF] = {}
        return last

    def _read(self, code: CodeType, visible: dict[str, Uses]) -> None:
        """`visible` holds the enclosing variables and the `self` that `code` can name."""
        instructions = list(_instructions(code))
        uses: Uses | None = None
        done = 0
        for i, (name, argument, is_jump_target) in enumerate(instructions):
            if i < done:
                continue
            if reason := _refusal(instructions[i], instructions[i - 1].name, visible):
                raise UnrepeatableError(f"it {reason}")
            if uses is not None and name in _LOADS_ATTRIBUTE and not is_jump_target:
                uses = uses.setdefault(argument, {})
                continue
            if uses is not None:
                uses[ITSELF] = {}
            uses = self._loaded(name, argument, code, visible)
            following = [] if uses is None else instructions[i + 1 : i + 1 + _LONGEST_COUNTING]
            if uses is not None and (counting := _counting(argument, following)):
                uses[counting[0]], done, uses = {}, i + 1 + counting[1], None
        for inner in code.co_consts:
            if isinstance(inner, CodeType):
                self._read(inner, {n: visible[n] for n in inner.co_freevars if n in visible})
