// What C++'s braced lists and Python's sequences have in common.
#pragma once

#include "core/message.hpp"
#include "stridewise/layout.hpp"

namespace stridewise {

/// For nested lists that fit `shape` only in their first `depth` levels.
[[noreturn]] inline void fail_ragged(const Shape& shape, int depth) {
  fail<ValueError>({"setting an array element with a sequence. The requested array has an ",
                    "inhomogeneous shape after ", depth, " dimensions. The detected shape was ",
                    Shape(shape.begin(), shape.begin() + depth), " + inhomogeneous part."});
}

}  // namespace stridewise
