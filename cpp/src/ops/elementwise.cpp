#include "stridewise/elementwise.hpp"

#include "core/tensor.hpp"
#include "kernels/elementwise/cast.hpp"
#include "kernels/moving/masks.hpp"
#include "loop/map.hpp"
#include "loop/overlap.hpp"
#include "ops/direct_call.hpp"
#include "ops/elementwise.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

using kernels::Loop;
using kernels::max_inputs;
using kernels::max_operands;
using kernels::OperationInfo;
namespace traits = kernels::traits;

bool has_options(const ApplyOptions& options) {
  return options.second_out || options.where || options.dtype || options.order != Order::keep;
}

/// One call, from the checks to the loop.
class Call {
 public:
  Call(Operation operation, std::span<const Operand> inputs, const ApplyOptions& options,
       int results, unsigned expendable = 0)
      : info_(kernels::operation_info(operation)),
        where_(options.where),
        expendable_(where_ ? 0 : expendable) {
    if (info_.outputs != results) {
      fail<TypeError>({info_.name, " has ", info_.outputs, " results, not ", results});
    }
    SmallVector<InputType, max_inputs> types;
    for (const Operand& input : inputs) types.push_back(type_of(input));
    const std::span type_span(types.begin(), types.end());
    loop_ = &resolve_loop(operation, type_span, options.dtype, options.casting);
    for (int i = 0; i < info_.inputs; ++i) {
      operands_[i] = inputs[i].tensor();
      if (operands_[i]) continue;
      operands_[i] = &own(allocate({}, loop_->dtypes[i]));
      store_input(info_, *loop_, type_span, i, operands_[i]->bytes());
    }
    if (where_) check_mask(where_->dtype());
    operands_[info_.inputs] = options.out;
    if (results == 2) operands_[info_.inputs + 1] = options.second_out;
    for (int i = info_.inputs; i < count(); ++i) {
      if (!operands_[i]) continue;
      check_writable(*operands_[i], "output array");
      check_output_cast(operation, loop_->dtypes[i], operands_[i]->dtype(), options.casting);
    }
    separate_from_outputs(allocate_outputs(options.order));
  }

  void run() {
    if (info_.inputs == 2 && result(0).size() > 0) {
      check_second_input(info_, *loop_, *operands_[1], where_);
    }
    run_with_flags(info_, [&] { map_elements(*loop_, std::span(operands_, count()), where_); });
  }

  const Tensor& result(int number) const { return *operands_[info_.inputs + number]; }

 private:
  int count() const { return loop_->operand_count(); }
  const Tensor& own(Tensor tensor) { return owned_.emplace_back(std::move(tensor)); }

  /// Returns the outputs that the caller gave.
  SmallVector<const Tensor*, 2> allocate_outputs(Order order) {
    SmallVector<const Layout*> layouts;
    SmallVector<const Tensor*, 2> given;
    bool all_fortran = order == Order::any;
    if (where_) layouts.push_back(&where_->layout());
    for (int i = 0; i < count(); ++i) {
      if (!operands_[i]) continue;
      layouts.push_back(&operands_[i]->layout());
      all_fortran = all_fortran && operands_[i]->is_contiguous(Order::fortran);
      if (i >= info_.inputs) given.push_back(operands_[i]);
    }
    const std::span<const Layout* const> all(layouts.begin(), layouts.end());
    const Shape shape = elementwise_shape(all, all.last(given.size()));
    for (int i = info_.inputs; i < count(); ++i) {
      if (operands_[i]) continue;
      const AxisOrder axes = elementwise_order(all, shape.size(), order, all_fortran);
      const DType dtype = loop_->dtypes[i];
      operands_[i] = &provide(dense_layout(shape, itemsize(dtype), &axes), dtype);
    }
    return given;
  }

  /// An expendable input that is just such an array, or else a new one.
  const Tensor& provide(Layout layout, DType dtype) {
    for (int i = 0; expendable_ >> i; ++i) {
      if ((expendable_ >> i & 1) && can_hold(*operands_[i], layout, dtype)) return *operands_[i];
    }
    return own(allocate(std::move(layout), dtype, where_));
  }

  void separate_from_outputs(const SmallVector<const Tensor*, 2>& outputs) {
    const auto separate = [&](const Tensor*& input) {
      for (const Tensor* output : outputs) {
        if (must_copy_before_writing(*input, *output)) input = &own(copy(*input, Order::keep));
      }
    };
    for (int i = 0; i < info_.inputs; ++i) separate(operands_[i]);
    if (where_) separate(where_);
  }

  const OperationInfo& info_;
  const Loop* loop_;
  const Tensor* operands_[max_operands] = {};
  const Tensor* where_;
  unsigned expendable_;
  SmallVector<Tensor, max_operands + 1> owned_;  // Never outgrown, so pointers into it stay valid.
};

/// Whether a power's inputs are `x` and 2. The loop would find that out, but too late: a power
/// counts as costly, and gets threads for a few thousand elements.
bool is_square(std::span<const Operand> inputs) {
  if (inputs.size() != 2 || !inputs[0].tensor() || inputs[1].tensor()) return false;
  const Scalar& exponent = inputs[1].scalar();
  return is_inexact(inputs[0].dtype()) && !is_complex(exponent.dtype()) && exponent.real() == 2;
}

}  // namespace

void store_input(const OperationInfo& info, const Loop& loop, std::span<const InputType> inputs,
                 int input, void* element) {
  const Scalar& scalar = *inputs[input].scalar;
  const DType dtype = loop.dtypes[input];
  if (info.has(traits::compares) && is_inexact(dtype) && !is_inexact(scalar.dtype()) &&
      !is_inexact(inputs[1 - input].dtype) && !inputs[1 - input].scalar) {
    // It is beyond every element, which its nearest double need not be.
    return Scalar(scalar.real() * __builtin_inf()).store(dtype, element);
  }
  if (!is_inexact(scalar.dtype()) || kind(scalar.dtype()) <= kind(dtype)) {
    return scalar.store(dtype, element);
  }
  alignas(16) char natural[16];
  scalar.store(scalar.dtype(), natural);
  kernels::cast_loop(scalar.dtype(), dtype)(static_cast<char*>(element), natural, 1);
}

void check_second_input(const OperationInfo& info, const Loop& loop, const Tensor& second,
                        const Tensor* where) {
  if (!info.has(traits::refuses_negative_exponent) ||
      kind(loop.dtypes[1]) != Kind::signed_integer) {
    return;
  }
  const Tensor negative =
      ascontiguousarray(where ? logical_and(less(second, 0), *where) : less(second, 0));
  if (kernels::mask_kernels().count_true(negative.bytes(), negative.size()) > 0) {
    fail<ValueError>({"Integers to negative integer powers are not allowed."});
  }
}

Tensor apply(Operation operation, std::span<const Operand> inputs, const ApplyOptions& options) {
  return apply_reusing(operation, inputs, options, 0);
}

Tensor apply_reusing(Operation operation, std::span<const Operand> inputs,
                     const ApplyOptions& options, unsigned expendable) {
  if (operation == Operation::power && !has_options(options) && is_square(inputs)) {
    return apply_reusing(Operation::square, inputs.first(1), options, expendable);
  }
  const OperationInfo& info = kernels::operation_info(operation);
  if (!has_options(options) && std::ssize(inputs) == info.inputs) {
    if (auto result = try_apply_directly(info, inputs, options.out, expendable))
      return std::move(*result);
  }
  Call call(operation, inputs, options, 1, expendable);
  call.run();
  return call.result(0);
}

std::pair<Tensor, Tensor> apply_pair(Operation operation, std::span<const Operand> inputs,
                                     const ApplyOptions& options) {
  Call call(operation, inputs, options, 2);
  call.run();
  return {call.result(0), call.result(1)};
}

}  // namespace stridewise
