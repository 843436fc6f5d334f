// Typed code is a sequence of micro-ops. Each does one instruction, or a few, for the types that
// its registers are known to have, and then calls the next. So it needs no test of types, and the
// processor predicts each of those calls by itself.
#pragma once

#include "machine/machine.hpp"
#include "machine/typed/facts.hpp"

namespace stridewise::machine {

class Replay;
struct Stub;

/// The registers of one activation, by their offsets in bytes.
struct Registers {
  char* base;

  static int offset_of(int place) { return place * static_cast<int>(sizeof(Value)); }
  Value& operator[](int offset) const { return *reinterpret_cast<Value*>(base + offset); }
  [[gnu::always_inline]] void release_used_up(const Instruction& instruction) const {
    for (const int place : instruction.used_up) (*this)[offset_of(place)].reset();
  }
};

struct MicroOp {
  /// `latest` is the last real number that was computed or read, which the next operation then
  /// need not wait for in memory. The result is the micro-op at which `Machine::run` goes on, or
  /// null if the host has to do the current instruction.
  using Handler = const MicroOp* (*)(const MicroOp& op, Registers r, Machine& machine,
                                     double latest);
  static constexpr int max_inputs = 6;

  /// The integers that a dtype holds. `span` is a power of two, less one.
  struct Range {
    int64_t lowest;
    std::uint64_t span;

    template <class... Integers>
    bool holds(Integers... values) const {
      return ((static_cast<std::uint64_t>(values) - static_cast<std::uint64_t>(lowest)) | ...) <=
             span;
    }
  };

  /// Where it last found an outer variable or an attribute.
  struct Found {
    Value* value;
    Object* builtin;  ///< The value, if it is one.
    Handle scope;
    std::uint64_t version;
  };

  explicit MicroOp(Handler run = nullptr) : run(run) {}

  Handler run;
  int out = 0;
  int in[max_inputs] = {};
  Fact fact = {};  ///< Of its result; or what a guard asks for.
  /// Where it goes on if it does not jump, and if it does. Without them, at the next micro-op.
  const MicroOp* exits[2] = {};
  union {
    Range ranges[2] = {};  ///< Of its result, and of one on the way.
    mutable Found found;
    const Builtin* builtin;
    Replay* replay;
    Stub* stub;
  };
  std::int16_t shifts[3] = {};  ///< What is added to the indices of an element.
  std::uint8_t length = 1;      ///< The number of its instructions.
  bool can_rejoin = true;       ///< The general way may lead to where it would have gone on.
  int number = 0;               ///< The weight of a jump back, or what its handler says.
  int latest = 0;               ///< The register that has `latest` afterwards, if one has.
  const Instruction* instruction = nullptr;  ///< Its first.

  const Instruction& last_instruction() const { return instruction[length - 1]; }
};

using Handler = MicroOp::Handler;

/// The integers that a number with this tag holds.
MicroOp::Range range_of(Tag tag);

/// The view that its input `object` and the key after that give, or unbound.
Value view_for(const MicroOp& op, Registers r, int object);

/// Compilers make a jump of this call. Where they do not, the stack still stays shallow: typed
/// code returns to `Machine::run` after some hundreds of instructions.
[[gnu::always_inline]] inline const MicroOp* go_to(const MicroOp* op, Registers r, Machine& machine,
                                                   double latest) {
  return op->run(*op, r, machine, latest);
}

/// Does the instructions of a micro-op that has declined, and has changed nothing, one by one.
const MicroOp* in_general(const MicroOp& op, Registers r, Machine& machine, double latest);

/// Completes the last instruction of a micro-op that has worked on arrays.
const MicroOp* conclude(const MicroOp& op, Registers r, Machine& machine, Value& result);

/// The handler for a function that returns false to decline.
template <bool (*Try)(const MicroOp&, Registers, Machine&)>
const MicroOp* attempt(const MicroOp& op, Registers r, Machine& machine, double latest) {
  if (!Try(op, r, machine)) [[unlikely]] {
    return in_general(op, r, machine, latest);
  }
  return go_to(&op + 1, r, machine, latest);
}

/// Writes a number of the micro-op's type to its result, which is known not to be counted.
[[gnu::always_inline]] inline void put_integer(const MicroOp& op, Registers r, int64_t integer) {
  Value& out = r[op.out];
  out.integer = integer;
  out.tag = op.fact.tag;
}

/// The same for a real number, with which it goes on.
[[gnu::always_inline]] inline const MicroOp* go_on_with(const MicroOp& op, Registers r,
                                                        Machine& machine, double real) {
  Value& out = r[op.out];
  out.real = real;
  out.tag = op.fact.tag;
  return go_to(&op + 1, r, machine, real);
}

/// Stores a truth or an integer, or jumps by it.
template <bool Branches>
[[gnu::always_inline]] inline const MicroOp* go_on_by(int64_t result, const MicroOp& op,
                                                      Registers r, Machine& machine,
                                                      double latest) {
  if constexpr (Branches) {
    if (result) return go_to(op.exits[1], r, machine, latest);
    return go_to(op.exits[0], r, machine, latest);
  }
  put_integer(op, r, result);
  return go_to(&op + 1, r, machine, latest);
}

}  // namespace stridewise::machine
