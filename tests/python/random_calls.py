"""Runs a function of NumPy and of Stridewise on the same random arguments, and compares all."""

import zlib

import numpy as np
from oracle import DTYPES, assert_same, outcome, pick, random_layout

import stridewise as sw

FLOATS = ["float32", "float64"]
INTEGERS = ["int8", "uint8", "int32", "int64"]


class Draw:
    """Random arguments, now and then invalid ones."""

    def __init__(self, seed):
        self.rng = np.random.default_rng(seed)

    def int(self, lowest, highest):
        return int(self.rng.integers(lowest, highest + 1))

    def ints(self, lowest, highest, count):
        return [self.int(lowest, highest) for _ in range(count)]

    def pick(self, *options):
        return pick(self.rng, options)

    def flag(self):
        return self.pick(False, True)

    def rarely(self):
        return self.int(0, 11) == 0

    def shape(self, fewest=0, most=3):
        return tuple(0 if self.rarely() else self.int(1, 5) for _ in range(self.int(fewest, most)))

    def axis(self, ndim):
        return ndim if ndim == 0 or self.rarely() else self.int(-ndim, ndim - 1)

    def array(self, shape=None, dtypes=DTYPES, values=range(-9, 10)):
        """An array of any layout, whose elements are among `values`."""
        shape = self.shape() if shape is None else shape
        a = np.empty(shape, self.pick(*dtypes))
        for part in (a.real, a.imag) if a.dtype.kind == "c" else (a,):
            part[...] = self.rng.choice(list(values), shape)
        return random_layout(self.rng, a)

    def special(self, shape=None, dtypes=("float16", *FLOATS, "complex64")):
        return self.array(shape, dtypes, [0, 1, 1.000001, -2.5, np.inf, -np.inf, np.nan])

    def mask(self, shape):
        return self.array(shape, ["bool"], [0, 1])


def call(*args, **kwargs):
    return args, kwargs


def _converted(value, arrays):
    """Replace NumPy's arrays with ours over the same memory, and collect the former."""
    if isinstance(value, np.ndarray):
        arrays.append(value)
        return sw.asarray(value)
    if isinstance(value, dict):
        return {key: _converted(item, arrays) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(_converted(item, arrays) for item in value)
    return value


def _assert_same_result(got, want, inputs, tolerance):
    if isinstance(want, list | tuple) and not isinstance(got, Exception):
        assert (type(got), len(got)) == (type(want), len(want))
        for ours, theirs in zip(got, want, strict=True):
            _assert_same_result(ours, theirs, inputs, tolerance)
    elif isinstance(want, np.ndarray | np.generic):
        error = tolerance * float(np.finfo(want.dtype).eps) if want.dtype.kind in "fc" else 0
        assert_same(got, want, error, error)
        for ours, theirs in inputs:
            assert np.shares_memory(np.asarray(got), ours) == np.shares_memory(want, theirs)
    else:
        assert_same(got, want)


def check_against_numpy(name, arguments, *, tolerance=0, run=None, trials=100):
    """Compare values, dtypes, views, writes and errors. `tolerance` counts a dtype's epsilons."""
    ours, theirs = ((run(xp) if run else getattr(xp, name)) for xp in (sw, np))
    successes = 0
    for trial in range(trials):
        seed = (zlib.crc32(name.encode()), trial)
        our_arrays, their_arrays = [], []
        args, kwargs = arguments(Draw(seed))
        _converted((args, kwargs), their_arrays)
        want = outcome(theirs, *args, **kwargs)
        args, kwargs = _converted(arguments(Draw(seed)), our_arrays)
        got = outcome(ours, *args, **kwargs)
        inputs = list(zip(our_arrays, their_arrays, strict=True))
        try:
            _assert_same_result(got, want, inputs, tolerance)
            for written, reference in inputs:
                assert_same(sw.asarray(written), reference)
        except AssertionError as error:
            described = f"{name}{arguments(Draw(seed))} gives {got!r}, but NumPy {want!r}"
            raise AssertionError(described) from error
        successes += not isinstance(want, Exception)
    assert successes >= trials // 5, "too few of the calls are valid to show anything"
