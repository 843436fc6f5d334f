"""Tells Dask, if the program uses it, that our arrays can be chunks, and how large they are."""

from typing import Any

from ._after_import import after_import
from ._ndarray import ndarray


def _bytes_held(a: ndarray) -> int:
    """As Dask counts for NumPy, an element that broadcasting repeats counts once."""
    return a[(*(slice(None) if stride else slice(1) for stride in a.strides), ...)].nbytes


def _register_size(module: Any) -> None:
    module.sizeof.register(ndarray, _bytes_held)


def _register_chunk_type(module: Any) -> None:
    module.register_chunk_type(ndarray)


after_import("dask.sizeof", _register_size)
after_import("dask.array.chunk_types", _register_chunk_type)
