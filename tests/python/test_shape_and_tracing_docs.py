"""The examples in the manual's pages on shapes and tracing hold."""

import doctest
from pathlib import Path

import pytest

import stridewise as sw


@pytest.mark.parametrize("page", ["shapes.md", "tracing.md"])
def test_examples_hold(page):
    text = (Path(__file__).parents[2] / "docs" / page).read_text().replace("```", "")
    examples = doctest.DocTestParser().get_doctest(text, {"sw": sw}, page, None, 0)
    failed, attempted = doctest.DocTestRunner().run(examples)
    assert attempted > 0 and failed == 0
