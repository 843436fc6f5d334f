"""Signal handlers and the interpreter's exit, while a large operation runs."""

import importlib.util

import pytest
from child import output_of, printed_by
from cpp_projects import build, packaged_engine

#: A hang ends the child, where the test would otherwise wait for days.
PRELUDE = """
import faulthandler, os, signal, threading, time
faulthandler.dump_traceback_later(120, exit=True)
import stridewise as sw
endless = sw.broadcast_to(sw.ones(1000), (10**12, 1000))

def interrupted():
    signal.signal(signal.SIGALRM, signal.default_int_handler)
    signal.setitimer(signal.ITIMER_REAL, 0.1)
    try:
        endless.sum()
    except KeyboardInterrupt:
        print("interrupted", flush=True)
"""

needs_gevent = pytest.mark.skipif(not importlib.util.find_spec("gevent"), reason="needs gevent")
PATCH = "from gevent import monkey; monkey.patch_all()"


@pytest.mark.parametrize("threads", ["1", "3"])
def test_a_signal_handler_computes_and_is_interrupted_in_turn(threads):
    program = """
def handle(*_):
    time.sleep(0.06)
    a = sw.ones((1000, 1000))
    print((a + a).sum(), (a[:300] @ a)[0, 0])
    interrupted()
    raise SystemExit
signal.signal(signal.SIGVTALRM, handle)
signal.setitimer(signal.ITIMER_VIRTUAL, 0.1)
endless.sum()
"""
    assert printed_by(PRELUDE + program, OMP_NUM_THREADS=threads) == "2000000.0 1000.0\ninterrupted"


#: Sums until a handler has run `{work}` in the middle of three operations.
RESUMED = """
rows = sw.broadcast_to(sw.arange(1000.0), (10**6, 1000))
calls = []
def handle(*_):
    {work}
    calls.append(1)
    if len(calls) < 3:
        signal.setitimer(signal.ITIMER_REAL, 0.01)
signal.signal(signal.SIGALRM, handle)
signal.setitimer(signal.ITIMER_REAL, 0.01)
sums = set()
with sw.errstate(all="raise"):
    while len(calls) < 3:
        sums.add(int(rows.sum()))
print(*sums)
"""


def test_an_operation_goes_on_unharmed_after_a_handler_that_computes():
    work = "with sw.errstate(all='ignore'): assert (sw.ones(10**6) / 0).min() == sw.inf"
    assert printed_by(PRELUDE + RESUMED.format(work=work), OMP_NUM_THREADS="3") == "499500000000"


@needs_gevent
def test_a_handler_may_switch_to_another_greenlet():
    # A greenlet that began higher up runs on the very stack of the interrupted operation.
    other = """
import greenlet
def compute():
    while True:
        assert sw.ones(10**6).sum() == 10**6
        time.sleep(0.02)
        other.parent.switch()
other = greenlet.greenlet(compute)
other.switch()
"""
    program = PRELUDE + other + RESUMED.format(work="other.switch()")
    assert printed_by(program, OMP_NUM_THREADS="3") == "499500000000"


@needs_gevent
@pytest.mark.parametrize("is_first", [True, False], ids=["before", "after"])
def test_an_interrupt_arrives_under_gevent(is_first):
    parts = [PATCH, PRELUDE][:: 1 if is_first else -1]
    work = "interrupted(); import gevent; gevent.spawn(interrupted).get()"
    assert printed_by("\n".join([*parts, work])) == "interrupted\ninterrupted"


def test_an_interrupt_arrives_in_a_child_that_a_thread_forked():
    program = """
def fork():
    if child := os.fork():
        return os.waitpid(child, 0)
    signal.setitimer(signal.ITIMER_VIRTUAL, 60)
    interrupted()
    os._exit(0)
thread = threading.Thread(target=fork)
thread.start()
thread.join()
"""
    assert printed_by(PRELUDE + program) == "interrupted"


def test_an_interrupt_arrives_if_another_thread_did_the_import():
    start = """
import threading
thread = threading.Thread(target=__import__, args=["stridewise"])
thread.start()
thread.join()
"""
    assert printed_by(start + PRELUDE + "interrupted()") == "interrupted"


DAEMON_WORK = {
    "large operation": "a + a",
    "endless operation": "sw.broadcast_to(a, (10**9, 10**6)).sum()",
    "function with a shortcut": "sw.concatenate([Slow(), Slow()])",
    "key": "a[[0, Slow()]]",
    "index": "a[Slow()]",
    "operand": "a[:1] + Slow()",
    "error callback": "with sw.errstate(all='call', call=lambda *_: pause()): a[:1] / 0",
    "owner of borrowed memory": "sw.frombuffer(Owner(8))",
}


@pytest.mark.parametrize("place", DAEMON_WORK)
def test_the_interpreter_exits_while_daemon_threads_are_in_the_engine(place):
    printed = output_of(f"""
        import sys, threading, time, types
        import numpy as np

        def pause(sleep=time.sleep):
            started.set()
            sleep(0.001)

        class Slow:
            def __index__(self):
                return pause() or 0
            def __array__(self, dtype=None, copy=None):
                return pause() or np.array(0, ndmin={int(place != "key")})

        class Owner(bytearray):
            def __del__(self):
                pause()

        class SlowExit:
            def __del__(self, sleep=time.sleep):
                sleep(0.1)

        def work():
            started.set()
            while True:
                {DAEMON_WORK[place]}

        a, started = sw.ones(10**6), threading.Event()
        sys.modules["slow_exit"] = types.ModuleType("slow_exit")
        sys.modules["slow_exit"].last = SlowExit()
        threads = [threading.Thread(target=work, daemon=True) for _ in range(3)]
        [thread.start() for thread in threads]
        started.wait()
        time.sleep(0.1)
        print(all(thread.is_alive() for thread in threads))
    """)
    assert printed == "True"


@pytest.mark.plain_build("it builds a library against the plain engine")
def test_a_caller_without_the_gil_is_safe_after_a_subinterpreter(tmp_path):
    pytest.importorskip("_testcapi")
    (tmp_path / "CMakeLists.txt").write_text("""
        cmake_minimum_required(VERSION 3.21)
        project(caller LANGUAGES CXX)
        find_package(stridewise REQUIRED)
        add_library(caller MODULE caller.cpp)
        target_link_libraries(caller PRIVATE stridewise::stridewise)
    """)
    (tmp_path / "caller.cpp").write_text("""
        #include <stridewise/creation.hpp>
        extern "C" int count() { return stridewise::ones({1 << 20}).size(); }
    """)
    library = str(build(tmp_path, packaged_engine()) / "libcaller.so")
    printed = output_of(f"""
        import _testcapi, ctypes, threading
        _testcapi.run_in_subinterp("pass")
        without_gil, with_gil = ctypes.CDLL({library!r}), ctypes.PyDLL({library!r})
        counts = {{without_gil.count(), with_gil.count()}}
        thread = threading.Thread(target=lambda: [without_gil.count() for _ in range(20)])
        thread.start()
        while thread.is_alive():
            pass  # Another thread has the GIL meanwhile.
        print(*counts)
    """)
    assert printed == str(1 << 20)
