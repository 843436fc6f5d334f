"""Lets libraries that take any kind of array go on treating our scalars as our arrays.

They ask whether a value is one of NumPy's scalars before they ask for its namespace, and ours are.
SciPy would then refuse `a` beside `a.mean()`, as arrays of two libraries. There is no way to
register a type, so we wrap the functions that ask. For other types their answers stay the same.
In the same way, pandas is shown NumPy's array as the labels of groups: it would call ours.
"""

import functools
import inspect
from collections.abc import Callable
from typing import Any

from .._core.array import ndarray
from .._core.scalar_base import AnyScalar, ScalarType
from .after_import import after_import

_Function = Callable[..., Any]


def _seeing_array_class(function: _Function) -> _Function:
    @functools.wraps(function)
    def ask(*arguments: Any, **options: Any) -> Any:
        given = [ndarray if isinstance(each, ScalarType) else each for each in arguments]
        return function(*given, **options)

    # A cache saves the frame, but only a function that has one is known to allow it.
    return functools.lru_cache(100)(ask) if hasattr(function, "cache_info") else ask


def _seeing_arrays(function: _Function) -> _Function:
    @functools.wraps(function)
    def convert(*arguments: Any, **options: Any) -> Any:
        given = [each[...] if isinstance(each, AnyScalar) else each for each in arguments]
        return function(*given, **options)

    return convert


def _seeing_numpys(function: _Function) -> _Function:
    @functools.wraps(function)
    def convert(*arguments: Any, **options: Any) -> Any:
        given = [each.to_numpy() if type(each) is ndarray else each for each in arguments]
        return function(*given, **options)

    return convert


def _wrap_on_import(name: str, wrap: Callable[[_Function], _Function], *functions: str) -> None:
    def wrap_each(module: Any) -> None:
        for function in functions:
            found = vars(module).get(function)
            if inspect.isfunction(inspect.unwrap(found)):
                setattr(module, function, wrap(found))

    after_import(name, wrap_each)


# array-api-compat, and the copies of it that SciPy and scikit-learn carry.
for _home in ("", "scipy._lib.", "scipy._external.", "sklearn.externals."):
    _helpers = f"{_home}array_api_compat.common._helpers"
    _wrap_on_import(_helpers, _seeing_array_class, "_issubclass_fast", "_cls_to_namespace")
_wrap_on_import("scipy._lib._array_api_override", _seeing_array_class, "_validate_array_cls")
_wrap_on_import("xarray.namedarray.core", _seeing_arrays, "from_array")
_wrap_on_import("xarray.core.variable", _seeing_arrays, "as_compatible_data")
_wrap_on_import("xarray.core.dataarray", _seeing_arrays, "as_compatible_data")
_wrap_on_import("pandas.core.groupby.grouper", _seeing_numpys, "_convert_grouper")
