"""The engine as a subdirectory, fetched, and installed. One cheap build serves all of them."""

import shutil

import pytest
from cpp_projects import CHECKOUT, build, copied, flags_beyond_the_standard, run

pytestmark = pytest.mark.builds_engine

PROGRAM = """
#include <iostream>
#include <stridewise/stridewise.hpp>
using namespace stridewise;

int main() {
  const Tensor a = arange(1e6);  // Large enough for threads.
  a.at(a > 3) = 0;
  std::cout << sum(a) << linalg::inv(2 * eye(1)) << isnan(sqrt(-a(Slice{0, 2})));
}
"""
PRINTED = "6.0[[0.5]][False  True]"
HOST_FLAGS = [
    "-Wall",
    "-Wextra",
    "-Wpedantic",
    "-Wconversion",
    "-Wshadow",
    "-Wold-style-cast",
    "-Werror",
]
HOST = f"""
cmake_minimum_required(VERSION 3.21)
project(host LANGUAGES CXX)
@way_in@
add_executable(host host.cpp)
target_compile_options(host PRIVATE {" ".join(HOST_FLAGS)})
target_link_libraries(host PRIVATE stridewise::stridewise)
"""
# Both put the engine's objects in one place, and keep them equal for static and shared libraries.
SUBDIRECTORY = """
add_subdirectory(../stridewise engine)
set_target_properties(stridewise PROPERTIES DEFINE_SYMBOL "")
"""
FETCHED = """
include(FetchContent)
FetchContent_Declare(stridewise SOURCE_DIR "${CMAKE_SOURCE_DIR}/../stridewise"
                                BINARY_DIR "${CMAKE_BINARY_DIR}/engine")
FetchContent_MakeAvailable(stridewise)
set_target_properties(stridewise PROPERTIES DEFINE_SYMBOL "")
"""


def check_host(folder, way_in, *options, own_flags=()):
    folder.mkdir(exist_ok=True)
    (folder / "CMakeLists.txt").write_text(HOST.replace("@way_in@", way_in))
    (folder / "host.cpp").write_text(PROGRAM)
    built = build(folder, *options)
    assert run(built / "host") == PRINTED
    assert flags_beyond_the_standard(built, "host.cpp") == [*own_flags, *HOST_FLAGS]
    return built


@pytest.fixture(scope="module")
def workspace(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workspace")
    copied(folder / "stridewise", "cpp", "cmake", "third_party")
    shutil.copy(CHECKOUT / "CMakeLists.txt", folder / "stridewise")
    return folder


@pytest.mark.parametrize(
    ("way_in", "is_shared"),
    [(SUBDIRECTORY, False), (FETCHED, True)],
    ids=["static_subdirectory", "shared_fetched"],
)
def test_a_host_builds_the_engine_and_another_finds_it_installed(
    workspace, tmp_path, way_in, is_shared
):
    options = [
        f"-DBUILD_SHARED_LIBS={is_shared}",
        "-DSTRIDEWISE_INSTALL=ON",
        "-DSTRIDEWISE_WIDE_LOOPS=OFF",
        "-DCMAKE_CXX_FLAGS=-ffinite-math-only",  # With this, the engine would see no NaN.
    ]
    built = check_host(workspace / "host", way_in, *options, own_flags=["-ffinite-math-only"])

    run("cmake", "--install", built, "--prefix", tmp_path / "installed")
    prefix = (tmp_path / "installed").rename(tmp_path / "moved")
    assert any(prefix.rglob("libstridewise.a")) != is_shared
    check_host(
        tmp_path / "user", "find_package(stridewise 0.1 REQUIRED)", f"-DCMAKE_PREFIX_PATH={prefix}"
    )
