"""Ranges, grids, diagonals and triangles equal NumPy's."""

import itertools

import numpy as np
import pytest
from random_calls import FLOATS, call, check_against_numpy

import stridewise as sw


def end(d, values=range(-9, 10)):
    number = d.pick(*values)
    return d.pick(
        number,
        number / 7,
        number + 2j,
        d.array(d.pick((), (3,), (2, 1)), ["int32", *FLOATS], values),
    )


def samples(d):
    return {"num": d.int(-1, 9), "endpoint": d.flag(), "axis": d.pick(0, 0, -1)}


def size(d):
    return d.int(0, 6)


def offset(d):
    return d.int(-7, 7)


def span(d):
    return slice(d.pick(None, 1, -2, 0.5), d.pick(3, 4, 4.5), d.pick(None, 2, 0.75, 1j, 4j))


CALLS = {
    "linspace": lambda d: call(
        end(d), end(d), retstep=d.flag(), dtype=d.pick(None, None, "float32", "int64"), **samples(d)
    ),
    "eye": lambda d: call(
        d.int(-1, 6),
        d.pick(None, size(d)),
        offset(d),
        d.pick(float, bool, "int8"),
        d.pick("C", "F"),
    ),
    "identity": lambda d: call(size(d), d.pick(None, complex)),
    "meshgrid": lambda d: call(
        *(d.array(d.shape(0, 2)) for _ in range(d.int(1, 3))),
        copy=d.flag(),
        indexing=d.pick("xy", "ij"),
    ),
    "indices": lambda d: call(d.shape(), d.pick(int, "float32"), d.flag()),
    "fromfunction": lambda d: call(
        lambda *axes, k: sum(axes) * k, d.shape(1), dtype=d.pick(int, float), k=2
    ),
    "fromiter": lambda d: call(
        iter(d.ints(-9, 200, size(d))), d.pick(float, int, "uint8"), d.pick(-1, 3)
    ),
    "tri": lambda d: call(
        size(d), d.pick(None, size(d)), d.pick(offset(d), 40_000), d.pick(float, bool)
    ),
    "diag": lambda d: call(d.array(), offset(d)),
    "diagflat": lambda d: call(d.array(), offset(d)),
    "tril": lambda d: call(d.array(), offset(d)),
    "triu": lambda d: call(d.array(), offset(d)),
    "tril_indices": lambda d: call(size(d), offset(d), d.pick(None, size(d))),
    "triu_indices": lambda d: call(size(d), offset(d), d.pick(None, size(d))),
    "tril_indices_from": lambda d: call(d.array(d.shape(2)), offset(d)),
    "triu_indices_from": lambda d: call(d.array(d.shape(2)), offset(d)),
    "diag_indices": lambda d: call(size(d), d.int(1, 3)),
    "diag_indices_from": lambda d: call(d.array(d.pick(d.shape(), (size(d),) * d.int(2, 3)))),
    "fill_diagonal": lambda d: call(
        d.array(d.pick(d.shape(), (9, 2), (3, 3, 3))), d.pick(7, [1, 2]), d.flag()
    ),
}

ROUNDED_CALLS = {
    "logspace": lambda d: call(
        end(d, range(3)), end(d, range(3)), base=d.pick(10.0, 2, [2.0, 3.0, 4.0]), **samples(d)
    ),
    "geomspace": lambda d: call(
        end(d, range(9)), end(d, range(1, 9)), dtype=d.pick(None, complex), **samples(d)
    ),
}

KEYS = {
    "mgrid": lambda d: call(d.pick(span(d), (span(d), span(d)), (span(d),))),
    "ogrid": lambda d: call(d.pick(span(d), (span(d), span(d), span(d)))),
    "r_": lambda d: call(
        d.pick(
            (span(d), 1, d.array((2,))),
            (2.5, d.array((2,))),
            (d.pick("-1", "0,2", "1,2,0", "0,3,1", "0,3,-2", "x"), d.array((2,)), d.array((2,))),
        )
    ),
    "c_": lambda d: call(
        d.pick((d.array((3,)), slice(3), d.array((3, 2))), (d.array((1, 2)), 4, 5.5))
    ),
    "s_": lambda d: call(d.pick(span(d), (1, ..., span(d)))),
    "index_exp": lambda d: call(d.pick(span(d), (1, ..., span(d)))),
}


@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_numpy(name):
    check_against_numpy(name, CALLS[name])


@pytest.mark.parametrize("name", ROUNDED_CALLS)
def test_agrees_with_numpy_up_to_rounding(name):
    check_against_numpy(name, ROUNDED_CALLS[name], tolerance=32)


@pytest.mark.parametrize("name", KEYS)
def test_subscripts_agree_with_numpy(name):
    check_against_numpy(name, KEYS[name], tolerance=4, run=lambda xp: getattr(xp, name).__getitem__)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("ndindex", lambda d: d.pick(call(d.shape()), call(*d.shape()))),
        ("ndenumerate", lambda d: call(d.array())),
    ],
)
def test_iterators_agree_with_numpy(name, arguments):
    check_against_numpy(
        name, arguments, run=lambda xp: lambda *args: list(getattr(xp, name)(*args)), trials=30
    )


def test_sparse_meshgrid_broadcasts_to_the_dense_one():
    sparse = sw.meshgrid([1, 2, 3], [4, 5], sparse=True)
    assert [grid.tolist() for grid in sparse] == [[[1, 2, 3]], [[4], [5]]]


def test_linspace_keeps_samples_apart_when_the_step_underflows():
    assert sw.linspace(0, 1e-323, 9).tolist() == np.linspace(0, 1e-323, 9).tolist()


def test_fromiter_takes_no_more_than_it_is_asked_for():
    numbers = itertools.count()
    assert sw.fromiter(numbers, int, 70_000).tolist() == list(range(70_000))
    assert next(numbers) == 70_000
