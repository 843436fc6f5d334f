import os
import zlib

import numpy as np
import numpy_releases
import pytest

import stridewise as sw

# SciPy reads this once, when it is imported.
os.environ["SCIPY_ARRAY_API"] = "1"
# A free-threaded child would otherwise warn that the engine turns the GIL on.
os.environ["PYTHON_GIL"] = "1"


#: The test files that reach the loops which are compiled per instruction set.
LOOP_TESTS = {
    *("casts", "counting", "guard_pages", "known_traps", "math_accuracy", "matmul", "nn"),
    *("reading_by_key", "reductions", "searching", "sorting", "ufunc_values", "writing_by_key"),
    "stepped_operands",
}

#: The test files and folders that tools/sanitize leaves out, by the reason.
PLAIN_BUILD_TESTS = {
    "it runs a compiler or a type checker": {
        *("cpp_install", "cpp_library", "cpp_parity", "layers", "typing"),
    },
    "its time goes to libraries that are not instrumented": {"dask", "libraries", "onnx_export"},
}

OTHER_NUMPY_TESTS = [entry for entry in numpy_releases.entries() if not entry[2]]


def pytest_itemcollected(item):
    name = item.path.stem.removeprefix("test_")
    if name in LOOP_TESTS:
        item.add_marker(pytest.mark.runs_loops)
    for reason, names in PLAIN_BUILD_TESTS.items():
        if names & {name, item.path.parent.name}:
            item.add_marker(pytest.mark.plain_build(reason))
    for file, pattern, _, reason in OTHER_NUMPY_TESTS:
        if file == name and numpy_releases.matches(pattern, item.name):
            item.add_marker(pytest.mark.skip(reason=reason))


@pytest.fixture
def rng(request):
    """A generator seeded by the test's name."""
    return np.random.default_rng(zlib.crc32(request.node.name.encode()))


@pytest.fixture(params=[1, 2, 3])
def threads(request):
    """Runs a test at several thread counts."""
    before = sw.get_num_threads()
    sw.set_num_threads(request.param)
    yield request.param
    sw.set_num_threads(before)
