"""The size of its arrays decides how a chain is run, and never what it gives."""

import numpy as np
import pytest
from jitted import check, define

STREAMED = [
    "return x * y + x",
    "return (x > 0.5) & (y < 1.5)",
    "return 1 / xp.maximum(x, 0.0) + xp.floor(y) // 0.25",
    "return xp.sqrt(x - 0.001).astype('float64') * 3, y - x",
    "y[1:] += 0.001 / (x[1:] - x[:-1])",
    "return xp.where(x > 1, x / y, 2).max(1)",
    "x[y > 1] = 1 / x[y > 1]",
    "return " + " + ".join(f"x * {i} - y" for i in range(40)),
]


@pytest.mark.parametrize("statement", STREAMED, ids=range(len(STREAMED)))
@pytest.mark.parametrize(
    "columns", [slice(None), slice(1, -2), slice(1500, 2100)], ids=["dense", "rows", "short rows"]
)
def test_chains_over_arrays_that_no_cache_holds(rng, xp, statement, columns):
    x, y = rng.uniform(0.01, 2, (2, 1_300_000 // len(range(2500)[columns]), 2500)).astype("f4")
    x[150:152, 2000] = 0  # Far into a tile, which is then done again step by step.
    program = define(f"def program(x, y): {statement}", xp=xp)["program"]
    check(program, x[:, columns], y[:, columns], xp=xp)


@pytest.mark.parametrize("side", [100, 300])
@pytest.mark.parametrize("orders", ["CC", "CF", "FC", "FF"])
def test_a_returned_expression_of_middling_size(rng, xp, side, orders):
    def inner(x, y):
        return x * 2 + 1 / y

    def outer(x, y):
        return inner(x, y) - inner(y, x)

    x, y = (np.asarray(rng.uniform(1, 2, (side, side)), order=order) for order in orders)
    for function in (inner, outer):
        check(function, x, y, xp=xp)
        check(function, x, np.floor(y - 0.1), xp=xp)


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64", "bool"])
def test_casts_of_small_arrays(xp, dtype):
    x = np.array([[1.5, 0, -1e300], [np.nan, 1e-300, 7]])
    for a in (x, x.T, x[:1], x[:, ::2]):
        check(lambda a: a.astype(dtype), a, xp=xp)
