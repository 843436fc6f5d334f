#pragma once

#include <cstdio>
#include <cstdlib>

/// Ends the process if an invariant is broken, which makes the fuzzer keep the input.
#define REQUIRE(...) \
  ((__VA_ARGS__)     \
       ? void()      \
       : (std::fprintf(stderr, "%s:%d: %s\n", __FILE__, __LINE__, #__VA_ARGS__), std::abort()))
