"""Every ufunc gives NumPy's values and warnings, on ordinary and on special inputs."""

import itertools
import platform
import re

import numpy as np
import pytest
from oracle import (
    BFLOAT16,
    COMPLEX,
    DTYPES,
    FLOATS,
    INTEGERS,
    OWN_UFUNCS,
    assert_same,
    outcome,
    random_values,
)

import stridewise as sw

NAMES = sorted(set(sw._core.ufuncs.BY_NAME) - {"clip", "where"} - OWN_UFUNCS)
ROUNDED = {
    *(name for name in NAMES if name.startswith(("exp", "log1", "log2", "logadd", "arc"))),
    *("log", "sin", "cos", "tan", "sinh", "cosh", "tanh", "power", "float_power", "cbrt", "hypot"),
}
# Which of two equal zeros NumPy picks depends on its instruction set.
PICKS_A_ZERO = {"maximum", "minimum", "fmax", "fmin"}


def special_values(dtype):
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.array([False, True])
    if dtype.kind in "iu":
        low, high, bits = np.iinfo(dtype).min, np.iinfo(dtype).max, 8 * dtype.itemsize
        values = {low, low + 1, -7, -2, -1, 0, 1, 2, 3, 7, bits - 1, bits, high - 1, high}
        return np.array(sorted(value for value in values if value >= low), dtype)
    if dtype.kind == "c":
        parts = [0, 1, -2.5, 0.5]
        return np.array([complex(re, im) for re in parts for im in parts], dtype)
    info = np.finfo(dtype)
    sizes = [0, info.smallest_subnormal, info.tiny, 0.1, 0.5, 1, 1.5, 2, 2.5, 7, info.max, np.inf]
    return np.array([*sizes, *(-float(size) for size in sizes), np.nan], dtype)


def grid(name, dtype, other=None):
    """Every combination of special values, as dense vectors."""
    dtypes = [dtype, other or ("int32" if name == "ldexp" else dtype)][: getattr(np, name).nin]
    return [each.flatten() for each in np.meshgrid(*map(special_values, dtypes))]


def check(name, *inputs):
    got, want = outcome(getattr(sw, name), *inputs), outcome(getattr(np, name), *inputs)
    note = (name, *(getattr(each, "dtype", each) for each in inputs))
    if (
        isinstance(want, Exception)
        or (want[0] if isinstance(want, tuple) else want).dtype.kind in "biu"
    ):
        return assert_same(got, want, note=note)
    is_complex = any(np.iscomplexobj(each) for each in inputs)
    if name in ROUNDED or is_complex:
        info = np.finfo(want.dtype)
        slack = 300 if is_complex and "power" in name else 6
        atol = float(
            4 * info.eps if is_complex or "logadd" in name else 4 * info.smallest_subnormal
        )
        if is_complex:
            # Parts may cancel, so the error is measured against the whole number.
            assert (got.shape, got.dtype) == (want.shape, want.dtype), note
            is_close = outcome(np.isclose, got, want, slack * float(info.eps), atol)
            assert (is_close | ~np.isfinite(want) & ~np.isfinite(np.asarray(got))).all(), note
            return None
        return assert_same(got, want, rtol=slack * float(info.eps), atol=atol, note=note)
    assert_same(got, want, note=note)
    for ours, theirs in zip(
        *([got, want] if isinstance(want, tuple) else [[got], [want]]), strict=True
    ):
        if theirs.dtype.kind == "f" and name not in PICKS_A_ZERO:
            differs = np.signbit(np.asarray(ours)) != np.signbit(theirs)
            assert not (differs & ~np.isnan(theirs)).any(), note
    return None


@pytest.mark.parametrize("name", NAMES)
def test_special_values(name):
    for dtype in DTYPES:
        inputs = grid(name, dtype)
        if name == "reciprocal" and dtype in ["bool", *INTEGERS]:
            inputs = [inputs[0][inputs[0] != 0]]  # 1 / 0 is a cast out of range.
        if name == "power" and dtype in INTEGERS:
            check(name, *inputs)
            inputs = [each[inputs[1] >= 0] for each in inputs]
        check(name, *inputs)


@pytest.mark.parametrize("name", NAMES)
def test_ordinary_values_at_every_length_of_tail(rng, name):
    for dtype, length in zip(DTYPES * 2, rng.integers(1, 200, 2 * len(DTYPES)), strict=True):
        inputs = [random_values(rng, length, dtype) for _ in range(getattr(np, name).nin)]
        if dtype in COMPLEX:
            inputs = [each / 8 for each in inputs]
        if name == "ldexp":
            inputs[1] = random_values(rng, length, "int8")
        if name == "reciprocal":
            inputs[0][inputs[0] == 0] = 1
        check(name, *inputs)


@pytest.mark.parametrize("name", ["floor_divide", "remainder", "power", "left_shift", "less"])
@pytest.mark.parametrize("dtype", INTEGERS + FLOATS)
def test_one_second_operand_for_all(rng, name, dtype):
    first = np.concatenate([special_values(dtype), random_values(rng, 100, dtype)])
    seconds = special_values(dtype)
    if dtype in INTEGERS:
        limits = np.iinfo(dtype)
        wide = rng.integers(limits.min, limits.max, 300, dtype)
        first = np.concatenate([first, wide])
        seconds = np.concatenate(
            [seconds, wide[:20] >> rng.integers(0, limits.bits, 20).astype(dtype)]
        )
    for second in seconds:
        # For float16 alone, NumPy does not take ** 0.5 for a square root.
        if (name, dtype, second) != ("power", "float16", 0.5):
            check(name, first, second)


@pytest.mark.parametrize("name", ["equal", "not_equal", "less", "less_equal", "greater_equal"])
def test_comparisons_are_exact_across_signs_and_with_nan(name):
    for pair in itertools.permutations(["int64", "uint64", "int8"], 2):
        check(name, *grid(name, *pair))
    for dtype, number in itertools.product(
        INTEGERS, (-1, 256, 2**63, 2**64, -(2**63) - 1, 10**400)
    ):
        check(name, special_values(dtype), number)
        check(name, number, special_values(dtype))
    parts = [1, 2, np.nan, np.inf, -np.inf]
    values = np.array([complex(re, im) for re in parts for im in parts])
    check(name, values[:, None], values)


@pytest.mark.parametrize("name", ["maximum", "minimum", "fmax", "fmin", "isnan", "isinf", "clip"])
@pytest.mark.parametrize("dtype", COMPLEX)
def test_complex_choices_and_classes_with_special_parts(name, dtype):
    parts = [1, 2, np.inf, -np.inf, *([] if name == "clip" else [np.nan])]
    values = np.array([complex(re, im) for re in parts for im in parts], dtype)
    inputs = np.meshgrid(*[values] * (3 if name == "clip" else getattr(np, name).nin))
    assert np.asarray(getattr(sw, name)(*inputs)).tobytes() == getattr(np, name)(*inputs).tobytes()


def floats_of_every_exponent(rng, dtype):
    """Random bits, with many subnormals and powers of two among them."""
    size = np.dtype(dtype).itemsize
    if size == 2:
        return np.arange(2**16, dtype="uint16").view(dtype)
    bits = np.frombuffer(rng.bytes(5000 * size), f"u{size}")
    small = bits >> rng.integers(0, 8 * size, bits.size).astype(bits.dtype)
    powers = bits >> np.finfo(dtype).nmant << np.finfo(dtype).nmant
    values = np.concatenate([bits, small, powers]).view(dtype)
    return np.concatenate([values, -values])


@pytest.mark.parametrize("dtype", FLOATS)
def test_parts_and_neighbours_of_floats_of_every_exponent(rng, dtype):
    x = floats_of_every_exponent(rng, dtype)
    reach = 3 * np.finfo(dtype).maxexp
    check("frexp", x)
    check("spacing", x)
    check("nextafter", x, rng.permutation(x))
    check("ldexp", x, rng.integers(-reach, reach, x.size))
    check("ldexp", x, rng.integers(-12, 12, x.size))
    check("ldexp", x, rng.choice([-(2**63), -(2**32), 2**32, 2**63 - 1], x.size))


@pytest.mark.parametrize("name", ["logical_and", "logical_or", "logical_xor"])
@pytest.mark.parametrize("dtype", ["int8", "uint8"])
def test_the_truth_of_every_byte(name, dtype):
    first, second = np.indices((256, 256)).astype(dtype)
    for other in (second, second[0, 2, ...], 0, 2, 256, -1, True):
        ours = sw.asarray(other) if isinstance(other, np.ndarray) else other
        got, want = getattr(sw, name)(sw.asarray(first), ours), getattr(np, name)(first, other)
        assert_same(got.view("uint8"), want.view("uint8"))
    assert_same(sw.logical_not(sw.asarray(first)).view("uint8"), (first == 0).view("uint8"))


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_bit_counts_of_wide_integers(rng, dtype):
    masks = ~np.uint64(0) >> np.arange(64, dtype="uint64")
    a = np.concatenate([masks, ~masks, rng.integers(0, 2**64, 999, "uint64")]).view(dtype)
    assert_same(sw.bitwise_count(a), np.bitwise_count(a))


def test_neighbours_of_bfloat16():
    x = np.arange(1, 0x7F7F, dtype="uint16").view(BFLOAT16)
    above = (x.view("uint16") + 1).view(BFLOAT16)
    assert_same(sw.nextafter(x, np.full_like(x, np.inf)), above)
    assert_same(sw.spacing(-x), x - above)


@pytest.mark.parametrize("dtype", INTEGERS)
def test_integer_powers_wrap(rng, dtype):
    limits = np.iinfo(dtype)
    bases = rng.integers(limits.min, limits.max, 2500, dtype)
    exponents = rng.integers(0, limits.max, 2500, dtype) >> rng.integers(
        0, limits.bits, 2500, dtype
    )
    check("power", bases, exponents)
    for exponent in [*range(9), *exponents[:5].tolist()]:
        in_place = sw.array(bases)
        in_place **= exponent
        assert_same(in_place, bases**exponent)


@pytest.mark.parametrize("dtype", ["int64", "uint64"])
def test_wide_division_around_32_bits(dtype):
    values = np.array([1, 7, 2**31 - 1, 2**31, 2**32 - 1, 2**32, 2**32 + 7, -7, -(2**32)]).astype(
        dtype
    )
    check("divmod", *np.meshgrid(values, values))


@pytest.mark.parametrize("dtype", ["int8", "uint16", "int32", "int64"])
def test_reciprocal_of_integer_zero_warns(dtype):
    assert raised_flags(sw, "reciprocal", [np.arange(1, 99, dtype=dtype)]) == set()
    zero = [np.arange(99, dtype=dtype)]
    assert raised_flags(sw, "reciprocal", zero) == {"divide by zero", "invalid value"}


@pytest.mark.parametrize("name", ["nextafter", "spacing", "ldexp"])
@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_underflow_of_exact_operations_is_numpys(name, dtype):
    for values in zip(*grid(name, dtype), strict=True):
        inputs = [np.full(19, value) for value in values]
        got, want = (raised_flags(xp, name, inputs, under="call") for xp in (sw, np))
        assert got == want, values


def raised_flags(xp, name, inputs, under="ignore"):
    seen = set()
    with xp.errstate(all="call", under=under, call=lambda cause, _: seen.add(cause)):
        getattr(xp, name)(*inputs)
    return seen


@pytest.mark.parametrize("name", sorted(set(NAMES) - ROUNDED - {"reciprocal"}))
@pytest.mark.parametrize("dtype", ["int8", "int32", "int64", "uint64", "float32", "float64"])
def test_floating_point_errors_are_numpys(name, dtype):
    for values in zip(*grid(name, dtype), strict=True):
        inputs = [np.full(19, value) for value in values]
        want = outcome(raised_flags, np, name, inputs)
        got = outcome(raised_flags, sw, name, inputs)
        assert got == want or isinstance(want, TypeError) is isinstance(got, TypeError) is True, (
            values
        )


@pytest.mark.parametrize("name", ["add", "multiply", "divide", "sqrt", "maximum", "less", "floor"])
def test_bfloat16_rounds_like_ml_dtypes(rng, name):
    bits = rng.integers(0, 2**16, (getattr(np, name).nin, 5000), "uint16")
    inputs = list(bits.view(BFLOAT16))
    assert_same(outcome(getattr(sw, name), *inputs), outcome(getattr(np, name), *inputs))


def test_numpys_numeric_ufuncs_and_the_stub_are_complete():
    numpys = {name for name in np.__all__ if isinstance(getattr(np, name), np.ufunc)}
    products = {"matmul", "matvec", "vecdot", "vecmat"}
    assert set(sw._core.ufuncs.__all__) - OWN_UFUNCS == numpys - products - {"isnat"}
    with open(sw._core.ufuncs.__file__ + "i") as stub:
        declared = {
            line.split(":")[0] for line in stub if re.fullmatch(r"[a-z]\w*: \w*_ufunc\n", line)
        }
    assert declared == set(sw._core.ufuncs.__all__)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_remainders_are_exact_next_to_whole_quotients(rng, dtype):
    divisor = np.ldexp(rng.normal(size=20_000), rng.integers(-60, 60, 20_000)).astype(dtype)
    near = (divisor * np.floor(2 ** rng.uniform(0, 30, divisor.size))).astype(dtype)
    for dividend in (near, np.nextafter(near, 0), np.nextafter(near, np.inf), near * 0.77):
        check("fmod", dividend, divisor)
        check("divmod", dividend, divisor)


@pytest.mark.parametrize("dtype", FLOATS[1:])
def test_clip_and_complex_modulus_of_special_values(dtype):
    values = special_values(dtype)
    x, low, high = (each.flatten() for each in np.meshgrid(values, values, values))
    assert_same(sw.clip(x, low, high), np.minimum(np.maximum(x, low), high))
    z = np.empty(x.size, np.result_type(dtype, 1j))
    z.real, z.imag = x, low
    assert_same(sw.abs(z), outcome(np.hypot, x, low), rtol=2 * float(np.finfo(dtype).eps))


@pytest.mark.parametrize("dtype", COMPLEX)
def test_a_complex_square_has_the_bits_of_the_product(rng, dtype):
    z = sw.asarray((rng.normal(size=1001) + 1j * rng.normal(size=1001)).astype(dtype))
    for each in (z, z[::3], z[:1], z[5]):
        assert (each**2).tobytes() == (each * each).tobytes()
    assert (z**-1).tobytes() == sw.reciprocal(z).tobytes()
    assert (z**0.5).tobytes() == sw.sqrt(z).tobytes()


@pytest.mark.parametrize("dtype", COMPLEX)
@pytest.mark.parametrize("exponent", [0, 1, 3, 4, 5, 6, 7, 16, 99, -2, -3, -4, -99])
def test_whole_complex_powers_are_numpys_products(rng, dtype, exponent):
    parts = [0.0, -0.0, 1, -2, np.inf, -np.inf, np.nan]
    special = [complex(re, im) for re in parts for im in parts]
    z = np.array([*special, *np.exp(1j * rng.normal(size=100))], dtype)
    with np.errstate(all="ignore"), sw.errstate(all="ignore"):
        want, exponents = z**exponent, sw.full(z.size, exponent, dtype)
        results = [sw.asarray(z) ** exponent, sw.power(z, exponents)]
    got, got_singly = (np.asarray(result).view(z.real.dtype) for result in results)
    numbers = ~np.isnan(got)
    assert got[numbers].tobytes() == got_singly[numbers].tobytes()
    # On other processors, NumPy's compiler may fuse the products.
    rtol = 0 if platform.machine() == "x86_64" else 300 * np.finfo(dtype).eps
    np.testing.assert_allclose(results[0], want, rtol)
    zeros = want.view(got.dtype) == 0
    assert np.array_equal(np.signbit(got[zeros]), np.signbit(want.view(got.dtype)[zeros]))
