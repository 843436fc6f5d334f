"""Inputs that other array libraries have got wrong give NumPy's result."""

import known_traps
import numpy as np
import pytest
from oracle import assert_same

import stridewise as sw


@pytest.mark.parametrize("name", [name for name in vars(known_traps) if name.startswith("case_")])
def test_result_is_numpys(name):
    case = getattr(known_traps, name)
    # Each library's exp and log have rounding errors of their own.
    assert_same(case(sw), case(np), rtol=5e-7 if "vector_math" in name else 0)
