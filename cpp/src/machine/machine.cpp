// Calls, outer variables, and what the machine does around the work of its host.
#include "machine/machine.hpp"

#include <algorithm>

namespace stridewise::machine {
namespace {

/// In rough nanoseconds: what the host needs to hand over a call that it has begun.
constexpr int64_t loss_per_takeover = 4000;

bool holds_lost(const Value& value) {
  if (const Tuple* tuple = value.get<Tuple>()) return std::ranges::any_of(tuple->items, holds_lost);
  if (const Method* method = value.get<Method>()) return holds_lost(method->self);
  const Array* array = value.get<Array>();
  return array && array->is_lost;
}

/// On so many elements, a function that has been losing time gets another try.
constexpr int64_t min_large_elements = 1024;
/// A substitute takes some tens of microseconds to choose.
constexpr int64_t min_substituted_elements = 1 << 13;

bool holds_elements(const Value& value, int64_t count) {
  if (const Tuple* tuple = value.get<Tuple>()) {
    return std::ranges::any_of(tuple->items,
                               [&](const Value& item) { return holds_elements(item, count); });
  }
  const Array* array = value.get<Array>();
  return array && array->tensor.size() >= count;
}

bool has_array_of(Arguments arguments, int64_t count) {
  return std::ranges::any_of(arguments,
                             [&](const Value* each) { return holds_elements(*each, count); });
}

}  // namespace

void Machine::begin(Host& host) {
  pending.host = host_ = &host;
  pending.forget_modes();
  open_accounts();
  ++epoch;
}

bool Machine::start(Host& host, const Value& callable, Arguments arguments,
                    std::span<const Name* const> keywords) {
  begin(host);
  return try_enter(callable, arguments, keywords);
}

bool Machine::start_unbound(Host& host, const Value& function, int position) {
  begin(host);
  if (!host.resolve(function.as<Object>())) return false;
  activate(function, 0);
  jump_to(position);
  balance_ -= loss_per_takeover;
  return true;
}

void Machine::activate(const Value& function, int base) {
  const auto& object = function.as<Object>();
  Program& program = *object.program;
  std::ranges::copy(program.constants, registers_.get() + base + program.variable_count);
  Activation& activation = activations_[depth_++];
  activation.program = &program;
  activation.current = program.instructions.data();
  activation.base = base;
  activation.has_frame = false;
  activation.caller = nullptr;
  activation.globals = object.globals;
  activation.function = function;
  activation.cells.clear();
  for (int i = 0; i < program.free_count; ++i)
    activation.cells.push_back(host_->cell_of(object.host.handle, i));
  activation.epoch = epoch;
  activation.balance_at_start = balance();
}

bool Machine::try_enter(const Value& callable, Arguments arguments,
                        std::span<const Name* const> keywords) {
  if (const Method* method = callable.get<Method>()) {
    SmallVector<const Value*, 8> all{&method->self};
    all.append(arguments.begin(), arguments.end());
    return !method->builtin && try_enter(method->function, {all.begin(), all.end()}, keywords);
  }
  Object* const function = callable.get<Object>();
  if (!function || depth_ == max_depth) return false;
  // All machines share a builtin, and each counts its own epochs.
  if (function->epoch != epoch || function->builtin) {
    const Value target = host_->resolve(*function);
    if (!is_identical(target, callable)) return target && try_enter(target, arguments, keywords);
    function->epoch = epoch;
  }
  Program& program = *function->program;
  if (keeps_accounts_ && program.backoff.is_skipping() &&
      !has_array_of(arguments, min_large_elements))
    return !program.backoff.skips();

  const int base = depth_ == 0 ? 0 : top().base + top().program->register_count;
  if (base + program.register_count > max_registers) return false;
  Value* const registers = registers_.get() + base;
  if (program.takes_only_positions && keywords.empty() &&
      std::ssize(arguments) == program.parameter_count) {
    for (int i = 0; i < program.parameter_count; ++i) registers[i] = *arguments[i];
  } else if (!host_->bind(*function, arguments, keywords, registers)) {
    for (int i = 0; i < program.parameter_count; ++i) registers[i].reset();
    return false;
  }
  activate(callable, base);
  return true;
}

bool Machine::try_call(const Instruction& instruction, Arguments operands) {
  is_committed_ = false;
  if (count_call()) pause_if_due();
  pending.end_expression();
  for (const Value* operand : operands) {
    if (operand->tag == Tag::iterator) return false;
  }
  if (const Tuple* items = operands.size() > 1 ? operands[1]->get<Tuple>() : nullptr;
      items && items->is_list) {
    settle_arrays();
    registers_of(top())[instruction.operands[1]] = host_->make_list(*operands[1]);
  }
  if (!try_enter(*operands[0], operands.subspan(1), instruction.keywords)) return false;
  release_operands(instruction, activations_[depth_ - 2]);
  return true;
}

bool Machine::try_return() {
  is_committed_ = false;
  pending.end_expression();
  Activation& activation = top();
  if (activation.has_frame) return false;
  Value result = std::move(registers_of(activation)[activation.current->operands[0]]);
  if (depth_ == 1) {
    // Arrays that only the variables have are then never stored.
    Value* const registers = registers_of(activation);
    for (int i = 0; i < activation.program->variable_count; ++i) registers[i].reset();
    registers[activation.current->operands[0]] = std::move(result);
    return false;
  }
  pop();
  resume(std::move(result));
  return true;
}

void Machine::pop() {
  Activation& activation = top();
  judge(activation);
  const Program& program = *activation.program;
  Value* const registers = registers_of(activation);
  for (int i = 0; i < program.register_count; ++i) registers[i].reset();
  activation.function.reset();
  --depth_;
}

bool Machine::try_outer(const Instruction& instruction) {
  Activation& activation = top();
  const Name& name = *instruction.name;
  Handle scope = instruction.number < 0 ? activation.globals : activation.cells[instruction.number];
  if (instruction.opcode == Opcode::store_outer) {
    pending.end_expression();
    outers.write(scope, name, Value(registers_of(activation)[instruction.operands[0]]),
                 activation.function);
    return complete(instruction, Value(Tag::none)), true;
  }
  const Value* known = outers.find(scope, name);
  Value value =
      known ? *known : host_->load(scope, name, activation.function.as<Object>().host.handle);
  if (!value) return false;
  if (!known) outers.remember(scope, name, value, activation.function);
  return complete(instruction, std::move(value)), true;
}

Value Machine::ask_quietly(const Instruction& instruction, Arguments operands) {
  if (!host_->is_quiet(instruction, operands)) return {};
  // The host may keep an array, and must then find its elements.
  const auto may_hold_array = [](const Value* operand) {
    return operand->is_counted() && operand->tag != Tag::object;
  };
  if (pending.is_strict() || std::ranges::any_of(operands, may_hold_array)) settle_arrays();
  if (Value number = host_->try_draw(instruction, operands))
    return balance_ += gain_per_draw, number;
  Value result = host_->try_quietly(instruction, operands);
  count_quiet_operation(result);
  if (result && instruction.opcode == Opcode::set_attribute) {
    outers.forget(*instruction.name);
    outers.remember(operands[0]->as<Object>().scope(), *instruction.name, *operands[1],
                    *operands[0]);
  }
  return result;
}

Value Machine::ask_for_substitute(const Instruction& instruction, Arguments operands) {
  const Object* function = operands[0]->get<Object>();
  if (!function || !function->has_substitute) return {};
  settle_arrays();  // A selection's length is known only then.
  if (!has_array_of(operands, pending.takes_everything ? 1 : min_substituted_elements)) return {};
  settle();
  Value result = host_->substitute(instruction, operands);
  note_host_work();
  refresh_registers();
  pending.instruction = &instruction;
  if (result) pending.elements += min_substituted_elements;
  has_computed |= bool(result);
  return result;
}

void Machine::complete(const Instruction& instruction, Value&& result) {
  Activation& activation = top();
  Value* const registers = registers_of(activation);
  if (!pending.is_empty() && pending.is_strict()) {
    const auto waits = [&](int place) { return holds_pending(registers[place]); };
    const bool ends_expression =
        instruction.result < 0 || !instruction.program->is_temporary(instruction.result);
    if (ends_expression ||
        (!holds_pending(result) && std::ranges::any_of(instruction.operands, waits)))
      pending.settle();
  }
  if (pending.has_reports()) deliver_reports();
  if (result.tag == Tag::array) count_array_operation();
  release_operands(instruction, activation);
  const bool jumps = instruction.opcode == Opcode::jump ||
                     (instruction.opcode == Opcode::next && result) ||
                     (instruction.opcode == Opcode::branch && result.integer == instruction.number);
  activation.current = jumps ? instruction.target : &instruction + 1;
  if (instruction.opcode == Opcode::unpack) {
    std::ranges::copy(result.as<Tuple>().items, registers + instruction.result);
  } else if (instruction.result >= 0 && result) {
    registers[instruction.result] = std::move(result);
  }
}

void Machine::resume(Value result) {
  refresh_registers();
  complete(*top().current, std::move(result));
}

/// A report may call a hook of the program's, which reads and writes its variables.
void Machine::deliver_reports() {
  pending.settle();
  outers.write_back();
  pending.deliver_reports(top().current);
  outers.forget_all();
  pending.forget_modes();
  count_report();
}

void Machine::settle_arrays() {
  pending.settle();
  if (!pending.has_reports()) return;
  // What this throws is the error of earlier work, and no reason to decline the present one.
  const bool was_committed = std::exchange(is_committed_, true);
  deliver_reports();
  is_committed_ = was_committed;
}

void Machine::settle() {
  pending.instruction = nullptr;
  settle_arrays();
  outers.write_back();
  outers.forget_all();
}

void Machine::refresh(Value& value) {
  if (!value.is_counted()) return;
  if (const Array* array = value.get<Array>(); array && array->host.handle) {
    if (Value changed = host_->changed(*array)) value = std::move(changed);
  } else if (Tuple* tuple = value.get<Tuple>()) {
    for (Value& item : tuple->items) refresh(item);
  } else if (Iterator* iterator = value.get<Iterator>()) {
    for (Value& source : iterator->sources) refresh(source);
  } else if (Method* method = value.get<Method>()) {
    refresh(method->self);
  }
}

void Machine::refresh_registers() {
  Activation& activation = top();
  if (std::exchange(activation.epoch, epoch) == epoch) return;
  Value* const registers = registers_of(activation);
  for (int i = 0; i < activation.program->register_count; ++i) refresh(registers[i]);
}

void Machine::commit() {
  is_committed_ = true;
  const Instruction& instruction = *pending.instruction;
  Value* const registers = registers_of(top());
  for (const int place : instruction.used_up) {
    if (registers[place].tag != Tag::tuple && holds_pending(registers[place]))
      registers[place].reset();
  }
}

void Machine::drop_unread(const Group& group) {
  if (!pending.instruction) return;  // The host is about to look.
  for (int level = 0; level < depth_; ++level) {
    const Activation& activation = activations_[level];
    const bool is_past = is_committed_ || level + 1 < depth_;
    Value* const registers = registers_of(activation);
    for (int i = 0; i < activation.program->variable_count; ++i) {
      const Array* array = registers[i].get<Array>();
      if (array && array->group == &group &&
          !activation.program->may_read(i, activation.current[is_past])) {
        registers[i].reset();
      }
    }
  }
}

void Machine::abandon() {
  pending.abandon();
  const int end = depth_ == 0 ? 0 : top().base + top().program->register_count;
  for (int i = 0; i < end; ++i) {
    if (holds_lost(registers_[i])) registers_[i].reset();
  }
}

void Machine::clear() {
  pending.abandon();
  while (depth_ > 0) pop();
  outers.forget_all();
}

}  // namespace stridewise::machine
