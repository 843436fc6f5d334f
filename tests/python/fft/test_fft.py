"""Fourier transforms have NumPy's bits and errors, on any layout and at any thread count."""

import numpy as np
import pytest
from oracle import DTYPES, assert_same, outcome, pick, random_array, random_shape

import stridewise as sw
from stridewise._engine import loops
from stridewise._interop.threaded_fft import MIN_SHARED_ELEMENTS, threaded_transforms

ALONG_AN_AXIS = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
OVER_AXES = [kind + rank for kind in ALONG_AN_AXIS[:4] for rank in "2n"]
NORMS = [None, "backward", "ortho", "forward"]


def random_options(rng, name, ndim):
    options = {"norm": pick(rng, NORMS * 5 + ["other"])}
    if name in ALONG_AN_AXIS:
        return options | {"n": pick(rng, [None, None, 0, 1, 4, 9]), "axis": rng.integers(-2, ndim)}
    axes = rng.integers(-ndim, ndim + (rng.random() < 0.1), rng.integers(1, 4)).tolist()
    s = [pick(rng, [-1, 1, 2, 5, 6, None]) for _ in axes]
    return options | pick(rng, [{}, {"axes": axes}, {"axes": axes, "s": s}, {"s": s}])


@pytest.mark.parametrize("name", ALONG_AN_AXIS + OVER_AXES)
def test_transforms_equal_numpys(name, rng):
    for _ in range(100):
        shape = (*random_shape(rng, 2, (1, 2, 3, 8)), pick(rng, (1, 2, 7, 12)))
        a = random_array(rng, shape, pick(rng, DTYPES))
        options = random_options(rng, name, a.ndim)
        got = outcome(getattr(sw.fft, name), sw.asarray(a), **options)
        want = outcome(getattr(np.fft, name), a, **options)
        # With two faults in a call, either may be found first.
        if not (isinstance(got, Exception) and isinstance(want, Exception)):
            assert_same(got, want, note=(a.dtype, shape, options))


@pytest.mark.parametrize("name", threaded_transforms())
@pytest.mark.parametrize("threads", [3], indirect=True)
def test_shared_batches_have_numpys_bits(name, rng, threads):
    for shape in [(2, 138_915), (515, 525), (5, 135, 402)]:
        a = random_array(rng, shape, pick(rng, ["int16", "float32", "float64", "complex64"]))
        a = a.real if name.startswith("r") else a
        options = {"norm": pick(rng, NORMS)}
        if name in ALONG_AN_AXIS:
            options["axis"] = pick(rng, range(a.ndim))
        want = getattr(np.fft, name)(a, **options)
        got = threaded_transforms()[name](a, **options)
        assert (type(got), got.dtype, got.strides) == (np.ndarray, want.dtype, want.strides)
        assert got.tobytes() == want.tobytes()
        assert getattr(sw.fft, name)(a, **options).tobytes() == want.tobytes()


def test_a_batch_goes_to_the_engines_threads(monkeypatch):
    answers, real = [], loops.map_lines
    monkeypatch.setattr(loops, "map_lines", lambda *a: answers.append(real(*a)) or answers[-1])
    sw.fft.fft2(sw.ones((192, 1024)))
    assert answers == [True, True]


@pytest.mark.parametrize("dtype", ["float16", "longdouble", ">f8", "bool", "complex128"])
@pytest.mark.parametrize("n", [None, 1, 100, 200])
def test_a_batch_may_be_cut_padded_or_of_any_dtype(dtype, n, rng):
    a = rng.normal(size=(128, 3, 128)).astype(dtype)[:, ::-1]
    for axis in (0, 2):
        got, want = threaded_transforms()["ifft"](a, n, axis), np.fft.ifft(a, n, axis)
        assert got.dtype == want.dtype
        assert np.array_equal(got, want)


@pytest.mark.parametrize("threads", [3], indirect=True)
def test_an_overflow_in_any_line_warns(threads):
    a = np.ones((512, 256), complex)
    a[-1] = 1e308
    with np.errstate(invalid="ignore"), pytest.warns(RuntimeWarning, match="overflow.* in fft"):
        sw.fft.fft(sw.asarray(a))


@pytest.mark.parametrize(
    ("name", "arguments"),
    [
        *(("fft", (0,)), ("fft", (2.5,)), ("fft", (None, 2)), ("ifft", (None, 0, "other"))),
        *(("rfft", ()), ("fftn", ((2, 2), (0,))), ("irfftn", (None, ())), ("fft2", (None, (0, 5)))),
    ],
)
def test_bad_calls_raise_as_numpys(name, arguments):
    a = np.ones((2, MIN_SHARED_ELEMENTS), complex)
    want = outcome(getattr(np.fft, name), a, *arguments)
    assert isinstance(want, Exception)
    assert repr(outcome(threaded_transforms()[name], a, *arguments)) == repr(want)
    assert_same(outcome(getattr(sw.fft, name), a, *arguments), want)


def test_out_receives_the_result():
    a = sw.arange(8.0).reshape(2, 4) * 1j
    want = np.fft.ifft2(np.asarray(a))
    assert sw.fft.ifft2(a, out=a) is a
    assert_same(a, want)
    with pytest.raises(ValueError, match="shape"):
        sw.fft.fft(a, 3, out=a)


def test_an_empty_signal_is_padded_with_zeros():
    assert_same(sw.fft.irfft(sw.ones((2, 0)), 4), np.zeros((2, 4)))


def test_bfloat16_is_transformed_as_float32():
    assert_same(sw.fft.rfft(sw.arange(6, dtype=sw.bfloat16)), np.fft.rfft(np.arange(6, dtype="f4")))


@pytest.mark.parametrize("name", ["fftfreq", "rfftfreq"])
def test_frequencies_equal_numpys(name):
    for arguments in [(1,), (8, 0.3), (9, 7), (0,), (2.0,), (np.int8(5), np.float32(0.1))]:
        want = outcome(getattr(np.fft, name), *arguments)
        assert_same(outcome(getattr(sw.fft, name), *arguments), want, note=arguments)


@pytest.mark.parametrize("name", ["fftshift", "ifftshift"])
@pytest.mark.parametrize("axes", [None, 0, -1, (0, 2), [1, 1]])
def test_shifts_equal_numpys(name, axes):
    a = np.arange(60).reshape(3, 4, 5)
    assert_same(getattr(sw.fft, name)(a, axes), getattr(np.fft, name)(a, axes))


@pytest.mark.parametrize(
    ("name", "dtype", "arguments"),
    [("rfft", "D", (3,)), ("fft", "d", (True,)), ("irfft2", "d", ((True, 4),)), ("irfft", "e", ())],
)
def test_a_threaded_transform_fails_and_warns_in_numpys_words(name, dtype, arguments):
    a = np.full((2, MIN_SHARED_ELEMENTS), 60_000, dtype)
    with np.errstate(all="raise", under="ignore"):
        got, want = (
            outcome(transform, a, *arguments, norm="forward")
            for transform in (threaded_transforms()[name], getattr(np.fft, name))
        )
    assert isinstance(want, Exception)
    assert repr(got) == repr(want)


@pytest.mark.parametrize("kind", ALONG_AN_AXIS)
@pytest.mark.parametrize("norm", NORMS)
def test_short_vectors_have_numpys_bits(rng, kind, norm):
    for dtype in "fd" if kind in ("rfft", "ihfft") else "fdFD":
        for size, n in ((2, None), (7, None), (64, None), (64, 5), (5, 64), (1, 1), (1000, 999)):
            a = random_array(rng, 2 * size, dtype)[::-2]
            want = getattr(np.fft, kind)(a, n, norm=norm)
            assert_same(getattr(sw.fft, kind)(sw.asarray(a), n, norm=norm), want)
