# cmake -Dnm=... -Dtarget=avx2 -Dobjects=... -Dfatal=ON -P check_wide_symbols.cmake
#
# The linker keeps one copy of an inline function. If a wide build emits one that does not have the
# build's namespace in its name, the baseline could call that copy, and crash on an older processor.
list(FILTER objects INCLUDE REGEX "[.]o(bj)?$")  # A precompiled header is listed among them.
execute_process(COMMAND "${nm}" -g --defined-only ${objects} OUTPUT_VARIABLE listing
                COMMAND_ERROR_IS_FATAL ANY)
string(REGEX MATCHALL " [TW] [^\n]+" functions "${listing}")
string(LENGTH "${target}" length)
# The second is Clang's handler for an exception in noexcept code: it holds two calls.
list(FILTER functions EXCLUDE REGEX "${length}${target}|__clang_call_terminate")
if(functions)
  list(JOIN functions "\n" names)
  set(severity WARNING)
  if(fatal)
    set(severity FATAL_ERROR)
  endif()
  message(${severity} "The ${target} loops emit functions that other builds could pick up. Put them "
                      "in the build's namespace, or mark them always_inline:\n${names}")
endif()
