#include "fuse/evaluator.hpp"

#include "core/float_flags.hpp"
#include "fuse/gather.hpp"
#include "kernels/masks.hpp"
#include "kernels/move.hpp"
#include "kernels/prefetch.hpp"

namespace stridewise::fuse {
namespace {

using kernels::cache_line_bytes;

/// From this many bytes a row, going row by row costs less than packing the rows into one run.
constexpr int64_t min_direct_row_bytes = 256;
/// Formulas must save this many passes to make up for the copy out of a buffer.
constexpr int min_passes_saved = 2;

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

Evaluator::Evaluator(const Schedule& schedule, bool is_in_place)
    : schedule_(schedule),
      call_(schedule.call),
      buffers_result_(is_in_place && !schedule.merged.empty() &&
                      schedule.stepwise.size() - schedule.merged.size() >= min_passes_saved),
      always_traces_(is_in_place && !buffers_result_),
      traces_flags_(always_traces_) {
  const std::vector<Step>& steps = call_.chain.steps;
  stages_.reserve(schedule.itemsizes.size());
  stages_.emplace_back(steps.back().dtype, steps.back().dtype);
  for (const int stream : call_.streams)
    stages_.emplace_back(steps[stream].dtype, steps[stream].dtype);
  fill_buffers();
}

void Evaluator::fill_buffers() {
  slots_ = SmallVector<char*, 32>(schedule_.slot_count, nullptr);
  const int64_t bytes =
      count_steps(schedule_.piece * schedule_.widest, cache_line_bytes) * cache_line_bytes;
  const int first = stages_.size();
  buffers_ = Storage::allocate((slots_.size() - first) * bytes);
  for (int i = first; i < slots_.size(); ++i) slots_[i] = buffers_.data() + (i - first) * bytes;
  for (const auto& [slot, step] : schedule_.repeated) {
    const Tensor& element = *call_.array(step);
    fill(slots_[slot], element.bytes(), schedule_.piece, element.itemsize());
  }
}

[[gnu::always_inline]] inline void Evaluator::execute(const Pass& pass, int64_t count) const {
  const int64_t chosen = pass.mask < 0 ? 0 : first_true(slots_[pass.mask], count);
  if (chosen == count) return;
  const Step& step = *pass.step;
  if (pass.formula) {
    const kernels::Term* terms = schedule_.terms.begin();
    return pass.formula(terms + pass.first_term, terms + pass.end_term, slots_.begin(),
                        count * itemsize(step.dtype));
  }
  const int* slots = pass.slots;
  char* runs[] = {slots_[slots[0]], slots_[slots[1]], slots_[slots[2]], slots_[slots[3]]};
  if (step.kind == Step::select) {
    // A chosen element stands in for the others, so that they raise no flag of their own.
    const int size = itemsize(step.dtype);
    fill(runs[3] = runs[2], runs[1] + chosen * size, count, size);
  }
  if (step.kind == Step::assign_where && runs[2] == runs[3] &&
      call_.chain.steps[step.operands[1]].mask < 0) {
    return kernels::mask_kernels().fill_masked(runs[3], runs[0], count, runs[1],
                                               itemsize(step.dtype));
  }
  if (step.loop) return (*step.loop)(runs, count, pass.second_is_constant);
  if (pass.cast) return pass.cast(runs[1], runs[0], count);
  gather_elements(call_, step, runs, count);
}

/// Leaves the slots of the result and the streams behind the elements that it has done.
void Evaluator::run_pieces(const Passes& passes, int64_t count) {
  char** const slots = slots_.begin();
  while (count > 0) {
    const int64_t length = smaller(schedule_.piece, count);
    for (const Pass& pass : passes) {
      for (int i = pass.first_prefetch; i < pass.end_prefetch; ++i) {
        const int slot = schedule_.prefetches[i];
        kernels::prefetch(slots[slot], kernels::formula_bytes_ahead,
                          length * schedule_.itemsizes[slot]);
      }
      execute(pass, length);
      if (const int flags = traces_flags_ ? take_float_flags() : 0) {
        call_.report(pass.number, flags);
        has_seen_flags_ = true;
      }
    }
    for (int i = 0; i < stages_.size(); ++i) slots[i] += length * schedule_.itemsizes[i];
    count -= length;
  }
}

/// Flags are rare, so a tile that raises one is done again step by step, to find out where. So are
/// the tiles after it, until one raises none.
void Evaluator::run_tile(std::span<const Plane> planes, int64_t rows, int64_t columns) {
  const bool is_merged = !traces_flags_ && !schedule_.merged.empty();
  const int64_t in_blocks = is_merged ? columns & -schedule_.block : 0;
  for (int64_t row = 0; row < rows; ++row) {
    for (int i = 0; i < stages_.size(); ++i)
      slots_[i] = planes[i].data + row * planes[i].row_stride;
    run_pieces(schedule_.merged, in_blocks);
    run_pieces(schedule_.stepwise, columns - in_blocks);
  }
  if (traces_flags_) {
    traces_flags_ = std::exchange(has_seen_flags_, false) || always_traces_;
  } else if (take_float_flags()) {
    traces_flags_ = true;
    run_tile(planes, rows, columns);
  }
}

/// A stream's tile in its buffer, or the buffer for the result's.
Plane Evaluator::staged(const Tile& tile, int slot) {
  Stage& stage = stages_[slot];
  if (slot > 0) stage.read(tile[slot], tile.rows, tile.columns);
  return stage.as_plane(tile.columns);
}

void Evaluator::evaluate(const Tile& tile, Plane result) {
  const bool by_rows = tile.columns * schedule_.widest >= min_direct_row_bytes;
  SmallVector<Plane, 8> planes;
  bool is_one_run = true;
  int next_indices = stages_.size();
  for (int i = 0; i < stages_.size(); ++i) {
    Stage& stage = stages_[i];
    Plane plane = i == 0 ? result : tile[i];
    const Step* stream = i == 0 ? nullptr : &call_.chain.steps[call_.streams[i - 1]];
    if (stream && call_.gathers_rows(call_.streams[i - 1])) {
      gather_rows(call_, *stream, stage.buffer(), plane, tile[next_indices++], tile.rows,
                  tile.columns);
      plane = stage.as_plane(tile.columns);
    } else if (i == 0 && buffers_result_) {
      plane = staged(tile, i);
    } else if (!stage.is_direct(plane, tile.rows, tile.columns)) {
      const bool stays = by_rows && stage.has_direct_rows(plane) && plane.row_stride != 0;
      is_one_run = is_one_run && !stays;
      if (!stays) plane = staged(tile, i);
    }
    planes.push_back(plane);
  }
  run_tile({planes.begin(), planes.end()}, is_one_run ? 1 : tile.rows,
           is_one_run ? tile.rows * tile.columns : tile.columns);
  if (planes[0].data != result.data) stages_[0].write(result, tile.rows, tile.columns);
}

}  // namespace stridewise::fuse
