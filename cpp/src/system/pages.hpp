// Memory that comes straight from the system.
#pragma once

#include <cstdint>

namespace stridewise::system {

inline constexpr std::int64_t huge_page_bytes = std::int64_t{1} << 21;

/// Zeroed memory, in huge pages where the system grants them; or null. `bytes` is a multiple of
/// 64 KiB, the largest ordinary page.
char* map_pages(std::int64_t bytes) noexcept;

/// Gives back all that one call of `map_pages` gave.
void unmap_pages(char* data, std::int64_t bytes) noexcept;

}  // namespace stridewise::system
