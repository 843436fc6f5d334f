"""Less common ways in which NumPy programs convert, index and call."""

import numpy as np
import pytest
from oracle import assert_same, outcome

import stridewise as sw


class Wrapper:
    def __init__(self, array):
        self.array = array

    def __array__(self, dtype=None, copy=None):
        return self.array


EXPRESSIONS = [
    "xp.array(range(0))",
    "xp.array(range(300), 'u1')",
    "xp.array([range(-1, 2)], 'u1')",
    "xp.zeros(300, 'u1').__setitem__(..., range(300))",
    "a[range(0)], a[range(2, 0, -1), range(2)]",
    "a[0.0:, 0.0]",
    "a[0.0:, 0]",
    "a[1, Wrapper(xp.array([2]))]",
    "xp.asarray(Wrapper(a)).fill(0), a",
    "(a % 2).choose(5, 6), (a % 2).choose([5, 6]), a.choose([5, 6], mode='clip')",
    "a.T.flat < 5, a.T.flat <= 5, a.T.flat > 5, a.T.flat >= 5",
    "xp.int8(-7).bit_count()",
    "xp.polyval([1, 2.5, 3], a), xp.polyval([1, 2], 3), xp.polyval([], a)",
    "xp.vander(a[1]), xp.vander([0.5, 0], 3, True), xp.vander([1], 0)",
    "xp.vander(a)",
    "xp.vander([1], -1)",
]


@pytest.mark.parametrize("expression", EXPRESSIONS)
def test_expression_gives_numpys_result(expression):
    got, want = (
        outcome(eval, expression, {"xp": xp, "a": xp.arange(12).reshape(3, 4), "Wrapper": Wrapper})
        for xp in (sw, np)
    )
    assert_same(got, want)


@pytest.mark.parametrize("name", ["bartlett", "blackman", "hamming", "hanning"])
def test_window_functions(name):
    for count in (-1, 0, 1, 2, 7, 10):
        assert_same(getattr(sw, name)(count), getattr(np, name)(count), atol=1e-15)


@pytest.mark.parametrize(
    "call",
    [
        *("a.astype(d)", "a.astype(d, copy=False)", "a[0].astype(d)", "sw.astype(a, d)"),
        *("a.view(d)", "sw.ndarray(1, d, bytes(2))", "sw.array([1], d)", "sw.asarray(a, d)"),
        *("sw.zeros(1, d)", "sw.full(1, 1, d)", "sw.ones_like(a, d)", "sw.arange(2, dtype=d)"),
        *("sw.concatenate([a], dtype=d)", "a.sum(dtype=d)"),
    ],
)
def test_the_other_byte_order_is_left_to_numpy(call):
    other = np.dtype("u2").newbyteorder()
    for dtype in (other, other.str):
        got, want = (
            outcome(eval, call, {"sw": xp, "a": xp.ones(2, "u2"), "d": dtype}) for xp in (sw, np)
        )
        if isinstance(want, np.generic):
            assert_same(got, want)
        else:
            assert (type(got), repr(got)) == (type(want), repr(want))


def test_bytes_of_the_other_order_can_be_written_and_read():
    a = sw.array([1, 258], "u2")
    for order, data in ((">u2", b"\0\1\1\2"), ("<u2", b"\1\0\2\1")):
        assert np.asarray(a).astype(order).tobytes() == np.astype(a, order).tobytes() == data
        assert sw.frombuffer(data, order).tolist() == [1, 258]
        assert sw.result_type(order) == sw.promote_types(order, "u1") == a.dtype
        assert sw.can_cast(a, order)
        assert sw.isdtype(order, "integral")


def test_flat_refuses_the_empty_key_in_an_assignment():
    # NumPy does so too from 2.4 on; 2.2 crashes, and so cannot be the oracle here.
    with pytest.raises(IndexError, match="0-D index"):
        sw.arange(4).flat[()] = 1
