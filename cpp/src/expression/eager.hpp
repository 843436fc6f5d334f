// A node as one ordinary call, for where a chain would gain nothing or could not word an error.
#pragma once

#include "expression/node.hpp"

namespace stridewise::detail {

/// The first operand, indexed by the others.
Tensor gather_eagerly(std::span<const Expression> operands);

/// Computes a node's operands, and then the node.
void compute_eagerly(Node& node);

}  // namespace stridewise::detail
