// Reads the subscripts of `einsum`.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "stridewise/layout.hpp"

namespace stridewise::routines {

/// A label is the code of a letter, or, for the axes under an ellipsis, -1 for the last and so on.
using Labels = SmallVector<int, 8>;

struct Subscripts {
  std::vector<Labels> inputs;  ///< Of each operand's axes.
  Labels output;
};

/// For operands with these numbers of axes. Throws ValueError.
Subscripts parse_subscripts(std::string_view text, const Shape& ranks);

/// A label as the user would know it.
std::string spell(int label);

/// The first position of a label, or -1.
int position_of(int label, const Labels& labels);

/// Those of `labels` that are among `others`, and those that are not.
Labels among(const Labels& labels, const Labels& others);
Labels without(const Labels& labels, const Labels& others);

}  // namespace stridewise::routines
