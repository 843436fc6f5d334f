"""Objects that misbehave, and other threads, get an error or an answer: never a crash."""

import sys
import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from child import output_of
from oracle import assert_same, outcome

import stridewise as sw

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="reads /proc")


@pytest.mark.parametrize(
    ("expression", "error"),
    [
        ("sw.empty((2**32, 2**32))", ValueError),
        ("sw.empty((0, 2**62, 2**62))", ValueError),
        ("sw.empty(2**61, 'uint8')", MemoryError),
        ("sw.broadcast_to(1, (2**40, 2**40))", ValueError),
        ("sw.broadcast_to(1, (2**40, 1)) + sw.broadcast_to(1, 2**40)", ValueError),
        ("sw.ones((1, 1))[sw.broadcast_to(0, (2**40, 1)), sw.broadcast_to(0, 2**40)]", ValueError),
        ("sw.ones(4).reshape(2**62, 2**62, -1)", ValueError),
        ("sw.ndarray(2, 'u1', bytes(4), 0, (2**63 - 1,))", ValueError),
        ("sw.ndarray(2, 'u1', bytes(4), -1)", ValueError),
        ("sw.ndarray(2, 'u1', bytes(4), 2**63 - 1)", ValueError),
        ("sw.as_strided(sw.ones(4), (3, 3), (-(2**63), 8))", ValueError),
        ("sw.arange(0, 2**63 - 1)", ValueError),
    ],
)
def test_impossible_sizes_raise_at_once(expression, error):
    with pytest.raises(error):
        eval(expression)


def test_lists_without_end():
    itself, deep, doubled = [], [1], [1]
    itself += [itself, itself]
    for _ in range(100_000):
        deep = [deep]
    for _ in range(55):
        doubled = [doubled, doubled]
    for source in (itself, deep):
        with pytest.raises(ValueError, match="deeper than 64 levels, or holds itself"):
            sw.array(source)
    with pytest.raises(MemoryError):
        sw.array(doubled)


class Meddler:
    """Runs `action` whenever it is asked for its value."""

    def __init__(self, action):
        self.action = action

    def __index__(self):
        self.action()
        return 99_999


class MeddlingArray(Meddler):
    ndim = 0

    def __array__(self, dtype=None, copy=None):
        return np.array(self.__index__())


class MeddlingSequence:
    def __init__(self, action):
        self.action = action

    def __len__(self):
        self.action()
        return 1

    def __getitem__(self, position):
        return [99_999][position]


@pytest.mark.parametrize("kind", [Meddler, MeddlingArray, MeddlingSequence])
@pytest.mark.parametrize(
    "statement",
    [
        "a[m]",
        "a[m:]",
        "a[a, m]",
        "a[m] = a",
        "a[99_999] = m",
        "a[[99_999]] = m",
        "a + m",
        "sw.add(a, 1, out=a, where=m)",
        "sw.add.at(a, m, m)",
        "sw.array([a, [m] * 100_000])",
        "a.reshape(m, -1)",
        "a.sum(m)",
        "sw.concatenate([a, m])",
    ],
)
def test_an_operand_that_shrinks_the_array_or_raises(kind, statement):
    a = sw.arange(100_000)
    got = outcome(
        exec, statement, {"sw": sw, "a": a, "m": kind(lambda: a.resize(1, refcheck=False))}
    )
    assert got is None or isinstance(got, IndexError | ValueError | TypeError)
    assert a[0] in (0, 1)

    got = outcome(exec, statement, {"sw": sw, "a": sw.arange(100_000), "m": kind(lambda: 1 / 0)})
    assert isinstance(got, ZeroDivisionError | TypeError)


def test_a_list_that_is_emptied_while_it_is_read():
    items = [0] * 1000
    items[1] = MeddlingArray(items.clear)
    with pytest.raises(ValueError, match="changed its length"):
        sw.array(items)


def test_another_thread_rewrites_the_key_and_resizes_the_array():
    size = 200_000
    a, index, mask = sw.ones(size), sw.arange(size), sw.ones(size, bool)
    done = threading.Event()

    def meddle():
        while not done.is_set():
            np.asarray(index)[::997], np.asarray(mask)[::2] = 2**40, False
            outcome(a.resize, 1, refcheck=False)
            np.asarray(index)[::997], np.asarray(mask)[::2] = 0, True
            outcome(a.resize, size, refcheck=False)

    thread, interval = threading.Thread(target=meddle), sys.getswitchinterval()
    sys.setswitchinterval(1e-4)
    thread.start()
    try:
        for key in (index, mask) * 60:
            written, read = outcome(a.__setitem__, key, 1), outcome(a.__getitem__, key)
            assert written is None or isinstance(written, IndexError)
            assert isinstance(read, IndexError) or set(np.unique(read).tolist()) <= {0, 1}
    finally:
        done.set()
        thread.join()
        sys.setswitchinterval(interval)


def mixed_work(a, index):
    square = a[: 300 * 300].reshape(300, 300)
    written = a.copy()
    written[index] = a
    sw.add.at(written, index, a)
    return [sw.tanh(a)[index], a[a > 0], written, a.sum(), a.std(), square @ square, a.argsort()]


@pytest.fixture
def shared_inputs(rng):
    return sw.asarray(rng.normal(size=600_000).astype("f4")), sw.asarray(
        rng.integers(0, 99_999, 600_000)
    )


def test_eight_python_threads_get_the_serial_results(shared_inputs):
    want = [np.asarray(each).tobytes() for each in mixed_work(*shared_inputs)]
    with ThreadPoolExecutor(8) as pool:
        for results in pool.map(lambda _: mixed_work(*shared_inputs), range(8)):
            assert [each.tobytes() for each in results] == want


def test_results_do_not_depend_on_the_thread_count(shared_inputs):
    before, results = sw.get_num_threads(), []
    try:
        for count in (1, 2, 3, 8):
            sw.set_num_threads(count)
            results.append([np.asarray(each) for each in mixed_work(*shared_inputs)])
    finally:
        sw.set_num_threads(before)
    for other in results[1:]:
        assert_same(list(map(sw.asarray, other)), results[0])


def test_a_forked_child_keeps_working():
    printed = output_of(
        """
        import os, signal, warnings
        warnings.simplefilter("ignore")
        a = sw.ones(1 << 21)
        a + a
        if (child := os.fork()) == 0:
            signal.alarm(60)
            os._exit(int((a + a)[-1]))
        print(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]), (a + a)[-1])
        """,
        OMP_NUM_THREADS="2",
    )
    assert printed == "2 2.0"


@pytest.mark.parametrize(
    "work", ["sw.sin(endless, out=sink)", "endless.sum()", "sink[0][index] = 1"]
)
def test_an_interrupt_ends_work_that_would_take_days(work):
    printed = output_of(f"""
        import signal
        signal.signal(signal.SIGALRM, signal.default_int_handler)
        sink = sw.as_strided(sw.zeros(1000), (10**12, 1000), (0, 8))
        endless = sw.broadcast_to(sw.ones(1000), sink.shape)
        index = sw.broadcast_to(sw.arange(1000), sink.shape)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        try:
            {work}
        except KeyboardInterrupt:
            print(sw.ones(1 << 20).sum())
    """)
    assert printed == "1048576.0"


@linux_only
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


@linux_only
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
