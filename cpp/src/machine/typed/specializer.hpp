// Adds the micro-ops for one instruction, or a few, by what its registers hold right now. Guards
// make sure of that for later runs; where one fails, the instruction is specialized again.
#pragma once

#include "machine/typed/code.hpp"

namespace stridewise::machine {

class Specializer {
 public:
  Specializer(Code& code, Situation situation, const Value* registers)
      : code(code),
        situation(std::move(situation)),
        instruction(*this->situation.instruction),
        registers_(registers) {}

  void run();

  const Value& value(int place) const { return registers_[place]; }
  const Value& operand(int i) const { return value(instruction.operands[i]); }
  Fact fact(int place) const;
  bool is_deferring() const { return !situation.deferred.empty(); }
  /// Whether a micro-op may do an instruction before what is deferred has been computed.
  bool can_cover(const Instruction& covered) const;
  /// The instruction after one, if it has this opcode, and uses up that one's result as its first
  /// operand. The two can then be one micro-op.
  const Instruction* reader_of(const Instruction& first, Opcode opcode) const;

  /// These add a guard unless the fact is known, and return what they have made sure of.
  Tag require_tag(int place);
  Fact require_all(int place);
  bool require_uncounted(int place);

  /// The micro-op for the instructions up to `last`, with its result and the operands of `main`.
  MicroOp& add(Handler run, const Instruction& main, const Instruction& last);
  MicroOp& add(Handler run) { return add(run, instruction, instruction); }
  /// Notes what the micro-op has done to the registers.
  void note_effects(MicroOp& op, Fact result);
  /// Ends the work after a micro-op that does not jump. With `sets_latest`, it has passed its
  /// result on. Returns true, as the functions below do when they are done.
  bool go_on(MicroOp& op, Fact result, bool sets_latest = false);
  /// The same without a micro-op, or after one whose effects have been noted.
  bool go_on_at(const Instruction& next);
  /// Points an exit at an instruction's code for the present facts.
  void link(const MicroOp*& exit, const Instruction& next);
  /// Ends the work after a micro-op whose last instruction may jump.
  bool branch(MicroOp& op);
  /// The same for one that takes its second exit if a condition is true.
  bool branch_on_truth(MicroOp& op);

  Code& code;
  Situation situation;
  const Instruction& instruction;

 private:
  void require(int place, Fact wanted);
  bool try_typed();
  void add_general();

  const Value* registers_;
};

/// Guards an operand and the key after it. Returns the fact of their view, if they give one.
Fact require_view(Specializer& s, int object);

constexpr bool is_bitwise(Operation operation) {
  return operation >= Operation::bitwise_and && operation <= Operation::bitwise_xor;
}

// Each returns false if it has added nothing but guards.

bool try_add_operator(Specializer& s);
/// For an operator whose operands are known to be numbers, and the operator after it.
bool try_add_pair(Specializer& s);
bool try_add_unary(Specializer& s);
bool try_add_call(Specializer& s);
bool try_add_return(Specializer& s);
bool try_add_dot(Specializer& s, int first);
/// Also for the sums `i + 1` that give its indices, if the instruction is the first of those.
bool try_add_element(Specializer& s);
bool try_add_subscript(Specializer& s);
bool try_add_transfer(Specializer& s);
bool try_add_control(Specializer& s);
/// Passes an operation on arrays, to be done with the rest of its expression.
bool try_defer(Specializer& s);
/// Computes what was passed.
void add_replays(Specializer& s);

}  // namespace stridewise::machine
