"""The array class: its attributes, its protocols, and the methods that are no function."""

from __future__ import annotations

import operator
from typing import TYPE_CHECKING, Any, SupportsIndex

import stridewise as sw

from . import _dlpack, _engine, _numpy_dispatch, _numpy_interop, _pickling, _printing
from ._dtypes import as_dtype
from ._interop.ufunc_handover import offer_operator
from ._methods import FunctionMethods
from ._shortcut import with_shortcut
from ._symbolic import shapes_differ
from ._typing import ArrayLike, DTypeLike, ShapeLike

if TYPE_CHECKING:
    from types import ModuleType

    import numpy as np
    from typing_extensions import Self

__all__ = ["ndarray"]


def _multiply_matrices(*operands: Any) -> Any:
    if answer := offer_operator(sw.matmul, operands, None):
        return answer[0]
    left, right = map(sw._conversion.convert_operand, operands)
    are_arrays = isinstance(left, ndarray) and isinstance(right, ndarray)
    return sw.matmul(left, right) if are_arrays else NotImplemented


class ndarray(_engine.Array, FunctionMethods):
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
        if buffer is None and strides is None:
            a = _engine.empty(shape, dtype, order or "C")
        else:
            if buffer is None:
                buffer = _engine.empty(shape, dtype, "C")
            data = _numpy_interop.raw_bytes(buffer)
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

    @property
    @with_shortcut
    def T(self) -> ndarray:
        """A view with the axes reversed."""
        return sw._shapes.transpose(self)

    @property
    def mT(self) -> ndarray:
        """A view with the last two axes exchanged."""
        return sw._shapes.matrix_transpose(self)

    @property
    @with_shortcut
    def real(self) -> ndarray:
        """A view of the real parts."""
        return _engine.real(self) if self.dtype.kind == "c" else self

    @real.setter
    def real(self, value: ArrayLike) -> None:
        self.real[...] = sw.asarray(value, self.real.dtype)

    @property
    def imag(self) -> ndarray:
        """A view of the imaginary parts; read-only zeros for a real array."""
        return _engine.imag(self)

    @imag.setter
    def imag(self, value: ArrayLike) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"an array of {self.dtype} has no imaginary part to set")
        self.imag[...] = sw.asarray(value, self.imag.dtype)

    @property
    def oindex(self) -> sw._indexing.Indexer:
        """Outer indexing: each index array acts on its own axis.

        >>> sw.arange(9).reshape(3, 3).oindex[[0, 2], [1, 2]]
        array([[1, 2],
               [7, 8]])
        """
        return sw._indexing.Indexer(self, sw._keys.OUTER)

    @property
    def vindex(self) -> sw._indexing.Indexer:
        """Pointwise indexing: integer arrays broadcast, and their axes always come first.

        >>> sw.zeros((4, 5, 6)).vindex[:, [0, 1], [2, 3]].shape
        (2, 4)
        """
        return sw._indexing.Indexer(self, sw._keys.POINTWISE)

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
    def astype(
        self,
        dtype: DTypeLike,
        order: str = "K",
        casting: str = "unsafe",
        subok: bool = True,
        copy: bool = True,
    ) -> ndarray:
        """A copy cast to `dtype`; with `copy=False`, the array itself if it needs none.

        >>> sw.array([1.7, -1.7]).astype(int)
        array([ 1, -1])
        """
        if casting != "unsafe" and not _engine.can_cast(self.dtype, dtype, casting):
            raise TypeError(
                f"cannot cast array data from {self.dtype} to {as_dtype(dtype)} "
                f"according to the rule {casting!r}"
            )
        if copy and subok:
            return _engine.astype(self, dtype, order or "K")
        return sw.array(self, as_dtype(dtype), copy=copy or None, order=order, subok=subok)

    @with_shortcut
    def copy(self, order: str = "C") -> ndarray:
        """A copy with elements of its own.

        >>> sw.zeros((2, 3)).T.copy().flags.c_contiguous
        True
        """
        return _engine.astype(self, self.dtype, order or "C")

    @with_shortcut
    def view(self, dtype: DTypeLike = None, type: Any = None) -> ndarray:
        """The same bytes as another dtype, or as another class of array.

        >>> sw.array([1.0], sw.float32).view(sw.uint32)
        array([1065353216], dtype=uint32)
        """
        if type is None and sw._conversion.is_array_class(dtype):
            dtype, type = None, dtype
        result = _engine.view(self, self.dtype if dtype is None else dtype)
        return result if type is None else _engine.view_as_class(result, type)

    @with_shortcut
    def flatten(self, order: str = "C") -> ndarray:
        """A copy of the elements as a vector.

        >>> sw.array([[1, 2], [3, 4]]).flatten("F")
        array([1, 3, 2, 4])
        """
        return _engine.ravel(self.copy(order), order or "C")

    @with_shortcut
    def fill(self, value: Any) -> None:
        """Set every element to one number.

        >>> a = sw.empty(2)
        >>> a.fill(7)
        >>> a
        array([7., 7.])
        """
        if not isinstance(value, int) and sw.ndim(value) != 0:
            raise ValueError(f"fill() takes one number, not an array of shape {sw.shape(value)}")
        self[...] = value

    @with_shortcut
    def item(self, *index: Any) -> Any:
        """One element as a Python number: the only one, or that at a flat or a full index.

        >>> sw.array([[1, 2], [3, 4]]).item(2)
        3
        """
        if len(index) == 1 and isinstance(index[0], tuple):
            index = index[0]
        if not index and self.size != 1:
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
        return bytes(_engine.view(in_order, sw.uint8).data)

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

    def to_device(self, device: str, /, *, stream: None = None) -> Self:
        """The array itself, since "cpu" is the only device.

        >>> sw.ones(1).to_device("cpu")
        array([1.])
        """
        sw._conversion.check_device(device)
        if stream is not None:
            raise ValueError("the CPU has no streams")
        return self

    @with_shortcut
    def __matmul__(self, other: ArrayLike) -> ndarray:
        return _multiply_matrices(self, other)  # type: ignore[no-any-return]

    def __rmatmul__(self, other: ArrayLike) -> ndarray:
        return _multiply_matrices(other, self)  # type: ignore[no-any-return]

    def __imatmul__(self, other: ArrayLike) -> Self:
        if answer := offer_operator(sw.matmul, (self, other), self):
            return answer[0]  # type: ignore[no-any-return]
        product = self @ other
        if shapes_differ(product.shape, self.shape):
            raise ValueError(f"@= cannot store a result of shape {product.shape} in {self.shape}")
        self[...] = product.astype(self.dtype, casting="same_kind", copy=False)
        return self

    def __contains__(self, value: object) -> bool:
        return bool(sw.any(self == value))

    def __complex__(self) -> complex:
        return complex(float(self.real), float(self.imag))

    def __round__(self, ndigits: SupportsIndex | None = None) -> Any:
        if ndigits is None and self.ndim == 0:
            return round(self.tolist())
        return sw._elementwise.round(self, operator.index(ndigits or 0))

    def __copy__(self) -> ndarray:
        return self.copy("K")

    def __deepcopy__(self, memo: dict[int, Any]) -> ndarray:
        return self.copy("K")

    def __array_namespace__(self, *, api_version: str | None = None) -> ModuleType:
        sw._array_api.check_version(api_version)
        return sw

    __array__ = _numpy_interop.to_numpy
    __array_interface__ = property(_numpy_interop.array_interface)
    __array_ufunc__ = _numpy_dispatch.array_ufunc
    __array_function__ = _numpy_dispatch.array_function
    __dlpack__ = _dlpack.export
    __dlpack_device__ = _dlpack.device_of
    __reduce__ = _pickling.reduce_with_state
    __reduce_ex__ = _pickling.reduce_array
    __setstate__ = _pickling.set_state
    __repr__ = _printing.repr_of
    __str__ = _printing.str_of
    __format__ = _printing.formatted
