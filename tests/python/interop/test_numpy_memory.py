"""Arrays pass to and from NumPy without a copy."""

import gc
import weakref

import numpy as np
import pytest
from oracle import BFLOAT16, DTYPES, assert_same, random_array, random_shape

import stridewise as sw


@pytest.mark.parametrize("dtype", [*DTYPES, BFLOAT16], ids=str)
def test_both_ways_share_memory(rng, dtype):
    for _ in range(20):
        source = random_array(rng, random_shape(rng, lengths=(1, 2, 3)), dtype)
        a = sw.asarray(source)
        assert_same(a, source)
        views = [np.asarray(a), np.array(a, copy=False), a.__array__(copy=False)]
        if dtype != BFLOAT16:
            views.append(np.asarray(memoryview(a)))
        assert {(v.dtype, v.ctypes.data) for v in views} == {(source.dtype, source.ctypes.data)}
        for copy in (np.array(a), a.__array__(copy=True), sw.array(source)):
            assert not sw.shares_memory(copy, source)
        a[...] = 1
        assert (source == 1).all()
        del source, a
        gc.collect(0)
        assert all((view == 1).all() for view in views)


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_array_interface_is_numpys(rng, dtype):
    for _ in range(10):
        source = random_array(rng, random_shape(rng, lengths=(2, 3)), dtype)
        assert sw.asarray(source).__array_interface__ == source.__array_interface__


def test_a_cast_needs_a_copy():
    a = sw.full(2, 1.5)
    assert a.__array__("int8").tolist() == [1, 1]
    with pytest.raises(ValueError, match="unable to avoid a copy"):
        a.__array__("int8", copy=False)


def test_the_owner_lives_as_long_as_any_view():
    source = np.arange(5)
    owner = weakref.ref(source)
    back = np.asarray(sw.asarray(source)[::-2])
    del source
    gc.collect()
    assert back.tolist() == [4, 2, 0]
    assert owner() is not None
    del back
    assert owner() is None


def test_read_only_goes_both_ways():
    assert not sw.asarray(np.broadcast_to(1, 3)).flags.writeable
    assert sw.asarray(np.broadcast_to(1, 3)).strides == (0,)
    a = sw.broadcast_to(1, 3)
    assert not np.asarray(a).flags.writeable
    assert memoryview(a).readonly
    assert np.array(a).flags.writeable


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_other_byte_order_is_converted(rng, dtype):
    source = random_array(rng, (3, 4), dtype)
    swapped = source.astype(source.dtype.newbyteorder())[::-1]
    assert_same(sw.asarray(swapped), source[::-1])
    assert_same(sw.asarray(swapped[0, 0, ...]), source[-1, 0, ...])


@pytest.mark.parametrize("dtype", ["U3", "S2", "O", "datetime64[s]", "timedelta64[s]", "i4,i4"])
def test_other_dtypes_stay_numpys(dtype):
    theirs = np.zeros(2, dtype)
    assert sw.asarray(theirs) is theirs
    assert (type(sw.zeros(2, dtype)), sw.zeros(2, dtype).dtype) == (np.ndarray, dtype)
    with pytest.raises(TypeError) as caught:
        sw.meta(2, dtype)
    assert str(np.dtype(dtype)) in str(caught.value)


@pytest.mark.parametrize("source", ["abc", [1, None], {1}, np.dtype("f8"), [np.dtype("f8")]])
def test_other_values_become_numpys_arrays(source):
    got = sw.array(source)
    assert (type(got), repr(got)) == (np.ndarray, repr(np.array(source)))
