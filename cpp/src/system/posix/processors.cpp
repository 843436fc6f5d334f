#ifndef _WIN32

#include "system/processors.hpp"

#include <sched.h>
#include <unistd.h>

namespace stridewise::system {

int processor_count() noexcept {
#ifdef __linux__
  cpu_set_t allowed;
  if (sched_getaffinity(0, sizeof(allowed), &allowed) == 0) return CPU_COUNT(&allowed);
#endif
  const auto online = static_cast<int>(sysconf(_SC_NPROCESSORS_ONLN));
  return online > 0 ? online : 1;
}

int own_processor() noexcept {
#ifdef __linux__
  return sched_getcpu();
#else
  return -1;
#endif
}

void leave_processor([[maybe_unused]] int processor) noexcept {
#ifdef __linux__
  cpu_set_t allowed;
  if (processor < 0 || sched_getcpu() != processor ||
      sched_getaffinity(0, sizeof(allowed), &allowed) != 0)
    return;
  cpu_set_t others = allowed;
  CPU_CLR(processor, &others);
  if (sched_setaffinity(0, sizeof(others), &others) == 0)
    sched_setaffinity(0, sizeof(allowed), &allowed);
#endif
}

std::optional<std::int64_t> second_level_cache_bytes() noexcept {
#ifdef _SC_LEVEL2_CACHE_SIZE
  if (const std::int64_t bytes = sysconf(_SC_LEVEL2_CACHE_SIZE); bytes > 0) return bytes;
#endif
  return std::nullopt;
}

}  // namespace stridewise::system

#endif
