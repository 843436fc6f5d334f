#!/usr/bin/env python3
"""Race exported models against NumPy on one thread, and time tracing and export.

Each model is checked against NumPy at three sizes, and timed at the largest. The runs take turns
in one process, and a row's time is its best. "graph" is `graph(...)` against eager Stridewise.

    export.py [NAME ...]
"""

import functools
import math
import os
import sys
import time

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"

import numpy as np
import onnxruntime
from pipelines import PIPELINES

import stridewise as sw

ROUNDS = 7


def normal(*shapes):
    return lambda rng, size: (rng.standard_normal(shapes[size], "float32"),)


#: Single operations, in the form of `PIPELINES`. They stay out of the mean.
OPERATIONS = {
    "pad": (
        lambda xp, x: xp.pad(x, ((0, 0), (8, 8), (8, 8))),
        [((3, "h", "w"), "float32")],
        normal((3, 1, 1), (3, 9, 7), (3, 720, 1280)),
    ),
    "frames": (
        lambda xp, x: xp.lib.stride_tricks.sliding_window_view(x, 400)[::160].copy(),
        [("n", "float32")],
        normal(400, 999, 480_000),
    ),
    "largest_50": (
        lambda xp, x: xp.sort(xp.argpartition(x, -50)[:, -50:]),
        [(("b", "v"), "float32")],
        normal((1, 50), (2, 99), (3, 50257)),
    ),
    "power_spectrum": (
        lambda xp, x: abs(xp.fft.rfft(x)) ** 2,
        [(("n", 400), "float32")],
        normal((1, 400), (9, 400), (3000, 400)),
    ),
}
#: Functions of a vector that make a given number of steps.
GROWING = {
    "filter taps": lambda n: lambda x: sum(x[i : x.size - n + i] * (i + 1) for i in range(n)),
    "joined slices": lambda n: lambda x: sw.concatenate([x[i : i + 2] for i in range(n)]),
}


def best_times(*runs):
    best = [math.inf] * len(runs)
    for _ in range(ROUNDS):
        for i, run in enumerate(runs):
            start = time.perf_counter()
            run()
            best[i] = min(best[i], time.perf_counter() - start)
    return best


def session_of(model):
    options = onnxruntime.SessionOptions()
    options.intra_op_num_threads = 1
    return onnxruntime.InferenceSession(model.SerializeToString(), options)


def race(name, function, specs, make_inputs):
    eager = functools.partial(function, sw)
    graph = sw.trace(eager, *(sw.meta(*spec) for spec in specs))
    sessions = [session_of(graph.to_onnx(exact=exact)) for exact in (True, False)]
    for size in range(3):
        arrays = make_inputs(np.random.default_rng(0), size)
        feed, want = dict(zip(graph.input_names, arrays, strict=True)), function(np, *arrays)
        for session in sessions:
            wanted = want if isinstance(want, tuple) else [want]
            for pair in zip(session.run(None, feed), wanted, strict=True):
                np.testing.assert_allclose(*pair, rtol=1e-3, atol=1e-3, err_msg=name)
    ours = list(map(sw.array, arrays))
    plain, exact, inexact, direct, compiled = best_times(
        lambda: function(np, *arrays),
        *(functools.partial(session.run, None, feed) for session in sessions),
        lambda: eager(*ours),
        lambda: graph(*ours),
    )
    ratios = plain / exact, plain / inexact, direct / compiled
    print(f"{name:22}{plain * 1e3:9.2f}", *(f"{ratio:11.2f}" for ratio in ratios), flush=True)
    return ratios


def main(names):
    print(f"{'':22}{'NumPy, ms':>9}", *(f"{n:>11}" for n in ("exact", "exact=False", "graph")))
    rows = [race(name, *row) for name, row in PIPELINES.items() if name in (names or PIPELINES)]
    means = (math.prod(column) ** (1 / len(column)) for column in zip(*rows, strict=True))
    print(f"{'geometric mean':31}", *(f"{mean:11.2f}" for mean in means))
    for name, row in OPERATIONS.items():
        if name in (names or OPERATIONS):
            race(name, *row)
    for name, make in GROWING.items() if not names else ():
        for steps in 20, 80, 320:
            start = time.perf_counter()
            graph = sw.trace(make(steps), sw.meta("n"))
            middle = time.perf_counter()
            graph.to_onnx()
            seconds = middle - start, time.perf_counter() - middle
            print("{} {}: trace {:.3f} s, export {:.3f} s".format(steps, name, *seconds))


if __name__ == "__main__":
    main(sys.argv[1:])
