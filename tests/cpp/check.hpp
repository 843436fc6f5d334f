// All that the C++ tests need of a test framework.
#pragma once

#include <stridewise/stridewise.hpp>
#include <string>

using namespace stridewise;
using std::int64_t;

/// Adds a test to those that `main` runs.
bool register_test(const char* name, void (*run)()) noexcept;

/// Fails the running test, which goes on.
void report_failure(const char* file, int line, const std::string& what);

/// Says how two arrays differ in dtype, shape or bytes; empty if they do not.
std::string difference(const Tensor& got, const Tensor& want);

#define TEST(name)                                                            \
  static void test_##name();                                                  \
  static const bool is_registered_##name = register_test(#name, test_##name); \
  static void test_##name()

#define CHECK(...) ((__VA_ARGS__) ? void() : report_failure(__FILE__, __LINE__, #__VA_ARGS__))

#define CHECK_SAME(...)                                                \
  if (const std::string text = difference(__VA_ARGS__); !text.empty()) \
  report_failure(__FILE__, __LINE__, text)

#define CHECK_THROWS(Exception, part_of_message, ...)                           \
  try {                                                                         \
    (void)(__VA_ARGS__);                                                        \
    report_failure(__FILE__, __LINE__, "nothing was thrown");                   \
  } catch (const Exception& error) {                                            \
    if (std::string(error.what()).find(part_of_message) == std::string::npos) { \
      report_failure(__FILE__, __LINE__, error.what());                         \
    }                                                                           \
  }
