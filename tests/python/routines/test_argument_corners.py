"""Rare forms of arguments, and rare ways to call, mean what they mean in NumPy."""

import operator

import numpy as np
import pytest
from oracle import assert_same, outcome

import stridewise as sw


def both_ways(expression):
    return [outcome(eval, expression, {"xp": xp, "operator": operator}) for xp in (sw, np)]


@pytest.mark.parametrize(
    "expression",
    [
        "[f(1) for f in (xp.blackman, xp.hamming, xp.hanning, xp.bartlett)]",
        "operator.concat(xp.array([1, 2]), xp.array([3, 4]))",
        "operator.iconcat(xp.array([1, 2]), xp.array([3, 4]))",
        "xp.array([1], copy='never')",
        "xp.asarray([1], copy='')",
        "xp.asanyarray([1], copy='never')",
        "xp.reshape(xp.ones(1), 1, copy='never')",
        "xp.nan_to_num(xp.ones(1), copy='never')",
        "xp.indices(n for n in (2, 3))",
        "xp.broadcast_to(1, (n for n in (2, 3)))",
        "xp.random.default_rng(0).integers([2**64 - 1], [2**64], dtype='uint64')",
        "xp.random.default_rng(0).integers([2**64 - 1], 2**64, dtype='uint64')",
        "xp.random.default_rng(0).integers([2**63 - 1], [2**63])",
        "xp.random.default_rng(0).integers([0], [2**64])",
        "xp.random.default_rng(0).integers([-1], [2**64], dtype='uint64')",
    ],
)
def test_the_result_is_numpys(expression):
    assert_same(*both_ways(expression))


@pytest.mark.parametrize(
    "a", ["xp.ones((3, 4, 5), order='F')", "xp.ones((4, 3, 5)).transpose(1, 0, 2)"]
)
@pytest.mark.parametrize(
    "expression",
    [
        "xp.zeros_like({}, shape=(2, 3))",
        "xp.zeros_like({}, shape=(2, 3, 4, 5))",
        "xp.ones_like({}, order='A', shape=(2, 3))",
        "xp.full_like({}, 7, shape=(5, 4, 3))",
        "xp.delete({}, 1, 1)",
        "xp.delete({}, slice(1, 2), 1)",
        "xp.delete({}, slice(0, 3, 2), 0)",
        "xp.insert({}, 1, 0, 1)",
        "xp.insert({}, [1, 2], 0, 1)",
    ],
)
def test_the_layout_is_numpys(a, expression):
    got, want = both_ways(expression.format(a))
    assert_same(got, want)
    assert got.strides == want.strides


def test_a_function_becomes_a_method_only_if_numpys_does():
    for name in set(dir(sw)) & set(dir(np)):
        ours, theirs = getattr(sw, name), getattr(np, name)
        if name[0] != "_" and callable(ours) and not isinstance(ours, type):
            holder = type("Holder", (), {"ours": ours, "theirs": theirs})()
            assert (holder.ours is ours) == (holder.theirs is theirs), name


def test_bounds_beyond_int64_beside_small_ones_stay_exact():
    drawn = sw.random.default_rng(0).integers([1, 2**63 + 1], [2, 2**63 + 2], dtype="uint64")
    assert drawn.tolist() == [1, 2**63 + 1]


def test_var_mean_takes_none_for_its_default_correction():
    assert sw.var_mean(sw.arange(3.0), correction=None) == (1, 1)
