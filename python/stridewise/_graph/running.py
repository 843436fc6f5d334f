"""Calls a graph: checks the arguments, runs its compiled form, and hands over the results."""

from __future__ import annotations

import weakref
from collections.abc import Callable, Iterator
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.scalar_base import AnyScalar
from .._core.symbolic import Symbolic, shapes_differ
from .._meta.array import MetaArray, MetaNumber
from .._meta.dim import Dim
from .._meta.numbers import PLAIN_NUMBERS
from ..exceptions import NoDataError
from .compiling import compile_graph
from .record import GraphRecord, Value, subgraphs_of
from .tensor_array import TensorArray

_Prepared = tuple[Callable[..., tuple[Any, ...]], set[int]]
_prepared: weakref.WeakKeyDictionary[GraphRecord, dict[bool, _Prepared]] = (
    weakref.WeakKeyDictionary()
)


def _constants_of(graph: GraphRecord) -> Iterator[int]:
    """The identities of the arrays that an output could be a view of."""
    values = (*graph.outputs, *(value for node in graph.nodes for value in node.operands))
    yield from (id(value.constant) for value in values if value.constant is not None)
    for node in graph.nodes:
        for inner in subgraphs_of(node):
            yield from _constants_of(inner)


def _as_input(value: Value, name: str, given: Any) -> ndarray:
    is_plain = (
        type(given) in PLAIN_NUMBERS and _engine.promote([value.dtype], [given]) == value.dtype
    )
    a = _engine.to_array(given, value.dtype if is_plain else None)
    if a.dtype != value.dtype:
        raise TypeError(f"{name} was traced as {value}, but has dtype {a.dtype}")
    if a.ndim != value.ndim:
        raise ValueError(f"{name} was traced as {value}, but has shape {a.shape}")
    # A subclass's own operators are no part of the graph.
    is_subclass = type(a) is not ndarray and not isinstance(a, Symbolic | AnyScalar)
    return _engine.view_as_class(a, ndarray) if is_subclass else a


def _checked_inputs(graph: GraphRecord, given: list[Any]) -> list[ndarray]:
    arrays = list(map(_as_input, graph.inputs, graph.input_names, given))
    sizes: dict[str, Any] = {}
    for value, a in zip(graph.inputs, arrays, strict=True):
        for length, size in zip(value.shape, a.shape, strict=True):
            if isinstance(length, Dim) and not length.args:
                sizes.setdefault(length.name, size)
    for value, name, a in zip(graph.inputs, graph.input_names, arrays, strict=True):
        expected: Any = tuple(n.subs(sizes) if isinstance(n, Dim) else n for n in value.shape)
        if shapes_differ(a.shape, expected):
            here = "" if str(expected) == str(value.shape) else f", here {expected}"
            raise ValueError(f"{name} was traced as {value}{here}, but has shape {a.shape}")
        if value in graph.writes:
            if not _engine.is_writable(a):
                raise ValueError(f"{graph.name}() writes to {name}, which is read-only")
            if sum(_engine.shares_memory(a, b, not isinstance(a, Symbolic)) for b in arrays) > 1:
                raise ValueError(
                    f"{graph.name}() writes to {name}, which overlaps another argument"
                )
    return arrays


def as_result(a: Any, kind: type[MetaArray]) -> Any:
    if isinstance(a, TensorArray):
        return a
    if kind is not MetaArray:
        return a.item() if kind is MetaNumber and not isinstance(a, Symbolic) else a[()]
    return a[...] if isinstance(a, AnyScalar) else a


def call_graph(graph: GraphRecord, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
    if graph.input_tree is None or graph.output_tree is None:
        raise TypeError("a branch or a loop's body runs only as part of its graph")
    if graph.unknown_write:
        raise NoDataError(f"{graph.name}() may change an argument: {graph.unknown_write}")
    if keywords:
        if keywords.keys() != set(graph.keywords):
            raise TypeError(
                f"{graph.name}() takes the keywords {list(graph.keywords)}, not {list(keywords)}"
            )
        arguments += tuple(map(keywords.get, graph.keywords))
    given = graph.input_tree.leaves_of(arguments, f"the arguments of {graph.name}()")
    arrays = _checked_inputs(graph, given)
    has_data = not any(isinstance(a, Symbolic) for a in arrays)
    if has_data not in (prepared := _prepared.setdefault(graph, {})):
        prepared[has_data] = compile_graph(graph, has_data), set(_constants_of(graph))
    run, constants = prepared[has_data]
    results = run(*arrays)
    written = [arrays[graph.inputs.index(first)] for first in graph.writes]
    targets = dict(zip(graph.writes.values(), written, strict=True))
    finished = []
    for value, a, kind in zip(graph.outputs, results, graph.output_kinds, strict=False):
        if value in targets and kind is MetaArray:
            a = targets[value]
        elif isinstance(a, ndarray) and id(a if a.base is None else a.base) in constants:
            a = a.copy("K")  # The graph keeps its constants to itself.
        finished.append(as_result(a, kind))
    for target, last in zip(written, results[len(graph.outputs) :], strict=True):
        target[...] = last
    return graph.output_tree.build(finished)
