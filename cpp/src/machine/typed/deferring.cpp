// The micro-ops of an expression on small arrays. Each operation only puts its operands aside, and
// a replay then does all of them in a pass that it has planned before. Nothing has an effect until
// then, so if the replay or anything on the way declines, the operands are put back, and the
// machine starts again at the first operation, without deferring.
#include <algorithm>

#include "machine/builtins/builtin.hpp"
#include "machine/typed/specializer.hpp"

namespace stridewise::machine {
namespace {

const MicroOp* open(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const Pending& pending = machine.pending;
  if (!pending.is_empty() || pending.is_observed || pending.is_timed ||
      op.instruction->backoff.skips()) {
    return go_to(op.exits[1], r, machine, latest);
  }
  machine.leaves.open(*op.instruction);
  return go_to(&op + 1, r, machine, latest);
}

/// Its inputs are as many as its `number` says.
bool try_put_aside(const MicroOp& op, Registers r, Machine& machine) {
  const Program& program = *op.instruction->program;
  for (int i = 0; i < op.number; ++i) {
    const int place = op.in[i];
    machine.leaves.add(r[Registers::offset_of(place)], program.is_temporary(place) ? place : -1);
  }
  machine.count_array_operation();
  return true;
}

void close(const MicroOp& op, Machine& machine) {
  if (op.replay->is_settled()) machine.leaves.first().backoff.note_gain();
  machine.leaves.clear();
}

Value compute(const MicroOp& op, Machine& machine) {
  machine.top().current = &machine.leaves.first();
  const bool is_final = op.instruction->opcode == Opcode::give_back && machine.depth() == 1;
  return op.replay->compute(machine.pending, machine.leaves.values(), is_final);
}

/// For an operand of the next instruction.
template <bool Closes>
const MicroOp* replay_operand(const MicroOp& op, Registers r, Machine& machine, double) {
  Value result = compute(op, machine);
  if (!result) return machine.enter_typed_code();
  if constexpr (Closes) close(op, machine);
  r[op.out] = std::move(result);
  machine.has_computed = true;
  return &op + 1;
}

const MicroOp* replay_into_variable(const MicroOp& op, Registers r, Machine& machine, double) {
  Value result = compute(op, machine);
  if (!result) return machine.enter_typed_code();
  close(op, machine);
  return conclude(op, r, machine, result);
}

/// For `a[key] = ...`, or else for `a += ...`, whose target is the leaf that its `number` names.
template <bool HasKey>
const MicroOp* replay_into_array(const MicroOp& op, Registers r, Machine& machine, double) {
  Value target = HasKey ? view_for(op, r, 1) : machine.leaves.values()[op.number];
  machine.top().current = machine.pending.instruction = op.instruction;
  if (!target || !op.replay->store(machine.pending, machine.leaves.values(), target.as<Array>()))
    return machine.enter_typed_code();
  close(op, machine);
  return conclude(op, r, machine, target);
}

Deferred* deferred_in(Specializer& s, int place) {
  const auto found = std::ranges::find(s.situation.deferred, place, &Deferred::place);
  return found == s.situation.deferred.end() ? nullptr : &*found;
}

/// Whether the instruction is an elementwise operation, of which some operand is an array.
bool is_operation_on_arrays(Specializer& s) {
  const Instruction& instruction = s.instruction;
  const bool is_call = instruction.opcode == Opcode::call;
  if (is_call) {
    const bool is_plain = instruction.keywords.empty() && !deferred_in(s, instruction.operands[0]);
    if (!is_plain || !operation_of_call(s.operand(0), instruction.operands.size() - 1))
      return false;
  } else if (instruction.opcode != Opcode::binary && instruction.opcode != Opcode::unary) {
    return false;
  }
  const std::span<const int> inputs(instruction.operands.begin() + is_call,
                                    instruction.operands.end());
  if (std::ranges::any_of(inputs, [&](int place) { return deferred_in(s, place); })) return true;
  const auto array =
      std::ranges::find_if(inputs, [&](int place) { return s.value(place).tag == Tag::array; });
  return array != inputs.end() && s.require_tag(*array) == Tag::array;
}

/// Adds the micro-ops that put the operands aside, and returns the expression that ends here.
std::vector<Replay::Node> pass_operation(Specializer& s) {
  Situation& situation = s.situation;
  if (!s.is_deferring()) {
    situation.is_forked = true;
    Situation plain = situation;
    plain.may_defer = false;
    s.code.add_stub(s.add(open).exits[1], std::move(plain), s.instruction, false);
  }
  MicroOp& op = s.add(attempt<try_put_aside>);
  std::vector<Replay::Node> nodes;
  Replay::Node node{&s.instruction};
  for (const int place : s.instruction.operands) {
    if (const Deferred* earlier = deferred_in(s, place)) {
      nodes.insert(nodes.end(), earlier->nodes.begin(), earlier->nodes.end());
      node.leaves.push_back(Replay::Node::computed);
      std::erase_if(situation.deferred, [&](const Deferred& each) { return each.place == place; });
    } else {
      op.in[op.number++] = place;
      node.leaves.push_back(situation.leaf_count++);
      if (s.instruction.program->is_temporary(place)) situation.facts.set(place, {Fact::uncounted});
    }
  }
  nodes.push_back(std::move(node));
  situation.latest = -1;
  return nodes;
}

MicroOp& add_replay(Specializer& s, Handler handler, std::vector<Replay::Node> nodes) {
  MicroOp& op = s.add(handler);
  op.replay = &s.code.add_replay(std::move(nodes));
  s.situation.latest = -1;
  s.situation.leaf_count = 0;
  return op;
}

bool try_add_store(Specializer& s) {
  const auto& operands = s.instruction.operands;
  std::vector<Deferred>& deferred = s.situation.deferred;
  if (deferred.size() != 1 || deferred[0].place != operands[0] ||
      require_view(s, 1).level != Fact::shaped) {
    return false;
  }
  return s.go_on(
      add_replay(s, replay_into_array<true>, std::move(std::exchange(deferred, {})[0].nodes)), {});
}

}  // namespace

bool try_defer(Specializer& s) {
  const Instruction& instruction = s.instruction;
  if (instruction.opcode == Opcode::set_item) return try_add_store(s);
  if (!s.situation.may_defer || !is_operation_on_arrays(s) ||
      s.situation.leaf_count + instruction.operands.size() > Leaves::capacity) {
    return false;
  }
  const int left = instruction.operands[0];
  const bool may_update = instruction.has(Instruction::in_place);
  if (may_update && deferred_in(s, left)) return false;
  const bool updates = may_update && s.require_tag(left) == Tag::array;
  const bool has_effect = updates || !instruction.program->is_temporary(instruction.result);
  const auto is_operand = [&](const Deferred& each) {
    return std::ranges::count(instruction.operands, each.place) > 0;
  };
  if (has_effect && !std::ranges::all_of(s.situation.deferred, is_operand)) return false;

  std::vector<Replay::Node> nodes = pass_operation(s);
  if (!has_effect) {
    s.situation.deferred.push_back({instruction.result, std::move(nodes)});
    return s.go_on_at((&instruction)[1]);
  }
  const int target = nodes.back().leaves[0];
  MicroOp& op =
      add_replay(s, updates ? replay_into_array<false> : replay_into_variable, std::move(nodes));
  op.number = target;
  return s.go_on(op, Fact::of_tag(Tag::array));
}

void add_replays(Specializer& s) {
  // One at a time, since there may be more of them than room for micro-ops.
  Deferred last = std::move(s.situation.deferred.back());
  s.situation.deferred.pop_back();
  const int leaf_count = s.is_deferring() ? s.situation.leaf_count : 0;
  MicroOp& op = add_replay(s, s.is_deferring() ? replay_operand<false> : replay_operand<true>,
                           std::move(last.nodes));
  op.out = Registers::offset_of(last.place);
  s.situation.leaf_count = leaf_count;
  s.situation.facts.set(last.place, Fact::of_tag(Tag::array));
  s.go_on_at(s.instruction);
}

}  // namespace stridewise::machine
