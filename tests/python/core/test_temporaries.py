"""A result may take a temporary operand's memory, but never that of an array still in reach."""

import ctypes
import functools
import itertools
import operator
import sys
import sysconfig
import types
import weakref

import numpy as np
import pytest
from oracle import assert_same

import stridewise as sw

SHAPE = (300, 400)
OPERATORS = ["+", "-", "*", "/", "//", "%", "**", "<<", ">>", "&", "|", "^"]
REUSES = sys.version_info >= (3, 14) or not sysconfig.get_config_var("Py_GIL_DISABLED")


def address(a):
    return np.asarray(a).ctypes.data


class Maker:
    """Makes temporaries, and remembers where the last one lay."""

    def __init__(self, values):
        self.values = values

    def __call__(self):
        a = sw.array(self.values)
        self.address = address(a)
        return a


@pytest.mark.parametrize("symbol", OPERATORS)
@pytest.mark.parametrize("form", ["new() {} 2", "2 {} new()", "new() {} kept", "kept {} new()"])
def test_an_operator_writes_over_its_temporary(rng, symbol, form):
    values = rng.integers(1, 5, SHAPE).astype("float64" if symbol == "/" else "int64")
    new, kept = Maker(values), sw.array(values)
    result = eval(form.format(symbol), {"new": new, "kept": kept})
    assert_same(result, eval(form.format(symbol), {"new": values.copy, "kept": values}))
    assert_same(kept, values)
    assert (address(result) == new.address) == REUSES
    assert result.base is None


def test_a_ufunc_writes_over_its_temporary_in_cold_and_hot_code(rng):
    values = rng.random(SHAPE)
    new, sqrt = Maker(values), sw.sqrt
    for _ in range(50):
        for call in (lambda: sw.sqrt(new()), lambda: sqrt(new()), lambda: sw.maximum(0.5, new())):
            result = call()
            assert (address(result) == new.address) == REUSES
    assert_same(result, np.maximum(0.5, values))


@pytest.mark.parametrize(
    "expression",
    [
        "new() + kept.astype('complex128')",
        "new() + xp.stack([kept, kept])",
        "kept.T + new().T",
        "xp.array(kept, order='F') + new()",
        "xp.array(kept, order='F') + kept[0]",
        "new()[::-1] + kept",
        "new() + kept.astype('float32')",
        "kept.astype('int64') / 2",
        "xp.isnan(new())",
        "xp.modf(new())[1]",
        "divmod(new(), 0.3)[0]",
    ],
)
def test_the_result_has_the_dtype_and_strides_of_a_new_array(rng, expression):
    values = rng.random(SHAPE)
    result = eval(expression, {"xp": sw, "new": Maker(values), "kept": sw.array(values)})
    # Named, so that NumPy does not write over it, which would change the strides.
    named = types.SimpleNamespace(**vars(np) | {"array": lambda a, order: fortran})
    fortran = np.asfortranarray(values)
    want = eval(expression, {"xp": named, "new": lambda: values, "kept": values})
    assert_same(result, want)
    assert result.strides == want.strides


def ones():
    return sw.ones(SHAPE)


def in_object_array():
    holder = np.empty(1, object)
    holder[0] = ones()
    return lambda: (holder + 1)[0]


def in_partial(function):
    held = functools.partial(function, ones())
    return lambda: held(1)


def behind_star(function):
    held = (ones(), 1)
    return lambda: function(*held)


def in_bound_method(bind):
    held = bind(ones())
    return lambda: held(1)


def in_starmap():
    held = [(ones(), 1)]
    return lambda: next(itertools.starmap(sw.add, held))


def behind_a_c_pointer():
    held = [ones()]
    signature = ctypes.PYFUNCTYPE(ctypes.py_object, ctypes.c_void_p, ctypes.py_object)
    add = signature(("PyNumber_Add", ctypes.pythonapi))
    return lambda: add(id(held[0]), 1)


def in_variable():
    def twice():
        a = ones()
        a + 1
        return a + 1

    return twice


def sharing_memory(share):
    held = ones()
    return lambda: share(held) + 1


HOLDERS = {
    "object array": in_object_array,
    "partial operator": lambda: in_partial(operator.add),
    "partial ufunc": lambda: in_partial(sw.add),
    "star operator": lambda: behind_star(operator.add),
    "star ufunc": lambda: behind_star(sw.add),
    "method wrapper": lambda: in_bound_method(lambda a: a.__add__),
    "bound ufunc": lambda: in_bound_method(lambda a: types.MethodType(sw.add, a)),
    "starmap": in_starmap,
    "C pointer": behind_a_c_pointer,
    "variable": in_variable,
    "view": lambda: sharing_memory(lambda a: a[...]),
    "buffer": lambda: sharing_memory(lambda a: sw.asarray(np.asarray(a))),
    "DLPack": lambda: sharing_memory(sw.from_dlpack),
}


@pytest.mark.parametrize("holder", HOLDERS)
def test_an_array_that_something_holds_is_left_alone(holder):
    add_one = HOLDERS[holder]()
    for _ in range(40):  # Enough for the interpreter to specialize.
        assert add_one()[0, 0] == 2


@pytest.mark.parametrize("export", [np.asarray, np.from_dlpack, memoryview, weakref.ref])
def test_a_temporary_that_was_handed_out_is_left_alone(export):
    exports, addresses = [], []

    def new():
        a = ones()
        exports.append(export(a))
        addresses.append(address(a))
        return a

    result = new() + 1
    assert address(result) != addresses[0]
