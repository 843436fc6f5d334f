"""docs/onnx.md is true: its tables are current, and its detector detects."""

import numpy as np
import pytest
from pages import code_of, run_program

import stridewise as sw

from .exported import Exported
from .operation_table import PAGE, TABLES, tables


@pytest.fixture(scope="module")
def page():
    """The names that the page's programs define."""
    names = {}
    for program in code_of("onnx.md", "python"):
        run_program(program, "onnx.md", names)
    return names


def test_tables_are_current():
    assert TABLES.search(PAGE.read_text())[0] == tables(), (
        "run python -m onnx_export.operation_table"
    )


def detect_plainly(anchors, deltas, scores):
    """The same detector, a box at a time."""

    def overlap(a, b):
        shared = np.prod(np.maximum(np.minimum(a[2:], b[2:]) - np.maximum(a[:2], b[:2]), 0))
        return shared / (np.prod(a[2:] - a[:2]) + np.prod(b[2:] - b[:2]) - shared)

    boxes, kept = [], []
    for i in sorted(range(len(scores)), key=lambda i: -scores[i]):
        center = anchors[i, :2] + deltas[i, :2] * anchors[i, 2:]
        half = anchors[i, 2:] * np.exp(deltas[i, 2:]) / 2
        box = np.concatenate([center - half, center + half])
        if scores[i] > 0.3 and all(overlap(box, other) <= 0.5 for other in boxes):
            boxes.append(box)
            kept.append(scores[i])
    return np.reshape(boxes, (-1, 4)), kept


@pytest.mark.parametrize("opset", [13, 18, 21])
def test_the_detector(page, rng, opset):
    boxes = sw.meta(("n", 4), "float32")
    exported = Exported(page["detect"], boxes, boxes, sw.meta(("n",), "float32"), opset=opset)
    for count, best in (0, 1), (1, 1), (9, 0.2), (60, 1):
        arrays = (
            rng.uniform(20, 40, (count, 4)),
            rng.normal(0, 0.2, (count, 4)),
            rng.random(count) * best,
        )
        arrays = [each.astype("float32") for each in arrays]
        want_boxes, want_scores = detect_plainly(*arrays)
        for got_boxes, got_scores in exported(*arrays), page["detect"](*arrays):
            np.testing.assert_allclose(got_boxes, want_boxes, atol=1e-4)
            assert got_scores.tolist() == want_scores
    assert 1 < len(want_scores) < np.count_nonzero(arrays[2] > 0.3)
