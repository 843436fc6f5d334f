// Indexing beyond the subscript slots.
#include "stridewise/indexing.hpp"

#include "define.hpp"
#include "index/selector.hpp"
#include "ops/elementwise_rules.hpp"

namespace stridewise::python {
namespace {

Indexing to_indexing(int number) {
  if (number < 0 || number > static_cast<int>(Indexing::pointwise)) {
    fail<ValueError>({"there is no kind of indexing numbered ", number});
  }
  return static_cast<Indexing>(number);
}

/// Plans a key against a shape alone: the result's shape, and `all_placements`.
py::tuple plan(const Shape& shape, const Key& key, int indexing) {
  check_shape(shape, 1);
  // One element, repeated, stands in for the array.
  const Tensor array(Storage::allocate(1), {shape, Strides(shape.size(), 0)}, DType::uint8);
  Selector selector(array, key, to_indexing(indexing));
  selector.check_bounds();
  return py::make_tuple(selector.shape(), selector.plan().all_placements());
}

void update_at(Operation operation, const Tensor& a, const Key& key,
               const std::optional<Tensor>& value) {
  const Operand operand = value ? Operand(*value) : Operand(0);
  if (value) {
    const kernels::Loop& loop = resolve_update_loop(operation, a.dtype(), value->dtype());
    warn_of_cast(loop.dtypes[loop.inputs], a.dtype());
  }
  reporting_float_errors(name(operation), [&] {
    apply_at(operation, a, key, value ? &operand : nullptr);
    return true;
  });
}

}  // namespace

void bind_indexing(const py::module_& module) {
  registry.primitives.get_item =
      define(module, {.name = "get_item", .parameters = "a key indexing"},
             [](py::handle array, py::handle key, int indexing) {
               return to_object(get_item(any_array(array), key.ptr(), to_indexing(indexing)));
             });
  registry.primitives.set_item =
      define(module, {.name = "set_item", .parameters = "a key value indexing"},
             [](py::handle array, py::handle key, py::handle value, int indexing) {
               set_item(any_array(array), key.ptr(), value.ptr(), to_indexing(indexing));
             });
  define(module, {.name = "apply_at", .parameters = "operation a key value"}, update_at);
  define(module, {.name = "plan", .parameters = "shape key indexing"}, plan);
}

}  // namespace stridewise::python
