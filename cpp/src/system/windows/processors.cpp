#ifdef _WIN32

#include "system/processors.hpp"

#include <bit>

#include "system/windows/api.hpp"

namespace stridewise::system {

int processor_count() noexcept {
  DWORD_PTR allowed = 0;
  DWORD_PTR all = 0;
  // The masks describe one group of at most 64 processors, so they only tell of a restriction.
  if (GetProcessAffinityMask(GetCurrentProcess(), &allowed, &all) && allowed && allowed != all) {
    return std::popcount(allowed);
  }
  const auto active = static_cast<int>(GetActiveProcessorCount(ALL_PROCESSOR_GROUPS));
  return active > 0 ? active : 1;
}

int own_processor() noexcept { return -1; }

void leave_processor(int) noexcept {}

std::optional<std::int64_t> second_level_cache_bytes() noexcept {
  SYSTEM_LOGICAL_PROCESSOR_INFORMATION parts[512];
  DWORD bytes = sizeof(parts);
  if (!GetLogicalProcessorInformation(parts, &bytes)) return std::nullopt;
  for (DWORD i = 0; i < bytes / sizeof(parts[0]); ++i) {
    if (parts[i].Relationship == RelationCache && parts[i].Cache.Level == 2) {
      return parts[i].Cache.Size;
    }
  }
  return std::nullopt;
}

}  // namespace stridewise::system

#endif
