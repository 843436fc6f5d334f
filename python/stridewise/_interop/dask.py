"""Tells Dask, if the program uses it, that our arrays can be chunks, and how to handle them."""

from typing import Any

import numpy as np

from .. import _engine
from .._core.array import ndarray
from .._core.scalars import BY_NAME
from .after_import import after_import

# Dask would file what it finds for a scalar type under NumPy's type too, its first base.
_CLASSES = (ndarray, *BY_NAME.values())


def _without_repeats(a: ndarray) -> ndarray:
    """As for NumPy, an element that broadcasting repeats is counted and sent once."""
    return a[(*(slice(None) if stride else slice(1) for stride in a.strides), ...)]


def _register_size(module: Any) -> None:
    module.sizeof.register(_CLASSES, lambda a: _without_repeats(a).nbytes)


def _register_token(module: Any) -> None:
    def token(a: ndarray) -> Any:
        """Unlike a pickle, it is the same whether the memory is writable or not."""
        if type(a) not in _CLASSES:
            return module.normalize_object(a)
        order = "F" if a.flags.fnc else "C"
        elements = a.ravel(order).view("uint8").to_numpy()
        facts = f"stridewise.{type(a).__name__}", a.shape, a.dtype.name, order, elements
        return module.normalize_token(facts)

    module.normalize_token.register(_CLASSES, token)


def _register_transfer(module: Any) -> None:
    def send(a: ndarray, context: Any = None) -> Any:
        is_broadcast = type(a) is ndarray and 0 in a.strides and a.size and not a.flags.writeable
        header, frames = module.pickle_dumps(_without_repeats(a) if is_broadcast else a, context)
        return header | {"broadcast-to": a.shape if is_broadcast else None}, frames

    def receive(header: dict[str, Any], frames: list[Any]) -> Any:
        a, shape = module.pickle_loads(header, frames), header["broadcast-to"]
        return a if shape is None else _engine.broadcast_to(a, shape)

    module.dask_serialize.register(_CLASSES, send)
    module.dask_deserialize.register(_CLASSES, receive)


def _register_chunk_type(module: Any) -> None:
    module.register_chunk_type(ndarray)


def _register_routines(module: Any) -> None:
    module.to_numpy_dispatch.register(ndarray, lambda a, **options: a.to_numpy())
    # Dask's routine for NumPy's chunks suits ours, but is registered later than this runs.
    lookup = module.percentile_lookup
    lookup.register(
        ndarray, lambda *arguments, **options: lookup.dispatch(np.ndarray)(*arguments, **options)
    )


after_import("dask.sizeof", _register_size)
after_import("dask.array.chunk_types", _register_chunk_type)
after_import("dask.array.dispatch", _register_routines)
after_import("dask.tokenize", _register_token)
after_import("distributed.protocol.serialize", _register_transfer)
