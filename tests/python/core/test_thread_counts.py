"""How many threads the engine takes: under a CPU quota, threadpoolctl, and many callers."""

import os
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from child import output_of
from cpp_projects import run

import stridewise as sw

on_linux = pytest.mark.skipif(sys.platform != "linux", reason="needs /proc")

GROUPS, MOUNTS, TREE = "proc/self/cgroup", "proc/self/mountinfo", "sys/fs/cgroup"


def version_1(folder, time):
    return {f"{folder}/cpu.cfs_quota_us": time, f"{folder}/cpu.cfs_period_us": "100000"}


QUOTAS = {
    "no files": ({}, None),
    "whole": ({GROUPS: "0::/", f"{TREE}/cpu.max": "300000 100000"}, 3),
    "rounded up": ({GROUPS: "0::/", f"{TREE}/cpu.max": "150000 100000"}, 2),
    "tiny": ({GROUPS: "0::/", f"{TREE}/cpu.max": "1000 100000"}, 1),
    "unlimited": ({GROUPS: "0::/", f"{TREE}/cpu.max": "max 100000"}, None),
    "damaged": ({GROUPS: "?\n0::/", MOUNTS: " - cgroup", f"{TREE}/cpu.max": "5 0"}, None),
    "of a parent": (
        {
            GROUPS: "0::/pod/a:b",
            f"{TREE}/pod/cpu.max": "200000 100000",
            f"{TREE}/pod/a:b/cpu.max": "400000 100000",
            f"{TREE}/other/cpu.max": "100000 100000",
        },
        2,
    ),
    "version 1": ({GROUPS: "3:cpuset:/\n1:cpu:/a", **version_1(f"{TREE}/cpu/a", "250000")}, 3),
    "version 1, unlimited": ({GROUPS: "1:cpu:/", **version_1(f"{TREE}/cpu", "-1")}, None),
    "other controller": ({GROUPS: "1:cpuacct:/a", **version_1(f"{TREE}/cpu/a", "1")}, None),
    "mounted from inside the tree": (
        {
            GROUPS: "4:cpu,cpuacct:/docker/abc/job",
            MOUNTS: "7 6 0:3 /docker/abc /groups ro master:9 - cgroup cgroup rw,cpu,cpuacct",
            **version_1("groups", "800000"),
            **version_1("groups/job", "500000"),
        },
        5,
    ),
}


def write_files(root, files):
    for name, text in files.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text(text + "\n")


@pytest.mark.parametrize("case", QUOTAS)
def test_a_cpu_quota_is_read(case, tmp_path):
    files, processors = QUOTAS[case]
    write_files(tmp_path, files)
    assert sw._engine.cpu_quota(str(tmp_path)) == processors


@on_linux
@pytest.mark.plain_build("it preloads a library")
def test_the_quota_caps_the_default_count_but_not_a_chosen_one(tmp_path, monkeypatch):
    write_files(tmp_path, QUOTAS["tiny"][0])
    (tmp_path / "mock.cpp").write_text(f"""
        #include <dlfcn.h>
        #include <cstdio>
        #include <cstring>
        extern "C" FILE* fopen64(const char* path, const char* mode) {{
          char mocked[4096];
          snprintf(mocked, sizeof mocked, "%s%s", strstr(path, "cgroup") ? "{tmp_path}" : "", path);
          return reinterpret_cast<decltype(&fopen)>(dlsym(RTLD_NEXT, "fopen64"))(mocked, mode);
        }}
    """)
    run(os.environ.get("CXX", "c++"), "-shared", "-fPIC", "mock.cpp", "-omock.so", cwd=tmp_path)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    code, mock = "print(sw.get_num_threads())", str(tmp_path / "mock.so")
    assert output_of(code, LD_PRELOAD=mock) == "1"
    assert output_of(code, LD_PRELOAD=mock, OMP_NUM_THREADS="3") == "3"


@pytest.fixture
def limit(threads):
    """Starts a limit on the engine. Its `restore_original_limits` ends it."""
    controller = pytest.importorskip("threadpoolctl").ThreadpoolController()
    return lambda count: controller.select(internal_api="stridewise").limit(limits=count)


@pytest.fixture
def callers():
    """Each runs a function on a thread of its own, and returns its result."""
    with ThreadPoolExecutor(1) as first, ThreadPoolExecutor(1) as second:
        yield [lambda *call, pool=pool: pool.submit(*call).result() for pool in (first, second)]


def test_limits_of_two_threads_overlap(limit, callers, threads):
    def counts():
        return sw.get_num_threads(), *(call(sw.get_num_threads) for call in callers)

    first, second = callers
    outer, other = first(limit, 5), second(limit, 6)
    inner = first(limit, 7)
    assert counts() == (threads, 7, 6)
    first(inner.restore_original_limits)
    assert counts() == (threads, 5, 6)
    first(outer.restore_original_limits)
    assert counts() == (threads, threads, 6)
    second(other.restore_original_limits)
    sw.set_num_threads(4)
    assert counts() == (4, 4, 4)


def test_the_main_threads_limit_holds_for_threads_without_their_own(limit, callers, threads):
    first, second = callers
    main, own = limit(5), first(limit, 5)
    assert second(sw.get_num_threads) == 5
    main.restore_original_limits()
    assert (first(sw.get_num_threads), second(sw.get_num_threads)) == (5, threads)
    first(own.restore_original_limits)
    assert first(sw.get_num_threads) == threads


@on_linux
@pytest.mark.parametrize("turn", ["contextlib.nullcontext()", "threading.Lock()"])
def test_sixteen_callers_do_not_keep_sixteen_teams(turn):
    printed = output_of(f"""
        import contextlib, os, threading

        def count():
            return len(os.listdir("/proc/self/task"))

        team = max(8, os.cpu_count())
        sw.set_num_threads(team)
        a = sw.broadcast_to(sw.ones(1000), (team * 2000, 1000))
        before, counts, sums = count(), [], []
        turn, barrier = {turn}, threading.Barrier(16)

        def work():
            barrier.wait()
            for _ in range(3):
                with turn:
                    sums.append(a.sum() == a.size)
                    counts.append(count())
            barrier.wait()

        threads = [threading.Thread(target=work) for _ in range(16)]
        [thread.start() for thread in threads]
        [thread.join() for thread in threads]
        print(sum(sums), (max(counts) - before - 16) / team)
    """)
    right, teams = printed.split()
    assert int(right) == 48
    assert 0 < float(teams) <= 4
