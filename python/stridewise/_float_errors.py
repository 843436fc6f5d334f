"""What happens on floating-point errors: `errstate`, `seterr` and `seterrcall`."""

import contextlib
import contextvars
import sys
from typing import Any

from ._warnings import warn

__all__ = ["errstate", "geterr", "geterrcall", "seterr", "seterrcall"]

# In the order of the engine's flag bits.
_CAUSES = {
    "divide": "divide by zero",
    "over": "overflow",
    "under": "underflow",
    "invalid": "invalid value",
}
_ACTIONS = ("ignore", "warn", "raise", "call", "print", "log")
_DEFAULTS = {"divide": "warn", "over": "warn", "under": "ignore", "invalid": "warn", "call": None}
_state: contextvars.ContextVar[dict[str, Any]] = contextvars.ContextVar(
    "errstate", default=_DEFAULTS
)


def _changed(changes: dict[str, Any]) -> dict[str, Any]:
    state = dict(_state.get())
    for cause in _CAUSES:
        action = changes.get(cause) or changes.get("all") or state[cause]
        if action not in _ACTIONS:
            raise ValueError(f"invalid error mode {action!r}: use one of {_ACTIONS}")
        state[cause] = action
    handler = state["call"] = changes.get("call", state["call"])
    if not (handler is None or callable(handler) or callable(getattr(handler, "write", None))):
        raise TypeError("the error handler must be callable or have a write method")
    return state


def geterr() -> dict[str, str]:
    """The action for each kind of floating-point error.

    >>> sw.geterr()["under"]
    'ignore'
    """
    return {cause: _state.get()[cause] for cause in _CAUSES}


def seterr(
    all: str | None = None,
    divide: str | None = None,
    over: str | None = None,
    under: str | None = None,
    invalid: str | None = None,
) -> dict[str, str]:
    """Set actions for this thread, and return the old ones.

    An action is "ignore", "warn", "raise", "call", "print" or "log".

    >>> old = sw.seterr(over="raise")
    >>> sw.seterr(**old)["over"]
    'raise'
    """
    old = geterr()
    changes = {"all": all, "divide": divide, "over": over, "under": under, "invalid": invalid}
    _state.set(_changed(changes))
    return old


def geterrcall() -> Any:
    """The handler of the actions "call" and "log".

    >>> sw.geterrcall() is None
    True
    """
    return _state.get()["call"]


def seterrcall(func: Any) -> Any:
    """Set the handler of the actions "call" and "log", and return the old one.

    >>> old = sw.seterrcall(print)
    >>> sw.seterrcall(old)
    <built-in function print>
    """
    old = geterrcall()
    _state.set(_changed({"call": func}))
    return old


class errstate(contextlib.ContextDecorator):
    """A block, or a decorated function, with the keywords of `seterr` and `call=` in force.

    >>> with sw.errstate(divide="ignore"):
    ...     sw.ones(1) / 0
    array([inf])
    """

    def __init__(self, **changes: Any) -> None:
        if unknown := changes.keys() - _DEFAULTS.keys() - {"all"}:
            raise TypeError(f"errstate() got an unexpected keyword argument {unknown.pop()!r}")
        self._changes = changes
        self._tokens: list[contextvars.Token[dict[str, Any]]] = []

    def _recreate_cm(self) -> "errstate":
        # A decorated function may run on several threads at once.
        return errstate(**self._changes)

    def __enter__(self) -> None:
        self._tokens.append(_state.set(_changed(self._changes)))

    def __exit__(self, *exception: object) -> None:
        _state.reset(self._tokens.pop())


def report_float_errors(flags: int, operation: str) -> None:
    """Act on the flags that the engine raised in `operation`."""
    state = _state.get()
    for bit, (cause, text) in enumerate(_CAUSES.items()):
        action = state[cause]
        if action == "ignore" or not flags >> bit & 1:
            continue
        message = f"{text} encountered in {operation}"
        if action == "warn":
            warn(message)
        elif action == "raise":
            raise FloatingPointError(message)
        elif action == "print":
            print(f"Warning: {message}", file=sys.stderr)
        elif state["call"] is None:
            raise NameError(f"{message}: the action is {action!r}, but no handler is set")
        elif action == "call":
            state["call"](text, flags)
        else:
            state["call"].write(f"Warning: {message}\n")
