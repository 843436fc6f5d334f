"""One array in the .npy format. NumPy reads and writes the header; the data is handled here."""

import io
import math
import mmap
import os
import stat
from typing import IO, NamedTuple, cast

import numpy as np

from ._arguments import MAX_NDIM
from ._conversion import frombuffer
from ._creation import empty
from ._dtypes import DType, as_dtype, bfloat16_dtype
from ._ndarray import ndarray
from ._scalars import uint8
from ._shapes import ravel

MAGIC = b"\x93NUMPY"
MAX_HEADER_SIZE = 10_000

# Reads and writes of this size leave room for Ctrl-C.
_PIECE_BYTES = 1 << 24
# The format has no name for bfloat16: NumPy stores that of ml_dtypes as two opaque bytes.
_STORED_BFLOAT16 = np.dtype("V2")
_ACCESS = {"r": mmap.ACCESS_READ, "r+": mmap.ACCESS_WRITE, "c": mmap.ACCESS_COPY}


class FormatError(ValueError):
    """The bytes are no array that can be loaded. The caller adds the file's name."""


class Header(NamedTuple):
    """What the bytes after a header hold."""

    shape: tuple[int, ...]
    dtype: DType
    is_fortran: bool
    is_swapped: bool

    @property
    def nbytes(self) -> int:
        """The size of the data."""
        return math.prod(self.shape) * self.dtype.itemsize


def read_up_to(stream: IO[bytes], count: int) -> bytearray:
    """Read `count` bytes, or all that are left. Memory grows only with what is there."""
    data = bytearray()
    while len(data) < count and (piece := stream.read(min(count - len(data), _PIECE_BYTES))):
        data += piece
    return data


def _read_header_part(stream: IO[bytes], count: int) -> bytes:
    data = read_up_to(stream, count)
    if len(data) < count:
        raise FormatError("it is truncated within its header")
    return bytes(data)


def _native_dtype(stored: DType) -> DType:
    if stored.hasobject:
        raise FormatError("it holds an object array, and Stridewise never unpickles")
    try:
        return bfloat16_dtype() if stored == _STORED_BFLOAT16 else as_dtype(stored)
    except TypeError as error:
        raise FormatError(f"its dtype {stored} is not supported") from error


def read_header(stream: IO[bytes], max_header_size: int) -> Header:
    """Read and check what follows the magic string."""
    major, minor = _read_header_part(stream, 2)
    if major not in (1, 2, 3) or minor != 0:
        raise FormatError(f"its format version {major}.{minor} is unknown")
    size = int.from_bytes(_read_header_part(stream, 2 if major == 1 else 4), "little")
    if size > max_header_size:
        raise FormatError(f"its header claims {size} bytes, over max_header_size={max_header_size}")
    # The versions differ only in the width of that size and in how names of fields are encoded.
    header = io.BytesIO(size.to_bytes(4, "little") + _read_header_part(stream, size))
    try:
        shape, is_fortran, stored = np.lib.format.read_array_header_2_0(header, max_header_size)
    except Exception as error:  # Python's parser fails on damaged text in many different ways.
        raise FormatError(f"its header is damaged ({error})") from error
    dtype = _native_dtype(stored)
    reach = math.prod(length or 1 for length in shape) * dtype.itemsize
    if len(shape) > MAX_NDIM or reach >= 2**63 or any(n < 0 or isinstance(n, bool) for n in shape):
        raise FormatError(f"its header claims shape {shape}, which no array can have")
    return Header(shape, dtype, is_fortran, not stored.isnative)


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


def _arranged(data: ndarray, header: Header) -> ndarray:
    return data.view(header.dtype).reshape(header.shape, order="F" if header.is_fortran else "C")


def read_data(stream: IO[bytes], header: Header) -> ndarray:
    """Read the array that a header describes, in native byte order."""
    available = _bytes_left(stream)
    if available is None:
        data = read_up_to(stream, header.nbytes)
        check_holds(header, len(data))
        result = _arranged(frombuffer(data, uint8), header)
    else:
        check_holds(header, available)
        result = empty(header.shape, header.dtype, "F" if header.is_fortran else "C")
        target, done = _bytes_of(result).data, 0
        while count := cast("io.RawIOBase", stream).readinto(target[done : done + _PIECE_BYTES]):
            done += count
        check_holds(header, done)
    if header.is_swapped:
        numbers = _bytes_of(result).reshape(-1, result.real.itemsize)
        numbers[...] = numbers[:, ::-1]
    return result


def map_data(stream: IO[bytes], header: Header, mode: str) -> ndarray:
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


def write_array(stream: IO[bytes], a: ndarray) -> None:
    """Write the magic string, a header and the data."""
    descr = np.lib.format.dtype_to_descr(a.dtype)
    np.lib.format.write_array_header_1_0(
        stream, {"descr": descr, "fortran_order": a.flags.fnc, "shape": a.shape}
    )
    data = _bytes_of(a).data
    while data:
        piece = data[:_PIECE_BYTES]
        # An unbuffered stream may take less than it is given; a home-made one may return nothing.
        data = data[stream.write(piece) or len(piece) :]
