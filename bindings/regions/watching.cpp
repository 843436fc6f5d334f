#include "regions/watching.hpp"

#include <algorithm>
#include <bit>
#include <map>

#include "core/clock.hpp"
#include "machine/builtins/builtin.hpp"

namespace stridewise::python::regions {
namespace {

/// After so many visits of an instruction, only those whose number is a power of two are checked.
constexpr std::uint64_t min_checked_visits = 8;

auto& engine_times = *new std::map<std::pair<PyObject*, int>, std::int64_t>;

template <class... Objects>
Reference tell_watcher(PyObject* watcher, const char* event, const Instruction& instruction,
                       Objects*... details) {
  const machine::Program& program = *instruction.program;
  return call(
      Reference::steal(PyObject_GetAttrString(watcher, event)).get(), translation_of(program),
      Reference::steal(PyLong_FromLong(program.position_of(instruction))).get(), details...);
}

Reference list_of(Arguments values) {
  Reference list = Reference::steal(PyList_New(0));
  for (const Value* value : values) {
    if (PyList_Append(list.get(), *value ? box(*value).get() : Py_None) < 0)
      throw ErrorAlreadySet{};
  }
  return list;
}

/// Whether Python can compute with a value without running any of the program's code.
bool is_inert(const Value& value) {
  if (const auto* tuple = value.get<machine::Tuple>())
    return std::ranges::all_of(tuple->items, is_inert);
  if (const auto* method = value.get<machine::Method>()) return method->builtin;
  const auto* object = value.get<machine::Object>();
  if (!object) return value && value.tag != Tag::iterator;
  PyObject* const held = object_of(value);
  return object->builtin || object->has_substitute || object->is_nan ||
         PyUnicode_CheckExact(held) || numpy_dtype(held);
}

/// Whether a small difference in its operands gives a small one in its result, so that Python may
/// go on from its own temporaries. A comparison or a rounding may not.
bool is_continuous(const Instruction& instruction, Arguments operands) {
  using enum Operation;
  const auto* function =
      instruction.opcode == Opcode::call ? operands[0]->get<machine::Object>() : nullptr;
  if (instruction.opcode == Opcode::call &&
      !(function && function->builtin && function->builtin->real))
    return false;
  constexpr Operation smooth[] = {add, subtract, multiply, divide, power, negative};
  const bool is_operator =
      instruction.opcode == Opcode::binary || instruction.opcode == Opcode::unary;
  return !is_operator || std::ranges::count(smooth, instruction.operation) > 0;
}

class CheckedRun {
 public:
  explicit CheckedRun(machine::Machine& machine) : machine_(machine) {}

  bool step() {
    const Instruction& instruction = *machine_.top().current;
    const auto pointers = operands_of(machine_, machine_.top());
    const Arguments operands(pointers.begin(), pointers.end());
    const std::uint64_t visit = ++instruction.visits;
    const bool is_due = visit <= min_checked_visits || std::has_single_bit(visit);
    if (is_due && computes(instruction, operands) &&
        std::ranges::all_of(operands, [](const Value* each) { return is_inert(*each); })) {
      return step_both_ways(instruction, operands);
    }
    if (std::ranges::any_of(operands, [&](const Value* each) { return twins_.contains(each); }))
      compare_twins();
    return machine_.step_alone();
  }

  /// Computes the pending temporaries, and compares them with Python's.
  void compare_twins() {
    if (twins_.empty()) return;
    finish(*twins_.begin()->second.instruction);
    for (const auto& [place, twin] : std::exchange(twins_, {}))
      compare(*twin.instruction, *place, twin.value);
  }

 private:
  /// What Python has computed for a temporary that the machine has not computed yet.
  struct Twin {
    const Instruction* instruction;
    Value value;
  };

  static void note_times(const Instruction& instruction, std::int64_t engine_ns,
                         std::int64_t plain_ns) {
    tell_watcher(watchers.checker, "timed", instruction,
                 Reference::steal(PyLong_FromLongLong(engine_ns)).get(),
                 Reference::steal(PyLong_FromLongLong(plain_ns)).get());
  }

  static void compare(const Instruction& instruction, const Value& got, const Value& wanted) {
    if (got && got.tag != Tag::iterator)
      tell_watcher(watchers.checker, "compare", instruction, box(got).get(), box(wanted).get());
  }

  void finish(const Instruction& instruction) {
    const std::int64_t start = now_ns();
    machine_.settle();
    note_times(instruction, now_ns() - start, 0);
  }

  /// Python's operands: twins in place of pending arrays, and copies of what may be written.
  SmallVector<Value, 8> plain_operands(const Instruction& instruction, Arguments operands,
                                       int target) {
    const auto is_unknown = [&](const Value* each) {
      return machine::holds_pending(*each) && !twins_.contains(each);
    };
    if (machine_.pending.has_stores() || std::ranges::any_of(operands, is_unknown))
      machine_.settle();
    SmallVector<Value, 8> values;
    for (const Value* operand : operands) {
      const auto twin = twins_.find(operand);
      const bool is_copied = values.size() == target ||
                             (instruction.opcode == Opcode::call && operand->tag == Tag::array);
      const Value& value = twin != twins_.end() ? twin->second.value : *operand;
      values.push_back(is_copied ? unbox(box(value).get(), true) : value);
    }
    return values;
  }

  bool step_both_ways(const Instruction& instruction, Arguments operands) {
    const int target = instruction.opcode == Opcode::set_item   ? 1
                       : instruction.has(Instruction::in_place) ? 0
                                                                : -1;
    if (!is_continuous(instruction, operands)) compare_twins();
    const SmallVector<Value, 8> values = plain_operands(instruction, operands, target);
    SmallVector<const Value*, 8> pointers;
    for (const Value& value : values) pointers.push_back(&value);
    const Arguments plain(pointers.begin(), pointers.end());

    tell_watcher(watchers.checker, "begin", instruction, list_of(plain).get());
    Reference result;
    std::int64_t start = now_ns();
    try {
      result = perform(instruction, plain);
    } catch (const ErrorAlreadySet&) {
      if (PyErr_ExceptionMatches(PyExc_Exception)) PyErr_Clear();
    }
    const std::int64_t plain_ns = now_ns() - start;
    PyObject* interrupt[3];
    PyErr_Fetch(interrupt, interrupt + 1, interrupt + 2);
    tell_watcher(watchers.checker, "end", instruction);
    PyErr_Restore(interrupt[0], interrupt[1], interrupt[2]);
    if (PyErr_Occurred()) throw ErrorAlreadySet{};

    const Value written = instruction.opcode == Opcode::set_item ? *operands[1] : Value();
    start = now_ns();
    if (!machine_.step_alone()) return false;
    note_times(instruction, now_ns() - start, plain_ns);
    for (const Value* operand : operands) twins_.erase(operand);
    const Value& got =
        written ? written : machine_.registers_of(machine_.top())[instruction.result];
    if (!result.get()) return true;  // The machine raises the same error, once it computes.
    Value wanted = written ? values[1] : unbox(result.get());
    if (got.tag == Tag::array && machine::holds_pending(got) && !written &&
        instruction.program->is_temporary(instruction.result)) {
      return twins_[&got] = {&instruction, std::move(wanted)}, true;
    }
    if (machine::holds_pending(got) || machine_.pending.has_stores()) finish(instruction);
    return compare(instruction, got, wanted), true;
  }

  machine::Machine& machine_;
  std::map<const Value*, Twin> twins_;
};

}  // namespace

Watchers watchers;

bool computes(const Instruction& instruction, Arguments operands) {
  const Opcode opcode = instruction.opcode;
  if (opcode == Opcode::call) {
    const auto* object = operands[0]->get<machine::Object>();
    const auto* method = operands[0]->get<machine::Method>();
    return (object && (object->builtin || object->has_substitute)) || (method && method->builtin);
  }
  if (opcode == Opcode::get_item || opcode == Opcode::set_item)
    return operands[opcode == Opcode::set_item]->tag == Tag::array;
  return (opcode == Opcode::unary || opcode == Opcode::binary || opcode == Opcode::matmul) &&
         operands[0]->tag != Tag::object;
}

void report_stop(machine::Machine& machine) {
  const Instruction& instruction = *machine.top().current;
  if (std::exchange(instruction.reporter, watchers.reporter) == watchers.reporter) return;
  const auto operands = operands_of(machine, machine.top());
  const bool has_values =
      instruction.opcode != Opcode::enter_loop && instruction.opcode != Opcode::give_back;
  tell_watcher(watchers.reporter, "stopped", instruction,
               list_of({operands.begin(), has_values ? operands.end() : operands.begin()}).get());
}

void add_engine_time(const Instruction& instruction, std::int64_t ns) {
  PyObject* const translation = translation_of(*instruction.program);
  const auto [entry, is_new] =
      engine_times.try_emplace({translation, instruction.program->position_of(instruction)});
  if (is_new) Py_INCREF(translation);
  entry->second += ns;
}

Reference take_engine_times() {
  Reference list = Reference::steal(PyList_New(0));
  for (const auto& [place, ns] : std::exchange(engine_times, {})) {
    const Reference row = Reference::steal(
        Py_BuildValue("NiL", place.first, place.second, static_cast<long long>(ns)));
    if (PyList_Append(list.get(), row.get()) < 0) throw ErrorAlreadySet{};
  }
  return list;
}

void run_checked(machine::Machine& machine) {
  CheckedRun run(machine);
  for (bool goes_on = true; goes_on;) goes_on = run.step();
  run.compare_twins();
}

}  // namespace stridewise::python::regions
