"""Calls of NumPy's functions, as source text, by the way in which `jit` runs them."""

#: `x` and `y` are vectors, `m` is a matrix, `k` has small integers, and `s` ascends.
BUILTINS = [
    *("np.sort(m, 0, 'stable')", "np.argsort(k, kind='stable')", "x.argsort(kind='mergesort')"),
    *("x.sort()", "m.sort(axis=0)", "m[::-1].sort()", "np.count_nonzero(m > 0, axis=0)"),
    *("np.flatnonzero(m > 0)", "np.argwhere(m > 0)", "np.argwhere(x > 0)", "np.argwhere(x > 1e99)"),
    *("np.bincount(k)", "np.bincount(k, minlength=99)", "np.bincount(k - 1)", "np.take(m, k)"),
    *("m.take(k[:9] % 4, axis=1)", "np.take(m, k[:6].reshape(2, 3), 0)", "x.take(k + 10**6)"),
    *("np.diff(x)", "np.diff(m, axis=0)", "np.diff(m > 0)", "np.diff(m[:1], axis=0)"),
    *("np.column_stack((x, y))", "np.column_stack([m, m[:, 0]])", "np.ascontiguousarray(m)"),
    *("m[:, None].squeeze()", "np.squeeze(m)", "np.squeeze(m[None], 0)", "m[:1, :1].squeeze()"),
    *("np.size(m) + np.ndim(m)", "np.size([1, 2])", "np.max([x[0], y[1], 2])", "np.sum([])"),
    *("np.any((x[0] > 0, False))", "m.astype('f4')", "np.zeros(3, 'b1')"),
    *("np.median(x)", "np.median(m, axis=0)", "np.median(k[:4])", "np.count_nonzero(m > 0)"),
    *(
        "np.tile(s, 2)",
        "np.tile(m, (2, 1, 3))",
        "np.tile(s, 1)",
        "np.tile(m, 0)",
        "np.tile(m, [2])",
    ),
    *("np.append(s, 1)", "np.append(s, 0.5)", "np.append(m, k)", "np.append(m, m[:2], axis=0)"),
    *("np.append(s, [1, 2])", "np.append(s, 2**63)", "np.append(m, s, 0)", "np.append(s, x[0])"),
    *("np.pad(m, 1)", "np.pad(m, ((1, 2), (0, 3)), 'edge')", "np.pad(s, (2, 3), mode='wrap')"),
    *(
        "np.pad(m, 3, 'reflect')",
        "np.pad(m, 9, 'reflect')",
        "np.pad(m, -1)",
        "np.pad(s, 1, 'mean')",
    ),
    *(
        "np.pad(m, [[1], [2]], 'symmetric')",
        "np.pad(m, (1, 2, 3))",
        "np.pad(m, 0)",
        "np.pad(s, 1, None)",
    ),
    *("np.meshgrid(s, k[:5])", "np.meshgrid(s, s[::-2], indexing='ij')", "np.meshgrid(s, s, s)"),
    *("np.meshgrid(s[:1], s)", "np.meshgrid(s, s, indexing=None)", "np.moveaxis(m[None], 0, -1)"),
    *("np.moveaxis(m, (0, 1), [1, 0])", "np.moveaxis(m, 0, 0)", "np.moveaxis(m, 2, 0)"),
    *(
        "np.diag(m)",
        "np.diag(s)",
        "np.diag(s[:0])",
        "m.diagonal()",
        "np.diagonal(m.T)",
        "np.trace(m)",
    ),
    *("np.fill_diagonal(m, 7)", "np.fill_diagonal(m.T, 0.5)", "np.fill_diagonal(m[:4], x[1])"),
    *("np.identity(3)", "np.identity(2, 'i1')", "np.identity(-1)", "np.arange(5, dtype=float)"),
    *("np.arange(1, 9, 2, int)", "np.arange(0.5, 4, dtype=int)", "np.arange(2, 5, dtype='u1')"),
    *(
        "np.round(x / 7)",
        "np.round(m / 7, 2)",
        "(y / 3).round(decimals=1)",
        "np.around(x[0] / 7, 3)",
    ),
    *("np.round(2.675, 2)", "np.round(k, 1)", "np.round(x * 1e30, 10)", "np.round(x, -1)"),
    *("np.nan_to_num(x)", "np.nan_to_num(m)", "np.nan_to_num(x[::2] * 2)", "np.nan_to_num(x[0])"),
    *(
        "np.isclose(x, x + 1e-7)",
        "np.isclose(y, x, 0.5, 2)",
        "np.isclose(y[0], 0)",
        "np.isclose(1.0, y)",
    ),
    *(
        "np.allclose(y, y + 1e-9)",
        "np.allclose(x, x)",
        "np.allclose(x, y, atol=1e9)",
        "np.allclose(m, s)",
    ),
    *(
        "np.array_equal(x, x)",
        "np.array_equal(k, k[:])",
        "np.array_equal(y, m)",
        "np.array_equal(x, k)",
    ),
    *("np.clip(x, 1, None)", "np.clip(m, None, y[0])", "x.clip(max=2)", "x.clip(1)", "x.clip()"),
    *(
        "np.clip(x, a_min=-2, a_max=2, out=y)",
        "k.clip(min=-2**40)",
        "np.clip(x, 1)",
        "np.clip(3, 1, None)",
    ),
    *("x.conj()", "(s + 1j).conjugate()", "(x > 0).conj()", "np.sum(np.sum(y))", "np.max(x[0])"),
    *("x.astype(x.dtype, copy=False)", "x.astype('c16', copy=False)", "x.astype('f8', False)"),
    *(
        "y[0].astype(int)",
        "k[0].astype('f4')",
        "(y[0] * 1e9).astype('i1')",
        "y[0].item()",
        "k[:1].item()",
    ),
    *("x.item()", "(y[0] > 0).item()", "np.take_along_axis(m, k[:4].reshape(2, 2)[:1, :1] % 4, 1)"),
    *("np.take_along_axis(x, k, 0)", "np.take_along_axis(m, k, 0)", "np.cross(y[:3], x[3:9:2])"),
    *(
        "m[:, k[:7] % 4]",
        "m[1:, [3, 0]]",
        "m[..., k[:1] % 4]",
        "m[:, y[:4] > 0]",
        "m[:, k]",
        "m[:, k[:0]]",
    ),
    *("m.reshape(5, -1, 4)[::2, k[:3] % 5, 1:]", "m.reshape(5, -1, 4)[..., k[:3] % 4, :]"),
    *(
        "sum(y)",
        "sum(k)",
        "sum(x)",
        "sum(m)",
        "sum(y > 0)",
        "sum([k[0], 2, True])",
        "sum(())",
        "sum(3)",
    ),
    *("sum(k.astype('i1'))", "sum([0.1] * 10)", "max(x)", "min(k)", "max([y[0], 2])", "min(x[:0])"),
    *("max((1, 1.0))", "max(m)", "min(2)", "divmod(k[0], -3)", "divmod(7, 0)", "divmod(k[0], 0)"),
    *("np.pad(s, np.uint8(1))", "np.tile(x, np.int8(2))", "np.tile(x, (np.int8(2),))"),
    *(
        "np.nan_to_num(np.broadcast_to(s, (2, 18)))",
        "np.broadcast_to(m[:3, None], (3, 3, 4))[k[:2] % 3]",
    ),
    *("np.round(np.broadcast_to(s, (2, 18)))", "sum(list(range(30)))", "max(list(y[:30]))"),
]
#: Lists and tuples, where they stand for arrays.
SEQUENCES = [
    *(
        "np.array([x[0], y[1], 2])",
        "np.array([[1, k[0]], (2.5, 3)], 'f4')",
        "np.array([300], 'u1')",
    ),
    *(
        "np.array([x, y])",
        "np.array((m, m))",
        "np.array([x, k])",
        "np.array([x, s])",
        "np.array([x, 1])",
    ),
    *("np.asarray([x * 2, y], dtype=x.dtype)", "np.array([[x, y], [y, x]])", "np.array([[], []])"),
    *(
        "np.argmax([y[0], 1, y[1]])",
        "np.cumsum((1, 2, k[0]))",
        "np.sqrt([4, 9])",
        "np.add([1, 2], 3)",
    ),
    *(
        "np.add(1, 2, [0])",
        "np.dot([1, 2], s[:2])",
        "np.reshape([1, 2], (2, 1))",
        "np.sort([3, 1])",
    ),
    *(
        "m.sum([0])",
        "m.reshape([2, -1])",
        "len([x * 2, y])",
        "abs([1])",
        "isinstance([x + 1], list)",
    ),
    *(
        "(lambda items: items + [1])([x * 2, [y]])",
        "np.zeros_like([1, 2])",
        "np.concatenate([x * 2, y])",
    ),
    *(
        "[1, 2] - y[0]",
        "y[0] + [1, 2.5]",
        "[1, 2] * k[0]",
        "k[0] * [1]",
        "m + [1, 2, 3, 4]",
        "[2] ** s[9:]",
    ),
    *(
        "[1, 2] == s[:2]",
        "[1, 2] + 1",
        "m @ [1, 0, 2, 0]",
        "[1, 'a'] + s[:2]",
        "-[1]",
        "[2**64] + k",
    ),
    *("x[[0, -1, k[0]]]", "m[[0, 1], [1, 2]]", "m[2, [1, 2]]", "m[:2][[True, False]]", "x[[0.5]]"),
    *("x[[10**6]]", "m[[[0], [1]], [1, 2]]", "x[[True, 2]]", "m[[k[:2], k[2:4]]]"),
]
ROUGH_BUILTINS = [
    *("np.linalg.norm(m)", "np.linalg.norm(m, axis=1)", "np.linalg.norm(m, 2, 0, True)"),
    *("np.linalg.norm(m[:4], 2)", "np.linalg.norm(x, ord=2)", "np.bincount(k, abs(x))"),
    *("np.average(y)", "np.average(m, axis=1)", "np.inner(s, s)", "np.vdot(y[:9], s[::2])"),
    *(
        "np.einsum('ij,j->i', m, y[:4])",
        "np.einsum('ij,kj->ki', m[:9], m[:5])",
        "np.einsum('i,i->', s, s)",
    ),
    *(
        "np.einsum('ij,ik->jk', m[:9].T, m[:4])",
        "np.einsum('ij,jk', m, m[:4])",
        "np.einsum('i,j->k', s, s)",
    ),
    *("np.einsum('bij,bjk->bik', m[:8].reshape(2, 4, 4), m[8:16].T.reshape(2, 4, 4))",),
    *(
        "np.einsum('ii,i->', m[:4], y[:4])",
        "np.einsum('ij,ij->i', m, m[:, :1])",
        "np.einsum('i,ii->', s, s)",
    ),
    *("np.einsum('ij,kj->ki', m[:25], m[:25])", "np.einsum('ji,jk->ik', m[:25], m[:25].copy('F'))"),
    "np.einsum('bij,bjk->kbi', m[:24].reshape(6, 4, 4), m[:24].T.reshape(6, 4, 4))",
    *(f"np.linalg.{name}(m[:4] / 99 + np.eye(4))" for name in ("inv", "det", "slogdet")),
    *(
        f"np.linalg.solve(m[:4] / 99 + np.eye(4), {b})"
        for b in ("y[:4]", "m[:4, :2]", "m[:3].T", "s")
    ),
]
SUBSTITUTES = [
    *("np.unique(k)", "np.unique(x, return_counts=True)", "np.unique(x, True, True, True)"),
    *("np.intersect1d(k, k * 2)", "np.union1d(k, k * 2)", "np.setdiff1d(k, k * 2)"),
    *(
        "np.isin(x, y)",
        "np.isin(k, k * 2, invert=True)",
    ),
    *("np.percentile(x, [5, 50.5])", "np.quantile(x, 0.3)", "np.quantile(m, 0.25, axis=1)"),
    *("np.searchsorted(s, x)", "np.searchsorted(s, m, side='right')", "np.digitize(x, s)"),
    *("np.lexsort((x, k))", "np.fft.fft2(m)", "np.fft.irfft(m, axis=0)", "np.fft.rfftn(m)"),
]
ROUGH_SUBSTITUTES = ["np.interp(x, s, s * s)", "np.convolve(x, s, 'same')", "np.angle(x + 1j * y)"]
#: NumPy's own answer to these is an error, a warning, or rests on its algorithm.
LEFT_TO_NUMPY = [
    *("np.searchsorted(y, x)", "np.digitize(x, y)", "np.interp(x, y, y)", "np.quantile(x, 2)"),
    *("np.median(m, 5)", "np.unique(m, axis=0)", "np.fft.fftn(m, (4, 4))", "np.median(x[:0])"),
    *("np.convolve(x * 1e30, s * 1e300)", "np.median(x, overwrite_input=True)"),
    *(
        "np.linalg.solve(np.outer(s[:3], s[:3] / 7), s[:3])",
        "np.linalg.det(np.outer(s, s / 7)[:4, :4])",
    ),
    *("np.linalg.inv(m)", "np.linalg.inv(np.outer(s[:3], s[:3] / 7) + np.eye(3) * 1e-9)"),
    "np.linalg.cholesky(np.outer(abs(s[:9]) + 1, abs(s[:9]) + 1))",
]
EXPRESSIONS = (
    BUILTINS + SEQUENCES + ROUGH_BUILTINS + SUBSTITUTES + ROUGH_SUBSTITUTES + LEFT_TO_NUMPY
)
