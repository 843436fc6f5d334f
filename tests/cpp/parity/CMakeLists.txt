# tests/python/cpp/test_cpp_parity.py copies this folder, adds the .inc files, and builds it.
cmake_minimum_required(VERSION 3.21)
project(parity LANGUAGES CXX)

find_package(stridewise 0.2 REQUIRED)
include(../../../third_party/eigen.cmake)

add_executable(parity parity.cpp)
target_include_directories(parity SYSTEM PRIVATE ${eigen_include_dirs})
target_link_libraries(parity PRIVATE stridewise::stridewise)
