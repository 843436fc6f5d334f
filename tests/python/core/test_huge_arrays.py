"""Positions, counts and offsets beyond 2**32. Run with `pytest -m huge`: it takes 9 GB."""

import numpy as np
import pytest

import stridewise as sw

pytestmark = pytest.mark.huge

#: It does not divide 2**32, so a position that has lost its high bits gives another value.
PERIOD = 251
ROWS = 2**32 // PERIOD + 40
SIZE = ROWS * PERIOD
FAR = [2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**32 + 777, SIZE - 1]


@pytest.fixture(scope="module")
def memory():
    return np.empty(SIZE, "uint8")


@pytest.fixture
def a(memory):
    """`a[i] == i % PERIOD`, in memory that NumPy sees too."""
    memory.reshape(ROWS, PERIOD)[...] = np.arange(PERIOD, dtype="uint8")
    return sw.asarray(memory)


def assert_rows(got, row):
    """`got` is `row` over and over."""
    assert got.size == SIZE
    rows = np.asarray(got).reshape(ROWS, PERIOD)
    assert all((piece == row.astype("uint8")).all() for piece in np.array_split(rows, 1000))


def test_reading(a, memory):
    keys = [
        2**32,
        -1,
        FAR,
        np.uint64(FAR),
        np.array(FAR) - SIZE,
        np.s_[:: 2**30],
        np.s_[: 2**32 : -7],
    ]
    for key in keys:
        assert a[key].tolist() == memory[key].tolist(), key
    assert a.take(FAR).tolist() == [i % PERIOD for i in FAR]
    rows, columns = [0, ROWS - 2, -1], [5, 250, 9]
    assert a.reshape(ROWS, PERIOD)[rows, columns].tolist() == columns
    assert a.reshape(ROWS, PERIOD).T.oindex[columns, rows].tolist() == [[c] * 3 for c in columns]
    with pytest.raises(IndexError, match=f"index {SIZE} is out of bounds .* size {SIZE}"):
        a[[SIZE]]


def test_results_that_are_as_large(a):
    backwards = np.arange(PERIOD, dtype="uint8")[::-1]
    assert_rows(a[::-1].copy(), backwards)
    assert_rows(sw.asarray(backwards.copy())[a], backwards)
    assert_rows(a[sw.broadcast_to(True, SIZE)], np.arange(PERIOD))


def test_writing_and_masks(a, memory):
    a[FAR] = 254
    sw.add.at(a, FAR, 1)
    mask = a == 255
    assert memory[FAR].tolist() == a[mask].tolist() == [255] * len(FAR)
    assert mask.nonzero()[0].tolist() == FAR
    a[mask] = 252
    assert memory[FAR].tolist() == [252] * len(FAR)
    a[mask] = [i % PERIOD for i in FAR]
    assert_rows(a, np.arange(PERIOD))


def test_reductions(a, memory):
    total = ROWS * sum(range(PERIOD))
    assert (a.sum(), a.mean(), sw.count_nonzero(a)) == (total, PERIOD // 2, SIZE - ROWS)
    matrix = a.reshape(ROWS, PERIOD)
    assert matrix.sum(axis=0).tolist() == [ROWS * column for column in range(PERIOD)]
    assert a.cumsum(dtype="uint8")[-1] == total % 256
    memory[2**32 + 5] = 255
    assert (a.max(), a.argmax()) == (255, 2**32 + 5)
    assert np.flatnonzero(np.asarray(matrix.max(axis=1)) == 255).tolist() == [(2**32 + 5) // PERIOD]


def test_sorting_each_row(a, memory):
    np.subtract(PERIOD - 1, memory, out=memory)
    assert_rows(sw.sort(a.reshape(ROWS, PERIOD)), np.arange(PERIOD))


def test_sorting_and_searching_one_row(a, memory):
    memory[:7] = 255
    ordered = sw.sort(a)
    counts = [ROWS - 1] * 7 + [ROWS] * (PERIOD - 7) + [0] * (255 - PERIOD) + [7]
    ends = np.cumsum(counts)
    for value, run in enumerate(np.split(np.asarray(ordered), ends[:-1])):
        assert (run == value).all()
    assert ordered.searchsorted(sw.arange(256, dtype="uint8"), "right").tolist() == ends.tolist()
