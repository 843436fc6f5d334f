// `argmin` and `argmax`.
#include "core/float_flags.hpp"
#include "core/tensor.hpp"
#include "ops/reduce/primitives.hpp"
#include "ops/reduce/tree.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

/// From this size on, walking against the order of memory costs more than a few extra calls.
constexpr int64_t min_sliced_search = 16384;

Tensor find_extreme(bool greatest, const Tensor& a, std::optional<int64_t> axis, bool keepdims);

/// Whether C order is a slow way through `a`, which has no axis of length 1.
bool is_out_of_order(const Tensor& a) {
  for (const int64_t stride : a.strides()) {
    if (stride != 0 && magnitude(stride) < magnitude(a.strides()[a.ndim() - 1])) return true;
  }
  return false;
}

/// Finds the first slice that holds the extreme, reading in the order of memory, and searches it.
int64_t search_by_slices(bool greatest, const Tensor& a) {
  Axes others;
  for (int axis = 1; axis < a.ndim(); ++axis) others.push_back(axis);
  const auto position = [&](const Tensor& part) {
    return find_extreme(greatest, part, {}, false).item<int64_t>();
  };
  const int64_t slice = position((greatest ? max : min)(a, others, {}));
  return slice * (a.size() / a.shape()[0]) + position(slice_of(a, 0, slice, 1));
}

Tensor find_extreme(bool greatest, const Tensor& a, std::optional<int64_t> axis, bool keepdims) {
  const Reduced reduced = ExtremePosition::infer(a, axis, keepdims, greatest);
  const ReductionShape<int64_t>& shape = reduced.shape;
  const QuietFloatFlags quiet;
  if (!axis && a.size() >= min_sliced_search) {
    const Tensor squeezed = squeeze(a);
    if (is_out_of_order(squeezed)) return full(shape.result, search_by_slices(greatest, squeezed));
  }
  Tensor result = allocate(reduced.spec());
  const Tensor* const operands[] = {&a, &result};
  if (a.size() > 0) reduce_in_tree(position_reducer(a.dtype(), greatest), operands, shape.axes);
  return result;
}

}  // namespace

Tensor argmin(const Tensor& a, std::optional<int64_t> axis, bool keepdims) {
  return find_extreme(false, a, axis, keepdims);
}

Tensor argmax(const Tensor& a, std::optional<int64_t> axis, bool keepdims) {
  return find_extreme(true, a, axis, keepdims);
}

}  // namespace stridewise
