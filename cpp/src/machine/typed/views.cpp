// The micro-ops that make slices and views, and write through them.
#include "machine/arrays/operations.hpp"
#include "machine/typed/specializer.hpp"

namespace stridewise::machine {
namespace {

[[gnu::always_inline]] inline bool try_slice(const MicroOp& op, Registers r, Machine&) {
  const auto bound = [](const Value& given, int64_t& value) __attribute__((always_inline)) {
    value = given.tag == Tag::none ? Value::open : given.integer;
    return given.tag == Tag::none || (is_among(given.tag, index_tags) && value != Value::open);
  };
  int64_t start = 0;
  int64_t stop = 0;
  if (!bound(r[op.in[0]], start) || !bound(r[op.in[1]], stop)) return false;
  put_integer(op, r, start);
  r[op.out].stop = stop;
  r[op.out].step = 0;
  return true;
}

[[gnu::noinline]] bool try_stepped_slice(const MicroOp& op, Registers r, Machine&) {
  Value slice = make_slice(r[op.in[0]], r[op.in[1]], r[op.in[2]]);
  return slice && (r[op.out] = std::move(slice), true);
}

[[gnu::noinline]] bool try_get_view(const MicroOp& op, Registers r, Machine& machine) {
  Value view = view_for(op, r, 0);
  if (!view) return false;
  view.as<Array>().is_plain_view = op.instruction->has(Instruction::keeps);
  if (op.instruction->uses_up_object) r[op.in[0]].reset();
  r[op.out] = std::move(view);
  machine.count_array_operation();
  return true;
}

/// The store that ends `a[key] += b` has nothing left to do.
bool try_skip_store(const MicroOp& op, Registers r, Machine&) {
  const Array* value = r[op.in[0]].get<Array>();
  if (!value || !value->is_plain_view || value->host.handle) return false;
  for (const int place : op.instruction->used_up) r[Registers::offset_of(place)].reset();
  return true;
}

bool try_add_slice(Specializer& s) {
  const Instruction& instruction = s.instruction;
  if (!s.require_uncounted(instruction.result)) return false;
  const bool has_step = s.fact(instruction.operands[2]) != Fact::of_tag(Tag::none);
  return s.go_on(s.add(has_step ? attempt<try_stepped_slice> : attempt<try_slice>),
                 Fact::of_tag(Tag::slice));
}

}  // namespace

Value view_for(const MicroOp& op, Registers r, int object) {
  const Value* key[MicroOp::max_inputs];
  const int count = op.last_instruction().operands.size() - object - 1;
  for (int i = 0; i < count; ++i) key[i] = &r[op.in[object + 1 + i]];
  return try_view_of(r[op.in[object]].as<Array>(), {key, key + count});
}

Fact require_view(Specializer& s, int object) {
  const auto& operands = s.instruction.operands;
  if (operands.size() > MicroOp::max_inputs) return {};
  Fact view = s.require_all(operands[object]);
  if (view.element == Tag::unbound) return {};
  for (int i = object + 1; i < operands.size(); ++i) {
    const Tag tag = s.require_tag(operands[i]);
    const bool is_index = is_among(tag, index_tags);
    if (!is_index && tag != Tag::slice && tag != Tag::none && tag != Tag::ellipsis) return {};
    view.ndim = static_cast<std::uint8_t>(view.ndim + (tag == Tag::none) - is_index);
  }
  return view.ndim > 0 ? view : Fact();
}

bool try_add_subscript(Specializer& s) {
  const Instruction& instruction = s.instruction;
  if (instruction.opcode == Opcode::make_slice) return try_add_slice(s);
  if (instruction.opcode == Opcode::set_item)
    return instruction.has(Instruction::in_place) && s.go_on(s.add(attempt<try_skip_store>), {});
  const Fact view = require_view(s, 0);
  return view.level == Fact::shaped && s.go_on(s.add(attempt<try_get_view>), view);
}

}  // namespace stridewise::machine
