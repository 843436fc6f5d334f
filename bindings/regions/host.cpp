#include "regions/host.hpp"

#include <algorithm>

#include "machine/builtins/builtin.hpp"
#include "native/convert.hpp"
#include "regions/draws.hpp"
#include "regions/watching.hpp"

namespace stridewise::python::regions {
namespace {

using machine::Handle;
using machine::Name;

constexpr std::size_t max_spare_machines = 4;
auto& spare_machines = *new std::vector<std::unique_ptr<machine::Machine>>;

auto& dropped_objects = *new std::vector<PyObject*>;

/// Whether dropping one reference surely runs no finalizer.
bool ends_silently(PyObject* object, bool looks_inside = true) {
  constexpr Py_ssize_t max_searched_items = 64;
  if (Py_REFCNT(object) > 1 || !PyObject_IS_GC(object))
    return Py_REFCNT(object) > 1 || !Py_TYPE(object)->tp_finalize;
  if (PyCFunction_Check(object)) return true;
  if (PyMethod_Check(object)) return Py_REFCNT(PyMethod_GET_SELF(object)) > 1;
  if (!looks_inside || !(PyList_CheckExact(object) || PyTuple_CheckExact(object))) return false;
  const std::span items(PySequence_Fast_ITEMS(object), PySequence_Fast_GET_SIZE(object));
  return std::ssize(items) <= max_searched_items &&
         std::ranges::all_of(items, [](PyObject* item) { return ends_silently(item, false); });
}

/// What a store is about to replace, or null.
PyObject* replaced_by(const Instruction& instruction, Arguments operands) {
  PyObject* old = nullptr;
  if (instruction.opcode == Opcode::set_item)
    old = PyObject_GetItem(object_of(*operands[1]), box(*operands[2]).get());
  if (instruction.opcode == Opcode::set_attribute &&
      has_plain_attribute(object_of(*operands[0]), text_of_name(*instruction.name))) {
    old = PyObject_GetAttr(object_of(*operands[0]), text_of_name(*instruction.name));
  }
  if (!old) PyErr_Clear();
  return old;
}

/// `text += more` without a copy, for a local variable.
bool try_append_text(const Instruction& instruction, Arguments operands) {
  const auto is_text = [](const Value* each) {
    return object_of(*each) && PyUnicode_CheckExact(object_of(*each));
  };
  if (instruction.opcode != Opcode::binary || instruction.operation != Operation::add ||
      instruction.result != instruction.operands[0] || !std::ranges::all_of(operands, is_text)) {
    return false;
  }
  instruction.program->appends_text = true;
  auto& left = operands[0]->as<machine::Object>();
  if (left.references > 1 || operands[0] == operands[1]) return false;
  PyObject* text = object_of(left);
  PyUnicode_Append(&text, object_of(*operands[1]));
  left.host.handle = text ? text : Py_NewRef(Py_None);
  if (!text) throw ErrorAlreadySet{};
  return true;
}

PyObject* as_object(Handle handle) { return static_cast<PyObject*>(handle); }

}  // namespace

Callbacks callbacks{};

void drop_when_safe(PyObject* object) noexcept {
  if (ends_silently(object)) return drop_reference(object);
  dropped_objects.push_back(object);
  machine::Held::wants_pause = true;
}

void end_dropped_objects() noexcept {
  machine::Held::wants_pause = false;
  for (PyObject* object : std::exchange(dropped_objects, {})) drop_reference(object);
}

MachineLease::MachineLease() {
  if (spare_machines.empty()) spare_machines.push_back(std::make_unique<machine::Machine>());
  machine_ = std::move(spare_machines.back());
  spare_machines.pop_back();
}

MachineLease::~MachineLease() {
  machine_->clear();
  end_dropped_objects();
  if (spare_machines.size() < max_spare_machines) spare_machines.push_back(std::move(machine_));
}

SmallVector<const Value*, 8> operands_of(machine::Machine& machine,
                                         const machine::Activation& activation) {
  SmallVector<const Value*, 8> operands;
  for (const int place : activation.current->operands)
    operands.push_back(machine.registers_of(activation) + place);
  return operands;
}

Value PythonHost::load(Handle scope, const Name& name, Handle function) {
  PyObject* found = nullptr;
  if (PyCell_Check(as_object(scope))) {
    found = PyCell_GET(as_object(scope));
  } else {
    PyObject* const builtins = static_cast<PyFunctionObject*>(function)->func_builtins;
    found = PyDict_GetItem(as_object(scope), text_of_name(name));
    if (!found) found = PyDict_GetItem(builtins, text_of_name(name));
  }
  return found ? take(found) : Value();
}

void PythonHost::store(Handle scope, const Name& name, const Value& value) {
  PyObject* const place = as_object(scope);
  const Reference object = box(value);
  machine::Held replaced;
  replaced.handle = Py_XNewRef(PyCell_Check(place) ? PyCell_GET(place)
                                                   : PyDict_GetItem(place, text_of_name(name)));
  if ((PyCell_Check(place) ? PyCell_Set(place, object.get())
                           : PyDict_SetItem(place, text_of_name(name), object.get())) < 0) {
    throw ErrorAlreadySet{};
  }
}

Value PythonHost::attribute_of(const Value& value, const Name& name) {
  PyObject* const object = object_of(value);
  if (Handle globals = value.as<machine::Object>().module_globals) {
    PyObject* const found = PyDict_GetItem(as_object(globals), text_of_name(name));
    return found ? take(found) : Value();
  }
  if (!has_plain_attribute(object, text_of_name(name))) return {};
  PyObject* const found = PyObject_GetAttr(object, text_of_name(name));
  if (!found) return PyErr_Clear(), Value();
  return take(Reference::steal(found).get());
}

Handle PythonHost::cell_of(Handle function, int number) {
  return PyTuple_GET_ITEM(PyFunction_GET_CLOSURE(as_object(function)), number);
}

bool PythonHost::is_quiet(const Instruction& instruction, Arguments operands) {
  // A report must not take the time of a draw for the engine's.
  return runs_quietly(instruction, operands) ||
         (!copies_ && !watchers.reporter && is_plain_draw(instruction, operands));
}

Value PythonHost::try_draw(const Instruction& instruction, Arguments operands) {
  return draw_number(instruction, operands);
}

Value PythonHost::substitute(const Instruction& instruction, Arguments operands) {
  const Value function = take(callbacks.substitute);
  SmallVector<const Value*, 8> all{&function};
  all.append(operands.begin(), operands.end());
  const Reference result = perform(instruction, {all.begin(), all.end()});
  return result.get() == Py_NotImplemented ? Value() : take(result.get());
}

Value PythonHost::try_quietly(const Instruction& instruction, Arguments operands) {
  if (try_append_text(instruction, operands)) return *operands[0];
  machine::Held replaced;
  replaced.handle = replaced_by(instruction, operands);
  try {
    const Reference result = perform(instruction, operands);
    return result.get() ? take_result(instruction, result.get()) : Value();
  } catch (const ErrorAlreadySet&) {
    // Python does it again in a frame. Only an interrupt, of a huge power say, would not recur.
    if (!PyErr_ExceptionMatches(PyExc_Exception)) throw;
    PyErr_Clear();
    return {};
  }
}

Value PythonHost::take_result(const Instruction& instruction, PyObject* result) const {
  if (instruction.opcode != Opcode::unpack) return take(result);
  Value tuple = machine::make<machine::Tuple>();
  for (int i = 0; i < instruction.number; ++i)
    tuple.as<machine::Tuple>().items.push_back(take(PyTuple_GET_ITEM(result, i)));
  return tuple;
}

Value PythonHost::half_scalar(const Tensor& element) { return take(wrap_scalar(element).get()); }

Value PythonHost::item_of(const Value& sequence, std::int64_t position) {
  if (PyObject* const list = object_of(sequence); list && PyList_CheckExact(list))
    return position < PyList_GET_SIZE(list) ? take(PyList_GET_ITEM(list, position)) : Value();
  PyObject* const item = PySequence_GetItem(box(sequence).get(), position);
  if (!item && PyErr_ExceptionMatches(PyExc_IndexError)) return PyErr_Clear(), Value();
  return take(Reference::steal(item).get());
}

Value PythonHost::make_list(const Value& items) { return take(box(items).get()); }

void PythonHost::append(const machine::Object& list, const Value& item) {
  if (PyList_Append(object_of(list), box(item).get()) < 0) throw ErrorAlreadySet{};
}

std::string_view PythonHost::text_of(const machine::Object& object) {
  PyObject* const text = object_of(object);
  if (!PyUnicode_CheckExact(text) || !PyUnicode_IS_ASCII(text)) return {};
  return {static_cast<const char*>(PyUnicode_DATA(text)),
          static_cast<std::size_t>(PyUnicode_GET_LENGTH(text))};
}

std::optional<DType> PythonHost::dtype_of(const machine::Object& object, Family family) {
  PyObject* const spelling = object_of(object);
  if (const std::optional<DType> dtype = numpy_dtype(spelling)) return dtype;
  if (object.builtin && object.builtin->dtype)
    return object.family == family || object.family == Family::numpy ? object.builtin->dtype
                                                                     : std::nullopt;
  return family == Family::stridewise && PyUnicode_CheckExact(spelling) ? known_dtype(spelling)
                                                                        : std::nullopt;
}

Value PythonHost::changed(const machine::Array& array) {
  PyObject* const object = as_object(array.host.handle);
  const bool is_same = array.family == Family::numpy
                           ? has_elements(object, array.tensor)
                           : is_exact_array(object) &&
                                 fuse::is_same_view(tensor_of(object), array.tensor) &&
                                 tensor_of(object).is_writable() == array.tensor.is_writable();
  return is_same ? Value() : unbox(object);
}

machine::FloatModes PythonHost::float_modes() {
  // Asking takes microseconds, so the answer is kept while all that it follows from stays the same.
  static machine::FloatModes modes{};
  static PyObject* known = nullptr;
  static PyObject* const filters_name = PyUnicode_InternFromString("filters");
  PyObject* state = nullptr;
  if (PyContextVar_Get(callbacks.error_state, Py_None, &state) < 0) throw ErrorAlreadySet{};
  const Reference held_state = Reference::steal(state);
  PyObject* const filters = PyDict_GetItem(callbacks.warnings, filters_name);
  if (!filters || !PyList_Check(filters)) fail<TypeError>({"warnings.filters must be a list"});
  PyObject** const items = PySequence_Fast_ITEMS(filters);
  const Py_ssize_t count = PyList_GET_SIZE(filters);
  if (known && PyList_GET_SIZE(known) == count + 1 && PyList_GET_ITEM(known, count) == state &&
      std::equal(items, items + count, PySequence_Fast_ITEMS(known))) {
    return modes;
  }
  Reference causes = Reference::steal(PySequence_List(filters));
  if (PyList_Append(causes.get(), state) < 0) throw ErrorAlreadySet{};
  const Reference answer = Reference::steal(PyObject_CallNoArgs(callbacks.float_modes));
  int watched = 0;
  int may_raise = 0;
  if (!PyArg_ParseTuple(answer.get(), "ip", &watched, &may_raise)) throw ErrorAlreadySet{};
  modes = {watched, may_raise != 0};
  Py_XSETREF(known, causes.release());
  return {watched, may_raise != 0};
}

void PythonHost::report(int flags, const machine::Origin& origin) {
  const machine::Program& program = *origin.instruction->program;
  Reference::steal(PyObject_CallMethod(translation_of(program), "report", "iis",
                                       program.position_of(*origin.instruction), flags,
                                       origin.name));
}

void PythonHost::add_time(const Instruction& instruction, std::int64_t ns) {
  add_engine_time(instruction, ns);
}

void PythonHost::pause() {
  end_dropped_objects();
  PyEval_RestoreThread(PyEval_SaveThread());
  if (PyErr_CheckSignals() < 0) throw ErrorAlreadySet{};
}

}  // namespace stridewise::python::regions
