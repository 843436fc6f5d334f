"""A long loop in the engine yields to Ctrl-C and to other threads."""

from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import numpy as np
import pytest
from child import run_python
from jitted import assert_engine_runs, define

import stridewise as sw

#: Each script ends only if its endless loop lets something else run; else the alarm ends it.
PRELUDE = """
import os, signal, threading, numpy as np, stridewise as sw
signal.alarm(120)
signal.signal(signal.SIGINT, signal.default_int_handler)

@sw.jit
def spin(state, x):
    while state[1] == 0:
        state[0] += 1
        {step}

def once_it_spins(action):
    def wait():
        while state[0] < 100:
            pass
        action()
    threading.Thread(target=wait).start()

state, x, large = np.zeros(2), np.ones(5000), np.ones(10**6)
spin(np.ones(2), x)
assert spin.cache_size() == 1
"""
STEPS = ["pass", "x[:3] = x[3:6] * 1", "x = x * 1 + 0", "large[:] = 1"]


def output_of_script(folder, step, ending):
    (folder / "script.py").write_text(PRELUDE.format(step=step) + ending)
    process = run_python(folder / "script.py")
    assert process.returncode == 0, process.stderr
    return process.stdout.strip()


@pytest.mark.parametrize("step", STEPS)
def test_ctrl_c_ends_a_loop_and_leaves_its_writes(tmp_path, step):
    ending = """
once_it_spins(lambda: os.kill(os.getpid(), signal.SIGINT))
try:
    spin(state, x)
except KeyboardInterrupt as error:
    print(state[0] >= 100, error.__traceback__.tb_next.tb_frame.f_code.co_name)
"""
    assert output_of_script(tmp_path, step, ending) == "True spin"


@pytest.mark.parametrize(
    "step", ["x = rng.normal(0, 1, 10**6)", "x = text + text", "x = sum(large)"]
)
def test_a_signal_does_not_wait_for_many_long_operations_of_pythons(tmp_path, step):
    ending = """
rng, text = np.random.default_rng(0), "a" * 10**7
signal.signal(signal.SIGPROF, lambda *_: state.__setitem__(1, 1))
signal.setitimer(signal.ITIMER_PROF, 0.02)
spin(state, x)
print(state[0] < 500)
"""
    assert output_of_script(tmp_path, step, ending) == "True"


@pytest.mark.parametrize("step", STEPS)
def test_another_thread_gets_its_turn(tmp_path, step):
    ending = """
once_it_spins(lambda: state.__setitem__(1, 1))
spin(state, x)
print(state[0] >= 100)
"""
    assert output_of_script(tmp_path, step, ending) == "True"


def test_a_loop_sees_a_global_that_another_thread_binds(tmp_path):
    ending = """
is_done = False

@sw.jit
def wait(state):
    while not is_done:
        state[0] += 1

once_it_spins(lambda: globals().update(is_done=True))
wait(state)
print(wait.cache_size())
"""
    assert output_of_script(tmp_path, "pass", ending) == "1"


def test_threads_share_a_jitted_function(xp):
    def relax(x, steps):
        for i in range(steps):
            x[1:-1] = (x[2:] + x[:-2]) * 0.5
            x[0] += i
        return x

    def run(function, n):
        return function(xp.arange(n * 1.0), 200).tolist()

    jitted, sizes = sw.jit(relax), [10, 100, 3000, 40_000] * 2
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(run, [jitted] * 8, sizes)) == [run(relax, n) for n in sizes]
    assert_engine_runs(jitted, xp.ones(5), 2)


@pytest.mark.parametrize("counter", ["count", "box.count"])
def test_no_thread_loses_an_update_while_the_engine_works(counter):
    scope = define(
        f"""
def work(x):
    global count
    for _ in range(100):
        {counter} += 1
        x[:] = np.sqrt(x)
""",
        np=np,
        count=0,
        box=SimpleNamespace(count=0),
    )
    with ThreadPoolExecutor(4) as pool:
        list(pool.map(sw.jit(scope["work"]), np.ones((4, 100_000))))
    assert eval(counter, scope) == 400
