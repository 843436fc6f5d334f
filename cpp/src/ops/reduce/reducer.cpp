#include "ops/reduce/reducer.hpp"

#include <cstring>

#include "kernels/elementwise/cast.hpp"

namespace stridewise {
namespace {

using kernels::Partials;
using kernels::Runs;
using kernels::Wanted;
using std::int64_t;

constexpr int number(DType dtype) { return static_cast<int>(dtype); }

/// Adds elements that are cast to `cast`.
Reducer adder(DType cast) {
  const DType input = computing_dtype(cast);
  const DType sums = is_inexact(cast)                       ? promote_types(cast, DType::float64)
                     : kind(cast) == Kind::unsigned_integer ? DType::uint64
                                                            : DType::int64;
  return {cast, input, sums, &kernels::sum_kernels().sum[number(input)]};
}

Reducer sum_reducer(DType stored, DType dtype) {
  // Sums are wider than any element, so a cast that changes no value can be left out.
  const bool is_needless = is_inexact(stored) == is_inexact(dtype) && can_cast(stored, dtype);
  return adder(is_needless ? stored : dtype);
}

Reducer extreme_reducer(DType dtype, bool greatest, Wanted wanted) {
  const DType input = computing_dtype(dtype);
  const auto& real_loops = kernels::extreme_kernels().loops[static_cast<int>(wanted)][greatest];
  Reducer reducer{dtype, input, input,
                  is_complex(dtype) ? &kernels::complex_extreme_loops(wanted, greatest, dtype)
                                    : &real_loops[number(input)]};
  // Which zero or NaN is the extreme of floats depends on the tiles.
  reducer.needs_no_tiles = wanted == Wanted::position || !is_inexact(dtype);
  if (dtype == DType::bool_) reducer.decisive = greatest;
  return reducer;
}

/// What an operation on bools comes down to.
Operation on_bools(Operation operation) {
  switch (operation) {
    case Operation::add:
    case Operation::logical_or:
    case Operation::bitwise_or: return Operation::maximum;
    case Operation::multiply:
    case Operation::logical_and:
    case Operation::bitwise_and: return Operation::minimum;
    default: return operation;
  }
}

void divide_sums(const Reducer& reducer, Partials sums, int64_t width, int64_t count) {
  if (!is_inexact(reducer.input)) {
    kernels::cast_loop(DType::int64, DType::float64)(sums.data, sums.data, width);
  }
  const int64_t parts = is_complex(reducer.input) ? 2 * width : width;
  kernels::sum_kernels().divide(sums.data, parts, static_cast<double>(count));
}

void finish_moments(const Reducer& reducer, Partials moments, int64_t width, int64_t count) {
  const auto elements = static_cast<double>(count);
  const double freedom = elements - reducer.correction;
  kernels::moment_kernels().finish(moments, width, elements, freedom < 0 ? 0 : freedom,
                                   reducer.takes_root);
}

}  // namespace

void Reducer::combine(char* to, const char* first, const char* second, int64_t count) const {
  char* const operands[] = {const_cast<char*>(first), const_cast<char*>(second), to};
  (*operation)(operands, count);
}

/// Folds a run onto its first half, again and again, so that the elementwise loop gets long runs.
void Reducer::along_by_operation(Partials to, Runs from) const {
  const int64_t size = itemsize(input);
  alignas(64) char halves[kernels::max_along_bytes / 2];
  for (int64_t row = 0; row < from.count; ++row) {
    const char* values = from.data + row * from.stride;
    for (int64_t length = from.length; length > 1; length /= 2) {
      const int64_t half = length / 2;
      combine(halves, values, values + half * size, half);
      if (length % 2) combine(halves, halves, values + 2 * half * size, 1);
      values = halves;
    }
    std::memcpy(to.data + row * size, values, size);
  }
}

void Reducer::down_by_operation(Partials to, Runs from) const {
  std::memcpy(to.data, from.data, from.length * itemsize(input));
  for (int64_t row = 1; row < from.count; ++row) {
    combine(to.data, to.data, from.data + row * from.stride, from.length);
  }
}

Reducer operation_reducer(Operation operation, DType stored, DType dtype) {
  if (dtype == DType::bool_) operation = on_bools(operation);
  if (operation == Operation::add) return sum_reducer(stored, dtype);
  const bool skips_nan = operation == Operation::fmax || operation == Operation::fmin;
  const bool greatest = operation == Operation::maximum || operation == Operation::fmax;
  if (skips_nan || greatest || operation == Operation::minimum) {
    return extreme_reducer(dtype, greatest, skips_nan ? Wanted::number : Wanted::value);
  }
  const DType input = computing_dtype(dtype);
  return {dtype, input, input, nullptr, kernels::operation_info(operation).exact[number(input)]};
}

Reducer bare_reducer(Operation operation, DType stored, DType dtype) {
  Reducer reducer = operation_reducer(operation, stored, dtype);
  if (operation == Operation::add && is_inexact(dtype)) {
    reducer.loops = &kernels::sum_kernels().bare_sum[number(reducer.input)];
  }
  return reducer;
}

Reducer count_reducer() { return adder(DType::bool_); }

Reducer mean_reducer(DType stored, DType dtype, int64_t count) {
  const bool sums_exactly = !is_inexact(stored) && itemsize(stored) <= 4 && count <= INT32_MAX;
  Reducer reducer = sums_exactly ? adder(stored) : sum_reducer(stored, dtype);
  if (sums_exactly) reducer.result = DType::float64;
  reducer.finish = divide_sums;
  return reducer;
}

Reducer moments_reducer(DType stored, double correction, bool takes_root) {
  const DType part = real_dtype(stored);
  const DType input = can_cast(part, DType::float32) ? DType::float32 : DType::float64;
  const kernels::MomentKernels& table = kernels::moment_kernels();
  return {.cast = input,
          .input = input,
          .result = DType::float64,
          .loops = input == DType::float32 ? &table.float32 : &table.float64,
          .fields = kernels::moment_fields,
          .finish = finish_moments,
          .takes_parts = is_complex(stored),
          .correction = correction,
          .takes_root = takes_root};
}

Reducer position_reducer(DType stored, bool greatest) {
  Reducer reducer = extreme_reducer(stored, greatest, Wanted::position);
  reducer.result = DType::int64;
  reducer.fields = 2;
  reducer.first_result = 1;
  reducer.keeps_order = true;
  return reducer;
}

}  // namespace stridewise
