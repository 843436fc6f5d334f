// Races Stridewise against Eigen, xtensor and a plain loop, on the same memory. Each result is
// checked against the loop's, and each time is the best of several rounds in which all take turns.
//
//     race [SIDE]      SIDE x SIDE float32 matrices; by default 64 and then 2048
#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <functional>
#include <memory>
#include <stridewise/eigen.hpp>
#include <stridewise/stridewise.hpp>

#ifdef WITH_XTENSOR
#include <xtensor/xadapt.hpp>
#include <xtensor/xindex_view.hpp>
#include <xtensor/xtensor.hpp>
#include <xtensor/xview.hpp>
#define XTENSOR(...) [&] { return from_xtensor(__VA_ARGS__); }
#else
#define XTENSOR(...) nullptr
#endif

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
  Work xtensor = nullptr;
};

#ifdef WITH_XTENSOR
/// Evaluates an expression into a new container of fixed rank, which is xtensor's fastest.
template <std::size_t Rank = 2, class Expression>
auto evaluated(const Expression& expression) {
  return xt::xtensor<float, Rank>(expression);
}

template <std::size_t Rank>
Tensor from_xtensor(xt::xtensor<float, Rank>&& result) {
  return wrap(std::move(result));
}

template <class T, std::size_t Rank = 2>
auto adapted(const Tensor& a) {
  std::array<std::size_t, Rank> shape;
  std::copy(a.shape().begin(), a.shape().end(), shape.begin());
  return xt::adapt(a.data<T>(), a.size(), xt::no_ownership(), shape);
}
#endif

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
  const float* pa = a.data<float>();
  const float* pb = b.data<float>();
  const bool* pmask = mask.data<bool>();
#ifdef WITH_XTENSOR
  decltype(adapted<float>(a)) xa = adapted<float>(a);
  decltype(adapted<float>(b)) xb = adapted<float>(b);
  std::vector<std::ptrdiff_t> xrows = to_vector<std::ptrdiff_t>(rows);
#endif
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
       },
       XTENSOR(evaluated(xt::view(in.xa, xt::range(0, in.n, 2), xt::range(0, in.n, 2))))},
      {"copy a.T", [&] { return copy(transpose(in.a)); },
       [&] { return from_eigen(Matrix(in.ea.transpose())); },
       [=, a = in.pa] {
         return filled(n * n, [=](float* out) {
           for (int64_t i = 0; i < n; ++i) {
             for (int64_t j = 0; j < n; ++j) out[i * n + j] = a[j * n + i];
           }
         });
       },
       XTENSOR(evaluated(xt::transpose(in.xa)))},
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
       },
       XTENSOR(evaluated(xt::view(in.xa, xt::keep(in.xrows), xt::all())))},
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
       },
       XTENSOR(evaluated<1>(xt::filter(in.xa, adapted<bool>(in.mask))))},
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

/// A plain loop over both matrices.
template <class Formula>
Work each(const Inputs& in, Formula formula) {
  return [formula, size = in.size, a = in.pa, b = in.pb] {
    return filled(size, [=](float* out) {
      for (int64_t i = 0; i < size; ++i) out[i] = formula(a[i], b[i]);
    });
  };
}

std::vector<Workload> arithmetic(const Inputs& in) {
  const int64_t n = in.n;
  constexpr auto chain = [](const auto& x, const auto& y) { return (x * 2.0F + y) * y; };
  const Work eigen = [&] { return from_eigen(Matrix((in.ea * 2 + in.eb) * in.eb)); };
  const Work xtensor = XTENSOR(evaluated((in.xa * 2.0F + in.xb) * in.xb));
  return {
      {"a + b", [&] { return in.a + in.b; }, [&] { return from_eigen(Matrix(in.ea + in.eb)); },
       each(in, [](float x, float y) { return x + y; }), XTENSOR(evaluated(in.xa + in.xb))},
      {"(a * 2 + b) * b", [&in, chain] { return chain(in.a, in.b); }, eigen, each(in, chain),
       xtensor},
      {"the same by fuse", [&in, fused = fuse(chain)] { return fused(in.a, in.b); }, eigen,
       each(in, chain), xtensor},
      {"the same by map", [&in, chain] { return map<float>(chain, in.a, in.b); }, eigen,
       each(in, chain), xtensor},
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
       nullptr, each(in, chain)},
      {"exp(a)", [&] { return exp(in.a); }, [&] { return from_eigen(Matrix(in.ea.exp())); },
       each(in, [](float x, float) { return std::exp(x); }), XTENSOR(evaluated(xt::exp(in.xa)))},
  };
}

// A macro, since Eigen's and xtensor's expressions must not outlive the statement.
#define GELU(x) (0.5F * (x) * (1.0F + tanh(0.79788456F * ((x) + 0.044715F * (x) * (x) * (x)))))

std::vector<Workload> formulas(const Inputs& in) {
  const int64_t n = in.n;
  const auto gelu = fuse([](const auto& x) { return GELU(x); });
  const auto softmax = fuse([](const auto& x) {
    const auto e = exp(x - max(x, -1, {.keepdims = true}));
    return e / sum(e, -1, {.keepdims = true});
  });
  const auto normalize = fuse([](const auto& pixels, const auto& means, const auto& deviations) {
    return (astype(pixels, DType::float32) / 255 - means) / deviations;
  });
  const Tensor image = random::integers({0, 4}, {n, n, 3}, 0, 255, DType::uint8);
  const Tensor means = array({0.485, 0.456, 0.406}, DType::float32);
  const Tensor deviations = array({0.229, 0.224, 0.225}, DType::float32);
  return {
      {"GELU by fuse", [&in, gelu] { return gelu(in.a); },
       [&] { return from_eigen(Matrix(GELU(in.ea))); },
       each(in,
            [](float x, float) {
              using std::tanh;
              return GELU(x);
            }),
       XTENSOR(evaluated(GELU(in.xa)))},
      {"softmax by fuse", [&in, softmax] { return softmax(in.a); },
       [&, n] {
         Matrix e(n, n);
         for (int64_t i = 0; i < n; ++i) {
           e.row(i) = (in.ea.row(i) - in.ea.row(i).maxCoeff()).exp();
           e.row(i) /= e.row(i).sum();
         }
         return from_eigen(std::move(e));
       },
       [=, a = in.pa] {
         return filled(n * n, [=](float* out) {
           for (const float* row = a; row < a + n * n; row += n, out += n) {
             const float largest = *std::max_element(row, row + n);
             double total = 0;
             for (int64_t j = 0; j < n; ++j) total += out[j] = std::exp(row[j] - largest);
             for (int64_t j = 0; j < n; ++j) out[j] /= static_cast<float>(total);
           }
         });
       }},
      {"normalize RGB by fuse", [=] { return normalize(image, means, deviations); }, nullptr,
       [=] {
         return filled(n * n * 3, [&, pixels = image.data<std::uint8_t>()](float* out) {
           std::array<float, 3> mean;
           std::array<float, 3> deviation;
           std::copy_n(means.data<float>(), 3, mean.begin());
           std::copy_n(deviations.data<float>(), 3, deviation.begin());
           for (int64_t i = 0; i < n * n * 3; i += 3) {
             for (int c = 0; c < 3; ++c) {
               out[i + c] = (static_cast<float>(pixels[i + c]) / 255 - mean[c]) / deviation[c];
             }
           }
         });
       }},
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
  for (const Work& work : {row.stridewise, row.eigen, row.xtensor}) {
    if (work && !allclose(fresh_result(work), want, 2e-6, 0)) return false;
  }
  const int threads = get_num_threads();
  const Work columns[] = {row.stridewise, row.stridewise, row.eigen, row.xtensor, row.loop};
  double best[] = {HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL, HUGE_VAL};
  for (int round = 0; round < 7; ++round) {
    for (int i = 0; i < 5; ++i) {
      set_num_threads(i == 1 ? 1 : threads);
      if (columns[i]) best[i] = std::min(best[i], microseconds(columns[i]));
    }
  }
  std::printf("%-24s", row.name);
  for (const double time : best)
    time < HUGE_VAL ? std::printf("%12.2f", time) : std::printf("%12s", "-");
  std::printf("%12.2f\n", std::min({best[2], best[3], best[4]}) / best[0]);
  return true;
}

}  // namespace

int main(int count, char** arguments) {
  const Shape sides = count > 1 ? Shape{std::strtoll(arguments[1], nullptr, 10)} : Shape{64, 2048};
  for (const int64_t side : sides) {
    if (side < 1 || side > 16384) return std::puts("usage: race [SIDE from 1 to 16384]"), 2;
    const Inputs inputs(side);
    std::printf("\nmicroseconds, side %-5d%12s%12s%12s%12s%12s%12s\n", static_cast<int>(side),
                "Stridewise", "one thread", "Eigen", "xtensor", "plain loop", "x best peer");
    for (const auto group : {slicing, gathers, masks, arithmetic, formulas}) {
      for (const Workload& row : group(inputs)) {
        if (!race(row, inputs)) return std::printf("%s: the results differ\n", row.name), 1;
      }
    }
  }
}
