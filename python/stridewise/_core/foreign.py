"""Shares memory with NumPy, and through NumPy's protocols with other libraries."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np

from .. import _engine
from .array import ndarray
from .dtypes import ALL, UnsupportedDTypeError, as_dtype, is_bfloat16, native_dtype
from .symbolic import Symbolic
from .warnings import warn

_ARRAYS = (np.ndarray, np.generic, _engine.Array, Symbolic)
_ARRAY_PROTOCOLS = ("__array__", "__array_interface__", "__array_struct__")


def to_numpy(a: Any, dtype: Any = None, copy: bool | None = None) -> np.ndarray[Any, Any]:
    """A NumPy array over the same memory, unless `dtype` or `copy` ask for other memory."""
    if dtype is not None and np.dtype(dtype) != a.dtype:
        if copy is False:
            raise ValueError(f"unable to avoid a copy while casting {a.dtype} to {dtype}")
        return to_numpy(a).astype(dtype)
    if copy:
        a = _engine.astype(a, a.dtype, "K")
    if is_bfloat16(a.dtype):
        return to_numpy(_engine.view(a, np.uint16)).view(as_dtype(a.dtype))
    return np.asarray(memoryview(a))


def array_interface(a: Any) -> dict[str, Any]:
    """The memory as NumPy's array interface describes it, which is what Pillow reads."""
    if is_bfloat16(a.dtype):  # NumPy would read it as two opaque bytes, and not ask `__array__`.
        raise AttributeError("the array interface has no name for bfloat16")
    return a.__array__().__array_interface__  # type: ignore[no-any-return]


def from_numpy(source: np.ndarray[Any, Any]) -> ndarray:
    """A view of a NumPy array's memory; a copy if that has the other byte order."""
    dtype = native_dtype(source.dtype)
    view = _engine.from_buffer(source, dtype, source)
    if source.dtype.isnative:
        return view
    native = _engine.astype(view, dtype, "C")
    part_size = dtype.itemsize // 2 if dtype.kind == "c" else dtype.itemsize
    parts = native.reshape(-1).view(np.uint8).reshape(-1, part_size)
    parts[...] = parts[:, ::-1]
    return native


def _has_buffer(source: Any) -> bool:
    try:
        memoryview(source).release()
    except TypeError:
        return False
    return True


def has_array_method(source: Any) -> bool:
    """Whether it is no array itself, but can be asked for one."""
    return hasattr(type(source), "__array__") and not isinstance(source, _ARRAYS)


def from_protocol(source: Any, dtype: Any = None, copy: bool | None = None) -> Any:
    """The array that an object offers. Its `__array__` is told the dtype, and whether to copy."""
    try:
        found = np.array(source, dtype, copy=copy)
    except ValueError as error:
        # NumPy refuses an `__array__` that returns one of our arrays.
        own: Any = source.__array__() if "not producing an array" in str(error) else None
        if isinstance(own, _engine.Array):
            return _engine.astype(own, own.dtype, "K") if copy else own[...]
        raise
    # A copy that nobody else has seen is the result's own.
    is_own = copy and found.dtype.isnative
    return _engine.from_buffer(found, as_dtype(found.dtype), None) if is_own else from_numpy(found)


def convert_foreign(source: Any, dtype: Any = None) -> Any:
    """An array, a list or a Python number in place of an object that the engine cannot read."""
    if isinstance(source, np.ndarray | np.generic):
        is_cast = dtype is not None and source.dtype.isnative and source.dtype not in ALL
        return from_numpy(np.asarray(source, dtype if is_cast else None))
    if isinstance(source, float | complex):
        return complex(source) if isinstance(source, complex) else float(source)
    if isinstance(source, range):
        return list(source)  # As Python ints, which are checked against the wanted dtype.
    if not isinstance(source, str | bytes | dict | type | np.dtype):
        if any(hasattr(source, name) for name in _ARRAY_PROTOCOLS) or _has_buffer(source):
            return from_protocol(source, dtype if has_array_method(source) else None)
        if isinstance(source, Sequence) or all(
            hasattr(source, name) for name in ("__len__", "__getitem__")
        ):
            return [source[i] for i in range(len(source))]
    if dtype is not None:  # Text is parsed, and an object such as a `Fraction` asked for its value.
        return np.asarray(source, dtype).item()
    name = np.asarray(source).dtype if isinstance(source, str | bytes) else "object"
    raise UnsupportedDTypeError(
        f"Stridewise has no dtype {name}, which a value of type {type(source).__name__} would need"
    )


def is_numpy_scalar(source: Any) -> bool:
    """Whether it is one of NumPy's own, from which ours derive."""
    return isinstance(source, np.generic) and not isinstance(source, _engine.Array)


def has_own_ufuncs(operand: Any) -> bool:
    """Whether an operand, such as a Dask array, has ufuncs of its own, or refuses them."""
    handler = getattr(type(operand), "__array_ufunc__", np.ndarray.__array_ufunc__)
    return handler is not np.ndarray.__array_ufunc__


def is_richer_than_numpy(cls: type) -> bool:
    """Whether it is a NumPy subclass, as of masked arrays, that NumPy's results keep."""
    priority = getattr(cls, "__array_priority__", None)
    is_subclass = cls is not np.ndarray and issubclass(cls, np.ndarray)
    return is_subclass and not (isinstance(priority, int | float) and priority < 0)


def needs_numpys_arrays(operand: Any) -> bool:
    """Whether its ufuncs work only beside NumPy's arrays: pandas gives way to all others."""
    return is_richer_than_numpy(type(operand)) or hasattr(operand, "__pandas_priority__")


def is_dask_array(operand: Any) -> bool:
    """Whether it is a Dask array, which our operators leave lazy and our functions compute."""
    return type(operand).__module__.startswith("dask.array.")


def wants_to_go_first(operand: Any) -> bool:
    """Whether our operators leave the operation to this operand's."""
    return has_own_ufuncs(operand) or is_richer_than_numpy(type(operand))


def warn_of_lost_imaginary_parts() -> None:
    warn("Casting complex values to real discards the imaginary part", np.exceptions.ComplexWarning)
