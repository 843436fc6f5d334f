#ifdef _WIN32

#include "system/pages.hpp"

#include "system/windows/api.hpp"

namespace stridewise::system {

// Huge pages need a privilege here that programs do not have by default.
char* map_pages(std::int64_t bytes) noexcept {
  return static_cast<char*>(VirtualAlloc(nullptr, bytes, MEM_RESERVE | MEM_COMMIT, PAGE_READWRITE));
}

void unmap_pages(char* data, std::int64_t) noexcept { VirtualFree(data, 0, MEM_RELEASE); }

}  // namespace stridewise::system

#endif
