"""Sums, means and variances are accurate along every axis, and equal at any thread count."""

import math

import numpy as np
import pytest
from oracle import BFLOAT16, assert_same, pick, random_array

import stridewise as sw

SHAPES = [(400_003,), (150_000, 3), (20_000, 20), (9, 40_000), (500, 600), (30, 3000, 5)]


def axes_of(shape):
    return [None, *range(len(shape)), *([(0, 2)] if len(shape) == 3 else [])]


@pytest.mark.parametrize("dtype", ["float16", BFLOAT16, "float32", "complex64"])
def test_narrow_floats_are_rounded_once(dtype, rng):
    ulp = float(sw.finfo(dtype).eps)
    for shape in SHAPES:
        a = (0.05 + 0.1 * rng.random(shape)).astype(dtype)
        a = a + a[::-1] * 1j if dtype == "complex64" else a
        exact = a.astype("complex128" if dtype == "complex64" else "float64")
        for axis in axes_of(shape):
            for name in ("sum", "mean", "std"):
                got = np.asarray(getattr(sw, name)(a, axis)).astype(exact.dtype)
                want = getattr(exact, name)(axis)
                np.testing.assert_allclose(got, want, 0.51 * ulp, 1e-7 * ulp, err_msg=name)


def test_masked_and_nan_means_are_accurate_too():
    a = sw.full((300_000, 2), 0.1, "float32")
    a[::7] = sw.nan
    assert sw.nanmean(a, 0).tolist() == pytest.approx([0.1, 0.1], 2e-7)
    assert a.astype("float16").mean(0, where=a == a).tolist() == [float(np.float16(0.1))] * 2


def test_doubles_are_added_pairwise():
    a = sw.full((500_000, 16), 0.1)
    assert a.sum(0).tolist() == pytest.approx([50_000] * 16, rel=1e-14, abs=0)
    assert float(a.sum()) == pytest.approx(800_000, rel=1e-14, abs=0)


def test_variance_survives_a_large_mean(rng):
    noise = rng.integers(-1000, 1000, (30_000, 16)) / 1024
    for axis in (None, 0, 1):
        assert_same(sw.var(noise + 2.0**40, axis), noise.var(axis), 1e-13)
    assert sw.full(100_001, 0.1).var() == 0


@pytest.mark.parametrize("name", ["sum", "mean", "var", "prod", "cumsum", "argmax"])
def test_thread_count_changes_no_bit(name, rng):
    before = sw.get_num_threads()
    try:
        for shape in SHAPES:
            a = random_array(rng, shape, pick(rng, ["float64", "float64", "float32", "complex128"]))
            a = 1 + a / 1e4 if name == "prod" else a
            for axis in axes_of(shape)[: len(shape) + 1]:
                results = set()
                for count in (1, 2, 5):
                    sw.set_num_threads(count)
                    results.add(getattr(sw, name)(a, axis).tobytes())
                assert len(results) == 1, (shape, a.strides, axis)
    finally:
        sw.set_num_threads(before)


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "complex128"])
def test_var_mean_is_var_and_mean(dtype, rng):
    for shape, axis in [((7,), None), ((5, 6, 7), (0, 2)), ((40_000, 3), 0), ((300, 400), -1)]:
        a = random_array(rng, shape, dtype)
        wide = a.astype(np.result_type(dtype, float))
        for correction, keepdims in [(1, False), (0, True), (2.5, False)]:
            variance = wide.var(axis, ddof=correction, keepdims=keepdims).astype(a.real.dtype)
            mean = wide.mean(axis, keepdims=keepdims).astype(dtype)
            got = sw.var_mean(a, axis, correction=correction, keepdims=keepdims)
            assert_same(got, (variance, mean), 1e3 * np.finfo(dtype).eps, 1e-13)


def test_var_mean_agrees_with_pytorch(rng):
    torch = pytest.importorskip("torch")
    a = rng.normal(size=(4, 5, 6)) + 1j * rng.normal(size=(4, 5, 6))
    for values in (a, a.real.copy()):
        want = torch.var_mean(torch.from_numpy(values), (0, 2))
        assert_same(sw.var_mean(values, (0, 2)), [each.numpy() for each in want], 1e-13)


@pytest.mark.parametrize("length", [3, 100_000])
def test_the_mean_beside_an_undefined_variance_is_still_infinite(length):
    a = sw.ones(length)
    a[1] = sw.inf
    with sw.errstate(invalid="ignore"):
        variance, mean = sw.var_mean(a)
    assert math.isnan(variance) and mean == sw.inf


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex64", "complex128"])
@pytest.mark.parametrize("shape", [(1, 1), (100, 3), (3, 100), (41, 41), (2, 70_001)])
def test_sums_of_negative_zeros_have_numpys_sign(dtype, shape):
    zeros = -np.zeros(shape, dtype)
    start = zeros[0, 0].item()
    mask = np.arange(shape[1]) % 2 == 1
    for axis in (None, 0, 1):
        for options in ({}, {"initial": 0}, {"initial": start}, {"initial": start, "where": mask}):
            got = sw.asarray(zeros).sum(axis, **options)
            assert got.tobytes() == zeros.sum(axis, **options).tobytes(), (axis, options)
    for axis in (0, 1):
        starts = [0, shape[axis] // 2]
        got = sw.add.reduceat(zeros, starts, axis)
        assert got.tobytes() == np.add.reduceat(zeros, starts, axis).tobytes()


@pytest.mark.parametrize("dtype", ["float16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("shape", [(100, 3), (3, 100), (41, 41)])
def test_the_spread_of_nan_is_quiet(dtype, shape):
    a = np.ones(shape, dtype)
    a[0, 0] = np.nan
    with sw.errstate(all="raise"):
        for axis in (None, 0, 1):
            assert_same(sw.std(a, axis), a.std(axis))
            assert_same(sw.var(a, axis, ddof=1), a.var(axis, ddof=1))
