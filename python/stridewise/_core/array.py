"""The array class, with the members that need only the engine. `_members.py` adds the others."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np

from .. import _engine
from .dtypes import ALL, is_bfloat16
from .shortcut import with_shortcut
from .symbolic import certainly
from .typing import DTypeLike, ShapeLike

if TYPE_CHECKING:
    from typing_extensions import Self

__all__ = ["ndarray"]


def raw_bytes(buffer: Any) -> memoryview:
    """The bytes of a contiguous buffer, as a vector."""
    if isinstance(getattr(buffer, "dtype", None), np.dtype) and is_bfloat16(buffer.dtype):
        buffer = buffer.view(np.uint16)
    view = memoryview(buffer)
    if not view.contiguous:
        raise ValueError("the buffer is not contiguous")
    if view.nbytes == 0:
        return memoryview(b"" if view.readonly else bytearray())
    return (view if view.c_contiguous else np.asarray(view).T.data).cast("B")


class ndarray(_engine.Array):
    """An N-dimensional array, as NumPy's.

    The constructor makes an uninitialized array, or one over `buffer`; `array` and `zeros` are
    the usual ways in.

    >>> sw.ndarray((2,), sw.uint8, buffer=b"abc", offset=1)
    array([98, 99], dtype=uint8)
    """

    __slots__ = ()
    __module__ = "stridewise"
    __array_priority__ = 1.0

    def __new__(
        cls,
        shape: ShapeLike,
        dtype: DTypeLike = float,
        buffer: Any = None,
        offset: int = 0,
        strides: ShapeLike | None = None,
        order: str | None = None,
    ) -> Self:
        if cls is ndarray and dtype != "bfloat16" and np.dtype(dtype) not in ALL:
            return np.ndarray(shape, dtype, buffer, offset, strides, order)  # type: ignore[arg-type, return-value]
        if buffer is None and strides is None:
            a = _engine.empty(shape, dtype, order or "C")
        else:
            if buffer is None:
                buffer = _engine.empty(shape, dtype, "C")
            data = raw_bytes(buffer)
            a = _engine.over_bytes(data, shape, strides, offset, dtype, order or "C", buffer)
        self = _engine.construct(cls, a)
        self.__array_finalize__(None)
        return self

    def __array_finalize__(self, obj: Any, /) -> None:
        """Called on each new instance of a subclass, with the array that it was made from."""

    def __class_getitem__(cls, parameters: Any) -> Any:
        return cls

    @property
    def data(self) -> memoryview:
        """The elements as a buffer."""
        return memoryview(self)

    @property
    def device(self) -> str:
        """Always "cpu"."""
        return "cpu"

    def _set_shape(self, shape: ShapeLike) -> None:
        if not _engine.reshapes_as_view(self, shape, "C"):
            raise AttributeError(
                f"the strides {self.strides} do not allow the shape {shape} in place: use reshape()"
            )
        _engine.rebind(self, _engine.reshape(self, shape, "C"))

    def setflags(
        self, write: bool | None = None, align: bool | None = None, uic: bool | None = None
    ) -> None:
        """Allow or forbid writing. Alignment is a fact, and cannot be set against it.

        >>> a = sw.zeros(2)
        >>> a.setflags(write=False)
        >>> a.flags.writeable
        False
        """
        if uic:
            raise ValueError("cannot set WRITEBACKIFCOPY flag to True")
        if align and not self.flags.aligned:
            raise ValueError("cannot set aligned flag of mis-aligned array to True")
        if write and isinstance(self.base, ndarray) and not self.base.flags.writeable:
            raise ValueError("cannot set WRITEABLE flag to True of a view of a read-only array")
        if write is not None:
            _engine.set_writable(self, bool(write))

    @with_shortcut
    def copy(self, order: str = "C") -> ndarray:
        """A copy with elements of its own.

        >>> sw.zeros((2, 3)).T.copy().flags.c_contiguous
        True
        """
        return _engine.astype(self, self.dtype, order or "C")

    @with_shortcut
    def flatten(self, order: str = "C") -> ndarray:
        """A copy of the elements as a vector.

        >>> sw.array([[1, 2], [3, 4]]).flatten("F")
        array([1, 3, 2, 4])
        """
        return _engine.ravel(self.copy(order), order or "C")

    @with_shortcut
    def item(self, *index: Any) -> Any:
        """One element as a Python number: the only one, or that at a flat or a full index.

        >>> sw.array([[1, 2], [3, 4]]).item(2)
        3
        """
        if len(index) == 1 and isinstance(index[0], tuple):
            index = index[0]
        if not index and not certainly(self.size == 1):
            raise ValueError(f"can only convert an array of size 1 to a scalar, not {self.shape}")
        if len(index) == 1 and self.ndim != 1:
            return self.flat[operator.index(index[0])].tolist()
        if index and len(index) != self.ndim:
            raise ValueError(f"an array of shape {self.shape} takes {self.ndim} indices, or one")
        return self[tuple(map(operator.index, index)) or (0,) * self.ndim].tolist()

    @with_shortcut
    def tobytes(self, order: str = "C") -> bytes:
        """A copy of the elements' bytes.

        >>> sw.array([97, 98], sw.uint8).tobytes()
        b'ab'
        """
        in_order = _engine.ravel(self, "C" if order in (None, "K", "k") else order)
        return bytes(_engine.view(in_order, "uint8").data)

    def to_numpy(self) -> np.ndarray[Any, Any]:
        """A NumPy array over the same memory. Matplotlib and others look for this method.

        >>> type(sw.arange(2).to_numpy())
        <class 'numpy.ndarray'>
        """
        return self.__array__()

    def is_integer(self) -> bool:
        """Whether the only element is a whole number.

        >>> sw.array([2.0]).is_integer()
        True
        """
        value = self.item()
        if isinstance(value, complex):
            raise TypeError("is_integer() takes a real number, not a complex one")
        return isinstance(value, int) or bool(value.is_integer())

    def __sizeof__(self) -> int:
        return super().__sizeof__() + (self.nbytes if self.flags.owndata else 0)

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def __copy__(self) -> ndarray:
        return self.copy("K")

    def __deepcopy__(self, memo: dict[int, Any]) -> ndarray:
        return self.copy("K")


#: One array, or a tuple of them, as the arguments decide. Checkers let both uses of this pass.
OneOrMore: TypeAlias = ndarray | Any
