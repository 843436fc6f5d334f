"""Text for arrays. NumPy does the formatting, and its print options are ours."""

from typing import Any

import numpy as np
from numpy import get_printoptions, printoptions, set_printoptions

from .. import _engine
from .._core.foreign import to_numpy
from .._core.typing import ArrayLike

__all__ = [
    "array2string",
    "array_repr",
    "array_str",
    "get_printoptions",
    "printoptions",
    "set_printoptions",
]


def _shown(a: ArrayLike) -> np.ndarray[Any, Any]:
    return to_numpy(_engine.to_array(a, None))


def array2string(a: ArrayLike, *arguments: Any, **options: Any) -> str:
    """The elements as text, with the options of `numpy.array2string`.

    >>> sw.array2string(sw.arange(3), separator=", ")
    '[0, 1, 2]'
    """
    return np.array2string(_shown(a), *arguments, **options)


def array_repr(arr: ArrayLike, *arguments: Any, **options: Any) -> str:
    """`repr(arr)`, with the options of `numpy.array_repr`.

    >>> sw.array_repr(sw.array([1 / 3]), precision=2)
    'array([0.33])'
    """
    return np.array_repr(_shown(arr), *arguments, **options)


def array_str(a: ArrayLike, *arguments: Any, **options: Any) -> str:
    """`str(a)`, with the options of `numpy.array_str`.

    >>> sw.array_str(sw.array([1 / 3]), precision=2)
    '[0.33]'
    """
    return np.array_str(_shown(a), *arguments, **options)


def repr_of(a: Any) -> str:
    shown = to_numpy(a)
    if type(a).__module__ != "stridewise":
        # NumPy names a subclass, and indents by the length of that name.
        shown = shown.view(type(type(a).__name__, (np.ndarray,), {}))
    return repr(shown)


def str_of(a: Any) -> str:
    return str(to_numpy(a))


def formatted(a: Any, specification: str) -> str:
    if a.ndim == 0:
        return format(a.tolist(), specification) if specification else format(to_numpy(a)[()])
    if specification:
        raise TypeError(f"the format {specification!r} takes one number, not shape {a.shape}")
    return str(a)
