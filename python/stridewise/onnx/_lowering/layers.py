"""Finds softmax and layer normalization, which each end in a division.

Nodes that compute the same are one node. So a candidate is built, and compared with what is there.
"""

from .._model import forms
from .._model.wire import Wire, apply, current
from .reductions import average

_FIRST_LAYER_NORMALIZATION = 17


def _along(operator: str, x: Wire, axis: int) -> Wire:
    return forms.unsqueeze(forms.reduce(operator, x, [axis]), [axis])


def _softmax(a: Wire, b: Wire) -> Wire | None:
    for shifted in a.made_by("Exp"):
        x, largest = shifted.made_by("Sub") or (shifted, None)
        for axis in range(a.ndim if largest and x.ndim == a.ndim else 0):
            if largest is _along("ReduceMax", x, axis) and b is _along("ReduceSum", a, axis):
                return apply("Softmax", x, axis=axis)
    return None


def _layer_normalization(a: Wire, b: Wire) -> Wire | None:
    if not (a.made_by("Sub") and b.made_by("Sqrt") and b.made_by("Sqrt")[0].made_by("Add")):
        return None
    (x, mean), (variance, epsilon) = a.made_by("Sub"), b.made_by("Sqrt")[0].made_by("Add")
    # The runtime refuses an empty axis, and computes the statistics in float32.
    fits = x.ndim and isinstance(x.shape[-1], int) and x.shape[-1] and x.dtype == "float32"
    if not fits or epsilon.constant is None or epsilon.ndim:
        return None
    last = [x.ndim - 1]
    if mean is not average(x, last, True) or variance is not average(a * a, last, True):
        return None
    ones = forms.full(x.shape[-1:], 1, x.dtype)
    return apply("LayerNormalization", x, ones, epsilon=float(epsilon.constant), shape=x.shape)


def as_layer(a: Wire, b: Wire) -> Wire | None:
    """One operator for `a / b`, if there is one."""
    if current().is_exact or not a.is_float:
        return None
    has_normalization = current().opset >= _FIRST_LAYER_NORMALIZATION
    return _softmax(a, b) or (_layer_normalization(a, b) if has_normalization else None)
