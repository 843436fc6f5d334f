"""The types that each operator takes at each opset, read from ONNX's specification."""

import functools
from collections.abc import Sequence
from dataclasses import dataclass

import onnx

from .._core.dtypes import ALL, DType
from ._protos import to_code, type_name

#: A dtype, and whether it is that of a sequence's elements.
Type = tuple[DType, bool]


def _spell(dtype: DType, is_sequence: bool) -> str:
    tensor = f"tensor({type_name(to_code(dtype))})"
    return f"seq({tensor})" if is_sequence else tensor


_TYPES = {_spell(dtype, listed): (dtype, listed) for dtype in ALL for listed in (False, True)}


@dataclass(frozen=True)
class Signature:
    """An operator at one opset. Inputs and outputs that share a parameter share their type."""

    title: str
    inputs: tuple[str, ...]
    outputs: tuple[str, ...]
    allowed: dict[str, tuple[Type, ...]]
    is_mixed: bool  #: Whether the last input, which repeats, may change its type each time.

    def parameter(self, position: int) -> str:
        return self.inputs[min(position, len(self.inputs) - 1)]

    def check(self, types: Sequence[Type | None]) -> None:
        """Raises a TypeError unless the operator takes such inputs. None is an absent input."""
        bound: dict[str, Type] = {}
        for position, given in enumerate(types):
            if given is None:
                continue
            parameter = self.parameter(position)
            if given not in self.allowed[parameter]:
                kind = f"a sequence of {given[0]}" if given[1] else given[0]
                choices = ", ".join(dict.fromkeys(str(each[0]) for each in self.allowed[parameter]))
                raise TypeError(
                    f"{self.title} does not take {kind} as input {position}, only {choices}"
                )
            if bound.setdefault(parameter, given) != given and not self.is_mixed:
                raise TypeError(
                    f"{self.title} takes inputs of one type, not {bound[parameter][0]} and "
                    f"{given[0]}"
                )


def first_opset(operator: str) -> int | None:
    """The opset that brought an operator."""
    opsets = range(1, onnx.defs.onnx_opset_version() + 1)
    return next((opset for opset in opsets if onnx.defs.has(operator, opset)), None)


@functools.cache
def signature(operator: str, opset: int) -> Signature:
    if not onnx.defs.has(operator, opset):
        raise NotImplementedError(
            f"opset {opset} has no {operator}, which came with opset {first_opset(operator)}"
        )
    schema = onnx.defs.get_schema(operator, opset)
    return Signature(
        f"{operator} at opset {opset}",
        tuple(formal.type_str for formal in schema.inputs),
        tuple(formal.type_str for formal in schema.outputs),
        {
            formal.type_str: tuple(kind for name, kind in _TYPES.items() if name in formal.types)
            for formal in (*schema.inputs, *schema.outputs)
        },
        any(not formal.is_homogeneous for formal in schema.inputs),
    )
