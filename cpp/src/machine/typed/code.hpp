// The typed code of one program. It grows as it runs: where it ends, a stub looks at the registers,
// and adds the micro-ops for the next instruction. What a branch leads to has a version for each
// set of facts that reaches it, so a loop soon runs in one that needs no guards.
#pragma once

#include <array>
#include <deque>
#include <list>

#include "machine/arrays/replay.hpp"
#include "machine/typed/micro_op.hpp"

namespace stridewise::machine {

/// Operations on arrays that have been passed, and whose result a register is yet to be given.
struct Deferred {
  int place;
  std::vector<Replay::Node> nodes;
};

/// A place in the program, with all that the code before it has made sure of.
struct Situation {
  const Instruction* instruction = nullptr;
  Facts facts = {};
  int latest = -1;                           ///< The register that has the handlers' `latest`.
  const Instruction* located_for = nullptr;  ///< The store to the machine's `located`.
  int misses = 0;                            ///< How many guards of this instruction have failed.
  std::vector<Deferred> deferred = {};
  int leaf_count = 0;
  bool may_defer = true;
  bool is_forked = false;  ///< Its statement has a way that defers, and one that does not.
};

struct Stub {
  MicroOp op;
  Situation situation;
  const Instruction* source;  ///< The instruction before it.
  const MicroOp** link;       ///< What points at it.
  bool seeks_version;
  std::list<Stub>::iterator self = {};
};

class Code {
 public:
  explicit Code(const Program& program);

  /// Where an instruction starts if nothing is known.
  const MicroOp* entry(const Instruction& instruction) {
    const MicroOp*& known = entries_[program_.position_of(instruction)];
    if (!known) add_stub(known, {&instruction}, instruction, true);
    return known;
  }

  MicroOp& add(Handler run);
  /// Points `link` at a new stub. With `seeks_version`, code that exists may take its place.
  void add_stub(const MicroOp*& link, Situation situation, const Instruction& source,
                bool seeks_version);
  /// Ends the code for now with a jump to such a stub.
  void add_end(Situation situation, const Instruction& source, bool seeks_version);
  Replay& add_replay(std::vector<Replay::Node> nodes) {
    return replays_.emplace_back(std::move(nodes));
  }

 private:
  struct Version {
    Facts facts;
    const MicroOp* first;
  };
  static constexpr int chunk_size = 64;

  static const MicroOp* resolve(const MicroOp& op, Registers r, Machine& machine, double latest);
  const MicroOp* extend(Stub& stub, const Value* registers);
  const MicroOp* find_version(Situation& situation);
  void forget_unused(Situation& situation) const;
  const MicroOp* make_room(const MicroOp*& link);

  const Program& program_;
  std::vector<const MicroOp*> entries_;
  std::vector<std::vector<Version>> versions_;
  std::vector<const Instruction*> loop_ends_;  ///< For each instruction, of its innermost loop.
  std::vector<std::vector<int>> mentions_;     ///< For each register, the positions that name it.
  std::deque<std::array<MicroOp, chunk_size>> chunks_;
  int used_ = chunk_size;  ///< Of the last chunk.
  std::list<Stub> stubs_;
  std::list<Replay> replays_;
};

}  // namespace stridewise::machine
