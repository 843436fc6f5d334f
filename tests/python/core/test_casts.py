"""Casts equal NumPy's in range, and follow one rule outside it."""

import numpy as np
import pytest
from oracle import (
    BFLOAT16,
    DTYPES,
    FLOATS,
    INTEGERS,
    assert_same,
    outcome,
    random_layout,
    random_values,
)
from test_ufunc_values import special_values

import stridewise as sw


@pytest.mark.parametrize("source", DTYPES)
def test_in_range(rng, source):
    values = np.concatenate([special_values(source), random_values(rng, 150, source)])
    for target in [*DTYPES, BFLOAT16]:
        chosen = values
        if target in INTEGERS and values.dtype.kind in "fc":
            limits, real = np.iinfo(target), values.real.astype("float64")
            chosen = values[(real > limits.min - 1) & (real < limits.max)]
        chosen = random_layout(rng, chosen)
        got = outcome(sw.asarray(chosen).astype, target)
        assert_same(got, outcome(chosen.astype, target), note=target)


def test_every_float16_and_every_halfway_point():
    halves = np.arange(2**16, dtype="uint16").view("float16")
    assert_same(outcome(sw.asarray(halves).astype, "float32"), outcome(halves.astype, "float32"))
    finite = np.sort(halves[np.isfinite(halves)]).astype("float64")
    for dtype in ("float32", "float64"):
        middles = np.append((finite[1:] + finite[:-1]) / 2, 65520).astype(dtype)
        for values in (middles, np.nextafter(middles, np.inf), np.nextafter(middles, -np.inf)):
            want = outcome(values.astype, "float16")
            assert_same(outcome(sw.asarray(values).astype, "float16"), want)
            assert_same(outcome(sw.array, values[::7].tolist(), "float16"), want[::7])


@pytest.mark.parametrize("source", FLOATS[1:])
@pytest.mark.parametrize("target", INTEGERS)
@pytest.mark.parametrize("length", [1, 100])
def test_out_of_range_floats_wrap_or_become_the_smallest_integer(source, target, length):
    through = "int32" if np.can_cast(target, "int32") else "int64"
    for value in (np.nan, np.inf, -np.inf, 1e30):
        with pytest.warns(RuntimeWarning, match="invalid value encountered in cast"):
            got = sw.full(length, value, source).astype(target)
        assert_same(got, np.full(length, np.iinfo(through).min, through).astype(target))
    for value in (-3, 70_000):
        assert_same(
            sw.full(length, value, source).astype(target), np.full(length, value).astype(target)
        )


def test_lossy_casts_warn_or_are_refused():
    with pytest.warns(RuntimeWarning, match="overflow encountered in cast"):
        assert sw.full(20, 1e5).astype("float16")[0] == sw.inf
    with pytest.warns(sw.exceptions.ComplexWarning):
        assert sw.array([1 + 2j]).astype(float).tolist() == [1]
    with pytest.raises(TypeError, match="from float64 to int64 according to the rule 'same_kind'"):
        sw.ones(1).astype(int, casting="same_kind")


@pytest.mark.parametrize("dtype", ["float16", "float32", "complex64"])
@pytest.mark.parametrize(
    "call",
    ["xp.array([tiny], dtype)", "xp.array(tiny, dtype)", "xp.full(2, tiny, dtype)", "a * tiny",
     "a > tiny", "a[0] + tiny", "a.fill(tiny) or a", "a.__setitem__(0, tiny) or a"],
)  # fmt: skip
def test_a_number_that_is_too_small_for_its_dtype_raises_no_flag(call, dtype):
    with np.errstate(all="raise"):
        got, want = (
            eval(call, {"xp": xp, "dtype": dtype, "tiny": 1e-50, "a": xp.ones(2, dtype)})
            for xp in (sw, np)
        )
    assert_same(got, want)


@pytest.mark.parametrize("xp", [np, sw], ids=["numpy", "stridewise"])
def test_a_scalar_that_is_too_small_for_its_new_dtype_raises_a_flag(xp):
    a, tiny = xp.ones(2, "float32"), xp.float64(1e-50)
    for call in (lambda: a.__setitem__(0, tiny), lambda: xp.full(2, tiny, a.dtype)):
        with np.errstate(under="raise"), pytest.raises(FloatingPointError, match="underflow"):
            call()
