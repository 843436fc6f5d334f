"""`a[key]` gives NumPy's values, dtype, view or copy, and exception."""

import itertools

import numpy as np
import pytest
from keys import random_key, random_mask, translated
from oracle import (
    BFLOAT16,
    DTYPES,
    INTEGERS,
    assert_same,
    outcome,
    pick,
    random_array,
    random_layout,
    random_shape,
)

import stridewise as sw


def check_read(rng, source, key):
    a = sw.asarray(source)
    ours = translated(rng, key)
    if len(key) == 1 and not isinstance(key[0], tuple) and rng.random() < 0.5:
        key, ours = key[0], ours[0]
    got, want = outcome(a.__getitem__, ours), outcome(source.__getitem__, key)
    assert_same(got, want, note=(source.shape, key))
    if isinstance(want, np.ndarray) and want.size:
        is_view = np.shares_memory(want, source)
        assert np.shares_memory(np.asarray(got), source) == is_view, key
        assert sw.explain(a, ours).is_view == is_view, key
    return got


@pytest.mark.parametrize("round_", range(6))
def test_random_keys(rng, round_):
    for _ in range(1000):
        source = random_array(rng, random_shape(rng, 5), pick(rng, [*DTYPES, BFLOAT16]))
        check_read(rng, source, random_key(rng, source.shape))


def test_placement_of_the_broadcast_axes():
    source = np.arange(2 * 3 * 4 * 5).reshape(2, 3, 4, 5)
    a = sw.asarray(source)
    items = (1, slice(None), None, ..., [1, 0], [[0], [1], [1]], True)
    for count in (2, 3, 4):
        for key in itertools.product(items, repeat=count):
            assert_same(outcome(a.__getitem__, key), outcome(source.__getitem__, key), note=key)


def test_shortcuts_equal_the_general_path(rng):
    for _ in range(3000):
        a = sw.asarray(random_array(rng, random_shape(rng), "int16"))
        key = sw._core.keys.normalize_key(random_key(rng, a.shape, mistakes=0.1, arrays=0))
        quick, general = outcome(a.__getitem__, key), outcome(sw._engine.get_item, a, key, 0)
        assert type(quick) is type(general), key
        if isinstance(quick, Exception):
            assert str(quick) == str(general)
        else:
            assert (quick.shape, quick.strides) == (general.shape, general.strides), key
            assert quick.tolist() == general.tolist(), key
            assert quick.base is general.base


def test_one_small_index_array_or_mask(rng):
    for _ in range(1000):
        source = random_array(rng, random_shape(rng), pick(rng, DTYPES)).copy()
        check_read(rng, source, (lone_array(rng, source.shape),))


def lone_array(rng, shape):
    """A dense mask or int64 array that is usually a valid key for `shape`."""
    if rng.random() < 0.5:
        return np.array(random_mask(rng, shape[: rng.integers(4)], mistakes=0.05), bool)
    length = max((*shape, 1)[0], 1) + (rng.random() < 0.05)
    return np.asarray(rng.integers(-length, length, random_shape(rng, 2)))


def large_keys(rng):
    """Keys for shape (300, 257, 3) that take each tuned path, and more than one thread."""
    rows, columns = rng.integers(-300, 300, 5000), rng.integers(-257, 257, 5000)
    everything = slice(None)
    return [
        (rows[:700],),
        (everything, columns[:1500]),
        (rows, columns),
        (rows[:200, None], columns[:300]),
        (rows[:4800].reshape(-1, 3), columns[:4800].reshape(-1, 3), [2, 0, 1]),
        (rows[:4800].reshape(-1, 40), columns[:40], 1),
        (..., [2, 0]),
        (rows.astype("int16")[::2], slice(None, None, -3), 0),
        (rng.random(300) < 0.5,),
        (rng.random((300, 257)) < 0.5,),
        (rng.random((257, 300)).T < 0.01, 1),
        (everything, rng.random((257, 3)) < 0.9),
        (rng.random((300, 257, 3)) < 0.5,),
        (np.ones((300, 257, 3), bool),),
    ]


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64", "complex128"])
def test_large_gathers(rng, threads, dtype):
    values = random_array(rng, (300, 257, 3), dtype)
    for source in (values.copy(), values):
        for key in large_keys(rng):
            check_read(rng, source, key)


@pytest.mark.parametrize("shape", [(256,), (300,), (256, 2), (256, 3), (200,)])
@pytest.mark.parametrize("dtype", ["uint8", "float32", "float64"])
def test_table_lookup_by_bytes(rng, shape, dtype):
    table = random_array(rng, shape, dtype).copy()
    for count in (1, 63, 64, 1000, 200_001):
        check_read(rng, table, (rng.integers(0, 256, count, "uint8"),))


@pytest.mark.parametrize("dtype", INTEGERS)
def test_index_arrays_of_every_dtype_are_checked_to_the_last(dtype):
    a = sw.arange(100)
    for count, place in itertools.product((1, 9, 70_000), (0, -1)):
        index = sw.zeros(count, dtype)
        index[place] = 100
        with pytest.raises(IndexError, match="index 100 is out of bounds for axis 0 with size 100"):
            a[index]


@pytest.mark.parametrize(
    ("key", "message"),
    [
        ((None, 0, ..., 7), "index 7 is out of bounds for axis 2 with size 5"),
        ((0, None, [0, -5]), "index -5 is out of bounds for axis 1 with size 4"),
        ((np.array([2**64 - 1], "uint64"),), "index 18446744073709551615 is .* axis 0 with size 3"),
        ((0, np.uint64(2**64 - 1)), "index 18446744073709551615 is .* axis 1 with size 4"),
        ((0, sw.uint64(2**64 - 1)), "index 18446744073709551615 is .* axis 1 with size 4"),
        ((np.array([-(2**63)]),), "index -9223372036854775808 is out of bounds"),
        (10**30, "out of bounds"),
        (([0, 1], [0, 1, 2]), r"with shapes \(2,\) \(3,\)"),
        ((0, np.ones((4, 6), bool)), "axis 2; size of axis is 5 but .* is 6"),
        ((0, 0, 0, 0), "array is 3-dimensional, but 4 were indexed"),
        ((..., ...), "single ellipsis"),
        (1.0, "only integers"),
        ("name", "only integers"),
        ([0, None], "only integers"),
        (np.array([1.0]), "integer .* type, not float64"),
        ((None,) * 62, "would have 65"),
    ],
)
def test_errors_name_their_cause(key, message):
    a = sw.zeros((3, 4, 5))
    with pytest.raises(IndexError, match=message):
        a[key]
    with pytest.raises(IndexError, match=message):
        a[key] = 0


@pytest.mark.parametrize("key", [slice(0, 1, 0), slice(1.5), slice("a", None), [[0], [0, 1]]])
def test_bad_slices_and_ragged_lists(key):
    assert_same(outcome(sw.zeros(3).__getitem__, key), outcome(np.zeros(3).__getitem__, key))


def test_a_scalar_is_an_int_and_a_0d_array_is_an_index_array():
    m, ids = sw.arange(6).reshape(3, 2), sw.array([2])
    assert m[ids[0]].base is not None
    assert m[ids[0, ...]].base is None


def test_sixty_four_axes():
    a = sw.arange(2).reshape((1,) * 63 + (2,))
    assert a[(0,) * 63 + (1,)] == 1
    assert a[(0,) + ([0],) * 62 + ([1, 0],)].tolist() == [1, 0]
    with pytest.raises(IndexError, match="too many index arrays"):
        a[([0],) * 64]
    assert (a + a)[a >= 0].tolist() == [0, 2]


def test_nonzero_and_where(rng, threads):
    shapes = [random_shape(rng) for _ in range(100)] + [(200_000,), (300, 700), (90_000, 3, 1)]
    for shape in shapes:
        values = random_array(rng, shape, pick(rng, DTYPES))
        source = random_layout(rng, np.where(rng.random(shape) < rng.random(), values, False))
        assert_same(outcome(sw.nonzero, source), outcome(np.nonzero, source))
        other = pick(rng, (2, 1.5, random_array(rng, shape[1:], pick(rng, DTYPES))))
        assert_same(sw.where(source, values, other), np.where(source, values, other))


def test_any_nonzero_byte_is_true():
    mask = sw.array([0, 2, 128, 0] * 40, "uint8").view(bool)
    assert sw.arange(160)[mask].tolist() == [i for i in range(160) if i % 4 in (1, 2)]
    assert (mask & sw.ones(160, bool)).astype("int8").tolist() == [0, 1, 1, 0] * 40
