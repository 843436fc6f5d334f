"""Observes all that a call does, and compares a call through `jit` with the plain one."""

import contextlib
import itertools
import linecache
import re
import sys
import traceback
import warnings
from types import SimpleNamespace
from unittest import mock

import numpy as np

import stridewise as sw
from stridewise._engine import regions

#: How far the last bits of sums, products and elementary functions may be off, in epsilons.
ROUGH_EPSILONS = 64
_serials = itertools.count()


def compiled(text):
    """Code whose source `jit` can find."""
    name = f"<program {next(_serials)}>"
    linecache.cache[name] = len(text), None, text.splitlines(keepends=True), name
    return compile(text, name, "exec", dont_inherit=True)


def define(text, **scope):
    """The global variables after running `text`."""
    scope = {"__name__": "program", **scope}
    exec(compiled(text + "\n"), scope)
    return scope


@contextlib.contextmanager
def taking_everything(is_on=True):
    regions.take_everything(is_on)
    try:
        yield
    finally:
        regions.take_everything(False)


class Values:
    """A copy of an array's elements. Equal ones have the same bits, or are both NaN."""

    def __init__(self, array, is_rough):
        self.array, self.is_rough = array.copy(), is_rough

    def __eq__(self, other):
        a, b = self.array, other.array
        if a.tobytes() == b.tobytes():
            return True
        if a.dtype.kind not in "fc" or (a.shape, a.dtype) != (b.shape, b.dtype):
            return a.dtype == object and a.tolist() == b.tolist()
        return not self.differ(a, b).any()

    @np.errstate(all="ignore")
    def differ(self, a, b):
        if a.dtype.kind not in "fc":
            return a != b
        if self.is_rough:
            tolerance = ROUGH_EPSILONS * float(np.finfo(a.dtype).eps)
            return ~np.isclose(a, b, tolerance, tolerance, equal_nan=True)
        if a.dtype.kind == "c":
            return self.differ(a.real, b.real) | self.differ(a.imag, b.imag)
        return ((a != b) | (np.signbit(a) != np.signbit(b))) & ~(np.isnan(a) & np.isnan(b))


class Facts(dict):
    """What can be told about some objects, by a path such as `result[0].dtype`."""

    def __init__(self):
        self._paths = {}
        self._extents = []

    def add(self, path, value, is_rough=False):
        self[f"{path}: type"] = type(value)
        if isinstance(value, np.generic | sw.generic):
            self[f"{path}: value"] = Values(np.asarray(value), is_rough)
        elif isinstance(value, float | complex):
            self[f"{path}: value"] = Values(np.array(value), is_rough)
        elif isinstance(value, np.ndarray | sw.ndarray):
            first = self._paths.setdefault(id(value), path)
            self[f"{path}: is"] = first
            if first == path:
                self._add_array(path, value, is_rough)
        elif isinstance(value, tuple | list | dict):
            self[f"{path}: length"] = len(value)
            for key, item in value.items() if isinstance(value, dict) else enumerate(value):
                self.add(f"{path}[{key!r}]", item, is_rough)
        else:
            self[f"{path}: value"] = _without_addresses(value)

    def _add_array(self, path, array, is_rough):
        view, flags = np.asarray(array), array.flags
        self[f"{path}: dtype"], self[f"{path}: shape"] = view.dtype, view.shape
        self[f"{path}: values"] = Values(view, is_rough)
        self[f"{path}: owndata"], self[f"{path}: writeable"] = flags.owndata, flags.writeable
        self[f"{path}: base"] = self._paths.get(id(array.base), array.base is not None)
        if not view.size:
            return
        axes = [(n, step) for n, step in zip(view.shape, view.strides, strict=True) if n > 1]
        self[f"{path}: strides"] = [step for _, step in axes]
        start = view.__array_interface__["data"][0]
        low = start + sum((n - 1) * step for n, step in axes if step < 0)
        high = start + sum((n - 1) * step for n, step in axes if step > 0) + view.itemsize
        self[f"{path}: overlaps"] = [
            (other, start - origin)
            for other, origin, first, end in self._extents
            if low < end and first < high
        ]
        self._extents.append((path, start, low, high))


def _without_addresses(value):
    return value if isinstance(value, int | None) else re.sub(r"0x\w+", "", repr(value))


def _event(event):
    if isinstance(event, str):
        return event
    # Where NumPy points into its own files, a fused operation points at the caller's line.
    is_inside_numpy = event.filename.startswith(np.__path__[0])
    place = mock.ANY if is_inside_numpy else (event.filename, event.lineno)
    return event.category.__name__, str(event.message), place


def _describe_error(error):
    """Its class, its text and the lines of the caller's code, and the same of what led to it."""
    places = [(f.f_code, line) for f, line in traceback.walk_tb(error.__traceback__)]
    lines = [(code.co_name, line) for code, line in places if _is_the_callers(code.co_filename)]
    earlier = error.__context__ and _describe_error(error.__context__)
    return type(error), re.sub(r"0x\w+", "", str(error)), lines, earlier


def _is_the_callers(filename):
    return filename.startswith("<program") or "test_jit" in filename


def observe(function, arguments, state=None, *, rough=(), action="always", is_rough=False):
    """The facts of a call. `state` is what else it may change, and `rough` may be a little off."""
    facts, result = Facts(), None
    with warnings.catch_warnings(record=True) as events:
        warnings.simplefilter(action)
        with contextlib.redirect_stdout(SimpleNamespace(write=events.append)):
            try:
                result, facts["error"] = function(*arguments), None
            except Exception as error:
                facts["error"] = _describe_error(error)
    facts["warnings and prints"] = list(map(_event, events))
    facts.add("arguments", arguments, is_rough)
    facts.add("state", state() if state else None, is_rough)
    facts.add("result", result, is_rough)
    facts.add("rough", rough, is_rough=True)
    return facts


def difference(got, want):
    """The first fact that differs, in words, or None."""
    for path, fact in want.items():
        if path in got and got[path] == fact:
            continue
        found, where = got.get(path), ""
        if isinstance(fact, Values):
            wrong = fact.differ(found.array, fact.array)
            where = f"\n  at {np.argwhere(wrong)[:4].tolist()}, of {np.sum(wrong)} places"
            found, fact = (each.array[wrong][:4].tolist() for each in (found, fact))
        return f"{path}\n  jit:   {found}\n  plain: {fact}{where}"
    return None


def assert_same_facts(got, want, note=""):
    found = difference(got, want)
    assert found is None, f"{found}\n{note}"


def twin(array, xp):
    """An array of the same values and strides, in memory of its own."""
    reaches = [max(n - 1, 0) * step for n, step in zip(array.shape, array.strides, strict=True)]
    memory = bytearray(sum(map(abs, reaches)) + array.itemsize)
    start = -sum(reach for reach in reaches if reach < 0)
    result = np.ndarray(array.shape, array.dtype, memory, start, array.strides)
    result[...] = array
    return xp.asarray(result)


def twins(arguments, xp):
    return [twin(a, xp) if type(a) is np.ndarray else a for a in arguments]


def compare(function, *arguments, xp=sw, jitted=None, is_rough=False, note=""):
    """Compares calls on copies of the arrays, with warnings shown and then raised."""
    jitted = jitted or sw.jit(function)
    for action in ("always", "error"):
        got, want = (
            observe(each, twins(arguments, xp), action=action, is_rough=is_rough)
            for each in (jitted, function)
        )
        assert_same_facts(got, want, f"{note} with warnings as {action!r}")
    return jitted


def is_interpreted(function, call):
    """Whether Python runs the function's own code during `call()`."""
    codes, before = [], sys.getprofile()
    sys.setprofile(lambda frame, event, _: codes.append(frame.f_code))
    try:
        observe(call, ())
    finally:
        sys.setprofile(before)
    return any(code is function.__code__ for code in codes)


def assert_engine_runs(jitted, *arguments):
    """The machine must take the call, and do some of its work. Returns the explanation."""
    explanation = jitted.explain(*arguments)
    assert re.search(r"line \d+: (.*; )?(engine|fused|loop in the engine)", explanation), (
        explanation
    )
    jitted.cache_clear()  # The machine hands back a function on which it has kept losing.
    assert not is_interpreted(jitted.__wrapped__, lambda: jitted(*arguments)), explanation
    return explanation


def check(function, *arguments, xp=sw, **options):
    """`compare`, for a function that the engine must run. Returns the explanation."""
    jitted = compare(function, *arguments, xp=xp, **options)
    return assert_engine_runs(jitted, *twins(arguments, xp))
