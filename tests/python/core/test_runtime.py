"""Threads, instruction sets, the GIL, and memory."""

import sys
import threading
from pathlib import Path

import pytest
from child import output_of, run_python

import stridewise as sw

LEVELS = ["baseline", "avx2", "avx512"]


def test_the_environment_sets_threads_and_caps_the_loops():
    code = "print(sw.get_num_threads(), sw.show_config('dicts')['simd'])"
    widest = LEVELS.index(output_of(code, STRIDEWISE_SIMD="").split()[1])
    for cap, level in enumerate(LEVELS):
        printed = output_of(code, OMP_NUM_THREADS="3", STRIDEWISE_SIMD=level)
        assert printed.split() == ["3", LEVELS[min(cap, widest)]]
    assert "not 'sse9'" in run_python("-c", "import stridewise", STRIDEWISE_SIMD="sse9").stderr


def test_bad_settings_are_refused():
    with pytest.raises(ValueError, match="not 0"):
        sw.set_num_threads(0)
    with pytest.raises(ValueError, match="negative"):
        sw.set_cache_limit(-1)


def test_large_work_releases_the_gil():
    a, go, ran = sw.ones(1 << 20), threading.Event(), threading.Event()
    thread = threading.Thread(target=lambda: (go.wait(), ran.set()))
    thread.start()
    interval = sys.getswitchinterval()
    sys.setswitchinterval(1000)  # Now only a release lets the other thread run.
    try:
        go.set()
        assert any(sw.sin(a) is not None and ran.is_set() for _ in range(2000))
    finally:
        sys.setswitchinterval(interval)
        thread.join()


@pytest.mark.plain_build("under AddressSanitizer the engine keeps no freed memory")
def test_freed_memory_is_cached_up_to_a_cap():
    def cached():
        return sw.show_config("dicts")["cached_bytes"]

    before = sw.set_cache_limit(20 << 20)
    try:
        [sw.ones(8 << 20, "uint8") for _ in range(5)]
        assert 8 << 20 <= cached() <= 20 << 20
        sw.ones(1 << 20, "uint8")
        assert not any(sw.zeros(1 << 20, "uint8").tobytes())
        sw.empty_cache()
        assert cached() == 0
    finally:
        sw.set_cache_limit(before)


@pytest.mark.skipif(sys.platform != "linux", reason="reads the peak from /proc")
@pytest.mark.parametrize(("statement", "megabytes"), [("m[r, c]", 16), ("m[r, c] = 1", 0)])
def test_broadcast_indices_are_not_expanded(statement, megabytes):
    growth = output_of(f"""
        def peak():
            return int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) // 1024

        m = sw.ones((64, 64), "uint8")
        c = sw.arange(4096) % 64
        r = c[:, None]
        before = peak()
        {statement}
        print(peak() - before)
    """)
    assert int(growth) <= megabytes + 8  # One expanded index would take 128.


@pytest.mark.plain_build("under AddressSanitizer the engine maps no pages")
@pytest.mark.skipif(not Path("/sys/kernel/mm/transparent_hugepage").exists(), reason="has none")
@pytest.mark.parametrize(
    ("ours", "numpys", "advice"),
    [("", "", "hg"), ("0", "", "nh"), ("", "0", "nh"), ("", "1", "hg"), ("1", "0", "hg")],
)
def test_huge_pages_can_be_turned_off(ours, numpys, advice, monkeypatch):
    for name, value in {"STRIDEWISE_HUGE_PAGES": ours, "NUMPY_MADVISE_HUGEPAGE": numpys}.items():
        monkeypatch.setenv(name, value) if value else monkeypatch.delenv(name, raising=False)
    flags = output_of(r"""
        import re
        a = sw.zeros(1 << 22)
        maps = open("/proc/self/smaps").read()
        for start, end, flags in re.findall(r"(?ms)^(\w+)-(\w+) .*?^VmFlags:(.*?)$", maps):
            if int(start, 16) <= a.__array_interface__["data"][0] < int(end, 16):
                print(flags)
    """)
    assert advice in flags.split()
