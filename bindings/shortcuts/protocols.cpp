// Shortcuts for NumPy's own functions, ufuncs and operators, when they are given our arrays.
#include "native/numpy_operands.hpp"
#include "native/scalar_calls.hpp"
#include "native/ufunc.hpp"
#include "ops/elementwise.hpp"
#include "shortcuts/shortcut.hpp"

namespace stridewise::python {
namespace {

bool is_any_plain_array(PyObject* object) {
  return is_exact_array(object) || is_readable_numpy_array(object);
}

bool has_axes(PyObject* object) {
  return is_exact_array(object) ? tensor_of(object).ndim() > 0 : numpy_rank(object) > 0;
}

/// Whether the calling frame may change the answer: see `_interop/ufunc_callers.py`.
bool may_be_pandas() {
  PyObject* const globals = PyEval_GetGlobals();
  static PyObject* const key = PyUnicode_InternFromString("__package__");
  static PyObject* const name = PyUnicode_InternFromString("pandas.");
  PyObject* const package = globals ? PyDict_GetItem(globals, key) : nullptr;
  return package && PyUnicode_Check(package) &&
         PyUnicode_Tailmatch(package, name, 0, PY_SSIZE_T_MAX, -1) != 0;
}

bool may_pass_ellipsis() {
  PyFrameObject* const frame = PyEval_GetFrame();
  if (!frame) return false;
  const Reference code = Reference::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
  PyObject* const constants = reinterpret_cast<PyCodeObject*>(code.get())->co_consts;
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(constants); ++i) {
    if (PyTuple_GET_ITEM(constants, i) == Py_Ellipsis) return true;
  }
  return false;
}

bool is_numpys_matmul(PyObject* ufunc) {
  static PyObject* const matmul =
      PyObject_GetAttrString(Reference::steal(PyImport_ImportModule("numpy")).get(), "matmul");
  return ufunc == matmul;
}

Reference call_for_numpy(PyObject* self, PyObject* ufunc, PyObject* method, PyObject* outs,
                         Rest inputs) {
  if (Py_TYPE(ufunc) != registry.numpy_ufunc || !PyUnicode_CheckExact(method) ||
      PyUnicode_CompareWithASCIIString(method, "__call__") != 0) {
    return {};
  }
  PyObject* const ours = PyDict_GetItem(registry.ufuncs_of_numpy, ufunc);
  if (!ours) {
    const bool multiplies = is_numpys_matmul(ufunc) && inputs.size() == 2 && outs == Py_None;
    return multiplies && !may_pass_ellipsis() ? try_matmul(inputs[0], inputs[1]) : Reference();
  }
  const Operation operation = operation_of(ours);
  const kernels::OperationInfo& info = kernels::operation_info(operation);
  if (std::ssize(inputs) != info.inputs) return {};
  bool gives_array = false;
  for (PyObject* input : inputs) {
    if (is_any_plain_array(input)) {
      gives_array = gives_array || has_axes(input);
    } else if (!is_plain_number(input) && !element_in(input)) {
      return {};
    }
  }
  if (outs != Py_None) {
    const bool is_one = PyTuple_CheckExact(outs) && PyTuple_GET_SIZE(outs) == 1;
    // `absolute` resizes an empty output.
    if (!is_one || info.outputs != 1 || operation == Operation::absolute) return {};
    PyObject* const out = PyTuple_GET_ITEM(outs, 0);
    return is_any_plain_array(out) ? call_ufunc(operation, inputs, {.outs = {out}}) : Reference();
  }
  if (gives_array) {
    return !is_exact_array(self) && may_be_pandas() ? Reference() : call_ufunc(operation, inputs);
  }
  if (may_pass_ellipsis()) return {};
  Reference scalar = info.inputs == 1 ? try_on_scalars(operation, inputs[0])
                                      : try_on_scalars(operation, inputs[0], inputs[1]);
  return scalar.get() ? std::move(scalar) : call_ufunc(operation, inputs);
}

Reference call_counterpart(PyObject* function, PyObject* types, PyObject* arguments,
                           PyObject* options) {
  if (!PyTuple_CheckExact(types) || !PyTuple_CheckExact(arguments) || !PyDict_CheckExact(options)) {
    return {};
  }
  for (Py_ssize_t i = 0; i < PyTuple_GET_SIZE(types); ++i) {
    const auto* type = reinterpret_cast<PyTypeObject*>(PyTuple_GET_ITEM(types, i));
    if (type != registry.ndarray && type != numpy_array_type) return {};
  }
  const Reference ours = call(registry.counterpart, function);
  const Py_ssize_t count = PyTuple_GET_SIZE(arguments);
  SmallVector<PyObject*, 8> values;
  for (Py_ssize_t i = 0; i < count; ++i) values.push_back(PyTuple_GET_ITEM(arguments, i));
  const Reference keywords = Reference::steal(PyTuple_New(PyDict_GET_SIZE(options)));
  PyObject *name = nullptr, *value = nullptr;
  for (Py_ssize_t place = 0; PyDict_Next(options, &place, &name, &value);) {
    PyTuple_SET_ITEM(keywords.get(), values.size() - count, Py_NewRef(name));
    values.push_back(value);
  }
  return try_shortcut(ours.get(), Rest(values.begin(), count), keywords.get());
}

constexpr Attempt answering[] = {
    attempt(
        "array_function", "self function types arguments options",
        [](PyObject*, PyObject* function, PyObject* types, PyObject* arguments, PyObject* options) {
          return call_counterpart(function, types, arguments, options);
        }),
    attempt("array_ufunc", "self ufunc method out",
            [](PyObject* self, PyObject* ufunc, PyObject* method, PyObject* outs, Rest inputs) {
              return call_for_numpy(self, ufunc, method, outs, inputs);
            }),
};

}  // namespace

std::span<const Attempt> protocol_attempts() { return answering; }

}  // namespace stridewise::python
