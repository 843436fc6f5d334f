"""A scalar holds a copy, is hashable, and counts as a number."""

import contextlib
import datetime
import fractions
import itertools
import json
import math
import numbers
import operator
import pickle
import sqlite3
import statistics
import typing
from collections import abc

import numpy as np
import pytest
from oracle import DTYPES, assert_same, outcome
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
    x = sw.int8(1)
    np.asarray(x)[...] = 2
    assert x == 1
    assert memoryview(x).readonly
    assert not x.__array__().flags.writeable


@pytest.mark.parametrize("name", DTYPES)
def test_a_scalar_is_one_of_numpys_and_one_of_our_arrays(name):
    theirs = np.dtype(name).type
    for x in (sw.ones(2, name)[0], sw.ones(2, name).max(), sw.maximum(sw.ones((), name), False)):
        assert isinstance(x, sw.ndarray)
        assert all(isinstance(x, base) for base in theirs.__mro__)
        assert_same(x, np.array([x])[0])
        x[x == 1] = 0
        assert_same(x, np.array([x])[0])
        assert np.generic.item(x) == 0


@pytest.mark.parametrize("name", [*DTYPES, "bfloat16"])
def test_the_type_of_a_dtype_counts_as_ours(name):
    a = sw.ones(1, name)
    theirs = a.dtype.type
    assert theirs == getattr(sw, name)
    for kind in ("generic", "number", "integer", "unsignedinteger", "floating", "inexact", "int8"):
        ours = getattr(sw, kind)
        want = sw.issubdtype(name, ours)
        assert issubclass(theirs, ours) == issubclass(type(a[0]), ours) == want
        assert isinstance(theirs(1), ours) == isinstance(a[0], ours) == want
        assert np.issubdtype(a.dtype, ours) == want
        assert (theirs != ours) == (kind != name)
    assert not isinstance(theirs(1), sw.ndarray)


def test_numpy_reads_a_bfloat16_scalar_by_its_array():
    assert np.asarray(sw.bfloat16(1.5)).astype(float) == 1.5


def stored_in_sqlite(value):
    with contextlib.closing(sqlite3.connect(":memory:")) as database:
        return database.execute("select ?, typeof(?)", (value, value)).fetchone()


STANDARD_LIBRARY = {
    "np": np,
    "abc": abc,
    "stored_in_sqlite": stored_in_sqlite,
    **{each.__name__: each for each in (datetime, fractions, json, pytest, statistics, typing)},
}


@pytest.mark.parametrize("name", ["bool", "uint8", "int64", "float32", "float64", "complex128"])
@pytest.mark.parametrize(
    "expression",
    [
        "json.dumps({'x': x, 'all': list(a)})",
        "stored_in_sqlite(x)",
        "datetime.timedelta(seconds=x)",
        "statistics.mean(a), statistics.median(a), statistics.fmean(a.real)",
        "fractions.Fraction(x)",
        "x * datetime.timedelta(1), x + fractions.Fraction(1, 2)",
        "type(x)(fractions.Fraction(7, 2))",
        "x == pytest.approx(x)",
        "[hasattr(x, name) for name in ('__len__', '__iter__', '__contains__', '__index__')]",
        "[isinstance(x, kind) for kind in (abc.Sized, abc.Iterable, abc.Container, abc.Hashable)]",
        "[isinstance(x, kind) for kind in (int, float, complex, typing.SupportsIndex)]",
        "len(x)",
        "list(x)",
        "1 in x",
        "np.ndim(x), np.iterable(x), np.isscalar(x)",
        "bool(np.True_ & (x == x)), bool(np.bool(x))",
    ],
)
def test_the_standard_library_takes_scalars_as_it_takes_numpys(name, expression):
    got, want = (
        outcome(eval, expression, {**STANDARD_LIBRARY, "a": a, "x": a[1]})
        for a in (sw.array([1, 2, 5], name), np.array([1, 2, 5], name))
    )
    assert_same(got, want)


@pytest.mark.parametrize("value", [1.0, 1j, math.nan])
def test_a_scalar_that_has_been_hashed_cannot_change(value):
    key = sw.array([value])[0]
    names = {key: "found"}
    key.fill(5)
    key.put(0, 5)
    with pytest.raises(TypeError, match="hashed"):
        key[...] = 5
    with pytest.raises(ValueError, match="hashed"):
        key.setflags(write=True)
    for write in ("sw.copyto(x, 5)", "sw.add.at(x, (), 5)", "x.flat = 5", "x.oindex[()] = 5"):
        outcome(exec, write, {"sw": sw, "x": key})
    assert_same(key, np.array([value])[0])
    assert names[key] == "found"
    del key, names
    sw.array([value])[0][...] = 5  # It may take the place of the one that was hashed.


def test_the_element_outlives_its_scalar():
    views = [sw.from_dlpack(sw.float64(n), copy=False) for n in range(20)]
    others = list(sw.zeros(40))
    assert [view.item() for view in views] == list(range(20))
    assert not any(others)


def test_no_array_can_pose_as_a_scalar():
    for change in (
        lambda: setattr(sw.ones(2), "__class__", sw.float64),
        lambda: setattr(sw.int8(1), "__class__", sw.float64),
        lambda: sw.ndarray.__new__(sw.floating, 2),
        lambda: sw.ones(2).view(type=sw.bfloat16),
        lambda: float.__new__(sw.float64, 1),
    ):
        with pytest.raises(TypeError):
            change()


@pytest.mark.parametrize(
    "statement",
    [
        "a[0] = x",
        "a[xp.int8(0)] = x",
        "a[:] = x",
        "a[...] = x",
        "a[:] = [x, 1]",
        "a[[0]] = x",
        "a[[0]] = [x]",
        "a[a == 0] = x",
        "a[0] = xp.array(x)",
        "a.fill(x)",
        "a.flat[0] = x",
        "a.flat[:] = x",
        "a.flat = x",
        "a.put(0, x)",
        "a.real = x",
        "xp.fill_diagonal(a[None], x)",
        "xp.copyto(a, x, 'unsafe')",
        "a = xp.array(x, a.dtype)",
        "a = xp.array([[1], [x]], a.dtype)",
        "a = a.dtype.type(x) + a",
        "a = xp.full(2, x, a.dtype)",
        "a = xp.full_like(a, x)",
        "a = xp.fromiter([x], a.dtype)",
        "a = xp.insert(a, 0, x)",
        "a = xp.pad(a, 1, constant_values=x)",
    ],
)
@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint8"])
def test_a_scalar_that_does_not_fit_is_refused_where_numpy_refuses_it(statement, dtype):
    def run(xp, x):
        scope = {"xp": xp, "x": x, "a": xp.zeros(2, dtype)}
        return outcome(exec, statement, scope), scope["a"]

    whole = np.int64(2**40 + 3), np.uint64(2**63), np.int16(-129), np.uint8(100)
    for x in (*whole, np.float32(3.5), np.float64("nan"), np.float32("inf"), np.complex64(1e20)):
        error, want = run(np, x)
        for given in (x, sw.asarray(x)[()]):
            got = run(sw, given)
            assert_same(got[0], error, note=repr(x))
            # What a cast makes of a float beyond the range depends on the processor.
            if error or x in whole or x == 3.5:
                assert_same(got[1], want, note=repr(x))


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
