"""The operators of neural networks."""

import functools
import math
from collections.abc import Callable, Sequence
from typing import Any

from ..._core import ufuncs
from ..._core.array import ndarray
from ..._core.axes import normalize_axis
from ..._core.conversion import array
from ..._routines.indexing.taking import where
from ..._routines.manipulation.windows import sliding_window_view
from ..._routines.padding import pad
from ..._routines.products.matmul import matmul
from .._protos import from_code

#: erf is a Taylor series of this many terms around the nearest of these points. At 6 it is 1.
_ERF_TERMS, _ERF_SPACING, _ERF_END = 8, 1 / 64, 6


def _in_float32(function: Callable[..., Any]) -> Callable[..., Any]:
    """A 16-bit float is rounded once, at the end."""

    @functools.wraps(function)
    def run(x: ndarray, *others: Any, **attributes: Any) -> Any:
        wide = x.astype("float32") if x.itemsize == 2 and x.dtype.kind not in "iu" else x
        return function(wide, *others, **attributes).astype(x.dtype, copy=False)

    return run


@functools.cache
def _erf_series() -> ndarray:
    """A row for each power. The derivatives are Hermite's polynomials times the bell curve."""
    columns = []
    for step in range(int(_ERF_END / _ERF_SPACING) + 1):
        x, hermite = step * _ERF_SPACING, [0.0, 1.0]
        for n in range(_ERF_TERMS - 2):
            hermite.append(-2 * x * hermite[-1] - 2 * n * hermite[-2])
        bell = 2 / math.sqrt(math.pi) * math.exp(-x * x)
        terms = (bell * hermite[n] / math.factorial(n) for n in range(1, _ERF_TERMS))
        columns.append([math.erf(x), *terms])
    return array(columns).T.copy()


def erf(x: ndarray) -> Any:
    size = ufuncs.minimum(abs(x.astype("float64")), _ERF_END)
    nearest = ufuncs.rint(ufuncs.fmax(size, 0) / _ERF_SPACING)
    offset, column = size - nearest * _ERF_SPACING, nearest.astype("int64")
    total: Any = 0
    for row in _erf_series()[::-1]:
        total = total * offset + row[column]
    return ufuncs.copysign(total, x).astype(x.dtype)


def gelu(x: ndarray, *, approximate: str = "none") -> Any:
    if approximate == "tanh":
        return x / 2 * (1 + ufuncs.tanh(math.sqrt(2 / math.pi) * (x + 0.044715 * x * x * x)))
    return x / 2 * (1 + erf(x / math.sqrt(2)))


def sigmoid(x: ndarray) -> Any:
    small = ufuncs.exp(-abs(x))
    return where(x < 0, small, 1) / (1 + small)


def softmax(x: ndarray, *, axis: int = -1, flattens: bool = False) -> Any:
    """Before opset 13 it `flattens`: it takes all axes from this one on."""
    axis = normalize_axis(axis, x.ndim)
    axes = tuple(range(axis, x.ndim)) if flattens else axis
    powers = ufuncs.exp(x - x.max(axes, keepdims=True, initial=-math.inf))
    return powers / powers.sum(axes, keepdims=True)


def layer_normalization(
    x: ndarray,
    scale: ndarray,
    bias: ndarray | None = None,
    *,
    axis: int = -1,
    epsilon: float = 1e-5,
    stash_type: int = 1,
) -> tuple[Any, ...]:
    axes, stash = tuple(range(normalize_axis(axis, x.ndim), x.ndim)), from_code(stash_type)
    wide = x if x.itemsize > stash.itemsize else x.astype(stash, copy=False)
    mean = wide.mean(axes, keepdims=True)
    inverse = 1 / ufuncs.sqrt(wide.var(axes, keepdims=True) + epsilon)
    y = ((wide - mean) * inverse).astype(x.dtype, copy=False) * scale
    return y if bias is None else y + bias, mean.astype(stash), inverse.astype(stash)


def gemm(
    a: ndarray,
    b: ndarray,
    c: ndarray | None = None,
    *,
    alpha: float = 1,
    beta: float = 1,
    transA: int = 0,
    transB: int = 0,
) -> Any:
    y = matmul(a.mT if transA and a.ndim > 1 else a, b.T if transB else b)
    y = y if alpha == 1 else y * alpha
    return (y if c is None or beta == 0 else y + (c if beta == 1 else c * beta)).astype(
        a.dtype, copy=False
    )


def _same_padding(length: int, span: int, stride: int, auto_pad: str) -> tuple[int, int]:
    total = max((-(-length // stride) - 1) * stride + span - length, 0)
    halves = total // 2, total - total // 2
    return halves if auto_pad == "SAME_UPPER" else halves[::-1]


def conv(
    x: ndarray,
    w: ndarray,
    bias: ndarray | None = None,
    *,
    auto_pad: str = "NOTSET",
    dilations: Sequence[int] | None = None,
    group: int = 1,
    kernel_shape: Sequence[int] | None = None,
    pads: Sequence[int] | None = None,
    strides: Sequence[int] | None = None,
) -> Any:
    rank = x.ndim - 2
    strides, dilations, pads = (
        strides or [1] * rank,
        dilations or [1] * rank,
        pads or [0] * 2 * rank,
    )
    spans = [(n - 1) * step + 1 for n, step in zip(w.shape[2:], dilations, strict=True)]
    widths = list(zip(pads[:rank], pads[rank:], strict=True))
    if auto_pad.startswith("SAME"):
        widths = list(map(_same_padding, x.shape[2:], spans, strides, [auto_pad] * rank))
    spatial = tuple(range(2, x.ndim))
    windows = sliding_window_view(pad(x, [(0, 0), (0, 0), *widths]), spans, spatial)
    windows = windows[(..., *(slice(None, None, step) for step in (*strides, *dilations)))]
    places, taps = windows.shape[2 : x.ndim], math.prod(w.shape[1:])
    columns = windows.transpose(0, 1, *range(x.ndim, windows.ndim), *spatial)
    columns = columns.reshape(len(x), group, taps, math.prod(places))
    y = matmul(w.reshape(group, len(w) // group, taps), columns).reshape(len(x), len(w), *places)
    return y if bias is None else y + bias.reshape(-1, *[1] * rank)


OPERATORS: dict[str, Callable[..., Any]] = {
    "Conv": conv,
    "Erf": erf,
    "Gelu": _in_float32(gelu),
    "Gemm": gemm,
    "LayerNormalization": layer_normalization,
    "Relu": lambda x: ufuncs.maximum(x, 0),
    "Sigmoid": _in_float32(sigmoid),
    "Softmax": _in_float32(softmax),
}
