"""Coin flips with a probability for each element, as in PyTorch."""

from .. import _engine
from .._core.array import ndarray
from .._core.conversion import asarray
from .._core.resizable_out import deliver_resizing
from .._core.typing import ArrayLike
from ._generator import Generator
from ._legacy import RandomState, shared_state

__all__ = ["bernoulli"]


def bernoulli(
    p: ArrayLike, generator: Generator | RandomState | None = None, out: ndarray | None = None
) -> ndarray:
    """Draw 1 with each element's probability and else 0, in the floating-point dtype of `p`.

    Without a generator it follows `sw.random.seed`. `out` may have any dtype, and is resized if it
    is empty.

    >>> sw.bernoulli([0.0, 1.0, 1.0])
    array([0., 1., 1.])
    """
    source = shared_state if generator is None else generator
    if not isinstance(source, Generator | RandomState):
        raise TypeError(f"generator must come from stridewise.random, but got {generator!r}")
    result = _engine.random.bernoulli(source._next_stream(), asarray(p))
    return deliver_resizing(result, out, "unsafe")
