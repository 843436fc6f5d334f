"""Arrays pass to and from NumPy without a copy."""

import gc
import weakref

import numpy as np
import pytest
from oracle import BFLOAT16, DTYPES, assert_same, random_array, random_shape

import stridewise as sw


@pytest.mark.parametrize("dtype", [*DTYPES, BFLOAT16])
def test_both_ways_share_memory(rng, dtype):
    for _ in range(20):
        source = random_array(rng, random_shape(rng, lengths=(1, 2, 3)), dtype)
        a = sw.asarray(source)
        back = np.asarray(a)
        assert_same(a, source)
        assert (back.dtype, back.ctypes.data) == (source.dtype, source.ctypes.data)
        a[...] = 1
        assert (source == 1).all()
        assert not np.shares_memory(np.array(a), source)
        assert not sw.shares_memory(sw.array(source), source)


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
    assert not np.asarray(sw.broadcast_to(1, 3)).flags.writeable


@pytest.mark.parametrize("dtype", DTYPES)
def test_the_other_byte_order_is_converted(rng, dtype):
    source = random_array(rng, (3, 4), dtype)
    swapped = source.astype(source.dtype.newbyteorder())[::-1]
    assert_same(sw.asarray(swapped), source[::-1])
    assert_same(sw.asarray(swapped[0, 0, ...]), source[-1, 0, ...])


@pytest.mark.parametrize("dtype", ["U3", "S2", "O", "datetime64[s]", "timedelta64[s]", "i4,i4"])
def test_other_dtypes_are_refused_by_name(dtype):
    for make in (lambda: sw.asarray(np.zeros(2, dtype)), lambda: sw.zeros(2, dtype)):
        with pytest.raises(TypeError) as caught:
            make()
        assert str(np.dtype(dtype)) in str(caught.value)


@pytest.mark.parametrize(
    ("source", "name"), [("abc", "<U3"), ([1, None], "object"), ({1}, "object")]
)
def test_other_values_are_refused_by_dtype(source, name):
    with pytest.raises(TypeError, match=name):
        sw.array(source)
