// The type rule and the shape rule of elementwise operations, which need no data.
#pragma once

#include <optional>
#include <span>

#include "core/shape_rules.hpp"
#include "kernels/elementwise/table.hpp"
#include "stridewise/tensor.hpp"

namespace stridewise {

/// All that the type rule knows of an input.
struct InputType {
  DType dtype;
  const Scalar* scalar = nullptr;  ///< Set for a scalar, which has no dtype of its own.
};

inline InputType type_of(const Operand& operand) {
  return {operand.dtype(), operand.tensor() ? nullptr : &operand.scalar()};
}

/// The dtype that inputs promote to.
DType promoted_type(std::span<const InputType> inputs);

/// Picks the loop, and checks that `casting` allows the inputs' casts to it. Throws TypeError.
const kernels::Loop& resolve_loop(Operation operation, std::span<const InputType> inputs,
                                  std::optional<DType> dtype = {},
                                  Casting casting = Casting::same_kind);

/// The loop with one result that inputs of `dtype` can run with no cast and no check; else null.
inline const kernels::Loop* unchecked_loop(const kernels::OperationInfo& info, DType dtype) {
  const bool needs_check =
      info.has(kernels::traits::refuses_negative_exponent) && is_integer(dtype);
  // Loops take any nonzero byte for true, so 8-bit integers need no cast to bool.
  if (info.has(kernels::traits::takes_truth) && itemsize(dtype) == 1) dtype = DType::bool_;
  return info.outputs == 1 && !needs_check ? info.exact[static_cast<int>(dtype)] : nullptr;
}

/// The loop that `apply_at` runs, without `value` for a unary operation. As in NumPy, a scalar
/// counts as an array of its default dtype here, and results cast unsafely.
const kernels::Loop& resolve_update_loop(Operation operation, DType target,
                                         std::optional<DType> value);

/// Throws TypeError unless `casting` allows a result to be stored in an `out` array.
void check_output_cast(Operation operation, DType result, DType out, Casting casting);

inline void check_mask(DType dtype) {
  if (dtype != DType::bool_) fail<TypeError>({"where= must be an array of bool, not of ", dtype});
}

/// The shape that the operands broadcast to; each array given as `out` must have just that.
template <class Dim>
SmallVector<Dim> elementwise_shape(std::span<const BasicLayout<Dim>* const> operands,
                                   std::span<const BasicLayout<Dim>* const> outs) {
  SmallVector<Dim> shape;
  for (const BasicLayout<Dim>* operand : operands) {
    if (shape.empty()) {
      shape = operand->shape;
    } else if (!try_broadcast(shape, operand->shape)) {
      std::string shapes;
      for (const BasicLayout<Dim>* each : operands) shapes.append(" ").append(to_text(each->shape));
      fail<ValueError>({"operands could not be broadcast together with shapes", shapes});
    }
  }
  for (const BasicLayout<Dim>* out : outs) {
    if (out->ndim() < shape.size() || !may_fill(shape, out->shape)) {
      fail<ValueError>({"non-broadcastable output operand with shape ", out->shape,
                        " doesn't match the broadcast shape ", shape});
    }
  }
  return shape;
}

/// The order of axes of a new result.
template <class Dim>
AxisOrder elementwise_order(std::span<const BasicLayout<Dim>* const> operands, int ndim,
                            Order order, bool all_fortran) {
  if (order == Order::keep) return common_memory_order(operands, ndim);
  if (order == Order::any) order = all_fortran ? Order::fortran : Order::c;
  return plain_axis_order(ndim, order);
}

/// The layout of the result of a call without options.
template <class Dim>
BasicLayout<Dim> elementwise_layout(std::span<const BasicLayout<Dim>* const> operands,
                                    DType dtype) {
  const SmallVector<Dim> shape = elementwise_shape<Dim>(operands, {});
  const AxisOrder order = common_memory_order(operands, shape.size());
  return dense_layout(shape, itemsize(dtype), &order);
}

}  // namespace stridewise
