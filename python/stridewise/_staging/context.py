"""What the rewritten functions of one trace share."""

from __future__ import annotations

import contextlib
import contextvars
import io
from collections.abc import Iterator
from dataclasses import dataclass, field
from types import CellType, CodeType
from typing import Any

from .._meta.scope import holding
from ..exceptions import NoDataError
from .aliases import Aliases


@dataclass
class Context:
    runtime: Any = None  #: The module that rewritten code calls.
    #: The installed packages whose functions count as the user's.
    packages: list[str] = field(default_factory=list)
    #: By the identity of a function's code: that code, and the rewritten one or why there is none.
    rewritten: dict[int, tuple[CodeType, CodeType | str]] = field(default_factory=dict)
    #: The file and syntax tree of each function that has been rewritten.
    sources: list[tuple[str, Any]] = field(default_factory=list)
    staged_codes: set[int] = field(default_factory=set)
    aliases: Aliases = field(default_factory=Aliases)
    #: By the identity of its cell, each variable that has been unbound: its name and the reason.
    lost: dict[int, tuple[CellType, str, str]] = field(default_factory=dict)
    has_runs: bool = False  #: Until then, no list needs a look inside.
    handlers: int = 0  #: How many `try` and `with` statements could catch an exception here.
    raised: BaseException | None = None  #: That of the last `raise` statement.
    #: An error that left a staged statement. The trace fails even if the function catches it.
    failure: BaseException | None = None
    #: For each staged statement around this point, the objects that were there before it.
    surroundings: list[dict[int, Any]] = field(default_factory=list)


_current: contextvars.ContextVar[Context | None] = contextvars.ContextVar("staging", default=None)


def context() -> Context:
    """An inner function may outlive its trace, and then has no context to keep."""
    return _current.get() or Context()


def using(new: Context) -> contextlib.AbstractContextManager[Context]:
    return holding(_current, new)


@contextlib.contextmanager
def staging(reachable: dict[int, Any]) -> Iterator[None]:
    """Around a staged statement."""
    shared = context()
    shared.surroundings.append(reachable)
    try:
        yield
    except Exception as error:
        if shared.handlers:
            shared.failure = shared.failure or error
        raise
    finally:
        shared.surroundings.pop()


def check_not_advanced(*given: Any) -> None:
    """An iterator's place cannot be put back, so a staged statement must leave older ones alone."""
    for each in given:
        is_iterator = isinstance(each, Iterator) and not isinstance(each, io.IOBase)
        if is_iterator and any(id(each) in older for older in context().surroundings):
            raise NoDataError("a traced branch or loop cannot advance an iterator: index a list")
