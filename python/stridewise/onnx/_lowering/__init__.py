"""From the engine's primitives to ONNX's operators."""

from . import images, lists, reading, reductions, shapes, sorting, writing  # noqa: F401
from .elementwise import FORMULAS
from .registry import LOWERINGS

__all__ = ["FORMULAS", "LOWERINGS"]
