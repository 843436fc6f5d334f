"""All that rewritten code calls."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator
from typing import Any

from ..exceptions import NoDataError
from .branches import and_, choose, if_, not_, or_, truth
from .calls import prepare
from .context import check_not_advanced, context
from .errors import lost_variable
from .hazards import Handling, as_text, distinct
from .loops import for_, generator_of, kept, list_of, while_
from .operators import compare, holds, subscripted
from .sequences import Opaque, Run, has_run

__all__ = [
    "Handling",
    "and_",
    "as_text",
    "catching",
    "choose",
    "compare",
    "distinct",
    "for_",
    "generator_of",
    "if_",
    "kept",
    "list_of",
    "not_",
    "or_",
    "plain",
    "prepare",
    "raising",
    "subscripted",
    "truth",
    "while_",
]


def plain(given: Any, is_taken_apart: bool = False) -> Any:
    """Something that Python goes through by itself, and so must not have a traced length."""
    if has_run(given) or (is_taken_apart and holds(Opaque, given)):
        raise NoDataError(Run.refusal)
    check_not_advanced(given)
    return given


def raising(error: Any) -> Any:
    """Tells the function's own exceptions from the tracer's."""
    is_class = isinstance(error, type) and issubclass(error, BaseException)
    context().raised = error = error() if is_class else error
    return error


@contextlib.contextmanager
def catching() -> Iterator[None]:
    """Around the body of a `try` or `with`."""
    shared = context()
    shared.handlers += 1
    try:
        yield
    except NameError as error:
        if lost_variable(error):
            shared.failure = shared.failure or error
        raise
    finally:
        shared.handlers -= 1
