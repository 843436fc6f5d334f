#include "ops/reduce/dense_runs.hpp"

#include "kernels/elementwise/cast.hpp"
#include "loop/parallel.hpp"
#include "ops/reduce/tree_plan.hpp"

namespace stridewise {
namespace {

constexpr int64_t max_results = 256;
/// Up to this size, planning tiles takes longer than reading even the shortest rows one by one.
constexpr int64_t max_unplanned_elements = 64;

/// Room for the partial results of `max_results` runs.
class PartialResults {
 public:
  explicit PartialResults(const Reducer& reducer) : reducer_(reducer) {}

  /// From the result with this number on, which can only be 0 where fields differ in size.
  kernels::Partials from(int64_t number) {
    return {fields_[0] + number * itemsize(reducer_.result), sizeof(fields_[0])};
  }

  /// Writes `count` results to a dense output, from its element `first` on.
  void write(const Tensor& output, int number, int64_t first, int64_t count) const {
    kernels::cast_loop(reducer_.result, output.dtype())(
        output.bytes() + first * output.itemsize(), fields_[reducer_.first_result + number], count);
  }

 private:
  const Reducer& reducer_;
  alignas(64) char fields_[kernels::moment_fields][max_results * itemsize(DType::complex128)];
};

/// Whether no kept axis lies inside a reduced one, those of length 1 aside.
bool are_last_axes(const Tensor& a, AxisMask axes) {
  bool has_begun = false;
  for (int axis = 0; axis < a.ndim(); ++axis) {
    if (a.shape()[axis] == 1) continue;
    if (has_begun && !has_axis(axes, axis)) return false;
    has_begun = has_axis(axes, axis);
  }
  return true;
}

}  // namespace

bool reduce_dense_rows(const Reducer& reducer, std::span<const Tensor* const> operands,
                       AxisMask axes) {
  const Tensor& a = *operands[0];
  const int64_t rows = operands[1]->size();
  const bool is_cast = a.dtype() != reducer.input;
  const int64_t bytes = total_work(a.size(), itemsize(reducer.input));
  const int64_t max_bytes = is_cast                  ? staged_tile_bytes
                            : reducer.needs_no_tiles ? min_parallel_work
                                                     : kernels::max_along_bytes;
  if (bytes > max_bytes || rows > max_results || reducer.takes_parts || !a.is_contiguous() ||
      (reducer.cast != a.dtype() && reducer.cast != reducer.input)) {
    return false;
  }
  const bool goes_along = bytes >= rows * reducer.min_along_bytes() ||
                          (reducer.needs_no_tiles && a.size() <= max_unplanned_elements);
  if (rows > 1 && !(goes_along && are_last_axes(a, axes))) return false;
  alignas(64) char staged[staged_tile_bytes];
  if (is_cast) kernels::cast_loop(a.dtype(), reducer.input)(staged, a.bytes(), a.size());
  const int64_t length = quotient(a.size(), rows);
  PartialResults results(reducer);
  reducer.along(results.from(0),
                {is_cast ? staged : a.bytes(), length * itemsize(reducer.input), rows, length});
  if (reducer.finish) reducer.finish(reducer, results.from(0), rows, length);
  int number = 0;
  for (const Tensor* output : operands.subspan(1)) results.write(*output, number++, 0, rows);
  return true;
}

bool reduce_dense_segments(const Reducer& reducer, const Tensor& a, const Segments& segments,
                           const Tensor& result) {
  const int64_t size = a.itemsize();
  if (a.size() != segments.axis_length || !a.is_contiguous() || a.dtype() != reducer.cast ||
      a.dtype() != reducer.input || segments.longest > kernels::max_along_bytes / size) {
    return false;
  }
  for_each_segment_range(segments, size, [&](int64_t begin, int64_t end) {
    PartialResults results(reducer);
    const char* elements = a.bytes();
    for (; begin < end; begin += max_results) {
      const int64_t count = smaller(max_results, end - begin);
      // Made ahead, since passing a struct that was just written waits for its stores.
      kernels::Runs runs[max_results];
      for (int64_t i = 0; i < count; ++i) {
        runs[i] = {elements + segments.starts[begin + i] * size, 0, 1, segments.length(begin + i)};
      }
      for (int64_t i = 0; i < count; ++i) reducer.along(results.from(i), runs[i]);
      results.write(result, 0, begin, count);
    }
  });
  return true;
}

}  // namespace stridewise
