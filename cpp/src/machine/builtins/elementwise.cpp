// Ufuncs, the scalar types, and the functions that are a ufunc under another name.
#include <algorithm>
#include <cmath>

#include "machine/builtins/builtin.hpp"
#include "machine/values/arithmetic.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/take.hpp"
#include "stridewise/views.hpp"

namespace stridewise::machine {
namespace {

using enum Operation;

/// For one double, the C library is faster than a vector loop, and mostly what NumPy calls.
Value by_c_library(const Call& call) {
  const Value& x = call[0];
  if (!call.builtin.real || call.family != Family::numpy || !is_number(x.tag) ||
      (dtype_of_number(x.tag) != DType::float64 && x.tag != Tag::integer)) {
    return {};
  }
  const double result = call.builtin.real(as_double(x));
  return std::isnormal(result) ? Value::of_real(scalar_tag(call.family, DType::float64), result)
                               : Value();
}

Value apply_to(Call& call, Operation operation, Arguments inputs, Array* out = nullptr,
               Array* mask = nullptr) {
  if (std::ranges::any_of(inputs, [](const Value* input) { return input->tag == Tag::array; })) {
    return apply(call.pending, {operation, inputs, call.family, out, mask});
  }
  // `where` gives an array without axes, which is the host's.
  return out || operation == where ? Value() : apply_to_numbers(operation, inputs, call.family);
}

Value ufunc(Call& call) {
  const int inputs = call.builtin.required;
  Array* const out = call.has(inputs) ? call[inputs].get<Array>() : nullptr;
  if (call.has(inputs) && !out) return {};
  // NumPy warns that the third argument of these is no third operand.
  const bool is_extreme = call.builtin.operation == maximum || call.builtin.operation == minimum;
  if (call.positional_count > inputs + !is_extreme) return {};
  Array* const mask = call.count > inputs + 1 ? call[inputs + 1].get<Array>() : nullptr;
  if (call.count > inputs + 1 && !(mask && out)) return {};
  if (Value result = out ? Value() : by_c_library(call)) return result;
  for (int i = 0; i < inputs; ++i) call.convert_sequence(i);
  return apply_to(call, call.builtin.operation, {call.given, call.given + inputs}, out, mask);
}

/// `clip` makes an array of its first argument, so a Python number there keeps its own dtype.
Value clipped(Call& call) {
  const Value& first = call[0];
  Array* const out = call.has(3) ? call[3].get<Array>() : nullptr;
  if (call.has(3) && (!out || first.tag != Tag::array)) return {};
  const Value scalar = is_plain_number(first.tag)
                           ? scalar_in(first, dtype_of_number(first.tag), call.family)
                           : Value();
  const Value* const x = scalar ? &scalar : call.given[0];
  if (call.has(1) && call.has(2)) {
    const Value* const inputs[] = {x, call.given[1], call.given[2]};
    return apply_to(call, clip, inputs, out);
  }
  if (call.family != Family::numpy || !(call.has(1) || call.has(2))) return {};
  const Value* const inputs[] = {x, call.given[call.has(1) ? 1 : 2]};
  return apply_to(call, call.has(1) ? maximum : minimum, inputs, out);
}

/// The method, which gives a real array back as it is.
Value conjugated(Call& call) {
  const DType dtype = call.array(0).tensor.dtype();
  if (call.family != Family::numpy || dtype == DType::bool_) return {};
  return is_complex(dtype) ? apply_to(call, conjugate, {call.given, 1}) : call[0];
}

Value choose(Call& call) {
  if (call.count == 3) return apply_to(call, where, {call.given, 3});
  const Tensor& a = call.tensor(0);
  if (!call || call.count != 1) return {};
  Value result = make<Tuple>();
  auto& items = result.as<Tuple>().items;
  if (call.family == Family::stridewise || a.ndim() == 1) {
    for (Tensor& positions : nonzero(a)) items.push_back(call.result(std::move(positions)));
    if (call.family == Family::numpy) items[0] = seeming_view(items[0]);
    return result;
  }
  // NumPy's are the columns of one array.
  const Value rows = call.result(argwhere(a));
  for (int axis = 0; axis < a.ndim(); ++axis)
    items.push_back(make_view(rows.as<Array>(), rows.as<Array>().tensor(Slice{}, axis)));
  return result;
}

/// The outer operation of two vectors.
Value outer_of(Call& call, Operation operation, int first) {
  Array& a = call.array(first);
  if (!call || a.tensor.ndim() != 1 || call.array(first + 1).tensor.ndim() != 1 || !call) return {};
  const Value column = make_view(a, expand_dims(call.pending.read(a), {1}));
  const Value* const inputs[] = {&column, call.given[first + 1]};
  return apply_to(call, operation, inputs);
}

Value outer(Call& call) { return outer_of(call, multiply, 0); }

Value ufunc_outer(Call& call) {
  const auto& ufunc = call[0].as<Object>();
  if (ufunc.family != call.family) return {};
  return outer_of(call, ufunc.builtin->operation, 1);
}

Value scalar_of_type(Call& call) {
  return scalar_in(call[0], call.builtin.dtype.value_or(DType::float64), call.family);
}

/// The ufunc that NumPy's `**` calls in place of `power`, if any.
std::optional<Operation> power_shortcut(const Array& base, const Value& exponent) {
  if (exponent.tag == Tag::integer && exponent.integer == 2) return Operation::square;
  if (!is_inexact(base.tensor.dtype())) return {};
  if (exponent.tag == Tag::integer && exponent.integer == -1) return Operation::reciprocal;
  if (exponent.tag == Tag::real && exponent.real == 0.5) return Operation::sqrt;
  return {};
}

std::optional<Elementwise> of_operator(const Instruction& instruction, Arguments operands) {
  Array* const first = operands[0]->get<Array>();
  const std::optional<Family> family = common_family(operands);
  if (!family || (!first && operands.back()->tag != Tag::array)) return {};
  Elementwise call{instruction.operation, operands, *family,
                   instruction.has(Instruction::in_place) ? first : nullptr};
  for (int i = 0; instruction.has_temporaries && i < instruction.operands.size(); ++i) {
    call.temporaries |= unsigned{instruction.program->is_temporary(instruction.operands[i])} << i;
  }
  if (instruction.operation == Operation::power && first && family == Family::numpy) {
    if (first->tensor.dtype() == DType::bool_) return {};
    if (const std::optional<Operation> shortcut = power_shortcut(*first, *operands[1])) {
      call.operation = *shortcut;
      call.inputs = operands.first(1);
    }
  }
  return call;
}

using RealFunction = double (*)(double);

RealFunction c_library_function(Operation operation) {
  switch (operation) {
    case Operation::sqrt: return ::sqrt;
    case Operation::exp: return ::exp;
    case Operation::log: return ::log;
    case Operation::sin: return ::sin;
    case Operation::cos: return ::cos;
    case Operation::tan: return ::tan;
    default: return nullptr;
  }
}

std::vector<Builtin> make_table() {
  std::vector<Builtin> table = {
      {"where", Builtin::function, 1, {"", "", ""}, choose, where},
      {"nonzero", Builtin::both, 1, {""}, choose},
      {"clip", Builtin::function, 3, {"", "a_min", "a_max", "out"}, clipped, clip},
      {"clip", Builtin::method, 1, {"", "min", "max", "out"}, clipped, clip},
      {"conj", Builtin::method, 1, {""}, conjugated},
      {"conjugate", Builtin::method, 1, {""}, conjugated},
      {"outer", Builtin::function, 2, {"", ""}, outer},
  };
  for (int row = 0; row < kernels::operation_count; ++row) {
    const auto operation = static_cast<Operation>(row);
    const kernels::OperationInfo& info = kernels::operation_info(operation);
    if (info.outputs != 1 || info.inputs > 2) continue;
    table.push_back({info.name,
                     Builtin::function,
                     info.inputs,
                     {"", ""},
                     ufunc,
                     operation,
                     {},
                     true,
                     c_library_function(operation)});
    table.back().parameters[info.inputs] = "out";
    table.back().parameters[info.inputs + 1] = "where";
  }
  for (int number = 0; number < dtype_count; ++number) {
    const auto dtype = static_cast<DType>(number);
    if (has_scalars(dtype))
      table.push_back({name(dtype), Builtin::function, 1, {""}, scalar_of_type, {}, dtype, true});
  }
  return table;
}

}  // namespace

std::span<const Builtin> elementwise_builtins() {
  static const auto& table = *new std::vector<Builtin>(make_table());
  return table;
}

std::optional<Operation> operation_of_call(const Value& callee, int count) {
  const Object* function = callee.get<Object>();
  const Builtin* builtin = function ? function->builtin : nullptr;
  if (builtin && (builtin->run == ufunc || builtin->operation == absolute) &&
      builtin->required == count)
    return builtin->operation;
  if (builtin && (builtin->operation == where || builtin->operation == clip) && count == 3)
    return builtin->operation;
  return {};
}

std::optional<Elementwise> elementwise_of(const Instruction& instruction, Arguments operands) {
  if (instruction.opcode != Opcode::call) return of_operator(instruction, operands);
  const Arguments inputs = operands.subspan(1);
  const auto operation = operation_of_call(*operands[0], static_cast<int>(inputs.size()));
  if (!operation || (operation == clip && is_plain_number(inputs[0]->tag))) return {};
  const auto& function = operands[0]->as<Object>();
  const std::optional<Family> family = function.builtin->kind == Builtin::python
                                           ? common_family(inputs)
                                           : common_family(inputs, function.family);
  return family ? std::optional(Elementwise{*operation, inputs, *family}) : std::nullopt;
}

Value ufunc_attribute(const Value& value, const Name& name) {
  static constexpr Builtin row{"outer", Builtin::method, 3, {"", "", ""}, ufunc_outer};
  const Builtin* builtin = value.as<Object>().builtin;
  if (builtin->run != ufunc || builtin->required != 2 || name.spelling != row.name) return {};
  Value result = make<Method>();
  auto& method = result.as<Method>();
  method.self = value;
  method.name = &name;
  method.builtin = &row;
  return result;
}

}  // namespace stridewise::machine
