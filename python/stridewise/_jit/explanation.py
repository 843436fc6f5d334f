"""Says where each line of a call would run, from a rehearsal of it that has no effects."""

from __future__ import annotations

import ast
import copy
import functools
import operator
import warnings
from collections.abc import Callable
from types import CellType, CodeType, FunctionType, MethodType
from typing import Any, cast

import numpy as np

from .._core.array import ndarray
from .._engine import regions
from .._source.scopes import bound_names
from .._source.statements import first_line
from .instructions import HAS_TUPLE_KEY, IN_PLACE, Instruction
from .reasons import function_name, reason_for
from .translation import DeclinedError, Translation, package_of, translate_own, try_translate


class _Unknown:
    """Stands for a value that only a real call would have."""


_UNKNOWN = _Unknown()
_PLAIN = (int, float, complex, str, slice, range, type, type(None), type(...), np.dtype, np.generic)
#: NumPy's functions that take no part in its dispatch, and that only compute.
_MAKERS = {
    *("array", "asarray", "arange", "empty", "zeros", "ones", "full", "eye", "identity", "tri"),
    *("load", "indices", "ascontiguousarray"),
}
_PURE = {
    isinstance,
    len,
    list,
    tuple,
    type,
    zip,
    enumerate,
    range,
    sorted,
    sum,
    min,
    max,
    abs,
    int,
    float,
}
_OPERATORS = {
    "divide": "truediv", "floor_divide": "floordiv", "remainder": "mod", "power": "pow",
    "subtract": "sub", "multiply": "mul", "left_shift": "lshift", "right_shift": "rshift",
    "bitwise_and": "and", "bitwise_or": "or", "bitwise_xor": "xor", "negative": "neg",
    "positive": "pos", "equal": "eq", "not_equal": "ne", "less": "lt", "less_equal": "le",
    "greater": "gt", "greater_equal": "ge",
}  # fmt: skip


def _is_plain(value: object) -> bool:
    if type(value) in (tuple, list):
        assert isinstance(value, tuple | list)
        return all(map(_is_plain, value))
    is_array = type(value) in (np.ndarray, ndarray) and getattr(value, "dtype").kind != "O"  # noqa: B009
    return is_array or isinstance(value, _PLAIN)


def _without_effects(function: Any) -> Callable[..., Any] | None:
    """A function that is safe to call on copies of its arguments, or one that draws as it would."""
    owner, name = getattr(function, "__self__", None), str(getattr(function, "__name__", ""))
    if isinstance(owner, np.random.Generator | np.random.RandomState) or (
        isinstance(owner, np.ndarray | np.generic | ndarray)
        and _is_plain(owner)
        and name not in ("tofile", "dump")
    ):
        method: Callable[..., Any] = getattr(copy.deepcopy(owner), name)
        return method
    if any(function is each for each in _PURE):
        return cast("Callable[..., Any]", function)
    namesake = getattr(np, name, None) or getattr(np.linalg, name, None)
    only_computes = name in _MAKERS or isinstance(namesake, np.ufunc | type(np.sum))
    is_genuine = function is namesake or (
        package_of(function) == "stridewise"
        and owner is None
        and "random" not in function.__module__
    )
    is_dispatched = type(function) is type(np.sum) and package_of(function) == "numpy"
    return (
        function
        if (is_dispatched or (only_computes and is_genuine)) and not name.startswith("save")
        else None
    )


def _perform(instruction: Instruction, operands: list[Any]) -> object:
    """The result of an instruction that changes nothing, or else the placeholder."""
    opcode, first = instruction.opcode, operands[0]
    if opcode == "attribute":
        is_library = package_of(type(first)) == "numpy" or getattr(
            first, "__name__", ""
        ).startswith(("numpy", "stridewise"))
        return (
            getattr(first, instruction.name or "") if _is_plain(first) or is_library else _UNKNOWN
        )
    if opcode == "call" and _is_plain(operands[1:]) and (function := _without_effects(first)):
        arguments = copy.deepcopy(operands[1:])
        count = len(arguments) - len(instruction.keywords)
        return function(
            *arguments[:count], **dict(zip(instruction.keywords, arguments[count:], strict=True))
        )
    if not _is_plain(operands) and not (
        opcode == "get_item" and package_of(type(first)) == "numpy"
    ):
        return _UNKNOWN
    if opcode == "get_item":
        return first[tuple(operands[1:]) if instruction.flags & HAS_TUPLE_KEY else operands[1]]
    if opcode in ("unary", "binary", "matmul"):
        name = _OPERATORS.get(instruction.name or "", instruction.name or "matmul")
        result = getattr(operator, f"__{name}__")(*operands)
        return first if instruction.flags & IN_PLACE and isinstance(first, np.ndarray) else result
    return {"branch": bool, "negate": operator.not_, "unpack": tuple}.get(
        opcode, lambda _: _UNKNOWN
    )(first)  # type: ignore[operator]


def _inner_function(translation: Translation, node: ast.AST, cells: list[CellType]) -> object:
    """What a plain `def` or `lambda` makes."""
    if not isinstance(node, ast.Lambda | ast.FunctionDef) or getattr(node, "decorator_list", None):
        return _UNKNOWN
    place = getattr(node, "name", "<lambda>"), first_line(node)
    codes = [
        c
        for c in translation.code.co_consts
        if isinstance(c, CodeType) and (c.co_name, c.co_firstlineno) == place
    ]
    if len(codes) != 1:
        return _UNKNOWN
    closure = tuple(cells[translation.program.cells[name]] for name in codes[0].co_freevars)
    defaults = tuple(
        d.value if isinstance(d, ast.Constant) else _UNKNOWN for d in node.args.defaults
    )
    return FunctionType(codes[0], translation.globals, None, defaults, closure)


class Explanation:
    """The machine tells it of each step of a rehearsal."""

    #: For a variable without a value, and a comprehension that is not rehearsed to its end.
    unknown = _UNKNOWN

    def __init__(self, package: str) -> None:
        self.uses_engine = False
        self.has_gaps = False
        self.declined = self.error = ""
        self._package = package
        self._lines: dict[Translation, dict[int, dict[str, None]]] = {}

    def _note(self, translation: Translation, position: int, text: str) -> None:
        lines = self._lines.setdefault(translation, {})
        lines.setdefault(translation.line_of(position), {})[text] = None

    def engine(self, translation: Translation, position: int, detail: None) -> None:
        is_loop = translation.program.instructions[position].opcode == "enter_loop"
        self.uses_engine = self.uses_engine or not is_loop
        self._note(translation, position, "loop in the engine" if is_loop else "engine")

    def fused(self, steps: list[tuple[Translation, int, str]]) -> None:
        if len(steps) < 2:
            return
        home, position, _ = steps[-1]
        line = home.line_of(position)
        for translation, own, _ in steps:
            if (translation, translation.line_of(own)) != (home, line):
                where = "" if translation is home else f" of {home.code.co_name}"
                self._note(translation, own, f"fused into line {line}{where}")
        self._note(home, position, f"fused({', '.join(name for _, _, name in steps)})")

    def python(self, translation: Translation, position: int, operands: list[Any]) -> object:
        program = translation.program
        instruction = program.instructions[position]
        opcode, node = instruction.opcode, instruction.node
        is_known = not any(operand is _UNKNOWN for operand in operands)
        reason = reason_for(instruction, operands, [self._package]) if is_known else ""
        self._note(translation, position, f"Python: {reason}" if reason else "?")
        self.has_gaps = self.has_gaps or not is_known
        if opcode == "statement":
            value = _inner_function(translation, node, operands)
            places = (program.place_of(program.names.mangle(name)) for name in bound_names(node))
            return {place: value for place in places if place is not None}
        if opcode == "expression":
            return _inner_function(translation, node, operands)
        try:
            result = _perform(instruction, operands) if operands and is_known else _UNKNOWN
        except Exception as error:
            self._note(translation, position, f"raises {type(error).__name__}")
            result = _UNKNOWN
        if opcode == "unpack" and not (
            isinstance(result, tuple) and len(result) == instruction.number
        ):
            return (_UNKNOWN,) * instruction.number
        return not instruction.number if opcode == "branch" and result is _UNKNOWN else result

    def describe(self) -> str:
        text = []
        for translation, lines in self._lines.items():
            if len(self._lines) > 1:
                text.append(f"{translation.code.co_name}:")
            for line, notes in sorted(lines.items()):
                shown = [note for note in notes if note not in ("engine", "?")]
                unknown = "depends on a value that only a real call has"
                summary = "; ".join(shown) or ("engine" if "engine" in notes else unknown)
                text.append(f"{'  ' * (len(self._lines) > 1)}line {line}: {summary}")
        return self.declined or "\n".join([*text, self.error]).strip() or "it computes nothing"


def _why_declined(function: Any, package: str) -> str:
    while isinstance(function, MethodType | regions.Jitted):
        function = function.__func__ if isinstance(function, MethodType) else function._function
    function = function if isinstance(function, FunctionType) else type(function).__call__
    if not isinstance(function, FunctionType):
        return "it is not written in Python"
    try:
        translate_own(function, [package])
    except DeclinedError as error:
        return str(error)
    return "its arguments have no data, or do not fit its parameters"


def rehearse(function: Any, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Explanation:
    if type(function) is functools.partial:
        return rehearse(function.func, (*function.args, *args), {**function.keywords, **kwargs})
    package = package_of(function)
    explanation = Explanation(package)
    library = regions.Library(functools.partial(try_translate, [package]))
    with warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.simplefilter("ignore")
        try:
            if not regions.rehearse(library, explanation, function, *args, **kwargs):
                reason = _why_declined(function, package)
                explanation.declined = f"{function_name(function)} runs unchanged: {reason}"
        except IndexError as error:  # A fused gather has met a bad index.
            explanation.error = f"raises IndexError: {error}"
    return explanation
