"""A scalar holds a copy, is hashable, and counts as a number."""

import itertools
import math
import numbers
import operator
import pickle

import numpy as np
import pytest
from oracle import DTYPES, outcome
from test_ufunc_values import special_values

import stridewise as sw


def test_a_scalar_is_apart_from_its_array():
    a = sw.arange(3)
    a[0], a[2] = a[2], a[0]
    x = y = a[0]
    x += 1
    y[...][...] = 8
    y[None][0] = 8
    assert (x, y, a.tolist()) == (3, 2, [2, 1, 0])
    y[...] = 9
    assert (y, a[0]) == (9, 2)
    a[0, ...][...] = 5
    assert a[0] == 5


@pytest.mark.parametrize("name", [*DTYPES, "bfloat16"])
def test_each_type_makes_a_scalar_and_names_a_dtype(name):
    cls = getattr(sw, name)
    x = cls(1)
    assert (
        type(x)
        is type(sw.ones(2, cls)[0])
        is type(x * x)
        is type(pickle.loads(pickle.dumps(x)))
        is cls
    )
    assert x.dtype == cls == np.dtype(cls)
    assert {1: "found"}[x] == "found"
    assert cls([0, 1]).tolist() == [0, 1]
    assert eval(repr(x)) == x


def test_scalars_are_numbers():
    assert isinstance(sw.int8(1), numbers.Integral)
    assert isinstance(sw.float16(1), numbers.Real)
    assert not isinstance(sw.complex64(1), numbers.Real)
    assert not isinstance(sw.array(1), numbers.Number)
    x = sw.float32("2.5")
    assert (round(x), math.trunc(x), math.ceil(x), round(x, 1), x.is_integer()) == (
        2,
        2,
        3,
        2.5,
        False,
    )
    assert [0] * sw.int64(2) == [0, 0]
    assert sw.int64(2) != "2"


def test_numpy_cannot_change_a_scalar():
    assert not np.asarray(sw.int8(1)).flags.writeable


@pytest.mark.parametrize("name", ["add", "sub", "truediv", "floordiv", "pow", "and_", "lt"])
def test_arithmetic_on_scalars_equals_that_on_arrays(name):
    def result_and_errors(*operands):
        errors = []
        with sw.errstate(all="call", call=lambda cause, _: errors.append(cause)):
            result = outcome(getattr(operator, name), *operands)
        return repr(result if isinstance(result, Exception) else result.ravel()[0]), errors

    for dtype in DTYPES:
        values = sw.asarray(special_values(dtype)[::3])
        for x, y in itertools.product(values, [*values, 2, -1, 0.5, 1e300]):
            assert result_and_errors(x, y) == result_and_errors(x[None], y), (x, y)
            assert result_and_errors(y, x) == result_and_errors(y, x[None]), (x, y)
