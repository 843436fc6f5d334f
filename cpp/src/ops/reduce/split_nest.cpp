#include "ops/reduce/split_nest.hpp"

#include "core/tensor.hpp"
#include "loop/parallel.hpp"

namespace stridewise {
namespace {

/// Under this many elements, the work on a block no longer outweighs its bookkeeping.
constexpr int64_t min_block_elements = 128;
/// The bookkeeping of one segment, in the units of `parallel_for`.
constexpr int64_t segment_work = 512;

}  // namespace

SplitNest::SplitNest(std::span<const Tensor* const> operands, AxisMask axes) {
  const Tensor& input = *operands[0];
  const int ndim = input.ndim();
  int lacking = 0;
  for (int axis = ndim - 1; axis >= 0; --axis) {
    const bool is_reduced = has_axis(axes, axis);
    LoopAxis& loop = (is_reduced ? reduced : kept).axes.emplace_back();
    loop.size = input.shape()[axis];
    for (const Tensor* operand : operands) {
      const bool is_whole = operand->ndim() == ndim;
      const int own = is_whole ? axis : axis + lacking;
      loop.strides.push_back(
          is_reduced && !is_whole ? 0 : broadcast_stride(operand->layout(), own, ndim));
    }
    lacking += is_reduced;
  }
  for (const Tensor* operand : operands) kept.data.push_back(operand->bytes());
  reduced.data = kept.data;
}

void SplitNest::simplify(bool may_reorder) {
  if (may_reorder) reduced.order_by_stride();
  reduced.merge();
  kept.order_by_stride();
  kept.merge();
}

Tiling SplitNest::lines_of(int64_t count) const {
  const int64_t inner = kept.axes[0].size;
  const int64_t outer = kept.axes[1].size;
  if (outer > inner && inner * reduced.axes[0].size < min_block_elements) {
    return {1, smaller(outer, count), 1};
  }
  return {1, 1, smaller(inner, count)};
}

void for_each_segment_range(const Segments& segments, int64_t work_per_element,
                            FunctionRef<void(int64_t begin, int64_t end)> work) {
  const int64_t typical = count_steps(segments.total, segments.count);
  const int64_t each = larger(total_work(typical, work_per_element), segment_work);
  parallel_for(segments.count, each, work);
}

Tensor slice_of(const Tensor& a, int axis, int64_t start, int64_t length) {
  Layout layout = a.layout();
  layout.shape[axis] = length;
  layout.offset += start * layout.strides[axis];
  return with_layout(a, std::move(layout));
}

}  // namespace stridewise
