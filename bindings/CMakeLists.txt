find_package(Python 3.10 REQUIRED COMPONENTS Interpreter Development.Module NumPy)
execute_process(COMMAND "${Python_EXECUTABLE}" -m pybind11 --cmakedir
                OUTPUT_VARIABLE pybind11_hint OUTPUT_STRIP_TRAILING_WHITESPACE ERROR_QUIET)
find_package(pybind11 2.12 CONFIG REQUIRED HINTS "${pybind11_hint}")

file(GLOB sources CONFIGURE_DEPENDS *.cpp composed/*.cpp rules/*.cpp)
file(GLOB native_sources CONFIGURE_DEPENDS native/*.cpp regions/*.cpp shortcuts/*.cpp)
add_library(stridewise_bound OBJECT ${sources})
Python_add_library(_engine MODULE WITH_SOABI ${native_sources} $<TARGET_OBJECTS:stridewise_bound>)
foreach(target stridewise_bound _engine)
  stridewise_set_options(${target})
  target_include_directories(${target} PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")
  target_link_libraries(${target} PRIVATE pybind11::headers Python::Module)
  set_target_properties(${target} PROPERTIES CXX_VISIBILITY_PRESET hidden UNITY_BUILD_BATCH_SIZE 0
                                             UNITY_BUILD ${STRIDEWISE_ONE_SHOT})
endforeach()
target_link_libraries(_engine PRIVATE stridewise Python::NumPy)
# The hot calls are in native/, regions/ and shortcuts/. The rest is templates, which compile faster so.
target_compile_options(stridewise_bound PRIVATE $<$<CONFIG:Release>:-O1>)

Python_add_library(_doors MODULE WITH_SOABI doors/door.cpp doors/module.cpp doors/watcher.cpp)
stridewise_set_options(_doors)
set_target_properties(_doors PROPERTIES CXX_VISIBILITY_PRESET hidden)
target_include_directories(_doors PRIVATE "${CMAKE_CURRENT_SOURCE_DIR}")

if(SKBUILD)
  set_target_properties(_engine PROPERTIES INSTALL_RPATH "$<IF:$<PLATFORM_ID:Darwin>,@loader_path,$ORIGIN>/engine/lib")
  install(TARGETS _engine _doors LIBRARY DESTINATION stridewise)
else()
  set_target_properties(_engine _doors PROPERTIES LIBRARY_OUTPUT_DIRECTORY "${STRIDEWISE_PYTHON_DIR}/stridewise")
endif()
