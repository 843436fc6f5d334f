"""A shortcut does exactly what the Python function behind it does, and passes for that function."""

import copy
import gc
import inspect
import pickle
import sys
import warnings
import weakref

import numpy as np
import pytest
from oracle import BFLOAT16, DTYPES, assert_same, outcome, pick, random_array, random_shape

import stridewise as sw
from stridewise import _engine
from stridewise._core import dtypes

OWNERS = sw, sw.linalg, sw.ndarray, sw.generic, sw.ufunc, dtypes
OWNERS += sw.random.Generator, sw.random.RandomState
MEMBERS = [getattr(owner, name, None) for owner in OWNERS for name in dir(owner)]
SHORTCUTS = {
    each.__qualname__: each
    for each in (getattr(member, "fget", member) for member in MEMBERS)
    if isinstance(getattr(each, "_implementation", each), _engine.Shortcut)
}
#: NumPy is their only caller, so test_numpy_operands.py tests them.
del SHORTCUTS["array_ufunc"], SHORTCUTS["array_function"]


class Subclass(sw.ndarray):
    pass


NUMBERS = 0, 1, 2, 3, -1, 300, 2**63, 2**70, 0.5, -2.5, 1e300, np.nan, True, 1j, np.int8(2), None
NUMBERS += (
    np.int64(3),
    np.int64(300),
    sw.int64(-1),
    np.float64(-2.5),
    sw.float64(1e300),
    np.float64("nan"),
)
AXES = 0, 0, 1, -1, -1, 2, None, None, (0, 1), (1, 0), (), [1, 0], 9, 2**40, True, 1.0
SHAPES = 0, 1, 3, -1, (), (2, 3), (-1, 1), [2, 1], (2, -2), (2.0,), True, None, (1,) * 65
SPELLINGS = None, None, float, int, bool, "f4", "uint8", sw.float16, np.int8, BFLOAT16, "c8"
KINDS = {
    "dtype given": (*SPELLINGS, np.dtype("f8"), ">i4", "junk", Subclass),
    "axis axis1 axis2 axes": AXES,
    "shape size dimensions": SHAPES,
    "fill_value val value start stop step low high loc scale": NUMBERS,
    "rtol atol dx varargs": (1e-3, 0.5, 2, 0, -1.5, 1e300, np.inf, np.float64(0.5), [1.0]),
    "N M k offset repeats minlength decimals": (0, 1, 2, 3, -1, -2, None, 1.0),
    "keepdims copy subok": (True, False, False, None, 1),
    "ord": (None, None, 1),
    "order": ("C", "F", "K", None),
    "ufunc": (sw.add, sw.maximum, sw.subtract, sw.less, sw.sin, sw.logical_xor),
    "cls": (sw.float16, sw.int8, sw.uint64, sw.bool, sw.complex64, sw.float64, sw.floating),
}
CHOICES = {name: choices for names, choices in KINDS.items() for name in names.split()}
#: These take only floats.
FUSED = "isclose", "allclose", "nan_to_num", "round", "polyval", "nansum", "average", "trapezoid"
FUSED += ("gradient",)
SUBSCRIPTS = (
    "...",
    "i...->...i",
    "ii",
    "ii->i",
    "...i,...i",
    "ij,kj",
    "i,j",
    "...,...,...->...",
    "é",
)
ARRAYS = ("self", "a", "b", "object", "prototype", "arr", "array", "x", "v", "dst", "src", "other")
ARRAYS += ("x1", "x2", "A", "ar", "m", "a1", "a2", "condition", "element", "p", "y", "f", "values")


def random_operand(rng, shape, dtype):
    values = random_array(rng, shape, dtype)
    if values.dtype.kind in "iu" and rng.random() < 0.7:
        values %= 3  # They can then be positions and counts.
    if values.dtype.kind in "fc" and values.size and rng.random() < 0.2:
        values.flat[0] = pick(rng, (np.nan, np.inf, 6e4))
    a = sw.asarray(values)
    a.flags.writeable = rng.random() < 0.95
    return pick(rng, [a] * 12 + [a.view(Subclass), values, values.tolist(), a[()], values[()]])


def random_call(seed, shortcut):
    """Arguments and keywords; the same seed gives equal ones that share no memory."""
    rng = np.random.default_rng(seed)
    owner = shortcut.__qualname__.partition(".")[0]
    shape, dtype = random_shape(rng, 3, (0, 1, 1, 2, 2, 3, 3)), pick(rng, DTYPES)
    if shortcut.__name__ in FUSED and seed % 4:
        shape, dtype = random_shape(rng, 3, (1, 3, 4, 9)), pick(rng, ("float32", "float64"))

    def operand(dtype=dtype):
        is_alike = rng.random() < 0.7
        own = (shape, dtype) if is_alike else (random_shape(rng, 2), pick(rng, DTYPES))
        return random_operand(rng, *own)

    def value(name):
        if name == "self" and hasattr(sw.random, owner):
            return getattr(sw.random, owner)(seed)
        if name == "self":
            # A NaN hashes by its address.
            return (
                sw.asarray(rng.random() * 9, dtype)[()]
                if owner == "generic"
                else sw.asanyarray(operand())
            )
        if name in ("arrays", "keys", "choices"):
            return [operand() for _ in range(rng.integers(4))]
        if name in ("xp", "fp"):
            return random_operand(rng, (3,), pick(rng, ("float64", dtype)))
        if name == "mask":
            return operand("bool")
        if name == "weights":
            return pick(rng, (None, operand("float64"), operand()))
        if name == "arrays_and_dtypes":
            return pick(rng, (operand(), pick(rng, SPELLINGS), pick(rng, NUMBERS)))
        if name in ("indices", "ind"):
            return operand("int64") if rng.random() < 0.6 else pick(rng, (0, 2, 5, -1, sw.int64(1)))
        return operand() if name in ARRAYS else pick(rng, CHOICES.get(name, AXES))

    if shortcut.__name__ == "where":
        return [operand("bool"), operand(), pick(rng, (operand(), pick(rng, NUMBERS)))], {}
    if shortcut.__name__ == "fromiter":
        return [sw.asarray(operand()).ravel().tolist(), value("dtype")], {}
    if shortcut.__name__ == "choose":
        return [operand("int64"), value("choices")], {}
    if shortcut.__name__ == "putmask" and rng.random() < 0.5:
        return [operand(), operand("bool"), pick(rng, NUMBERS)], {}
    if shortcut.__name__ == "einsum":
        terms = pick(rng, SUBSCRIPTS)
        return [terms, *(operand() for _ in terms.split(","))], {}
    arguments, keywords, is_positional = [], {}, True
    for name, parameter in inspect.signature(shortcut).parameters.items():
        is_required = parameter.default is parameter.empty
        if parameter.kind == parameter.VAR_POSITIONAL:
            arguments += [value(name) for _ in range(pick(rng, (0, 1, 1, 2)))]
        elif parameter.kind == parameter.VAR_KEYWORD:
            continue
        elif not is_required and (name not in (*CHOICES, "weights") or rng.random() < 0.5):
            is_positional = False
        elif is_required or (is_positional and parameter.kind != parameter.KEYWORD_ONLY):
            arguments.append(value(name))
        else:
            keywords[name] = value(name)
    return arguments, keywords


def observe(function, arguments, keywords):
    """The result or the error, the warnings, and the code of each Python frame that ran."""
    frames = []
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        sys.setprofile(lambda frame, event, _: event == "call" and frames.append(frame.f_code))
        try:
            result = function(*arguments, **keywords)
        except Exception as error:
            result = error
        sys.setprofile(None)
    return result, {str(each.message) for each in caught}, frames


def facts(value, arguments, has_elements=True):
    if isinstance(value, tuple | list):
        return [facts(each, arguments, has_elements) for each in value]
    if isinstance(value, sw.random.Generator | sw.random.RandomState):
        return None
    if not isinstance(value, sw.ndarray):
        return type(value), repr(value)
    arrays = [each for each in arguments if isinstance(each, sw.ndarray)]
    steps = [step for step, length in zip(value.strides, value.shape, strict=True) if length > 1]
    return (
        (type(value), value.dtype, value.shape, value.size and steps, value.flags.writeable),
        [(value is each, value.base is each, sw.may_share_memory(value, each)) for each in arrays],
        has_elements and repr(value.tolist()),
    )


@pytest.mark.parametrize("name", SHORTCUTS)
def test_a_shortcut_equals_its_function(name):
    shortcut, served = SHORTCUTS[name], 0
    for seed in range(150):
        seen = []
        # The public wrapper would go on to NumPy where both of these raise.
        for function in (shortcut.__wrapped__, getattr(shortcut, "_implementation", shortcut)):
            arguments, keywords = random_call(seed, shortcut)
            note = seed, repr((arguments, keywords)) if seen else ""
            result, messages, frames = observe(function, arguments, keywords)
            has_elements = not name.startswith("empty")
            seen.append((facts(result, arguments, has_elements), messages, facts(arguments, [])))
        assert seen[1] == seen[0], note
        served += shortcut.__wrapped__.__code__ not in frames
    assert served > 0


@pytest.mark.parametrize(
    "call",
    ["isclose(a, b, 0.5)", "allclose(a, a + 1e-9)", "allclose(a, b)", "nan_to_num(a)",
     "round(a, 3)", "polyval([1, -2.5, 3], a)", "polyval(b[0, :70] / 9, a / 9)", "nansum(a)",
     "nansum(a, 0)", "average(a, weights=b)", "average(a, 1, b)", "trapezoid(a)",
     "trapezoid(a, dx=0.1, axis=0)", "gradient(a)", "gradient(a, 0.3)", "gradient(a[0], 3)",
     "choose((b > 0).astype(int), [a, b])"],
)  # fmt: skip
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_one_pass_over_large_arrays_has_the_bits_of_several(rng, call, dtype):
    name = call.partition("(")[0]
    shortcut = SHORTCUTS[name]
    a, b = sw.asarray(rng.standard_normal((2, 701, 1013)), dtype)
    for special in (0.0, -0.0, np.nan, np.inf, -np.inf):
        a[350, 500:502] = special
        repeated = sw.broadcast_to(a[350], a.shape)
        for x, y in ((a, b), (a.T, b.T), (a[::2], b[::-2]), (repeated, b)):
            scope = {"a": x, "b": y}
            got, want = (
                observe(eval, (call, {name: function, **scope}), {})
                for function in (shortcut, shortcut.__wrapped__)
            )
            assert got[1] == want[1]
            assert facts(got[0], [], False) == facts(want[0], [], False)
            assert np.asarray(got[0]).tobytes() == np.asarray(want[0]).tobytes()


@pytest.mark.parametrize("dtype", [None, "int64", "float32", "float64"])
def test_lists_of_plain_numbers_are_read_as_numpy_reads_them(dtype):
    for items in (
        *([1, 2], [1.5, 2], [1, 2.5], [1.5, True], [2**53 + 1, 2**62 + 2**38 + 1], [0.5, 2**63]),
        *([1e300, 1.0], [1e-50], [[1.0, 2.0], (3, 4)], [[1, 2], [3]], [[1, 2], 3], [1.0, [2.0]]),
    ):
        seen = [observe(xp.array, (items, dtype), {})[:2] for xp in (sw, np)]
        if isinstance(seen[1][0], Exception):
            assert type(seen[0][0]) is type(seen[1][0])
        else:
            assert_same(seen[0][0], seen[1][0])
        assert seen[0][1] == seen[1][1]


def test_more_scalars_end_together_than_are_kept_for_reuse():
    for _ in range(2):
        scalars = list(sw.arange(10_000))
        assert scalars == list(range(10_000))
        assert all(each.base is None for each in scalars)


def test_a_shortcut_passes_for_its_function():
    assert len(SHORTCUTS) > 60
    for shortcut in SHORTCUTS.values():
        function = shortcut.__wrapped__
        assert inspect.isroutine(shortcut)
        assert inspect.signature(shortcut) == inspect.signature(function)
        assert shortcut.__doc__ == function.__doc__
        assert shortcut.__module__ in ("stridewise", "stridewise.linalg", function.__module__)
        assert weakref.ref(shortcut)() is copy.deepcopy(shortcut) is shortcut
    for function in (sw.zeros, sw.sum, sw.ndarray.sum, sw.ndarray.reshape):
        assert pickle.loads(pickle.dumps(function)) is function


@pytest.mark.parametrize(
    "call",
    ["sw.zeros()", "sw.zeros(1, shape=1)", "sw.zeros(1, junk=1)", "sw.reshape(a=a, shape=-1)",
     "sw.argmax(a, 0, None, True)", "a.copy('C', 1)", "sw.ndarray.item()"],
)  # fmt: skip
def test_a_malformed_call_is_refused(call):
    with pytest.raises(TypeError, match="argument"):
        eval(call, {"sw": sw, "a": sw.ones(2)})


def test_a_shortcut_draws_from_the_stream_that_a_seed_or_a_copy_has_left():
    legacy = sw.random.RandomState(1)
    for clone in (copy.copy, lambda state: pickle.loads(pickle.dumps(state))):
        twin = clone(legacy)
        assert [legacy.rand(), legacy.randint(10**9)] == [twin.rand(), twin.randint(10**9)]
    legacy.seed(5)
    fresh = sw.random.default_rng(5)
    assert [legacy.rand(), legacy.randint(10**9)] == [fresh.random(), fresh.integers(10**9)]


def test_diagonals_grids_and_orders_equal_numpys(rng):
    for _ in range(200):
        shape = random_shape(rng, 3)
        assert_same(sw.indices(shape), np.indices(shape))
        keys = [random_array(rng, shape or 5, dtype) for dtype in ("float32", "int8", "bool")]
        assert_same(sw.lexsort([sw.asarray(key) for key in keys]), np.lexsort(keys))
        values = random_array(rng, rng.integers(6, size=2), pick(rng, DTYPES))
        want, value = values.copy(), pick(rng, (7, 2.5, True))
        np.fill_diagonal(want, value)
        sw.fill_diagonal(sw.asarray(values), value)
        assert_same(sw.asarray(values), want)


def test_one_flat_position_unravels_as_in_numpy():
    for position in range(-1, 25):
        want = outcome(np.unravel_index, position, (2, 3, 4))
        assert_same(outcome(sw.unravel_index, sw.int64(position), (2, 3, 4)), want)


@pytest.mark.parametrize("dtype", ["int8", "int64", "uint64", "float32", "float64", "complex64"])
def test_long_ranges_equal_numpys(dtype):
    for bounds in ((3, 7000, 3), (100, 89, -1), (0.1, 700.3, 0.3)):
        assert_same(sw.arange(*bounds, dtype), np.arange(*bounds, dtype))


def test_fill_takes_an_integer_that_only_a_float_can_hold():
    a = sw.zeros(2).view(Subclass)
    a.fill(2**70)
    assert a.tolist() == [2.0**70] * 2


def test_iteration_gives_what_indexing_gives(rng):
    for dtype in DTYPES:
        a = random_array(rng, pick(rng, [(5,), (5,), (0,), (3, 2)]), dtype)
        assert_same(list(sw.asarray(a)), list(a))
        assert_same(list(sw.asarray(a).flat), list(a.flat))
    assert_same(list(sw.array(1).flat), list(np.array(1).flat))
    with pytest.raises(TypeError, match="0-d"):
        iter(sw.array(1))


def test_an_iterator_notices_a_shrunken_array_and_is_collected_in_a_cycle():
    a = sw.arange(4)
    items = iter(a)
    a.resize(1, refcheck=False)
    with pytest.raises(IndexError, match="index 1 is out of bounds"):
        list(items)
    holder = sw.arange(2).view(Subclass)
    holder.items, alive = iter(holder), weakref.ref(holder)
    del holder
    gc.collect()
    assert alive() is None
