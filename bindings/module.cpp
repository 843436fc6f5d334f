// The extension module: its types, its link to the package, and its submodules.
#include "regions/module.hpp"
#include "composed/table.hpp"
#include "define.hpp"
#include "kernels/elementwise/table.hpp"
#include "loop/team.hpp"
#include "native/companions.hpp"
#include "native/foreign.hpp"
#include "native/numpy_loops.hpp"
#include "native/numpy_operands.hpp"
#include "native/scalars.hpp"
#include "native/streams.hpp"
#include "shortcuts/shortcut.hpp"
#include "supported_interpreter.hpp"
#include "system/cpu_quota.hpp"

namespace stridewise::python {

void bind_arrays(py::module_ module);
void bind_capsules(py::module_ module);
void bind_declared(const py::module_& module);
void bind_indexing(const py::module_& module);
void bind_rules(py::module_ module);
void bind_npy(py::module_ module);

namespace {

void connect(const py::kwargs& given) {
  const auto keep = [](const py::object& object) { return Py_NewRef(object.ptr()); };
  const auto keep_type = [&](const py::object& object) {
    auto* type = reinterpret_cast<PyTypeObject*>(keep(object));
    streamline(type);
    return type;
  };
  registry.ndarray = keep_type(given["ndarray"]);
  for (int i = 0; i < dtype_count; ++i) {
    const auto dtype = static_cast<DType>(i);
    register_scalar_type(keep_type(given["scalar_types"][name(dtype)]), dtype);
  }
  registry.flags = reinterpret_cast<PyTypeObject*>(keep(given["flags"]));
  streamline_companion(registry.flags);
  registry.flatiter = reinterpret_cast<PyTypeObject*>(keep(given["flatiter"]));
  registry.numpy_ufunc = reinterpret_cast<PyTypeObject*>(keep(given["numpy_ufunc"]));
  registry.ufuncs_of_numpy = keep(given["ufuncs_of_numpy"]);
  registry.counterpart = keep(given["counterpart"]);
  registry.as_dtype = keep(given["as_dtype"]);
  registry.dtype_spellings = keep(given["dtype_spellings"]);
  registry.convert_foreign = keep(given["convert_foreign"]);
  registry.convert_operand = keep(given["convert_operand"]);
  registry.hand_over_operator = keep(given["hand_over_operator"]);
  registry.hand_over_ufunc = keep(given["hand_over_ufunc"]);
  registry.normalize_key = keep(given["normalize_key"]);
  registry.report_float_errors = keep(given["report_float_errors"]);
  registry.warn_of_lost_imaginary_parts = keep(given["warn_of_lost_imaginary_parts"]);
  registry.no_data_error = keep(given["no_data_error"]);
  registry.lengths = keep(given["lengths"]);
  registry.symbolic_number = reinterpret_cast<PyTypeObject*>(keep(given["symbolic_number"]));
  for (const py::handle type : given["meta_types"]) keep_type(py::type(type.cast<py::object>()));
}

py::list operations() {
  struct Text {
    const char* summary;
    const char* example;
    const char* result;
  };
  static constexpr Text texts[] = {
#define STRIDEWISE_OPERATION(name, functor, arity, dtypes, traits, ...) {__VA_ARGS__},
#include "stridewise/operations.def"
  };
  py::list rows;
  for (int row = 0; row < kernels::operation_count; ++row) {
    const kernels::OperationInfo& info = kernels::operation_info(static_cast<Operation>(row));
    namespace traits = kernels::traits;
    py::object identity = py::none();
    if (info.has(traits::starts_at_zero)) identity = py::int_(0);
    if (info.has(traits::starts_at_one)) identity = py::int_(1);
    if (info.has(traits::starts_at_all_ones)) identity = py::int_(-1);
    if (info.has(traits::starts_at_minus_infinity)) identity = py::float_(-__builtin_inf());
    if (info.has(traits::takes_truth) && !identity.is_none()) identity = py::bool_(identity);
    rows.append(py::make_tuple(info.name, info.inputs, info.outputs, identity, texts[row].summary,
                               texts[row].example, texts[row].result));
  }
  return rows;
}

void bind_runtime(py::module_& module) {
  module.def("get_num_threads", get_num_threads);
  module.def("set_num_threads", set_num_threads);
  module.def("own_thread_count", own_thread_count);
  module.def("set_own_thread_count", set_own_thread_count);
  module.def("cpu_quota",
             [](std::string_view root) { return system::cpu_quota(std::string(root)); });
  module.def("has_openmp", has_openmp);
  module.def("instruction_set", instruction_set);
  module.def("cached_bytes", cached_bytes);
  module.def("set_cache_limit", set_cache_limit);
  module.def("empty_cache", empty_cache);
}

void fill(py::module_ module) {
  py::register_local_exception_translator([](std::exception_ptr error) {
    try {
      std::rethrow_exception(std::move(error));
    } catch (...) {
      if (!set_python_error()) throw;
    }
  });
  instruction_set();  // A bad STRIDEWISE_SIMD fails the import.
  install_host_hooks();
  // NumPy's own classes, so that one `except` serves both libraries.
  module.attr("AxisError") = py::module_::import("numpy.exceptions").attr("AxisError");
  module.attr("LinAlgError") = py::module_::import("numpy.linalg").attr("LinAlgError");
  registry.axis_error = py::object(module.attr("AxisError")).release().ptr();
  registry.linalg_error = py::object(module.attr("LinAlgError")).release().ptr();
  py::object numpy_scalar = py::module_::import("numpy").attr("generic");
  registry.numpy_scalar = reinterpret_cast<PyTypeObject*>(numpy_scalar.release().ptr());
  find_numpy_types();
  module.attr("Array") = to_object(make_array_type());
  module.attr("Flags") = to_object(make_flags_type());
  module.attr("Flat") = to_object(make_flat_type());
  module.attr("Ufunc") = to_object(make_ufunc_type());
  module.attr("Primitive") = to_object(make_primitive_type());
  registry.primitives.ufunc = py::object(module.attr("Ufunc")).ptr();
  module.attr("Ufunc").attr("_rule") = py::none();
  add_shortcut_types(module.ptr());
  module.def("connect", connect);
  module.def("operations", operations);
  define(module, "are_plain",
         [](py::handle operands) { return is_plain(operands.ptr(), {1, true}); });
  bind_runtime(module);
  bind_arrays(module);
  bind_capsules(module);
  bind_indexing(module);
  bind_declared(module);
  define(module, "random.next_stream", [](py::handle streams) {
    const random::Stream stream = next_stream(streams.ptr());
    return std::pair(stream.key, stream.number);
  });
  bind_rules(module.def_submodule("rules"));
  composed::add_routines(module.def_submodule("routines").ptr());
  add_numpy_loops(module.def_submodule("loops").ptr());
  regions::fill_module(module.def_submodule("regions").ptr());
  bind_npy(module.def_submodule("npy"));
}

int execute(PyObject* module) {
  if (!check_interpreter()) return -1;
  // A second import, after the first was taken from `sys.modules`, gets the same types.
  static PyObject* contents = nullptr;
  if (contents) return PyDict_Merge(PyModule_GetDict(module), contents, 0);
  try {
    fill(py::reinterpret_borrow<py::module_>(module));
    contents = PyDict_Copy(PyModule_GetDict(module));
  } catch (py::error_already_set& error) {
    error.restore();
  } catch (const std::exception& error) {
    if (!PyErr_Occurred()) PyErr_SetString(PyExc_ImportError, error.what());
  }
  return contents ? 0 : -1;
}

}  // namespace
}  // namespace stridewise::python

// PYBIND11_MODULE would wait for the GIL for ever in a subinterpreter, before we could refuse it.
// NOLINTNEXTLINE(bugprone-reserved-identifier): Python gives it its name
PyMODINIT_FUNC PyInit__engine() {
  static PyModuleDef_Slot slots[] = {
      {Py_mod_exec, reinterpret_cast<void*>(stridewise::python::execute)}, {}};
  static PyModuleDef definition{
      PyModuleDef_HEAD_INIT, "_engine", nullptr, 0, nullptr, slots, nullptr, nullptr, nullptr};
  return PyModuleDef_Init(&definition);
}
