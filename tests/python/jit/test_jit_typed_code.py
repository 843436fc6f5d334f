"""Code that was specialized for some operands stays right for all others."""

import itertools

import numpy as np
import pytest
from jitted import assert_same_facts, check, compare, define, observe, twins
from oracle import pick, random_array

import stridewise as sw

pytestmark = pytest.mark.usefixtures("thresholds")

INTEGERS = [0, 1, -3, 7, 200, 2**31, 2**53 + 1, 2**63 - 1, -(2**63), True]
INTEGERS += [np.uint8(200), np.int8(-128), np.int32(2**31 - 1), np.int64(5), np.uint64(9), np.True_]
REALS = [0.0, -0.0, 1.5, -2.0, 1e308, 5e-324, np.inf, np.float64(3), np.float32(0.1), np.nan]
OPERATORS = ["+", "-", "*", "/", "//", "%", "&", "|", "^", ">>", "<", "=="]


@pytest.mark.parametrize("first", OPERATORS)
def test_two_operators_meet_ever_other_numbers(first, rng):
    for second in OPERATORS:
        f = define(f"""
def f(x, y, z):
    u = v = 0
    for _ in range(2):
        u = (x {first} y) {second} z
        v = z {second} (x {first} y)
        if (y {first} x) {second} z:
            x {second if second not in ("<", "==") else "+"}= y {first} z
    return u, v, x""")["f"]
        jitted = sw.jit(f)
        for _ in range(12):
            numbers = pick(rng, [INTEGERS[:5], INTEGERS, REALS, INTEGERS + REALS + [2j]])
            arguments = [pick(rng, numbers) for _ in range(3)]
            compare(f, *arguments, jitted=jitted, note=(first, second, arguments))


def update_elements(a, start, stop, value):
    for i in range(start, stop):
        a[i] += a[i - 1]
        a[i] = max(a[i], a[i + 1])
        a[i - 2] = value
    return a[start + 1]


def test_elements_of_ever_other_arrays_are_updated(rng, xp):
    jitted = sw.jit(update_elements)
    for _ in range(150):
        dtype = pick(rng, ["float64", "float32", "int64", "uint8", "int16", "bool", "complex128"])
        a = random_array(rng, pick(rng, [(6,), (6,), (6, 2)]), dtype)
        bounds = pick(rng, [(1, 5), (-4, 2), (3, 6), (-6, 0), (np.int8(1), np.int64(4))])
        value = pick(rng, [1, 300, -1, 0.5, True, np.float32(2)])
        compare(update_elements, a, *bounds, value, xp=xp, jitted=jitted, note=(a, bounds, value))


@pytest.mark.parametrize("index", [np.int8(127), np.uint8(0), 2**63 - 1, -(2**63), np.int64(-1)])
def test_an_index_that_overflows_in_its_sum_is_not_wrapped(index):
    def neighbours(a, i):
        return a[i + 1], a[i - 1]

    jitted = compare(neighbours, np.arange(300), 5, xp=np)
    compare(neighbours, np.arange(300), index, xp=np, jitted=jitted)


def test_a_call_between_the_read_and_the_write_of_an_element_may_update_another():
    scope = define("""
def bump(b, i):
    b[i] += 1
    return b[i]

def f(a, b):
    for i in range(len(a)):
        a[i] += bump(b, i)""")
    check(scope["f"], np.arange(9), np.arange(9) * 10, xp=np)


def test_a_function_that_is_rebound_in_a_loop_is_noticed():
    scope = define("""
def f(a):
    global choose
    total = 0
    for i in range(len(a)):
        choose = max if i % 3 else min
        total += choose(a[i], a[0]) + (len if i % 4 else abs)(a if i % 4 else i)
    return total""")
    check(scope["f"], np.arange(20) % 7 - 3, xp=np)


def test_closures_of_one_function_keep_their_own_variables():
    def scaler(factor):
        return lambda x: x * factor

    def f(a, first, second):
        for i in range(len(a)):
            a[i] = first(a[i]) + second(a[i])

    check(f, np.arange(9.0), scaler(2), scaler(0.5), xp=np)


def test_more_kinds_of_variables_than_there_are_versions():
    def f(flags):
        a = b = c = d = e = 0
        total = 0
        for flag in flags:
            a, b, c = 1 if flag & 1 else 0.5, 2 if flag & 2 else 0.25, 3 if flag & 4 else 2j
            d, e = flag if flag & 8 else True, 5 if flag & 16 else np.float32(1)
            for _ in range(2):
                total = total + a * b + c - d + e
        return total, a, b, c, d, e

    check(f, np.arange(96), xp=np)


def test_a_long_function_and_a_long_loop_need_little_stack():
    lines = "".join(f"        x = (x * 3 + {i}) % 1009\n" for i in range(900))
    f = define(f"def f(a, x):\n    for i in range(300):\n{lines}        a[i] = x")["f"]
    check(f, np.zeros(300, int), 1, xp=np)


STATEMENTS = [
    "r = a * s + b / 4 - np.maximum(a, b)",
    "r = (a - b) * (a + b), np.sum(a * a) + s",
    "r = np.where(a > s, a, b * 2) ** 2",
    "r = -a / (b + a[0]) * b.shape[0]",
    "a += b * s - a",
    "a[...] = (a + b) * s - b",
    "a[1:] -= (a[:-1] + b[1:]) * s",
    "a[1:-1] = (b[2:] - b[:-2]) / s + a[2:]",
    "b[::2] = a[::2] * a[::2] + s / a[::2]",
]


@pytest.mark.parametrize("statement", STATEMENTS)
def test_a_planned_expression_meets_ever_other_arrays(statement, rng, xp):
    text = f"""
def f(a, b, numbers, sharing):
    r, results = None, []
    for s in numbers:
        for other in sharing:
            b = (b, a, a[::-1])[other]
            {statement}
            results.append(r)
    return results"""
    f = define(text, np=xp)["f"]
    for _ in range(8):
        jitted, shape = sw.jit(f), pick(rng, [(7,), (40,), (5, 9), (3, 4, 20)])
        dtypes = pick(rng, [["float64"], ["float32", "float64"], ["int32", "int64", "uint8"]])
        for _ in range(4):
            a = random_array(rng, shape, pick(rng, dtypes))
            b = random_array(rng, pick(rng, [shape, shape, shape[-1:]]), pick(rng, dtypes))
            numbers = tuple(pick(rng, [2, 2, 3, 0, 300, 0.5, 1e308]) for _ in range(3))
            sharing = tuple(pick(rng, [0, 0, 0, 1, 2]) for _ in range(2))
            options = {"jitted": jitted, "is_rough": "sum" in statement}
            compare(f, a, b, numbers, sharing, xp=xp, **options, note=(shape, numbers, sharing))


def test_a_view_that_slides_over_its_target_is_read_before_it_is_overwritten():
    def f(a):
        for start in range(60):
            a[25:35] = a[start : start + 10] * 0.5 + a[start + 1 : start + 11] - 1

    check(f, np.arange(80.0), xp=np)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
@pytest.mark.runs_loops
def test_formulas_take_rows_of_any_width(dtype, rng):
    def f(a, b, column):
        a[:, 1:] += np.minimum(b[:, 1:] * column, a[:, 1:] - b[:, :-1]) * np.maximum(3, b[:, 1:])
        if a.dtype.kind == "i":
            return (a * 3 & b | column) ^ 5

    jitted = sw.jit(f)
    for rows, columns in itertools.product([1, 5, 13], [*range(2, 60), 97, 98, 105, 194, 210]):
        a, b = rng.integers(-(2**20), 2**20, (2, rows, columns)).astype(dtype)
        compare(f, a, b, b[:, :1].copy(), xp=np, jitted=jitted, note=(rows, columns))


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.runs_loops
def test_a_quotient_by_a_power_of_two_has_its_bits_and_warnings(dtype):
    def f(a, divisor):
        return (a + a) / divisor

    info = np.finfo(dtype)
    values = [0, -0.0, 3, info.max / 2, info.tiny, info.smallest_subnormal * 3, np.inf, np.nan]
    a, jitted = np.array(values * 20, dtype).reshape(4, -1), sw.jit(f)
    powers = [info.smallest_subnormal, info.tiny, 0.5, 1, 8, dtype(2) ** (info.maxexp - 1)]
    for divisor in map(dtype, [*powers, 0, -4, 3, np.inf]):
        with np.errstate(under="warn"):
            compare(f, a, divisor, xp=np, jitted=jitted, note=divisor)


@pytest.mark.parametrize("shape", [(9,), (300, 2), (40, 50)])
def test_a_ufunc_leaves_out_what_its_mask_does(shape, rng, xp):
    def f(a, b):
        xp.divide(a, b, out=a, where=b != 0)
        return xp.subtract(1, b, out=a * 2, where=b[:1] > 0), xp.divide(a, b, b, where=a > 0)

    a, b = rng.integers(-2, 3, (2, *shape)).astype(float)
    assert "Python" not in check(f, a, b, xp=xp)


@pytest.mark.parametrize("operator", [*OPERATORS, "<<"])
def test_unsigned_integers_of_64_bits_meet_others(operator, xp):
    f = define(f"def f(x, y):\n    return x {operator} y")["f"]
    wide = [xp.uint64(n) for n in (0, 3, 63, 64, 2**32, 2**63, 2**64 - 1)]
    for x, y in itertools.product(wide, [*wide, 0, 5, 64, -1, 2**62, True, xp.int8(2)]):
        compare(f, x, y, note=(x, y))
        compare(f, y, x, note=(y, x))


@pytest.mark.parametrize(
    "header",
    [
        "x in a",
        "i, x in enumerate(a, 2)",
        "i, x in zip(range(9), a)",
        "x, i in zip(a, b)",
        "i, (x, _) in enumerate(zip(a, b))",
    ],
)
def test_a_loop_walks_through_ever_other_sequences(header, xp):
    f = define(f"""
def f(a, b):
    i, seen = 0, []
    for {header}:
        seen.append((i, x * 2))
        if type(a) is list and len(a) < 5:
            a.append(7)
    return seen""")["f"]
    vector, matrix = np.arange(4.0), np.arange(12).reshape(3, 4)
    makers = [vector.copy, matrix.copy, lambda: [1, "a", 2.5], lambda: (3, 1j), tuple]
    for first in makers:
        jitted = sw.jit(f)
        for a, b in [(first, first), *itertools.product(makers, repeat=2)]:
            got, want = (observe(each, twins((a(), b()), xp)) for each in (jitted, f))
            assert_same_facts(got, want)


@pytest.mark.parametrize("dtype", ["S8", ">f8", "float16", "int32"])
def test_an_array_gets_another_dtype_while_a_loop_walks_through_it(dtype):
    def f(a):
        seen = []
        for i, x in enumerate(a):
            seen.append((i, x))
            a.dtype = dtype
        return seen

    compare(f, np.arange(6.0), xp=np)


def test_elements_are_written_while_other_work_is_pending(xp):
    def f(a, b, c):
        doubled = a * 2 + b[::-1]
        for i in range(5):
            c[i] += i + 0.5
            c[1:][i] = i
        for i in range(5):
            b[i] = -1
        return doubled

    a = np.arange(20_000.0)
    for c in (np.zeros(9), np.zeros(9, "uint8"), np.zeros(3)):
        compare(f, a, a, c, xp=xp)


@pytest.mark.parametrize("size", [4, 100, 100_000])
def test_a_hook_for_floating_point_errors_shares_the_programs_globals(size):
    text = """
count, seen = 0, []

def hook(kind, flags):
    global count
    seen.append(step)
    count += 1

def f(a):
    global count, step
    total = 0
    for step in range(5):
        quotient = 1 / a
        total += count
        count += 10
    return total, count, seen"""
    results = []
    for wrap in (sw.jit, lambda f: f):
        scope = define(text)
        with np.errstate(all="call", call=scope["hook"]):
            results.append(wrap(scope["f"])(np.zeros(size)))
    assert results[0] == results[1] == (115, 55, [0, 1, 2, 3, 4])


def test_joined_arrays_lie_as_numpys_do(xp):
    def f(a, b):
        return xp.vstack([b, b]), xp.dstack((a, a)), xp.dstack([a[0], a[1]]), xp.roll(a[0], 1)

    a = np.arange(12.0).reshape(3, 4)
    compare(f, a, a, xp=xp)
    got, want = (each(a, np.broadcast_to(a[:1], (3, 4)))[0] for each in (sw.jit(f), f))
    assert got.strides == want.strides


@pytest.mark.plain_build("NumPy reuses no temporaries there")
def test_a_result_lies_as_the_computed_temporary_that_numpy_reuses():
    def f(a, b):
        return b + np.zeros_like(a), np.ones_like(a) - b, b - np.ones_like(a), a * np.sort(b)

    check(f, np.ones((260, 270), order="F"), np.ones((260, 270)), xp=np)
