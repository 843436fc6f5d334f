"""Loops that read their operands in place give the bits that dense copies would."""

import operator

import numpy as np
import pytest
from oracle import assert_same, pick, random_values

import stridewise as sw

ARITHMETIC = operator.add, operator.sub, operator.mul, operator.truediv
IN_PLACE = operator.iadd, operator.isub, operator.imul, operator.itruediv


def stepped(rng, shape, dtype):
    step = pick(rng, (0, 1, 1, 2, 2, -1, 3, -2))
    if step == 0:
        return np.broadcast_to(random_values(rng, (*shape[:-1], 1), dtype), shape)
    return random_values(rng, (*shape[:-1], shape[-1] * abs(step)), dtype)[..., ::step]


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_arithmetic_at_any_step(rng, dtype):
    shapes = [(n,) for n in range(1, 40)] + [(3, 47), (3, 48), (2, 5, 67), (2, 1500)] * 8
    for shape in shapes * 8 + [(70_001,), (700, 1100), (800_000,)] * 2:
        a, b = stepped(rng, shape, dtype), stepped(rng, shape, dtype)
        operation = pick(rng, ARITHMETIC)
        note = operation, shape, a.strides, b.strides
        assert_same(operation(sw.asarray(a), sw.asarray(b)), operation(a, b), note=note)
        assert_same(operation(sw.asarray(a), 0.3), operation(a, 0.3), note=note)
        assert_same(operation(0.3, sw.asarray(b)), operation(0.3, b), note=note)


@pytest.mark.parametrize("shape", [(200,), (3, 200), (200_000,)])
def test_an_update_leaves_the_elements_between_its_own(rng, shape):
    for update in IN_PLACE:
        for other in slice(1, None, 2), slice(None, None, 2), slice(None, None, -2):
            want = random_values(rng, shape, "float64")
            got = sw.array(want)
            for a in got, want:
                update(a[..., ::2], a[..., other])
            assert_same(got, want)


def test_skipped_elements_raise_no_warning():
    a = sw.tile(sw.array([2.0, 0.0, 4.0, sw.inf]), 50)
    assert (a[::2] / a[::2]).tolist() == [1.0] * 100
    with pytest.warns(RuntimeWarning, match="divide by zero"):
        a[::2] / a[1::2]


@pytest.mark.parametrize("dtype", ["complex64", "complex128"])
def test_a_complex_product_does_not_depend_on_its_position(rng, dtype):
    z, w = (sw.asarray(random_values(rng, 71, dtype)) for _ in "zw")
    assert (z * w).tolist() == [(x * y).item() for x, y in zip(z, w, strict=True)]
    assert (z**2).tolist() == (z * z).tolist() == [(x * x).item() for x in z]
    assert_same(z * w, np.asarray(z) * np.asarray(w), 1e-6)


@pytest.mark.parametrize("reach", [1000, 1_200_000])
def test_scattering_to_a_large_array_keeps_the_order_of_repeats(rng, threads, reach):
    positions = rng.integers(0, reach, 5000).repeat(9)[rng.permutation(45_000)]
    values = rng.random(45_000)
    want, got = np.zeros(1_200_000), sw.zeros(1_200_000)
    for xp, a in (np, want), (sw, got):
        a[positions] = values
        xp.add.at(a, positions, values)
    assert_same(got, want)


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int64"])
def test_common_divisors_of_many_numbers(rng, dtype):
    a = (rng.integers(-20, 20, (40, 300)) * 6).astype(dtype)
    for axis in 0, 1, None:
        assert_same(sw.gcd.reduce(sw.asarray(a), axis), np.gcd.reduce(a, axis))
    assert_same(sw.gcd.accumulate(sw.asarray(a), 1), np.gcd.accumulate(a, 1))


@pytest.mark.parametrize("dtype", ["uint8", "int8", "float16", "float64", "complex128"])
def test_long_outputs_at_each_place_within_a_cache_line(rng, dtype):
    a, b = (rng.integers(-99, 99, 9000).astype(dtype) for _ in range(2))
    for start in range(64):
        got, want = sw.array(a), a.copy()
        got[start:] *= sw.array(b)[start:]
        want[start:] *= b[start:]
        assert_same(got, want)


def test_long_copies_at_each_distance_within_a_page(rng):
    source = rng.integers(256, size=3 * 4096, dtype="u1")
    for distance in range(-2, 35):
        for length in 2047, 2048, 2081, 4000:
            want, got = source.copy(), sw.array(source)
            for a in want, got:
                a[4096 + distance :][:length] = a[:length]
                a[8192 + distance :][:length].reshape(1, -1)[[0]] = a[:length]
            assert_same(got, want)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_arithmetic_on_windows_of_a_grid(rng, dtype):
    for _ in range(400):
        want = random_values(rng, (2, 6, 45), dtype)
        got, number = sw.array(want), rng.integers(4)
        rows, columns = rng.integers(1, 5), rng.integers(1, 41)
        lead = pick(rng, (0, 0, slice(None)))
        keys = [
            (lead, slice(top, top + rows), slice(left, left + columns))
            for top, left in rng.integers(3, size=(2, 2))
        ]
        results = []
        for a in got, want:
            x, y = a[keys[0]], a[keys[1]]
            others = y, y.copy(), y[..., :1], y[..., :1, :], 0.3
            results.append([ARITHMETIC[number](*pair) for z in others for pair in ((x, z), (z, x))])
            IN_PLACE[number](x, others[columns % 5])
            IN_PLACE[number](a[0, :, 3], a[1, :, columns])
        assert_same(*results)
        assert_same(got, want)
