// What `for` loops walk through without the host.
#pragma once

#include "machine/arrays/pending.hpp"

namespace stridewise::machine {

/// An iterator over an array, a tuple or a list, or the value itself if it is one. Else unbound.
Value iterator_over(const Value& iterable);

/// The next item of a range or a sequence, without going on. Unbound also if it is pending. No
/// store may be.
Value peek(Pending& pending, const Iterator& iterator);

/// The next item, or unbound after the last.
Value advance(Pending& pending, Iterator& iterator);

}  // namespace stridewise::machine
