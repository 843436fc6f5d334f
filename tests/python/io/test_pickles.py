"""Arrays survive pickling, and stored pickles keep loading."""

import copy
import gzip
import inspect
import pickle
from pathlib import Path

import numpy as np
import pytest
from child import printed_by
from oracle import BFLOAT16, DTYPES, assert_same, pick, random_array, random_shape
from pickled_objects import ONNX_MODULES, STORE, TRACED, evaluate

import stridewise as sw
from stridewise import _pickling

FIXTURES = Path(__file__).parents[1] / "fixtures"
STORED = pickle.loads(gzip.decompress(STORE.read_bytes()))


class Tagged(sw.ndarray):
    pass


@pytest.mark.parametrize("protocol", range(pickle.HIGHEST_PROTOCOL + 1))
def test_pickles_round_trip(rng, protocol):
    for _ in range(60):
        want = random_array(rng, random_shape(rng), pick(rng, [*DTYPES, BFLOAT16]))
        want.flags.writeable = rng.random() < 0.5
        got = pickle.loads(pickle.dumps(sw.asarray(want), protocol))
        assert_same(got, want)
        assert got.flags.writeable
        assert got.flags.f_contiguous or not want.flags.f_contiguous
        if want.ndim == 0:
            assert_same(pickle.loads(pickle.dumps(got[()], protocol)), want[()])


def test_out_of_band_buffers_are_not_copied():
    for a in (sw.ones((50, 40)), sw.ones((50, 40), BFLOAT16).T, sw.frombuffer(bytes(8000))):
        buffers = []
        stream = pickle.dumps(a, 5, buffer_callback=buffers.append)
        b = pickle.loads(stream, buffers=buffers)
        assert len(stream) < 300
        assert sw.shares_memory(a, b)
        assert (b.strides, b.flags.writeable) == (a.strides, a.flags.writeable)


def test_subclasses_ufuncs_and_types_are_pickled():
    a = sw.arange(3).view(Tagged)
    a.unit = "m"
    b = pickle.loads(pickle.dumps(a))
    assert (type(b), b.unit, b.tolist()) == (Tagged, "m", [0, 1, 2])
    for each in (sw.add, sw.abs, sw.sum, sw.float32, sw.ndarray, sw.linalg.inv):
        assert pickle.loads(pickle.dumps(each)) is each
    assert pickle.loads(pickle.dumps(sw.add.reduce))(a) == 3
    assert not sw.shares_memory(copy.deepcopy(a), a)


def test_a_stored_pickle_of_either_byte_order_loads():
    stored = (
        b"cstridewise._pickling\nrebuild_array\n((I1\ncstridewise\nndarray\n(I2\nt"
        b"Vint16\nVC\nV%b\ntC\x04\x01\x00\x00\x02tR."
    )
    assert pickle.loads(stored % b"little").tolist() == [1, 512]
    assert pickle.loads(stored % b"big").tolist() == [256, 2]


def test_pickles_that_cannot_be_read_say_why():
    header, payload = sw.arange(4).__reduce_ex__(4)[1]
    with pytest.raises(pickle.UnpicklingError, match=r"format 2, .* newer Stridewise"):
        _pickling.rebuild_array((2, "other fields"), payload)
    with pytest.raises((TypeError, ValueError), match="buffer"):
        _pickling.rebuild_array(header, payload[:-1])


@pytest.mark.parametrize("protocol", [2, 3, 4, 5])
def test_array_pickles_of_the_first_release_still_load(protocol):
    stored = pickle.loads((FIXTURES / f"arrays_protocol_{protocol}.pickle").read_bytes())
    assert list(stored) == [*DTYPES, "bfloat16"]
    for name, (matrix, transposed, empty, zero_d, scalar) in stored.items():
        want = np.arange(6).reshape(2, 3).astype(name)
        assert_same([matrix, transposed, empty], [want, want.T, want[:0]], note=name)
        assert_same([zero_d, scalar], [want[1, 2, ...], want[1, 2]], note=name)
        assert transposed.flags.f_contiguous
        assert matrix.flags.writeable


def test_a_generator_pickled_by_the_first_release_goes_on_where_it_was():
    rng = sw.random.default_rng(2024)
    rng.random()
    assert pickle.loads((FIXTURES / "generator.pickle").read_bytes()).random() == rng.random()


def meaning_of(value):
    """What an object that has no `==` of its own is compared by."""
    if inspect.ismethod(value):
        return meaning_of(value.__func__), repr(value.__self__)
    if callable(value) and not isinstance(value, sw.errstate):
        return inspect.unwrap(value)
    if isinstance(value, sw.random.Generator | sw.random.RandomState):
        return type(value), value.random(3).tolist()
    if type(value) is type(sw.ones(1).oindex):
        return value[[2, 0]].tolist()
    return type(value), vars(value) if type(value).__repr__ is object.__repr__ else repr(value)


@pytest.mark.parametrize("kind", ["names", "values"])
def test_functions_classes_and_objects_pickled_by_the_first_release_load(kind):
    assert len(STORED[kind]) > 30
    for expression, stored in STORED[kind].items():
        if expression.startswith(ONNX_MODULES):
            pytest.importorskip("onnx")
        got, want = pickle.loads(stored), evaluate(expression)
        if expression == "sw.ndarray.trace":
            want = sw.trace  # The method was this function, which takes an array too.
        if expression == "sw.onnx.backend.OPERATORS":
            want = tuple(name for name in want if name in got)  # It is stored by value, and grows.
        if expression == "raised(sw.array, 'text')":
            want = evaluate("raised(sw.meta, 1, str)")  # Text now gives NumPy's array.
        if expression.startswith("sw.random.") and inspect.ismethod(want):
            got, want = got.__func__, want.__func__  # Each came with a copy of the shared state.
        assert meaning_of(got) == meaning_of(want), expression


def test_a_stored_function_loads_before_the_package_is_imported():
    stored = STORED["names"]["sw.median"]
    assert b"stridewise._quantiles" in stored
    assert printed_by(f"import pickle; print(pickle.loads({stored!r})([1, 5, 2]))") == "2.0"


@pytest.mark.parametrize("name", TRACED)
def test_graphs_pickled_by_the_first_release_run(name):
    graph = pickle.loads(STORED["graphs"][name])
    x = sw.array([[3.0, 1, 4], [1, 5, 9], [2, 6, 5], [0, 3, 8]])
    assert type(graph) is sw.Graph
    assert repr(graph).startswith("graph ")
    assert repr(graph(x)) == repr(TRACED[name](x))
