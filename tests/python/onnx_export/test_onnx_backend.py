"""The backend passes ONNX's own node tests, for every operator that it has."""

import functools
import importlib
import math
import pkgutil
import subprocess
import sys
import warnings

import numpy as np
import onnx
import onnx.backend.test.case.model as model_cases
import onnx.backend.test.case.node as node_cases
import pytest

import stridewise as sw
from stridewise.onnx import backend

#: What the engine has no arrays of. A case may be left out only for one of these.
FOREIGN_TYPES = ("string", "float8", "float6", "float4", "int4", "int2", "optional")


def operators_in(graph):
    for node in graph.node:
        yield node.op_type
        for attribute in node.attribute:
            yield from operators_in(attribute.g)


@functools.cache
def cases_by_operator():
    """Importing a module makes its cases. Those of other operators would take most of a minute."""
    ours = {name.lower() for name in backend.OPERATORS} | {"rangeop"}
    with warnings.catch_warnings():
        warnings.simplefilter("ignore")
        for module in pkgutil.iter_modules(node_cases.__path__):
            if module.name.replace("_", "").lower() in ours:
                importlib.import_module(f"{node_cases.__name__}.{module.name}")
        # Most operators on sequences have no node test, but are in those of small models.
        importlib.import_module(f"{model_cases.__name__}.sequence")
    found = {}
    for case in node_cases._NodeTestCases + model_cases._SimpleModelTestCases:
        for operator in set(operators_in(case.model.graph)):
            found.setdefault(operator, []).append(case)
    return found


def as_array(given):
    return onnx.numpy_helper.to_array(given) if isinstance(given, onnx.TensorProto) else given


def assert_matches(got, want, case):
    if isinstance(want, list):
        for pair in zip(got, want, strict=True):
            assert_matches(*pair, case)
        return
    want = np.asarray(as_array(want))
    assert (got.dtype, got.shape) == (want.dtype, want.shape), case.name
    if sw.isdtype(want.dtype, "real floating"):
        pair = got.astype("float64"), want.astype("float64")
        np.testing.assert_allclose(*pair, case.rtol, case.atol, err_msg=case.name)
    else:
        np.testing.assert_array_equal(got, want, case.name)


@pytest.mark.parametrize("operator", backend.OPERATORS)
def test_passes_the_node_tests(operator):
    passed = 0
    for case in cases_by_operator().get(operator, []):
        if not set(operators_in(case.model.graph)) <= set(backend.OPERATORS):
            continue
        if not backend.is_compatible(case.model):
            with pytest.raises(NotImplementedError, match="|".join(FOREIGN_TYPES)):
                backend.prepare(case.model)
            continue
        model = backend.prepare(case.model)
        for inputs, outputs in case.data_sets:
            assert_matches(model.run(list(map(as_array, inputs))), list(outputs), case)
        passed += 1
    assert passed


def parse(text, opset=18):
    return onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": {opset}]> {text}')


def test_takes_inputs_by_name_and_checks_them():
    model = backend.prepare(parse("f (float[n,2] a, float b) => (float[n,2] c) { c = Sub(a, b) }"))
    a, b = np.ones((1, 2), "float32"), np.float32(3)
    assert model.run({"b": b, "a": a}).c.tolist() == [[-2, -2]]
    with pytest.raises(TypeError, match="'a' must be of float32, not float64"):
        model.run([np.ones((1, 2)), b])
    with pytest.raises(ValueError, match=r"shape \('n', 2\), not \(1, 1\)"):
        model.run([a[:, :1], b])
    with pytest.raises(TypeError, match="expected 2 inputs"):
        model.run([a])
    with pytest.raises(TypeError, match=r"expected the inputs \['a', 'b'\]"):
        model.run({"a": a})


def test_outputs_share_no_memory_with_the_model():
    model = backend.prepare(parse("f () => (int64[1] y) <int64[1] c = {5}> { y = Identity(c) }"))
    model.run([])[0][0] = 0
    assert model.run([])[0].tolist() == [5]


def test_names_what_it_lacks():
    model = parse("""f (float[2] x, bool c) => (float[2] y) {
        t = Mish(x)
        y = If(c) <then_branch = a () => (float[2] u) { u = Celu(t) },
                   else_branch = b () => (float[2] v) { v = Mish(t) }> }""")
    assert not backend.is_compatible(model)
    with pytest.raises(NotImplementedError, match=r"operators Celu, Mish$"):
        backend.prepare(model)
    with pytest.raises(NotImplementedError, match="CUDA"):
        backend.prepare(model, "CUDA")


def test_runs_a_node_at_an_opset():
    node = onnx.helper.make_node("Add", ["a", "b"], ["c"])
    inputs = [np.int8([127]), np.int8([1])]
    assert backend.run_node(node, inputs)[0].tolist() == [-128]
    with pytest.raises(TypeError, match="Add at opset 13 does not take int8"):
        backend.run_node(node, inputs, opset_version=13)


def test_onnx_is_imported_late_and_its_absence_names_the_extra():
    script = """if True:
        import sys
        import stridewise as sw
        from stridewise import *
        assert "onnx" not in sys.modules
        sys.modules["onnx"] = None
        for use in lambda: sw.onnx, sw.trace(abs, sw.ones(1)).to_onnx:
            try:
                use()
            except ImportError as error:
                print(error)
    """
    printed = subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout
    assert printed.count(b'pip install "stridewise[onnx]"') == 2


def test_corners_that_the_node_tests_leave_out():
    def run(operator, *inputs, opset=18, **attributes):
        names = [f"x{i}" for i in range(len(inputs))]
        node = onnx.helper.make_node(operator, names, ["y"], **attributes)
        return backend.run_node(node, inputs, opset_version=opset)[0]

    whole = np.float32([1, 2]), np.zeros((1, 0), "int64"), np.float32([[5, 3]])
    assert run("ScatterND", *whole).tolist() == [5, 3]
    assert run("SplitToSequence", np.zeros((0, 2), "float32"), np.array(2)) == []
    assert run("Softmax", np.zeros((1, 2, 2), "float32"), opset=11).tolist() == [[[0.25] * 2] * 2]
    x = np.concatenate([np.linspace(-7, 7, 1001), [1e-300, np.inf, np.nan]])
    np.testing.assert_allclose(run("Erf", x), list(map(math.erf, x)), rtol=1e-15)
