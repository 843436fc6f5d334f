"""A function under `jit` means what Python means."""

import gc
import math
import operator
import sys
import weakref

import numpy as np
import pytest
from jitted import assert_engine_runs, check, compare, define

import stridewise as sw

pytestmark = pytest.mark.usefixtures("thresholds")


def test_writes_between_reads_of_elements(xp):
    def f(x, y):
        x += y
        x[0], x[1] = x[1], x[0]
        x *= 2

    check(f, np.arange(4.0), np.ones(4), xp=xp)


def test_a_written_view_comes_back_as_a_view(xp):
    def f(x):
        inner = x[1:]
        inner += 1
        return inner

    check(f, np.zeros(4), xp=xp)


def test_where_skips_elements(xp):
    def f(a, b):
        zeros, is_safe = xp.zeros_like(a), b != 0
        return xp.divide(a, b, out=zeros, where=is_safe)

    with xp.errstate(all="raise"):
        check(f, np.ones(4), np.arange(4.0), xp=xp)


def test_an_error_keeps_earlier_writes(xp):
    def f(x, y, i):
        x[0] = 7
        y[0], y[1] = y[1], y[0]
        return x[i]

    check(f, np.zeros(2), np.arange(2.0), np.array([9]), xp=xp)


def test_python_sees_real_sizes_and_identities(xp):
    def f(x):
        same, view = x, x[:]
        return [x.shape], x * operator.is_(x, same), view is x

    check(f, np.ones(4), xp=xp)


def test_a_dropped_closure_frees_its_arrays_at_once(xp):
    def step(x):
        weights = x * 2
        jitted = sw.jit(lambda y: y * weights + 1)
        jitted(x)
        assert jitted.cache_size() == 1
        return weakref.ref(weights)

    gc.disable()
    try:
        assert step(xp.ones(10))() is None
    finally:
        gc.enable()


def test_calls_leave_no_references_to_their_arguments(xp):
    @sw.jit
    def f(x, i):
        y = x[1:] * 2
        print(end="")
        return y[i]

    x = xp.ones(1000)
    before = sys.getrefcount(x)
    f(x, 0)
    with pytest.raises(IndexError):
        f(x, 5000)
    gc.collect()
    assert sys.getrefcount(x) == before
    assert_engine_runs(f, x, 0)


def test_masked_updates_stay_a_loop(xp):
    def f(x, steps):
        for i in range(steps):
            mask = x > i
            x[mask] = x[mask] * 0.5

    short, long = (check(f, np.arange(100.0), steps, xp=xp) for steps in (50, 500))
    assert "loop in the engine" in short
    assert short == long


@pytest.mark.parametrize("size", [5, 5000, 500_000])
def test_results_own_their_memory_and_can_be_resized(size, xp):
    jitted = sw.jit(lambda x: x * 2 + 1)
    result = jitted(xp.ones(size))
    assert type(result) is xp.ndarray
    assert result.flags.owndata
    assert result.base is None
    result.resize(size + 2, refcheck=False)
    assert result[-3:].tolist() == [3, 0, 0]
    assert_engine_runs(jitted, xp.ones(size))


def test_each_call_makes_its_own_arrays(xp):
    zeros = sw.jit(lambda: xp.zeros(2))
    zeros()[0] = 1
    assert zeros().tolist() == [0, 0]
    assert_engine_runs(zeros)


def test_branches_follow_sizes_and_values(xp):
    def by_size(x, rate):
        if len(x) > 2:
            return (x * 2 + 1) / len(x)
        return x * (1 / rate)

    jitted = sw.jit(by_size)
    for size, rate in ((3, 1.0), (4, 1.0), (2, 4.0), (2, 0.0)):
        check(by_size, np.arange(size), rate, xp=xp, jitted=jitted)
    for sign in (1, -1):
        assert "Python" not in check(lambda x: x + 1 if x.sum() > 0 else x, np.full(2, sign), xp=xp)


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
    assert_engine_runs(layer, parameters, sw.ones(3), sw.float32)

    sw.jit(lambda state: state.update(w=state["w"] * 2 + 1))(parameters)
    assert parameters["w"].tolist() == [1, 3, 5]


@pytest.mark.parametrize(
    "step", ["n * 3 + 1", "n + n", "-n - n", "n << 1", "n - 2**62", "abs(-n) * 2", "n // -1 * 2"]
)
def test_pythons_integers_never_wrap(step):
    text = f"def f(n):\n for _ in range(200):\n  n = {step}\n return n, n % 1000, n / 7, n > 1e30"
    for start in (1, -1, 2**63 - 1, -(2**63), 10**30):
        compare(define(text)["f"], start)
    assert "loop in the engine" in check(define(text)["f"], 1)


def test_a_range_may_pass_64_bits():
    def f(start):
        last = 0
        for i in range(start, start + 4):
            last = i - 1
        return last, math.floor(1e30), int(-1e19), round(2.0**63)

    for start in (0, 2**63 - 2, -(2**63) - 2):
        check(f, start)


def test_recursion(xp):
    def total(x):
        return x[0] if len(x) == 1 else total(x[: len(x) // 2]) + total(x[len(x) // 2 :])

    def endless(n):
        return endless(n + 1) + 1

    assert "Python" not in check(total, np.arange(37.0), xp=xp)
    with pytest.raises(RecursionError):
        sw.jit(endless)(0)


def test_a_jitted_function_may_call_itself():
    @sw.jit
    def fibonacci(n):
        return n if n < 2 else fibonacci(n - 1) + fibonacci(n - 2)

    assert fibonacci(20) == 6765
    assert "Python" not in assert_engine_runs(fibonacci, 5)


def test_a_rebound_function_of_numpys_is_called(monkeypatch):
    def f(x):
        return np.exp(x) + 1

    jitted = sw.jit(f)
    assert "Python" not in check(f, np.zeros(1000), jitted=jitted, xp=np)
    for other in (np.negative, lambda x: x + 5):
        monkeypatch.setattr(np, "exp", other)
        check(f, np.ones(1000), jitted=jitted, xp=np)
        check(f, np.ones(1000), xp=np)


def test_a_function_may_be_rebound_in_the_middle_of_a_loop(xp):
    text = """
def f(x):
    global step
    step = xp.negative
    for i in range(4):
        x = step(x) + 1
        if i == 1:
            globals()["step"] = xp.square
    return x
"""
    check(define(text, xp=xp)["f"], np.arange(4.0), xp=xp)


def test_subclasses_keep_their_own_behaviour(xp):
    class Backward(xp.ndarray):
        def __add__(self, other):
            return self - other

    class Odd(float):
        def __mul__(self, other):
            return 7

    def f(x, r):
        return x + 1, x[1:] * 2, x.sum(), r * 2

    compare(f, xp.arange(4.0).view(Backward), Odd(2))
    assert "Python" in sw.jit(f).explain(xp.arange(4.0).view(Backward), Odd(2))
    assert "Python" not in check(f, np.arange(4.0), 2.0, xp=xp)


@pytest.mark.filterwarnings("ignore::PendingDeprecationWarning")
def test_numpys_other_arrays_are_left_to_it():
    def f(x):
        return repr((x + x)[1:]), repr(x[0])

    for x in (
        np.ma.masked_less([1.0, 2, 3], 2),
        np.matrix([[1, 2], [3, 4]]),
        np.array(["a", "b"]),
        np.array([1, 10**30], object),
        np.arange(3, dtype=">i4"),
        np.arange(3).astype("m8[s]"),
        np.arange(3, dtype=np.longdouble),
        np.arange(3, dtype=np.longlong),
    ):
        assert sw.jit(f)(x) == f(x)


class Base:
    def __init__(self, xp):
        self.weights, self.__steps = xp.ones(3), 0

    def apply(self, x):
        self.__steps += 1
        return x * self.weights


class Model(Base):
    __rate = 0.5

    @sw.jit
    def train(self, x, steps=2):
        for _ in range(steps):
            __change = x * self.__rate
            self.weights -= __change
        self.__last = __change

    @sw.jit
    def apply(self, x):
        x = x * 1
        return super().apply(x) + 1

    @classmethod
    @sw.jit
    def scaled(cls, x):
        return x * cls.__rate

    @staticmethod
    @sw.jit
    def doubled(x):
        return x * 2


def test_methods_read_and_write_attributes_and_private_names(xp):
    model, x = Model(xp), xp.arange(3.0)
    weights = model.weights
    model.train(x, steps=4)
    assert model.weights is weights
    assert (weights.tolist(), model._Model__last.tolist()) == ([1, -1, -3], [0, 0.5, 1])
    assert (Model.scaled(x).tolist(), model.doubled(x).tolist()) == ([0, 0.5, 1], [0, 2, 4])
    assert "Python" not in assert_engine_runs(Model.train, model, x)


def test_super_finds_the_class_and_the_instance(xp):
    model, x = Model(xp), xp.arange(3.0)
    assert (model.apply(x).tolist(), model._Base__steps) == ([1, 2, 3], 1)
    assert_engine_runs(Model.apply, model, x)


def test_properties_slots_and_hooks_are_obeyed():
    class Logged:
        __slots__ = ("log", "plain")

        def __setattr__(self, name, value):
            object.__setattr__(self, name, value + 1 if name == "plain" else value)

        def __getattr__(self, name):
            return len(name)

        @property
        def counted(self):
            self.log.append(self.plain)
            return len(self.log)

    def f():
        it = Logged()
        it.log, it.plain = [], 0
        for i in range(4):
            it.plain += it.counted * i + it.missing
        return it.log, it.plain

    check(f)


def test_wrong_arguments_raise_as_python_does():
    def f(x, /, y=2, *rest, z, **more):
        return x + y + z, rest, more

    jitted = sw.jit(f)
    assert jitted(1, 2, 3, z=4, x=5) == f(1, 2, 3, z=4, x=5)
    with pytest.raises(TypeError, match="missing 1 required keyword-only argument: 'z'"):
        jitted(1)
    with pytest.raises(TypeError, match="multiple values for argument 'y'"):
        jitted(1, 2, y=3, z=4)
    assert_engine_runs(sw.jit(lambda x, *, z=2: x + z), 1)
