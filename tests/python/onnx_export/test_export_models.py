"""Models are what an expert would write, name their lengths, and refuse with the user's line."""

import inspect

import numpy as np
import onnx
import pytest

import stridewise as sw

from .exported import Exported

ARGUMENTS = {
    "x": sw.meta(("n", "m", 4), "float32"),
    "i": sw.meta(("k",), "int64"),
    "rows": sw.meta(("n",), bool),
    "picks": sw.meta(("n", "m", "k"), "int64"),
}


def exported(statement):
    scope = {"sw": sw}
    body = (
        f"{statement}; return x"
        if " = " in statement or ".at(" in statement
        else f"return {statement}"
    )
    exec(f"def function({', '.join(ARGUMENTS)}): {body}", scope)
    return Exported(scope["function"], *ARGUMENTS.values())


@pytest.mark.parametrize(
    ("statement", "operators"),
    [
        ("x[1:, ::2, :-1]", "Slice"),
        ("x[::-1]", "Slice"),
        ("x[0, 1:, -1]", "Slice Squeeze"),
        ("x[None, 1:, ..., None]", "Slice Unsqueeze"),
        ("x[i]", "Gather"),
        ("x[:, i]", "Gather"),
        ("x[..., [3, 0]]", "Gather"),
        ("x.oindex[i, :, i]", "Gather Gather"),
        ("x[rows]", "Compress"),
        ("x[i, i]", "Unsqueeze Concat GatherND"),
        ("sw.take_along_axis(x, picks, 2)", "GatherElements"),
        ("x[x < 0] = 0", "Less Where"),
        ("x[rows] = 1", "Unsqueeze Where"),
        ("x[..., :2] *= 2; x = x", "Slice Mul Slice Concat"),
        ("x + sw.arange(4, dtype='float32')[::-1] * 2", "Add"),
        ("(sw.sin(x), sw.exp(x) * sw.exp(x))[1]", "Exp Mul"),
        ("x.T.T.astype('float64').astype('float32')", "Identity"),
        ("x.reshape(-1, 4)", "Reshape"),
        ("x @ x.mT", "Transpose MatMul"),
    ],
)
def test_common_cases_take_few_nodes(statement, operators):
    assert exported(statement).operators == operators.split()


@pytest.mark.parametrize(
    "statement",
    ["x[1:-1, 1:-1] = 0", "x[::2, ::3] = 1", "x[:, i] = 2", "x[i, 1:] = x[0, 1:]", "x[..., 0] = 1"],
)
def test_a_write_needs_no_index_the_size_of_the_array(statement):
    model = onnx.shape_inference.infer_shapes(exported(statement).model)
    integers = [
        v for v in model.graph.value_info if v.type.tensor_type.elem_type == onnx.TensorProto.INT64
    ]
    model.graph.output.extend(
        onnx.helper.make_tensor_value_info(v.name, onnx.TensorProto.INT64, None) for v in integers
    )
    arrays = (
        np.ones((20, 20, 4), "float32"),
        np.arange(9),
        np.ones(20, bool),
        np.ones((20, 20, 9), int),
    )
    x, *indices = sw.onnx.backend.PreparedModel(model).run(arrays)
    assert max(index.size for index in indices) <= x.size // 4


def test_large_uniform_constants_are_not_stored():
    model = sw.trace(lambda x: x + sw.ones((500, 500)), sw.meta((500,), "float64")).to_onnx()
    assert model.ByteSize() < 1000


def test_inputs_outputs_and_lengths_have_names():
    def function(image, output):
        return {
            "same": image,
            "again": image,
            "cut": image[1:],
            "fixed": sw.ones(2),
            "size": output.size,
        }

    exported = Exported(function, sw.meta(("height", 3), "uint8"), sw.meta((None,), bool))
    exported.check(np.ones((2, 3), "uint8"), [True])
    graph = exported.model.graph
    assert {
        port.name: [dim.dim_param or dim.dim_value for dim in port.type.tensor_type.shape.dim]
        for port in (*graph.input, *graph.output)
    } == {
        "image": ["height", 3],
        "output": ["output_length_0"],
        "output_0": ["height", 3],
        "output_1": ["height", 3],
        "output_2": ["output_2_length_0", 3],
        "output_3": [2],
        "output_4": [],
    }


def test_a_function_that_only_writes_gives_the_new_value():
    def clear(x):
        x[0] = 0

    assert Exported(clear, sw.ones(2))(np.ones(2))[0].tolist() == [0, 1]
    with pytest.raises(ValueError, match="returns no array"):
        sw.trace(lambda x: None, sw.ones(2)).to_onnx()


@pytest.mark.parametrize(
    ("function", "opset", "message"),
    [
        (lambda x: x.astype(int) & 1, 17, "bitwise_and: opset 17 has no BitwiseAnd"),
        (lambda x: sw.bitwise_or.reduce(x.astype(int)), 13, "bitwise_or.reduce: opset 13"),
        (lambda x: sw.cond(x[0] > 0, lambda: sw.sinh(x), lambda: x), 18, "sinh: .* for float64"),
        (lambda x: sw.log(x * 1j).real, 18, "log: .* of complex numbers"),
        (lambda x: sw.nextafter(x, 1), 18, "nextafter"),
        (lambda x: x.view("int64"), 18, "view: .* float64 as int64"),
        (lambda x: sw.linalg.inv(x[:, None] * x), 18, "inv"),
    ],
)
def test_errors_name_the_operation_and_the_line(function, opset, message):
    place = f'File "{__file__}", line {inspect.getsourcelines(function)[1]}: cannot export '
    with pytest.raises(sw.onnx.ExportError, match=message) as caught:
        sw.trace(function, sw.meta(("n",), "float64")).to_onnx(opset)
    assert str(caught.value).startswith(place)


@pytest.mark.parametrize("opset", [12, 99])
def test_other_opsets_are_refused(opset):
    with pytest.raises(ValueError, match=f"from 13 to 23, not {opset}"):
        sw.trace(abs, sw.ones(1)).to_onnx(opset)
