// Tuples and lists, where they stand for arrays.
#pragma once

#include "machine/arrays/pending.hpp"

namespace stridewise::machine {

/// Whether it is a list of the host's.
inline bool is_list(const Value& value) {
  const Object* object = value.get<Object>();
  return object && object->is_list;
}

inline bool is_sequence(const Value& value) { return value.tag == Tag::tuple || is_list(value); }

/// The items of a tuple, or of a short list.
std::optional<SmallVector<Value, 4>> items_of(Pending& pending, const Value& sequence);

/// `array(nested, dtype)` for short tuples and lists of numbers; else unbound.
Value array_of_numbers(Pending& pending, const Value& nested, Family family,
                       std::optional<DType> dtype);

/// The same, also for those of arrays.
Value array_of_items(Pending& pending, const Value& nested, Family family,
                     std::optional<DType> dtype = {});

}  // namespace stridewise::machine
