"""Tells Dask, if the program uses it, that our arrays can be chunks, and how large they are."""

from typing import Any

import numpy as np

from ._after_import import after_import
from ._ndarray import ndarray


def _bytes_held(a: ndarray) -> int:
    """As Dask counts for NumPy, an element that broadcasting repeats counts once."""
    return a[(*(slice(None) if stride else slice(1) for stride in a.strides), ...)].nbytes


def _register_size(module: Any) -> None:
    module.sizeof.register(ndarray, _bytes_held)


def _register_chunk_type(module: Any) -> None:
    module.register_chunk_type(ndarray)


def _register_percentile(module: Any) -> None:
    """Dask's routine for NumPy's chunks suits ours, but is registered later than this runs."""
    lookup = module.percentile_lookup
    lookup.register(
        ndarray, lambda *arguments, **options: lookup.dispatch(np.ndarray)(*arguments, **options)
    )


after_import("dask.sizeof", _register_size)
after_import("dask.array.chunk_types", _register_chunk_type)
after_import("dask.array.dispatch", _register_percentile)
