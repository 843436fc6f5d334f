"""No loop touches a byte before or after an array: here that would end the process."""

import ctypes
import mmap

import numpy as np
import pytest
from oracle import assert_same, outcome, random_values

import stridewise as sw

PAGES = 64
STATEMENTS = (
    """
    a + a; a * 3; a < a[::-1]; xp.add(a, a, out=a); xp.add(a, 1, out=a, where=mask); a // 3
    xp.abs(a); a[(len(a) - 1) % 2 :: 2].copy(); a[(len(a) - 1) % 5 :: 5][::-1].copy()
    xp.sin(a); xp.where(mask, a, a); a.astype("f2"); a.astype("f8"); a.astype(bool); a.copy()
    a[::-1].copy(); a[::2].copy(); a[::-3].copy(); a[len(a) % 3 :].reshape(-1, 3)[:, ::-1].copy()
    a[len(a) % 17 :].reshape(-1, 17).T.copy(); a[len(a) % 4 :].reshape(-1, 4).sum(axis=1)
    a[len(a) % 17 :].reshape(-1, 17).max(axis=0); a[mask]; a[index]; a[::-1][index]; mask.nonzero()
    a.__setitem__(mask, 1); a.__setitem__(index, a[index]); a.fill(2); xp.add.at(a, index, 1)
    a.__setitem__(mask, a[mask][::-1].copy()); a[a >= 0]; a[::-1][::2].fill(3); a[::2] + a[::-2]
    a.__setitem__(slice((len(a) - 1) % 3, None, 3), a[(len(a) - 1) % 3 :: 3] + 1)
    a[(len(a) - 1) % 2 :: 2] * 2; a[::-1] - a; a[(len(a) - 1) % 2 :: 2] @ a[(len(a) - 1) % 2 :: 2]
    a.sum(); a.min(); a.argmax(); a.any(); a.cumsum(); xp.sort(a); a.argsort(kind="stable")
    a @ a; a[len(a) % 5 :].reshape(-1, 5) @ a[:5]; xp.repeat(a, 2); xp.packbits(mask)
    xp.searchsorted(xp.arange(9), a); xp.arange(256, dtype="u1")[::-1].copy()[mask.view("u1")]
""".strip()
    .replace("\n", ";")
    .split(";")
)


def fenced_memory():
    """Bytes with an unreadable page on either side."""
    memory = np.frombuffer(mmap.mmap(-1, (PAGES + 2) * mmap.PAGESIZE), np.uint8)
    for fence in (memory, memory[-mmap.PAGESIZE :]):
        address, size = ctypes.c_void_p(fence.ctypes.data), ctypes.c_size_t(mmap.PAGESIZE)
        assert ctypes.CDLL(None).mprotect(address, size, 0) == 0
    return memory[mmap.PAGESIZE : -mmap.PAGESIZE]


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "int64", "float64"])
@pytest.mark.parametrize("at_the_end", [False, True])
def test_loops_stay_inside(rng, dtype, at_the_end):
    memories = {name: fenced_memory() for name in ("a", "mask", "index")}

    def fenced(name, values):
        place = slice(-values.nbytes, None) if at_the_end else slice(values.nbytes)
        inside = memories[name][place].view(values.dtype)
        inside[...] = values
        return sw.asarray(inside)

    for length in (1, 5, 15, 17, 33, 63, 65, 130, 511, 1031, 4099):
        inputs = {
            "a": abs(random_values(rng, length, "int8") // 9).astype(dtype),
            "mask": rng.random(length) < 0.5,
            "index": rng.integers(-length, length, length),
        }
        for statement in map(str.strip, STATEMENTS):
            ours = {name: fenced(name, values) for name, values in inputs.items()}
            theirs = {name: values.copy() for name, values in inputs.items()}
            got = outcome(eval, statement, {"xp": sw} | ours)
            want = outcome(eval, statement, {"xp": np} | theirs)
            assert_same(got, want, rtol=2e-3 * ("sin" in statement), note=(statement, length))
            assert_same(ours["a"], theirs["a"], note=(statement, length))
