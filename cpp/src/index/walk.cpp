#include "index/walk.hpp"

#include "core/tensor.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {
namespace {

/// The operands of the nest. Index arrays follow.
constexpr int values_operand = 0;
constexpr int array_operand = 1;
constexpr int first_index_operand = 2;

constexpr int64_t capacity = stage_bytes / sizeof(int64_t);
/// Long items make smaller batches, so that there are enough to share out.
constexpr int64_t max_batch_bytes = 128 << 10;
/// Rows shorter than this are joined into one batch.
constexpr int64_t min_batch_row = 32;
/// An item that is found by an index costs about a cache line's worth of streaming.
constexpr int64_t random_access_work = 64;
/// A smaller target stays in one core's cache, and sharing it out would cost more than it saves.
constexpr int64_t min_shared_target_bytes = 2 << 20;
/// Picking out a single element costs as much as writing it to the cache that all cores share.
constexpr int64_t min_shared_element_span = 8 << 20;
constexpr int64_t max_element_bytes = 16;

constexpr int64_t max_expanded_row_bytes = 1 << 20;

}  // namespace

bool try_expand_row(Tensor& values, const Shape& shape, const Strides& strides) {
  if (element_count(shape) * values.itemsize() > max_expanded_row_bytes) return false;
  values = copy(with_layout(values, {shape, strides, values.layout().offset}));
  return true;
}

/// One thread's buffers: turns a tile's indices into batches.
class Walk::Locator {
 public:
  explicit Locator(const Walk& walk) : walk_(walk) {}

  void visit_tile(const Tile& tile, VisitBatch visit) {
    locate_rows(tile);
    locate_columns(tile);
    const Plane values = tile[values_operand];
    char* const array = tile.data[array_operand];
    const bool joins_rows = tile.rows > 1 && tile.columns < min_batch_row &&
                            values.row_stride == tile.columns * values.column_stride;
    const bool has_grid = locate_grid(tile, joins_rows);
    const int64_t count = joins_rows ? tile.rows * tile.columns : tile.columns;
    for (int64_t row = 0; row < (joins_rows ? 1 : tile.rows); ++row) {
      visit({has_grid ? array : array + rows_[row], has_grid ? grid_ + row * count : columns_,
             values.data + row * values.row_stride, values.column_stride, count, walk_.length_});
    }
  }

 private:
  enum class Varies : std::uint8_t { by_row, by_column, by_both };

  static Varies variation(const Tile& tile, int operand) {
    if (tile.column_strides[operand] == 0) return Varies::by_row;
    return tile.rows == 1 || tile.row_strides[operand] == 0 ? Varies::by_column : Varies::by_both;
  }

  /// Adds the offsets of each index array that varies in this way to `base`. False if none does.
  bool add_indices(int64_t* offsets, const int64_t* base, const Tile& tile, Varies varies) {
    const int64_t rows = varies == Varies::by_column ? 1 : tile.rows;
    const int64_t columns = varies == Varies::by_row ? 1 : tile.columns;
    bool found = false;
    for (int i = 0; i < walk_.indices_.size(); ++i) {
      if (variation(tile, first_index_operand + i) != varies) continue;
      const IndexArray& index = walk_.indices_[i];
      Plane plane = tile[first_index_operand + i];
      if (index.indices.itemsize() != 8 || !is_dense(plane, rows, columns, 8)) {
        const Plane wide{widened_, columns * 8, 8};
        convert_tile(wide, DType::int64, plane, index.indices.dtype(), rows, columns);
        plane = wide;
      }
      if (!kernels::offset_kernels().index_offsets(offsets, found ? offsets : base, plane.data,
                                                   rows * columns, index.target)) {
        fail<IndexError>({"an index for axis ", index.axis, " changed while it was in use"});
      }
      found = true;
    }
    return found;
  }

  void locate_rows(const Tile& tile) {
    const int64_t stride = tile.row_strides[array_operand];
    for (int64_t row = 0; row < tile.rows; ++row) rows_[row] = row * stride;
    add_indices(rows_, rows_, tile, Varies::by_row);
  }

  /// Tiles below each other have the same columns, as in `m[:, some]`; those are located once.
  void locate_columns(const Tile& tile) {
    bool is_held = std::exchange(held_columns_, tile.columns) == tile.columns;
    held_indices_.resize(walk_.indices_.size());
    for (int i = 0; i < held_indices_.size(); ++i) {
      const int operand = first_index_operand + i;
      char* const start =
          variation(tile, operand) == Varies::by_column ? tile.data[operand] : nullptr;
      is_held = std::exchange(held_indices_[i], start) == start && is_held;
    }
    const int64_t stride = tile.column_strides[array_operand];
    if (is_held || (stride == 0 && add_indices(columns_, nullptr, tile, Varies::by_column))) return;
    for (int64_t column = 0; column < tile.columns; ++column) columns_[column] = column * stride;
    add_indices(columns_, columns_, tile, Varies::by_column);
  }

  /// Gives every element of the tile an offset of its own, if that is needed or `is_wanted`.
  bool locate_grid(const Tile& tile, bool is_wanted) {
    for (int i = 0; i < walk_.indices_.size(); ++i) {
      is_wanted = is_wanted || variation(tile, first_index_operand + i) == Varies::by_both;
    }
    if (!is_wanted) return false;
    const int64_t columns = tile.columns;
    int64_t* next = grid_;
    for (int64_t row = 0, rows = tile.rows; row < rows; ++row) {
      for (int64_t column = 0; column < columns; ++column) *next++ = rows_[row] + columns_[column];
    }
    add_indices(grid_, grid_, tile, Varies::by_both);
    return true;
  }

  const Walk& walk_;
  PerOperand<char*> held_indices_;
  int64_t held_columns_ = 0;
  alignas(64) int64_t rows_[capacity];
  alignas(64) int64_t columns_[capacity];
  alignas(64) int64_t grid_[capacity];
  alignas(64) char widened_[stage_bytes];
};

Walk::Walk(Selector& selector, Tensor values)
    : array_(selector.array()),
      indices_(selector.index_arrays()),
      values_(std::move(values)),
      nest_(selector.shape()) {
  nest_.add(values_);
  nest_.add(selector.base(), selector.plan().view);
  for (const IndexArray& index : indices_) nest_.add(index.indices);
  nest_.merge();
  fold_dense_rows();
  const int64_t items = quotient(max_batch_bytes, length_ * array_.itemsize());
  tiling_ = tile_in_order(nest_, larger(smaller(items, capacity), 1));
}

bool Walk::is_indexed(const LoopAxis& axis) const {
  for (int operand = first_index_operand; operand < axis.strides.size(); ++operand) {
    if (axis.strides[operand] != 0) return true;
  }
  return axis.strides[array_operand] == 0;
}

bool Walk::has_one_value() const {
  for (const LoopAxis& axis : nest_.axes) {
    if (axis.strides[values_operand] != 0 && is_indexed(axis)) return false;
  }
  return true;
}

/// An innermost axis that is dense on both sides becomes part of the item, as in `table[ids]`.
void Walk::fold_dense_rows() {
  const LoopAxis& row = nest_.axes[0];
  if (is_indexed(row) || row.strides[array_operand] != array_.itemsize()) return;
  const int size = values_.itemsize();
  if (row.strides[values_operand] != size) {
    for (int axis = 1; axis < nest_.axes.size(); ++axis) {
      if (nest_.axes[axis].strides[values_operand] != 0) return;
    }
    if (!try_expand_row(values_, {row.size}, {row.strides[values_operand]})) return;
    nest_.data[values_operand] = values_.bytes();
  }
  length_ = row.size;
  nest_.axes.erase(0);
  nest_.merge();
}

int64_t Walk::item_work() const { return random_access_work + 2 * length_ * array_.itemsize(); }

void Walk::visit_tiles(int64_t begin, int64_t end, VisitBatch visit) const {
  Locator locator(*this);
  for_each_tile(nest_, tiling_, begin, end,
                [&](const Tile& tile) { locator.visit_tile(tile, visit); });
}

void Walk::in_any_order(VisitBatch visit) const {
  parallel_for(count_tiles(nest_, tiling_), tiling_.rows * tiling_.columns * item_work(),
               [&](int64_t begin, int64_t end) { visit_tiles(begin, end, visit); });
}

/// Judges by the middle tile, since indices often keep to a small part of their array.
bool Walk::misses_cache() const {
  const int64_t bytes = array_.size() * array_.itemsize();
  if (length_ * array_.itemsize() > max_element_bytes) return bytes >= min_shared_target_bytes;
  if (bytes < min_shared_element_span) return false;
  int64_t lowest = INT64_MAX;
  int64_t highest = INT64_MIN;
  const int64_t middle = count_tiles(nest_, tiling_) / 2;
  visit_tiles(middle, middle + 1, [&](const Batch& batch) {
    for (int64_t i = 0; i < batch.count; ++i) {
      const int64_t offset = batch.array - array_.bytes() + batch.offsets[i];
      lowest = smaller(lowest, offset);
      highest = larger(highest, offset);
    }
  });
  return highest - lowest >= min_shared_element_span;
}

/// Every thread reads all indices, and keeps without a branch those items whose page it owns. That
/// pays where the writes miss the cache, since each core waits for misses of its own.
void Walk::visit_by_owner(int owners, VisitBatch visit) const {
  const int64_t value_bytes = length_ * values_.itemsize();
  parallel_for(owners, total_work(nest_.size(), item_work()), [&](int64_t begin, int64_t end) {
    alignas(64) int64_t offsets[capacity + kernels::mask_offsets_slack];
    alignas(64) int64_t value_offsets[capacity + kernels::mask_offsets_slack];
    alignas(64) char values[capacity * max_element_bytes];
    const kernels::OffsetKernels& kernels = kernels::offset_kernels();
    visit_tiles(0, count_tiles(nest_, tiling_), [&](const Batch& all) {
      const int64_t count = kernels.owned_items(offsets, value_offsets, all.array, all.offsets,
                                                all.count, all.value_step, {begin, end, owners});
      if (value_bytes <= max_element_bytes) {
        kernels.gather(values, all.values, value_offsets, count, value_bytes);
        visit({all.array, offsets, values, value_bytes, count, length_});
      } else {
        for (int64_t i = 0; i < count; ++i) {
          constexpr int64_t ahead = 4;
          if (i + ahead < count) {
            kernels::prefetch_row(all.array + offsets[i + ahead], value_bytes);
            kernels::prefetch_row(all.values + value_offsets[i + ahead], value_bytes);
          }
          visit({all.array, offsets + i, all.values + value_offsets[i], 0, 1, length_});
        }
      }
      poll_interrupt();
    });
  });
}

void Walk::in_key_order(VisitBatch visit) const {
  const int64_t tiles = count_tiles(nest_, tiling_);
  const int64_t tile_work = tiling_.rows * tiling_.columns * item_work();
  const int threads = threads_for(total_work(tiles, tile_work));
  if (threads > 1 && !may_overlap_itself(array_)) {
    // Along an axis that no index walks, the targets are all different.
    const int last = nest_.axes.size() - 1;
    const int64_t slabs = count_steps(nest_.axes[last].size, last == 1 ? tiling_.rows : 1);
    if (slabs > 1 && !is_indexed(nest_.axes[last])) {
      const int64_t each = tiles / slabs;
      return parallel_for(slabs, each * tile_work, [&](int64_t begin, int64_t end) {
        visit_tiles(begin * each, end * each, visit);
      });
    }
    if (misses_cache()) return visit_by_owner(threads, visit);
  }
  serial_for(tiles, tile_work, [&](int64_t begin, int64_t end) { visit_tiles(begin, end, visit); });
}

bool Walk::try_look_up() const {
  constexpr int64_t table_size = 256;
  const LoopAxis& run = nest_.axes[0];
  const int64_t bytes = length_ * array_.itemsize();
  const IndexArray& index = indices_[0];
  if (indices_.size() != 1 || index.indices.dtype() != DType::uint8 || nest_.axes[1].size != 1 ||
      run.strides[first_index_operand] != 1 || index.target.size < table_size ||
      index.target.stride != bytes || !kernels::is_itemsize(bytes)) {
    return false;
  }
  parallel_for(run.size, 4 * bytes, [&](int64_t begin, int64_t end) {
    kernels::offset_kernels().look_up(
        nest_.data[values_operand] + begin * bytes, nest_.data[array_operand],
        nest_.data[first_index_operand] + begin, end - begin, static_cast<int>(bytes));
  });
  return true;
}

}  // namespace stridewise
