#include "linalg/francis.hpp"

#include "core/dimension.hpp"
#include "linalg/rotations.hpp"
#include "linalg/vector_products.hpp"
#include "loop/parallel.hpp"

namespace stridewise::linalg {
namespace {

using kernels::ShortReflection;

/// Rows are strided, so away from the diagonal they are transposed for this many reflections.
constexpr int64_t window = 24;

/// Turns `x` into `(length, 0, 0)`, and returns the reflection that does so.
ShortReflection reflect_onto_axis(double* x) {
  const double size = std::abs(x[0]) + std::abs(x[1]) + std::abs(x[2]);
  if (x[1] == 0 && x[2] == 0) return {0, 0, 0};
  // The squares must neither underflow nor overflow.
  const double scale = size > 0x1p-400 && size < 0x1p400 ? 1 : size < 1 ? 0x1p600 : 0x1p-600;
  const double a = x[0] * scale;
  const double b = x[1] * scale;
  const double c = x[2] * scale;
  const double length = -std::copysign(std::sqrt(a * a + b * b + c * c), a);
  x[0] = length / scale;
  x[1] = x[2] = 0;
  return {(length - a) / length, b / (a - length), c / (a - length)};
}

/// Reflects the first three rows.
void reflect_rows(const Block<double> a, const ShortReflection r) {
  double* x = a.data;
  for (int64_t j = 0; j < a.columns; ++j, x += a.column_step) {
    const double weight = r.tau * (x[0] + r.second * x[1] + r.third * x[2]);
    x[0] -= weight;
    x[1] -= weight * r.second;
    x[2] -= weight * r.third;
  }
}

void reflect_columns(const Block<double>& a, int64_t first, int64_t rows, ShortReflection r) {
  if (rows > 0) kernels::column_kernels().reflect(columns_of(a.part(0, first, rows, 3)), r);
}

/// Reflects rows 0 to 2, then 1 to 3, and so on to the last.
void reflect_far_rows(const Block<double>& a, const ShortReflection* reflections) {
  const Dense<double> columns(a.transposed());
  for (int64_t k = 0; k + 2 < a.rows; ++k)
    reflect_columns(columns, k, columns.rows, reflections[k]);
  copy_block(a, columns.transposed());
}

/// What is left of the bulge in the last row takes a rotation.
void rotate_last_rows(const Block<double>& t, const Block<double>& u, int64_t last) {
  const auto [c, s] =
      make_rotation(t(last - 1, last - 2), t(last, last - 2), t(last - 1, last - 2));
  t(last, last - 2) = 0;
  const Block<double> rows = t.from(last - 1, last - 1).transposed();
  rotate(rows.column(0), rows.column(1), c, s);
  rotate(t.part(0, last - 1, last + 1, 1), t.part(0, last, last + 1, 1), c, s);
  if (u.rows > 0) rotate(u.column(last - 1), u.column(last), c, s);
}

}  // namespace

void francis_sweep(const Block<double>& t, const Block<double>& u, int64_t first, int64_t last,
                   const double (&shifted)[3]) {
  double start[3] = {shifted[0], shifted[1], shifted[2]};
  ShortReflection reflections[window];
  for (int64_t begin = first; begin < last - 1; begin += window) {
    const int64_t end = smaller(begin + window, last - 1);
    for (int64_t k = begin; k < end; ++k) {
      const ShortReflection r = reflections[k - begin] =
          reflect_onto_axis(k == first ? start : &t(k, k - 1));
      // A sweep starts inside coupled rows only where what it would put below this is negligible.
      if (k == first && k > 0) t(k, k - 1) *= 1 - r.tau;
      reflect_rows(t.part(k, k, 3, end + 2 - k), r);
      reflect_columns(t, k, smaller(k + 3, last) + 1, r);
      reflect_columns(u, k, u.rows, r);
    }
    if (end + 2 == t.columns) break;
    reflect_far_rows(t.part(begin, end + 2, end + 2 - begin, t.columns - end - 2), reflections);
  }
  rotate_last_rows(t, u, last);
  poll_interrupt();
}

}  // namespace stridewise::linalg
