"""ONNX's operators on the engine. Each takes its inputs by position and its attributes by name.

A tensor is an array and a sequence is a list of arrays. No operator writes to an input.
"""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from ..._core.conversion import asarray
from ..._core.float_errors import errstate
from .._signatures import Type, signature
from . import elementwise, indexing, layers, reductions, sequences, shapes, transforms

OPERATORS: dict[str, Callable[..., Any]] = {
    **elementwise.OPERATORS,
    **indexing.OPERATORS,
    **layers.OPERATORS,
    **transforms.OPERATORS,
    **reductions.OPERATORS,
    **sequences.OPERATORS,
    **shapes.OPERATORS,
}


def _type_of(value: Any) -> Type | None:
    if isinstance(value, list):
        return (value[0].dtype, True) if value else None
    return None if value is None else (value.dtype, False)


def run_operator(
    operator: str, opset: int, inputs: Sequence[Any], attributes: Mapping[str, Any]
) -> list[Any]:
    """Checks the inputs' types against the specification, and gives the operator's outputs."""
    signature(operator, opset).check([_type_of(value) for value in inputs])
    with errstate(all="ignore"):
        results = OPERATORS[operator](*inputs, **attributes)
    outputs = results if isinstance(results, tuple) else (results,)
    return [output if isinstance(output, list) else asarray(output) for output in outputs]
