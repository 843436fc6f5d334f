"""Code that depends on exact types, strides and checks, which `jit` must get right."""

import numpy as np
import pytest
from jitted import check, compare, define, is_interpreted

import stridewise as sw

pytestmark = pytest.mark.usefixtures("thresholds")

# The body of a function of a matrix `x`, indices `i` and a float `r`.
BODIES = [
    # Types and identities
    "return x * 2 if isinstance(r, float) else x",
    "return x * 2 if isinstance(x.shape[0], int) else x",
    "return x * 2 if isinstance(x.sum(), xp.float32) else x",
    "return x * 2 if type(x) is xp.ndarray else x",
    "return x * 2 if hasattr(r, 'shape') else x",
    "return x * 2 if xp.isscalar(r) else x",
    "return x * 2 if xp.asarray(x, order='C') is x else x",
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
    "return xp.asarray(r) * x",
    "return xp.array(r) * x, xp.array([r, r]), xp.full(2, r)",
    "return xp.float64(r) * x, xp.float32(r) * 2, xp.add(r, r) * x",
    "return xp.negative(r) * x, xp.abs(r)",
    "return (r > 1) * 2.0 * x, r > 1",
    "return x * round(r), x * r**0.3",
    "return x * round(r, 1), round(r * 0.15, 2)",
    "return x * r.real, x + r.imag, x * r.conjugate(), x * (r * 1j).conjugate().imag",
    "return x * (r // 1), x * (r % 1)",
    "return xp.where(x > 1, r, 0), xp.clip(x, 0, r), xp.maximum(i, r)",
    "return x * (1 / x.shape[0])",
    "return x * (x.size // x.shape[0])",
    "return x * (x.size % (x.shape[0] - 3))",
    "return (1 << x.size + 60) > 0, 2**x.size",
    "return (x.shape[0] > 1) + (x.shape[1] > 1)",
    "return x * (x.shape[0] * 0.5 > 1) * 1.5",
    "return xp.asarray(x.shape[0]) * i, xp.result_type(x, r) == x.dtype",
    "return x.shape, x.size, x.nbytes, x[1:, ::-2].shape, x[5:2].size",
    # Strides
    "return x.flags.c_contiguous, x.strides, x[1:].base is None",
    "return xp.zeros_like(x), x.copy('K'), x.copy('A'), x.copy(), xp.ones_like(x, shape=(2, 3))",
    "t = x * 2; t += x.copy(); return t",
    "t = x.copy(); t += x; return t",
    "t = x.copy('F'); xp.exp(x, out=t); return t",
    "t = x * 2; t[1:] += 1; t.T[0] = 5; t[t > 3] = 0; return t",
    "return xp.add(x, x, order='F'), xp.pad(x, 1)",
    "t = xp.ascontiguousarray(x); t += 1; return t",
    "t = x * 2; flat = t.reshape(-1); t += 1; return flat",
    "t = x * 2; flat = t.ravel(); flat += 1; return t",
    "return x.ravel('K'), x.flatten('A'), x[:, 1:].reshape(-1)",
    "return xp.may_share_memory(x, x.reshape(-1))",
    "x.shape = (-1,); return x",
    # Results that nothing uses, and checks of lengths and values
    "x[i + 100]; return x",
    "x[4]; x + i; return x",
    "1 / (x - x); return x",
    "return x[3:].mean(), x[:1].var(ddof=x.shape[1])",
    "return x[x > 100].mean()",
    "x += 1; return x[3:].mean()",
    "return xp.average(x, axis=1, weights=x[0] * 0)",
    "return xp.ravel_multi_index((i, i + 5), (4, 4))",
    "return xp.nanmax(x * xp.nan)",
    "return xp.split(x, 2)",
    "return xp.cross(x, x)",
    "return xp.array_equal(x, x.T), x.squeeze()",
    "return xp.tensordot(x, x[:1], ([0], [0]))",
    "return xp.linalg.eigvals(x[:2, :2])",
    "return xp.unique(x * xp.nan)",
    "t = x[x > 1]; t.ravel()[:1] = 7; return t, t.size ** 0.3",
    "return x.view('u1'), xp.lib.stride_tricks.sliding_window_view(i, 2)",
    "x += x[None]",
    "t = x.astype(float); t += r; xp.multiply(x, r, out=t); x *= r; return t",
    "x[..., 0] = x[None, :, -1, ...][0] * r; return x[:, ::0], x[..., 0, ...]",
    "return x[1.5:], x[0, 0, 0]",
    "x[:1] += x",
]


@pytest.mark.parametrize("body", BODIES)
def test_a_call_equals_the_plain_one(body, xp):
    function = define(f"def function(x, i, r):\n {body}", xp=xp)["function"]
    jitted, i = sw.jit(function), np.arange(3, dtype="i2")
    is_rough = xp is np and any(name in body for name in ("exp(", "sum(", "mean(", "var("))
    for rows, columns in ((6, 3), (3, 3), (3, 4), (1, 2), (0, 2)):
        x = np.arange(rows * columns, dtype="f4").reshape(rows, columns) / 3
        for layout, r in ((x, 1.7), (np.asfortranarray(x), 0.1), (x[::-1, ::2], 2.5)):
            note = layout.shape, layout.strides
            compare(function, layout, i, r, xp=xp, jitted=jitted, is_rough=is_rough, note=note)
    assert not is_interpreted(
        function, lambda: sw.jit(function)(xp.ones((3, 3)), xp.arange(3), 1.5)
    )


def test_a_long_recurrence_is_fused(xp):
    def recurrence(x, y):
        for _ in range(60):
            x = x * y - x
        return x / x.size

    assert "fused" in check(recurrence, np.arange(3000.0), np.full(3000, 0.5), xp=xp)


@pytest.mark.parametrize("name", ["ravel()", "reshape(-1)", "T.reshape(-1)", "T.ravel()"])
def test_a_result_is_a_view_only_if_the_plain_one_is(name, xp):
    function, x = define(f"f = lambda x: x.{name}")["f"], np.ones((4, 6))
    for each in (x, x.T, x[:, ::2], x[:, :1]):
        check(function, each, xp=xp)


@pytest.mark.parametrize("other", [1e-300, 1 + 1e-300j])
def test_a_product_of_complex_scalars_reports_its_underflow(other):
    with np.errstate(under="raise"):
        compare(lambda a, b: a * b, np.complex128(1e-300 + 1e-300j), np.complex128(other), xp=np)


def test_rows_that_a_mask_skips_raise_no_flag(thresholds):
    def invert(a, mask):
        scrap = a * 1e-320  # Leaves numbers in the buffers whose inverse overflows.
        a[mask] = 11 / a[mask]
        return scrap

    mask = np.zeros((23, 29), bool)
    mask[5, 5] = True
    compare(invert, np.ones((23, 40))[:, :29], mask, xp=np)


@pytest.mark.parametrize(
    "function",
    [
        lambda z: np.dot(z.real[:1] * -0.0, z.real[:1]),
        lambda z: z.mean(),
        lambda z: (z * 0) > 1,
        lambda z: np.histogram(np.arange(9.0))[1],
    ],
)
def test_rare_corners_of_numpy_hold(function):
    compare(function, np.array([1, np.inf, 2j]), xp=np)
