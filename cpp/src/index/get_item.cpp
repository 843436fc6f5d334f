#include "core/tensor.hpp"
#include "index/few_rows.hpp"
#include "index/walk.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise {
namespace {

void gather(Selector& selector, const Tensor& result) {
  const auto gather_items = kernels::offset_kernels().gather;
  const int size = result.itemsize();
  if (const int64_t bytes = selector.dense_row_bytes(); bytes && selector.leading_mask()) {
    return selector.leading_mask()->move(kernels::MaskMove::compress, selector.base(),
                                         result.bytes(), bytes, bytes);
  }
  const Walk walk(selector, result);
  if (walk.try_look_up()) return;
  walk.in_any_order([&](const Batch& batch) {
    gather_items(batch.values, batch.array, batch.offsets, batch.count, batch.length * size);
  });
}

Tensor get_planned(const Tensor& a, const Key& key, Indexing indexing) {
  Selector selector(a, key, indexing);
  if (!selector.plan().has_arrays) return with_layout(a, selector.plan().view);
  Tensor result = empty(selector.shape(), a.dtype());
  if (result.size() == 0) {
    selector.check_bounds();
    return result;
  }
  try {
    gather(selector, result);
  } catch (const IndexError&) {
    selector.check_bounds();  // The gather knows only that some index was bad.
    throw;
  }
  return result;
}

}  // namespace

Tensor get_by_array(const Tensor& a, const Tensor& index, Indexing indexing) {
  if (auto rows = try_get_few_rows(a, index)) return std::move(*rows);
  return get_planned(a, Key(1, index), indexing);
}

Tensor get_item(const Tensor& a, const Key& key, Indexing indexing) {
  const Tensor* index = sole_array(key);
  return index ? get_by_array(a, *index, indexing) : get_planned(a, key, indexing);
}

}  // namespace stridewise
