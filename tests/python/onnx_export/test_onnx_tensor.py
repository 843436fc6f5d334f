"""`sw.onnx.Tensor` has ONNX's results and type checks."""

import operator

import numpy as np
import onnx
import onnxruntime
import pytest
from oracle import BFLOAT16, pick, random_shape, random_values

import stridewise as sw
from stridewise.onnx import Tensor, _tensor

BINARY = {
    operator.add: "Add",
    operator.sub: "Sub",
    operator.mul: "Mul",
    operator.truediv: "Div",
    operator.pow: "Pow",
    operator.mod: "Mod",
    operator.matmul: "MatMul",
    operator.eq: "Equal",
    operator.lt: "Less",
    operator.le: "LessOrEqual",
    operator.gt: "Greater",
    operator.ge: "GreaterOrEqual",
}


@pytest.fixture
def operators_run(monkeypatch):
    names, run = [], _tensor.run_operator
    monkeypatch.setattr(_tensor, "run_operator", lambda *a: names.append(a[0]) or run(*a))
    return names


def on_the_runtime(name, a, b):
    code = onnx.helper.np_dtype_to_tensor_dtype(a.dtype)
    attributes = {"fmod": 1} if name == "Mod" and a.dtype.kind == "f" else {}
    graph = onnx.helper.make_graph(
        [onnx.helper.make_node(name, ["a", "b"], ["c"], **attributes)],
        name,
        [onnx.helper.make_tensor_value_info(each, code, None) for each in "ab"],
        [onnx.helper.make_empty_tensor_value_info("c")],
    )
    model = onnx.helper.make_model(
        graph, ir_version=8, opset_imports=[onnx.helper.make_opsetid("", 18)]
    )
    return onnxruntime.InferenceSession(model.SerializeToString()).run(None, {"a": a, "b": b})[0]


@pytest.mark.parametrize("dtype", ["int32", "int64", "float32", "float64"])
@pytest.mark.parametrize("function", BINARY, ids=BINARY.values())
def test_operators_agree_with_onnx_runtime(function, dtype):
    a, b = np.array([[-7, 7], [1, -1]], dtype), np.array([[2, -3], [1, -3]], dtype)
    want = on_the_runtime(BINARY[function], a, b)
    for left, right in (
        (Tensor(a), Tensor(b)),
        (Tensor(a), b),
        (a, Tensor(b)),
        (sw.array(a), Tensor(b)),
    ):
        got = function(left, right)
        assert isinstance(got, Tensor)
        assert got.dtype == want.dtype
        np.testing.assert_allclose(got.numpy(), want, rtol=1e-6)


def test_numbers_take_the_tensors_dtype():
    x = Tensor(np.float16([-7, 2]))
    for got, want in (x % 2, [-1, 0]), (5 - x, [12, 3]), (2**x, [2**-7, 4]), (x**2, [49, 4]):
        assert (got.dtype, got.value.tolist()) == (np.float16, want)
    assert (Tensor(np.array([-7], BFLOAT16)) % 2).value.tolist() == [-1]
    assert (-7 % Tensor([2])).value.tolist() == [1]
    assert (Tensor([9]) ** 0.5).value.tolist() == [3]


def test_logic_and_negation(operators_run):
    a, b = Tensor([True, True, False]), Tensor([True, False, False])
    results = a & b, False | b, ~a, a != b, -Tensor([1, -2, 0])
    assert [each.value.tolist() for each in results] == [[1, 0, 0]] * 2 + [
        [0, 0, 1],
        [0, 1, 0],
        [-1, 2, 0],
    ]
    assert operators_run == ["And", "Or", "Not", "Equal", "Not", "Neg"]


@pytest.mark.parametrize(
    ("compute", "message"),
    [
        (lambda: Tensor([1]) + Tensor([1.0]), "one type, not int64 and float64"),
        (lambda: Tensor([1]) * 2.5, "one type, not int64 and float64"),
        (lambda: Tensor([True]) + True, "Add at opset 18 does not take bool"),
        (lambda: Tensor([True]) < Tensor([True]), "Less at opset 18 does not take bool"),
        (lambda: Tensor([1]) & 1, "And at opset 18 does not take int64"),
        (lambda: -Tensor(np.uint8([1])), "Neg at opset 18 does not take uint8"),
        (lambda: Tensor(np.int8([1]), opset=13) + 1, "Add at opset 13 does not take int8"),
        (lambda: Tensor([1])[Tensor([True])], "Gather at opset 18 does not take bool"),
        (lambda: Tensor([1])[None], "ints, slices and index tensors"),
        (lambda: Tensor([1]) + "1", "unsupported operand"),
        (lambda: [0][Tensor(0.0)], "not one integer"),
    ],
)
def test_checks_types(compute, message):
    with pytest.raises(TypeError, match=message):
        compute()


def test_other_errors():
    with pytest.raises(ZeroDivisionError):
        Tensor([1]) / 0
    with pytest.raises(RuntimeError, match="opset 13 or later, not 12"):
        Tensor([1], opset=12)[0]
    with pytest.raises(IndexError, match="index 1 is out of bounds for axis 0 with size 1"):
        Tensor([1])[1]
    with pytest.raises(IndexError, match="too many indices"):
        Tensor([1])[0, 0]
    with pytest.raises(ValueError, match="absent"):
        _ = Tensor(None).value
    with pytest.raises(ValueError, match=r"shape \(2,\)"):
        bool(Tensor([1, 2]))


def test_properties_and_conversions():
    x = Tensor(np.ones((2, 3), "float32"), opset=15)
    assert (x.rank, x.is_scalar, x.shape, x.dtype, len(x)) == (2, False, (2, 3), np.float32, 2)
    assert x.onnx_dtype == onnx.TensorProto.FLOAT
    assert [row.opset for row in x] == [15, 15]
    assert np.asarray(x).tolist() == [[1] * 3] * 2
    assert (bool(Tensor(0)), int(Tensor(2.5)), float(Tensor([2])), "ab"[Tensor(1)]) == (
        0,
        2,
        2,
        "b",
    )
    assert repr(Tensor(None)) == "Tensor(None, opset=18)"


def test_each_item_of_a_key_acts_on_its_own_axis(rng, operators_run):
    def bound():
        return pick(rng, [None, int(rng.integers(-9, 9)), Tensor(rng.integers(-9, 9))])

    for _ in range(500):
        values = random_values(rng, random_shape(rng), "int32")
        key, want = [], values
        for length in values.shape[: rng.integers(values.ndim + 1)]:
            items = [slice(bound(), bound(), pick(rng, [None, 2, -1, Tensor(-3), -(2**70)]))]
            if length:
                items.append(int(rng.integers(-length, length)))
                items.append(Tensor(rng.integers(-length, length, random_shape(rng, 2))))
            key.append(pick(rng, items))
        for axis, item in reversed(list(enumerate(key))):
            want = want[(*[slice(None)] * axis, item.numpy() if type(item) is Tensor else item)]
        np.testing.assert_array_equal(Tensor(values)[tuple(key)].numpy(), want, strict=True)
    assert set(operators_run) == {"Slice", "Gather", "Squeeze", "Identity"}
