"""Padding and pooling."""

from collections.abc import Sequence

from .._model import forms
from .._model.choices import larger, select
from .._model.wire import Length, Wire, apply, as_length, as_wire, cast
from .floats import widened
from .reductions import average
from .registry import lowers
from .slices import plain, take_slices


@lowers("nn.reflection_pad2d")
def reflection_pad2d(a: Wire, padding: Sequence[Length]) -> Wire:
    left, right, top, bottom = map(forms.as_position, padding)
    front, back = ([0] * (a.ndim - 2) + pair for pair in ([top, left], [bottom, right]))
    added = [larger(amount, 0) for amount in front + back]
    shape = [n + added[axis] + added[a.ndim + axis] for axis, n in enumerate(a.shape)]
    padded = apply("Pad", a, forms.vector(added), mode="reflect", shape=shape)
    # Pad would crop first, and then have less to mirror.
    kept = [
        slice(larger(-front[i], 0), n - larger(-back[i], 0)) for i, n in enumerate(padded.shape)
    ]
    return take_slices(padded, dict(enumerate(map(plain, kept))))


def _pool_axis(x: Wire, axis: int, count: Length) -> Wire:
    """Window `i` runs from `floor(i * n / count)` up to `ceil((i + 1) * n / count)`."""
    n = x.shape[axis]
    if count == n:
        return x
    if count == 1:
        return average(x, [axis], keepdims=True)
    if isinstance(n, int) and isinstance(count, int) and count and n % count == 0:
        windows = forms.reshape(x, [*x.shape[:axis], count, n // count, *x.shape[axis + 1 :]])
        return average(windows, [axis + 1], keepdims=False)
    divisor = larger(count, 1)
    numbers = forms.unsqueeze(forms.positions_along(count), [1])
    starts, ends = numbers * n / divisor, ((numbers + 1) * n + (divisor - 1)) / divisor
    places = starts + forms.positions_along(as_length(as_wire(n) / divisor + 2))
    trailing = range(2, x.ndim + 1 - axis)
    # Weights of zero would spread an infinity or a NaN into the neighbouring windows.
    windows = forms.gather(x, apply("Min", places, n - 1), axis)
    inside = select(forms.unsqueeze(places < ends, trailing), windows, 0)
    widths = forms.squeeze(forms.unsqueeze(cast(ends - starts, x.dtype), trailing), [1])
    return forms.reduce("ReduceSum", inside, [axis + 1]) / widths


@lowers("nn.adaptive_avg_pool2d", "nn.adaptive_avg_pool3d")
def adaptive_avg_pool(a: Wire, size: Sequence[Length]) -> Wire:
    """AveragePool has windows of one fixed size, which these need not be."""
    x = widened(a)
    for axis, count in enumerate(size, a.ndim - len(size)):
        x = _pool_axis(x, axis, forms.as_position(count))
    return cast(x, a.dtype)
