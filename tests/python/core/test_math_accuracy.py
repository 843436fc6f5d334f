"""The elementary functions keep their error bounds, special values and warnings.

These run on the instruction set that STRIDEWISE_SIMD picks. tools/measure_math_accuracy.cpp samples
far more densely.
"""

import itertools
import math

import numpy as np
import pytest

import stridewise as sw

# fmt: off
UNARY = [
    "exp", "exp2", "expm1", "log", "log2", "log10", "log1p", "cbrt", "sin", "cos", "tan",
    "arcsin", "arccos", "arctan", "sinh", "cosh", "tanh", "arcsinh", "arccosh", "arctanh",
]
# fmt: on
BINARY = ["power", "arctan2"]
WIDER = {np.float32: np.float64, np.float64: np.longdouble}
DIVIDE, OVERFLOW, UNDERFLOW, INVALID = 1, 2, 4, 8

every_function = pytest.mark.parametrize("name", UNARY + BINARY)
every_dtype = pytest.mark.parametrize("dtype", list(WIDER))


def bound(name):
    return {"tan": 3.5, "arctanh": 2.5}.get(name, 2)


def compute(name, *arguments):
    with sw.errstate(all="ignore"):
        return np.asarray(getattr(sw, name)(*map(sw.asarray, arguments)))


def special_values(dtype):
    """The edges of the type, of the domains, and of each routine's fast path."""
    info = np.finfo(dtype)
    tiny = [0, info.smallest_subnormal, info.tiny, 1e-30, 1e-20, 1e-10]
    near_one = [0.5, 1 - info.epsneg, 1, 1 + info.eps, 2, 2.5, 3]
    ends_of_exp = [87, 88.5, 89, 100, 105, 127, 128, 151, 708, 709.5, 711, 740, 747, 1024, 1076]
    huge = [1e6, 2**23 + 1, 1e15, 1e30, info.max, np.inf, np.nan]
    magnitudes = np.array(tiny + near_one + ends_of_exp + huge, dtype)
    return np.concatenate([magnitudes, -magnitudes])


def sample(rng, dtype, count):
    """Numbers of every size, and many where the routines cancel or switch formulas."""
    info = np.finfo(dtype)
    magnitudes = [
        np.exp2(rng.uniform(info.minexp - info.nmant, info.maxexp - 0.01, count)),
        np.exp2(rng.uniform(-8, 11, count)),
        np.exp2(rng.uniform(-70, 45, count)),
        rng.uniform(0, 1, count),
        rng.uniform(0, 4, count),
        1 + rng.choice([-1, 1], count) * np.exp2(rng.uniform(-info.nmant, 0, count)),
        np.floor(np.exp2(rng.uniform(0, 42, count))) * (np.pi / 2),
        rng.choice(special_values(dtype), count),
    ]
    return (np.concatenate(magnitudes) * rng.choice([-1, 1], 8 * count)).astype(dtype)


def arguments_for(name, dtype, count):
    rng = np.random.default_rng(7)
    x = sample(rng, dtype, count)
    if name in UNARY:
        return [x]
    y = rng.permutation(sample(rng, dtype, count))
    if name == "power":
        # Half of the results spread over the whole range, where the logarithm's error counts most.
        with np.errstate(all="ignore"):
            spread = rng.uniform(-1.1, 1.1, x.size) * np.finfo(dtype).maxexp / np.log2(abs(x))
            y[::2] = np.where(x < 0, np.round(spread), spread)[::2]
    return [x, y]


def assert_accurate(name, *arguments):
    dtype = arguments[0].dtype.type
    info = np.finfo(dtype)
    if np.finfo(WIDER[dtype]).nmant == info.nmant:
        pytest.skip("long double is no wider than double here")
    found = compute(name, *arguments)
    with np.errstate(all="ignore"):
        exact = getattr(np, name)(*(a.astype(WIDER[dtype]) for a in arguments))
        rounded = exact.astype(dtype)
    special = ~np.isfinite(rounded) | (exact == 0)
    np.testing.assert_array_equal(found[special], rounded[special], strict=True)
    signed = ~np.isnan(rounded)
    np.testing.assert_array_equal(np.signbit(found[signed]), np.signbit(rounded[signed]))

    exact = exact[~special]
    binade = np.maximum(np.frexp(exact)[1] - 1, info.minexp)
    errors = np.ldexp(abs(found[~special] - exact), info.nmant - binade)
    worst = np.argmax(errors)
    assert errors[worst] <= bound(name), [a[~special][worst] for a in arguments]


def flags_of(library, name, arguments):
    """The floating-point errors that a call reports, as NumPy's bit mask."""
    raised = []
    with library.errstate(all="call", call=lambda _, flags: raised.append(flags)):
        getattr(library, name)(*map(library.asarray, arguments))
    return raised[0] if raised else 0


@every_dtype
@every_function
def test_error_is_within_the_documented_bound(name, dtype):
    assert_accurate(name, *arguments_for(name, dtype, 5000))


@every_dtype
@pytest.mark.parametrize("name", BINARY)
def test_every_pair_of_special_values(name, dtype):
    values = special_values(dtype)
    assert_accurate(name, np.repeat(values, values.size), np.tile(values, values.size))


@every_dtype
@every_function
def test_special_values_warn_as_in_numpy(name, dtype):
    values = special_values(dtype)
    for case in itertools.product(values, repeat=1 if name in UNARY else 2):
        arguments = [np.full(3, value) for value in case]
        # NumPy's vector loops differ by processor in their flags. Its long double loops call the C
        # library, and the cast adds the overflow or underflow of the narrower type.
        wide = [a.astype(np.longdouble) for a in arguments]
        expected = flags_of(np, name, wide)
        with np.errstate(all="ignore"):
            exact = getattr(np, name)(*wide)[0]
            rounded = dtype(exact)
        if np.isfinite(exact) and exact != 0:
            expected |= OVERFLOW * np.isinf(rounded) | UNDERFLOW * (rounded == 0)
        # C leaves it open whether a subnormal result that is exact, or all but, underflows.
        optional = UNDERFLOW * (0 < abs(rounded) <= np.finfo(dtype).tiny)
        assert flags_of(sw, name, arguments) | optional == expected | optional, case


@every_dtype
@pytest.mark.parametrize(
    ("name", "value", "flag"),
    [
        ("exp", 1e4, OVERFLOW),
        ("exp", -1e4, UNDERFLOW),
        ("exp", -np.inf, 0),
        ("log", 0, DIVIDE),
        ("log", -1, INVALID),
        ("log", np.nan, 0),
        ("sin", np.inf, INVALID),
        ("arccos", 2, INVALID),
        ("arctanh", 1, DIVIDE),
    ],
)
def test_one_lane_warns_from_any_position(name, value, flag, dtype):
    for position in range(83):
        x = np.full(83, 0.5, dtype)
        x[position] = value
        assert flags_of(sw, name, [x]) == flags_of(np, name, [x]) == flag


@every_dtype
def test_subnormal_exponentials_underflow(dtype):
    info = np.finfo(dtype)
    for power in np.linspace(info.minexp - info.nmant, info.minexp - 0.1, 50):
        assert flags_of(sw, "exp", [np.full(3, power * math.log(2), dtype)]) == UNDERFLOW


@every_dtype
@every_function
def test_result_does_not_depend_on_neighbours_or_strides(name, dtype):
    arguments = arguments_for(name, dtype, 301)
    expected = compute(name, *arguments)
    order = np.random.default_rng(1).permutation(expected.size)
    np.testing.assert_array_equal(compute(name, *(a[order] for a in arguments)), expected[order])
    with sw.errstate(all="ignore"):
        strided = getattr(sw, name)(*(sw.asarray(a)[::-3] for a in arguments))
    np.testing.assert_array_equal(np.asarray(strided), expected[::-3])
    for i in order[:40]:
        np.testing.assert_array_equal(compute(name, *(a[[i]] for a in arguments)), expected[[i]])


@every_dtype
def test_representable_results_are_exact(dtype):
    def check(name, expected, *arguments):
        found = compute(name, *(np.asarray(a, dtype) for a in arguments))
        np.testing.assert_array_equal(found, np.asarray(expected, dtype), err_msg=name)

    info = np.finfo(dtype)
    exponents = np.arange(info.minexp - info.nmant, info.maxexp)
    check("exp2", np.ldexp(1.0, exponents), exponents)
    check("log2", exponents, np.ldexp(1.0, exponents))
    decades = range(11 if dtype is np.float32 else 23)
    check("log10", decades, [float(10**k) for k in decades])
    roots = np.arange(-255, 256)
    check("cbrt", roots, roots**3)
    for name, argument, result in [("exp", 0, 1), ("log", 1, 0), ("cos", 0, 1), ("cosh", 0, 1)]:
        check(name, [result], [argument])

    pairs = itertools.product(range(-300, 301), range(40))
    bases, powers = np.array([(b, p) for b, p in pairs if abs(b) ** p < 2**info.nmant]).T
    check("power", bases**powers, bases, powers)
    check("power", abs(roots), roots**2, np.full(roots.size, 0.5))
    x = sample(np.random.default_rng(3), dtype, 2000)
    check("power", x, x, np.ones_like(x))


@every_dtype
def test_bounded_functions_reach_one_and_stay_there(dtype):
    nearby = np.linspace(-1e-3, 1e-3, 20001)
    assert compute("sin", (np.pi / 2 + nearby).astype(dtype)).max() == 1
    assert compute("cos", (np.pi + nearby).astype(dtype)).min() == -1
    assert compute("tanh", np.linspace(5, 25, 20001, dtype=dtype)).max() == 1


def test_complex_exponentials_are_close_in_each_part_wherever_they_stand(rng):
    parts = rng.uniform(-1, 1, (2, 5000)) * 10.0 ** rng.integers(-3, 3, (2, 5000))
    parts[:, ::50] = rng.choice([0.0, -0.0, 1e-300, 300, 1e30, np.nan], (2, 100))
    z = parts.T.copy().view(complex)[:, 0]
    with np.errstate(all="ignore"):
        got, want = np.asarray(sw.exp(sw.asarray(z))), np.exp(z.astype(np.clongdouble))
        assert np.asarray(sw.exp(sw.asarray(z)[::-3])).tobytes() == got[::-3].tobytes()
        for part, exact in ((got.real, want.real), (got.imag, want.imag)):
            is_finite = np.isfinite(exact)
            np.testing.assert_array_equal(part[~is_finite], exact[~is_finite])
            assert (abs(part - exact) <= 4 * np.spacing(abs(part)))[is_finite].all()
            assert (np.signbit(part) == np.signbit(exact))[is_finite].all()
