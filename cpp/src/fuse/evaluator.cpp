#include "fuse/evaluator.hpp"

#include "core/float_flags.hpp"
#include "fuse/gather.hpp"
#include "kernels/moving/move.hpp"
#include "kernels/vectors/prefetch.hpp"
#include "ops/reduce/reducer.hpp"

namespace stridewise::fuse {
namespace {

using kernels::cache_line_bytes;

void fill(char* run, const char* element, int64_t count, int size) {
  kernels::move_kernels().copy_tile({run, 0, size}, {const_cast<char*>(element), 0, 0}, 1, count,
                                    size);
}

/// The position of the first nonzero byte, or `count`.
int64_t first_true(const char* mask, int64_t count) {
  int64_t i = 0;
  for (std::uint64_t word = 0; i + 8 <= count; i += 8) {
    std::memcpy(&word, mask + i, 8);
    if (word) break;
  }
  while (i < count && !mask[i]) ++i;
  return i;
}

}  // namespace

struct Evaluator::Stepwise {
  Stepwise(const Schedule& merged, int watched)
      : schedule(merged.chain, merged.tiles, true), evaluator(schedule, watched) {}

  Schedule schedule;
  Evaluator evaluator;
};

Evaluator::Evaluator(const Schedule& schedule, int watched)
    : schedule_(schedule), watched_(watched), held_(schedule.buffer_count, {}) {
  const Tiles& tiles = schedule.tiles;
  const int64_t count = tiles.tiling.rows * tiles.tiling.columns;
  const int64_t bytes = count_steps(count * tiles.widest, cache_line_bytes) * cache_line_bytes;
  if (schedule.buffer_count > 0) buffers_ = Storage::allocate(schedule.buffer_count * bytes);
  for (const Slot& slot : schedule.slots) {
    planes_.push_back(slot.plane);
    if (slot.buffer >= 0) planes_.back().data = buffers_.data() + slot.buffer * bytes;
  }
  fill_constants();
}

void Evaluator::fill_constants() {
  const Tiling& tiling = schedule_.tiles.tiling;
  const int64_t count =  // Each piece starts at the front of the buffers.
      schedule_.piece > 0 ? smaller(schedule_.piece, tiling.columns) : tiling.rows * tiling.columns;
  for (const auto& [run, element] : schedule_.fills)
    fill(planes_[run].data, planes_[element].data, count, schedule_.slots[run].itemsize);
}

void Evaluator::start_again(int watched, bool has_new_constants) {
  watched_ = watched;
  is_tracing_ = false;
  stepwise_.reset();
  for (Held& held : held_) held = {};
  if (has_new_constants) fill_constants();
}

void Evaluator::copy(const Pass& pass, int64_t rows, int64_t columns) {
  const Plane& from = planes_[pass.slots[0]];
  const Slot& to = schedule_.slots[pass.slots[1]];
  if (to.is_kept && from.row_stride == 0 && schedule_.slots[pass.slots[0]].buffer < 0) {
    Held& held = held_[to.buffer];
    if (held.data == from.data && rows <= held.rows && columns <= held.columns) return;
    held = {from.data, rows, columns};
  }
  kernels::move_kernels().copy_tile(planes_[pass.slots[1]], from, rows,
                                    pass.is_per_row ? 1 : columns, to.itemsize);
}

void Evaluator::reduce_rows(const Pass& pass, int64_t rows, int64_t columns) const {
  constexpr int64_t batch = 64;
  const Step& step = schedule_.chain.steps[pass.step];
  const Reducer reducer = step.operation == Operation::divide
                              ? mean_reducer(step.dtype, step.dtype, columns)
                              : operation_reducer(step.operation, step.dtype, step.dtype);
  const Plane& from = planes_[pass.slots[0]];
  alignas(64) char results[batch * sizeof(double)];
  for (int64_t row = 0; row < rows; row += batch) {
    const int64_t count = smaller(batch, rows - row);
    reducer.along({results, 0},
                  {from.data + row * from.row_stride, from.row_stride, count, columns});
    if (reducer.finish) reducer.finish(reducer, {results, 0}, count, columns);
    kernels::cast_loop(reducer.result, step.dtype)(
        planes_[pass.result()].data + row * itemsize(step.dtype), results, count);
  }
}

[[gnu::always_inline]] inline void Evaluator::execute_run(const Pass& pass, int64_t row,
                                                          int64_t count) const {
  const auto run_of = [&](int slot) { return planes_[slot].data + row * planes_[slot].row_stride; };
  const int64_t chosen = pass.mask < 0 ? 0 : first_true(run_of(pass.mask), count);
  if (chosen == count) return;
  const Chain& chain = schedule_.chain;
  const Step& step = chain.steps[pass.step];
  char* runs[kernels::max_operands] = {};
  for (int i = 0; i < pass.slot_count; ++i) runs[i] = run_of(pass.slots[i]);
  switch (pass.kind) {
    case Pass::cast:
      return kernels::cast_loop(chain.steps[step.operands[0]].dtype, step.dtype)(runs[1], runs[0],
                                                                                 count);
    case Pass::gather: return gather_elements(chain, step, runs, count);
    case Pass::select: {
      // A chosen element stands in for the others, so that they raise no flag of their own.
      const int size = itemsize(step.dtype);
      fill(runs[3] = runs[2], runs[1] + chosen * size, count, size);
      [[fallthrough]];
    }
    default: return (*step.loop)(runs, count, pass.second_is_constant);
  }
}

[[gnu::always_inline]] inline void Evaluator::execute_formula(const Pass& pass, int64_t rows,
                                                              int64_t columns) const {
  const kernels::Term* terms = schedule_.terms.begin();
  pass.formula_loop(terms + pass.first_term, terms + pass.end_term, planes_.begin(), rows,
                    columns * itemsize(schedule_.chain.steps[pass.step].dtype));
}

void Evaluator::execute(const Pass& pass, int64_t rows, int64_t columns) {
  const Tiles& tiles = schedule_.tiles;
  if (pass.kind == Pass::copy) return copy(pass, rows, columns);
  if (pass.kind == Pass::reduce_rows) return reduce_rows(pass, rows, columns);
  const Step& step = schedule_.chain.steps[pass.step];
  if (pass.kind == Pass::gather_rows) {
    const Plane* sources = &planes_[tiles.operand_of_input(step.source)];
    return gather_rows(schedule_.chain, step, planes_[pass.result()], sources[1], sources[2], rows,
                       columns);
  }
  if (pass.is_per_row) {
    columns = std::exchange(rows, 1);
  } else if (pass.is_flat && columns == tiles.tiling.columns) {
    columns *= std::exchange(rows, 1);
  }
  if (pass.kind == Pass::formula) return execute_formula(pass, rows, columns);
  for (int64_t row = 0; row < rows; ++row) execute_run(pass, row, columns);
}

void Evaluator::prefetch_share(int pass, const Tile& tile) const {
  for (const auto& [before, slot] : schedule_.prefetches) {
    if (before != pass) continue;
    const Plane& plane = planes_[slot];
    const int64_t bytes = tile.columns * plane.column_stride;
    if (tile.rows > 1 && plane.row_stride != bytes) continue;
    kernels::prefetch(plane.data, larger(kernels::stream_bytes_ahead, tile.rows * bytes),
                      tile.rows * bytes);
  }
}

/// The passes that can be done again.
void Evaluator::run_opening(const Tile& tile) {
  for (int i = 0; i < schedule_.first_closing; ++i) {
    if (!schedule_.prefetches.empty()) prefetch_share(i, tile);
    execute(schedule_.passes[i], tile.rows, tile.columns);
  }
}

/// While one pass works, the others' memory falls idle, so each gets only a short piece at a time.
void Evaluator::run_in_pieces(const Tile& tile) {
  const int streams = schedule_.tiles.stream_count();
  for (int64_t done = 0; done < tile.columns; done += schedule_.piece) {
    const int64_t count = smaller(schedule_.piece, tile.columns - done);
    const auto* next = schedule_.prefetches.begin();
    for (int i = 0; const Pass& pass : schedule_.passes) {
      for (; next != schedule_.prefetches.end() && next->first == i; ++next) {
        const Plane& plane = planes_[next->second];
        kernels::prefetch(plane.data, kernels::stream_bytes_ahead, count * plane.column_stride);
      }
      // Pieces are so short that the tests in `execute` would take a tenth of the time.
      if (pass.kind == Pass::formula) {
        execute_formula(pass, 1, count);
      } else if (pass.kind == Pass::loop) {
        execute_run(pass, 0, count);
      } else {
        execute(pass, 1, count);
      }
      ++i;
    }
    for (int i = 0; i < streams; ++i) planes_[i].data += count * planes_[i].column_stride;
  }
}

void Evaluator::point_at(const Tile& tile) {
  for (int i = 0; i < schedule_.tiles.stream_count(); ++i) planes_[i].data = tile.data[i];
}

/// Runs passes that are one step each, and returns whether one of them raised a flag.
bool Evaluator::run_and_note(int first, int end, const Tile& tile) {
  bool has_flags = false;
  for (int i = first; i < end; ++i) {
    const Pass& pass = schedule_.passes[i];
    if (!schedule_.prefetches.empty()) prefetch_share(i, tile);
    execute(pass, tile.rows, tile.columns);
    const int flags = take_float_flags() & watched_;
    if (!flags || pass.step < 0) continue;
    has_flags = true;
    Step& step = schedule_.chain.steps[pass.step];
    if (!step.is_quiet) __atomic_fetch_or(&step.flags, flags, __ATOMIC_RELAXED);
  }
  return has_flags;
}

bool Evaluator::trace(const Tile& tile) {
  if (!stepwise_) stepwise_ = std::make_shared<Stepwise>(schedule_, watched_);
  stepwise_->evaluator.point_at(tile);
  return stepwise_->evaluator.run_and_note(0, stepwise_->schedule.passes.size(), tile);
}

/// Flags are rare, so a tile that raises one is done again step by step, to find out where. So are
/// the tiles after it, until one raises none.
void Evaluator::evaluate(const Tile& tile) {
  if (!is_tracing_) {
    point_at(tile);
    schedule_.piece > 0 ? run_in_pieces(tile) : run_opening(tile);
    if (!(take_float_flags() & watched_)) {
      run_and_note(schedule_.first_closing, schedule_.passes.size(), tile);
      return;
    }
    if (const int saved = schedule_.saved; saved >= 0) {
      kernels::move_kernels().copy_tile(planes_[0], planes_[saved], tile.rows, tile.columns,
                                        schedule_.slots[0].itemsize);
    }
  }
  is_tracing_ = trace(tile);
}

}  // namespace stridewise::fuse
