#include "ops/interp.hpp"

#include "core/float_flags.hpp"
#include "ops/sort/searchsorted.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

/// The line through two neighbouring points at `x`. An infinite end makes the usual formula NaN, so
/// then the other end gets a try.
double on_line(double x, const double* xs, const double* ys) {
  if (x == xs[0]) return ys[0];
  const double slope = (ys[1] - ys[0]) / (xs[1] - xs[0]);
  const double y = slope * (x - xs[0]) + ys[0];
  if (!__builtin_isnan(y)) [[likely]] {
    return y;
  }
  const double from_end = slope * (x - xs[1]) + ys[1];
  return __builtin_isnan(from_end) && ys[0] == ys[1] ? ys[0] : from_end;
}

/// The points, and the values beyond their ends.
struct Polyline {
  const double* xs;
  const double* ys;
  int64_t last;
  std::optional<double> left;
  std::optional<double> right;

  /// The value at `x`, given the last knot that is not above it, or -1.
  double at(double x, int64_t knot) const {
    if (knot >= 0 && knot < last) [[likely]] {
      return on_line(x, xs + knot, ys + knot);
    }
    if (knot < 0) return left.value_or(ys[0]);
    if (__builtin_isnan(x) && last > 0) return x;
    return x > xs[last] ? right.value_or(ys[last]) : ys[last];
  }
};

double* doubles(const Tensor& a) { return reinterpret_cast<double*>(a.bytes()); }

}  // namespace

Tensor interp(const Tensor& x, const Tensor& xp, const Tensor& fp, std::optional<double> left,
              std::optional<double> right) {
  Tensor result = allocate(Interp::infer(x, xp, fp, left, right));
  const Tensor queries = ascontiguousarray(x, DType::float64);
  const Tensor knots = ascontiguousarray(xp, DType::float64);
  const Tensor heights = ascontiguousarray(fp, DType::float64);
  const QuietFloatFlags quiet;
  visit_ranks(knots, queries, [&](const int64_t* ranks, int64_t first, int64_t count) {
    const Polyline line{doubles(knots), doubles(heights), knots.size() - 1, left, right};
    const double* from = doubles(queries) + first;
    double* to = doubles(result) + first;
    for (int64_t i = 0; i < count; ++i) to[i] = line.at(from[i], ranks[i] - 1);
  });
  return result;
}

}  // namespace stridewise
