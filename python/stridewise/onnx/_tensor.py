"""A tensor whose operators are ONNX's, run at once."""

import operator
from collections.abc import Callable, Iterator
from typing import Any

import onnx

from .._core.array import ndarray
from .._core.conversion import array, asarray
from .._core.creation import empty, zeros
from .._core.dtypes import DType, isdtype, result_type
from ._operators import run_operator
from ._protos import to_code, to_numpy

_FIRST_INDEXING_OPSET = 13


def _binary(name: str, reflected: bool = False) -> Callable[["Tensor", Any], "Tensor"]:
    def method(self: "Tensor", other: Any) -> Any:
        operand = self._operand(other, is_exponent=name == "Pow" and not reflected)
        if operand is None:
            return NotImplemented
        inputs = (operand, self.value) if reflected else (self.value, operand)
        if name == "Mod" and isdtype(self.dtype, "real floating"):
            return self._run(name, *inputs, fmod=1)
        return self._run(name, *inputs)

    method.__doc__ = f"ONNX's {name}."
    return method


def _bound(given: Any) -> int | None:
    return None if given is None else operator.index(given)


class Tensor:
    """An array with ONNX's results and type checks. `Tensor(None)` is an absent optional value.

    Nothing is promoted: both operands have one dtype, which a Python number takes from the other.
    Each item of a key acts on its own axis, as in `oindex`.

    >>> x = sw.onnx.Tensor(sw.arange(12).reshape(3, 4))
    >>> x[sw.onnx.Tensor([2, 0]), 1:3] / -2
    Tensor(array([[-4, -5],
                  [ 0, -1]]), opset=18)
    >>> x + sw.ones(4, "int32")
    Traceback (most recent call last):
    TypeError: Add at opset 18 takes inputs of one type, not int64 and int32
    """

    __module__ = "stridewise.onnx"
    __slots__ = ("_opset", "_value")
    # Makes an array on the left hand its operator over to the reflected one here.
    __array_ufunc__ = None

    def __init__(self, value: Any, opset: int = 18) -> None:
        self._opset = operator.index(opset)
        latest = onnx.defs.onnx_opset_version()
        if not 1 <= self._opset <= latest:
            raise ValueError(f"there is no opset {opset}: ONNX's go from 1 to {latest}")
        given = value._value if isinstance(value, Tensor) else value
        self._value: ndarray | None = None if given is None else asarray(given)

    @property
    def value(self) -> ndarray:
        """The array. An absent value has none, and raises a ValueError."""
        if self._value is None:
            raise ValueError("this Tensor is an absent optional, and has no value")
        return self._value

    @property
    def opset(self) -> int:
        """The opset whose operators it runs."""
        return self._opset

    @property
    def rank(self) -> int:
        """The number of axes."""
        return self.value.ndim

    @property
    def is_scalar(self) -> bool:
        """Whether the rank is 0."""
        return self.rank == 0

    @property
    def shape(self) -> tuple[int, ...]:
        """The length of each axis."""
        return self.value.shape

    @property
    def dtype(self) -> DType:
        """The elements' type, as NumPy names it."""
        return self.value.dtype

    @property
    def onnx_dtype(self) -> int:
        """The elements' type, as a member of `onnx.TensorProto.DataType`."""
        return to_code(self.dtype)

    def numpy(self) -> Any:
        """The value as a NumPy array that shares its memory.

        >>> type(sw.onnx.Tensor([1, 2]).numpy())
        <class 'numpy.ndarray'>
        """
        return to_numpy(self.value)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> Any:
        return to_numpy(self.value, dtype, copy)

    def _item(self) -> Any:
        if self.value.size != 1:
            raise ValueError(f"a Tensor of shape {self.shape} is not one number")
        return self.value.item()

    def __bool__(self) -> bool:
        return bool(self._item())

    def __int__(self) -> int:
        return int(self._item())

    def __float__(self) -> float:
        return float(self._item())

    def __index__(self) -> int:
        if not isdtype(self.dtype, "integral") or self.value.size != 1:
            raise TypeError(f"a Tensor of {self.dtype} and shape {self.shape} is not one integer")
        return int(self)

    def __len__(self) -> int:
        return len(self.value)

    def __iter__(self) -> Iterator["Tensor"]:
        return (self[i] for i in range(len(self)))

    def __repr__(self) -> str:
        value = repr(self._value).replace("\n ", "\n " + " " * len("Tensor("))
        return f"Tensor({value}, opset={self.opset})"

    def _run(self, name: str, *inputs: ndarray, **attributes: Any) -> "Tensor":
        return Tensor(run_operator(name, self.opset, inputs, attributes)[0], self.opset)

    def _operand(self, other: Any, is_exponent: bool) -> ndarray | None:
        if isinstance(other, Tensor):
            return other.value
        if hasattr(other, "dtype"):
            return asarray(other)
        if not isinstance(other, int | float | complex | list | tuple):
            return None
        given = asarray(other)
        # Numbers of a higher kind keep their own type, and meet the operator's check.
        sample = zeros((), given.dtype).item()
        if result_type(self.dtype, sample) != self.dtype or (is_exponent and type(sample) is int):
            return given
        return asarray(other, self.dtype)

    def __getitem__(self, key: Any) -> "Tensor":
        if self.opset < _FIRST_INDEXING_OPSET:
            raise RuntimeError(
                f"indexing needs opset {_FIRST_INDEXING_OPSET} or later, not {self.opset}"
            )
        items = key if isinstance(key, tuple) else (key,)
        if len(items) > self.rank:
            raise IndexError(f"too many indices: {len(items)} for a Tensor of rank {self.rank}")
        ranges, dropped, gathers = self._parse(items)
        result = self
        if ranges:
            result = self._run("Slice", self.value, *array(ranges).T)
        if dropped:
            result = self._run("Squeeze", result.value, array(dropped))
        # From the last axis, so that a change of rank moves no axis that is still to come.
        for axis, indices in reversed(gathers):
            result = self._run("Gather", result.value, indices, axis=axis)
        return self._run("Identity", self.value) if result is self else result

    def _parse(
        self, items: tuple[Any, ...]
    ) -> tuple[list[tuple[int, int, int, int]], list[int], list[tuple[int, ndarray]]]:
        """Slice's start, end, axis and step; Squeeze's axes; and Gather's axis and indices."""
        ranges, dropped, gathers = [], list[int](), []
        for axis, (item, length) in enumerate(zip(items, self.shape, strict=False)):
            if isinstance(item, slice):
                kept = range(length)[_bound(item.start) : _bound(item.stop) : _bound(item.step)]
                if len(kept) < 2:
                    kept = range(kept[0], kept[0] + 1) if kept else range(0)
                if kept != range(length):
                    end = kept.stop if kept.stop >= 0 else -length - 1
                    ranges.append((kept.start, end, axis, kept.step))
            elif type(item) is int:
                if not -length <= item < length:
                    raise IndexError(
                        f"index {item} is out of bounds for axis {axis} with size {length}"
                    )
                ranges.append((item % length, item % length + 1, axis, 1))
                dropped.append(axis)
            elif isinstance(item, Tensor | list) or hasattr(item, "dtype"):
                indices = empty(0, "int64") if type(item) is list and not item else item
                gathers.append((axis - len(dropped), Tensor(indices).value))
            else:
                raise TypeError(f"a Tensor takes ints, slices and index tensors, not {item!r}")
        return ranges, dropped, gathers

    def __neg__(self) -> "Tensor":
        return self._run("Neg", self.value)

    def __invert__(self) -> "Tensor":
        return self._run("Not", self.value)

    def __ne__(self, other: Any) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else ~equal

    __add__, __radd__ = _binary("Add"), _binary("Add", reflected=True)
    __sub__, __rsub__ = _binary("Sub"), _binary("Sub", reflected=True)
    __mul__, __rmul__ = _binary("Mul"), _binary("Mul", reflected=True)
    __truediv__, __rtruediv__ = _binary("Div"), _binary("Div", reflected=True)
    __pow__, __rpow__ = _binary("Pow"), _binary("Pow", reflected=True)
    __mod__, __rmod__ = _binary("Mod"), _binary("Mod", reflected=True)
    __matmul__, __rmatmul__ = _binary("MatMul"), _binary("MatMul", reflected=True)
    __and__, __rand__ = _binary("And"), _binary("And", reflected=True)
    __or__, __ror__ = _binary("Or"), _binary("Or", reflected=True)
    __lt__, __le__ = _binary("Less"), _binary("LessOrEqual")
    __gt__, __ge__ = _binary("Greater"), _binary("GreaterOrEqual")
    __eq__ = _binary("Equal")  # type: ignore[assignment]
