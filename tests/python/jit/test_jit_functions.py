"""Sorting, searching, statistics and transforms of NumPy's, as the engine does them under `jit`."""

import random

import numpy as np
import pytest
from jitted import assert_engine_runs, check, compare, define, twins

import stridewise as sw
from stridewise._jit import substitutes

#: `x` and `y` are vectors, `m` is a matrix, `k` has small integers, and `s` ascends.
BUILTINS = [
    *("np.sort(m, 0, 'stable')", "np.argsort(k, kind='stable')", "x.argsort(kind='mergesort')"),
    *("x.sort()", "m.sort(axis=0)", "m[::-1].sort()", "np.count_nonzero(m > 0, axis=0)"),
    *("np.flatnonzero(m > 0)", "np.argwhere(m > 0)", "np.argwhere(x > 0)", "np.argwhere(x > 1e99)"),
    *("np.bincount(k)", "np.bincount(k, minlength=99)", "np.bincount(k - 1)", "np.take(m, k)"),
    *("m.take(k[:9] % 4, axis=1)", "np.take(m, k[:6].reshape(2, 3), 0)", "x.take(k + 10**6)"),
    *("np.diff(x)", "np.diff(m, axis=0)", "np.diff(m > 0)", "np.diff(m[:1], axis=0)"),
    *("np.column_stack((x, y))", "np.column_stack([m, m[:, 0]])", "np.ascontiguousarray(m)"),
    *("m[:, None].squeeze()", "np.squeeze(m)", "np.squeeze(m[None], 0)", "m[:1, :1].squeeze()"),
    *("np.size(m) + np.ndim(m)", "np.size([1, 2])", "np.max([x[0], y[1], 2])", "np.sum([])"),
    *("np.any((x[0] > 0, False))", "m.astype('f4')", "np.zeros(3, 'b1')"),
]
ROUGH_BUILTINS = [
    *("np.linalg.norm(m)", "np.linalg.norm(m, axis=1)", "np.linalg.norm(m, 2, 0, True)"),
    *("np.linalg.norm(m[:4], 2)", "np.linalg.norm(x, ord=2)", "np.bincount(k, abs(x))"),
]
SUBSTITUTES = [
    *("np.unique(k)", "np.unique(x, return_counts=True)", "np.unique(x, True, True, True)"),
    *("np.intersect1d(k, k * 2)", "np.union1d(k, k * 2)", "np.setdiff1d(k, k * 2)"),
    *("np.isin(x, y)", "np.isin(k, k * 2, invert=True)", "np.median(x)", "np.median(m, axis=0)"),
    *("np.percentile(x, [5, 50.5])", "np.quantile(x, 0.3)", "np.quantile(m, 0.25, axis=1)"),
    *("np.searchsorted(s, x)", "np.searchsorted(s, m, side='right')", "np.digitize(x, s)"),
    *("np.lexsort((x, k))", "np.fft.fft2(m)", "np.fft.irfft(m, axis=0)", "np.fft.rfftn(m)"),
]
ROUGH_SUBSTITUTES = ["np.interp(x, s, s * s)", "np.convolve(x, s, 'same')", "np.angle(x + 1j * y)"]
#: NumPy's own answer to these is an error, a warning, or rests on its algorithm.
LEFT_TO_NUMPY = [
    *("np.searchsorted(y, x)", "np.digitize(x, y)", "np.interp(x, y, y)", "np.quantile(x, 2)"),
    *("np.median(m, 5)", "np.unique(m, axis=0)", "np.fft.fftn(m, (4, 4))", "np.median(x[:0])"),
    *("np.convolve(x * 1e30, s * 1e300)", "np.median(x, overwrite_input=True)"),
    "np.linalg.cholesky(np.outer(abs(s[:9]) + 1, abs(s[:9]) + 1))",
]
EXPRESSIONS = BUILTINS + ROUGH_BUILTINS + SUBSTITUTES + ROUGH_SUBSTITUTES + LEFT_TO_NUMPY


@pytest.fixture(autouse=True)
def _as_after_long_use(monkeypatch):
    monkeypatch.setattr(substitutes.substitutes, "elements_seen", substitutes.MIN_ELEMENTS_SEEN)


def function_of(expression):
    return define(f"def main(x, y, m, k, s):\n    return {expression}", np=np)["main"]


def arguments_for(rng, count, dtype="f8", is_wild=False):
    # No zeros, whose sign among equals is not promised.
    x, y = (np.round(rng.normal(0, 9, (2, count))) + (0.5 if dtype[0] == "f" else 0)).astype(dtype)
    if is_wild:
        x[rng.integers(count, size=6)] = [np.nan, np.inf, -np.inf] * 2
    m = x.reshape(-1, 4).copy(order="F" if is_wild else "C")
    return x, y, m, rng.integers(0, 25, count), np.arange(-9, 9).astype(dtype)


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_a_function_equals_numpys(expression, thresholds, rng):
    is_rough = expression in ROUGH_BUILTINS + ROUGH_SUBSTITUTES
    for count in (100, 9000):
        for kind in (("f8", False), ("f8", True), ("f4", False), ("i4", False)):
            if not (is_rough and count > 100 and kind[0] == "f4"):  # NumPy's long sums are rougher.
                arguments = arguments_for(rng, count, *kind)
                compare(function_of(expression), *arguments, xp=np, is_rough=is_rough, note=kind)


@pytest.mark.parametrize("expression", SUBSTITUTES + ROUGH_SUBSTITUTES)
def test_the_engine_runs_a_large_call(expression, rng):
    arguments = twins(arguments_for(rng, 40_000), np)
    assert "Python" not in assert_engine_runs(sw.jit(function_of(expression)), *arguments)


@pytest.mark.parametrize("expression", [each for each in SUBSTITUTES if "fft" in each])
def test_a_transform_that_is_large_enough_for_threads(expression, rng):
    compare(function_of(expression), *arguments_for(rng, 200_000), xp=np)


def test_draws_keep_their_order_and_explain_makes_none():
    def walk(generator, turns):
        random.seed(1)
        np.random.seed(2)
        total = np.zeros(2000)
        for _ in range(turns):
            total = total * random.random() + np.random.randn(2000) + generator.integers(0, 9)
        return total + generator.normal(0, turns - 4)

    for turns in (5, 3):  # The second has a negative scale.
        compare(lambda: walk(np.random.default_rng(0), turns), xp=np)  # noqa: B023
    generator = np.random.default_rng(0)
    sw.jit(walk).explain(generator, 5)
    assert generator.random() == np.random.default_rng(0).random()


def test_type_tests_and_atleast_give_pythons_answers(xp):
    class Counting(type):
        def __instancecheck__(cls, value):
            print("asked")
            return True

    anything = Counting("Anything", (), {})

    def f(a, b):
        kinds = isinstance(a * 2, xp.ndarray), isinstance(a[0], (int, float)), isinstance(2, float)
        return kinds, isinstance(a, anything), xp.atleast_1d(a), xp.atleast_2d(a), xp.atleast_2d(b)

    check(f, np.arange(3.0), np.ones((2, 2)), xp=xp)
