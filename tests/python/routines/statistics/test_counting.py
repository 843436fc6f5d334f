"""bincount, histograms and bit packing agree with NumPy."""

import numpy as np
import pytest
from oracle import assert_same, random_layout
from orderings import assert_like_numpy, assert_same_bits

import stridewise as sw

ESTIMATORS = ["auto", "doane", "fd", "rice", "scott", "sqrt", "stone", "sturges"]


@pytest.mark.parametrize("dtype", ["?", "i1", "u2", "i4", "i8", "u8"])
def test_bincount(rng, dtype, threads):
    for n in (1, 50, 60_001):
        x, weights = rng.integers(0, 100, n).astype(dtype), rng.random(n, "f4")
        assert_same_bits(sw.bincount(random_layout(rng, x)), np.bincount(x))
        assert_same_bits(
            sw.bincount(x, random_layout(rng, weights), 150), np.bincount(x, weights, 150)
        )


def test_bincount_refuses_more_bins_than_can_exist():
    for x in (np.int64([2**63 - 1]), np.int64([2**62]), np.uint64([2**63 + 5])):
        with pytest.raises(ValueError, match=r"\d{19}"):
            sw.bincount(x)


@pytest.mark.parametrize("dtype", ["i1", "u8", "f4", "f8"])
def test_histogram(rng, dtype):
    a = (rng.integers(0, 200, (40, 500)) / 2).astype(dtype)
    for bins in (1, 7, 100, [0, 10, 10, 50.5, 60], [-np.inf, 5, np.inf]):
        for limits in (None, (10, 60), (0.1, 33.3), (5, 5)):
            assert_like_numpy("histogram", a, bins, limits)
    for weights in (rng.integers(0, 3, a.shape), rng.random(a.shape), a * 1j + 1):
        assert_like_numpy("histogram", a, 9, weights=weights, rtol=1e-5)
        assert_like_numpy("histogram", a, [0, 5, 50], None, True, weights, rtol=1e-5)


@pytest.mark.parametrize("estimator", ESTIMATORS)
def test_bin_estimators(rng, estimator):
    samples = [rng.normal(size=300), rng.exponential(size=77).astype("f4"), rng.integers(0, 4, 500)]
    for a in [*samples, np.ones(5), np.zeros(0), np.array([1.0, 2.0])]:
        assert_like_numpy("histogram_bin_edges", a, estimator)
        assert_like_numpy("histogram_bin_edges", a, estimator, (0, 2.5))


@pytest.mark.parametrize("bitorder", ["big", "little"])
def test_bit_packing(rng, bitorder):
    for shape in [(), (0,), (8,), (290,), (3, 17), (9, 64), (16, 2, 5), (2, 0)]:
        a = rng.integers(0, 256, shape, "u1")
        for axis in (None, 0, -1, 3):
            for bits in (a > 100, a & 0x82, (a % 3).astype("i8") * 256):
                assert_like_numpy("packbits", bits, axis, bitorder)
            for count in (None, 0, 5, 300, -3) if a.size else (None,):
                assert_like_numpy("unpackbits", a, axis, count, bitorder)


def test_bit_packing_on_threads(rng, threads):
    for shape in [(900_001,), (3000, 301)]:
        a = rng.integers(0, 2, shape, "u1")
        assert_like_numpy("packbits", a, -1)
        assert_like_numpy("unpackbits", np.packbits(a, -1), -1)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("bincount", [[]]),
        ("bincount", [[], None, 3]),
        ("bincount", [[1, -1]]),
        ("bincount", [[[1]]]),
        ("bincount", [np.ones(2)]),
        ("bincount", [[1], [1, 2]]),
        ("bincount", [[1], np.array([1j])]),
        ("bincount", [[1], None, -1]),
        ("histogram", [[]]),
        ("histogram", [[True, False, True], 2]),
        ("histogram", [[np.nan, 1]]),
        ("histogram", [[np.nan, 1], 2, (0, 1)]),
        ("histogram", [[np.nan, 1], [0, 1]]),
        ("histogram", [[1e20, 1e20], 2]),
        ("histogram", [[1, 2], 0]),
        ("histogram", [[1, 2], 2.5]),
        ("histogram", [[1, 2], [1]]),
        ("histogram", [[1, 2], [2, 1]]),
        ("histogram", [[1, 2], [[1, 2]]]),
        ("histogram", [[1, 2], "best"]),
        ("histogram", [[1, 2], 2, (1, 0)]),
        ("histogram", [[1, 2], 2, None, None, [1]]),
        ("histogram", [[1, 2], "auto", None, None, [1, 1]]),
        ("packbits", [[1.0]]),
        ("packbits", [[1], None, "middle"]),
        ("unpackbits", [[1]]),
        ("unpackbits", [np.uint8([1]), None, -9]),
    ],
)
def test_edge_cases(name, arguments):
    assert_like_numpy(name, *arguments)


@pytest.mark.parametrize("dtype", ["int32", "int64"])
@pytest.mark.parametrize("weights", [None, "float32", "float64"])
def test_bincount_into_more_bins_than_a_cache_holds(rng, threads, dtype, weights):
    numbers = rng.integers(0, 200_003, 700_001).astype(dtype)
    numbers[:5000] %= 100  # These are added before the table's size is known.
    terms = weights and rng.standard_normal(numbers.size).astype(weights)
    for length in (0, 300_000):
        got = sw.bincount(sw.asarray(numbers), terms, length)
        assert_same(got, np.bincount(numbers, terms, length))
