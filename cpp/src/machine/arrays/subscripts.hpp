// The parts of `get_item` and `set_item`. They may decline, as all in operations.hpp may.
#pragma once

#include "machine/arrays/operations.hpp"

namespace stridewise::machine {

/// The view that integers, slices, None and one ellipsis give. A 0-d one stands for an element.
bool try_view(const Layout& from, Arguments key, Layout& view);

/// `get_item` for a key that holds an array.
Value gather(Pending& pending, Array& array, Arguments key, bool in_update);

/// `set_item` for a key that holds an array.
bool scatter(Pending& pending, Array& array, Arguments key, const Value& value);

}  // namespace stridewise::machine
