#include "index/basic.hpp"
#include "ops/nn/primitives.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/nn.hpp"
#include "stridewise/reductions.hpp"
#include "stridewise/views.hpp"

namespace stridewise {
namespace {

/// Read as unsigned, a negative position is out of bounds, so the gather's own check refuses it.
Tensor as_unsigned(const Tensor& positions, int64_t size) {
  if (positions.dtype() == DType::int32 && size <= INT32_MAX) return view(positions, DType::uint32);
  return view(ascontiguousarray(positions, DType::int64), DType::uint64);
}

}  // namespace

Tensor index_select(const Tensor& a, int64_t given_axis, const Tensor& index) {
  const Spec result = IndexSelect::infer(a, given_axis, index);
  if (a.ndim() == 0) return reshape(index_select(reshape(a, {1}), 0, index), result.layout.shape);
  const int axis = IndexSelect::axis_of(given_axis, a.ndim());
  const int64_t size = a.shape()[axis];
  Key key;
  for (int i = 0; i < axis; ++i) key.emplace_back(Slice{});
  key.emplace_back(as_unsigned(index.ndim() == 0 ? reshape(index, {1}) : index, size));
  try {
    return get_item(a, key);
  } catch (const IndexError&) {
    const auto lowest = min(index).item<int64_t>();
    if (lowest < 0) fail_out_of_bounds(lowest, axis, size);
    throw;
  }
}

}  // namespace stridewise
