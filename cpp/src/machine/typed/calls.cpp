// The micro-ops of functions of numbers, and of the dot products of short vectors.
#include <bit>

#include "machine/builtins/builtin.hpp"
#include "machine/typed/specializer.hpp"
#include "machine/values/arithmetic.hpp"

namespace stridewise::machine {
namespace {

/// The function of a call, if it is the one that the micro-op was made for.
[[gnu::always_inline]] inline const Object* expected_function(const MicroOp& op, Registers r) {
  const Object* function = r[op.in[0]].get<Object>();
  return function && function->builtin == op.builtin ? function : nullptr;
}

/// For a builtin, whose references need no count.
[[gnu::always_inline]] inline void release_function(const MicroOp& op, Registers r) {
  if (op.instruction->uses_up_object) r[op.in[0]].tag = Tag::unbound;
}

/// `min` or `max` of two numbers of one type, which gives the first unless the second beats it.
template <Operation Beats, class T>
bool try_extreme(const MicroOp& op, Registers r, Machine&) {
  if (!expected_function(op, r)) return false;
  const int64_t first = r[op.in[1]].integer;
  const int64_t second = r[op.in[2]].integer;
  const bool beats = holds_between<Beats>(std::bit_cast<T>(second), std::bit_cast<T>(first));
  release_function(op, r);
  return put_integer(op, r, beats ? second : first), true;
}

bool try_len(const MicroOp& op, Registers r, Machine&) {
  const Array* array = r[op.in[1]].get<Array>();
  if (!expected_function(op, r) || !array || array->group) return false;
  const int64_t length = array->tensor.shape()[0];
  release_function(op, r);
  if (op.instruction->uses_up_second) r[op.in[1]].reset();
  return r[op.out].set_integer(Tag::integer, length), true;
}

[[gnu::noinline]] bool try_on_numbers(const MicroOp& op, Registers r, Machine& machine) {
  const Object* function = r[op.in[0]].get<Object>();
  if (!function || !function->builtin) return false;
  machine.pending.instruction = op.instruction;
  const Value* second = op.instruction->operands.size() == 3 ? &r[op.in[2]] : nullptr;
  Value result = try_call_on_numbers(machine.pending, *function, r[op.in[1]], second);
  if (!is_number(result.tag)) return false;
  release_function(op, r);
  return r[op.out] = std::move(result), true;
}

template <int First>
[[gnu::noinline]] bool try_dot(const MicroOp& op, Registers r, Machine& machine) {
  const auto& a = r[op.in[First]].as<Array>();
  if constexpr (First == 1) {
    const Object* function = expected_function(op, r);
    if (!function || function->family != a.family) return false;
  }
  Value result = try_short_dot(a, r[op.in[First + 1]].as<Array>());
  // The sign of a zero depends on which function it is; see `product`.
  if (!result || (result.real == 0 && a.tensor.shape()[0] == 1)) return false;
  r.release_used_up(*op.instruction);
  r[op.out] = std::move(result);
  machine.has_computed = true;
  machine.count_array_operation();
  return true;
}

/// A function of the program's own, which needs none of the general way's questions.
const MicroOp* call(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const Instruction& instruction = *op.instruction;
  const Value& callee = r[op.in[0]];
  const Method* method = callee.get<Method>();
  const Object* function = (method ? method->function : callee).get<Object>();
  if (!function || !function->program || function->has_substitute || machine.pending.is_timed)
    return in_general(op, r, machine, latest);
  const Value* operands[MicroOp::max_inputs];
  for (int i = 0; i < instruction.operands.size(); ++i) operands[i] = &r[op.in[i]];
  machine.top().current = machine.pending.instruction = &instruction;
  const int64_t epoch = machine.epoch;
  const int depth = machine.depth();
  if (!machine.try_call(instruction, {operands, operands + instruction.operands.size()}))
    return nullptr;
  if (machine.depth() > depth) {
    machine.top().caller = &op;
    machine.top().callers_epoch = epoch;
  }
  return machine.enter_typed_code();
}

const MicroOp* give_back(const MicroOp& op, Registers, Machine& machine, double) {
  Activation& own = machine.top();
  const MicroOp* const caller = own.caller;
  const int64_t epoch = own.callers_epoch;
  own.current = machine.pending.instruction = op.instruction;
  if (machine.pending.is_timed ? !machine.step_alone() : !machine.try_return()) return nullptr;
  const bool rejoins = caller && machine.epoch == epoch && machine.can_run_typed_code();
  return rejoins ? caller + 1 : machine.enter_typed_code();
}

bool try_add_extreme(Specializer& s, const Builtin& builtin) {
  const Tag tag = s.require_tag(s.instruction.operands[1]);
  if (s.require_tag(s.instruction.operands[2]) != tag || !is_among(tag, index_tags | real_tags))
    return false;
  const Instruction& own = s.instruction;
  const bool replaces_function = own.result == own.operands[0] && own.uses_up_object;
  if (!replaces_function && !s.require_uncounted(own.result)) return false;
  using enum Operation;
  constexpr Handler handlers[2][2] = {
      {attempt<try_extreme<less, int64_t>>, attempt<try_extreme<less, double>>},
      {attempt<try_extreme<greater, int64_t>>, attempt<try_extreme<greater, double>>}};
  MicroOp& op = s.add(handlers[&builtin == max_builtin][is_among(tag, real_tags)]);
  op.builtin = &builtin;
  return s.go_on(op, Fact::of_tag(tag));
}

}  // namespace

bool try_add_dot(Specializer& s, int first) {
  const Instruction& instruction = s.instruction;
  const Fact a = s.require_all(instruction.operands[first]);
  if (a.ndim != 1 || !is_among(a.element, real_tags) || instruction.has(Instruction::in_place) ||
      s.is_deferring() || s.require_all(instruction.operands[first + 1]) != a) {
    return false;
  }
  MicroOp& op = s.add(first == 0 ? attempt<try_dot<0>> : attempt<try_dot<1>>);
  if (first == 1) op.builtin = s.operand(0).as<Object>().builtin;
  return s.go_on(op, Fact::of_tag(a.element));
}

bool try_add_return(Specializer& s) { return s.add(give_back), true; }

bool try_add_call(Specializer& s) {
  const Instruction& instruction = s.instruction;
  const int count = instruction.operands.size() - 1;
  const Object* function = s.operand(0).get<Object>();
  const Builtin* builtin = function ? function->builtin : nullptr;
  if (!builtin && count < MicroOp::max_inputs && !s.is_deferring()) {
    s.situation.latest = -1;
    s.situation.located_for = nullptr;
    return s.go_on(s.add(call), {});
  }
  if (!builtin || count < 1 || count > 2 || !instruction.keywords.empty()) return false;
  if (count == 2 && builtin == dot_builtin) return try_add_dot(s, 1);
  if (count == 2 && (builtin == min_builtin || builtin == max_builtin) &&
      try_add_extreme(s, *builtin)) {
    return true;
  }
  if (count == 1 && builtin == len_builtin && s.operand(1).tag == Tag::array) {
    MicroOp& op = s.add(attempt<try_len>);
    op.builtin = builtin;
    return s.go_on(op, Fact::of_tag(Tag::integer));
  }
  return builtin->takes_numbers && !instruction.has(Instruction::is_iterated) &&
         is_number(s.require_tag(instruction.operands[1])) &&
         s.go_on(s.add(attempt<try_on_numbers>), {Fact::uncounted});
}

}  // namespace stridewise::machine
