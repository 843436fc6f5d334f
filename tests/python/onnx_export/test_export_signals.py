"""Windows, padding, sliding products, Fourier transforms, interpolation and determinants."""

import itertools

import numpy as np
import pytest

import stridewise as sw

from .exported import Exported, like


def assert_close(exported, *arrays, tolerance):
    """The errors are small beside the largest element."""
    runs = exported(*arrays), exported.prepared.run(list(arrays))
    for got, want in itertools.chain(*(zip(r, exported.eager(*arrays), strict=True) for r in runs)):
        assert (got.dtype, got.shape) == (want.dtype, want.shape)
        size = np.abs(want[np.isfinite(want)]).max(initial=1)
        np.testing.assert_allclose(got, want, 0, tolerance * size)


@pytest.mark.parametrize(
    "key",
    [
        *(np.s_[::4], np.s_[2::2], np.s_[::3, 1:], np.s_[::-4], np.s_[-3:, ::2], np.s_[-1]),
        *(np.s_[4:-1:8, :4], np.s_[:, 5]),
    ],
)
def test_slices_of_windows(key):
    def frames(x):
        return sw.sliding_window_view(x, 8)[key], sw.sliding_window_view(x, 8)[::2][key][:-1]

    exported = Exported(frames, sw.meta("n", "int32"))
    for n in 8, 9, 31, 48:
        exported.check(np.arange(n, dtype="int32"))


def test_windows_over_several_axes():
    def patches(x):
        view = sw.sliding_window_view
        return view(x, (2, 4))[1::2, ::2], view(x, 2, 0)[::2], view(x, (2, 2), (1, 1))[:, ::2]

    exported = Exported(patches, sw.meta(("h", "w")))
    for shape in (2, 4), (5, 9):
        exported.check(np.arange(np.prod(shape), dtype=float).reshape(shape))


def test_only_the_kept_frames_are_gathered():
    exported = Exported(lambda x: sw.sliding_window_view(x, 400)[::160], sw.meta("n", "float32"))
    nodes = exported.model.graph.node
    last = max(i for i, node in enumerate(nodes) if node.op_type == "Add")
    assert "Slice" not in [node.op_type for node in nodes[last:]]
    exported.check(np.arange(1000, dtype="float32"))


@pytest.mark.parametrize("mode", ["constant", "edge", "reflect", "wrap", "symmetric"])
def test_pad(mode):
    def padded(x):
        traced = sw.pad(x, ((0, x.shape[1]), (x[0, 0].astype(int) + 1, 2)), mode)
        return sw.pad(x, ((1, 0), (2, 3)), mode), traced

    exported = Exported(padded, sw.meta(("h", "w"), "float32"))
    assert ("Pad" in exported.operators) == (mode not in ("wrap", "symmetric"))
    for shape in (1, 1), (2, 3), (2, 4), (9, 7):
        exported.check(-np.arange(np.prod(shape), dtype="float32").reshape(shape))


def test_a_constant_border_is_one_node():
    exported = Exported(lambda x: sw.pad(x, 2, constant_values=-0.0), sw.meta(("h", "w")))
    assert exported.operators == ["Pad"]
    exported.check(np.ones((2, 3))).check(np.ones((0, 3)))


BOUNDS = None, 0, 2, 9, -1, -3, -9


@pytest.mark.parametrize("descending", [False, True])
@pytest.mark.parametrize("dtype", ["float32", "int8"])
def test_slices_of_a_sort(rng, descending, dtype):
    def ends(x):
        order = sw.argsort(x, descending=descending)
        values = sw.sort(x, descending=descending)
        keys = [np.s_[:, slice(*each)] for each in itertools.product(BOUNDS, BOUNDS, (1, -1))]
        keys += [np.s_[1:, : x.shape[0] - 3], np.s_[:, x.shape[0] - 3 :], np.s_[:, -1]]
        return [(order[key], values[key], order[:, ::-1][key]) for key in keys]

    exported = Exported(ends, sw.meta(("b", "n"), dtype))
    choices = np.array([0, 1, 1, 2, -128] if dtype == "int8" else [0, -0.0, 1, np.nan, -np.inf])
    for shape in (1, 1), (2, 5), (5, 40):
        exported.check(rng.choice(choices, shape).astype(dtype))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: sw.argpartition(x, -5)[:, -5:],
        lambda x: sw.sort(x)[:, :5],
        lambda x: sw.argsort(x)[:, ::-1][:, :5],
    ],
)
def test_the_end_of_a_sort_is_a_top_k(function):
    graph = Exported(function, sw.meta(("b", 100), "float32")).model.graph
    (k,) = (node.input[1] for node in graph.node if node.op_type == "TopK")
    assert [each.raw_data for each in graph.initializer if each.name == k] == [
        np.int64(5).tobytes()
    ]


@pytest.mark.parametrize("dtype", ["float32", "float64", "int16", "bool"])
def test_convolve_and_correlate(rng, dtype):
    def products(a, v):
        modes = "valid", "same", "full"
        fixed = sw.asarray([1, 0, 3, 2]).astype(dtype)
        return [f(a, w, m) for f in (sw.convolve, sw.correlate) for m in modes for w in (v, fixed)]

    exported = Exported(products, sw.meta("n", dtype), sw.meta("m", dtype))
    assert ("Conv" in exported.operators) == (dtype == "float32")
    for n, m in (1, 1), (7, 3), (7, 4), (2, 5), (3, 6), (4, 4):
        a, v = (rng.integers(0, 9, size).astype(dtype) for size in (n, m))
        v[-1] = np.inf if dtype == "float32" and n == 7 else v[-1]
        assert_close(exported, a, v, tolerance=0)


def test_interp(rng):
    def function(x, xp, fp):
        return sw.interp(x, xp, fp), sw.interp(x, xp, fp, -1, 7)

    exported = Exported(function, sw.meta(("a", "b")), sw.meta("n"), sw.meta("n"))
    x = np.array([[-1, 0, 0.5, 1, 1.7], [2, 3.25, 4, 9, np.nan]])
    for xp, fp in ([1], [5]), ([0, 1, 1, 4], [2, 3, -1, 8]), ([0, 2, 4], [np.inf, np.inf, 1]):
        exported.check(x, np.array(xp, float), np.array(fp, float), ulps=4)


@pytest.mark.parametrize("dtype", ["float32", "float64", "int32"])
def test_det(rng, dtype):
    exported = Exported(
        lambda x: (sw.linalg.det(x), sw.linalg.det(x[:0])), *like(np.ones((1,) * 3, dtype))
    )
    assert ("Det" in exported.operators) == (dtype == "float32")
    for n in 0, 1, 2, 5:
        x = rng.integers(-2, 3, (6, n, n)).astype(dtype)
        x[0] = 0
        assert_close(exported, x, tolerance=1e-5 if dtype == "float32" else 1e-13)


def parts(*arrays):
    return [(z.real, z.imag) if z.dtype.kind == "c" else z for z in arrays]


@pytest.mark.parametrize(("opset", "exact"), [(17, True), (20, True), (18, False)])
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_fourier_transforms(rng, dtype, opset, exact):
    def transforms(x):
        z, fft = x + 1j * x[::-1], sw.fft
        return parts(
            *(fft.rfft(x), fft.rfft(x, 8, 0), fft.rfft(x, 5, norm="ortho"), fft.fft(x, axis=0)),
            *(fft.fft(z, 6, norm="forward"), fft.ifft(z), fft.ifft(z, 3, norm="ortho")),
            *(fft.irfft(z), fft.irfft(z, 7, 0), fft.irfft(x, 4, norm="forward"), fft.fft2(z)),
            fft.irfft(fft.rfft(x[0]) * fft.rfft(x[-1]).conj(), x.shape[1]),
        )

    exported = Exported(transforms, sw.meta(("h", "w"), dtype), opset=opset, exact=exact)
    assert "DFT" in exported.operators
    for shape in (1, 2), (4, 7), (3, 50):
        x = rng.standard_normal(shape).astype(dtype)
        assert_close(exported, x, tolerance=2e-6 if dtype == "float32" else 1e-12)


def test_complex_arithmetic(rng):
    def function(x):
        z, w = x + 2j * x.T, sw.exp(1j * x)
        y = sw.zeros_like(z)
        y[1:, 0] = w[0, 1:]
        joined = sw.concatenate([z, x, y]).reshape(-1)[::2]
        return parts(
            *(
                z * w - 3,
                z / w,
                w / (z - z),
                -z.conj(),
                z**2,
                abs(z),
                sw.angle(z.astype("complex64")),
            ),
            *(z @ w, z.sum(0), z.mean(), z.cumsum(1), joined, sw.pad(z, 1), z == z.conj()),
            sw.where(x > 0, z, 1),
        )

    exported = Exported(function, sw.meta(("n", "n"), "float32"))
    assert_close(exported, rng.standard_normal((3, 3)).astype("float32"), tolerance=1e-6)
