"""Converts dtypes, arrays and attributes to and from ONNX's messages."""

from typing import Any

import numpy as np
import onnx

from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.dtypes import ALL, DType

_CODES = {dtype: int(onnx.helper.np_dtype_to_tensor_dtype(dtype)) for dtype in ALL}
_DTYPES = {code: dtype for dtype, code in _CODES.items()}


def to_code(dtype: DType) -> int:
    """ONNX's number for a dtype."""
    return _CODES[dtype]


def type_name(code: int) -> str:
    """The name that the operators' specifications use for a type, such as "double"."""
    return str(onnx.TensorProto.DataType.Name(code)).lower()


def from_code(code: int) -> DType:
    if code not in _DTYPES:
        raise NotImplementedError(f"Stridewise has no dtype for ONNX's {type_name(code)}")
    return _DTYPES[code]


def to_numpy(array: ndarray, dtype: Any = None, copy: bool | None = None) -> Any:
    return np.array(array, dtype, copy=copy)


def to_tensor(array: ndarray, name: str = "") -> onnx.TensorProto:
    return onnx.numpy_helper.from_array(to_numpy(array), name)


def from_tensor(tensor: onnx.TensorProto) -> ndarray:
    from_code(tensor.data_type)
    return asarray(onnx.numpy_helper.to_array(tensor))


def read_attributes(node: onnx.NodeProto) -> dict[str, Any]:
    """A node's attributes, with tensors as arrays and text as `str`."""

    def read(value: Any) -> Any:
        if isinstance(value, onnx.TensorProto):
            return from_tensor(value)
        return value.decode() if isinstance(value, bytes) else value

    return {each.name: read(onnx.helper.get_attribute_value(each)) for each in node.attribute}
