"""C++ and Python agree: on keys, on the lines of docs/cpp.md, on printed text and on files."""

import re

import numpy as np
import pytest
from cpp_projects import CHECKOUT, build, copied, packaged_engine, run
from oracle import BFLOAT16, DTYPES, assert_same, outcome, pick, random_array, random_shape
from pages import code_of

import stridewise as sw

#: For an array of shape (2, 6, 5, 7). Lists stand for arrays.
KEYS = """
()
1, -1, 0, 6
::-1, 1:5:2, -2:, :3
-40:77, 50:-50:-2, 3:1
None, ..., None, 2
1, ::2, ..., None, [6, 0, 0, -3]
[1, 0], 1:, -1
:, [1, 0, 1], ..., [4, 4, 2], :
:, [1, 0, 1], [4, 4, 2]
[[0], [1]], :, [0, 2, 4]
..., [[1, 2], [3, 1]], None
[False, True], 2
0, :, [True, False, True, False, True], [1, 2, 3]
[[True, False, True, False, False, True], [False, False, True, True, False, False]], ::-2
True, 1
0, False, ..., [1]
2
0, 0, [1, -6]
0, 0, 0, 0, 0
..., 1, ...
[0, 1], [0, 1, 2]
[True, False, True]
[0.5]
::0
""".strip().splitlines()
INDEXERS = ["at", "oindex", "vindex"]
DOCS = (CHECKOUT / "docs/cpp.md").read_text()
TABLES = DOCS[DOCS.index("## From NumPy") : DOCS.index("### What differs")]
ROWS = re.findall(r"^\| `(.+)` \| `(.+)` \|$", TABLES, re.MULTILINE)
#: More such lines, for what the page has no room for.
MORE_ROWS = [
    tuple(line.split(" | "))
    for line in (CHECKOUT / "tests/cpp/parity/more_rows.txt").read_text().splitlines()
]
PROGRAM, *FRAGMENTS = code_of("cpp.md", "cpp")


def items_of(text):
    key = eval(f"np.s_[{text}]")
    return key if isinstance(key, tuple) else (key,)


def in_cpp(item):
    if isinstance(item, slice):
        parts = {name: getattr(item, name) for name in ("start", "stop", "step")}
        given = (f".{name} = {value}" for name, value in parts.items() if value is not None)
        return f"Slice{{{', '.join(given)}}}"
    if item is None or item is Ellipsis:
        return "newaxis" if item is None else "ellipsis"
    text = str(item).lower().replace("[", "{").replace("]", "}")
    return f"array({text})" if isinstance(item, list) else text


def described(result):
    """As `describe` in tests/cpp/parity/parity.cpp."""
    if isinstance(result, Exception):
        return f"{type(result).__name__}: {result}"
    with np.printoptions(threshold=10_000):
        return f"{result.dtype} {result.shape} {np.asarray(result)!s}"


def records(program, *arguments, cwd=None):
    return run(program, *arguments, cwd=cwd).split("\f")[:-1]


@pytest.fixture(scope="module")
def parity(tmp_path_factory):
    source = copied(tmp_path_factory.mktemp("parity"), "tests/cpp/parity", "third_party")
    keys = (", ".join(map(in_cpp, items_of(text))) for text in KEYS)
    (source / "keys.inc").write_text("".join(f"KEY({key})\n" for key in keys))
    lines = (cpp for _, cpp in ROWS + MORE_ROWS)
    bodies = (f"{cpp} return a;" if cpp.endswith(";") else f"return {cpp};" for cpp in lines)
    (source / "rows.inc").write_text("".join(f"ROW({body})\n" for body in bodies))
    (source / "examples.inc").write_text(
        PROGRAM.replace("int main()", "void first_example()")
        + "void other_examples() {\n"
        + "".join(f"{{\n{fragment}}}\n" for fragment in FRAGMENTS)
        + "}\n"
    )
    return build(source, packaged_engine()) / "parity"


def read_write_and_update(xp, indexer, key):
    def selecting(a):
        return a if indexer == "at" else getattr(a, indexer)

    def read(a):
        return selecting(a)[key]

    def write(a):
        selecting(a)[key] = -read(a)
        return a

    def update(a):
        selecting(a)[key] += 1000
        return a

    steps = read, write, update
    return [outcome(step, xp.arange(420).reshape(2, 6, 5, 7)) for step in steps]


def test_one_table_of_keys_gives_equal_results_and_messages(parity):
    from_cpp = iter(records(parity, "keys"))
    for text in KEYS:
        key = tuple(np.array(item) if isinstance(item, list) else item for item in items_of(text))
        for indexer in INDEXERS:
            results = read_write_and_update(sw, indexer, key)
            for result in results:
                assert next(from_cpp) == described(result), f"{indexer}[{text}]"
            if indexer == "at":
                assert_same(results, read_write_and_update(np, indexer, key), note=text)
    assert next(from_cpp, None) is None


def test_each_line_of_the_docs_tables_gives_numpys_result(parity):
    assert len(ROWS) == TABLES.count("\n| `")
    for (python, cpp), got in zip(ROWS + MORE_ROWS, records(parity, "rows"), strict=True):
        scope = {
            "np": np,
            "a": np.arange(24).reshape(2, 3, 4),
            "idx": np.array([2, 0, 2]),
            "v": np.array([3.0, 1.0, 2.0]),
            "m": np.array([[4.0, 2.0], [2.0, 5.0]]),
            "g": np.array([[1, np.nan, 4], [2, 8, np.nan]]),
        }
        exec(f"{python}; result = a" if cpp.endswith(";") else f"result = {python}", scope)
        assert got == described(scope["result"]), cpp


def test_the_docs_examples_run(parity):
    (promised,) = re.findall(r"// (\[.*\])$", PROGRAM, re.MULTILINE)
    assert run(parity, "examples") == f"{promised}\n"


def arrays_to_print(rng, dtype):
    shapes = [random_shape(rng) for _ in range(12)] + [(), (), (), (40,), (2000,), (7, 2, 90)]
    for shape in shapes:
        a = random_array(rng, shape, dtype)
        if a.dtype.kind in "fc":
            with np.errstate(all="ignore"):
                a[...] = a.round(pick(rng, (0, 1, 12))) * pick(rng, (1, 1, 0.1, 1e-7, 1e5, 1e120))
            a[rng.random(shape) < pick(rng, (0, 0, 0.2))] = pick(rng, (np.nan, -np.inf, -0.0))
        yield a
    if np.dtype(dtype).kind in "iuf":
        limits = np.finfo(dtype) if "float" in dtype else np.iinfo(dtype)
        yield np.array([limits.min, limits.max], dtype)


def test_printing_is_numpys(parity, tmp_path, rng):
    if np.lib.NumpyVersion(np.__version__) < "2.3.0":
        pytest.skip("older NumPy turns to exponents later for float16 and float32")
    arrays = [a for dtype in DTYPES for a in arrays_to_print(rng, dtype)]
    for i, a in enumerate(arrays):
        np.save(tmp_path / f"{i}.npy", a)
    printed = records(parity, "print", *(f"{i}.npy" for i in range(len(arrays))), cwd=tmp_path)
    for a, text in zip(arrays, printed, strict=True):
        assert text == str(a), a.dtype


def test_files_of_every_kind_cross_in_both_directions(parity, tmp_path, rng):
    arrays = {}
    for dtype in [*DTYPES, BFLOAT16]:
        for version in (1, 2, 3):
            name = f"{dtype}-{version}.npy"
            arrays[name] = a = random_array(rng, random_shape(rng), dtype)
            if version > 1 and dtype is not BFLOAT16:
                a = a.astype(a.dtype.newbyteorder(), order=pick(rng, "CF"))
            with open(tmp_path / name, "wb") as file:
                np.lib.format.write_array(file, a, (version, 0))
    arrays["ours.npy"] = np.arange(6).astype(BFLOAT16).reshape(2, 3).T
    sw.save(tmp_path / "ours.npy", arrays["ours.npy"])

    assert set(records(parity, "copy", *arrays, cwd=tmp_path)) == {""}
    for name, want in arrays.items():
        assert_same(sw.load(tmp_path / f"{name}.copy"), want, note=name)
        assert np.load(tmp_path / f"{name}.copy").tobytes() == want.tobytes()


def test_a_file_that_cannot_be_loaded_gets_pythons_message(parity, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    np.save("objects.npy", np.array([None]))
    np.save("whole.npy", np.arange(9))
    whole = (tmp_path / "whole.npy").read_bytes()
    contents = {
        "short.npy": whole[:-1],
        "cut.npy": whole[:40],
        "huge.npy": whole.replace(b"(9,), }" + b" " * 15, b"(9" + b"0" * 15 + b",), }"),
        "future.npy": whole.replace(b"NUMPY\1", b"NUMPY\4"),
    }
    for name, data in contents.items():
        (tmp_path / name).write_bytes(data)
    objects, *damaged = records(parity, "copy", "objects.npy", *contents)
    # Both name the cause, but only Python has a way to load such a file.
    cause = "ValueError: cannot load 'objects.npy': it holds an object array, "
    assert objects == f"{cause}and Stridewise never unpickles"
    assert described(outcome(sw.load, "objects.npy")) == (
        f"{cause}which is a pickle and can run any code: "
        "pass allow_pickle=True if you trust the file"
    )
    for name, got in zip(contents, damaged, strict=True):
        assert got.startswith(f"ValueError: cannot load '{name}'")
        assert got == described(outcome(sw.load, name))
