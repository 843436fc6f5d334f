// Arrays as text, laid out as by NumPy's `print`. No locale or stream flag changes it.
#pragma once

#include <cstdint>
#include <iosfwd>
#include <string>

#include "stridewise/tensor.hpp"

namespace stridewise {

/// The keywords of NumPy's `set_printoptions`.
struct PrintOptions {
  int precision = 8;              ///< The most digits after a decimal point, up to 100.
  std::int64_t threshold = 1000;  ///< An array with more elements is summarized.
  std::int64_t edgeitems = 3;     ///< What a summary keeps of each end of an axis; at least 1.
  int linewidth = 75;             ///< Where long rows wrap.
};

/// The elements in brackets, such as `[[1.5 2. ]\n [3.  4. ]]`. Throws ValueError for bad options.
std::string to_string(const Tensor& a, const PrintOptions& options = {});

/// Writes `to_string(a)`.
std::ostream& operator<<(std::ostream& stream, const Tensor& a);

/// Writes a shape, strides or axes as a Python tuple.
std::ostream& operator<<(std::ostream& stream, const Shape& shape);

/// Writes a dtype's name.
std::ostream& operator<<(std::ostream& stream, DType dtype);

}  // namespace stridewise
