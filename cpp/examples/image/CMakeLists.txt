cmake_minimum_required(VERSION 3.21)
project(enhance LANGUAGES CXX)

find_package(stridewise 0.2 REQUIRED)

add_executable(enhance enhance.cpp)
target_link_libraries(enhance PRIVATE stridewise::stridewise)

# `cmake --install` gives a folder that runs wherever it is copied.
install(TARGETS enhance DESTINATION bin)
get_target_property(engine_type stridewise::stridewise TYPE)
if(engine_type STREQUAL SHARED_LIBRARY)
  install(IMPORTED_RUNTIME_ARTIFACTS stridewise::stridewise DESTINATION lib)
  set_target_properties(enhance PROPERTIES INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/../lib")
endif()
