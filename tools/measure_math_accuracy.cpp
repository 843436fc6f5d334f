// Measures the vector math routines against the C library in a wider type. docs/accuracy.md says
// how to build it for each instruction set.
//
//   measure_math_accuracy [samples per function] [function]
//
// It fails if an error exceeds its bound, if a lane's result depends on its neighbours, or if the
// floating-point flags are not those that the exact result calls for.
#include <cfenv>
#include <cmath>
#include <cstdio>
#include <cstdlib>

#include "kernels/math/math.hpp"

namespace {

namespace target = stridewise::kernels::STRIDEWISE_TARGET;
namespace math = target::math;
using target::lanes;
using target::Vector;

template <class T>
using Wide = std::conditional_t<std::is_same_v<T, float>, double, long double>;

constexpr int watched_flags = FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW | FE_UNDERFLOW;

/// Flags are slow to read, so they are checked for one vector in this many.
constexpr int flag_period = 17;

template <class T>
struct Function {
  const char* name;
  double bound;
  Vector<T> (*routine)(Vector<T>, Vector<T>);
  Wide<T> (*reference)(Wide<T>, Wide<T>);
};

// clang-format off
#define UNARY(name, c_name, bound) \
  {#name, bound, [](auto x, auto) { return math::name(x); }, [](auto x, auto) { return std::c_name(x); }}
#define BINARY(name, c_name, bound) \
  {#name, bound, [](auto x, auto y) { return math::name(x, y); }, [](auto x, auto y) { return std::c_name(x, y); }}

template <class T>
const Function<T> functions[] = {
    UNARY(exp, exp, 2),       UNARY(exp2, exp2, 2),     UNARY(expm1, expm1, 2),
    UNARY(log, log, 2),       UNARY(log2, log2, 2),     UNARY(log10, log10, 2),
    UNARY(log1p, log1p, 2),   BINARY(pow, pow, 2),      UNARY(cbrt, cbrt, 2),
    UNARY(sin, sin, 2),       UNARY(cos, cos, 2),       UNARY(tan, tan, 3.5),
    UNARY(arcsin, asin, 2),   UNARY(arccos, acos, 2),   UNARY(arctan, atan, 2),
    BINARY(arctan2, atan2, 2),
    UNARY(sinh, sinh, 2),     UNARY(cosh, cosh, 2),     UNARY(tanh, tanh, 2),
    UNARY(arcsinh, asinh, 2), UNARY(arccosh, acosh, 2), UNARY(arctanh, atanh, 2.5)};
// clang-format on

/// Seeded arguments, drawn in turn from families that stress different steps of the routines.
template <class T>
class Sampler {
 public:
  T draw(long family) {
    const double sign = next() % 2 == 0 ? 1 : -1;
    switch (family % 8) {
      case 0: return any_number();
      case 1: return static_cast<T>(sign * uniform(0, 1));
      case 2: return static_cast<T>(uniform(0, 4));
      case 3: return static_cast<T>(sign * std::exp2(uniform(-8, 11)));
      case 4: return static_cast<T>(sign * std::exp2(uniform(-70, 45)));
      case 5:
        return static_cast<T>(1 + sign * std::exp2(-uniform(0, 1) * uniform(0, Limits::digits)));
      case 6: return static_cast<T>(std::floor(std::exp2(uniform(0, 41))) * (std::acos(-1.0L) / 2));
      default: return next() % 4 == 0 ? special(sign) : static_cast<T>(uniform(0.9, 1.2));
    }
  }

  /// An exponent that spreads the powers of x over the whole range, and a little beyond.
  T exponent_for(T x) {
    const double y = uniform(-1.1, 1.1) * Limits::max_exponent / std::log2(std::fabs(x));
    return static_cast<T>(x < 0 ? std::round(y) : y);
  }

 private:
  using Limits = std::numeric_limits<T>;

  std::uint64_t next() {
    state_ = state_ * 6364136223846793005U + 1442695040888963407U;
    return state_ ^ (state_ >> 32);
  }

  double uniform(double low, double high) {
    return low + (high - low) * static_cast<double>(next() >> 11) * 0x1p-53;
  }

  T any_number() {
    const std::uint64_t bits = next();
    const T x = target::load<T>(&bits);
    return std::isnan(x) ? Limits::quiet_NaN() : x;
  }

  T special(double sign) {
    const T values[] = {0,
                        0.5,
                        1,
                        2,
                        3,
                        Limits::denorm_min(),
                        Limits::min(),
                        Limits::max(),
                        Limits::infinity(),
                        Limits::quiet_NaN()};
    return static_cast<T>(sign) * values[next() % (sizeof(values) / sizeof(T))];
  }

  std::uint64_t state_ = 1;
};

/// The error in units of the exact result's last place. A wrong special value is infinitely far.
template <class T>
double ulp_error(T found, Wide<T> exact) {
  using Limits = std::numeric_limits<T>;
  const T rounded = static_cast<T>(exact);
  if (std::isnan(rounded) || std::isnan(found))
    return std::isnan(rounded) == std::isnan(found) ? 0 : INFINITY;
  if (std::signbit(found) != std::signbit(rounded)) return INFINITY;
  if (std::isinf(rounded) || exact == 0) return found == rounded ? 0 : INFINITY;
  const int binade =
      std::fabs(exact) < Limits::min() ? Limits::min_exponent - 1 : std::ilogb(exact);
  return static_cast<double>(std::scalbn(std::fabs(found - exact), Limits::digits - 1 - binade));
}

/// Whether one argument raises the right flags, and gives `expected` when it fills a vector.
template <class T>
bool behaves_alone(const Function<T>& function, T x, T y, T expected) {
  std::feclearexcept(watched_flags);
  const T found = function.routine(target::splat<Vector<T>>(x), target::splat<Vector<T>>(y))[0];
  const int raised = std::fetestexcept(watched_flags);
  std::feclearexcept(watched_flags);
  const volatile T rounded = static_cast<T>(function.reference(x, y));
  const int wanted = std::fetestexcept(watched_flags);
  // C leaves it open whether a tiny result that equals its argument, or is exact, underflows.
  const bool is_open = std::fabs(rounded) <= std::numeric_limits<T>::min() && rounded != 0;
  const bool same = std::isnan(found) ? std::isnan(expected) : found == expected;
  if (same && ((raised ^ wanted) & ~(is_open ? FE_UNDERFLOW : 0)) == 0) return true;
  std::printf("%s(%a, %a): %a alone and %a in company, flags %#x for %#x\n", function.name, x, y,
              found, expected, raised, wanted);
  return false;
}

template <class T>
bool measure(const Function<T>& function, long samples) {
  const bool is_pow = std::strcmp(function.name, "pow") == 0;
  Sampler<T> sampler;
  double worst = 0;
  T worst_x = 0;
  T worst_y = 0;
  bool behaves = true;
  for (long round = 0; round * lanes<T> < samples; ++round) {
    Vector<T> x{};
    Vector<T> y{};
    for (int i = 0; i < lanes<T>; ++i) {
      // Every other vector mixes the families, so that rare lanes sit beside ordinary ones.
      x[i] = sampler.draw(round / 2 + (round % 2) * i);
      y[i] = is_pow && round / 16 % 2 == 0 ? sampler.exponent_for(x[i]) : sampler.draw(round / 32);
    }
    const Vector<T> found = function.routine(x, y);
    for (int i = 0; i < lanes<T>; ++i) {
      const double error = ulp_error<T>(found[i], function.reference(x[i], y[i]));
      if (error > worst) worst = error, worst_x = x[i], worst_y = y[i];
      if (behaves && round % flag_period == 0)
        behaves = behaves_alone<T>(function, x[i], y[i], found[i]);
    }
  }
  std::printf("%-8s float%zu %5.2f ULP at (%a, %a)\n", function.name, 8 * sizeof(T), worst, worst_x,
              worst_y);
  return behaves && worst <= function.bound;
}

template <class T>
bool measure_all(long samples, const char* only) {
  bool passed = true;
  for (const Function<T>& function : functions<T>) {
    if (only == nullptr || std::strcmp(only, function.name) == 0)
      passed &= measure(function, samples);
  }
  return passed;
}

}  // namespace

int main(int argc, char** argv) {
  const long samples = argc > 1 ? std::strtol(argv[1], nullptr, 10) : 1'000'000;
  const char* only = argc > 2 ? argv[2] : nullptr;
  const bool floats_pass = measure_all<float>(samples, only);
  const bool doubles_pass = measure_all<double>(samples, only);
  return floats_pass && doubles_pass ? EXIT_SUCCESS : EXIT_FAILURE;
}
