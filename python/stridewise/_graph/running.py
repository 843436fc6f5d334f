"""Runs a graph by calling each node's primitive."""

from __future__ import annotations

import functools
import weakref
from collections.abc import Callable, Iterable
from typing import Any

from .. import _engine
from .._core.array import ndarray
from .._core.scalar_base import AnyScalar
from .._core.symbolic import Symbolic, shapes_differ
from .._core.ufuncs import BY_NAME
from .._interop import lapack as _lapack  # noqa: F401 (it completes primitives)
from .._interop import pocketfft
from .._meta.array import MetaArray, MetaNumber, array_of
from .._meta.dim import Dim
from .._meta.numbers import PLAIN_NUMBERS
from .._meta.recording import value_of
from .._meta.scope import leaves_of, map_leaves
from .control import cond, while_loop
from .leaves import separate
from .record import CONTROL_FLOW, GraphRecord, Node, Value, uses_of
from .tensor_array import TensorArray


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


#: These change one argument, so they get a copy of it unless nothing else can see it.
_CHANGED_ARGUMENT = {"set_item": 0, "apply_at": 1, "list_set": 0}
_OWN_FUNCTIONS: dict[str, Callable[..., Any]] = {
    "set_item": _set_item,
    "apply_at": _apply_at,
    "view": _view,
    "list_new": lambda *elements: TensorArray(elements),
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
    return _OWN_FUNCTIONS.get(node.op) or functools.reduce(getattr, node.op.split("."), _engine)  # type: ignore[return-value]


_last_uses: weakref.WeakKeyDictionary[GraphRecord, list[list[Value]]] = weakref.WeakKeyDictionary()


def _expiring(graph: GraphRecord) -> list[list[Value]]:
    """For each node, the graph's own values that are not needed after it."""
    if graph not in _last_uses:
        own = {*graph.inputs, *(value for node in graph.nodes for value in node.outputs)}
        own -= {*graph.outputs, *graph.writes.values()}
        found = []
        for node in graph.nodes[::-1]:
            found.append(list(own.intersection([*uses_of(node), *node.outputs])))
            own.difference_update(found[-1])
        _last_uses[graph] = found[::-1]
    return _last_uses[graph]


def _constants_of(graph: GraphRecord) -> set[int]:
    """The identities of the arrays that an output could be a view of."""
    firsts = (*graph.outputs, *(node.args[0] for node in graph.nodes if node.args))
    return {id(v.constant) for v in firsts if isinstance(v, Value) and v.constant is not None}


class _Run:
    """The arrays and sizes of one run of a graph or subgraph."""

    def __init__(self, outer: _Run | None = None) -> None:
        self.arrays: dict[Value, Any] = dict(outer.arrays) if outer else {}
        self.sizes: dict[str, Any] = dict(outer.sizes) if outer else {}
        #: The values whose objects nothing but this run refers to.
        self.owned: set[Value] = set()

    def define(self, values: Iterable[Value], arrays: Iterable[Any]) -> None:
        for value, a in zip(values, arrays, strict=True):
            self.arrays[value] = a
            for length, size in zip(() if value.is_list else value.shape, getattr(a, "shape", ())):  # noqa: B905
                if isinstance(length, Dim) and not length.args:
                    self.sizes.setdefault(length.name, size)

    def resolve(self, argument: Any) -> Any:
        if isinstance(argument, Value):
            return self.arrays[argument] if argument.constant is None else argument.constant
        return argument.subs(self.sizes) if isinstance(argument, Dim) else argument

    def run(self, graph: GraphRecord) -> list[Any]:
        for node, expiring in zip(graph.nodes, _expiring(graph), strict=True):
            self._run_node(node, expiring)
            for value in expiring:
                del self.arrays[value]
        return list(map(self.resolve, graph.outputs))

    def _run_node(self, node: Node, expiring: list[Value]) -> None:
        args = list(map_leaves(self.resolve, node.args))
        if node.op in CONTROL_FLOW:
            return self.define(node.outputs, getattr(self, f"_{node.op}")(*args))
        changed = _CHANGED_ARGUMENT.get(node.op)
        if changed is not None:
            target = args[changed]
            if not (node.args[changed] in expiring and self._is_private(node.args[changed])):
                is_list = isinstance(target, TensorArray)
                args[changed] = target[:] if is_list else _engine.astype(target, target.dtype, "K")
            if type(target) is ndarray and any(isinstance(x, Symbolic) for x in leaves_of(args)):
                args[changed] = array_of(value_of(target))  # The graph was given no data.
        result = function_of(node)(*args)
        self.define(node.outputs, result if isinstance(result, tuple) else [result])
        if node.op != "list_get":
            self.owned.update(node.outputs)
        return None

    def _is_private(self, value: Value) -> bool:
        a = self.arrays[value]
        if value not in self.owned or isinstance(a, TensorArray):
            return value in self.owned
        is_plain = type(a) is ndarray and a.base is None and _engine.is_writable(a)
        return is_plain and _engine.count_sharers(a) == 0

    def _cond(self, predicate: ndarray, if_true: GraphRecord, if_false: GraphRecord) -> Any:
        return cond(predicate, lambda: _Run(self).run(if_true), lambda: _Run(self).run(if_false))

    def _while_loop(self, test: GraphRecord, body: GraphRecord, *initial: Any) -> Any:
        def step(graph: GraphRecord, state: list[Any]) -> list[Any]:
            inner = _Run(self)
            inner.define(graph.inputs, state)
            if graph is test:
                return inner.run(graph)
            # The state is the loop's own, and must stay so, since the body changes it in place.
            inner.owned.update(graph.inputs)
            results = inner.run(graph)
            return [
                a if value in inner.owned and value not in graph.outputs[:i] else separate(a)
                for i, (value, a) in enumerate(zip(graph.outputs, results, strict=True))
            ]

        return while_loop(lambda s: step(test, s)[0], lambda s: step(body, s), list(initial))


def run_node(node: Node, arrays: dict[Value, Any], sizes: dict[str, int]) -> list[Any]:
    """The results of one node, which leaves the arrays that it is given as they are."""
    run = _Run()
    run.arrays, run.sizes = arrays, sizes
    run._run_node(node, [])
    return list(map(run.resolve, node.outputs))


def _checked_inputs(graph: GraphRecord, given: list[Any]) -> _Run:
    run = _Run()
    arrays = []
    for value, name, each in zip(graph.inputs, graph.input_names, given, strict=True):
        is_plain = (
            type(each) in PLAIN_NUMBERS and _engine.promote([value.dtype], [each]) == value.dtype
        )
        a = _engine.to_array(each, value.dtype if is_plain else None)
        if a.dtype != value.dtype:
            raise TypeError(f"{name} was traced as {value}, but has dtype {a.dtype}")
        if a.ndim != value.ndim:
            raise ValueError(f"{name} was traced as {value}, but has shape {a.shape}")
        arrays.append(a)
    run.define(graph.inputs, arrays)
    for value, name, a in zip(graph.inputs, graph.input_names, arrays, strict=True):
        expected = tuple(map(run.resolve, value.shape))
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
    return run


def as_result(a: Any, kind: type[MetaArray]) -> Any:
    if isinstance(a, TensorArray):
        return a
    if kind is not MetaArray:
        return a.item() if kind is MetaNumber and not isinstance(a, Symbolic) else a[()]
    return a[...] if isinstance(a, AnyScalar) else a


def call_graph(graph: GraphRecord, arguments: tuple[Any, ...]) -> Any:
    if graph.input_tree is None or graph.output_tree is None:
        raise TypeError("a branch or a loop's body runs only as part of its graph")
    given = graph.input_tree.leaves_of(arguments, f"the arguments of {graph.name}()")
    run = _checked_inputs(graph, given)
    targets = {last: run.arrays[first] for first, last in graph.writes.items()}
    results = run.run(graph)
    constants = _constants_of(graph)
    finished = []
    for value, a, kind in zip(graph.outputs, results, graph.output_kinds, strict=True):
        if value in targets and kind is MetaArray:
            a = targets[value]
        elif isinstance(a, ndarray) and id(a if a.base is None else a.base) in constants:
            a = a.copy("K")  # The graph keeps its constants to itself.
        finished.append(as_result(a, kind))
    for last, target in targets.items():
        target[...] = run.resolve(last)
    return graph.output_tree.build(finished)
