#include "native/ufunc.hpp"

#include <structmember.h>

#include <cstddef>
#include <cstring>

#include "kernels/elementwise/table.hpp"
#include "native/convert.hpp"
#include "native/errors.hpp"
#include "native/foreign.hpp"
#include "native/numpy_operands.hpp"
#include "native/scalar_calls.hpp"
#include "native/slots.hpp"
#include "native/temporaries.hpp"
#include "ops/elementwise.hpp"

namespace stridewise::python {
namespace {

struct Ufunc {
  PyObject ob_base;
  vectorcallfunc vectorcall;
  Operation operation;
};

PyTypeObject* ufunc_base = nullptr;

/// Whether it has data. If so, `pinned` now keeps it as an array.
bool try_pin(PyObject* object, Pinned& pinned, std::optional<DType> dtype = {}) {
  Reference array = try_to_array(object, dtype);
  if (array.get()) pinned.pin(std::move(array));
  return pinned.object();
}

const Tensor* pin_output(PyObject* out, Pinned& pinned) {
  if (!out || out == Py_None) return nullptr;
  // Another library's array is written through a view of its memory.
  const bool is_foreign = !is_array(out) && PyObject_CheckBuffer(out);
  if (!is_foreign && (!is_array(out) || is_scalar(out))) {
    fail<TypeError>({"out= must be an array, not ", Py_TYPE(out)->tp_name});
  }
  const Tensor& target = pinned.pin(is_foreign ? to_array(out) : Reference::borrow(out));
  if (is_foreign && !as_array(pinned.object())->base) {
    fail<ValueError>({"out= must have native byte order"});
  }
  return &target;
}

double priority_of(PyObject* array) {
  const double priority =
      PyFloat_AsDouble(Reference::steal(PyObject_GetAttrString(array, "__array_priority__")).get());
  if (priority == -1 && PyErr_Occurred()) throw ErrorAlreadySet{};
  return priority;
}

/// Among the inputs of a user's subclass of ndarray, the first of the highest priority; or null.
PyObject* find_subclass(std::span<const Pinned> inputs) {
  PyObject* found = nullptr;
  for (const Pinned& input : inputs) {
    PyObject* array = input.object();
    if (!array || has_own_class(array)) continue;
    if (!found || (Py_TYPE(array) != Py_TYPE(found) && priority_of(array) > priority_of(found))) {
      found = array;
    }
  }
  return found;
}

void warn_of_unsafe_casts(Operation operation, std::span<const Operand> inputs,
                          const ApplyOptions& options) {
  SmallVector<InputType> types;
  for (const Operand& input : inputs) types.push_back(type_of(input));
  const kernels::Loop& loop =
      resolve_loop(operation, {types.begin(), types.end()}, options.dtype, options.casting);
  for (int i = 0; i < loop.inputs; ++i) warn_of_cast(types[i].dtype, loop.dtypes[i]);
  if (options.out) warn_of_cast(loop.dtypes[loop.inputs], options.out->dtype());
}

void read_outs(PyObject* value, int outputs, UfuncArguments& arguments) {
  if (arguments.outs[0] || arguments.outs[1]) {
    fail<TypeError>({"cannot specify 'out' as both a positional and keyword argument"});
  }
  if (value == Py_Ellipsis) {
    arguments.makes_scalars = false;
  } else if (PyTuple_Check(value)) {
    if (PyTuple_GET_SIZE(value) != outputs) {
      fail<ValueError>({"the 'out' tuple must have ", outputs, " entries, one per result"});
    }
    for (int i = 0; i < outputs; ++i) arguments.outs[i] = PyTuple_GET_ITEM(value, i);
  } else if (outputs == 1) {
    arguments.outs[0] = value;
  } else {
    fail<TypeError>({"'out' must be a tuple of arrays"});
  }
}

void read_keyword(const kernels::OperationInfo& info, PyObject* keyword, PyObject* value,
                  UfuncArguments& arguments) {
  const char* name = PyUnicode_AsUTF8(keyword);
  if (!name) throw ErrorAlreadySet{};
  const auto is = [name](const char* known) { return std::strcmp(name, known) == 0; };
  if (is("out")) {
    read_outs(value, info.outputs, arguments);
  } else if (is("where")) {
    if (value != Py_True) arguments.where = value;
  } else if (is("dtype")) {
    if (value != Py_None) arguments.options.dtype = to_dtype(value);
  } else if (is("casting")) {
    arguments.options.casting = to_casting(value);
  } else if (is("order")) {
    if (value != Py_None) arguments.options.order = to_order(value);
  } else if (is("subok")) {
    arguments.keeps_subclass = value != Py_False;
  } else {
    fail<TypeError>({info.name, "() got an unexpected keyword argument '", name, "'"});
  }
}

/// `absolute` alone follows PyTorch, where an empty `out=` is resized. The package has the rule.
void fit_output(PyObject* ufunc, PyObject* input, const UfuncArguments& arguments) {
  PyObject* const out = arguments.outs[0];
  const bool fits = is_array(input) && is_array(out) && as_array(out)->has_data &&
                    as_array(input)->has_data && !arguments.where &&
                    tensor_of(input).shape() == tensor_of(out).shape();
  if (fits || out == Py_None) return;
  Reference::steal(PyObject_CallMethod(ufunc, "_fit_output", "OOO", out, input,
                                       arguments.where ? arguments.where : Py_True));
}

PyObject* vectorcall(PyObject* self, PyObject* const* values, size_t flagged_count,
                     PyObject* keywords) {
  const void* const caller = __builtin_return_address(0);
  PyObject* const result = guarded([&] {
    const Operation operation = reinterpret_cast<Ufunc*>(self)->operation;
    const kernels::OperationInfo& info = kernels::operation_info(operation);
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (count < info.inputs || count > info.inputs + info.outputs) {
      fail<TypeError>({info.name, "() takes from ", info.inputs, " to ", info.inputs + info.outputs,
                       " positional arguments but ", count, " were given"});
    }
    if (!keywords && count == info.inputs && count <= 2 && !is_exact_array(values[0])) {
      Reference scalar = count == 1 ? try_on_scalars(operation, values[0])
                                    : try_on_scalars(operation, values[0], values[1]);
      if (scalar.get()) return scalar.release();
    }
    Reference taken =
        offer_if_foreign(registry.hand_over_ufunc, self, values, count, keywords, {0, true});
    if (taken.get()) return taken.release();
    UfuncArguments arguments;
    for (Py_ssize_t i = info.inputs; i < count; ++i) arguments.outs[i - info.inputs] = values[i];
    for (Py_ssize_t i = 0; keywords && i < PyTuple_GET_SIZE(keywords); ++i) {
      read_keyword(info, PyTuple_GET_ITEM(keywords, i), values[count + i], arguments);
    }
    if (arguments.outs[0] && operation == Operation::absolute) {
      fit_output(self, values[0], arguments);
    }
    const std::span<PyObject* const> inputs(values, info.inputs);
    // The flag tells the interpreter's own stack from the tuple of `f(*arguments)`.
    if (!keywords && count == info.inputs && (flagged_count & PY_VECTORCALL_ARGUMENTS_OFFSET)) {
      arguments.temporaries = find_temporaries(inputs, caller);
    }
    return call_ufunc(operation, inputs, arguments).release();
  });
  return result ? result : retry_call(self, values, PyVectorcall_NARGS(flagged_count), keywords);
}

PyObject* create(PyTypeObject* type, PyObject* arguments, PyObject*) {
  const char* wanted = nullptr;
  if (!PyArg_ParseTuple(arguments, "s", &wanted)) return nullptr;
  for (int row = 0; row < kernels::operation_count; ++row) {
    if (std::strcmp(wanted, name(static_cast<Operation>(row))) != 0) continue;
    // Before Python 3.12, subclasses do not inherit the fast calling convention by themselves.
    if (type->tp_call == PyVectorcall_Call) type->tp_flags |= Py_TPFLAGS_HAVE_VECTORCALL;
    auto* ufunc = reinterpret_cast<Ufunc*>(type->tp_alloc(type, 0));
    if (!ufunc) return nullptr;
    ufunc->vectorcall = vectorcall;
    ufunc->operation = static_cast<Operation>(row);
    return &ufunc->ob_base;
  }
  return PyErr_Format(PyExc_ValueError, "there is no operation named '%s'", wanted);
}

PyMemberDef ufunc_members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(Ufunc, vectorcall), READONLY, nullptr}, {}};

/// Null, with nothing written, if an operand has no data.
Reference try_with_data(Operation operation, std::span<PyObject* const> inputs,
                        UfuncArguments& arguments) {
  Pinned pinned_inputs[kernels::max_inputs];
  Pinned pinned_options[3];
  std::optional<Tensor> of_numpy[kernels::max_inputs + 1];
  SmallVector<Operand, kernels::max_inputs> operand_list;
  for (PyObject* input : inputs) {
    if (Pinned& pinned = pinned_inputs[operand_list.size()]; is_plain_number(input)) {
      operand_list.emplace_back(to_scalar(input));
    } else if (is_exact_array(input)) {
      operand_list.emplace_back(pinned.pin(Reference::borrow(input)));
    } else if (auto& own = of_numpy[operand_list.size()] = numpy_elements(input)) {
      operand_list.emplace_back(*own);
    } else if (const Element element = numpy_element_in(input)) {
      operand_list.emplace_back(pinned.pin(copy_to_scalar(element.data, element.dtype)));
    } else if (try_pin(input, pinned)) {
      operand_list.emplace_back(pinned.tensor());
    } else {
      return {};
    }
  }
  for (PyObject* out : arguments.outs) {
    if (out && is_symbolic(out)) return {};
  }
  const std::span<const Operand> operands(operand_list.begin(), operand_list.end());
  ApplyOptions& options = arguments.options;
  std::optional<Tensor>& numpys_out = of_numpy[kernels::max_inputs];
  if (arguments.outs[0]) numpys_out = numpy_elements(arguments.outs[0]);
  options.out = numpys_out ? &*numpys_out : pin_output(arguments.outs[0], pinned_options[0]);
  options.second_out = pin_output(arguments.outs[1], pinned_options[1]);
  if (arguments.where) {
    if (!try_pin(arguments.where, pinned_options[2], DType::bool_)) return {};
    options.where = &pinned_options[2].tensor();
  }
  if (options.casting == Casting::unsafe) warn_of_unsafe_casts(operation, operands, options);

  PyObject* const parent = arguments.keeps_subclass ? find_subclass(pinned_inputs) : nullptr;
  const auto finish = [&](Tensor&& result, int number) {
    if (number == 0 ? options.out : options.second_out)
      return Reference::borrow(arguments.outs[number]);
    if (parent) return wrap_derived(std::move(result), parent);
    return result.ndim() == 0 && arguments.makes_scalars ? wrap_scalar(result)
                                                         : wrap(std::move(result));
  };
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  if (info.outputs == 1) {
    const auto run = [&] {
      return apply_reusing(operation, operands, options, arguments.temporaries);
    };
    return finish(reporting_float_errors(info.name, run), 0);
  }
  auto [first, second] =
      reporting_float_errors(info.name, [&] { return apply_pair(operation, operands, options); });
  return Reference::steal(
      PyTuple_Pack(2, finish(std::move(first), 0).get(), finish(std::move(second), 1).get()));
}

/// The arguments of the package's rule for ufuncs.
PyObject* pack(Operation operation, std::span<PyObject* const> inputs,
               const UfuncArguments& arguments) {
  PyObject* operands = PyTuple_New(std::ssize(inputs));
  for (int i = 0; operands && i < std::ssize(inputs); ++i) {
    PyTuple_SET_ITEM(operands, i, Py_NewRef(inputs[i]));
  }
  const auto or_none = [](PyObject* object) { return object ? object : Py_None; };
  const ApplyOptions& options = arguments.options;
  return Py_BuildValue("sN(OO)OOsCi", name(operation), operands, or_none(arguments.outs[0]),
                       or_none(arguments.outs[1]), arguments.where ? arguments.where : Py_True,
                       options.dtype ? dtype_object(*options.dtype) : Py_None,
                       name(options.casting), "CFAK"[static_cast<int>(options.order)],
                       arguments.makes_scalars);
}

}  // namespace

Reference call_ufunc(Operation operation, std::span<PyObject* const> inputs,
                     UfuncArguments arguments) {
  Reference result = try_with_data(operation, inputs, arguments);
  if (result.get()) return result;
  return call_rule(registry.primitives.ufunc, pack(operation, inputs, arguments), "_rule");
}

Operation operation_of(PyObject* ufunc) {
  if (!PyObject_TypeCheck(ufunc, ufunc_base)) {
    fail<TypeError>({"expected a ufunc, not ", Py_TYPE(ufunc)->tp_name});
  }
  return reinterpret_cast<Ufunc*>(ufunc)->operation;
}

Reference make_ufunc_type() {
  PyType_Slot slots[] = {slot(Py_tp_new, create),
                         slot(Py_tp_call, PyVectorcall_Call),
                         slot(Py_tp_members, ufunc_members),
                         {}};
  PyType_Spec spec{"stridewise._engine.Ufunc", sizeof(Ufunc), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_BASETYPE | Py_TPFLAGS_HAVE_VECTORCALL, slots};
  Reference type = Reference::steal(PyType_FromSpec(&spec));
  ufunc_base = reinterpret_cast<PyTypeObject*>(Py_NewRef(type.get()));
  return type;
}

}  // namespace stridewise::python
