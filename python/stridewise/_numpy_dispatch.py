"""NumPy's own functions, called with our arrays: `__array_ufunc__` and `__array_function__`.

The engine runs what Stridewise has. For the rest, NumPy runs on views of the same memory.
"""

import functools
from collections.abc import Callable, Collection
from typing import Any

import numpy as np

import stridewise as sw

from . import _engine
from ._dtypes import UnsupportedDTypeError, as_dtype
from ._numpy_interop import from_numpy, has_own_ufuncs, is_numpy_scalar, is_richer_than_numpy

_Function = Callable[..., Any]


@functools.lru_cache(maxsize=1024)
def _counterpart(function: _Function) -> Any:
    """What has the name here that `function` has in NumPy, or None."""
    # SciPy has ufuncs of NumPy's names too, and before NumPy 2.2 a ufunc knows no module.
    module = "numpy" if isinstance(function, np.ufunc) else function.__module__
    theirs: Any = np
    ours: Any = sw
    for name in (*module.split(".")[1:], function.__name__):
        theirs, ours = getattr(theirs, name, None), getattr(ours, name, None)
    return ours if theirs is function else None


def _map_nested(convert: _Function, value: Any) -> Any:
    if isinstance(value, dict):
        return {name: _map_nested(convert, item) for name, item in value.items()}
    if type(value) in (list, tuple):
        return type(value)(_map_nested(convert, item) for item in value)
    if isinstance(value, tuple) and hasattr(value, "_make"):
        return value._make(_map_nested(convert, item) for item in value)
    return convert(value)


def _run_in_numpy(function: _Function, arguments: Any, options: Any) -> Any:
    """Call it on NumPy views of our arrays, and give back our arrays where we have the dtype."""
    given: dict[int, Any] = {}
    outs = options.get("out")

    def lend(value: Any) -> Any:
        if not isinstance(value, sw.ndarray):
            return value
        view = value.__array__()
        given[id(view)] = value
        return view[()] if isinstance(value, sw.generic) else view

    def take_back(value: Any) -> Any:
        if type(value) is not np.ndarray and not is_numpy_scalar(value):
            return value
        if any(value is out for out in (outs if isinstance(outs, tuple) else (outs,))):
            return value
        if value.ndim and id(value) in given:
            return given[id(value)]
        try:
            as_dtype(value.dtype)
        except UnsupportedDTypeError:
            return value
        result = from_numpy(np.asarray(value))
        return result[()] if isinstance(value, np.generic) else result

    arguments, options = _map_nested(lend, (arguments, options))
    return _map_nested(take_back, function(*arguments, **options))


def _is_swapped(value: Any) -> bool:
    """The engine would get a copy of such an array, and so could not write to it."""
    if isinstance(value, tuple):
        return any(map(_is_swapped, value))
    return isinstance(value, np.ndarray) and not value.dtype.isnative


def _run(ours: _Function | None, theirs: _Function, arguments: Any, options: Any) -> Any:
    if ours is not None and not _is_swapped((*arguments, *options.values())):
        try:
            return ours(*arguments, **options)
        except UnsupportedDTypeError:
            # By this refusal Dask learns to use a dict, and so keeps our chunks.
            if ours is sw.empty_like and np.dtype(options.get("dtype")).names:
                raise
    return _run_in_numpy(theirs, arguments, options)


def array_ufunc(self: Any, ufunc: np.ufunc, method: str, /, *inputs: Any, **options: Any) -> Any:
    """Runs NumPy's ufuncs and operators on the engine.

    >>> import numpy as np
    >>> type(np.arange(2) + sw.arange(2))
    <class 'stridewise.ndarray'>
    """
    ours = None if "signature" in options else getattr(_counterpart(ufunc), method, None)
    for operand in (*inputs, *options.get("out", ()), options.get("where")):
        if isinstance(operand, _engine.Array):
            continue
        # pandas gives way to every array that it does not know, so somebody has to go first.
        if is_richer_than_numpy(type(operand)) or hasattr(operand, "__pandas_priority__"):
            ours = None
        elif has_own_ufuncs(operand):
            return NotImplemented
    return _run(ours, getattr(ufunc, method), inputs, options)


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
    return _run(ours, getattr(function, "_implementation", function), arguments, options)
