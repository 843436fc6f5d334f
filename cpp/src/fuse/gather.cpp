#include "fuse/gather.hpp"

#include "core/dimension.hpp"
#include "kernels/moving/offsets.hpp"
#include "loop/stage.hpp"

namespace stridewise::fuse {
namespace {

constexpr int64_t batch = 256;
constexpr int64_t byte_values = 256;

/// Indices into one axis of a table.
struct Indices {
  char* data;
  int64_t stride;
  DType dtype;
  int axis;
  bool* is_bad;
};

/// Sets `offsets` to `base`, which may be null, plus those of `count` indices from `first` on.
void locate(int64_t* offsets, const int64_t* base, const Tensor& table, Indices indices,
            int64_t first, int64_t count) {
  alignas(64) char widened[batch * sizeof(int64_t)];
  char* run = indices.data + first * indices.stride;
  if (indices.dtype != DType::int64 || indices.stride != sizeof(int64_t)) {
    convert_tile({widened, 0, sizeof(int64_t)}, DType::int64, {run, 0, indices.stride},
                 indices.dtype, 1, count);
    run = widened;
  }
  const int64_t size = table.shape()[indices.axis];
  const kernels::IndexedAxis axis{size, table.strides()[indices.axis], size};
  if (kernels::offset_kernels().index_offsets(offsets, base, run, count, axis)) return;
  std::memset(offsets, 0, count * sizeof(int64_t));
  __atomic_store_n(indices.is_bad, true, __ATOMIC_RELAXED);
}

/// Copies the items that `indices` reach from `from`, which moves on by `step` for each.
void gather_items(char* to, const Tensor& table, const char* from, int64_t step, Indices indices,
                  int64_t count, int64_t item_bytes) {
  alignas(64) int64_t offsets[batch];
  for (int64_t done = 0; done < count; done += batch) {
    const int64_t length = smaller(batch, count - done);
    for (int64_t i = 0; step != 0 && i < length; ++i) offsets[i] = (done + i) * step;
    locate(offsets, step != 0 ? offsets : nullptr, table, indices, done, length);
    kernels::offset_kernels().gather(to + done * item_bytes, from, offsets, length, item_bytes);
  }
}

}  // namespace

void gather_elements(const Chain& chain, const Step& step, char* const* runs, int64_t count) {
  const kernels::OffsetKernels& move = kernels::offset_kernels();
  const Tensor& table = chain.inputs[step.source].array;
  const int size = table.itemsize();
  const auto dtype_of_index = [&](int axis) { return chain.steps[step.operands[axis]].dtype; };
  char* const to = runs[table.ndim()];
  if (table.ndim() == 1 && dtype_of_index(0) == DType::uint8 && table.size() >= byte_values &&
      table.strides()[0] == size) {
    return move.look_up(to, table.bytes(), runs[0], count, size);
  }
  alignas(64) int64_t offsets[batch];
  for (int64_t done = 0; done < count; done += batch) {
    const int64_t length = smaller(batch, count - done);
    for (int axis = 0; axis < table.ndim(); ++axis) {
      const DType dtype = dtype_of_index(axis);
      locate(offsets, axis ? offsets : nullptr, table,
             {runs[axis], itemsize(dtype), dtype, axis, &step.has_bad_index}, done, length);
    }
    move.gather(to + done * size, table.bytes(), offsets, length, size);
  }
}

void gather_rows(const Chain& chain, const Step& step, Plane to, Plane first_row, Plane indices,
                 int64_t rows, int64_t columns) {
  const Tensor& table = chain.inputs[step.source].array;
  const DType dtype = chain.inputs[step.source + 2].array.dtype();
  const int size = table.itemsize();
  if (indices.column_stride == 0 && first_row.column_stride == size &&
      is_dense(to, rows, columns, size)) {
    return gather_items(to.data, table, first_row.data, first_row.row_stride,
                        {indices.data, indices.row_stride, dtype, 0, &step.has_bad_index}, rows,
                        columns * size);
  }
  for (int64_t row = 0; row < rows; ++row) {
    gather_items(to.data + row * to.row_stride, table, first_row.data + row * first_row.row_stride,
                 first_row.column_stride,
                 {indices.data + row * indices.row_stride, indices.column_stride, dtype, 0,
                  &step.has_bad_index},
                 columns, size);
  }
}

}  // namespace stridewise::fuse
