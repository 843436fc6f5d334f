// Linear interpolation.
#pragma once

#include "core/primitive.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise {

struct Interp {
  static constexpr Declaration declared{.name = "sorting.interp",
                                        .parameters = "x xp fp left right"};
  static constexpr auto run = interp;

  template <class Array>
  static SpecOf<Array> infer(const Array& x, const Array& xp, const Array& fp, Unread, Unread) {
    for (const DType dtype : {x.dtype(), xp.dtype(), fp.dtype()}) {
      if (is_complex(dtype)) fail<TypeError>({"interp needs real coordinates, not ", dtype});
    }
    if (xp.ndim() != 1 || fp.ndim() != 1 || xp.size() != fp.size()) {
      fail<ValueError>({"xp and fp must be vectors of one length, but got shapes ", xp.shape(),
                        " and ", fp.shape()});
    }
    if (xp.size() == 0) fail<ValueError>({"interp needs at least one point in xp"});
    return dense_spec(x.shape(), DType::float64);
  }
};

using InterpPrimitives = Primitives<Interp>;

}  // namespace stridewise
