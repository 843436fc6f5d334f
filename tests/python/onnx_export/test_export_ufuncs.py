"""Every ufunc and cast, on every dtype, at the edges of its range."""

import itertools

import numpy as np
import pytest
from oracle import FLOATS, INTEGERS, outcome

import stridewise as sw
from stridewise.onnx._lowering import FORMULAS

from .exported import Exported, like

DTYPES = ["bool", *INTEGERS, *FLOATS]
#: Functions that two libraries may round differently.
ROUNDED = str.split("""
    exp exp2 expm1 log log2 log10 log1p logaddexp logaddexp2 cbrt hypot power float_power
    sin cos tan arcsin arccos arctan arctan2 sinh cosh tanh arcsinh arccosh arctanh
""")
#: The runtime has these for float32 only.
NARROW = str.split("tan arcsin arccos arctan arctan2 sinh cosh arcsinh arccosh arctanh")


def edge_values(dtype):
    if dtype == "bool":
        return np.array([False, True])
    if dtype in INTEGERS:
        low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
        given = [0, 1, 2, 3, 7, 31, 64, 100, -1, -2, -7, low, low + 1, high, high // 2 + 2]
        given += [2**31 + 5, -(2**31) - 5, 2**32 + 1, 2**53 + 1]
        return np.array([n for n in given if low <= n <= high], dtype)
    limits = np.finfo(dtype)
    sizes = [0, limits.tiny, 1e-4, 0.1, 0.5, 1, 1.5, 2, 2.5, 7, 8, 1000, limits.max, np.inf]
    return np.array([*sizes, *(-np.array(sizes, dtype)), np.nan], dtype)


def all_combinations(*dtypes):
    return [grid.ravel() for grid in np.meshgrid(*map(edge_values, dtypes))]


def operands_for(name, dtype, count):
    operands = all_combinations(*[dtype] * count)
    if name == "power" and dtype in INTEGERS:
        return [each[operands[1] >= 0] for each in operands]
    if name == "reciprocal" and dtype not in FLOATS:
        return [operands[0][operands[0] != 0]]
    if name in ("maximum", "minimum", "fmax", "fmin", "clip"):
        # Which of two zeros is the larger is left open, in NumPy too.
        return [each + each.dtype.type(0) for each in operands]
    if name in ("sin", "cos", "tan"):
        return [operands[0][~(abs(operands[0].astype("float64")) > 1000)]]
    return operands


@pytest.mark.parametrize(
    ("name", "opset"),
    [(name, 18) for name in FORMULAS] + [(name, 13) for name in FORMULAS if name not in NARROW],
)
def test_ufunc(name, opset):
    function = getattr(sw, name)
    count = getattr(function, "nin", 3)
    groups = []
    for dtype in DTYPES:
        operands = operands_for(name, dtype, count)
        result = outcome(function, *operands)
        if isinstance(result, TypeError):
            continue
        lacks_bits = opset == 13 and name in ("bitwise_and", "bitwise_or", "bitwise_xor")
        if (name in NARROW and result.dtype == "float64") or (lacks_bits and dtype != "bool"):
            with pytest.raises(sw.onnx.ExportError, match=f"cannot export {name}"):
                sw.trace(function, *like(*operands)).to_onnx(opset)
        else:
            groups.append(operands)

    def on_each_dtype(*arrays):
        return [function(*arrays[i : i + count]) for i in range(0, len(arrays), count)]

    arrays = [*itertools.chain(*groups)]
    exported = Exported(on_each_dtype, *like(*arrays), opset=opset)
    exported.check(*arrays, ulps=8 * (name in ROUNDED), note=name)
    exported.check(*(each[:0] for each in arrays))


@pytest.mark.parametrize("source", DTYPES)
def test_casts(source):
    values = edge_values(source)
    if source in FLOATS:
        # A float that an integer cannot hold has no defined cast.
        values = values[(values > -1) & (values < 128)]
    function = lambda x: [x.astype(dtype) for dtype in DTYPES]  # noqa: E731
    Exported(function, *like(values)).check(values)


def test_casts_between_floats_round_once():
    x = np.array([1 + 2**-11 + 2**-30, 65519.999, 2**-25 + 2**-60, 1 + 2**-8 + 2**-40, np.nan])

    def function(x):
        narrow = [x.astype(dtype) for dtype in (sw.float16, sw.bfloat16, sw.float32)]
        return [x.astype(bool), *(each.astype("float64") for each in narrow)]

    Exported(function, *like(x)).check(x)


@pytest.mark.parametrize("dtype", ["float16", "bfloat16"])
def test_each_operation_on_16_bits_rounds(rng, dtype):
    arrays = rng.normal(size=(2, 200)).astype("float32")

    def function(a, b):
        a, b = a.astype(getattr(sw, dtype)), b.astype(getattr(sw, dtype))
        return sw.where(a < b, (a + b) * a - b, sw.sqrt(abs(a / b)) % b)[::-1].astype("float32")

    Exported(function, *like(*arrays)).check(*arrays)


def test_mixed_operands():
    def function(a, b, small):
        relations = sw.less, sw.less_equal, sw.greater, sw.greater_equal, sw.equal, sw.not_equal
        compared = [relation(*pair) for relation in relations for pair in ((a, b), (b, a))]
        lengths = small < a.shape[0], b > a.shape[0] - 1000, a / a.shape[0], a.shape[0] * 0.5 + a
        return compared, lengths, small < 1000, b == -1, small * 2.5, small**5, a // 7, a % -7

    arrays = *all_combinations("int64", "uint64"), edge_values("int8")
    Exported(function, *like(*arrays)).check(*arrays)


def test_logarithms_of_powers_are_whole():
    def function(x):
        return (
            sw.floor(sw.log2(2**x)),
            sw.floor(sw.log10(sw.rint(10 ** (x % 10)))),
            sw.cbrt(x * x * x),
        )

    for dtype in "float32", "float64":
        x = np.arange(60, dtype=dtype)
        got = Exported(function, *like(x))(x)
        np.testing.assert_array_equal(got, [x, x % 10, x])
