// Arithmetic on short vectors of floats, of which loops over rows and columns are made. It costs
// less than finding its loop in the general way would.
#include "kernels/elementwise/short_runs.hpp"
#include "loop/overlap.hpp"
#include "machine/arrays/operations.hpp"
#include "machine/values/arithmetic.hpp"

namespace stridewise::machine {
namespace {

static_assert(Operation::add == Operation{0} && Operation::divide == Operation{3});

/// An operand beside the vector `model`, if it is one like it or a number that takes its dtype.
[[gnu::always_inline]] inline bool try_run(const Value& value, const Array& model, char* element,
                                           kernels::Run& run) {
  if (const Array* array = value.get<Array>()) {
    if (array->element != model.element || array->tensor.ndim() != 1) return false;
    run = {array->data, array->tensor.strides()[0]};
    return array->tensor.shape()[0] == model.tensor.shape()[0];
  }
  if (value.tag != model.element && value.tag != Tag::real && value.tag != Tag::integer)
    return false;
  run = {element, 0};
  if (model.tensor.dtype() == DType::float64) {
    const double number = as_double(value);
    return std::memcpy(element, &number, sizeof(number)), true;
  }
  float number = 0;
  return try_single(value, number) && (std::memcpy(element, &number, sizeof(number)), true);
}

bool is_temporary_array(const Value& value, bool is_used_up) {
  return is_used_up && value.tag == Tag::array && value.as<Array>().is_expendable();
}

}  // namespace

Value try_short_arithmetic(Pending& pending, const Instruction& instruction, const Value& a,
                           const Value& b) {
  Array* const model = a.tag == Tag::array ? a.get<Array>() : b.get<Array>();
  if (!model || !is_among(model->element, real_tags) || instruction.operation > Operation::divide ||
      pending.takes_everything)
    return {};
  const int64_t length = model->tensor.shape()[0];
  alignas(8) char elements[2][8];
  kernels::Run left{};
  kernels::Run right{};
  if (length > max_short_length || length == 0 || !try_run(a, *model, elements[0], left) ||
      !try_run(b, *model, elements[1], right))
    return {};

  Value result;
  if (a.tag == Tag::array && instruction.has(Instruction::in_place)) {
    const Array* other = b.get<Array>();
    if (!model->tensor.is_writable() || left.step == 0 || !pending.is_empty() ||
        (other && !other->is_expendable() &&
         must_copy_before_writing(other->tensor, model->tensor))) {
      return {};
    }
    result = a;
  } else if (is_temporary_array(a, instruction.uses_up_object)) {
    result = a;
  } else if (is_temporary_array(b, instruction.uses_up_second)) {
    result = b;
  } else {
    result = make_vector(length, model->tensor.dtype(), model->family);
  }
  const auto& target = result.as<Array>();
  const kernels::ShortLoop loop =
      kernels::short_run_kernels()
          .loops[model->tensor.dtype() == DType::float64][static_cast<int>(instruction.operation)];
  take_float_flags();
  loop({target.data, target.tensor.strides()[0]}, left, right, length);
  if (const int flags = take_float_flags()) pending.note_flags(flags, name(instruction.operation));
  return result;
}

}  // namespace stridewise::machine
