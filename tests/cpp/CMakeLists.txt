# Built with the engine (STRIDEWISE_TESTS), or on its own against an installed one.
cmake_minimum_required(VERSION 3.21)
project(stridewise_tests LANGUAGES CXX)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
enable_testing()

if(NOT TARGET stridewise::stridewise)
  find_package(stridewise 0.1 REQUIRED)
  # So that the warnings below apply to the public headers too.
  set(CMAKE_NO_SYSTEM_FROM_IMPORTED ON)
endif()
find_package(Threads REQUIRED)
find_package(OpenMP COMPONENTS CXX)

include("${CMAKE_CURRENT_LIST_DIR}/../../third_party/eigen.cmake")

file(GLOB sources CONFIGURE_DEPENDS test_*.cpp)
add_executable(stridewise_tests check.cpp ${sources})
target_include_directories(stridewise_tests SYSTEM PRIVATE ${eigen_include_dirs})
target_link_libraries(stridewise_tests PRIVATE stridewise::stridewise Threads::Threads
                                               $<TARGET_NAME_IF_EXISTS:OpenMP::OpenMP_CXX>)
# Unoptimized and as one file, since they take far longer to compile than to run.
target_compile_options(stridewise_tests PRIVATE -O0 -ffp-contract=off -Wall -Wextra -Wpedantic -Werror)
set_target_properties(stridewise_tests PROPERTIES UNITY_BUILD ON UNITY_BUILD_BATCH_SIZE 0)

# They keep the spellings of earlier releases, such as `{{0}}` for axes, of which Clang warns.
target_compile_options(stridewise_tests PRIVATE
                       $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-braced-scalar-init>)
# So much unoptimized code has more sections than an ordinary object file of Windows can hold.
target_compile_options(stridewise_tests PRIVATE $<$<PLATFORM_ID:Windows>:-Wa,-mbig-obj>)

if(CMAKE_CROSSCOMPILING_EMULATOR)
  add_test(NAME native COMMAND stridewise_tests -large_hard_matrices)
else()
  add_test(NAME native COMMAND stridewise_tests)
endif()

# An instruction that leaked from a wide build into the baseline ends these with SIGILL.
find_program(qemu qemu-x86_64)
if(qemu AND CMAKE_SYSTEM_PROCESSOR STREQUAL "x86_64" AND NOT CMAKE_CXX_FLAGS MATCHES "sanitize")
  # The hard matrices would take minutes there, and meet no loop that the other tests miss.
  set(emulated $<TARGET_FILE:stridewise_tests> -hard_matrices)
  add_test(NAME without_avx COMMAND "${qemu}" -cpu Nehalem ${emulated})
  add_test(NAME without_avx512 COMMAND "${qemu}" -cpu Haswell ${emulated})
  set_tests_properties(without_avx PROPERTIES PASS_REGULAR_EXPRESSION " 0 failed on baseline")
  set_tests_properties(without_avx512 PROPERTIES PASS_REGULAR_EXPRESSION " 0 failed on avx2")
endif()
