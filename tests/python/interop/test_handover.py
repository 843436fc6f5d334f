"""Our functions and operators leave other libraries' objects the work that NumPy's leave them."""

import operator
import pickle

import numpy as np
import pytest
from oracle import assert_same, outcome

import stridewise as sw

VALUES = np.array([[4.0, np.nan], [1.0, 9.0]])


class Tagged(np.ndarray):
    pass


MAKERS = {
    "series": lambda: pytest.importorskip("pandas").Series([4.0, np.nan], ["b", "a"]),
    "frame": lambda: pytest.importorskip("pandas").DataFrame(VALUES, ["b", "a"]),
    "xarray": lambda: pytest.importorskip("xarray").DataArray(VALUES.copy()),
    "masked": lambda: np.ma.masked_invalid(VALUES),
    "matrix": lambda: outcome(np.matrix, VALUES),
    "subclass": lambda: VALUES.copy().view(Tagged),
}


def assert_equivalent(got, want):
    """Another library's result is of the same class, and NumPy's own has become ours."""
    if isinstance(want, tuple):
        for got_item, want_item in zip(got, want, strict=True):
            assert_equivalent(got_item, want_item)
    elif type(want) is np.ndarray or isinstance(want, np.generic | Exception):
        assert_same(got, want, 1e-14)
    else:
        assert type(got) is type(want)
        assert repr(got) == repr(want)


REDUCTIONS = "sum", "mean", "std", "var", "prod", "max", "amin", "argmax", "any", "cumsum", "ptp"
OPERATORS = "+", "-", "*", "/", "<", "==", "@"


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize(
    "expression",
    [
        *(f"xp.{name}(x)" for name in REDUCTIONS),
        *(f"a {symbol} x" for symbol in OPERATORS),
        *(f"x {symbol} a[0]" for symbol in OPERATORS[:-1]),
        "xp.sum(a=x, axis=0)",
        "xp.sqrt(x)",
        "xp.subtract(a, x)",
        "xp.add(1, x, dtype='float32')",
        "xp.maximum.accumulate(x)",
        "xp.add.reduce(x)",
        "xp.round(x, 1)",
        "xp.clip(x, 2, 5)",
        "xp.transpose(x)",
        "xp.shape(x)",
        "xp.isposinf(x)",
        "xp.nanmax(x)",
        "xp.sort(x)",
        "xp.concatenate([x, a])",
        "xp.where(a > 1, x, 0)",
        "a.flat[0] * x",
        "divmod(a, x)",
    ],
)
def test_the_result_is_what_numpy_gives(kind, expression):
    def run(xp):
        x = MAKERS[kind]()
        a = xp.arange(1.0, 1 + np.prod(x.shape)).reshape(x.shape)
        result = outcome(eval, expression, {"xp": xp, "a": a, "x": x})
        # A wrapper may keep our array inside.
        return result.as_numpy() if hasattr(result, "as_numpy") else result

    assert_equivalent(run(sw), run(np))


@pytest.mark.parametrize(
    "expression",
    [
        *(f"a {symbol} x" for symbol in OPERATORS),
        *(f"x {symbol} a" for symbol in OPERATORS[:-1]),
        *(f"xp.{name}(x)" for name in ("sum", "mean", "max", "argmax", "transpose", "shape")),
    ],
)
@pytest.mark.parametrize("cls", ["csr_array", "csc_matrix"])
def test_sparse_arrays(cls, expression):
    x = getattr(pytest.importorskip("scipy.sparse"), cls)(np.nan_to_num(VALUES))
    got, want = (
        outcome(eval, expression, {"xp": xp, "a": xp.eye(2) + 1, "x": x}) for xp in (sw, np)
    )
    if isinstance(want, Exception) or getattr(want, "dtype", None) == "O":
        assert isinstance(got, Exception)
    else:
        dense = [each.toarray() if hasattr(each, "toarray") else each for each in (got, want)]
        assert hasattr(got, "toarray") == hasattr(want, "toarray")
        assert np.array_equal(*dense)


@pytest.mark.parametrize("kind", ["series", "frame", "xarray", "masked", "subclass"])
@pytest.mark.parametrize("update", [operator.iadd, operator.imul, lambda a, x: np.add(a, x, a)])
def test_an_update_reaches_the_array(kind, update):
    x = MAKERS[kind]()
    got, want = sw.ones(x.shape), np.ones(x.shape)
    update(got, x), update(want, x)
    assert_same(got, want)


class Recorder:
    def __array_ufunc__(self, ufunc, method, *inputs, **options):
        return ufunc, method, inputs, options

    def __array_function__(self, function, types, arguments, options):
        return function, arguments, options


def test_the_protocols_get_numpys_function_and_our_arrays():
    a, x = sw.ones(1), Recorder()
    assert a + x == sw.add(a, x) == (np.add, "__call__", (a, x), {})
    assert x @ a == sw.matmul(x, a) == (np.matmul, "__call__", (x, a), {})
    assert operator.isub(a, x) == (np.subtract, "__call__", (a, x), {"out": (a,)})
    assert sw.sin(a, x) == sw.sin(a, out=x) == (np.sin, "__call__", (a,), {"out": (x,)})
    assert sw.sin(a, where=x)[3] == {"where": x}
    assert sw.add.outer(a, x) == (np.add, "outer", (a, x), {})
    assert sw.add.reduceat(x, [0])[:2] == (np.add, "reduceat")
    assert sw.median(x, axis=1) == (np.median, (x,), {"axis": 1})
    assert sw.hstack([0, x])[0] is np.hstack
    assert sw.block([[a], [x]])[0] is np.block
    assert sw.linalg.norm(x)[0] is np.linalg.norm
    assert sw.lib.stride_tricks.sliding_window_view(x, 1)[1] == (x, 1)


def test_who_takes_only_numpys_arrays_gets_views():
    class Picky:
        def __array_ufunc__(self, ufunc, method, first, second):
            return "taken" if type(first) is np.ndarray else NotImplemented

        def __array_function__(self, function, types, arguments, options):
            return "taken" if set(types) <= {Picky, np.ndarray} else NotImplemented

    assert sw.ones(1) * Picky() == sw.dot(sw.ones(1), Picky()) == "taken"
    with pytest.raises(TypeError, match="Picky"):
        sw.add(1, Picky())


def test_who_knows_only_our_functions_gets_those():
    class Ported:
        def __array_ufunc__(self, function, *arguments):
            return "taken" if function in (sw.add, sw.sum) else NotImplemented

        __array_function__ = __array_ufunc__

    assert sw.ones(1) + Ported() == sw.sum(Ported()) == "taken"
    with pytest.raises(TypeError, match="no implementation"):
        sw.mean(Ported())


@pytest.mark.parametrize("xp", [sw, np])
def test_refusing_ufuncs_and_priorities(xp):
    class Low:
        __array_priority__ = -1

        def __array__(self, dtype=None, copy=None):
            return np.ones(1)

        def __radd__(self, other):
            return "theirs"

        __gt__ = __radd__

    high = type("High", (Low,), {"__array_priority__": 0.5})()
    refusing = type("Refusing", (Low,), {"__array_ufunc__": None})()
    a = xp.ones(1)
    assert (a + Low()).tolist() == xp.add(a, high).tolist() == [2]
    assert {a + high, a < high, operator.iadd(a, high), a + refusing, a[0] + Low()} == {"theirs"}
    for call in (xp.add, operator.iadd):
        with pytest.raises(TypeError):
            call(a, refusing)


def test_operators_leave_a_dask_array_lazy():
    da = pytest.importorskip("dask.array")
    a, x = sw.arange(4.0), da.from_array(sw.arange(4.0), 2)
    for result in (a + x, a @ x, a < x, a[1] * x, np.add(a, x)):
        assert isinstance(result, da.Array)
        assert isinstance(result.compute(), sw.ndarray)


@pytest.mark.parametrize(
    "expression",
    [
        "xp.sin(x)",
        "xp.sum(x)",
        "xp.median(x)",
        "xp.percentile(x, 50)",
        "xp.concatenate([a, x])",
        "xp.add.accumulate(x)",
        "xp.add(a, x, out=a)",
        "xp.add.at(a, [0, 1, 1, 2], x) or a",
        "xp.apply_along_axis(lambda row: row * 2, 0, x)",
        "xp.linalg.norm(x)",
        "(operator.iadd(a, x), a)[1]",
    ],
)
def test_functions_and_writes_in_place_compute_a_dask_array(expression):
    x = pytest.importorskip("dask.array").from_array(sw.arange(4.0), 2)
    got = eval(expression, {"operator": operator, "xp": sw, "a": sw.ones(4), "x": x})
    want = eval(expression, {"operator": operator, "xp": np, "a": np.ones(4), "x": np.arange(4.0)})
    assert_same(got, want, 1e-14)


def test_conversions_that_keep_subclasses_keep_a_mask():
    masked = MAKERS["masked"]()
    assert sw.asanyarray(masked) is sw.asanyarray(a=masked) is masked
    assert_equivalent(sw.asanyarray(masked, sw.float32), np.asanyarray(masked, np.float32))
    assert_equivalent(sw.array(masked, subok=True), masked)
    assert type(sw.array(masked)) is type(sw.asarray(masked)) is sw.ndarray


def test_ufuncs_reach_the_methods_of_a_sparse_array():
    x = pytest.importorskip("scipy.sparse").csr_array([[0.0, 4.0], [9.0, 0.0]])
    for call in (lambda xp: xp.sqrt(x), lambda xp: xp.abs(-x), lambda xp: xp.multiply(x, 2)):
        assert type(call(sw)) is type(x)
        assert call(sw).toarray().tolist() == call(np).toarray().tolist()


def test_splitting_keeps_coordinates():
    x = pytest.importorskip("xarray").DataArray([1, 2, 3], {"time": [7, 8, 9]})
    assert [part.time.values.tolist() for part in sw.array_split(x, 2)] == [[7, 8], [9]]


def test_what_tensors_refuse_is_still_computed():
    t, a = pytest.importorskip("torch").ones(2), sw.ones(2)
    for result in (sw.sum(t), a @ t, (a + t)[0], (t + a)[0], operator.iadd(a, t)[0]):
        assert_same(result[()].astype(float), np.float64(2))
    assert sw.size(t) == 2


@pytest.mark.parametrize("xp", [sw, np])
def test_a_subclass_with_ufuncs_of_its_own(xp):
    calls = []

    class Logged(xp.ndarray):
        def __array_ufunc__(self, ufunc, method, *inputs, **options):
            calls.append((ufunc, method))
            plain = [xp.asarray(each) for each in inputs]
            return super().__array_ufunc__(ufunc, method, *plain, **options)

    a = xp.arange(3).view(Logged)
    results = [a + 1, xp.ones(3, int) * a, -a, xp.square(a), a.sum(), xp.max(a)]
    assert [each.tolist() for each in results] == [
        [1, 2, 3],
        [0, 1, 2],
        [0, -1, -2],
        [0, 1, 4],
        3,
        2,
    ]
    assert calls == [
        *((ufunc, "__call__") for ufunc in (xp.add, xp.multiply, xp.negative, xp.square)),
        *((ufunc, "reduce") for ufunc in (xp.add, xp.maximum)),
    ]


@pytest.mark.parametrize("xp", [sw, np])
def test_a_subclass_with_functions_and_methods_of_its_own(xp):
    class Own(xp.ndarray):
        def __array_function__(self, function, *rest):
            return "own" if function is xp.median else super().__array_function__(function, *rest)

        def sum(self, *arguments, **options):
            return 100 + int(super().sum(*arguments, **options))

        def reshape(self, *shape, **options):
            return super().reshape(*shape, **options).tolist()

    a = xp.arange(3).view(Own)
    assert (xp.median(a), xp.sum(a), np.sum(a), xp.mean(a)) == ("own", 103, 103, 1)
    assert xp.reshape(a, (1, 3)) == [[0, 1, 2]]


@pytest.mark.parametrize("xp", [sw, np])
def test_a_subclass_is_finalized_from_its_source(xp):
    class Measured(xp.ndarray):
        def __array_finalize__(self, source):
            self.unit = getattr(source, "unit", None)

    a = xp.arange(4).view(Measured)
    a.unit = "metres"
    tricks = xp.lib.stride_tricks
    assert tricks.as_strided(a, (2,), (16,), subok=True).unit == "metres"
    assert tricks.sliding_window_view(a, 2, subok=True).unit == "metres"
    assert xp.zeros_like(a, shape=2).unit == "metres"
    higher = type("Higher", (xp.ndarray,), {"__array_priority__": 5})
    assert type(a + a.view(higher)) is higher


class Annotated(sw.ndarray):
    def __reduce__(self):
        function, arguments, state = super().__reduce__()
        return function, arguments, (*state, self.note.upper())

    def __setstate__(self, state):
        super().__setstate__(state[:-1])
        self.note = state[-1]


@pytest.mark.parametrize("protocol", [2, 5])
def test_a_subclass_pickles_by_its_own_reduce(protocol):
    a = sw.arange(2).view(Annotated)
    a.note, a.other = "note", 1
    b = pickle.loads(pickle.dumps(a, protocol))
    assert (type(b), b.tolist(), b.note, b.other) == (Annotated, [0, 1], "NOTE", 1)


@pytest.mark.parametrize(
    "statement",
    [
        "xp.asarray(x)",
        "xp.array(x)",
        "xp.array(x, 'float32')",
        "xp.asarray(x, int, copy=False)",
        "xp.array([x], 'int8')",
        "xp.zeros(2, 'float32')[:] = x",
    ],
)
def test_array_is_told_dtype_and_copy(statement):
    asked = []

    class Source:
        def __array__(self, dtype=None, copy=None):
            asked.append((dtype, copy))
            return np.ones(2, dtype)

    for xp in (sw, np):
        exec(statement, {"xp": xp, "x": Source()})
    assert len(asked) == 2
    assert asked[0] == asked[1]


def test_an_error_in_a_conversion_is_not_swallowed():
    class Broken:
        def __array__(self, dtype=None, copy=None):
            raise TypeError("cannot convert")

    for operate in (operator.eq, operator.ne, operator.add, operator.matmul):
        with pytest.raises(TypeError, match="cannot convert"):
            operate(sw.arange(2), Broken())


def test_a_public_function_passes_for_the_one_that_it_wraps():
    for function in (sw.median, sw.array, sw.matmul, sw.linalg.norm, sw.concat, sw.sum):
        assert pickle.loads(pickle.dumps(function)) is function
        assert function.__doc__ == function.__wrapped__.__doc__
