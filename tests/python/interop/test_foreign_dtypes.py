"""What the engine has no dtype for is NumPy's array, and our functions take it."""

import io
import mmap
from fractions import Fraction

import numpy as np
import pytest
from oracle import assert_same, outcome

import stridewise as sw

EXPRESSIONS = """
    xp.array(["a", "bc"]), xp.asarray([None, 1]), xp.array([2**70]), xp.zeros(2, "U3")
    xp.ones(2, ">i4"), xp.full(2, "x"), xp.ndarray(2, object), xp.linspace(0, 1, 3, dtype="g")
    xp.array([[1], [2, 3]], dtype=object), xp.arange("2020-01", "2020-03", dtype="M8[M]")
    xp.array("1.5 2".split(), float), xp.array([["1", 2]], "i1"), xp.array(words[:0], float)
    xp.array([Fraction(1, 4)], float), xp.asarray(dates, int), xp.fromiter("12", int)
    xp.array(["x"], float)
    a.__setitem__(slice(2), ["7", "8.5"]), a.__setitem__(2, Fraction(1, 2)), a
    a.__setitem__(..., xp.array(["1", "2", "3"])), a
    a.astype(str), a.astype(object), a.astype(">f4"), a.view("S8")
    a.sum(dtype=object), a[1].astype(str)
    xp.unique(words, return_inverse=True), xp.sort(words), xp.argsort(words), xp.shape(words)
    xp.concatenate([words, a]), xp.where(a > 0, words, "-"), xp.isin(words, ["oak"]), words[a > 0]
    xp.array_equal(words, words), xp.array_equiv(["a"], "a"), xp.array_equal(words, a)
    xp.array_equal([[1], [2, 3]], 1), xp.array_equal(None, None), xp.isscalar(Fraction(1, 2))
    xp.sort(table, order="weight"), xp.mean(table["weight"]), xp.zeros_like(table)
    xp.diff(dates), xp.max(dates), xp.subtract(dates, dates[0]), xp.maximum.accumulate(dates)
    xp.add(things, a), a + things, a == things, a != things, things * a, a * Fraction(1, 2)
    xp.add.reduce(things), xp.multiply.outer(things, a), xp.sum(things), a.dot(things)
    xp.arange(3) * xp.timedelta64(1, "D"), dates + xp.arange(3), xp.prod([2**70, 2])
    xp.add(words, a)
    xp.add(xp.arange(2), 2**70)
    xp.r_[words, ["x"]], xp.c_[dates, dates], xp.r_["r", 1, 2], xp.arange(2).choose(["n", "y"])
    xp.apply_along_axis(lambda line: str(line.size), 0, a), list(xp.ndenumerate(words))
    xp.apply_along_axis(lambda line: np.ma.masked_less(line, 1), 0, a)
    xp.apply_along_axis(lambda line: line.__iadd__(1) is None or None, 0, a), a
    xp.apply_along_axis(lambda line: 2**70, 0, a), xp.apply_along_axis(np.sort, 0, words)
    xp.fromfunction(lambda i: i, [2], dtype="g"), xp.fromfunction(abs, [2], like=a)
    xp.fromiter(iter("ab"), "U1"), xp.fromiter(iter([1, 2]), int, like=a), xp.fromiter([1], "O")
    xp.fromiter(iter([(1, 2)]), (int, 2)), xp.fromiter(iter([2**70]), object)
    xp.mgrid[0 : np.longdouble(1) : 3j], xp.ogrid[: np.longdouble(2), :2]
    xp.mgrid[dates[1] : dates[0]], xp.mgrid[: np.longdouble(2), :2]
    xp.add(a, 1, out=swapped), xp.putmask(swapped, a > 1, 9), xp.add.at(swapped, 0, 5), swapped
    xp.result_type(words, "U9"), xp.promote_types("g", "f"), xp.finfo("g").bits
    xp.can_cast(int, "U30"), xp.can_cast("<i8", ">i8", "no"), xp.can_cast(a, float, "no")
    xp.issubdtype("g", xp.floating), xp.issubdtype("U3", xp.str_), xp.issubdtype("m8", xp.integer)
    xp.issubdtype(words.dtype, xp.number), xp.issubdtype(int, xp.flexible), xp.complex64(1, 2)
""".strip().splitlines()


def evaluate(expression, xp):
    names = {
        "a": xp.arange(3.0),
        "words": xp.array(["oak", "elm", "oak"]),
        "dates": xp.array(["2020-01-05", "2020-01-01", "2020-03-01"], "M8[D]"),
        "things": xp.array([0, Fraction(1, 3), 2]),
        "table": xp.array([("b", 2.0), ("a", 1.0)], [("name", "U1"), ("weight", "f8")]),
        "swapped": xp.zeros(3, ">f8"),
    }
    return outcome(eval, expression, {"xp": xp, "np": np, "Fraction": Fraction, **names})


def assert_ours_or_numpys(got, want):
    """Plain numbers must be in our array, and anything else in NumPy's."""
    if isinstance(want, tuple | list):
        for got_item, want_item in zip(got, want, strict=True):
            assert_ours_or_numpys(got_item, want_item)
        return
    is_array = type(want) is np.ndarray or isinstance(want, np.generic)
    if isinstance(want, Exception) or (is_array and want.dtype in sw._core.dtypes.ALL):
        assert_same(got, want)
    else:
        assert (type(got), repr(got)) == (type(want), repr(want))


@pytest.mark.parametrize("expression", EXPRESSIONS, ids=str.strip)
def test_the_result_is_numpys(expression):
    got, want = evaluate(expression, sw), evaluate(expression, np)
    assert isinstance(want, tuple) or expression.count("xp.") <= 2, want
    if isinstance(want, tuple) and isinstance(got, Exception):
        raise got
    assert_ours_or_numpys(got, want)


STORED = {
    "text": np.array([["oak", "elm"], ["ash", "é"]]).T,
    "dates": np.array(["2020-01-05"], "M8[D]"),
    "records": np.array([(1, 0.5)], [("step", ">i8"), ("loss", "<f8")]),
    "none": np.zeros((0, 2), "S3"),
    "long": np.longdouble([1]) / 3,
}


@pytest.mark.parametrize("name", STORED)
@pytest.mark.parametrize(("writer", "reader"), [(sw, np), (np, sw)])
def test_files_pass_both_ways(name, writer, reader, tmp_path):
    a = STORED[name]
    writer.save(tmp_path / "one", a)
    writer.savez_compressed(tmp_path / "two", a=a, b=[1, 2])
    with reader.load(tmp_path / "two.npz") as archive:
        assert archive.f.b.tolist() == [1, 2]
        assert isinstance(archive, reader.lib.npyio.NpzFile)
        loaded = [archive["a"], *(reader.load(tmp_path / "one.npy", mode) for mode in (None, "r"))]
    for each in loaded:
        assert (each.dtype, each.shape, each.tolist()) == (a.dtype, a.shape, a.tolist())


def test_field_names_beyond_latin_1_are_read():
    file = io.BytesIO()
    with pytest.warns(UserWarning, match="format 3.0"):
        np.save(file, np.array([(7,)], [("é重", "i1")]))
    assert sw.load(io.BytesIO(file.getvalue()))["é重"].tolist() == [7]


def test_objects_are_unpickled_only_on_request(tmp_path):
    sw.save(tmp_path / "one", {"rate": 0.5})
    sw.savez(tmp_path / "two", settings={"rate": 0.5})
    with pytest.raises(ValueError, match="allow_pickle=True"):
        sw.load(tmp_path / "one.npy")
    with sw.load(tmp_path / "two.npz") as archive, pytest.raises(ValueError, match="allow_pickle"):
        archive["settings"]
    with sw.load(tmp_path / "two.npz", allow_pickle=True) as archive:
        assert archive["settings"].item() == {"rate": 0.5}
    with pytest.raises(ValueError, match="allow_pickle=False"):
        sw.save(tmp_path / "one", np.array([None]), allow_pickle=False)
    with pytest.raises(ValueError, match="allow_pickle=False"):
        sw.savez(tmp_path / "two", np.array([None]), allow_pickle=False)
    with sw.load(tmp_path / "two.npz") as archive:
        assert archive.files == ["settings"]
    assert sw.load(tmp_path / "one.npy", allow_pickle=True).item() == {"rate": 0.5}


@pytest.mark.parametrize("descr", ["<l", "double", ">d"])
def test_rare_spellings_of_our_dtypes_are_read(descr):
    text = f"{{'descr': '{descr}', 'fortran_order': False, 'shape': (1,)}}\n".encode()
    data = b"\x93NUMPY\1\0" + len(text).to_bytes(2, "little") + text + np.array(3, descr).tobytes()
    assert_same(sw.load(io.BytesIO(data)), np.array([3], np.dtype(descr).newbyteorder("=")))


def test_flush_reaches_the_map_behind_a_view(tmp_path, monkeypatch):
    flushed = []
    monkeypatch.setattr(
        mmap, "mmap", type("Map", (mmap.mmap,), {"flush": lambda _: flushed.append(1)})
    )
    sw.save(tmp_path / "grid", sw.zeros(3))
    sw.load(tmp_path / "grid.npy", "r+")[1:].flush()
    sw.zeros(3).flush()
    assert flushed == [1]


def test_a_traced_function_keeps_its_own_error():
    with pytest.raises(TypeError, match="no dtype <U1"):
        sw.trace(lambda x: sw.meta(1, "U1"), sw.ones(2))


def test_an_iterator_is_not_read_again_after_an_error():
    with pytest.raises(TypeError):
        sw.fromiter(iter([1, np.datetime64("2020"), 3]), int)


@pytest.mark.parametrize(
    "call",
    [
        lambda function, words: sw.apply_along_axis(function, 0, sw.ones(2), words=words),
        lambda function, words: sw.fromfunction(function, [2], words=words),
    ],
)
def test_a_callback_that_fails_is_called_once(call):
    calls = []
    with pytest.raises(ValueError, match="oak"):
        call(lambda _, words: calls.append(1) or int(words[0]), sw.array(["oak"]))
    assert calls == [1]


@pytest.mark.parametrize("other", [np.ones(2, np.longdouble), np.longdouble(1)])
def test_an_update_by_a_foreign_dtype_writes_in_place(other):
    a = same = sw.zeros(2)
    a += other
    assert a is same
    assert a.tolist() == [1, 1]
    with pytest.raises(TypeError, match="cast"):
        a += np.ones(2, object)


def test_a_range_of_huge_integers_is_numpys():
    assert sw.arange(2**70, 2**70 + 2).tolist() == [2**70, 2**70 + 1]
