"""unique and the set operations agree with NumPy."""

import itertools

import numpy as np
import pytest
from oracle import DTYPES
from orderings import assert_like_numpy, draw

import stridewise as sw


@pytest.mark.parametrize("dtype", DTYPES, ids=str)
def test_unique(rng, dtype):
    for shape in [(), (0,), (1,), (8, 30)]:
        a = draw(rng, dtype, shape, "special")
        for *returns, equal_nan in itertools.product([False, True], repeat=4):
            # Without indices NumPy sorts unstably, which shows in the order of distinct NaNs.
            if returns[0] or equal_nan or not returns[1]:
                assert_like_numpy("unique", a, *returns, equal_nan=equal_nan)
        assert_like_numpy("unique_all", a)


def test_array_api_forms_keep_nans_apart():
    a = [2.0, np.nan, 1.0, 2.0, np.nan]
    np.testing.assert_array_equal(sw.unique_values(a), [1, 2, np.nan, np.nan])
    assert sw.unique_counts(a).counts.tolist() == [1, 2, 1, 1]
    assert sw.unique_inverse(a).inverse_indices.tolist() == [1, 2, 0, 1, 3]


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint64", "float32", "complex128"])
def test_unique_slices(rng, dtype):
    for shape in [(30,), (40, 2), (2, 30, 2), (0, 2), (3, 0)]:
        a = rng.integers(-1, 2, shape).astype(dtype)
        for axis in range(-1, a.ndim + 1):
            assert_like_numpy("unique", a, True, True, True, axis)
            assert_like_numpy("unique", a, axis=axis)


@pytest.mark.parametrize("name", ["intersect1d", "union1d", "setdiff1d", "setxor1d", "isin"])
def test_set_operations(rng, name):
    for first, second in itertools.product(["?", "i1", "u2", "i8", "f4", "f8", "c8"], repeat=2):
        for shapes in [((3, 5), (4,)), ((0,), (3,)), ((3,), (0,)), ((), ())]:
            a, b = draw(rng, first, shapes[0], "special"), draw(rng, second, shapes[1], "special")
            assert_like_numpy(name, a, b)


def test_options_of_set_operations(rng):
    a, b = rng.integers(0, 30_000, (2, 20_000))
    assert_like_numpy("intersect1d", a.reshape(100, -1), b, return_indices=True)
    assert_like_numpy("isin", a, b, invert=True)
    a, b = rng.permutation(50)[:30], rng.permutation(50)[:20]
    assert_like_numpy("intersect1d", a, b, True, True)
    for name in ("intersect1d", "setdiff1d", "setxor1d", "isin"):
        assert_like_numpy(name, a, b, assume_unique=True)
    for kind in ("sort", "table", "hash"):
        assert_like_numpy("isin", a, b, kind=kind)
        assert_like_numpy("isin", a / 2, b, kind=kind)


def test_isin_compares_signed_and_unsigned_exactly():
    signed, unsigned = (
        np.int64([2**63 - 1, -1, 2**62 + 1]),
        np.uint64([2**63, 2**64 - 1, 2**62 + 1]),
    )
    assert sw.isin(signed, unsigned).tolist() == [False, False, True]
    assert sw.isin(unsigned, signed).tolist() == [False, False, True]
