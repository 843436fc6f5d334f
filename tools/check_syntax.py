"""check_syntax.py [SYSTEM [PATH ...]]: has Clang parse the C++ files as for macOS and for Windows.

The `ziglang` package brings that Clang and both systems' headers. Nothing is linked or run. As in
pip's build, standard headers are precompiled, and the bindings are read as a few large units.
"""

import importlib.util
import re
import shlex
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Iterator
from pathlib import Path

import numpy
import pybind11

ROOT = Path(__file__).resolve().parent.parent
TARGETS = {"macos": "aarch64-macos.14.0", "windows": "x86_64-windows-gnu"}
WIDEST = {
    "macos": [],
    "windows": ["-march=x86-64-v4", "-DSTRIDEWISE_TARGET=avx512", "-DSTRIDEWISE_WIDE_TARGETS"],
}
OPTIONS = [
    *("-std=c++20", "-Wall", "-Wextra", "-Werror", "-Wno-psabi", "-Wno-braced-scalar-init"),
    *("-Wno-bitwise-instead-of-logical", "-Wno-bitwise-conditional-parentheses"),
    *("-Icpp/include", "-Icpp/src", "-Ibindings"),
]
#: Python's and NumPy's headers describe this machine. These patterns make them fit the other.
NOT_LINUX = {r"#define NPY_HAVE_ENDIAN_H 1": ""}
CONFIGURATION = {
    "macos": NOT_LINUX,
    "windows": NOT_LINUX
    | {
        r"(#define (NPY_SIZEOF|SIZEOF|ALIGNOF)_LONG) 8": r"\1 4",
        r"#define HAVE_(FORK|ALLOCA_H|SYS_SELECT_H) 1": "",
    },
}


def find_zig() -> str:
    spec = importlib.util.find_spec("ziglang")
    if not spec or not spec.origin:
        sys.exit("check_syntax.py needs the package ziglang")
    return str(Path(spec.origin).with_name("zig"))


def cross_compiler(system: str, work: Path) -> list[str]:
    """Clang with the options that `zig c++` gives it, as that command cannot only check syntax."""
    (work / "empty.cpp").touch()
    asking = [find_zig(), "c++", "-target", TARGETS[system], "-###", "-c", str(work / "empty.cpp")]
    answer = subprocess.run(asking, cwd=ROOT, capture_output=True, text=True).stderr
    words = shlex.split(next(line for line in answer.splitlines() if '"-cc1"' in line))
    command = [find_zig(), "clang", "-nostdinc", "-target", words[words.index("-triple") + 1]]
    for i, word in enumerate(words):
        if word in ("-isystem", "-D"):
            command += words[i : i + 2]
    return command


def library_options(system: str, work: Path) -> list[str]:
    paths = sysconfig.get_paths()
    python = shutil.copytree(paths["include"], work / "python")
    arrays = shutil.copytree(numpy.get_include(), work / "numpy")
    for header in (python / "pyconfig.h", arrays / "numpy/_numpyconfig.h"):
        text = header.read_text()
        for pattern, replacement in CONFIGURATION[system].items():
            text = re.sub(pattern, replacement, text)
        header.write_text(text)
    eigen = paths["purelib"] + "/cmeel.prefix/include/eigen3"
    return [f"-isystem{folder}" for folder in (python, arrays, pybind11.get_include(), eigen)]


def including(unit: Path, names: list[str]) -> str:
    unit.write_text("".join(f"#include <{name}>\n" for name in names))
    return str(unit)


def commands(system: str, work: Path, wanted: tuple[str, ...]) -> Iterator[list[str]]:
    """The arguments of each run of the compiler, in the order in which they must run."""

    def files(*patterns: str) -> list[str]:
        found = (str(p.relative_to(ROOT)) for pattern in patterns for p in ROOT.glob(pattern))
        return sorted(name for name in found if name.startswith(wanted))

    loops = files("cpp/src/kernels/simd/*.cpp")
    engine = [name for name in files("cpp/src/**/*.cpp") if name not in loops]
    listed = re.search(
        r"headers\(stridewise PRIVATE ([^)]*)", (ROOT / "cpp/CMakeLists.txt").read_text()
    )
    assert listed
    for names, headers, options in (
        (engine, re.findall("<(.*?)>", listed[1]), []),
        (loops, ["kernels/vectors/vector.hpp"], WIDEST[system]),
    ):
        header, precompiled = including(work / "shared.hpp", headers), str(work / "shared.pch")
        yield [*options, "-fpch-instantiate-templates", "-xc++-header", "-o", precompiled, header]
        for name in names:
            yield [*options, "-fsyntax-only", "-include-pch", precompiled, name]

    native = files("bindings/native/*.cpp", "bindings/regions/*.cpp", "bindings/shortcuts/*.cpp")
    alone = files("bindings/doors/*.cpp", "cpp/examples/*/*.cpp")
    bound = [name for name in files("bindings/**/*.cpp") if name not in native + alone]
    for names in (native, bound, files("tests/cpp/*.cpp"), *([name] for name in alone)):
        yield ["-fsyntax-only", "-I.", including(work / "unit.cpp", names)]


def count_failures(system: str, wanted: tuple[str, ...]) -> int:
    with tempfile.TemporaryDirectory() as folder:
        work = Path(folder)
        compiler = [*cross_compiler(system, work), *OPTIONS, *library_options(system, work)]
        return sum(
            subprocess.run(compiler + arguments, cwd=ROOT).returncode != 0
            for arguments in commands(system, work, wanted)
        )


if __name__ == "__main__":
    systems, paths = sys.argv[1:2] or list(TARGETS), tuple(sys.argv[2:]) or ("",)
    if not TARGETS.keys() >= set(systems):
        sys.exit(f"the system must be one of {', '.join(TARGETS)}")
    failures = {system: count_failures(system, paths) for system in systems}
    for system, count in failures.items():
        print(f"{system}: {count} units failed")
    sys.exit(any(failures.values()))
