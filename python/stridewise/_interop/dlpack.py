"""DLPack: memory that is shared with other array libraries, in both directions."""

from __future__ import annotations

from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import array, check_copy, check_device
from .._core.scalars import generic

__all__ = ["from_dlpack"]

_CPU = (1, 0)
_VERSION = (1, 0)


def device_of(a: ndarray, /) -> tuple[int, int]:
    """DLPack's numbers for the CPU.

    >>> sw.ones(2).__dlpack_device__()
    (1, 0)
    """
    return _CPU


def _has_portable_strides(a: ndarray) -> bool:
    """DLPack counts strides in elements, and a negative one aborts PyTorch's process."""
    taken = (stride for stride, length in zip(a.strides, a.shape, strict=True) if length > 1)
    return a.size == 0 or all(stride >= 0 and stride % a.itemsize == 0 for stride in taken)


def export(
    a: ndarray,
    /,
    *,
    stream: None = None,
    max_version: tuple[int, int] | None = None,
    dl_device: tuple[int, int] | None = None,
    copy: bool | None = None,
) -> Any:
    """A DLPack capsule on the elements, for another library's `from_dlpack`.

    Unless `copy=False`, an array with a negative stride is exported as a copy, and so is a scalar.

    >>> import numpy as np
    >>> np.from_dlpack(sw.arange(3))
    array([0, 1, 2])
    """
    check_copy(copy)
    if stream is not None:
        raise ValueError("the CPU has no streams")
    if dl_device is not None and tuple(dl_device) != _CPU:
        raise BufferError(f"cannot export to DLPack's device {dl_device}, only to the CPU {_CPU}")
    _engine.address(a)  # It refuses an array without data.
    is_portable = _has_portable_strides(a)
    if copy is None:
        # PyTorch ignores the read-only flag, and a scalar's hash must not change.
        copy = not is_portable or isinstance(a, generic)
    if copy:
        a = _engine.astype(a, a.dtype, "K")
    elif not is_portable:
        raise BufferError(f"cannot export {a.dtype} with the strides {a.strides} without a copy")
    is_versioned = max_version is not None and max_version[0] >= _VERSION[0]
    try:
        return _engine.to_dlpack(a, is_versioned, bool(copy))
    except ValueError as error:
        raise BufferError(str(error)) from None


def from_dlpack(x: Any, /, *, device: str | None = None, copy: bool | None = None) -> ndarray:
    """An array on the memory of any object with `__dlpack__`, such as a PyTorch tensor.

    `copy=True` always copies, and `copy=False` raises if the producer would have to. What comes
    from a producer older than DLPack 1.0 is read-only.

    >>> import numpy as np
    >>> source = np.zeros(2)
    >>> sw.from_dlpack(source)[0] = 7
    >>> source
    array([7., 0.])
    """
    check_device(device)
    check_copy(copy)
    if isinstance(x, ndarray) and not isinstance(x, generic):
        return array(x[...], copy=copy)
    if hasattr(x, "is_neg") and x.is_neg():
        raise BufferError("PyTorch would export this tensor without its sign: use x.resolve_neg()")
    try:
        capsule = x.__dlpack__(
            max_version=_VERSION, dl_device=None if device is None else _CPU, copy=copy
        )
        is_copied = bool(copy)
    except TypeError:
        capsule, is_copied = x.__dlpack__(), False
    try:
        a = _engine.from_dlpack(capsule)
    except (TypeError, ValueError) as error:
        raise BufferError(str(error)) from None
    return a.copy("K") if copy and not (is_copied and a.flags.writeable) else a
