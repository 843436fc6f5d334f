"""The C++ tests and examples run on the engine that the Python package ships."""

import json
import os
import platform
import re
import shlex
import shutil

import numpy as np
import pytest
from child import output_of
from cpp_projects import CHECKOUT, build, copied, flags_beyond_the_standard, packaged_engine, run
from pages import code_of

import stridewise as sw


@pytest.fixture(scope="module")
def cpp_tests(tmp_path_factory):
    source = copied(tmp_path_factory.mktemp("cpp"), "tests/cpp", "third_party")
    return build(source, packaged_engine()) / "stridewise_tests"


@pytest.mark.parametrize("cap", ["baseline", "avx2", "avx512"])
def test_the_cpp_tests_pass(cpp_tests, monkeypatch, cap):
    monkeypatch.setenv("STRIDEWISE_SIMD", cap)
    assert re.match(r"\d\d+ run, 0 failed", run(cpp_tests, "-large_hard_matrices"))


def test_large_hard_matrices_decompose_in_cpp(cpp_tests):
    assert run(cpp_tests, "large_hard_matrices").startswith("1 run, 0 failed")


@pytest.mark.skipif(
    platform.machine() != "x86_64" or not shutil.which("qemu-x86_64"), reason="needs qemu-x86_64"
)
@pytest.mark.parametrize(("cpu", "loops"), [("Nehalem", "baseline"), ("Haswell", "avx2")])
def test_the_cpp_tests_pass_on_older_processors(cpp_tests, monkeypatch, cpu, loops):
    monkeypatch.delenv("STRIDEWISE_SIMD", raising=False)
    assert f" 0 failed on {loops}" in run("qemu-x86_64", "-cpu", cpu, cpp_tests, "-hard_matrices")


@pytest.mark.parametrize("second", ["0.5", "a"])
def test_max_of_two_operands_does_not_compile_and_names_maximum(tmp_path, second):
    (tmp_path / "max.cpp").write_text(f"""
        #include <stridewise/reductions.hpp>
        auto clamp(const stridewise::Tensor& a) {{ return max(a, {second}); }}
    """)
    options = "-std=c++20", "-fsyntax-only", f"-I{CHECKOUT / 'cpp/include'}"
    with pytest.raises(AssertionError, match=r"axis must be an integer.*maximum\(a, b\)"):
        run(os.environ.get("CXX", "c++"), *options, "max.cpp", cwd=tmp_path)


def test_the_image_example_gives_numpys_pixels(tmp_path, rng):
    folder = build(copied(tmp_path, "cpp/examples/image"), packaged_engine())
    own_flags = shlex.split(os.environ.get("CXXFLAGS", ""))
    assert flags_beyond_the_standard(folder, "enhance.cpp") == own_flags

    run("cmake", "--install", folder, "--prefix", tmp_path / "installed")
    app = (tmp_path / "installed").rename(tmp_path / "shipped") / "bin/enhance"
    if shutil.which("ldd"):
        assert re.search(r"libstridewise\S* => \S*/shipped/", run("ldd", app))

    rgb = rng.integers(60, 180, (30, 40, 3), dtype="uint8")
    header = b"P6\n40 30\n255\n"
    (tmp_path / "in.ppm").write_bytes(header + rgb.tobytes())
    printed = run(app, "in.ppm", "out.ppm", cwd=tmp_path)

    gray = rgb @ [77, 150, 29] >> 8
    no_brighter = np.bincount(gray.ravel(), minlength=256).cumsum()
    want = (no_brighter * 255 // gray.size).astype("uint8")[rgb]
    is_edge = np.hypot(np.diff(gray, axis=0)[:, 1:], np.diff(gray, axis=1)[1:]) > 40
    want[1:, 1:][is_edge] = 255, 0, 0
    assert 0.1 < is_edge.mean() < 0.9
    assert (tmp_path / "out.ppm").read_bytes() == header + want.tobytes()
    assert printed == f"mean colour {want.mean((0, 1))}\n"


def test_the_example_extension_takes_and_returns_arrays(tmp_path):
    pytest.importorskip("pybind11")
    quickly = "-DCMAKE_INTERPROCEDURAL_OPTIMIZATION=OFF"
    folder = build(copied(tmp_path, "cpp/examples/extension"), quickly)
    code = f"""
        import json, sys
        import numpy as np
        sys.path.insert(0, {str(folder)!r})
        import boxes

        def error_of(function, *arguments):
            try:
                function(*arguments)
            except Exception as error:
                return [type(error).__name__, str(error)]

        a = sw.array([[8, 8, 12, 9], [0, 0, 4, 5], [0, 0, 4, 4]])
        kept = boxes.suppress(a[::-1], np.array([0.7, 0.9, 0.8]))
        boxes.clip_to_frame(a[:2], [10, 4])
        print(json.dumps([
            type(kept) is sw.ndarray,
            kept.tolist(),
            boxes.overlaps([[0, 0, 2, 2], [1, 0, 2, 2]]).tolist(),
            a.tolist(),
            error_of(boxes.clip_to_frame, a, [5]),
            error_of(boxes.overlaps, [1, 2]),
            error_of(boxes.overlaps, [[1], [2, 3]])[0],
            error_of(boxes.clip_to_frame, [[0, 0, 1, 1]], [5, 5])[0],
        ]))
    """
    assert json.loads(output_of(code)) == [
        True,
        [1, 2],
        [[1, 0.5], [0.5, 1]],
        [[8, 4, 10, 4], [0, 0, 4, 4], [0, 0, 4, 4]],
        ["IndexError", "index 1 is out of bounds for axis 0 with size 1"],
        ["ValueError", "a box has four numbers"],
        "ValueError",
        "TypeError",
    ]


def test_the_manuals_new_operation_gives_what_its_row_says(tmp_path):
    functor, row = code_of("architecture.md", "cpp")
    (tmp_path / "halve.cpp").write_text(f"""
        #include <cstdio>
        #include "kernels/functors/functor.hpp"
        using namespace stridewise::kernels::STRIDEWISE_TARGET;
        {functor}
        #define STRIDEWISE_OPERATION(name, F, arity, dtypes, traits, summary, example, result) \\
          std::printf("%s|%s|%g %g", example, result, F::apply(1.0), F::apply(2.0));
        int main() {{ {row} }}
    """)
    includes = (f"-I{CHECKOUT / folder}" for folder in ("cpp/include", "cpp/src"))
    run(os.environ.get("CXX", "c++"), "-std=c++20", *includes, "halve.cpp", cwd=tmp_path)
    assert run(tmp_path / "a.out") == "[1, 2]|[0.5 1. ]|0.5 1"


@pytest.mark.skipif(platform.system() != "Linux", reason="it reads an ELF file")
def test_the_extension_shares_the_engines_classes_of_errors():
    """With a hidden copy of one, its handlers would miss on a Mac."""
    shared = run("nm", "--dynamic", "--demangle", sw._engine.__file__)
    for name in "IndexError", "ValueError", "AxisError", "OSError":
        assert f"typeinfo for stridewise::{name}" in shared


def test_every_statement_of_the_version_agrees():
    version = sw.__version__
    assert f'version = "{version}"' in (CHECKOUT / "pyproject.toml").read_text()
    assert f"project(stridewise VERSION {version} " in (CHECKOUT / "CMakeLists.txt").read_text()
    assert f'"{version}"' in (CHECKOUT / "cpp/include/stridewise/version.hpp").read_text()
