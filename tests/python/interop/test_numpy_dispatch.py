"""NumPy's own functions and operators, given our arrays."""

import collections
import inspect

import numpy as np
import pytest
from numpy.testing.overrides import get_overridable_numpy_array_functions
from oracle import assert_same

import stridewise as sw
from stridewise._interop import numpy_dispatch

ON_THE_ENGINE = [
    "np.sin(a)",
    "np.add(n, a)",
    "n + a",
    "n @ a.T",
    "n < a",
    "np.float32(2) * a",
    "np.sqrt(a[0, 1])",
    "np.divmod(a, 2)",
    "np.abs(a, dtype='float32')",
    "np.add.reduce(a, axis=1, keepdims=True)",
    "np.maximum.accumulate(a)",
    "np.multiply.outer(a[0], n[1])",
    "np.add.reduceat(a, [0, 1])",
    "np.concatenate([a, n])",
    "np.stack((n, a), axis=-1)",
    "np.block([[a, n]])",
    "np.where(n > 2, a, 0)",
    "np.sum(a)",
    "np.nanmean(a, axis=0)",
    "np.clip(a, 1, 4)",
    "np.unique(a, return_counts=True)",
    "np.einsum('ij,kj', a, n)",
    "np.broadcast_to(array=a, shape=(2, 2, 3))",
    "np.linalg.solve(a[:, :2], n)",
    "np.lib.stride_tricks.sliding_window_view(a, 2, 1)",
    "np.zeros_like(a, shape=4)",
    "np.asarray([1, 2], like=a)",
    "np.arange(3, like=a)",
    "np.shape(a)",
    "np.sum(a, keepdims=np._NoValue, initial=np._NoValue)",
    "np.max(a, 0, None, np._NoValue, 4)",
    "np.add(a[0, 1, ...], 1)",
    "np.add(a[0, 1, ...], 1, out=None)",
    "np.add(a[0, 1][...], 1, out=None)",
    "np.float64(2) * a[0, 1][...]",
    "np.add(a[0, 1, ...], 1, out=...)",
    "np.add(a[0, 1], 1, out=..., dtype='float32')",
    "np.divmod(a[0, 1], 2, out=...)",
    "np.add.reduce(a, axis=None, out=...)",
    "np.sin(a[0, 1], out=...), np.sin(a[0, 1])",
]
IN_NUMPY = [
    "np.fft.rfft(a)",
    "np.polyfit(a[0], a[1], deg=1)",
    "np.polyval(a[0], a[1, 1])",
    "np.histogram2d(a[0], a[1], bins=[a[0], n[0]])",
    "np.emath.sqrt(-a)",
    "np.add(a, a, signature='ff->f', casting='unsafe')",
    "np.vander(a[0])",
]


def both_ways(expression):
    values = np.arange(6.0).reshape(2, 3)
    scopes = ({"np": np, "n": values[::-1] + 1, "a": a} for a in (sw.array(values), values))
    return [eval(expression, scope) for scope in scopes]


@pytest.mark.parametrize("expression", ON_THE_ENGINE)
def test_what_we_have_runs_on_the_engine(expression, monkeypatch):
    monkeypatch.delattr(numpy_dispatch, "run_in_numpy")
    assert_same(*both_ways(expression), 1e-14)


@pytest.mark.parametrize("expression", IN_NUMPY)
def test_the_rest_runs_in_numpy(expression):
    assert_same(*both_ways(expression), 1e-14)


def test_only_the_call_with_an_ellipsis_gives_a_0d_array():
    a = sw.array(1)
    for _ in range(100):  # Python rewrites a call that it has made often.
        results = np.add(a, 1, out=...), np.add(a, 1)
        assert [type(each) for each in results] == [sw.ndarray, sw.int64]


def test_our_functions_take_numpys_keywords():
    lacking = []
    for theirs in get_overridable_numpy_array_functions():
        ours = numpy_dispatch._counterpart(theirs)
        # Until NumPy 2.4, functions that are written in C have no signature.
        if ours is None or not inspect.isfunction(inspect.unwrap(theirs)):
            continue
        accepted = inspect.signature(ours).parameters
        if any(each.kind is each.VAR_KEYWORD for each in accepted.values()):
            continue
        for name, each in inspect.signature(theirs).parameters.items():
            is_named = each.kind in (each.POSITIONAL_OR_KEYWORD, each.KEYWORD_ONLY)
            is_taken = name in accepted and accepted[name].kind is not each.POSITIONAL_ONLY
            if is_named and not is_taken and name not in ("like", "newshape", "interpolation"):
                lacking.append(f"{theirs.__name__}({name}=)")
    assert lacking == []


def test_numpy_works_on_our_memory():
    a = sw.zeros((2, 4))
    assert sw.shares_memory(np.rollaxis(a, 1), a)
    out = sw.empty(4, complex)
    assert np.fft.fft(sw.ones(4), out=out) is out
    assert out.tolist() == [4, 0, 0, 0]


@pytest.mark.parametrize("dtype", ["<f8", ">f8"])
def test_numpys_arrays_are_written_in_place(dtype):
    target = same = np.zeros(3, dtype)
    target += sw.arange(3)
    assert target is same
    assert np.cumsum(sw.ones(3), out=target[::-1]).base is target
    np.add.at(target, sw.array([0, 0]), sw.ones(2))
    np.copyto(target, sw.array(9), where=sw.arange(3) == 2)
    assert target.tolist() == [5, 2, 9]


@pytest.mark.parametrize(
    "call",
    [
        "sw.add(1, 1, out=n)",
        "sw.cumsum([[1]], 0, out=n)",
        "sw.matmul([[1]], [[1]], out=n)",
        "sw.random.default_rng(0).random(out=n)",
        "sw.add.at(n, 0, 1)",
        "sw.put(n, 0, 1)",
        "sw.put_along_axis(n, sw.array([[0]]), 1, 0)",
        "sw.putmask(n, [[True]], 1)",
        "sw.place(n, [[True]], [1])",
        "sw.copyto(n, 1)",
        "sw.fill_diagonal(n, 1)",
        "sw.nan_to_num(n, copy=False)",
        "sw.reshape(n, -1, copy=False).fill(1)",
        "sw.as_strided(n).fill(1)",
        "sw.sliding_window_view(n, 1, 0, writeable=True).fill(1)",
    ],
)
def test_our_functions_write_to_numpys_array_or_refuse_it(call):
    native = np.full((1, 1), np.inf if "nan" in call else 7.0)
    before, swapped = native.copy(), native.astype(native.dtype.newbyteorder())
    eval(call, {"sw": sw, "n": native})
    assert native != before
    if "random" in call:
        with pytest.raises(ValueError, match="native byte order"):
            eval(call, {"sw": sw, "n": swapped})
    else:
        eval(call, {"sw": sw, "n": swapped})
        assert swapped == native


def test_dtypes_that_we_lack_are_left_to_numpy():
    a = sw.arange(2)
    days = np.array(["2000-01-01"], "datetime64[D]")
    assert (days + a).astype(str).tolist() == ["2000-01-01", "2000-01-02"]
    assert np.where(a > 0, "yes", "no").tolist() == ["no", "yes"]
    assert np.concatenate([a, np.array([None])]).tolist() == [0, 1, None]
    assert np.zeros_like(a, dtype=object).dtype == object
    assert np.hstack(collections.deque([a, np.array(["x"])])).tolist() == ["0", "1", "x"]
    with pytest.raises(TypeError, match="has no dtype"):
        np.empty_like(a, dtype=[("value", float)])


def test_masked_arrays_keep_their_masks():
    a, masked = sw.arange(2), np.ma.array([1, 2], mask=[False, True])
    for result in (a + masked, masked + a, np.add(a, masked)):
        assert result.tolist() == [1, None]


def test_other_libraries_go_first():
    class Other:
        def __array_ufunc__(self, *arguments, **options):
            return "other"

        __array_function__ = __radd__ = __array_ufunc__

    a = sw.ones(2)
    assert np.add(a, Other()) == np.concatenate([a, Other()]) == a + Other() == "other"


def test_numpys_error_settings_are_ours():
    with np.errstate(divide="ignore"):
        assert sw.ones(1) / 0 == np.inf
    with np.errstate(divide="raise"), pytest.raises(FloatingPointError):
        sw.ones(1) / 0
    with sw.errstate(divide="ignore"):
        assert np.geterr()["divide"] == "ignore"


def test_our_arrays_index_numpys():
    n = np.arange(12).reshape(3, 4)
    for key in ([1], [[2, 0]], 1, True, [True, False, True], n > 4):
        assert np.array_equal(n[sw.array(key)], n[np.array(key)])
        got, want = n.copy(), n.copy()
        got[sw.array(key)] = sw.int8(-1)
        want[np.array(key)] = -1
        assert np.array_equal(got, want)
    assert n[sw.int8(1) :, sw.int64(2)].tolist() == [6, 10]


@pytest.mark.parametrize(
    "check", ["allclose", "array_equal", "array_almost_equal", "array_max_ulp", "equal"]
)
def test_numpy_testing_passes_and_fails(check):
    compare = getattr(np.testing, f"assert_{check}")
    a = sw.array([1.0, np.nan, 3.0])
    for convert in (np.array,) if check == "equal" else (np.array, sw.array):
        compare(a, convert(a))
        with pytest.raises(AssertionError):
            compare(a[::2], convert([1.0, 4.0]))


def test_numpys_functions_take_arrays_without_data():
    x = sw.meta(("n", 3), "float32")
    assert np.concatenate([np.sin(x), np.ones(3) + x], axis=1).shape == (x.shape[0], 6)
    with pytest.raises(sw.exceptions.NoDataError):
        np.unwrap(x)
