// The gathers of a chain. Each index is loaded once, and a bad one throws `BadIndex`.
#pragma once

#include "fuse/call.hpp"

namespace stridewise::fuse {

/// A piece of a `gather` step. `runs` are its dense indices, and then its result.
void gather_elements(const Call& call, const Step& step, char* const* runs, int64_t count);

/// A tile of a `gather_rows` step, as one dense run. `first_row` is the tile as it would be if all
/// `indices` were 0.
void gather_rows(const Call& call, const Step& step, char* to, Plane first_row, Plane indices,
                 int64_t rows, int64_t columns);

}  // namespace stridewise::fuse
