"""An integer argument means the same whatever its type: nothing is computed in a narrow one."""

import inspect
import itertools
import re

import numpy as np
import pytest
from oracle import assert_same, outcome

import stridewise as sw
from stridewise._interop.borrowing import is_borrowed

TYPES = sw.int8, sw.uint8, np.uint64, lambda n: sw.array(n, "uint8")
#: Long enough that a length does not fit into int8, and for the vector into uint8 either.
ARRAYS = [
    sw.arange(300.0) % 7,
    sw.arange(300) % 2,
    sw.arange(300, dtype="int16").astype("uint8"),
    sw.eye(130) + sw.arange(130.0) / 999,
    sw.arange(12.0).reshape(2, 2, 3),
    sw.arange(260.0).reshape(1, 130, 2),
    sw.ones((1, 1, 1, 1)),
]
#: Parameters that take integers though their annotation allows more.
COUNTS = {"shift", "reps", "repeats", "pad_width", "indices_or_sections", "bins", "kth", "obj"}
COUNTS |= {"ddof", "correction", "low", "high", "axes", "n", "k"}
INTEGRAL = re.compile(r"\b(int|SupportsIndex|ShapeLike|AxesLike|ReducedAxes|Size|_Pair)\b")
#: Required arguments that are neither an array nor an integer.
OTHERS = {"q": 0.5, "start": 1, "stop": 9, "function": np.add, "func1d": sw.sum, "dtype": float}
OTHERS |= {"buffer": bytes(2400), "iter": range(300), "fill_value": 1, "key": 0}
OTHERS |= {"multi_index": ([1], [99])}
#: They change settings, build graphs or read files.
LEFT_OUT = {"load", "set_num_threads", "set_cache_limit", "while_loop", "seed", "set_state"}


def functions():
    owners = {"": sw, "linalg.": sw.linalg, "add.": sw.add, "ndarray.": sw.ndarray}
    for prefix, owner in owners.items():
        for name in dir(owner):
            value = getattr(owner, name)
            is_ours = str(getattr(value, "__module__", "")).startswith("stridewise")
            is_ours = is_ours and not is_borrowed(value)
            if name[0] != "_" and name not in LEFT_OUT and is_ours and inspect.isroutine(value):
                yield prefix + name, lambda value=value: value
    for cls in (sw.random.Generator, sw.random.RandomState):
        for name in dir(cls):
            if (
                name[0] != "_"
                and name not in (*LEFT_OUT, "bit_generator")
                and not is_borrowed(getattr(cls, name))
            ):
                yield f"{cls.__name__}.{name}", lambda cls=cls, name=name: getattr(cls(0), name)


def takes_integers(parameter):
    text = str(parameter.annotation).replace("<class 'int'>", "int")
    return parameter.name in COUNTS or bool(INTEGRAL.search(text))


FUNCTIONS = dict(functions())
PARAMETERS = [
    (name, each.name)
    for name, find in FUNCTIONS.items()
    for each in inspect.signature(find()).parameters.values()
    if takes_integers(each)
]


def call(name, array, other, parameter, value):
    function = FUNCTIONS[name]()
    arguments, options = [], {}
    for each in inspect.signature(function).parameters.values():
        is_required = each.default is each.empty
        if each.name == parameter:
            given = value
        elif is_required and each.kind not in (each.VAR_POSITIONAL, each.VAR_KEYWORD):
            given = other if takes_integers(each) else OTHERS.get(each.name, array.copy())
        else:
            continue
        if is_required and each.kind is not each.KEYWORD_ONLY:
            arguments.append(given)
        else:
            options[each.name] = given
    return function(*arguments, **options), arguments[:1] if name.startswith("ndarray.") else []


def facts(value, has_elements):
    if isinstance(value, sw.random.Generator):
        return value.__getstate__()
    if isinstance(value, sw.ndarray):
        return value.shape, value.dtype, has_elements and value.tobytes()
    if isinstance(value, tuple | list) or hasattr(value, "__next__"):
        return [facts(each, has_elements) for each in itertools.islice(value, 200)]
    return type(value) if isinstance(value, Exception) else repr(value)


def converted(value, convert):
    return tuple(map(convert, value)) if isinstance(value, tuple) else convert(value)


@pytest.mark.parametrize(("name", "parameter"), PARAMETERS)
def test_a_narrow_or_unsigned_scalar_counts_as_an_int(name, parameter):
    has_elements, compared = "empty" not in name, 0
    for value in (0, 1, 2, 100, 127, (0, 1), (2, 100), (100, 127), (2, 6), (1, 2, 3), (1, 0, 1, 1)):
        if name.startswith("histogram") and isinstance(value, tuple):
            continue  # These are edges, which keep their dtype.
        for array, other in itertools.product(ARRAYS, (130, 1, (130, 130), (2,))):
            want = outcome(call, name, array, other, parameter, value)
            if isinstance(want, Exception):
                continue
            for convert in TYPES:
                got = outcome(call, name, array, other, parameter, converted(value, convert))
                assert facts(got, has_elements) == facts(want, has_elements), (value, convert, got)
            compared += 1
            break
    assert compared


@pytest.mark.parametrize(
    "expression",
    [
        "xp.pad(xp.arange(200), (xp.int8(1), xp.int8(2)), 'reflect')",
        "xp.pad(xp.arange(200), [[xp.int8(120), xp.int8(100)]], 'wrap')",
        "xp.pad(xp.arange(200.0), 1, 'mean', stat_length=(xp.uint8(2), xp.int8(3)))",
        "xp.roll(xp.arange(5), xp.uint8(2))",
        "xp.roll(xp.arange(5), [xp.int8(100), xp.int8(101)], [0, 0])",
        "xp.hanning(xp.uint32(10))",
    ],
)
def test_narrow_scalars_inside_an_argument(expression):
    assert_same(eval(expression, {"xp": sw}), eval(expression, {"xp": np}), 1e-14)
