// Creation, copies, views, and the state of one array.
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

py::object to_any_array(py::handle source, std::optional<DType> dtype) {
  Reference array = try_to_array(source.ptr(), dtype);
  if (array.get()) return to_object(std::move(array));
  return to_object(
      call_rule(registry.primitives.to_array, py::make_tuple(source, dtype).release().ptr()));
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
  define(module, {.name = "arange", .parameters = "start stop step dtype"},
         static_cast<Tensor (*)(Scalar, Scalar, Scalar, std::optional<DType>)>(arange));
  registry.primitives.to_array =
      define(module, {.name = "to_array", .parameters = "source dtype"}, to_any_array);
  define(module, "from_buffer", from_buffer);
  module.def("over_bytes", over_bytes);
  module.def("construct", construct);
  module.def("without_data", without_data);
  module.def("exchange", exchange_arrays);
  define(module, {.name = "view_as_class", .parameters = "a cls"}, view_as_class);
}

void bind_views(py::module_& module) {
  define(module, {.name = "reshape", .parameters = "a shape order", .keeps_class = true}, reshape);
  define(module, {.name = "ravel", .parameters = "a order", .keeps_class = true}, ravel);
  define(module, {.name = "imag", .parameters = "a", .keeps_class = true}, imag);
  define(module, {.name = "as_strided", .parameters = "a shape strides", .keeps_class = true},
         as_strided);
  define(module, {.name = "reshapes_as_view", .parameters = "a shape order"},
         [](const Tensor& a, const Shape& shape, Order order) {
           return reshape_view(a, shape, order).has_value();
         });
  define(module, {.name = "broadcast_shapes", .parameters = "a b"}, broadcast_shapes);
}

void bind_state(py::module_& module) {
  define(module, {.name = "is_contiguous", .parameters = "a order"},
         [](const Tensor& a, Order order) { return a.is_contiguous(order); });
  define(module, {.name = "is_aligned", .parameters = "a"},
         [](const Tensor& a) { return a.is_aligned(); });
  define(module, {.name = "is_writable", .parameters = "a"},
         [](const Tensor& a) { return a.is_writable(); });
  define(module, {.name = "set_writable", .parameters = "a writable"},
         [](py::handle array, bool writable) {
           Array* const a = as_array(checked_array(array));
           if (writable && a->is_frozen)
             fail<ValueError>({"a scalar that has been hashed cannot change"});
           a->tensor.set_writable(writable);
         });
  define(module, {.name = "shares_memory", .parameters = "a b exactly"},
         [](const Tensor& a, const Tensor& b, bool exactly) {
           return exactly ? shares_memory(a, b) : may_share_memory(a, b);
         });
  module.def("address",
             [](const Tensor& a) { return reinterpret_cast<std::uintptr_t>(a.bytes()); });
  define(module, {.name = "count_sharers", .parameters = "a"}, [](py::handle array) {
    return tensor_of(checked_array(array)).storage().use_count() - 1;
  });
  define(module, {.name = "rebind", .parameters = "a replacement"},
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
