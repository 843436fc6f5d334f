"""The pickle format. Stored pickles name `rebuild_array`, so it must keep its place."""

import pickle
import sys
from typing import Any, SupportsIndex

from . import _engine
from ._core.array import raw_bytes
from ._core.dtypes import as_dtype
from ._core.foreign import from_numpy, to_numpy

_VERSION = 1


def reduce_array(a: Any, protocol: SupportsIndex, /) -> Any:
    """From protocol 5 on, contiguous elements can travel out of band, without a copy."""
    if a.__class__.__reduce__ is not reduce_with_state:
        return a.__reduce__()
    return _reduced(a, protocol)


def reduce_with_state(a: Any, /) -> Any:
    """As with NumPy, the state is a tuple, to which a subclass's own `__reduce__` can add."""
    function, arguments, attributes = _reduced(a, 2)
    return function, arguments, (attributes,)


def set_state(a: Any, state: Any, /) -> None:
    """Restores the attributes of an instance of a subclass."""
    attributes = state[0] if isinstance(state, tuple) else state
    if attributes:
        vars(a).update(attributes)


def _reduced(a: Any, protocol: SupportsIndex) -> tuple[Any, Any, Any]:
    order = "F" if a.flags.fnc else "C"
    data = _engine.view(_engine.ravel(a, order), "uint8")
    payload = pickle.PickleBuffer(data) if protocol.__index__() >= 5 else bytes(data.data)
    header = (_VERSION, type(a), a.shape, a.dtype.name, order, sys.byteorder)
    return rebuild_array, (header, payload), getattr(a, "__dict__", None) or None


def rebuild_array(header: tuple[Any, ...], payload: Any) -> Any:
    if header[0] != _VERSION:
        raise pickle.UnpicklingError(
            f"this array was pickled in format {header[0]}, which needs a newer Stridewise"
        )
    _, cls, shape, name, order, byteorder = header
    a = _engine.over_bytes(raw_bytes(payload), shape, None, 0, as_dtype(name), order, payload)
    if byteorder != sys.byteorder:
        a = from_numpy(to_numpy(a).view(a.dtype.newbyteorder()))
    elif isinstance(payload, bytes):
        a = a.copy("K")
    result = _engine.construct(cls, a)
    result.__array_finalize__(None)
    return result
