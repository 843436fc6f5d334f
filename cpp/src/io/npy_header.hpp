// The text at the start of a .npy file. The Python package reads and writes it with this too.
#pragma once

#include <cstdint>
#include <string>
#include <string_view>

#include "stridewise/dtype.hpp"
#include "stridewise/layout.hpp"

namespace stridewise {

/// NumPy's own limit on the text. An array of 64 axes needs under 1500 bytes.
inline constexpr std::int64_t max_npy_text_bytes = 10'000;

/// The magic string, the version and the text's length fit in this, and no header is shorter.
inline constexpr std::int64_t npy_preamble_bytes = 12;

/// What a .npy file says of its array.
struct NpyHeader {
  Shape shape;               ///< One that an array can have.
  DType dtype;               ///< The type of the elements.
  Order order;               ///< C or Fortran.
  bool is_swapped;           ///< Whether the byte order is not this machine's.
  std::int64_t data_offset;  ///< The byte of the file at which the elements start.
};

/// The size of the whole header, from a file's first `npy_preamble_bytes`. Throws ValueError.
std::int64_t npy_header_size(std::string_view bytes, std::int64_t max_text_bytes);

/// The header at the start of a file's bytes, whatever they are. Throws ValueError.
NpyHeader parse_npy_header(std::string_view bytes, std::int64_t max_text_bytes);

/// A header of version 1.0, byte for byte as NumPy writes it.
std::string format_npy_header(const Shape& shape, DType dtype, Order order);

}  // namespace stridewise
