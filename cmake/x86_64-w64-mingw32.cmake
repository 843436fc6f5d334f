# A toolchain file for Debian's g++-mingw-w64-x86-64-posix. Tests run under Wine.
set(CMAKE_SYSTEM_NAME Windows)
set(CMAKE_SYSTEM_PROCESSOR AMD64)
set(CMAKE_CXX_COMPILER x86_64-w64-mingw32-g++-posix)

# Wine has to find the compiler's runtime libraries.
execute_process(COMMAND ${CMAKE_CXX_COMPILER} -print-libgcc-file-name OUTPUT_VARIABLE libgcc
                OUTPUT_STRIP_TRAILING_WHITESPACE)
get_filename_component(runtime "${libgcc}" DIRECTORY)
set(CMAKE_CROSSCOMPILING_EMULATOR
    sh -c "WINEPATH=$(printf '%s\\073' \"$0\" /usr/x86_64-w64-mingw32/lib) wine \"$@\"" "${runtime}")
