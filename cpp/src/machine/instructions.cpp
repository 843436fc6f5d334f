// What each instruction computes in the general case.
#include <algorithm>

#include "core/dimension.hpp"
#include "machine/arrays/sequences.hpp"
#include "machine/builtins/builtin.hpp"
#include "machine/machine.hpp"
#include "machine/values/arithmetic.hpp"
#include "stridewise/error.hpp"

namespace stridewise::machine {
namespace {

using Pointers = SmallVector<const Value*, max_arguments>;

/// Whether tuples lie more than `levels` deep in a value. The host, which needs no recursion for
/// them, makes the links of longer chains.
bool is_deeper_than(const Value& value, int levels) {
  const Tuple* tuple = value.get<Tuple>();
  return tuple && (levels == 0 || std::ranges::any_of(tuple->items, [&](const Value& item) {
                     return is_deeper_than(item, levels - 1);
                   }));
}

Value make_tuple(Arguments items, bool is_list) {
  constexpr int max_levels = 2;
  if (std::ranges::any_of(items,
                          [](const Value* item) { return is_deeper_than(*item, max_levels); }))
    return {};
  Value tuple = make<Tuple>();
  tuple.as<Tuple>().is_list = is_list;
  for (const Value* item : items) tuple.as<Tuple>().items.push_back(*item);
  return tuple;
}

Value truth_of(const Value& value) {
  if (is_number(value.tag)) return Value::of_truth(is_true(value));
  if (const Tuple* tuple = value.get<Tuple>()) return Value::of_truth(!tuple->items.empty());
  return value.tag == Tag::none ? Value::of_truth(false) : Value();
}

Handle handle_of(const Value& value) {
  if (const Array* array = value.get<Array>()) return array->host.handle;
  if (const Tuple* tuple = value.get<Tuple>()) return tuple->host.handle;
  if (const Method* method = value.get<Method>()) return method->host.handle;
  const Object* object = value.get<Object>();
  return object ? object->host.handle : nullptr;
}

/// Equal numbers of one type count as the same object.
Value are_identical(const Value& a, const Value& b) {
  if ((a.tag == Tag::dtype) != (b.tag == Tag::dtype)) return {};
  return Value::of_truth(is_identical(a, b) || (handle_of(a) && handle_of(a) == handle_of(b)));
}

/// The items of a tuple, or the rows of an array, if there are `count`.
Value unpacked(Pending& pending, const Value& value, int count) {
  if (const Tuple* tuple = value.get<Tuple>())
    return tuple->items.size() == count ? value : Value();
  Array* array = value.get<Array>();
  if (!array || pending.read(*array).shape()[0] != count) return {};
  Value result = make<Tuple>();
  for (int64_t i = 0; i < count; ++i) {
    const Value index(Tag::integer, i);
    const Value* const key[] = {&index};
    if (!result.as<Tuple>().items.emplace_back(get_item(pending, *array, key, false))) return {};
  }
  return result;
}

/// The items of a key. One tuple stands for its items, and a list among them for an array.
class KeyItems {
 public:
  KeyItems(Pending& pending, const Instruction& instruction, Arguments key, Family family) {
    const Tuple* tuple = key.size() == 1 ? key[0]->get<Tuple>() : nullptr;
    if (tuple && !instruction.has(Instruction::has_tuple_key)) {
      for (const Value& item : tuple->items) items_.push_back(&item);
    } else {
      items_.append(key.begin(), key.end());
    }
    for (int i = 0, count = 0; i < items_.size() && count < max_lists; ++i) {
      if (!is_list(*items_[i])) continue;
      arrays_[count] = array_of_items(pending, *items_[i], family);
      if (arrays_[count]) items_[i] = &arrays_[count++];
    }
  }

  Arguments get() const { return {items_.begin(), items_.end()}; }

 private:
  static constexpr int max_lists = 2;
  Pointers items_;
  Value arrays_[max_lists];
};

/// Whether an operation on these is one that the host does with another library's types.
bool has_foreign_arrays(const Array& array, Arguments others) {
  for (const Value* other : others) {
    const Array* each = other->get<Array>();
    if (each && each->family != array.family) return true;
  }
  return false;
}

/// Whether a builtin is a function of the host's own language, or a method that reduces.
bool is_slow_in_host(const Value& callee, const Value& result) {
  const Object* function = callee.get<Object>();
  return function ? function->is_slow : is_number(result.tag);
}

Value part_of_number(const Value& number, const Name& name) {
  const bool is_real = name.spelling == "real";
  if (!is_complex(dtype_of_number(number.tag)) || (!is_real && name.spelling != "imag")) return {};
  const Tag tag = is_scalar(number.tag)
                      ? scalar_tag(family_of(number.tag), real_dtype(dtype_of_number(number.tag)))
                      : Tag::real;
  return Value::of_real(tag, is_real ? number.real : number.imag);
}

}  // namespace

/// Beside an array or a scalar of NumPy's, a list is an array, except where it repeats or grows.
Value Machine::compute_with_list(const Instruction& instruction, Arguments operands) {
  const int place = is_list(*operands[0]) ? 0 : 1;
  const Value& other = *operands[operands.size() == 2 ? 1 - place : 0];
  const bool is_plain = other.tag == Tag::array ||
                        (is_scalar(other.tag) && instruction.operation != Operation::multiply);
  if (!is_plain || common_family(operands) != Family::numpy ||
      (place == 0 && instruction.has(Instruction::in_place))) {
    return {};
  }
  const Value array = array_of_items(pending, *operands[place], Family::numpy);
  const Value* both[] = {operands[0], operands[1]};
  both[place] = &array;
  return array ? compute_operator(instruction, both) : Value();
}

Value Machine::compute_operator(const Instruction& instruction, Arguments operands) {
  const Value& left = unwrapped(*operands[0]);
  const Value& right = unwrapped(*operands.back());
  if (is_number(left.tag) && is_number(right.tag)) {
    if (instruction.opcode == Opcode::matmul) return {};
    return operands.size() == 1 ? operate(instruction.operation, left)
                                : operate_on_numbers(instruction.operation, left, right);
  }
  if (is_list(left) || is_list(right)) return compute_with_list(instruction, operands);
  if (instruction.opcode != Opcode::matmul) {
    const std::optional<Elementwise> call = elementwise_of(instruction, operands);
    return call ? apply(pending, *call) : Value();
  }
  const std::optional<Family> family = common_family(operands);
  if (!family || left.tag != Tag::array || right.tag != Tag::array ||
      instruction.has(Instruction::in_place))
    return {};
  return matmul(pending, left.as<Array>(), right.as<Array>(), *family, "matmul");
}

Value Machine::read_attribute(const Instruction& instruction, const Value& value) {
  const Name& name = *instruction.name;
  const bool is_scalars_method =
      is_scalar(value.tag) && name.member && (name.member->kind & Builtin::of_scalars);
  if (is_number(value.tag) && !is_scalars_method) return part_of_number(value, name);
  if ((value.tag == Tag::array || is_scalars_method) && name.member) {
    if (name.member->kind & Builtin::property) {
      Call call(pending, *name.member);
      return call.bind(&value, {}, {}) ? name.member->run(call) : Value();
    }
    Value result = make<Method>();
    auto& method = result.as<Method>();
    method.self = value;
    method.name = &name;
    method.builtin = name.member;
    return result;
  }
  const Object* object = value.get<Object>();
  if (!object) return {};
  if (const Value* known = outers.find(object->scope(), name)) return *known;
  if (object->builtin) return ufunc_attribute(value, name);
  Value result = host_->attribute_of(value, name);
  if (result) outers.remember(object->scope(), name, result, value);
  if (!object->module_globals) count_quiet_operation({});
  return result;
}

Value Machine::read_item(const Instruction& instruction, Arguments operands) {
  const Arguments key = operands.subspan(1);
  if (Array* array = operands[0]->get<Array>()) {
    const KeyItems items(pending, instruction, key, array->family);
    if (has_foreign_arrays(*array, items.get())) return {};
    return get_item(pending, *array, items.get(), instruction.has(Instruction::in_update));
  }
  const Tuple* tuple = operands[0]->get<Tuple>();
  if (!tuple || instruction.has(Instruction::has_tuple_key) || !key[0]->is_index()) return {};
  const int64_t position = wrap_negative(key[0]->integer, tuple->items.size());
  return position >= 0 && position < tuple->items.size() ? tuple->items[position] : Value();
}

Value Machine::call_builtin(const Instruction& instruction, Arguments operands) {
  const Object* function = operands[0]->get<Object>();
  const Method* method = operands[0]->get<Method>();
  const Builtin* builtin = function ? function->builtin : method ? method->builtin : nullptr;
  if (!builtin) return {};
  Call call(pending, *builtin);
  if (function) call.function_family = function->family;
  const bool fits =
      call.bind(method ? &method->self : nullptr, operands.subspan(1), instruction.keywords);
  return fits ? builtin->run(call) : Value();
}

Value Machine::compute(const Instruction& instruction, Arguments operands) {
  switch (instruction.opcode) {
    case Opcode::move:
    case Opcode::check: return *operands[0];
    case Opcode::discard:
    case Opcode::jump: return Value(Tag::none);
    case Opcode::attribute: return read_attribute(instruction, *operands[0]);
    case Opcode::unary:
    case Opcode::binary:
    case Opcode::matmul: return compute_operator(instruction, operands);
    case Opcode::negate:
      if (const Value truth = truth_of(*operands[0])) return Value::of_truth(!truth.integer);
      return {};
    case Opcode::branch: return truth_of(*operands[0]);
    case Opcode::identical: return are_identical(*operands[0], *operands[1]);
    case Opcode::make_slice: return make_slice(*operands[0], *operands[1], *operands[2]);
    case Opcode::make_tuple: return make_tuple(operands, false);
    case Opcode::make_list:
      return instruction.has(Instruction::is_argument) ? make_tuple(operands, true) : Value();
    case Opcode::unpack: return unpacked(pending, *operands[0], instruction.number);
    case Opcode::get_item: return read_item(instruction, operands);
    case Opcode::call: return call_builtin(instruction, operands);
    case Opcode::set_item: break;
    default: return {};
  }
  Array* array = operands[1]->get<Array>();
  if (!array) return {};
  const KeyItems key(pending, instruction, operands.subspan(2), array->family);
  const bool is_set =
      !has_foreign_arrays(*array, key.get()) && set_item(pending, *array, key.get(), *operands[0]);
  return is_set ? Value(Tag::none) : Value();
}

bool Machine::step() {
  Activation& activation = top();
  const Instruction& instruction = *activation.current;
  pending.instruction = &instruction;
  is_committed_ = false;
  Value* const registers = registers_of(activation);
  Pointers pointers;
  for (const int place : instruction.operands) pointers.push_back(registers + place);
  const Arguments operands(pointers.begin(), pointers.end());

  switch (instruction.opcode) {
    case Opcode::begin_range: return ++activation.current, true;
    case Opcode::iterate:
    case Opcode::enter_loop:
    case Opcode::next:
    case Opcode::repeat: return try_loop(instruction);
    case Opcode::give_back: return try_return();
    case Opcode::load_outer:
    case Opcode::store_outer: return try_outer(instruction);
    case Opcode::append:
      // The host keeps the item, and must then find its elements.
      if (operands[0]->is_counted() || pending.is_strict()) settle_arrays();
      append(operands[1]->as<Object>(), *operands[0]);
      return complete(instruction, Value(Tag::none)), true;
    case Opcode::need_frame:
    case Opcode::expression:
    case Opcode::statement:
    case Opcode::leave: return false;
    default: break;
  }
  Value result;
  try {
    result = compute(instruction, operands);
    has_computed |= result && instruction.opcode >= Opcode::unary &&
                    instruction.opcode <= Opcode::call &&
                    std::ranges::any_of(operands, [](const Value* operand) {
                      return operand->tag == Tag::array || operand->tag == Tag::method || !*operand;
                    });
  } catch (const Error&) {
    // The host raises the error in its own words, unless it is that of earlier work.
    if (is_committed_ || pending.is_running()) throw;
  }
  if (instruction.opcode == Opcode::call) {
    if (result && is_slow_in_host(*operands[0], result)) balance_ += gain_per_slow_call;
    balance();  // Work that gives a number uses up fuel too.
    if (!result) result = ask_for_substitute(instruction, operands);
    if (!result && try_call(instruction, operands)) return true;
  }
  if (!result) result = ask_quietly(instruction, operands);
  if (!result) return false;
  complete(instruction, std::move(result));
  return true;
}

}  // namespace stridewise::machine
