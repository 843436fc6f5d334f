"""Files go to NumPy and back, damaged ones get a clear error, and a failed save loses nothing."""

import gzip
import io
import os
import pickle
import signal
import tempfile
import threading
import zipfile
from pathlib import Path

import numpy as np
import pytest
from child import run_python
from oracle import DTYPES, assert_same
from random_calls import Draw

import stridewise as sw

FIXTURES = Path(__file__).parents[1] / "fixtures"


def npy_bytes(a, version=None):
    file = io.BytesIO()
    np.lib.format.write_array(file, a, version)
    return file.getvalue()


def with_header(shape="(2,)", descr="'<f8'"):
    text = f"{{'descr': {descr}, 'fortran_order': False, 'shape': {shape}}}\n".encode()
    return b"\x93NUMPY\x01\x00" + len(text).to_bytes(2, "little") + text + bytes(16)


@pytest.mark.parametrize("dtype", DTYPES)
def test_save_writes_the_bytes_that_numpy_writes(dtype, tmp_path):
    d = Draw(0)
    for _ in range(12):
        a = d.array(None, [dtype])
        sw.save(tmp_path / "a", a)
        assert (tmp_path / "a.npy").read_bytes() == npy_bytes(a)
        (tmp_path / "a.npy").unlink()


@pytest.mark.parametrize("version", [(1, 0), (2, 0), (3, 0)])
@pytest.mark.parametrize("byte_order", "<>")
@pytest.mark.parametrize("order", "CF")
def test_load_reads_every_version_and_order(version, byte_order, order, tmp_path):
    d, path = Draw(1), tmp_path / "a.npy"
    for dtype in DTYPES:
        a = d.array(None, [dtype]).copy(order)
        path.write_bytes(npy_bytes(a.astype(a.dtype.newbyteorder(byte_order)), version))
        for source in (path, io.BytesIO(path.read_bytes())):
            loaded = sw.load(source)
            assert_same(loaded, a)
            assert loaded.flags.writeable
            assert loaded.flags[order]


@pytest.mark.filterwarnings("ignore:Reading `.npy`")
@pytest.mark.parametrize(
    ("shape", "descr"),
    [
        ("(2L,)", "u'<f8'"),
        ("( 1,\n\t2, ),", '">c8"'),
        *(("(1,)", repr(each)) for each in [*"?bBhHiIqQefdFD", ">d", "=i4", "<u1", *DTYPES]),
    ],
)
def test_headers_as_other_programs_spell_them(shape, descr):
    data = with_header(shape, descr)[:-16] + bytes([1, 2] * 8)
    want = np.load(io.BytesIO(data))
    assert_same(sw.load(io.BytesIO(data)), want.astype(want.dtype.newbyteorder("=")))


def test_headers_of_every_size_are_padded_as_numpy_pads_them():
    for ndim in range(1, 65):
        a, file = np.ones((0, *[1] * (ndim - 1))), io.BytesIO()
        sw.save(file, a)
        assert file.getvalue() == npy_bytes(a)


def test_max_header_size_moves_the_limit():
    data = with_header("(2,)" + " " * 10_000)
    with pytest.raises(ValueError, match="claims 10056 bytes, over the limit of 10000"):
        sw.load(io.BytesIO(data))
    assert sw.load(io.BytesIO(data), max_header_size=10_056).tolist() == [0, 0]


@pytest.mark.parametrize("open_file", [open, gzip.open])
def test_arrays_follow_each_other_in_an_open_file(open_file, tmp_path):
    with open_file(tmp_path / "log", "wb") as file:
        sw.save(file, [1, 2])
        sw.save(file, 2.5)
    with open_file(tmp_path / "log", "rb") as file:
        assert [sw.load(file).tolist(), sw.load(file).tolist()] == [[1, 2], 2.5]
        with pytest.raises(EOFError, match="log"):
            sw.load(file)


def test_an_array_of_several_pieces(tmp_path):
    a = np.arange(2_200_000)
    sw.save(tmp_path / "a", a)
    assert_same(sw.load(tmp_path / "a.npy"), a)


@pytest.mark.parametrize("saver", ["savez", "savez_compressed"])
@pytest.mark.parametrize(("writer", "reader"), [(sw, np), (np, sw)])
def test_archives_are_exchanged(saver, writer, reader, tmp_path):
    matrix = np.arange(6.0).reshape(2, 3).T
    getattr(writer, saver)(tmp_path / "a", [1, 2], matrix=matrix)
    with reader.load(tmp_path / "a.npz") as archive:
        assert {name: a.tolist() for name, a in archive.items()} == {
            "matrix": matrix.tolist(),
            "arr_0": [1, 2],
        }
        assert isinstance(archive["matrix.npy"], reader.ndarray)
        with pytest.raises(KeyError, match="other"):
            archive["other"]


def test_bfloat16_survives(tmp_path):
    bits = np.arange(2**16, dtype="uint16")
    a = sw.asarray(bits).view(sw.bfloat16)
    sw.save(tmp_path / "ours", a)
    np.save(tmp_path / "theirs", bits.view(a.dtype))
    for name in ("ours.npy", "theirs.npy"):
        loaded = sw.load(tmp_path / name)
        assert (loaded.dtype, loaded.tobytes()) == (a.dtype, bits.tobytes())
    assert np.load(tmp_path / "ours.npy").tobytes() == bits.tobytes()


def test_memory_maps(tmp_path):
    path = tmp_path / "a.npy"
    np.save(path, np.arange(6).reshape(2, 3).T)
    watcher = sw.load(path, "r")
    with pytest.raises(ValueError, match="read-only"):
        watcher[0, 0] = 1
    sw.load(path, "c")[0, 0] = 8
    sw.load(path, "r+")[0, 1] = 9
    assert watcher.tolist() == np.load(path).tolist() == [[0, 9], [1, 4], [2, 5]]
    sw.save(path, watcher[:1])
    assert (watcher[2, 1], sw.load(path).tolist()) == (5, [[0, 9]])
    np.save(tmp_path / "swapped", np.ones(2, np.dtype(float).newbyteorder()))
    with pytest.raises(ValueError, match="byte order"):
        sw.load(tmp_path / "swapped.npy", "r")


DAMAGED = {
    "truncated: shape": with_header("(3,)"),
    "needs 8000000000000000 bytes": with_header(f"({10**15},)"),
    "too big: shape": with_header(f"(0, {2**62}, {2**62})"),
    r"shape \(-1,\)": with_header("(-1,)"),
    "header is damaged": with_header("(" * 500),
    "at most 64 dimensions": with_header(f"({'1,' * 65})"),
    r"below 2\*\*63": with_header(f"({2**63},)"),
    "unknown key 'x'": with_header("(2,), 'x': 1"),
    "object array": npy_bytes(np.array([{}])),
    "Q1 is not supported": with_header(descr="'<Q1'"),
    "is not supported": with_header(descr="[('x', '<f7')]"),
    "of <U9 needs 72 bytes": with_header("(2,)", descr="'<U9'"),
    "version 9.0": b"\x93NUMPY\x09\x00",
    "claims 4294967295 bytes": b"\x93NUMPY\x02\x00\xff\xff\xff\xff",
    "within its header": with_header()[:20],
    r"\.npy": pickle.dumps([1]),
}


@pytest.mark.parametrize("cause", DAMAGED)
def test_errors_name_the_file_and_the_cause(cause, tmp_path):
    path = tmp_path / "bad"
    path.write_bytes(DAMAGED[cause])
    for mode in (None, "r"):
        with pytest.raises(ValueError, match=f"bad'.*{cause}"):
            sw.load(path, mode)
    with pytest.raises(ValueError, match=cause):
        sw.load(io.BytesIO(DAMAGED[cause]))
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("x.npy", DAMAGED[cause])
    with sw.load(path) as archive, pytest.raises(ValueError, match=f"'x' of .*bad'.*{cause}"):
        archive["x"]


@pytest.mark.parametrize("method", [zipfile.ZIP_DEFLATED, zipfile.ZIP_BZIP2, zipfile.ZIP_LZMA])
def test_a_member_that_cannot_be_decompressed_is_named(method):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", method) as archive:
        archive.writestr("x.npy", npy_bytes(np.arange(99)))
    file.getbuffer()[40:60] = b"\xff" * 20
    with pytest.raises(ValueError, match=r"'x' of .* damaged"):
        sw.load(io.BytesIO(file.getvalue()))["x"]


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("saver", [sw.save, sw.savez, sw.savez_compressed])
def test_any_cut_or_changed_byte_loads_or_is_reported(saver):
    def error_of(data):
        try:
            loaded = sw.load(io.BytesIO(data))
            if not isinstance(loaded, sw.ndarray):
                dict(loaded)
        except ValueError as error:
            return str(error)
        return None

    file, d = io.BytesIO(), Draw(2)
    saver(file, sw.arange(4))
    whole = file.getvalue()
    for i in range(1, len(whole)):
        assert error_of(whole[:i]).startswith("cannot load")
        changed = whole[:i] + bytes([d.int(0, 255)]) + whole[i + 1 :]
        assert (error_of(changed) or "cannot load").startswith("cannot load")


FULL_DISK = """
import resource, sys, stridewise as sw
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
getattr(sw, sys.argv[1])(sys.argv[2], sw.arange(10_000))
"""

KILLED = """
import resource, signal, sys, stridewise as sw
resource.setrlimit(resource.RLIMIT_CORE, (0, 0))
resource.setrlimit(resource.RLIMIT_FSIZE, (4096, 4096))
signal.signal(signal.SIGXFSZ, signal.SIG_DFL)
sw.save(sys.argv[1], sw.arange(10_000))
"""


@pytest.mark.parametrize(("saver", "name"), [("save", "a.npy"), ("savez", "a.npz")])
@pytest.mark.parametrize("earlier", [b"earlier", b""])
def test_a_failed_save_leaves_the_earlier_file(saver, name, earlier, tmp_path):
    path = tmp_path / name
    path.write_bytes(earlier)
    run = run_python("-B", "-c", FULL_DISK, saver, path)
    assert f"File too large: '{path}'" in run.stderr
    assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], earlier)


def test_an_interrupted_save_leaves_the_earlier_file(tmp_path, monkeypatch):
    def interrupt(*header):
        assert len(list(tmp_path.iterdir())) == 2
        raise KeyboardInterrupt

    path = tmp_path / "a.npy"
    sw.save(path, [1])
    monkeypatch.setattr(sw._engine.npy, "format_header", interrupt)
    with pytest.raises(KeyboardInterrupt):
        sw.save(path, [2])
    assert (list(tmp_path.iterdir()), sw.load(path).tolist()) == ([path], [1])


def test_a_killed_save_leaves_the_earlier_file(tmp_path):
    path = tmp_path / "a.npy"
    sw.save(path, [1])
    run = run_python("-B", "-c", KILLED, path)
    assert (run.returncode, sw.load(path).tolist()) == (-signal.SIGXFSZ, [1])


def test_saving_to_a_pipe_lets_its_reader_run(tmp_path):
    path = tmp_path / "pipe.npy"
    os.mkfifo(path)
    writer = threading.Thread(target=sw.save, args=(path, [1, 2]))
    writer.start()
    written = path.read_bytes()
    writer.join()
    assert (path.is_fifo(), sw.load(io.BytesIO(written)).tolist()) == (True, [1, 2])


def test_save_keeps_links_and_permissions(tmp_path):
    path, link = tmp_path / "a.npy", tmp_path / "link.npy"
    sw.save(path, [1])
    path.chmod(0o600)
    link.symlink_to(path)
    sw.save(link, [2])
    assert (link.is_symlink(), path.stat().st_mode & 0o777, sw.load(path).tolist()) == (
        True,
        0o600,
        [2],
    )


def test_files_of_the_first_release_still_load():
    values = np.arange(6).reshape(2, 3)
    assert_same(sw.load(FIXTURES / "fortran.npy"), values.astype("float32").T)
    with sw.load(FIXTURES / "dtypes.npz") as archive:
        assert len(archive) == 15
        for name, a in archive.items():
            assert a.dtype.name == name
            assert_same(a, values.astype(a.dtype))


@pytest.mark.parametrize("saver", ["save", "savez", "savez_compressed"])
def test_saving_to_the_name_of_an_open_empty_file_fills_it(saver, tmp_path):
    suffix = ".npy" if saver == "save" else ".npz"
    with tempfile.NamedTemporaryFile(suffix=suffix, dir=tmp_path) as file:
        getattr(sw, saver)(file.name, [1, 2])
        loaded = np.load(file)
        assert (loaded if saver == "save" else loaded["arr_0"]).tolist() == [1, 2]


def test_a_save_ends_in_the_folder_that_it_began_in(tmp_path, monkeypatch):
    class Moves:
        def __reduce__(self):
            monkeypatch.chdir("other")
            return int, ()

    (tmp_path / "other").mkdir()
    monkeypatch.chdir(tmp_path)
    sw.save("a.npy", np.array([Moves()], object))
    assert sorted(path.name for path in tmp_path.rglob("*")) == ["a.npy", "other"]
