"""`trace` takes Python as it is written, or says at which line it cannot and what to write."""

import pickle
import random
import re
import types
import warnings

import numpy as np
import pytest
from oracle import outcome
from plain_programs import PROGRAMS, SAMPLES, TABLE, flat

import stridewise as sw
from stridewise.exceptions import NoDataError


def assert_runs_as_numpy(graph, function, sample):
    theirs, ours = np.array(sample), sw.array(sample)
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", RuntimeWarning)
        want, got = outcome(function, theirs), outcome(graph, ours)
    if isinstance(want, Exception):
        return want, got
    assert not isinstance(got, Exception), (sample, got)
    for a, b in zip([*flat(got), ours], [*flat(want), theirs], strict=True):
        np.testing.assert_allclose(np.asarray(a), b, rtol=1e-14, err_msg=str(sample))
        assert a.shape == b.shape
        # A Python number takes the dtype of what it is on another path, and so does no list.
        assert a.dtype == b.dtype or not (b.ndim and b.size)
    return None


@pytest.mark.parametrize("program", PROGRAMS)
def test_graphs_give_numpys_results(program):
    graph = pickle.loads(pickle.dumps(sw.trace(program, sw.meta("n"))))
    assert sum(assert_runs_as_numpy(graph, program, x) is None for x in SAMPLES) >= 2
    for other in sw.trace(graph, sw.meta("m")), sw.trace(program, sw.meta(6)):
        assert assert_runs_as_numpy(other, program, SAMPLES[3]) is None


def test_a_graph_raises_what_the_function_raises():
    (program,) = (each for each in PROGRAMS if each.__name__ == "checks_values")
    graph = sw.trace(program, sw.meta("n"))
    assert "raise ValueError('nothing')" in repr(graph)
    for sample in SAMPLES[:3]:
        want, got = assert_runs_as_numpy(graph, program, sample)
        assert (type(got), str(got).strip("'")) == (type(want), str(want))


def test_plain_values_stay_pythons():
    log = []

    def function(x, steps):
        for i, step in enumerate(steps):
            if step is None:
                continue
            while len(log) < i:
                log.append(step)
            if step == "stop":
                break
            x = x + 1
        return x

    graph = sw.trace(function, sw.meta("n"), steps=iter(["a", None, "b", "stop", "c"]))
    assert [node.op for node in graph.nodes] == ["add", "add"]
    assert log == ["b", "b", "stop"]


def test_what_nothing_uses_is_not_carried():
    def function(x):
        total = unused = 0.0
        for value in x:
            total, unused = total + value, unused * value
        return total

    loop = sw.trace(function, sw.meta("n")).nodes[-1]
    assert "multiply" not in [node.op for node in loop.attributes["body"].nodes]
    assert len(loop.outputs) == 3  # Beside the total, whether to go on and the trip.


def test_keywords_pass_through_or_become_inputs():
    def function(x, axis=0, *, shift):
        return x.sum(axis) + shift

    graph = sw.trace(function, sw.meta(("n", 3)), axis=1, shift=sw.meta("n"))
    assert graph.input_names == ("x", "shift")
    assert graph(sw.ones((2, 3)), shift=sw.arange(2.0)).tolist() == [3, 4]
    assert graph(sw.ones((1, 3)), sw.ones(1)).tolist() == [4]
    with pytest.raises(TypeError, match=r"takes the keywords \['shift'\], not \['axis'\]"):
        graph(sw.ones((2, 3)), axis=0)


def test_a_jitted_function_is_read_and_keeps_its_names():
    graph = sw.trace(sw.jit(lambda image: image + 1 if len(image) > 1 else image), sw.meta("n"))
    assert graph.input_names == ("image",)
    assert [graph(sw.zeros(n)).tolist() for n in (1, 2)] == [[0], [1, 1]]


CALLS = 0


def changes_its_type(x):
    y = x.astype(int) if len(x) > 2 else x  # here
    return y


def grows_an_axis(x):
    total = 0
    for value in x:
        total = total + value * TABLE  # here
    return total


def lost_and_then_joined(x):
    y = 0
    if len(x) > 2:
        y = x
    if len(x) > 3:
        y = x * 2
    return y  # here


def returns_none(x):  # here
    if len(x):
        return x
    return None


def collects_text(x):
    words = []
    for value in x:  # here
        words.append("high" if value is x else "low")
    return len(words)


def sorts_a_list(x):
    return sorted([value for value in x if value > 0])  # here


def adds_to_a_set(x):
    seen = set()
    if len(x) > 2:  # here
        seen.add(1)
    return len(seen)


def counts_globally(x):
    global CALLS
    if len(x) > 2:  # here
        CALLS += 1
    return x


def writes_to_numpy(x):
    if len(x) > 2:  # here
        TABLE[0] = 5
    return x


def stores_in_numpy(x):
    TABLE[0] = x[0]  # here


def catches(x):
    try:
        if len(x) > 2:  # here
            raise ValueError
    except Exception:
        return -x
    return x


def advances(x):
    steps = iter([1, 2])
    if len(x) > 2:
        next(steps)  # here
    return next(steps)


def may_write_to_another(x):
    y = x * 2
    z = y if len(x) > 2 else -y
    z[0] = 1
    return y + 1  # here


def may_write_in_the_next_trip(x):
    y = x * 2
    last = -x
    total = 0.0
    for _ in x:
        total += y[0]
        last[0] = 1  # here
        last = y
    return total


def changes_what_it_appended(x):
    row, rows = x * 2, []
    for _ in x:  # here
        rows.append(row)
        row += 1
    return np.array(rows)


def may_append_to_another(x):  # here
    a, b = [1], [2]
    (a if len(x) > 2 else b).append(3)
    return a


def unpacks_a_list(x):
    _, *rest = [value for value in x if value > 0]  # here
    return len(rest)


def spreads_a_list(x):
    return len((*x.tolist(), 1))  # here


def has_two_clauses(x):
    return len([0 for _ in x.tolist() for _ in (1, 2)])  # here


class Tracks:
    def __init__(self):
        self.found = []

    @property
    def count(self):
        return len(self.found)


def counts_in_a_property(x):
    tracks = Tracks()
    for value in x:  # here
        tracks.found.append(value)
    return tracks.count


def wraps_around(x):
    last = -1
    for value in x.astype("uint8"):
        last = value
    return last  # here


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (changes_its_type, r"int64\[n\] or float64\[n\]: give it one dtype"),
        (grows_an_axis, r"total is int64\[\] or float64\[10\]: .*np.zeros"),
        (lost_and_then_joined, r"variable y is float64\[n\] or int64\[\]"),
        (returns_none, "a graph has no None: .* an array without rows"),
        (collects_text, "the list words is a list of traced length with a str"),
        (sorts_a_list, r"make it an array with np.array"),
        (adds_to_a_set, "the set seen .*use a local variable"),
        (counts_globally, "global variable CALLS .*use a local variable"),
        (writes_to_numpy, r"NumPy array of shape \(10,\).*np.array"),
        (stores_in_numpy, "NumPy array cannot store traced values: copy it"),
        (catches, "cannot catch it: test the condition"),
        (advances, "cannot advance an iterator"),
        (may_write_to_another, "has written to this array, under another name.*copy it"),
        (may_write_in_the_next_trip, "under another name"),
        (changes_what_it_appended, "under another name"),
        (may_append_to_another, "a list is changed"),
        (unpacks_a_list, "this list has a traced length"),
        (spreads_a_list, "this list has a traced length"),
        (has_two_clauses, "this list has a traced length"),
        (counts_in_a_property, "Tracks.count uses a list whose length is traced"),
        (wraps_around, r"int64\[\] or uint8\[\]"),
    ],
)
def test_refusals_name_the_line_and_a_spelling(function, message):
    with pytest.raises(NoDataError, match=message) as caught:
        sw.trace(function, sw.meta("n"))
    file, line = re.match(r'File "(.*?)", line (\d+): ', str(caught.value)).groups()
    with open(file) as lines:
        assert list(lines)[int(line) - 1].endswith("# here\n")
    assert (CALLS, TABLE[0]) == (0, 0)


def test_a_graph_that_may_write_to_its_argument_is_not_called():
    def function(x):
        if len(x) > 2:
            x = x * 2
        x += 1
        return x

    with pytest.raises(NoDataError, match=r"function\(\) may change an argument.*copy it"):
        sw.trace(function, sw.meta("n"))(sw.ones(2))


def test_a_function_without_source_says_so():
    with pytest.raises(NoDataError, match=r"sw.cond.*runs as it is, since its source is missing"):
        sw.trace(eval("lambda x: x if x.sum() > 0 else -x"), sw.meta("n"))


def rebinding_body(x):
    trips = 0

    def body(rest):
        nonlocal trips
        trips += 1
        return rest[1:]

    sw.while_loop(lambda rest: rest.size > 0, body, x)
    return x * trips


def rebinding_test(x):
    state = {"tests": 0}
    sw.while_loop(lambda y: state.update(tests=1) or y.any(), lambda y: y[1:], x)
    return x * state["tests"]


def appending_branch(x):
    taken = []
    sw.cond(x.any(), lambda: taken.append(1), lambda: None)
    return x * len(taken)


@pytest.mark.parametrize("function", [rebinding_body, rebinding_test, appending_branch])
def test_cond_and_while_loop_refuse_to_change_python_state(function):
    with pytest.raises(ValueError, match=r"changes the (variable trips|dict state|list taken)"):
        sw.trace(function, sw.meta("n"))


@pytest.mark.parametrize(
    "sampler",
    [
        lambda p: sw.random.choice(p.shape[0], p=p),
        lambda p: p + sw.random.RandomState().rand(),
        lambda p: p + sw.random.default_rng().normal(),
        lambda p: p + np.random.default_rng().random(1),
        lambda p: p + np.random.rand(),
        lambda p: p + random.random(),
    ],
)
def test_a_random_draw_warns_at_its_line(sampler):
    with pytest.warns(RuntimeWarning, match=r"every run repeats it.*pass them") as caught:
        sw.trace(sampler, sw.meta("n"))
    code = sampler.__code__
    assert [(each.filename, each.lineno) for each in caught] == [(__file__, code.co_firstlineno)]


@pytest.mark.parametrize("draw", ["sw.random.rand()", "np.random.rand()", "random.random()"])
def test_a_random_draw_warns_without_source(draw):
    np.random.rand()
    with pytest.warns(RuntimeWarning, match="every run repeats it"):
        sw.trace(eval(f"lambda p: p + {draw}"), sw.meta("n"))


def test_a_name_such_as_dir_or_eval_does_not_keep_a_function_from_being_staged():
    options = types.SimpleNamespace(dir=-1, eval=True)

    def turned(x):
        if options.eval and x.sum() > 0:
            return x * options.dir
        return x

    graph = sw.trace(turned, sw.meta(("n",)))
    assert [graph(sw.full(1, each)).item() for each in (2.0, -3.0)] == [-2, -3]
