#pragma once

#include <cstdint>

namespace stridewise {

/// An elementwise operation: a row of operations.def. The numbers may change between releases.
enum class Operation : std::uint8_t {
#define STRIDEWISE_OPERATION(name, ...) name,
#include "stridewise/operations.def"
};

/// NumPy's name for an operation, such as "floor_divide".
const char* name(Operation operation) noexcept;

}  // namespace stridewise
