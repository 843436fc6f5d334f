// Eight truth values to a byte, and back.
#pragma once

#include "core/primitive.hpp"
#include "stridewise/sorting.hpp"

namespace stridewise {

struct PackBits {
  static constexpr Declaration declared{.name = "sorting.packbits", .parameters = "a axis little"};
  static constexpr auto run = packbits;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, int64_t axis, BitOrder) {
    ShapeOf<Array> shape = a.shape();
    LengthOf<Array>& length = shape[normalize_axis(axis, a.ndim())];
    if (is_inexact(a.dtype()))
      fail<TypeError>({"packbits needs integers or bools, not ", a.dtype()});
    length = count_steps(length, 8);
    return dense_spec(shape, DType::uint8);
  }
};

struct UnpackBits {
  static constexpr Declaration declared{.name = "sorting.unpackbits",
                                        .parameters = "a axis little"};
  static constexpr auto run = unpackbits;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, int64_t axis, BitOrder) {
    ShapeOf<Array> shape = a.shape();
    LengthOf<Array>& length = shape[normalize_axis(axis, a.ndim())];
    if (a.dtype() != DType::uint8) fail<TypeError>({"unpackbits needs uint8, not ", a.dtype()});
    check_shape(shape, 8);
    length = length * 8;
    return dense_spec(shape, DType::uint8);
  }
};

using BitPackingPrimitives = Primitives<PackBits, UnpackBits>;

}  // namespace stridewise
