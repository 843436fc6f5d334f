"""The products, sliding sums and covariances that are built on matmul."""

import numpy as np
import pytest
from oracle import DTYPES, assert_same, outcome, pick, random_array, random_shape

import stridewise as sw

EXACT_OR_DOUBLE = ["bool", "int8", "uint16", "int64", "float64", "complex128"]


def check(name, *arguments, **keywords):
    want = outcome(getattr(np, name), *arguments, **keywords)
    note = f"{name} {[getattr(x, 'shape', x) for x in arguments]} {keywords}"
    is_inexact = getattr(want, "dtype", np.dtype(int)).kind in "fc"
    tolerance = 1e-9 if is_inexact else 0
    assert_same(
        outcome(getattr(sw, name), *arguments, **keywords), want, tolerance, tolerance, note
    )


def operand(rng, shape):
    return random_array(rng, shape, pick(rng, EXACT_OR_DOUBLE))


@pytest.mark.parametrize("name", ["dot", "vdot", "inner", "outer", "kron", "cross"])
def test_products_of_two(rng, name):
    for _ in range(400):
        check(name, *(operand(rng, random_shape(rng, 3, (0, 1, 2, 3, 3, 3, 3))) for _ in "ab"))


def test_dot_needs_an_out_of_its_dtype():
    out = sw.empty(2)
    assert sw.dot(sw.eye(2), [1, 2], out) is out
    assert out.tolist() == [1, 2]
    with pytest.raises(ValueError, match="float64, not float32"):
        sw.dot(sw.eye(2), [1, 2], sw.empty(2, "f4"))


def test_tensordot(rng):
    for _ in range(400):
        a, b = (operand(rng, random_shape(rng, 4, (0, 2, 2, 2, 2, 3))) for _ in "ab")
        count = rng.integers(min(a.ndim, b.ndim) + 1)
        pairs = [
            (rng.permutation(x.ndim)[:count] - pick(rng, (0, x.ndim))).tolist() for x in (a, b)
        ]
        check("tensordot", a, b, pick(rng, (count, pairs)))


def test_cross_along_axes(rng):
    a, b = operand(rng, (3, 4)).astype("f8"), operand(rng, (4, 3))
    check("cross", a, b, axisa=0, axisc=0)
    check("cross", a, b.T, axis=0)
    with pytest.warns(DeprecationWarning, match="2-dimensional"):
        sw.cross([1, 2], [3, 4])


def test_trace(rng):
    for _ in range(200):
        a = operand(rng, random_shape(rng))
        check("trace", a, rng.integers(-2, 3), pick(rng, (0, -1)), 1, pick(rng, (None, "c16")))


@pytest.mark.parametrize("name", ["convolve", "correlate"])
@pytest.mark.parametrize("mode", ["valid", "same", "full"])
def test_sliding_products(rng, name, mode):
    for _ in range(150):
        lengths = [pick(rng, (0, 1, 2, 3, 4, 5, 8, 21, 70, 300)) for _ in "av"]
        check(name, *(operand(rng, (length,)) for length in lengths), mode)
    check(name, operand(rng, (9000,)), operand(rng, (600,)), mode)
    check(name, [1.0, 2.0, 3.0], [np.inf, 1.0], mode)
    check(name, np.ones((2, 2)), [1], mode)
    check(name, 2, [1, 2], mode)
    check(name, [1], [1], mode + "?")


@pytest.mark.parametrize("dtype", DTYPES)
def test_convolve_keeps_the_dtype(dtype):
    check("convolve", np.arange(5).astype(dtype), np.arange(3).astype(dtype))


@pytest.mark.parametrize("name", ["cov", "corrcoef"])
def test_covariance(rng, name):
    for _ in range(400):
        shape = random_shape(rng, pick(rng, (2, 2, 2, 3)), (0, 1, 2, 5, 5, 6, 6))
        x, y = (random_array(rng, shape, pick(rng, ("i4", "f4", "f8", "c16"))) for _ in "xy")
        keywords = {"y": pick(rng, (None, y)), "rowvar": pick(rng, (True, False))}
        if name == "cov" and min(shape, default=0) > 2:
            weights = [None, rng.integers(1, 4, 5), rng.random(5), -np.ones(5), np.zeros(5)]
            keywords |= {"bias": pick(rng, (True, False)), "ddof": pick(rng, (None, 0, 2, 0.5))}
            keywords |= {
                "fweights": pick(rng, weights[:2] * 2 + weights),
                "aweights": pick(rng, weights[:3]),
            }
        check(name, x, **keywords)


def test_covariance_in_single_precision_and_without_freedom():
    assert sw.cov([[1, 2, 4], [3, 1, 0]], dtype="f4").dtype == "f4"
    with pytest.warns(RuntimeWarning, match="Degrees of freedom"), sw.errstate(all="ignore"):
        assert sw.isnan(sw.cov([1.0]))
