// The primitives that make an array of a given shape, or of another's.
#pragma once

#include "core/primitive.hpp"
#include "stridewise/creation.hpp"

namespace stridewise {

struct Empty {
  static constexpr Declaration declared{.name = "empty", .parameters = "shape dtype order"};
  static constexpr auto run = empty;

  template <class Array>
  static SpecOf<Array> infer(const ShapeOf<Array>& shape, DType dtype, Order order) {
    if (order != Order::fortran) return dense_spec(shape, dtype);
    const AxisOrder axes = plain_axis_order(shape.size(), order);
    return dense_spec(shape, dtype, &axes);
  }
};

struct Zeros : Empty {
  static constexpr Declaration declared{.name = "zeros", .parameters = "shape dtype order"};
  static constexpr auto run = zeros;
};

struct EmptyLike {
  static constexpr Declaration declared{
      .name = "empty_like", .parameters = "a dtype order", .keeps_class = true};
  static constexpr auto run = empty_like;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, std::optional<DType> dtype, Order order) {
    const AxisOrder axes = copy_order(a.layout(), a.itemsize(), order);
    return dense_spec(a.shape(), dtype.value_or(a.dtype()), &axes);
  }
};

struct AsType {
  static constexpr Declaration declared{.name = "astype",
                                        .parameters = "a dtype order",
                                        .keeps_class = true,
                                        .warns_of_cast = true,
                                        .reports_as = "cast"};
  static constexpr auto run = astype;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, DType dtype, Order order) {
    return EmptyLike::infer(a, dtype, order);
  }
};

using AllocationPrimitives = Primitives<Empty, Zeros, EmptyLike, AsType>;

}  // namespace stridewise
