#include "stridewise/values.hpp"

#include "core/tensor.hpp"
#include "ops/values.hpp"
#include "ops/values_rules.hpp"
#include "stridewise/elementwise.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

Shape shape_of_first_items(const Nested& nested) {
  Shape shape;
  for (const Nested* item = &nested; !item->number(); item = item->items().begin()) {
    shape.push_back(std::ssize(item->items()));
    if (shape.back() == 0) break;
  }
  return shape;
}

void collect(const Nested& nested, const Shape& shape, int axis, SmallVector<Scalar>& numbers) {
  const std::optional<Scalar>& number = nested.number();
  if (number ? axis != shape.size()
             : axis == shape.size() || std::ssize(nested.items()) != shape[axis]) {
    fail_ragged(shape, axis);
  }
  if (number) numbers.push_back(*number);
  for (const Nested& item : nested.items()) collect(item, shape, axis + 1, numbers);
}

}  // namespace

Tensor array(const Nested& numbers, std::optional<DType> dtype) {
  const Shape shape = shape_of_first_items(numbers);
  SmallVector<Scalar> flat;
  collect(numbers, shape, 0, flat);
  DType natural = flat.empty() ? DType::float64 : DType::bool_;
  for (const Scalar& number : flat) natural = promote_types(natural, number.dtype());
  Tensor result = empty(shape, dtype.value_or(natural));
  for (int64_t i = 0; i < flat.size(); ++i) {
    flat[i].store(result.dtype(), result.bytes() + i * result.itemsize());
  }
  return result;
}

Tensor linspace(double start, double stop, int64_t count, bool endpoint) {
  return linspace_in(DType::float64, start, stop, count, endpoint);
}

Tensor linspace_in(DType dtype, double start, double stop, int64_t count, bool endpoint) {
  if (count < 0) fail<ValueError>({"the number of samples may not be negative, but got ", count});
  const auto rounded = [dtype](double x) {
    return dtype == DType::float64 ? x : scalar_tensor(x, dtype).item<double>();
  };
  const auto intervals = static_cast<double>(larger(endpoint ? count - 1 : count, 1));
  const double step = rounded(rounded(stop - start) / rounded(intervals));
  Tensor samples = arange(count, dtype);
  // A step that underflows would put every sample at the start.
  if (step == 0) apply(Operation::divide, {samples, intervals}, {.out = &samples});
  apply(Operation::multiply, {samples, step == 0 ? stop - start : step}, {.out = &samples});
  apply(Operation::add, {samples, start}, {.out = &samples});
  if (endpoint && count > 1) samples.at(-1) = stop;
  return samples;
}

Tensor eye(int64_t rows, std::optional<int64_t> columns, int64_t k, DType dtype) {
  Tensor result = zeros({rows, columns.value_or(rows)}, dtype);
  Tensor line = diagonal(result, k);
  line.set_writable(true);
  assign(line, 1);
  return result;
}

Tensor full_like(const Tensor& a, const Operand& value, std::optional<DType> dtype) {
  Tensor result = empty_like(a, dtype);
  assign(result, value);
  return result;
}

}  // namespace stridewise
