"""Medians and quantiles agree with NumPy."""

import numpy as np
import pytest
from oracle import DTYPES
from orderings import assert_like_numpy

import stridewise as sw

METHODS = [
    "inverted_cdf",
    "averaged_inverted_cdf",
    "closest_observation",
    "interpolated_inverted_cdf",
    "hazen",
    "weibull",
    "linear",
    "median_unbiased",
    "normal_unbiased",
    "lower",
    "higher",
    "midpoint",
    "nearest",
]
AXES = [None, 0, -1, (2, 0), ()]


def with_nans(rng, shape):
    a = rng.random(shape)
    a[rng.random(shape) < 0.15] = np.nan
    return a


@pytest.mark.parametrize("method", METHODS)
def test_methods_at_and_between_the_values(rng, method):
    for n in (1, 2, 5, 8, 1000):
        q = np.concatenate([np.arange(41) / 40, rng.random(5)])
        assert_like_numpy("quantile", rng.random(n), q, method=method)
        assert_like_numpy("nanpercentile", with_nans(rng, n), 100 * q, method=method)


@pytest.mark.parametrize("method", METHODS)
def test_result_dtypes(method):
    for dtype in ("i1", "u8", "f2", "f4", "f8"):
        a = np.array([8, 1, 4, 2, 30], dtype)
        for q in (0.3, 1, [0.3], [0, 1], np.float32([0.3]), np.float64(0.3)):
            for name in ("quantile", "percentile", "nanquantile"):
                assert_like_numpy(name, a, q, method=method, rtol=1e-6)


@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
@pytest.mark.parametrize("keepdims", [False, True])
def test_axes_and_nans(rng, name, keepdims):
    for axis in AXES[:-1]:
        for q in (0.5, [0.9, 0.1, 1]):
            for method in ("linear", "nearest", "weibull"):
                a = with_nans(rng, (3, 4, 5))
                assert_like_numpy(name, a, q, axis, method=method, keepdims=keepdims)


@pytest.mark.parametrize("name", ["median", "nanmedian"])
def test_medians(rng, name):
    for axis in AXES:
        for keepdims in (False, True):
            assert_like_numpy(name, with_nans(rng, (3, 4, 5)), axis, keepdims=keepdims)
    for dtype in DTYPES:
        for n in (1, 6, 7):
            assert_like_numpy(name, rng.integers(0, 120, n).astype(dtype))
    assert_like_numpy(name, rng.random(100_000))
    assert_like_numpy(name, with_nans(rng, (20, 3000)), 1)


@pytest.mark.parametrize("name", ["quantile", "nanquantile"])
def test_weights(rng, name):
    q = np.arange(11) / 10
    for a in (rng.integers(0, 9, (3, 4, 20)), with_nans(rng, (3, 4, 20))):
        weights = rng.integers(0, 4, a.shape)
        for axis in (None, -1, (2, 0)):
            assert_like_numpy(name, a, q, axis, method="inverted_cdf", weights=weights)
    a = rng.random((3, 4, 20))
    expected = np.quantile(a, q, (2, 0), method="inverted_cdf", weights=weights[:, 0].T)
    actual = getattr(sw, name)(a, q, (2, 0), method="inverted_cdf", weights=weights[:, 0].T)
    np.testing.assert_array_equal(actual, expected)


def test_out_is_filled_and_the_input_is_kept():
    a, out = sw.array([[3.0, 1, 2], [9, 7, 8]]), sw.empty(2)
    assert sw.median(a, 1, out, overwrite_input=True) is out
    assert out.tolist() == [2, 8]
    assert sw.percentile(a, 100, 1, out) is out
    assert out.tolist() == [3, 9]
    assert a.tolist() == [[3, 1, 2], [9, 7, 8]]
    with pytest.raises(ValueError, match="shape"):
        sw.median(a, 0, out)


def test_a_sample_of_only_nans_warns():
    with pytest.warns(RuntimeWarning, match="All-NaN"):
        result = sw.nanmedian([[np.nan, np.nan], [1, np.nan]], axis=1)
    np.testing.assert_array_equal(result, [np.nan, 1])


def test_extreme_values_do_not_overflow():
    assert sw.quantile(np.int8([-100, 100]), 0.5) == 0
    assert sw.median([1.7e308] * 3) == sw.nanmedian([1.7e308, np.nan]) == 1.7e308


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("median", [[]], {}),
        ("median", [3], {}),
        ("median", [np.zeros((0, 2))], {"axis": 0}),
        ("median", [np.zeros((0, 2))], {"axis": 1}),
        ("median", [[1, np.inf, np.inf]], {}),
        ("median", [[1, 2]], {"axis": 1}),
        ("median", [[[1, 2]]], {"axis": (0, 0)}),
        ("nanmedian", [[]], {}),
        ("nanquantile", [[], 0.5], {}),
        ("quantile", [[], 0.5], {}),
        ("quantile", [np.zeros((0, 2)), 0.5], {"axis": 1}),
        ("quantile", [[1, 2, 4], [[0.1, 0.2], [0.3, 0.4]]], {}),
        ("quantile", [[1, 2], []], {}),
        ("quantile", [[1, 2], [[[0.5]]]], {}),
        ("quantile", [[1, 2], 1.5], {}),
        ("quantile", [[1, 2], np.nan], {}),
        ("quantile", [[1j], 0.5], {}),
        ("quantile", [[True, False], 0.5], {}),
        ("quantile", [[True, False], 0.5], {"method": "higher"}),
        ("quantile", [[1, 2], 0.5], {"method": "cubic"}),
        ("quantile", [[1, 2], 0.5], {"weights": [1, 1]}),
        ("quantile", [[1, 2], 0.5], {"weights": [1, -1], "method": "inverted_cdf"}),
        ("quantile", [[1, 2], 0.5], {"weights": [0, 0], "method": "inverted_cdf"}),
        ("quantile", [[1, 2], 0.5], {"weights": [1], "method": "inverted_cdf"}),
        ("quantile", [[1, 2], 0.5, 0], {"weights": [1], "method": "inverted_cdf"}),
        ("percentile", [[1, 2], -1], {}),
    ],
)
def test_edge_cases(name, arguments, keywords):
    assert_like_numpy(name, *arguments, **keywords)
