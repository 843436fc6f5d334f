#pragma once

#include <cstdint>

#include "stridewise/storage.hpp"

namespace stridewise {

/// Temporary items from the arrays' own allocator, which caches large blocks and throws
/// MemoryError.
template <class T>
class Scratch {
 public:
  explicit Scratch(std::int64_t count, bool zeroed = false) {
    std::int64_t bytes;
    if (__builtin_mul_overflow(count, sizeof(T), &bytes)) bytes = INT64_MAX;
    if (count > 0) storage_ = Storage::allocate(bytes, zeroed);
  }

  T* data() const { return reinterpret_cast<T*>(storage_.data()); }

 private:
  Storage storage_;
};

}  // namespace stridewise
