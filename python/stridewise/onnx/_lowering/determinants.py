"""Determinants."""

from typing import Any

from .._model import forms
from .._model.choices import equal, select
from .._model.control import loop_while, type_of, varying
from .._model.wire import INT64, Wire, apply, as_wire, cast
from .registry import lowers
from .slices import take_range


def _eliminate(product: Wire, x: Wire) -> list[Wire]:
    """One step of Gauss's elimination on a stack of matrices, which loses a row and a column."""
    count, n = product.shape[0], x.shape[1]
    column = abs(take_range(x, None, 1, 2))
    best = apply("ArgMax", column, axis=1, dtype=INT64, shape=[count, 1, 1])
    row = apply("GatherElements", x, forms.expand(best, [count, 1, n]), axis=1, shape=[count, 1, n])
    is_best = equal(forms.unsqueeze(forms.positions_along(n), [1]), best)
    others = take_range(select(is_best, take_range(x, None, 1, 1), x), 1, None, 1)
    pivot = take_range(row, None, 1, 2)
    factors = take_range(others, None, 1, 2) / select(equal(pivot, 0), 1, pivot)
    rest = take_range(others, 1, None, 2) - factors * take_range(row, 1, None, 2)
    signed = forms.squeeze(select(equal(best, 0), pivot, -pivot), [1, 2])
    return [as_wire(n) > 1, product * signed, rest]


@lowers("linalg.det", with_result=True)
def det(a: Wire, *, result: Any) -> Wire:
    x = cast(a, result.dtype)
    if x.dtype == "float32":
        return apply("Det", x, shape=x.shape[:-2])
    # ONNX Runtime has no Det for float64.
    stack = forms.merge(x, 0, x.ndim - 2)
    ones = forms.full(stack.shape[:1], 1, x.dtype)
    types = [type_of(ones), varying(stack)]
    product, _ = loop_while(as_wire(x.shape[-1]) > 0, [ones, stack], types, _eliminate)
    return forms.reshape(product + 0.0, x.shape[:-2])
