#include "core/float_flags.hpp"
#include "loop/parallel.hpp"
#include "ops/sort/sorting_rules.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise {
namespace {

constexpr int64_t interpolation_work = 128;

/// The line through two neighbouring points at `x`. An infinite end makes the usual formula NaN, so
/// then the other end gets a try.
double on_line(double x, const double* xs, const double* ys) {
  if (x == xs[0]) return ys[0];
  const double slope = (ys[1] - ys[0]) / (xs[1] - xs[0]);
  double y = slope * (x - xs[0]) + ys[0];
  if (__builtin_isnan(y)) y = slope * (x - xs[1]) + ys[1];
  return __builtin_isnan(y) && ys[0] == ys[1] ? ys[0] : y;
}

double* doubles(const Tensor& a) { return reinterpret_cast<double*>(a.bytes()); }

}  // namespace

Tensor interp(const Tensor& x, const Tensor& xp, const Tensor& fp, std::optional<double> left,
              std::optional<double> right) {
  check_interp(xp.shape(), fp.shape(), {x.dtype(), xp.dtype(), fp.dtype()});
  const Tensor queries = ascontiguousarray(x, DType::float64);
  const Tensor knots = ascontiguousarray(xp, DType::float64);
  const Tensor heights = ascontiguousarray(fp, DType::float64);
  const Tensor ranks = searchsorted(knots, queries, Side::right);
  Tensor result = empty(x.shape(), DType::float64);

  const double* xs = doubles(knots);
  const double* ys = doubles(heights);
  const int64_t last = knots.size() - 1;
  const QuietFloatFlags quiet;
  parallel_for(result.size(), interpolation_work, [&](int64_t begin, int64_t end) {
    const auto* following = reinterpret_cast<const int64_t*>(ranks.bytes());
    const double* from = doubles(queries);
    double* to = doubles(result);
    for (int64_t i = begin; i < end; ++i) {
      const int64_t knot = following[i] - 1;
      if (knot < 0) {
        to[i] = left.value_or(ys[0]);
      } else if (knot < last) {
        to[i] = on_line(from[i], xs + knot, ys + knot);
      } else if (__builtin_isnan(from[i]) && last > 0) {
        to[i] = from[i];
      } else {
        to[i] = from[i] > xs[last] ? right.value_or(ys[last]) : ys[last];
      }
    }
  });
  return result;
}

}  // namespace stridewise
