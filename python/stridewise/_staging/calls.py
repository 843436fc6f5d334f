"""Decides what each call of a traced function runs."""

from __future__ import annotations

import functools
import random
import sys
from collections.abc import Callable
from types import BuiltinMethodType, CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import numpy as np

from .. import _engine
from .._core.array import ndarray
from .._core.symbolic import Weak
from .._graph.control import cond, while_loop
from .._meta.draws import note_draw
from .._meta.scope import current
from .._source.ownership import is_installed, is_named
from .._source.reading import NoSourceError, own_code, read
from .._source.rewriting import with_code
from .._source.staging import can_stage, compile_staged
from .._source.statements import SUSPENDS, frame_looker_in, nested_code
from ..exceptions import NoDataError
from .builtins import STAND_INS, as_list
from .context import check_not_advanced, context
from .hazards import check_key, distinct
from .numpy_calls import for_numpys, for_ours
from .operators import holds, pop
from .sequences import Opaque, Run, has_run, has_traced_length

_Function = Callable[..., Any]
#: They only store or show what they are given.
_HARMLESS = (print, repr, id, type, dict, getattr, setattr, hasattr, functools.partial)
_KEEP_A_RUN = ("append", "extend", "copy", "clear")
_TAKE_A_KEY = ("get", "setdefault", "pop", "add", "discard")
_RANDOM = ("numpy.random", "stridewise.random")
_DRAW_NOTHING = (
    "seed",
    "getstate",
    "setstate",
    "get_state",
    "set_state",
    "spawn",
    "generate_state",
)


def _package_of(function: Any) -> str:
    owner = getattr(function, "__self__", None)
    is_method = owner is not None and not isinstance(owner, ModuleType)
    module = None if is_method else getattr(function, "__module__", None)
    return str(module or type(owner if is_method else function).__module__).partition(".")[0]


def _rewrite(function: FunctionType, code: CodeType) -> CodeType | str:
    module = str(function.__globals__.get("__name__"))
    home = module.partition(".")[0]
    is_library = home in ("numpy", "stridewise") or home in sys.stdlib_module_names
    if is_installed(code.co_filename) and (is_library or not is_named(module, context().packages)):
        return ""
    if code.co_flags & SUSPENDS:
        return "it is a generator"
    try:
        definition = read(function)
    except NoSourceError as error:
        return str(error)
    if frame_looker_in(definition.node):
        return "it looks at its own frame"
    context().sources.append((code.co_filename, definition.node))
    if not can_stage(definition.node):
        return "it jumps out of a `finally`"
    staged = compile_staged(definition, code)
    inner = (each for each in nested_code(staged) if not each.co_flags & SUSPENDS)
    context().staged_codes.update(map(id, inner))
    return staged


def _staged_function(function: FunctionType) -> FunctionType | None:
    code, shared = own_code(function), context()
    if id(code) in shared.staged_codes:
        return function
    if id(code) not in shared.rewritten:
        shared.rewritten[id(code)] = code, _rewrite(function, code)
    if isinstance(maker := shared.rewritten[id(code)][1], str):
        return None
    staged: FunctionType = with_code(function, maker, {})(shared.runtime)
    staged.__defaults__, staged.__kwdefaults__ = function.__defaults__, function.__kwdefaults__
    staged.__qualname__ = function.__qualname__
    return staged


def staged(function: Any) -> _Function | None:
    """The user's function, method or callable object, rewritten. None for anything else."""
    if isinstance(function, _engine.regions.Jitted):
        return staged(function.__wrapped__) or function.__wrapped__  # type: ignore[attr-defined]
    if isinstance(function, FunctionType):
        return _staged_function(function)
    if type(function) is functools.partial:
        inner = staged(function.func)
        return inner and functools.partial(inner, *function.args, **function.keywords)
    if isinstance(function, MethodType):
        function, owner = function.__func__, function.__self__
    else:
        function, owner = getattr(type(function), "__call__", None), function  # noqa: B004
    inner = (
        staged(function) if isinstance(function, FunctionType | _engine.regions.Jitted) else None
    )
    return inner and MethodType(inner, owner)


def _draws(function: Any) -> bool:
    owner, name = getattr(function, "__self__", None), getattr(function, "__name__", "")
    is_generator = isinstance(owner, random.Random) or type(owner).__module__.startswith(_RANDOM)
    return is_generator and name not in _DRAW_NOTHING


def _for_others(function: Any, arguments: tuple[Any, ...]) -> tuple[Any, ...]:
    owner = getattr(function, "__self__", None)
    is_container = isinstance(function, BuiltinMethodType) and type(owner) in (list, dict)
    if is_container and has_run(owner) and function.__name__ not in _KEEP_A_RUN:
        if function.__name__ != "pop":
            raise NoDataError(Run.refusal)
        return pop, owner
    if is_container and function.__name__ == "extend" and any(map(has_traced_length, arguments)):
        return (lambda items: function(as_list(items)),)
    if isinstance(owner, dict | set) and arguments and function.__name__ in _TAKE_A_KEY:
        check_key(arguments[0], owner)
    if (function is set or function is frozenset) and not holds(Opaque, arguments):
        return (lambda *given: distinct(function(*given)),)
    is_harmless = is_container or any(function is each for each in _HARMLESS)
    is_record = isinstance(function, type) and hasattr(function, "_fields")
    if not is_harmless and not is_record and holds(Opaque, arguments):
        raise NoDataError(_first_opaque(arguments).refusal)
    return (function,)


def _first_opaque(given: Any) -> Any:
    while not isinstance(given, Opaque):
        given = next(each for each in given if holds(Opaque, each))
    return given


def _lent(given: Any) -> Any:
    """Libraries such as OpenCV take only NumPy's arrays, which the user thinks that these are."""
    return np.asarray(given) if type(given) is ndarray else given


def prepare(function: Any, /, *arguments: Any, **options: Any) -> Callable[[], Any]:
    """The call, ready to be made."""
    if not current().is_tracing or not callable(function):
        return (
            functools.partial(function, *arguments, **options) if callable(function) else function
        )
    given, package = (*arguments, *options.values()), _package_of(function)
    check_not_advanced(*given, getattr(function, "__self__", None))
    if _draws(function):
        note_draw()
    if function is cond or function is while_loop or function is map:
        arguments = tuple((callable(each) and staged(each)) or each for each in arguments)
    first: tuple[Any, ...]
    if package in ("builtins", "math") and (entry := STAND_INS.get(function)) and entry[0](given):
        first = (entry[1],)
    elif function is np.isscalar and len(given) == 1 and isinstance(given[0], Weak):
        first = (lambda *_, **__: True,)
    elif ours := staged(function):
        first = (ours,)
    elif package in ("stridewise", "numpy"):
        first = (for_ours if package == "stridewise" else for_numpys)(function, given)
    else:
        first = _for_others(function, given)
        if isinstance(function, BuiltinMethodType) and package not in sys.stdlib_module_names:
            arguments = tuple(map(_lent, arguments))
    return functools.partial(first[0], *first[1:], *arguments, **options)
