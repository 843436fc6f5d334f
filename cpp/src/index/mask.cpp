#include "index/mask.hpp"

#include <cstring>
#include "index/nonzero.hpp"

#include "kernels/moving/masks.hpp"
#include "kernels/moving/offsets.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"
#include "loop/tile_offsets.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise {
namespace {

constexpr int64_t max_tile_size = 2048;
constexpr int64_t tiles_per_piece = 16;
/// Only a broadcast view can have more: trillions of elements.
constexpr int64_t max_pieces = 1 << 28;
/// An offset is written once and read once.
constexpr int64_t offset_work = 16;

/// Splits ascending positions in C order into one index per axis, dividing only on a new row.
void unravel(const Shape& shape, const SmallVector<Tensor, 2>& indices, int64_t first,
             const int64_t* positions, int64_t count) {
  const int last = shape.size() - 1;
  const auto output = [&](int axis) {
    return reinterpret_cast<int64_t*>(indices[axis].bytes()) + first;
  };
  int64_t* const columns = output(last);
  const int64_t row_length = shape[last];
  for (int64_t begin = 0, end = 0; begin < count; begin = end) {
    int64_t row = quotient(positions[begin], row_length);
    const int64_t row_start = row * row_length;
    do {
      columns[end] = positions[end] - row_start;
      ++end;
    } while (end < count && positions[end] - row_start < row_length);
    for (int axis = last - 1; axis >= 0; --axis) {
      const int64_t outer = axis == 0 ? 0 : quotient(row, shape[axis]);
      int64_t* const run = output(axis);
      for (int64_t i = begin; i < end; ++i) run[i] = row - outer * shape[axis];
      row = outer;
    }
  }
}

}  // namespace

MaskScan::MaskScan(Tensor mask, const int64_t* strides)
    : mask_(std::move(mask)), nest_(mask_.shape()) {
  if (mask_.size() == 0) return;
  nest_.add(mask_);
  // The offsets are an operand too, counted from the mask's own address.
  nest_.add(mask_.bytes(), {mask_.shape(), Strides(strides, strides + mask_.ndim())});
  nest_.merge();
  tiling_ = tile_in_order(nest_, smaller(max_tile_size, stage_bytes / mask_.itemsize()));
  tiles_ = count_tiles(nest_, tiling_);

  const int64_t pieces = count_steps(tiles_, tiles_per_piece);
  if (pieces > max_pieces) {
    fail<MemoryError>({"a mask of shape ", mask_.shape(), " is too large to search"});
  }
  piece_starts_.resize(static_cast<int>(pieces) + 1);
  const int64_t piece_work =
      smaller(tiles_, tiles_per_piece) * tiling_.rows * tiling_.columns * 2 * mask_.itemsize();
  parallel_for(pieces, piece_work, [&](int64_t begin, int64_t end) {
    Stage stage(mask_.dtype(), DType::bool_);
    for (int64_t piece = begin; piece < end; ++piece) {
      int64_t found = 0;
      const int64_t first = piece * tiles_per_piece;
      for_each_tile(nest_, tiling_, first, smaller(first + tiles_per_piece, tiles_),
                    [&](const Tile& tile) {
                      found += kernels::mask_kernels().count_true(
                          stage.read(tile[0], tile.rows, tile.columns), tile.rows * tile.columns);
                    });
      piece_starts_[piece + 1] = found;
    }
  });
  for (int64_t piece = 0; piece < pieces; ++piece) piece_starts_[piece + 1] += piece_starts_[piece];
}

int64_t MaskScan::visit_offsets(const Tile& tile, const char* mask, int64_t first, int64_t room,
                                Visit visit) const {
  alignas(64) int64_t offsets[max_tile_size + kernels::mask_offsets_slack];
  const int64_t count =
      smaller(true_offsets(offsets, mask, tile, 1, tile.data[1] - mask_.bytes()), room);
  if (count > 0) visit(first, offsets, count);
  return count;
}

void MaskScan::scan_piece(int64_t piece, UseTile use, Visit visit) const {
  int64_t next = piece_starts_[piece];
  const int64_t end = piece_starts_[piece + 1];
  if (next == end) return;
  Stage stage(mask_.dtype(), DType::bool_);
  const int64_t first = piece * tiles_per_piece;
  for_each_tile(
      nest_, tiling_, first, smaller(first + tiles_per_piece, tiles_), [&](const Tile& tile) {
        if (next < end)
          next += use(tile, stage.read(tile[0], tile.rows, tile.columns), next, end - next);
      });
  // Only if another thread has changed the mask since it was counted.
  for (constexpr int64_t first_element = 0; next < end; ++next) visit(next, &first_element, 1);
}

void MaskScan::scan(int64_t item_work, bool in_order, UseTile use, Visit visit) const {
  if (count() == 0) return;
  const int64_t pieces = piece_starts_.size() - 1;
  const int64_t work = total_work(count(), item_work) / 2 + mask_.size() * 4;
  const auto scan_pieces = [&](int64_t begin, int64_t end) {
    for (int64_t piece = begin; piece < end; ++piece) scan_piece(piece, use, visit);
  };
  (in_order ? serial_for : parallel_for)(pieces, work / pieces * 2, scan_pieces);
}

void MaskScan::for_each(int64_t item_work, Visit visit) const {
  const auto use = [&](const Tile& tile, const char* mask, int64_t first, int64_t room) {
    return visit_offsets(tile, mask, first, room, visit);
  };
  scan(item_work, false, use, visit);
}

void MaskScan::move(kernels::MaskMove direction, char* base, char* packed, int64_t step,
                    int64_t bytes, bool in_order) const {
  const auto move_by_offsets = [&](int64_t first, const int64_t* offsets, int64_t count) {
    const kernels::OffsetKernels& loops = kernels::offset_kernels();
    if (direction == kernels::MaskMove::compress) {
      loops.gather(packed + first * step, base, offsets, count, bytes);
    } else {
      loops.scatter(base, offsets, packed + first * step, step, count, bytes);
    }
  };
  // Dense elements move in whole vectors, without offsets.
  const kernels::MaskMoveLoop move_run =
      step == bytes && kernels::is_itemsize(bytes)
          ? kernels::mask_kernels().find_move(direction, static_cast<int>(bytes))
          : nullptr;
  const auto use = [&](const Tile& tile, const char* mask, int64_t first, int64_t room) {
    if (!move_run || !is_dense(tile[1], tile.rows, tile.columns, static_cast<int>(bytes))) {
      return visit_offsets(tile, mask, first, room, move_by_offsets);
    }
    return move_run(base + (tile.data[1] - mask_.bytes()), mask, tile.rows * tile.columns,
                    packed + first * step, room);
  };
  scan(2 * bytes + (move_run ? 0 : offset_work), in_order, use, move_by_offsets);
}

SmallVector<Tensor, 2> nonzero(const Tensor& a) {
  const DType dtype = Nonzero::infer(a).dtype;
  SmallVector<Tensor, 2> indices;
  // Planning the scan of a short mask would take longer than the scan.
  constexpr int64_t max_short_mask = 1024;
  if (a.dtype() == DType::bool_ && a.ndim() == 1 && a.size() <= max_short_mask &&
      a.is_contiguous()) {
    int64_t found[max_short_mask + kernels::mask_offsets_slack];
    const int64_t count = kernels::mask_kernels().mask_offsets(found, a.bytes(), a.size(), 0, 1);
    std::memcpy(indices.emplace_back(empty({count}, dtype)).bytes(), found,
                count * sizeof(int64_t));
    return indices;
  }
  const MaskScan scan(a, dense_layout(a.shape(), 1).strides.data());
  for (int axis = 0; axis < a.ndim(); ++axis) indices.push_back(empty({scan.count()}, dtype));
  scan.for_each(offset_work * a.ndim(), [&](int64_t first, const int64_t* offsets, int64_t count) {
    if (a.ndim() > 1) return unravel(a.shape(), indices, first, offsets, count);
    std::memcpy(indices[0].bytes() + first * sizeof(int64_t), offsets, count * sizeof(int64_t));
  });
  return indices;
}

}  // namespace stridewise
