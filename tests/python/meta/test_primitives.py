"""A primitive's mode follows from its operands, and every mode shares its checks."""

import collections

import numpy as np
import pytest
from modes import assert_describes, has_no_data, meta_like
from oracle import outcome

import stridewise as sw
from stridewise import _engine

(N,) = sw.meta(("n",)).shape
X = sw.meta(3)
DATA = sw.ones(3)
WITHOUT_DATA = {
    "an array": lambda: _engine.sorting.sort(X, 0, False),
    "in nested lists": lambda: _engine.sorting.sort([[1, 2, 3], [4, X[0], 6]], 0, False),
    "in another sequence": lambda: _engine.to_array(collections.deque([X, X]), None),
    "in a list of arrays": lambda: _engine.joining.concatenate([DATA, [N]], 0, None),
    "an option": lambda: _engine.sorting.searchsorted(DATA, DATA, False, sw.meta(3, int)),
    "a count": lambda: _engine.joining.repeat(DATA, N, 0),
    "in a shape": lambda: _engine.zeros([2, N], None, "C"),
    "an operand of a ufunc": lambda: sw.add(DATA, [X[0], 1, 2]),
    "a mask of a ufunc": lambda: sw.add(DATA, 1, out=None, where=X > 0),
    "a position": lambda: DATA[[0, N]],
}


@pytest.mark.parametrize("name", WITHOUT_DATA)
def test_no_error_is_raised_to_find_the_mode(name, monkeypatch):
    made = []
    monkeypatch.setattr(sw.exceptions.NoDataError, "__init__", lambda *_: made.append(name))
    result = WITHOUT_DATA[name]()
    assert made == []
    assert has_no_data(result)
    assert made == [name]


def test_a_wrong_type_is_an_error_beside_an_array_without_data():
    with pytest.raises(TypeError, match="cannot be interpreted as an integer"):
        _engine.sorting.sort(X, 0.5, False)
    with pytest.raises(TypeError, match="takes 3 arguments by position, but got 1"):
        _engine.sorting.sort(X)


def test_every_declared_primitive_has_a_rule():
    assert len(_engine.declared) > 50
    assert [each.name for each in _engine.declared if each.rule is None] == []


def assigning(key, value):
    def assign(a):
        a[key] = value
        return a

    return assign


@pytest.mark.parametrize(
    "function",
    [
        assigning(0, [[1, 2, 3]]),
        assigning((0, 0), [1]),
        lambda a: a[[0, 5]],
        lambda a: a[:, np.array([2**63], "uint64")],
        lambda a: sw.partition(a, [0, 3]),
        lambda a: sw.repeat(a, [1, -2], 0),
        lambda a: sw.repeat(a, [2**62, 2**62], 0),
        lambda a: sw.index_select(a, 1, sw.array([-1])),
        lambda a: sw.negative.at(a, 0, 1),
        lambda a: a ** sw.array([1, -1, 1]),
    ],
)
def test_an_operand_with_data_is_checked_beside_one_without(function):
    a = sw.ones((2, 3), int)
    want = outcome(function, a)
    assert isinstance(want, IndexError | ValueError)
    assert_describes(outcome(function, meta_like(a)), want)
