// Reading and writing through keys that hold index arrays or masks.
#include <algorithm>

#include "core/tensor.hpp"
#include "loop/overlap.hpp"
#include "machine/arrays/operations.hpp"
#include "machine/arrays/subscripts.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/arranging.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/indexing.hpp"
#include "stridewise/reductions.hpp"

namespace stridewise::machine {
namespace {

/// A smaller gather is in a cache when the next step reads it, so it gains nothing from waiting.
constexpr int64_t min_pending_gather = 1 << 14;
constexpr int64_t max_short_gather = 32;
/// From a larger array, NumPy gathers across the rows as fast as the engine does.
constexpr int64_t max_crosswise_gather = 1 << 12;
/// Where a mask chooses fewer than one element in this many, visiting just those is faster.
constexpr int64_t sparse_mask_spacing = 10;
constexpr int64_t min_elements_per_checked_index = 16;

bool is_whole_slice(const Value& item) {
  return item.tag == Tag::slice && item.integer == Value::open && item.stop == Value::open &&
         item.step == 0;
}

std::optional<Key> read_key(Pending& pending, Arguments items) {
  Key key;
  for (const Value* item : items) {
    if (Array* array = item->get<Array>()) {
      if (is_inexact(array->tensor.dtype()) || array->tensor.dtype() == DType::uint64) return {};
      key.emplace_back(pending.read(*array));
    } else if (item->is_index()) {
      key.emplace_back(item->integer);
    } else if (item->tag == Tag::slice) {
      key.emplace_back(item->as_slice());
    } else if (item->tag == Tag::none) {
      key.emplace_back(newaxis);
    } else if (item->tag == Tag::ellipsis) {
      key.emplace_back(ellipsis);
    } else {
      return {};
    }
  }
  return key;
}

/// NumPy's gathers lie in C order, as the engine's do, if the indices lead and all is in that
/// order.
bool gathers_in_c_order(const Array& array, Arguments key) {
  const auto is_advanced = [](const Value* item) {
    return item->tag == Tag::array || item->is_index();
  };
  const auto is_in_order = [](const Value* item) {
    const Array* index = item->get<Array>();
    return !index || index->tensor.dtype() == DType::bool_ || is_c_ordered(index->tensor.layout());
  };
  const bool leaves_one_axis = std::ranges::count_if(key, is_advanced) + 1 >= array.tensor.ndim();
  return std::ranges::is_partitioned(key, is_advanced) && std::ranges::all_of(key, is_in_order) &&
         (leaves_one_axis || is_plainly_c_ordered(array.tensor));
}

/// The mask over all of an array's axes that is the whole key, if both are worth a group.
Array* whole_mask(const Pending& pending, const Array& array, Arguments key) {
  Array* mask = key.size() == 1 ? key[0]->get<Array>() : nullptr;
  if (!mask || mask->tensor.dtype() != DType::bool_ || is_selection(*mask) ||
      !(mask->tensor.shape() == array.tensor.shape())) {
    return nullptr;
  }
  return array.tensor.size() > (pending.takes_everything ? 0 : max_direct_elements) ? mask
                                                                                    : nullptr;
}

Value select(Pending& pending, Array& array, Array& mask) {
  const Shape& shape = array.tensor.shape();
  if (is_sparse(pending, mask)) return {};
  for (Array* each : {&array, &mask}) pending.prepare_to_read(*each, shape);
  Group& group = pending.group_for(shape);
  const int truths = group.step_of(mask);
  const int step = group.chain.add_selection(group.step_of(array), truths);
  return pending.add_result(group, pending.named(group, step, "get_item"), {{0}, {0}},
                            array.family);
}

bool try_masked_update(Pending& pending, Array& array, Array& mask, const Value& value) {
  Array* const source = value.get<Array>();
  const DType dtype = array.tensor.dtype();
  alignas(16) char element[16];
  if (source ? !is_selection(*source) || !has_plain_cast(source->tensor.dtype(), dtype)
             : !try_convert(unwrapped(value), dtype, element) ||
                   !(mask.group || array.group || pending.has_stores())) {
    return false;
  }
  const Shape& shape = array.tensor.shape();
  if (!array.tensor.is_writable() || may_overlap_itself(array.tensor) || pending.is_strict())
    return false;
  for (Array* each : {&array, &mask}) pending.prepare_to_read(*each, shape);
  if (!array.group) pending.prepare_to_write(array.tensor);
  Group& group = pending.group_for(shape);
  const int truths = pending.named(group, group.step_of(mask), nullptr);
  if (source && (source->group != &group || group.chain.steps[source->step].mask != truths))
    return false;
  const int chosen =
      source ? group.step_of(*source, dtype) : group.chain.add_constant(dtype, element);
  pending.named(group, chosen, "cast");
  const int step = group.chain.add_masked_update(group.step_of(array), truths, chosen);
  pending.named(group, step, "set_item");
  if (array.group) {
    array.step = step;
  } else {
    pending.add_store(group, step, array, array.tensor);
  }
  return true;
}

/// Whether indices are known to be in bounds, or are few enough beside `count` elements to be
/// checked.
bool are_checked(Pending& pending, Array& indices, int64_t size, int64_t count) {
  if (indices.tensor.dtype() == DType::uint8 && size > UINT8_MAX) return true;
  if (indices.tensor.size() > count / min_elements_per_checked_index) return false;
  const Tensor& known = pending.read(indices);
  return max(known).item<int64_t>() < size && min(known).item<int64_t>() >= -size;
}

/// `table[i]`, `table[i, j]` and `table[i, j, k]` for index arrays, as a step of a group.
Value try_pending_gather(Pending& pending, Array& table, Arguments key) {
  const int ndim = table.tensor.ndim();
  while (key.size() > 1 && is_whole_slice(*key.back())) {
    if (std::ssize(key) > ndim) return {};
    key = key.first(key.size() - 1);
  }
  const bool takes_rows = key.size() == 1 && ndim > 1;
  if (!takes_rows && (std::ssize(key) != ndim || ndim > kernels::max_inputs)) return {};
  Shape shape;
  for (const Value* item : key) {
    const Array* index = item->get<Array>();
    if (!index || is_selection(*index) || !is_integer(index->tensor.dtype()) ||
        index->tensor.dtype() == DType::uint64 || !try_broadcast(shape, index->tensor.shape())) {
      return {};
    }
  }
  if (takes_rows) shape.append(table.tensor.shape().begin() + 1, table.tensor.shape().end());
  check_shape(shape, 16);
  if (element_count(shape) < (pending.takes_everything ? 1 : min_pending_gather)) return {};
  if (table.tensor.size() == 0) return {};
  bool is_checked = true;
  for (std::size_t axis = 0; axis < key.size(); ++axis) {
    is_checked &= are_checked(pending, key[axis]->as<Array>(), table.tensor.shape()[axis],
                              element_count(shape));
  }
  if (!is_checked && pending.has_stores()) pending.settle();
  for (const Value* item : key)
    pending.prepare_to_read(item->as<Array>(), takes_rows ? Shape() : shape);
  pending.read(table);
  Group& group = pending.group_for(shape);
  if (!is_checked) pending.note_unchecked(group);
  group.hold(table);
  SmallVector<int, kernels::max_inputs> indices;
  if (takes_rows) group.hold(key[0]->as<Array>());
  for (const Value* item : key.first(takes_rows ? 0 : key.size()))
    indices.push_back(group.step_of(item->as<Array>()));
  const int step = takes_rows
                       ? group.chain.add_row_gather(table.tensor, key[0]->as<Array>().tensor)
                       : group.chain.add_gather(table.tensor, {indices.begin(), indices.end()});
  return pending.add_result(group, pending.named(group, step, "get_item"),
                            dense_layout(shape, table.tensor.itemsize()), table.family);
}

/// `vector[indices]` for a few indices, without a key or a plan.
Value try_short_gather(Pending& pending, Array& array, Arguments key) {
  Array* const indices = key.size() == 1 ? key[0]->get<Array>() : nullptr;
  if (!indices || !is_among(indices->element, index_tags) || array.tensor.ndim() != 1 ||
      indices->tensor.ndim() != 1 || indices->tensor.shape()[0] > max_short_gather ||
      pending.takes_everything) {
    return {};
  }
  const Tensor& table = pending.read(array);
  const int64_t count = pending.read(*indices).shape()[0];
  const int size = table.itemsize();
  Value result = make_vector(count, table.dtype(), array.family);
  Value index;
  for (int64_t i = 0; i < count; ++i) {
    load_element(index, indices->element, indices->data + i * indices->tensor.strides()[0]);
    const int64_t position = wrap_negative(index.integer, table.shape()[0]);
    if (position < 0 || position >= table.shape()[0]) return {};
    visit_itemsize(size, [&]<class T>() {
      std::memcpy(result.as<Array>().data + i * sizeof(T),
                  array.data + position * table.strides()[0], sizeof(T));
    });
  }
  return result;
}

/// `a[:, positions]` and the like. NumPy lays the vector's axis out first, and gives a view.
Value gather_along_inner_axis(Pending& pending, Array& array, Arguments key) {
  const Value whole = make_slice(Value(Tag::none), Value(Tag::none), Value(Tag::none));
  SmallVector<const Value*, 8> slices;
  Array* vector = nullptr;
  int axis = 0;
  for (const Value* item : key) {
    if (item->tag == Tag::array && !vector) {
      vector = &item->as<Array>();
      slices.push_back(&whole);
    } else if (item->tag == Tag::slice || (item->tag == Tag::ellipsis && item == key[0])) {
      if (!vector)
        axis +=
            item->tag == Tag::slice ? 1 : array.tensor.ndim() + 1 - static_cast<int>(key.size());
      slices.push_back(item);
    } else {
      return {};
    }
  }
  const Value* const positions[] = {*std::ranges::find(key, Tag::array, &Value::tag)};
  const std::optional<Key> items = read_key(pending, positions);
  Layout view;
  if (!items || vector->tensor.ndim() != 1 || axis < 1 ||
      array.tensor.size() > max_crosswise_gather ||
      !try_view(pending.read(array).layout(), {slices.begin(), slices.end()}, view) ||
      !is_c_ordered(view) || may_overlap_itself(array.tensor)) {
    return {};
  }
  Tensor rows = get_item(moveaxis(with_layout(array.tensor, std::move(view)), {axis}, {0}), *items);
  if (rows.size() == 0) return {};
  pending.elements += rows.size();
  const Value owner = make<Array>(ascontiguousarray(rows), array.family);
  return make_view(owner.as<Array>(), moveaxis(owner.as<Array>().tensor, {0}, {axis}));
}

/// Whether values go into a dtype without a word. Floats that it must round are cast here.
bool try_narrow(Tensor& values, DType dtype) {
  if (can_cast(values.dtype(), dtype)) return true;
  if (values.dtype() != DType::float64 || dtype != DType::float32) return false;
  take_float_flags();
  values = astype(values, dtype);
  return !take_float_flags();
}

}  // namespace

bool is_sparse(Pending& pending, Array& mask) {
  return !mask.group && !pending.takes_everything &&
         count_nonzero(pending.read(mask)).item<int64_t>() <
             mask.tensor.size() / sparse_mask_spacing;
}

Value gather(Pending& pending, Array& array, Arguments key, bool in_update) {
  if (Value result = try_short_gather(pending, array, key)) return result;
  if (Array* mask = in_update ? whole_mask(pending, array, key) : nullptr) {
    if (Value selection = select(pending, array, *mask)) return selection;
  }
  const Array* sole = key.size() == 1 ? key[0]->get<Array>() : nullptr;
  const bool gives_vector =
      sole && sole->tensor.dtype() == DType::bool_ && sole->tensor.ndim() == array.tensor.ndim();
  if (array.family == Family::numpy && !gives_vector && !gathers_in_c_order(array, key))
    return gather_along_inner_axis(pending, array, key);
  if (Value result = try_pending_gather(pending, array, key)) return result;
  const std::optional<Key> items = read_key(pending, key);
  if (!items) return {};
  Tensor result = stridewise::get_item(pending.read(array), *items);
  pending.elements += result.size();
  return make_result(std::move(result), array.family);
}

bool scatter(Pending& pending, Array& array, Arguments key, const Value& value) {
  if (Array* mask = whole_mask(pending, array, key);
      mask && try_masked_update(pending, array, *mask, value)) {
    return true;
  }
  const DType dtype = array.tensor.dtype();
  Tensor values;
  if (Array* source = value.get<Array>()) {
    values = pending.read(*source);
    if (extents_overlap(values, pending.read(array)) || !try_narrow(values, dtype)) return false;
  } else if (values = empty({}, dtype); !try_convert(unwrapped(value), dtype, values.bytes())) {
    return false;
  }
  const std::optional<Key> items = read_key(pending, key);
  if (!items || may_overlap_itself(pending.read(array))) return false;
  for (const Index& item : *items) {
    // With repeats, NumPy's last write is the last in memory.
    if (item.kind() == IndexKind::array && !item.is_mask() && values.ndim() > 0 &&
        std::ranges::any_of(item.array().strides(), [](int64_t stride) { return stride < 0; })) {
      return false;
    }
  }
  pending.end_expression();
  pending.before_writing(array.tensor);
  stridewise::set_item(array.tensor, *items, values);
  pending.elements += values.size();
  return true;
}

}  // namespace stridewise::machine
