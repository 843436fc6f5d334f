// Loops, and the accounts that decide whether the machine is worth its while.
#include "core/clock.hpp"
#include "core/dimension.hpp"
#include "machine/iteration.hpp"
#include "machine/machine.hpp"

namespace stridewise::machine {
namespace {

// Rough nanoseconds that the machine saves the host, or costs it.
constexpr int64_t gain_per_instruction = 6;
constexpr int64_t elements_per_gain = 4;
constexpr int64_t loss_per_appended_number = 35;
constexpr int64_t loss_per_quiet_operation = 60;
constexpr int64_t loss_per_host_operation = 700;
constexpr int64_t loss_per_host_frame = 1500;
constexpr int64_t loss_per_host_array = 400;
constexpr int64_t loss_per_report = 6000;
constexpr int64_t loss_per_start = 150;
/// A loop in which the balance falls this far under its best is left to the host.
constexpr int64_t max_loss = 100'000;

constexpr int64_t full_tank = 20'000;
constexpr int64_t pause_interval_ns = 5'000'000;

}  // namespace

void Machine::open_accounts() {
  has_computed = false;
  fuel = fuel_given_ = full_tank;
  balance_ = best_balance_ = last_pause_ns_ = pending.elements = 0;
}

/// It may have taken any time, as a large draw does, so the clock says when the fuel is used up.
void Machine::count_quiet_operation(const Value& result) {
  balance_ -= result.tag == Tag::array ? loss_per_host_array : loss_per_quiet_operation;
  if ((++quiet_operations_ % 16 == 0 || result.tag == Tag::array) && is_pause_due())
    fuel_given_ -= std::exchange(fuel, 0);
}

/// For a scalar of NumPy's, the host would have spent more on making it.
void Machine::append(const Object& list, const Value& item) {
  const Array* const array = item.get<Array>();
  balance_ -= array && !array->host.handle ? loss_per_host_array
              : item.is_counted()          ? 2 * loss_per_quiet_operation
              : is_scalar(item.tag)        ? 0
                                           : loss_per_appended_number;
  host_->append(list, item);
}

void Machine::count_report() { balance_ -= loss_per_report; }

/// Notes whether a call that is ending has saved time.
void Machine::judge(const Activation& activation) {
  Program& program = *activation.program;
  const int64_t gain = balance() - activation.balance_at_start +
                       gain_per_instruction * program.straight_length -
                       (depth_ == 1 ? loss_per_start : 0);
  if (gain < 0 && keeps_accounts_) {
    if (++program.losses >= Program::max_losses) program.backoff.note_loss();
  } else {
    program.losses = 0;
    program.backoff.note_gain();
  }
}

int64_t Machine::balance() {
  balance_ += (fuel_given_ - fuel) * gain_per_instruction + pending.elements / elements_per_gain;
  fuel_given_ = fuel -= std::exchange(pending.elements, 0) / elements_per_gain;
  return balance_;
}

/// False if the loop is losing time, and is now at its entry for the host to take over.
bool Machine::try_refuel(const Instruction& jump) {
  best_balance_ = larger(best_balance_, balance());
  fuel = fuel_given_ = full_tank;
  if (keeps_accounts_ && !jump.program->appends_text && balance_ < best_balance_ - max_loss) {
    best_balance_ = balance_;
    jump_to(jump.number);
    top().current->backoff.note_loss();
    return false;
  }
  has_computed = true;
  pause_if_due();
  return true;
}

bool Machine::is_pause_due() {
  const int64_t now = now_ns();
  if (last_pause_ns_ == 0) last_pause_ns_ = now;
  return now - last_pause_ns_ >= pause_interval_ns;
}

void Machine::pause_if_due() {
  if (!is_pause_due()) return;
  pause();
  last_pause_ns_ = now_ns();
}

void Machine::pause() {
  settle();
  host_->pause();
  if (pending.is_timed) pending.add_time(nullptr);
  note_host_work();
  refresh_registers();
}

/// Completes an instruction of one operand with `result`, or else with the host's quiet one.
bool Machine::try_quietly(const Instruction& instruction, Value&& result) {
  const Value* const operands[] = {registers_of(top()) + instruction.operands[0]};
  if (!result) result = ask_quietly(instruction, operands);
  return result && (complete(instruction, std::move(result)), true);
}

bool Machine::try_loop(const Instruction& instruction) {
  Activation& activation = top();
  Value* const registers = registers_of(activation);
  if (instruction.opcode == Opcode::enter_loop) {
    if (keeps_accounts_ && instruction.backoff.skips()) return false;
    return activation.current = instruction.target, true;
  }
  if (instruction.opcode == Opcode::iterate) {
    return try_quietly(instruction, iterator_over(registers[instruction.operands[0]]));
  }
  balance();
  fuel -= instruction.weight;
  if (fuel < 0 && !try_refuel(instruction)) return false;
  if (instruction.opcode == Opcode::repeat) return activation.current = instruction.target, true;
  Value* const state = registers + instruction.operands[0];
  if (Iterator* iterator = state->get<Iterator>())
    return complete(instruction, advance(pending, *iterator)), true;
  if (state->tag != Tag::integer) return try_quietly(instruction, {});
  const int64_t position = state[0].integer;
  const bool has_more = range_has_more(position, state[1].integer, state[2].integer);
  state[0].integer += state[2].integer;
  return complete(instruction, has_more ? Value(Tag::integer, position) : Value()), true;
}

/// The plain arithmetic before an instruction counts as its time, which for a loop is its jump's.
bool Machine::timed_step() {
  const Instruction* const instruction = top().current;
  pending.add_time(instruction);
  const bool is_done = step();
  return pending.add_time(instruction), is_done;
}

void Machine::before_long_work() {
  outers.share();
  fuel_given_ -= std::exchange(fuel, 0);
}

void Machine::note_host_frame() { balance_ -= loss_per_host_frame; }

void Machine::note_host_array() { balance_ -= loss_per_host_array; }

void Machine::note_host_work() {
  ++epoch;
  outers.forget_all();
  pending.forget_modes();
  balance_ -= loss_per_host_operation;
  if (balance() < best_balance_ - max_loss) fuel_given_ = fuel = 0;
}

}  // namespace stridewise::machine
