"""Every public name of NumPy works, by the engine or by NumPy."""

import ctypes
import importlib
import io
import pickle

import numpy as np
import pytest
from child import printed_by
from oracle import assert_same, outcome

import stridewise as sw
from stridewise._interop import borrowing


@pytest.mark.parametrize(
    "module",
    [
        *("", ".exceptions", ".fft", ".lib", ".lib.npyio", ".lib.recfunctions", ".linalg", ".ma"),
        *(".lib.stride_tricks", ".polynomial.chebyshev", ".random", ".strings", ".testing"),
    ],
)
def test_no_public_name_is_absent(module):
    ours, theirs = (
        importlib.import_module(package + module) for package in ("stridewise", "numpy")
    )
    names = {name for name in getattr(theirs, "__all__", dir(theirs)) if not name.startswith("_")}
    assert [name for name in names if not hasattr(ours, name)] == []
    assert names <= set(dir(ours))
    assert names - {"typing"} <= set(ours.__all__)


@pytest.mark.parametrize("owner", ["ndarray", "add", "random.Generator", "random.RandomState"])
def test_no_public_member_is_absent(owner):
    ours, theirs = eval(f"sw.{owner}, np.{owner}")
    assert [name for name in dir(theirs) if name[0] != "_" and not hasattr(ours, name)] == []


@pytest.mark.parametrize(
    "expression",
    [
        "xp.unwrap(a * 3), xp.polyfit(a, a * a, 2), xp.histogram2d(a, a, 2), xp.i0(a[1])",
        "xp.piecewise(a, [a < 2], [lambda x: -x, 9]), xp.vectorize(max)(a, 2), xp.kaiser(3, 1)",
        "xp.emath.sqrt(a - 2), xp.polynomial.chebyshev.chebval(a, [1, 2]), xp.isfortran(a)",
        "xp.lib.array_utils.normalize_axis_index(-1, 3), xp.strings.count(['ab', 'c'], 'a')",
        "xp.ma.getmask(xp.ma.array(a)) is xp.ma.nomask, xp.ma.masked_less(a, 2).count().item()",
        "xp.testing.assert_equal(a, a.copy()), xp.isnat(a)",
        "a.byteswap(), a.getfield('i4', 4), a.setfield(1, 'u1'), a, pickle.loads(a.dumps())",
        "xp.add.types, xp.sin.ntypes, xp.matmul.signature, xp.matmul.nin",
        "[x.__setitem__(..., 7) for x in xp.nditer(a, op_flags=['readwrite'])], a",
        "xp.zeros(2, like=a), xp.add(a, 1, signature='ff->f'), xp.matmul(a, a, axes=[0, 0, ()])",
        "xp.sum(a, no_such_keyword=1)",
    ],
)
def test_results_are_numpys_as_our_arrays(expression):
    got, want = (
        outcome(eval, expression, {"xp": xp, "a": xp.arange(4.0), "pickle": pickle})
        for xp in (sw, np)
    )
    assert_same(got, want)


def test_memory_is_shared_both_ways():
    a = sw.zeros((2, 3))
    sw.rollaxis(a, 1)[2, 0] = 5
    assert ctypes.cast(a.ctypes.data, ctypes.POINTER(ctypes.c_double))[2] == 5
    assert sw.require(a, requirements="C") is a
    assert a.byteswap(inplace=True) is a


def test_a_name_of_a_later_numpy_is_borrowed(monkeypatch):
    monkeypatch.setattr(np.linalg, "halved", lambda a: a.__array__() / 2, raising=False)
    assert_same(sw.linalg.halved(sw.arange(2)), np.array([0, 0.5]))
    del sw.linalg.halved
    borrowing.NAMES.remove("stridewise.linalg.halved")


def test_a_keyword_of_a_later_numpy_leaves_the_call_to_it():
    def later(a, twice):
        return np.ptp(a) * (1 + twice)

    later.__name__, later.__module__ = "ptp", "stridewise"
    a = sw.arange(4)
    assert_same(a.__array_function__(later, (sw.ndarray,), (a,), {"twice": True}), np.int64(6))


def test_a_name_that_a_module_of_numpy_makes_late_is_borrowed():
    with pytest.warns(DeprecationWarning):
        assert sw.core.records.fromarrays([sw.arange(2)], names="x").x.tolist() == [0, 1]


def test_what_numpy_lacks_too_is_missing():
    for module in (sw, sw.random, sw.ma, sw.lib):
        with pytest.raises(AttributeError, match=f"'{module.__name__}' has no attribute 'nope'"):
            _ = module.nope
    for name in ("stridewise.nope", "stridewise.ma.nope", "stridewise._typing"):
        with pytest.raises(ModuleNotFoundError):
            importlib.import_module(name)


@pytest.mark.parametrize("name", ["unwrap", "fromstring", "ma.where", "random.poisson"])
def test_borrowed_functions_pickle(name):
    function = eval(f"sw.{name}")
    assert pickle.loads(pickle.dumps(function)).__name__ == function.__name__


@pytest.mark.parametrize(
    ("name", "call"),
    [
        ("unwrap", sw.unwrap),
        ("unwrap", np.unwrap),
        ("kaiser", lambda x: sw.kaiser(x.size, 1)),
        ("astype", lambda x: x.astype(str)),
        ("where", lambda x: sw.where(x > 0, "yes", "no")),
        ("gamma", sw.random.gamma),
    ],
)
def test_without_data_the_error_names_the_function(name, call):
    with pytest.raises(sw.exceptions.NoDataError, match=rf"{name}\(\)"):
        call(sw.meta("n"))


def test_a_star_import_loads_no_submodule_of_numpy():
    program = """
import sys, typing
from stridewise import *
print("numpy.ma" in sys.modules, "numpy.random" in sys.modules, typing.__name__, ma.masked)
"""
    assert printed_by(program) == "False False typing --"


def test_the_array_api_version_is_numpys():
    assert sw.__array_api_version__ == np.__array_api_version__
    assert sw.ones(1).__array_namespace__(api_version=np.__array_api_version__) is sw


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (b"# x,y\r\n1.5,2\r\n\r\n3,4e1\r\n", {"delimiter": ","}),
        (b"\xef\xbb\xbf1;2\n3;4\n", {"delimiter": ";", "encoding": "utf-8-sig", "dtype": "i2"}),
        (b"title\n1 2 3\n4 5 6", {"usecols": (0, 2), "unpack": True, "comments": "t"}),
        (b"1,,3\n4,5,6\n", {"delimiter": ","}),
        (b"1 2\n3\n", {}),
    ],
)
@pytest.mark.parametrize("reader", ["loadtxt", "genfromtxt"])
def test_text_is_read_as_numpy_reads_it(reader, data, options, tmp_path):
    path = tmp_path / "table.csv"
    path.write_bytes(data)
    got, want = (outcome(getattr(xp, reader), path, **options) for xp in (sw, np))
    assert_same(got, want)
    assert str(got) == str(want)


def test_text_and_bytes_are_written(tmp_path):
    a, text = sw.arange(4).reshape(2, 2).T, io.StringIO()
    sw.savetxt(text, a, "%d", ",", header="x,y")
    assert text.getvalue() == "# x,y\n0,2\n1,3\n"
    a.tofile(tmp_path / "raw")
    assert_same(sw.fromfile(tmp_path / "raw", a.dtype), np.array([0, 2, 1, 3]))
    a.dump(tmp_path / "pickled")
    assert_same(sw.load(tmp_path / "pickled", allow_pickle=True), np.asarray(a))
