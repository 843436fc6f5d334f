"""Promotion, broadcasting, keywords and operators of elementwise operations."""

import itertools
import operator
import sys
import threading

import numpy as np
import pytest
from oracle import (
    BFLOAT16,
    DTYPES,
    assert_same,
    outcome,
    pick,
    random_array,
    random_shape,
    random_values,
)
from test_ufunc_values import NAMES

import stridewise as sw

NUMBERS = [True, 3, -1, 300, 2**63, 1.5, 2j]
ARITHMETIC = ["add", "sub", "mul", "truediv", "floordiv", "mod", "pow"]
OPERATORS = [*ARITHMETIC, "lshift", "rshift", "and_", "or_", "xor"]


def dtypes_of(result):
    if isinstance(result, Exception):
        return next(cls for cls in type(result).__mro__ if cls.__module__ == "builtins")
    return [each.dtype for each in (result if isinstance(result, tuple) else [result])]


@pytest.mark.parametrize("name", NAMES)
def test_result_dtypes(name):
    operands = [np.ones(1, dtype) for dtype in DTYPES] + NUMBERS
    for inputs in itertools.product(operands, repeat=getattr(np, name).nin):
        # Where NumPy makes an int64 of so large an int it overflows; the next test covers that.
        arrays = [each for each in inputs if isinstance(each, np.ndarray)]
        has_huge = any(type(each) is int and each == 2**63 for each in inputs)
        if has_huge and ("logical" in name or all(each.dtype == bool for each in arrays)):
            continue
        got, want = outcome(getattr(sw, name), *inputs), outcome(getattr(np, name), *inputs)
        assert dtypes_of(got) == dtypes_of(want), inputs


def test_a_huge_int_is_true_and_greater_than_any_bool():
    flags = sw.array([False, True])
    assert sw.logical_and(flags.astype("int8"), 2**63).tolist() == [False, True]
    assert (flags < 2**63).tolist() == [True, True]


def test_promotion_and_casting_rules():
    for a, b in itertools.product(DTYPES, repeat=2):
        assert sw.promote_types(a, b) == np.promote_types(a, b)
        for casting in ("no", "equiv", "safe", "same_kind", "unsafe"):
            assert sw.can_cast(a, b, casting) == np.can_cast(a, b, casting)
        for third in (*DTYPES, True, 1, 1.0, 1j):
            assert sw.result_type(a, b, third) == np.result_type(a, b, third), (a, b, third)


@pytest.mark.parametrize(
    ("other", "result"),
    [
        (2, BFLOAT16),
        (2.0, BFLOAT16),
        ("int8", BFLOAT16),
        ("int16", "float32"),
        ("float16", "float32"),
    ],
)
def test_bfloat16_promotes_like_float16(other, result):
    operand = sw.ones(2, other) if isinstance(other, str) else other
    assert (sw.ones(2, sw.bfloat16) * operand).dtype == result


def broadcastable(rng, shape):
    return [1 if rng.random() < 0.3 else length for length in shape][pick(rng, (0, 0, 1, 2)) :]


def test_keywords(rng):
    for _ in range(3000):
        name = pick(rng, ("add", "multiply", "less", "maximum", "negative", "logical_or", "square"))
        shape = random_shape(rng)
        dtypes = ["bool", "int8", "int32", "int64", "float32", "float64"]
        inputs = [
            random_array(rng, broadcastable(rng, shape), pick(rng, dtypes))
            for _ in range(getattr(np, name).nin)
        ]
        keywords = {
            "dtype": pick(rng, [None] * 6 + dtypes),
            "casting": pick(rng, ["same_kind"] * 3 + ["no", "safe", "unsafe"]),
        }
        ours = dict(keywords)
        if rng.random() < 0.6:
            out = random_array(rng, shape[rng.random() < 0.1 :], pick(rng, dtypes[3:]))
            keywords["out"], ours["out"] = out.copy(), sw.asarray(out)
            if rng.random() < 0.5:
                ours["where"] = keywords["where"] = random_array(
                    rng, broadcastable(rng, shape), bool
                )
        got = outcome(getattr(sw, name), *inputs, **ours)
        want = outcome(getattr(np, name), *inputs, **keywords)
        if isinstance(want, ValueError | TypeError) and isinstance(got, ValueError | TypeError):
            continue
        assert_same(got, want, note=(name, inputs, keywords))
        assert got is ours.get("out", got)


@pytest.mark.parametrize(
    "shape", [(100_003,), (301, 257), (40_000, 3), (3, 40_000), (9000, 2, 2), (33, 35, 67)]
)
def test_large_operands_in_any_layout(rng, threads, shape):
    for _ in range(12):
        dtype = pick(rng, ["uint8", "int16", "float16", "float32", "float64", "complex128"])
        a = random_array(rng, shape, dtype)
        b = random_array(rng, broadcastable(rng, shape), pick(rng, (dtype, dtype, "int8")))
        want = a + b
        assert_same(sw.asarray(a) + sw.asarray(b), want)
        assert_same(sw.asarray(a).copy(), a)
        out, where = random_array(rng, shape, want.dtype), random_array(rng, shape, bool)
        want = np.add(b, a, out=out.copy(), where=where)
        assert_same(sw.add(b, a, out=sw.asarray(out), where=where), want)


def test_results_keep_the_order_of_their_inputs(rng):
    for _ in range(500):
        shape = random_shape(rng, lengths=(2, 3, 4))
        a, b = (
            random_array(rng, shape, "int32"),
            random_array(rng, shape[rng.integers(2) :], "int32"),
        )
        order = pick(rng, "KKKCFA")
        assert sw.add(a, b, order=order).strides == np.add(a, b, order=order).strides
        assert sw.asarray(a).copy(order).strides == a.copy(order).strides


@pytest.mark.parametrize("name", [*OPERATORS, "lt", "le", "eq", "ne", "gt", "ge", "divmod"])
def test_binary_and_reflected_operators(rng, name):
    function = getattr(operator, name, divmod)
    for dtype in ("uint8", "int64", "float64"):
        source = abs(random_values(rng, 3, dtype)) // 10 + 1
        for other in (2, 2.0, [1, 2, 3], source[::-1]):
            ours = sw.asarray(other) if isinstance(other, np.ndarray) else other
            a = sw.asarray(source)
            assert_same(outcome(function, a, ours), outcome(function, source, other), rtol=1e-15)
            assert_same(outcome(function, ours, a), outcome(function, other, source), rtol=1e-15)


@pytest.mark.parametrize("name", OPERATORS)
def test_in_place_operators(name):
    function = getattr(operator, "i" + name.rstrip("_"))
    for dtype, other in itertools.product(("int16", "float32"), (2, 2.0, np.array([1, 2]))):
        a, source = sw.array([5, 6], dtype), np.array([5, 6], dtype)
        got = outcome(function, a, other)
        assert_same(got, outcome(function, source, other))
        assert isinstance(got, Exception) or got is a


@pytest.mark.parametrize("function", [operator.neg, operator.pos, operator.invert, abs])
@pytest.mark.parametrize("dtype", ["bool", "int8", "float32"])
def test_unary_operators(rng, function, dtype):
    source = random_values(rng, 5, dtype)
    assert_same(outcome(function, sw.asarray(source)), outcome(function, source))


def test_operands_that_are_no_numbers():
    a = sw.arange(2)
    assert (a == "text").tolist() == (a == None).tolist() == [False, False]  # noqa: E711
    assert (a != object()).tolist() == [True, True]
    for function in (operator.add, operator.lt):
        with pytest.raises(TypeError):
            function(a, "text")

    class GoesFirst:
        __array_ufunc__ = None

        def __radd__(self, other):
            return "mine"

    assert a + GoesFirst() == "mine"


def test_two_results_take_two_outs():
    quotient, remainder = sw.zeros(2, int), sw.zeros(2, int)
    results = sw.divmod([7, 9], 4, out=(quotient, remainder), where=[True, False])
    assert results[0] is quotient
    assert (quotient.tolist(), remainder.tolist()) == ([1, 0], [3, 0])


def test_elements_that_where_leaves_out_raise_no_warning():
    b = sw.arange(1000) % 2
    assert sw.divide(1, b, where=b != 0).tolist() == b.tolist()


def test_warnings_point_at_the_caller_and_follow_errstate(threads):
    a = sw.ones(300_000)
    a[-1] = 0
    with pytest.warns(RuntimeWarning, match="divide by zero encountered in divide") as caught:
        1 / a
    assert [each.filename for each in caught] == [__file__]
    with sw.errstate(divide="raise"), pytest.raises(FloatingPointError):
        1 / a
    assert sw.errstate(all="ignore")(lambda: 1 / a)()[-1] == sw.inf
    assert (a + 1)[-1] == 1  # No flag is left behind.


def test_errstate_is_per_thread():
    seen = []
    with sw.errstate(over="raise"):
        thread = threading.Thread(target=lambda: seen.append(sw.geterr()["over"]))
        thread.start()
        thread.join()
    # Free-threaded Python starts a thread in a copy of its parent's context, for NumPy too.
    assert seen == ["raise" if getattr(sys.flags, "thread_inherit_context", False) else "warn"]


def test_clip_and_round(rng):
    for dtype in DTYPES[1:12]:
        a = random_array(rng, (5, 3), dtype)
        for low, high in ((2, 20), (None, 3), (1.5, None), (None, None), (-999, 999), (a[0], 9)):
            assert_same(outcome(sw.clip, a, low, high), outcome(np.clip, a, low, high))
        for decimals in (0, 1, -1):
            assert_same(outcome(sw.round, a, decimals), outcome(np.round, a, decimals), note=dtype)


@pytest.mark.parametrize("decimals", [22, 25, 40, -30, 300, -300])
def test_round_scales_by_numpys_inexact_powers_of_ten(rng, decimals):
    a = rng.normal(0, 1000, 50) * 10.0**-decimals
    assert_same(sw.round(a, decimals), np.round(a, decimals))


@pytest.mark.parametrize("dtype", ["uint8", "float16", "int32", "complex128"])
def test_vectors_of_any_step_beside_scalars(rng, dtype):
    for length in (1, 2, 255, 257, 4096, 4097, 9000):
        for statement in (
            "a * b",
            "3 - a",
            "a == b[0]",
            "a + b[:1].reshape(())",
            "xp.add(a, 3, out=b)",
        ):
            a, b = (random_array(rng, (length,), dtype) for _ in "ab")
            want = eval(statement, {"xp": np, "a": a, "b": b.copy()})
            got = eval(statement, {"xp": sw, "a": sw.asarray(a), "b": sw.asarray(b)})
            assert_same(got, want, rtol=1e-15 * (dtype == "complex128"), note=(statement, length))
