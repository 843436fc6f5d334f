"""Random reads and writes, exported once and run at other sizes than the traced ones."""

import numpy as np
import pytest
from oracle import FLOATS, INTEGERS, outcome, pick, random_values

import stridewise as sw

from .exported import OPSETS, THOROUGH, Exported

KEYS = 700 if THOROUGH else 60
LENGTHS = (0, 1, 1, 2, 3, 3, 4, 6)


class RandomKey:
    """A key over axes with named lengths. Its arrays and some of its bounds are inputs."""

    def __init__(self, rng, shape):
        self.rng, self.shape = rng, shape
        self.inputs = []  # For each, its shape in names, its dtype, and what makes values.
        self.items = []  # For each, a function of the array and the inputs.
        self.joint = [pick(rng, ("j", "k", 2)) for _ in range(rng.integers(1, 3))]
        axes, has_ellipsis = list(range(len(shape))), False
        while rng.random() < (0.9 if axes else 0.2):
            roll = rng.random()
            if roll < 0.1 and not has_ellipsis:
                has_ellipsis = True
                self.items.append(self.fixed(...))
                del axes[: rng.integers(len(axes) + 1)]
            elif roll < 0.2 or not axes:
                flag = self.mask([]) if rng.random() < 0.15 else None
                self.items.append(flag or self.fixed(pick(rng, (None, None, None, True, False))))
            elif roll < 0.35:
                count = rng.integers(1, min(len(axes), 2) + 1)
                self.items.append(self.mask([axes.pop(0) for _ in range(count)]))
            else:
                make = pick(rng, [self.slice] * 4 + [self.array] * 3 + [self.integer, self.listed])
                self.items.append(make(axes.pop(0)))
        self.items += [self.fixed(slice(None))] * (len(axes) * has_ellipsis)

    def __call__(self, x, inputs):
        return tuple(item(x, inputs) for item in self.items)

    def fixed(self, item):
        return lambda x, inputs: item

    def input(self, shape, dtype, make):
        number = len(self.inputs)
        self.inputs.append((shape, dtype, make))
        return lambda x, inputs: inputs[number]

    def positions(self, axis, shape):
        dtype = pick(self.rng, ["int64"] * 4 + INTEGERS)

        def make(shape, lengths):
            reach = max(lengths[axis], 1)
            return self.rng.integers(0 if dtype[0] == "u" else -reach, reach, shape)

        return self.input(shape, dtype, make)

    def integer(self, axis):
        choice = self.rng.integers(4)
        if choice == 0:
            return lambda x, inputs: x.shape[axis] // 2
        return (
            self.positions(axis, ()) if choice == 1 else self.fixed(pick(self.rng, (0, -1, 1, -2)))
        )

    def listed(self, axis):
        items = [self.integer(axis) for _ in range(pick(self.rng, (1, 2, 2)))]
        return lambda x, inputs: [item(x, inputs) for item in items]

    def array(self, axis):
        shape = [1 if self.rng.random() < 0.25 else n for n in self.joint]
        return self.positions(axis, shape[pick(self.rng, (0, 0, len(shape) - 1)) :])

    def mask(self, axes):
        def make(shape, lengths):
            return self.rng.random(shape) < pick(self.rng, (0, 0.3, 0.7, 1))

        return self.input([self.shape[axis] for axis in axes], "bool", make)

    def slice(self, axis):
        rng, near = self.rng, [*range(-7, 8), 2**31 - 1, 2**63 - 1, -(2**63)]

        def bound():
            choice, shift = rng.integers(8), int(rng.integers(-3, 2))
            if choice == 0:
                return self.input((), "int64", lambda *_: pick(rng, near))
            if choice == 1:
                return lambda x, inputs: x.shape[axis] + shift
            return self.fixed(pick(rng, near) if choice < 5 else None)

        steps = (1, 2, 3, -1, -1, -2, 2**63 - 1, -(2**63))
        if rng.random() < 0.12:
            step = self.input((), "int64", lambda *_: pick(rng, steps))
        else:
            step = self.fixed(pick(rng, steps) if rng.random() < 0.5 else None)
        parts = bound(), bound(), step
        return lambda x, inputs: slice(*(part(x, inputs) for part in parts))


class RandomCase:
    def __init__(self, rng, indexers):
        self.rng = rng
        self.dtype = pick(rng, ["float32", "int64"] * 3 + ["bool", *INTEGERS, *FLOATS])
        self.shape = [pick(rng, (name, name, name, 3, 1)) for name in "abcd"[: rng.integers(5)]]
        self.key = RandomKey(rng, self.shape)
        self.indexer = pick(rng, indexers)
        self.opset = pick(rng, [13, *OPSETS])

    def indexed(self, x):
        return getattr(x, self.indexer) if self.indexer else x

    def arguments(self):
        """Valid arguments of new sizes, and the shape that the key selects; or None."""
        for _ in range(4):
            sizes = {name: pick(self.rng, LENGTHS) for name in "abcdjk"}
            lengths = [sizes.get(n, n) for n in self.shape]
            arrays = [random_values(self.rng, lengths, self.dtype)]
            for shape, dtype, make in self.key.inputs:
                arrays.append(np.asarray(make([sizes.get(n, n) for n in shape], lengths), dtype))
            selected = outcome(self.read, *map(sw.array, arrays))
            if not isinstance(selected, Exception):
                return arrays, selected.shape
        return None

    def read(self, x, *inputs):
        return self.indexed(x)[self.key(x, inputs)]

    def check(self, function, value_shape=None):
        """Whether the key had valid arguments. `value_shape` makes that of one more."""
        runs = list(filter(None, (self.arguments() for _ in range(4))))
        if not runs:
            return False
        shapes = [self.shape, *(shape for shape, _, _ in self.key.inputs)]
        if value_shape:
            for arrays, selected in runs:
                arrays.append(random_values(self.rng, value_shape(selected), self.dtype))
            shapes.append([None] * runs[0][0][-1].ndim)
        runs = [arrays for arrays, _ in runs]
        runs = [a for a in runs if not isinstance(outcome(function, *map(sw.array, a)), TypeError)]
        if not runs:
            return False
        style = self.rng.random()
        if style < 0.1:
            runs, shapes = runs[:1], [a.shape for a in runs[0]]
        elif style < 0.25:
            shapes = [[None] * len(shape) for shape in shapes]
        metas = [sw.meta(tuple(shape), a.dtype) for shape, a in zip(shapes, runs[0], strict=True)]
        exported = Exported(function, *metas, opset=self.opset)
        for arrays in runs:
            key = self.key(arrays[0], arrays[1:])
            exported.check(*arrays, note=f"{arrays[0].shape} {self.indexer} {key} at {self.opset}")
        return True

    def value_shape(self):
        """Some of the last axes of the selection, with 1 for some lengths."""
        ndim, ones = pick(self.rng, (0, 1, 2, 9, 9)), self.rng.random(9) < 0.2
        return lambda shape: [1 if ones[i] else n for i, n in enumerate(shape[::-1][:ndim])][::-1]


def reading(case):
    return case.check(case.read)


def writing(case):
    def write(x, *inputs):
        case.indexed(x)[case.key(x, inputs)] = inputs[-1]
        return x

    return case.check(write, case.value_shape())


def updating(case):
    def update(x, *inputs):
        case.indexed(x)[case.key(x, inputs)] += inputs[-1]
        return x

    return case.check(update, case.value_shape())


def applying_at(case):
    ufunc = pick(case.rng, (sw.add, sw.add, sw.multiply, sw.maximum, sw.minimum, sw.not_equal))

    def apply(x, *inputs):
        ufunc.at(x, case.key(x, inputs), inputs[-1])
        return x

    return case.check(apply, case.value_shape())


@pytest.mark.parametrize("use", [reading, writing, updating, applying_at])
def test_random_keys(rng, use):
    indexers = [""] if use is applying_at else ["", "", "oindex", "vindex"]
    checked = sum(use(RandomCase(rng, indexers)) for _ in range(KEYS))
    assert checked > 0.7 * KEYS
