#include "machine/arrays/sequences.hpp"

#include "machine/arrays/operations.hpp"
#include "machine/values/elements.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise::machine {
namespace {

/// More are data, which the host converts faster.
constexpr int max_items = 64;
constexpr int max_depth = 3;

/// The numbers of nested tuples and lists, and their shape.
struct Flattened {
  bool add(Pending& pending, const Value& nested, int depth) {
    if (is_number(unwrapped(nested).tag))
      return numbers.push_back(unwrapped(nested)), depth == shape.size();
    const auto items = depth < max_depth ? items_of(pending, nested) : std::nullopt;
    if (!items || items->empty() || numbers.size() + items->size() > max_items) return false;
    if (depth == shape.size() && numbers.empty()) shape.push_back(items->size());
    if (depth >= shape.size() || shape[depth] != items->size()) return false;
    for (const Value& item : *items) {
      if (!add(pending, item, depth + 1)) return false;
    }
    return true;
  }

  Shape shape;
  SmallVector<Value, 16> numbers;
};

/// For arrays of one shape and dtype.
Value array_of_arrays(Pending& pending, const Value& sequence, Family family,
                      std::optional<DType> dtype) {
  const auto items = items_of(pending, sequence);
  if (!items || items->empty()) return {};
  const Tensor* model = nullptr;
  for (const Value& item : *items) {
    Array* const array = item.get<Array>();
    if (!array || array->family != family) return {};
    const Tensor& a = pending.read(*array);
    if (!model) model = &a;
    if (a.dtype() != dtype.value_or(model->dtype()) || !(a.shape() == model->shape())) return {};
  }
  const int64_t bytes = model->size() * model->itemsize();
  if (bytes == 0) return {};
  Shape shape{items->size()};
  shape.append(model->shape().begin(), model->shape().end());
  Tensor result = empty(shape, model->dtype());
  for (int i = 0; i < items->size(); ++i) {
    const Tensor& a = (*items)[i].as<Array>().tensor;
    if (a.size() <= max_direct_elements && a.is_contiguous()) {
      std::memcpy(result.bytes() + i * bytes, a.bytes(), bytes);
    } else {
      stridewise::assign(result(i), a);
    }
  }
  pending.elements += result.size();
  return make<Array>(std::move(result), family);
}

}  // namespace

std::optional<SmallVector<Value, 4>> items_of(Pending& pending, const Value& sequence) {
  if (const Tuple* tuple = sequence.get<Tuple>()) return tuple->items;
  if (!is_list(sequence) || pending.host->item_of(sequence, max_items)) return {};
  SmallVector<Value, 4> all;
  while (Value item = pending.host->item_of(sequence, all.size())) all.push_back(std::move(item));
  return all;
}

Value array_of_numbers(Pending& pending, const Value& nested, Family family,
                       std::optional<DType> dtype) {
  Flattened flat;
  if (!is_sequence(nested) || !flat.add(pending, nested, 0)) return {};
  DType common = DType::bool_;
  for (const Value& number : flat.numbers) {
    if (is_scalar(number.tag) && family_of(number.tag) != family) return {};
    common = promote_types(common, dtype_of_number(number.tag));
  }
  common = dtype.value_or(common);
  Value result = flat.shape.size() == 1 ? make_vector(flat.shape[0], common, family)
                                        : make<Array>(empty(flat.shape, common), family);
  char* element = result.as<Array>().data;
  for (const Value& number : flat.numbers) {
    if (!try_convert(number, common, element)) return {};
    element += itemsize(common);
  }
  return result;
}

Value array_of_items(Pending& pending, const Value& nested, Family family,
                     std::optional<DType> dtype) {
  Value result = array_of_numbers(pending, nested, family, dtype);
  return result ? result : array_of_arrays(pending, nested, family, dtype);
}

}  // namespace stridewise::machine
