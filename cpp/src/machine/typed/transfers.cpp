// The micro-ops that move values between registers, outer variables and attributes.
#include "core/dimension.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/typed/specializer.hpp"

namespace stridewise::machine {
namespace {

bool try_move_number(const MicroOp& op, Registers r, Machine&) {
  return put_integer(op, r, r[op.in[0]].integer), true;
}

// An object's end may have to run code, which the general way sees to.

bool try_move(const MicroOp& op, Registers r, Machine&) {
  if (r[op.out].tag == Tag::object) return false;
  if (op.instruction->has_temporaries) {
    r[op.out] = std::move(r[op.in[0]]);
  } else {
    r[op.out] = r[op.in[0]];
  }
  return true;
}

bool try_discard(const MicroOp& op, Registers r, Machine&) {
  return r[op.in[0]].tag != Tag::object && (r[op.in[0]].reset(), true);
}

[[gnu::always_inline]] inline Handle scope_of(const Instruction& instruction, Machine& machine) {
  const Activation& activation = machine.top();
  return instruction.number < 0 ? activation.globals : activation.cells[instruction.number];
}

/// The result of `find()`, which is called only if that may have changed.
template <class Find>
[[gnu::always_inline]] inline Value* found_in(Handle scope, const MicroOp& op,
                                              const Machine& machine, const Find& find) {
  MicroOp::Found& found = op.found;
  if (found.version != machine.outers.version() || found.scope != scope) [[unlikely]] {
    Value* const value = find();
    Object* const object = value ? value->get<Object>() : nullptr;
    found = {value, object && object->builtin ? object : nullptr, scope, machine.outers.version()};
  }
  return found.value;
}

Value* find_attribute(const Value* value, const Name& name, Machine& machine) {
  const Object* object = value ? value->get<Object>() : nullptr;
  return object ? machine.outers.find(object->scope(), name) : nullptr;
}

/// With an attribute, as in `np.sqrt`, the object itself is never loaded.
template <bool HasAttribute>
[[gnu::noinline]] const MicroOp* load_with_care(const MicroOp& op, Registers r, Machine& machine,
                                                double latest) {
  const Instruction* const load = op.instruction;
  Handle scope = scope_of(*load, machine);
  const Value* known = found_in(scope, op, machine, [&] {
    Value* const variable = machine.outers.find(scope, *load->name);
    return HasAttribute ? find_attribute(variable, *load[1].name, machine) : variable;
  });
  if (!known) return in_general(op, r, machine, latest);
  r[op.out] = *known;
  return go_to(&op + 1, r, machine, latest);
}

/// The same. A builtin or a number that was found before needs no count, and so no stack frame.
template <bool HasAttribute>
const MicroOp* load_outer(const MicroOp& op, Registers r, Machine& machine, double latest) {
  const MicroOp::Found& found = op.found;
  Value& out = r[op.out];
  if (found.version != machine.outers.version() || !found.value || out.is_counted() ||
      found.scope != scope_of(*op.instruction, machine) ||
      (!found.builtin && !is_among(found.value->tag, whole_tags | real_tags))) [[unlikely]] {
    return load_with_care<HasAttribute>(op, r, machine, latest);
  }
  out.integer = found.value->integer;
  out.tag = found.value->tag;
  return go_to(&op + 1, r, machine, latest);
}

bool try_store_outer(const MicroOp& op, Registers r, Machine& machine) {
  const Instruction& store = *op.instruction;
  Handle scope = scope_of(store, machine);
  Value* const known =
      found_in(scope, op, machine, [&] { return machine.outers.find_written(scope, *store.name); });
  if (!known || known->tag == Tag::object || r[op.in[0]].tag == Tag::object) return false;
  *known = r[op.in[0]];
  if (store.has_temporaries) r[op.in[0]].reset();
  return true;
}

bool try_attribute(const MicroOp& op, Registers r, Machine& machine) {
  const Object* object = r[op.in[0]].get<Object>();
  if (!object) return false;
  const Value* known = found_in(object->scope(), op, machine, [&] {
    return machine.outers.find(object->scope(), *op.instruction->name);
  });
  if (!known) return false;
  if (op.instruction->has_temporaries) r[op.in[0]].reset();
  return r[op.out] = *known, true;
}

bool try_append_number(const MicroOp& op, Registers r, Machine& machine) {
  if (!is_number(r[op.in[0]].tag)) return false;
  machine.top().current = op.instruction;  // Memory may run out.
  return machine.append(r[op.in[1]].as<Object>(), r[op.in[0]]), true;
}

/// `a.shape[0]`.
bool try_length(const MicroOp& op, Registers r, Machine&) {
  const Array* array = r[op.in[0]].get<Array>();
  if (!array || array->group) return false;
  const int64_t axis = wrap_negative(r[op.in[1]].integer, array->tensor.ndim());
  if (axis < 0 || axis >= array->tensor.ndim()) return false;
  const int64_t length = array->tensor.shape()[axis];
  if (op.instruction->has_temporaries) r[op.in[0]].reset();
  return r[op.out].set_integer(Tag::integer, length), true;
}

bool try_add_move(Specializer& s) {
  const int source = s.instruction.operands[0];
  const bool is_one_word = is_among(s.operand(0).tag, whole_tags | real_tags);
  if (is_one_word && !s.value(s.instruction.result).is_counted()) {
    const Tag tag = s.require_tag(source);
    s.require_uncounted(s.instruction.result);
    return s.go_on(s.add(attempt<try_move_number>), Fact::of_tag(tag));
  }
  return s.go_on(s.add(attempt<try_move>), s.fact(source));
}

/// The `[0]` after `.shape`, or null.
const Instruction* axis_after(const Specializer& s, const Instruction& attribute) {
  const Instruction* item = s.reader_of(attribute, Opcode::get_item);
  const bool is_axis = item && attribute.name->spelling == "shape" && item->operands.size() == 2 &&
                       !item->has(Instruction::has_tuple_key) &&
                       item->program->is_constant(item->operands[1]) &&
                       s.value(item->operands[1]).tag == Tag::integer;
  return is_axis ? item : nullptr;
}

bool try_add_attribute(Specializer& s) {
  const Instruction& attribute = s.instruction;
  const Instruction* item = axis_after(s, attribute);
  if (!item || s.operand(0).tag != Tag::array) return s.go_on(s.add(attempt<try_attribute>), {});
  MicroOp& op = s.add(attempt<try_length>, attribute, *item);
  op.in[1] = Registers::offset_of(item->operands[1]);
  return s.go_on(op, Fact::of_tag(Tag::integer));
}

bool try_add_load(Specializer& s) {
  const Instruction* attribute = s.reader_of(s.instruction, Opcode::attribute);
  // `a.shape` and the like have micro-ops of their own.
  const Builtin* member = attribute ? attribute->name->member : nullptr;
  if (!attribute || (member && (member->kind & Builtin::property)))
    return s.go_on(s.add(load_outer<false>), {});
  return s.go_on(s.add(load_outer<true>, s.instruction, *attribute), {});
}

}  // namespace

bool try_add_transfer(Specializer& s) {
  const Instruction& instruction = s.instruction;
  const Instruction* const next = &instruction + 1;
  switch (instruction.opcode) {
    case Opcode::move: return try_add_move(s);
    case Opcode::check:
      return s.require_tag(instruction.operands[0]) != Tag::unbound && s.go_on_at(*next);
    case Opcode::discard:
      if (!instruction.has_temporaries) return s.go_on_at(*next);
      if (!s.fact(instruction.operands[0]).is_uncounted())
        return s.go_on(s.add(attempt<try_discard>), {});
      s.situation.facts.set(instruction.operands[0], {Fact::uncounted});
      return s.go_on_at(*next);
    case Opcode::append: return s.go_on(s.add(attempt<try_append_number>), {});
    case Opcode::load_outer: return try_add_load(s);
    case Opcode::store_outer: return s.go_on(s.add(attempt<try_store_outer>), {});
    case Opcode::attribute: return try_add_attribute(s);
    default: return false;
  }
}

}  // namespace stridewise::machine
