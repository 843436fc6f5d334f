#include "linalg/stack.hpp"

#include <bit>
#include <cmath>

#include "core/float_flags.hpp"
#include "linalg/linalg_rules.hpp"
#include "loop/copy.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise::linalg {

Stack::Stack(const Shape& shape, bool is_complex, int added_axes) : shape_(shape) {
  Shape matrices = shape;
  matrices.resize(shape.size() + added_axes, 1);
  rows_ = row_count(matrices);
  columns_ = matrices.back();
  transposes_ = empty(stack_shape(matrices, {columns_, rows_}),
                      is_complex ? DType::complex128 : DType::float64);
  count_ = element_count(stack_shape(matrices));
}

Stack::Stack(const Shape& shape, bool is_complex) : Stack(shape, is_complex, 0) {}

Stack::Stack(const Tensor& a, bool is_complex) : Stack(a.shape(), is_complex) {
  copy_elements(transposes_, swapaxes(a, -1, -2));
}

Stack Stack::of_vectors(const Shape& shape, bool is_complex) { return {shape, is_complex, 1}; }
Stack Stack::of_scalars(const Shape& shape, bool is_complex) { return {shape, is_complex, 2}; }

Stack::~Stack() = default;

Tensor Stack::result(DType dtype) const {
  return reshape(ascontiguousarray(swapaxes(transposes_, -1, -2), dtype), shape_);
}

void Stack::for_each_range(int64_t count, int64_t sides, RangeFunction body) const {
  constexpr int64_t work_per_step = 32;
  constexpr int64_t overhead_steps = 16;
  const int64_t steps = smaller(rows_, columns_) + sides + overhead_steps;
  const QuietFloatFlags quiet;
  parallel_for(count, total_work(rows_ * columns_ + overhead_steps, steps * work_per_step), body);
}

double largest_magnitude(std::span<const double> values) {
  double largest = 0;
  for (const double value : values) {
    if (std::isnan(value)) return value;
    largest = std::abs(value) > largest ? std::abs(value) : largest;
  }
  return largest;
}

double take_out_scale(std::span<double> values) {
  const double largest = largest_magnitude(values);
  if (largest == 0 || !std::isfinite(largest)) return 1;
  // Within these bounds, the power and its reciprocal are both normal numbers.
  const auto exponent = static_cast<int>(larger(smaller(std::ilogb(largest), 1022), -1022));
  const double scale = std::bit_cast<double>(static_cast<std::uint64_t>(exponent + 1023) << 52);
  const double factor = 1 / scale;
  for (double& value : values) value *= factor;
  return scale;
}

}  // namespace stridewise::linalg
