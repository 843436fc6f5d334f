"""ONNX's backend interface, on the engine. This module itself can be given to ONNX's test runner.

It takes any arrays and gives NumPy's, as the interface asks. A sequence is a list of arrays.

>>> import onnx
>>> model = onnx.parser.parse_model('''
...     <ir_version: 8, opset_import: ["": 18]>
...     halve (int64[n] x) => (int64[n] y) <int64 two = {2}> { y = Div(x, two) }''')
>>> sw.onnx.backend.prepare(model).run([sw.array([-7, 7])])["y"]
array([-3,  3])
"""

from collections import ChainMap
from collections.abc import Mapping, Sequence
from typing import Any

import onnx
from onnx.backend import base

from .._core.array import ndarray
from .._core.conversion import asarray
from . import _interpreter, _operators, _protos

__all__ = [
    "OPERATORS",
    "Backend",
    "PreparedModel",
    "is_compatible",
    "prepare",
    "run_model",
    "run_node",
    "supports_device",
]

#: The names of the operators that run.
OPERATORS = tuple(sorted((*_operators.OPERATORS, *_interpreter.CONTROL_FLOW)))


def _element_type(declared: onnx.ValueInfoProto) -> Any:
    is_sequence = declared.type.HasField("sequence_type")
    element = declared.type.sequence_type.elem_type if is_sequence else declared.type
    if not element.HasField("tensor_type"):
        raise NotImplementedError(
            f"Stridewise runs tensors and sequences of them, but {declared.name!r} is of "
            f"{element.WhichOneof('value')}"
        )
    return element.tensor_type


def _checked_tensor(given: Any, name: str, declared: Any) -> ndarray:
    dtype = _protos.from_code(declared.elem_type)
    array = asarray(given) if hasattr(given, "dtype") else asarray(given, dtype)
    if array.dtype != dtype:
        raise TypeError(f"input {name!r} must be of {dtype}, not {array.dtype}")
    shape = tuple(
        dim.dim_value if dim.HasField("dim_value") else dim.dim_param or None
        for dim in declared.shape.dim
    )
    fits = len(shape) == array.ndim and all(
        want == got for want, got in zip(shape, array.shape, strict=True) if isinstance(want, int)
    )
    if declared.HasField("shape") and not fits:
        raise ValueError(f"input {name!r} must have the shape {shape}, not {array.shape}")
    return array


def _checked_input(given: Any, declared: onnx.ValueInfoProto) -> Any:
    element = _element_type(declared)
    if declared.type.HasField("sequence_type"):
        return [_checked_tensor(each, declared.name, element) for each in given]
    return _checked_tensor(given, declared.name, element)


def _by_name(inputs: Any, names: Sequence[str]) -> Mapping[str, Any]:
    if isinstance(inputs, Mapping):
        return inputs
    listed = [inputs] if hasattr(inputs, "dtype") else list(inputs)
    if len(listed) != len(names):
        raise TypeError(f"expected {len(names)} inputs, {list(names)}, but got {len(listed)}")
    return dict(zip(names, listed, strict=True))


def _as_outputs(names: Sequence[str], results: Sequence[Any]) -> tuple[Any, ...]:
    def copied(result: Any) -> Any:
        # A result may be a view of an input, or of one of the model's constants.
        if isinstance(result, list):
            return [copied(each) for each in result]
        return _protos.to_numpy(result, copy=True)

    return base.namedtupledict("Outputs", names)(*map(copied, results[: len(names)]))


class PreparedModel(base.BackendRep):
    """A model that is ready to run."""

    def __init__(self, model: onnx.ModelProto) -> None:
        opsets = (
            o.version for o in model.opset_import if o.domain in _interpreter.STANDARD_DOMAINS
        )
        self._program = _interpreter.Program(model.graph, max(opsets, default=1))
        for declared in (*model.graph.input, *model.graph.output):
            _protos.from_code(_element_type(declared).elem_type)

    def run(self, inputs: Any, **kwargs: Any) -> tuple[Any, ...]:
        """The outputs, by position or by name, for a list or a dict of inputs."""
        declared = {each.name: each for each in self._program.inputs}
        required = [name for name in declared if name not in self._program.constants]
        given = _by_name(inputs, required)
        if not set(required) <= given.keys() <= declared.keys():
            raise TypeError(f"expected the inputs {required}, but got {list(given)}")
        feeds = {name: _checked_input(value, declared[name]) for name, value in given.items()}
        results = self._program.run(feeds, ChainMap())
        return _as_outputs([output.name for output in self._program.outputs], results)


class Backend(base.Backend):
    """Runs models that keep to `OPERATORS` and to Stridewise's dtypes."""

    @classmethod
    def supports_device(cls, device: str) -> bool:
        """Whether the device is the CPU."""
        return device.partition(":")[0] == "CPU"

    @classmethod
    def _check_device(cls, device: str) -> None:
        if not cls.supports_device(device):
            raise NotImplementedError(f"Stridewise runs on the CPU, not on {device!r}")

    @classmethod
    def is_compatible(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> bool:
        """Whether the engine has every operator and type of the model."""
        try:
            PreparedModel(model)
        except NotImplementedError:
            return False
        return cls.supports_device(device)

    @classmethod
    def prepare(cls, model: onnx.ModelProto, device: str = "CPU", **kwargs: Any) -> PreparedModel:
        """Checks a model. What the engine lacks raises a NotImplementedError that names it."""
        cls._check_device(device)
        super().prepare(model, device, **kwargs)
        return PreparedModel(model)

    @classmethod
    def run_node(
        cls,
        node: onnx.NodeProto,
        inputs: Any,
        device: str = "CPU",
        outputs_info: Any = None,
        **kwargs: Any,
    ) -> tuple[Any, ...]:
        """Runs one node, at the opset `opset_version` or else the latest."""
        cls._check_device(device)
        super().run_node(node, inputs, device, outputs_info, **kwargs)
        step = _interpreter.Step(node, kwargs.get("opset_version", onnx.defs.onnx_opset_version()))
        feeds = {
            name: [*map(asarray, value)] if isinstance(value, list) else asarray(value)
            for name, value in _by_name(inputs, [name for name in step.inputs if name]).items()
        }
        results = step.run([feeds[name] if name else None for name in step.inputs], ChainMap(feeds))
        return _as_outputs(step.outputs, results)


is_compatible = Backend.is_compatible
prepare = Backend.prepare
run_model = Backend.run_model
run_node = Backend.run_node
supports_device = Backend.supports_device
