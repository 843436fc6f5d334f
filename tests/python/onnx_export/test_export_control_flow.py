"""Branches, loops, lists of arrays, and writes through views."""

import numpy as np
import pytest

import stridewise as sw

from .exported import Exported, check, in_bfloat16

VECTOR, COUNT = sw.meta(("n",), "float32"), sw.meta((), "int64")
VECTORS = [np.float32(each) for each in ([], [3], [-1], [1, -2, 3, 4, -9, 5])]

pytestmark = pytest.mark.parametrize("opset", [13, 18])


def check_all(function, opset, counts=(0, 1, 3), vectors=VECTORS):
    exported = Exported(function, VECTOR, COUNT, opset=opset)
    for x in vectors:
        for count in counts:
            exported.check(x, np.int64(count), note=f"{x}, {count}")
    return exported


def test_branches_may_assign_and_differ_in_length(opset):
    def function(x, k):
        def clear(x):
            x[x < 0] = 0
            return x[::2], k

        kept, number = sw.cond(x.sum() > k, clear, lambda x: (x[x > 0], sw.asarray(7)), x)
        return kept * 2, number, x, sw.zeros(kept.shape)

    assert "If" in check_all(function, opset).operators


def test_a_branch_that_is_not_taken_does_not_fail(opset):
    def function(x, k):
        return sw.cond(k < x.shape[0], lambda: x[k], lambda: x.sum())

    check_all(function, opset)


def test_nested_loops_assign_and_grow(opset):
    def function(x, k):
        def outer(state):
            i, x, grown = state
            _, x = sw.while_loop(lambda s: s[0] < x.shape[0], add_to_rest, (i, x))
            return i + 1, x, sw.concatenate([grown, x[x > 0]])

        def add_to_rest(state):
            j, x = state
            x[j:] += sw.cond(j % 2 == 0, lambda: x[0], lambda: -x[j])
            return j + 1, x

        return sw.while_loop(lambda state: state[0] < k, outer, (sw.asarray(0), x, x[:0]))

    assert check_all(function, opset).operators.count("Loop") == 2


def test_writes_through_views(opset):
    def function(x, k):
        table = sw.stack([x, -x, 2 * x])
        rows, turned = table[1:], table.T
        rows[:, ::2] += 1
        turned[k:, 0] = 5
        table.reshape(-1)[::-3] *= 2
        table.diagonal().copy()[...] = 0
        return table, rows, turned

    check_all(function, opset)


def collected(x, k):
    def append(state):
        i, items = state
        items.append(x * i.astype("float32"))
        return i + 1, items

    return sw.while_loop(lambda state: state[0] < k, append, (sw.asarray(0), sw.TensorArray()))[1]


def test_lists_grow_in_loops(opset):
    def function(x, k):
        items = collected(x, k)
        items.append(x)
        return items.stack(), items.stack(1), items.concat(), items[::-2].stack(), items[k]

    check_all(function, opset)


def test_lists_are_written_at_traced_positions(opset):
    def function(x, k):
        items = sw.TensorArray([x, x[1:]])
        items[k] = x[::-2] + 1
        items[0] = -items[0]
        return items.concat(), items[-1], items[k:].concat()

    check_all(function, opset, counts=(-2, -1, 0, 1, 2))


def test_lists_pass_through_branches(opset):
    def function(x, k):
        def longer(items):
            items.append(-x)
            return items

        return sw.cond(k > 0, longer, lambda items: items, sw.TensorArray([x])).stack()

    check_all(function, opset)


def test_a_list_may_be_empty_in_one_branch(opset):
    def function(x, k):
        items = sw.cond(k > 0, lambda: sw.TensorArray([x, x]), sw.TensorArray)
        count = items.length
        items.append(-x)
        return items.concat(), count

    check_all(function, opset)


def test_bfloat16_passes_through_branches_and_loops(opset):
    def function(x):
        sw.add.at(x, ([0, 0, -1], [1, 1, 0]), x[0, 0])
        x[x[:, 0] > 1, ::-2] = x[-1, -1]
        y = sw.cond(x[0, 0] > 0, lambda: x.cumsum(1), lambda: sw.sort(x))
        return sw.while_loop(lambda y: y.max() < 100, lambda y: y * 1.7, abs(y).reshape(x.T.shape))

    x = np.float32([[1.1, 2.2, 3.3], [0.4, 5.5, 6.6]])
    check(in_bfloat16(function), x, opset=opset).check(-x)
