"""Memory that runs out, and memory that must come back."""

import sys

import pytest
from child import output_of

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.plain_build("a cap on the address space leaves no room for shadow memory")
def test_the_library_works_on_after_a_failed_allocation():
    printed = output_of("""
        import resource
        a = sw.ones(1 << 20) + 1
        used = int(open("/proc/self/statm").read().split()[0]) * resource.getpagesize()
        resource.setrlimit(resource.RLIMIT_AS, (used + (256 << 20), -1))
        for work in (lambda: sw.ones(1 << 27), lambda: a[:, None] + a[:512]):
            try:
                work()
            except MemoryError as error:
                print(error)
        print((a + a)[-1])
    """)
    assert printed.splitlines() == [
        "unable to allocate 1073741824 bytes for an array",
        "unable to allocate 4294967296 bytes for an array",
        "4.0",
    ]


@pytest.mark.plain_build("AddressSanitizer holds freed memory back")
def test_a_million_small_operations_leak_nothing():
    printed = output_of("""
        import sys, numpy as np
        a, index, foreign, number = sw.ones((4, 4)), sw.array([1, 9]), np.ones(4), 12345.678
        watched = (a, index, foreign, number, sw.ndarray, sw.float64, a.dtype)
        good, also_good, *bad = [compile(each, "", "exec") for each in (
            "a[1, 2] * number; a[1:, None].T; a[[0, 1]]; a[0] = foreign; a + foreign; a.sum()",
            "np.asarray(a); divmod(a, 2); sw.array([a[0], foreign]); a.astype('f4');"
            "a[a > 0] = number",
            "a[index]", "a[9, number]", "a + index", "a[0] = [number] * 3", "sw.array([a, number])",
            "sw.add(a, 1, out=index)", "a.reshape(3)",
        )]

        def state(rounds):
            for code in ([good, also_good] * 16 + bad) * rounds:
                try:
                    exec(code)
                except (IndexError, ValueError, TypeError):
                    pass
            pages = int(open("/proc/self/statm").read().split()[1])
            return [sys.getrefcount(each) for each in watched], pages

        before, after = state(100), state(4000)
        print(after[0] == before[0], after[1] - before[1] < 100)
    """)
    assert printed == "True True"
