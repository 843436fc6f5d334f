#include "ops/reduce/block_reducer.hpp"

#include <bit>
#include <cstring>

#include "kernels/moving/move.hpp"
#include "loop/parallel.hpp"
#include "loop/stage.hpp"

namespace stridewise {
namespace {

/// Between looks at `is_decided` and at the host's wish to stop.
constexpr int64_t tiles_per_poll = 16;

int64_t pitch_of(const TreePlan& plan) {
  return count_steps(plan.block_width() * plan.reducer.widest(), 64) * 64;
}

/// Copies a plane to dense rows.
void pack(char* to, Plane from, int64_t rows, int64_t columns, int size) {
  if (from.row_stride == size && from.column_stride == rows * size) {
    if (const auto deinterleave = kernels::deinterleave_kernels().find(rows, size)) {
      return deinterleave(to, from.data, columns);
    }
  }
  kernels::move_kernels().copy_tile({to, columns * size, size}, from, rows, columns, size);
}

}  // namespace

int64_t BlockReducer::saved_bytes(const TreePlan& plan) {
  return pitch_of(plan) * plan.reducer.fields;
}

BlockReducer::BlockReducer(const TreePlan& plan, int64_t max_tiles)
    : plan_(plan),
      reducer_(plan.reducer),
      source_(plan.computed ? plan.computed->open() : nullptr),
      reduced_(plan.nest.reduced),
      pitch_(pitch_of(plan)),
      level_bytes_(saved_bytes(plan)),
      stack_(inline_stack_) {
  const auto levels = static_cast<int64_t>(std::bit_width(static_cast<std::uint64_t>(max_tiles)));
  if (levels * level_bytes_ > inline_bytes) {
    heap_ = Storage::allocate(levels * level_bytes_);
    stack_ = heap_.data();
  }
}

void BlockReducer::start(const Tile& block) {
  block_ = &block;
  width_ = block.rows * block.columns;
  depth_ = 0;
  pushed_ = 0;
}

void BlockReducer::reduce(const Tile& block, int64_t tiles) {
  start(block);
  // Where tiles are few, copying the results would be much of the work.
  const bool fits_output = reducer_.fields == 1 && plan_.dtypes[1] == reducer_.result &&
                           is_dense(block[1], block.rows, block.columns, itemsize(reducer_.result));
  in_place_ = tiles == 1 && fits_output ? block.data[1] : nullptr;
  add_tiles(0, tiles);
  finish();
  in_place_ = nullptr;
}

void BlockReducer::add_tiles(int64_t begin, int64_t end) {
  reduced_.data[0] = block_->data[0];
  for (;; poll_interrupt()) {
    const int64_t stop = smaller(begin + tiles_per_poll, end);
    for_each_tile(reduced_, plan_.tiles, begin, stop, [&](const Tile& tile) {
      if (!is_decided()) add_tile(tile[0], tile.rows, tile.columns);
    });
    if (stop == end || is_decided()) return;
    begin = stop;
  }
}

void BlockReducer::add_segment(int64_t offset, int64_t length) {
  const int64_t stride = reduced_.axes[0].strides[0];
  for (int64_t done = 0; done < length && !is_decided(); done += plan_.tiles.columns) {
    add_tile({block_->data[0] + offset + done * stride, 0, stride}, 1,
             smaller(plan_.tiles.columns, length - done));
    if (pushed_ % tiles_per_poll == 0) poll_interrupt();
  }
}

void BlockReducer::add_saved(const char* saved, int64_t count) {
  std::memcpy(level(depth_).data, saved, level_bytes_);
  push(count);
}

bool BlockReducer::is_decided() const {
  return reducer_.decisive && width_ == 1 && depth_ > 0 &&
         (*level(depth_ - 1).data != 0) == *reducer_.decisive;
}

int64_t BlockReducer::save(char* saved) {
  while (depth_ > 1) merge_top();
  std::memcpy(saved, stack_, level_bytes_);
  return counts_[0];
}

void BlockReducer::finish(int64_t offset) {
  while (depth_ > 1) merge_top();
  if (reducer_.finish) reducer_.finish(reducer_, level(0), width_, counts_[0]);
  if (in_place_) return;
  const int64_t size = itemsize(reducer_.result);
  for (int output = 1; output < plan_.dtypes.size(); ++output) {
    Plane to = (*block_)[output];
    to.data += offset;
    char* field = level(0).field(reducer_.first_result + output - 1);
    if (is_dense(to, block_->rows, block_->columns, itemsize(plan_.dtypes[output]))) {
      kernels::cast_loop(reducer_.result, plan_.dtypes[output])(to.data, field, width_);
    } else {
      convert_tile(to, plan_.dtypes[output], {field, block_->columns * size, size}, reducer_.result,
                   block_->rows, block_->columns);
    }
  }
}

void BlockReducer::add_tile(Plane reduced, int64_t rows, int64_t columns) {
  if (plan_.is_along) {
    reducer_.along(level(depth_),
                   stage_runs(reduced, rows, columns, width_, line_stride(*block_, 0)));
  } else {
    const Plane kept{reduced.data, block_->row_strides[0], block_->column_strides[0]};
    reducer_.down(level(depth_),
                  stage_runs(kept, block_->rows, block_->columns, columns, reduced.column_stride));
  }
  push(rows * columns);
}

/// Makes dense runs of `count` planes like `run`, which start `stride` bytes apart.
kernels::Runs BlockReducer::stage_runs(Plane run, int64_t rows, int64_t columns, int64_t count,
                                       int64_t stride) {
  if (source_) {
    TileAxis axes[] = {{columns, run.column_stride}, {rows, run.row_stride}, {count, stride}};
    char* const data = source_->produce(run.data, axes);
    run = {data, axes[1].stride, axes[0].stride};
    stride = axes[2].stride;
  }
  if (plan_.is_direct) return {run.data, stride, count, columns};
  const int64_t run_bytes = rows * columns * itemsize(reducer_.input);
  if (rows == 1) {
    const Plane runs{run.data, stride, run.column_stride};
    const bool is_crosswise = count > 1 && magnitude(stride) < magnitude(run.column_stride);
    is_crosswise ? stage_crosswise(runs, count, columns) : stage(staged_, runs, count, columns);
  } else {
    for (int64_t i = 0; i < count; ++i, run.data += stride) {
      stage(staged_ + i * run_bytes, run, rows, columns);
    }
  }
  return {staged_, run_bytes, count, rows * columns};
}

/// For runs that alternate in memory. They are sorted apart while their elements are narrowest.
void BlockReducer::stage_crosswise(Plane runs, int64_t count, int64_t length) {
  const int stored_size = itemsize(plan_.dtypes[0]);
  const int size = itemsize(reducer_.input);
  if (!plan_.is_cast) return pack(staged_, runs, count, length, size);
  alignas(64) char between[staged_tile_bytes];
  if (stored_size < size) {
    pack(between, runs, count, length, stored_size);
    stage(staged_, {between, 0, stored_size}, 1, count * length);
  } else {
    stage(between, {runs.data, runs.column_stride, runs.row_stride}, length, count);
    pack(staged_, {between, size, count * size}, count, length, size);
  }
}

/// Packs and casts a plane, in pieces that `convert_tile` can take.
void BlockReducer::stage(char* to, Plane from, int64_t rows, int64_t columns) const {
  const DType stored = plan_.dtypes[0];
  const int64_t size = itemsize(reducer_.input);
  const bool casts_twice = reducer_.cast != stored && reducer_.cast != reducer_.input;
  const int64_t capacity =
      !plan_.is_cast ? staged_tile_bytes : quotient(stage_bytes, larger(size, itemsize(stored)));
  const int64_t row_step = larger(quotient(capacity, columns), 1);
  for (int64_t row = 0; row < rows; row += row_step) {
    for (int64_t column = 0; column < columns; column += capacity) {
      const int64_t height = smaller(row_step, rows - row);
      const int64_t length = smaller(capacity, columns - column);
      Plane piece = from;
      piece.data += row * from.row_stride + column * from.column_stride;
      char* target = to + (row * columns + column) * size;
      if (casts_twice) {
        Stage rounded(stored, reducer_.cast);
        kernels::cast_loop(reducer_.cast, reducer_.input)(
            target, rounded.read(piece, height, length), height * length);
      } else {
        convert_tile({target, length * size, size}, reducer_.input, piece, stored, height, length);
      }
    }
  }
}

void BlockReducer::push(int64_t count) {
  counts_[depth_++] = count;
  for (int64_t carry = ++pushed_; carry % 2 == 0; carry /= 2) merge_top();
}

void BlockReducer::merge_top() {
  --depth_;
  reducer_.merge(level(depth_ - 1), level(depth_), width_, {counts_[depth_ - 1], counts_[depth_]});
  counts_[depth_ - 1] += counts_[depth_];
}

}  // namespace stridewise
