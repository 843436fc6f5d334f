"""From the engine's primitives to ONNX's operators."""

from . import (  # noqa: F401
    determinants,
    fourier,
    images,
    lists,
    reading,
    reductions,
    shapes,
    sorting,
    windows,
    writing,
)
from .elementwise import FORMULAS
from .registry import LOWERINGS

__all__ = ["FORMULAS", "LOWERINGS"]
