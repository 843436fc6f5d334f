"""Pickles, other processes, limits on threads, and what an import costs."""

import copy
import pickle
import subprocess
import sys

import pytest
from oracle import BFLOAT16, DTYPES, assert_same, pick, random_array, random_shape

import stridewise as sw
from stridewise import _pickling


class Tagged(sw.ndarray):
    pass


def run(program):
    """What a program prints in a new interpreter."""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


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


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_after_the_engine_used_threads(method):
    program = f"""
import multiprocessing, stridewise as sw
sw.set_num_threads(2)
rows = sw.ones((3, 1 << 20)) * sw.arange(3)[:, None]
with multiprocessing.get_context({method!r}).Pool(1) as pool:
    print(pool.map_async(sw.sum, list(rows)).get(60))
"""
    assert run(program) == repr([sw.float64(i << 20) for i in range(3)])


def test_joblib_runs_hashes_and_stores(tmp_path):
    pytest.importorskip("joblib")
    program = f"""
import joblib, stridewise as sw
a = sw.arange(300_000.0)
calls = [joblib.delayed(sw.negative)(a), joblib.delayed(sw.get_num_threads)()]
with joblib.parallel_config("loky", inner_max_num_threads=1):
    negated, threads = joblib.Parallel(2)(calls)
joblib.dump(negated, {str(tmp_path / "a")!r})
loaded = joblib.load({str(tmp_path / "a")!r})
print(repr(loaded[-1]), threads, joblib.hash(-a) == joblib.hash(loaded) != joblib.hash(a))
"""
    assert run(program) == "sw.float64(-299999.0) 1 True"


@pytest.mark.skipif(not sw.show_config("dicts")["openmp"], reason="the engine has one thread")
@pytest.mark.parametrize("modules", ["threadpoolctl, stridewise", "stridewise, threadpoolctl"])
def test_threadpoolctl_limits_the_engine(modules):
    pytest.importorskip("threadpoolctl")
    program = f"""
import {modules}
stridewise.set_num_threads(3)
for api in (None, "openmp", "blas"):
    with threadpoolctl.threadpool_limits(1, api):
        print(stridewise.get_num_threads(), end=" ")
pools = threadpoolctl.ThreadpoolController().select(internal_api="stridewise").info()
print([pool["num_threads"] for pool in pools], type(threadpoolctl.__spec__.loader).__name__)
"""
    assert run(program) == "1 1 3 [3] SourceFileLoader"


def test_dask_knows_our_arrays_if_it_is_imported_first():
    """The other order is that of test_dask.py."""
    pytest.importorskip("dask.array")
    program = """
import dask.array, stridewise
a = stridewise.ones(1000)
print(type((dask.array.ones(1000) + a).compute()), dask.sizeof.sizeof(a))
"""
    assert run(program) == "<class 'stridewise.ndarray'> 8000"


def test_importing_loads_no_other_library_and_nothing_slow():
    program = """
import sys, numpy
before = set(sys.modules)
import stridewise
(stridewise.arange(3.0) + 1).mean()
print(*{name.partition(".")[0] for name in set(sys.modules) - before})
"""
    loaded = set(run(program).split()) - {"stridewise"}
    assert loaded <= sys.stdlib_module_names
    assert not loaded & {"hashlib", "zipfile", "shutil", "tempfile", "html"}


def test_a_missing_library_is_still_missing():
    program = """
import importlib.util, sys, stridewise
sys.path.clear()
print(importlib.util.find_spec("threadpoolctl"))
"""
    assert run(program) == "None"


@pytest.mark.parametrize(
    "program",
    [
        "from stridewise import *; print(einsum('i->', linalg.inv([[1]])[0]))",
        "from stridewise.random import default_rng; print(default_rng(0).uniform(1, 1))",
        "import stridewise as sw; print(float({'pad', 'random'} < set(dir(sw))))",
        "import stridewise as sw; print(float((sw.meta('n') + 1).ndim))",
    ],
)
def test_names_that_load_late_are_found(program):
    assert run(program) == "1.0"
