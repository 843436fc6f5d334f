#include "regions/rehearsal.hpp"

#include <map>

#include "regions/watching.hpp"

namespace stridewise::python::regions {
namespace {

/// The second turn of a loop shows what types its variables settle on.
constexpr int max_turns = 3;
/// A short comprehension is finished, since later lines depend on its length.
constexpr int max_comprehension_turns = 16;
constexpr int max_steps = 100'000;

class Rehearsal final : public PythonHost {
 public:
  Rehearsal(PyObject* library, PyObject* observer, machine::Machine& machine)
      : PythonHost(library, true), observer_(observer), machine_(machine) {}

  void run() {
    for (int step = 0; step < max_steps; ++step) {
      const Instruction& instruction = *machine_.top().current;
      if (is_last_turn(instruction)) continue;
      const auto operands = operands_of(machine_, machine_.top());
      const bool has_numbers_or_arrays = instruction.opcode == Opcode::enter_loop ||
                                         computes(instruction, {operands.begin(), operands.end()});
      if (machine_.step()) {
        if (has_numbers_or_arrays) tell("engine", instruction, Py_None);
      } else if (instruction.opcode == Opcode::give_back) {
        break;
      } else {
        machine_.pending.instruction = nullptr;
        machine_.pending.settle();
        leave_to_python(instruction);
      }
    }
    machine_.settle();
  }

  // What is written stays here.
  Value load(machine::Handle scope, const machine::Name& name, machine::Handle function) override {
    const auto known = written_.find({scope, &name});
    return known != written_.end() ? known->second : PythonHost::load(scope, name, function);
  }
  void store(machine::Handle scope, const machine::Name& name, const Value& value) override {
    written_[{scope, &name}] = value;
  }
  Value attribute_of(const Value& object, const machine::Name& name) override {
    const auto known = written_.find({object.as<machine::Object>().scope(), &name});
    return known != written_.end() ? known->second : PythonHost::attribute_of(object, name);
  }
  Value try_quietly(const Instruction& instruction, Arguments operands) override {
    if (instruction.opcode == Opcode::set_attribute) {
      kept_.push_back(box(*operands[0]));
      store(operands[0]->as<machine::Object>().scope(), *instruction.name, *operands[1]);
    }
    PyObject* const function =
        instruction.opcode == Opcode::call ? object_of(*operands[0]) : nullptr;
    const bool appends =
        function && PyCFunction_Check(function) && PyList_Check(PyCFunction_GET_SELF(function));
    const bool writes =
        instruction.opcode == Opcode::set_attribute || instruction.opcode == Opcode::set_item;
    return writes || appends ? Value(Tag::none) : PythonHost::try_quietly(instruction, operands);
  }

  void append(const machine::Object& list, const Value& item) override {
    if (list.is_list) PythonHost::append(list, item);
  }

  machine::FloatModes float_modes() override { return {0, false}; }
  void pause() override { end_dropped_objects(); }

  void observe(const fuse::Chain& chain, std::span<const machine::Origin> origins) override {
    const Reference steps = Reference::steal(PyList_New(0));
    const auto add = [&](const machine::Origin& origin, const char* name) {
      const machine::Program& program = *origin.instruction->program;
      const Reference step = Reference::steal(Py_BuildValue(
          "Ois", translation_of(program), program.position_of(*origin.instruction), name));
      if (PyList_Append(steps.get(), step.get()) < 0) throw ErrorAlreadySet{};
    };
    for (std::size_t i = 0; i < origins.size(); ++i) {
      // An operation's inputs and casts come before it, under its name.
      const bool is_last = i + 1 == origins.size() || origins[i + 1].order != origins[i].order;
      const fuse::Step* step = i < chain.steps.size() ? &chain.steps[i] : nullptr;
      const bool computes =
          !step || (step->kind == fuse::Step::input ? !chain.inputs[step->source].shifts.empty()
                                                    : step->kind != fuse::Step::constant);
      if (is_last && computes && origins[i].name) add(origins[i], origins[i].name);
    }
    Reference::steal(PyObject_CallMethod(observer_, "fused", "(O)", steps.get()));
  }

 private:
  Reference tell(const char* event, const Instruction& instruction, PyObject* detail) const {
    const machine::Program& program = *instruction.program;
    return Reference::steal(PyObject_CallMethod(observer_, event, "OiO", translation_of(program),
                                                program.position_of(instruction), detail));
  }

  void make_unknown(int place) {
    machine_.registers_of(machine_.top())[place] =
        take(Reference::steal(PyObject_GetAttrString(observer_, "unknown")).get());
  }

  bool is_last_turn(const Instruction& instruction) {
    if (instruction.opcode == Opcode::enter_loop) turns_.erase(&instruction);
    if (instruction.opcode != Opcode::next && instruction.opcode != Opcode::repeat) return false;
    const Instruction& entry = instruction.program->instructions[instruction.number];
    const bool makes_list = entry.operands.size() > 1;
    if (++turns_[&entry] <= (makes_list ? max_comprehension_turns : max_turns)) return false;
    if (makes_list) make_unknown(entry.operands[1]);
    machine_.jump_to(entry.number);
    return true;
  }

  /// The observer makes a value up, or has the instruction done if that has no effect.
  void leave_to_python(const Instruction& instruction) {
    machine::Activation& activation = machine_.top();
    const machine::Program& program = *instruction.program;
    const Reference given = Reference::steal(PyList_New(0));
    const auto add = [&](PyObject* object) {
      if (PyList_Append(given.get(), object) < 0) throw ErrorAlreadySet{};
    };
    for (const Value* operand : operands_of(machine_, activation)) {
      if (instruction.opcode != Opcode::expression) add(*operand ? box(*operand).get() : Py_None);
    }
    if (instruction.opcode == Opcode::check) make_unknown(instruction.operands[0]);
    if (instruction.opcode == Opcode::need_frame) {
      for (int i = 0; i < instruction.number; ++i)
        activation.cells.push_back(kept_.emplace_back(Reference::steal(PyCell_New(nullptr))).get());
      return machine_.resume(Value(Tag::none));
    }
    if (instruction.opcode == Opcode::leave)
      return machine_.jump_to(program.position_of(*instruction.target));
    if (instruction.opcode == Opcode::expression || instruction.opcode == Opcode::statement) {
      for (machine::Handle cell : activation.cells) add(static_cast<PyObject*>(cell));
    }
    const Reference result = tell("python", instruction, given.get());
    if (instruction.opcode != Opcode::statement) {
      return machine_.resume(
          result.get() == PyExc_StopIteration ? Value() : take_result(instruction, result.get()));
    }
    // Then the result has the values of the variables and cells that the statement binds.
    PyObject* place = nullptr;
    PyObject* value = nullptr;
    for (Py_ssize_t i = 0; PyDict_Next(result.get(), &i, &place, &value);) {
      const int number = static_cast<int>(PyLong_AsLong(place));
      if (number >= 0) machine_.registers_of(activation)[number] = take(value);
      if (number < 0 && ~number >= program.free_count)
        PyCell_Set(static_cast<PyObject*>(activation.cells[~number]), value);
    }
    machine_.jump_to(instruction.number >= 0 ? instruction.number
                                             : program.position_of(*instruction.target));
  }

  PyObject* observer_;
  machine::Machine& machine_;
  std::map<std::pair<machine::Handle, const machine::Name*>, Value> written_;
  std::map<const Instruction*, int> turns_;
  std::vector<Reference> kept_;
};

}  // namespace

PyObject* rehearse(PyObject*, PyObject* const* arguments, Py_ssize_t count, PyObject* keywords) {
  return guarded([&] {
    if (count < 3 || !Py_IS_TYPE(arguments[0], library_type))
      fail<TypeError>({"expected a library, an observer and a function"});
    const MachineLease machine;
    Rehearsal rehearsal(arguments[0], arguments[1], *machine);
    machine->configure({.keeps_accounts = false, .takes_everything = true, .is_observed = true});
    const bool is_taken =
        rehearsal.start(*machine, arguments[2], arguments + 3, count - 3, keywords);
    if (is_taken) rehearsal.run();
    return PyBool_FromLong(is_taken);
  });
}

}  // namespace stridewise::python::regions
