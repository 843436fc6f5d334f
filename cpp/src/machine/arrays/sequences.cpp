#include "machine/arrays/sequences.hpp"

#include "machine/values/elements.hpp"
#include "stridewise/creation.hpp"
#include "stridewise/joining.hpp"

namespace stridewise::machine {
namespace {

/// Longer lists are data, which the host converts faster.
constexpr int max_list_items = 256;
constexpr int max_depth = 3;

/// The numbers of nested tuples and lists, and their shape.
struct Flattened {
  bool add(Pending& pending, const Value& nested, int depth) {
    if (is_number(unwrapped(nested).tag))
      return numbers.push_back(unwrapped(nested)), depth == shape.size();
    const auto items = depth < max_depth ? items_of(pending, nested) : std::nullopt;
    if (!items || items->empty()) return false;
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

Value array_of_numbers(Pending& pending, const Value& nested, Family family,
                       std::optional<DType> dtype) {
  Flattened flat;
  if (!flat.add(pending, nested, 0)) return {};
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

/// For arrays of one shape and dtype.
Value array_of_arrays(Pending& pending, const Value& sequence, Family family,
                      std::optional<DType> dtype) {
  const auto items = items_of(pending, sequence);
  if (!items || items->empty()) return {};
  std::vector<Tensor> arrays;
  for (const Value& item : *items) {
    Array* const array = item.get<Array>();
    if (!array || array->family != family) return {};
    const Tensor& a = arrays.emplace_back(pending.read(*array));
    if (a.dtype() != dtype.value_or(arrays[0].dtype()) || a.size() == 0) return {};
    pending.elements += a.size();
  }
  return make<Array>(ascontiguousarray(stack(arrays)), family);
}

}  // namespace

std::optional<SmallVector<Value, 4>> items_of(Pending& pending, const Value& sequence) {
  if (const Tuple* tuple = sequence.get<Tuple>()) return tuple->items;
  if (!is_list(sequence) || pending.host->item_of(sequence, max_list_items)) return {};
  SmallVector<Value, 4> all;
  while (Value item = pending.host->item_of(sequence, all.size())) all.push_back(std::move(item));
  return all;
}

Value array_of_items(Pending& pending, const Value& nested, Family family,
                     std::optional<DType> dtype) {
  if (!is_sequence(nested)) return {};
  Value result = array_of_numbers(pending, nested, family, dtype);
  return result ? result : array_of_arrays(pending, nested, family, dtype);
}

}  // namespace stridewise::machine
