"""Objects that misbehave, and other threads, get an error or an answer: never a crash."""

import sys
import threading

import numpy as np
import pytest
from oracle import outcome

import stridewise as sw


@pytest.mark.parametrize(
    ("expression", "error"),
    [
        ("sw.empty((2**32, 2**32))", ValueError),
        ("sw.empty((0, 2**62, 2**62))", ValueError),
        ("sw.empty(2**61, 'uint8')", MemoryError),
        ("sw.broadcast_to(1, (2**40, 2**40))", ValueError),
        ("sw.broadcast_to(1, (2**40, 1)) + sw.broadcast_to(1, 2**40)", ValueError),
        ("sw.ones((1, 1))[sw.broadcast_to(0, (2**40, 1)), sw.broadcast_to(0, 2**40)]", ValueError),
        ("sw.ones(4).reshape(2**62, 2**62, -1)", ValueError),
        ("sw.ndarray(2, 'u1', bytes(4), 0, (2**63 - 1,))", ValueError),
        ("sw.ndarray(2, 'u1', bytes(4), -1)", ValueError),
        ("sw.ndarray(2, 'u1', bytes(4), 2**63 - 1)", ValueError),
        ("sw.as_strided(sw.ones(4), (3, 3), (-(2**63), 8))", ValueError),
        ("sw.arange(0, 2**63 - 1)", ValueError),
    ],
)
def test_impossible_sizes_raise_at_once(expression, error):
    with pytest.raises(error):
        eval(expression)


def test_a_ragged_list_is_refused():
    for source in ([[1, 2], [3]], [1, [2]], [[1], 2], [sw.ones(2), sw.ones(3)]):
        with pytest.raises(ValueError, match="inhomogeneous"):
            sw.array(source)


def test_lists_without_end():
    itself, deep = [], [1]
    itself += [itself, itself]
    for _ in range(100_000):
        deep = [deep]
    for source in (itself, deep):
        with pytest.raises(ValueError, match="deeper than 64 levels, or holds itself"):
            sw.array(source)


@pytest.mark.plain_build("under AddressSanitizer a failed `new` ends the process")
def test_a_list_of_more_elements_than_any_memory_holds():
    doubled = [1]
    for _ in range(55):
        doubled = [doubled, doubled]
    with pytest.raises(MemoryError):
        sw.array(doubled)


class Meddler:
    """Runs `action` whenever it is asked for its value."""

    def __init__(self, action):
        self.action = action

    def __index__(self):
        self.action()
        return 99_999


class MeddlingArray(Meddler):
    ndim = 0

    def __array__(self, dtype=None, copy=None):
        return np.array(self.__index__())


class MeddlingSequence:
    def __init__(self, action):
        self.action = action

    def __len__(self):
        self.action()
        return 1

    def __getitem__(self, position):
        return [99_999][position]


@pytest.mark.parametrize("kind", [Meddler, MeddlingArray, MeddlingSequence])
@pytest.mark.parametrize(
    "statement",
    [
        "a[m]",
        "a[m:]",
        "a[a, m]",
        "a[m] = a",
        "a[99_999] = m",
        "a[[99_999]] = m",
        "a + m",
        "sw.add(a, 1, out=a, where=m)",
        "sw.add.at(a, m, m)",
        "sw.array([a, [m] * 100_000])",
        "a.reshape(m, -1)",
        "a.sum(m)",
        "sw.concatenate([a, m])",
    ],
)
def test_an_operand_that_shrinks_the_array_or_raises(kind, statement):
    a = sw.arange(100_000)
    got = outcome(
        exec, statement, {"sw": sw, "a": a, "m": kind(lambda: a.resize(1, refcheck=False))}
    )
    assert got is None or isinstance(got, IndexError | ValueError | TypeError)
    assert a[0] in (0, 1)

    got = outcome(exec, statement, {"sw": sw, "a": sw.arange(100_000), "m": kind(lambda: 1 / 0)})
    if kind is Meddler and ("where" in statement or "([a, " in statement):
        # NumPy takes it for an object, and never asks for its value.
        names = {"sw": np, "a": np.arange(100_000), "m": kind(lambda: 1 / 0)}
        assert repr(got) == repr(outcome(exec, statement, names))
    else:
        assert isinstance(got, ZeroDivisionError | TypeError)


def test_a_list_that_is_emptied_while_it_is_read():
    items = [0] * 1000
    items[1] = MeddlingArray(items.clear)
    with pytest.raises(ValueError, match="changed its length"):
        sw.array(items)


def test_another_thread_rewrites_the_key_and_resizes_the_array():
    size = 200_000
    a, index, mask = sw.ones(size), sw.arange(size), sw.ones(size, bool)
    done = threading.Event()

    def meddle():
        while not done.is_set():
            np.asarray(index)[::997], np.asarray(mask)[::2] = 2**40, False
            outcome(a.resize, 1, refcheck=False)
            np.asarray(index)[::997], np.asarray(mask)[::2] = 0, True
            outcome(a.resize, size, refcheck=False)

    thread, interval = threading.Thread(target=meddle), sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    thread.start()
    try:
        for key in (index, mask) * 60:
            written, read = outcome(a.__setitem__, key, 1), outcome(a.__getitem__, key)
            assert written is None or isinstance(written, IndexError)
            assert isinstance(read, IndexError) or set(np.unique(read).tolist()) <= {0, 1}
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)


@pytest.mark.parametrize("shape", [(2**47 + 2**20,), (2**62,), (2**30, 2**30, 3)])
def test_an_endless_broadcast_mask_is_refused(shape):
    mask = sw.broadcast_to(sw.asarray(True), shape)
    for search in (mask.nonzero, lambda: mask[mask]):
        with pytest.raises(MemoryError, match="too large to search"):
            search()


def test_a_view_of_an_empty_array_may_lie_below_address_zero():
    """Only the sanitizers can see the address wrap."""
    a = sw.lib.stride_tricks.as_strided(sw.zeros(1), (0, 2**20), (8, -(2**38)))
    a[:, -1] = 1
    a[:, -1] += a[:, -2]
    assert a[:, -1].tolist() == a[[], -1].tolist() == []
    with pytest.raises(IndexError, match="index 0 is out of bounds for axis 0 with size 0"):
        a[[[0], [0]], -1]
