"""Plain Python and NumPy export as they are, and the models give NumPy's results."""

import warnings

import numpy as np
import pytest
from oracle import outcome
from plain_programs import PROGRAMS, SAMPLES, flat

import stridewise as sw

from .exported import Exported, leaves


@pytest.mark.parametrize("program", PROGRAMS)
def test_models_give_numpys_results(program, rng):
    opset, exact = rng.choice([13, 18, 21]), rng.random() < 0.5
    exported = Exported(program, sw.meta("n"), opset=opset, exact=exact)
    checked = 0
    for sample in map(np.array, SAMPLES):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            want = outcome(program, sample.copy())
        if isinstance(want, Exception):
            continue
        for got in exported(sample), exported.prepared.run([sample]):
            # A list of a fixed length is an output for each item.
            joined = np.concatenate([each.ravel() for each in leaves(got)])
            np.testing.assert_allclose(joined, np.concatenate([w.ravel() for w in flat(want)]))
        checked += 1
    assert checked >= 2


def test_a_short_circuit_on_scalars_needs_no_if():
    exported = Exported(lambda a, b: a if a > 0 and b > 0 else b, sw.meta(()), sw.meta(()))
    assert "If" not in exported.operators
    assert [exported(1.0, 2.0)[0], exported(1.0, -2.0)[0]] == [1, -2]
