"""Comparing and choosing, of tensors and of lengths."""

from typing import Any

from ..._core import ufuncs
from ..._routines.mathematics import reductions
from .wire import BOOL, INT64, Length, Wire, apply, as_length, as_wire, broadcast_shape, current


def equal(a: Any, b: Any) -> Wire:
    return apply("Equal", a, b, dtype=BOOL)


def is_nan(x: Wire) -> Wire:
    return apply("IsNaN", x, dtype=BOOL)


def _may_be_negative_zero(x: Wire) -> bool:
    if not x.is_float or x.made_by("Abs", "Exp") or not current().is_exact:
        return False
    if x.constant is not None:
        return bool(reductions.any((x.constant == 0) & ufuncs.signbit(x.constant)))
    sources = x.made_by("Cast", "Expand", "Reshape", "Unsqueeze")
    return not sources or _may_be_negative_zero(sources[0])


def select(condition: Wire, a: Any, b: Any) -> Wire:
    """One Where, for values among which the sign of a zero does not matter."""
    like = next((each.dtype for each in (a, b) if isinstance(each, Wire)), INT64)
    a, b = as_wire(a, like), as_wire(b, like)
    shape = broadcast_shape(condition.shape, a.shape, b.shape)
    if condition.constant is not None and condition.ndim == 0:
        chosen: Wire = a if condition.constant else b
        if list(chosen.shape) == shape:
            return chosen
    return apply("Where", condition, a, b, dtype=like, shape=shape)


def where(condition: Wire, a: Any, b: Any) -> Wire:
    """`a` where the condition holds and `b` elsewhere, bit for bit.

    ONNX Runtime's Where keeps a -0.0 only from its second value, and only beside a 0-d first.
    """
    like = next((each.dtype for each in (a, b) if isinstance(each, Wire)), INT64)
    a, b = as_wire(a, like), as_wire(b, like)
    if not _may_be_negative_zero(a) and not _may_be_negative_zero(b):
        return select(condition, a, b)
    # The runtime would take a Not away, and swap the values.
    if negated := condition.made_by("Not"):
        condition, opposite = negated[0] ^ True, negated[0]
    else:
        opposite = condition ^ True
    if a.ndim == 0 and not _may_be_negative_zero(a):
        return select(condition, a, b)
    if b.ndim == 0 and not _may_be_negative_zero(b):
        return select(opposite, b, a)
    return select(opposite, 1, a) * select(condition, 1, b)


def smaller(a: Length, b: Length) -> Length:
    return a if a == b else as_length(apply("Min", a, b))


def larger(a: Length, b: Length) -> Length:
    return a if a == b else as_length(apply("Max", a, b))


def broadcast_length(a: Length, b: Length) -> Length:
    (sure,) = broadcast_shape([a], [b])
    return select(equal(a, 1), b, a) if sure is None else sure


def wrapped(position: Length, length: Length) -> Length:
    """A position that may count from the end, as one from the front."""
    if isinstance(position, int):
        return position if position >= 0 else position + length
    return select(position < 0, position + length, position)
