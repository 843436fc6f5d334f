// Brings tiles of any strides and dtype to inner loops that know only dense runs of their own
// dtype, through buffers that stay in the first-level cache. This is what keeps loops few.
#pragma once

#include <cstdint>

#include "kernels/elementwise/cast.hpp"
#include "kernels/plane.hpp"
#include "stridewise/dtype.hpp"

namespace stridewise {

/// The size of one operand's buffer. A tile has at most `stage_bytes / itemsize` elements.
inline constexpr std::int64_t stage_bytes = 8192;

/// Whether a plane's elements follow each other, row after row, without gaps.
inline bool is_dense(Plane plane, std::int64_t rows, std::int64_t columns, int itemsize) {
  return (columns == 1 || plane.column_stride == itemsize) &&
         (rows == 1 || plane.row_stride == columns * itemsize);
}

/// Copies a tile, casting it if the dtypes differ; it must then fit a stage's buffer.
void convert_tile(Plane to, DType to_dtype, Plane from, DType from_dtype, std::int64_t rows,
                  std::int64_t columns);

/// One operand's buffer. Each thread has its own.
class Stage {
 public:
  /// The operand has dtype `stored`, and the loop wants `used`.
  Stage(DType stored, DType used) : stored_(stored), used_(used) {}

  /// Whether a loop can work on the tile where it is, with one call.
  bool is_direct(Plane plane, std::int64_t rows, std::int64_t columns) const {
    return stored_ == used_ && is_dense(plane, rows, columns, itemsize(used_));
  }

  /// Whether a loop can work on the tile where it is, with a call per row.
  bool has_direct_rows(Plane plane) const {
    return stored_ == used_ && plane.column_stride == itemsize(used_);
  }

  /// The tile as one dense run. A tile that was staged last time, as broadcast ones often are, is
  /// not staged again, so the operand must not change meanwhile.
  char* read(Plane plane, std::int64_t rows, std::int64_t columns);

  /// Where a loop puts what `write` then stores.
  char* buffer() { return buffer_; }

  /// Stores the buffer in the operand's tile.
  void write(Plane plane, std::int64_t rows, std::int64_t columns) {
    convert_tile(plane, stored_, as_plane(columns), used_, rows, columns);
  }

  /// The buffer, as rows of this length.
  Plane as_plane(std::int64_t columns) {
    return {buffer_, columns * itemsize(used_), itemsize(used_)};
  }

 private:
  DType stored_;
  DType used_;
  const char* held_data_ = nullptr;
  std::int64_t held_rows_ = 0;
  std::int64_t held_columns_ = 0;
  alignas(64) char buffer_[stage_bytes];
};

}  // namespace stridewise
