"""A graph gives the results and has the effects of the function that it was traced from."""

import collections

import numpy as np
import pytest
from keys import random_key
from modes import assert_runs_as_eager
from oracle import outcome, pick, random_shape, random_values

import stridewise as sw
from stridewise.exceptions import NoDataError

INDEXERS = [lambda a: a, lambda a: a.oindex, lambda a: a.vindex]


def vectors(*lengths):
    return [sw.arange(float(n)) - 1 for n in lengths]


def check(function, sizes=(0, 1, 2, 5)):
    """For a function of one vector: traced with a named length, and at one size."""
    graph = sw.trace(function, sw.meta("n"))
    assert sum(assert_runs_as_eager(graph, function, [x]) for x in vectors(*sizes)) > 0
    assert assert_runs_as_eager(sw.trace(function, *vectors(5)), function, vectors(5))
    return graph


def with_inputs(rng, key):
    """Arrays that stand for parts of a key, and a function from those back to the key."""
    inputs = []

    def lift(item):
        if isinstance(item, slice):
            bounds = [lift(bound) for bound in (item.start, item.stop, item.step)]
            return lambda given: slice(*(bound(given) for bound in bounds))
        if isinstance(item, list) and item and type(item[0]) is int:
            entries = [lift(entry) for entry in item]
            return lambda given: [entry(given) for entry in entries]
        is_number = type(item) is int and abs(item) < 2**63
        if not (is_number or isinstance(item, np.ndarray)) or rng.random() < 0.3:
            return lambda given: item
        inputs.append(sw.array(item)[() if is_number and rng.random() < 0.5 else ...])
        place = len(inputs) - 1
        return lambda given: given[place]

    items = [lift(item) for item in key]
    return inputs, lambda given: tuple(item(given) for item in items)


@pytest.mark.parametrize("indexer", INDEXERS, ids=["numpy", "outer", "pointwise"])
@pytest.mark.parametrize("action", ["read", "write", "update"])
def test_random_keys_at_other_sizes(indexer, action, rng):
    valid = 0
    for _ in range(80):
        shape = random_shape(rng)
        key = random_key(rng, shape, mistakes=0)
        inputs, build = with_inputs(rng, key)

        def function(a, *given, build=build):
            key = build(given)
            if action == "write":
                indexer(a)[key] = -indexer(a)[key]
            elif action == "update":
                indexer(a)[key] += 1
            return indexer(a)[key], indexer(a)[key].shape

        a = sw.asarray(random_values(rng, shape, "int32"))
        if isinstance(outcome(function, a.copy(), *inputs), Exception):
            continue
        examples = [x if x.ndim == 0 else sw.meta([None] * x.ndim, x.dtype) for x in (a, *inputs)]
        graph = sw.trace(function, *examples)
        for other in (shape, *([pick(rng, (n, n, 0, 1, n + 2)) for n in shape] for _ in range(3))):
            a = sw.asarray(random_values(rng, other, "int32"))
            valid += assert_runs_as_eager(graph, function, [a, *inputs], key)
    assert valid > 120


VIEWS = [
    lambda a: a[1:],
    lambda a: a[..., ::-2],
    lambda a: a[None],
    lambda a: a[0, ...],
    lambda a: a.T,
    lambda a: sw.flip(a),
    lambda a: sw.expand_dims(a, -1),
    lambda a: a.reshape(-1),
    lambda a: a.reshape(-1, 2, order="F"),
    lambda a: a.ravel("K"),
    lambda a: a.real,
    lambda a: a.imag,
    lambda a: a.view("int32"),
    lambda a: a.copy(),
    lambda a: a[a.shape[0] // 2 :],
]


def test_random_writes_reach_the_base_and_its_other_views(rng):
    valid = 0
    for _ in range(250):
        steps = [
            (pick(rng, VIEWS), rng.integers(i + 1), rng.integers(i + 2), rng.integers(3))
            for i in range(4)
        ]

        def function(a, steps=steps):
            arrays = [a]
            for view, source, target, how in steps:
                arrays.append(view(arrays[source]))
                if how == 0:
                    arrays[target] += 1
                elif how == 1:
                    arrays[target][..., :1] = len(arrays)
            return arrays

        a = sw.asarray(random_values(rng, (4, 2, 6), pick(rng, ("int32", "complex64"))))
        if not isinstance(outcome(function, a.copy()), Exception):
            valid += assert_runs_as_eager(sw.trace(function, a), function, [a])
    assert valid > 100


def test_lengths_stand_in_keys_shapes_and_arithmetic():
    def function(x):
        n = x.shape[0]
        x[n // 2 :: n + 1] = n
        return x[: n - 2], x[[0, n - 1]], x.astype("float32") / n, n % 2, n / 2, sw.ones((n, n))

    check(function)


def test_a_mask_that_selects_nothing():
    def function(x):
        x[x > 99] = x[x > 99] * 2
        x[x > 99] = 1
        return x[x > 99]

    check(function)


def test_scalars_are_copies_and_rebind():
    def function(x):
        first = kept = x[0]
        first += 1
        x[0], x[1] = x[1], x[0]
        view = x[0, ...]
        view += 5
        return first, kept, x[x.argmax()]

    check(function)


def test_a_scalar_keeps_what_a_changed_argument_held():
    def function(x):
        old = x[()]
        row = old.reshape(1)
        x += 1
        return old, row

    assert assert_runs_as_eager(sw.trace(function, sw.meta(())), function, [sw.array(2.0)])


def test_nested_arguments_results_and_constants():
    Pair = collections.namedtuple("Pair", "low high")
    table = sw.arange(4)

    def function(given, scale):
        x, (i,) = given["x"], given["rest"]
        return {"pair": Pair(x * scale, [table[i], None]), "table": table, "n": x.shape[0]}

    graph = sw.trace(function, {"x": sw.meta("n", "float32"), "rest": [sw.meta(1, int)]}, 2.0)
    table[:] = 0
    result = graph({"rest": [sw.array([3])], "x": sw.ones(2, "float32")}, 0.5)
    assert (result["pair"].low.tolist(), result["pair"].low.dtype) == ([0.5, 0.5], "float32")
    assert (result["pair"].high[0].tolist(), result["pair"].high[1], result["n"]) == ([3], None, 2)
    result["table"][:] = 9
    again = graph({"x": sw.ones(0, "float32"), "rest": [sw.array([1])]}, 1)
    assert again["table"].tolist() == [0, 1, 2, 3]


def test_a_constant_that_changes_while_tracing():
    def function(x):
        offset = sw.zeros(1)
        before = x + offset
        offset[0] = 5
        return before, x + offset

    check(function)


def test_writes_to_arrays_that_the_function_makes():
    def function(x):
        out, total, grid = sw.zeros(3), sw.zeros(()), sw.ones((2, 2))
        out[x.argmin()] = x[-1]
        total += x.sum()
        grid[:, 1] *= x[:2]
        return out * 2, total, grid.T

    check(function)


def test_writes_that_a_graph_cannot_make_are_refused():
    outside = sw.arange(3.0)

    def to_outside(x):
        outside[0] = x[0]

    def to_shared(x):
        out = sw.zeros(3)
        view = out[1:]
        out[0] = x[0]
        return view

    with pytest.raises(ValueError, match="outlives it"):
        sw.trace(to_outside, sw.meta(3))
    assert type(outside) is sw.ndarray and outside.tolist() == [0, 1, 2]
    with pytest.raises(NoDataError, match="share"):
        sw.trace(to_shared, sw.meta(3))


@pytest.mark.parametrize(
    ("function", "error", "message"),
    [
        # These three have no source to read.
        (
            eval("lambda x: 1 if x.sum() > 0 else 2"),
            NoDataError,
            "traced array.*sw.cond, sw.while_loop",
        ),
        (eval("lambda x: 1 if x.shape[0] == 3 else 2"), NoDataError, "n == 3.*sw.cond"),
        (eval("lambda x: 1 if x.size else 2"), NoDataError, "n != 0.*sw.cond"),
        (lambda x: x + sw.meta("n"), ValueError, "meta array that is no argument"),
        (lambda x: sw.zeros(sw.meta("m").shape), ValueError, "length m does not follow"),
        (lambda x: x.squeeze(), ValueError, "needs axis="),
        (lambda x: sw.random.rand(x.size), NotImplementedError, "random"),
        (lambda x: sw.as_strided(x, (2,), (4,)), NotImplementedError, "as_strided"),
    ],
)
def test_what_cannot_be_traced_says_so(function, error, message):
    with pytest.raises(error, match=message):
        sw.trace(function, sw.meta("n"))


def test_arguments_must_fit():
    def scale(x, y):
        x *= y[1:]

    x = sw.meta("n")
    graph = sw.trace(scale, x, sw.pad(x, (1, 0)))
    shared, frozen = sw.ones(3), sw.broadcast_to(1.0, 2)
    for arguments, error, message in [
        ((sw.ones(2), sw.ones(2)), ValueError, r"y was traced as float64\[n \+ 1\], here \(3,\)"),
        ((sw.ones(2, int), shared), TypeError, "has dtype int64"),
        ((sw.ones((2, 1)), shared), ValueError, r"has shape \(2, 1\)"),
        ((shared,), TypeError, r"structure \(array, array\)"),
        ((shared[:2], shared), ValueError, "overlaps"),
        ((frozen, shared), ValueError, "read-only"),
    ]:
        with pytest.raises(error, match=message):
            graph(*arguments)


def test_tracing_leaves_its_examples_alone_and_notes_the_line():
    def function(x):
        x[1:] += 1
        return x.sum()

    example = sw.zeros(3)
    graph = sw.trace(function, example)
    assert example.tolist() == [0, 0, 0]
    first = function.__code__.co_firstlineno
    assert [(node.file, node.line - first) for node in graph.nodes] == [
        (__file__, line) for line in (1, 1, 1, 2)
    ]
    assert str(graph).splitlines() == [
        "graph function(x: float64[3]):",
        "    %1: float64[2] = x[1:]",
        "    %2: float64[2] = add(%1, 1)",
        "    %3: float64[3] = set_item(x[1:], %2)",
        "    %4: float64[] = reduce(add, %3)",
        "    x[...] = %3",
        "    return %4",
    ]


def test_nodes_name_their_arguments():
    def function(x):
        return sw.while_loop(lambda y: y.any(), lambda y: y[1:], x.T.sum(0) + 1)

    moved, summed, added, looped = sw.trace(function, sw.meta(("n", 3))).nodes
    assert moved.attributes["axes"] == (1, 0)
    assert (summed.attributes["axes"], summed.attributes["keepdims"]) == ((0,), False)
    assert added.attributes == {"operands": (summed.outputs[0], 1)}
    assert looped.attributes["state"] == added.outputs
    assert [node.op for node in looped.attributes["body"].nodes] == ["get_item"]


def test_a_graph_runs_on_meta_arrays_and_inside_a_trace():
    def inner(x):
        out = sw.zeros(2)
        out[1] = x.sum()
        x[x < 0] = 0
        return x[1:], out

    graph = sw.trace(inner, sw.meta("k"))
    assert graph(sw.meta("n")[1:])[0].shape == sw.meta("n")[2:].shape
    outer = sw.trace(lambda x: graph(x[::2]), sw.meta("n"))
    assert assert_runs_as_eager(outer, lambda x: inner(x[::2]), vectors(5))


def test_a_length_is_no_flag_even_inside_the_package():
    """It is false when the axis is empty, so a graph for either answer would be wrong."""
    with pytest.raises(sw.exceptions.NoDataError, match="whether n != 0 depends on the sizes"):
        sw.trace(lambda x: sw.angle(x, deg=x.shape[0]), sw.meta(("n",)))
