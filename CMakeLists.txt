cmake_minimum_required(VERSION 3.21)
project(stridewise VERSION 0.1.0 DESCRIPTION "A strided tensor engine" LANGUAGES CXX)

option(STRIDEWISE_PYTHON "Build the Python extension" OFF)
option(STRIDEWISE_OPENMP "Use OpenMP if the compiler has it" ON)
option(STRIDEWISE_WERROR "Treat warnings as errors" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)

include(cmake/compiler_options.cmake)
add_subdirectory(cpp)
if(STRIDEWISE_PYTHON)
  add_subdirectory(bindings)
endif()
