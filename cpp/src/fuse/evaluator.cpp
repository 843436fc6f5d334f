#include "fuse/evaluator.hpp"

#include "core/float_flags.hpp"
#include "kernels/move.hpp"
#include "loop/stream.hpp"

namespace stridewise::fuse {
namespace {

/// Long enough to outweigh the call of a loop, and short enough for memory never to fall idle.
constexpr int piece_bytes = 1024;
constexpr int pieces_ahead = 2;
constexpr int cache_line = 64;
/// A gather waits for memory at each element.
constexpr int gather_work = 64;
/// From this many bytes a row, going row by row costs less than packing the rows into one run.
constexpr int64_t min_direct_row_bytes = 256;

}  // namespace

Costs::Costs(const Call& call) {
  const std::vector<Step>& steps = call.chain.steps;
  int64_t bytes = itemsize(steps.back().dtype);
  for (const int stream : call.streams) bytes += itemsize(steps[stream].dtype);
  for (int number = 0; number < std::ssize(steps); ++number) {
    const Step& step = steps[number];
    if (call.array(number)) continue;
    int size = itemsize(step.dtype);
    for (const int operand : step.operands) {
      size = static_cast<int>(larger(size, itemsize(steps[operand].dtype)));
    }
    widest = static_cast<int>(larger(widest, size));
    work += step.kind == Step::gather ? gather_work : size * (step.loop ? step.loop->cost : 1);
  }
  work += bytes;
  is_in_memory = element_count(call.layout().shape) >= min_streamed_bytes / bytes;
}

Evaluator::Evaluator(const Call& call, const Costs& costs)
    : call_(call),
      widest_(costs.widest),
      piece_(smaller(piece_bytes / widest_, element_count(call.layout().shape))) {
  const auto add_stream = [this](DType dtype) {
    slots_.push_back(nullptr);
    itemsizes_.push_back(itemsize(dtype));
    stages_.emplace_back(dtype, dtype);
  };
  stages_.reserve(call.streams.size() + 1);
  add_stream(call.chain.steps.back().dtype);
  for (const int stream : call.streams) add_stream(call.chain.steps[stream].dtype);
  fill_buffers(add_instructions());
  if (costs.is_in_memory) plan_prefetches();
}

/// Gives each value a slot, reusing those of values that are done with. Returns how many there are.
int Evaluator::add_instructions() {
  const std::vector<Step>& steps = call_.chain.steps;
  const int count = static_cast<int>(steps.size());
  SmallVector<int, 32> slot_of(count, -1);
  SmallVector<int, 32> last_use(count, -1);
  SmallVector<int, 8> vacant;
  int slots = 1;
  for (const int stream : call_.streams) slot_of[stream] = slots++;
  for (int number = 0; number < count; ++number) {
    for (const int operand : steps[number].operands) last_use[operand] = number;
  }
  for (int number = 0; number < count; ++number) {
    if (call_.array(number)) continue;
    const Step& step = steps[number];
    Instruction instruction{step.loop, nullptr, {}, number, 0, false};
    int place = 0;
    for (const int operand : Call::read_operands(step)) {
      if (slot_of[operand] < 0) repeated_.emplace_back(slot_of[operand] = slots++, operand);
      instruction.slots[place++] = slot_of[operand];
    }
    if (number < count - 1 && vacant.empty()) vacant.push_back(slots++);
    instruction.slots[place] = slot_of[number] = number < count - 1 ? vacant.back() : 0;
    if (number < count - 1) vacant.pop_back();
    for (const int operand : step.operands) {
      if (call_.array(operand) || last_use[operand] != number) continue;
      vacant.push_back(slot_of[operand]);
      last_use[operand] = -1;
    }
    if (step.loop) {
      const Tensor* second = place == 2 ? call_.array(step.operands[1]) : nullptr;
      instruction.second_is_constant = second && second->size() == 1;
    } else if (step.kind != Step::gather) {
      instruction.cast = kernels::cast_loop(steps[step.operands[0]].dtype, step.dtype);
    }
    instructions_.push_back(instruction);
  }
  return slots;
}

void Evaluator::fill_buffers(int count) {
  const int64_t bytes = count_steps(piece_ * widest_, cache_line) * cache_line;
  buffers_ = Storage::allocate((count - slots_.size()) * bytes);
  for (int64_t i = 0; slots_.size() < count; ++i) slots_.push_back(buffers_.data() + i * bytes);
  for (const auto& [slot, step] : repeated_) {
    const Tensor& element = *call_.array(step);
    const int size = element.itemsize();
    kernels::move_kernels().copy_tile({slots_[slot], 0, size}, {element.bytes(), 0, 0}, 1, piece_,
                                      size);
  }
}

/// A core has room for only a dozen requests, so each step makes its share of them, and computes
/// while they are served.
void Evaluator::plan_prefetches() {
  for (int line = 0; line < piece_bytes; line += cache_line) {
    for (int slot = 0; slot < itemsizes_.size(); ++slot) {
      const auto bytes = static_cast<int>(piece_ * itemsizes_[slot]);
      if (line < bytes) prefetches_.push_back({slot, pieces_ahead * bytes + line});
    }
  }
  for (int i = 0; i < instructions_.size(); ++i) {
    instructions_[i].prefetches_end =
        static_cast<int>(int64_t{prefetches_.size()} * (i + 1) / instructions_.size());
  }
}

void Evaluator::gather(const Step& step, char* const* runs, int64_t count) const {
  const kernels::OffsetKernels& move = kernels::offset_kernels();
  const Tensor& table = *call_.array(step.source);
  alignas(cache_line) int64_t offsets[piece_bytes / sizeof(int64_t)];
  for (int axis = 0; axis < table.ndim(); ++axis) {
    const int64_t size = table.shape()[axis];
    if (!move.index_offsets(offsets, axis ? offsets : nullptr, runs[axis], count,
                            {size, table.strides()[axis], size})) {
      throw BadIndex{};
    }
  }
  move.gather(runs[table.ndim()], table.bytes(), offsets, count, table.itemsize());
}

[[gnu::always_inline]] inline void Evaluator::execute(const Instruction& instruction,
                                                      int64_t count) const {
  const int* slots = instruction.slots;
  char* const runs[] = {slots_[slots[0]], slots_[slots[1]], slots_[slots[2]], slots_[slots[3]]};
  if (instruction.loop) return (*instruction.loop)(runs, count, instruction.second_is_constant);
  if (instruction.cast) return instruction.cast(runs[1], runs[0], count);
  gather(call_.chain.steps[instruction.step], runs, count);
}

/// Flags are rare, so they are traced to their steps only from the first piece that raises one.
/// That piece is done again, which must be before its last step: that may overwrite an input.
void Evaluator::run_piece(int64_t count) {
  const Instruction* const last = &instructions_.back();
  const Prefetch* next = prefetches_.begin();
  for (const Instruction* instruction = instructions_.begin();; ++instruction) {
    for (const Prefetch* end = prefetches_.begin() + instruction->prefetches_end; next < end;
         ++next) {
      // As a number, since it may lie past the array's end, where a prefetch does no harm.
      const auto line = reinterpret_cast<std::uintptr_t>(slots_[next->slot]) + next->offset;
      __builtin_prefetch(reinterpret_cast<const void*>(line));
    }
    if (instruction == last) break;
    execute(*instruction, count);
    if (has_seen_flags_) call_.report(instruction->step, take_float_flags());
  }
  if (!has_seen_flags_ && take_float_flags()) {
    has_seen_flags_ = true;
    return run_piece(count);
  }
  execute(*last, count);
  if (const int flags = take_float_flags()) call_.report(last->step, flags);
}

void Evaluator::run_pieces(int64_t count) {
  for (;; count -= piece_) {
    run_piece(smaller(piece_, count));
    if (count <= piece_) return;
    for (int i = 0; i < itemsizes_.size(); ++i) slots_[i] += piece_ * itemsizes_[i];
  }
}

void Evaluator::evaluate(const Tile& tile, Plane result) {
  const bool by_rows = tile.columns * widest_ >= min_direct_row_bytes;
  SmallVector<Plane, 8> planes;
  bool is_one_run = true;
  for (int i = 0; i < itemsizes_.size(); ++i) {
    Stage& stage = stages_[i];
    Plane plane = i == 0 ? result : tile[i];
    if (!stage.is_direct(plane, tile.rows, tile.columns)) {
      if (by_rows && stage.has_direct_rows(plane) && plane.row_stride != 0) {
        is_one_run = false;
      } else {
        if (i > 0) stage.read(plane, tile.rows, tile.columns);
        plane = stage.as_plane(tile.columns);
      }
    }
    planes.push_back(plane);
  }
  for (int64_t row = 0; row < (is_one_run ? 1 : tile.rows); ++row) {
    for (int i = 0; i < planes.size(); ++i) slots_[i] = planes[i].data + row * planes[i].row_stride;
    run_pieces(is_one_run ? tile.rows * tile.columns : tile.columns);
  }
  if (planes[0].data != result.data) stages_[0].write(result, tile.rows, tile.columns);
}

}  // namespace stridewise::fuse
