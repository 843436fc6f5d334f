"""Random keys of every kind, in NumPy's spelling and in Stridewise's."""

import numpy as np
from oracle import INTEGERS, pick, random_layout

import stridewise as sw


class Position:
    """An index that is only an `__index__`."""

    def __init__(self, value):
        self.value = value

    def __index__(self):
        return self.value

    def __repr__(self):
        return f"Position({self.value})"


def random_slice(rng, length):
    def bound():
        near = int(rng.integers(-length - 2, length + 3))
        return pick(rng, (None, None, near, near, near, np.array(near), 10**30, -(10**30)))

    return slice(bound(), bound(), pick(rng, (None, None, 1, 2, 3, -1, -2, 2**63, -(2**70))))


def random_positions(rng, shape, length, mistakes):
    dtype = np.dtype(pick(rng, INTEGERS))
    limits = np.iinfo(dtype)
    reach = max(length + (rng.random() < mistakes), 1)
    values = rng.integers(max(-reach, limits.min), min(reach, limits.max), shape)
    return random_layout(rng, np.asarray(values, dtype))


def random_index_array(rng, joint_shape, length, mistakes):
    shape = [1 if rng.random() < 0.3 else each for each in joint_shape]
    shape = shape[rng.integers(len(shape) + 1) :] if rng.random() < 0.3 else shape
    positions = random_positions(rng, shape, length, mistakes)
    spelling = rng.random()
    if spelling < 0.2 or positions.ndim == 0:
        return positions.tolist() if spelling < 0.2 else positions
    if spelling < 0.25:
        return tuple(positions.tolist())
    return range(length)[:: pick(rng, (1, -1, 2))] if spelling < 0.28 else positions


def random_mask(rng, shape, mistakes):
    shape = [length + (rng.random() < mistakes) for length in shape]
    mask = random_layout(rng, np.asarray(rng.random(shape) < pick(rng, (0, 0.1, 0.5, 0.5, 1))))
    return mask.tolist() if rng.random() < 0.2 and mask.size else mask


def random_key(rng, shape, mistakes=0.03, arrays=0.45):
    """A tuple that is usually a valid key for `shape`."""
    joint_shape = [pick(rng, (0, 1, 2, 2, 3, 3, 4)) for _ in range(rng.integers(1, 3))]
    lengths = list(shape) + [2] * (rng.random() < mistakes)
    key, has_ellipsis = [], False
    while rng.random() < (0.9 if lengths else 0.25):
        roll = rng.random()
        if roll < 0.12 and (not has_ellipsis or rng.random() < mistakes):
            key.append(...)
            has_ellipsis = True
            del lengths[: rng.integers(len(lengths) + 1)]
        elif roll < 0.24 or not lengths:
            flags = (True, True, False, np.True_, np.array(True)) if arrays else (None,)
            key.append(None if rng.random() < 0.7 else pick(rng, flags))
        elif rng.random() < arrays * 0.7:
            key.append(random_index_array(rng, joint_shape, lengths.pop(0), mistakes))
        elif rng.random() < arrays * 0.4:
            count = rng.integers(1, len(lengths) + 1)
            key.append(random_mask(rng, lengths[:count], mistakes))
            del lengths[:count]
        elif rng.random() < 0.4:
            position = int(random_positions(rng, (), lengths.pop(0), mistakes))
            key.append(pick(rng, (int, int, int, np.int64, Position))(position))
        else:
            key.append(random_slice(rng, lengths.pop(0)))
    return (*key, *[slice(None)] * len(lengths)) if has_ellipsis else tuple(key)


def translated(rng, key):
    """The same key, with most of NumPy's arrays and scalars replaced by ours."""

    def translate(item):
        if isinstance(item, slice):
            return slice(translate(item.start), translate(item.stop), item.step)
        if not isinstance(item, np.ndarray | np.generic) or rng.random() < 0.2:
            return item
        return sw.asarray(item) if isinstance(item, np.ndarray) else sw.asarray(item)[()]

    return tuple(map(translate, key))
