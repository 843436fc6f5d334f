"""Seeded inputs for the tests of sorting and of what is built on it, and NumPy as their oracle."""

import numpy as np
from oracle import BFLOAT16, assert_same, outcome

import stridewise as sw

PATTERNS = [
    "bits",
    "few",
    "common",
    "special",
    "close",
    "ascending",
    "descending",
    "pipe",
    "doubling",
]


def draw(rng, dtype, shape, pattern):
    """Return an array whose values follow one of PATTERNS."""
    dtype, n = np.dtype(dtype), int(np.prod(shape))
    if dtype.kind == "c":
        parts = [draw(rng, f"f{dtype.itemsize // 2}", n, p) for p in (pattern, "special")]
        return np.stack(parts, axis=-1).view(dtype).reshape(shape)
    if dtype.kind == "b":
        return (draw(rng, "u1", shape, pattern) > 100).reshape(shape)
    unsigned = np.dtype(f"u{dtype.itemsize}")
    values = np.frombuffer(rng.bytes(n * dtype.itemsize), dtype).copy()
    if pattern == "few":
        values = values[rng.integers(0, min(n, 5) or 1, n)]
    elif pattern == "common":
        values = np.where(rng.random(n) < 0.98, values[:1], values)
    elif pattern == "special":
        if dtype.kind in "iu":
            limits = np.iinfo(dtype)
            choices = [limits.min, limits.min + 1, 0, 1, limits.max - 1, limits.max]
        else:
            choices = [0.0, -0.0, np.nan, -np.nan, np.inf, -np.inf, 1, -1]
        values = rng.choice(np.array(choices, dtype), n)
    elif pattern == "close":  # Far-apart clusters, whose members differ in their last bits only.
        centers = values[rng.integers(0, n // 20 + 1, n) % max(n, 1)].view(unsigned)
        values = (centers ^ rng.integers(0, 16, n).astype(unsigned)).view(dtype)
    elif pattern == "doubling":
        values = (1 << rng.integers(0, 8 * dtype.itemsize, n).astype(unsigned)).view(dtype)
    elif pattern != "bits":
        values = values[stable_order(values, descending=pattern == "descending")]
        if pattern == "pipe":
            values = np.concatenate([values[::2], values[1::2][::-1]])
    return values.reshape(shape)


def comparable(a):
    """Widen bfloat16, which NumPy sorts without regard for NaN."""
    with np.errstate(invalid="ignore"):
        return a.astype("f4") if a.dtype == BFLOAT16 else a


def stable_order(a, axis=-1, descending=False):
    a = comparable(a)
    if descending:
        a = -a if a.dtype.kind in "fc" else ~a
    return np.argsort(a, axis, stable=True)


def assert_same_bits(actual, expected):
    actual = np.asarray(actual)
    assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape)
    assert actual.tobytes() == expected.tobytes()


def assert_like_numpy(name, *arguments, rtol=0, **keywords):
    """Call a function of both libraries, and compare the results or the exceptions' classes."""

    def ours(value):
        return sw.asarray(value) if isinstance(value, np.ndarray) else value

    got = outcome(
        getattr(sw, name), *map(ours, arguments), **{k: ours(v) for k, v in keywords.items()}
    )
    want = outcome(getattr(np, name), *arguments, **keywords)
    assert_same(got, want, rtol, note=name)
