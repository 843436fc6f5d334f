#include "core/float_flags.hpp"

#if defined(__x86_64__)
#include <xmmintrin.h>
#else
#include <cfenv>
#endif

namespace stridewise {
namespace {

#if defined(__x86_64__)
// Reading MXCSR alone is several times cheaper than <cfenv>, which also saves the x87 unit's state.
constexpr unsigned native_flags[] = {_MM_EXCEPT_DIV_ZERO, _MM_EXCEPT_OVERFLOW, _MM_EXCEPT_UNDERFLOW,
                                     _MM_EXCEPT_INVALID};
unsigned test_native(unsigned flags) { return _mm_getcsr() & flags; }
void clear_native(unsigned flags) { _mm_setcsr(_mm_getcsr() & ~flags); }
void raise_native(unsigned flags) { _mm_setcsr(_mm_getcsr() | flags); }
#else
constexpr unsigned native_flags[] = {FE_DIVBYZERO, FE_OVERFLOW, FE_UNDERFLOW, FE_INVALID};
unsigned test_native(unsigned flags) { return std::fetestexcept(static_cast<int>(flags)); }
void clear_native(unsigned flags) { std::feclearexcept(static_cast<int>(flags)); }
void raise_native(unsigned flags) { std::feraiseexcept(static_cast<int>(flags)); }
#endif

constexpr unsigned to_native(int flags) {
  unsigned native = 0;
  for (int bit = 0; bit < 4; ++bit) native |= (flags >> bit) & 1 ? native_flags[bit] : 0;
  return native;
}

constexpr unsigned all_native = to_native(divide_by_zero | overflow | underflow | invalid);

}  // namespace

int float_flags() noexcept {
  const unsigned native = test_native(all_native);
  if (native == 0) return 0;
  int flags = 0;
  for (int bit = 0; bit < 4; ++bit) flags |= native & native_flags[bit] ? 1 << bit : 0;
  return flags;
}

int take_float_flags() noexcept {
  const int flags = float_flags();
  if (flags) clear_native(all_native);
  return flags;
}

void raise_float_flags(int flags) noexcept {
  const unsigned native = to_native(flags);
  if (test_native(native) != native) raise_native(native);
}

}  // namespace stridewise
