#include "system/processors.hpp"

namespace stridewise::system {

#ifdef __x86_64__

bool has_avx2() noexcept {
  __builtin_cpu_init();
  // Every processor with these also has F16C, which older compilers cannot ask about.
  return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
         __builtin_cpu_supports("bmi2");
}

bool has_avx512() noexcept {
  return has_avx2() && __builtin_cpu_supports("avx512f") && __builtin_cpu_supports("avx512dq") &&
         __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl");
}

#else

bool has_avx2() noexcept { return false; }
bool has_avx512() noexcept { return false; }

#endif

}  // namespace stridewise::system
