#include "native/shortcuts.hpp"

#include <structmember.h>

#include <cstddef>
#include <cstring>
#include <span>

#include "native/convert.hpp"
#include "native/errors.hpp"
#include "native/slots.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise::python {
namespace {

using Rest = std::span<PyObject* const>;

/// The result for an `ndarray` and further positional arguments, if they are plain enough.
using Attempt = std::optional<Tensor> (*)(const Tensor& a, Rest rest);

std::optional<Tensor> try_transpose(const Tensor& a, Rest rest) {
  return rest.empty() ? std::optional(transpose(a)) : std::nullopt;
}

std::optional<Tensor> try_copy(const Tensor& a, Rest rest) {
  return rest.empty() ? std::optional(copy(a)) : std::nullopt;
}

std::optional<Tensor> try_astype(const Tensor& a, Rest rest) {
  if (rest.size() != 1 || is_complex(a.dtype())) return std::nullopt;
  const DType dtype = to_dtype(rest[0]);
  return reporting_float_errors("cast", [&] { return astype(a, dtype); });
}

std::optional<Tensor> try_reshape(const Tensor& a, Rest rest) {
  if (rest.size() == 1 && PyTuple_CheckExact(rest[0])) {
    rest = Rest(&PyTuple_GET_ITEM(rest[0], 0), PyTuple_GET_SIZE(rest[0]));
  }
  Shape shape;
  for (PyObject* length : rest) {
    int overflow = !PyLong_CheckExact(length);
    if (!overflow) shape.push_back(PyLong_AsLongLongAndOverflow(length, &overflow));
    if (overflow) return std::nullopt;
  }
  return shape.empty() ? std::nullopt : std::optional(reshape(a, shape));
}

constexpr std::pair<const char*, Attempt> attempts[] = {
    {"T", try_transpose}, {"copy", try_copy}, {"astype", try_astype}, {"reshape", try_reshape}};

struct Shortcut {
  PyObject ob_base;
  vectorcallfunc vectorcall;
  Attempt attempt;
  PyObject* function;
};

Shortcut* as_shortcut(PyObject* self) { return reinterpret_cast<Shortcut*>(self); }

PyObject* call_shortcut(PyObject* self, PyObject* const* values, size_t flagged_count,
                        PyObject* keywords) {
  return guarded([&] {
    const Py_ssize_t count = PyVectorcall_NARGS(flagged_count);
    if (count > 0 && !keywords && Py_TYPE(values[0]) == registry.ndarray) {
      const Pinned a(values[0]);
      if (auto result = as_shortcut(self)->attempt(a.tensor(), Rest(values + 1, count - 1))) {
        return wrap_derived(std::move(*result), a.object()).release();
      }
    }
    return PyObject_Vectorcall(as_shortcut(self)->function, values, flagged_count, keywords);
  });
}

PyObject* decorate(PyTypeObject* type, PyObject* arguments, PyObject*) {
  return guarded([&] {
    PyObject* function = nullptr;
    if (!PyArg_ParseTuple(arguments, "O", &function)) throw ErrorAlreadySet{};
    const Reference wanted = Reference::steal(PyObject_GetAttrString(function, "__name__"));
    for (const auto& [name, attempt] : attempts) {
      if (!PyUnicode_Check(wanted.get()) ||
          PyUnicode_CompareWithASCIIString(wanted.get(), name) != 0)
        continue;
      Reference self = Reference::steal(type->tp_alloc(type, 0));
      as_shortcut(self.get())->vectorcall = call_shortcut;
      as_shortcut(self.get())->attempt = attempt;
      as_shortcut(self.get())->function =
          Py_NewRef(function);  // Methods last as long as their class.
      return self.release();
    }
    fail<ValueError>({"no shortcut has that function's name"});
  });
}

PyObject* bind_shortcut(PyObject* self, PyObject* instance, PyObject*) {
  return instance ? PyMethod_New(self, instance) : Py_NewRef(as_shortcut(self)->function);
}

PyObject* get_documentation(PyObject* self, void*) {
  return PyObject_GetAttrString(as_shortcut(self)->function, "__doc__");
}

PyObject* get_name(PyObject* self, void*) {
  return PyObject_GetAttrString(as_shortcut(self)->function, "__name__");
}

PyGetSetDef shortcut_properties[] = {{"__doc__", get_documentation, nullptr, nullptr, nullptr},
                                     {"__name__", get_name, nullptr, nullptr, nullptr},
                                     {}};

PyMemberDef shortcut_members[] = {
    {"__vectorcalloffset__", T_PYSSIZET, offsetof(Shortcut, vectorcall), READONLY, nullptr},
    {"__wrapped__", T_OBJECT, offsetof(Shortcut, function), READONLY, nullptr},
    {}};

}  // namespace

Reference make_shortcut_type() {
  PyType_Slot slots[] = {slot(Py_tp_new, decorate),
                         slot(Py_tp_call, PyVectorcall_Call),
                         slot(Py_tp_descr_get, bind_shortcut),
                         slot(Py_tp_getset, shortcut_properties),
                         slot(Py_tp_members, shortcut_members),
                         {}};
  PyType_Spec spec{"stridewise._engine.with_shortcut", sizeof(Shortcut), 0,
                   Py_TPFLAGS_DEFAULT | Py_TPFLAGS_HAVE_VECTORCALL | Py_TPFLAGS_METHOD_DESCRIPTOR,
                   slots};
  return Reference::steal(PyType_FromSpec(&spec));
}

}  // namespace stridewise::python
