// The gathers of a chain. Each index is loaded once. A bad one marks its step, and the table's
// first element is read in its place.
#pragma once

#include "fuse/chain.hpp"
#include "kernels/plane.hpp"

namespace stridewise::fuse {

/// A run of a `gather` step. `runs` are its dense indices, and then its result.
void gather_elements(const Chain& chain, const Step& step, char* const* runs, std::int64_t count);

/// A tile of a `gather_rows` step. `first_row` is the tile as it would be if all `indices` were 0.
void gather_rows(const Chain& chain, const Step& step, Plane to, Plane first_row, Plane indices,
                 std::int64_t rows, std::int64_t columns);

}  // namespace stridewise::fuse
