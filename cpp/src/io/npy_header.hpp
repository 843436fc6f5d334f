// The text at the start of a .npy file.
#pragma once

#include "stridewise/npy.hpp"

namespace stridewise {

/// NumPy's own limit on the text. An array of 64 axes needs under 1500 bytes.
inline constexpr std::int64_t max_npy_text_bytes = 10'000;

/// That, with the magic string, the version and the text's length.
inline constexpr std::int64_t max_npy_header_bytes = max_npy_text_bytes + 12;

/// A header of version 1.0, padded so that the elements start on a cache line.
std::string format_npy_header(const Shape& shape, DType dtype, Order order);

}  // namespace stridewise
