"""Matrix products equal NumPy's on every loop, layout and dtype."""

import numpy as np
import pytest
from oracle import (
    BFLOAT16,
    DTYPES,
    assert_same,
    outcome,
    pick,
    random_array,
    random_layout,
    random_shape,
)

import stridewise as sw


def whole_numbers(rng, shape, dtype):
    """Values whose products add up exactly in any order, so that results must be equal."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.2)
    if dtype.kind in "iu":
        return rng.integers(np.iinfo(dtype).min, np.iinfo(dtype).max, shape, dtype)
    parts = rng.integers(-3, 4, (2, *shape))
    return np.asarray(parts[0] + 1j * parts[1] if dtype.kind == "c" else parts[0]).astype(dtype)


def factor(rng, shape, dtype):
    values = whole_numbers(rng, shape, dtype)
    if values.ndim > 1 and rng.random() < 0.3:
        return values.mT.copy().mT
    return values if rng.random() < 0.5 else random_layout(rng, values)


def check_product(a, b):
    note = f"{a.dtype}{a.shape}{a.strides} @ {b.dtype}{b.shape}{b.strides}"
    assert_same(outcome(sw.matmul, a, b), outcome(np.matmul, a, b), note=note)


@pytest.mark.parametrize("dtype", DTYPES)
def test_sizes_around_the_edges_of_tiles(rng, dtype):
    lengths = (0, 1, 1, 1, 2, 3, 4, 5, 7, 8, 9, 13, 16, 17, 31, 33, 48, 49, 65, 97, 130)
    for _ in range(120):
        rows, depth, columns = (pick(rng, lengths) for _ in range(3))
        check_product(factor(rng, (rows, depth), dtype), factor(rng, (depth, columns), dtype))


@pytest.mark.parametrize(
    "dtype", ["float32", "float64", "complex64", "complex128", "int32", "int64"]
)
@pytest.mark.parametrize(
    ("rows", "depth", "columns"),
    [
        (70, 800, 410),
        (2100, 90, 100),
        (1, 300, 2500),
        (2500, 300, 1),
        (3, 21001, 2),
        (1, 70001, 1),
        (15, 17000, 14),
        (9000, 3, 3),
        (5, 5000, 300),
        (45, 1024, 210),
        (150, 700, 13),
        (70, 5000, 70),
        (1, 703, 301),
        (2, 703, 301),
        (30, 1003, 33),
    ],
)
def test_sizes_beyond_one_block(rng, dtype, rows, depth, columns):
    a, b = whole_numbers(rng, (rows, depth), dtype), whole_numbers(rng, (depth, columns), dtype)
    want = a @ b
    for left, right in ("CC", "CF", "FC"):
        assert_same(sw.asarray(a.copy(left)) @ sw.asarray(b.copy(right)), want, note=left + right)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int64", "complex128"])
@pytest.mark.parametrize("shape", [(97, 130), (450, 400), (70, 6000), (3, 100, 99), (50, 200)])
def test_a_matrix_times_its_own_transpose(rng, dtype, shape, threads):
    values = whole_numbers(rng, shape, dtype)
    want = values @ values.mT
    for a in sw.asarray(values), sw.asarray(values.mT.copy()).mT:
        assert_same(a @ a.mT, want)
        assert_same(a @ a[..., :-1, :].mT, want[..., :-1])


def test_factors_that_only_start_at_the_same_element(rng):
    values = whole_numbers(rng, (4, 200, 200), "f8")
    for product in (
        lambda a: a[0] @ a[0],
        lambda a: a[:2] @ a[::2].mT,
        lambda a: a[0, :100] @ a[0, ::2].T,
    ):
        assert_same(product(sw.asarray(values)), product(values))


def test_a_factor_may_change_between_products(rng):
    a, b = whole_numbers(rng, (40, 200), "f8"), whole_numbers(rng, (200, 100), "f8")
    for _ in range(2):
        b += 1
        assert_same(sw.asarray(a) @ sw.asarray(b), a @ b)


def test_stacks_broadcast_and_dtypes_promote(rng):
    for _ in range(1500):
        stack = random_shape(rng, 3, (0, 1, 2, 3, 17, 17))
        rows, depth, columns = rng.integers(1, 6, 3)
        operands = []
        for core in (rows, depth), (depth, columns):
            own = [pick(rng, (length, length, 1)) for length in stack[pick(rng, (0, 0, 1)) :]]
            shape = (depth,) if rng.random() < 0.1 else (*own, *core)
            x = factor(rng, shape, pick(rng, DTYPES))
            if x.dtype.kind in "iu":
                x %= 5
            is_repeated = x.ndim > 1 and rng.random() < 0.2
            operands.append(np.broadcast_to(x, (*stack, *core)) if is_repeated else x)
        check_product(*operands)


def test_bfloat16_is_rounded_once(rng):
    a, b = whole_numbers(rng, (9, 700), BFLOAT16), whole_numbers(rng, (700, 5), BFLOAT16)
    assert_same(sw.matmul(a, b), (a.astype("f8") @ b.astype("f8")).astype(BFLOAT16))


@pytest.mark.parametrize(
    ("left", "right"),
    [
        ((300, 500), (500, 700)),
        ((37, 900), (900, 700)),
        ((500, 700), (700, 11)),
        ((900_000,), (900_000,)),
        ((700, 900), (900,)),
        ((900,), (900, 1500)),
        ((2, 901), (901, 300)),
        ((32, 1001), (1001, 40)),
        ((20, 40_000), (40_000, 20)),
        ((9000, 4, 4), (9000, 4, 4)),
        ((3, 99, 99), (3, 99, 99)),
    ],
)
def test_thread_count_changes_no_bit(rng, left, right, threads):
    a, b = (sw.asarray(rng.standard_normal(shape, "f4")) for shape in (left, right))
    got = a @ b
    sw.set_num_threads(threads % 3 + 1)
    assert got.tobytes() == (a @ b).tobytes()


@pytest.mark.parametrize(("rows", "columns", "step"), [(1, 1, 1), (1, 1, 2), (1, 3, 1), (2, 1, 1)])
def test_long_float32_sums_are_accurate(rng, rows, columns, step):
    a = rng.random((rows, 2_000_000), "f4")[:, ::step]
    b = rng.random((2_000_000, columns), "f4")[::step]
    np.testing.assert_allclose(sw.matmul(a, b), a.astype("f8") @ b.astype("f8"), rtol=3e-7)


@pytest.mark.parametrize("size", [1, 3, 20, 101])
def test_only_real_floating_point_errors_warn(size):
    ones = sw.ones((size, size))
    assert (sw.full((size, size), sw.inf) @ ones == sw.inf).all()
    with pytest.warns(RuntimeWarning, match="invalid value encountered in matmul"):
        assert sw.isnan(sw.full((size, size), sw.inf) @ (ones - 1)).all()
    with pytest.warns(RuntimeWarning, match="overflow encountered in matmul"):
        (ones * 1e200) @ (ones * 1e200)


@pytest.mark.parametrize("name", ["matmul", "matvec", "vecmat", "vecdot"])
def test_shapes_and_keywords(rng, name):
    ours, theirs = getattr(sw, name), getattr(np, name)
    for _ in range(500):
        a, b = (
            random_array(
                rng, random_shape(rng, 3, (1, 2, 2, 2)), pick(rng, ("?", "i2", "f8", "c16"))
            )
            for _ in "ab"
        )
        choices = [{}, {}, {"dtype": "c16"}, {"dtype": "i8"}, {"casting": "no"}, {"order": "F"}]
        if name == "vecdot":
            choices += [{"axis": 0}, {"axis": -1, "keepdims": True}, {"axis": 0, "keepdims": True}]
        keywords = pick(rng, choices)
        # NumPy 2.4's vecmat computes wrong values in Fortran order.
        want = outcome(theirs, a, b, **{**keywords, "order": "K"})
        note = f"{a.dtype}{a.shape} {b.dtype}{b.shape} {keywords}"
        got = outcome(ours, a, b, **keywords)
        if isinstance(want, Exception):
            assert isinstance(got, TypeError | ValueError), note
        else:
            assert_same(got, want, 1e-12, note=note)


def test_axes(rng):
    a, b = whole_numbers(rng, (2, 3, 4), "f8"), whole_numbers(rng, (5, 4, 3), "f8")
    axes = [(0, 1), (2, 0), (2, 0)]
    assert_same(sw.matmul(a, b, axes=axes), np.matmul(a, b, axes=axes))
    with pytest.raises(ValueError, match="lengths"):
        sw.matmul(a, b, axes=axes[:2])


@pytest.mark.parametrize("name", ["matmul", "matvec", "vecmat", "vecdot"])
def test_axes_of_any_length_with_keepdims_and_out(rng, name):
    entries = [0, 1, -1, (0,), (1,), (), (0, 1), (-1, 0), (1, 2)]
    for _ in range(3000):
        a, b = (whole_numbers(rng, (2,) * rng.integers(1, 4), "f8") for _ in "ab")
        count = pick(rng, (2, 3)) if name == "vecdot" else 3
        keywords = {"axes": [pick(rng, entries) for _ in range(count)]}
        if name == "vecdot":
            keywords["keepdims"] = rng.random() < 0.7
        got, want = (outcome(getattr(xp, name), a, b, **keywords) for xp in (sw, np))
        note = f"{a.shape} {b.shape} {keywords}"
        if isinstance(want, Exception):
            assert isinstance(got, ValueError), note
            continue
        assert_same(got, want, note=note)
        out = sw.empty(want.shape)
        assert getattr(sw, name)(a, b, out=out, **keywords).tolist() == want.tolist(), note


def test_out_may_be_an_operand_and_must_fit(rng):
    values = whole_numbers(rng, (30, 30), "f8")
    a = sw.array(values)
    assert sw.matmul(a, a, out=a) is a
    assert_same(a, values @ values)
    assert sw.matmul(a, a, out=sw.empty((2, 30, 30))).shape == (2, 30, 30)
    with pytest.raises(ValueError, match=r"\(30, 30\)"):
        sw.matmul(a, a[:, :1], out=sw.empty((30, 30)))
    with pytest.raises(TypeError):
        sw.matmul(a, a, out=sw.empty((30, 30), int))


@pytest.mark.runs_loops
@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
@pytest.mark.parametrize("shape", [(19, 40), (70, 200), (1000, 133), (5000, 70), (20000, 33)])
def test_the_dots_of_columns_have_the_bits_of_dense_ones(rng, dtype, shape):
    a, b = (sw.array(rng.normal(0, 9, shape).astype(dtype)).T for _ in range(2))
    dense = a.copy()[:, None] @ b.copy()[..., None]
    assert (a[:, None] @ b[..., None]).tobytes() == dense.tobytes()


@pytest.mark.runs_loops
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_stacks_of_every_small_size(rng, dtype):
    for rows, depth, columns in np.ndindex(9, 3, 17):
        a = rng.integers(-9, 9, (21, rows + 1, 4 * depth + 1)).astype(dtype)
        b = rng.integers(-9, 9, (21, 4 * depth + 1, columns + 1)).astype(dtype)
        np.testing.assert_array_equal(sw.array(a) @ sw.array(b), a @ b)


@pytest.mark.runs_loops
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_tall_matrices_times_small_ones(rng, dtype):
    for rows, columns in np.ndindex(50, 17):
        a = rng.integers(-9, 9, (rows + 1, 3)).astype(dtype)
        b = rng.integers(-9, 9, (3, columns + 1)).astype(dtype)
        np.testing.assert_array_equal(sw.array(a) @ sw.array(b), a @ b)
        np.testing.assert_array_equal(sw.array(a)[::-1] @ sw.array(b), a[::-1] @ b)


def test_errors_give_the_shapes():
    with pytest.raises(ValueError, match=r"\(2, 3\) and \(4, 5\) are not aligned"):
        sw.ones((2, 3)) @ sw.ones((4, 5))
    with pytest.raises(ValueError, match=r"broadcast.*\(2, 1, 1\) \(3, 1, 1\)"):
        sw.ones((2, 1, 1)) @ sw.ones((3, 1, 1))
    with pytest.raises(ValueError, match="at least 1 dimension"):
        sw.ones(3) @ 2


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32", "int64"])
def test_a_dot_product_has_the_same_bits_at_any_step(rng, dtype):
    for length in (*range(1, 70), 4097, 20_001):
        a, b = (rng.normal(0, 99, 3 * length).astype(dtype) for _ in "ab")
        for x, y in (a[::3], b[::-3]), (a[:length], b[1::3]), (a[::-1][:length], b[:length]):
            got = sw.asarray(x) @ sw.asarray(y)
            assert got == sw.array(x) @ sw.array(y) == (sw.array([x]) @ sw.array(y))[0]
            exact = x.astype("f8") @ y.astype("f8")
            assert abs(got - exact) <= 1e-6 * (abs(x.astype("f8")) @ abs(y))


@pytest.mark.parametrize("dtype", ["float32", "float64", "complex64", "int64"])
def test_stacks_of_small_matrices_with_transposed_factors(rng, dtype):
    for side in range(2, 18):
        a, b = (whole_numbers(rng, (19, side, side + 1), dtype) for _ in "ab")
        check_product(a, b.mT)
        check_product(a.mT, b)
        check_product(a, np.broadcast_to(b[0].T, b.mT.shape))
