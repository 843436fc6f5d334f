"""Reductions and scans give NumPy's answer, for any dtype, layout and keywords."""

import warnings

import numpy as np
import pytest
from oracle import (
    DTYPES,
    assert_same,
    outcome,
    pick,
    random_array,
    random_layout,
    random_shape,
    random_values,
)
from orderings import assert_same_bits

import stridewise as sw

SUMS = ("axes", "keepdims", "dtype", "initial", "where")
EXTREMES = ("axes", "keepdims", "initial", "where")
MEANS = ("axes", "keepdims", "where")
VARIANCES = (*MEANS, "ddof")
#: The keywords that each function takes.
KEYWORDS = {
    **dict.fromkeys(["sum", "prod", "nansum", "nanprod"], SUMS),
    **dict.fromkeys(["min", "max", "nanmin", "nanmax"], EXTREMES),
    **dict.fromkeys(["all", "any", "mean", "nanmean"], MEANS),
    **dict.fromkeys(["var", "std", "nanvar", "nanstd"], VARIANCES),
    **dict.fromkeys(["ptp", "count_nonzero"], ("axes", "keepdims")),
    **dict.fromkeys(["argmin", "argmax", "nanargmin", "nanargmax"], ("axis", "keepdims")),
    **dict.fromkeys(["cumsum", "cumprod", "nancumsum", "nancumprod"], ("axis", "dtype")),
    **dict.fromkeys(["cumulative_sum", "cumulative_prod"], ("axis", "dtype", "include_initial")),
}


def random_axes(rng, ndim):
    if rng.random() < 0.5:
        return int(rng.integers(-ndim - 1, ndim + 1))
    return tuple(int(axis) for axis in rng.permutation(ndim)[: rng.integers(ndim + 1)])


def random_keywords(rng, names, a):
    mask_shape = [pick(rng, (1, n, n)) for n in a.shape[rng.integers(a.ndim + 1) :]]
    choices = {
        "axes": random_axes(rng, a.ndim),
        "axis": int(rng.integers(-a.ndim - 1, a.ndim + 1)),
        "keepdims": True,
        "include_initial": True,
        "dtype": pick(rng, [each for each in DTYPES if np.can_cast(a.dtype, each, "same_kind")]),
        "initial": pick(rng, (0, 1, 3)),
        "where": random_array(rng, mask_shape, "bool"),
        "ddof": pick(rng, (1, 2, 0.5)),
    }
    chosen = [name for name in names if rng.random() < (0.8 if name.startswith("ax") else 0.3)]
    return {name.replace("axes", "axis"): choices[name] for name in chosen}


def small_whole_numbers(rng, shape, dtype, largest=3):
    """Values whose sums and products are exact, so that the order of operations cannot show."""
    real, imag = rng.integers(-largest, largest + 1, (2, *shape))
    kind = np.dtype(dtype).kind
    values = {"c": real + 1j * imag, "u": abs(real), "b": real > 0}.get(kind, real)
    return np.asarray(values).astype(dtype)


def tolerance(name, want):
    if not any(word in name for word in ("mean", "var", "std", "prod")):
        return 0
    return 8 * np.finfo(want.dtype).eps if getattr(want, "dtype", np.dtype(int)).kind in "fc" else 0


@pytest.mark.parametrize("name", KEYWORDS)
def test_small_arrays_agree_with_numpy(name, rng):
    for _ in range(250):
        shape = random_shape(rng, 3 if "prod" in name else 4)
        values = small_whole_numbers(rng, shape, pick(rng, DTYPES), 1 if "prod" in name else 3)
        if values.dtype.kind in "fc" and rng.random() < 0.4:
            values[rng.random(shape) < pick(rng, (0.1, 0.6))] = np.nan
        a = random_layout(rng, values)
        keywords = random_keywords(rng, KEYWORDS[name], a)
        want = outcome(getattr(np, name), a, **keywords)
        got = outcome(getattr(sw, name), sw.asarray(a), **keywords)
        want = np.int64(want) if type(want) is int else want
        note = f"{name} of {a.dtype} {a.shape} {a.strides} with {keywords}"
        assert_same(got, want, tolerance(name, want), tolerance(name, want), note)


#: Between them, these take every way through the planner, and all but the first use threads.
LARGE_SHAPES = [
    (1500,),
    (300_001,),
    (70_000, 2),
    (50_001, 3),
    (40_000, 4),
    (20_000, 7),
    (3, 50_000),
    (3000, 50),
    (300, 700),
    (20, 9000),
    (9000, 3, 5),
    (5, 9000, 3),
    (40, 50, 70),
    (150, 2, 200, 2),
]


@pytest.mark.parametrize(
    "name", ["sum", "min", "max", "argmin", "argmax", "count_nonzero", "cumsum"]
)
def test_large_arrays_agree_with_numpy(name, rng, threads):
    for shape in LARGE_SHAPES:
        dtype = pick(rng, [each for each in DTYPES if (name, each) != ("sum", "float16")])
        make = small_whole_numbers if name == "sum" else random_values
        a = random_layout(rng, make(rng, shape, dtype))
        axes = [None, *range(a.ndim)]
        if a.ndim > 2 and "axes" in KEYWORDS[name]:
            axes += [(0, 1), (0, -1), (1, -1)]
        for axis in axes:
            want = outcome(getattr(np, name), a, axis)
            got = outcome(getattr(sw, name), sw.asarray(a), axis)
            note = f"{a.dtype} {a.shape} {a.strides} along {axis}"
            assert_same(got, np.int64(want) if type(want) is int else want, note=note)


@pytest.mark.parametrize("name", ["mean", "var", "prod"])
def test_large_inexact_results_agree_with_numpy(name, rng, threads):
    for shape in LARGE_SHAPES:
        values = random_values(rng, shape, pick(rng, ["uint8", "int32", "float64", "complex128"]))
        a = random_layout(rng, 1 + (values - values.mean()) / 1e5 if name == "prod" else values)
        for axis in [None, *range(a.ndim), (0, -1)[: a.ndim]]:
            got, want = getattr(sw, name)(a, axis), getattr(np, name)(a, axis)
            assert_same(got, want, 1e-10, 1e-12, f"{a.dtype} {a.shape} {a.strides} along {axis}")


@pytest.mark.parametrize("dtype", ["bool", "int8", "uint16", "int64", "float32", "float64"])
def test_a_lone_extreme_is_found_anywhere(dtype, rng, threads):
    for length in (5, 16, 63, 64, 257, 2049, 40_000, 1_000_000):
        for position in {0, length - 1, *rng.integers(length, size=3).tolist()}:
            a = sw.zeros(length, dtype)
            a[position] = a[-1 if rng.random() < 0.5 else position] = 1
            assert (a.argmax(), a.max(), a.any()) == (position, 1, True)
            flipped = (a == 0).astype(dtype)
            assert (flipped.argmin(), flipped.min(), flipped.all()) == (position, 0, False)
            if dtype.startswith("float"):
                a[:] = sw.where(a == 1, sw.nan, sw.inf)
                assert (a.argmax(), a.argmin()) == (position, position)
                assert sw.isnan(a.max()) and sw.isnan(a.min())
                assert sw.nanmin(a) == sw.inf


@pytest.mark.parametrize(
    "dtype", ["bool", "int8", "uint16", "int32", "int64", "float32", "float64"]
)
def test_every_short_length_of_row_and_column(dtype, rng):
    for length in range(1, 140):
        a = small_whole_numbers(rng, (int(rng.integers(1, 40)), length), dtype)
        holed = np.where(rng.random(a.shape) < 0.03, np.nan, a) if a.dtype.kind == "f" else a
        for axis in (0, 1):
            assert_same(sw.sum(a, axis), a.sum(axis), note=(a.shape, axis))
            for name in ("max", "min", "argmax", "argmin"):
                got, want = getattr(sw, name)(holed, axis), getattr(holed, name)(axis)
                assert_same(got, want, note=(name, a.shape, axis))
            assert_same(sw.fmax.reduce(holed, axis), np.fmax.reduce(holed, axis))


@pytest.mark.parametrize("name", ["sum", "mean", "var", "max"])
@pytest.mark.parametrize("dtype", ["int16", "float32", "float64"])
def test_a_few_dense_rows_give_the_bits_that_many_do(name, dtype, rng):
    for shape in [(400, 33), (400, 1, 100), (400, 3, 70)]:
        a = sw.asarray((100 * rng.normal(size=shape)).astype(dtype))
        for axis in (-1, tuple(range(1, a.ndim))):
            many = np.asarray(getattr(sw, name)(a, axis))
            assert_same_bits(getattr(sw, name)(a[:5], axis), many[:5])


@pytest.mark.parametrize("dtype", ["int8", "int16", "float32", "int64", "float64"])
def test_vectors_with_gaps(dtype, rng):
    values = rng.integers(-100, 100, 20_011).astype(dtype)
    for step in (2, 3, 4, 5, 7, 8, 15, 31, 40, -2, -3, -7):
        a, want = sw.asarray(values)[::step], values[::step]
        assert_same(a.copy(), want, note=step)
        for name in ("sum", "max", "argmin"):
            assert_same(getattr(a, name)(), getattr(want, name)(), note=(name, step))


@pytest.mark.parametrize("dtype", ["bool", "int8", "int64", "float16", "float64", "complex64"])
def test_extremes_of_the_rows_of_tiny_matrices(dtype, rng):
    for rows, columns in np.ndindex(9, 9):
        a = small_whole_numbers(rng, (rows + 1, columns + 1), dtype)
        if a.dtype.kind in "fc":
            a[rng.random(a.shape) < 0.1] = np.nan
        for name in ("max", "argmax", "argmin", "any"):
            assert_same(getattr(sw, name)(a, 1), getattr(a, name)(1), note=(name, a))


def test_any_nonzero_byte_is_true(rng):
    raw = rng.integers(0, 4, (70, 300)).astype("uint8") * 60
    a, plain = sw.asarray(raw).view(bool), raw != 0
    for name in ("sum", "argmax", "argmin", "max", "all", "cumsum", "mean"):
        for axis in (None, 0, 1):
            assert_same(getattr(a, name)(axis), getattr(plain, name)(axis), note=name)


def test_broadcast_arrays_are_reduced(rng):
    for shape in [(1, 300), (300, 1), (1, 1)]:
        a = np.broadcast_to(random_values(rng, shape, "int16"), (2, 300, 300))
        for name in ("sum", "max", "argmin", "cumsum"):
            for axis in (None, 0, 1, 2):
                assert_same(getattr(sw, name)(a, axis), getattr(np, name)(a, axis), note=name)


def test_results_lie_in_memory_as_numpys_do():
    a = np.ones((2, 3, 4, 5)).transpose(2, 0, 3, 1)
    for name in ("sum", "mean", "var", "argmax", "cumsum"):
        assert getattr(sw, name)(a, 1).strides == getattr(np, name)(a, 1).strides


@pytest.mark.parametrize("name", ["sum", "max", "any", "mean", "std", "argmax", "cumsum", "ptp"])
@pytest.mark.parametrize("dtype", ["int64", "float32", "float64"])
def test_out_receives_the_result(name, dtype):
    a = np.array([[100, -100, 7], [120, 100, -8]], "int8")
    shape = a.shape if name == "cumsum" else (3,)
    out = sw.zeros(shape, dtype)
    want = outcome(getattr(np, name), a, 0, out=np.zeros(shape, dtype))
    if (name, dtype) == ("std", "int64"):
        want = np.std(a, 0).astype(dtype)  # NumPy truncates the variance, and then gives up.
    got = outcome(getattr(sw, name), a, 0, out=out)
    assert_same(got, want, 1e-6)
    if not isinstance(want, Exception):
        assert got is out
        with pytest.raises(ValueError, match=r"shape \(4,\)"):
            getattr(sw, name)(a, 0, out=sw.zeros(4, dtype))


def test_out_may_be_the_input():
    a = sw.arange(6).reshape(2, 3)
    a.cumsum(1, out=a[:, ::-1])
    assert a.tolist() == [[3, 1, 0], [12, 7, 3]]
    a.sum(0, out=a[1])
    assert a.tolist() == [[3, 1, 0], [15, 8, 3]]


def test_elements_are_cast_to_dtype_before_they_are_added():
    a = np.array([0.6, 1.7, 2049.2, -3.9])
    for dtype in ("int16", "bool", "complex128"):
        assert_same(sw.sum(a, dtype=dtype), a.sum(dtype=dtype), 1e-15 * (dtype == "complex128"))
    assert sw.sum([2049.0, -2048.0], dtype="float16") == 2048 - 2048
    assert_same(sw.mean(a, dtype=int), a.mean(dtype=int))
    assert_same(sw.var([1, 2, 7], dtype=int), np.var([1, 2, 7], dtype=int))


def test_a_product_with_an_early_zero_is_zero():
    assert sw.arange(5000.0).prod() == 0


def test_a_known_mean_is_used(rng):
    a = random_values(rng, (4, 5), "float32")
    centre = a.mean(1, keepdims=True) + 1
    for name in ("var", "std", "nanvar"):
        got = getattr(sw, name)(a, 1, mean=centre, correction=1)
        assert_same(got, getattr(np, name)(a, 1, mean=centre, correction=1), 1e-6)


def test_weighted_averages_agree_with_numpy(rng):
    for _ in range(300):
        a = small_whole_numbers(rng, random_shape(rng, 3, (1, 2, 3, 5)), pick(rng, DTYPES))
        axes = rng.permutation(a.ndim)[: rng.integers(a.ndim + 1)].tolist()
        shape = pick(rng, [a.shape, [a.shape[axis] for axis in axes], (2,)])
        keywords = {
            "axis": pick(rng, [None, tuple(axes), tuple(axes)]),
            "weights": pick(rng, [None, *[small_whole_numbers(rng, shape, pick(rng, DTYPES))] * 3]),
            "returned": rng.random() < 0.5,
            "keepdims": rng.random() < 0.5,
        }
        want = outcome(np.average, a, **keywords)
        assert_same(outcome(sw.average, a, **keywords), want, 2e-3, 1e-6, f"{a!r} {keywords}")


def messages(expression, xp):
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        eval(expression, {"xp": xp, "nan": np.nan, "inf": np.inf})
    return [(each.category, str(each.message).split(" in ")[0].rstrip(".")) for each in caught]


@pytest.mark.parametrize(
    "expression",
    [
        "xp.mean([])",
        "xp.mean([1.0], where=False)",
        "xp.mean(xp.ones((0, 3)), axis=1)",
        "xp.var([1.0], ddof=1)",
        "xp.std([1.0, 2.0], ddof=2)",
        "xp.var([1.0, inf])",
        "xp.var([1.0, nan] * 50)",
        "xp.sum([inf, -inf])",
        "xp.sum(xp.full(9, 3e38, 'float32'))",
        "xp.sum(xp.array([1j]), dtype=float)",
        "xp.prod([1e300, 1e300])",
        "xp.cumsum([1e308, 1e308])",
        "xp.max([1, nan] * 50), xp.argmin([1, nan] * 50), xp.any([nan])",
        "xp.maximum.accumulate([1, nan, 2])",
        "xp.nanmax(xp.array([nan]))",
        "xp.nanmean([nan])",
        "xp.nanstd([nan, 1], ddof=1)",
        "xp.divide.reduce([1.0, 0.0])",
        "xp.divide.reduce([1.0, 0.0], where=[True, False], initial=1)",
    ],
)
def test_warnings_are_numpys(expression):
    assert messages(expression, sw) == messages(expression, np)


@pytest.mark.parametrize(
    ("call", "error", "text"),
    [
        (lambda a: a.sum(2), sw.exceptions.AxisError, "axis 2"),
        (lambda a: a.sum(2**70), ValueError, "out of bounds"),
        (lambda a: a.sum((0, -2)), ValueError, "axis"),
        (lambda a: a.sum([0]), TypeError, "list"),
        (lambda a: a.sum(True), TypeError, "bool"),
        (lambda a: a.sum(where=a), TypeError, "int8"),
        (lambda a: a.sum(where=[True] * 4), ValueError, r"\(4,\).*\(2, 3\)"),
        (lambda a: a.max(where=a > 0), ValueError, "initial"),
        (lambda a: a.max(initial=300), OverflowError, "300"),
        (lambda a: a[:0].min(), ValueError, "zero-size"),
        (lambda a: a[:0].argmax(0), ValueError, "empty"),
        (lambda a: a.var(ddof=1, correction=1), ValueError, "only one"),
        (lambda a: sw.cumulative_sum(a), ValueError, "needs an axis"),
        (lambda a: sw.nanmean(a / 2, dtype=int), TypeError, "int64"),
        (lambda a: sw.var_mean(a), TypeError, "int8"),
    ],
)
def test_bad_arguments_are_named(call, error, text):
    with pytest.raises(error, match=text):
        call(sw.ones((2, 3), "int8"))
