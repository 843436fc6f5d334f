// Races Stridewise against Eigen and a plain loop, on the same memory. Each result is checked
// against the loop's, and each time is the best of several rounds in which the three take turns.
//
//     race [SIDE]      SIDE x SIDE float32 matrices; by default 64 and then 2048
#include <algorithm>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <stridewise/eigen.hpp>
#include <stridewise/stridewise.hpp>

namespace {

using namespace stridewise;
using std::int64_t;
using Matrix = Eigen::Array<float, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
using Vector = Eigen::ArrayXf;
using Dense = Eigen::Stride<0, 0>;
using Work = std::function<Tensor()>;

/// Each contestant makes a new array, or writes to one that is there.
struct Workload {
  const char* name;
  Work stridewise;
  Work eigen;  ///< Empty where Eigen has no such operation.
  Work loop;
};

/// A plain loop's result: `fill` gets uninitialized memory, and may return how much it used.
template <class Fill>
Tensor filled(int64_t count, const Fill& fill) {
  float* const data = new float[count];
  if constexpr (std::is_void_v<decltype(fill(data))>) {
    fill(data);
  } else {
    count = fill(data);
  }
  return wrap(data, {count}, {}, std::default_delete<float[]>());
}

struct Inputs {
  explicit Inputs(int64_t side) : n(side) {}

  int64_t n;
  int64_t size = n * n;
  Tensor a = random::uniform({0, 0}, {n, n}, DType::float32);
  Tensor b = random::uniform({0, 1}, {n, n}, DType::float32);
  Tensor flat = ravel(a);
  Tensor rows = random::permutation({0, 2}, n);
  Tensor positions = random::permutation({0, 3}, size);
  Tensor mask = b < 0.5;
  Tensor target = copy(a);

  Eigen::Map<const Matrix> ea = to_eigen<const Matrix, Dense>(a);
  Eigen::Map<const Matrix> eb = to_eigen<const Matrix, Dense>(b);
  const float* pa = Elements<const float>(a).data();
  const float* pb = Elements<const float>(b).data();
  const bool* pmask = Elements<const bool>(mask).data();
};

std::vector<Workload> slicing(const Inputs& in) {
  const int64_t n = in.n;
  const int64_t half = (n + 1) / 2;
  return {
      {"copy a[::2, ::2]", [&] { return copy(in.a(Slice{.step = 2}, Slice{.step = 2})); },
       [&, half] {
         return from_eigen(Matrix(in.ea(Eigen::seqN(0, half, 2), Eigen::seqN(0, half, 2))));
       },
       [=, a = in.pa] {
         return filled(half * half, [=](float* out) {
           for (int64_t i = 0; i < half; ++i) {
             for (int64_t j = 0; j < half; ++j) out[i * half + j] = a[2 * i * n + 2 * j];
           }
         });
       }},
      {"copy a.T", [&] { return copy(transpose(in.a)); },
       [&] { return from_eigen(Matrix(in.ea.transpose())); },
       [=, a = in.pa] {
         return filled(n * n, [=](float* out) {
           for (int64_t i = 0; i < n; ++i) {
             for (int64_t j = 0; j < n; ++j) out[i * n + j] = a[j * n + i];
           }
         });
       }},
  };
}

std::vector<Workload> gathers(const Inputs& in) {
  const int64_t n = in.n;
  const std::span rows(Elements<const int64_t>(in.rows).data(), in.rows.size());
  const std::span positions(Elements<const int64_t>(in.positions).data(), in.positions.size());
  return {
      {"a[rows]", [&] { return in.a(in.rows); },
       [&, rows] { return from_eigen(Matrix(in.ea(rows, Eigen::indexing::all))); },
       [=, a = in.pa] {
         return filled(n * n, [=](float* out) {
           for (int64_t i = 0; i < n; ++i) std::copy_n(a + rows[i] * n, n, out + i * n);
         });
       }},
      {"flat[positions]", [&] { return in.flat(in.positions); },
       [&, positions] { return from_eigen(Vector(to_eigen<Vector, Dense>(in.flat)(positions))); },
       [=, a = in.pa] {
         return filled(n * n, [=](float* out) {
           for (int64_t i = 0; i < n * n; ++i) out[i] = a[positions[i]];
         });
       }},
  };
}

std::vector<Workload> masks(const Inputs& in) {
  const int64_t size = in.size;
  using Mask = Eigen::Array<bool, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
  return {
      {"a[mask]", [&] { return in.a(in.mask); }, nullptr,
       [=, a = in.pa, mask = in.pmask] {
         return filled(size, [=](float* out) {
           int64_t count = 0;
           for (int64_t i = 0; i < size; ++i) {
             out[count] = a[i];
             count += mask[i];
           }
           return count;
         });
       }},
      {"a[mask] = 0",
       [&] {
         in.target.at(in.mask) = 0;
         return in.target;
       },
       [&] {
         auto target = to_eigen<Matrix, Dense>(in.target);
         target = to_eigen<const Mask, Dense>(in.mask).select(0.0F, target);
         return in.target;
       },
       [&, size, mask = in.pmask] {
         float* const target = Elements<float>(in.target).data();
         for (int64_t i = 0; i < size; ++i) target[i] = mask[i] ? 0 : target[i];
         return in.target;
       }},
  };
}

std::vector<Workload> arithmetic(const Inputs& in) {
  const int64_t n = in.n;
  const auto each = [size = in.size, a = in.pa, b = in.pb](auto formula) -> Work {
    return [=] {
      return filled(size, [=](float* out) {
        for (int64_t i = 0; i < size; ++i) out[i] = formula(a[i], b[i]);
      });
    };
  };
  const Work chain = each([](float x, float y) { return (x * 2 + y) * y; });
  return {
      {"a + b", [&] { return in.a + in.b; }, [&] { return from_eigen(Matrix(in.ea + in.eb)); },
       each([](float x, float y) { return x + y; })},
      {"(a * 2 + b) * b", [&] { return (in.a * 2 + in.b) * in.b; },
       [&] { return from_eigen(Matrix((in.ea * 2 + in.eb) * in.eb)); }, chain},
      {"the same by Accessor",
       [&, n] {
         const Accessor<const float, 2> a(in.a);
         const Accessor<const float, 2> b(in.b);
         return filled(n * n, [&](float* out) {
           for (int64_t i = 0; i < n; ++i) {
             for (int64_t j = 0; j < n; ++j) out[i * n + j] = (a(i, j) * 2 + b(i, j)) * b(i, j);
           }
         });
       },
       nullptr, chain},
      {"exp(a)", [&] { return exp(in.a); }, [&] { return from_eigen(Matrix(in.ea.exp())); },
       each([](float x, float) { return std::exp(x); })},
  };
}

double microseconds(const Work& work) {
  using Clock = std::chrono::steady_clock;
  const Clock::time_point start = Clock::now();
  std::chrono::duration<double, std::micro> spent{};
  int calls = 0;
  for (; spent.count() < 5000; spent = Clock::now() - start) {
    work();
    ++calls;
  }
  return spent.count() / calls;
}

/// Prints a row, or returns false if a result is wrong.
bool race(const Workload& row, const Inputs& in) {
  const auto fresh_result = [&](const Work& work) {
    assign(in.target, in.a);
    return ravel(copy(work()));
  };
  const Tensor want = fresh_result(row.loop);
  for (const Work& work : {row.stridewise, row.eigen}) {
    if (work && !allclose(fresh_result(work), want, 1e-6, 0)) return false;
  }
  const int threads = get_num_threads();
  const Work columns[] = {row.stridewise, row.stridewise, row.eigen, row.loop};
  double best[] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  for (int round = 0; round < 7; ++round) {
    for (int i = 0; i < 4; ++i) {
      set_num_threads(i == 1 ? 1 : threads);
      if (columns[i]) best[i] = std::min(best[i], microseconds(columns[i]));
    }
  }
  std::printf("%-24s", row.name);
  for (const double time : best)
    time < HUGE_VAL ? std::printf("%12.2f", time) : std::printf("%12s", "-");
  std::printf("%12.2f\n", std::min(best[2], best[3]) / best[0]);
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  const Shape sides = count > 1 ? Shape{std::strtoll(arguments[1], nullptr, 10)} : Shape{64, 2048};
  for (const int64_t side : sides) {
    if (side < 1 || side > 16384) return std::puts("usage: race [SIDE from 1 to 16384]"), 2;
    const Inputs inputs(side);
    std::printf("\nmicroseconds, side %-5d%12s%12s%12s%12s%12s\n", static_cast<int>(side),
                "Stridewise", "one thread", "Eigen", "plain loop", "x best peer");
    for (const auto group : {slicing, gathers, masks, arithmetic}) {
      for (const Workload& row : group(inputs)) {
        if (!race(row, inputs)) return std::printf("%s: the results differ\n", row.name), 1;
      }
    }
  }
}
