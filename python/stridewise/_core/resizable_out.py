"""PyTorch's rule for `out=`: an empty one is resized to fit, and any other must fit already."""

from typing import Any

from .. import _engine
from .array import ndarray
from .conversion import deliver
from .modes import beside
from .symbolic import is_empty_shape, shapes_differ


def fit_output(out: Any, shape: tuple[int, ...]) -> None:
    """Give `out` this shape if it is empty, and else insist that it has it."""
    if not hasattr(out, "shape") or not shapes_differ(tuple(out.shape), shape):
        return
    if not isinstance(out, ndarray) or not is_empty_shape(out.shape):
        raise ValueError(
            f"out= has shape {tuple(out.shape)}, but the result has {shape}; only an empty "
            "Stridewise array is resized"
        )
    if not out.flags.writeable:
        raise ValueError("out= is read-only")
    _engine.rebind(out, beside([out], _engine.zeros)(shape, out.dtype, "C"))


def deliver_resizing(result: ndarray, out: Any, casting: str) -> ndarray:
    """As `deliver`, under this rule."""
    if isinstance(out, ndarray):
        if not _engine.can_cast(result.dtype, out.dtype, casting):
            raise TypeError(f"cannot cast the result from {result.dtype} to {out.dtype} of out=")
        fit_output(out, result.shape)
    return deliver(result, out, casting)
