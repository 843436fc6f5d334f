"""Which dtypes ONNX Runtime's CPU provider has kernels for, and what stands in for the others."""

from ..._core.dtypes import COMPLEX, DType, as_dtype
from .._signatures import Signature

_LACKING = {
    "float16 bfloat16": "Abs Add Ceil Cos Div Equal Exp Floor Greater GreaterOrEqual Less "
    "LessOrEqual Log MatMul Mul Neg Reciprocal Sin Sqrt Sub Tanh Pow Max Min Mod Round Clip "
    "ArgMax ArgMin CumSum ReduceMax ReduceMin ReduceProd ReduceSum TopK Pad Where NonZero "
    "Acos Acosh Asin Asinh Atan Atanh Cosh Sinh Tan Softmax LayerNormalization "
    "Conv DFT Det",
    "bfloat16": "Expand IsNaN",
    "float64": "Acos Acosh Asin Asinh Atan Atanh Cosh Sinh Tan NonZero Conv Det",
    "bool": "Where",
    "int8": "NonZero Where",
    "int16": "ArgMax ArgMin Clip Max Min NonZero Pad ReduceMax ReduceMin Where",
    "uint16": "ArgMax ArgMin Clip Max Min NonZero Pad ReduceMax ReduceMin TopK Where",
    "uint32 uint64": "ArgMax ArgMin CumSum NonZero ReduceMax ReduceMin ReduceProd ReduceSum TopK",
    # MatMul loads, but fails on an empty inner axis.
    "uint64 uint32": "MatMul Where",
}
#: The pairs of an operator and a dtype that a valid model may have, but that do not load.
MISSING = frozenset(
    (operator, as_dtype(name))
    for names, operators in _LACKING.items()
    for name in names.split()
    for operator in operators.split()
)

# Each holds all values of the dtype that it carries. uint64 travels as the same bits.
_CARRIERS = {
    "bool": ("uint8", "int32"),
    "int8": ("int32",),
    "uint8": ("int32",),
    "int16": ("int32",),
    "uint16": ("int32",),
    "uint32": ("int64",),
    "uint64": ("int64",),
    "float16": ("float32",),
    "bfloat16": ("float32",),
}
#: Operators that rank their elements, for which uint64 must keep its order as int64.
RANKING = frozenset({"ArgMax", "ArgMin", "ReduceMax", "ReduceMin", "TopK"})


def check_loadable(dtype: DType) -> None:
    if dtype in COMPLEX:
        raise NotImplementedError(
            f"ONNX Runtime has no kernels for {dtype}: pass its `real` and `imag` parts"
        )


def carrier(operator: str, signature: Signature, parameter: str, dtype: DType) -> DType:
    """The dtype in which an operator computes on `dtype`: itself, or one that is exact for it."""
    allowed = signature.allowed[parameter]
    for candidate in (dtype, *map(as_dtype, _CARRIERS.get(dtype.name, ()))):
        if (candidate, False) in allowed and (operator, candidate) not in MISSING:
            return candidate
    if (dtype, False) not in allowed:
        raise NotImplementedError(f"{signature.title} does not take {dtype}")
    raise NotImplementedError(
        f"ONNX Runtime has no {operator} for {dtype}, and no cast to another dtype is exact"
    )
