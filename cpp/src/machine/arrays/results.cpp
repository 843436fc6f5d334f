// The family of a result, and the order in which NumPy would lay out its axes.
#include <algorithm>

#include "core/tensor.hpp"
#include "machine/arrays/operations.hpp"

namespace stridewise::machine {
namespace {

/// From this size on, NumPy's operators put their result in a temporary operand.
constexpr int64_t min_elided_bytes = 256 << 10;

/// The operand whose memory NumPy would reuse, which decides the order of the result's axes.
const Array* elided_operand(const Elementwise& call, const Operands& operands, const Shape& shape) {
  using enum Operation;
  const DType dtype = operands.result_dtype();
  if (call.family != Family::numpy || operands.loop->inputs != 2 || call.operation == remainder ||
      element_count(shape) * itemsize(dtype) < min_elided_bytes || operands.is_quiet) {
    return nullptr;
  }
  const bool commutes = call.operation == add || call.operation == multiply ||
                        (call.operation >= bitwise_and && call.operation <= bitwise_xor);
  for (const Array* array : operands.each()) {
    if (array && !(array->tensor.shape() == shape)) return nullptr;
  }
  for (int i = 0; i <= int{commutes} && call.operation != power; ++i) {
    if (can_overwrite(call, i, dtype)) return operands.arrays[i];
  }
  return nullptr;
}

}  // namespace

std::optional<Family> common_family(Arguments values, std::optional<Family> of_function) {
  unsigned arrays = 0;
  unsigned others = of_function ? 1U << static_cast<int>(*of_function) : 0;
  for (const Value* value : values) {
    if (!value) continue;
    if (const Array* array = value->get<Array>()) arrays |= 1U << static_cast<int>(array->family);
    if (is_scalar(value->tag)) others |= 1U << static_cast<int>(family_of(value->tag));
  }
  constexpr unsigned ours = 1U << static_cast<int>(Family::stridewise);
  if (arrays == ours || (arrays | others) == ours) return Family::stridewise;
  return (arrays | others) & ours ? std::nullopt : std::optional(Family::numpy);
}

bool is_c_ordered(const Layout& layout) {
  std::uint64_t outer = UINT64_MAX;
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    const std::uint64_t stride = magnitude(layout.strides[axis]);
    if (layout.shape[axis] == 1 || stride == 0) continue;
    if (stride > std::exchange(outer, stride)) return false;
  }
  return true;
}

bool is_plainly_c_ordered(const Tensor& a) {
  for (int axis = 0; axis < a.ndim() && a.ndim() > 1; ++axis) {
    if (a.strides()[axis] == 0 && a.shape()[axis] > 1) return false;
  }
  return is_c_ordered(a.layout());
}

Layout result_layout(const Elementwise& call, const Operands& operands, const Shape& shape) {
  const int size = itemsize(operands.result_dtype());
  SmallVector<const Layout*, kernels::max_inputs> layouts;
  for (const Array* array : operands.each()) {
    if (array) layouts.push_back(&array->tensor.layout());
  }
  if (std::ranges::all_of(layouts, [](const Layout* each) { return is_c_ordered(*each); })) {
    return dense_layout(shape, size);
  }
  if (const Array* elided = elided_operand(call, operands, shape)) return elided->tensor.layout();
  const AxisOrder order =
      common_memory_order<int64_t>({layouts.begin(), layouts.end()}, shape.size());
  return dense_layout(shape, size, &order);
}

}  // namespace stridewise::machine
