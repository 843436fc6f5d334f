// Memory for large arrays: huge pages where the system has them, and a bounded cache of freed
// blocks, because page faults would be much of the cost of a large result.
#pragma once

#include <cstdint>

namespace stridewise {

/// From this size on, `malloc` would map and unmap pages for each array.
inline constexpr std::int64_t large_block_bytes = std::int64_t{1} << 17;

struct PageBlock {
  char* data;
  std::int64_t capacity;
};

/// A block of at least `bytes`, or one with null data if there is no memory.
PageBlock acquire_pages(std::int64_t bytes, bool zeroed) noexcept;

/// Whether `acquire_pages` would now clear a block that was used before, to give one of zeros.
bool would_clear_pages(std::int64_t bytes) noexcept;

void release_pages(PageBlock block) noexcept;

}  // namespace stridewise
