"""Python's threads and the engine's, forks, interrupts, and other libraries' OpenMP."""

import importlib.util
from concurrent.futures import ThreadPoolExecutor

import pytest
from child import output_of, run_python

import stridewise as sw


def mixed_work(a, index):
    square = a[: 300 * 300].reshape(300, 300)
    written = a.copy()
    written[index] = a
    sw.add.at(written, index, a)
    indexed = [sw.tanh(a)[index], a[a > 0], written, sw.bincount(index, a)]
    reduced = [a.sum(), a.std(), a.reshape(-1, 6).sum(axis=0), a.cumsum(), square @ square]
    return [*indexed, *reduced, a.argsort(), sw.random.default_rng(0).normal(size=a.size)]


@pytest.fixture
def shared_inputs(rng):
    return sw.asarray(rng.normal(size=600_000).astype("f4")), sw.asarray(
        rng.integers(0, 99_999, 600_000)
    )


def test_eight_python_threads_get_the_serial_results(shared_inputs):
    want = [each.tobytes() for each in mixed_work(*shared_inputs)]
    with ThreadPoolExecutor(8) as pool:
        for results in pool.map(lambda _: mixed_work(*shared_inputs), range(8)):
            assert [each.tobytes() for each in results] == want


def test_results_do_not_depend_on_the_thread_count(shared_inputs):
    before, results = sw.get_num_threads(), []
    try:
        for count in (1, 2, 3, 8):
            sw.set_num_threads(count)
            results.append([each.tobytes() for each in mixed_work(*shared_inputs)])
    finally:
        sw.set_num_threads(before)
    assert results.count(results[0]) == 4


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


def test_no_operand_of_a_running_assignment_can_be_reshaped():
    printed = output_of("""
        import signal
        target = sw.ones(1000)
        values = sw.broadcast_to(sw.ones(1000), (10**12, 1000))
        index = sw.broadcast_to(sw.arange(1000), values.shape)
        def reshape_each(*_):
            for a in target, index, values:
                try:
                    a.shape = (1, *a.shape)
                except ValueError as error:
                    print("is using it" in str(error), end=" ")
            raise SystemExit
        signal.signal(signal.SIGALRM, reshape_each)
        signal.setitimer(signal.ITIMER_REAL, 0.1)
        target[index] = values
    """)
    assert printed == "True True True"


OTHER_OPENMP_USERS = {
    "torch": "import torch; assert (torch.ones(1 << 21) * 2).sum() == 1 << 22",
    "sklearn": (
        "import numpy, sklearn.cluster; points = numpy.arange(4000.0).reshape(-1, 1) % 2;"
        "assert sklearn.cluster.KMeans(2, random_state=0).fit(points).inertia_ < 1e-9"
    ),
}


@pytest.mark.plain_build("it checks how libraries load, and preloading a runtime changes that")
@pytest.mark.parametrize("library", OTHER_OPENMP_USERS)
@pytest.mark.parametrize("is_first", [True, False], ids=["before", "after"])
def test_another_library_with_openmp_is_imported(library, is_first):
    if not importlib.util.find_spec(library):
        pytest.skip(f"{library} is not installed")
    ours = "import stridewise as sw; assert (sw.ones(1 << 21) * 2).sum() == 1 << 22"
    turns = [OTHER_OPENMP_USERS[library], ours][:: 1 if is_first else -1]
    fork = f"""
import os, signal
if (child := os.fork()) == 0:
    signal.alarm(60)
    {ours}
    os._exit(0)
print(os.waitpid(child, 0)[1])"""
    process = run_python("-c", "\n".join([*turns, *turns, fork]), OMP_NUM_THREADS="2")
    assert (process.returncode, process.stdout) == (0, "0\n"), process.stderr
