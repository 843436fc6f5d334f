#include "regions/resuming.hpp"

#include "machine/iteration.hpp"
#include "machine/values/arithmetic.hpp"

namespace stridewise::python::regions {
namespace {

using machine::Iterator;

std::optional<std::int64_t> exact_integer(PyObject* object) {
  const Value value = unbox(object);
  return value.tag == Tag::integer && machine::is_exact(value.integer)
             ? std::optional(value.integer)
             : std::nullopt;
}

Value rest_of_range(PyObject* range, std::int64_t taken) {
  const auto field = [&](const char* name) {
    return exact_integer(Reference::steal(PyObject_GetAttrString(range, name)).get());
  };
  const auto start = field("start");
  const auto stop = field("stop");
  const auto step = field("step");
  if (!start || !stop || !step) return {};
  Value rest = machine::make<Iterator>();
  rest.as<Iterator>().position = *start + taken * *step;
  rest.as<Iterator>().stop = *stop;
  rest.as<Iterator>().step = *step;
  return rest;
}

/// What is left of one of Python's iterators, as the machine's; or unbound. It must have no more
/// references than `owners`, since nobody else would see it move.
Value rest_of(PyObject* iterator, int owners) {
  PyTypeObject* const type = Py_TYPE(iterator);
  const bool joins = type == &PyEnum_Type || type == &PyZip_Type;
  if (Py_REFCNT(iterator) > owners ||
      !(joins || type == &PyRangeIter_Type || type == &PySeqIter_Type || type == &PyListIter_Type ||
        type == &PyTupleIter_Type)) {
    return {};
  }
  const Reference parts = Reference::steal(PyObject_CallMethod(iterator, "__reduce__", nullptr));
  PyObject* const arguments = PyTuple_GET_ITEM(parts.get(), 1);
  PyObject* const state =
      PyTuple_GET_SIZE(parts.get()) > 2 ? PyTuple_GET_ITEM(parts.get(), 2) : Py_None;
  if (!joins) {
    PyObject* const sequence = PyTuple_GET_ITEM(arguments, 0);
    const std::int64_t taken = exact_integer(state).value_or(0);
    if (PyRange_Check(sequence)) return rest_of_range(sequence, taken);
    Value rest = machine::iterator_over(unbox(sequence));
    if (rest) rest.as<Iterator>().position = taken;
    return rest;
  }
  Value rest = machine::make<Iterator>();
  auto& joined = rest.as<Iterator>();
  joined.kind = type == &PyEnum_Type ? Iterator::enumerate : Iterator::zip;
  if (joined.kind == Iterator::enumerate) {
    const std::optional<std::int64_t> count = exact_integer(PyTuple_GET_ITEM(arguments, 1));
    joined.position = count.value_or(0);
    joined.sources.push_back(rest_of(PyTuple_GET_ITEM(arguments, 0), 2));
    return count && joined.sources[0] ? rest : Value();
  }
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(arguments); ++i) {
    if (!joined.sources.emplace_back(rest_of(PyTuple_GET_ITEM(arguments, i), 1))) return {};
  }
  return state == Py_None && !joined.sources.empty() ? rest : Value();
}

void set_loop_state(Value* state, PyObject* iterator) {
  state[0] = rest_of(iterator, 1);
  if (!state[0]) {
    state[0] = unbox(iterator);
  } else if (const auto& rest = state->as<Iterator>(); rest.kind == Iterator::range) {
    state[2].set_integer(Tag::integer, rest.step);
    state[1].set_integer(Tag::integer, rest.stop);
    state[0].set_integer(Tag::integer, rest.position);
  }
}

}  // namespace

void start_midway(PythonHost& host, machine::Machine& machine, PyObject* function, int position,
                  PyObject* variables, PyObject* cells, PyObject* rest) {
  if (!machine.start_unbound(host, unbox(function), position))
    fail<ValueError>({"the machine cannot run this function"});
  machine::Activation& activation = machine.top();
  Value* const registers = machine.registers_of(activation);
  PyObject* place = nullptr;
  PyObject* value = nullptr;
  for (Py_ssize_t i = 0; PyDict_Next(variables, &i, &place, &value);)
    registers[PyLong_AsLong(place)] = unbox(value);
  PyDict_Clear(variables);
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(cells); ++i)
    activation.cells.push_back(PyTuple_GET_ITEM(cells, i));
  if (PyList_GET_SIZE(rest) == 0) return;
  if (const auto& operands = activation.current->operands; !operands.empty())
    set_loop_state(registers + operands[0], PyList_GET_ITEM(rest, 0));
  if (PyList_SetSlice(rest, 0, 1, nullptr) < 0) throw ErrorAlreadySet{};
}

}  // namespace stridewise::python::regions
