#include "regions/library.hpp"

#include "kernels/elementwise/table.hpp"
#include "machine/machine.hpp"
#include "native/slots.hpp"

namespace stridewise::python::regions {
namespace {

using machine::Instruction;
using machine::Program;

/// As `stridewise._jit.instructions` numbers registers: constants under 0, temporaries from here.
constexpr int first_temporary = 1 << 20;

Reference field(PyObject* object, const char* name) {
  return Reference::steal(PyObject_GetAttrString(object, name));
}

int to_int(PyObject* object) {
  const long value = PyLong_AsLong(object);
  if (value == -1 && PyErr_Occurred()) throw ErrorAlreadySet{};
  return static_cast<int>(value);
}

std::span<PyObject*> items_of(PyObject* sequence) {
  if (!PyList_Check(sequence) && !PyTuple_Check(sequence))
    fail<TypeError>({"expected a list or a tuple"});
  return {PySequence_Fast_ITEMS(sequence),
          static_cast<std::size_t>(PySequence_Fast_GET_SIZE(sequence))};
}

machine::Opcode to_opcode(PyObject* name) {
#define STRIDEWISE_MATCH(opcode) \
  if (PyUnicode_CompareWithASCIIString(name, #opcode) == 0) return machine::Opcode::opcode;
  STRIDEWISE_OPCODES(STRIDEWISE_MATCH)
#undef STRIDEWISE_MATCH
  fail<ValueError>({"unknown opcode"});
}

Operation to_operation(const machine::Name& spelled) {
  for (int row = 0; row < kernels::operation_count; ++row) {
    if (spelled.spelling == name(static_cast<Operation>(row))) return static_cast<Operation>(row);
  }
  fail<ValueError>({"unknown operation ", spelled.spelling.c_str()});
}

void read_instruction(Instruction& instruction, const Program& program, PyObject* given) {
  const auto place = [&](PyObject* number) {
    const int value = to_int(number);
    if (value < 0) return program.variable_count + ~value;
    return value < first_temporary ? value
                                   : value - first_temporary + program.variable_count +
                                         static_cast<int>(program.constants.size());
  };
  const Reference fields = Reference::steal(PyObject_CallMethod(given, "fields", nullptr));
  PyObject* opcode = nullptr;
  PyObject* result = nullptr;
  PyObject* operands = nullptr;
  PyObject* name = nullptr;
  PyObject* keywords = nullptr;
  int target = 0;
  if (!PyArg_ParseTuple(fields.get(), "UOObOiiO", &opcode, &result, &operands, &instruction.flags,
                        &name, &instruction.number, &target, &keywords)) {
    throw ErrorAlreadySet{};
  }
  instruction.opcode = to_opcode(opcode);
  if (result != Py_None) instruction.result = place(result);
  for (PyObject* operand : items_of(operands)) instruction.operands.push_back(place(operand));
  for (PyObject* keyword : items_of(keywords)) instruction.keywords.push_back(&to_name(keyword));
  if (target >= 0) instruction.target = &program.instructions.at(target);
  if (name != Py_None) instruction.name = &to_name(name);
  if (instruction.opcode == machine::Opcode::unary ||
      instruction.opcode == machine::Opcode::binary) {
    instruction.operation = to_operation(to_name(name));
  }
}

std::unique_ptr<Program> read_program(PyObject* translation) {
  auto program = std::make_unique<Program>();
  const Reference given = field(translation, "program");
  const auto number = [&](const char* name) { return to_int(field(given.get(), name).get()); };
  program->translation = translation;
  program->parameter_count = number("parameter_count");
  program->takes_only_positions = number("takes_only_positions");
  program->free_count = number("free_count");
  const Reference seen = field(given.get(), "seen_by_python");
  for (PyObject* is_seen : items_of(seen.get()))
    program->is_seen_by_host.push_back(is_seen == Py_True);
  program->variable_count = static_cast<int>(program->is_seen_by_host.size());
  const Reference constants = field(given.get(), "constants");
  for (PyObject* constant : items_of(constants.get()))
    program->constants.push_back(unbox(constant));
  program->register_count = program->variable_count + static_cast<int>(program->constants.size()) +
                            number("temporary_count");
  const Reference instructions = field(given.get(), "instructions");
  const std::span<PyObject*> items = items_of(instructions.get());
  program->instructions.resize(items.size());
  for (std::size_t i = 0; i < items.size(); ++i)
    read_instruction(program->instructions[i], *program, items[i]);
  program->prepare();
  return program;
}

Library& as_library(PyObject* object) { return *reinterpret_cast<Library*>(object); }

PyObject* new_library(PyTypeObject* type, PyObject* arguments, PyObject*) {
  return guarded([&]() -> PyObject* {
    PyObject* translate = nullptr;
    if (!PyArg_ParseTuple(arguments, "O", &translate)) return nullptr;
    import_numpy();
    Reference self = Reference::steal(type->tp_alloc(type, 0));
    new (&as_library(self.get()).entries) decltype(Library::entries);
    as_library(self.get()).translate = Py_NewRef(translate);
    return self.release();
  });
}

int traverse_library(PyObject* self, visitproc visit, void* arg) {
  Py_VISIT(Py_TYPE(self));
  Py_VISIT(as_library(self).translate);
  for (const auto& [code, entry] : as_library(self).entries) Py_VISIT(entry.translation.get());
  return 0;
}

void delete_library(PyObject* self) {
  PyTypeObject* type = Py_TYPE(self);
  PyObject_GC_UnTrack(self);
  std::destroy_at(&as_library(self).entries);
  Py_XDECREF(as_library(self).translate);
  type->tp_free(self);
  Py_DECREF(type);
}

Py_ssize_t count_programs(PyObject* self) {
  Py_ssize_t count = 0;
  for (const auto& [code, entry] : as_library(self).entries) count += entry.program != nullptr;
  return count;
}

/// Whether the machine has a program for a function, on which it has not kept losing time.
PyObject* takes(PyObject* self, PyObject* function) {
  return guarded([&] {
    const Program* program = PyFunction_Check(function) ? as_library(self).find(function) : nullptr;
    return PyBool_FromLong(program && program->losses < Program::max_losses);
  });
}

}  // namespace

PyTypeObject* library_type = nullptr;

Program* Library::find(PyObject* function) {
  PyObject* const code = PyFunction_GET_CODE(function);
  if (const auto known = entries.find(code); known != entries.end())
    return known->second.program.get();
  Entry entry{Reference::borrow(code), call(translate, function), nullptr};
  if (entry.translation.get() == Py_False) return nullptr;
  if (entry.translation.get() != Py_None) entry.program = read_program(entry.translation.get());
  if (entry.program && entry.program->register_count > machine::Machine::max_registers)
    entry.program = nullptr;
  // Another thread may have been first.
  return entries.try_emplace(code, std::move(entry)).first->second.program.get();
}

Reference make_library_type() {
  static PyMethodDef methods[] = {{"takes", takes, METH_O, nullptr}, {}};
  PyType_Slot slots[] = {{Py_tp_methods, methods},
                         slot(Py_tp_new, new_library),
                         slot(Py_tp_dealloc, delete_library),
                         slot(Py_tp_traverse, traverse_library),
                         slot(Py_sq_length, count_programs),
                         {}};
  PyType_Spec spec{"stridewise._engine.regions.Library", sizeof(Library), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_GC, slots};
  Reference type = Reference::steal(PyType_FromSpec(&spec));
  library_type = reinterpret_cast<PyTypeObject*>(Py_NewRef(type.get()));
  return type;
}

}  // namespace stridewise::python::regions
