"""Random inputs that exist both in NumPy and in Stridewise, and comparisons between the two."""

import warnings

import ml_dtypes
import numpy as np
from numpy_releases import ANY_EXPIRED, EXPIRED

import stridewise as sw

INTEGERS = [f"{sign}int{bits}" for bits in (8, 16, 32, 64) for sign in ("", "u")]
FLOATS = ["float16", "float32", "float64"]
COMPLEX = ["complex64", "complex128"]
#: The dtypes for which NumPy has rules of its own.
DTYPES = ["bool", *INTEGERS, *FLOATS, *COMPLEX]
BFLOAT16 = np.dtype(ml_dtypes.bfloat16)
#: Ufuncs that NumPy lacks. It cannot be their oracle, so each needs tests of its own.
OWN_UFUNCS = set()


def pick(rng, choices):
    return choices[rng.integers(len(choices))]


def random_shape(rng, max_ndim=4, lengths=(0, 1, 1, 2, 3, 3, 4, 5, 7)):
    return tuple(pick(rng, lengths) for _ in range(rng.integers(max_ndim + 1)))


def random_values(rng, shape, dtype):
    """Ordinary finite values, in C order."""
    dtype = np.dtype(dtype)
    if dtype.kind == "b":
        return np.asarray(rng.random(shape) < 0.5)
    if dtype.kind in "iu":
        return np.asarray(rng.integers(0 if dtype.kind == "u" else -100, 100, shape, dtype))
    values = rng.normal(0, 10, shape)
    return np.asarray(
        values + 1j * rng.normal(0, 10, shape) if dtype.kind == "c" else values, dtype
    )


def random_layout(rng, values):
    """A writable NumPy array of the same values: permuted, stepped, reversed or unaligned."""
    if rng.random() < 0.25:
        return values.copy()
    axes = rng.permutation(values.ndim) if rng.random() < 0.5 else np.arange(values.ndim)
    steps = [pick(rng, (1, 1, 1, -1, 2, -3)) for _ in axes]
    shape = [values.shape[axis] * abs(step) for axis, step in zip(axes, steps, strict=True)]
    offset = pick(rng, (0, 0, 0, 1))
    memory = np.zeros(int(np.prod(shape)) * values.itemsize + offset, np.uint8)
    whole = memory[offset:].view(values.dtype).reshape(shape)
    result = whole[(*(slice(None, None, step) for step in steps), ...)].transpose(np.argsort(axes))
    result[...] = values
    return result


def random_array(rng, shape, dtype):
    return random_layout(rng, random_values(rng, shape, dtype))


def outcome(function, *arguments, **keywords):
    """The function's result, or the exception that it raises. Warnings are ignored."""
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        warnings.filterwarnings("error", ANY_EXPIRED, DeprecationWarning)
        try:
            return function(*arguments, **keywords)
        except DeprecationWarning as warning:
            kinds = (kind for start, kind in EXPIRED.items() if str(warning).startswith(start))
            return next(kinds, DeprecationWarning)(str(warning))
        except Exception as error:
            return error


def assert_same(got, want, rtol=0, atol=0, note=""):
    """Equal in exception class, or in shape, dtype, values, and being a scalar or an array."""
    if isinstance(want, Exception):
        public = [cls for cls in type(want).__mro__ if "._" not in cls.__module__]
        expected = next(cls for cls in public if not cls.__name__.startswith("UFunc"))
        assert isinstance(got, expected), f"{note}: got {got!r}, but NumPy raises {want!r}"
        return
    if isinstance(got, Exception):
        raise AssertionError(f"{note}: NumPy gives {want!r}") from got
    if isinstance(want, tuple | list):
        assert len(got) == len(want), note
        for got_item, want_item in zip(got, want, strict=True):
            assert_same(got_item, want_item, rtol, atol, note)
        return
    if not isinstance(want, np.ndarray | np.generic):
        assert type(got) is type(want), note
        assert got == want or (got != got and want != want), note
        return
    assert isinstance(got, sw.ndarray), f"{note}: got a {type(got)}"
    assert isinstance(got, sw.generic) == isinstance(want, np.generic), f"{note}: scalar or array"
    assert (got.shape, got.dtype) == (want.shape, want.dtype), note
    got, want = np.asarray(got), np.asarray(want)
    if want.dtype == BFLOAT16:
        got, want = got.astype("float32"), want.astype("float32")
    if rtol or atol:
        np.testing.assert_allclose(got, want, rtol, atol, err_msg=str(note))
    elif not np.array_equal(got, want):
        np.testing.assert_array_equal(got, want, str(note))
