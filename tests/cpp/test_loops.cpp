// Each family of inner loops beside a plain loop. Where there is no Python, as under an emulator,
// these are what checks a compiler's or a processor's build of them.
#include <algorithm>
#include <cmath>
#include <numeric>

#include "check.hpp"

namespace {

/// No multiple of any vector's width, so that every loop has a tail.
constexpr int64_t odd_length = 1237;

constexpr DType real_dtypes[] = {DType::int8,    DType::uint8,    DType::int16,   DType::uint16,
                                 DType::int32,   DType::uint32,   DType::int64,   DType::uint64,
                                 DType::float16, DType::bfloat16, DType::float32, DType::float64};

/// Whole numbers from 1 to `highest`, which every dtype holds exactly.
std::vector<double> whole_numbers(unsigned seed, unsigned highest) {
  std::vector<double> numbers(odd_length);
  for (double& number : numbers)
    number = 1 + ((seed = seed * 1664525 + 1013904223) >> 16) % highest;
  return numbers;
}

bool agrees(const Tensor& got, double (*plain)(double, double), const std::vector<double>& x,
            const std::vector<double>& y, double tolerance = 0) {
  const std::vector<double> values = to_vector<double>(got);
  for (int64_t i = 0; i < odd_length; ++i) {
    const double want = plain(x[i], y[i]);
    if (!(std::abs(values[i] - want) <= tolerance * std::abs(want))) return false;
  }
  return true;
}

}  // namespace

#define PLAIN(expression) [](double p, [[maybe_unused]] double q) -> double { return expression; }

TEST(arithmetic_and_casts_in_every_dtype) {
  const std::vector<double> x = whole_numbers(1, 11);
  const std::vector<double> y = whole_numbers(2, 11);
  for (const DType dtype : real_dtypes) {
    const Tensor a = astype(wrap(x), dtype);
    const Tensor b = astype(repeat(wrap(y), 2), dtype)(Slice{.step = 2});
    CHECK(agrees(a * b + 3, PLAIN(p * q + 3), x, y));
    CHECK(agrees(floor_divide(a, b) + a % 3, PLAIN(std::floor(p / q) + std::fmod(p, 3)), x, y));
    CHECK(agrees(where(a < b, maximum(a, 5), b), PLAIN(p < q ? std::max(p, 5.0) : q), x, y));
    CHECK(agrees(real(astype(a, DType::complex64) * b), PLAIN(p * q), x, y));
    for (const DType other : real_dtypes) CHECK(to_vector<double>(astype(a, other)) == x);
  }
}

TEST(elementary_functions_match_the_c_library) {
  std::vector<double> x = whole_numbers(3, 1000);
  for (double& value : x) value /= 64;
  const std::vector<double> y(x.rbegin(), x.rend());
  for (const DType dtype : {DType::float32, DType::float64}) {
    const double tolerance = dtype == DType::float32 ? 5e-7 : 1e-15;
    const Tensor a = astype(wrap(x), dtype);
#define CHECK_FUNCTION(ours, theirs) CHECK(agrees(ours, PLAIN(theirs), x, y, tolerance))
    CHECK_FUNCTION(exp(a), std::exp(p));
    CHECK_FUNCTION(expm1(-a), std::expm1(-p));
    CHECK_FUNCTION(log(a), std::log(p));
    CHECK_FUNCTION(log1p(a), std::log1p(p));
    CHECK_FUNCTION(sin(a), std::sin(p));
    CHECK_FUNCTION(cos(a), std::cos(p));
    CHECK_FUNCTION(tan(a), std::tan(p));
    CHECK_FUNCTION(tanh(a), std::tanh(p));
    CHECK_FUNCTION(arcsin(a / 16), std::asin(p / 16));
    CHECK_FUNCTION(arctan2(a, flip(a)), std::atan2(p, q));
    CHECK_FUNCTION(pow(a, flip(a)), std::pow(p, q));
    CHECK_FUNCTION(cbrt(a), std::cbrt(p));
    CHECK_FUNCTION(sqrt(a), std::sqrt(p));
    CHECK_FUNCTION(rint(a) + floor(-a), std::rint(p) + std::floor(-p));
  }
}

TEST(floating_point_exceptions_are_flagged) {
  const Tensor a = zeros({odd_length});
  take_float_flags();
  exp(a + 1);
  CHECK(take_float_flags() == 0);
  1 / a;
  CHECK(take_float_flags() == divide_by_zero);
  CHECK(all(isnan(log(a - 1))).item<bool>() && take_float_flags() == invalid);
  CHECK(all(isinf(exp(a + 1000))).item<bool>() && take_float_flags() == overflow);
  CHECK(all(isinf(arctanh(a + 1))).item<bool>() && take_float_flags() == divide_by_zero);
  CHECK(all(isnan(sin(a + HUGE_VAL))).item<bool>() && take_float_flags() == invalid);
}

TEST(gathers_masks_and_scatters_of_every_item_size) {
  const std::vector<double> x = whole_numbers(4, 100);
  const std::vector<double> positions = whole_numbers(5, odd_length - 1);
  std::vector<double> gathered;
  std::vector<double> kept;
  std::vector<double> scattered = x;
  for (int64_t i = 0; i < odd_length; ++i) {
    gathered.push_back(x[static_cast<size_t>(positions[i])]);
    scattered[static_cast<size_t>(positions[i])] = x[i];
    if (x[i] > 40) kept.push_back(x[i]);
  }
  const Tensor index = astype(wrap(positions), DType::int32);
  for (const DType dtype :
       {DType::uint8, DType::int16, DType::float32, DType::int64, DType::complex128}) {
    const Tensor a = astype(wrap(x), dtype);
    CHECK(to_vector<double>(a(index)) == gathered && to_vector<double>(a(a > 40)) == kept);
    const Tensor target = copy(a);
    target.at(index) = a;
    CHECK(to_vector<double>(target) == scattered);
    a.at(a > 40) = 0;
    CHECK(agrees(a, PLAIN(p > 40 ? 0 : p), x, x));
    const Tensor turned = transpose(reshape(target(Slice{.stop = 35 * 35}), {35, 35}));
    const std::vector<double> copied = to_vector<double>(copy(turned));
    for (int i = 0; i < 35 * 35; ++i) CHECK(copied[i] == scattered[i % 35 * 35 + i / 35]);
  }
}

TEST(masks_of_every_density_and_with_every_tail) {
  const std::vector<double> x = whole_numbers(8, 100);
  for (const DType dtype : {DType::uint8, DType::int16, DType::float32, DType::int64}) {
    const Tensor whole = astype(wrap(x), dtype);
    for (int64_t length = 130; length < 230; ++length) {
      const Tensor a = whole(Slice{.stop = length});
      const auto limit = static_cast<double>(length * 37 % 100);
      std::vector<double> kept;
      std::vector<int64_t> places;
      for (int64_t i = 0; i < length; ++i) {
        if (x[i] <= limit) continue;
        kept.push_back(x[i]);
        places.push_back(i);
      }
      CHECK(to_vector<double>(a(a > limit)) == kept);
      CHECK(to_vector<int64_t>(nonzero(a > limit)[0]) == places);
      CHECK_SAME(flip(a)(copy(flip(a > limit))), flip(a(a > limit)));
    }
  }
}

TEST(bytes_look_up_a_table) {
  const Tensor table = astype(arange(256) * 167 + 13, DType::uint8);
  const Tensor index = arange(20 * odd_length) * 91 % 256;
  CHECK_SAME(table(astype(index, DType::uint8)), astype(index * 167 + 13, DType::uint8));
}

TEST(sorting_takes_every_length_around_its_networks) {
  for (const DType dtype : {DType::int32, DType::float32, DType::int64}) {
    for (const unsigned highest : {3U, 60'000U}) {
      const std::vector<double> x = whole_numbers(9, highest);
      const Tensor a = astype(wrap(x), dtype);
      for (int64_t length = 0; length < odd_length; length += 1 + length / 80) {
        std::vector<double> sorted(x.begin(), x.begin() + length);
        std::sort(sorted.begin(), sorted.end());
        CHECK(to_vector<double>(sort(a(Slice{.stop = length}))) == sorted);
      }
    }
    const Tensor shuffled = random::permutation({1, 3}, 100'003) - 50'000;
    CHECK_SAME(sort(astype(shuffled, dtype)), astype(arange(-50'000, 50'003), dtype));
  }
}

TEST(reductions_and_sorting_in_every_dtype) {
  const std::vector<double> x = whole_numbers(6, 127);
  std::vector<int64_t> order(odd_length);
  std::iota(order.begin(), order.end(), 0);
  std::stable_sort(order.begin(), order.end(), [&](int64_t i, int64_t j) { return x[i] < x[j]; });
  const double total = std::accumulate(x.begin(), x.end(), 0.0);
  for (const DType dtype : real_dtypes) {
    const Tensor a = astype(wrap(x), dtype);
    CHECK(sum(a, 0, {.dtype = DType::float64}).item<double>() == total);
    CHECK(cumsum(a, 0, DType::int64)(-1).item<double>() == total);
    CHECK(max(a).item<double>() == x[order.back()] && argmin(a).item<int64_t>() == order[0]);
    CHECK_SAME(max(stack({a, a, ones_like(a)}, 1), 1), a);
    CHECK_SAME(argsort(a), wrap(order));
    CHECK_SAME(sort(a), a(order));
    CHECK_SAME(partition(a, 600)(600), a(order[600]));
    CHECK_SAME(sort(a)(searchsorted(sort(a), a)), a);
  }
}

TEST(products_and_decompositions) {
  const std::vector<double> x = whole_numbers(7, 9);
  const Tensor a = reshape(wrap(x)(Slice{.stop = 35 * 35}), {35, 35});
  for (const DType dtype : {DType::int32, DType::float32, DType::float64, DType::complex64}) {
    const Tensor m = astype(a, dtype);
    CHECK(array_equal(matmul(m, m), sum(a(ellipsis, newaxis) * a, 1)));
  }
  const Tensor gram = matmul(a, transpose(a));
  CHECK(allclose(matmul(a, linalg::inv(a)), eye(35)));
  const Tensor lower = linalg::cholesky(gram);
  CHECK(allclose(matmul(lower, transpose(lower)), gram));
  const auto [q, r] = linalg::qr(a);
  CHECK(allclose(matmul(q, r), a));
  CHECK(allclose(flip(square(linalg::svd(a).s)), linalg::eigh(gram).eigenvalues));
  const auto [values, vectors] = linalg::eig(a);
  CHECK(allclose(matmul(a, vectors), vectors * values));
  CHECK_THROWS(LinAlgError, "ingular", linalg::inv(zeros({2, 2})));
}

TEST(random_numbers_have_their_moments) {
  const Tensor normal = random::normal({1, 0}, {40'000}, DType::float32);
  CHECK(allclose(mean(normal), 0, 0, 0.02) && allclose(stddev(normal), 1, 0, 0.02));
  CHECK(allclose(mean(random::uniform({1, 1}, {40'000})), 0.5, 0, 0.01));
  CHECK_SAME(sort(random::permutation({1, 2}, odd_length)), arange(odd_length));
}
