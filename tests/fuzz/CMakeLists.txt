# Only the layers that the fuzzers reach are compiled, with the baseline's loops.
set(src "${PROJECT_SOURCE_DIR}/cpp/src")
file(GLOB sources CONFIGURE_DEPENDS "${src}/core/*.cpp" "${src}/loop/*.cpp" "${src}/index/*.cpp")
foreach(name kernels/target kernels/simd/cast kernels/simd/masks kernels/simd/move
             kernels/simd/offsets io/npy_header)
  list(APPEND sources "${src}/${name}.cpp")
endforeach()
add_library(fuzzed_layers STATIC ${sources})
stridewise_set_options(fuzzed_layers)
target_compile_definitions(fuzzed_layers PRIVATE STRIDEWISE_TARGET=baseline)
target_compile_options(fuzzed_layers PRIVATE -Wno-psabi -Wno-pass-failed)

foreach(fuzzer fuzz_keys fuzz_npy_header)
  add_executable(${fuzzer} ${fuzzer}.cpp)
  stridewise_set_options(${fuzzer})
  target_link_libraries(${fuzzer} PRIVATE fuzzed_layers)
  target_link_options(${fuzzer} PRIVATE -fsanitize=fuzzer)
endforeach()
