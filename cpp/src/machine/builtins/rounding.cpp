// Rounding, and tests of equality and closeness, for NumPy's arrays and scalars.
#include <cmath>
#include <limits>

#include "machine/builtins/builtin.hpp"
#include "machine/values/arithmetic.hpp"
#include "machine/values/elements.hpp"
#include "routines/fused.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/numerics.hpp"
#include "stridewise/operators.hpp"

namespace stridewise::machine {
namespace {

/// Up to here, a power of ten is exact in single precision.
constexpr int64_t max_decimals = 10;

/// An argument that is an array in C order or a real number, as an array.
Tensor as_tensor(Call& call, int i) {
  call.require(call.family == Family::numpy);
  if (is_number(call[i].tag)) return full({}, to_scalar(call[i]), dtype_of_number(call[i].tag));
  const Tensor& a = call.tensor(i);
  call.require(is_plainly_c_ordered(a) && a.size() > 0);
  call.pending.elements += a.size();
  return a;
}

bool has_real_floats(const Tensor& a) {
  return a.dtype() == DType::float32 || a.dtype() == DType::float64;
}

Value rounded(Call& call) {
  const Tensor a = as_tensor(call, 0);
  const int64_t decimals = call.integer(1);
  if (!call || !has_real_floats(a) || decimals < 0 || decimals > max_decimals) return {};
  return unless_flagged(call.pending, call.family, [&] { return round(a, decimals); });
}

Value without_nans(Call& call) {
  const Tensor& a = call.array(0).tensor;
  if (!call || call.family != Family::numpy || !has_real_floats(a) || !is_plainly_c_ordered(a))
    return {};
  const double limit = a.dtype() == DType::float32 ? std::numeric_limits<float>::max()
                                                   : std::numeric_limits<double>::max();
  const auto step = [&](Operation operation, std::initializer_list<const Value*> inputs) {
    return apply(call.pending, {operation, {inputs.begin(), inputs.end()}, call.family});
  };
  const Value bounds[] = {Value::of_real(Tag::real, -limit), Value::of_real(Tag::real, limit)};
  const Value zero = Value::of_real(Tag::real, 0);
  const Value is_nan = step(Operation::isnan, {call.given[0]});
  const Value numbers = is_nan ? step(Operation::where, {&is_nan, &zero, call.given[0]}) : Value();
  return numbers ? step(Operation::clip, {&numbers, bounds, bounds + 1}) : Value();
}

/// `isclose` of doubles, or its `all`.
template <bool IsAll>
Value closeness(Call& call) {
  const Tensor a = as_tensor(call, 0);
  const Tensor b = as_tensor(call, 1);
  const double relative = call.has(2) ? call.real(2) : 1e-5;
  const double margin = call.has(3) ? call.real(3) : 1e-8;
  for (int i = 2; i < call.count; ++i)
    call.require(!call.given[i] || call.given[i]->tag == Tag::real ||
                 call.given[i]->tag == Tag::integer);
  const bool is_beside_whole_number = call[1].tag == Tag::integer && is_exact(call[1].integer);
  if (!call || a.dtype() != DType::float64 ||
      (b.dtype() != DType::float64 && !is_beside_whole_number) ||
      !std::isfinite(relative + margin) || relative < 0 || margin < 0) {
    return {};
  }
  Value result = unless_flagged(call.pending, call.family, [&] {
    return (IsAll ? routines::fused::are_all_close : routines::fused::are_close)(a, b, relative,
                                                                                 margin);
  });
  return IsAll && result ? Value::of_truth(result.integer != 0) : seeming_view(std::move(result));
}

Value are_equal(Call& call) {
  const Tensor& a = call.tensor(0);
  const Tensor& b = call.tensor(1);
  if (!call || call.family != Family::numpy || a.dtype() != b.dtype() ||
      !is_c_ordered(a.layout()) || !is_c_ordered(b.layout())) {
    return {};
  }
  call.pending.elements += a.size();
  return Value::of_truth(array_equal(a, b));
}

constexpr Builtin table[] = {
    {"round", Builtin::both, 1, {"", "decimals"}, rounded},
    {"around", Builtin::function, 1, {"", "decimals"}, rounded},
    {"nan_to_num", Builtin::function, 1, {""}, without_nans},
    {"isclose", Builtin::function, 2, {"", "", "rtol", "atol"}, closeness<false>},
    {"allclose", Builtin::function, 2, {"", "", "rtol", "atol"}, closeness<true>},
    {"array_equal", Builtin::function, 2, {"", ""}, are_equal},
};

}  // namespace

std::span<const Builtin> rounding_builtins() { return table; }

}  // namespace stridewise::machine
