// Picks, at run time, one of the builds of the files in kernels/simd/.
#pragma once

#include <cstdint>

namespace stridewise::kernels {

enum class Target : std::uint8_t { baseline, avx2, avx512 };

/// The widest instruction set that the CPU has and `STRIDEWISE_SIMD` allows.
Target active_target();

}  // namespace stridewise::kernels

/// In `stridewise::kernels`: declares `const Table& function()`, which gives the active build's
/// table. A file in kernels/simd/ defines the function of the same name in its own namespace.
#define STRIDEWISE_KERNEL_TABLE(Table, function)                        \
  namespace baseline {                                                  \
  const Table& function();                                              \
  }                                                                     \
  namespace avx2 {                                                      \
  const Table& function();                                              \
  }                                                                     \
  namespace avx512 {                                                    \
  const Table& function();                                              \
  }                                                                     \
  inline const Table& function() {                                      \
    static const Table& table = STRIDEWISE_FOR_ACTIVE_TARGET(function); \
    return table;                                                       \
  }

#ifdef STRIDEWISE_WIDE_TARGETS
#define STRIDEWISE_FOR_ACTIVE_TARGET(function)            \
  (active_target() == Target::avx512 ? avx512::function() \
   : active_target() == Target::avx2 ? avx2::function()   \
                                     : baseline::function())
#else
#define STRIDEWISE_FOR_ACTIVE_TARGET(function) baseline::function()
#endif
