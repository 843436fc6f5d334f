#include "define.hpp"

#include <structmember.h>

#include <cstddef>

#include "native/slots.hpp"

namespace stridewise::python {
namespace {

constexpr int max_parameters = 8;

/// It lasts as long as the process, as the functions of an extension module do.
struct Primitive {
  PyObject ob_base;
  vectorcallfunc vectorcall;
  const Binding* binding;
  PyObject* attributes;
  PyObject* kernel;  ///< The package's, for a primitive that the engine only checks.
};

PyTypeObject* primitive_type = nullptr;

PyObject* tuple_of(std::span<PyObject* const> values) {
  PyObject* tuple = PyTuple_New(std::ssize(values));
  for (int i = 0; tuple && i < std::ssize(values); ++i)
    PyTuple_SET_ITEM(tuple, i, Py_NewRef(values[i]));
  return tuple;
}

/// The first argument of a kind, which the declaration says there is.
PyObject* first_of(ParameterKind kind, const Binding& binding, PyObject* const* values) {
  for (const Parameter* parameter = binding.parameters.data(); parameter->kind != kind; ++parameter)
    ++values;
  return *values;
}

/// `values` has room for one more in front.
PyObject* run_kernel(const Primitive& primitive, PyObject** values) {
  const Binding& binding = *primitive.binding;
  Pinned parent;
  if (binding.declared.keeps_class)
    parent.pin(Reference::borrow(first_of(ParameterKind::array, binding, values)));
  if (binding.declared.warns_of_cast) {
    PyObject* const dtype = first_of(ParameterKind::dtype, binding, values);
    if (dtype != Py_None && is_complex(parent.tensor().dtype()))
      warn_of_cast(parent.tensor().dtype(), to_dtype(dtype));
  }
  Reference result = Reference::steal(binding.call(values, parent.object()));
  if (!primitive.kernel) return result.release();
  values[-1] = result.get();
  return surviving_exit([&] {
    return PyObject_Vectorcall(primitive.kernel, values - 1, binding.parameters.size() + 1,
                               nullptr);
  });
}

PyObject* pick_mode(PyObject* self, std::span<PyObject* const> given) {
  const Primitive& primitive = *reinterpret_cast<Primitive*>(self);
  if (!primitive.binding->declared.parameters)
    return primitive.binding->call(given.data(), nullptr);
  SmallVector<Reference, 2> converted;
  PyObject* values[max_parameters + 1];
  for (std::size_t i = 0; i < given.size(); ++i) {
    const Parameter parameter = primitive.binding->parameters[i];
    PyObject*& value = values[i + 1];
    value = given[i];
    if (is_ready(parameter, value)) continue;
    value = converted.emplace_back(try_with_data(parameter, value)).get();
    if (!value) return call_rule(self, tuple_of(given)).release();
  }
  return run_kernel(primitive, values + 1);
}

PyObject* call_primitive(PyObject* self, PyObject* const* values, size_t flagged_count,
                         PyObject* keywords) {
  return guarded([&]() -> PyObject* {
    const Binding& binding = *reinterpret_cast<Primitive*>(self)->binding;
    const std::size_t count = PyVectorcall_NARGS(flagged_count);
    if (count != binding.parameters.size() || (keywords && PyTuple_GET_SIZE(keywords) > 0)) {
      fail<TypeError>({binding.declared.name, "() takes ", binding.parameters.size(),
                       " arguments by position, but got ", count});
    }
    try {
      return pick_mode(self, {values, count});
    } catch (py::error_already_set& error) {
      error.restore();
    } catch (const py::builtin_exception& error) {
      error.set_error();
    }
    return nullptr;
  });
}

PyMemberDef primitive_members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(Primitive, vectorcall), READONLY, nullptr},
    {"__dictoffset__", T_PYSSIZET, offsetof(Primitive, attributes), READONLY, nullptr},
    {"kernel", T_OBJECT, offsetof(Primitive, kernel), 0, nullptr},
    {}};

}  // namespace

void Binding::fail_argument(PyObject* value) const {
  fail<TypeError>(
      {declared.name, "() got an argument of the wrong type, ", Py_TYPE(value)->tp_name});
}

py::tuple describe_parameters(const char* names, std::span<const Parameter> parameters) {
  const py::list each = py::str(names).attr("split")();
  if (each.size() != parameters.size() || each.size() > max_parameters) {
    fail<ValueError>({"'", names, "' must name each of ", parameters.size(),
                      " parameters, and at most ", max_parameters});
  }
  py::tuple described(parameters.size());
  for (std::size_t i = 0; i < parameters.size(); ++i) {
    described[i] =
        py::make_tuple(each[i], parameter_kind_names[static_cast<int>(parameters[i].kind)],
                       parameters[i].is_optional);
  }
  return described;
}

py::object make_primitive(const Declaration& declared, std::unique_ptr<Binding> binding) {
  auto object = py::reinterpret_borrow<py::object>(
      Reference::steal(primitive_type->tp_alloc(primitive_type, 0)).release());
  binding->declared = declared;
  object.attr("name") = declared.name;
  if (declared.parameters) {
    object.attr("parameters") = describe_parameters(declared.parameters, binding->parameters);
    object.attr("rule") = py::none();
  }
  auto& primitive = *reinterpret_cast<Primitive*>(object.ptr());
  primitive.vectorcall = call_primitive;
  primitive.binding = binding.release();
  return object;
}

py::object add_primitive(const py::module_& module, const Declaration& declared,
                         std::unique_ptr<Binding> binding) {
  const std::string path = declared.name;
  const std::size_t dot = path.find('.');
  py::module_ home = module;
  if (dot != std::string::npos) home = home.def_submodule(path.substr(0, dot).c_str());
  py::object primitive = make_primitive(declared, std::move(binding));
  const py::str name(path.substr(dot + 1));
  primitive.attr("__name__") = name;
  home.attr(name) = primitive;
  return primitive;
}

Reference make_primitive_type() {
  PyType_Slot slots[] = {
      slot(Py_tp_call, PyVectorcall_Call), slot(Py_tp_members, primitive_members), {}};
  PyType_Spec spec{
      "stridewise._engine.Primitive", sizeof(Primitive), 0,
      Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
  Reference type = Reference::steal(PyType_FromSpec(&spec));
  primitive_type = reinterpret_cast<PyTypeObject*>(Py_NewRef(type.get()));
  return type;
}

}  // namespace stridewise::python
