"""The members of arrays and ufuncs that are NumPy's. `_connect.py` attaches them."""

import os
import pickle
from contextlib import nullcontext
from typing import Any

import numpy as np

from .numpy_dispatch import as_ours, run_in_numpy


def _run(name: str, a: Any, *arguments: Any) -> Any:
    def call(view: Any, *rest: Any) -> Any:
        return getattr(view, name)(*rest)

    call.__name__ = name
    return run_in_numpy(call, (a, *arguments), {})


class BorrowedArrayMembers:
    """Each runs on a NumPy view of the array."""

    @property
    def ctypes(self: Any) -> Any:
        """The address, shape and strides, for `ctypes`."""
        return self.__array__().ctypes

    def byteswap(self: Any, inplace: bool = False) -> Any:
        """The elements with their bytes reversed.

        >>> sw.array([1], sw.int16).byteswap()
        array([256], dtype=int16)
        """
        return _run("byteswap", self, inplace)

    def getfield(self: Any, dtype: Any, offset: int = 0) -> Any:
        """A view of some bytes of each element.

        >>> sw.array([1 + 2j]).getfield(float, 8)
        array([2.])
        """
        return _run("getfield", self, dtype, offset)

    def setfield(self: Any, val: Any, /, dtype: Any, offset: int = 0) -> None:
        """Write to the bytes that `getfield` shows."""
        _run("setfield", self, val, dtype, offset)

    def tofile(self: Any, fid: Any, /, sep: str = "", format: str = "%s") -> None:
        """Write the bare elements in C order: their bytes, or with `sep` as text."""
        _run("tofile", self, fid, sep, format)

    def dump(self: Any, file: Any) -> None:
        """Write the array's pickle to a path or an open file."""
        data = self.dumps()
        with nullcontext(file) if hasattr(file, "write") else open(os.fspath(file), "wb") as stream:
            stream.write(data)

    def dumps(self: Any) -> bytes:
        """The array's pickle."""
        return pickle.dumps(self)

    def flush(self: Any) -> None:
        """Write the changes of a memory map to its file. For any other array it does nothing."""
        import mmap

        owner = self.base
        while owner is not None and not isinstance(owner, mmap.mmap):
            owner = owner.obj if isinstance(owner, memoryview) else getattr(owner, "base", None)
        if owner is not None:
            owner.flush()

    def __array_wrap__(
        self: Any, array: Any, context: Any = None, return_scalar: bool = False, /
    ) -> Any:
        result = as_ours(array)
        if result is not array and not isinstance(self, np.generic):
            result = result.view(type(self))
        return result[()] if return_scalar and not result.ndim else result


class BorrowedUfuncMembers:
    """A call with any of NumPy's types works, since NumPy makes those that the engine cannot."""

    @property
    def types(self: Any) -> list[str]:
        """The dtypes of the inputs and results of each loop, as in "dd->d"."""
        return list(getattr(np, self.__name__).types)

    @property
    def ntypes(self: Any) -> int:
        """The number of `types`."""
        return len(self.types)

    def resolve_dtypes(self: Any, dtypes: tuple[Any, ...], **options: Any) -> Any:
        """The dtypes that a call computes in. None stands for a result.

        >>> sw.add.resolve_dtypes((sw.dtype("int8"), float, None))[-1]
        dtype('float64')
        """
        return getattr(np, self.__name__).resolve_dtypes(dtypes, **options)
