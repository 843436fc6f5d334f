cmake_minimum_required(VERSION 3.21)
project(boxes LANGUAGES CXX)

# Both packages come from the Python that the module is for.
find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module)
foreach(package pybind11 stridewise)
  execute_process(COMMAND "${Python_EXECUTABLE}" -m ${package} --cmakedir
                  OUTPUT_VARIABLE folder OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  find_package(${package} CONFIG REQUIRED HINTS "${folder}")
endforeach()

pybind11_add_module(boxes boxes.cpp)
target_link_libraries(boxes PRIVATE stridewise::stridewise)
