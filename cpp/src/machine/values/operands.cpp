#include "machine/values/operands.hpp"

#include "machine/values/elements.hpp"
#include "ops/elementwise.hpp"

namespace stridewise::machine {
namespace {

namespace traits = kernels::traits;

/// The loop for inputs of one dtype, beside which Python's numbers take that dtype too.
const kernels::Loop* uniform_loop(const kernels::OperationInfo& info,
                                  std::span<const Value* const> inputs) {
  std::optional<DType> common;
  Tag widest_plain = Tag::boolean;
  for (const Value* input : inputs) {
    const Array* array = input->get<Array>();
    if (array || is_scalar(input->tag)) {
      const DType dtype = array ? array->tensor.dtype() : dtype_of_number(input->tag);
      if (common.value_or(dtype) != dtype) return nullptr;
      common = dtype;
    } else if (unwrapped(*input).tag > widest_plain) {
      widest_plain = unwrapped(*input).tag;
    }
  }
  if (!common || info.has(traits::takes_condition)) return nullptr;
  const Tag most = is_complex(*common)   ? Tag::complex
                   : is_inexact(*common) ? Tag::real
                   : is_integer(*common) ? Tag::integer
                                         : Tag::boolean;
  return widest_plain <= most ? info.exact[static_cast<int>(*common)] : nullptr;
}

const kernels::Loop& general_loop(Operation operation, std::span<const Value* const> inputs) {
  SmallVector<Scalar, kernels::max_inputs> scalars;
  SmallVector<InputType, kernels::max_inputs> types;
  for (const Value* given : inputs) {
    const Value& input = unwrapped(*given);
    if (const Array* array = input.get<Array>()) {
      types.push_back({array->tensor.dtype()});
    } else {
      const Scalar* scalar =
          is_scalar(input.tag) ? nullptr : &scalars.emplace_back(to_scalar(input));
      types.push_back({dtype_of_number(input.tag), scalar});
    }
  }
  return resolve_loop(operation, {types.begin(), types.end()});
}

}  // namespace

bool Operands::resolve(Operation chosen, std::span<const Value* const> inputs) {
  operation = chosen;
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  if (info.outputs != 1 || info.inputs != std::ssize(inputs)) return false;
  bool has_floats = false;
  for (int i = 0; i < info.inputs; ++i) {
    arrays[i] = inputs[i]->get<Array>();
    const Tag tag = unwrapped(*inputs[i]).tag;
    if (!arrays[i] && !is_number(tag)) return false;
    has_floats =
        has_floats || is_inexact(arrays[i] ? arrays[i]->tensor.dtype() : dtype_of_number(tag));
  }
  is_quiet = info.has(traits::quiet);
  loop = uniform_loop(info, inputs);
  if (!loop) loop = &general_loop(operation, inputs);
  // NumPy warns where it orders a complex NaN.
  const bool orders = operation > Operation::not_equal && operation <= Operation::greater_equal;
  if (orders && is_complex(loop->dtypes[0])) return false;
  for (int i = 0; i < info.inputs; ++i) {
    if (arrays[i]) continue;
    // Integers that meet as floats include one that is out of the others' range.
    if (info.has(traits::compares) && !has_floats && is_inexact(loop->dtypes[i])) return false;
    if (!try_convert(unwrapped(*inputs[i]), loop->dtypes[i], elements[i])) return false;
  }
  // NumPy takes a Python integer there for a C `int`.
  if (operation == Operation::ldexp && inputs[1]->tag == Tag::integer &&
      inputs[1]->integer != static_cast<std::int32_t>(inputs[1]->integer)) {
    return false;
  }
  const bool refuses_negatives =
      info.has(traits::refuses_negative_exponent) && kind(loop->dtypes[1]) == Kind::signed_integer;
  return !refuses_negatives || (!arrays[1] && inputs[1]->integer >= 0);
}

}  // namespace stridewise::machine
