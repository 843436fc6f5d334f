"""What editors and type checkers see."""

import ast
import inspect
import os
import pydoc
import re
import runpy
import subprocess
import sys
from functools import reduce
from pathlib import Path

import pytest
from cpp_projects import CHECKOUT

import stridewise as sw
from stridewise._interop.borrowing import is_borrowed

PACKAGE = Path(sw.__file__).parent
PROGRAM = Path(__file__).parent / "fixtures" / "typed_program.py"
CHECKERS = {
    "mypy": ["--strict", "--follow-imports=silent", "--config-file=", f"--cache-dir={os.devnull}"],
    "pyright": ["--pythonpath", sys.executable],
}


@pytest.mark.parametrize("checker", CHECKERS)
def test_checkers_find_exactly_the_mistakes(checker, tmp_path):
    pytest.importorskip(checker)
    runpy.run_path(str(PROGRAM))
    lines = PROGRAM.read_text().splitlines()
    (tmp_path / "program.py").write_text(PROGRAM.read_text())
    report = subprocess.run(
        [sys.executable, "-m", checker, *CHECKERS[checker], "program.py"],
        cwd=tmp_path,
        env={**os.environ, "PYRIGHT_PYTHON_IGNORE_WARNINGS": "1"},  # Or it looks for updates.
        capture_output=True,
        text=True,
    ).stdout
    found = {int(line) for line in re.findall(r"program\.py:(\d+):.*? error", report)}
    assert found == {i + 1 for i, line in enumerate(lines) if line.endswith("# wrong")}, report


def declared(body):
    """The public names of a stub's module or class, each with its statement."""
    names = {}
    for node in body:
        if isinstance(node, ast.FunctionDef | ast.ClassDef):
            names[node.name] = node
        elif isinstance(node, ast.AnnAssign | ast.Assign):
            names[(node.target if isinstance(node, ast.AnnAssign) else node.targets[0]).id] = node
        elif isinstance(node, ast.ImportFrom):
            names |= {alias.name: node for alias in node.names if alias.asname == alias.name}
    return {name: node for name, node in names.items() if not re.match("_[^_]", name)}


def bound_signature(function):
    """pybind11 puts it first in the docstring."""
    # What is written with CPython's own API tells nothing of its arguments.
    return (function.__doc__ or "(*args)").partition("\n")[0]


@pytest.mark.parametrize("stub", sorted(PACKAGE.glob("_engine/*.pyi")), ids=lambda path: path.stem)
def test_the_engines_stubs_match_it(stub):
    module = reduce(getattr, {stub.stem} - {"__init__"}, sw._engine)
    names = declared(ast.parse(stub.read_text()).body)
    assert names.keys() == {name for name in vars(module) if not name.startswith("_")}
    for name, node in names.items():
        actual = getattr(module, name)
        if isinstance(node, ast.ClassDef):
            # Python has named the buffer protocol's methods since 3.12.
            members = declared(node.body).keys() - {"__buffer__"}
            assert members <= set(dir(actual)), name
            assert {each for each in vars(actual) if not each.startswith("_")} <= members, name
        elif hasattr(actual, "parameters"):
            assert [each.arg for each in node.args.posonlyargs] == [p[0] for p in actual.parameters]
        elif inspect.isbuiltin(actual) and "*" not in bound_signature(actual):
            count = len(re.findall(r"\barg\d+:", bound_signature(actual)))
            assert len(node.args.posonlyargs + node.args.args) == count, name


def test_the_stubs_that_follow_from_declarations_are_current():
    stubs = runpy.run_path(str(CHECKOUT / "tools/write_stubs.py"))["stubs"]()
    assert {"ufuncs", "__init__", "nn"} <= {path.stem for path in stubs}
    for path, text in stubs.items():
        same = ast.dump(ast.parse(text)) == ast.dump(ast.parse(path.read_text()))
        assert same, f"{path.name}: run python tools/write_stubs.py"


@pytest.mark.parametrize("owner", [sw, sw.linalg, sw.random, sw.ndarray, sw.ufunc])
def test_every_public_function_has_a_signature_and_a_docstring(owner):
    members = {name: getattr(owner, name) for name in dir(owner) if not name.startswith("_")}
    functions = {name: f for name, f in members.items() if callable(f) and not inspect.isclass(f)}
    functions = {name: f for name, f in functions.items() if not is_borrowed(f)}
    assert len(functions) >= 5
    for name, function in functions.items():
        assert inspect.signature(function) is not None
        assert inspect.getdoc(function), name


def test_help_on_a_ufunc_shows_its_own_signature_and_example():
    signature = inspect.signature(sw.hypot)
    assert str(signature).startswith("(x1, x2, /, out=None, *, where=True")
    text = pydoc.render_doc(sw.hypot, renderer=pydoc.plaintext)
    assert f"hypot{signature}" in text
    assert ">>> print(sw.hypot(" in text
    defaults = {name: each.default for name, each in list(signature.parameters.items())[2:]}
    assert sw.hypot(3, 4, **defaults) == 5
