"""Creating arrays, their views, attributes and protocols."""

import copy
import ctypes
import gc
import pickle
import weakref

import numpy as np
import pytest
from oracle import BFLOAT16, DTYPES, assert_same, outcome, pick, random_array, random_shape

import stridewise as sw


def both(expression):
    """The outcome of an expression over `xp`, ours first."""
    return [outcome(eval, expression, {"xp": xp, "np": np}) for xp in (sw, np)]


@pytest.mark.parametrize(
    "expression",
    """
    xp.array(5); xp.array([]); xp.array([[], []]); xp.array([True, 2]); xp.array([1, 2.5, 1j])
    xp.array([2**63]); xp.array([2**63, 1]); xp.array([2**63, -1]); xp.array([1e3, 2**70], float)
    xp.array([300], "uint8"); xp.array([-1], "uint8"); xp.array([1.9, -1.9], int)
    xp.array([xp.nan], int); xp.array([xp.inf], int); xp.array([1j], float)
    xp.array([1, None], float)
    xp.array([[1, 2], [3]]); xp.array([1, [2]]); xp.array([[1], 2]); xp.array([[], [1]])
    xp.array([xp.ones(2, "int8"), (3, 4)]); xp.array([xp.float32(1), xp.int8(2)])
    xp.array([np.float32(1), 2.0]); xp.array([np.ones(2, "f2"), np.ones(2, "u1")])
    xp.array(range(2, 9, 3)); xp.array([range(2), [5, 6]]); xp.array(bytearray(b"ab"))
    xp.array([1, 2], ndmin=3); xp.array([1], copy=False); xp.array([[1, 2]] * 2, order="F").strides
    xp.array(xp.ones(2), "f4", copy=False); xp.array([1], order="X"); xp.asarray(xp.int8(1))
    xp.zeros((2, 0, 3), "i2"); xp.zeros(-1); xp.zeros(1.5); xp.zeros((1,) * 65)
    xp.zeros((2**40,) * 2)
    xp.zeros(2**70); xp.ones((2, 3), bool, "F").strides; xp.ones(()); xp.empty(2, order="K")
    xp.full((2, 2), [1, 2.5]); xp.full(2, 1.5, int); xp.full(2, 300, "u1"); xp.full(2, [1, 2, 3])
    xp.zeros_like([[1, 2]], shape=3); xp.ones_like(xp.ones((2, 3)).T).strides
    xp.full_like([1], 2.5)
    xp.arange(0); xp.arange(5, 0, -2); xp.arange(1, 2, 0.1); xp.arange(0, 9, 0.7, "f4")
    xp.arange(3, dtype="c8"); xp.arange(0, 5, 1.5, int); xp.arange(300, dtype="u1")
    xp.arange(stop=2)
    xp.arange(2**62, 2**62 + 3); xp.arange(1, 2, 0); xp.arange(xp.inf); xp.arange(xp.nan)
    xp.arange(3, dtype=bool); xp.arange(0, 1, 1e300); xp.arange(100_000)
    xp.arange(0, 50, 0.3, "f2")
    xp.frombuffer(b"abcd", "u2"); xp.frombuffer(b"abcd", ">u2").tolist()
    xp.frombuffer(b"abc", "u2")
    xp.frombuffer(b"abcd", "u1", 2, 1); xp.frombuffer(b"ab", "u1", 3); xp.frombuffer(b"", "u1")
    xp.ndarray((2, 2), "u1", b"abcdef", 1, (2, 1)); xp.ndarray((2, 3), "i2", order="F").strides
    xp.arange(6).reshape(-1, -1); xp.arange(6).reshape(4, -1); xp.zeros(0).reshape(-1, 0)
    xp.ones((2, 3)).T.reshape(6, copy=False); xp.ones((2, 3)).transpose(0, 0)
    xp.ones(2).transpose(1)
    xp.ones((1, 2)).squeeze(1); xp.expand_dims([1], 3); xp.ones(2).mT; xp.ones(2).diagonal()
    xp.broadcast_to([1, 2], (3,)); xp.broadcast_to([1], ()); xp.broadcast_shapes((2,), (3,))
    xp.broadcast_arrays([[1], [2]], [3, 4]); xp.moveaxis(xp.ones((2, 3, 4)), [0, 1], [-1, 0])
    xp.arange(4, dtype="u1").view("u2"); xp.ones(3, "u1").view("u2")
    xp.ones(4, "u1")[::2].view("u2")
    xp.arange(6).reshape(2, 3).item(4); xp.ones((2, 3)).item(1, -1); xp.ones(2).item()
    xp.ones(2).item(2)
    bool(xp.ones(1)); bool(xp.ones(2)); bool(xp.ones(0)); int(xp.array(2.5)); float(xp.ones(2))
    complex(xp.array(1 + 2j)); [1, 2][xp.array(1)]; [1, 2][xp.array(1.0)]; len(xp.array(1))
    list(xp.array(1)); list(xp.arange(2)); list(reversed(xp.arange(2))); 2 in xp.arange(3)
    hash(xp.ones(1))
    format(xp.array(1.5), ".2f"); format(xp.ones(2), ".2f"); f"{xp.float32(0.1)} {xp.arange(2)}"
    """.replace("\n", ";").split(";")[1:-1],
    ids=str.strip,
)
def test_expression_gives_numpys_outcome(expression):
    assert_same(*both(expression.strip()))


def test_views_have_numpys_strides_and_flags(rng):
    for _ in range(2000):
        source = random_array(rng, random_shape(rng, lengths=(1, 2, 2, 3, 4, 6)), pick(rng, DTYPES))
        factors = rng.permutation([*source.shape, 1]).tolist()
        merged = (factors[0] * factors[-1], *factors[1:-1]) if source.ndim else (1,)
        order, offset = pick(rng, "CFA"), rng.integers(-3, 4)
        expression = pick(
            rng,
            f"a.reshape({merged}, order='{order}'); a.reshape(-1, 2);"
            f"a.ravel('{pick(rng, 'CFAK')}');"
            f"a.flatten('{pick(rng, 'CFAK')}'); a.T; a.swapaxes(0, -1); a.squeeze(); a.real;"
            f"a.diagonal({offset}, -1, 0); a.astype('c16', '{order}'); a.view('u1')".split(";"),
        ).strip()
        a = sw.asarray(source)
        got, want = outcome(eval, expression, {"a": a}), outcome(eval, expression, {"a": source})
        assert_same(got, want, note=(expression, source.shape, source.strides))
        if isinstance(want, np.ndarray) and want.size:
            assert sw.shares_memory(got, a) == np.shares_memory(want, source), expression
            long = [axis for axis, length in enumerate(want.shape) if length > 1]
            assert [got.strides[i] for i in long] == [want.strides[i] for i in long], expression
            for key in ("C", "F", "W", "A", "X", "B", "CA", "FNC", "FORC"):
                assert got.flags[key] == want.flags[key], (expression, key)
            assert got.tobytes(order) == want.tobytes(order)


class Tagged(sw.ndarray):
    pass


@pytest.mark.parametrize("kind", [sw.ndarray, Tagged])
def test_flat_reads_and_steps_as_numpys(rng, kind):
    for _ in range(200):
        source = random_array(rng, random_shape(rng), pick(rng, DTYPES))
        got, want = sw.asarray(source).view(kind).flat, source.flat
        for key in (0, -1, source.size // 2, source.size, -source.size, -source.size - 1):
            assert_same(outcome(got.__getitem__, key), outcome(source.flat.__getitem__, key))
        for element in want:
            assert got.index == want.index - 1
            assert next(got).item() == element
        assert list(got) == []


def test_flat_and_flags_are_safe_to_misuse():
    a = sw.arange(6)
    flat, flags = a.flat, a.flags
    for position in (2**70, -(2**70)):
        with pytest.raises(IndexError):
            flat[position]
    flat.index = -1
    assert list(flat) == []
    a.shape = 2, 3
    assert (flat[5], flags.contiguous, flags.fortran) == (5, True, False)
    with pytest.raises(TypeError, match="list"):
        sw.flatiter([1])
    with pytest.raises(AttributeError, match="delete"):
        del a.flat


def test_an_array_that_holds_its_own_flat_and_flags_is_collected():
    a = sw.arange(3).view(Tagged)
    a.held = a.flat, a.flags
    alive = weakref.ref(a)
    del a
    gc.collect()
    assert alive() is None


def test_shares_memory_is_exact(rng):
    memory = np.zeros((6, 7, 8), "int16")
    for _ in range(1000):
        a, b = (
            memory[tuple(slice(rng.integers(5), None, pick(rng, (1, 2, 3, -2))) for _ in range(3))]
            for _ in range(2)
        )
        assert sw.shares_memory(a, b) == np.shares_memory(a, b)
        assert sw.may_share_memory(a, b) == np.may_share_memory(a, b)


@pytest.mark.parametrize("dtype", [*DTYPES, BFLOAT16])
def test_text_lists_copies_and_pickles(rng, dtype):
    for shape in ((), (0, 2), (3,), (40, 50)):
        source = random_array(rng, shape, dtype)
        a = sw.asarray(source)
        assert (repr(a), str(a), a.tolist()) == (repr(source), str(source), source.tolist())
        pickled = [pickle.loads(pickle.dumps(a, protocol)) for protocol in (2, 4, 5)]
        for clone in (copy.copy(a), copy.deepcopy(a), *pickled):
            assert_same(clone, source)
            assert clone.flags.writeable
            assert not sw.shares_memory(clone, a)


def test_print_options():
    with sw.printoptions(precision=2):
        assert repr(sw.array([1 / 3])) == "array([0.33])"


def test_base_is_the_owner():
    a = sw.zeros(4)
    assert a.base is None
    assert a.flags.owndata
    assert a[1:][::2].T.base is a
    assert a[[0]].base is None


def test_setting_shape_real_and_imag():
    a = sw.zeros(6, complex)
    a.shape = (2, -1)
    a.real, a.imag = 1, [1, 2, 3]
    a.imag[0, 0] = 9
    assert a.tolist() == [[1 + 9j, 1 + 2j, 1 + 3j], [1 + 1j, 1 + 2j, 1 + 3j]]
    with pytest.raises(AttributeError, match="in place"):
        a.T.shape = 6
    with pytest.raises(TypeError, match="no imaginary part"):
        sw.zeros(1).imag = 1


def test_a_view_of_a_read_only_array_stays_so():
    a = sw.zeros(2)
    a.flags["W"] = False
    with pytest.raises(ValueError, match="WRITEABLE"):
        a[:].setflags(write=True)
    with pytest.raises(ValueError, match="WRITEABLE"):
        sw.frombuffer(bytes(8)).setflags(write=True)
    a.setflags(write=True)
    a[0] = 1
    assert a.tolist() == [1, 0]


def test_resize_never_leaves_a_view_dangling():
    a = sw.arange(200_000)
    view, exported = a[-2:], np.asarray(a)
    with pytest.raises(ValueError, match="another array refers to"):
        a.resize(3)
    with pytest.raises(ValueError, match="does not own"):
        view.resize(3)
    a.resize(3, refcheck=False)
    sw.zeros(200_000, int)
    assert a.tolist() == [0, 1, 2]
    assert view.tolist() == exported[-2:].tolist() == [199_998, 199_999]


class Tagged(sw.ndarray):
    def __array_finalize__(self, obj):
        self.tag = getattr(obj, "tag", None)


def test_subclasses_keep_their_class_and_attributes():
    a = sw.arange(4).view(Tagged)
    a.tag = "metres"
    for result in (
        a[1:],
        a[[0]],
        a + 1,
        a.T,
        a.copy(),
        a.reshape(2, 2),
        pickle.loads(pickle.dumps(a)),
    ):
        assert (type(result), result.tag) == (Tagged, "metres")
    assert a[1:][1:].base is a
    assert type(a[[0]].base) is type(sw.asarray(a)) is sw.ndarray
    assert sw.asanyarray(a) is a
    assert Tagged((2,), int).tag is None
    assert repr(a) == "Tagged([0, 1, 2, 3])"


@pytest.mark.parametrize("cls", [sw.ndarray, Tagged])
def test_weak_references(cls):
    a = cls((2,))
    reference = weakref.ref(a)
    assert reference() is a
    del a
    gc.collect()
    assert reference() is None


def test_more_than_two_to_the_31_elements():
    size = 2**31 + 5
    a = sw.zeros(size, "uint8")  # Pages that are never written take no memory.
    a[-1], a[[2**31 + 1]] = 7, 9
    assert a[[size - 1, -4, 3]].tolist() == [7, 9, 0]
    assert a[::-1][: 2**31 : 3][:2].tolist() == [7, 9]
    assert a.view(bool).nonzero()[0].tolist() == [2**31 + 1, size - 1]
    assert a[a.view(bool)].tolist() == [9, 7]


def test_the_sequence_protocol_wraps_a_position_once():
    signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.py_object, ctypes.c_ssize_t)
    get_item = signature(("PySequence_GetItem", ctypes.pythonapi))
    assert get_item(sw.arange(3), -1) == 2
    with pytest.raises(IndexError, match="index -4 is out of bounds"):
        get_item(sw.arange(3), -4)
