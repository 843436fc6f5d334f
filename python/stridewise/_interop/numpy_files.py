"""What only NumPy knows of the .npy format: text, dates, records, objects, and rare spellings."""

import io
from typing import IO, Any

import numpy as np


def parse_header(header: bytes) -> tuple[tuple[int, ...], np.dtype[Any], bool] | None:
    """The shape, the dtype and whether the order is Fortran's. None if NumPy refuses it too."""
    major = header[6]
    try:
        # NumPy has no public reader of version 3, which differs only in its encoding.
        text = header[10 if major == 1 else 12 :].decode("utf-8" if major == 3 else "latin-1")
        escaped = text.encode("latin-1", "backslashreplace")
        stream = io.BytesIO(len(escaped).to_bytes(4, "little") + escaped)
        shape, is_fortran, dtype = np.lib.format.read_array_header_2_0(stream, len(escaped))
        np.broadcast_to(np.empty((), np.uint8), shape)  # It checks the lengths.
    except Exception:  # Python's parser fails on damaged text with errors of many classes.
        return None
    return shape, dtype, is_fortran


def array_over(data: Any, shape: tuple[int, ...], dtype: np.dtype[Any], order: Any) -> Any:
    """NumPy's array over a buffer. The dtype must hold no objects."""
    return np.ndarray(shape, dtype, data, order=order)


def write_array(stream: IO[bytes], a: Any, allow_pickle: bool) -> None:
    """Write a header and the data, which for objects is a pickle."""
    np.lib.format.write_array(stream, a, allow_pickle=allow_pickle)
