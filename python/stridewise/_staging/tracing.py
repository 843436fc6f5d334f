"""Traces a function through its rewritten source."""

from __future__ import annotations

import inspect
from collections.abc import Callable
from typing import Any

from .._core.symbolic import Symbolic
from .._graph.capture import trace_function
from .._graph.record import GraphRecord
from .._graph.tensor_array import VARYING, TensorArray
from .._graph.trees import flatten
from .._meta.draws import watching_draws
from .._meta.scope import current
from ..exceptions import NoDataError
from . import runtime
from .context import Context, context, using
from .effects import Effects
from .errors import explained
from .operators import as_operand
from .sequences import as_run, has_run


def _as_result(given: Any) -> Any:
    """A graph has a fixed number of results, so a list of traced length becomes one array."""
    if has_run(given):
        source = as_run(given).source
        if isinstance(source, TensorArray) and any(n is VARYING for n in source._read().shape):
            raise NoDataError(
                "the result is a list whose length and whose arrays' lengths depend on the data: "
                "return np.concatenate(...) of it"
            )
    elif isinstance(given, dict):
        return {key: _as_result(value) for key, value in given.items()}
    elif isinstance(given, tuple | list):
        return getattr(given, "_make", type(given))(map(_as_result, given))
    return as_operand(given)


def _call(function: Callable[..., Any], arguments: Any, options: dict[str, Any]) -> Any:
    shared, scope, effects = context(), current(), Effects(function, arguments, options)
    scope.on_effects = effects.note
    try:
        with watching_draws():
            result = runtime.prepare(function, *arguments, **options)()
        if shared.failure:
            raise shared.failure
        effects.check(shared.sources)
        try:
            shared.aliases.check()
            return _as_result(result)
        except NoDataError as error:
            code = getattr(inspect.unwrap(function), "__code__", None)
            place = f'File "{code.co_filename}", line {code.co_firstlineno}: ' if code else ""
            raise NoDataError(f"{place}{error}") from None
    except Exception as error:
        if (worded := explained(error)) is error:
            raise
        raise worded from None
    finally:
        # They would keep arrays alive that must end with the function.
        shared.aliases.clear()
        scope.on_effects = None
        shared.lost, shared.raised, shared.failure = {}, None, None


def trace(function: Callable[..., Any], *arguments: Any, **options: Any) -> GraphRecord:
    """A keyword is an input if it holds an array without data, and else passes through."""
    keywords = tuple(
        key
        for key, value in options.items()
        if any(isinstance(leaf, Symbolic) for leaf in flatten(value)[0])
    )

    def run(*given: Any) -> Any:
        traced = dict(zip(keywords, given[len(arguments) :], strict=True))
        return _call(function, given[: len(arguments)], options | traced)

    inner = getattr(function, "func", function)
    with using(Context(runtime, [str(getattr(inner, "__module__", None)).partition(".")[0]])):
        examples = (*arguments, *map(options.get, keywords))
        return trace_function(run, examples, named_after=function, keywords=keywords)
