// Prints what C++ gives, for Python to compare. A form feed ends each record.
#include <stridewise/eigen.hpp>

// The docs' first example includes the other headers, and opens the namespace.
#include "examples.inc"

namespace {

void describe(const Tensor& a) {
  std::cout << a.dtype() << ' ' << a.shape() << ' ' << to_string(a, {.threshold = 10'000});
}

template <class Work>
void record(const Work& work) {
  try {
    work();
  } catch (const IndexError& error) {
    std::cout << "IndexError: " << error.what();
  } catch (const ValueError& error) {
    std::cout << "ValueError: " << error.what();
  }
  std::cout << '\f';
}

void read_write_and_update(Selection (*select)(const Tensor&)) {
  for (int step = 0; step < 3; ++step) {
    const Tensor a = reshape(arange(420), {2, 6, 5, 7});
    record([&] {
      if (step == 1) select(a) = -select(a);
      if (step == 2) select(a) += 1000;
      describe(step == 0 ? select(a).get() : a);
    });
  }
}

void run_keys() {
#define KEY(...)                                                                \
  read_write_and_update([](const Tensor& a) { return a.at(__VA_ARGS__); });     \
  read_write_and_update([](const Tensor& a) { return a.oindex(__VA_ARGS__); }); \
  read_write_and_update([](const Tensor& a) { return a.vindex(__VA_ARGS__); });
#include "keys.inc"
}

void run_rows() {
  const Tensor idx = array({2, 0, 2});
  const Tensor v = array({3.0, 1.0, 2.0});
  const Tensor m = array({{4.0, 2.0}, {2.0, 5.0}});
  const Tensor g = array({{1, __builtin_nan(""), 4}, {2, 8, __builtin_nan("")}});
  Tensor a;
#define ROW(...)                               \
  a = reshape(arange(24), {2, 3, 4});          \
  describe([&]() -> Tensor { __VA_ARGS__ }()); \
  std::cout << '\f';
#include "rows.inc"
}

}  // namespace

int main(int count, char** arguments) {
  const std::string task = count > 1 ? arguments[1] : "";
  if (task == "keys") run_keys();
  if (task == "rows") run_rows();
  if (task == "examples") {
    first_example();
    other_examples();
  }
  for (int i = 2; i < count; ++i) {
    const std::string path = arguments[i];
    if (task == "print") record([&] { std::cout << load(path); });
    if (task == "copy") record([&] { save(path + ".copy", load(path)); });
  }
}
