#include "regions/draws.hpp"

#include <algorithm>
#include <string_view>
#include <unordered_set>

namespace stridewise::python::regions {
namespace {

constexpr std::string_view generator_types[] = {"numpy.random.mtrand.RandomState",
                                                "numpy.random._generator.Generator"};
constexpr const char* draw_names[] = {"random", "random_sample",   "rand",
                                      "randn",  "randint",         "integers",
                                      "normal", "standard_normal", "exponential"};

bool is_draw_of(PyTypeObject* type, PyObject* function) {
  // The types are known by name, since importing them takes longer than a program's start may.
  if (std::ranges::count(generator_types, type->tp_name) == 0) return false;
  static auto& known = *new std::unordered_set<void*>;
  if (known.insert(type).second) {
    for (const char* name : draw_names) known.insert(PyDict_GetItemString(type->tp_dict, name));
  }
  return known.contains(function);
}

bool is_draw(const Value& callable) {
  if (const auto* method = callable.get<machine::Method>()) {
    PyObject* const generator = object_of(method->self);
    return generator && !method->builtin &&
           is_draw_of(Py_TYPE(generator), object_of(method->function));
  }
  PyObject* const function = object_of(callable);
  PyObject* const self =
      function && PyCFunction_Check(function) ? PyCFunction_GET_SELF(function) : nullptr;
  PyTypeObject* const base = self ? Py_TYPE(self)->tp_base : nullptr;
  return base && base->tp_name == std::string_view("_random.Random") &&
         reinterpret_cast<PyCFunctionObject*>(function)->m_ml->ml_name ==
             std::string_view("random");
}

bool is_number_or_shape(const Value& value) {
  if (const auto* tuple = value.get<machine::Tuple>())
    return std::ranges::all_of(tuple->items, &Value::is_index);
  return value.is_index() || machine::is_among(value.tag, machine::real_tags);
}

/// A draw lets other threads run, which would not see the variables that the machine holds.
bool is_only_thread() {
  return !PyThreadState_Next(PyInterpreterState_ThreadHead(PyInterpreterState_Get()));
}

}  // namespace

bool is_plain_draw(const Instruction& instruction, Arguments operands) {
  return instruction.opcode == Opcode::call && is_draw(*operands[0]) &&
         std::ranges::all_of(operands.subspan(1),
                             [](const Value* each) { return is_number_or_shape(*each); }) &&
         is_only_thread();
}

}  // namespace stridewise::python::regions
