"""Other processes, limits on threads, and what an import costs."""

import subprocess
import sys

import pytest

import stridewise as sw


def run(program):
    """What a program prints in a new interpreter."""
    done = subprocess.run([sys.executable, "-c", program], capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout.strip()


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
