// The rounding direction, and whether subnormal numbers count as zero. Each thread has its own.
#pragma once

#if defined(__x86_64__)
#include <xmmintrin.h>

#include <cstdint>
#else
#include <cfenv>
#endif

namespace stridewise {

#if defined(__x86_64__)
/// The calling thread's mode. <cfenv> would take as long as a short parallel loop to set it.
class FloatMode {
 public:
  FloatMode() noexcept : vector_(_mm_getcsr() & ~_MM_EXCEPT_MASK) {
    asm volatile("fnstcw %0" : "=m"(x87_));
  }

  /// Makes it the calling thread's. The exception flags are unspecified afterwards.
  void install() const noexcept {
    const FloatMode current;
    if (current.vector_ != vector_) _mm_setcsr(vector_);
    if (current.x87_ != x87_) asm volatile("fldcw %0" : : "m"(x87_));
  }

  bool rounds_as(const FloatMode& other) const noexcept { return vector_ == other.vector_; }

 private:
  unsigned vector_;
  std::uint16_t x87_ = 0;  // The C library reads the rounding direction here.
};
#else
class FloatMode {
 public:
  FloatMode() noexcept { std::fegetenv(&environment_); }
  void install() const noexcept { std::fesetenv(&environment_); }
  bool rounds_as(const FloatMode& other) const noexcept { return direction_ == other.direction_; }

 private:
  std::fenv_t environment_{};
  int direction_ = std::fegetround();
};
#endif

}  // namespace stridewise
