"""Positions, conditional reads and writes, differences and closeness give NumPy's results."""

from functools import partial

import numpy as np
import pytest
from oracle import DTYPES
from random_calls import FLOATS, INTEGERS, call, check_against_numpy

import stridewise as sw

MODES = ["raise", "wrap", "clip"]


def broadcasting(d, shape, make):
    return make(tuple(d.pick(n, n, 1) for n in shape[d.int(0, len(shape)) :]))


def operand(d, shape, dtypes=DTYPES):
    return d.pick(3, 2.5) if d.rarely() else broadcasting(d, shape, partial(d.array, dtypes=dtypes))


def choose_call(d):
    shape, count = d.shape(), d.int(1, 4)
    choices = d.pick([operand(d, shape) for _ in range(count)], d.array((count, *shape)))
    return call(d.array(shape, INTEGERS, range(count + d.flag())), choices, mode=d.pick(*MODES))


def select_call(d):
    shape, count = d.shape(), d.int(0, 3)
    conditions = [broadcasting(d, shape, d.array if d.rarely() else d.mask) for _ in range(count)]
    # NumPy refuses a Python integer beside unsigned choices.
    signed = [dtype for dtype in DTYPES if not dtype.startswith("u")]
    *choices, default = (operand(d, shape, signed) for _ in range(count + 1))
    return call(conditions, choices, d.pick(0, default))


def copyto_call(d):
    a = d.array()
    mask = d.pick(True, broadcasting(d, a.shape, d.mask))
    source = d.pick(3, 2.5, operand(d, a.shape), a[::-1] if a.ndim else a)
    return call(a, source, d.pick("safe", "same_kind", "unsafe"), mask)


def masked_write(d):
    a = d.array()
    values = d.pick(7, [1, 2, 3], d.array(d.shape(1), [a.dtype]), d.array(a.shape or (1,)))
    return call(a, d.mask(d.shape() if d.rarely() else a.shape), values)


def diff_call(d):
    a = d.array()
    ends = {name: d.pick(1, d.array(a.shape)) for name in ("prepend", "append") if d.flag()}
    return call(a, d.int(-1, 3), d.axis(a.ndim), **ends)


def coordinates(d, length):
    return np.cumsum(d.ints(1, 4, length)) * d.pick(1, 0.5)


def gradient_call(d):
    f = d.array(d.ints(2, 6, d.int(1, 3)), [*INTEGERS, *FLOATS, "complex128"], range(10))
    axis = d.pick(None, d.axis(f.ndim))
    lengths = f.shape if axis is None else f.shape[axis:][:1]
    spacings = d.pick([], [0.5], [d.pick(2, coordinates(d, n)) for n in lengths])
    return call(f, *spacings, axis=axis, edge_order=d.int(1, 2))


def trapezoid_call(d):
    y = d.array(d.shape(1), [*INTEGERS, *FLOATS])
    axis = d.int(-y.ndim, y.ndim - 1)
    return call(y, d.pick(None, coordinates(d, y.shape[axis]), d.array(y.shape, FLOATS)), 0.5, axis)


def close_call(d):
    a = d.pick(d.special(), d.array())
    b = d.pick(1, 1.000001, a.copy(), broadcasting(d, a.shape, d.special), d.array(a.shape))
    return call(*d.pick((a, b), (b, a)), d.pick(1e-5, 0.5), d.pick(1e-8, 1), d.flag())


def any_values(d):
    return call(d.pick(d.special(), d.array(), [2], [-1.5]))


CALLS = {
    "argwhere": lambda d: call(d.array(values=[0, 1])),
    "flatnonzero": lambda d: call(d.array(values=[0, 1])),
    "unravel_index": lambda d: call(
        d.pick(d.int(-1, 5), d.array(None, INTEGERS, range(4))), d.shape(1), d.pick("C", "F")
    ),
    "ravel_multi_index": lambda d: call(
        [d.pick(d.int(-1, 3), d.array((3,), INTEGERS, range(3))) for _ in range(2)],
        d.ints(1, 5, 2),
        d.pick(*MODES, ("wrap", "clip")),
        d.pick("C", "F"),
    ),
    "compress": lambda d: call(
        d.mask(d.shape(1, 1)), d.array(d.ints(2, 5, 2)), d.pick(None, 0, -1)
    ),
    "extract": lambda d: call(d.array(shape := d.shape(), values=[0, 2]), d.array(shape)),
    "choose": choose_call,
    "select": select_call,
    "copyto": copyto_call,
    "putmask": masked_write,
    "place": masked_write,
    "diff": diff_call,
    "ediff1d": lambda d: call(d.array(), d.pick(None, 1, d.array()), d.pick(None, [1, 2])),
    "isclose": close_call,
    "allclose": close_call,
    "array_equal": lambda d: call(
        a := d.special(), d.pick(a.copy(), d.special(a.shape), d.array()), d.flag()
    ),
    "array_equiv": lambda d: call(d.array(values=[1]), d.array(values=d.pick([1], [1, 2]))),
    "nan_to_num": lambda d: call(
        d.pick(d.special(), d.array()),
        d.flag(),
        d.pick(0.0, 7),
        d.pick(None, 8.5),
        d.pick(None, -3),
    ),
    **dict.fromkeys(
        ["isposinf", "isneginf", "isreal", "iscomplex", "isrealobj", "iscomplexobj", "fix"],
        any_values,
    ),
}

ROUNDED_CALLS = {
    "gradient": gradient_call,
    "trapezoid": trapezoid_call,
    "angle": lambda d: call(d.array(), d.flag()),
    "sinc": lambda d: call(d.array(None, ["int32", "float16", *FLOATS], [0, 0.25, -1.5, 3])),
}


@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_numpy(name):
    check_against_numpy(name, CALLS[name])


@pytest.mark.parametrize("name", ROUNDED_CALLS)
def test_agrees_with_numpy_up_to_rounding(name):
    check_against_numpy(name, ROUNDED_CALLS[name], tolerance=64)


@pytest.mark.parametrize(
    "write",
    [
        lambda a: sw.copyto(a, 1.0),
        lambda a: sw.copyto(a, [1.0, 2.0], where=[True, False]),
        lambda a: sw.putmask(a, sw.ones((2, 2)), 1),
        lambda a: sw.place(a, sw.ones((2, 2)), 1),
        lambda a: sw.fill_diagonal(a, 1),
        lambda a: sw.nan_to_num(a, copy=False),
    ],
)
def test_read_only_arrays_are_not_written(write):
    a = sw.zeros((2, 2))
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        write(a)


def test_copyto_refuses_a_python_integer_that_does_not_fit():
    with pytest.raises(OverflowError):
        sw.copyto(sw.zeros(2, "uint8"), 300)
