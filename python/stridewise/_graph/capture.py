"""Runs a function on arrays without data, and keeps what it did."""

from __future__ import annotations

import gc
import inspect
from collections.abc import Callable
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.dtypes import as_dtype
from .._meta.array import MetaArray, Spec, array_of, dense
from .._meta.dim import Dim, fresh
from .._meta.dispatch import as_array
from .._meta.recording import spec_of
from .._meta.scope import Scope, Value, inside
from .leaves import kind_of, leaf_of
from .liveness import live_nodes
from .record import GraphRecord
from .tensor_array import TensorArray
from .trees import Tree, flatten


def _input_specs(examples: list[Any]) -> list[Spec]:
    """A length such as `n + 1` stays only if `n` can be read from some input."""
    if any(isinstance(each, TensorArray) for each in examples):
        raise TypeError("a traced function takes arrays, not a TensorArray: pass a list of arrays")
    specs = [
        dense((), as_dtype("int64")) if isinstance(each, Dim) else spec_of(as_array(each))
        for each in examples
    ]
    known = {n.name for spec in specs for n in spec.shape if isinstance(n, Dim) and not n.args}
    replaced: dict[Dim, Dim] = {}
    for i, spec in enumerate(specs):
        unknown = [n for n in spec.shape if isinstance(n, Dim) and not n.symbols <= known]
        replaced |= {n: fresh() for n in unknown if n not in replaced}
        if unknown:
            specs[i] = dense(tuple(replaced.get(n, n) for n in spec.shape), spec.dtype)
    return specs


def _parameters_of(function: Callable[..., Any]) -> list[str]:
    try:
        parameters = inspect.signature(function).parameters.values()
    except (TypeError, ValueError):
        return []
    is_python = inspect.isfunction(inspect.unwrap(getattr(function, "__func__", function)))
    named = [each.name for each in parameters if each.kind < each.VAR_POSITIONAL]
    return named if is_python else []


def _input_names(given: list[str], tree: Tree) -> tuple[str, ...]:
    names: list[str] = []
    for i, child in enumerate(tree.children):
        for name in child.paths(given[i] or f"input{i}"):
            while name in names:
                name += "_"
            names.append(name)
    return tuple(names)


def _record(scope: Scope, function: Callable[..., Any], arguments: tuple[Any, ...]) -> GraphRecord:
    examples, input_tree = flatten(arguments)
    specs = _input_specs(examples)
    kinds = list(map(kind_of, examples))
    read_only = [isinstance(a, ndarray) and not _engine.is_writable(a) for a in examples]
    with inside(scope):
        inputs = tuple(
            Value(spec.shape, spec.dtype, is_scalar=kind is not MetaArray)
            for spec, kind in zip(specs, kinds, strict=True)
        )
        scope.bind(inputs)
        known = set(scope.symbols)
        arrays = list(map(array_of, inputs, specs, kinds))
        for a, is_read_only in zip(arrays, read_only, strict=True):
            a._window.writable = not is_read_only
        cells = [a._window.cell for a in arrays]
        results, output_tree = flatten(function(*input_tree.build(arrays)))
        leaves = list(map(leaf_of, results))
        writes = {
            first: cell.value
            for first, cell, kind in zip(inputs, cells, kinds, strict=True)
            if cell.value is not first and kind is MetaArray
        }
        for value in writes.values():
            scope.check(value)
    outputs = tuple(leaf.value for leaf in leaves)
    return GraphRecord(
        inputs,
        live_nodes(scope.nodes, known, (*outputs, *writes.values())),
        outputs,
        writes,
        depends_on_layout=scope.depends_on_layout,
        input_tree=input_tree,
        output_tree=output_tree,
        unknown_write=next((cell.fault for cell in cells if cell.fault), None),
        output_kinds=tuple(leaf.kind for leaf in leaves),
    )


def _give_back(scope: Scope) -> list[ndarray]:
    """Restores the adopted arrays that outlive the function, and returns them."""
    survivors = []
    while scope.adopted:
        # One by one, since what is kept of a view holds on to its base.
        alive, real = scope.adopted.pop(0)
        if alive() is not None:
            gc.collect()
        if (a := alive()) is not None:
            _engine.exchange(a, real)
            survivors.append(a)
    return survivors


def trace_function(
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
    named_after: Callable[..., Any],
    keywords: tuple[str, ...],
) -> GraphRecord:
    """The last arguments are those that `named_after` takes by these keywords."""
    scope = Scope(None, is_tracing=True)
    try:
        graph = _record(scope, function, arguments)
    finally:
        scope.is_open = False
        survivors = _give_back(scope)
        scope.constants, scope.nodes = {}, []
    count = len(arguments) - len(keywords)
    parameters = [*(_parameters_of(named_after) + [""] * count)[:count], *keywords]
    assert graph.input_tree is not None
    graph.name = getattr(named_after, "__name__", "graph").strip("<>")
    graph.input_names, graph.keywords = _input_names(parameters, graph.input_tree), keywords
    if survivors:
        raise ValueError(
            f"{graph.name}() writes to an array of shape {survivors[0].shape} that outlives it, "
            "which a graph cannot do: pass that array as an argument"
        )
    return graph
