#include "machine/typed/code.hpp"

#include <algorithm>

#include "machine/typed/specializer.hpp"

namespace stridewise::machine {
namespace {

constexpr std::size_t max_versions = 16;
/// Beyond this many micro-ops for each instruction, new code knows nothing, and so is shared.
constexpr std::size_t max_ops_per_instruction = 64;
/// Guards for all operands, and some micro-ops after them.
constexpr int max_ops_at_once = 16;
/// Code returns to `Machine::run` between two stretches of so many instructions.
constexpr int stretch_length = 256;

const MicroOp* jump(const MicroOp& op, Registers r, Machine& machine, double latest) {
  return go_to(op.exits[0], r, machine, latest);
}

const MicroOp* unwind(const MicroOp& op, Registers, Machine&, double) { return op.exits[0]; }

}  // namespace

Code::Code(const Program& program)
    : program_(program),
      entries_(program.instructions.size()),
      versions_(program.instructions.size()),
      loop_ends_(program.instructions.size()),
      mentions_(program.register_count) {
  for (const Instruction& instruction : program.instructions) {
    const int position = program.position_of(instruction);
    for (const int place : instruction.operands) mentions_[place].push_back(position);
    if (instruction.result >= 0) mentions_[instruction.result].push_back(position);
    if (instruction.opcode != Opcode::next && instruction.opcode != Opcode::repeat) continue;
    for (int inner = program.position_of(*instruction.target); inner <= position; ++inner) {
      if (!loop_ends_[inner]) loop_ends_[inner] = &instruction;
    }
  }
}

MicroOp& Code::add(Handler run) { return chunks_.back()[used_++] = MicroOp(run); }

void Code::add_stub(const MicroOp*& link, Situation situation, const Instruction& source,
                    bool seeks_version) {
  stubs_.push_front({MicroOp(resolve), std::move(situation), &source, &link, seeks_version});
  Stub& stub = stubs_.front();
  stub.self = stubs_.begin();
  stub.op.stub = &stub;
  link = &stub.op;
}

void Code::add_end(Situation situation, const Instruction& source, bool seeks_version) {
  add_stub(add(jump).exits[0], std::move(situation), source, seeks_version);
}

/// Facts that a loop has no use for would only tell its versions apart.
void Code::forget_unused(Situation& situation) const {
  const Instruction* end = loop_ends_[program_.position_of(*situation.instruction)];
  situation.facts.forget_if([&](int place) {
    if (!end) return true;
    const auto next =
        std::ranges::lower_bound(mentions_[place], program_.position_of(*end->target));
    return next == mentions_[place].end() || *next > program_.position_of(*end);
  });
}

/// Null if a new version is to be made, for the situation as this leaves it.
const MicroOp* Code::find_version(Situation& situation) {
  situation = {situation.instruction, std::move(situation.facts)};
  forget_unused(situation);
  const std::vector<Version>& versions = versions_[program_.position_of(*situation.instruction)];
  const Version* best = nullptr;
  for (const Version& version : versions) {
    if (version.facts == situation.facts) return version.first;
    if (situation.facts.implies(version.facts) &&
        (!best || version.facts.size() >= best->facts.size())) {
      best = &version;
    }
  }
  if (versions.size() < max_versions) return nullptr;
  situation.facts = {};
  return best ? best->first : nullptr;
}

/// Points `link` at the next micro-op to be added, which replaces a jump to itself.
const MicroOp* Code::make_room(const MicroOp*& link) {
  if (used_ + max_ops_at_once > chunk_size) {
    chunks_.emplace_back();
    used_ = 0;
  }
  MicroOp* const next = &chunks_.back()[used_];
  if (used_ == 0 || next[-1].run != jump || &link != &next[-1].exits[0]) return link = next;
  --used_;
  return next - 1;
}

const MicroOp* Code::extend(Stub& stub, const Value* registers) {
  Situation& situation = stub.situation;
  const Instruction& instruction = *situation.instruction;
  const int position = program_.position_of(instruction);
  const MicroOp*& link = *stub.link;
  if (position / stretch_length != program_.position_of(*stub.source) / stretch_length) {
    const MicroOp* const first = make_room(link);
    situation.latest = -1;
    add_stub(add(unwind).exits[0], std::move(situation), instruction, stub.seeks_version);
    return first;
  }
  const bool is_full =
      chunks_.size() > 1 + max_ops_per_instruction * program_.instructions.size() / chunk_size;
  // Code that has deferred work cannot be shared, so each guard in it could double the rest.
  if (is_full && situation.misses > 0 && !situation.deferred.empty()) situation.may_defer = false;
  if (is_full && stub.source != &instruction && situation.deferred.empty()) {
    situation.facts = {};
    stub.seeks_version = true;
  }
  if (const MicroOp* known = stub.seeks_version ? find_version(situation) : nullptr)
    return link = known;
  const MicroOp* const first = make_room(link);
  if (stub.seeks_version) versions_[position].push_back({situation.facts, first});
  Specializer(*this, std::move(situation), registers).run();
  return first;
}

const MicroOp* Code::resolve(const MicroOp& op, Registers r, Machine& machine, double latest) {
  Code& code = *machine.top().program->code;
  const auto self = op.stub->self;
  const MicroOp* const first = code.extend(*self, &r[0]);
  code.stubs_.erase(self);
  return go_to(first, r, machine, latest);
}

}  // namespace stridewise::machine
