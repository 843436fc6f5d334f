// Solves triangular systems.
#pragma once

#include "linalg/blocks.hpp"

namespace stridewise::linalg {

/// The part of a block that counts. The rest is not read.
enum class Part : std::uint8_t { lower, upper };

/// `b = inv(triangle) @ b`, where the diagonal may be taken to hold ones.
template <class T>
void solve_triangular(const Block<T>& triangle, Part part, bool has_unit_diagonal,
                      const Block<T>& b);

}  // namespace stridewise::linalg
