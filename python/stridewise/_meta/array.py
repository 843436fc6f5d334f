"""The classes of arrays without data, and how each relates to the arrays that it is a view of."""

from __future__ import annotations

import math
import operator
from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, NoReturn, SupportsIndex, cast

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import convert_operand
from .._core.creation import full_like
from .._core.dtypes import DType, as_dtype
from .._core.scalar_base import AnyScalar
from .._core.symbolic import Symbolic
from .._core.typing import DTypeLike
from ..exceptions import NoDataError
from .dim import Dim, fresh, symbol
from .numbers import USE_CONTROL_FLOW, WeakNumber, is_weak
from .scope import UNTRACED, Cell, Value, current

__all__ = ["Dim", "meta"]


class Spec(NamedTuple):
    """All that a rule finds out about a result."""

    shape: tuple[Any, ...]
    strides: tuple[Any, ...]
    dtype: DType


def dense(shape: tuple[Any, ...], dtype: DType, order: str = "C") -> Spec:
    return Spec(*_engine.empty.infer(shape, dtype, order))  # type: ignore[attr-defined]


class Step(NamedTuple):
    """How a view follows from its parent."""

    op: str
    args: tuple[Any, ...]  #: Those after the array.
    #: From the parent's value and a new value of the view, the parent's new value.
    undo: Callable[[Value, Value, tuple[Any, ...]], Value]


class Window:
    """An array's place in a cell: all of it, or a step away from another window."""

    __slots__ = ("_seen", "_value", "base", "cell", "parent", "spec", "step", "writable")

    def __init__(
        self, spec: Spec, cell: Cell, parent: Window | None = None, step: Step | None = None
    ) -> None:
        self.spec, self.cell, self.parent, self.step = spec, cell, parent, step
        self.writable: bool = parent.writable if parent else True
        self.base: ndarray | None = None
        self._value = cell.value
        self._seen: Value | None = None  # What the cell held when `_value` was right.

    def read(self) -> Value:
        """Its present value. After a write to the cell, the steps are taken again."""
        if self.parent is None:
            return self.cell.load()
        scope = current()
        if self._seen is not self.cell.load() or not scope.sees(self._value):
            value = self.parent.read()
            if self.step is not None:
                source, value = value, Value(self.spec.shape, self.spec.dtype)
                scope.add(self.step.op, (source, *self.step.args), (value,))
            self._value, self._seen = value, self.cell.value
        return self._value

    def write(self, value: Value) -> None:
        if self.parent is None:
            return self.cell.store(value)
        step = self.step
        self.parent.write(step.undo(self.parent.read(), value, step.args) if step else value)
        self._value, self._seen = value, self.cell.value
        return None


def _refusing(what: str, hint: str = "") -> Callable[..., NoReturn]:
    def refuse(self: MetaArray, /, *arguments: Any, **options: Any) -> NoReturn:
        raise NoDataError(f"{what} needs values, but a {self._mode} array has none{hint}")

    return refuse


class MetaArray(Symbolic, ndarray):
    """A meta or traced array. It has every method of `ndarray`, and the engine never reads it."""

    __slots__ = ()
    _window: Window = vars(_engine.Array)["base"]

    def __new__(cls, *arguments: Any, **options: Any) -> Any:
        raise TypeError("make arrays without data with sw.meta()")

    @property
    def shape(self) -> tuple[Any, ...]:
        return self._window.spec.shape

    @shape.setter
    def shape(self, shape: Any) -> None:
        self._set_shape(shape)

    @property
    def strides(self) -> tuple[Any, ...]:
        return self._window.spec.strides

    @property
    def dtype(self) -> DType:
        return self._window.spec.dtype

    @property
    def ndim(self) -> int:
        return len(self._window.spec.shape)

    @property
    def size(self) -> Any:
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize

    @property
    def nbytes(self) -> Any:
        return self.size * self.itemsize

    @property
    def base(self) -> Any:
        return self._window.base

    @property
    def _mode(self) -> str:
        return "traced" if self._window.cell.scope.is_tracing else "meta"

    def __repr__(self) -> str:
        return f"{self._mode}({self.shape}, {self.dtype})"

    __str__ = __repr__

    def __format__(self, specification: str) -> str:
        return format(self.tolist(), specification) if specification else repr(self)

    def __len__(self) -> int:
        if self.ndim == 0:
            raise TypeError("len() of unsized object")
        if isinstance(self.shape[0], Dim):
            raise NoDataError(
                f"len() and iteration need an int, but the length is {self.shape[0]}: use "
                ".shape[0], and sw.while_loop to loop over it"
            )
        return int(self.shape[0])

    def __iter__(self) -> Iterator[ndarray]:
        if self.ndim == 0:
            raise TypeError("iteration over a 0-d array")
        return ndarray.__iter__(self)

    def __getitem__(self, key: Any) -> ndarray:
        return _engine.get_item(self, key, 0)

    def __setitem__(self, key: Any, value: Any) -> None:
        _engine.set_item(self, key, value, 0)

    def __index__(self) -> int:
        if self.ndim or self.dtype.kind not in "iu":
            raise TypeError("only integer scalar arrays can be converted to a scalar index")
        return int(self)

    def _compare(self, other: Any, compare: Any, answer: bool) -> Any:
        if isinstance(other, Symbolic) or convert_operand(other) is not None:
            return compare(self, other)
        return NotImplemented if isinstance(self, AnyScalar) else full_like(self, answer, bool, "C")

    def __eq__(self, other: Any) -> Any:
        return self._compare(other, ndarray.__eq__, False)

    def __ne__(self, other: Any) -> Any:
        return self._compare(other, ndarray.__ne__, True)

    __bool__ = _refusing("bool(), `if` or `while`", f": {USE_CONTROL_FLOW}")
    __int__ = _refusing("a conversion to int")
    __float__ = _refusing("a conversion to float")
    __array__ = _refusing("NumPy", ": use Stridewise's functions")
    __reduce__ = __reduce_ex__ = _refusing("pickling")
    tolist = _refusing("tolist()")
    item = _refusing("item()")


class MetaScalar(MetaArray, AnyScalar):
    """Where eager code has a scalar."""

    __slots__ = ()
    __iter__ = None  # type: ignore[assignment]

    def _rebind(self, *operands: Any) -> Any:
        return NotImplemented

    # On a scalar, `+=` makes a new one.
    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ifloordiv__ = __imod__ = __ipow__ = _rebind
    __ilshift__ = __irshift__ = __iand__ = __ior__ = __ixor__ = _rebind

    def _weakened(self) -> MetaArray:
        return array_over(self._window, MetaNumber)


def _weak_comparison(name: str) -> Any:
    def compare(self: MetaScalar, other: Any) -> Any:
        result = getattr(MetaScalar, name)(self, other)
        return result._weakened() if is_weak(other) and result is not NotImplemented else result

    return compare


class MetaNumber(WeakNumber, MetaScalar):
    """Where eager code has a Python number."""

    __slots__ = ()

    def _example(self) -> complex:
        return self.dtype.type(1).item()  # type: ignore[no-any-return]

    # On Python's numbers, these give Python's numbers again.

    __lt__, __le__, __gt__, __ge__, __eq__, __ne__ = map(
        _weak_comparison, ("__lt__", "__le__", "__gt__", "__ge__", "__eq__", "__ne__")
    )

    @property  # type: ignore[misc]
    def real(self) -> Any:
        return cast(MetaScalar, super().real)._weakened()

    @property  # type: ignore[misc]
    def imag(self) -> Any:
        return cast(MetaScalar, super().imag)._weakened()

    def conjugate(self, out: Any = None, /) -> Any:
        return cast(MetaScalar, super().conjugate(out))._weakened()

    def __round__(self, ndigits: SupportsIndex | None = None) -> Any:
        return cast(MetaScalar, super().__round__(ndigits))._weakened()


def array_over(window: Window, cls: type[MetaArray] = MetaArray) -> MetaArray:
    return _engine.without_data(cls, window)


def array_of(value: Value, spec: Spec | None = None, cls: type[MetaArray] = MetaArray) -> MetaArray:
    """An array with elements of its own, by default in C order."""
    return array_over(Window(spec or dense(value.shape, value.dtype), Cell(value)), cls)


def _as_dimension(given: Any) -> Any:
    if isinstance(given, str):
        if not given.isidentifier():
            raise ValueError(f"a dimension's name must be an identifier, not {given!r}")
        return symbol(given)
    if isinstance(given, Dim):
        return given
    if isinstance(given, bool) or not (given is None or hasattr(given, "__index__")):
        raise TypeError(f"a dimension is an int, a name or None, not {given!r}")
    return fresh() if given is None or given == -1 else operator.index(given)


def meta(shape: Any, dtype: DTypeLike = None, order: str = "C") -> ndarray:
    """An array without data; float64 by default. A dimension is an int, a name, or None or -1.

    Array code runs on it, and gives the shapes, dtypes and errors that data would give.

    >>> images = sw.meta(("batch", 3, 224, 224), "float32")
    >>> images[::2].reshape(-1, 224).mean(axis=1)
    meta((672*((batch + 1)//2),), float32)
    """
    if order not in ("C", "F"):
        raise ValueError(f"order must be 'C' or 'F', not {order!r}")
    is_single = isinstance(shape, str) or not hasattr(shape, "__iter__")
    dimensions = tuple(map(_as_dimension, [shape] if is_single else shape))
    spec = dense(dimensions, as_dtype(dtype), order)
    value = Value(spec.shape, spec.dtype)
    value.scope = UNTRACED  # Even in a traced function, it has no place in the graph.
    return array_over(Window(spec, Cell(value, UNTRACED)))
