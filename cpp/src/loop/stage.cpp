#include "loop/stage.hpp"

#include "kernels/moving/move.hpp"

namespace stridewise {
namespace {

using std::int64_t;

/// From this length on, casting rows where they lie is cheaper than packing them first.
constexpr int64_t min_cast_row = 32;

}  // namespace

void convert_tile(Plane to, DType to_dtype, Plane from, DType from_dtype, int64_t rows,
                  int64_t columns) {
  const int to_size = itemsize(to_dtype);
  const int from_size = itemsize(from_dtype);
  const auto copy_tile = kernels::move_kernels().copy_tile;
  if (to_dtype == from_dtype) return copy_tile(to, from, rows, columns, to_size);

  const kernels::CastLoop cast = kernels::cast_loop(from_dtype, to_dtype);
  const bool is_source_dense = is_dense(from, rows, columns, from_size);
  const bool is_target_dense = is_dense(to, rows, columns, to_size);
  if (is_source_dense && is_target_dense) return cast(to.data, from.data, rows * columns);
  if (columns >= min_cast_row && from.column_stride == from_size && to.column_stride == to_size) {
    for (int64_t row = 0; row < rows; ++row) {
      cast(to.data + row * to.row_stride, from.data + row * from.row_stride, columns);
    }
    return;
  }

  alignas(64) char packed[stage_bytes];
  if (!is_source_dense) {
    copy_tile({packed, columns * from_size, from_size}, from, rows, columns, from_size);
    from.data = packed;
  }
  if (is_target_dense) return cast(to.data, from.data, rows * columns);
  alignas(64) char converted[stage_bytes];
  cast(converted, from.data, rows * columns);
  copy_tile(to, {converted, columns * to_size, to_size}, rows, columns, to_size);
}

char* Stage::read(Plane plane, int64_t rows, int64_t columns) {
  if (is_direct(plane, rows, columns)) return plane.data;
  if (plane.data == held_data_) {
    const bool is_constant = plane.row_stride == 0 && plane.column_stride == 0;
    const bool is_prefix = is_constant ? rows * columns <= held_rows_ * held_columns_
                                       : columns == held_columns_ && rows <= held_rows_;
    if (is_prefix) return buffer_;
  }
  convert_tile(as_plane(columns), used_, plane, stored_, rows, columns);
  held_data_ = plane.data;
  held_rows_ = rows;
  held_columns_ = columns;
  return buffer_;
}

}  // namespace stridewise
