#pragma once

#include "stridewise/dtype.hpp"
#include "stridewise/runtime.hpp"

namespace stridewise {

inline constexpr int all_float_flags = divide_by_zero | overflow | underflow | invalid;

/// The calling thread's `FloatFlag`s, which stay set.
int float_flags() noexcept;

/// Sets `FloatFlag`s on the calling thread.
[[gnu::cold]] void raise_float_flags(int flags) noexcept;

/// Whether rounding a number to an inexact dtype may raise the flag `underflow`.
inline bool may_underflow(double value, DType dtype) {
  const double least_normal = dtype == DType::float16 ? 0x1p-14 : 0x1p-126;
  return value != 0 && __builtin_isless(__builtin_fabs(value), least_normal);
}

/// Forgets the flags raised during its life, such as those of ordered comparisons with NaN.
class QuietFloatFlags {
 public:
  QuietFloatFlags() noexcept : before_(float_flags()) {}
  QuietFloatFlags(const QuietFloatFlags&) = delete;
  QuietFloatFlags& operator=(const QuietFloatFlags&) = delete;
  ~QuietFloatFlags() {
    take_float_flags();
    if (before_) raise_float_flags(before_);
  }

 private:
  int before_;
};

}  // namespace stridewise
