"""Masks and bounds mean what they do in NumPy, wherever they come from."""

import numpy as np
import pytest
from jitted import check, compare, define

pytestmark = pytest.mark.usefixtures("thresholds")


@pytest.mark.parametrize(
    "statement",
    [
        "np.divide(1, top, out=b, where=top >= 0)",
        "b = np.sqrt(top, out=b * 2, where=top >= 0)",
        "b = np.subtract(top, top * top, out=b * 2, where=top > 0).sum()",
        "np.divide(a, top, out=b, where=top != 0)",
    ],
)
def test_a_ufunc_is_masked_by_a_reduction_of_rows(statement, rng, xp):
    text = f"def f(a, b):\n    top = a.max(-1, keepdims=True)\n    {statement}\n    return b"
    a, b = rng.integers(-3, 3, (2, 300, 64)).astype(float)
    a[1], a[2] = 0, -1
    check(define(text, np=xp)["f"], a, b, xp=xp)


@pytest.mark.parametrize("number", [2, 0.1, True, 300, np.nan])
@pytest.mark.parametrize("dtype", ["float32", "uint8", "uint64"])
def test_a_number_that_is_clipped_keeps_its_own_dtype(number, dtype, xp):
    def f(x, a):
        return xp.clip(x, a, a + 1) * 2, xp.clip(x, a[0], a[2]), xp.clip(x, 0, 1), xp.clip(a, 1, 2)

    compare(f, number, np.arange(6, dtype=dtype).reshape(3, 2), xp=xp)
    compare(f, number, np.arange(6, dtype=dtype), xp=xp)


def test_an_exponent_of_ldexp_may_be_too_large():
    def f(a, exponents):
        for exponent in exponents:
            a = np.ldexp(a, exponent) + 1
        return a

    compare(f, np.ones((3, 3)), (1, 2, -(2**31), -(2**40)), xp=np)
