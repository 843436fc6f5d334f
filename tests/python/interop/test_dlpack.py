"""DLPack shares memory with NumPy and PyTorch, whichever side is dropped first."""

import gc
import weakref

import numpy as np
import pytest
from oracle import BFLOAT16, DTYPES, assert_same, random_array, random_shape

import stridewise as sw


class Producer:
    """Hands out one capsule, and knows no keyword, like a library before DLPack 1.0."""

    def __init__(self, capsule):
        self.capsule = capsule

    def __dlpack__(self, stream=None):
        return self.capsule

    def __dlpack_device__(self):
        return 1, 0


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


@pytest.mark.parametrize("dtype", DTYPES)
def test_any_layout_crosses_to_numpy_and_back(rng, dtype):
    for _ in range(30):
        source = random_array(rng, random_shape(rng), dtype)
        a = sw.from_dlpack(source)
        assert_same(a, source)
        back = np.from_dlpack(a)
        assert_same(a, back)
        if source.size:
            is_reversed = any(s < 0 and n > 1 for s, n in zip(a.strides, a.shape, strict=True))
            assert np.shares_memory(np.asarray(a), source)
            assert np.shares_memory(back, source) != is_reversed


def test_strides_that_others_cannot_take_are_copied_or_refused():
    odd = sw.ndarray((3,), "int16", buffer=bytearray(range(9)), strides=(3,))
    for a in (sw.arange(4)[::-1], odd):
        assert np.from_dlpack(a).tolist() == a.tolist()
        assert sw.shares_memory(sw.from_dlpack(a), a)
        with pytest.raises(BufferError, match="without a copy"):
            np.from_dlpack(a, copy=False)


def test_copy_true_gives_writable_memory_of_its_own():
    source = np.arange(3)
    for x in (source, sw.asarray(source), Producer(source.__dlpack__())):
        sw.from_dlpack(x, copy=True, device="cpu")[0] = 9
    np.from_dlpack(sw.broadcast_to(source, (2, 3)), copy=True)[0] = 9
    assert source.tolist() == [0, 1, 2]


def test_read_only_stays_read_only():
    source = np.arange(3)
    source.flags.writeable = False
    a = sw.from_dlpack(source)
    assert not a.flags.writeable
    back = np.from_dlpack(a)
    assert not back.flags.writeable
    assert np.shares_memory(back, source)
    with pytest.raises(BufferError, match="read-only"):
        a.__dlpack__()


def test_a_scalar_cannot_be_changed_through_its_export():
    scalar = sw.arange(3)[1]
    np.from_dlpack(scalar)[...] = 5
    sw.from_dlpack(scalar)[...] = 5
    assert scalar == 1
    assert not np.from_dlpack(scalar, copy=False).flags.writeable


def test_legacy_capsules_go_both_ways():
    a = sw.arange(3)
    assert '"dltensor"' in repr(a.__dlpack__(max_version=(0, 8)))
    assert '"dltensor_versioned"' in repr(a.__dlpack__(max_version=(2, 0)))
    theirs = np.from_dlpack(Producer(a.__dlpack__()))
    ours = sw.from_dlpack(Producer(np.asarray(a).__dlpack__()))
    a[0] = 7
    assert theirs[0] == ours[0] == 7
    assert not ours.flags.writeable


@pytest.mark.parametrize("use", [np.from_dlpack, sw.ndarray.__dlpack__])
def test_memory_lives_exactly_as_long_as_its_last_user(use):
    source = np.arange(5)
    alive = weakref.ref(source)
    last = use(sw.from_dlpack(source)[1:])
    del source
    gc.collect()
    assert alive() is not None
    del last
    assert alive() is None


def test_bad_requests_are_refused():
    a = sw.arange(3)
    with pytest.raises(ValueError, match="streams"):
        a.__dlpack__(stream=1)
    with pytest.raises(BufferError, match=r"device \(2, 0\)"):
        a.__dlpack__(dl_device=(2, 0))
    with pytest.raises(ValueError, match="cuda"):
        sw.from_dlpack(a, device="cuda")
    with pytest.raises(AttributeError, match="__dlpack__"):
        sw.from_dlpack([1, 2])
    once = Producer(a.__dlpack__())
    sw.from_dlpack(once)
    for producer in (once, Producer(None)):
        with pytest.raises(BufferError, match="unused DLPack capsule"):
            sw.from_dlpack(producer)


@pytest.mark.parametrize("dtype", [*DTYPES, BFLOAT16], ids=str)
def test_pytorch_shares_every_dtype(torch, dtype):
    a = sw.arange(6).reshape(2, 3).astype(dtype).T
    tensor = torch.from_dlpack(a)
    assert str(tensor.dtype) == f"torch.{dtype}"
    assert tensor.tolist() == a.tolist()
    back = sw.from_dlpack(tensor)
    assert (back.dtype, back.strides) == (a.dtype, a.strides)
    back[0, 0] = 1
    assert a[0, 0] == 1


def test_pytorch_survives_negative_strides_and_names_what_we_lack(torch):
    a = sw.arange(6).reshape(2, 3)
    for view in (a[::-1], a[:1][::-1], a[:0, ::-1]):
        assert torch.from_dlpack(view).tolist() == view.tolist()
    with pytest.raises(BufferError, match="no dtype for DLPack's type code"):
        sw.from_dlpack(torch.zeros(2, dtype=torch.float8_e5m2))


def test_a_tensor_whose_negation_is_pending_is_refused(torch):
    tensor = torch.tensor([1j]).conj().imag
    with pytest.raises(BufferError, match="resolve_neg"):
        sw.from_dlpack(tensor)
    assert sw.from_dlpack(tensor.resolve_neg()).tolist() == [-1]
