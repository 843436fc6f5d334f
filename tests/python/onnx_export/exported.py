"""Exports a function, and compares what the model gives with the eager result."""

import os
import warnings

import numpy as np
import onnx
import onnxruntime
from oracle import BFLOAT16

import stridewise as sw

onnxruntime.set_default_logger_severity(4)

OPSETS = range(13, 22)
#: Set this variable to try every dtype and many more keys, which takes minutes.
THOROUGH = "STRIDEWISE_THOROUGH" in os.environ


def like(*arrays):
    """Meta arrays of which every length is unknown."""
    return [sw.meta((None,) * np.ndim(a), np.asarray(a).dtype) for a in arrays]


def leaves(result):
    if isinstance(result, dict):
        return leaves(list(result.values()))
    if isinstance(result, tuple | list):
        return [leaf for each in result for leaf in leaves(each)]
    return [np.asarray(result)]


def nodes_of(graph):
    for node in graph.node:
        yield node
        for attribute in node.attribute:
            yield from nodes_of(attribute.g)


class Exported:
    """A model that has passed the full checker, and is loaded in ONNX Runtime."""

    def __init__(self, function, *arguments, opset=18, threads=1, exact=True):
        self.function = function
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            self.model = sw.trace(function, *arguments).to_onnx(opset, exact=exact)
        onnx.checker.check_model(self.model, full_check=True)
        options = onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        self.session = onnxruntime.InferenceSession(self.model.SerializeToString(), options)
        self.prepared = sw.onnx.backend.prepare(self.model)
        self.operators = [node.op_type for node in nodes_of(self.model.graph)]

    def __call__(self, *arrays):
        names = [each.name for each in self.model.graph.input]
        return self.session.run(None, dict(zip(names, list(map(np.asarray, arrays)), strict=True)))

    def eager(self, *arrays):
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", RuntimeWarning)
            return leaves(self.function(*(sw.array(a) for a in arrays)))

    def check(self, *arrays, ulps=0, note=""):
        """The runtime and our own backend give the eager result: without `ulps`, bit for bit."""
        want = self.eager(*arrays)
        runs = {
            "the runtime": self(*arrays),
            "the backend": self.prepared.run(list(map(np.asarray, arrays))),
        }
        for runner, got in runs.items():
            for pair in zip(got, want, strict=True):
                assert_equal(*pair, ulps, f"{runner}: {note}")
        return self


def assert_equal(got, want, ulps, note):
    assert (got.dtype, got.shape) == (want.dtype, want.shape), note
    if ulps and want.dtype.kind == "f":
        limits = np.finfo(want.dtype)
        pair = got.astype("float64"), want.astype("float64")
        np.testing.assert_allclose(
            *pair, ulps * float(limits.eps), float(limits.tiny), err_msg=note
        )
        return
    np.testing.assert_array_equal(got, want, note)
    if want.dtype.kind == "f":
        np.testing.assert_array_equal(np.signbit(got)[want == 0], np.signbit(want)[want == 0], note)


def check(function, *arrays, opset=18, ulps=0, note=""):
    """Exports with unknown lengths, and checks the model on these arrays."""
    return Exported(function, *like(*arrays), opset=opset).check(*arrays, ulps=ulps, note=note)


def in_bfloat16(function):
    """The runtime's Python interface takes no bfloat16, so the model casts at both ends."""
    return lambda *arrays: function(*(a.astype(BFLOAT16) for a in arrays)).astype("float32")
