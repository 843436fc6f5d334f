#ifndef _WIN32

#include "system/pages.hpp"

#include <sys/mman.h>

#include <cstdlib>
#include <initializer_list>

namespace stridewise::system {
namespace {

/// Our own variable goes before NumPy's.
[[maybe_unused]] bool wants_huge_pages() {
  for (const char* name : {"STRIDEWISE_HUGE_PAGES", "NUMPY_MADVISE_HUGEPAGE"}) {
    const char* value = std::getenv(name);
    if (value && *value) {
      char* end = nullptr;
      return std::strtol(value, &end, 10) != 0 || end == value;
    }
  }
  return true;
}

}  // namespace

char* map_pages(std::int64_t bytes) noexcept {
  const std::int64_t slack = bytes >= huge_page_bytes ? huge_page_bytes : 0;
  void* mapped =
      mmap(nullptr, bytes + slack, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (mapped == MAP_FAILED) return nullptr;
  char* data = static_cast<char*>(mapped);
  if (slack) {
    const auto head = static_cast<std::int64_t>(-reinterpret_cast<std::uintptr_t>(data) % slack);
    if (head) munmap(data, head);
    data += head;
    munmap(data + bytes, slack - head);
#ifdef MADV_HUGEPAGE
    static const int advice = wants_huge_pages() ? MADV_HUGEPAGE : MADV_NOHUGEPAGE;
    madvise(data, bytes, advice);
#endif
  }
  return data;
}

void unmap_pages(char* data, std::int64_t bytes) noexcept { munmap(data, bytes); }

}  // namespace stridewise::system

#endif
