#include "loop/map.hpp"

#include "kernels/moving/masks.hpp"
#include "kernels/moving/offsets.hpp"
#include "loop/nest.hpp"
#include "loop/overlap.hpp"
#include "loop/parallel.hpp"
#include "loop/runs.hpp"
#include "loop/stage.hpp"
#include "loop/tile_offsets.hpp"

namespace stridewise {
namespace {

using kernels::Loop;
using kernels::max_operands;

/// From this many bytes a row, a call per row costs less than packing the rows into one run.
constexpr int64_t min_direct_row_bytes = 256;
/// From this length on, a call per row costs less than copying stepped elements to a buffer.
constexpr int64_t min_stepped_columns = 48;
constexpr int max_streamed_cost = 4;
/// A masked tile's offsets fit a buffer of their own.
constexpr int64_t masked_capacity = stage_bytes / sizeof(int64_t);

/// One thread's buffers, and the way of each tile through them.
class TileMapper {
 public:
  TileMapper(const Loop& loop, std::span<const Tensor* const> operands, bool is_large)
      : loop_(loop), operands_(operands), is_large_(is_large) {
    for (int i = 0; i < loop.operand_count(); ++i) {
      stages_.emplace_back(operands[i]->dtype(), loop.dtypes[i]);
    }
  }

  void map(const Tile& tile) {
    if (is_best_read_in_place(tile)) return map_rows_in_place(tile);
    const bool by_rows = goes_by_rows(tile);
    char* runs[max_operands];
    int64_t row_strides[max_operands];
    bool is_staged[max_operands];
    for (int i = 0; i < stages_.size(); ++i) {
      Stage& stage = stages_[i];
      is_staged[i] = by_rows ? !stage.has_direct_rows(tile[i])
                             : !stage.is_direct(tile[i], tile.rows, tile.columns);
      const Plane plane = is_staged[i] ? stage.as_plane(tile.columns) : tile[i];
      const bool is_read = is_staged[i] && i < loop_.inputs;
      runs[i] = is_read ? stage.read(tile[i], tile.rows, tile.columns) : plane.data;
      row_strides[i] = plane.row_stride;
    }

    const int64_t calls = by_rows ? tile.rows : 1;
    for (int64_t call = 0;;) {
      run(runs, is_staged, by_rows ? tile.columns : tile.rows * tile.columns);
      if (++call == calls) break;
      for (int i = 0; i < stages_.size(); ++i) runs[i] += row_strides[i];
    }
    for (int i = loop_.inputs; i < stages_.size(); ++i) {
      if (is_staged[i]) stages_[i].write(tile[i], tile.rows, tile.columns);
    }
  }

  /// Computes the chosen elements alone, so that the others raise no floating-point flag.
  void map_where(const Tile& tile) {
    const kernels::OffsetKernels& move = kernels::offset_kernels();
    const int64_t size = tile.rows * tile.columns;
    // Each operand must see the same mask, also if it is written meanwhile.
    alignas(64) char mask[masked_capacity];
    convert_tile({mask, tile.columns, 1}, DType::bool_, tile[stages_.size()], DType::bool_,
                 tile.rows, tile.columns);
    const int64_t count = kernels::mask_kernels().count_true(mask, size);
    if (count == size) return map(tile);
    if (count == 0) return;

    alignas(64) int64_t offsets[masked_capacity + kernels::mask_offsets_slack];
    alignas(64) char stored[stage_bytes];
    alignas(64) char used[max_operands][stage_bytes];
    char* const runs[] = {used[0], used[1], used[2], used[3]};
    for (int i = 0; i < loop_.inputs; ++i) {
      true_offsets(offsets, mask, tile, i);
      move.gather(stored, tile.data[i], offsets, count, operands_[i]->itemsize());
      kernels::cast_loop(operands_[i]->dtype(), loop_.dtypes[i])(used[i], stored, count);
    }
    loop_(runs, count, is_second_constant());
    for (int i = loop_.inputs; i < stages_.size(); ++i) {
      const int bytes = operands_[i]->itemsize();
      true_offsets(offsets, mask, tile, i);
      kernels::cast_loop(loop_.dtypes[i], operands_[i]->dtype())(stored, used[i], count);
      move.scatter(tile.data[i], offsets, stored, bytes, count, bytes);
    }
  }

 private:
  void run(char* const* runs, const bool* is_staged, int64_t count) const {
    const bool constant = is_second_constant();
    if (!is_large_) return loop_(runs, count, constant);
    Stream streams[max_operands];
    for (int i = 0; i < stages_.size(); ++i)
      streams[i] = {runs[i], itemsize(loop_.dtypes[i]), !is_staged[i]};
    run_streaming(streams, stages_.size(), count, [&](char* const* pointers, int64_t length) {
      loop_(pointers, length, constant);
    });
  }

  /// Whether buffers would only add a pass. They pay where they join short rows, or transpose.
  bool is_best_read_in_place(const Tile& tile) const {
    if (!loop_.run_stepped || tile.columns * itemsize(loop_.dtypes[0]) < min_unstaged_row_bytes) {
      return false;
    }
    bool are_rows_dense = true;
    bool is_one_run = true;
    for (int i = 0; i < stages_.size(); ++i) {
      const Plane plane = tile[i];
      const int size = operands_[i]->itemsize();
      const bool is_stepped = plane.column_stride != size && plane.column_stride != 0;
      const bool is_transposed = tile.rows > 1 && plane.row_stride == size;
      if (operands_[i]->dtype() != loop_.dtypes[i]) return false;
      if (is_stepped && (is_transposed || tile.columns < min_stepped_columns)) return false;
      are_rows_dense = are_rows_dense && plane.column_stride == size;
      is_one_run = is_one_run && is_dense(plane, tile.rows, tile.columns, size);
    }
    return is_large_ ? !are_rows_dense && tile.columns >= min_stepped_columns : !is_one_run;
  }

  void map_rows_in_place(const Tile& tile) const {
    if (!is_large_) return loop_.run_stepped(tile[2], tile[0], tile[1], tile.rows, tile.columns);
    for (int64_t row = 0; row < tile.rows; ++row) {
      Runs runs;
      for (int i = 0; i < stages_.size(); ++i) {
        const Plane plane = tile[i];
        runs[i] = {plane.data + row * plane.row_stride, plane.column_stride,
                   is_large_ && stages_[i].has_direct_rows(plane)};
      }
      map_runs(loop_, runs, tile.columns);
    }
  }

  bool is_second_constant() const { return loop_.inputs == 2 && operands_[1]->size() == 1; }

  bool goes_by_rows(const Tile& tile) const {
    if (tile.rows == 1) return false;
    for (int i = 0; i < stages_.size(); ++i) {
      const Plane plane = tile[i];
      if (stages_[i].has_direct_rows(plane) && plane.row_stride != 0 &&
          tile.columns * plane.column_stride >= min_direct_row_bytes &&
          !stages_[i].is_direct(plane, tile.rows, tile.columns)) {
        return true;
      }
    }
    return false;
  }

  const Loop& loop_;
  std::span<const Tensor* const> operands_;
  bool is_large_;
  SmallVector<Stage, max_operands> stages_;
};

/// Whether each operand is one dense run or one constant, of the dtype that the loop takes.
bool are_plain_runs(const Loop& loop, std::span<const Tensor* const> operands,
                    const LoopNest& nest) {
  for (int i = 0; i < loop.operand_count(); ++i) {
    const int64_t step = nest.axes[0].strides[i];
    const bool is_plain = step == operands[i]->itemsize() || (step == 0 && i < loop.inputs);
    if (!is_plain || operands[i]->dtype() != loop.dtypes[i]) return false;
  }
  return nest.axes[1].size == 1;
}

void map_plain_runs(const Loop& loop, const LoopNest& nest, bool is_large) {
  // Threads then share no cache line, and each starts as aligned as the array does.
  constexpr int64_t block = 64;
  const LoopAxis& axis = nest.axes[0];
  // The last block takes the remainder too: a piece of one element would pass for a constant.
  const int64_t blocks = larger(axis.size / block, 1);
  parallel_for(blocks, block * element_work(loop), [&](int64_t begin, int64_t end) {
    Runs runs;
    for (int i = 0; i < loop.operand_count(); ++i) {
      const int64_t step = axis.strides[i];
      runs[i] = {nest.data[i] + begin * block * step, step, is_large && step != 0};
    }
    map_runs(loop, runs, (end == blocks ? axis.size : end * block) - begin * block);
  });
}

}  // namespace

int64_t element_work(const Loop& loop) {
  int64_t bytes = 0;
  for (int i = 0; i < loop.operand_count(); ++i) bytes += itemsize(loop.dtypes[i]);
  return bytes * loop.cost;
}

void map_elements(const Loop& loop, std::span<const Tensor* const> operands, const Tensor* where) {
  const Tensor& first_out = *operands[loop.inputs];
  if (first_out.size() == 0) return;
  LoopNest nest(first_out.shape());
  int64_t widest = where ? sizeof(int64_t) : 1;
  bool is_serial = false;
  for (int i = 0; i < loop.operand_count(); ++i) {
    nest.add(*operands[i]);
    widest = larger(widest, larger(operands[i]->itemsize(), itemsize(loop.dtypes[i])));
    is_serial = is_serial || (i >= loop.inputs && may_overlap_itself(*operands[i]));
  }
  if (where) nest.add(*where);
  nest.optimize();

  // A costly loop hides the wait for memory by itself.
  const bool is_large =
      loop.cost <= max_streamed_cost &&
      total_work(nest.size(), element_work(loop) / loop.cost) >= min_streamed_bytes;
  if (!where && are_plain_runs(loop, operands, nest)) return map_plain_runs(loop, nest, is_large);

  const Tiling tiling = tile_for_cache(nest, stage_bytes / widest);
  const auto map_tiles = [&](int64_t begin, int64_t end) {
    TileMapper mapper(loop, operands, is_large);
    for_each_tile(nest, tiling, begin, end,
                  [&](const Tile& tile) { where ? mapper.map_where(tile) : mapper.map(tile); });
  };
  (is_serial ? serial_for : parallel_for)(
      count_tiles(nest, tiling), tiling.rows * tiling.columns * element_work(loop), map_tiles);
}

}  // namespace stridewise
