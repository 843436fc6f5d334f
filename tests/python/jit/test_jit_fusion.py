"""Fused chains give the results, warnings, errors and effects of the plain operations."""

import re

import numpy as np
import pytest
from child import output_of
from jitted import check, compare, define, taking_everything, twins
from oracle import DTYPES, pick, random_array, random_values

import stridewise as sw


@pytest.fixture(autouse=True)
def fuses_small_arrays_too():
    with taking_everything():
        yield


EXPRESSIONS = [
    *(f"{{a}} {sign} {{b}}" for sign in ("+", "-", "*", "/", "//", "<", "==")),
    *("{a} * 2", "0.5 - {a}", "{a} ** 2", "{a} / 3", "{a} > 0", "abs({a}) ** 0.5", "{a} * scale"),
    *("sw.sqrt({a})", "sw.tanh({a})", "sw.exp({a})", "sw.maximum({a}, {b})", "sw.isnan({a})"),
    *("sw.where({a} > 1, {a}, {b})", "{a}.astype('float32')", "{a}[::-1]", "{a}[..., :1]"),
    *("table[index] + {a}", "table[index // 2]", "sw.cumsum({a}, axis=-1)", "{a}.copy()"),
    *("{a} - {b}.mean()", "{a} * {b}.max(axis=-1, keepdims=True)", "{a} + {b}.shape[-1]"),
    *("sw.ones_like({a})", "{a}.T.T", "-{a} * {a}", "2 / {a} - {a}", "({a} - {b}) * ({a} + {b})"),
    *("sw.outer(table, table)[index].sum(-1) + {a}", "{a}.ravel().reshape({a}.shape)"),
]
WRITES = [
    *("{a} += 1", "{a} *= {b} > 0", "{a}[{a} > 2] = 1", "{a}[...] = {b} > 1", "{a}[-1] = 0"),
    *("{a}[..., ::2] = {b}[..., ::2] < 3", "{a}[..., 1:] = {a}[..., :-1] * {a}[..., 1:]"),
    *("table[index] = 2", "sw.add.at(table, index, 1)"),
    *("{a}[{a} > 1] *= 2", "m = {a} > 1; {a}[m] = sw.sqrt({a}[m] - 2) + {b}[m]"),
]
ENDINGS = [
    "{a}",
    "{a}",
    "{a}.sum()",
    "{a}.sum(axis=0)",
    "{a}.mean(axis=-1)",
    "{a}.max()",
    "{a}.any()",
]


def random_chain(rng):
    names, lines = ["x", "y", "z"], []
    for number in range(rng.integers(2, 9)):
        a, b = names[-1] if rng.random() < 0.7 else pick(rng, names), pick(rng, names)
        if rng.random() < 0.2:
            lines.append(pick(rng, WRITES).format(a=a, b=b))
        else:
            template = pick(rng, EXPRESSIONS)
            lines.append(f"t{number} = {template.format(a=a, b=b)}")
            names.append(f"t{number}")
    results = [pick(rng, ENDINGS).format(a=names[-1]), pick(rng, names)]
    lines.append(f"return {', '.join(results)}")
    return "def program(x, y, z, table, index, scale):\n    " + "\n    ".join(lines)


SHAPES = [
    (5,),
    (700,),
    (3, 4),
    (2, 1, 5),
    (20000,),
    (150, 130),
    (7000, 3),
    (9, 40, 70),
    (1,),
    (4, 0),
]


def test_random_chains_on_our_arrays_have_the_eager_bits(rng, threads):
    fused = 0
    for _ in range(150):
        text = random_chain(rng)
        program = define(text, sw=sw)["program"]
        shape = pick(rng, SHAPES)
        shapes = shape, pick(rng, [shape, shape, shape[-1:], (1,) * len(shape)]), shape
        dtype = pick(rng, ["float32", "float64", "int32", None])
        arrays = [random_array(rng, each, dtype or pick(rng, DTYPES)) for each in shapes]
        table = random_array(rng, (11,), "float32")
        index = rng.integers(-11, 11, shape, pick(rng, ["int8", "int16", "int64"]))
        note = f"{text}\n{[(a.shape, a.strides, a.dtype) for a in arrays]}"
        arguments = *arrays, table, index, 1.5
        fused += "fused" in compare(program, *arguments, note=note).explain(*twins(arguments, sw))
    assert fused > 80


@pytest.mark.parametrize("shape", [(70001,), (300, 301), (30000, 3), (3, 30000), (20, 33, 129)])
def test_a_closing_reduction_has_the_eager_bits(rng, threads, shape):
    for axis in (None, *range(len(shape)), (0, -1)[: len(shape)]):
        for name in ("sum", "mean", "min", "all"):
            dtype = pick(rng, ["float16", "float32", "float64", "int8", "complex64"])
            x, y = random_array(rng, shape, dtype), random_array(rng, shape[-1:], dtype)

            reduced = define(f"f = lambda x, y: (x * y - x).{name}(axis={axis})")["f"]
            explanation = check(reduced, x, y, note=(name, axis, dtype, x.strides))
            assert "fused(multiply, subtract" in explanation


def relu_of_lookup(table, rows, columns):
    found = table[rows, columns + 1] * 2
    found[found < 0] = 0
    return found.max()


def heat_step(m):
    m[1:-1, 1:-1] = 0.25 * (m[2:, 1:-1] + m[:-2, 1:-1] + m[1:-1, 2:] + m[1:-1, :-2])


def test_what_is_fused(rng, xp):
    m = random_values(rng, (200, 300), "float64")
    rows, columns = rng.integers(0, 200, (2, 9000))
    # An index that may be out of bounds must raise before the next statement does anything.
    explanation = check(relu_of_lookup, m, rows, columns, xp=xp)
    assert "fused(add, get_item, multiply)" in explanation
    assert re.search(r"fused\(less, (cast, )?set_item", explanation)
    explanation = check(
        relu_of_lookup, m.T.copy()[:, :150].repeat(2, 1), *np.uint8([rows, columns]), xp=xp
    )
    assert re.search(r"get_item, multiply, less, (cast, )?set_item, reduce\)", explanation)
    assert "fused(add, add, add, multiply" in check(heat_step, m, xp=xp)
    explanation = check(lambda x: xp.sort(x * 2 + 1) / 2 - 1, m, xp=xp)
    assert "fused(multiply, add); fused(divide, subtract)" in explanation


@pytest.mark.parametrize(
    ("expression", "dtype", "steps"),
    [
        ("x[i // 2, 0 * i] * 2", "float32", "floor_divide, multiply, get_item, multiply"),
        ("(x[i] * 2).sum(-1)", "float32", "get_item, multiply, reduce"),
        (
            "(x[0][i % 64 - 1] * 2).sum()",
            "float32",
            "remainder, subtract, get_item, multiply, reduce",
        ),
        ("(x * x - x).sum()", "float64", "multiply, subtract, reduce"),
        ("(x * x - x).mean(axis=0)", "float32", "multiply, subtract, reduce"),
        ("(x * x - x).min(axis=1)", "int8", "multiply, subtract, reduce"),
        ("(x * x - x).all(axis=(0, -1))", "complex64", "multiply, subtract, reduce"),
    ],
)
def test_a_chain_takes_in_its_indices_and_its_closing_reduction(expression, dtype, steps, xp):
    function = define(f"f = lambda x, i: {expression}")["f"]
    x, i = np.ones((300, 64), dtype), np.arange(9000) % 299
    assert check(function, x, i, xp=xp) == f"line 1: fused({steps})"


def test_numpy_rounds_its_own_sums_of_half_floats():
    function, x = define("f = lambda x: (x * x - x).sum()")["f"], np.ones((300, 64), "float16")
    assert check(function, x, xp=sw) == "line 1: fused(multiply, subtract, reduce)"
    assert check(function, x, xp=np).startswith("line 1: fused(multiply, subtract); Python: sum")


def test_a_reduction_of_rows_is_stored_in_every_column(rng, xp):
    def f(x):
        x[...] = x.max(axis=1, keepdims=True)

    check(f, rng.normal(size=(50, 200)), xp=xp)


def test_softmax_and_layer_norm_are_one_pass_each(rng, xp, threads):
    def softmax(x):
        e = xp.exp(x - x.max(axis=-1, keepdims=True))
        return e / e.sum(axis=-1, keepdims=True)

    def layer_norm(x):
        centered = x - x.mean(axis=-1, keepdims=True)
        return centered / xp.sqrt((centered**2).mean(axis=-1, keepdims=True) + 1e-5)

    for function in (softmax, layer_norm):
        explanation = check(function, rng.normal(size=(400, 200)), xp=xp, is_rough=True)
        assert explanation.count("fused(") == 1, explanation


def test_a_chain_goes_through_calls_and_gives_several_results(rng, xp, threads):
    def difference(x):
        return xp.roll(x, 1, axis=0) - x

    def both(x):
        step = difference(x) * 2
        return step + 1, step * 1j

    explanation = check(both, rng.normal(size=(400, 200)), xp=xp)
    assert explanation.count("fused(") == 1, explanation
    assert "fused(roll, subtract, multiply, add, multiply)" in explanation


@pytest.mark.parametrize("width", [(1,), (3,), (64,), (3000,), (4, 5)])
def test_rows_are_gathered_in_the_chain(rng, xp, threads, width):
    def scores(table, ids, query):
        return (table[ids + 1] * query).sum(-1), table[ids, :] - query, table[ids].max(0)

    for shape in ((1,), (150,), (2, 70)):
        table = random_array(rng, (40, *width), pick(rng, ["float32", "float64", "uint8"]))
        ids = random_array(rng, shape, pick(rng, ["int64", "int8", "uint8"])) % 39
        query = random_array(rng, pick(rng, [width, (*shape, *width)]), "float32")
        # Whole numbers, so that the order of a sum does not matter.
        table[...], query[...] = table // 4, query // 4
        note = table.strides, ids.strides, query.strides
        compare(scores, table, ids, query, xp=xp, note=note)
        # NumPy lays a gather out in the order of its operands, and the engine only in C order.
        wanted = ["A", "C"] if xp is np else ["A"]
        aligned = (np.require(each, requirements=wanted) for each in (table, ids, query))
        explanation = check(scores, *aligned, xp=xp, note=note)
        assert "get_item, multiply" in explanation
        assert "get_item, subtract" in explanation
        ids.flat[-1] = 39
        compare(scores, table, ids, query, xp=xp)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_bytes_are_looked_up_in_the_chain(rng, xp, threads, dtype):
    def look_up(table, image):
        return table[image // 2] * 2

    image = rng.integers(0, 256, (300, 301), "uint8")
    table = random_values(rng, (512,), dtype)
    for each in (table[:256], table[::2], table[:128]):
        assert "get_item, multiply)" in check(look_up, each, image, xp=xp)
    compare(look_up, table[:127], image, xp=xp)


@pytest.mark.parametrize("share", [0, 0.002, 0.15, 0.5, 1])
def test_only_the_selected_elements_raise_flags(rng, xp, threads, share):
    def given(x, y, mask):
        x[mask] = xp.sqrt(x[mask]) / y[mask] + 1

    def computed(x, y, mask):
        x[x > 0] /= 3

    mask = rng.random((300, 301)) < share
    x = np.where(mask, 1, -1) * rng.uniform(1, 2, mask.shape)
    for y in (mask * 2.0, np.asfortranarray(mask * 2.0), mask * (x < 1.9)):
        assert "fused(get_item, sqrt, get_item, divide, add" in check(given, x, y, mask, xp=xp)
        assert "fused(greater, get_item, divide" in check(computed, x, y, mask, xp=xp)
    compare(given, x, x[1:], mask, xp=xp)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_arithmetic_in_registers_has_the_eager_bits(rng, xp, dtype):
    forms = ("{} + {}", "{} - {}", "{} * {}", "{} / {}", "-{}", "xp.sqrt(abs({}))", "{} ** 2")
    for _ in range(40):
        names, lines = ["x", "y", "1.5"], []
        for number in range(rng.integers(2, 10)):
            operands = [names[-1] if number else "x", pick(rng, names)]
            form = pick(rng, forms)
            lines.append(f"t{number} = {form.format(*operands[:: pick(rng, [1, -1, 1])])}")
            names.append(f"t{number}")
        lines.append(pick(rng, ["return {}", "x[...] = {}", "y += {}"]).format(names[-1]))
        text = "def program(x, y):\n " + "\n ".join(lines)
        x, y = rng.uniform(1, 2, (2, pick(rng, [1500, 5003, 300_001]))).astype(dtype)
        check(define(text, xp=xp)["program"], x, y, xp=xp, note=text)


def test_results_keep_the_eager_order_of_axes(xp):
    x = np.ones((4, 5, 6)).transpose(2, 0, 1)
    for function in (lambda x: x * 2 + 1, lambda x: (x * 2).astype("f4"), lambda x: (-x).sum(0)):
        check(function, x, xp=xp)


def test_no_full_size_temporary(xp, tmp_path):
    (tmp_path / "updating.py").write_text(f"""
import {xp.__name__} as xp
def update(x):
    x[x * 2 > 3] = 0
    x += xp.sqrt(x) * 2
    return ((x - 1) ** 2).sum()
""")
    code = f"""
import resource, sys
sys.path.append({str(tmp_path)!r})
from updating import update, xp
x = xp.ones(1 << 23)
fused = sw.jit(update)
fused(x[:1 << 18].copy())
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
assert fused(x) == 4 << 23
growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
print(growth < 16 << 10, 'sympy' in sys.modules)
"""
    assert output_of(code) == "True False"


@pytest.mark.filterwarnings("default")
def test_warnings_name_their_operations_and_follow_errstate(xp, threads):
    x = np.ones(300_000, "float32")
    x[[5, -5]] = 0, -1

    def risky(x):
        x += xp.log(x) + 1 / x
        return xp.maximum(x, 0) * 1e300

    def guarded(x):
        with xp.errstate(divide="ignore"):
            inverse = 1 / x + 1
        return xp.sqrt(inverse - 1)

    for function in (risky, guarded):
        assert "fused" in check(function, x, xp=xp)
        for action in ("raise", "ignore"):
            with xp.errstate(all=action):
                check(function, x, xp=xp)


def test_an_error_leaves_the_eager_effects(xp):
    def update(x, index):
        x += 1
        x *= x[index] + 1

    def mismatched(x, y):
        x += 1
        x *= y

    check(update, np.arange(5000.0), np.arange(1, 5001), xp=xp)
    check(mismatched, np.arange(5000.0), np.ones(7), xp=xp)
    with pytest.raises(IndexError, match="index 4 is out of bounds for axis 0 with size 4"):
        sw.jit(lambda x, i: x[i + 1] * 2)(xp.ones(4), xp.arange(4))


def test_written_arguments_may_overlap_or_be_returned(xp):
    @sw.jit
    def update(x, y):
        x += y * 2
        return x, y + 1, x[1:]

    a = xp.arange(5.0)
    same, after, view = update(a, a)
    assert same is a
    assert after.tolist() == [1, 4, 7, 10, 13]
    same, _, view = update(a, xp.ones(5))
    view[0] = -1
    assert same is a
    assert a.tolist() == [2, -1, 8, 11, 14]
    with pytest.raises(ValueError, match="read-only"):
        update(xp.broadcast_to(a, (5,)), xp.ones(5))
    assert "fused" in update.explain(a, a)


def test_a_warning_that_needs_no_values_comes_once_a_call(xp):
    def real_part(x):
        x = x * 2
        return x.astype("float32")

    check(real_part, np.ones(3, "complex64"), xp=xp)


def test_a_complex_product_does_not_depend_on_its_position(rng):
    for dtype in ("complex64", "complex128"):
        x, y = sw.asarray(random_values(rng, (2, 67), dtype))
        assert (x * y).tolist() == [(x[i : i + 1] * y[i]).item() for i in range(67)]


@pytest.mark.parametrize("largest", [1.0, 1e300])
def test_doubles_are_rounded_on_their_way_through_indices(largest, xp):
    def f(a, indices, values):
        a[indices] = values * xp.arange(3)

    values = np.linspace(0.1, largest, 60).reshape(20, 3)
    # An overflow is Python's to warn of.
    (check if largest == 1 else compare)(f, np.zeros((30, 3), "f4"), np.arange(20), values, xp=xp)
