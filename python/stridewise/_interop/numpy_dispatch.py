"""NumPy's own functions, called with our arrays: `__array_ufunc__` and `__array_function__`.

The engine runs what Stridewise has. For the rest, NumPy runs on views of the same memory.
"""

import functools
import inspect
import operator
import sys
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.creation import empty_like
from .._core.dtypes import ALL, UnsupportedDTypeError, as_dtype
from .._core.foreign import from_numpy, is_numpy_scalar, is_richer_than_numpy, needs_numpys_arrays
from .._core.scalar_base import ScalarType
from .._core.scalars import generic
from .._core.shortcut import unwrapped, with_shortcut
from .._core.symbolic import Symbolic
from ..exceptions import NoDataError
from .own_methods import array_argument, has_own_member
from .ufunc_callers import is_pandas, wants_array

_Function = Callable[..., Any]

#: The arguments, and the lists within them that a failed call is searched through.
_MAX_DEPTH = 5
_LEAVES = frozenset((bool, int, float, complex, str, bytes, type(None)))
#: A second call would find an iterator used up, or double the effects of the caller's function.
#: So these turn to NumPy by themselves, before they begin.
_NOT_REPEATABLE = frozenset(("apply_along_axis", "fromfunction", "fromiter"))


@functools.lru_cache(maxsize=1024)
def _counterpart(function: _Function) -> Any:
    """What has the name here that `function` has in NumPy, or None. It hands nothing back."""
    # SciPy has ufuncs of NumPy's names too, and before NumPy 2.2 a ufunc knows no module.
    module = "numpy" if isinstance(function, np.ufunc) else function.__module__
    package, *submodules = module.split(".")
    theirs: Any = np
    ours: Any = sys.modules["stridewise"]
    for name in (*submodules, function.__name__):
        theirs, ours = getattr(theirs, name, None), getattr(ours, name, None)
    if hasattr(ours, "_borrowed") or (ours is function and package == "numpy"):
        return None
    # A subclass passes on our own function, which it has been offered.
    return unwrapped(ours) if theirs is function or package == "stridewise" else None


def overrides(operand: Any, protocol: str) -> bool:
    """Whether its class has a method of this name that is neither NumPy's nor ours."""
    base = ndarray if isinstance(operand, _engine.Array) else np.ndarray
    usual = getattr(base, protocol)
    return getattr(type(operand), protocol, usual) is not usual


def lent(a: Any) -> Any:
    """One of our arrays or scalars as NumPy's, on the same memory."""
    view = a.__array__()
    return view[()] if isinstance(a, generic) else view


def as_ours(value: Any) -> Any:
    """One of NumPy's own arrays or scalars as ours, if we have its dtype. Anything else stays."""
    if type(value) is not np.ndarray and not is_numpy_scalar(value):
        return value
    try:
        as_dtype(value.dtype)
    except UnsupportedDTypeError:
        return value
    result = from_numpy(np.asarray(value))
    return result[()] if isinstance(value, np.generic) else result


def _map_nested(convert: _Function, value: Any) -> Any:
    """A container in which nothing changes stays the same object, as it may be an element."""
    is_named = isinstance(value, tuple) and hasattr(value, "_make")
    if type(value) not in (dict, list, tuple) and not is_named:
        return convert(value)
    items = value.values() if type(value) is dict else value
    if _LEAVES.issuperset(map(type, items)):
        return value
    mapped = [_map_nested(convert, item) for item in items]
    if all(map(operator.is_, mapped, items)):
        return value
    if type(value) is dict:
        return dict(zip(value, mapped, strict=True))
    return value._make(mapped) if is_named else type(value)(mapped)


def run_in_numpy(function: _Function, arguments: Any, options: Any) -> Any:
    """Call it on NumPy views of our arrays, and give back our arrays where we have the dtype."""
    given: dict[int, Any] = {}
    outs = options.get("out")
    written = outs if isinstance(outs, tuple) else (outs,)

    def lend(value: Any) -> Any:
        if type(value) is ScalarType:
            return getattr(np, value.__name__, value)
        if isinstance(value, Symbolic):
            name = getattr(function, "__name__", function)
            raise NoDataError(
                f"NumPy computes this call of {name}(), which needs data, "
                "and a meta or traced value has none"
            )
        if not isinstance(value, ndarray):
            return value
        view = lent(value)
        given[id(view)] = value
        return view

    def take_back(value: Any) -> Any:
        if any(value is out for out in written):
            return value
        if type(value) is np.ndarray and id(value) in given:
            return given[id(value)]
        return as_ours(value)

    arguments, options = _map_nested(lend, (arguments, options))
    return _map_nested(take_back, function(*arguments, **options))


def as_any_array(given: Any) -> Any:
    """Our array, or NumPy's for what the engine has no dtype for."""
    try:
        return asarray(given)
    except (UnsupportedDTypeError, OverflowError):
        return run_in_numpy(np.asanyarray, (given,), {})


def _holds(test: Callable[[Any], bool], value: Any, depth: int = _MAX_DEPTH) -> bool:
    if type(value) not in (list, tuple):
        return test(value)
    # The depth and the set end the search in a list that holds itself, or repeats another.
    items = {id(item): item for item in value}.values() if depth else ()
    return any(_holds(test, item, depth - 1) for item in items)


def _has_foreign_dtype(value: Any) -> bool:
    return isinstance(value, np.ndarray | np.generic) and value.dtype not in ALL


def _is_for_a_keyword(error: Exception, options: Any) -> bool:
    return any(f"unexpected keyword argument {name!r}" in str(error) for name in options)


def is_left_to_numpy(theirs: _Function, error: Exception, arguments: Any, options: Any) -> bool:
    """Whether a call of ours failed for a dtype or a keyword that only NumPy may have."""
    # NumPy's `save` would spoil the earlier file, and its `trace` takes no function.
    if theirs.__name__.startswith("save") or (
        theirs.__name__ == "trace" and any(map(callable, arguments[:1]))
    ):
        return False
    if theirs.__name__ in _NOT_REPEATABLE:
        return theirs is np.fromiter and _is_for_a_keyword(error, options.keys() & {"like"})
    if isinstance(error, UnsupportedDTypeError):
        return True
    given = (*arguments, *options.values())
    if _holds(lambda each: isinstance(each, Symbolic), given):
        return False
    if _holds(_has_foreign_dtype, given):  # Another argument may have been refused before it.
        return True
    if isinstance(error, OverflowError):  # NumPy holds such integers as objects.
        return _holds(lambda each: type(each) is int and not -(2**63) <= each < 2**64, given)
    return _is_for_a_keyword(error, options)


def retry(theirs: _Function, error: Exception, arguments: Any, options: Any) -> tuple[Any] | None:
    """The `_retry` of a public function, which the engine calls after an error: see foreign.hpp."""
    if not is_left_to_numpy(theirs, error, arguments, options):
        return None
    try:
        return (run_in_numpy(theirs, arguments, options),)
    except OverflowError:
        if isinstance(error, OverflowError):
            return None  # Our error names the number.
        raise


def _is_swapped(value: Any) -> bool:
    """The engine would get a copy of such an array, and so could not write to it."""
    if isinstance(value, tuple):
        return any(map(_is_swapped, value))
    return isinstance(value, np.ndarray) and not value.dtype.isnative


def _without_placeholders(function: _Function, arguments: Any, options: Any) -> tuple[Any, Any]:
    """NumPy's functions pass on a placeholder for an argument that they have not been given."""
    placeholder = np._NoValue
    if not any(each is placeholder for each in (*arguments, *options.values())):
        return arguments, options
    bound = inspect.signature(function).bind_partial(*arguments)
    for name in [name for name, value in bound.arguments.items() if value is placeholder]:
        del bound.arguments[name]
    return bound.args, bound.kwargs | {k: v for k, v in options.items() if v is not placeholder}


def _run(ours: _Function | None, theirs: _Function, arguments: Any, options: Any) -> Any:
    if ours is not None and not _is_swapped((*arguments, *options.values())):
        try:
            return ours(*arguments, **options)
        except (TypeError, ValueError, OverflowError) as error:
            # By this refusal Dask learns to use a dict, and so keeps our chunks.
            is_probe = ours is empty_like and np.dtype(options.get("dtype")).names
            if is_probe or not is_left_to_numpy(theirs, error, arguments, options):
                raise
    return run_in_numpy(theirs, arguments, options)


@with_shortcut
def array_ufunc(
    self: Any, ufunc: np.ufunc, method: str, /, *inputs: Any, out: Any = None, **options: Any
) -> Any:
    """Runs NumPy's ufuncs and operators on the engine.

    >>> import numpy as np
    >>> type(np.arange(2) + sw.arange(2))
    <class 'stridewise.ndarray'>
    """
    if out is not None:
        options["out"] = out
    ours = None if "signature" in options else getattr(_counterpart(ufunc), method, None)
    for operand in (*inputs, *options.get("out", ()), options.get("where")):
        if type(operand) is ndarray:
            continue
        if needs_numpys_arrays(operand):
            ours = None
        elif overrides(operand, "__array_ufunc__"):
            return NotImplemented
    result = _run(ours, getattr(ufunc, method), inputs, options)
    if type(result) is ndarray and type(self) is ndarray:
        return result
    caller = sys._getframe().f_back
    if caller is None or "out" in options:
        return result
    if type(result) is ndarray:
        return lent(result) if isinstance(self, np.generic) and is_pandas(caller) else result
    if wants_array(caller):
        return _map_nested(lambda a: a[...] if isinstance(a, generic) else a, result)
    return result


@with_shortcut
def array_function(
    self: Any, function: _Function, types: Collection[type], arguments: Any, options: Any, /
) -> Any:
    """Runs NumPy's functions on the engine.

    >>> import numpy as np
    >>> type(np.concatenate([sw.ones(1), np.ones(1)]))
    <class 'stridewise.ndarray'>
    """
    ours = _counterpart(function)
    for cls in types:
        if issubclass(cls, _engine.Array):
            continue
        if getattr(cls, "__array_function__", None) is not np.ndarray.__array_function__:
            return NotImplemented
        if is_richer_than_numpy(cls):
            ours = None
    # Dispatching once more would never end for an array inside a container that we do not open.
    theirs = unwrapped(function)
    if ours is None:
        return run_in_numpy(theirs, arguments, options)
    a = array_argument(function.__name__, arguments, options)
    is_subclass = type(a) is not ndarray and isinstance(a, ndarray)
    if is_subclass and has_own_member(a, function.__name__):
        return unwrapped(getattr(np, function.__name__))(*arguments, **options)
    return _run(ours, theirs, *_without_placeholders(ours, arguments, options))
