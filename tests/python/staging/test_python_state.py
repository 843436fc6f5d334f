"""Python's own state, text, keys and handlers: a graph is right, or the trace says so."""

import collections
import types

import numpy as np
import pytest

import stridewise as sw
from stridewise.exceptions import NoDataError

TRACES = 0


def marked_line(file, line):
    with open(file) as lines:
        return list(lines)[int(line) - 1].endswith("# here\n")


def test_a_body_may_keep_a_log_or_count_its_traces():
    log, counts, stats, calls = (
        [],
        {"step": 1},
        types.SimpleNamespace(trips=0, shapes=[], scale=2),
        0,
    )

    def body(rest):
        global TRACES
        nonlocal calls
        TRACES += 1
        calls = calls + 1
        log.append(rest)
        counts["body"] = counts.get("body", 0) + 1
        stats.trips += 1
        stats.shapes.append(f"{rest.shape}")
        return rest[counts["step"] :] * stats.scale

    def function(x):
        x = sw.cond(x[0] > 0, lambda: log.append("taken") or x, lambda: -x)
        x = sw.while_loop(lambda rest: rest.size > 2, body, x)
        print(len(log), f"{x.shape}")
        return sw.log(sw.exp(x))

    before = TRACES
    graph = sw.trace(function, sw.meta("n"))
    assert TRACES - before == calls == counts["body"] == stats.trips == len(log) - 1 > 0
    np.testing.assert_allclose(graph(sw.array([-1.0, 2, 3, 4])), [-12, -16])


def note(entries, counts):
    entries.append("seen")
    if "seen" not in counts:
        counts["seen"] = 0
    counts["seen"] += 1


def test_a_log_may_be_handed_on_and_share_its_name_with_a_function():
    state, counts = types.SimpleNamespace(log=[]), {}

    def function(x):
        return sw.cond(x.all(), lambda: note(state.log, counts) or sw.log(x), lambda: x)

    assert sw.trace(function, sw.meta("n"))(sw.ones(1)).tolist() == [0]
    assert (state.log, counts) == (["seen"], {"seen": 1})


def rebinds_a_dict(x):
    state = types.SimpleNamespace(found={"count": 0})

    def branch():
        state.found = {"count": 1}

    sw.cond(x.any(), branch, lambda: None)
    return x * state.found["count"]


def size_of(entries):
    return len(entries)


def reads_in_another_function(x):
    seen = []
    sw.cond(x.any(), lambda: seen.append(1), lambda: None)
    return x * size_of(seen)


def counts_in_the_body(x):
    seen = []
    return sw.while_loop(lambda y: y.size > 1, lambda y: seen.append(0) or y[1:] * len(seen), x)


def reads_under_another_name(x):
    seen = other = []
    sw.cond(x.any(), lambda: seen.append(1), lambda: None)
    return x * len(other)


def reads_through_a_container(x):
    seen = []
    outer = {"seen": seen}
    sw.cond(x.any(), lambda: seen.append(1), lambda: None)
    return x * len(outer["seen"])


class Tally:
    def __init__(self):
        self.hits = 0

    def hit(self):
        self.hits += 1

    @property
    def total(self):
        return self.hits


def reads_in_a_property(x):
    tally = Tally()
    sw.cond(x.any(), tally.hit, lambda: None)
    return x * tally.total


def writes_through_a_rebound_view(x):
    rest = x

    def body(i):
        nonlocal rest
        rest = rest[1:]
        rest += 1
        return i + 1

    sw.while_loop(lambda i: i < x.size, body, 0)
    return x


@pytest.mark.parametrize(
    "function",
    [
        counts_in_the_body,
        rebinds_a_dict,
        reads_in_another_function,
        reads_under_another_name,
        reads_through_a_container,
        reads_in_a_property,
        writes_through_a_rebound_view,
    ],
)
def test_a_change_that_is_read_is_refused(function):
    with pytest.raises(
        ValueError, match=r'File ".*", line \d+: .* changes .*, which line \d+ reads'
    ):
        sw.trace(function, sw.meta("n"))


def test_a_change_warns_where_there_is_no_source():
    text = "lambda x: sw.cond(x.any(), lambda: log.append(1) or x, lambda: -x)"
    with pytest.warns(RuntimeWarning, match="changes the list log"):
        graph = sw.trace(eval(text, {"sw": sw, "log": []}), sw.meta("n"))
    assert graph(sw.ones(1)).tolist() == [1]


def catches_an_empty_maximum(x):
    try:  # here
        return x.max()
    except (KeyError, ValueError):
        return 0.0


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (lambda x: len(str(len(x))), "text holds n"),  # here
        (lambda x: f"{x.shape}" == "(2,)", r"text holds \(n,\)"),  # here
        (lambda x: len("{}".format(x.sum())), "text holds traced"),  # noqa: UP032  # here
        (lambda x: collections.defaultdict(int, {2: 5})[len(x)], "the key n"),  # here
        (lambda x: {2: 5}.get(len(x), 0), "the key n"),  # here
        (lambda x: {(2,): 5}.get(x.shape, 0), r"the key \(n,\)"),  # here
        (lambda x: len({len(x), 2}), "the key n"),  # here
        (catches_an_empty_maximum, "cannot catch ValueError"),
    ],
)
def test_what_may_differ_with_values_warns_at_its_line(function, message):
    with pytest.warns(RuntimeWarning, match=message) as caught:
        sw.trace(function, sw.meta("n"))
    assert [marked_line(each.filename, each.lineno) for each in caught] == [True]


def test_a_length_may_be_the_key_of_a_cache():
    def function(x):
        cache = {"name": 1, -1: 2}
        return cache.setdefault(len(x), np.arange(len(x))) + cache[len(x)]

    assert sw.trace(function, sw.meta("n"))(sw.ones(3)).tolist() == [0, 2, 4]


def test_types_are_those_that_python_sees():
    def function(x):
        asked = np.isscalar(len(x)), hasattr(x.sum(), "__len__"), hasattr(x, "__len__")
        return type(len(x)) is int, type(x) is np.ndarray, type(x) is list, *asked

    assert sw.trace(function, sw.meta("n"))(sw.ones(3)) == function(np.ones(3))


def writes_ahead(x):
    items, total = x.tolist(), 0.0
    for i, value in enumerate(items):
        if i + 1 < len(items):
            items[i + 1] += value
        total += value
    return total


def appends_and_pops(x):
    items, trips = x.tolist(), 0
    for value, _ in zip(items, range(99), strict=False):
        if value > 4:
            items.append(0.0)
        if value < 0:
            items.pop()
        trips += 1
    return trips


@pytest.mark.parametrize("function", [writes_ahead, appends_and_pops])
def test_a_loop_sees_what_its_body_does_to_its_list(function):
    graph = sw.trace(function, sw.meta("n"))
    for sample in [], [5.0], [-1.0, 3, 2], [1.0, 5, 8, -3, 7]:
        assert graph(sw.array(sample)) == function(np.array(sample))


def zips_twice(x):
    pairs = zip(x, x, strict=True)
    return sum(a for a, _ in pairs) + sum(b for _, b in pairs)


def keeps_a_generator(x):
    items = (value for value in x)
    return sum(items), sum(items)


def may_be_the_same_array(x):
    y = x if len(x) > 2 else x * 2
    return y is x


def shares_a_new_list(x):
    if x.any():
        a = b = [1]
    else:
        a, b = [2], [3]
    a[0] = 7
    return b[0]


def nests_an_older_list(x):
    inner = [1]
    outer = (inner, 2) if x.any() else ([5], 3)
    outer[0][0] = 9
    return inner[0]


def stores_an_older_list(x):
    inner, entries = [1], {"list": [2]}
    if x.any():
        entries["list"] = inner
    entries["list"][0] = 9
    return inner[0]


def changes_and_replaces_an_attribute(x):
    state = types.SimpleNamespace(run=[])
    for value in x:
        if value < 0:
            state.run = []
        else:
            state.run.append(value)
    return len(state.run)


def changes_a_row_that_it_appended(x):
    row, rows = [0.0, 0.0], []
    for value in x:
        row[0] = value
        rows.append(row)
    return np.array(rows)


def resizes_a_plain_list(x):
    items, trips = [1, 2], 0
    for _ in items:
        trips += 1
        if trips < len(x):
            items.append(3)
    return trips


@pytest.mark.parametrize(
    ("function", "message"),
    [
        (changes_and_replaces_an_attribute, "both changes and replaces"),
        (changes_a_row_that_it_appended, "a list is changed"),
        (resizes_a_plain_list, "resizes the list"),
        (zips_twice, "has been used before"),
        (keeps_a_generator, "write a list comprehension"),
        (may_be_the_same_array, "whether these are the same array"),
        (shares_a_new_list, "a list is changed"),
        (nests_an_older_list, "a list is changed"),
        (stores_an_older_list, "a list is changed"),
    ],
)
def test_identity_that_depends_on_the_data_is_refused(function, message):
    with pytest.raises(NoDataError, match=rf'File ".*", line \d+: .*{message}'):
        sw.trace(function, sw.meta("n"))
