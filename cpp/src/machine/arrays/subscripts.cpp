// Reading and writing through keys. Those without arrays give views.
#include "machine/arrays/subscripts.hpp"

#include <algorithm>

#include "core/tensor.hpp"
#include "index/basic.hpp"
#include "machine/arrays/operations.hpp"
#include "machine/arrays/sequences.hpp"

namespace stridewise::machine {
namespace {

bool has_arrays(Arguments key) {
  return std::ranges::any_of(key, [](const Value* item) { return item->tag == Tag::array; });
}

}  // namespace

[[gnu::flatten]] bool try_view(const Layout& from, Arguments key, Layout& view) {
  view.shape.clear();
  view.strides.clear();
  view.offset = from.offset;
  int axis = 0;
  bool has_ellipsis = false;
  const auto keep_until = [&](int end) {
    for (; axis < end; ++axis) view.add_axis(from.shape[axis], from.strides[axis]);
  };
  for (std::size_t i = 0; i < key.size(); ++i) {
    const Value& item = *key[i];
    if (item.tag == Tag::none) {
      view.add_axis(1, 0);
    } else if (item.tag == Tag::ellipsis && !std::exchange(has_ellipsis, true)) {
      const auto takes_axis = [](const Value* later) { return later->tag != Tag::none; };
      keep_until(from.ndim() -
                 static_cast<int>(std::ranges::count_if(key.subspan(i + 1), takes_axis)));
    } else if (axis == from.ndim()) {
      return false;
    } else if (item.tag == Tag::slice) {
      // Spelled out, the usual step lets the compiler drop most of the rule.
      const Slice slice = item.as_slice();
      item.step == 0 ? add_sliced_axis(view, Slice{slice.start, slice.stop, 1}, from.shape[axis],
                                       from.strides[axis])
                     : add_sliced_axis(view, slice, from.shape[axis], from.strides[axis]);
      ++axis;
    } else {
      const int64_t position = item.is_index() ? wrap_negative(item.integer, from.shape[axis]) : -1;
      if (position < 0 || position >= from.shape[axis]) return false;
      view.offset += position * from.strides[axis++];
    }
  }
  keep_until(from.ndim());
  return view.ndim() <= max_ndim && (view.ndim() > 0 || !has_ellipsis);
}

Value try_view_of(Array& array, Arguments key) {
  Value result = make_view(array);
  auto& view = result.as<Array>();
  if (!try_view(array.tensor.layout(), key, view.layout()) || view.tensor.ndim() == 0) return {};
  view.data = view.tensor.bytes();
  return result;
}

Value get_item(Pending& pending, Array& array, Arguments key, bool in_update) {
  if (is_selection(array)) pending.read(array);
  if (has_arrays(key)) return gather(pending, array, key, in_update);
  if (array.group) pending.read(array);
  if (Value view = try_view_of(array, key)) return view;
  Layout element;
  if (!try_view(array.tensor.layout(), key, element)) return {};
  return make_result(with_layout(pending.read(array), std::move(element)), array.family);
}

bool set_item(Pending& pending, Array& array, Arguments key, const Value& value) {
  if (is_selection(array)) pending.read(array);
  if (has_arrays(key)) return scatter(pending, array, key, value);
  if (array.group) pending.read(array);
  if (const Value view = try_view_of(array, key)) {
    const Tensor& target = view.as<Array>().tensor;
    // NumPy copies a list of arrays one by one, so each would see the earlier writes.
    const Value items = array_of_numbers(pending, value, array.family, target.dtype());
    return assign(pending, array, target, items ? items : value);
  }
  Layout element;
  if (value.tag == Tag::array || !try_view(array.tensor.layout(), key, element)) return false;
  element.add_axis(1, 0);
  return assign(pending, array, with_layout(array.tensor, std::move(element)), value);
}

}  // namespace stridewise::machine
