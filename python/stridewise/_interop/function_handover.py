"""Our functions, given an object that NumPy's of the same name would leave the work to.

The package's modules call each other's functions as they are written. Only the public names stand
for wrappers, which the engine provides: they look at the arguments without a Python frame.
"""

import functools
import inspect
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from .. import _engine
from .._core.foreign import has_array_method, has_own_ufuncs, is_dask_array, is_richer_than_numpy
from .._core.naming import name_module
from .._core.shortcut import make_wrapper, unwrapped
from .._core.ufunc import ufunc
from .numpy_dispatch import overrides, retry, run_in_numpy
from .own_methods import array_argument, has_own_member, is_composed_for
from .ufunc_handover import Answer, in_turn, offer_ufunc

_Function = Callable[..., Any]

#: How many levels of lists hold arrays, for the functions that take several in one argument.
_DEPTHS = {"block": 3} | dict.fromkeys(
    (
        *("choose", "column_stack", "concatenate", "dstack", "histogramdd", "hstack", "lexsort"),
        *("multi_dot", "piecewise", "ravel_multi_index", "select", "stack", "vstack"),
    ),
    1,
)
_UFUNC_FACTS = (
    "identity",
    "nargs",
    "nin",
    "nout",
    "ntypes",
    "resolve_dtypes",
    "signature",
    "types",
)


def _operands(values: Iterable[Any], depth: int) -> Iterator[Any]:
    for value in values:
        if depth and isinstance(value, list | tuple):
            yield from _operands(value, depth - 1)
        else:
            yield value


def _ask(takers: list[Any], ours: _Function, arguments: Any, options: Any) -> Answer:
    for taker in takers:
        result = taker.__array_function__(ours, tuple(map(type, takers)), arguments, options)
        if result is not NotImplemented:
            return (result,)
    return None


def _by_protocol(
    takers: list[Any], theirs: _Function, ours: _Function, arguments: Any, options: Any
) -> Answer:
    """Other libraries know NumPy's functions, and a class that was written for us knows ours."""
    subclasses = [each for each in takers if isinstance(each, _engine.Array)]
    if answer := _ask(subclasses, ours, arguments, options):
        return answer
    try:
        return (theirs(*arguments, **options),)
    except TypeError as error:
        if subclasses or not str(error).startswith("no implementation found"):
            raise
    # They may accept only NumPy's arrays beside their own.
    return _ask(takers, ours, arguments, options) or (run_in_numpy(theirs, arguments, options),)


def _by_member(a: Any, theirs: Any, arguments: Any, options: Any) -> Answer:
    if isinstance(a, _engine.Array):
        return (theirs._implementation(*arguments, **options),)
    try:
        return (run_in_numpy(theirs, arguments, options),)
    except TypeError:
        # A tensor's methods refuse NumPy's keywords, but its elements are all that it means.
        if hasattr(a, "__dlpack__") and not hasattr(a, "__array_ufunc__"):
            return None
        raise


def _offer_function(theirs: _Function, ours: _Function, arguments: Any, options: Any) -> Answer:
    name = theirs.__name__
    given = _operands((*arguments, *options.values()), _DEPTHS.get(name, 0))
    operands = [each for each in given if not is_dask_array(each)]
    takers = in_turn(each for each in operands if overrides(each, "__array_function__"))
    # NumPy's `dstack` of matrices, which cannot have a third axis, reads outside their memory.
    is_richer = any(
        is_richer_than_numpy(type(each)) and not (name == "dstack" and isinstance(each, np.matrix))
        for each in operands
    )
    if is_richer and not any(isinstance(each, _engine.Array) for each in takers):
        return (run_in_numpy(theirs, arguments, options),)
    if takers:
        return _by_protocol(takers, theirs, ours, arguments, options)
    a = array_argument(name, arguments, options)
    if not is_dask_array(a) and (has_own_member(a, name) or is_composed_for(a, name)):
        return _by_member(a, theirs, arguments, options)
    if not any(map(has_own_ufuncs, operands)):
        return None
    # The call is ours, so the ufuncs that it applies must not hand its parts over.
    options = {k: v if k == "out" else _converted(v) for k, v in options.items()}
    return (unwrapped(ours)(*map(_converted, arguments), **options),)


def _converted(value: Any) -> Any:
    is_foreign = has_array_method(value) and has_own_ufuncs(value)
    return _engine.to_array(value, None) if is_foreign else value


def _offer_conversion(theirs: _Function, ours: _Function, arguments: Any, options: Any) -> Answer:
    """A conversion that keeps subclasses keeps NumPy's too, and so a mask."""
    source = arguments[0] if arguments else options.get("a", options.get("object"))
    if is_richer_than_numpy(type(source)) and options.get("subok", theirs is np.asanyarray):
        return (theirs(*arguments, **options),)
    return None


_WRAPPERS: dict[_Function, _Function] = {}


def _wrapped(function: _Function, theirs: Any) -> _Function:
    handler: _Function | None = None
    if isinstance(theirs, np.ufunc):
        handler = offer_ufunc
    elif theirs is np.asanyarray or theirs is np.array:
        handler = functools.partial(_offer_conversion, theirs)
    elif hasattr(theirs, "_implementation"):
        handler = functools.partial(_offer_function, theirs)
    # What NumPy writes in C does not become a method where it is the attribute of a class.
    binds = hasattr(type(theirs), "__get__")
    wrapper = make_wrapper(function, handler, _DEPTHS.get(function.__name__, 0), binds)
    wrapper._retry = functools.partial(retry, theirs)
    if isinstance(theirs, np.ufunc):
        vars(wrapper).update({name: getattr(theirs, name) for name in _UFUNC_FACTS})
    return wrapper  # type: ignore[no-any-return]


def _retry_method(name: str, error: Exception, arguments: Any, options: Any) -> Answer:
    def call(owner: Any, *rest: Any, **keywords: Any) -> Any:
        theirs = getattr(np, owner.__name__) if isinstance(owner, ufunc) else owner
        return getattr(theirs, name)(*rest, **keywords)

    call.__name__ = name
    return retry(call, error, arguments, options)


def retry_methods(cls: type, *names: str) -> None:
    """Has NumPy's methods of these names make the calls that those of our class cannot."""
    for name in names:
        wrapper = make_wrapper(vars(cls)[name], None, 0, True)
        wrapper._retry = functools.partial(_retry_method, name)
        wrapper.__module__, wrapper.__qualname__ = cls.__module__, f"{cls.__name__}.{name}"
        setattr(cls, name, wrapper)


def publish(namespace: dict[str, Any], module: str = "stridewise") -> None:
    """Wraps those functions of a public module that NumPy's module of the same name has too."""
    known = vars(functools.reduce(getattr, module.split(".")[1:], np))
    for name, value in list(namespace.items()):
        is_function = inspect.isfunction(value) or type(value) is _engine.Shortcut
        if not is_function or name.startswith("_") or "._" not in value.__module__:
            continue
        if value not in _WRAPPERS and name in known and value.__module__.startswith("stridewise"):
            theirs = known.get(value.__name__, known[name])
            _WRAPPERS[value] = _wrapped(value, theirs)
        namespace[name] = _WRAPPERS.get(value, value)
    name_module(namespace, module)
