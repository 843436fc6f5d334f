"""`reduce`, `accumulate`, `reduceat` and `outer` of every binary ufunc agree with NumPy's."""

import itertools

import numpy as np
import pytest
from oracle import DTYPES, assert_same, outcome, pick, random_array, random_layout, random_shape

import stridewise as sw

BINARY = sorted(
    {each.__name__ for each in vars(sw).values() if isinstance(each, sw.ufunc) and each.nin == 2}
    - {"divmod", "arctan2", "power", "ldexp"}
)


def tame_array(rng, name, shape):
    """Values that no chain of the operation takes out of range, or to where rounding decides."""
    dtype = np.dtype(pick(rng, DTYPES))
    values = rng.integers(1, 3 if "power" in name or name == "multiply" else 7, shape)
    if dtype.kind in "ifc" and "power" not in name:
        values = values * rng.choice([1, 1, -1], shape)
    return random_layout(rng, np.asarray(values % 2 if dtype.kind == "b" else values).astype(dtype))


def assert_close(got, want, note):
    dtype = getattr(want, "dtype", np.dtype(int))
    margin = 16 * np.finfo(dtype).eps if dtype.kind in "fc" else 0
    assert_same(got, want, margin, margin, note)


@pytest.mark.parametrize("name", BINARY)
def test_methods_agree_with_numpy(name, rng):
    ours, theirs = getattr(sw, name), getattr(np, name)
    for _ in range(60):
        a = tame_array(rng, name, random_shape(rng, 3, (0, 1, 2, 2, 3, 3, 4)))
        axis = int(rng.integers(-a.ndim, a.ndim + 1))
        keywords = {"axis": pick(rng, [axis, axis, axis, None, ()]), "keepdims": rng.random() < 0.3}
        if rng.random() < 0.3:
            keywords["initial"] = 1
        if rng.random() < 0.2:
            keywords["where"] = random_array(rng, a.shape, "bool")
        note = f"{a!r} with {keywords}"
        assert_close(
            outcome(ours.reduce, a, **keywords), outcome(theirs.reduce, a, **keywords), note
        )

        note = f"{a!r} along {axis}"
        want = outcome(theirs.accumulate, a, axis)
        assert_close(outcome(ours.accumulate, a, axis), want, note)

        starts = rng.integers(0, 3, rng.integers(4))
        want = outcome(theirs.reduceat, a, starts, axis)
        assert_close(outcome(ours.reduceat, a, starts, axis), want, f"{note} at {starts}")


@pytest.mark.parametrize("name", ["add", "subtract", "maximum", "bitwise_xor", "gcd", "less"])
def test_large_arrays_agree_with_numpy(name, rng, threads):
    ours, theirs = getattr(sw, name), getattr(np, name)
    for shape in [(50_001,), (20_000, 3), (3, 20_000), (130, 700), (2000, 5, 6)]:
        dtype = "bool" if name == "less" else pick(rng, ["int8", "int32", "uint64"])
        a = random_array(rng, shape, dtype)
        for axis, length in enumerate(shape):
            note = f"{a.dtype} {a.shape} {a.strides} along {axis}"
            assert_same(ours.reduce(a, axis), theirs.reduce(a, axis), note=note)
            assert_same(ours.accumulate(a, axis), theirs.accumulate(a, axis), note=note)
            starts = np.sort(rng.integers(0, length, pick(rng, (2, length // 4 + 1))))
            assert_same(ours.reduceat(a, starts, axis), theirs.reduceat(a, starts, axis), note=note)


@pytest.mark.parametrize("name", ["arctan2", "power"])
def test_each_step_takes_the_result_before(name, rng):
    """NumPy's vector loops for these lose the running value, so the steps are spelled out."""
    ours, theirs = getattr(sw, name), getattr(np, name)
    for shape in [(5,), (5, 3), (4, 40)]:
        a = random_layout(rng, 0.5 + rng.random(shape))
        steps = np.array(list(itertools.accumulate(a, theirs)))
        assert_close(ours.accumulate(a), steps, shape)
        assert_close(ours.reduce(a), steps[-1], shape)
        assert_close(ours.reduceat(a, [0, 3])[0], steps[2], shape)


@pytest.mark.parametrize("name", ["add", "minimum", "fmax"])
@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float32", "float64", "complex128"])
def test_many_short_segments_in_any_order(name, dtype, rng, threads):
    a = rng.integers(0, 9, 3000).astype(dtype)
    for starts in (np.sort(rng.integers(0, a.size, 2000)), rng.integers(0, a.size, 600)):
        assert_same(getattr(sw, name).reduceat(a, starts), getattr(np, name).reduceat(a, starts))


def test_at_meets_repeated_positions_in_order(rng):
    for count in range(40):
        positions, values = rng.integers(3, size=count), rng.normal(size=count)
        got, want = sw.ones(3), np.ones(3)
        sw.add.at(got, positions, values)
        np.add.at(want, positions, values)
        assert_same(got, want)


def test_at_warns_before_it_drops_imaginary_parts():
    a = sw.zeros(2)
    with pytest.warns(sw.exceptions.ComplexWarning):
        sw.add.at(a, [0], 1 + 2j)
    assert a.tolist() == [1, 0]


def test_ldexp_keeps_its_exponents_whole():
    assert_same(sw.ldexp.reduce(sw.array([-2, -4, 5], "int32")), np.float64(-2 / 2**4 * 2**5))


def test_a_long_masked_reduction_keeps_its_order(rng):
    a, mask = random_array(rng, (3, 5000), "float32"), random_array(rng, (5000,), "bool")
    for dtype in ("float32", "float64"):
        want = np.subtract.reduce(a, 1, dtype, initial=2, where=mask)
        assert_same(sw.subtract.reduce(a, 1, dtype, initial=2, where=mask), want)


def test_outer_pairs_all_elements(rng):
    for name in ("subtract", "less", "divmod"):
        a, b = (random_array(rng, random_shape(rng, 2), "float32") for _ in range(2))
        assert_same(getattr(sw, name).outer(a, b), getattr(np, name).outer(a, b))
    assert_same(sw.add.outer([1], [2, 3], dtype="int8"), np.array([[3, 4]], "int8"))


def test_out_may_be_a_tuple_or_an_ellipsis():
    out = sw.zeros(())
    assert sw.add.reduce([1, 2], out=(out,)) is out
    assert out == 3
    assert type(sw.add.reduce([1, 2], out=...)) is sw.ndarray


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda: sw.sin.reduce([1.0]), ValueError, "binary"),
        (lambda: sw.sin.outer([1.0], [1.0]), ValueError, "binary"),
        (lambda: sw.divmod.accumulate([1]), ValueError, "single result"),
        (lambda: sw.equal.reduce([1, 2]), TypeError, "int64"),
        (lambda: sw.subtract.reduce([[1]], axis=None), ValueError, "not reorderable"),
        (lambda: sw.add.accumulate([[1]], axis=None), ValueError, "one axis"),
        (lambda: sw.ldexp.accumulate([1, 2]), TypeError, "float64 with int"),
        (lambda: sw.add.accumulate(1), TypeError, "scalar"),
        (lambda: sw.add.reduceat([1, 2], [0, 2]), IndexError, r"index 2 .* \[0, 2\)"),
        (lambda: sw.add.reduceat([1, 2], [[0]]), ValueError, r"\(1, 1\)"),
        (lambda: sw.add.reduceat([1, 2], sw.zeros(1)), TypeError, "float64"),
        (lambda: sw.power.reduce([2, -1]), ValueError, "negative"),
        (lambda: sw.power.accumulate([2, -1]), ValueError, "negative"),
        (lambda: sw.power.reduceat([2, -1], [0]), ValueError, "negative"),
    ],
)
def test_bad_arguments_are_named(call, error, text):
    with pytest.raises(error, match=text):
        call()
