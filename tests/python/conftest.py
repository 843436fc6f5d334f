import zlib

import numpy as np
import pytest

import stridewise as sw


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
