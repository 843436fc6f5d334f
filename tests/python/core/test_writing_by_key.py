"""`a[key] = value` and `ufunc.at` do what NumPy does, and keep three more guarantees."""

import itertools

import numpy as np
import pytest
from keys import random_key, translated
from oracle import DTYPES, assert_same, outcome, pick, random_array, random_layout, random_shape
from test_reading_by_key import large_keys, lone_array

import stridewise as sw


def random_value(rng, shape, dtype):
    roll = rng.random()
    if roll < 0.25:
        return pick(rng, (3, -2, 1.5, True, 300, 2j))
    shape = [1 if rng.random() < 0.2 else length + (rng.random() < 0.02) for length in shape]
    shape = [1, *shape] if roll < 0.3 else shape[pick(rng, (0, 0, 1, 2)) :]
    value = random_array(rng, shape, dtype if rng.random() < 0.7 else pick(rng, DTYPES[:9]))
    return value.tolist() if rng.random() < 0.1 and len(shape) < 2 else value


def in_order(target, key, value):
    """`target[key] = value` with the last duplicate winning, which NumPy does not promise."""
    if np.ndim(value) and np.isscalar(target[key]):
        raise ValueError("NumPy refuses this too, but for bool and complex in other ways")
    trial = target.copy()
    trial[key] = value
    cells = np.asarray(np.arange(target.size).reshape(target.shape)[key])
    values = np.empty(cells.shape, target.dtype)
    values[...] = value
    target.flat[cells.ravel()] = values.ravel()


def check_write(rng, source, key, value):
    want = source.copy()
    failure = outcome(in_order, want, key, value)
    a = sw.asarray(source)
    got = outcome(a.__setitem__, translated(rng, key), translated(rng, (value,))[0])
    note = (source.shape, source.dtype, key, value)
    assert_same(got, failure, note=note)
    assert_same(a, want, note=note)


@pytest.mark.parametrize("round_", range(6))
def test_random_keys(rng, round_):
    for _ in range(700):
        source = random_array(rng, random_shape(rng), pick(rng, DTYPES))
        key = random_key(rng, source.shape)
        if rng.random() < 0.2:
            source, key = source.copy(), (lone_array(rng, source.shape),)
        selected = outcome(source.__getitem__, key)
        if isinstance(selected, Exception):
            check_write(rng, source, key, source.dtype.type(1))
        else:
            check_write(rng, source, key, random_value(rng, selected.shape, source.dtype))


@pytest.mark.parametrize("dtype", ["uint8", "float32", "complex128"])
def test_large_scatters(rng, threads, dtype):
    values = random_array(rng, (300, 257, 3), dtype)
    for source in (values.copy(), values):
        for key in large_keys(rng):
            shape = source[key].shape
            check_write(rng, source, key, random_array(rng, shape, dtype))
            check_write(rng, source, key, pick(rng, (7, random_array(rng, shape[-1:], dtype))))


@pytest.mark.parametrize("shape", [(50,), (1 << 20,), (1 << 15, 40), (1 << 18, 3)])
def test_the_last_duplicate_wins(rng, threads, shape):
    index = rng.integers(0, shape[0], 40)[rng.integers(0, 40, 60_000)]
    values = random_array(rng, (index.size, *shape[1:]), "float32").copy()
    a = sw.zeros(shape, "float32")
    a[index] = values
    last = {position: i for i, position in enumerate(index.tolist())}
    assert_same(a[list(last)], values[list(last.values())])
    assert np.count_nonzero(np.asarray(a)) == len(last) * values[0].size


@pytest.mark.parametrize("size", [10, 300_000])
def test_overlapping_values_and_indices_are_read_as_if_copied(rng, threads, size):
    order = rng.permutation(size)
    for statement in (
        "a[1:] = b[:-1]",
        "a[:-1] = b[1:]",
        "a[::-1] = b",
        "a[::2] = b[: len(a) // 2]",
        "a[order] = b",
        "a[b] = order",
        "a[b] = b[::-1]",
        "a[b % 2 == 0] = b[: len(a) // 2]",
        "a.reshape(2, -1)[...] = b.reshape(-1, 2).T",
        "a[1:] += b[:-1]",
        "a -= b[::-1]",
        "a.view(bool)[b.view(bool)[::-1]] = False",
        "xp.add.at(a, b, b[::-1])",
    ):
        want, got = order.copy(), sw.array(order)
        exec(statement, {"xp": np, "a": want, "b": order.copy(), "order": order})
        exec(statement, {"xp": sw, "a": got, "b": got, "order": order})
        assert_same(got, want, note=statement)


@pytest.mark.parametrize("size", [5, 300_000])
def test_the_target_is_unchanged_after_an_error(threads, size):
    bad_last = sw.arange(200_000) % size
    bad_last[-1] = size
    huge = sw.full(size, 1e300)
    for statement, error in (
        ("a[bad_last] = 1", IndexError),
        ("sw.add.at(a, bad_last, 1)", IndexError),
        ("a.put(bad_last, 1)", IndexError),
        ("a[:3] = [1, 2]", ValueError),
        ("a[a == 0] = [1, 2]", ValueError),
        ("a[:3] = [1, 2, 2**40]", OverflowError),
        ("a[:3] = [1, 2, float('nan')]", ValueError),
        ("a[:3] = [1, 2, 'x']", ValueError),
        ("a[:3] = [1, 2, {}]", TypeError),
        ("a[:] = huge", FloatingPointError),
        ("a[:] = huge * 1j", sw.exceptions.ComplexWarning),
        ("a[:2] += 1.5", TypeError),
        ("a **= sw.arange(len(a))[::-1] - 1", ValueError),
    ):
        a = sw.zeros(size, "int32")
        with sw.errstate(all="raise"), pytest.raises(error):
            exec(statement, {"sw": sw, "a": a, "bad_last": bad_last, "huge": huge})
        assert not np.asarray(a).any(), statement


@pytest.mark.parametrize(
    "statement",
    [
        "a[0] = 1",
        "a[:] = 1",
        "a[[0]] = 1",
        "a[a == 0] = 1",
        "a.oindex[[0]] = 1",
        "a += 1",
        "a.put([0], 1)",
        "a.flat[0] = 1",
        "a.fill(1)",
        "a.real = 1",
        "sw.add.at(a, [0], 1)",
        "sw.exp(a, out=a)",
    ],
)
def test_no_path_writes_to_a_read_only_array(statement):
    a = sw.zeros(3)
    a.flags.writeable = False
    with pytest.raises(ValueError, match="read-only"):
        exec(statement, {"sw": sw, "a": a})
    assert a.tolist() == [0, 0, 0]


def test_augmented_assignment_acts_once_per_element():
    a = sw.arange(4)
    a[[0, 0, 2]] += 10
    a[a > 10] *= 2
    a[1] -= 5
    assert a.tolist() == [10, -4, 24, 3]


@pytest.mark.parametrize("name", ["add", "multiply", "maximum", "bitwise_xor", "less", "negative"])
def test_at_with_random_keys(rng, name):
    for _ in range(300):
        source = random_array(rng, random_shape(rng), pick(rng, DTYPES[1:9] + DTYPES[10:12]))
        key = random_key(rng, source.shape, mistakes=0)
        cells = outcome(np.arange(source.size).reshape(source.shape).__getitem__, key)
        if isinstance(cells, Exception):
            continue
        dtype = source.dtype if rng.random() < 0.7 else "int8"
        values = [random_array(rng, cells.shape[rng.integers(3) :], dtype)][
            : getattr(np, name).nin - 1
        ]
        want = source.flatten()
        flat_values = [np.broadcast_to(each, cells.shape).flatten() for each in values]
        failure = outcome(getattr(np, name).at, want, np.ravel(cells), *flat_values)
        a = sw.asarray(source)
        assert_same(outcome(getattr(sw, name).at, a, translated(rng, key), *values), failure)
        assert_same(a, want.reshape(source.shape), note=(key, source.dtype, dtype))


@pytest.mark.parametrize("shape", [(100,), (1 << 20,), (1 << 14, 48)])
def test_large_sums_at_add_in_order(rng, threads, shape):
    index = random_layout(rng, rng.integers(-shape[0], shape[0], 50_000))
    values = random_array(rng, (index.size, *shape[1:]), "float32").copy()
    got, want = sw.zeros(shape, "float32"), np.zeros(shape, "float32")
    sw.add.at(got, index, values)
    np.add.at(want, index, values)
    assert_same(got, want)


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64", "complex128"])
@pytest.mark.parametrize("density", [0.002, 0.1, 0.5, 0.995, 1])
def test_masks_of_any_density_move_dense_elements(rng, threads, dtype, density):
    for shape, mask_axes in (((70_001,), 1), ((2100, 37), 2), ((9001, 2), 1), ((3, 2500), 2)):
        source = random_array(rng, shape, dtype).copy()
        mask = rng.random(shape[:mask_axes]) < density
        assert_same(sw.asarray(source)[mask], source[mask])
        check_write(rng, source, (mask,), random_array(rng, source[mask].shape, dtype).copy())


@pytest.mark.parametrize("dtype", ["uint8", "int16", "float32", "float64", "complex128"])
def test_a_stepped_write_leaves_the_gaps_alone(rng, dtype):
    for step, value_step in itertools.product((2, 3, 4, 7, -2), (0, 1, 2, 3, -1)):
        source = random_array(rng, (2, 1999), dtype).copy()
        count = len(source[0, ::step])
        values = random_array(rng, (3 * count,), dtype).copy()
        values = values[::value_step][:count] if value_step else values[:1]
        check_write(rng, source, np.s_[:, ::step], values)
        check_write(rng, source, np.s_[1, ::step], values)


@pytest.mark.parametrize("place", [0, 1, 63, 64, 65, 150_000, 299_998, 299_999])
def test_ascending_indices_with_one_flaw(rng, threads, place):
    size = 600_000
    values = rng.random(size // 2)
    for flaw in (2 * place, 2 * place - 2, 0, -1, size, -size - 1, 2**63 - 1, -(2**63)):
        index = np.arange(0, size, 2)
        index[place] = flaw
        for write in (
            lambda xp, a, i=index: a.__setitem__(i, values),
            lambda xp, a, i=index: xp.add.at(a, i, values),
        ):
            got, want = sw.zeros(size), np.zeros(size)
            error = outcome(write, np, want)
            assert_same(outcome(write, sw, got), error)
            assert_same(got, np.zeros(size) if error else want)
