// What C++'s spellings do, and which of them do not compile.
#include <complex>

#include "check.hpp"

template <class Target>
concept Assignable = requires(Target&& target) { std::forward<Target>(target) = Tensor(); };
template <class Target>
concept Updatable = requires(Target&& target) { std::forward<Target>(target) += 1; };
template <class T>
concept AddsToAnInteger = requires(T x) { x + 1; };

static_assert(!Assignable<Tensor> && Assignable<Tensor&> && Assignable<Selection>);
static_assert(!Updatable<Tensor> && Updatable<const Tensor&> && Updatable<Selection>);
static_assert(!std::is_constructible_v<bool, Tensor>, "`if (a == b)` must not compile");
static_assert(!AddsToAnInteger<std::complex<double>>, "two scalars must not make an array");

TEST(scalars_stand_on_either_side_and_keep_the_dtype) {
  const Tensor a = array({1, -2, 4}, DType::int8);
  CHECK_SAME(10 - a * 2, array({8, 14, 2}, DType::int8));
  CHECK_SAME(2 / a, array({2, -1, 0.5}));
  CHECK_SAME(a % 3, array({1, 1, 1}, DType::int8));
  CHECK_SAME((1 << (a & 3)) | (~a >> 7 ^ +a), array({-2, -2, -5}, DType::int8));
  CHECK_SAME((0 < a) & !(a >= 4), array({true, false, false}));
  CHECK_SAME((1 == a) != (-a <= 0), array({false, false, true}));
  CHECK((astype(a, DType::float32) * std::complex(0.0, 1.0)).dtype() == DType::complex64);
  CHECK_THROWS(OverflowError, "300", a + 300);
  CHECK_THROWS(TypeError, "same_kind", a /= 2);
  CHECK_THROWS(ValueError, "(3,) (2,)", a + arange(2));
}

TEST(selections_are_read_and_updated) {
  const Tensor a = reshape(arange(6), {2, 3});
  const std::vector<int> twice{2, 2, 0};
  a.at(0, twice) += 10;
  a.at(1, Slice{1}) *= a.at(0, Slice{1});
  CHECK_SAME(a, array({{10, 1, 12}, {3, 4, 60}}));
  a.at(a > 11) = 0;
  a.at(1) = a.at(0);
  CHECK_SAME(1 + a.oindex(array({1}), twice), array({{1, 1, 11}}));
  CHECK_SAME(square(a.vindex(0, twice)), array({0, 0, 100}));
  CHECK_THROWS(IndexError, "index 3 is out of bounds", a.at(0, array({0, 3})) -= 1);
  CHECK_THROWS(TypeError, "same_kind", a.at(0, twice) += 0.5);
  CHECK_SAME(a, array({{10, 1, 0}, {10, 1, 0}}));
}

TEST(only_a_temporary_that_nobody_sees_is_reused) {
  constexpr int64_t length = 1 << 13;
  const Tensor a = arange(length);
  Tensor spare = a * 2;
  const char* const address = spare.bytes();
  const Tensor reused = a - -std::move(spare);
  CHECK(reused.bytes() == address);
  CHECK_SAME(reused, arange(0, 3 * length, 3));

  std::vector<int64_t> borrowed(length, 1);
  CHECK_SAME(a(ellipsis) + (wrap(borrowed) + 1), arange(2, length + 2));
  CHECK(a(-1).item<int64_t>() == length - 1 && borrowed[0] == 1);
  CHECK_SAME(copy(a) / 1, arange(length, DType::float64));
  CHECK((copy(a) + ones({1, 1}, DType::int64)).shape() == Shape{1, length});
}

TEST(written_out_numbers_take_numpys_dtypes) {
  CHECK(array({{1}, {2}}).shape() == Shape{2, 1} && array({{1, 2}}).shape() == Shape{1, 2});
  CHECK(array(1).ndim() == 0 && array({1}).ndim() == 1 && array({{}, {}}).shape() == Shape{2, 0});
  CHECK(array({1, true}).dtype() == DType::int64 && array({1, 2.5F}).dtype() == DType::float64);
  CHECK_THROWS(ValueError, "inhomogeneous shape after 1 dimensions", array({{1, 2}, {3}}));
  CHECK_THROWS(ValueError, "inhomogeneous shape after 1 dimensions", array({1, {2}}));
  CHECK_THROWS(ValueError, "inhomogeneous shape after 1 dimensions", array({{1}, 2}));
  CHECK_THROWS(OverflowError, "256", array({256}, DType::uint8));
}

TEST(take_and_put_count_in_c_order_whatever_the_strides) {
  const Tensor a = transpose(reshape(arange(6), {2, 3}));
  const Tensor far = array({-7, 1, 127}, DType::int8);
  CHECK_SAME(take(a, array({{1, -2}})), array({{3, 2}}));
  CHECK_SAME(take(a, far, {}, OutOfBounds::clip), array({0, 3, 5}));
  CHECK_SAME(take(a, far, {}, OutOfBounds::wrap), array({5, 3, 3}));
  CHECK_SAME(take(a, array({true, false}), -1)(0), array({3, 0}));
  CHECK_THROWS(IndexError, "index -7 is out of bounds for axis 0 with size 6", put(a, far, 9));
  CHECK_THROWS(IndexError, "size 0", take(zeros({0}), far, 0, OutOfBounds::wrap));
  CHECK_THROWS(TypeError, "float64", take(a, ones({1})));
  CHECK_THROWS(AxisError, "axis 2", take(a, far, 2));
  CHECK_THROWS(ValueError, "same number of dimensions", take_along_axis(a, far));
  put(a, far, zeros({0}));
  put(a, array({1}), array({7, 8}));
  CHECK_SAME(ravel(a), array({0, 7, 1, 4, 2, 5}));
  CHECK(argwhere(array(3)).shape() == Shape{1, 0});
}

TEST(printing_takes_options) {
  CHECK(to_string(array({0.126, 10}), {.precision = 2}) == "[ 0.13 10.  ]");
  CHECK(to_string(arange(9), {.threshold = 4, .edgeitems = 1}) == "[0 ... 8]");
  CHECK(to_string(arange(4), {.linewidth = 6}) == "[0 1\n 2 3]");
  CHECK(to_string(array({0.1, 3.14159}, DType::bfloat16)) == "[0.1  3.14]");
  CHECK_THROWS(ValueError, "not 101", to_string(ones({1}), {.precision = 101}));
}

TEST(closeness_handles_infinity_nan_and_unsigned_integers) {
  const Tensor inf = array({__builtin_inf()});
  CHECK(allclose(inf, inf) && !allclose(-inf, inf) && !allclose(1, inf));
  CHECK(!allclose(inf - inf, inf - inf));
  CHECK(allclose(array({1}, DType::uint8), array({2}, DType::uint8), 0, 1));
  CHECK(array_equal(arange(2), array({0.0, 1.0})) && !array_equal(ones({1}), ones({2})));
}
