"""Dependencies point one way, and the builds for wide instruction sets stay apart."""

import ast
import os
import re
import subprocess
from functools import cache

import pytest
from cpp_projects import CHECKOUT, PATH, run

#: Folders of cpp/src, from the lowest layer up. Those of one layer may use each other.
CPP_LAYERS = [
    *(["core"], ["kernels"], ["loop"], ["index"], ["ops", "linalg"], ["fuse", "io"], ["machine"]),
]
#: Subpackages that stand above the array, from the lowest up.
PYTHON_LAYERS = ["_source", "_meta", "_graph", "_jit", "onnx"]
#: What a public header may include. Each is light, which keeps a user's compile time down.
STANDARD_HEADERS = {
    *("cstddef", "cstdint", "cstring", "exception", "initializer_list", "iosfwd", "new"),
    *("optional", "span", "stdexcept", "string", "string_view", "type_traits", "utility", "vector"),
}
OPT_IN = {"eigen.hpp": {"Eigen/Core"}, "pybind11.hpp": {"pybind11/pybind11.h"}}
PUBLIC = CHECKOUT / "cpp/include/stridewise"
SOURCES = sorted((CHECKOUT / "cpp/src").rglob("*.?pp"))
RANK = {folder: rank for rank, layer in enumerate(CPP_LAYERS) for folder in layer}


@cache
def includes(path):
    return re.findall(r'^#include ["<](.+?)[">]', path.read_text(), re.MULTILINE)


def rank_of_source(path):
    return RANK[path.relative_to(CHECKOUT / "cpp/src").parts[0]]


def rank_of_header(header):
    """A public header is in the layer of the source files that begin with it."""
    folder = header.split("/")[0]
    if folder != "stridewise":
        return RANK.get(folder, 0)
    if header == "stridewise/tensor.hpp":
        return RANK["core"]
    # Lower layers define its `empty`, `copy` and `assign`, and call only those.
    if header == "stridewise/creation.hpp":
        return RANK["loop"]
    ranks = {rank_of_source(p) for p in SOURCES if includes(p)[:1] == [header]}
    # The machine has no public header, though its files are named like some.
    return min(ranks - {RANK["machine"]}, default=0)


def test_no_cpp_layer_includes_a_higher_one():
    ranks = {header: rank_of_header(header) for header in {h for p in SOURCES for h in includes(p)}}
    assert ranks["stridewise/elementwise.hpp"] == RANK["ops"]
    upward = [
        (path.name, header)
        for path in SOURCES
        for header in includes(path)
        if ranks[header] > rank_of_source(path) or re.match("Python|pybind11|native/", header)
    ]
    assert upward == []


def test_public_headers_include_only_each_other_and_light_standard_ones():
    for path in PUBLIC.glob("*.hpp"):
        foreign = {header for header in includes(path) if not header.startswith("stridewise/")}
        assert foreign <= STANDARD_HEADERS | OPT_IN.get(path.name, set()), path.name


def test_the_umbrella_header_reaches_all_but_the_opt_in_ones():
    reached = ["stridewise.hpp"]
    for name in reached:
        own = {h.split("/")[1] for h in includes(PUBLIC / name) if h.startswith("stridewise/")}
        reached += own - set(reached)
    assert {path.name for path in PUBLIC.iterdir()} - set(reached) == {*OPT_IN, "python_api.hpp"}


def imported_at_load(path, package):
    """The subpackages and modules of `stridewise` that the top level of a file imports."""
    for node in ast.parse(path.read_text()).body:
        if isinstance(node, ast.Import):
            names = [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = package[: len(package) + 1 - node.level] if node.level else []
            module = node.module.split(".") if node.module else []
            names = [[*start, *module, alias.name] for alias in node.names]
        else:
            continue
        yield from (name[1] for name in names if name[0] == "stridewise" and len(name) > 1)


def test_no_python_layer_imports_a_higher_one():
    ranks = {name: rank for rank, name in enumerate(PYTHON_LAYERS, 1)}
    root = CHECKOUT / "python"
    upward = []
    for path in root.glob("stridewise/**/*.py"):
        parts = path.relative_to(root).with_suffix("").parts
        # These three assemble the package from all its layers.
        if parts[1] not in ("__init__", "_connect", "_late_names"):
            imported = imported_at_load(path, list(parts[:-1]))
            upward += [(parts, n) for n in imported if ranks.get(n, 0) > ranks.get(parts[1], 0)]
    assert upward == []


@pytest.mark.parametrize(("namespace", "is_refused"), [("avx2", False), ("shared", True)])
def test_the_build_refuses_an_inline_function_that_wide_loops_share(
    tmp_path, namespace, is_refused
):
    (tmp_path / "loop.cpp").write_text(
        f"namespace {namespace} {{ inline int one() {{ return 1; }} }}\n"
        f"namespace avx2 {{ int loop() {{ return {namespace}::one(); }} }}\n"
    )
    run(os.environ.get("CXX", "c++"), "-c", "loop.cpp", cwd=tmp_path)
    options = "-Dnm=nm", "-Dtarget=avx2", "-Dobjects=loop.o", "-Dfatal=ON"
    command = "cmake", *options, "-P", CHECKOUT / "cmake/check_wide_symbols.cmake"
    check = subprocess.run(command, cwd=tmp_path, env={"PATH": PATH}, capture_output=True)
    assert (check.returncode != 0, b"6shared3one" in check.stderr) == (is_refused, is_refused)
