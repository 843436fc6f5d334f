#include "kernels/target.hpp"

#include <cstdlib>
#include <cstring>

#include "core/message.hpp"
#include "stridewise/runtime.hpp"
#include "system/processors.hpp"

namespace stridewise {
namespace kernels {
namespace {

constexpr const char* target_names[] = {"baseline", "avx2", "avx512"};

Target widest_supported() {
#ifdef STRIDEWISE_WIDE_TARGETS
  if (system::has_avx512()) return Target::avx512;
  if (system::has_avx2()) return Target::avx2;
#endif
  return Target::baseline;
}

Target widest_allowed() {
  const char* cap = std::getenv("STRIDEWISE_SIMD");
  if (!cap || !*cap) return Target::avx512;
  for (int i = 0; i < 3; ++i) {
    if (std::strcmp(cap, target_names[i]) == 0) return static_cast<Target>(i);
  }
  fail<ValueError>({"STRIDEWISE_SIMD must be baseline, avx2 or avx512, not '", cap, "'"});
}

}  // namespace

Target active_target() {
  static const Target target = [] {
    const Target supported = widest_supported();
    const Target allowed = widest_allowed();
    return allowed < supported ? allowed : supported;
  }();
  return target;
}

}  // namespace kernels

const char* instruction_set() {
  return kernels::target_names[static_cast<int>(kernels::active_target())];
}

}  // namespace stridewise
