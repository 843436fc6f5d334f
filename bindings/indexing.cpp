// Indexing beyond the subscript slots.
#include "stridewise/indexing.hpp"

#include "define.hpp"
#include "index/selector.hpp"

namespace stridewise::python {
namespace {

Indexing to_indexing(int number) {
  if (number < 0 || number > static_cast<int>(Indexing::pointwise)) {
    fail<ValueError>({"there is no kind of indexing numbered ", number});
  }
  return static_cast<Indexing>(number);
}

/// Plans a key against a shape alone: the result's shape, and each item's placement.
py::tuple plan(const Shape& shape, const Key& key, int indexing) {
  check_shape(shape, 1);
  // One element, repeated, stands in for the array.
  const Tensor array(Storage::allocate(1), {shape, Strides(shape.size(), 0)}, DType::uint8);
  Selector selector(array, key, to_indexing(indexing));
  selector.check_bounds();
  py::list placements;
  for (const Placement& item : selector.plan().placements) {
    placements.append(
        py::make_tuple(item.first_axis, item.axes, item.first_result_axis, item.result_axes));
  }
  return py::make_tuple(selector.shape(), placements);
}

void update_at(Operation operation, const Tensor& a, const Key& key,
               const std::optional<Tensor>& value) {
  const Operand operand = value ? Operand(*value) : Operand(0);
  reporting_float_errors(name(operation), [&] {
    apply_at(operation, a, key, value ? &operand : nullptr);
    return true;
  });
}

}  // namespace

void bind_indexing(py::module_ module) {
  define(module, "get_item", [](py::handle array, py::handle key, int indexing) {
    return to_object(get_item(checked_array(array), key.ptr(), to_indexing(indexing)));
  });
  define(module, "set_item", [](py::handle array, py::handle key, py::handle value, int indexing) {
    set_item(checked_array(array), key.ptr(), value.ptr(), to_indexing(indexing));
  });
  define(module, "apply_at", update_at);
  define(module, "plan", plan);
  define(module, "nonzero", [](const Tensor& a) { return to_object(wrap_each(nonzero(a))); });
}

}  // namespace stridewise::python
