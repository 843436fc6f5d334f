"""Compares what code gives eagerly with what it gives on meta arrays and as a graph."""

import numpy as np
from oracle import assert_same, outcome

import stridewise as sw


def meta_like(a):
    """A meta array with the shape, strides and dtype of `a`. A scalar gives a scalar."""
    like = sw.as_strided(sw.meta(a.size, a.dtype), a.shape, a.strides)
    return like[()] if isinstance(a, sw.generic) else like


def has_no_data(a):
    return isinstance(outcome(lambda: a.tolist()), sw.exceptions.NoDataError)


def substituted(length, sizes):
    """The length at these sizes, or None if it depends on values."""
    found = length.subs(sizes) if isinstance(length, sw.Dim) else length
    return found if isinstance(found, int) else None


def assert_describes(got, want, sizes=None, note=""):
    """Without `sizes`, errors, strides and writability must be equal too."""
    if isinstance(want, Exception):
        assert sizes is not None or (type(got), str(got)) == (type(want), str(want)), (note, got)
    elif isinstance(got, Exception):
        raise AssertionError(f"{note}: eagerly it gives {want!r}") from got
    elif isinstance(want, tuple | list):
        assert len(got) == len(want), note
        for got_item, want_item in zip(got, want, strict=True):
            assert_describes(got_item, want_item, sizes, note)
    elif isinstance(want, sw.ndarray):
        assert (got.dtype, got.ndim) == (want.dtype, want.ndim), note
        assert isinstance(got, sw.generic) == isinstance(want, sw.generic), note
        shape = [substituted(length, sizes or {}) for length in got.shape]
        assert all(n in (None, m) for n, m in zip(shape, want.shape, strict=True)), (note, got)
        if sizes is None and None not in shape:
            assert (got.strides, got.flags.writeable) == (want.strides, want.flags.writeable), note
    else:
        assert substituted(got, sizes) == want if isinstance(got, sw.Dim) else got == want, note


def to_numpy(result):
    if isinstance(result, tuple | list):
        return [to_numpy(each) for each in result]
    if isinstance(result, sw.ndarray):
        return np.asarray(result)[()] if isinstance(result, sw.generic) else np.asarray(result)
    return result


def assert_runs_as_eager(graph, function, arrays, note="", rtol=0):
    """Equal results and effects on the arguments. False if the input is not valid eagerly."""
    ours, theirs = ([a.copy() for a in arrays] for _ in range(2))
    want = outcome(function, *theirs)
    if isinstance(want, Exception):
        return False
    assert_same(outcome(graph, *ours), to_numpy(want), rtol, rtol, (note, arrays))
    assert_same(ours, to_numpy(theirs), rtol, rtol, note)
    return True
