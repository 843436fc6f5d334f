import numpy as np
import pytest
from jitted import taking_everything

import stridewise as sw


@pytest.fixture(params=[np, sw], ids=["numpy", "stridewise"])
def xp(request):
    """Runs a test on NumPy's arrays and on ours."""
    return request.param


@pytest.fixture(params=[False, True], ids=["default", "everything"])
def thresholds(request):
    """Runs a test as users do, and again with small arrays on the paths of large ones."""
    with taking_everything(request.param):
        yield
