"""Sorting, searching, statistics and transforms of NumPy's, as the engine does them under `jit`."""

import random

import numpy as np
import pytest
from function_calls import EXPRESSIONS, ROUGH_BUILTINS, ROUGH_SUBSTITUTES, SUBSTITUTES
from jitted import assert_engine_runs, assert_same_facts, check, compare, define, observe, twins

import stridewise as sw
from stridewise._jit import substitutes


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


def test_arrays_in_a_list_are_assigned_one_by_one_as_in_numpy():
    def swap(a):
        a[:] = a[1], a[0]

    compare(swap, np.array([[1.0, 2], [3, 4]]), xp=np)


def test_a_determinants_parts_are_unpacked_in_the_engine():
    def f(a):
        sign, logarithm = np.linalg.slogdet(a)
        return sign, logarithm

    assert "Python" not in check(f, np.array([[1.0, 3], [2, 1]]), xp=np, is_rough=True)


@pytest.mark.parametrize(
    "draw",
    [
        *("old.randint(7)", "old.randint(-5, i + 1)", "old.randint(2**31 - 1)", "old.randint(1)"),
        *(
            "old.randint(2**40)",
            "old.randint(i % 300)",
            "old.rand()",
            "old.rand(2)",
            "old.random()",
        ),
        *("old.uniform()", "old.uniform(-0.1, i)", "old.uniform(2, 1)", "old.uniform(0.5)"),
        *("new.integers(7)", "new.integers(-2**31 + 1, 2**31 - 1)", "new.integers(3, high=9)"),
        *("new.random()", "new.uniform(np.float32(0.1), 3)", "new.uniform(500, 1000 - i)"),
        "(old.randint(9), old.randn(), new.integers(np.int8(9)), new.random(), new.normal())",
    ],
)
@pytest.mark.parametrize("source", [np.random.MT19937, np.random.PCG64, np.random.Philox])
def test_single_draws_are_numpys_own(draw, source):
    text = f"def f(old, new, log):\n for i in range(1, 700): log.append({draw})"
    f, results = define(text, np=np)["f"], []
    for each in (sw.jit(f), f):
        old, new, log = np.random.RandomState(source(1)), np.random.Generator(source(2)), []
        results.append(observe(each, (old, new, log)))
        results[-1].add("next", (old.random(), new.random()))
    assert_same_facts(*results)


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
