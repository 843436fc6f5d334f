#include "fuse/schedule.hpp"

#include <algorithm>

namespace stridewise::fuse {
namespace {

using kernels::Term;

/// From this many bytes a row, going row by row costs less than packing the rows into one run.
constexpr int64_t min_direct_row_bytes = 128;
/// The same for a formula, which takes several short rows at once.
constexpr int64_t min_formula_row_bytes = 64;

/// The term that does a step to its first operand, if it is plain arithmetic.
Term::Action action_of(const Chain& chain, const Step& step) {
  if (step.kind != Step::apply || step.is_per_row) return Term::none;
  if (!formula_loop(step.dtype) || step.loop->dtypes[0] != step.dtype) return Term::none;
  switch (step.operation) {
    case Operation::bitwise_and: return Term::bitwise_and;
    case Operation::bitwise_or: return Term::bitwise_or;
    case Operation::bitwise_xor: return Term::bitwise_xor;
    case Operation::minimum: return Term::minimum;
    case Operation::maximum: return Term::maximum;
    case Operation::add: return Term::add;
    case Operation::subtract: return Term::subtract;
    case Operation::multiply:
      return step.operands[0] == step.operands[1] ? Term::square : Term::multiply;
    case Operation::divide: return Term::divide;
    case Operation::square: return Term::square;
    case Operation::sqrt: return Term::sqrt;
    case Operation::absolute: return Term::absolute;
    case Operation::negative: return Term::negative;
    case Operation::power: break;
    default: return Term::none;
  }
  const Step& exponent = chain.steps[step.operands[1]];
  if (exponent.kind != Step::constant) return Term::none;
  double value = 0;
  kernels::cast_loop(step.dtype, DType::float64)(reinterpret_cast<char*>(&value), exponent.element,
                                                 1);
  return value == 2 ? Term::square : Term::none;
}

Term::Action reversed(Term::Action action) {
  switch (action) {
    case Term::subtract: return Term::subtract_from;
    case Term::divide: return Term::divide_into;
    case Term::minimum: return Term::minimum_after;
    case Term::maximum: return Term::maximum_after;
    default: return action;
  }
}

}  // namespace

kernels::FormulaLoop formula_loop(DType dtype) {
  const kernels::FormulaKernels& loops = kernels::formula_kernels();
  switch (dtype) {
    case DType::float32: return loops.float32;
    case DType::float64: return loops.float64;
    case DType::int32: return loops.int32;
    case DType::int64: return loops.int64;
    default: return nullptr;
  }
}

Schedule::Schedule(Chain& chain, const Tiles& tiles, bool stepwise)
    : chain(chain), tiles(tiles), is_stepwise_(stepwise) {
  const int count = static_cast<int>(chain.steps.size());
  for (auto* numbers : {&slot_of_, &run_slot_of_}) numbers->resize(count, -1);
  add_streams();
  count_uses();
  for (int number = 0; number < count; ++number) {
    if (number != closing_step_) add_step(number);
  }
  if (can_close_formula()) close_formula();
  end_formula();
  add_outputs(false);
  first_closing = passes.size();
  if (closing_step_ >= 0 && slot_of_[closing_step_] < 0) add_step(closing_step_);
  end_formula();
  add_outputs(true);
  find_flat_passes();
  find_scratches();
  assign_buffers();
  if (!tiles.is_streamed) return;
  choose_prefetches();
  choose_piece();
}

void Schedule::add_streams() {
  for (const Output& output : chain.outputs) {
    slots.push_back({tiles.plane(slots.size()), output.target.itemsize()});
  }
  for (const Input& input : chain.inputs) {
    slots.push_back({tiles.plane(slots.size()), input.array.itemsize()});
  }
}

/// Also finds the one step that may go straight to its place on top of an input.
void Schedule::count_uses() {
  uses_.resize(slot_of_.size(), 0);
  for (const Step& step : chain.steps) {
    for (const int operand : step.read()) ++uses_[operand];
  }
  int in_place = 0;
  for (const Output& output : chain.outputs) {
    ++uses_[output.step];
    if (output.is_in_place) closing_step_ = in_place++ == 0 ? output.step : -1;
  }
  if (closing_step_ < 0) return;
  const Step& step = chain.steps[closing_step_];
  if (uses_[closing_step_] > 1 || step.kind != Step::apply || step.mask >= 0) closing_step_ = -1;
}

bool Schedule::can_close_formula() const {
  if (is_stepwise_ || closing_step_ < 0 || held_ < 0 || tiles.first_input > 1) return false;
  const Step& step = chain.steps[closing_step_];
  return action_of(chain, step) != Term::none && step.dtype == chain.steps[held_].dtype &&
         has_usable_rows(slots[0]) && terms.size() - open_term_ + 2 < kernels::max_terms;
}

/// Has the open formula overwrite the input itself, so that all arrays stream side by side. It
/// first saves what was there, unless no flag can ask for the tile to be done again.
void Schedule::close_formula() {
  if (!passes.empty() || !is_integer(chain.steps[held_].dtype)) {
    saved = add_buffer(slots[0].itemsize, false);
    slots[saved].is_kept = true;
    terms.push_back({Term::load, Term::run, 0});
    terms.push_back({Term::store, Term::run, saved});
    std::rotate(terms.begin() + open_term_, terms.end() - 2, terms.end());
  }
  add_step(closing_step_);
}

int Schedule::add_buffer(int itemsize, bool is_per_row) {
  const Plane plane = is_per_row ? Plane{nullptr, itemsize, 0}
                                 : Plane{nullptr, tiles.tiling.columns * itemsize, itemsize};
  slots.push_back(
      {.plane = plane, .itemsize = itemsize, .needs_buffer = true, .is_kept = is_per_row});
  return slots.size() - 1;
}

bool Schedule::goes_by_rows(int64_t min_row_bytes) const {
  return tiles.tiling.rows == 1 || tiles.tiling.columns * tiles.widest >= min_row_bytes;
}

bool Schedule::has_usable_rows(const Slot& slot) const {
  return slot.plane.column_stride == slot.itemsize &&
         (goes_by_rows(min_direct_row_bytes) ||
          slot.plane.row_stride == tiles.tiling.columns * slot.itemsize);
}

/// Where a step writes: an output's own memory if it can, and else a buffer.
int Schedule::result_slot(int number) {
  const Step& step = chain.steps[number];
  const bool needs_whole_tile = step.is_per_row || step.kind == Step::gather_rows;
  for (int i = 0; i < tiles.first_input && !needs_whole_tile; ++i) {
    const Output& output = chain.outputs[i];
    if (output.step == number && output.is_in_place == (number == closing_step_) &&
        has_usable_rows(slots[i])) {
      return slot_of_[number] = i;
    }
  }
  return slot_of_[number] = add_buffer(itemsize(step.dtype), step.is_per_row);
}

void Schedule::add_copy(int to, int from, bool is_per_row) {
  passes.push_back(
      {.kind = Pass::copy, .is_per_row = is_per_row, .slot_count = 2, .slots = {from, to}});
}

/// A step's elements in dense rows. They are copied to a buffer if they lie otherwise.
int Schedule::run_slot(int number) {
  int& run = run_slot_of_[number];
  if (run >= 0) return run;
  const int own = slot_of_[number];
  if (has_usable_rows(slots[own])) return run = own;
  run = add_buffer(slots[own].itemsize, false);
  const Step::Kind kind = chain.steps[number].kind;
  if (kind == Step::constant) {
    fills.emplace_back(run, own);
  } else {
    add_copy(run, own);
  }
  slots[run].is_kept =
      kind == Step::constant || (kind == Step::input && slots[own].plane.row_stride == 0);
  return run;
}

/// A formula also takes one number a row, unless rows are too short to go through one by one.
int Schedule::term_slot(int number) {
  const Slot& own = slots[slot_of_[number]];
  const int64_t step = own.plane.column_stride;
  const bool is_direct = goes_by_rows(min_formula_row_bytes)
                             ? step == 0 || step == own.itemsize
                             : step == 0 && own.plane.row_stride == 0;
  return is_direct ? slot_of_[number] : run_slot(number);
}

void Schedule::add_pass(Pass::Kind kind, int number, std::span<const int> operands) {
  end_formula();
  const Step& step = chain.steps[number];
  Pass pass{
      .kind = kind, .is_per_row = step.is_per_row && kind != Pass::reduce_rows, .step = number};
  for (const int operand : operands) {
    const bool is_row = pass.is_per_row && chain.steps[operand].is_per_row;
    pass.slots[pass.slot_count++] = is_row ? slot_of_[operand] : run_slot(operand);
  }
  if (is_stepwise_ && step.mask >= 0) pass.mask = run_slot(step.mask);
  pass.second_is_constant = operands.size() == 2 && chain.steps[operands[1]].kind == Step::constant;
  pass.slots[pass.slot_count++] = result_slot(number);
  passes.push_back(pass);
}

void Schedule::add_term_step(int number, Term::Action action) {
  const Step& step = chain.steps[number];
  // A step adds up to three terms, and the formula's end one more.
  const bool is_full = terms.size() - open_term_ + 4 > kernels::max_terms;
  if (held_ >= 0 && (chain.steps[held_].dtype != step.dtype || is_stepwise_ || is_full))
    end_formula();
  const bool is_binary = action < Term::square;
  const int first = step.operands[0];
  const int second = is_binary ? step.operands[1] : -1;
  const int reads = std::ranges::count(step.read(), held_);
  // What only this step reads, and only from the registers, need not be stored.
  if (held_ >= 0 && (reads == 0 || uses_[held_] > reads || first == second)) {
    terms.push_back({Term::store, Term::run, result_slot(held_)});
  }
  const auto add_term = [&](Term::Action chosen, int operand) {
    const int slot = term_slot(operand);
    const bool is_number = slots[slot].plane.column_stride == 0;
    terms.push_back({chosen, is_number ? Term::number : Term::run, slot});
  };
  if (first != held_ && is_binary && second == held_) {
    add_term(reversed(action), first);
  } else {
    if (first != held_) add_term(Term::load, first);
    is_binary ? add_term(action, second)
              : terms.push_back({action, Term::run, terms.back().operand});
  }
  held_ = number;
}

void Schedule::end_formula() {
  if (held_ < 0) return;
  const int number = std::exchange(held_, -1);
  terms.push_back({Term::store, Term::run, result_slot(number)});
  const int first = std::exchange(open_term_, terms.size());
  passes.push_back({.kind = Pass::formula,
                    .step = number,
                    .first_term = first,
                    .end_term = open_term_,
                    .formula_loop = formula_loop(chain.steps[number].dtype)});
}

void Schedule::add_step(int number) {
  Step& step = chain.steps[number];
  switch (step.kind) {
    case Step::input: slot_of_[number] = tiles.operand_of_input(step.source); return;
    case Step::constant:
      slot_of_[number] = slots.size();
      return slots.push_back({{step.element, 0, 0}, itemsize(step.dtype)});
    case Step::cast: return add_pass(Pass::cast, number, step.read());
    case Step::gather: return add_pass(Pass::gather, number, step.read());
    case Step::gather_rows: return add_pass(Pass::gather_rows, number, {});
    case Step::reduce_rows: return add_pass(Pass::reduce_rows, number, step.read());
    case Step::select:
      if (is_stepwise_) return add_pass(Pass::select, number, step.read());
      // All elements are computed. If that raises a flag, the stepwise schedule has the last word.
      if (held_ == step.operands[1]) end_formula();
      slot_of_[number] = run_slot(step.operands[1]);
      return;
    case Step::apply: break;
  }
  const bool skips_elements = is_stepwise_ && step.mask >= 0;
  const Term::Action action = skips_elements ? Term::none : action_of(chain, step);
  action == Term::none ? add_pass(Pass::loop, number, step.read()) : add_term_step(number, action);
}

void Schedule::add_outputs(bool in_place) {
  for (int i = 0; i < tiles.first_input; ++i) {
    const Output& output = chain.outputs[i];
    int& from = slot_of_[output.step];
    if (output.is_in_place == in_place) {
      if (from != i) add_copy(i, from, output.target.shape() != chain.shape);
    } else if (!in_place && from >= tiles.first_input && !slots[from].needs_buffer &&
               from < tiles.stream_count()) {
      // An input that is to be copied may be overwritten first, as in a swap.
      const int saved = add_buffer(slots[from].itemsize, false);
      add_copy(saved, from);
      from = saved;
    }
  }
}

}  // namespace stridewise::fuse
