"""Other processes, and limits on threads."""

import pytest
from child import printed_by

import stridewise as sw


@pytest.mark.parametrize("method", ["fork", "spawn"])
def test_multiprocessing_after_the_engine_used_threads(method):
    program = f"""
import multiprocessing, stridewise as sw
sw.set_num_threads(2)
rows = sw.ones((3, 1 << 20)) * sw.arange(3)[:, None]
with multiprocessing.get_context({method!r}).Pool(1) as pool:
    print(pool.map_async(sw.sum, list(rows)).get(60))
"""
    assert printed_by(program) == repr([sw.float64(i << 20) for i in range(3)])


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
    assert printed_by(program) == "sw.float64(-299999.0) 1 True"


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
    assert printed_by(program) == "1 1 3 [3] SourceFileLoader"
