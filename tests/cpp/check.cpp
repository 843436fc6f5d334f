#include "check.hpp"

#include <cstdio>
#include <cstring>
#include <vector>

namespace {

struct Test {
  const char* name;
  void (*run)();
};

std::vector<Test>& all_tests() {
  static std::vector<Test> tests;
  return tests;
}

int failures = 0;

}  // namespace

bool register_test(const char* name, void (*run)()) noexcept {
  all_tests().push_back({name, run});
  return true;
}

void report_failure(const char* file, int line, const std::string& what) {
  std::printf("%s:%d: %s\n", file, line, what.c_str());
  ++failures;
}

std::string difference(const Tensor& got, const Tensor& want) {
  const bool is_same = got.dtype() == want.dtype() && got.shape() == want.shape() &&
                       (got.size() == 0 ||
                        std::memcmp(ascontiguousarray(got).bytes(), ascontiguousarray(want).bytes(),
                                    got.size() * got.itemsize()) == 0);
  if (is_same) return "";
  return std::string("got ") + name(got.dtype()) + "\n" + to_string(got) + "\nbut want " +
         name(want.dtype()) + "\n" + to_string(want);
}

/// Runs the tests whose names contain the argument, or after a minus sign all others.
int main(int count, char** arguments) {
  const char* filter = count > 1 ? arguments[1] : "";
  const bool excludes = filter[0] == '-';
  int run = 0;
  int failed = 0;
  for (const Test& test : all_tests()) {
    if ((std::strstr(test.name, filter + excludes) != nullptr) == excludes) continue;
    const int before = failures;
    try {
      test.run();
    } catch (const std::exception& error) {
      report_failure(test.name, 0, error.what());
    }
    ++run;
    if (failures == before) continue;
    std::printf("FAILED %s\n", test.name);
    ++failed;
  }
  std::printf("%d run, %d failed on %s\n", run, failed, instruction_set());
  return run > 0 && failed == 0 ? 0 : 1;
}
