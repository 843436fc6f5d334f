#include "regions/operations.hpp"

#include <algorithm>
#include <unordered_set>

#include "machine/builtins/builtin.hpp"

namespace stridewise::python::regions {
namespace {

using Objects = std::span<PyObject* const>;

auto& quiet_functions = *new std::unordered_set<PyObject*>;

PyObject* binary_operation(Operation operation, bool in_place, PyObject* a, PyObject* b) {
  switch (operation) {
#define STRIDEWISE_CASE(name, Function) \
  case Operation::name:                 \
    return in_place ? PyNumber_InPlace##Function(a, b) : PyNumber_##Function(a, b);
    STRIDEWISE_CASE(add, Add)
    STRIDEWISE_CASE(subtract, Subtract)
    STRIDEWISE_CASE(multiply, Multiply)
    STRIDEWISE_CASE(divide, TrueDivide)
    STRIDEWISE_CASE(floor_divide, FloorDivide)
    STRIDEWISE_CASE(remainder, Remainder)
    STRIDEWISE_CASE(left_shift, Lshift)
    STRIDEWISE_CASE(right_shift, Rshift)
    STRIDEWISE_CASE(bitwise_and, And)
    STRIDEWISE_CASE(bitwise_or, Or)
    STRIDEWISE_CASE(bitwise_xor, Xor)
#undef STRIDEWISE_CASE
    case Operation::power:
      return (in_place ? PyNumber_InPlacePower : PyNumber_Power)(a, b, Py_None);
    case Operation::equal: return PyObject_RichCompare(a, b, Py_EQ);
    case Operation::not_equal: return PyObject_RichCompare(a, b, Py_NE);
    case Operation::less: return PyObject_RichCompare(a, b, Py_LT);
    case Operation::less_equal: return PyObject_RichCompare(a, b, Py_LE);
    case Operation::greater: return PyObject_RichCompare(a, b, Py_GT);
    default: return PyObject_RichCompare(a, b, Py_GE);
  }
}

PyObject* truth(int answer) { return answer < 0 ? nullptr : PyBool_FromLong(answer); }
PyObject* nothing(int status) { return status < 0 ? nullptr : Py_NewRef(Py_None); }

Reference tuple_of(Objects items) {
  Reference tuple = Reference::steal(PyTuple_New(std::ssize(items)));
  for (std::size_t i = 0; i < items.size(); ++i)
    PyTuple_SET_ITEM(tuple.get(), i, Py_NewRef(items[i]));
  return tuple;
}

Reference key_of(const Instruction& instruction, Objects items) {
  return instruction.has(Instruction::has_tuple_key) ? tuple_of(items)
                                                     : Reference::borrow(items[0]);
}

PyObject* unpack(PyObject* iterable, int count) {
  if (!Py_TYPE(iterable)->tp_iter && !PySequence_Check(iterable)) {
    return PyErr_Format(PyExc_TypeError, "cannot unpack non-iterable %.200s object",
                        Py_TYPE(iterable)->tp_name);
  }
  const Reference iterator = Reference::steal(PyObject_GetIter(iterable));
  const Reference items = Reference::steal(PyList_New(0));
  for (int taken = 0;; ++taken) {
    PyObject* const next = PyIter_Next(iterator.get());
    if (!next && PyErr_Occurred()) return nullptr;
    if (!next && taken == count) return PyList_AsTuple(items.get());
    if (!next)
      return PyErr_Format(PyExc_ValueError, "not enough values to unpack (expected %d, got %d)",
                          count, taken);
    if (PyList_Append(items.get(), Reference::steal(next).get()) < 0) return nullptr;
    if (taken < count) continue;
    if (PY_VERSION_HEX >= 0x030E0000 &&
        (PyList_CheckExact(iterable) || PyTuple_CheckExact(iterable) ||
         PyDict_CheckExact(iterable))) {
      return PyErr_Format(PyExc_ValueError, "too many values to unpack (expected %d, got %zd)",
                          count, PyObject_Size(iterable));
    }
    return PyErr_Format(PyExc_ValueError, "too many values to unpack (expected %d)", count);
  }
}

PyObject* call_with(const Instruction& instruction, Objects objects) {
  SmallVector<PyObject*> names;
  for (const machine::Name* keyword : instruction.keywords) names.push_back(text_of_name(*keyword));
  const Reference keywords = names.empty() ? Reference() : tuple_of({names.begin(), names.end()});
  return PyObject_Vectorcall(objects[0], objects.data() + 1, objects.size() - 1 - names.size(),
                             keywords.get());
}

/// Raises what Python does for a variable without a value, in the words of its version.
PyObject* fail_unbound(const Instruction& instruction) {
  constexpr bool is_old = PY_VERSION_HEX < 0x030B0000;
  PyObject* const name = text_of_name(*instruction.name);
  const bool is_global = instruction.opcode != Opcode::check && instruction.number < 0;
  const bool is_own =
      instruction.opcode == Opcode::check || instruction.number >= instruction.program->free_count;
  if (is_own && !instruction.has(Instruction::is_free)) {
    return PyErr_Format(
        PyExc_UnboundLocalError,
        is_old ? "local variable '%U' referenced before assignment"
               : "cannot access local variable '%U' where it is not associated with a value",
        name);
  }
  const char* const of_cell =
      is_old ? "free variable '%U' referenced before assignment in enclosing scope"
             : "cannot access free variable '%U' where it is not associated with a value in "
               "enclosing scope";
  const Reference text = Reference::steal(
      PyUnicode_FromFormat(is_global ? "name '%U' is not defined" : of_cell, name));
  const Reference error = call(PyExc_NameError, text.get());
  if (PyObject_SetAttrString(error.get(), "name", name) == 0)
    PyErr_SetObject(PyExc_NameError, error.get());
  return nullptr;
}

PyObject* perform_on(const Instruction& instruction, Objects objects) {
  PyObject* const a = objects.empty() ? nullptr : objects[0];
  PyObject* const b = objects.size() < 2 ? nullptr : objects[1];
  const bool in_place = instruction.has(Instruction::in_place);
  switch (instruction.opcode) {
    case Opcode::check:
    case Opcode::load_outer: return fail_unbound(instruction);
    case Opcode::attribute: return PyObject_GetAttr(a, text_of_name(*instruction.name));
    case Opcode::set_attribute:
      return nothing(PyObject_SetAttr(a, text_of_name(*instruction.name), b));
    case Opcode::unary:
      if (instruction.operation == Operation::invert) return PyNumber_Invert(a);
      return instruction.operation == Operation::negative ? PyNumber_Negative(a)
                                                          : PyNumber_Positive(a);
    case Opcode::binary: return binary_operation(instruction.operation, in_place, a, b);
    case Opcode::matmul:
      return in_place ? PyNumber_InPlaceMatrixMultiply(a, b) : PyNumber_MatrixMultiply(a, b);
    case Opcode::negate: return truth(PyObject_Not(a));
    case Opcode::branch: return truth(PyObject_IsTrue(a));
    case Opcode::identical: return truth(a == b);
    case Opcode::contains: return truth(PySequence_Contains(b, a));
    case Opcode::make_slice: return PySlice_New(a, b, objects[2]);
    case Opcode::make_tuple: return tuple_of(objects).release();
    case Opcode::make_list: return PySequence_List(tuple_of(objects).get());
    case Opcode::unpack: return unpack(a, instruction.number);
    case Opcode::get_item:
      return PyObject_GetItem(a, key_of(instruction, objects.subspan(1)).get());
    case Opcode::set_item:
      return nothing(PyObject_SetItem(b, key_of(instruction, objects.subspan(2)).get(), a));
    case Opcode::call: return call_with(instruction, objects);
    case Opcode::iterate: return PyObject_GetIter(a);
    case Opcode::next: return PyIter_Next(a);
    default:
      return PyErr_Format(PyExc_SystemError, "Python cannot do instruction %d",
                          static_cast<int>(instruction.opcode));
  }
}

bool has_type(const Value& value, std::initializer_list<PyTypeObject*> types) {
  PyObject* const object = object_of(value);
  return object && std::ranges::count(types, Py_TYPE(object)) > 0;
}

bool is_atom(const Value* value) {
  return machine::is_plain_number(value->tag) || value->tag == Tag::none ||
         has_type(*value, {&PyLong_Type, &PyFloat_Type, &PyUnicode_Type});
}

bool is_container(const Value& value) {
  return has_type(value, {&PyList_Type, &PyTuple_Type, &PyDict_Type, &PySet_Type, &PyUnicode_Type,
                          &PyBytes_Type, &PyRange_Type});
}

bool is_quiet_read(const Value& object, const Value& key) {
  if (has_type(object, {&PyDict_Type})) {
    // The machine may hold newer values than a module's globals do.
    static PyObject* const mark = PyUnicode_InternFromString("__builtins__");
    return is_atom(&key) && PyDict_Contains(object_of(object), mark) == 0;
  }
  return (is_container(object) || object.tag == Tag::tuple) &&
         (key.is_index() || key.tag == Tag::slice);
}

/// A dict with such a key may be an object's attributes, some of which the machine remembers.
bool may_be_name(const Value& key) { return has_type(key, {&PyUnicode_Type}); }

/// Whether `isinstance` asks neither the object nor a metaclass.
bool is_quiet_type_test(const Value& object, const Value& types) {
  if (const auto* tuple = types.get<machine::Tuple>()) {
    return std::ranges::all_of(tuple->items,
                               [&](const Value& type) { return is_quiet_type_test(object, type); });
  }
  const bool is_plain = object.tag == Tag::array || machine::is_number(object.tag) ||
                        is_atom(&object) || is_container(object);
  return is_plain && has_type(types, {&PyType_Type});
}

bool is_isinstance(PyObject* function) {
  return quiet_functions.contains(function) && PyCFunction_Check(function) &&
         std::strcmp(reinterpret_cast<PyCFunctionObject*>(function)->m_ml->ml_name, "isinstance") ==
             0;
}

bool is_quiet_call(Arguments operands) {
  PyObject* const function = object_of(*operands[0]);
  if (!function) return false;
  const Arguments arguments = operands.subspan(1);
  if (PyCFunction_Check(function) && PyCFunction_GET_SELF(function) &&
      PyList_CheckExact(PyCFunction_GET_SELF(function))) {
    return std::strcmp(reinterpret_cast<PyCFunctionObject*>(function)->m_ml->ml_name, "append") ==
           0;
  }
  const machine::Builtin* builtin = operands[0]->as<machine::Object>().builtin;
  if (builtin == machine::len_builtin) return arguments.size() == 1 && is_container(*arguments[0]);
  if (is_isinstance(function))
    return arguments.size() == 2 && is_quiet_type_test(*arguments[0], *arguments[1]);
  return quiet_functions.contains(function) && std::ranges::all_of(arguments, is_atom);
}

bool is_stored_plainly(PyObject* object, PyObject* name) {
  if (Py_TYPE(object)->tp_setattro != PyObject_GenericSetAttr || PyModule_Check(object))
    return false;
  PyObject* const found = _PyType_Lookup(Py_TYPE(object), name);
  return !found || !Py_TYPE(found)->tp_descr_set || Py_IS_TYPE(found, &PyMemberDescr_Type);
}

}  // namespace

Reference perform(const Instruction& instruction, Arguments operands) {
  if (instruction.opcode == Opcode::check) operands = {};
  SmallVector<Reference, 8> references;
  SmallVector<PyObject*, 8> objects;
  for (const Value* operand : operands)
    objects.push_back(references.emplace_back(box(*operand)).get());
  PyObject* const result = perform_on(instruction, {objects.begin(), objects.end()});
  return result || PyErr_Occurred() ? Reference::steal(result) : Reference();
}

bool runs_quietly(const Instruction& instruction, Arguments operands) {
  const bool has_one_key = !instruction.has(Instruction::has_tuple_key);
  switch (instruction.opcode) {
    case Opcode::make_tuple:
    case Opcode::make_list:
    case Opcode::make_slice:
    case Opcode::identical: return true;
    case Opcode::unary: return is_atom(operands[0]) && operands[0]->tag != Tag::boolean;
    case Opcode::binary: return std::ranges::all_of(operands, is_atom);
    case Opcode::negate:
    case Opcode::branch: return is_atom(operands[0]) || is_container(*operands[0]);
    case Opcode::unpack: return has_type(*operands[0], {&PyList_Type, &PyTuple_Type});
    case Opcode::iterate:
      return has_type(*operands[0], {&PyRange_Type, &PyTuple_Type, &PyUnicode_Type, &PyBytes_Type});
    case Opcode::next:
      return has_type(*operands[0], {&PyRangeIter_Type, &PyTupleIter_Type, &PyUnicodeIter_Type,
                                     &PyBytesIter_Type});
    case Opcode::get_item: return has_one_key && is_quiet_read(*operands[0], *operands[1]);
    case Opcode::contains:
      return has_type(*operands[1], {&PySet_Type}) ? is_atom(operands[0])
                                                   : has_type(*operands[1], {&PyDict_Type}) &&
                                                         is_quiet_read(*operands[1], *operands[0]);
    case Opcode::set_item:
      return has_one_key && has_type(*operands[1], {&PyList_Type, &PyDict_Type}) &&
             operands[2]->tag != Tag::slice && is_quiet_read(*operands[1], *operands[2]) &&
             (has_type(*operands[1], {&PyList_Type}) || !may_be_name(*operands[2]));
    case Opcode::set_attribute:
      return object_of(*operands[0]) &&
             is_stored_plainly(object_of(*operands[0]), text_of_name(*instruction.name));
    case Opcode::call: return instruction.keywords.empty() && is_quiet_call(operands);
    default: return false;
  }
}

bool has_plain_attribute(PyObject* object, PyObject* name) {
  const bool is_class = PyType_CheckExact(object);
  if (!is_class && Py_TYPE(object)->tp_getattro != PyObject_GenericGetAttr) return false;
  if (is_class && _PyType_Lookup(&PyType_Type, name)) return false;
  PyObject* const found =
      _PyType_Lookup(is_class ? reinterpret_cast<PyTypeObject*>(object) : Py_TYPE(object), name);
  if (!found) return true;
  PyTypeObject* const type = Py_TYPE(found);
  return !type->tp_descr_get || PyType_HasFeature(type, Py_TPFLAGS_METHOD_DESCRIPTOR) ||
         type == &PyMemberDescr_Type || type == &PyStaticMethod_Type;
}

void add_quiet_function(PyObject* function) { quiet_functions.insert(Py_NewRef(function)); }

}  // namespace stridewise::python::regions
