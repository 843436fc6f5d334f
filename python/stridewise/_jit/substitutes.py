"""Large calls of NumPy's functions that Stridewise composes in Python, such as `unique`.

Each has a test of its arguments, under which the two libraries give the same answer.
"""

from __future__ import annotations

import functools
import os
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

#: Loading the functions takes about as long as NumPy needs to sort so many elements.
MIN_ELEMENTS_SEEN = 1 << 20
#: Checking the order of more points for each value costs more than the search gains.
_MAX_POINTS_PER_VALUE = 8


def _is_real(a: Any) -> bool:
    return (
        type(a) is np.ndarray and a.dtype.char in "bBhHiIlLfd" and a.dtype.isnative and a.size > 0
    )


def _are_alike(*arrays: Any) -> bool:
    return all(_is_real(a) and a.dtype == arrays[0].dtype for a in arrays)


def _is_finite(a: Any) -> bool:
    return _is_real(a) and a.dtype.kind == "f" and bool(np.isfinite(a).all())


def _ascends(points: Any, values: Any) -> bool:
    is_few = points.ndim == 1 and points.size <= _MAX_POINTS_PER_VALUE * values.size
    return is_few and points.size > 1 and bool((points[:-1] < points[1:]).all())


# A call with an argument that its test does not have is left to NumPy.
def _unique(
    a: Any, /, return_index: Any = False, return_inverse: Any = False, return_counts: Any = False
) -> bool:
    return _is_real(a) and a.ndim == 1


def _sets(a: Any, b: Any, /) -> bool:
    return _are_alike(a, b) and a.ndim == b.ndim == 1 and a.dtype.kind != "f"


def _isin(a: Any, b: Any, /, *, invert: Any = False) -> bool:
    return _are_alike(a, b) and a.flags.c_contiguous and b.size > 64


def _quantile(a: Any, q: Any, /, axis: Any = None) -> bool:
    items = q if type(q) in (list, tuple) else [q]
    is_plain = len(items) > 0 and all(type(each) in (int, float) for each in items)
    is_one_vector = a.ndim == 1 or axis is None or items is not q
    has_plain_axis = a.ndim <= 2 and isinstance(axis, int | None)
    return _is_finite(a) and a.dtype == np.float64 and has_plain_axis and is_plain and is_one_vector


def _searchsorted(a: Any, v: Any, /, side: Any = "left") -> bool:
    return _are_alike(a, v) and v.flags.c_contiguous and _ascends(a, v)


def _digitize(x: Any, bins: Any, /, right: Any = False) -> bool:
    return _searchsorted(bins, x)


def _interp(x: Any, xp: Any, fp: Any, /) -> bool:
    return _searchsorted(xp, x) and x.dtype == np.float64 and all(map(_is_finite, (x, xp, fp)))


def _lexsort(keys: Any, /) -> bool:
    return type(keys) is tuple and all(_is_real(key) and key.ndim == 1 for key in keys)


def _convolve(a: Any, v: Any, /, mode: Any = "full") -> bool:
    return _are_alike(a, v) and _is_finite(a) and _is_finite(v) and type(mode) is str


def _angle(z: Any, /) -> bool:
    return type(z) is np.ndarray and z.dtype.char in "FD" and z.flags.c_contiguous


def _transform(a: Any, /, *, axis: Any = -1, axes: Any = None, norm: Any = None) -> bool:
    return type(a) is np.ndarray and a.ndim > 1


def _as_numpys(result: Any) -> Any:
    if type(result) is tuple:
        return tuple(map(_as_numpys, result))
    array = np.array(result, order="C")
    return array if array.ndim else array[()]


@functools.cache
def _can_import() -> bool:
    """Not if a file of the user's has the name of a standard module, and would run in its place."""
    if not os.path.isdir(folder := sys.path[0] or "."):
        return True
    names = (name[:-3] for name in os.listdir(folder) if name.endswith(".py"))
    return sys.stdlib_module_names.isdisjoint(names)


# Each of these gives NumPy's result for arguments that have passed their test, or NotImplemented.
def _by_engine(name: str, *arguments: Any, **options: Any) -> Any:
    arrays = [*arguments[0]] if type(arguments[0]) is tuple else arguments
    substitutes.elements_seen += sum(a.size for a in arrays if type(a) is np.ndarray)
    if substitutes.elements_seen < MIN_ELEMENTS_SEEN:
        return NotImplemented
    package = sys.modules[__name__.partition(".")[0]]
    return _as_numpys(getattr(package, name)(*arguments, **options))


def _if_finite(name: str, *arguments: Any, **options: Any) -> Any:
    """Where a sum overflows depends on its order."""
    result = _by_engine(name, *arguments, **options)
    return result if _is_finite(result) else NotImplemented


def _as_view(name: str, *arguments: Any, **options: Any) -> Any:
    result = _by_engine(name, *arguments, **options)
    return result if result is NotImplemented else result[:]


def _with_inverse_as_view(
    name: str,
    a: Any,
    return_index: Any = False,
    return_inverse: Any = False,
    return_counts: Any = False,
) -> Any:
    result = _by_engine(name, a, return_index, return_inverse, return_counts)
    if result is NotImplemented or not return_inverse:
        return result
    place = 1 + bool(return_index)
    return *result[:place], result[place][:], *result[place + 1 :]


def _on_threads(name: str, a: Any, **options: Any) -> Any:
    from .._interop.threaded_fft import threaded_transforms

    return threaded_transforms()[name.removeprefix("fft.")](a, **options)


_TRANSFORMS = [f"fft.{kind}fft{axes}" for kind in ("", "i", "r", "ir") for axes in ("", "2", "n")]
_TABLE: dict[str, tuple[Callable[..., bool], Callable[..., Any]]] = {
    "unique": (_unique, _with_inverse_as_view),
    **dict.fromkeys(("intersect1d", "union1d", "setdiff1d"), (_sets, _by_engine)),
    "isin": (_isin, _as_view),
    **dict.fromkeys(("quantile", "percentile"), (_quantile, _by_engine)),
    "searchsorted": (_searchsorted, _by_engine),
    "digitize": (_digitize, _by_engine),
    "interp": (_interp, _if_finite),
    "lexsort": (_lexsort, _by_engine),
    **dict.fromkeys(("convolve", "correlate"), (_convolve, _if_finite)),
    "angle": (_angle, _by_engine),
    **dict.fromkeys(_TRANSFORMS, (_transform, _on_threads)),
}
NAMES = tuple(_TABLE)


def _is_inert(value: Any) -> bool:
    """Whether no code of the program's runs when it is read."""
    if type(value) in (tuple, list):
        return all(map(_is_inert, value))
    return type(value) in (np.ndarray, bool, int, float, str, type(None))


class Substitutes:
    """The machine calls it with one of NumPy's functions, and the arguments for that."""

    def __init__(self) -> None:
        self.names: dict[object, str] = {}
        self.elements_seen = 0

    def __call__(self, function: object, /, *arguments: Any, **options: Any) -> object:
        name = self.names[function]
        test, compute = _TABLE[name]
        try:
            if (
                _is_inert((*arguments, *options.values()))
                and test(*arguments, **options)
                and _can_import()
            ):
                with np.errstate(all="raise"):
                    return compute(name, *arguments, **options)
        except (
            ArithmeticError,
            AttributeError,
            IndexError,
            MemoryError,
            OSError,
            TypeError,
            ValueError,
        ):
            pass  # NumPy takes the call, and warns or raises from the user's line.
        return NotImplemented


substitutes = Substitutes()
