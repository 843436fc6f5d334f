"""ONNX: the export behind `Graph.to_onnx`, and ONNX's own operators on the engine.

>>> (sw.onnx.Tensor([-7, 7]) / 2).value
array([-3,  3])
"""

try:
    import onnx as _onnx  # noqa: F401
except ModuleNotFoundError as _error:
    raise ModuleNotFoundError(
        "stridewise.onnx needs the package onnx, which comes with the extra of that name: "
        'pip install "stridewise[onnx]"',
        name="onnx",
    ) from _error

from . import backend
from ._export import ExportError
from ._tensor import Tensor

__all__ = ["ExportError", "Tensor", "backend"]
