// `map` applies the caller's own function.
#include <complex>
#include <stdexcept>

#include "check.hpp"

namespace {

int twice(int x) noexcept { return 2 * x; }

}  // namespace

TEST(map_takes_any_strides_dtypes_and_sizes) {
  const auto mix = [](float x, float y) { return x < y ? x : y * 2 - x; };
  for (const int64_t n : {0, 1, 5, 67, 300}) {
    const Tensor a = random::uniform({2, 0}, {n, n + 1}, DType::float32);
    const Tensor seconds[] = {a, flip(a), a(Slice{}, Slice{0, 1}), arange(n + 1, DType::int16),
                              astype(a * 3, DType::uint8, Order::fortran)};
    for (const Tensor& b : seconds) {
      const Tensor y = astype(b, DType::float32);
      CHECK_SAME(map(mix, a, b), where(a < y, a, y * 2 - a));
    }
    CHECK_SAME(map(mix, transpose(a), 0.5), transpose(where(a < 0.5, a, 1 - a)));
    CHECK(map(mix, transpose(a), 0.5).is_contiguous(Order::fortran));
  }
  const Tensor unaligned = view(zeros(4 * 70 + 1, DType::uint8)(Slice{1}), DType::float32);
  CHECK_SAME(map(mix, unaligned, 1), zeros(70, DType::float32));
}

TEST(map_takes_a_selection) {
  const Tensor a = array({1.0, 2.0, 3.0});
  const auto mix = [](auto x, auto y, auto z) { return x * y + z; };
  CHECK_SAME(map(mix, a.oindex(array({2, 0})), 2, a(1)), array({8.0, 4.0}));
}

TEST(map_takes_its_types_from_the_function) {
  const Tensor a = array({1, 2, 3});
  CHECK_SAME(map(twice, a), array({2, 4, 6}, DType::int32));
  CHECK_SAME(map([](const double& x) { return x > 1; }, a), a > 1);
  CHECK_SAME(map([](std::complex<double> z) { return std::norm(z); }, a), a * a * 1.0);
  CHECK_SAME(
      map([](bool x) { return int64_t{x}; }, view(array({0, 7}, DType::uint8), DType::bool_)),
      array({0, 1}));
  const auto total = [](auto... x) { return (x + ...); };
  CHECK_SAME(map<int64_t>(total, a, a, 1, a, a, a), 5 * a + 1);
  CHECK_SAME(map(total, a, 0.5), a + 0.5);
  CHECK_SAME(map(total, ones(2, DType::float32), 1), full(2, 2, DType::float32));
  CHECK_THROWS(TypeError, "the inputs are int64", map(total, a));
  CHECK_THROWS(TypeError, "input 0 from float64 to the int32", map(twice, a * 0.5));
  CHECK_THROWS(TypeError, "input 0 from float64 to the int32", map(twice, 0.5));
  CHECK_THROWS(OverflowError, "int32", map(twice, int64_t{1} << 40));
  CHECK_THROWS(ValueError, "shapes (3,) (2,)", map(total, a, ones(2)));
}

TEST(map_passes_on_an_exception_from_any_thread) {
  const Tensor a = arange(1 << 19);
  for (const int64_t bad : {0, 1 << 17, (1 << 19) - 1}) {
    const auto picky = [bad](int64_t x) {
      return x == bad ? throw std::range_error("that one") : x;
    };
    CHECK_THROWS(std::range_error, "that one", map(picky, a));
  }
}
