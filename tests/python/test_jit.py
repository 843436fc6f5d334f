"""`jit` gives the results, warnings, errors and effects of the function that it wraps."""

import numpy as np
import pytest
from child import output_of
from jitted import check, observe
from oracle import DTYPES, pick, random_array, random_values

import stridewise as sw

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


def random_program(rng):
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


def test_random_programs_equal_eager(rng, threads):
    fused = 0
    for _ in range(150):
        text, scope = random_program(rng), {"sw": sw}
        exec(text, scope)
        shape = pick(rng, SHAPES)
        shapes = shape, pick(rng, [shape, shape, shape[-1:], (1,) * len(shape)]), shape
        dtype = pick(rng, ["float32", "float64", "int32", None])
        arrays = [random_array(rng, each, dtype or pick(rng, DTYPES)) for each in shapes]
        table = random_array(rng, (11,), "float32")
        index = rng.integers(-11, 11, shape, pick(rng, ["int8", "int16", "int64"]))
        note = f"{text}\n{[(a.shape, a.strides, a.dtype) for a in arrays]}"
        fused += "fused" in check(scope["program"], *arrays, table, index, 1.5, note=note)
    assert fused > 80


@pytest.mark.parametrize("shape", [(70001,), (300, 301), (30000, 3), (3, 30000), (20, 33, 129)])
def test_a_closing_reduction_has_the_eager_bits(rng, threads, shape):
    for axis in (None, *range(len(shape)), (0, -1)[: len(shape)]):
        for name in ("sum", "mean", "min", "all"):
            dtype = pick(rng, ["float16", "float32", "float64", "int8", "complex64"])
            x, y = random_array(rng, shape, dtype), random_array(rng, shape[-1:], dtype)

            def reduced(x, y, name=name, axis=axis):
                return getattr(x * y - x, name)(axis=axis)

            plan = check(reduced, x, y, note=(name, axis, dtype, x.strides))
            assert plan.startswith("fused(multiply, subtract, "), plan


def relu_of_lookup(table, rows, columns):
    found = table[rows, columns + 1] * 2
    found[found < 0] = 0
    return found.sum()


def heat_step(m):
    m[1:-1, 1:-1] = 0.25 * (m[2:, 1:-1] + m[:-2, 1:-1] + m[1:-1, 2:] + m[1:-1, :-2])


def test_what_is_fused(rng):
    m = random_values(rng, (200, 300), "float64")
    rows, columns = rng.integers(0, 200, (2, 9000))
    plan = check(relu_of_lookup, m, rows, columns)
    assert plan == "fused(add, get_item, multiply, less, set_item, reduce)"
    assert check(heat_step, m).endswith("fused(add, add, add, multiply, set_item)")
    plan = check(lambda x: sw.sort(x * 2 + 1) / 2 - 1, m)
    assert plan == "fused(multiply, add)\nsort\nfused(divide, subtract)"


@pytest.mark.parametrize("width", [(1,), (3,), (64,), (3000,), (4, 5)])
def test_rows_are_gathered_in_the_chain(rng, threads, width):
    def scores(table, ids, query):
        return (table[ids + 1] * query).sum(-1), table[ids, :] - query, table[ids].max(0)

    for shape in ((1,), (150,), (2, 70)):
        table = random_array(rng, (40, *width), pick(rng, ["float32", "float64", "uint8"]))
        ids = random_array(rng, shape, pick(rng, ["int64", "int8", "uint8"])) % 39
        query = random_array(rng, pick(rng, [width, (*shape, *width)]), "float32")
        plan = check(scores, table, ids, query, note=(table.strides, ids.strides, query.strides))
        assert plan.startswith("fused(add, get_item, multiply, reduce)\nfused(get_item, subtract)")
        ids.flat[-1] = 39
        check(scores, table, ids, query)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_bytes_are_looked_up_in_the_chain(rng, threads, dtype):
    image = rng.integers(0, 256, (300, 301), "uint8")
    table = random_values(rng, (512,), dtype)
    for each in (table[:256], table[::2], table[:128], table[:127]):
        plan = check(lambda table, image: table[image // 2] * 2, each, image)
        assert plan == "fused(floor_divide, get_item, multiply)"


@pytest.mark.parametrize("share", [0, 0.002, 0.15, 0.5, 1])
def test_only_the_selected_elements_raise_flags(rng, threads, share):
    def given(x, y, mask):
        x[mask] = sw.log(x[mask]) / y[mask] + 1

    def computed(x, y, mask):
        x[x > 0] /= 3

    mask = rng.random((300, 301)) < share
    x = np.where(mask, 1, -1) * rng.uniform(1, 2, mask.shape)
    for y in (mask * 2.0, np.asfortranarray(mask * 2.0), mask * (x < 1.9)):
        assert check(given, x, y, mask).startswith("fused(get_item, log, get_item, divide, add")
        assert check(computed, x, y, mask).startswith("fused(greater, get_item, divide")
    check(given, x, x[1:], mask)


@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_arithmetic_in_registers_has_the_eager_bits(rng, dtype):
    forms = ("{} + {}", "{} - {}", "{} * {}", "{} / {}", "-{}", "sw.sqrt(abs({}))", "{} ** 2")
    for _ in range(40):
        names, lines = ["x", "y", "1.5"], []
        for number in range(rng.integers(2, 10)):
            operands = [names[-1] if number else "x", pick(rng, names)]
            form = pick(rng, forms)
            lines.append(f"t{number} = {form.format(*operands[:: pick(rng, [1, -1, 1])])}")
            names.append(f"t{number}")
        lines.append(pick(rng, ["return {}", "x[...] = {}", "y += {}"]).format(names[-1]))
        text, scope = "def program(x, y):\n " + "\n ".join(lines), {"sw": sw}
        exec(text, scope)
        x, y = rng.uniform(1, 2, (2, pick(rng, [1500, 5003, 300_001]))).astype(dtype)
        check(scope["program"], x, y, note=text)


def test_results_keep_the_eager_order_of_axes():
    x = sw.ones((4, 5, 6)).transpose(2, 0, 1)
    for function in (lambda x: x * 2 + 1, lambda x: (x * 2).astype("f4"), lambda x: (-x).sum(0)):
        assert sw.jit(function)(x).strides == function(x).strides


def test_no_full_size_temporary():
    code = """
import resource, sys
x = sw.ones(1 << 23)
def update(x):
    x[x * 2 > 3] = 0
    x += sw.sqrt(x) * 2
    return ((x - 1) ** 2).sum()
fused = sw.jit(update)
fused(x[:1 << 18].copy())
before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
assert fused(x) == 4 << 23
growth = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before
print(growth < 16 << 10, 'sympy' in sys.modules)
"""
    assert output_of(code) == "True False"


def test_warnings_name_their_operations_and_follow_errstate(threads):
    x = np.ones(300_000, "float32")
    x[[5, -5]] = 0, -1

    def risky(x):
        x += sw.log(x) + 1 / x
        return sw.maximum(x, 0) * 1e300

    def guarded(x):
        with sw.errstate(divide="ignore"):
            inverse = 1 / x + 1
        return sw.sqrt(inverse - 1)

    for function in (risky, guarded):
        jitted = sw.jit(function)
        assert "fused" in check(function, x, jitted=jitted)
        for action in ("raise", "ignore"):
            with sw.errstate(all=action):
                check(function, x, jitted=jitted)
    with pytest.warns(RuntimeWarning, match="invalid value encountered in sqrt") as caught:
        sw.jit(guarded)(sw.asarray(x))
    assert caught[0].filename == __file__


def test_an_error_leaves_the_eager_effects():
    def update(x, index):
        x += 1
        x *= x[index] + 1

    def mismatched(x, y):
        x += 1
        x *= y

    check(update, np.arange(5000.0), np.arange(1, 5001))
    check(mismatched, np.arange(5000.0), np.ones(7))
    with pytest.raises(IndexError, match="index 4 is out of bounds for axis 0 with size 4"):
        sw.jit(lambda x, i: x[i + 1] * 2)(sw.ones(4), sw.arange(4))


def test_written_arguments_may_overlap_or_be_returned():
    @sw.jit
    def update(x, y):
        x += y * 2
        return x, y + 1, x[1:]

    a = sw.arange(5.0)
    same, after, view = update(a, a)
    assert same is a
    assert after.tolist() == [1, 4, 7, 10, 13]
    same, _, view = update(a, sw.ones(5))
    view[0] = -1
    assert same is a
    assert a.tolist() == [2, -1, 8, 11, 14]
    with pytest.raises(ValueError, match="read-only"):
        update(sw.broadcast_to(a, (5,)), sw.ones(5))


def test_plans_are_kept_by_dtype_and_rank_and_are_bounded():
    traces = []

    @sw.jit
    def scaled(x, factor=2.0):
        traces.append(x.dtype)
        return x * factor + 1

    for n in range(5):
        assert scaled(sw.ones(n), n / 2).tolist() == [n / 2 + 1] * n
    assert len(traces) == 1
    assert scaled(sw.ones(2, "float32"), 3.0).dtype == "float32"
    assert scaled(sw.ones((1, 1)), factor=3.0).tolist() == [[4]]
    assert len(traces) == scaled.cache_size() == 3
    for n in range(70):
        assert scaled(sw.ones(2, int), n).tolist() == [n + 1] * 2
    assert scaled.cache_size() == 64
    scaled.cache_clear()
    assert scaled.cache_size() == 0


def test_functions_that_need_sizes_or_values():
    def by_size(x, rate):
        return (x * 2 + 1) / len(x) if len(x) > 2 else x * (1 / rate)

    jitted = sw.jit(by_size)
    for size, rate in ((3, 1.0), (4, 1.0), (2, 4.0), (2, 0.0)):
        check(by_size, np.arange(size), rate, jitted=jitted)
    assert jitted.explain(sw.ones(3), 1.0) == "fused(multiply, add, divide)"
    assert check(lambda x: x + 1 if x.sum() > 0 else x, np.ones(2)).startswith("not traced")
    noisy = sw.jit(lambda x: x + sw.random.default_rng().random(3))
    assert noisy(sw.ones(3)).tolist() != noisy(sw.ones(3)).tolist()


def test_containers_control_flow_and_nesting():
    @sw.jit
    def layer(parameters, x, dtype):
        y = (x * parameters["w"] + parameters["b"]).astype(dtype)
        return {"y": sw.cond(y.sum() > 0, lambda: y * 2, lambda: -y) + 1, "n": x.shape[0]}

    parameters = {"w": sw.arange(3.0), "b": 1.0}
    result = layer(parameters, sw.ones(3), sw.float32)
    assert (result["y"].tolist(), result["y"].dtype, result["n"]) == ([3, 5, 7], "float32", 3)
    outer = sw.jit(lambda x: layer({"w": 2, "b": 1}, x, "float64")["y"] * 2)
    assert outer(sw.ones(2)).tolist() == [14, 14]
    assert outer.explain(sw.ones(2)).startswith("fused")

    sw.jit(lambda state: state.update(w=state["w"] * 2 + 1))(parameters)
    assert parameters["w"].tolist() == [1, 3, 5]


def test_captured_variables_stay_live():
    weights, offset = sw.ones(3), 1

    @sw.jit
    def affine(x):
        return x * weights + offset

    assert affine(sw.ones(3)).tolist() == [2, 2, 2]
    weights[0], offset = 5, 2
    assert affine(sw.ones(3)).tolist() == [7, 3, 3]
    offset = sw.zeros(3)
    assert affine(sw.ones(3)).tolist() == [5, 1, 1]
    offset += 1
    assert affine(sw.ones(3)).tolist() == [6, 2, 2]
    assert affine.explain(sw.ones(3)) == "fused(multiply, add)"


def test_a_warning_that_needs_no_values_comes_once_a_call():
    jitted = sw.jit(lambda x: (x * 2).astype("float32"))
    for _ in range(2):
        assert len(observe(jitted, [sw.ones(3, "complex64")])[1]) == 1


def test_a_complex_product_does_not_depend_on_its_position(rng):
    for dtype in ("complex64", "complex128"):
        x, y = sw.asarray(random_values(rng, (2, 67), dtype))
        assert (x * y).tolist() == [(x[i : i + 1] * y[i]).item() for i in range(67)]


def test_each_call_gets_its_own_constants():
    zeros = sw.jit(lambda x: sw.zeros(2))
    zeros(sw.ones(1))[0] = 1
    assert zeros(sw.ones(1)).tolist() == [0, 0]
