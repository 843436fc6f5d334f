#include "index/few_rows.hpp"

#include "core/tensor.hpp"
#include "kernels/moving/masks.hpp"
#include "kernels/moving/offsets.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"

namespace stridewise {
namespace {

constexpr int64_t max_key_size = 2048;

/// The rows of `a` that an index array or mask selects, if the shortcut applies.
struct FewRows {
  bool find(const Tensor& a, const Tensor& index) {
    const bool is_mask = index.dtype() == DType::bool_;
    const int taken = is_mask ? index.ndim() : 1;
    count = index.size();
    if (index.ndim() == 0 || taken > a.ndim() || index.ndim() + a.ndim() > max_ndim ||
        count > max_key_size || a.size() == 0 || !a.is_contiguous() || !index.is_contiguous()) {
      return false;
    }
    bytes = a.itemsize();
    for (int axis = taken; axis < a.ndim(); ++axis) bytes *= a.shape()[axis];
    if (total_work(count, 2 * bytes) >= min_parallel_work) return false;
    if (!(is_mask ? find_true(a, index) : find_positions(a, index))) return false;
    shape.append(a.shape().begin() + taken, a.shape().end());
    return true;
  }

  bool find_true(const Tensor& a, const Tensor& mask) {
    for (int axis = 0; axis < mask.ndim(); ++axis) {
      if (mask.shape()[axis] != a.shape()[axis]) return false;
    }
    count = kernels::mask_kernels().mask_offsets(offsets, mask.bytes(), count, 0, bytes);
    shape.push_back(count);
    return true;
  }

  bool find_positions(const Tensor& a, const Tensor& index) {
    const int64_t size = a.shape()[0];
    shape = index.shape();
    return index.dtype() == DType::int64 &&
           kernels::offset_kernels().index_offsets(offsets, nullptr, index.bytes(), count,
                                                   {size, bytes, size});
  }

  Shape shape;
  int64_t count;
  int64_t bytes;
  alignas(64) int64_t offsets[max_key_size + kernels::mask_offsets_slack];
};

}  // namespace

std::optional<Tensor> try_get_few_rows(const Tensor& a, const Tensor& index) {
  FewRows rows;
  if (!rows.find(a, index)) return std::nullopt;
  Tensor result = allocate(dense_layout(rows.shape, a.itemsize()), a.dtype());
  kernels::offset_kernels().gather(result.bytes(), a.bytes(), rows.offsets, rows.count, rows.bytes);
  return result;
}

bool try_set_few_rows(const Tensor& a, const Tensor& index, const Tensor& value) {
  FewRows rows;
  if (value.dtype() != a.dtype() || !rows.find(a, index) || extents_overlap(value, a)) return false;
  const bool is_fill = value.ndim() == 0 && rows.bytes == a.itemsize();
  if (!is_fill && !(value.shape() == rows.shape && value.is_contiguous())) return false;
  kernels::offset_kernels().scatter(a.bytes(), rows.offsets, value.bytes(),
                                    is_fill ? 0 : rows.bytes, rows.count, rows.bytes);
  return true;
}

}  // namespace stridewise
