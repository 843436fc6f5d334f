"""The operations that follow PyTorch, against plain formulas and against PyTorch itself."""

import itertools

import numpy as np
import pytest
from oracle import (
    BFLOAT16,
    COMPLEX,
    DTYPES,
    FLOATS,
    assert_same,
    outcome,
    pick,
    random_array,
    random_shape,
    random_values,
)

import stridewise as sw

POOLS = {2: sw.adaptive_avg_pool2d, 3: sw.adaptive_avg_pool3d}
TOLERANCES = {"float64": 1e-13, "float32": 1e-5, "float16": 2e-3, "bfloat16": 2e-2}


@pytest.fixture(scope="module")
def torch():
    return pytest.importorskip("torch")


def random_images(rng, sides, dtype, lengths=(1, 2, 3, 5, 8, 17)):
    """In any layout, and often with the channels last."""
    channels = pick(rng, (1, 2, 3, 5, 16, 70))
    shape = (*[pick(rng, (1, 2))] * rng.integers(2), *(pick(rng, lengths) for _ in range(sides)))
    make = pick(rng, (random_values, random_array))
    if rng.random() < 0.5:
        return np.moveaxis(make(rng, (*shape, channels), dtype), -1, -sides - 1)
    return make(rng, (*shape[:-sides], channels, *shape[-sides:]), dtype)


def reflected(a, padding):
    def positions(side, before, after):
        return side - 1 - abs(side - 1 - abs(np.arange(-before, side + after)))

    rows, columns = positions(a.shape[-2], *padding[2:]), positions(a.shape[-1], *padding[:2])
    return a[..., rows[:, None], columns]


def pooled(a, size):
    result = a.astype("float64")
    for axis, count in enumerate(size, -len(size)):
        side = a.shape[axis]
        windows = (range(i * side // count, -(-(i + 1) * side // count)) for i in range(count))
        result = np.stack([result.take(window, axis).mean(axis) for window in windows], axis)
    return result.astype(a.dtype)


def assert_like_pytorch(got, want, note):
    if isinstance(want, Exception):
        assert isinstance(got, ValueError | IndexError | TypeError), f"{note}: {want}"
    else:
        assert_same(got, want.numpy(), 1e-12, 1e-12, note)


def test_index_select_takes_slices(rng):
    for _ in range(300):
        a = random_array(rng, (pick(rng, (1, 4, 300)), *random_shape(rng, 2)), pick(rng, DTYPES))
        axis = rng.integers(a.ndim)
        a = np.moveaxis(a, 0, axis)
        shape = pick(rng, [(), (0,), (1,), (40,)])
        index = np.asarray(rng.integers(0, a.shape[axis], shape, pick(rng, ("int32", "int64"))))
        index = index[::-2] if index.ndim and rng.random() < 0.5 else index
        got = sw.index_select(a, axis - pick(rng, (0, a.ndim)), index)
        assert_same(got, a.take(index.ravel(), axis))
    assert_same(sw.index_select(sw.array(7), -1, [0]), np.array(7))
    assert_same(sw.index_select([1.0], 0, []), np.empty(0))


def test_reflection_mirrors_and_crops(rng):
    for _ in range(400):
        a = random_images(rng, 2, pick(rng, DTYPES))
        sides = np.repeat(a.shape[:-3:-1], 2)
        padding = rng.integers(-sides - 2, sides).tolist()
        if min(sides[0] + sum(padding[:2]), sides[2] + sum(padding[2:])) > 0:
            assert_same(sw.reflection_pad2d(a, padding), reflected(a, padding), note=padding)


@pytest.mark.parametrize("sides", POOLS)
@pytest.mark.parametrize("dtype", [*FLOATS, BFLOAT16], ids=str)
def test_pooling_averages_windows(rng, sides, dtype):
    for _ in range(40):
        a = random_images(rng, sides, dtype, (1, 2, 3, 5, 8, 17, 70)[: 9 - sides - (sides > 2)])
        size = [pick(rng, (1, 1, 2, 3, 7, None)) for _ in range(sides)]
        want = pooled(a, [new or old for new, old in zip(size, a.shape[-sides:], strict=True)])
        tolerance = TOLERANCES[a.dtype.name]
        assert_same(POOLS[sides](a, size), want, tolerance, tolerance, (a.shape, size))


@pytest.mark.parametrize("channels_last", [False, True])
def test_large_images_on_threads(rng, threads, channels_last):
    a = rng.random((3, 5, 11, 67, 41), "float32")
    a = np.moveaxis(np.moveaxis(a, 1, -1).copy(), -1, 1) if channels_last else a
    images = a[:, :, 0].copy("K").repeat(8, 0) if not channels_last else a[0].swapaxes(0, 1)
    results = [
        (sw.reflection_pad2d(images, (3, 40, 9, 0)), reflected(images, (3, 40, 9, 0))),
        (sw.adaptive_avg_pool2d(images, 50), pooled(images, (50, 50))),
        (sw.adaptive_avg_pool3d(a, (4, 13, 9)), pooled(a, (4, 13, 9))),
    ]
    for got, want in results:
        assert_same(got, want, 1e-6)
        assert (got.strides[1] == got.itemsize) == channels_last


@pytest.mark.parametrize(
    ("call", "error", "message"),
    [
        ("index_select(ones(3), 0, [0, 3])", IndexError, "index 3 .* axis 0 with size 3"),
        ("index_select(ones(3), 0, [-1])", IndexError, "index -1 .* axis 0 with size 3"),
        ("index_select(ones((0, 3)), 1, int32(-2))", IndexError, "index -2 .* axis 1 with size 3"),
        ("index_select(ones(0), 0, [0])", IndexError, "axis 0 with size 0"),
        ("index_select(ones(3), 0, [[0]])", IndexError, r"shape \(1, 1\)"),
        ("index_select(ones(3), 0, [True])", TypeError, "not bool"),
        ("index_select(ones(3), 1, [0])", sw.exceptions.AxisError, "axis 1"),
        ("index_select(ones(()), 0, [0, 0])", IndexError, "exactly one index, but got 2"),
        ("index_select(ones(3), 0, [0], out=empty(0, int))", TypeError, "float64 to int64"),
        ("reflection_pad2d(ones((3, 3)), (1, 1, 1, 1))", ValueError, "3-d or 4-d"),
        ("reflection_pad2d(ones((0, 3, 3)), (1, 1, 1, 1))", ValueError, "along axis 0"),
        ("reflection_pad2d(ones((1, 3, 3)), (1, 1))", ValueError, "left, right, top, bottom"),
        ("reflection_pad2d(ones((1, 4, 3)), (0, 3, 0, 0))", ValueError, "smaller than axis 2"),
        ("reflection_pad2d(ones((1, 3, 3)), (0, 0, -2, -2))", ValueError, "crops more"),
        ("reflection_pad2d(ones((1, 3, 3)), (-(2**63),) * 4)", ValueError, "crops more"),
        ("adaptive_avg_pool2d(ones(3), (None, None))", ValueError, "3-d or 4-d"),
        ("adaptive_avg_pool2d(ones((1, 3, 3)), (1, 2, 3))", ValueError, "2 lengths"),
        ("adaptive_avg_pool2d(ones((1, 3, 0)), 2)", ValueError, "along axis 2"),
        ("adaptive_avg_pool2d(ones((1, 3, 3)), 2**40)", ValueError, "too big"),
        ("adaptive_avg_pool2d(ones((1, 3, 3), int), 2)", TypeError, "not int64"),
        ("adaptive_avg_pool3d(ones((1, 3, 3, 3)), -1)", ValueError, "negative size"),
    ],
)
def test_bad_arguments_are_named(call, error, message):
    with pytest.raises(error, match=message):
        eval(call, {name: getattr(sw, name) for name in dir(sw)})


WITH_OUT = {
    "index_select": lambda out: sw.index_select([0.0, 1.0], 0, [1, 0, 1], out=out),
    "abs": lambda out: sw.abs([-1j, 0, 1], out=out),
    "abs, by position": lambda out: sw.absolute(sw.array([-1.0, 0, 1]), out),
    "bernoulli": lambda out: sw.bernoulli([1.0, 0.0, 1.0], out=out),
}


@pytest.mark.parametrize("call", WITH_OUT.values(), ids=WITH_OUT)
def test_only_an_empty_out_is_resized(call):
    whole = sw.zeros(5)
    for out in (sw.empty(0), sw.empty((2, 0)), whole[:0], sw.asarray(np.empty(0)), sw.empty(3)):
        assert call(out) is out
        assert (out.tolist(), out.base) == ([1, 0, 1], None)
    assert not whole.any()
    for out in (sw.zeros(2), sw.zeros((2, 3)), sw.zeros(()), np.empty(0)):
        with pytest.raises(ValueError, match=r"out= has shape .* \(3,\)"):
            call(out)
        assert not out.any()
    with pytest.raises(ValueError, match="read-only"):
        call(sw.broadcast_to(0.0, (0,)))


def test_other_ufuncs_do_not_resize():
    with pytest.raises(ValueError, match="broadcast"):
        sw.negative(sw.ones(3), out=sw.empty(0))


def test_abs_fits_out_to_its_mask_too():
    got = sw.abs([-1, -2], out=sw.empty(0, int), where=[[True], [False]])
    assert got.tolist() == [[1, 2], [0, 0]]


def test_index_select_agrees_with_pytorch(rng, torch):
    for _ in range(400):
        a = random_values(rng, random_shape(rng, 3), "float64")
        index = rng.integers(-1, 4, random_shape(rng, 2, (0, 1, 1, 2)))
        index = np.asarray(index, pick(rng, ("int64", "int32", "int64", "uint8")))
        axis = int(rng.integers(-3, 3))
        got = outcome(sw.index_select, a, axis, index)
        want = outcome(torch.index_select, torch.tensor(a), axis, torch.tensor(index))
        # Whether PyTorch looks at the positions for an empty result depends on the axis.
        if not (a.size == 0 and isinstance(got, IndexError) and "out of bounds" in str(got)):
            assert_like_pytorch(got, want, (a.shape, axis, index))


def test_padding_and_pooling_agree_with_pytorch(rng, torch):
    functional = torch.nn.functional
    for _ in range(600):
        shape = [pick(rng, (0, 1, 2, 3, 3, 4, 4, 5, 5, 7)) for _ in range(rng.integers(3, 6))]
        a = random_values(rng, shape, "float64")
        padding = rng.integers(-2, 4, 4).tolist()
        want = outcome(torch.ops.aten.reflection_pad2d, torch.tensor(a), padding)
        assert_like_pytorch(outcome(sw.reflection_pad2d, a, padding), want, (shape, padding))
        for sides, pool in POOLS.items():
            size = tuple(pick(rng, (-1, 0, 2, 2, 3, 3, 6, 6, None)) for _ in range(sides))
            size = pick(rng, (size, size, 3))
            # PyTorch turns a size of all ones into a mean before it checks anything.
            if size != 3 and {n or o for n, o in zip(size, shape[-sides:], strict=True)} == {1}:
                continue
            want = outcome(getattr(functional, pool.__name__), torch.tensor(a), size)
            assert_like_pytorch(outcome(pool, a, size), want, (shape, size))


@pytest.mark.parametrize("dtype", ["float64", COMPLEX[1]])
def test_var_mean_agrees_with_pytorch(rng, torch, dtype):
    a = random_values(rng, (4, 3, 5), dtype)
    for axis, correction, keep in itertools.product((None, 0, -1, (0, 2)), (0, 1, 2.5), (0, 1)):
        got = sw.var_mean(a, axis, correction=correction, keepdims=keep)
        want = torch.var_mean(torch.tensor(a), axis, correction=correction, keepdim=bool(keep))
        assert_same(got, [part.numpy()[()] for part in want], 1e-12)


def test_bernoulli_agrees_with_pytorch(torch):
    draws = 40_000
    p = np.tile(np.float32([0, 0.02, 0.5, 0.9, 1]), (draws, 1))
    got = sw.bernoulli(p, sw.random.default_rng(0))
    want = torch.bernoulli(torch.tensor(p), generator=torch.Generator().manual_seed(0)).numpy()
    assert (got.shape, got.dtype, set(got.ravel().tolist())) == (want.shape, want.dtype, {0, 1})
    deviation = np.sqrt(2 * p[0] * (1 - p[0]) / draws)
    assert (abs(np.asarray(got).mean(0) - want.mean(0)) <= 4 * deviation).all()
    for bad in (-0.1, 1.1, np.nan, 1):
        want = outcome(torch.bernoulli, torch.tensor([bad]))
        assert isinstance(want, Exception)
        assert_like_pytorch(outcome(sw.bernoulli, [bad]), want, bad)
