"""NumPy's scalars and arrays beside ours give NumPy's results, and run no Python code."""

import gc
import operator
import sys
import weakref

import numpy as np
import pytest
from oracle import DTYPES, assert_same, outcome, pick, random_array, random_values

import stridewise as sw

OPERATORS = [
    getattr(operator, name)
    for name in "add sub mul truediv floordiv mod and_ or_ xor lt le eq ne".split()  # noqa: SIM905
]


def ours(value):
    a = sw.array(value)
    return a[()] if isinstance(value, np.generic) else a


def random_operand(rng, dtype):
    a = random_array(rng, pick(rng, [(), (), (3,), (2, 1), (0,)]), dtype)
    return a[()] if rng.random() < 0.8 else a


def test_operators_with_numpys_operand_on_either_side(rng):
    for _ in range(6000):
        dtype, operation = pick(rng, DTYPES), pick(rng, OPERATORS)
        a, b = random_operand(rng, dtype), random_operand(rng, pick(rng, [dtype, *DTYPES]))
        want = outcome(operation, np.asarray(a), np.asarray(b))
        rtol = 1e-6 if getattr(want, "dtype", np.dtype(int)).kind == "c" else 0
        for left, right in (ours(a), b), (a, ours(b)), (ours(a), ours(b)):
            got = outcome(operation, left, right)
            # Between two scalars, NumPy's goes first unless ours is of a subclass.
            got = ours(got) if type(left) is type(a) and isinstance(got, np.generic) else got
            assert_same(got, want, rtol, note=(operation, left, right))


@pytest.mark.parametrize("dtype", DTYPES)
def test_operators_on_scalars_at_the_limits_of_their_dtype(rng, dtype):
    limits = np.iinfo(dtype) if "int" in dtype else np.finfo("f2" if dtype == "bool" else dtype)
    values = np.array([0, 1, 7, 65, limits.min, limits.max], "O").astype(dtype)
    numbers = 0, 3, -1, 64, 255, 256, 2**24 + 1, 2**53 + 1, 2**63, 2**64, 0.1, 1e300, np.nan, True
    for operation in (*OPERATORS, operator.lshift, operator.rshift):
        for x in sw.asarray(values):
            for y in (*numbers, sw.asarray(values)[rng.integers(6)]):
                assert repr(outcome(operation, x, y)) == repr(outcome(operation, x[...], y))
                assert repr(outcome(operation, y, x)) == repr(outcome(operation, y, x[...]))


@pytest.mark.parametrize("name", [n for n in dir(sw) if isinstance(vars(sw).get(n), sw.ufunc)])
def test_a_ufunc_of_scalars_equals_that_of_vectors(rng, name):
    ufunc = getattr(sw, name)
    for _ in range(60):
        dtype = pick(rng, DTYPES)
        scalars, vectors = [], []
        for _ in range(ufunc.nin):
            if rng.random() < 0.3:
                scalars.append(pick(rng, (0, 1, 2, -3, 127, 128, 2**63, 0.5, 1e300, True, 2j)))
                vectors.append(scalars[-1])
            else:
                value = random_values(rng, (), pick(rng, (dtype, dtype, *DTYPES[::4])))[()]
                scalars.append(pick(rng, (value, ours(value))))
                vectors.append(sw.array(value))
        want = outcome(ufunc, *vectors, order="C")  # A keyword takes the general way.
        got = outcome(ufunc, *scalars)
        assert repr(got) == repr(want), scalars


@pytest.mark.parametrize(
    ("statement", "message"),
    [
        ("x / 0", "divide by zero"),
        ("x * 1e308", "overflow"),
        ("sw.float32(2) * 1e300", "overflow"),
        ("sw.sqrt(-x)", "invalid value"),
        ("sw.log(0.0)", "divide by zero"),
        ("sw.int8(3) // np.int8(0)", "divide by zero"),
        ("np.ones(2) / sw.zeros(2)", "divide by zero"),
    ],
)
def test_errors_are_reported_and_older_flags_are_not(statement, message):
    x = sw.float64(3)
    with pytest.warns(RuntimeWarning, match=message):
        eval(statement, {"sw": sw, "np": np, "x": x})
    assert float(x) * 1e308 == np.inf  # Python leaves the flag set.
    assert x - x == 0


@pytest.mark.parametrize(
    "statement",
    """
    a + n; n * a; a + m; m - a; x + n; n < x; m * x; m += a; a += m; a[i]; a[i:j]; a[k]; a[[0, 1]]
    a[0] = n; a[i] = n; a[k] = m; sw.add(a, m); np.add(a, a); np.sqrt(x); sw.sum(m); sw.dot(a, m)
    sw.array([n, x, i]); sw.concatenate([a, m]); sw.zeros(i); hash(x)
    """.strip()
    .replace("\n", ";")
    .split(";"),
)
def test_no_python_code_runs(statement):
    names = {"sw": sw, "np": np, "a": sw.ones(3), "x": sw.float64(2), "j": sw.uint8(2)}
    names |= {"n": np.float64(3), "m": np.ones(3), "i": np.int64(1), "k": np.array([2, 1, 0])}
    code, frames = compile(statement.strip(), "", "exec"), []
    sys.setprofile(lambda frame, event, _: event == "call" and frames.append(frame.f_code))
    try:
        exec(code, names)
    finally:
        sys.setprofile(None)
    assert frames == [code]


def test_an_update_writes_to_numpys_own_array_unless_that_is_read_only():
    target = same = np.arange(4.0)
    target += sw.ones(4)
    assert target is same
    assert target.tolist() == [1, 2, 3, 4]
    target.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        target += sw.ones(4)


def test_an_ellipsis_still_asks_for_an_array():
    result = np.add(sw.float64(1), 2, out=...)
    assert type(result) is sw.ndarray


def test_a_view_keeps_numpys_array_alive_for_just_as_long():
    source = np.arange(6.0)
    alive, view = weakref.ref(source), sw.reshape(source, (2, 3))[1]
    del source
    gc.collect()
    assert view.tolist() == [3, 4, 5]
    del view
    assert alive() is None


@pytest.mark.parametrize("dtype", ["int8", "uint8", "int32", "uint64"])
def test_integer_scalars_are_positions_and_bounds(dtype):
    want = np.arange(12).reshape(3, 4)
    limits = np.iinfo(dtype)
    for number in 0, 2, 3, limits.min, limits.max, max(limits.min, -2):
        theirs = np.dtype(dtype).type(number)
        for i in theirs, ours(theirs):
            for key in lambda i: i, lambda i: (1, i), lambda i: (slice(i, None), slice(i)):
                expected = outcome(want.__getitem__, key(number))
                if isinstance(expected, OverflowError):
                    expected = IndexError()
                assert_same(outcome(sw.asarray(want).__getitem__, key(i)), expected, note=i)


def test_lists_of_scalars(rng):
    for _ in range(500):
        items = [random_values(rng, (), pick(rng, DTYPES))[()] for _ in range(2)] + [1]
        dtype = pick(rng, (None, None, "float32", "complex128", "int64"))
        want = outcome(np.array, items, dtype)
        for given in items, [ours(items[0]), *items[1:]]:
            assert_same(outcome(sw.array, given, dtype), want, note=(items, dtype))


def test_numpys_functions_take_our_arrays_with_and_without_keywords(rng):
    values = random_values(rng, (3, 4), "float64")
    for call in (
        lambda a: np.argmin(a),
        lambda a: np.max(a, keepdims=True, axis=1),
        lambda a: np.max(a=a, initial=5),
        lambda a: np.concatenate([values, a], axis=1),
        lambda a: np.sum(a, axis=2),
    ):
        assert_same(outcome(call, sw.asarray(values)), outcome(call, values))


@pytest.mark.parametrize("dtype", DTYPES)
def test_one_element_is_stored_as_numpy_stores_it(dtype):
    scalars = (
        np.int64(-3),
        np.int64(2**40 + 1),
        np.uint64(2**63),
        np.float64(0.1),
        np.float64(1e300),
    )
    for value in (0.1, 1e300, 1e-300, 2**24 + 1, True, np.int8(5), *scalars):
        for given in value, ours(value) if isinstance(value, np.generic) else value:
            want, got = np.zeros(2, dtype), sw.zeros(2, dtype)
            if dtype.startswith("uint") and value is scalars[-1]:
                continue  # NumPy casts it, with a result that depends on the processor.
            if dtype.startswith("uint") and isinstance(value, np.generic):
                expected = outcome(want.__setitem__, 1, np.asarray(value))
            else:
                expected = outcome(want.__setitem__, 1, value)
            assert_same(outcome(got.__setitem__, 1, given), expected, note=given)
            assert_same(got, want, note=given)


@pytest.mark.parametrize("scalar", [np.int64, sw.int64])
def test_a_large_integer_scalar_is_rounded_to_float32_once(scalar):
    value = 2**60 + 2**36 + 1
    want = np.full(2, np.int64(value), "float32")
    assert want[0] != np.float32(float(value))
    assert_same(sw.full(2, scalar(value), "float32"), want)
    assert_same(sw.full_like(sw.zeros(2, "float32"), scalar(value)), want)
    assert_same(sw.float32(scalar(value)), want[0])


def test_storing_an_element_warns_before_it_writes():
    a = sw.zeros(1, "float32")
    for value in 1e300, sw.float64(1e300):
        with pytest.raises(RuntimeWarning, match="overflow"):
            a[0] = value
    assert a[0] == 0
