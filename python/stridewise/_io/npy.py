"""One array in the .npy format, on a Python stream. The engine reads and writes the header."""

import io
import math
import mmap
import os
import stat
from typing import IO, Any, Literal, NamedTuple, cast

from .._core.array import ndarray
from .._core.conversion import frombuffer
from .._core.creation import empty
from .._core.dtypes import ALL, DType, UnsupportedDTypeError, native_dtype
from .._core.scalars import uint8
from .._engine import npy
from .._interop import numpy_files
from .._routines.manipulation.shapes import ravel

MAGIC = b"\x93NUMPY"

# Reads and writes of this size leave room for Ctrl-C.
_PIECE_BYTES = 1 << 24
_ACCESS = {"r": mmap.ACCESS_READ, "r+": mmap.ACCESS_WRITE, "c": mmap.ACCESS_COPY}


class FormatError(ValueError):
    """The bytes are no array that can be loaded. The caller adds the file's name."""


class Header(NamedTuple):
    """What the bytes after a header hold."""

    shape: tuple[int, ...]
    dtype: DType
    order: Literal["C", "F"]
    is_swapped: bool

    @property
    def nbytes(self) -> int:
        """The size of the data."""
        return math.prod(self.shape) * self.dtype.itemsize


def _read_up_to(stream: IO[bytes], count: int) -> bytearray:
    """Read `count` bytes, or all that are left. Memory grows only with what is there."""
    data = bytearray()
    while len(data) < count and (piece := stream.read(min(count - len(data), _PIECE_BYTES))):
        data += piece
    return data


def read_start(stream: IO[bytes]) -> bytes:
    """Read the first few bytes, which tell the format and the size of a header."""
    return bytes(_read_up_to(stream, npy.preamble_bytes))


def read_header(stream: IO[bytes], start: bytes, max_header_size: int) -> Header:
    """Read and check the rest of the header that begins with `start`."""
    try:
        size = npy.header_size(start, max_header_size)
    except ValueError as error:
        raise FormatError(error) from None
    text = start + _read_up_to(stream, size - len(start))
    try:
        return Header(*npy.parse_header(text, max_header_size))
    except ValueError as error:
        found = numpy_files.parse_header(text) if len(text) == size else None
        if found is None:
            raise FormatError(error) from None
    shape, dtype, is_fortran = found
    order: Literal["C", "F"] = "F" if is_fortran else "C"
    try:
        return Header(shape, native_dtype(dtype), order, not dtype.isnative)
    except UnsupportedDTypeError:
        return Header(shape, dtype, order, False)


def check_holds(header: Header, available: int) -> None:
    """Refuse a header that claims more than the `available` bytes."""
    if available < header.nbytes:
        raise FormatError(
            f"it is truncated: shape {header.shape} of {header.dtype} needs {header.nbytes} bytes, "
            f"but only {available} follow the header"
        )


def _bytes_left(stream: IO[bytes]) -> int | None:
    """Return what is left of a plain file, or None for any other stream."""
    if not isinstance(getattr(stream, "raw", stream), io.FileIO):
        return None
    status = os.fstat(stream.fileno())
    return status.st_size - stream.tell() if stat.S_ISREG(status.st_mode) else None


def _bytes_of(a: ndarray) -> ndarray:
    """View the bytes of a contiguous array in the order in which they lie."""
    return ravel(a, "A").view(uint8)


def _arranged(data: ndarray, header: Header) -> Any:
    if header.dtype not in ALL:
        return numpy_files.array_over(data.data, header.shape, header.dtype, header.order)
    return data.view(header.dtype).reshape(header.shape, order=header.order)


def read_data(stream: IO[bytes], header: Header) -> Any:
    """Read the array that a header describes: ours in native byte order, or else NumPy's."""
    available = _bytes_left(stream)
    if available is None or header.dtype not in ALL:
        data = _read_up_to(stream, header.nbytes)
        check_holds(header, len(data))
        result = _arranged(frombuffer(data, uint8), header)
    else:
        check_holds(header, available)
        result = empty(header.shape, header.dtype, header.order)
        target, done = _bytes_of(result).data, 0
        while count := cast("io.RawIOBase", stream).readinto(target[done : done + _PIECE_BYTES]):
            done += count
        check_holds(header, done)
    if header.is_swapped:
        numbers = _bytes_of(result).reshape(-1, result.real.itemsize)
        numbers[...] = numbers[:, ::-1]
    return result


def map_data(stream: IO[bytes], header: Header, mode: str) -> Any:
    """Map the array that a header describes into memory."""
    available = _bytes_left(stream)
    if available is None:
        raise FormatError("only a plain file can be mapped into memory")
    check_holds(header, available)
    if header.is_swapped:
        raise FormatError("its byte order is not this machine's, so load it without mmap_mode")
    start = stream.tell()
    mapping = mmap.mmap(stream.fileno(), 0, access=_ACCESS[mode])
    return _arranged(frombuffer(mapping, uint8)[start : start + header.nbytes], header)


def write_array(stream: IO[bytes], a: Any, allow_pickle: bool) -> None:
    """Write a header and the data, of our array or of NumPy's."""
    if not isinstance(a, ndarray):
        numpy_files.write_array(stream, a, allow_pickle)
        return
    _write_all(stream, memoryview(npy.format_header(a.shape, a.dtype, "F" if a.flags.fnc else "C")))
    _write_all(stream, _bytes_of(a).data)


def _write_all(stream: IO[bytes], data: memoryview) -> None:
    while data:
        piece = data[:_PIECE_BYTES]
        # An unbuffered stream may take less than it is given; a home-made one may return nothing.
        data = data[stream.write(piece) or len(piece) :]
