"""Dependencies point one way, and the builds for wide instruction sets stay apart."""

import ast
import graphlib
import inspect
import os
import re
import subprocess
from functools import cache

import pytest
from cpp_projects import CHECKOUT, PATH, run

import stridewise as sw

#: Folders of cpp/src, from the lowest layer up. Those of one layer may use each other.
CPP_LAYERS = [
    *(["system"], ["core"], ["kernels"], ["loop"], ["index"], ["ops", "linalg"], ["fuse", "io"]),
    *(["expression", "routines"], ["machine"]),
]
#: The parts of the Python package, likewise. Within a part, folders and files form no cycle.
PYTHON_LAYERS = [
    *(
        ["_version", "exceptions", "_engine", "_doors"],
        ["_core"],
        ["_pickling", "_interop"],
        ["_meta"],
    ),
    *(
        ["_graph"],
        ["_routines"],
        ["_io"],
        ["linalg", "fft", "random", "lib", "onnx"],
        ["_source"],
        ["_staging"],
    ),
    *(["_jit", "_tracing", "_members", "_vocabulary"], ["_connect"], ["_namespace"]),
    *(["_loading", "_former_modules"], ["__init__"], ["__main__"]),
]
#: What a public header may include. Each is light, which keeps a user's compile time down.
STANDARD_HEADERS = {
    *("cstddef", "cstdint", "cstring", "exception", "initializer_list", "iosfwd", "new"),
    *("optional", "span", "stdexcept", "string", "string_view", "type_traits", "utility", "vector"),
}
OPT_IN = {"eigen.hpp": {"Eigen/Core"}, "pybind11.hpp": {"pybind11/pybind11.h"}}
PUBLIC = CHECKOUT / "cpp/include/stridewise"
SOURCES = sorted((CHECKOUT / "cpp/src").rglob("*.?pp"))
PACKAGE = CHECKOUT / "python/stridewise"
MODULES = {path.relative_to(PACKAGE).with_suffix("").parts: path for path in PACKAGE.rglob("*.py")}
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


def module_at(parts):
    """The file, as parts of a path, that defines a dotted name such as `_core.array.ndarray`."""
    for end in range(len(parts), -1, -1):
        for found in ((*parts[:end], "__init__"), tuple(parts[:end])):
            if found in MODULES or found in (("_engine",), ("_doors",)):
                return found
    raise AssertionError(parts)


@cache
def imports_of(module):
    """The package's modules that one imports anywhere: also in functions, and for annotations."""
    names = []
    for node in ast.walk(ast.parse(MODULES[module].read_text())):
        if isinstance(node, ast.Import):
            names += [alias.name.split(".") for alias in node.names]
        elif isinstance(node, ast.ImportFrom):
            start = ["stridewise", *module][: -node.level] if node.level else []
            source = node.module.split(".") if node.module else []
            names += [[*start, *source, alias.name] for alias in node.names]
    return {module_at(name[1:]) for name in names if name[0] == "stridewise"} - {module}


def test_no_python_layer_imports_a_higher_one():
    assert ("onnx", "_export") in imports_of(("_tracing",))  # It does so inside a method.
    ranks = {name: rank for rank, layer in enumerate(PYTHON_LAYERS) for name in layer}
    upward = [(a, b) for a in MODULES for b in imports_of(a) if ranks[b[0]] > ranks[a[0]]]
    assert upward == []


def test_neither_python_files_nor_their_folders_import_each_other_in_a_cycle():
    order = graphlib.TopologicalSorter()
    for a in MODULES:
        for b in imports_of(a):
            depth = next(i + 1 for i, part in enumerate(a) if part != b[i])
            order.add(a[:depth], b[:depth])
    order.prepare()


def test_public_functions_and_classes_name_a_public_module():
    for module in (sw, sw.linalg, sw.fft, sw.random, sw.lib.stride_tricks):
        values = [getattr(module, name) for name in dir(module) if not name.startswith("_")]
        named = [each for each in values if callable(each) and not inspect.ismethod(each)]
        assert len(named) >= 2
        homes = {repr(each): getattr(each, "__module__", "numpy") for each in named}
        assert not [each for each in homes.items() if re.match(r"stridewise.*\._", each[1])]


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
