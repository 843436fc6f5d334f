"""`cond`, `while_loop` and `TensorArray` mean the same eagerly, on meta arrays and traced."""

import pytest
from modes import assert_describes, assert_runs_as_eager
from oracle import outcome

import stridewise as sw

SAMPLES = [[], [3.0], [-2.0, 1.0], [1.0, -4.0, 2.0, 0.5, 7.0], [-1.0, -1.0, -3.0]]


def branches_of_other_lengths(x):
    return sw.cond(x.sum() > 0, lambda a: (a[1:], 1), lambda a: (a[a < 0], a.sum()), x)


def branch_on_a_length(x):
    return sw.cond(x.shape[0] == 0, lambda: sw.zeros(()), lambda: x.max()[...])


def writes_in_branches(x):
    tail, plain = x[1:], sw.zeros(2)

    def positive(a):
        a[::2] = 9
        plain[0] = 1
        return a

    def otherwise(a):
        sw.cond(a.size > 2, lambda: tail.__imul__(2), lambda: tail)
        return -a

    result = sw.cond(x.sum() > 0, positive, otherwise, x)
    result[:1] = 5
    return result, tail, plain


def running_total(x):
    def body(state):
        state["out"][state["i"]] = total = state["total"] + x[state["i"]]
        return {"total": total, "i": state["i"] + 1, "out": state["out"]}

    start = {"i": 0, "total": 0, "out": sw.zeros_like(x)}
    end = sw.while_loop(lambda state: state["i"] < x.shape[0], body, start)
    return end["out"], start["out"]


def shrinking_and_growing(x):
    def body(rest, kept):
        return rest[rest > rest.min()], sw.append(kept, rest.min())

    return sw.while_loop(lambda rest, kept: rest.size > 0, body, (x, sw.zeros(0)))


def nested_loops_write_outer_arrays(x):
    swaps = sw.zeros(1, int)

    def sweep(i):
        def step(j):
            def swap():
                pair = sw.zeros(2)
                pair[:] = x[j : j + 2]
                x[j : j + 2] = pair[::-1]
                swaps[0] += 1

            sw.cond(x[j] > x[j + 1], swap, lambda: None)
            return j + 1

        sw.while_loop(lambda j: j < x.size - 1, step, 0)
        return i + 1

    sw.while_loop(lambda i: i < x.size, sweep, 0)
    return swaps


def state_that_starts_over(x):
    def body(i, a, b):
        b[:1] += 1
        return i + 1, x * 2, a

    return sw.while_loop(lambda i, a, b: i < 3, body, (0, x, x))[1:]


def list_in_the_state(x):
    def body(i, items):
        items[i] = x[: i + 1]
        return i + 1, items

    _, items = sw.while_loop(lambda i, _: i < x.size, body, (0, sw.TensorArray()))
    return items.concat(), items[-1], items.length, items[::2].concat()


def list_from_outside(x):
    items = sw.TensorArray([sw.zeros(2)])

    def body(i):
        sw.cond(x[i] > 0, lambda: items.append(items[-1] + x[i]), lambda: None)
        return i + 1

    sw.while_loop(lambda i: i < x.size, body, 0)
    return items.stack(), items.stack(-1), items[: items.length - 1].length


def list_at_traced_positions(x):
    items = sw.TensorArray([x, x + 1, x + 2])
    position = (x > 0).sum() % 4
    items[position] = -x
    x[...] = 0
    return items[position], items[position:].stack(), items[0]


def write_after_passing_through(x):
    y = x * 2
    chosen = sw.cond(x.sum() > 0, lambda: y, lambda: -y)
    looped = sw.while_loop(lambda a: a.size > 3, lambda a: a[1:], y)
    y[:1] = 9
    return chosen, looped, y


PROGRAMS = [
    write_after_passing_through,
    branches_of_other_lengths,
    branch_on_a_length,
    writes_in_branches,
    running_total,
    shrinking_and_growing,
    nested_loops_write_outer_arrays,
    state_that_starts_over,
    list_in_the_state,
    list_from_outside,
    list_at_traced_positions,
]
#: These write to arrays that have data, which only a trace can follow.
ONLY_TRACED = (writes_in_branches, nested_loops_write_outer_arrays)


@pytest.mark.parametrize("program", PROGRAMS)
def test_graphs_give_the_eager_results(program):
    def as_arrays(x):
        result = program(x)
        return [sw.asarray(each, float) for each in result] if type(result) is tuple else result

    graph = sw.trace(as_arrays, sw.meta("n"))
    assert sum(assert_runs_as_eager(graph, as_arrays, [sw.array(x)]) for x in SAMPLES) >= 4
    again = sw.trace(graph, sw.meta("m"))
    example = sw.array(SAMPLES[3])
    for other in (again, sw.trace(as_arrays, example)):
        assert assert_runs_as_eager(other, as_arrays, [example])


@pytest.mark.parametrize("program", [each for each in PROGRAMS if each not in ONLY_TRACED])
def test_meta_arrays_give_the_eager_shapes(program):
    def arrays_of(x):
        result = program(x)
        return result[:1] if type(result) is tuple else result

    got = arrays_of(sw.meta("n"))
    for x in SAMPLES[1:]:
        assert_describes(got, outcome(arrays_of, sw.array(x)), {"n": len(x)})


def test_eager_results():
    x = sw.array(SAMPLES[3])
    assert running_total(x)[0].tolist() == [1, -3, -1, -0.5, 6.5]
    assert shrinking_and_growing(x)[1].tolist() == [-4, 0.5, 1, 2, 7]
    assert list_from_outside(x)[0][:, 0].tolist() == [0, 1, 3, 3.5, 10.5]
    assert nested_loops_write_outer_arrays(x).tolist() == [3]
    assert x.tolist() == [-4, 0.5, 1, 2, 7]


def test_lengths_that_do_not_change_keep_their_names():
    x = sw.meta(("n", 3))
    assert sw.cond(x.any(), lambda: x[1:], lambda: x[:-1]).shape == x[1:].shape
    rows, columns = sw.while_loop(lambda a: a.any(), lambda a: a[1:], x).shape
    assert columns == 3 and rows != "n"


def write_in_condition(x):
    return sw.while_loop(lambda a: a.__iadd__(1).any(), lambda a: a, x)


def write_to_a_shared_state(x):
    def body(a):
        a += 1
        return x

    return sw.while_loop(lambda a: a.any(), body, x)


def leak_from_a_branch(x):
    leaked = []
    sw.cond(x.any(), lambda: leaked.append(x + 1), lambda: None)
    return leaked[0] * 2


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        (lambda x: sw.cond(x.any(), lambda: x, lambda: x > 0), TypeError, r"float64\[n\] and bool"),
        (lambda x: sw.cond(x.any(), lambda: (x, x), lambda: [x]), TypeError, "structure"),
        (lambda x: sw.cond(x.any(), lambda: x, lambda: (x, x)), TypeError, "structure"),
        (lambda x: sw.cond(sw.ones(2) > x[0], lambda: x, lambda: x), ValueError, "one element"),
        (lambda x: sw.while_loop(sw.any, lambda a: a[None], x), TypeError, "number of axes"),
        (write_in_condition, ValueError, "must not write"),
        (write_to_a_shared_state, ValueError, "return a copy"),
        (leak_from_a_branch, ValueError, "outside the trace, branch or loop"),
        (lambda x: sw.TensorArray([x])[x.argmax() :].__len__(), TypeError, r"use \.length"),
        (lambda x: sw.TensorArray()[x.argmax()], IndexError, "empty"),
    ],
)
def test_mistakes_are_named(function, error, message):
    with pytest.raises(error, match=message):
        sw.trace(function, sw.meta("n"))


def test_a_tensor_array_checks_positions_and_elements():
    source = sw.zeros(2)
    items = sw.TensorArray([source])
    source[0] = 1
    assert (items[0].tolist(), len(items), len(items[1:])) == ([0, 0], 1, 0)
    for error, message, attempt in [
        (IndexError, "index 1 is out of bounds", lambda: items[1]),
        (IndexError, "cannot write at 2", lambda: items.__setitem__(2, source)),
        (TypeError, "cannot hold a 1-dimensional one of int64", lambda: items.append([1, 2])),
        (ValueError, "read-only", lambda: items[0].fill(1)),
        (ValueError, "at least one array", lambda: items[:0].stack()),
    ]:
        with pytest.raises(error, match=message):
            attempt()


class Model:
    __slots__ = ("__dict__", "slot")

    def __init__(self):
        self.seen, self.slot, self.parts = sw.zeros(2), sw.zeros(2), {"a": [sw.zeros(2)]}

    def mark(self):
        self.seen[0] = 1


@pytest.mark.parametrize(
    "write",
    [
        lambda model: model.seen.fill(1),
        lambda model: model.slot[1:].fill(1),
        lambda model: model.parts["a"][0].fill(1),
        lambda model: model.mark(),
    ],
)
def test_a_body_cannot_write_to_data_behind_attributes_and_calls(write):
    model = Model()

    def body(x):
        write(model)
        return x + 1

    for function in (
        lambda x: sw.cond(x > 0, body, lambda x: x, x),
        lambda x: sw.while_loop(lambda x: x < 0, body, x),
    ):
        with pytest.raises(ValueError, match="outlives it"):
            sw.trace(function, sw.meta(()))
        assert not (model.seen.any() or model.slot.any() or model.parts["a"][0].any())
