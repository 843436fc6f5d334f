# The options of every target that this project compiles. All are private, so none reaches a host.
function(stridewise_set_options target)
  target_compile_features(${target} PUBLIC cxx_std_20)
  target_include_directories(${target} PRIVATE "${PROJECT_SOURCE_DIR}/cpp/include"
                                               "${PROJECT_SOURCE_DIR}/cpp/src")
  set_target_properties(${target} PROPERTIES POSITION_INDEPENDENT_CODE ON CXX_EXTENSIONS OFF
                                             VISIBILITY_INLINES_HIDDEN ON)
  # The extension uses the engine's private functions too, so a host's preset must not hide them.
  set_property(TARGET ${target} PROPERTY CXX_VISIBILITY_PRESET)
  # A host's fast-math flags reach its subdirectories, and would break NaN, infinity and rounding.
  get_directory_property(inherited COMPILE_OPTIONS)
  string(TOUPPER "${CMAKE_BUILD_TYPE}" configuration)
  if("${inherited} ${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${configuration}}" MATCHES "-math|Ofast")
    target_compile_options(${target} PRIVATE -fno-fast-math)
  endif()
  target_compile_options(
    ${target}
    PRIVATE -Wall -Wextra $<$<BOOL:${STRIDEWISE_WERROR}>:-Werror>
            # The loops join conditions with & and | on purpose, to stay free of branches.
            $<$<CXX_COMPILER_ID:Clang,AppleClang>:-Wno-bitwise-instead-of-logical
            -Wno-bitwise-conditional-parentheses>
            # -O3 takes half as long again to compile, and the hot loops ask for what they need.
            $<$<CONFIG:Release>:-O2>
            # A fused multiply-add would change the result of `a * b + c`.
            -ffp-contract=off -fno-math-errno
            $<$<PLATFORM_ID:Linux>:-fno-semantic-interposition -fno-plt>)
endfunction()
