"""The examples of the README and the docs hold, and their links lead somewhere."""

import doctest
import re
from pathlib import Path

import pytest
from child import run_python

CHECKOUT = Path(__file__).parents[2]
PAGES = [CHECKOUT / "README.md", *sorted((CHECKOUT / "docs").glob("*.md"))]


@pytest.mark.parametrize("page", ["README.md", "docs/indexing.md"])
def test_examples_hold(page):
    failed, attempted = doctest.testfile(str(CHECKOUT / page), module_relative=False)
    assert (failed, attempted > 0) == (0, True)


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    prose = re.sub(r"(?s)```.*?```|`[^`\n]*`", "", page.read_text())
    targets = re.findall(r"\]\(([\w./-]+\.\w+)[#)]", prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []


def test_the_image_example_runs():
    process = run_python(CHECKOUT / "examples/image.py")
    assert process.returncode == 0, process.stderr
    assert "the same picture" in process.stdout
