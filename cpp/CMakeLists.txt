file(GLOB_RECURSE sources CONFIGURE_DEPENDS src/*.cpp)
file(GLOB simd_sources CONFIGURE_DEPENDS src/kernels/simd/*.cpp)
list(REMOVE_ITEM sources ${simd_sources})

add_library(stridewise ${sources})
add_library(stridewise::stridewise ALIAS stridewise)
stridewise_set_options(stridewise)
# As system headers, they raise no warning in a host, whichever it has turned on.
if(NOT PROJECT_IS_TOP_LEVEL)
  set(header_kind SYSTEM)
else()
  set(header_kind "")
endif()
target_include_directories(stridewise ${header_kind} INTERFACE
                           $<BUILD_INTERFACE:${CMAKE_CURRENT_SOURCE_DIR}/include>)
set_target_properties(stridewise PROPERTIES
                      SOVERSION ${PROJECT_VERSION_MAJOR}.${PROJECT_VERSION_MINOR})
target_link_options(stridewise PRIVATE $<$<PLATFORM_ID:Linux>:LINKER:-Bsymbolic-functions>
                                       $<$<PLATFORM_ID:Windows>:LINKER:--export-all-symbols>)

if(STRIDEWISE_ONE_SHOT)
  target_precompile_headers(stridewise PRIVATE <algorithm> <atomic> <cstring> <limits> <optional>
                                               <span> <stdexcept> <string> <utility> <vector>)
endif()

# These loops share their template, and so its hint to vectorize, with those that can.
set_property(SOURCE src/kernels/elementwise/scalar_loops.cpp APPEND PROPERTY COMPILE_OPTIONS
             $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>)

# Routines only call other operations, and are all templates, which compile faster so.
file(GLOB routine_sources CONFIGURE_DEPENDS src/routines/*.cpp)
set_property(SOURCE ${routine_sources} APPEND PROPERTY COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)

find_package(Threads REQUIRED)
target_link_libraries(stridewise PRIVATE Threads::Threads)

include("${PROJECT_SOURCE_DIR}/third_party/eigen.cmake")
list(TRANSFORM eigen_include_dirs PREPEND -isystem OUTPUT_VARIABLE eigen_options)
set_property(SOURCE src/linalg/schur.cpp APPEND PROPERTY COMPILE_OPTIONS ${eigen_options})

if(STRIDEWISE_OPENMP)
  find_package(OpenMP COMPONENTS CXX)
endif()
if(STRIDEWISE_OPENMP AND OpenMP_CXX_FOUND)
  target_link_libraries(stridewise PRIVATE OpenMP::OpenMP_CXX)
else()
  message(STATUS "Stridewise: building without OpenMP; operations will run on standard threads")
endif()

# The inner loops, once per instruction set. The baseline comes first, so that the linker keeps its
# copy of any inline function that the builds share.
set(targets baseline)
set(wide_definition "")
if(STRIDEWISE_WIDE_LOOPS AND CMAKE_SYSTEM_PROCESSOR MATCHES "x86_64|AMD64|amd64")
  list(APPEND targets avx2 avx512)
  set(wide_definition STRIDEWISE_WIDE_TARGETS)
  set(avx2_options -mavx2 -mfma -mf16c -mbmi -mbmi2 -mpopcnt -mtune=skylake)
  # GCC on Windows spills wide vectors as if the stack were aligned for them, which it is not.
  if(WIN32 AND CMAKE_CXX_COMPILER_ID STREQUAL "GNU")
    list(APPEND avx2_options -Wa,-muse-unaligned-vector-move)
  endif()
  set(avx512_options ${avx2_options} -mavx512f -mavx512dq -mavx512bw -mavx512vl
                     -mprefer-vector-width=512)
endif()
target_compile_definitions(stridewise PRIVATE ${wide_definition})

foreach(target IN LISTS targets)
  set(loops stridewise_${target})
  add_library(${loops} OBJECT ${simd_sources})
  stridewise_set_options(${loops})
  target_compile_definitions(${loops} PRIVATE STRIDEWISE_TARGET=${target} ${wide_definition})
  # Optimized in every configuration: only then are shared inline functions really inlined. The
  # sanitizers' build never leaves the machine that made it, and compiles faster at its own level.
  target_compile_options(
    ${loops}
    PRIVATE ${${target}_options} $<$<NOT:$<CONFIG:Sanitize>>:-O2> -fno-trapping-math -Wno-psabi
            "$<$<CXX_COMPILER_ID:GNU>:-ftree-vectorize;-fvect-cost-model=dynamic>"
            "$<$<CXX_COMPILER_ID:GNU>:--param=vect-epilogues-nomask=0>"
            "$<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-pass-failed>")
  if(STRIDEWISE_ONE_SHOT)
    target_precompile_headers(${loops} PRIVATE src/kernels/vectors/vector.hpp)
  endif()
  target_sources(stridewise PRIVATE $<TARGET_OBJECTS:${loops}>)
  if(CMAKE_NM AND NOT target STREQUAL "baseline" AND NOT CMAKE_BUILD_TYPE STREQUAL "Sanitize")
    add_custom_command(
      TARGET stridewise PRE_LINK VERBATIM
      COMMAND "${CMAKE_COMMAND}" "-Dnm=${CMAKE_NM}" -Dtarget=${target} -Dfatal=${STRIDEWISE_WERROR}
              "-Dobjects=$<TARGET_OBJECTS:${loops}>"
              -P "${PROJECT_SOURCE_DIR}/cmake/check_wide_symbols.cmake")
  endif()
endforeach()
