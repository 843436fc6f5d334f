"""Sorting and selection give NumPy's stable order, bit for bit."""

import numpy as np
import pytest
from oracle import BFLOAT16, DTYPES, random_layout
from orderings import PATTERNS, assert_like_numpy, assert_same_bits, comparable, draw, stable_order

import stridewise as sw

ALL_DTYPES = [*DTYPES, BFLOAT16]


@pytest.fixture
def set_threads():
    before = sw.get_num_threads()
    yield sw.set_num_threads
    sw.set_num_threads(before)


def check_sorts(rng, a, ours, axis=-1):
    for descending in (False, True):
        order = stable_order(a, axis, descending)
        assert_same_bits(sw.argsort(ours, axis, descending=descending), order)
        ordered = np.take_along_axis(a, order, axis)
        assert_same_bits(sw.sort(ours, axis, descending=descending), ordered)
        k = int(rng.integers(0, a.shape[axis] + 1))
        best = sw.top_k(ours, k, axis=axis, mode="largest" if descending else "smallest")
        assert_same_bits(best.indices, order.take(np.arange(k), axis))
        assert_same_bits(best.values, ordered.take(np.arange(k), axis))


def check_partitions(rng, a, ours, axis=-1):
    n = a.shape[axis]
    kth = rng.integers(-n, n, rng.integers(1, 4))
    order = np.asarray(sw.argpartition(ours, kth, axis))
    assert (np.sort(np.moveaxis(order, axis, -1)) == np.arange(n)).all()
    arranged = np.asarray(sw.partition(ours, kth, axis))
    assert_same_bits(
        np.sort(arranged.view(f"S{a.itemsize}"), axis), np.sort(a.view(f"S{a.itemsize}"), axis)
    )
    cuts = np.sort(np.concatenate([kth % n, kth % n + 1]))
    for result in (arranged, np.take_along_axis(a, order, axis)):
        pieces = [np.sort(p, axis, stable=True) for p in np.split(comparable(result), cuts, axis)]
        expected = np.sort(comparable(a), axis, stable=True)
        with np.errstate(invalid="ignore"):  # Before 2.4, NumPy warns of a signaling NaN here.
            np.testing.assert_array_equal(np.concatenate(pieces, axis), expected)


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_vectors_of_every_pattern(rng, dtype):
    for pattern in PATTERNS:
        for n in (1, *rng.integers((2, 9, 64, 300, 8200), (9, 64, 300, 2000, 9000))):
            a = draw(rng, dtype, n, pattern)
            check_sorts(rng, a, sw.asarray(a))
            check_partitions(rng, a, sw.asarray(a))


@pytest.mark.parametrize("dtype", ["int32", "int64"])
def test_every_length_of_network_and_remainder(rng, dtype):
    for n in range(530):
        a = draw(rng, dtype, (3, n), "bits")
        assert_same_bits(sw.sort(a), np.sort(a))


@pytest.mark.parametrize("dtype", ALL_DTYPES, ids=str)
def test_any_axis_and_strides(rng, dtype):
    for pattern in PATTERNS:
        shape = rng.permutation([rng.integers(1, 300), *rng.integers(1, 6, rng.integers(3))])
        a = draw(rng, dtype, tuple(shape), pattern)
        for axis in range(-1, a.ndim - 1):
            check_sorts(rng, a, random_layout(rng, a), axis)
            check_partitions(rng, a, random_layout(rng, a), axis)


@pytest.mark.parametrize(
    ("dtype", "shape", "pattern"),
    [
        ("float32", 600_000, "bits"),
        ("int32", 400_000, "common"),
        ("int64", 300_000, "doubling"),
        ("float64", 300_000, "close"),
        ("float64", 100_000, "few"),
        ("float64", (2, 140_000), "special"),
        ("int16", 300_000, "bits"),
        ("uint8", 100_000, "pipe"),
        ("complex64", 50_000, "few"),
        ("complex128", (5000, 7), "bits"),
        ("float16", (300, 300), "bits"),
    ],
)
def test_large_results_do_not_depend_on_threads(dtype, shape, pattern, set_threads):
    a = draw(np.random.default_rng(4), dtype, shape, pattern)
    order = stable_order(a)
    kth = a.shape[-1] // 3
    set_threads(1)
    check_partitions(np.random.default_rng(5), a, sw.asarray(a))
    arranged, positions = np.asarray(sw.partition(a, kth)), np.asarray(sw.argpartition(a, kth))
    for threads in (1, 2, 3, 7):
        set_threads(threads)
        assert_same_bits(sw.argsort(a), order)
        assert_same_bits(sw.sort(a), np.take_along_axis(a, order, -1))
        assert_same_bits(sw.top_k(a, kth, mode="smallest").indices, order[..., :kth])
        assert_same_bits(sw.partition(a, kth), arranged)
        assert_same_bits(sw.argpartition(a, kth), positions)


@pytest.mark.parametrize("dtype", ["int8", "int64", "float32", "float64", "complex128"])
def test_long_rows_that_are_in_order_or_nearly(rng, dtype, threads):
    n = 70_000
    for values in (np.arange(n) // 600, np.arange(n)):
        ordered = np.sort(values.astype(dtype))
        for place in (None, 0, 2047, 2048, n // 2 - 1, n - 2):
            a = ordered.copy()
            if place is not None:
                a[place] = ordered[-1] if place < n - 2 else ordered[0]
            for row in (a, a[::-1]):
                assert_same_bits(sw.argsort(row), stable_order(row))
        check_sorts(rng, np.stack([ordered, ordered[::-1]]), sw.stack([ordered, ordered[::-1]]))


@pytest.mark.parametrize("dtype", ["uint32", "int64"])
def test_keys_that_just_fit_beside_their_positions(rng, dtype):
    for n in (9, 1024, 1025, 32768, 32769):
        spare_bits = 31 - (n - 1).bit_length()
        for highest in (2**spare_bits - 1, 2**spare_bits):
            a = rng.integers(0, highest, n, dtype, endpoint=True)
            a[[3, 5]] = highest, 0
            assert_same_bits(sw.argsort(a), stable_order(a))


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_floats_that_are_their_own_keys(rng, dtype, threads):
    a = rng.integers(0, 8, 100_000).astype(dtype)
    for last in (np.nan, -0.0, -1):
        a[-1] = last
        assert_same_bits(sw.sort(a), np.sort(a, stable=True))


def test_bytes_are_counted(rng, threads):
    raw = rng.integers(0, 256, (2, 140_001), "uint8") * (rng.random((2, 140_001)) < 0.7)
    for dtype in ("uint8", "int8"):
        check_sorts(rng, raw.view(dtype), sw.asarray(raw.view(dtype)))
    assert_same_bits(sw.sort(sw.asarray(raw).view(bool)), np.sort(raw != 0))


@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_bytes_that_are_in_order_or_nearly(rng, dtype, threads):
    ordered = np.sort(rng.integers(0, 256, 400_001, "uint8").view(dtype))
    swapped = ordered.copy()
    swapped[[5, 200_000]] = swapped[[200_000, 5]]
    rows = np.stack([ordered, swapped, ordered[::-1]])
    assert_same_bits(sw.sort(rows), np.sort(rows))
    assert_same_bits(sw.sort(rows, descending=True), np.sort(rows)[:, ::-1])


def test_unaligned_and_broadcast_input():
    values = np.random.default_rng(6).random(500)
    unaligned = np.frombuffer(b"\0" + values.tobytes(), "f8", offset=1)
    assert_same_bits(sw.sort(unaligned), np.sort(values))
    for axis in (0, 1, None):
        assert_like_numpy("argsort", np.broadcast_to(values, (3, 500)), axis, stable=True)


def test_a_sorted_copy_keeps_the_order_of_axes():
    a = sw.zeros((4, 5), order="F")
    assert sw.sort(a).strides == sw.partition(a, 1).strides == a.strides


def test_lexsort(rng):
    for shape in [(0,), (40,), (3000,), (6, 30)]:
        for _ in range(5):
            keys = [draw(rng, d, shape, "special") for d in rng.choice(DTYPES, 3)]
            assert_like_numpy("lexsort", keys, axis=int(rng.integers(len(shape))))
    assert_like_numpy("lexsort", rng.integers(0, 3, (4, 50)))


@pytest.mark.parametrize(
    ("name", "arguments", "keywords"),
    [
        ("sort", [3], {}),
        ("sort", [3], {"axis": None}),
        ("sort", [np.zeros((0, 3))], {}),
        ("sort", [[2, 1]], {"axis": 1}),
        ("sort", [[2, 1]], {"axis": 0.5}),
        ("sort", [[2, 1]], {"kind": "heapsort"}),
        ("sort", [[2, 1]], {"kind": "bubble"}),
        ("sort", [[2, 1]], {"kind": 1}),
        ("sort", [[2, 1]], {"kind": "stable", "stable": True}),
        ("sort", [[2, 1]], {"order": "x"}),
        ("sort_complex", [np.int16([2, 1])], {}),
        ("sort_complex", [np.float32([2, 1])], {}),
        ("argsort", [3], {}),
        ("argsort", [np.zeros((3, 0))], {}),
        ("partition", [[2, 1], 2], {}),
        ("partition", [[2, 1], -3], {}),
        ("partition", [[2, 1], 1.0], {}),
        ("partition", [[2, 1], True], {}),
        ("partition", [[2, 1], [[0]]], {}),
        ("partition", [[2, 1], 0], {"kind": "quicksort"}),
        ("partition", [[[4, 3], [2, 1]], [0, 1, 2]], {"axis": None}),
        ("partition", [np.zeros((0, 3)), 5], {}),
        ("argpartition", [3, 0], {}),
        ("lexsort", [[]], {}),
        ("lexsort", [[3, 1]], {}),
        ("lexsort", [([1], [1, 2])], {}),
    ],
)
def test_edge_cases(name, arguments, keywords):
    assert_like_numpy(name, *arguments, **keywords)


def test_top_k_refuses_bad_arguments():
    for k in (-1, 4):
        with pytest.raises(ValueError, match=f"axis, 3, not {k}"):
            sw.top_k([1, 2, 3], k)
    with pytest.raises(ValueError, match="'biggest'"):
        sw.top_k([1, 2, 3], 1, mode="biggest")
