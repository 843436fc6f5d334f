"""Saving and loading arrays in NumPy's .npy and .npz files."""

import os
import pickle
from collections.abc import Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path
from typing import IO, Any, NamedTuple, cast

from .. import _engine
from .._core.typing import ArrayLike
from .._interop.numpy_dispatch import as_any_array, as_ours
from . import npy
from .atomic_file import replacing

__all__ = ["load", "save", "savez", "savez_compressed"]

_File = str | bytes | os.PathLike[str] | IO[bytes]

_ZIP_MAGICS = (b"PK\x03\x04", b"PK\x05\x06")
_MMAP_MODES = {
    "r": "r",
    "r+": "r+",
    "c": "c",
    "readonly": "r",
    "readwrite": "r+",
    "copyonwrite": "c",
}


def _zipfile() -> Any:
    """It is slow to import, and only archives need it."""
    import zipfile

    return zipfile


@contextmanager
def _naming(name: str, *, is_archive: bool = False) -> Iterator[None]:
    """Report faults in a file's contents as a ValueError with the file's name."""
    try:
        yield
    except npy.FormatError as error:
        raise ValueError(f"cannot load {name}: {error}") from error
    except Exception as error:
        # `zipfile` and its decompressors fail on damaged bytes with errors of a dozen classes.
        if not is_archive or isinstance(error, MemoryError):
            raise
        raise ValueError(
            f"cannot load {name}: the archive is truncated or damaged ({error})"
        ) from error


class _Options(NamedTuple):
    """What `load` was told about reading."""

    max_header_size: int
    allow_pickle: bool
    fix_imports: bool
    encoding: str

    def unpickle(self, stream: IO[bytes]) -> Any:
        if not self.allow_pickle:
            raise npy.FormatError(
                "it holds an object array, which is a pickle and can run any code: "
                "pass allow_pickle=True if you trust the file"
            )
        return as_ours(pickle.load(stream, fix_imports=self.fix_imports, encoding=self.encoding))


class _Attributes:
    """The members of an archive as attributes."""

    def __init__(self, archive: "NpzFile") -> None:
        self.__archive = archive

    def __getattr__(self, name: str) -> Any:
        if name.startswith("_Attributes") or name not in self.__archive:
            raise AttributeError(f"the archive has no member {name!r}")
        return self.__archive[name]

    def __dir__(self) -> list[str]:
        return self.__archive.files


class NpzFile(Mapping[str, Any]):
    """The arrays of an .npz file by name, each read when it is asked for. Close it after use."""

    __module__ = "stridewise.lib.npyio"
    fid = None  #: NumPy's holds the file here. Ours leaves that to `zip`.

    def __init__(self, source: str | IO[bytes], name: str, options: _Options) -> None:
        with _naming(name, is_archive=True):
            self.zip = _zipfile().ZipFile(source)
        self._name = name
        self._options = options
        self._members = {info.filename.removesuffix(".npy"): info for info in self.zip.infolist()}
        self.files = list(self._members)

    @property
    def f(self) -> Any:
        """The members as attributes: `archive.f.x` is `archive["x"]`."""
        return _Attributes(self)

    def __getitem__(self, key: str) -> Any:
        if key not in self:
            raise KeyError(f"{key!r} is not in {self._name}, which holds {self.files}")
        if self.zip.fp is None:
            raise ValueError(f"cannot load {key!r}: {self._name} is closed")
        info = self._members.get(key) or self._members[key.removesuffix(".npy")]
        with (
            _naming(f"{key!r} of {self._name}", is_archive=True),
            self.zip.open(info) as stream,
        ):
            start = npy.read_start(stream)
            if not start.startswith(npy.MAGIC) and not info.filename.endswith(".npy"):
                return start + stream.read()
            header = npy.read_header(stream, start, self._options.max_header_size)
            if header.dtype.hasobject:
                return self._options.unpickle(stream)
            npy.check_holds(header, info.file_size - stream.tell())
            return npy.read_data(stream, header)

    def __contains__(self, key: object) -> bool:
        return key in self._members or (
            isinstance(key, str) and key.removesuffix(".npy") in self._members
        )

    def __iter__(self) -> Iterator[str]:
        return iter(self._members)

    def __len__(self) -> int:
        return len(self._members)

    def __repr__(self) -> str:
        return f"NpzFile {self._name} with keys: {', '.join(self.files)}"

    def __enter__(self) -> "NpzFile":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def close(self) -> None:
        """Close the file, unless `load` was given it already open."""
        self.zip.close()


def _load_stream(stream: IO[bytes], path: str | None, mode: str | None, options: _Options) -> Any:
    name = repr(path or getattr(stream, "name", stream))
    start = npy.read_start(stream)
    if not start:
        raise EOFError(f"cannot load {name}: no data is left in it")
    if start.startswith(_ZIP_MAGICS):
        return NpzFile(path or stream, name, options)
    if options.allow_pickle and not start.startswith(npy.MAGIC):
        stream.seek(-len(start), os.SEEK_CUR)
        return options.unpickle(stream)
    with _naming(name):
        header = npy.read_header(stream, start, options.max_header_size)
        if header.dtype.hasobject:
            if mode:
                raise npy.FormatError("an object array cannot be mapped into memory")
            return options.unpickle(stream)
        return npy.map_data(stream, header, mode) if mode else npy.read_data(stream, header)


def load(
    file: _File,
    mmap_mode: str | None = None,
    allow_pickle: bool = False,
    fix_imports: bool = True,
    encoding: str = "ASCII",
    *,
    max_header_size: int = _engine.npy.max_text_bytes,
) -> Any:
    """Read the array of an .npy file, or open an .npz file as a mapping from names to arrays.

    `mmap_mode` maps an .npy file into memory: read-only (`r`), writing through to the file (`r+`),
    or with private changes (`c`). Text, dates and records come as NumPy's arrays. Objects and
    pickle files need `allow_pickle`, which lets the file run code. Damage raises ValueError.

    >>> import io
    >>> file = io.BytesIO()
    >>> sw.save(file, [1, 2])
    >>> sw.load(io.BytesIO(file.getvalue()))
    array([1, 2])
    """
    if mmap_mode is not None and mmap_mode not in _MMAP_MODES:
        raise ValueError(f"mmap_mode must be None, 'r', 'r+' or 'c', not {mmap_mode!r}")
    mode = _MMAP_MODES.get(mmap_mode or "")
    if encoding not in (
        "ASCII",
        "latin1",
        "bytes",
    ):  # Any other would corrupt old pickles' numbers.
        raise ValueError(f"encoding must be 'ASCII', 'latin1' or 'bytes', not {encoding!r}")
    options = _Options(max_header_size, allow_pickle, fix_imports, encoding)
    if hasattr(file, "read"):
        return _load_stream(cast("IO[bytes]", file), None, mode, options)
    path = os.fsdecode(file)
    with Path(path).open("r+b" if mode == "r+" else "rb") as stream:
        return _load_stream(stream, path, mode, options)


def _open_to_write(file: _File, suffix: str) -> AbstractContextManager[IO[bytes]]:
    if hasattr(file, "write"):
        return nullcontext(cast("IO[bytes]", file))
    return replacing(os.fsdecode(file).removesuffix(suffix) + suffix)


def save(file: _File, arr: ArrayLike, allow_pickle: bool = True) -> None:
    """Write an array to an open file, or to a path, which gets the suffix .npy if it lacks it.

    A file at that path is replaced only when the new one is complete. An empty one is filled in
    place, so that a handle on it sees the array.

    >>> import io
    >>> file = io.BytesIO()
    >>> sw.save(file, sw.arange(3))
    >>> file.getvalue()[1:6]
    b'NUMPY'
    """
    a = as_any_array(arr)
    with _open_to_write(file, ".npy") as stream:
        npy.write_array(stream, a, allow_pickle)


def _save_archive(
    file: _File,
    unnamed: Sequence[ArrayLike],
    named: dict[str, ArrayLike],
    compression: int,
    allow_pickle: bool,
) -> None:
    numbered = {f"arr_{i}": value for i, value in enumerate(unnamed)}
    if clashes := numbered.keys() & named.keys():
        raise ValueError(f"the names {sorted(clashes)} are taken by the positional arrays")
    arrays = {name: as_any_array(value) for name, value in (named | numbered).items()}
    with (
        _open_to_write(file, ".npz") as stream,
        _zipfile().ZipFile(stream, "w", compression) as archive,
    ):
        for name, a in arrays.items():
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                npy.write_array(member, a, allow_pickle)


def savez(file: _File, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike) -> None:
    """Write arrays to an .npz file as `save` does. Positional ones are `arr_0`, `arr_1` and so on.

    >>> import io
    >>> file = io.BytesIO()
    >>> sw.savez(file, [1, 2], weights=[0.5])
    >>> sw.load(io.BytesIO(file.getvalue())).files
    ['weights', 'arr_0']
    """
    _save_archive(file, args, kwds, _zipfile().ZIP_STORED, allow_pickle)


def savez_compressed(
    file: _File, *args: ArrayLike, allow_pickle: bool = True, **kwds: ArrayLike
) -> None:
    """Write arrays as `savez` does, and compress them.

    >>> import io
    >>> file = io.BytesIO()
    >>> sw.savez_compressed(file, sw.zeros(10_000))
    >>> len(file.getvalue()) < 1000
    True
    """
    _save_archive(file, args, kwds, _zipfile().ZIP_DEFLATED, allow_pickle)
