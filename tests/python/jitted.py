"""Compares a call through `jit` with the eager one."""

import warnings

import numpy as np

import stridewise as sw


def twins(array):
    """Two arrays of the same values and strides, in memory of their own."""
    result = []
    for _ in range(2):
        low = sum(
            min(0, (n - 1) * step) for n, step in zip(array.shape, array.strides, strict=True)
        )
        reach = sum(abs((n - 1) * step) for n, step in zip(array.shape, array.strides, strict=True))
        memory = bytearray(reach + array.itemsize)
        twin = np.ndarray(array.shape, array.dtype, memory, -low, array.strides)
        twin[...] = array
        result.append(sw.asarray(twin))
    return result


def observe(function, arguments):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        try:
            result = function(*arguments)
        except Exception as error:
            return type(error), None
    return result, sorted(str(each.message) for each in caught)


def axes_by_stride(a):
    """The order in memory, on which the last bits of a sum depend."""
    axes = [axis for axis in range(a.ndim) if a.shape[axis] > 1 and a.size]
    return sorted(axes, key=lambda axis: abs(a.strides[axis]))


def assert_identical(got, want, note=""):
    assert type(got) is type(want), (note, got, want)
    if isinstance(want, tuple | list):
        assert len(got) == len(want), (note, got, want)
        for pair in zip(got, want, strict=True):
            assert_identical(*pair, note)
    elif isinstance(want, sw.ndarray):
        assert (got.shape, got.dtype) == (want.shape, want.dtype), note
        assert axes_by_stride(got) == axes_by_stride(want), (note, got.strides, want.strides)
        np.testing.assert_array_equal(np.asarray(got), np.asarray(want), str(note))
    else:
        assert got == want, note


def check(function, *arguments, jitted=None, note=""):
    """Compares a call with the eager one, and returns its plan."""
    jitted = jitted or sw.jit(function)
    pairs = [twins(a) if isinstance(a, np.ndarray) else (a, a) for a in arguments]
    ours, theirs = zip(*pairs, strict=True)
    got, want = observe(jitted, ours), observe(function, theirs)
    assert_identical(got, want, note)
    assert_identical(ours, theirs, note)
    return jitted.explain(*ours)
