"""Code that a trace sees otherwise than an eager call does, which `jit` must still get right."""

import numpy as np
import pytest
from jitted import check

import stridewise as sw

# The body of a function of a matrix `x`, indices `i` and a float `r`.
BODIES = [
    # Types and identities
    "return x * 2 if isinstance(r, float) else x",
    "return x * 2 if isinstance(x.shape[0], int) else x",
    "return x * 2 if isinstance(x.sum(), sw.float32) else x",
    "return x * 2 if type(x) is sw.ndarray else x",
    "return x * 2 if hasattr(r, 'shape') else x",
    "return x * 2 if sw.isscalar(r) else x",
    "return x * 2 if sw.asarray(x, order='C') is x else x",
    "return x * 2 if (x.size > 9) is True else x",
    "return x * 2 if (x.size <= 9) is False else x",
    "same = x.shape[0] == x.shape[1]; return x * 2 if same is True else x",
    "return x * 2 if (x.shape[0] != 3) is True else x",
    "return repr(r), format(x.size), repr(x.size > 9)",
    "return x * {3: 2}.get(x.shape[0], 5)",
    "return str(x.shape), f'{r}'",
    "return x * 2, x.dtype",
    "return x * 2, range(3)",
    "return x * 2, x.dtype.type(2), 2, 0.5, True",
    "try: return x * float(x.sum())\n except TypeError: return x",
    # Python's numbers
    "return sw.asarray(r) * x",
    "return sw.array(r) * x, sw.array([r, r]), sw.full(2, r)",
    "return sw.float64(r) * x, sw.float32(r) * 2, sw.add(r, r) * x",
    "return sw.negative(r) * x, sw.abs(r)",
    "return (r > 1) * 2.0 * x, r > 1",
    "return x * round(r), x * r**0.3",
    "return x * round(r, 1), round(r * 0.15, 2)",
    "return x * r.real, x + r.imag, x * r.conjugate(), x * (r * 1j).conjugate().imag",
    "return x * (r // 1), x * (r % 1)",
    "return sw.where(x > 1, r, 0), sw.clip(x, 0, r), sw.maximum(i, r)",
    "return x * (1 / x.shape[0])",
    "return x * (x.size // x.shape[0])",
    "return x * (x.size % (x.shape[0] - 3))",
    "return (1 << x.size + 60) > 0, 2**x.size",
    "return (x.shape[0] > 1) + (x.shape[1] > 1)",
    "return x * (x.shape[0] * 0.5 > 1) * 1.5",
    "return sw.asarray(x.shape[0]) * i, sw.result_type(x, r) == x.dtype",
    "return x.shape, x.size, x.nbytes, x[1:, ::-2].shape, x[5:2].size",
    # Strides
    "return x.flags.c_contiguous, x.strides, x[1:].base is None",
    "return sw.zeros_like(x), x.copy('K'), x.copy('A'), x.copy(), sw.ones_like(x, shape=(2, 3))",
    "t = x * 2; t += x.copy(); return t",
    "t = x.copy(); t += x; return t",
    "t = x.copy('F'); sw.exp(x, out=t); return t",
    "t = x * 2; t[1:] += 1; t.T[0] = 5; t[t > 3] = 0; return t",
    "return sw.add(x, x, order='F'), sw.pad(x, 1)",
    "t = sw.ascontiguousarray(x); t += 1; return t",
    "t = x * 2; flat = t.reshape(-1); t += 1; return flat",
    "t = x * 2; flat = t.ravel(); flat += 1; return t",
    "return x.ravel('K'), x.flatten('A'), x[:, 1:].reshape(-1)",
    "return sw.may_share_memory(x, x.reshape(-1))",
    "x.shape = (-1,); return x",
    # Results that nothing uses, and checks of lengths and values
    "x[i + 100]; return x",
    "x[4]; x + i; return x",
    "1 / (x - x); return x",
    "return x[3:].mean(), x[:1].var(ddof=x.shape[1])",
    "return x[x > 100].mean()",
    "x += 1; return x[3:].mean()",
    "return sw.average(x, axis=1, weights=x[0] * 0)",
    "return sw.ravel_multi_index((i, i + 5), (4, 4))",
    "return sw.nanmax(x * sw.nan)",
    "return sw.split(x, 2)",
    "return sw.cross(x, x)",
    "return sw.array_equal(x, x.T), x.squeeze()",
    "return sw.tensordot(x, x[:1], ([0], [0]))",
    "return sw.linalg.eigvals(x[:2, :2])",
    "return sw.unique(x * sw.nan)",
    "t = x[x > 1]; t.ravel()[:1] = 7; return t, t.size ** 0.3",
    "return x.view('u1'), sw.lib.stride_tricks.sliding_window_view(i, 2)",
    "x += x[None]",
    "t = x.astype(float); t += r; sw.multiply(x, r, out=t); x *= r; return t",
    "x[..., 0] = x[None, :, -1, ...][0] * r; return x[:, ::0], x[..., 0, ...]",
    "return x[1.5:], x[0, 0, 0]",
    "x[:1] += x",
]


@pytest.mark.parametrize("body", BODIES)
def test_a_call_equals_the_eager_one(body):
    scope = {"sw": sw}
    exec(f"def function(x, i, r):\n {body}", scope)
    jitted = sw.jit(scope["function"])
    for rows, columns in ((6, 3), (3, 3), (3, 4), (1, 2), (0, 2)):
        x = np.arange(rows * columns, dtype="f4").reshape(rows, columns) / 3
        for layout, r in ((x, 1.7), (np.asfortranarray(x), 0.1), (x[::-1, ::2], 2.5)):
            note = layout.shape, layout.strides
            check(scope["function"], layout, np.arange(3, dtype="i2"), r, jitted=jitted, note=note)


def test_the_length_of_a_long_recurrence_stays_a_short_expression():
    def recurrence(x, y):
        for _ in range(60):
            x = x * y - x
        return x.mean() / x.size

    assert "fused" in check(recurrence, np.arange(3.0), np.full(3, 0.5))


@pytest.mark.parametrize("name", ["ravel()", "reshape(-1)", "T.reshape(-1)", "T.ravel()"])
def test_a_result_is_a_view_only_if_the_eager_one_is(name):
    function = eval(f"lambda x: x.{name}")
    jitted, x = sw.jit(function), sw.ones((4, 6))
    for each in (x, x.T, x[:, ::2], x[:, :1]):
        assert sw.shares_memory(jitted(each), x) == sw.shares_memory(function(each), x)
    assert jitted.cache_size() == 1
