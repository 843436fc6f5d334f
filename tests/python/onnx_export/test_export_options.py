"""`exact=False` and `output_names`."""

import numpy as np
import onnx
import pytest

import stridewise as sw

from .exported import Exported


def softmax(x, axis):
    powers = sw.exp(x - x.max(axis, keepdims=True))
    return powers / powers.sum(axis, keepdims=True)


def normalized(x):
    return (x - x.mean(-1, keepdims=True)) / sw.sqrt(x.var(-1, keepdims=True) + 1e-5)


def normalized_by_hand(x):
    centred = x - x.mean(-1, keepdims=True)
    return centred / sw.sqrt((centred**2).mean(-1, keepdims=True) + 0.5)


def assert_rounds_alike(exported, x):
    for got in exported(x), exported.prepared.run([x]):
        for a, b in zip(got, exported.eager(x), strict=True):
            np.testing.assert_allclose(a, b, 1e-5, 1e-5, strict=True)


@pytest.mark.parametrize(
    ("function", "operators"),
    [
        (lambda x: softmax(x, -1), ["Softmax"]),
        (lambda x: softmax(x, 0), ["Softmax"]),
        (normalized, ["LayerNormalization"]),
        (normalized_by_hand, ["LayerNormalization"]),
        (lambda x: x.sum(0), ["ReduceSum"]),
        (lambda x: x.max(1), ["ReduceMax"]),
        (lambda x: x.argmax(1), ["ArgMax"]),
        (lambda x: sw.where(x > 0, x, -x), ["Greater", "Neg", "Where"]),
        (lambda x: sw.log10(abs(x)), ["Abs", "Log", "Div"]),
    ],
)
def test_without_exactness_it_takes_onnxs_own_operators(rng, function, operators):
    example = sw.meta(("n", 6), "float32")
    exported = Exported(function, example, exact=False)
    assert exported.operators == operators
    assert len(Exported(function, example).operators) > len(operators)
    assert_rounds_alike(exported, rng.standard_normal((4, 6), "float32"))


@pytest.mark.parametrize(
    "function",
    [
        lambda x: sw.exp(x - x.max(0)) / sw.exp(x - x.max(0)).sum(1, keepdims=True),
        lambda x: sw.exp(x - x.max(1)) / sw.exp(x - x.max(1)).sum(1),
        lambda x: (x - x.mean(0, keepdims=True)) / sw.sqrt(x.var(1, keepdims=True) + 1e-5),
        lambda x: (x - x.mean(1, keepdims=True)) / sw.sqrt(x.var(1, ddof=1, keepdims=True) + 1e-5),
    ],
)
def test_what_only_looks_like_a_layer_is_none(rng, function):
    exported = Exported(function, sw.meta((6, 6), "float32"), exact=False)
    assert not {"Softmax", "LayerNormalization"} & set(exported.operators)
    assert_rounds_alike(exported, rng.standard_normal((6, 6), "float32"))


@pytest.mark.parametrize("length", [1024, 1031])
def test_long_rows_are_searched_by_blocks(rng, length):
    example = sw.meta(("b", "n", length), "float32")
    exported = Exported(lambda x: (x.argmax(-1), x.argmin(2)), example, exact=False)
    assert "ReduceMax" in exported.operators
    for rows in 0, 3:
        x = rng.integers(-99, 99, (2, rows, length)).astype("float32")
        x[0, :, -1] = 100
        exported.check(x)


def test_outputs_can_be_named():
    graph = sw.trace(lambda x: (x.max(1), x.argmax(1)), sw.meta(("n", 4), "float32"))
    model = graph.to_onnx(output_names=["scores", "labels"])
    onnx.checker.check_model(model, full_check=True)
    results = sw.onnx.backend.prepare(model).run([np.float32([[1, 5, 2, 0]])])
    assert (results["scores"].tolist(), results["labels"].tolist()) == ([5], [1])
    for names, error, message in [
        (["a"], ValueError, "has 2 outputs, but output_names has 1"),
        (["a", "a"], ValueError, "'a' of output_names already names"),
        (["a", "x"], ValueError, "'x' of output_names already names"),
        (["a", ""], TypeError, "strings that are not empty"),
    ]:
        with pytest.raises(error, match=message):
            graph.to_onnx(output_names=names)
