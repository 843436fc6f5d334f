cmake_minimum_required(VERSION 3.21)
project(enhance LANGUAGES CXX)

find_package(stridewise 0.1 REQUIRED)

add_executable(enhance enhance.cpp)
target_link_libraries(enhance PRIVATE stridewise::stridewise)
