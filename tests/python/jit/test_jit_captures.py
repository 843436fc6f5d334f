"""A function under `jit` follows all that it reads from outside, and changes it on every call."""

import functools
import itertools
import math
import random
from types import ModuleType, SimpleNamespace
from typing import NamedTuple

import numpy as np
import pytest
from jitted import assert_engine_runs, assert_same_facts, compiled, define, observe

import stridewise as sw


class Layer:
    shift = 1

    def __init__(self, xp):
        self.weights, self.ticks = xp.ones(3), itertools.count()

    def forward(self, x):
        return self.scaled(x) + self.shift

    def scaled(self, x):
        return x * self.weights

    def nested(self, x):
        return sum(x * self.weights * n for n in (1, 2)) + (lambda: self.scaled(x))()

    def train(self, x):
        self.weights[...] -= x * 0.5

    def __call__(self, x):
        return self.forward(x)

    @property
    def tick(self):
        return next(self.ticks)


class Pair(NamedTuple):
    first: object
    second: object


def world(xp):
    """Fresh global variables."""
    return {
        "__name__": "program",
        "jit": sw.jit,
        "xp": xp,
        "np": np,
        "math": math,
        "partial": functools.partial,
        "Pair": Pair,
        "w": xp.ones(3),
        "rate": 2.0,
        "step": 0,
        "log": [],
        "state": {"w": xp.ones(3), "rate": 2.0, "step": 0},
        "config": SimpleNamespace(rate=2.0, inner=SimpleNamespace(w=xp.ones(3))),
        "module": type("Settings", (ModuleType,), {"rate": 2.0})("settings"),
        "Config": type("Config", (), {"rate": 2.0}),
        "layer": Layer(xp),
        "host": np.ones(3),
        "dice": random.Random(0),
        "act": xp.tanh,
        "acts": [xp.tanh],
    }


HELPER = "def g(x): return x * (w * rate)\n"
# A definition of `f`, and a change between its calls.
CASES = [
    ("f = lambda x: x * state['w'] + state['rate']", "state['w'] += 1; state['rate'] += 1"),
    (
        "f = lambda x: x * config.inner.w.T + config.rate",
        "config.inner.w[0] += 1; config.rate += 1",
    ),
    ("f = lambda x: x * 2 + config.rate", "config = type(config)(rate=config.rate + 1)"),
    ("f = lambda x: x * 2 + module.rate", "module.rate += 1"),
    ("f = lambda x: x * 2 + Config.rate", "Config.rate += 1"),
    (HELPER + "f = lambda x: g(x) + 1", "w += 1; rate += 1"),
    (HELPER + "f = lambda x: g(x) + 1", "g = lambda x: x * 7"),
    (HELPER + "h = jit(g)\nf = lambda x: h(x) + 1", "w += 1"),
    ("f = lambda x: act(x) * 2", "act = xp.exp"),
    ("f = lambda x: abs(x) * 2", "abs = xp.exp"),
    ("class Fault(Exception): code = 2\nf = lambda x: x * Fault.code + 1", "Fault.code += 1"),
    ("part = slice(np.int8(1), xp.int64(3))\nf = lambda x: x[part] * 2 + 1", "part = slice(2)"),
    ("f = lambda x, w=w, *, act=act: act(x) * w", "w += 1"),
    ("f = partial(lambda w, x, b: x * w + b, w, b=state['w'])", "w += 1; state['w'] *= 3"),
    ("f = layer.forward", "layer.weights += 1; layer.shift += 1"),
    ("f = layer.nested", "layer.weights += 1"),
    (
        "def outer(w): return lambda x: sum((lambda: w * x)() for w in (1, 2)) + w\nf = outer(w)",
        "w += 1",
    ),
    (
        "from typing import Any\ndef f(x):\n def g(y: Any): return y * w\n return g(x) + 1",
        "w += 1",
    ),
    ("f = lambda x: x * state[format('w')] + all(n for n in (1, 2))", "state['w'] += 1"),
    ("f = lambda x, flag=True: x * w + (flag is True)", "w += 1"),
    ("f = lambda x: layer.forward(x) * 2", "layer.weights = layer.weights * 3"),
    ("f = lambda x: (layer.train(x), layer.weights * 1)[1]", ""),
    ("def f(x, n=2): return f(x * w, n - 1) if n else x", "w += 1"),
    ("f = lambda x: sum([x * w for w in (state['w'], config.inner.w)])", "state['w'] += 1"),
    ("f = lambda x: Pair(x * math.sqrt(rate) + np.pi, np.exp(x))", "rate += 1"),
    ("def f(x):\n w[...] += x * 2\n return w * 1", ""),
    ("host = np.float32(2)\nf = lambda x: x * host + 1", "host = host + 1"),
    ("f = lambda x: x * (host * 2)", "host += 1"),
    ("f = lambda x: x * dice.random()", ""),
    ("part = slice(xp.array(1))\nf = lambda x: x[part] * 2", "part.stop[...] += 1"),
    ("f = lambda x: x * layer.tick", ""),
    ("f = lambda x: layer(x) * 2", "layer.weights += 1"),
    ("f = layer", "layer.weights += 1"),
    ("f = lambda x: acts[0](x) * 2", "acts[0] = xp.exp"),
    ("f = lambda x, kinds=(Config,): x * kinds[0].rate", "Config.rate += 1"),
    ("f = lambda x: x * globals()['rate']", "rate += 1"),
    ("f = lambda x: x * (xp.geterr()['over'] == 'warn')", ""),
    ("def f(x):\n global step\n step += 1\n return x * step", ""),
    ("def g(): return step\ndef f(x):\n global step\n step += 1\n return x * g()", ""),
    ("def f(x):\n global w\n w = w + x\n return w", ""),
    ("def f(x):\n state['step'] += 1\n return x * state['step']", ""),
    ("def f(x):\n state['w'] = state['w'] + x\n return state['w']", ""),
    ("def f(x):\n config.rate += 1\n return x * config.rate", ""),
    ("def f(x):\n log.append(1)\n return x * len(log)", ""),
    ("def g(): return len(log)\ndef f(x):\n log.append(1)\n return x * g()", ""),
    ("def f(x):\n log.append(x * 2)\n return x", "assert log[-1].tolist() == [0, 2, 4]"),
    ("def f(x):\n import time\n return x * (time.time() > 0)", ""),
    ("f = lambda x: x * 2 if x.ndim else missing", ""),
]


@pytest.mark.usefixtures("thresholds")
@pytest.mark.parametrize(("definition", "change"), CASES)
def test_calls_equal_the_plain_ones_as_the_world_changes(definition, change, xp):
    ours, theirs, code = world(xp), world(xp), compiled(definition + "\n")
    for scope in (ours, theirs):
        exec(code, scope)
    jitted = sw.jit(ours["f"])

    def call(function, scope):
        def state():
            return [scope[name] for name in ("w", "step", "log", "state")]

        is_rough = "act" in definition or "exp" in definition + change
        return observe(function, [xp.arange(3.0)], state, is_rough=is_rough)

    for _ in range(3):
        assert_same_facts(call(jitted, ours), call(theirs["f"], theirs))
        for scope in (ours, theirs):
            exec(compiled(change + "\n"), scope)
    assert jitted.cache_size() > 0


def test_logs_and_counters_count_the_calls(xp):
    text = "def note():\n global step\n step += 1\n state['step'] += 1\n log.append(1)"
    scope, enclosed = define(text, step=0, state={"step": 0}, log=[]), 0
    note = scope["note"]

    @sw.jit
    def counted(x):
        nonlocal enclosed
        enclosed += 1
        note()
        return x * 2 + 1

    for shape in (2, 3, (2, 2), (3, 3)):
        assert (counted(xp.ones(shape)) == 3).all()
    assert (enclosed, scope["step"], scope["state"], scope["log"]) == (4, 4, {"step": 4}, [1] * 4)
    assert_engine_runs(counted, xp.ones(2))


def test_captured_variables_stay_live(xp):
    weights, offset = xp.ones(3), 1

    @sw.jit
    def affine(x):
        return x * weights + offset

    assert affine(xp.ones(3)).tolist() == [2, 2, 2]
    weights[0], offset = 5, 2
    assert affine(xp.ones(3)).tolist() == [7, 3, 3]
    offset = xp.zeros(3)
    assert affine(xp.ones(3)).tolist() == [5, 1, 1]
    offset += 1
    assert affine(xp.ones(3)).tolist() == [6, 2, 2]
    assert_engine_runs(affine, xp.ones(3))


def test_a_file_is_read_at_each_call(tmp_path, xp):
    path = str(tmp_path / "weights.npy")

    @sw.jit
    def scaled(x):
        weights = xp.load(path)
        return x * weights

    for value in (2, 3):
        xp.save(path, xp.full(1, value))
        assert scaled(xp.ones(1)).tolist() == [value]
    assert_engine_runs(scaled, xp.ones(1))


def test_random_numbers_are_drawn_at_each_call_and_in_order(xp):
    def noisy(x, generator):
        for _ in range(3):
            x = x * generator.random() + generator.random(3)
        return x

    jitted, ours, theirs = sw.jit(noisy), xp.random.default_rng(1), xp.random.default_rng(1)
    for _ in range(2):
        assert jitted(xp.ones(3), ours).tolist() == noisy(xp.ones(3), theirs).tolist()
    assert_engine_runs(jitted, xp.ones(3), ours)
