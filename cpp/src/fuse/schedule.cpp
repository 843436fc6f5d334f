#include "fuse/schedule.hpp"

#include <algorithm>
#include <bit>
#include <cstdlib>

#include "kernels/prefetch.hpp"
#include "loop/parallel.hpp"
#include "loop/stream.hpp"

namespace stridewise::fuse {
namespace {

using kernels::Term;

/// Shorter pieces would not outweigh the call of a loop, and longer ones let memory fall idle.
constexpr int min_piece_bytes = 1024;
constexpr int max_piece_bytes = 4096;
/// A lone formula keeps memory busy by itself.
constexpr int formula_piece_bytes = 2048;
/// The pieces of all slots together stay in the first-level cache.
constexpr unsigned cached_bytes = 24576;
/// With fewer elements, finding the formulas takes longer than they save.
constexpr int64_t min_merged_size = 1024;
/// A gather waits for memory at each element.
constexpr int gather_work = 64;

/// The term that does a step to its first operand, if it is plain arithmetic. A copy is a `load`.
Term::Action action_of(const Call& call, const Step& step) {
  if (step.dtype != DType::float32 && step.dtype != DType::float64) return Term::none;
  if (step.kind == Step::assign) return Term::load;
  if (step.kind != Step::apply) return Term::none;
  switch (step.operation) {
    case Operation::add: return Term::add;
    case Operation::subtract: return Term::subtract;
    case Operation::multiply:
      return step.operands[0] == step.operands[1] ? Term::square : Term::multiply;
    case Operation::divide: return Term::divide;
    case Operation::square: return Term::square;
    case Operation::sqrt: return Term::sqrt;
    case Operation::negative: return Term::negative;
    case Operation::power: break;
    default: return Term::none;
  }
  const Step& exponent = call.chain.steps[step.operands[1]];
  const bool is_two =
      exponent.kind == Step::constant && call.chain.constants[exponent.source].item<double>() == 2;
  return is_two ? Term::square : Term::none;
}

bool is_binary(Term::Action action) { return action >= Term::add && action <= Term::divide_into; }

Term::Action reversed(Term::Action action) {
  if (action == Term::subtract) return Term::subtract_from;
  return action == Term::divide ? Term::divide_into : action;
}

int result_slot(const Pass& pass) { return pass.slots[Call::read_operands(*pass.step).size()]; }

int cost_of(const Pass& pass) {
  if (pass.formula) return 1 + (pass.end_term - pass.first_term) / 4;
  return pass.step->loop ? pass.step->loop->cost : 1;
}

}  // namespace

Schedule::Schedule(const Call& call) : call(call) {
  const std::vector<Step>& steps = call.chain.steps;
  itemsizes.push_back(itemsize(steps.back().dtype));
  for (const int stream : call.streams) itemsizes.push_back(itemsize(steps[stream].dtype));
  for (const int size : itemsizes) work += size;
  const int64_t size = element_count(call.shape());
  const bool is_streamed = total_work(size, work) >= min_streamed_bytes;

  add_steps();
  drop_closing_copy();
  estimate_work();
  if (size >= min_merged_size) merge_arithmetic();
  const int cached = std::clamp<int>(static_cast<int>(std::bit_floor(cached_bytes / slot_count)),
                                     min_piece_bytes, max_piece_bytes);
  const int streamed = merged.size() == 1 ? formula_piece_bytes : min_piece_bytes;
  piece = smaller(larger((is_streamed ? streamed : cached) / widest, block), size);
  if (is_streamed) plan_prefetches();
}

void Schedule::estimate_work() {
  for (const Pass& pass : stepwise) {
    int size = itemsize(pass.step->dtype);
    for (const int operand : pass.step->operands) {
      size = static_cast<int>(larger(size, itemsize(call.chain.steps[operand].dtype)));
    }
    widest = static_cast<int>(larger(widest, size));
    work += pass.step->kind == Step::gather ? gather_work : size * cost_of(pass);
  }
}

/// Gives each value a slot, reusing those of values that are done with.
void Schedule::add_steps() {
  const std::vector<Step>& steps = call.chain.steps;
  const int count = static_cast<int>(steps.size());
  last_use_ = SmallVector<int, 32>(count, -1);
  for (int number = 0; number < count; ++number) {
    for (const int operand : steps[number].operands) last_use_[operand] = number;
  }
  SmallVector<int, 32> slot_of(count, -1);
  SmallVector<int, 8> vacant;
  slot_count = 1;
  for (const int stream : call.streams) slot_of[stream] = slot_count++;
  for (int number = 0; number < count; ++number) {
    if (call.array(number)) continue;
    for (const int operand : Call::read_operands(steps[number])) {
      if (slot_of[operand] < 0) repeated.emplace_back(slot_of[operand] = slot_count++, operand);
    }
    if (vacant.empty() || number == count - 1) {
      slot_of[number] = number == count - 1 ? 0 : slot_count++;
    } else {
      slot_of[number] = vacant.back();
      vacant.pop_back();
    }
    stepwise.push_back(pass_of(number, {slot_of.begin(), slot_of.end()}));
    for (const int operand : steps[number].operands) {
      if (call.array(operand) || last_use_[operand] != number || slot_of[operand] < 0) continue;
      vacant.push_back(std::exchange(slot_of[operand], -1));
    }
  }
}

/// After `a[...] = b + c`, the sum may as well go straight to the result.
void Schedule::drop_closing_copy() {
  if (stepwise.size() < 2) return;
  const Step& last = *stepwise.back().step;
  Pass& before = stepwise[stepwise.size() - 2];
  if (last.kind != Step::assign || last.operands[0] != before.number) return;
  before.slots[Call::read_operands(*before.step).size()] = 0;
  stepwise.pop_back();
}

Pass Schedule::pass_of(int number, std::span<const int> slot_of) const {
  const Step& step = call.chain.steps[number];
  Pass pass{.step = &step, .number = number, .mask = step.mask < 0 ? -1 : slot_of[step.mask]};
  int place = 0;
  for (const int operand : Call::read_operands(step)) pass.slots[place++] = slot_of[operand];
  pass.slots[place] = slot_of[number];
  if (step.loop) {
    const Tensor* second = place == 2 ? call.array(step.operands[1]) : nullptr;
    pass.second_is_constant = second && second->size() == 1;
  } else if (step.kind != Step::gather) {
    pass.cast = kernels::cast_loop(call.chain.steps[step.operands[0]].dtype, step.dtype);
  }
  return pass;
}

void Schedule::merge_arithmetic() {
  for (const Pass* first = stepwise.begin(); first != stepwise.end();) {
    const Pass* end = first;
    while (end != stepwise.end() && end->step->dtype == first->step->dtype &&
           end->step->mask == first->step->mask && action_of(call, *end->step) != Term::none) {
      ++end;
    }
    if (end - first < 2) {
      merged.push_back(*first++);
    } else {
      add_formula(first, end);
      first = end;
    }
  }
  if (terms.empty()) merged.clear();
}

void Schedule::add_formula(const Pass* first, const Pass* end) {
  Pass& formula = merged.emplace_back(end[-1]);
  const DType dtype = formula.step->dtype;
  const kernels::FormulaKernels& loops = kernels::formula_kernels();
  formula.formula = dtype == DType::float32 ? loops.float32 : loops.float64;
  block = larger(block, kernels::formula_block_bytes / itemsize(dtype));
  formula.first_term = terms.size();
  for (const Pass* pass = first; pass != end; ++pass) {
    const Term::Action action = action_of(call, *pass->step);
    const int held = pass == first ? -1 : result_slot(pass[-1]);
    const bool holds_first = pass->slots[0] == held;
    const bool holds_second = is_binary(action) && pass->slots[1] == held;
    // What only this step reads, and only from the registers, need not have been stored.
    if (holds_first != holds_second && last_use_[pass[-1].number] == pass->number) terms.pop_back();
    if (!holds_first && holds_second) {
      terms.push_back({reversed(action), pass->slots[0]});
    } else {
      if (!holds_first) terms.push_back({Term::load, pass->slots[0]});
      if (action != Term::load) terms.push_back({action, pass->slots[is_binary(action)]});
    }
    terms.push_back({Term::store, result_slot(*pass)});
  }
  formula.end_term = terms.size();
}

void Schedule::plan_prefetches() {
  SmallVector<int, 16> slots{0};
  for (int i = 0; i < call.streams.size(); ++i) {
    // Gathered and broadcast elements come through a buffer.
    const int stream = call.streams[i];
    if (call.gathers_rows(stream) || call.array(stream)->size() < element_count(call.shape()))
      continue;
    // The shifted views of a stencil share their lines.
    const auto address = [&](int step) {
      return reinterpret_cast<std::intptr_t>(call.array(step)->bytes());
    };
    const auto shares_lines = [&](int other) {
      return std::abs(address(other) - address(stream)) < kernels::cache_line_bytes;
    };
    if (std::none_of(call.streams.begin(), &call.streams[i], shares_lines)) slots.push_back(i + 1);
  }
  share_out({slots.begin(), slots.end()}, stepwise);
  share_out({slots.begin(), slots.end()}, merged);
}

/// A core has room for only a dozen requests, and waits when it makes more. So each pass makes its
/// share of them, and computes while they are served.
void Schedule::share_out(std::span<const int> slots, Passes& passes) {
  std::size_t total = 0;
  for (const Pass& pass : passes) total += cost_of(pass);
  std::size_t so_far = 0;
  std::size_t given = 0;
  for (Pass& pass : passes) {
    so_far += cost_of(pass);
    SmallVector<int, 16> woven;
    pass.first_prefetch = prefetches.size();
    for (; given < (slots.size() * so_far + total / 2) / total; ++given) {
      const bool keeps_pace = pass.formula && itemsizes[slots[given]] == itemsize(pass.step->dtype);
      (keeps_pace ? woven : prefetches).push_back(slots[given]);
    }
    pass.end_prefetch = prefetches.size();
    if (!woven.empty()) weave_into_formula(pass, {woven.begin(), woven.end()});
  }
}

/// Gives a formula new terms, with the requests evenly between its old ones.
void Schedule::weave_into_formula(Pass& pass, std::span<const int> slots) {
  const int first = std::exchange(pass.first_term, terms.size());
  const int count = pass.end_term - first;
  int half = 0;
  for (int i = 0; i < count; ++i) {
    for (; int64_t{half} * count < 2 * std::ssize(slots) * (i + 1); ++half) {
      terms.push_back({half % 2 ? Term::prefetch_back : Term::prefetch_front, slots[half / 2]});
    }
    terms.push_back(terms[first + i]);
  }
  pass.end_term = terms.size();
}

}  // namespace stridewise::fuse
