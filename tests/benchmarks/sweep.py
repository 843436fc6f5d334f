#!/usr/bin/env python3
"""Look for cliffs: time many statements over sizes, dtypes and layouts, beside NumPy.

A "lead" is NumPy's time over Stridewise's, so one under 1 is a loss. "time" is Stridewise's
nanoseconds per element, and "memory" the bytes per element that it adds at its peak.

    sweep.py [WORD ...] [--sizes N ...] [--dtypes NAME ...] [--threads N] [--show WHAT ...]
"""

import argparse
import functools
import math
import re
import timeit
from pathlib import Path

import numpy as np

import stridewise as sw

STATEMENTS = {
    "add": "a + b",
    "scalar": "a * 3",
    "in place": "xp.add(a, b, out=a)",
    "strided": "a[::2] + b[::2]",
    "reversed": "a[::-1] + b",
    "Fortran": "m.T + m.T",
    "crosswise": "m + m.T",
    "broadcast row": "m + m[0]",
    "broadcast column": "m + m[:, :1]",
    "every third": "a[::3] * 2",
    "reversed copy": "a[::-1].copy()",
    "strided write": "a[::2] = b[::2]",
    "where": "xp.where(half, a, b)",
    "compare": "a < b",
    "cast": "a.astype('float64')",
    "copy": "a.copy()",
    "fill": "a[...] = 1",
    "transposed copy": "m.T.copy()",
    "gather random": "a[scattered]",
    "gather sorted": "a[ascending]",
    "gather clustered": "a[clustered]",
    "scatter random": "a[scattered] = b",
    "scatter sorted": "a[ascending] = b",
    "mask sparse": "a[sparse]",
    "mask half": "a[half]",
    "mask dense": "a[dense]",
    "fill sparse": "a[sparse] = 1",
    "fill dense": "a[dense] = 1",
    "mask assign": "a[dense] = b[dense]",
    "gather rows": "m[scattered[: len(m)] % len(m)]",
    "gather columns": "m[:, scattered[: len(m)] % len(m)]",
    "gather Fortran": "m.T[scattered[: len(m)] % len(m)]",
    "nonzero sparse": "sparse.nonzero()",
    "sum": "a.sum()",
    "sum down": "m.sum(axis=0)",
    "max across": "m.max(axis=1)",
    "argmax": "a.argmax()",
    "cumsum": "a.cumsum()",
    "sort": "xp.sort(a)",
}


def make_inputs(size, dtype):
    """A function from a name to its NumPy array, which it makes on first use."""
    rng = np.random.default_rng(0)
    side = math.isqrt(size)
    makers = {
        "a": lambda: (rng.random(size, "float32") * 100).astype(dtype),
        "b": lambda: (rng.random(size, "float32") * 100).astype(dtype),
        "m": lambda: (rng.random((side, side), "float32") * 100).astype(dtype),
        "scattered": lambda: rng.integers(0, size, size),
        "ascending": lambda: np.arange(size),
        "clustered": lambda: (np.arange(size) // 64 * 4099 + rng.integers(0, 64, size)) % size,
        "sparse": lambda: rng.random(size, "float32") < 0.001,
        "half": lambda: rng.random(size, "float32") < 0.5,
        "dense": lambda: rng.random(size, "float32") < 0.999,
    }
    return functools.cache(lambda name: makers[name]() if name in makers else None)


def resident_bytes(field):
    return 1024 * int(re.search(rf"{field}:\s*(\d+)", Path("/proc/self/status").read_text())[1])


def peak_bytes(timer):
    """How far one run raises the process's memory, its result included. Linux only."""
    sw.empty_cache()
    Path("/proc/self/clear_refs").write_text("5")
    before = resident_bytes("VmRSS")
    timer.timeit(1)
    return resident_bytes("VmHWM") - before


def measure(statement, size, inputs, with_memory):
    names = [n for n in compile(statement, "", "exec").co_names if inputs(n) is not None]
    # Only `a` is ever written. The libraries share the rest, which halves the memory needed.
    arrays = {name: inputs(name).copy() if name == "a" else inputs(name) for name in names}
    timers = [
        timeit.Timer(statement, globals={"xp": xp} | {k: xp.asarray(a) for k, a in arrays.items()})
        for xp in (np, sw)
    ]
    once = timers[0].timeit(1)
    extra = peak_bytes(timers[1]) if with_memory else math.nan
    number = max(1, int(5e-4 / once))
    rounds = [[t.timeit(number) for t in timers] for _ in range(7 if once < 0.05 else 2)]
    theirs, ours = map(min, zip(*rounds, strict=True))
    return {"lead": theirs / ours, "time": 1e9 * ours / number / size, "memory": extra / size}


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the statements whose name has one of these")
    sizes = [1, 100, 3000, 20_000, 50_000, 200_000, 10**6, 10**7]
    parser.add_argument("--sizes", nargs="+", type=int, default=sizes)
    parser.add_argument("--dtypes", nargs="+", default=["uint8", "float32", "float64"])
    parser.add_argument("--threads", type=int, default=sw.get_num_threads())
    parser.add_argument("--show", nargs="+", choices=["lead", "time", "memory"], default=["lead"])
    args = parser.parse_args()
    sw.set_num_threads(args.threads)
    print(" " * 33, *(f"{size:>9}" for size in args.sizes))
    for dtype in args.dtypes:
        inputs = {size: make_inputs(size, dtype) for size in args.sizes}
        for name, statement in STATEMENTS.items():
            if args.words and not any(word in name for word in args.words):
                continue
            cells = [measure(statement, *each, "memory" in args.show) for each in inputs.items()]
            for shown in args.show:
                print(f"{name:17} {dtype:8} {shown:6}", *(f"{cell[shown]:9.2f}" for cell in cells))


if __name__ == "__main__":
    main()
