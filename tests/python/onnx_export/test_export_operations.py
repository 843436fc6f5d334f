"""Reductions, sorting, shapes, products, padding and pooling, exported with unknown lengths."""

import numpy as np
import pytest
from oracle import FLOATS, INTEGERS, outcome, pick, random_values

import stridewise as sw

from .exported import THOROUGH, Exported, like

DTYPES = ["bool", *INTEGERS, *FLOATS]
SHAPES = [(3, 4, 5), (1, 1, 1), (2, 1, 7), (0, 3, 2), (2, 0, 3), (3, 2, 0), (0, 0, 0)]

#: Expressions of a 3-d array `x`, whose results are exact.
EXACT = """
x.max(1), x.min((0, 2), keepdims=True), x.max(), x.max(())
x.max(1, initial=3), x.min(0, where=x > 1, initial=5), sw.fmax.reduce(x, 2, initial=0)
sw.fmax.reduce(x, 1), sw.fmin.reduce(x, None)
x.any(1), x.all((0, 2)), x.any(), x.all(keepdims=True), sw.logical_xor.reduce(x, 1)
sw.count_nonzero(x), sw.count_nonzero(x, 1, keepdims=True), *sw.nonzero(x)
x.argmax(1), x.argmin(1, keepdims=True)
x.argmax(), x.argmin(keepdims=True)
x.cumsum(1), x.cumsum(), sw.maximum.accumulate(x, 2)
x.cumprod(0)
sw.subtract.reduce(x, 1), sw.subtract.reduce(x, 1, initial=2, where=x > 0)
sw.sort(x), sw.sort(x, 0), sw.argsort(x, 1), sw.sort(x, None)
sw.sort(x, 1, descending=True), sw.argsort(x, descending=True)
sw.top_k(x, 1), sw.top_k(x, x.shape[2] // 2)
sw.partition(x, 0)[..., 0], sw.take_along_axis(x, sw.argpartition(x, 0), -1)[..., 0] + 0
sw.searchsorted(sw.sort(x[:, ::2], None), x), sw.searchsorted(sw.sort(x, None), x, "right")
sw.searchsorted(x.ravel(), x, sorter=x.ravel().argsort())
sw.bincount((x > 0).ravel() * 3), sw.bincount((x > 0).ravel() * 1, (x > 5).ravel(), 4)
x.reshape(-1), x.reshape(x.shape[2], x.shape[1], x.shape[0]), x.T.ravel(), x.ravel("F")
x.reshape(x.shape[0], -1), x.reshape(-1, 1, x.shape[0])
x.reshape(2, x.any() * 0 - 1), x.reshape(x.any() * 0 + x.size)
x.T, x.swapaxes(0, 1).T, x[None].squeeze(0), sw.expand_dims(x, (0, 2)), x.real, x.imag
sw.broadcast_to(x, (2, *x.shape)), sw.tile(x, (2, 1, 2)), sw.flip(x), sw.flip(x, 1)
x.diagonal(), x.diagonal(1, 2, 0), x.diagonal(-2, 1, 2), sw.triu(x), sw.tril(x, -1)
sw.concatenate([x, x[:, 1:], x > 0], 1), sw.stack([x, x], -1), sw.roll(x, 2, 1)
sw.repeat(x, 2, 1), sw.repeat(x, x.shape[0]), sw.repeat(x, sw.arange(x.shape[2]) % 3, 2)
sw.zeros_like(x), sw.ones(x.shape[1:], x.dtype), sw.full((x.size, 2), 3), sw.eye(x.shape[0])
sw.arange(x.shape[0]), sw.arange(x.size, -3, -2), sw.arange(0.5, x.shape[1], 0.3, "float32")
sw.pad(x, 1), sw.pad(x, ((0, 2), (1, 0), (2, 3)), constant_values=1)
sw.pad(x, ((0, 0), (1, 2), (2, 0)), "edge"), sw.pad(x, 1, "maximum")
sw.pad(x, (2, 9), "reflect"), sw.pad(x, (4, 1), "wrap"), sw.pad(x, 3, "symmetric")
sw.reflection_pad2d(x, (2, 1, 0, 2)), sw.reflection_pad2d(x[None], (3, -2, -1, 1))
sw.take_along_axis(x, x.argsort(1), 1), sw.take_along_axis(x, x.argsort(2)[:1, :1, :2], 2)
sw.take(x, [0, -1], 1), sw.take(x, [7, -9], mode="wrap"), sw.index_select(x, 1, [0, 0])
""".strip().splitlines()
#: Those whose floats depend on the order of a sum.
ROUNDED = """
x.sum(), x.sum(1), x.sum((0, 2), keepdims=True), x.sum(2, initial=2, where=x > 0), x.sum(())
x.sum(1, x.dtype), (x > 0).sum(0), x.prod(1), x[:2, :2].prod((0, 1), keepdims=True)
x.mean(), x.mean(1), x.var((0, 2)), x.std(1, ddof=1, keepdims=True)
abs(x) @ abs(x).mT, abs(x) @ sw.ones(x.shape[2], x.dtype), abs(x).ravel() @ abs(x).ravel()
sw.adaptive_avg_pool2d(abs(x), (3, 2)), sw.adaptive_avg_pool2d(abs(x), (None, 1))
sw.adaptive_avg_pool3d(abs(x)[None], (5, 1, 3)), sw.adaptive_avg_pool2d(abs(x), x.shape[0])
""".strip().splitlines()


def values_of(rng, shape, dtype):
    """With ties, and with the values that runtimes get wrong."""
    values = random_values(rng, shape, dtype)
    if dtype in INTEGERS:
        rare = [np.iinfo(dtype).min, np.iinfo(dtype).max, np.iinfo(dtype).max // 3, 1]
    else:
        rare = [1] if dtype == "bool" else [np.nan, np.inf, -np.inf, 0, 1, 1]
    chosen = rng.random(shape) < pick(rng, (0, 0.2, 0.6))
    values[chosen] = rng.choice(np.array(rare, dtype), np.count_nonzero(chosen))
    return values


@pytest.mark.parametrize("expression", EXACT + ROUNDED)
def test_expression(rng, expression):
    function = eval(f"lambda x: ({expression})")
    checked = 0
    for dtype in DTYPES if THOROUGH else ["float32", pick(rng, DTYPES[:-2])]:
        runs = [values_of(rng, shape, dtype) for shape in SHAPES]
        runs = [x for x in runs if not isinstance(outcome(function, sw.array(x)), Exception)]
        opsets = [13, pick(rng, (17, 18, 21))]
        for opset in (opsets if THOROUGH else [opsets[dtype == "float32"]]) if runs else ():
            exported = Exported(function, *like(runs[0]), opset=opset)
            for x in runs:
                note = f"{dtype}{x.shape} at opset {opset}"
                exported.check(x, ulps=8 * (expression in ROUNDED), note=note)
                checked += 1
        if runs and (THOROUGH or dtype == "float32"):
            x = pick(rng, runs)
            Exported(function, sw.array(x)).check(x, ulps=8 * (expression in ROUNDED), note=x.shape)
    assert checked
