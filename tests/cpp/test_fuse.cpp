// A fused function gives the bits, the layout, the flags and the errors of its operations one by
// one.
#include <cfenv>
#include <random>
#include <thread>
#include <tuple>

#include "check.hpp"

// NOLINTBEGIN(performance-unnecessary-value-param): lambdas take arrays as users write it.
namespace {

template <class Function, class... Arguments>
std::string fused_difference(const Function& function, const Arguments&... arguments) {
  return difference(fuse(function)(arguments...), function(arguments...));
}

/// The same random program for each `seed`, on tensors or on expressions. Its results are all
/// values that nothing else reads, and one that may be read.
template <class Array>
std::tuple<Array, Array, Array> random_program(unsigned seed, std::vector<Array> values,
                                               const Array& table) {
  std::mt19937 random(seed);
  const auto below = [&](std::size_t count) { return static_cast<int64_t>(random() % count); };
  const auto pick = [&] {
    const int64_t count = std::ssize(values);
    return values[below(3) ? count - 1 - below(3) : below(count)];
  };
  const auto next = [&]() -> Array {
    const Array x = pick();
    const Array y = pick();
    const Array z = pick();
    const ReducedAxes axes = x.ndim() == 0 || !below(5) ? all_axes : below(3) ? -1 : 0;
    const bool keepdims = below(4) > 0 || axes.listed();
    switch (below(20)) {
      case 0: return x + y;
      case 1: return x * 1 - y * 0.3;
      case 2: return x * y;
      case 3: return x / (abs(y) + 1);
      case 4: return 2.5 - x;
      case 5: return exp(-1.0 * abs(x));
      case 6: return sqrt(abs(x));
      case 7: return where(x > y, z, 0);
      case 8: return x < 1;
      case 9: return pow(abs(x), below(2) ? 2 : 0.5);
      case 10: return pow(abs(x) + 1, tanh(y));
      case 11: return astype(clip(x, 0, 9), below(2) ? DType::int32 : DType::float32);
      case 12: return table(astype(x > 0, DType::int16) - astype(y > 1, DType::uint8));
      case 13: return sum(x, axes, {.keepdims = keepdims});
      case 14: return max(x, axes, {.keepdims = keepdims});
      case 15: return mean(x, axes, {.keepdims = keepdims});
      case 16: return any(x > 1, axes, {.keepdims = keepdims});
      case 17: return floor_divide(x, 3);
      case 18: return x * 1 - min(x, axes, {.keepdims = keepdims});
      default: return maximum(x, y);
    }
  };
  for (int64_t left = 2 + below(10); left > 0; --left) values.push_back(next());
  const Array any_value = pick();
  return {values.back(), values[values.size() - 2], any_value};
}

/// An array that broadcasts to `shape`, of any dtype and layout.
Tensor random_input(std::mt19937& random, Shape shape) {
  constexpr DType dtypes[] = {DType::float32, DType::float32, DType::float64, DType::float64,
                              DType::int32,   DType::uint8,   DType::float16};
  const Shape whole = shape;
  for (int64_t& length : shape) length = random() % 6 ? length : 1;
  const Tensor a = astype(random::uniform({random(), 0}, shape) * 4, dtypes[random() % 7],
                          random() % 5 ? Order::c : Order::fortran);
  if (random() % 8 == 0) return broadcast_to(a, whole);
  return random() % 6 ? a : flip(a);
}

void check_random_program(unsigned seed, const Shape& shape) {
  std::mt19937 random(seed);
  const Tensor inputs[] = {random_input(random, shape), random_input(random, shape),
                           random_input(random, shape), array({0.5, -1.0, 2.0})};
  const auto program = [&](auto a, auto b, auto c, auto table) {
    return random_program(seed, std::vector{a, b, c}, table);
  };
  const auto [got, second, third] = fuse(program)(inputs[0], inputs[1], inputs[2], inputs[3]);
  const auto want = program(inputs[0], inputs[1], inputs[2], inputs[3]);
  const std::string text = difference(got, get<0>(want)) + difference(second, get<1>(want)) +
                           difference(third, get<2>(want));
  if (!text.empty()) report_failure("seed", static_cast<int>(seed), text);
  CHECK(got.is_contiguous() == get<0>(want).is_contiguous());
}

}  // namespace

TEST(fuse_gives_eager_bits_for_random_programs) {
  const Shape shapes[] = {{}, {1, 40}, {7}, {5, 3}, {9, 70}, {2, 3, 33}, {37, 1}};
  for (unsigned seed = 0; seed < 280; ++seed) check_random_program(seed, shapes[seed % 7]);
  for (unsigned seed = 280; seed < 300; ++seed) check_random_program(seed, {130, 131});
}

TEST(fuse_gives_eager_bits_when_called_again) {
  unsigned seed = 0;
  const auto program = [&](auto a, auto b, auto c, auto table) {
    return get<0>(random_program(seed, std::vector{a, b, c}, table));
  };
  const auto fused = fuse(program);
  const Tensor table = array({0.5, -1.0, 2.0});
  for (seed = 0; seed < 100; ++seed) {
    std::mt19937 random(seed);
    const Shape shape = seed % 2 ? Shape{3, 40} : Shape{50, 33};
    Tensor a = random_input(random, shape);
    Tensor b = random_input(random, shape);
    Tensor c = random_input(random, shape);
    for (int call = 0; call < 5; ++call) {
      CHECK_SAME(fused(a, b, c, table), program(a, b, c, table));
      // Other elements in the same memory, other memory, and then another dtype and layout.
      if (a.is_writable()) assign(a, flip(a));
      b = astype(b + 1, b.dtype());
      if (call == 3) c = a;
    }
  }
}

TEST(fuse_follows_each_change_between_calls) {
  const Tensor a = array({1.0, 2.0});
  const Tensor b = array({5.0, 7.0});
  const auto ratio = fuse([](auto x, auto y, auto number) { return x / y + number; });
  for (const Tensor& y : {a, a, a, b, b, a, b(Slice{0, 1}), b(Slice{0, 1}), b(Slice{1})}) {
    CHECK_SAME(ratio(a, y, 1), a / y + 1);
  }
  const auto plus = fuse([](auto x, Scalar number) { return x + number; });
  const Tensor whole = array({0, 1});
  constexpr int64_t long_one = int64_t{1} << 60;
  for (const Scalar number :
       std::initializer_list<Scalar>{1, 1, 1, 1.0, 2.0, {2, 1}, {2, 3}, long_one, long_one + 1}) {
    CHECK_SAME(plus(whole, number), whole + number);
  }
  for (const Tensor& y : {b, b, zeros(2), b}) {
    take_float_flags();
    ratio(a, y, 1);
    CHECK(take_float_flags() == (y(0).item<bool>() ? 0 : divide_by_zero));
    CHECK(a.storage().use_count() == 1);
  }
  CHECK_THROWS(ValueError, "shapes (2,) (3,)", ratio(a, ones(3), 1));
  CHECK_SAME(ratio(a, b, 1), a / b + 1);

  // What a call keeps stays its own.
  std::vector<Expression> kept;
  const auto keeping = fuse([&](auto x) { return kept.emplace_back(x + 1) * 2; });
  for (const Tensor& x : {a, a, a, b}) CHECK_SAME(keeping(x), (x + 1) * 2);
  CHECK_SAME(kept[2].get(), a + 1);
}

TEST(fuse_reduces_rows_columns_and_all) {
  const Tensor a = random::normal({1, 0}, {300, 200}, DType::float32);
  const auto softmax = [](auto x, int axis) {
    const auto e = exp(x - max(x, axis, {.keepdims = true}));
    return e / sum(e, axis, {.keepdims = true});
  };
  const auto standardized = [](auto x) {
    return (x - mean(x, -1, {.keepdims = true})) / sqrt(var(x, -1, {.keepdims = true}) + 1e-5);
  };
  for (const Tensor& x : {a, transpose(a), a(Slice{.step = -2})}) {
    CHECK(fused_difference(softmax, x, -1).empty());
    CHECK(fused_difference(softmax, x, 0).empty());
    CHECK(fused_difference(standardized, x).empty());
    CHECK(fused_difference([](auto y) { return sqrt(sum(y * y)); }, x).empty());
    CHECK(fused_difference([](auto y) { return mean(abs(y), 1); }, x).empty());
    CHECK(fused_difference([](auto y) { return sum(y * 2, 0, {.initial = 1}); }, x).empty());
  }
}

TEST(fuse_makes_no_temporary_array) {
  // A temporary would have 2**57 bytes.
  const Tensor huge = broadcast_to(array(1.0), {1 << 27, 1 << 27});
  CHECK(fuse([](auto x) { return full({}, (x * 2 + x).shape(-1)); })(huge).item<int>() == 1 << 27);

  const int threads = get_num_threads();
  set_num_threads(2);
  empty_cache();
  const Tensor a = ones({1 << 20});
  CHECK(fuse([](auto x) { return sum(where(x > 0, exp(x - 1), 0) * x); })(a).item<int>() ==
        1 << 20);
  // Each thread's tiles are kept too, but the smallest temporary would be the mask.
  CHECK(cached_bytes() < a.size());
  set_num_threads(threads);
}

TEST(fuse_gathers) {
  const Tensor table = reshape(arange(12.0), {4, 3});
  const Tensor i = array({{3, -1}, {0, 2}});
  CHECK(fused_difference([](auto t, auto k) { return t(k) * 2; }, table, i).empty());
  CHECK(fused_difference([](auto t, auto k) { return t(k, k % 3) + k; }, table, i).empty());
  CHECK(fused_difference([](auto t, auto k) { return (t + 1)(k - 1); }, table, i).empty());
  CHECK(fused_difference([](auto t) { return t(t > 4) + t(1, 2); }, table).empty());
  CHECK(fused_difference([](auto t) { return t(Slice{1}) - t(Slice{0, -1}); }, table).empty());
  CHECK(fused_difference([&](auto k) { return table(0, k % 3) * k; }, i).empty());
  CHECK_THROWS(IndexError, "index 3 is out of bounds for axis 1 with size 3",
               fuse([](auto t, auto k) { return t(k, k) + 1; })(table, i));
  CHECK_THROWS(IndexError, "index 4 is out of bounds for axis 0 with size 4",
               fuse([](auto t, auto k) { return t(k + 1) + 1; })(table, i));
}

TEST(fuse_sees_the_present_values_of_numbers_and_captures) {
  const Tensor a = array({1.0, 2.0});
  double offset = 1;
  const auto line = fuse([&](auto x, double slope) { return x * slope + offset; });
  CHECK_SAME(line(a, 2), array({3.0, 5.0}));
  offset = 10;
  CHECK_SAME(line(a, 3), array({13.0, 16.0}));
  CHECK_SAME(line(astype(a, DType::float32), 3), array({13, 16}, DType::float32));
  CHECK_SAME(line(zeros({0, 2}), 3), zeros({0, 2}));
  CHECK_SAME(fuse([&](auto x) { return line(x + 1, 1) * a; })(a), array({12.0, 26.0}));
  CHECK_SAME(fuse([](auto x) { return matmul(x + 1, x) + x; })(a), array({9.0, 10.0}));
  const auto [low, high] = fuse([](auto x) { return std::pair(x - 1, cumsum(x)); })(a);
  CHECK_SAME(stack({low, high}), array({{0.0, 1.0}, {1.0, 3.0}}));
}

TEST(fuse_may_wrap_its_local_variables) {
  const auto weigh = fuse([](auto x, double first) {
    std::vector<double> weights{first, 2, 3};
    std::vector<int> order{2, 0, 1};
    const auto result = (x * wrap(weights)(Slice{.step = -1}))(wrap(order));
    weights.assign(3, 0);  // As their destructors might.
    order.assign(3, 0);
    return result;
  });
  const auto shift = fuse([](auto x, double first) {
    std::vector<double> offsets{first, 2, 3};
    const auto result = x + wrap(offsets);
    offsets.assign(3, 0);
    return result;
  });
  std::vector<double> data{1, 1, 1};
  for (const double first : {4, 5, 6, 7}) {
    CHECK_SAME(weigh(wrap(data), first), array({first, 3, 2}));
    CHECK_SAME(shift(wrap(data), first), array({first + 1, 3, 4}));
  }
  // What is wrapped outside is not copied.
  CHECK(fuse([](auto x) { return x(Slice{1}); })(wrap(data)).data<double>() == &data[1]);
}

TEST(fuse_converts_numbers_in_the_present_rounding_mode) {
  const Tensor a = ones(3, DType::float32);
  const auto tenth = fuse([](auto x) { return x * 0.1; });
  for (const int mode : {FE_TONEAREST, FE_TONEAREST, FE_DOWNWARD, FE_DOWNWARD, FE_TONEAREST}) {
    std::fesetround(mode);
    CHECK_SAME(tenth(a), a * 0.1);
  }
}

TEST(fuse_computes_the_input_of_a_qualified_call) {
  const auto steps = [](auto x) {
    static_assert(std::is_same_v<decltype(sum(exp(astype(x, DType::float32)))), decltype(x)>);
    x = stridewise::exp(x * 2);
    return stridewise::where(x > 9, x, 0) - stridewise::mean(x);
  };
  CHECK(fused_difference(steps, array({1.0, 2.0})).empty());
}

TEST(fuse_takes_more_arithmetic_than_one_loop_does) {
  const auto series = [](auto x, auto y) {
    auto total = x * y;
    for (int i = 1; i < 50; ++i) total = total + (x - i) * (y + i);
    return total;
  };
  const Tensor a = random::normal({1, 0}, {7, 130}, DType::float32);
  CHECK(fused_difference(series, a, a(0)).empty());
  CHECK(fused_difference(series, a, a * 3).empty());
}

TEST(fuse_takes_a_long_loop) {
  const auto count_up = fuse([](auto x) {
    for (int i = 0; i < 20'000; ++i) x = maximum(x, x) + 1;
    return x;
  });
  CHECK_SAME(count_up(array({0, 1})), array({20'000, 20'001}));
}

TEST(fuse_has_the_eager_errors_and_flags) {
  const Tensor a = array({1, 2, 3}, DType::int8);
  CHECK_THROWS(ValueError, "shapes (3,) (2,)", fuse([](auto x) { return x + ones(2); })(a));
  CHECK_THROWS(OverflowError, "300", fuse([](auto x) { return x + 300; })(a));
  CHECK_THROWS(TypeError, "not supported", fuse([](auto x) { return (x * 0.5) & 1; })(a));
  CHECK_THROWS(ValueError, "negative integer powers", fuse([](auto x) { return pow(x, -x); })(a));
  CHECK_THROWS(AxisError, "axis 1", fuse([](auto x) { return sum(x, 1); })(a));
  CHECK_THROWS(ValueError, "zero-size", fuse([](auto x) { return max(x + 1); })(zeros(0)));
  CHECK(fused_difference([](auto x) { return x < 300; }, a).empty());

  take_float_flags();
  fuse([](auto x) { return x < 1; })(array({0.0, __builtin_nan("")}));
  CHECK(take_float_flags() == 0);
  sqrt(-1.0 * a);
  fuse([](auto x) { return 1 / (x - 1) + 1; })(a);
  CHECK(take_float_flags() == (invalid | divide_by_zero));
}

TEST(fuse_refuses_a_write_to_what_it_has_read) {
  const Tensor a = array({1.0, 2.0});
  const auto after_reading = [&](auto write) {
    const auto function = fuse([&](auto x) {
      Tensor t = ones(2);
      write(t);
      const auto sum = x + t;
      write(t);
      return sum;
    });
    for (int call = 0; call < 3; ++call) CHECK_THROWS(ValueError, "has read", function(a));
  };
  after_reading([](Tensor& t) { t += 1; });
  after_reading([](Tensor& t) { t.at(0) = 5; });
  after_reading([](Tensor& t) { t.at(t > 0) = 5; });
  after_reading([](Tensor& t) { assign(t(Slice{1}), 5); });

  const auto own_array = fuse([](auto x) {
    Tensor t = x * 2;
    t += 1;
    return x + t;
  });
  for (int call = 0; call < 3; ++call) CHECK_SAME(own_array(a), array({4.0, 7.0}));
  assign(a, 0);
}

TEST(fuse_serves_several_threads_at_once) {
  const auto square = fuse([](auto x) { return x * x + 1; });
  int wrong[2] = {};
  const auto work = [&](int number) {
    const Tensor a = arange(100.0 + number);
    for (int i = 0; i < 200; ++i) wrong[number] += !array_equal(square(a), a * a + 1);
  };
  std::thread other(work, 1);
  work(0);
  other.join();
  CHECK(wrong[0] + wrong[1] == 0);
}
// NOLINTEND(performance-unnecessary-value-param)
