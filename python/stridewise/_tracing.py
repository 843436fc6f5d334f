"""`trace` and the `Graph` that it returns: the public face of `_graph` and of the exporter."""

from __future__ import annotations

import dataclasses
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, overload

from ._core.array import ndarray
from ._core.typing import ArrayLike, DTypeLike
from ._graph.printing import spell_graph
from ._graph.record import GraphRecord, subgraphs_of
from ._graph.running import call_graph
from ._routines.products import contractions

if TYPE_CHECKING:
    from onnx import ModelProto

__all__ = ["Graph", "trace"]


class Graph:
    """The operations that `trace` recorded. Calling it runs them on the engine.

    >>> graph = sw.trace(lambda x: x[1:] * 2, sw.meta(("n",), "int64"))
    >>> graph(sw.arange(4))
    array([2, 4, 6])
    """

    def __init__(self, record: GraphRecord) -> None:
        self._record, self.nodes = record, record.nodes

    @property
    def name(self) -> str:
        """The traced function's name, which the ONNX model takes too."""
        return self._record.name

    @name.setter
    def name(self, name: str) -> None:
        self._record = dataclasses.replace(self._record, name=name)

    @property
    def input_names(self) -> tuple[str, ...]:
        """A name for each array among the arguments."""
        return self._record.input_names

    @input_names.setter
    def input_names(self, names: Sequence[str]) -> None:
        self._record = dataclasses.replace(self._record, input_names=tuple(names))

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return call_graph(self._record, arguments, keywords)

    def __setstate__(self, state: dict[str, Any]) -> None:
        """Release 0.1 stored the record's fields, and a `Graph` for each branch and body."""
        if "_record" not in state:
            fields = {k: v for k, v in state.items() if k in GraphRecord.__dataclass_fields__}
            state = vars(Graph(GraphRecord(**fields)))
            if fields["input_tree"] is not None:  # By now, all that it holds is complete.
                _unwrap_subgraphs(state["_record"])
        vars(self).update(state)

    def __dir__(self) -> list[str]:
        """The nodes are the package's own, and may change."""
        return ["input_names", "name", "to_onnx"]

    def __repr__(self) -> str:
        return spell_graph(self._record)

    def _repr_html_(self) -> str:
        from ._io.drawing.listing import highlight

        return highlight(repr(self))

    def to_onnx(
        self, opset: int = 18, *, exact: bool = True, output_names: Sequence[str] | None = None
    ) -> ModelProto:
        """An ONNX model whose inputs are the arguments' arrays. It needs the extra `onnx`.

        With `exact=False` it is faster: it may round otherwise, lose the sign of a zero, and pass
        over a NaN in `max` and `argmax`.

        >>> model = sw.trace(lambda x: x[0, 1:], sw.meta(("n", "m"), "float32")).to_onnx()
        >>> [node.op_type for node in model.graph.node]
        ['Slice', 'Squeeze']
        """
        from .onnx._export import export

        return export(self._record, opset, exact, output_names)


def _unwrap_subgraphs(record: GraphRecord) -> None:
    for node in record.nodes:
        node.args = tuple(each._record if isinstance(each, Graph) else each for each in node.args)
        for inner in subgraphs_of(node):
            _unwrap_subgraphs(inner)


@overload
def trace(a: Callable[..., Any], /, *arrays: Any, **keywords: Any) -> Graph: ...
@overload
def trace(
    a: ArrayLike,
    offset: int = 0,
    axis1: int = 0,
    axis2: int = 1,
    dtype: DTypeLike = None,
    out: ndarray | None = None,
) -> ndarray: ...
def trace(a: Any, *arguments: Any, **options: Any) -> Any:
    """`trace(fn, *arrays)` is the `Graph` of a function; `trace(a)` is the sum of a diagonal.

    The arrays may be meta or real, and nested in tuples, lists and dicts. Only their shapes,
    strides and dtypes are used. The graph runs for any sizes of their named dimensions.
    Keywords go to `fn`, which may use NumPy, and `if`, `while` and `for` on traced values.

    >>> sw.trace(lambda x: x[:, 0] + 1, sw.meta(("n", 3), "float32"))
    graph lambda(x: float32[n, 3]):
        %1: float32[n] = x[:, 0]
        %2: float32[n] = add(%1, 1)
        return %2

    Of an array, it takes NumPy's `offset`, `axis1`, `axis2`, `dtype` and `out`.

    >>> sw.trace([[1, 2], [3, 4]])
    sw.int64(5)
    """
    if callable(a):
        from ._staging.tracing import trace as trace_function

        return Graph(trace_function(a, *arguments, **options))
    return contractions.trace(a, *arguments, **options)
