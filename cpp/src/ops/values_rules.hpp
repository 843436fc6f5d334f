// The rules of arrays that are made from numbers: from nested lists, and from a range.
#pragma once

#include "core/message.hpp"
#include "stridewise/layout.hpp"
#include "stridewise/scalar.hpp"

namespace stridewise {

/// For nested lists that fit `shape` only in their first `depth` levels.
[[noreturn]] inline void fail_ragged(const Shape& shape, int depth) {
  fail<ValueError>({"setting an array element with a sequence. The requested array has an ",
                    "inhomogeneous shape after ", depth, " dimensions. The detected shape was ",
                    Shape(shape.begin(), shape.begin() + depth), " + inhomogeneous part."});
}

/// The value of a scalar that fits int64 or uint64.
inline __int128_t exact_value(const Scalar& integer) {
  const bool is_unsigned = integer.dtype() == DType::uint64;
  std::int64_t bits;
  integer.store(is_unsigned ? DType::uint64 : DType::int64, &bits);
  return is_unsigned ? __int128_t{static_cast<std::uint64_t>(bits)} : bits;
}

/// The dtype of `arange`, from those that its start, stop and step take as scalars.
inline DType range_dtype(std::initializer_list<DType> bounds) {
  DType dtype = DType::int64;
  for (const DType bound : bounds) dtype = promote_types(dtype, bound);
  if (is_complex(dtype)) fail<TypeError>({"arange takes real numbers, not complex ones"});
  return dtype;
}

}  // namespace stridewise
