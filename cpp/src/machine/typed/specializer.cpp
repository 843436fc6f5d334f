#include "machine/typed/specializer.hpp"

#include <algorithm>

namespace stridewise::machine {
namespace {

/// An instruction that meets more kinds of operands than this does the others in the general way.
constexpr int max_misses = 6;

template <Fact::Level Level>
const MicroOp* guard(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const Value& value = r[op.out];
  bool holds = Level == Fact::uncounted ? !value.is_counted() : value.tag == op.fact.tag;
  if constexpr (Level == Fact::shaped) {
    holds = holds && value.as<Array>().element == op.fact.element &&
            value.as<Array>().tensor.ndim() == op.fact.ndim;
  }
  if (!holds) [[unlikely]] {
    return go_to(op.exits[1], r, machine, latest);
  }
  return go_to(&op + 1, r, machine, latest);
}

/// Whether its micro-op only writes a temporary, so that deferred work can wait and be given up.
bool has_no_effect(const Instruction& instruction) {
  return instruction.opcode == Opcode::check ||
         (instruction.result >= 0 && instruction.program->is_temporary(instruction.result) &&
          !instruction.target && instruction.opcode != Opcode::move);
}

/// Whether the machine may go on after it in the same activation.
bool may_go_on(Opcode opcode) { return opcode < Opcode::give_back; }

}  // namespace

Fact Specializer::fact(int place) const {
  return instruction.program->is_constant(place) ? Fact::of_tag(value(place).tag)
                                                 : situation.facts.of(place);
}

bool Specializer::can_cover(const Instruction& covered) const {
  const auto is_read = [&](const Deferred& each) {
    return std::ranges::count(covered.operands, each.place) > 0;
  };
  return !is_deferring() ||
         (has_no_effect(covered) && std::ranges::none_of(situation.deferred, is_read));
}

const Instruction* Specializer::reader_of(const Instruction& first, Opcode opcode) const {
  const Instruction& next = (&first)[1];
  const bool reads = next.opcode == opcode && next.operands[0] == first.result &&
                     std::ranges::count(next.used_up, first.result) > 0;
  return reads && can_cover(next) ? &next : nullptr;
}

void Specializer::require(int place, Fact wanted) {
  if (fact(place).implies(wanted)) return;
  constexpr Handler guards[] = {guard<Fact::uncounted>, guard<Fact::tagged>, guard<Fact::shaped>};
  MicroOp& op = code.add(guards[wanted.level - Fact::uncounted]);
  op.out = Registers::offset_of(place);
  op.fact = wanted;
  Situation missed = situation;
  ++missed.misses;
  code.add_stub(op.exits[1], std::move(missed), instruction, false);
  situation.facts.set(place, wanted);
}

Tag Specializer::require_tag(int place) {
  require(place, Fact::of_tag(value(place).tag));
  return value(place).tag;
}

Fact Specializer::require_all(int place) {
  require(place, Fact::of(value(place)));
  return Fact::of(value(place));
}

bool Specializer::require_uncounted(int place) {
  if (value(place).is_counted()) return require_tag(place), false;
  return require(place, {Fact::uncounted}), true;
}

MicroOp& Specializer::add(Handler run, const Instruction& main, const Instruction& last) {
  MicroOp& op = code.add(run);
  op.instruction = &instruction;
  op.length = static_cast<std::uint8_t>(&last - &instruction + 1);
  op.out = Registers::offset_of(std::max(last.result, 0));
  op.number = last.weight;
  for (int i = 0; i < std::min(main.operands.size(), MicroOp::max_inputs); ++i)
    op.in[i] = Registers::offset_of(main.operands[i]);
  return op;
}

void Specializer::note_effects(MicroOp& op, Fact result) {
  const auto set = [&](int place, Fact fact) {
    situation.facts.set(place, fact);
    if (situation.latest == place) situation.latest = -1;
  };
  // The temporaries between its instructions are written only in the general way.
  SmallVector<int, 4> skipped;
  for (const Instruction& each : std::span(op.instruction, op.length)) {
    for (const int place : each.used_up) {
      if (std::ranges::count(skipped, place) == 0) set(place, {Fact::uncounted});
    }
    if (each.result < 0) continue;
    if (&each != &op.last_instruction()) {
      set(each.result, {fact(each.result).is_uncounted() ? Fact::uncounted : Fact::unknown});
      skipped.push_back(each.result);
      continue;
    }
    const int count = each.opcode == Opcode::unpack ? each.number : 1;
    for (int i = 0; i < count; ++i) set(each.result + i, result);
  }
  op.fact = result;
}

bool Specializer::go_on(MicroOp& op, Fact result, bool sets_latest) {
  const Instruction& last = op.last_instruction();
  note_effects(op, result);
  if (sets_latest) situation.latest = last.result;
  op.latest = Registers::offset_of(std::max(situation.latest, 0));
  return go_on_at((&last)[1]);
}

bool Specializer::go_on_at(const Instruction& next) {
  const bool is_between_statements = &next != &instruction && !has_no_effect((&next)[-1]);
  const bool joins = situation.is_forked && !is_deferring() && is_between_statements;
  situation.instruction = &next;
  situation.misses = 0;
  code.add_end(std::move(situation), instruction, joins);
  return true;
}

void Specializer::link(const MicroOp*& exit, const Instruction& next) {
  code.add_stub(exit, {&next, situation.facts}, instruction, true);
}

bool Specializer::branch(MicroOp& op) {
  const Instruction& last = op.last_instruction();
  note_effects(op, {});
  link(op.exits[0], (&last)[1]);
  link(op.exits[1], *last.target);
  return true;
}

bool Specializer::branch_on_truth(MicroOp& op) {
  const Instruction& last = op.last_instruction();
  op.can_rejoin = false;
  note_effects(op, {});
  link(op.exits[last.number], *last.target);
  link(op.exits[!last.number], (&last)[1]);
  return true;
}

bool Specializer::try_typed() {
  switch (instruction.opcode) {
    case Opcode::unary:
    case Opcode::negate: return try_add_unary(*this);
    case Opcode::binary: return try_add_element(*this) || try_add_operator(*this);
    case Opcode::matmul: return try_add_dot(*this, 0);
    case Opcode::call: return try_add_call(*this);
    case Opcode::give_back: return try_add_return(*this);
    case Opcode::make_slice: return try_add_subscript(*this);
    case Opcode::get_item:
    case Opcode::set_item: return try_add_element(*this) || try_add_subscript(*this);
    default: return try_add_transfer(*this) || try_add_control(*this);
  }
}

void Specializer::add_general() {
  MicroOp& op = add(in_general);
  if (!may_go_on(instruction.opcode)) {
    op.can_rejoin = false;
  } else if (instruction.target) {
    branch(op);
  } else {
    go_on(op, {});
  }
}

void Specializer::run() {
  const bool may_guard = situation.misses < max_misses && (situation.may_defer || !is_deferring());
  if (may_guard && try_defer(*this)) return;
  if (may_guard && can_cover(instruction) && try_typed()) return;
  is_deferring() ? add_replays(*this) : add_general();
}

}  // namespace stridewise::machine
