#include "ops/elementwise_rules.hpp"

#include "stridewise/elementwise.hpp"

namespace stridewise {
namespace {

using kernels::Loop;
using kernels::OperationInfo;
namespace traits = kernels::traits;

/// The kinds as scalars know them: both signs of integer are one.
Kind category(DType dtype) { return is_integer(dtype) ? Kind::signed_integer : kind(dtype); }

/// What an input asks of a loop's dtype.
struct Demand {
  enum : std::uint8_t { safe_cast, same_category, nothing } rule;
  DType dtype;

  bool is_met_by(DType offered) const {
    if (rule == same_category) return category(offered) >= category(dtype);
    return rule == nothing || can_cast(dtype, offered);
  }
};

using Demands = SmallVector<Demand, kernels::max_inputs>;

std::optional<DType> promoted_arrays(std::span<const InputType> inputs) {
  // Inexact dtypes go first: int8, uint8 and float16 make float16, though the integers make int16.
  std::optional<DType> common;
  for (const bool inexact : {true, false}) {
    for (const InputType& input : inputs) {
      if (input.scalar || is_inexact(input.dtype) != inexact) continue;
      common = promote_types(common.value_or(input.dtype), input.dtype);
    }
  }
  return common;
}

Demands demands_of(const OperationInfo& info, std::span<const InputType> inputs) {
  const auto values = inputs.subspan(info.has(traits::takes_truth)       ? inputs.size()
                                     : info.has(traits::takes_condition) ? 1
                                                                         : 0);
  Demands demands(static_cast<int>(inputs.size() - values.size()), {Demand::nothing, {}});
  const std::optional<DType> arrays = promoted_arrays(values);
  bool has_inexact = false;
  for (const InputType& input : values) {
    has_inexact = has_inexact || is_inexact(input.dtype);
    if (!input.scalar || !arrays) {
      demands.push_back({Demand::safe_cast, input.dtype});
    } else if (category(input.dtype) <= category(*arrays)) {
      demands.push_back({Demand::same_category, input.dtype});
    } else {
      demands.push_back({Demand::safe_cast, input.scalar->promote_with(*arrays)});
    }
  }
  if (!has_inexact && info.has(traits::integers_as_float64)) {
    for (Demand& demand : demands) demand = {Demand::safe_cast, DType::float64};
  }
  return demands;
}

const Loop* find_loop(const OperationInfo& info, const Demands& demands,
                      std::optional<DType> dtype) {
  const Loop* forced = nullptr;
  for (const Loop& loop : info.loops) {
    if (dtype && loop.dtypes[loop.inputs] != *dtype) continue;
    bool fits = true;
    for (int i = 0; fits && i < loop.inputs; ++i) fits = demands[i].is_met_by(loop.dtypes[i]);
    if (fits) return &loop;
    if (dtype && !forced) forced = &loop;
  }
  return forced;
}

[[noreturn]] void fail_without_loop(const OperationInfo& info, std::span<const InputType> inputs,
                                    std::optional<DType> dtype) {
  std::string given;
  for (const InputType& input : inputs) {
    given.append(given.empty() ? "" : ", ").append(name(input.dtype));
  }
  fail<TypeError>({"ufunc '", info.name, "' is not supported for the input types (", given, ")",
                   dtype ? message({" with dtype=", *dtype}) : ""});
}

bool are_all_bool(std::span<const InputType> inputs) {
  for (const InputType& input : inputs) {
    if (input.dtype != DType::bool_) return false;
  }
  return true;
}

/// Whether integers are compared with an integer scalar that their loop cannot hold.
bool compares_out_of_range(std::span<const InputType> inputs, const Loop& loop) {
  for (int i = 0; i < loop.inputs; ++i) {
    if (inputs[i].scalar && !inputs[i].scalar->fits(loop.dtypes[i])) return true;
  }
  return false;
}

}  // namespace

DType promoted_type(std::span<const InputType> inputs) {
  if (inputs.empty()) fail<ValueError>({"at least one array or dtype is required"});
  std::optional<DType> common = promoted_arrays(inputs);
  for (const InputType& input : inputs) {
    if (input.scalar) common = common ? input.scalar->promote_with(*common) : input.dtype;
  }
  return common.value_or(DType::float64);
}

DType result_type(std::span<const Operand> operands) {
  SmallVector<InputType> types;
  for (const Operand& operand : operands) types.push_back(type_of(operand));
  return promoted_type({types.begin(), types.end()});
}

const Loop& resolve_loop(Operation operation, std::span<const InputType> inputs,
                         std::optional<DType> dtype, Casting casting) {
  const OperationInfo& info = kernels::operation_info(operation);
  if (static_cast<int>(inputs.size()) != info.inputs) {
    fail<TypeError>({info.name, " takes ", info.inputs, " inputs, but got ", inputs.size()});
  }
  const Demands demands = demands_of(info, inputs);
  const bool is_refused = !dtype && info.has(traits::refuses_bool) && are_all_bool(inputs);
  const Loop* loop = is_refused ? nullptr : find_loop(info, demands, dtype);
  if (!loop) fail_without_loop(info, inputs, dtype);
  if (info.has(traits::compares) && compares_out_of_range(inputs, *loop)) {
    return *info.exact[static_cast<int>(DType::float64)];
  }

  for (int i = 0; i < info.inputs; ++i) {
    const DType to = loop->dtypes[i];
    const bool adapts = inputs[i].scalar && category(inputs[i].dtype) <= category(to);
    if (demands[i].rule != Demand::nothing && !adapts && !can_cast(inputs[i].dtype, to, casting)) {
      fail<TypeError>({"cannot cast ufunc '", info.name, "' input ", i, " from ", inputs[i].dtype,
                       " to ", to, " with casting rule '", name(casting), "'"});
    }
  }
  return *loop;
}

const Loop& resolve_update_loop(Operation operation, DType target, std::optional<DType> value) {
  const OperationInfo& info = kernels::operation_info(operation);
  if (info.outputs != 1 || info.inputs != (value ? 2 : 1)) {
    fail<ValueError>({info.name, ".at needs a ufunc with one result, and a value if and only if ",
                      "it has two inputs"});
  }
  const InputType types[] = {{target}, {value.value_or(target)}};
  return resolve_loop(operation, std::span(types, info.inputs), {}, Casting::unsafe);
}

void check_output_cast(Operation operation, DType result, DType out, Casting casting) {
  if (!can_cast(result, out, casting)) {
    fail<TypeError>({"cannot cast ufunc '", name(operation), "' output from ", result, " to ", out,
                     " with casting rule '", name(casting), "'"});
  }
}

}  // namespace stridewise
