// Large products, for which it pays to copy blocks of `b` into the order in which they are read.
#pragma once

#include "linalg/product_problem.hpp"

namespace stridewise::linalg {

/// Takes any steps in the factors, and needs dense rows in `c`.
void run_packed(Problem& problem);

}  // namespace stridewise::linalg
