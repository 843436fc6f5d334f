"""Words why Python, and not the engine, does an instruction."""

from __future__ import annotations

import ast
from collections.abc import Iterable, Sequence
from types import FunctionType
from typing import Any

import numpy as np

from .._core.array import ndarray
from .._engine import regions
from .instructions import Instruction
from .substitutes import NAMES
from .translation import DeclinedError, package_of, translate_own

_CONSTRUCTS = {
    ast.JoinedStr: "an f-string",
    ast.Dict: "a dict",
    ast.Set: "a set",
    ast.Lambda: "making a function",
    ast.FunctionDef: "making a function",
    ast.ListComp: "a comprehension with a lambda, a generator or an unusual target in it",
    ast.DictComp: "a dict comprehension",
    ast.SetComp: "a set comprehension",
    ast.GeneratorExp: "a generator expression; a `for` loop would run in the engine",
    ast.Call: "a call with * or **, or of super",
    ast.With: "entering and leaving `with`",
    ast.Try: "entering and leaving `try`",
    ast.For: "this loop, which has a starred target, `:=`, or a jump out of `try` or `with`",
    ast.While: "this loop, which has `:=`, or a jump out of `try` or `with`",
}
_NUMBERS = (bool, int, float, complex, slice, tuple, type(None), type(...))
_BUILTINS = {
    name.rpartition(".")[2] for name in (*NAMES, *(row[0] for row in regions.list_builtins()))
}


def function_name(function: object) -> str:
    return str(getattr(function, "__name__", type(function).__name__))


def _obstacle(value: Any) -> str:
    """What keeps the engine from computing with a value; empty if nothing does."""
    if type(value) is int and not -(2**63) <= value < 2**63:
        return "an integer of more than 64 bits"
    if type(value) in _NUMBERS:
        return ""
    if not isinstance(value, np.ndarray | np.generic | ndarray):
        return f"a {type(value).__name__}, which is no array or number"
    if value.dtype.kind not in "biufc" or value.dtype.itemsize > 16 or value.dtype.char == "g":
        return f"dtype {value.dtype}, which the engine does not have"
    if isinstance(value, np.generic):
        return "a 16-bit float scalar" if value.dtype.char == "e" else ""
    if type(value) not in (np.ndarray, ndarray):
        return f"the subclass {type(value).__name__}; `np.asarray` gives a plain array"
    if not value.dtype.isnative or not value.flags.aligned:
        return "an array that is byte-swapped or unaligned; `astype` gives a plain one"
    return "" if value.ndim else "an array without axes; `a[()]` gives its scalar"


def _call_reason(function: Any, arguments: Sequence[Any], packages: Iterable[str]) -> str:
    name = function_name(function)
    inner = getattr(function, "__func__", function)
    if isinstance(inner, FunctionType) and package_of(inner) not in ("numpy", "stridewise"):
        try:
            translate_own(inner, packages)
        except DeclinedError as error:
            return f"{name} runs unchanged, since {error}"
        return f"the call of {name} is one of its first, too deep, or has lost time in the engine"
    owner = getattr(function, "__self__", None)
    if name not in _BUILTINS or not (
        owner is None
        or isinstance(owner, np.ndarray | ndarray)
        or package_of(function) in ("builtins", "math")
    ):
        return f"the engine has no {name}"
    arrays = [a for a in (owner, *arguments) if isinstance(a, np.ndarray | np.generic | ndarray)]
    return next((f"{name} of {text}" for a in arrays if (text := _obstacle(a))), "") or (
        "a large product goes to NumPy's BLAS"
        if name in ("dot", "matmul")
        else f"{name} with these arguments, or too few elements"
        if name in NAMES
        else f"{name} with these arguments"
    )


def reason_for(instruction: Instruction, operands: Sequence[Any], packages: Iterable[str]) -> str:
    opcode, node = instruction.opcode, instruction.node
    if opcode in ("expression", "statement"):
        return _CONSTRUCTS.get(type(node), f"`{type(node).__name__.lower()}`")
    if opcode == "enter_loop":
        return "most of this loop's work is Python's, so it has the whole loop"
    if opcode in ("check", "load_outer"):
        return f"{getattr(node, 'id', '')} has no value"
    if opcode == "call":
        return _call_reason(operands[0], operands[1:], packages)
    if opcode in ("attribute", "set_attribute"):
        return f"the attribute {instruction.name} of {type(operands[0]).__name__}"
    if obstacle := next(filter(None, map(_obstacle, operands)), ""):
        return obstacle
    if opcode == "get_item" and any(isinstance(item, np.ndarray) for item in operands[1:]):
        return "a gather that may raise, or whose result NumPy does not lay out in C order"
    if opcode == "matmul":
        return "a large product goes to NumPy's BLAS"
    return "a case that may warn or raise, or whose exact result only Python knows"
