cmake_minimum_required(VERSION 3.21)
set(CMAKE_BUILD_TYPE Release CACHE STRING "")
project(race LANGUAGES CXX)

find_package(stridewise 0.2 REQUIRED)
include(../../../third_party/eigen.cmake)

add_executable(race race.cpp)
target_include_directories(race SYSTEM PRIVATE ${eigen_include_dirs})
target_link_libraries(race PRIVATE stridewise::stridewise)
# Eigen and the plain loops get the same instruction set that the engine picks at run time.
target_compile_options(race PRIVATE -march=native -ffp-contract=off)

find_package(xtensor QUIET)
find_package(xsimd QUIET)
if(xtensor_FOUND AND xsimd_FOUND)
  target_link_libraries(race PRIVATE xtensor xsimd)
  target_compile_definitions(race PRIVATE WITH_XTENSOR XTENSOR_USE_XSIMD)
else()
  message(STATUS "xtensor or xsimd was not found, so its column stays empty")
endif()
