#!/usr/bin/env python3
"""Time the calls that NumPy's users make most, at a tiny, a middling and a large size.

Each cell is NumPy's time over Stridewise's, so a cell under 1 is a loss.

    calls.py [WORD ...] [--sizes N ...] [--threads N] [--under RATIO]
"""

import argparse
import functools
import math
import re
import statistics
import time
import timeit

import numpy as np
from workloads import BLAS_SPIN_SECONDS

import stridewise as sw

# `a` and `b` are vectors of `n` floats, and `m` is a matrix of as many, `side` by `side`.
# `ints` are positions in `a`, `ordered` is `a` sorted, and `items` and `rows` are lists.
TABLE = """
xp.array(items); xp.array(rows); xp.array(items, dtype=xp.float32); xp.array(a); xp.array(1.5)
xp.array([a, b]); xp.asarray(a); xp.asarray(a, dtype=float); xp.asarray(items)
xp.asarray(a, dtype="float32"); xp.asanyarray(a); xp.ascontiguousarray(m); xp.copy(a)
xp.zeros(n); xp.zeros((side, side)); xp.zeros(n, dtype=int); xp.ones(n); xp.empty(n)
xp.ones((side, side), xp.float32); xp.full(n, 1.5); xp.zeros_like(a); xp.ones_like(a)
xp.empty_like(a); xp.full_like(a, 2); xp.arange(n); xp.arange(0, 1, 1 / n); xp.linspace(0, 1, n)
xp.logspace(0, 1, n); xp.eye(side); xp.identity(side); xp.diag(m); xp.diag(row); xp.tril(m)
xp.triu(m); xp.meshgrid(row, row); xp.indices((side, side)); xp.float32(1.5); xp.int64(3)

m.shape; m.ndim; m.size; m.dtype; m.nbytes; m.T; a.real; m.flags.c_contiguous; len(a); xp.shape(m)
xp.ndim(m); xp.size(m); xp.isscalar(x); xp.result_type(a, ints); xp.issubdtype(a.dtype, xp.floating)
a.item(0); x.item(); float(x); int(x); bool(x); round(x, 2); hash(x); a.tolist(); a.tobytes()
for _ in a: pass; for _ in m.flat: pass
list(a); list(m); 0.5 in a; a.flat[0]; a.copy(); a.astype(xp.float32); a.astype(int)
a.astype(float, copy=False); a.view(xp.int64); b.fill(1); xp.copyto(b, a)

a.reshape(side, side); a.reshape(-1, 1); xp.reshape(m, -1); m.ravel(); xp.ravel(m); m.flatten()
m.transpose(); m.transpose(1, 0); xp.transpose(m); m.swapaxes(0, 1); xp.moveaxis(m, 0, -1)
column.squeeze(); xp.squeeze(column); xp.expand_dims(a, 0); xp.atleast_1d(a); xp.atleast_2d(a)
xp.broadcast_to(row, (side, side)); xp.broadcast_arrays(m, row); m.diagonal(); xp.flip(a)
xp.fliplr(m); xp.rot90(m); xp.roll(a, 1); xp.roll(m, 1, axis=1)

xp.concatenate([a, b]); xp.concatenate([m, m], axis=1); xp.stack([a, b]); xp.stack([a, b], axis=1)
xp.vstack([a, b]); xp.hstack([a, b]); xp.column_stack([a, b]); xp.dstack([m, m]); xp.append(a, 1.0)
xp.insert(a, 1, 0.5); xp.delete(a, 1); xp.split(a, 2); xp.array_split(a, 3); xp.repeat(a, 2)
m.repeat(2, axis=0); xp.tile(a, 2); xp.tile(m, (2, 2)); xp.pad(a, 1); xp.pad(m, 1, "edge")

a.sum(); xp.sum(a); m.sum(axis=0); xp.sum(m, axis=1); m.sum(axis=-1, keepdims=True); mask.sum()
a.mean(); xp.mean(a); m.mean(axis=0); a.std(); xp.std(m, axis=0); a.var(); a.min(); a.max()
xp.max(a); m.max(axis=1); xp.min(m, axis=0); xp.prod(signs); xp.ptp(a); mask.any(); mask.all()
xp.any(mask); xp.all(m, axis=1); a.argmax(); xp.argmax(a); m.argmax(axis=1); xp.argmin(a)
a.cumsum(); xp.cumsum(m, axis=0); xp.cumprod(signs); xp.count_nonzero(mask); xp.add.reduce(a)
xp.maximum.accumulate(a); xp.average(a, weights=b); xp.median(a); xp.median(m, axis=0)
xp.percentile(a, 90); xp.quantile(a, [0.25, 0.75]); xp.nansum(a); xp.nanmean(a); xp.nanmax(a)
xp.nanstd(a); xp.cov(a, ordered); xp.corrcoef(a, ordered); xp.histogram(a); xp.bincount(ints)

xp.sort(a); xp.sort(m, axis=0); a.copy().sort(); xp.argsort(a); a.argsort(); xp.lexsort((a, ints))
xp.partition(a, 2); xp.argpartition(a, 2); xp.searchsorted(ordered, 0.5); ordered.searchsorted(a)
xp.digitize(a, edges); xp.interp(a, edges, edges); xp.unique(ints); xp.isin(ints, [1, 2, 3])
xp.unique(ints, return_counts=True); xp.unique(ints, return_inverse=True)
xp.intersect1d(ints, ints); xp.union1d(ints, ints); xp.setdiff1d(ints, [1, 2])

xp.where(mask, a, b); xp.where(mask, a, 0); xp.where(mask); xp.nonzero(mask); mask.nonzero()
xp.flatnonzero(mask); xp.argwhere(mask); xp.take(a, ints); a.take(ints); m.take([0, 1], axis=1)
xp.take_along_axis(a, ints, 0); xp.put(b, ints, 1); xp.compress(mask, a); xp.select([mask], [a])
xp.add.at(b, ints, 1); xp.unravel_index(3, m.shape); xp.ix_([0, 1], [0, 1])
xp.fill_diagonal(m, 1); xp.triu_indices(side)

xp.clip(a, 0.2, 0.8); a.clip(0.2, 0.8); xp.clip(ints, 0, 5); xp.round(a); xp.round(a, 2)
a.round(2); xp.abs(a); xp.sqrt(a); xp.maximum(a, 0); xp.isnan(a); xp.logical_and(mask, mask)
xp.nan_to_num(a); xp.isclose(a, b); xp.allclose(a, b); xp.array_equal(a, b); xp.diff(a)
xp.gradient(a); xp.gradient(m); xp.trapezoid(a); xp.convolve(a, edges); xp.polyval([1, 2, 3], a)
xp.dot(a, b); a @ b; m @ row; xp.outer(row, row); xp.trace(m); xp.linalg.norm(a)

xp.random.rand(); xp.random.rand(n); xp.random.randn(n); xp.random.random(n); xp.random.randint(9)
xp.random.randint(0, 9, n); xp.random.uniform(-1, 1); xp.random.normal(0, 2, n)
xp.random.choice(a); xp.random.permutation(n); xp.random.shuffle(b); xp.random.default_rng(0)
rng.random(); rng.random(n); rng.normal(); rng.normal(size=n); rng.standard_normal(n)
rng.uniform(-1, 1, n); rng.integers(9); rng.integers(0, 9, n); rng.choice(a, side)
rng.choice(n, side, replace=False); rng.permutation(a)
"""
CALLS = [call for line in TABLE.splitlines() if line for call in line.split("; ")]
USES_BLAS = re.compile(r"@|dot|norm\(|cov|corrcoef")
#: A call that takes NumPy longer is bound by its elements, and not by its fixed cost.
LONG_SECONDS = 2e-5


@functools.cache
def inputs(size):
    """What the calls may name, for a size that is rounded to an even square."""
    side = max(2, math.isqrt(size) // 2 * 2)
    n = side * side
    rng = np.random.default_rng(0)
    a, m = rng.random(n), rng.random((side, side))
    return {
        "n": n,
        "side": side,
        "a": a,
        "b": rng.random(n),
        "m": m,
        "row": m[0],
        "column": a[:, None],
        "ordered": np.sort(a),
        "edges": np.linspace(0, 1, 5),
        "signs": np.sign(a - 0.5),
        "mask": a < 0.5,
        "ints": rng.integers(0, n, n),
        "items": a.tolist(),
        "rows": m.tolist(),
    }


def timer(call, size, xp):
    names = {"xp": xp, "rng": xp.random.default_rng(0), "x": xp.float64(0.75)}
    for name in inputs(size).keys() & compile(call, "", "exec").co_names:
        value = inputs(size)[name]
        names[name] = xp.array(value) if isinstance(value, np.ndarray) else value
    return timeit.Timer(call, globals=names)


def best_times(call, size):
    """The seconds that NumPy and Stridewise take."""
    timers = [timer(call, size, xp) for xp in (np, sw)]
    number = max(1, int(2e-4 / min(timers[0].repeat(2, 1))))
    if USES_BLAS.search(call) and number < 10:
        theirs = min(timers[0].repeat(7, number))
        time.sleep(BLAS_SPIN_SECONDS)
        return theirs / number, min(timers[1].repeat(7, number)) / number
    rounds = [[each.timeit(number) / number for each in timers] for _ in range(7)]
    return tuple(map(min, zip(*rounds, strict=True)))


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("words", nargs="*", help="run the calls that contain one of these")
    parser.add_argument("--sizes", nargs="+", type=int, default=[16, 1024, 250_000])
    parser.add_argument("--threads", type=int, default=sw.get_num_threads())
    parser.add_argument("--under", type=float, default=math.inf, help="print only rows under this")
    args = parser.parse_args()
    sw.set_num_threads(args.threads)
    print(" " * 40, *(f"{size:>8}" for size in args.sizes), f"  microseconds at {args.sizes[0]}")
    rows, long_calls = [], []
    for call in CALLS:
        if args.words and not any(word in call for word in args.words):
            continue
        times = [best_times(call, size) for size in args.sizes]
        rows.append([theirs / ours for theirs, ours in times])
        if times[-1][0] > LONG_SECONDS:
            long_calls.append(rows[-1][-1])
        if min(rows[-1]) < args.under:
            cells = (f"{ratio:8.2f}" for ratio in rows[-1])
            print(f"{call:40}", *cells, f"{times[0][0] * 1e6:8.2f} /{times[0][1] * 1e6:7.2f}")
    summaries = {
        f"geometric mean of {len(rows)} calls": statistics.geometric_mean,
        "worst": min,
        "calls under 1": lambda column: sum(ratio < 1 for ratio in column),
        "calls under 0.8": lambda column: sum(ratio < 0.8 for ratio in column),
    }
    for name, summarize in summaries.items():
        print(f"{name:40}", *(f"{summarize(column):8.3g}" for column in zip(*rows, strict=True)))
    if long_calls:
        mean = statistics.geometric_mean(long_calls)
        print(f"{len(long_calls)} calls take NumPy long at {args.sizes[-1]}: {mean:.3g}")


if __name__ == "__main__":
    main()
