// Loads vectors from elements that do not follow each other.
#pragma once

#include "kernels/vectors/vector.hpp"

namespace stridewise::kernels::STRIDEWISE_TARGET {

/// The elements that lie `step` bytes apart, loaded one by one: gather instructions are no faster.
template <class T>
STRIDEWISE_INLINE Vector<T> load_stepped(const char* from, std::int64_t step) {
  return [=]<int... I>(std::integer_sequence<int, I...>) {
    return Vector<T>{load<T>(from + I * step)...};
  }(std::make_integer_sequence<int, lanes<T>>{});
}

/// Every other element. The two loads overlap, so that nothing past the last element is read.
template <class T>
STRIDEWISE_INLINE Vector<T> load_alternate(const char* from) {
  const auto low = load<Vector<T>>(from);
  const auto high = load<Vector<T>>(from + vector_bytes - sizeof(T));
  return [=]<int... I>(std::integer_sequence<int, I...>) {
    return shuffle<(2 * I + (2 * I >= lanes<T>))...>(low, high);
  }(std::make_integer_sequence<int, lanes<T>>{});
}

/// The element at `from` and those before it.
template <class T>
STRIDEWISE_INLINE Vector<T> load_backwards(const char* from) {
  const auto run = load<Vector<T>>(from + sizeof(T) - vector_bytes);
  return [=]<int... I>(std::integer_sequence<int, I...>) {
    return shuffle<(lanes<T> - 1 - I)...>(run, run);
  }(std::make_integer_sequence<int, lanes<T>>{});
}

}  // namespace stridewise::kernels::STRIDEWISE_TARGET
