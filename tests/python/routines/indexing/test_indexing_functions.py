"""`oindex`, `vindex`, `normalize_index`, `explain`, `take`, `put` and their kin."""

import numpy as np
import pytest
from keys import random_key, random_mask, random_positions, random_slice
from oracle import assert_same, outcome, pick, random_array, random_shape

import stridewise as sw


def one_axis_at_a_time(source, key):
    """Outer indexing, from the last item to the first so that axis numbers stay put."""
    axis = source.ndim
    for item in reversed(key):
        axis -= item.ndim if getattr(item, "dtype", None) == np.dtype(bool) else 1
        source = source[(*[slice(None)] * axis, item, ...)]
    return source


def test_no_positions_in_an_array_without_a_flat_view():
    a = sw.arange(6).reshape(2, 3).T
    sw.put(a, [0], [])
    assert (sw.take(a, sw.arange(0)).shape, a.tolist()) == ((0,), [[0, 3], [1, 4], [2, 5]])


def test_oindex_acts_on_each_axis_alone(rng):
    for _ in range(500):
        shape = random_shape(rng, lengths=(1, 2, 3, 5))
        key, axis = [], 0
        while axis < len(shape):
            kind, length = rng.integers(4), shape[axis]
            taken = rng.integers(1, len(shape) - axis + 1) if kind == 3 else 1
            choices = (
                int(rng.integers(length)),
                random_slice(rng, length),
                random_positions(rng, random_shape(rng, 2), length, 0),
                np.array(random_mask(rng, shape[axis : axis + taken], 0)),
            )
            key.append(choices[kind])
            axis += taken
        source = random_array(rng, shape, "int32")
        a = sw.asarray(source)
        assert_same(sw.asarray(a.oindex[tuple(key)]), one_axis_at_a_time(source, key), note=key)

        cells = one_axis_at_a_time(np.arange(source.size).reshape(shape), key)
        values, want = random_array(rng, cells.shape, "int32"), source.copy()
        want.flat[cells.ravel()] = values.ravel()
        a.oindex[tuple(key)] = values
        assert_same(a, want, note=key)


def test_vindex_puts_the_broadcast_axes_first():
    source = np.arange(5 * 6 * 7 * 8).reshape(5, 6, 7, 8)
    a, all_, mask = sw.array(source), slice(None), np.eye(7, 8, dtype=bool)
    assert_same(a.vindex[:, [0], [0, 1], :], source[:, [0], [0, 1], :].transpose(1, 0, 2))
    assert_same(a.vindex[:, [0], :, [0, 1]], source[:, [0], :, [0, 1]])
    assert_same(a.vindex[:, [0], 0, :], source[:, [0], 0, :].transpose(1, 0, 2))
    assert_same(a.vindex[:, 0, mask], source[:, 0][:, mask])
    assert_same(a.vindex[:, [0, 1], mask], source[:, :2][:, :, mask].transpose(1, 0, 2))
    values = np.arange(2 * 5 * 8).reshape(2, 5, 8)
    a.vindex[all_, [1, 2], [3, 4], all_] = values
    source[:, [1, 2], [3, 4], :] = values.transpose(1, 0, 2)
    assert_same(a, source)


def test_normalize_index_and_explain_agree_with_indexing(rng):
    for _ in range(1500):
        source = random_array(rng, random_shape(rng), "int16")
        key = random_key(rng, source.shape)
        want = outcome(source.__getitem__, key)
        normal, story = (
            outcome(sw.normalize_index, key, source.shape),
            outcome(sw.explain, source, key),
        )
        if isinstance(want, Exception):
            assert_same(normal, want, note=key)
            assert_same(story, want, note=key)
            continue
        assert not any(item is Ellipsis for item in normal)
        assert_same(sw.asarray(sw.asarray(source)[normal]), np.asarray(want), note=key)
        assert story.shape == want.shape
        assert [axis for step in story.steps for axis in step.axes] == list(range(source.ndim))
        assert {axis for step in story.steps for axis in step.result_axes} == set(range(want.ndim))


@pytest.mark.parametrize("mode", ["raise", "wrap", "clip"])
def test_take_and_put(rng, mode):
    for _ in range(400):
        source = random_array(rng, random_shape(rng, lengths=(1, 2, 3, 5)), "float32")
        axis = pick(rng, (None, 0, -1, 1))
        index = rng.integers(-3, 4, random_shape(rng, 2)).astype(pick(rng, ("int8", "int64")))
        a = sw.asarray(source)
        got = outcome(sw.take, a, index, axis, mode=mode)
        assert_same(
            got, outcome(np.take, source, index, axis, mode=mode), note=(source.shape, axis)
        )
        assert isinstance(got, Exception) or not sw.shares_memory(got, a)

        values, want = random_array(rng, random_shape(rng, 2), "float32"), source.copy()
        failure = outcome(np.put, want, index, values, mode)
        before = source.copy()
        assert_same(outcome(sw.put, a, index, values, mode), failure)
        assert_same(a, before if failure else want)


def test_along_axis(rng):
    for _ in range(400):
        source = random_array(rng, (3, *random_shape(rng, 3, (1, 2, 4))), "int32")
        axis = pick(rng, (None, *range(-1, source.ndim)))
        shape = [pick(rng, (1, length)) for length in source.shape]
        shape[axis or 0] = rng.integers(4)
        length = source.size if axis is None else source.shape[axis]
        index = rng.integers(-length, length, shape[:1] if axis is None else shape)
        a = sw.asarray(source)
        assert_same(sw.take_along_axis(a, index, axis), np.take_along_axis(source, index, axis))
        want = source.copy()
        np.put_along_axis(want, index, -1, axis)
        sw.put_along_axis(a, index, -1, axis)
        assert_same(a, want)


@pytest.mark.parametrize("vectors", [([0, 2], [True, False, True]), ([], [1]), ([[0]],), ()])
def test_ix(vectors):
    assert_same(outcome(sw.ix_, *vectors), outcome(np.ix_, *vectors))


def test_flat(rng):
    for _ in range(400):
        source = random_array(rng, random_shape(rng, lengths=(1, 2, 3)), "int32")
        a, size = sw.asarray(source), source.size
        choices = (int(rng.integers(-size - 1, size + 1)), slice(1, None, 2), slice(None, None, -1))
        key = pick(rng, (*choices, rng.integers(-size, size, (2, 2)), rng.random(size) < 0.5))
        assert_same(outcome(a.flat.__getitem__, key), outcome(source.flat.__getitem__, key))
        assert [int(each) for each in a.flat] == list(source.flat)
        want, value = source.copy(), 5 if isinstance(key, int) else [7, 8, 9]
        assert_same(
            outcome(a.flat.__setitem__, key, value), outcome(want.flat.__setitem__, key, value)
        )
        assert_same(a, want)


@pytest.mark.parametrize("key", [True, False, [True, False], [1.0], None, (0, 0), np.ones(3, bool)])
def test_odd_keys_of_flat(key):
    got = outcome(sw.arange(2).flat.__getitem__, key)
    assert_same(got, outcome(np.arange(2).flat.__getitem__, key))


@pytest.mark.parametrize("key", [0, (0, 0, ...), [0], slice(1)])
def test_a_list_that_is_deeper_than_its_target(key):
    got = outcome(sw.zeros((2, 1)).__setitem__, key, [[[1]]])
    assert_same(got, outcome(np.zeros((2, 1)).__setitem__, key, [[[1]]]))
