// Creation, copies, views, and the state of one array.
#include "core/tensor.hpp"
#include "define.hpp"
#include "native/buffer.hpp"
#include "native/scalars.hpp"
#include "ops/elementwise_rules.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/views.hpp"

namespace stridewise::python {
namespace {

PyTypeObject* checked_class(const py::type& type) {
  auto* wanted = reinterpret_cast<PyTypeObject*>(type.ptr());
  // NumPy would take an array of one of its scalar types for a number.
  bool is_allowed = PyType_IsSubtype(wanted, registry.ndarray) &&
                    !PyType_IsSubtype(wanted, registry.numpy_scalar);
  for (PyTypeObject* scalar : registry.scalar_types) {
    is_allowed = is_allowed && !PyType_IsSubtype(wanted, scalar);
  }
  if (!is_allowed) fail<TypeError>({wanted->tp_name, " is not a class of arrays"});
  return wanted;
}

py::object view_as_class(py::handle array, const py::type& type) {
  Tensor a = tensor_of(checked_array(array));
  return to_object(wrap_derived(std::move(a), array.ptr(), checked_class(type)));
}

/// For `ndarray.__new__`: an object of any subclass that takes a fresh array's place.
py::object construct(const py::type& type, py::handle array) {
  Tensor a = tensor_of(checked_array(array));
  return to_object(wrap(std::move(a), checked_class(type), as_array(array.ptr())->base));
}

/// An array without data, which keeps its description where another keeps its base.
py::object without_data(const py::type& type, py::handle description) {
  Reference array = wrap(Tensor(), checked_class(type), description.ptr());
  as_array(array.get())->has_data = false;
  return to_object(std::move(array));
}

void exchange_arrays(py::handle a, py::handle b) {
  if (!is_array(a.ptr()) || !is_array(b.ptr())) fail<TypeError>({"expected two arrays"});
  exchange(a.ptr(), b.ptr());
}

py::object from_buffer(py::handle exporter, DType dtype, py::handle base) {
  return to_object(wrap(borrow_buffer(exporter.ptr(), dtype), nullptr, base.ptr()));
}

/// Any layout over the bytes of a contiguous buffer.
py::object over_bytes(py::handle bytes, Shape shape, const std::optional<Strides>& strides,
                      int64_t offset, DType dtype, Order order, py::handle base) {
  const AxisOrder axes = plain_axis_order(shape.size(), order);
  Layout layout =
      strides ? Layout{std::move(shape), *strides} : dense_layout(shape, itemsize(dtype), &axes);
  layout.offset = offset;
  Tensor a(borrow_buffer(bytes.ptr(), DType::uint8).storage(), std::move(layout), dtype);
  return to_object(wrap(std::move(a), nullptr, base.ptr()));
}

DType promote(const py::list& dtypes, const py::list& numbers) {
  std::vector<Scalar> scalars;
  std::vector<InputType> types;
  for (const py::handle number : numbers) scalars.push_back(to_scalar_argument(number.ptr()));
  for (const py::handle dtype : dtypes) types.push_back({to_dtype(dtype.ptr())});
  for (const Scalar& scalar : scalars) types.push_back({scalar.dtype(), &scalar});
  return promoted_type(types);
}

void bind_creation(py::module_& module) {
  define(module, "empty", empty);
  define(module, "zeros", zeros);
  define(module, "arange",
         static_cast<Tensor (*)(Scalar, Scalar, Scalar, std::optional<DType>)>(arange));
  define_derived(module, "empty_like", empty_like);
  define_derived(module, "astype", cast_reporting);
  define(module, "to_array", [](py::handle object, std::optional<DType> dtype) {
    return to_object(to_array(object.ptr(), dtype));
  });
  define(module, "from_buffer", from_buffer);
  module.def("over_bytes", over_bytes);
  module.def("construct", construct);
  module.def("without_data", without_data);
  module.def("exchange", exchange_arrays);
  define(module, "view_as_class", view_as_class);
}

void bind_views(py::module_& module) {
  define_derived(module, "reshape", reshape);
  define_derived(module, "ravel", ravel);
  define_derived(module, "transpose",
                 static_cast<Tensor (*)(const Tensor&, const Axes&)>(transpose));
  define_derived(module, "broadcast_to", broadcast_to);
  define_derived(module, "squeeze", squeeze);
  define_derived(module, "expand_dims", expand_dims);
  define_derived(module, "diagonal", diagonal);
  define_derived(module, "real", real);
  define_derived(module, "imag", imag);
  define_derived(module, "view", view);
  define_derived(module, "as_strided", as_strided);
  define(module, "reshapes_as_view", [](const Tensor& a, const Shape& shape, Order order) {
    return reshape_view(a, shape, order).has_value();
  });
  define(module, "broadcast_shapes", broadcast_shapes);
}

void bind_state(py::module_& module) {
  define(module, "is_contiguous",
         [](const Tensor& a, Order order) { return a.is_contiguous(order); });
  define(module, "is_aligned", [](const Tensor& a) { return a.is_aligned(); });
  define(module, "is_writable", [](const Tensor& a) { return a.is_writable(); });
  define(module, "set_writable", [](py::handle array, bool writable) {
    Array* const a = as_array(checked_array(array));
    if (writable && a->is_frozen) fail<ValueError>({"a scalar that has been hashed cannot change"});
    a->tensor.set_writable(writable);
  });
  module.def("freeze", [](py::handle scalar) {
    if (is_exact_scalar(scalar.ptr())) freeze(scalar.ptr());
  });
  define(module, "shares_memory", [](const Tensor& a, const Tensor& b, bool exactly) {
    return exactly ? shares_memory(a, b) : may_share_memory(a, b);
  });
  module.def("address",
             [](const Tensor& a) { return reinterpret_cast<std::uintptr_t>(a.bytes()); });
  define(module, "count_sharers", [](py::handle array) {
    return tensor_of(checked_array(array)).storage().use_count() - 1;
  });
  define(module, "rebind",
         [](py::handle array, Tensor a) { rebind(checked_array(array), std::move(a)); });
}

}  // namespace

void bind_arrays(py::module_ module) {
  bind_creation(module);
  bind_views(module);
  bind_state(module);
  module.attr("instance_check") = to_object(make_instance_check());
  module.def("add_numpy_base", [](const py::type& type, const py::type& base, bool comes_first) {
    add_numpy_base(reinterpret_cast<PyTypeObject*>(type.ptr()),
                   reinterpret_cast<PyTypeObject*>(base.ptr()), comes_first);
  });
  define(module, "can_cast", can_cast);
  define(module, "promote", promote);
}

}  // namespace stridewise::python
