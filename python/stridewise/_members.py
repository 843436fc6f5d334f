"""The members of `ndarray` that stand for functions, and so need the modules above its own."""

from __future__ import annotations

import operator
import sys
from types import ModuleType
from typing import Any, SupportsIndex, TypeVar, cast

from . import _engine, _pickling
from ._core import elementwise, foreign, keys, ufuncs
from ._core.array import ndarray
from ._core.conversion import array, asarray, check_device, convert_operand, is_array_class
from ._core.dtypes import as_dtype
from ._core.shortcut import with_shortcut
from ._core.symbolic import shapes_differ
from ._core.typing import ArrayLike, DTypeLike
from ._interop import array_api, dlpack, numpy_dispatch
from ._interop.ufunc_handover import offer_operator
from ._io import printing
from ._routines.indexing import choosing, taking
from ._routines.manipulation import rearranging, shapes
from ._routines.mathematics import reductions
from ._routines.ordering import searching, sorting
from ._routines.products import contractions
from ._routines.products.matmul import matmul
from ._routines.statistics import moments

_Self = TypeVar("_Self", bound="ndarray")


def _multiply_matrices(*operands: Any) -> Any:
    if answer := offer_operator(matmul, operands, None):
        return answer[0]
    left, right = map(convert_operand, operands)
    are_arrays = isinstance(left, ndarray) and isinstance(right, ndarray)
    return matmul(left, right) if are_arrays else NotImplemented


def _unpacked(numbers: tuple[Any, ...]) -> Any:
    """`f(2, 3)` and `f((2, 3))` mean the same."""
    return numbers[0] if len(numbers) == 1 else numbers


class Members:
    """`_connect.py` attaches these to `ndarray`. Checkers find them through the engine's stub."""

    all = reductions.all
    any = reductions.any
    argmax = reductions.argmax
    argmin = reductions.argmin
    argpartition = sorting.argpartition
    argsort = sorting.argsort
    clip = elementwise.clip
    cumprod = reductions.cumprod
    cumsum = reductions.cumsum
    diagonal = shapes.diagonal
    dot = contractions.dot
    max = reductions.max
    mean = moments.mean
    min = reductions.min
    nonzero = taking.nonzero
    prod = reductions.prod
    ptp = reductions.ptp
    put = taking.put
    ravel = shapes.ravel
    repeat = rearranging.repeat
    round = elementwise.round
    searchsorted = searching.searchsorted
    squeeze = shapes.squeeze
    std = moments.std
    sum = reductions.sum
    swapaxes = shapes.swapaxes
    take = taking.take
    trace = contractions.trace
    var = moments.var

    # These take other arguments than their functions, or work in place.

    @with_shortcut
    def reshape(self: Any, *shape: Any, order: str = "C", copy: bool | None = None) -> ndarray:
        """The elements in another shape; see `reshape`.

        >>> sw.arange(6).reshape(2, -1).shape
        (2, 3)
        """
        if not shape:
            raise TypeError("reshape() needs a shape")
        return shapes.reshape(self, _unpacked(shape), order, copy=copy)

    @with_shortcut
    def transpose(self: Any, *axes: Any) -> ndarray:
        """A view with the axes permuted; see `transpose`.

        >>> sw.zeros((2, 3, 4)).transpose(1, 2, 0).shape
        (3, 4, 2)
        """
        return shapes.transpose(self, _unpacked(axes) if axes else None)

    def resize(self: Any, *new_shape: Any, refcheck: bool = True) -> None:
        """Change shape and size in place; new elements are zero.

        With `refcheck=False` it allows views, which then keep the old elements.

        >>> a = sw.array([1, 2, 3])
        >>> a.resize(2, 2)
        >>> a.tolist()
        [[1, 2], [3, 0]]
        """
        if new_shape and new_shape[0] is not None:
            shapes.resize_in_place(self, _unpacked(new_shape), refcheck)

    @with_shortcut
    def sort(
        self: Any, axis: int = -1, kind: Any = None, order: None = None, **options: Any
    ) -> None:
        """Sort in place; see `sort`.

        >>> a = sw.array([3, 1, 2])
        >>> a.sort()
        >>> a
        array([1, 2, 3])
        """
        self[...] = sorting.sort(self, axis=operator.index(axis), kind=kind, order=order, **options)

    def partition(
        self: Any, kth: ArrayLike, axis: int = -1, kind: Any = "introselect", order: None = None
    ) -> None:
        """Partition in place; see `partition`.

        >>> a = sw.array([3, 1, 2])
        >>> a.partition(1)
        >>> a
        array([1, 2, 3])
        """
        self[...] = sorting.partition(self, kth, operator.index(axis), kind, order)

    def choose(self: Any, *choices: Any, out: Any = None, mode: str = "raise") -> ndarray:
        """Each element from the choice that this array names there; see `choose`.

        >>> sw.array([1, 0]).choose(5, 6)
        array([6, 5])
        """
        return choosing.choose(self, _unpacked(choices), out, mode)

    def compress(
        self: Any, condition: ArrayLike, axis: int | None = None, out: Any = None
    ) -> ndarray:
        """The slices along `axis` where `condition` is true; see `compress`.

        >>> sw.arange(3).compress([True, False, True])
        array([0, 2])
        """
        return choosing.compress(condition, self, axis, out)

    def conjugate(self: Any, out: Any = None, /) -> ndarray:
        """The complex conjugate; a real array is its own.

        >>> sw.array([1 + 2j]).conj()
        array([1.-2.j])
        """
        if self.dtype.kind != "c" and out is None:
            return cast(ndarray, self)
        return ufuncs.conjugate(self, out=out)

    conj = conjugate

    def _real_parts(self: Any) -> ndarray:
        return _engine.real(self) if self.dtype.kind == "c" else self

    def _set_real_parts(self: Any, value: ArrayLike) -> None:
        self.real[...] = asarray(value, self.real.dtype)

    @property
    def imag(self: Any) -> ndarray:
        """A view of the imaginary parts; read-only zeros for a real array."""
        return _engine.imag(self)

    @imag.setter
    def imag(self: Any, value: ArrayLike) -> None:
        if self.dtype.kind != "c":
            raise TypeError(f"an array of {self.dtype} has no imaginary part to set")
        self.imag[...] = asarray(value, self.imag.dtype)

    def _transposed(self: Any) -> ndarray:
        """`T`, for all but a plain array."""
        return shapes.transpose(self)

    @property
    def mT(self: Any) -> ndarray:
        """A view with the last two axes exchanged."""
        return shapes.matrix_transpose(self)

    @property
    def oindex(self: Any) -> taking.Indexer:
        """Outer indexing: each index array acts on its own axis.

        >>> sw.arange(9).reshape(3, 3).oindex[[0, 2], [1, 2]]
        array([[1, 2],
               [7, 8]])
        """
        return taking.Indexer(self, keys.OUTER)

    @property
    def vindex(self: Any) -> taking.Indexer:
        """Pointwise indexing: integer arrays broadcast, and their axes always come first.

        >>> sw.zeros((4, 5, 6)).vindex[:, [0, 1], [2, 3]].shape
        (2, 4)
        """
        return taking.Indexer(self, keys.POINTWISE)

    @with_shortcut
    def astype(
        self: Any,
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
        return array(self, as_dtype(dtype), copy=copy or None, order=order, subok=subok)

    @with_shortcut
    def view(self: Any, dtype: DTypeLike = None, type: Any = None) -> ndarray:
        """The same bytes as another dtype, or as another class of array.

        >>> sw.array([1.0], sw.float32).view(sw.uint32)
        array([1065353216], dtype=uint32)
        """
        if type is None and is_array_class(dtype):
            dtype, type = None, dtype
        result = _engine.view(self, self.dtype if dtype is None else dtype)
        return result if type is None else _engine.view_as_class(result, type)

    @with_shortcut
    def fill(self: Any, value: Any) -> None:
        """Set every element to one number.

        >>> a = sw.empty(2)
        >>> a.fill(7)
        >>> a
        array([7., 7.])
        """
        if not isinstance(value, int) and shapes.ndim(value) != 0:
            found = shapes.shape(value)
            raise ValueError(f"fill() takes one number, not an array of shape {found}")
        self[...] = value

    def to_device(self: _Self, device: str, /, *, stream: None = None) -> _Self:  # type: ignore[misc]
        """The array itself, since "cpu" is the only device.

        >>> sw.ones(1).to_device("cpu")
        array([1.])
        """
        check_device(device)
        if stream is not None:
            raise ValueError("the CPU has no streams")
        return self

    @with_shortcut
    def __matmul__(self: Any, other: ArrayLike) -> ndarray:
        return _multiply_matrices(self, other)  # type: ignore[no-any-return]

    def __rmatmul__(self: Any, other: ArrayLike) -> ndarray:
        return _multiply_matrices(other, self)  # type: ignore[no-any-return]

    def __imatmul__(self: _Self, other: ArrayLike) -> _Self:  # type: ignore[misc]
        if answer := offer_operator(matmul, (self, other), self):
            return answer[0]  # type: ignore[no-any-return]
        product = self @ other
        if shapes_differ(product.shape, self.shape):
            raise ValueError(f"@= cannot store a result of shape {product.shape} in {self.shape}")
        self[...] = product.astype(self.dtype, casting="same_kind", copy=False)
        return self

    def __contains__(self: Any, value: object) -> bool:
        return bool(reductions.any(self == value))

    def __round__(self: Any, ndigits: SupportsIndex | None = None) -> Any:
        if ndigits is None and self.ndim == 0:
            return round(self.tolist())
        return elementwise.round(self, operator.index(ndigits or 0))

    def __array_namespace__(self: Any, *, api_version: str | None = None) -> ModuleType:
        array_api.check_version(api_version)
        return sys.modules["stridewise"]

    __array__ = foreign.to_numpy
    __array_interface__ = property(foreign.array_interface)
    __array_ufunc__ = numpy_dispatch.array_ufunc
    __array_function__ = numpy_dispatch.array_function
    __dlpack__ = dlpack.export
    __dlpack_device__ = dlpack.device_of
    __reduce__ = _pickling.reduce_with_state
    __reduce_ex__ = _pickling.reduce_array
    __setstate__ = _pickling.set_state
    __repr__ = printing.repr_of
    __str__ = printing.str_of
    __format__ = printing.formatted
