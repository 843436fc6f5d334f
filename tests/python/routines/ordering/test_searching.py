"""searchsorted, digitize and interp agree with NumPy."""

import numpy as np
import pytest
from oracle import BFLOAT16, DTYPES, random_layout
from orderings import assert_like_numpy, assert_same_bits, comparable, draw, stable_order

import stridewise as sw

NAN, INF = np.nan, np.inf


@pytest.mark.parametrize("dtype", [*DTYPES, BFLOAT16], ids=str)
@pytest.mark.parametrize("side", ["left", "right"])
def test_searchsorted_with_few_and_many_needles(rng, dtype, side):
    for n in (0, 1, 7, 8, 15, 16, 17, 64, 255, 256, 257, 4096, 5000):
        for pattern in ("bits", "special"):
            pool = draw(rng, dtype, n + 50, pattern)
            order = stable_order(pool[:n])
            ordered = pool[order]
            for needles in (rng.choice(pool, 3), rng.choice(pool, (2, 150))):
                expected = np.searchsorted(comparable(ordered), comparable(needles), side)
                found = sw.searchsorted(
                    random_layout(rng, ordered), random_layout(rng, needles), side
                )
                assert_same_bits(found, expected)
                assert_same_bits(sw.searchsorted(pool[:n], needles, side, order), expected)


def test_searchsorted_promotes(rng):
    for first in DTYPES:
        for second in DTYPES:
            a = np.sort(draw(rng, first, 100, "special"))
            assert_like_numpy("searchsorted", a, draw(rng, second, 20, "special"))


def test_searchsorted_on_threads(rng, threads):
    a, needles = np.sort(rng.random(70_000, "f4")), rng.random(30_001, "f4")
    assert_like_numpy("searchsorted", a, needles)
    assert_like_numpy("searchsorted", a, needles[:2000])
    assert_like_numpy("interp", needles, a, a * a, rtol=1e-14)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["int16", "int64", "float32", "float64"])
def test_searchsorted_with_a_fine_grid_of_needles(rng, dtype, side):
    a = np.sort(rng.integers(0, 60, 50)).astype(dtype)
    needles = np.linspace(-20, 80, 5001).astype(dtype)
    needles[-300:] = np.nan if a.dtype.kind == "f" else np.iinfo(dtype).max
    needles[1000] = 70
    for values in (needles, needles[::-1], needles.round()):
        assert_like_numpy("searchsorted", a, values, side)


@pytest.mark.parametrize("side", ["left", "right"])
@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
def test_searchsorted_with_needles_that_mostly_ascend(rng, dtype, side):
    a = np.sort(rng.integers(-4000, 4000, 3000)).astype(dtype)
    for count in (200, 1500, 3000, 20_000):
        needles = np.sort(rng.integers(-4100, 4100, count)).astype(dtype)
        needles[rng.integers(count, size=20)] += rng.integers(-60, 60, 20).astype(dtype)
        needles[rng.integers(count, size=5)] = draw(rng, dtype, 5, "special")
        assert_like_numpy("searchsorted", a, needles, side)


def test_searching_an_unsorted_array_stays_in_bounds(rng):
    for n in (5, 16, 256, 300, 4096):
        a, needles = draw(rng, "i4", n, "special"), draw(rng, "i4", 500, "special")
        for side in ("left", "right"):
            ranks = np.asarray(sw.searchsorted(a, needles, side))
            assert ((ranks >= 0) & (ranks <= n)).all()


@pytest.mark.parametrize("right", [False, True])
def test_digitize(rng, right):
    x = np.append(rng.integers(-2, 12, 59), NAN).reshape(3, 20)
    for bins in ([0, 3, 3, 9.5], [9, 4, 4, 0], [2, 2], [5], [], [0, 2, NAN], [0, 2, 1], [[1]]):
        assert_like_numpy("digitize", x, bins, right)


@pytest.mark.parametrize("options", [{}, {"left": -1, "right": 7.5}, {"period": -3.5}])
def test_interp(rng, options):
    for n in (1, 2, 40):
        xp = np.sort(rng.choice(np.arange(100) / 9.1, n, replace=False))
        x = np.concatenate([rng.uniform(-1, 12, 100), xp, [NAN, INF, -INF]])
        for fp in (rng.random(n), rng.choice([INF, -INF, 1, NAN], n), rng.random(n) + 1j * xp):
            assert_like_numpy("interp", x, xp, fp, rtol=1e-13, **options)


def test_interp_of_many_or_few_points_on_threads(rng, threads):
    for queries, knots in [(50_001, 300), (300, 50_001)]:
        x, xp = rng.uniform(-0.1, 1.1, queries), np.sort(rng.random(knots))
        assert_like_numpy("interp", x, xp, 1 + rng.random(knots), rtol=1e-13)


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        ("searchsorted", [np.float32([0.1]), 0.1, "right"]),
        ("searchsorted", [np.int8([1, 2]), 1000]),
        ("searchsorted", [[1, 2], []]),
        ("searchsorted", [[[1, 2]], 1]),
        ("searchsorted", [[1, 2], 1, "middle"]),
        ("searchsorted", [[2, 1], 1, "left", np.uint8([1, 0])]),
        ("searchsorted", [[1, 2], 1, "left", [0]]),
        ("searchsorted", [[1, 2], 1, "left", [2, 2]]),
        ("searchsorted", [[1, 2], 1, "left", [-1, -1]]),
        ("searchsorted", [[1, 2], 1, "left", [0.0, 1.0]]),
        ("digitize", [1, [2, 0]]),
        ("digitize", [[1j], [0, 2]]),
        ("interp", [1.5, [1, 2], [3, 5]]),
        ("interp", [[1, 2], [0, 1, 1, 3], [0, 1, 5, 9]]),
        ("interp", [1, [], []]),
        ("interp", [1, [1, 2], [1]]),
        ("interp", [1, [[1, 2]], [[1, 2]]]),
        ("interp", [[1j], [1], [1]]),
        ("interp", [1, [1], [1], None, None, 0]),
    ],
)
def test_edge_cases(name, arguments):
    assert_like_numpy(name, *arguments)


@pytest.mark.parametrize("length", [3, 5000])
@pytest.mark.parametrize("place", [0, 1, -1])
def test_interp_with_a_nan_among_the_points(length, place):
    xp = np.arange(float(length))
    xp[place] = np.nan
    x = np.array([-1, 0.5, 1.5, length])
    assert_like_numpy("interp", x, xp, np.arange(length))
