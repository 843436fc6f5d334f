#include "stridewise/dtype.hpp"

#include <array>

namespace stridewise {
namespace {

constexpr bool casts_safely(DType from, DType to) {
  if (from == to || from == DType::bool_) return true;
  if (kind(to) < kind(from)) return false;
  const int from_size = itemsize(real_dtype(from));
  const int to_size = itemsize(real_dtype(to));
  // NumPy counts 64-bit integers as safe in float64, for want of a wider float.
  if (is_integer(from) && is_inexact(to) && to_size == 8) return true;
  return to_size > from_size || (is_inexact(from) && is_complex(to) && to_size == from_size);
}

/// For each dtype, one bit per dtype that holds all its values.
constexpr auto safe_targets = [] {
  std::array<unsigned, dtype_count> targets{};
  for (int from = 0; from < dtype_count; ++from) {
    for (int to = 0; to < dtype_count; ++to) {
      if (casts_safely(static_cast<DType>(from), static_cast<DType>(to))) targets[from] |= 1U << to;
    }
  }
  return targets;
}();

unsigned safe_targets_of(DType dtype) { return safe_targets[static_cast<int>(dtype)]; }

}  // namespace

const char* name(DType dtype) noexcept {
  static constexpr const char* names[dtype_count] = {
      "bool",   "int8",    "uint8",    "int16",   "uint16",  "int32",     "uint32",    "int64",
      "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128"};
  return names[static_cast<int>(dtype)];
}

const char* name(Casting casting) noexcept {
  static constexpr const char* names[] = {"no", "equiv", "safe", "same_kind", "unsafe"};
  return names[static_cast<int>(casting)];
}

bool can_cast(DType from, DType to, Casting casting) noexcept {
  switch (casting) {
    case Casting::safe: return (safe_targets_of(from) >> static_cast<int>(to)) & 1;
    case Casting::same_kind: return kind(from) <= kind(to);
    case Casting::unsafe: return true;
    default: return from == to;
  }
}

DType promote_types(DType a, DType b) noexcept {
  return static_cast<DType>(__builtin_ctz(safe_targets_of(a) & safe_targets_of(b)));
}

}  // namespace stridewise
