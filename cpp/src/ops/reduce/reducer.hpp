// The arithmetic of reductions whose elements may be grouped in any way.
#pragma once

#include <optional>

#include "kernels/elementwise/table.hpp"
#include "kernels/reducing/fold.hpp"

namespace stridewise {

/// How tiles become partial results, and those become results. See `kernels::FoldLoops`.
struct Reducer {
  /// The last step, on `width` partial results of `count` elements each.
  using Finish = void (*)(const Reducer&, kernels::Partials, std::int64_t width,
                          std::int64_t count);

  DType cast;    ///< The elements are cast to this,
  DType input;   ///< and then to this, which the loops take.
  DType result;  ///< The dtype of finished fields.
  const kernels::FoldLoops* loops = nullptr;
  const kernels::Loop* operation = nullptr;  ///< Stands in for `loops` where there are none.
  int fields = 1;
  int first_result = 0;  ///< The field that goes to the first output.
  Finish finish = nullptr;
  bool takes_parts = false;  ///< Real and imaginary parts are reduced apart, as the dtypes above.
  bool keeps_order = false;  ///< Elements are met in C order.
  bool needs_no_tiles = false;        ///< `along` takes any length, and gives what tiles would.
  std::optional<bool> decisive = {};  ///< A bool in field 0 that no later element can change.
  double correction = 0;
  bool takes_root = false;

  /// The size of the widest items of any field.
  int widest() const { return itemsize(itemsize(input) > itemsize(result) ? input : result); }

  /// A shorter run along the reduced axes is mostly the ending of its loop, so tiles are
  /// transposed. Folding a run by calls of an elementwise loop has the longer ending.
  std::int64_t min_along_bytes() const { return operation ? 256 : 128; }

  void along(kernels::Partials to, kernels::Runs from) const {
    loops ? loops->along(to, from) : along_by_operation(to, from);
  }
  void down(kernels::Partials to, kernels::Runs from) const {
    loops ? loops->down(to, from) : down_by_operation(to, from);
  }
  void merge(kernels::Partials earlier, kernels::Partials later, std::int64_t width,
             kernels::MergedCounts counts) const {
    loops ? loops->merge(earlier, later, width, counts)
          : combine(earlier.data, earlier.data, later.data, width);
  }

 private:
  void combine(char* to, const char* first, const char* second, std::int64_t count) const;
  void along_by_operation(kernels::Partials to, kernels::Runs from) const;
  void down_by_operation(kernels::Partials to, kernels::Runs from) const;
};

/// Reduces elements of dtype `stored` with a reorderable operation in `dtype`.
Reducer operation_reducer(Operation operation, DType stored, DType dtype);

/// The same, but a sum does not start from 0.0, and so keeps the sign of negative zeros.
Reducer bare_reducer(Operation operation, DType stored, DType dtype);

/// Counts nonzero elements.
Reducer count_reducer();

/// Averages `count` elements in the inexact `dtype`.
Reducer mean_reducer(DType stored, DType dtype, std::int64_t count);

/// Gives the variance, or its root, and the mean.
Reducer moments_reducer(DType stored, double correction, bool takes_root);

/// Finds the first least or greatest element.
Reducer position_reducer(DType stored, bool greatest);

/// float32 for the 16-bit floats, which have no loops of their own; any other dtype itself.
constexpr DType computing_dtype(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

}  // namespace stridewise
