// Runs typed code, and leaves it for the general way and back.
#include "core/dimension.hpp"
#include "machine/typed/code.hpp"

namespace stridewise::machine {
namespace {

/// Loops return to `Machine::run` after so many instructions.
constexpr int64_t fuel_per_stretch = 512;

/// Whether the general way leaves no trace of it, so that deferred work can still be given up.
bool only_looks_up(const MicroOp& op) {
  const Opcode opcode = op.last_instruction().opcode;
  return opcode == Opcode::load_outer || opcode == Opcode::attribute;
}

}  // namespace

const MicroOp* Machine::enter_typed_code() {
  if (leaves.is_open()) {
    const Instruction& first = leaves.give_back(registers_of(top()));
    first.backoff.note_loss();
    top().current = &first;
  }
  while (!can_run_typed_code()) {
    if (!step_alone()) return nullptr;
  }
  Program& program = *top().program;
  if (!program.code) program.code = std::make_shared<Code>(program);
  return program.code->entry(*top().current);
}

void Machine::run() {
  try {
    for (const MicroOp* op = enter_typed_code(); op;) {
      fuel_to_unwind = fuel - fuel_per_stretch;
      op = op->run(*op, {reinterpret_cast<char*>(registers_of(top()))}, *this, 0);
    }
  } catch (...) {
    leaves.clear();
    throw;
  }
}

const MicroOp* in_general(const MicroOp& op, Registers r, Machine& machine, double) {
  const bool is_deferring = machine.leaves.is_open();
  if (is_deferring && !only_looks_up(op)) return machine.enter_typed_code();
  // A step may run code of the host, which makes all facts doubtful, or end the micro-op's program.
  const int64_t epoch = machine.epoch;
  const int depth = machine.depth();
  const Instruction*& current = machine.top().current;
  current = op.instruction;
  for (int done = 0; done < op.length; ++done) {
    if (current != op.instruction + done) return machine.enter_typed_code();
    if (is_deferring ? !machine.step() : !machine.step_alone())
      return is_deferring ? machine.enter_typed_code() : nullptr;
    if (machine.epoch != epoch || machine.depth() != depth || !machine.can_run_typed_code())
      return machine.enter_typed_code();
  }
  const Instruction& last = op.last_instruction();
  const bool jumps = current != &last + 1;
  if (!op.can_rejoin || (jumps && (current != last.target || !op.exits[1])) ||
      (op.fact.level != Fact::unknown && !Fact::of(r[op.out]).implies(op.fact))) {
    return machine.enter_typed_code();
  }
  if (op.exits[0]) return op.exits[jumps];
  return go_to(&op + 1, r, machine, r[op.latest].real);
}

const MicroOp* conclude(const MicroOp& op, Registers r, Machine& machine, Value& result) {
  const Instruction& last = op.last_instruction();
  machine.has_computed = true;
  if (machine.pending.has_reports()) {
    machine.top().current = &last;
    machine.resume(std::move(result));
    return machine.enter_typed_code();
  }
  r.release_used_up(last);
  if (last.result >= 0) r[op.out] = std::move(result);
  machine.count_array_operation();
  if (!Held::wants_pause) return &op + 1;
  machine.top().current = &last + 1;
  return machine.enter_typed_code();
}

}  // namespace stridewise::machine
