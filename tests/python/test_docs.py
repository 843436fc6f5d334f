"""The README and the docs are true: their examples run, and what they point to exists.

A page's Python blocks run in order, in one namespace that starts with `sw`. A block with `>>>` is a
doctest. One that tests `__name__` runs as a script, whose output must end with the `text` block
after it. C++ blocks are compiled by the tests in `COMPILED_BY`.
"""

import doctest
import os
import re
import runpy
import subprocess
from unittest import mock

import numpy as np
import pytest
from child import run_python
from pages import BLOCK, CHECKOUT, PAGES, Block, blocks_of, run_program

import stridewise as sw

PYTHON = ("python", "pycon")
COMPILED_BY = {"cpp.md": "cpp/test_cpp_parity.py", "architecture.md": "cpp/test_cpp_library.py"}
#: The packages of extras. A page that imports one is skipped without it.
OPTIONAL = {"dask", "distributed", "onnx", "onnxruntime", "scipy", "sklearn", "threadpoolctl"}
LOOKS_LIKE_CODE = re.compile(r"^(>>> |import |from \w+ import |#include)|\bsw\.\w+\(|[;{]$", re.M)
PATH_IN_CHECKOUT = re.compile(
    r"(?<![\w/.-])(?:\.ci|bindings|cmake|cpp|docs|examples|python|tests|tools)/[\w/.-]*\w"
)
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)


def run_session(block, names, page):
    session = doctest.DocTestParser().get_doctest(block.text, names, page.name, page, block.line)
    failed, attempted = doctest.DocTestRunner().run(session, clear_globs=False)
    assert attempted and not failed
    names.update(session.globs)


def run_script(block, printed, folder):
    assert printed.language == "text", "a script needs a block with what it prints"
    (folder / "script.py").write_text(block.text)
    with mock.patch.dict(os.environ):
        os.environ.pop("OMP_NUM_THREADS", None)  # It would overrule a script's own setting.
        process = run_python(folder / "script.py")
    assert process.returncode == 0, process.stderr
    assert process.stdout.endswith(printed.text)


def run_examples(page, folder):
    blocks, names = list(blocks_of(page)), {"sw": sw}
    for block, following in zip(blocks, [*blocks[1:], Block("", "", 0)], strict=True):
        if block.language not in PYTHON:
            continue
        for package in OPTIONAL.intersection(re.findall(r"(?:import|from) (\w+)", block.text)):
            pytest.importorskip(package)
        if ">>> " in block.text:
            run_session(block, names, page)
        elif "__name__" in block.text:
            run_script(block, following, folder)
        else:
            run_program("\n" * block.line + block.text, page.name, names)


def untested_blocks(page):
    """The lines at which code stands that nothing would run."""
    tested = (*PYTHON, "cpp") if page.name in COMPILED_BY else PYTHON
    return [
        block.line + 1
        for block in blocks_of(page)
        if block.language not in tested
        and (block.language not in ("", "sh", "text") or LOOKS_LIKE_CODE.search(block.text))
    ]


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if any(block.language in PYTHON for block in blocks_of(page))],
    ids=lambda page: page.name,
)
def test_examples_hold(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    run_examples(page, tmp_path)


@each_page
def test_no_example_goes_untested(page):
    assert untested_blocks(page) == []


@pytest.mark.parametrize(
    "text",
    [
        "```python\n>>> 1\n2\n```",
        "```python\nassert not sw\n```",
        "```python\nprint(__name__)\n```\n```text\nother\n```",
        "```py\n1\n```",
        "```cpp\nint one();\n```",
        "```\n>>> 1\n```",
        "Write\n\n    sw.ones(2)",
    ],
)
def test_a_false_or_untested_example_is_caught(text, tmp_path):
    page = tmp_path / "new.md"
    page.write_text(f"{text}\n")
    with pytest.raises(AssertionError):
        assert untested_blocks(page) == []
        run_examples(page, tmp_path)


@each_page
def test_commands_parse_and_paths_exist(page):
    commands = "".join(block.text for block in blocks_of(page) if block.language == "sh")
    subprocess.run(["bash", "-n"], input=commands, text=True, check=True)
    paths = PATH_IN_CHECKOUT.findall(page.read_text())
    assert [path for path in paths if not any(CHECKOUT.glob(f"{path}*"))] == []


def anchors_of(page):
    headings = re.findall(r"^#+ (.*)", BLOCK.sub("", page.read_text()), re.MULTILINE)
    return {re.sub(r"[^\w -]", "", heading.lower()).replace(" ", "-") for heading in headings}


@each_page
def test_links_lead_to_files_and_headings(page):
    prose = re.sub(r"`[^`\n]*`", "", BLOCK.sub("", page.read_text()))
    for name, anchor in re.findall(r"\]\(([\w./-]*)(?:#([\w-]+))?\)", prose):
        target = page.parent / name if name else page
        assert target.exists()
        assert not anchor or anchor in anchors_of(target)


def test_the_readme_links_to_every_page():
    readme, *others = PAGES
    assert [page.name for page in others if f"docs/{page.name})" not in readme.read_text()] == []


@pytest.mark.skipif(not np.__version__.startswith("2.4."), reason="the lists are of NumPy 2.4")
def test_the_lists_of_borrowed_names_are_current():
    tool = runpy.run_path(str(CHECKOUT / "tools/write_borrowed_names.py"))
    for path, text in tool["files"]().items():
        assert path.read_text() == text, "run python tools/write_borrowed_names.py"


def test_the_api_reference_is_complete_and_current():
    pytest.importorskip("onnx")
    tool = runpy.run_path(str(CHECKOUT / "tools/write_api_reference.py"))
    page = tool["PAGE"].read_text()
    assert tool["rewritten"](page) == page, "run python tools/write_api_reference.py"
    with pytest.raises(ValueError, match="'zeros': 0"):
        tool["rewritten"](page.replace("- **zeros**", ""))


def test_the_image_example_runs():
    process = run_python(CHECKOUT / "examples/image.py")
    assert process.returncode == 0, process.stderr
    assert "the same picture" in process.stdout


def test_the_plain_example_gives_the_same_both_ways():
    script = CHECKOUT / "examples/ripples.py"
    plain, launched = run_python(script), run_python("-m", "stridewise", script)
    assert launched.stdout.split(". ")[0] == plain.stdout.split(". ")[0] != ""
