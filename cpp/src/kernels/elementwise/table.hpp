// The operation table at run time: for each row of operations.def, its traits and its inner loops.
#pragma once

#include <cstdint>
#include <span>

#include "kernels/elementwise/short_runs.hpp"
#include "kernels/target.hpp"
#include "stridewise/dtype.hpp"
#include "stridewise/operation.hpp"

namespace stridewise::kernels {

inline constexpr int max_inputs = 3;
inline constexpr int max_operands = 4;

inline constexpr int operation_count = 0
#define STRIDEWISE_OPERATION(...) +1  // NOLINT(bugprone-macro-parentheses)
#include "stridewise/operations.def"
    ;

/// The dtypes that a row has loops for, one bit each.
namespace dtypes {
constexpr unsigned range(DType first, DType last) {
  return (2U << static_cast<int>(last)) - (1U << static_cast<int>(first));
}
inline constexpr unsigned boolean = range(DType::bool_, DType::bool_);
inline constexpr unsigned integers = range(DType::int8, DType::uint64);
inline constexpr unsigned floats = range(DType::float16, DType::float64);
inline constexpr unsigned inexact = range(DType::float16, DType::complex128);
inline constexpr unsigned doubles =
    range(DType::float64, DType::float64) | range(DType::complex128, DType::complex128);
inline constexpr unsigned bits = boolean | integers;
inline constexpr unsigned reals = integers | floats;
inline constexpr unsigned numbers = integers | inexact;
inline constexpr unsigned all = boolean | numbers;
}  // namespace dtypes

/// Where a row departs from the plain rule: the first loop to which every input casts safely.
namespace traits {
inline constexpr unsigned none = 0;
/// Its floating-point flags mean nothing: they come from comparing NaN.
inline constexpr unsigned quiet = 1 << 0;
/// Inputs that are all bool are an error, and are not promoted.
inline constexpr unsigned refuses_bool = 1 << 1;
/// Integers of any width compute in float64.
inline constexpr unsigned integers_as_float64 = 1 << 2;
/// An integer scalar outside the array's dtype still compares right.
inline constexpr unsigned compares = 1 << 3 | quiet;
/// The first input, of any dtype, counts as true or false.
inline constexpr unsigned takes_condition = 1 << 4;
/// All inputs do.
inline constexpr unsigned takes_truth = 1 << 5 | takes_condition;
/// Integer loops have no result for a negative second input.
inline constexpr unsigned refuses_negative_exponent = 1 << 6;
/// A reduction may combine elements in any order, and so over several axes.
inline constexpr unsigned reorderable = 1 << 7;
/// The identity, which a reduction of nothing gives.
inline constexpr unsigned starts_at_zero = 1 << 8 | reorderable;
inline constexpr unsigned starts_at_one = 1 << 9 | reorderable;
inline constexpr unsigned starts_at_all_ones = 1 << 10 | reorderable;
inline constexpr unsigned starts_at_minus_infinity = 1 << 11 | reorderable;
}  // namespace traits

/// `operands` are the inputs, then the outputs: dense runs of `count` elements, of any alignment.
/// An output is apart from each input or exactly on top of it.
using InnerLoop = void (*)(char* const* operands, std::int64_t count);

/// The same for a second input whose elements are all equal, of which it reads only the first.
/// Returns false, having done nothing, if it has no faster way for that value.
using ConstantLoop = bool (*)(char* const* operands, std::int64_t count);

/// For `ufunc.at`: combines each element at `target + offsets[i]`, in order, with the value at
/// `values + i * value_step`.
using UpdateLoop = void (*)(char* target, const std::int64_t* offsets, const char* values,
                            std::int64_t value_step, std::int64_t count);

/// One operation for one combination of dtypes.
struct Loop {
  DType dtypes[max_operands];  ///< Inputs, then outputs.
  std::uint8_t inputs;
  std::uint8_t outputs;
  bool through_float32;  ///< `run` takes float32 in place of the 16-bit floats in `dtypes`.
  std::uint8_t cost;     ///< Its time, as a multiple of that of streaming its operands.
  InnerLoop run;
  ConstantLoop run_with_constant;  ///< May be null.
  UpdateLoop update;               ///< May be null.
  PlaneLoop run_stepped;           ///< May be null.

  /// Runs it. `second_is_constant` promises what a `ConstantLoop` needs; the run is still dense.
  void operator()(char* const* operands, std::int64_t count,
                  bool second_is_constant = false) const {
    if (through_float32) [[unlikely]] {
      return run_through_float32(operands, count, second_is_constant);
    }
    run_as_is(operands, count, second_is_constant);
  }

  int operand_count() const { return inputs + outputs; }

 private:
  void run_as_is(char* const* operands, std::int64_t count, bool second_is_constant) const {
    if (second_is_constant && run_with_constant && run_with_constant(operands, count)) return;
    run(operands, count);
  }
  void run_through_float32(char* const* operands, std::int64_t count, bool is_constant) const;
};

/// A row's loops, in the order in which they are tried.
struct LoopList {
  int count;
  Loop loops[dtype_count + 2];
};

struct ElementwiseKernels {
  LoopList rows[operation_count];
};

/// The loops that vectorize; the others are null here.
STRIDEWISE_KERNEL_TABLE(ElementwiseKernels, vector_loops)

/// The loops that do not, which are compiled once.
const ElementwiseKernels& scalar_loops();

struct OperationInfo {
  const char* name;
  unsigned trait_bits;
  int inputs;
  int outputs;
  std::span<const Loop> loops;
  /// The loop that inputs of one dtype use if it takes just that dtype; else null.
  const Loop* exact[dtype_count];

  bool has(unsigned trait) const { return (trait_bits & trait) == trait; }
};

const OperationInfo& operation_info(Operation operation);

}  // namespace stridewise::kernels
