#include "index/write.hpp"

#include "core/tensor.hpp"
#include "index/few_rows.hpp"
#include "kernels/elementwise/cast.hpp"
#include "kernels/moving/masks.hpp"
#include "loop/copy.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise {
namespace {

/// Whether saving the target costs much less than reading the indices one more time, as for a
/// histogram's bins.
bool is_cheaper_to_undo(Selector& selector) {
  constexpr int64_t min_index_bytes = 1 << 16;
  int64_t index_bytes = 0;
  for (const IndexArray& index : selector.index_arrays()) {
    index_bytes = larger(index_bytes, index.indices.size() * index.indices.itemsize());
  }
  const Tensor& target = selector.array();
  return index_bytes >= min_index_bytes && target.size() * target.itemsize() <= index_bytes / 16;
}

/// `a[mask] = number` on dense arrays needs no count and no offsets.
bool try_fill_by_mask(const Tensor& a, const Tensor& mask, const Tensor& value) {
  if (mask.dtype() != DType::bool_ || value.ndim() != 0) return false;
  const auto are_dense = [&](Order order) {
    return a.is_contiguous(order) && mask.is_contiguous(order);
  };
  if (!(mask.shape() == a.shape()) || !(are_dense(Order::c) || are_dense(Order::fortran)) ||
      extents_overlap(mask, a)) {
    return false;
  }
  alignas(16) char element[16];
  kernels::cast_loop(value.dtype(), a.dtype())(element, value.bytes(), 1);
  const int size = a.itemsize();
  parallel_for(a.size(), size + 1, [&](int64_t begin, int64_t end) {
    kernels::mask_kernels().fill_masked(a.bytes() + begin * size, mask.bytes() + begin, end - begin,
                                        element, size);
  });
  return true;
}

/// Writes through a leading mask as its offsets are found, if both sides' rows are dense.
bool try_scatter_by_mask(const Selector& selector, Tensor values) {
  const MaskScan* mask = selector.leading_mask();
  const int64_t bytes = selector.dense_row_bytes();
  if (!mask || !bytes) return false;
  const Shape& shape = selector.shape();
  const int64_t step = broadcast_stride(values.layout(), 0, shape.size());
  Layout row;
  for (int axis = 1; axis < shape.size(); ++axis) {
    row.add_axis(shape[axis], broadcast_stride(values.layout(), axis, shape.size()));
  }
  const bool has_dense_rows = is_contiguous(row, values.itemsize()) ||
                              (step == 0 && try_expand_row(values, row.shape, row.strides));
  if (!has_dense_rows) return false;
  mask->move(kernels::MaskMove::expand, selector.base(), values.bytes(), step, bytes,
             may_overlap_itself(selector.array()));
  return true;
}

void set_planned(const Tensor& a, const Key& key, const Tensor& source, Indexing indexing) {
  const Key separate_key = separated_from(a, key);
  Selector selector(a, separate_key, indexing);
  check_assignable<Tensor>(source.shape(), {key.begin(), key.end()}, selector.plan());
  if (!selector.plan().has_arrays) return assign(with_layout(a, selector.plan().view), source);

  const Tensor values = prepared_value(a, source, a.dtype());
  if (element_count(selector.shape()) > 0 && try_scatter_by_mask(selector, values)) return;
  write_selection(selector, values, true, [&](const Batch& batch) {
    kernels::offset_kernels().scatter(batch.array, batch.offsets, batch.values, batch.value_step,
                                      batch.count, batch.length * a.itemsize());
  });
}

}  // namespace

Tensor prepared_value(const Tensor& target, const Tensor& value, DType dtype) {
  if (value.dtype() == dtype && !elements_overlap(value, target)) return value;
  // What a broadcast view repeats is copied once.
  Layout layout = value.layout();
  for (int axis = 0; axis < layout.ndim(); ++axis) {
    if (layout.strides[axis] == 0) layout.shape[axis] = smaller(layout.shape[axis], 1);
  }
  return astype(with_layout(value, std::move(layout)), dtype, Order::c);
}

void write_selection(Selector& selector, const Tensor& values, bool is_idempotent,
                     VisitBatch visit) {
  if (element_count(selector.shape()) == 0) return selector.check_bounds();
  const Tensor& target = selector.array();
  std::optional<Tensor> saved;
  const bool is_distinct = selector.has_ascending_indices();
  if (!is_distinct && is_cheaper_to_undo(selector)) {
    saved = copy(target);
  } else if (!is_distinct) {
    selector.check_bounds();
  }
  const Walk walk(selector, values);
  try {
    const bool may_race = is_distinct || (is_idempotent && !saved && walk.has_one_value());
    may_race && !may_overlap_itself(target) ? walk.in_any_order(visit) : walk.in_key_order(visit);
  } catch (const IndexError&) {
    if (saved) copy_elements(target, *saved);
    selector.check_bounds();
    throw;
  }
}

void set_by_array(const Tensor& a, const Tensor& index, const Tensor& value, Indexing indexing) {
  check_writable(a);
  if (try_fill_by_mask(a, index, value) || try_set_few_rows(a, index, value)) return;
  set_planned(a, Key(1, index), value, indexing);
}

void set_item(const Tensor& a, const Key& key, const Operand& value, Indexing indexing) {
  check_writable(a);
  const Tensor source = as_tensor(value, a.dtype());
  const Tensor* index = sole_array(key);
  index ? set_by_array(a, *index, source, indexing) : set_planned(a, key, source, indexing);
}

}  // namespace stridewise
