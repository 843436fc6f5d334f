"""What happens on floating-point errors: `errstate`, `seterr` and `seterrcall`.

The settings are NumPy's own, since libraries that take any array silence errors with `np.errstate`.
"""

import contextlib
import sys
from collections.abc import Callable
from typing import Any

import numpy as np

from .warnings import warn

__all__ = ["errstate", "geterr", "geterrcall", "seterr", "seterrcall"]

# In the order of the engine's flag bits.
_CAUSES = {
    "divide": "divide by zero",
    "over": "overflow",
    "under": "underflow",
    "invalid": "invalid value",
}


def geterr() -> dict[str, str]:
    """The action for each kind of floating-point error.

    >>> sw.geterr()["under"]
    'ignore'
    """
    return dict(np.geterr())  # type: ignore[arg-type]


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
    return dict(np.seterr(all, divide, over, under, invalid))  # type: ignore[arg-type]


def geterrcall() -> Any:
    """The handler of the actions "call" and "log".

    >>> sw.geterrcall() is None
    True
    """
    return np.geterrcall()


def seterrcall(func: Any) -> Any:
    """Set the handler of the actions "call" and "log", and return the old one.

    >>> old = sw.seterrcall(print)
    >>> sw.seterrcall(old)
    <built-in function print>
    """
    return np.seterrcall(func)


class errstate(contextlib.ContextDecorator):
    """A block, or a decorated function, with the keywords of `seterr` and `call=` in force.

    >>> with sw.errstate(divide="ignore"):
    ...     sw.ones(1) / 0
    array([inf])
    """

    def __init__(self, **changes: Any) -> None:
        if unknown := changes.keys() - _CAUSES.keys() - {"all", "call"}:
            raise TypeError(f"errstate() got an unexpected keyword argument {unknown.pop()!r}")
        self._changes = changes
        self._blocks: list[np.errstate] = []

    def _recreate_cm(self) -> "errstate":
        # A decorated function may run on several threads at once.
        return errstate(**self._changes)

    def __enter__(self) -> None:
        block = np.errstate(**self._changes)
        block.__enter__()
        self._blocks.append(block)

    def __exit__(self, *exception: object) -> None:
        self._blocks.pop().__exit__(None, None, None)


def report_float_errors(flags: int, operation: str, warn: Callable[[str], None] = warn) -> None:
    """Act on the flags that the engine raised in `operation`."""
    state: dict[str, Any] = {**geterr(), "call": geterrcall()}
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
