// The positions of nonzero elements.
#pragma once

#include "core/primitive.hpp"
#include "stridewise/indexing.hpp"

namespace stridewise {

/// It gives one such vector for each axis.
struct Nonzero {
  static constexpr Declaration declared{.name = "nonzero", .parameters = "a"};
  static constexpr auto run = nonzero;

  template <class Array>
  static SpecOf<Array> infer(const Array& a) {
    if (a.ndim() == 0) {
      fail<ValueError>({"Calling nonzero on 0d arrays is not allowed: reshape it to 1-d first"});
    }
    return {{{unknown_length<LengthOf<Array>>()}, {8}}, DType::int64};
  }
};

using NonzeroPrimitives = Primitives<Nonzero>;

}  // namespace stridewise
