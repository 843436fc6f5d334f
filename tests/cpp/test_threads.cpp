// What docs/cpp.md promises about threads.
#include <cfenv>
#include <chrono>
#include <thread>

#include "check.hpp"

#ifdef __x86_64__
#include <xmmintrin.h>
#endif
#ifdef _OPENMP
#include <omp.h>
#endif

namespace {

/// Large enough for each step to go parallel.
Tensor busy_work(const Tensor& x) {
  const Tensor picked = (x * 3 + 1)(argsort(x));
  const Tensor matrix = reshape(x(Slice{.stop = 128 * 128}), {128, 128});
  return stack({sum(picked(picked > 0)), stddev(exp(x)), sum(matmul(matrix, matrix))});
}

/// MinGW's `fesetenv` would leave the vector unit's mode as it is.
void restore_usual_mode() {
  std::fesetround(FE_TONEAREST);
#ifdef __x86_64__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
#endif
}

Tensor work_input() { return random::normal({1, 0}, {200'000}); }

}  // namespace

TEST(results_do_not_depend_on_the_thread_count) {
  const Tensor x = work_input();
  const Tensor want = busy_work(x);
  const int before = get_num_threads();
  for (const int threads : {1, 3, 8}) {
    set_num_threads(threads);
    CHECK(get_num_threads() == threads);
    CHECK_SAME(busy_work(x), want);
  }
  set_num_threads(before);
}

TEST(workers_take_the_callers_floating_point_mode) {
  const Tensor x = full({1 << 21}, 1e-40, DType::float32);
  const int before = get_num_threads();
  const auto differs_at_any_count = [&](const Tensor& other) {
    set_num_threads(3);
    const Tensor shared = x * 0.3;
    set_num_threads(1);
    CHECK_SAME(shared, x * 0.3);
    restore_usual_mode();
    return !difference(shared, other).empty();
  };
  set_num_threads(3);
  const Tensor nearest = x * 0.3;
  std::fesetround(FE_DOWNWARD);
  const bool down_differs = differs_at_any_count(nearest);
  std::fesetround(FE_UPWARD);
  CHECK(differs_at_any_count(nearest) != down_differs);
#ifdef __x86_64__
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  CHECK(differs_at_any_count(nearest));
#endif
  CHECK(!differs_at_any_count(nearest));
  set_num_threads(before);
}

TEST(threads_share_an_input_and_write_their_own_rows) {
  const Tensor x = work_input();
  const Tensor results = zeros({4, 3});
  std::vector<std::thread> threads;
  threads.reserve(4);
  for (int row = 0; row < 4; ++row)
    threads.emplace_back([&, row] { results.at(row) = busy_work(x); });
  for (std::thread& thread : threads) thread.join();
  CHECK_SAME(results, broadcast_to(busy_work(x), {4, 3}));
  CHECK(x.storage().use_count() == 1);
}

TEST(workers_wake_from_sleep_and_after_an_error) {
  const Tensor x = arange(1 << 19);
  const Tensor bad_index = x + 1;
  const int before = get_num_threads();
  for (const int threads : {4, 2, 5}) {
    set_num_threads(threads);
    CHECK_THROWS(IndexError, "out of bounds", x(bad_index));
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
    CHECK(sum(x).item<int64_t>() == x.size() * (x.size() - 1) / 2);
  }
  set_num_threads(before);
}

#ifdef _OPENMP
TEST(calls_work_inside_the_hosts_parallel_region) {
  const Tensor x = work_input();
  const Tensor bad_index = arange(1, x.size() + 1);
  const Tensor results = zeros({3, 3});
  const int host_threads = omp_get_max_threads();
  int errors = 0;
#pragma omp parallel for num_threads(3) reduction(+ : errors)
  for (int row = 0; row < 3; ++row) {
    restore_usual_mode();  // A worker has the rounding of the test that started it.
    results.at(row) = busy_work(x);
    try {
      x(bad_index);
    } catch (const IndexError&) {
      ++errors;
    }
  }
  CHECK_SAME(results, broadcast_to(busy_work(x), {3, 3}));
  CHECK(errors == 3 && omp_get_max_threads() == host_threads);
}
#endif
