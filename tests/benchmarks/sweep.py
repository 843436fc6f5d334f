#!/usr/bin/env python3
"""Look for cliffs: time many statements over sizes, dtypes and layouts, beside NumPy.

Each cell is NumPy's time over Stridewise's, so a cell under 1 is a loss.

    sweep.py [WORD ...] [--sizes N ...] [--dtypes NAME ...] [--threads N]
"""

import argparse
import math
import timeit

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
    "nonzero sparse": "sparse.nonzero()",
    "sum": "a.sum()",
    "sum down": "m.sum(axis=0)",
    "max across": "m.max(axis=1)",
    "argmax": "a.argmax()",
    "cumsum": "a.cumsum()",
    "sort": "xp.sort(a)",
}


def inputs(size, dtype):
    rng = np.random.default_rng(0)
    side = math.isqrt(size)
    return {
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


def speedup(statement, size, dtype):
    makers = inputs(size, dtype)
    names = compile(statement, "", "exec").co_names
    arrays = {name: makers[name]() for name in names if name in makers}
    timers = [
        timeit.Timer(statement, globals={"xp": xp} | {k: xp.array(a) for k, a in arrays.items()})
        for xp in (np, sw)
    ]
    number = max(1, int(5e-4 / timers[0].timeit(1)))
    rounds = [[timer.timeit(number) for timer in timers] for _ in range(5)]
    theirs, ours = map(min, zip(*rounds, strict=True))
    return theirs / ours


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the statements whose name has one of these")
    sizes = [1, 100, 3000, 20_000, 50_000, 200_000, 10**6, 10**7]
    parser.add_argument("--sizes", nargs="+", type=int, default=sizes)
    parser.add_argument("--dtypes", nargs="+", default=["uint8", "float32", "float64"])
    parser.add_argument("--threads", type=int, default=sw.get_num_threads())
    args = parser.parse_args()
    sw.set_num_threads(args.threads)
    print(" " * 26, *(f"{size:>9}" for size in args.sizes))
    for name, statement in STATEMENTS.items():
        if args.words and not any(word in name for word in args.words):
            continue
        for dtype in args.dtypes:
            cells = (f"{speedup(statement, size, dtype):9.2f}" for size in args.sizes)
            print(f"{name:17} {dtype:8}", *cells)


if __name__ == "__main__":
    main()
