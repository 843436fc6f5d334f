"""Joining, splitting, rearranging, editing and padding give NumPy's results."""

import numpy as np
import pytest
from oracle import DTYPES, assert_same, random_values
from random_calls import FLOATS, INTEGERS, Draw, call, check_against_numpy

import stridewise as sw


def joinable(d, shape, axis=None):
    """Return arrays of a shape, but for the length of `axis`."""
    dtypes = DTYPES if d.flag() else [d.pick(*DTYPES)]
    varying = range(len(shape))[axis:][:1] if axis is not None else ()
    shapes = [
        [d.int(0, 4) if i in varying else n for i, n in enumerate(shape)]
        for _ in range(d.int(1, 4))
    ]
    return [d.array(d.shape() if d.rarely() else own, dtypes) for own in shapes]


def casts(d):
    if d.flag():
        return {}
    return {
        "dtype": d.pick(None, "int64", "float64", "complex128"),
        "casting": d.pick("no", "safe", "same_kind", "unsafe"),
    }


def concatenate_call(d):
    shape = d.shape(1, 4)
    axis = d.axis(len(shape))
    return call(joinable(d, shape, axis), None if d.rarely() else axis, **casts(d))


def with_axis(arguments, fewest=1):
    """Draw an array and an axis, and leave the call to `arguments(d, a, axis, length)`."""

    def draw(d):
        a = d.array(d.shape(fewest))
        axis = d.axis(a.ndim)
        return arguments(d, a, axis, a.shape[axis] if axis < a.ndim else 1)

    return draw


def cuts(d):
    return d.pick(d.int(1, 3), d.ints(-6, 6, d.int(0, 3)), np.array(d.ints(0, 6, 2)))


def positions(d, n):
    run = slice(d.pick(None, 1, -2), d.pick(None, 3), d.pick(1, 2, -1))
    return d.pick(d.int(-n - 1, n), run, d.ints(-n, max(n - 1, 0), d.int(0, 3)), d.mask((n,)))


def block_call(d):
    heights, widths, lead = d.ints(1, 3, d.int(1, 3)), d.ints(1, 3, d.int(1, 3)), d.shape(0, 1)
    rows = [
        [d.array((*lead, h, w), ["int8", "float32", "float64"]) for w in widths] for h in heights
    ]
    return call(
        d.pick(
            rows,
            rows,
            rows[0],
            rows[0][0],
            [1, d.array((2,))],
            [rows[0], 1],
            [tuple(rows[0])],
            [[]],
        )
    )


CALLS = {
    "concatenate": concatenate_call,
    "concat": lambda d: call(
        [d.array((2, 3)), d.array((1, 3))],
        out=d.pick(d.array((3, 3)), np.zeros((1, 3))),
        casting="unsafe",
    ),
    "stack": lambda d: call(joinable(d, shape := d.shape()), d.axis(len(shape) + 1), **casts(d)),
    "vstack": lambda d: call(joinable(d, d.shape(), 0), **casts(d)),
    "hstack": lambda d: call(joinable(d, d.shape(), 1), **casts(d)),
    "dstack": lambda d: call(joinable(d, d.shape(), 2)),
    "column_stack": lambda d: call(joinable(d, d.shape(), 1)),
    "block": block_call,
    "atleast_1d": lambda d: call(*joinable(d, d.shape())),
    "atleast_2d": lambda d: call(*joinable(d, d.shape())),
    "atleast_3d": lambda d: call(*joinable(d, d.shape(0, 4))),
    "unstack": with_axis(lambda d, a, axis, n: call(a, axis=axis), 0),
    "split": with_axis(lambda d, a, axis, n: call(a, cuts(d), axis % a.ndim)),
    "array_split": with_axis(
        lambda d, a, axis, n: call(a, d.pick(cuts(d), d.int(0, 7)), axis % a.ndim)
    ),
    "hsplit": lambda d: call(d.array(), cuts(d)),
    "vsplit": lambda d: call(d.array(d.shape(1)), cuts(d)),
    "dsplit": lambda d: call(d.array(d.shape(2, 4)), cuts(d)),
    "tile": lambda d: call(d.array(), d.pick(d.int(0, 3), d.ints(0, 3, d.int(0, 4)))),
    "repeat": with_axis(
        lambda d, a, axis, n: call(
            a,
            d.pick(d.int(-1, 3), [2], d.ints(0, 11, n), d.array((n,), INTEGERS, range(4))),
            d.pick(axis, axis, None),
        ),
        0,
    ),
    "roll": with_axis(
        lambda d, a, axis, n: call(
            a, d.pick(d.int(-7, 7), d.ints(-7, 7, 2)), d.pick(axis, None, (axis, 0))
        )
    ),
    "flip": with_axis(lambda d, a, axis, n: call(a, d.pick(axis, None, (axis, 0))), 0),
    "fliplr": lambda d: call(d.array()),
    "flipud": lambda d: call(d.array()),
    "rot90": with_axis(lambda d, a, axis, n: call(a, d.int(-5, 5), (axis, d.axis(a.ndim))), 2),
    "resize": lambda d: call(d.array(), d.pick(d.shape(), d.int(-1, 9))),
    "append": with_axis(
        lambda d, a, axis, n: call(a, d.pick(d.array(a.shape), 2.5), d.pick(axis, None))
    ),
    "delete": with_axis(lambda d, a, axis, n: call(a, positions(d, n), d.pick(axis, axis, None))),
    "insert": with_axis(
        lambda d, a, axis, n: call(
            a,
            positions(d, n),
            d.pick(7, d.array(d.shape(0, 1), [a.dtype])),
            d.pick(axis, axis, None),
        )
    ),
    "trim_zeros": lambda d: call(
        d.array(d.shape(1), values=[0, 0, 0, 1]), d.pick("f", "b", "fb"), d.pick(None, 0, -1)
    ),
    "apply_along_axis": with_axis(
        lambda d, a, axis, n: call(d.pick(len, lambda v: v[::2], lambda v: v[:, None] * v), axis, a)
    ),
}


@pytest.mark.parametrize("name", CALLS)
def test_agrees_with_numpy(name):
    check_against_numpy(name, CALLS[name])


def sides(d, ndim, lowest, highest):
    pairs = [d.ints(lowest, highest, 2) for _ in range(ndim)]
    return d.pick(d.int(lowest, highest), tuple(pairs[0]), pairs, np.array(pairs))


PAD_OPTIONS = {
    "constant": lambda d, ndim: {"constant_values": sides(d, ndim, 0, 9)},
    "linear_ramp": lambda d, ndim: {"end_values": sides(d, ndim, 0, 9)},
    **dict.fromkeys(["edge", "wrap"], lambda d, ndim: {}),
    **dict.fromkeys(
        ["maximum", "minimum", "mean", "median"],
        lambda d, ndim: {"stat_length": sides(d, ndim, 1, 6)},
    ),
    **dict.fromkeys(
        ["reflect", "symmetric"], lambda d, ndim: {"reflect_type": d.pick("even", "odd")}
    ),
}


@pytest.mark.parametrize("mode", PAD_OPTIONS)
def test_pad_agrees_with_numpy(mode):
    def arguments(d):
        a = d.array(d.shape(1), [*INTEGERS, *FLOATS], range(10))
        options = PAD_OPTIONS[mode](d, a.ndim) if d.flag() else {}
        return call(a, sides(d, a.ndim, -d.rarely(), d.pick(2, 12)), mode, **options)

    # NumPy ramps float32 in either precision, depending on how the end values are spelled.
    check_against_numpy("pad", arguments, tolerance={"mean": 16, "linear_ramp": 4}.get(mode, 0))


def test_pad_takes_a_function_a_dict_and_no_values():
    def mark(line, widths, axis, options):
        line[: widths[0]] = options["value"] + axis

    a = np.arange(6).reshape(2, 3)
    assert sw.pad(a, (1, 2), mark, value=7).tolist() == np.pad(a, (1, 2), mark, value=7).tolist()
    assert sw.pad(a, {-1: (1, 0)}).tolist() == [[0, 0, 1, 2], [0, 3, 4, 5]]
    assert sw.pad(a, 1, "empty")[1:-1, 1:-1].tolist() == a.tolist()


@pytest.mark.parametrize(
    ("shape", "axis", "count"),
    [
        ((70_001,), 0, 3),
        ((50_001, 1), 1, 3),
        ((301, 700), 1, 2),
        ((300, 1), 1, 900),
        ((1, 70), 0, 2000),
        ((9, 50, 3), 1, 150),
        ((3, 40_000), 1, 2),
    ],
)
def test_concatenate_across_tiles_and_threads(shape, axis, count):
    d = Draw(count)
    parts = [d.array(shape, ["float32"] * 9 + ["int8"], range(100)) for _ in range(count)]
    np.testing.assert_array_equal(
        sw.concatenate(parts, axis), np.concatenate(parts, axis), strict=True
    )


@pytest.mark.parametrize("dtype", ["uint8", "float16", "float32", "int64", "complex128"])
def test_repeat_with_many_counts(dtype):
    d = Draw(0)
    a, counts = d.array((40_000,), [dtype]), d.array((40_000,), ["int64"], [0, 0, 1, 2, 8, 9, 30])
    np.testing.assert_array_equal(sw.repeat(a, counts), np.repeat(a, counts), strict=True)


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_repeat_of_the_rows_of_small_arrays(rng, dtype):
    for shape in [(32, 32), (200, 3), (5, 7, 2), (3, 1, 150)]:
        a = random_values(rng, shape, dtype)
        for axis, count in np.ndindex(len(shape), 5):
            assert_same(sw.asarray(a).repeat(count, axis), a.repeat(count, axis))


def test_joining_keeps_fortran_order_and_ignores_the_order_of_dtypes():
    assert sw.concatenate([sw.ones((3, 4), order="F")] * 2).flags.fnc
    assert sw.concatenate([sw.ones(1, t) for t in ("int8", "uint8", "float16")]).dtype == "float16"
    assert sw.concatenate([sw.ones(1, "float32"), 2.0], axis=None).dtype == "float32"


@pytest.mark.parametrize(
    "attempt",
    [
        lambda: sw.concatenate([sw.broadcast_to(True, 2**62)] * 4),
        lambda: sw.repeat([1, 2, 3, 4], 2**62),
        lambda: sw.repeat([1, 2, 3, 4], [2**62] * 4),
        lambda: sw.tile([1, 2, 3, 4], 2**62),
        lambda: sw.pad([1], 2**61),
    ],
)
def test_impossible_sizes_are_refused(attempt):
    with pytest.raises(ValueError, match="too big"):
        attempt()


def test_joining_checks_casts_before_it_writes_and_warns_of_losses():
    out = sw.zeros(2, int)
    with pytest.raises(TypeError, match="float64 to int64"):
        sw.concatenate([[1], [np.nan]], out=out)
    assert out.tolist() == [0, 0]
    with pytest.warns(np.exceptions.ComplexWarning):
        sw.concatenate([[1j]], dtype=float, casting="unsafe")


def test_block_refuses_a_list_that_holds_itself():
    endless = []
    endless += [endless, endless]
    with pytest.raises(ValueError, match="64 levels"):
        sw.block(endless)


def test_sliding_windows_agree_with_numpy():
    check_against_numpy(
        "sliding_window_view",
        with_axis(
            lambda d, a, axis, n: d.pick(
                call(a, d.int(0, n + 1), axis),
                call(a, d.ints(1, 2, a.ndim)),
                call(a, (2, 1), (axis, axis)),
            )
        ),
        run=lambda xp: xp.lib.stride_tricks.sliding_window_view,
    )
    assert not sw.sliding_window_view(sw.arange(3), 2).flags.writeable


def test_as_strided_stays_inside_the_memory():
    a = sw.arange(6)
    assert sw.as_strided(a[3:], (4,), (-8,)).tolist() == [3, 2, 1, 0]
    assert sw.as_strided(a, (2, 3)).tolist() == [[0, 1, 2], [3, 4, 5]]
    for shape, strides in [((7,), (8,)), ((2,), (-8,)), ((3, 3), (2**62, 8))]:
        with pytest.raises(ValueError, match="reaches"):
            sw.as_strided(a, shape, strides)
