// Copies and assignments: small ones at once, and the others as steps of a group.
#include "core/tensor.hpp"
#include "kernels/elementwise/cast.hpp"
#include "loop/overlap.hpp"
#include "machine/arrays/operations.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/creation.hpp"

namespace stridewise::machine {
namespace {

/// A smaller copy is in a cache when it is next read, so it gains nothing from waiting.
constexpr int64_t min_pending_copy_bytes = 256 << 10;

}  // namespace

void copy_run(char* to, int64_t to_step, const char* from, int64_t from_step, int64_t count,
              int size) {
  if (to_step == size && from_step == size) {
    std::memcpy(to, from, count * size);
    return;
  }
  visit_itemsize(size, [&]<class T>() {
#pragma GCC unroll 4
    for (int64_t i = 0; i < count; ++i)
      std::memcpy(to + i * to_step, from + i * from_step, sizeof(T));
  });
}

bool can_write(const Tensor& target) {
  if (!target.is_writable()) return false;
  return target.ndim() == 1 ? target.strides()[0] != 0 || target.shape()[0] < 2
                            : !may_overlap_itself(target);
}

Value converted(Pending& pending, Array& array, DType dtype, Order order) {
  if (!has_plain_cast(array.tensor.dtype(), dtype)) return {};
  const Shape& shape = array.tensor.shape();
  const int64_t count = element_count(shape);
  const bool is_plain_copy = !array.group && array.tensor.dtype() == dtype;
  if (count == 0 || count > max_pending_elements ||
      (is_plain_copy && count * itemsize(dtype) < min_pending_copy_bytes)) {
    return make<Array>(astype(pending.read(array), dtype, order), array.family);
  }
  const AxisOrder axes = copy_order(array.tensor.layout(), array.tensor.itemsize(), order);
  Layout layout = dense_layout(shape, itemsize(dtype), &axes);
  // Both the array and its copy must be one run in the same order.
  const bool is_short_run = count <= max_direct_elements && !array.group &&
                            array.tensor.is_contiguous() && is_c_ordered(layout);
  if (is_short_run && !pending.takes_everything) {
    const Tensor& from = pending.read(array);
    Tensor result = allocate(std::move(layout), dtype);
    take_float_flags();
    kernels::cast_loop(from.dtype(), dtype)(result.bytes(), from.bytes(), count);
    if (const int flags = take_float_flags()) pending.note_flags(flags, "cast");
    return make<Array>(std::move(result), array.family);
  }
  pending.prepare_to_read(array, shape);
  Group& group = pending.group_for(shape);
  const int step = pending.named(group, group.step_of(array, dtype), "cast");
  return pending.add_result(group, step, std::move(layout), array.family);
}

bool assign(Pending& pending, Array& array, const Tensor& view, const Value& value) {
  if (!can_write(view)) return false;
  const int size = view.itemsize();
  pending.elements += view.size();
  const bool is_short_run = view.ndim() == 1 && view.shape()[0] <= max_direct_elements;
  Array* const source = value.get<Array>();
  if (!source) {
    alignas(16) char element[16];
    if (!try_convert(unwrapped(value), view.dtype(), element)) return false;
    pending.end_expression();
    pending.before_writing(view);
    if (is_short_run)
      return copy_run(view.bytes(), view.strides()[0], element, 0, view.shape()[0], size), true;
    return stridewise::assign(view, borrow(element, {}, {}, view.dtype(), false, nullptr, nullptr)),
           true;
  }
  if (is_selection(*source)) pending.read(*source);
  pending.end_expression();
  const Tensor& from = source->tensor;
  if (!source->group && fuse::is_same_view(from, view)) return true;
  if (from.ndim() > view.ndim() || !may_fill(from.shape(), view.shape()) ||
      !has_plain_cast(from.dtype(), view.dtype())) {
    return false;
  }
  if (view.size() == 0) return true;
  // Stridewise casts before it writes, so an error of the cast leaves the target as it was.
  if (array.family == Family::stridewise && from.dtype() != view.dtype() &&
      pending.modes().may_raise)
    return false;
  if (!source->group && from.dtype() == view.dtype()) {
    pending.read(*source);
    pending.before_writing(view);
    if (is_short_run && from.shape() == view.shape() && !extents_overlap(from, view)) {
      return copy_run(view.bytes(), view.strides()[0], source->data, from.strides()[0],
                      view.shape()[0], size),
             true;
    }
    // NumPy copies between overlapping vectors in an order of its own.
    if (view.ndim() == 1 && from.strides() != view.strides() && elements_overlap(from, view))
      return false;
    return stridewise::assign(view, from), true;
  }
  pending.prepare_to_write(view);
  pending.prepare_to_read(*source, view.shape());
  Group& group = pending.group_for(view.shape());
  pending.add_store(group, pending.named(group, group.step_of(*source, view.dtype()), "cast"),
                    array, view);
  return true;
}

}  // namespace stridewise::machine
