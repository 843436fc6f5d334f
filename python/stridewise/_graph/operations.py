"""What a compiled graph calls for each kind of node. All of it also takes arrays without data."""

from __future__ import annotations

import functools
from collections.abc import Callable
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.symbolic import Symbolic
from .._core.ufuncs import BY_NAME
from .._interop import lapack as _lapack  # noqa: F401 (it completes primitives)
from .._interop import pocketfft
from .._meta.array import array_of
from .._meta.recording import record_all, value_of
from .._meta.scope import COMPOSED, UNTRACED, current, leaves_of
from .._meta.windows import windows
from .control import cond, while_loop
from .record import Node
from .tensor_array import TensorArray

#: The argument that each of these changes. It gets a copy, unless nothing else can see it.
CHANGED_ARGUMENT = {"set_item": "a", "apply_at": "a", "list_set": "items"}


def copy_of(given: Any) -> Any:
    if isinstance(given, TensorArray):
        return given._copy()
    return _engine.astype(given, given.dtype, "K")


def changeable(given: Any, is_owned: bool, *others: Any) -> Any:
    """`is_owned` says that no other variable holds the object, though a view of it may live."""
    if is_owned and current() is UNTRACED and isinstance(given, TensorArray):
        return given
    if type(given) is ndarray and any(isinstance(x, Symbolic) for x in leaves_of(others)):
        return array_of(value_of(given))
    is_plain = is_owned and type(given) is ndarray and given.base is None and current() is UNTRACED
    is_private = is_plain and _engine.is_writable(given) and _engine.count_sharers(given) == 0
    return given if is_private else copy_of(given)


def branch(predicate: Any, if_true: Any, if_false: Any, *shared: Any) -> Any:
    if not isinstance(predicate, Symbolic):
        return (if_true if predicate else if_false)(*shared)
    return cond(predicate, if_true, if_false, *shared)


def loop(test: Any, body: Any, state: Any, *shared: Any) -> Any:
    if not current().is_tracing:
        while not isinstance(going := test(*state, *shared)[0], Symbolic):
            if not going:
                return state
            state = body(*state, *shared)
    return while_loop(lambda s: test(*s, *shared)[0], lambda s: body(*s, *shared), state)


def _set_item(a: ndarray, key: Any, value: ndarray, indexing: int) -> ndarray:
    _engine.set_item(a, key, value, indexing)
    return a


def _apply_at(operation: Any, a: ndarray, key: Any, value: ndarray | None) -> ndarray:
    _engine.apply_at(operation, a, key, value)
    return a


def _list_set(items: TensorArray, position: Any, value: ndarray) -> TensorArray:
    items._store(position, value)
    return items


def _view(a: ndarray, dtype: Any) -> ndarray:
    return _engine.view(a if a.itemsize == dtype.itemsize else a.copy(), dtype)


def _raise(kind: type[Exception], message: str) -> None:
    if current().parent is None:
        raise kind.__new__(kind, message)
    record_all("raise", (kind, message), ())


FUNCTIONS: dict[str, Callable[..., Any]] = {
    "set_item": _set_item,
    "apply_at": _apply_at,
    "view": _view,
    "raise": _raise,
    "windows": windows,
    "list_set": _list_set,
    "list_get": TensorArray.__getitem__,
    "list_slice": TensorArray.__getitem__,
    "list_length": lambda items: _engine.to_array(items.length, None),
    "list_stack": TensorArray.stack,
    "list_concat": TensorArray.concat,
    **pocketfft.PRIMITIVES,
}


def function_of(node: Node) -> Callable[..., Any]:
    """What computes a node other than control flow, from its arguments."""
    if node.loop is not None:
        return BY_NAME[node.op]
    if node.op == "list_new":
        return functools.partial(TensorArray._like, node.outputs[0])
    if node.op in COMPOSED:
        return COMPOSED[node.op]
    return FUNCTIONS.get(node.op) or functools.reduce(getattr, node.op.split("."), _engine)  # type: ignore[return-value]
