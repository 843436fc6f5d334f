// The primitives that are always views.
#pragma once

#include "core/primitive.hpp"
#include "core/view_rules.hpp"
#include "stridewise/views.hpp"

namespace stridewise {

struct Transpose {
  static constexpr Declaration declared{
      .name = "transpose", .parameters = "a axes", .keeps_class = true};
  static Tensor run(const Tensor& a, const Axes& axes) { return transpose(a, axes); }

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Axes& axes) {
    return {transposed(a.layout(), axes), a.dtype()};
  }
};

struct BroadcastTo {
  static constexpr Declaration declared{
      .name = "broadcast_to", .parameters = "a shape", .keeps_class = true};
  static constexpr auto run = broadcast_to;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const ShapeOf<Array>& shape) {
    return {broadcast_layout(a.layout(), shape, a.itemsize()), a.dtype()};
  }
};

struct Squeeze {
  static constexpr Declaration declared{
      .name = "squeeze", .parameters = "a axes", .keeps_class = true};
  static constexpr auto run = squeeze;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const std::optional<Axes>& axes) {
    return {squeezed(a.layout(), axes), a.dtype()};
  }
};

struct ExpandDims {
  static constexpr Declaration declared{
      .name = "expand_dims", .parameters = "a axes", .keeps_class = true};
  static constexpr auto run = expand_dims;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, const Axes& axes) {
    return {expanded(a.layout(), axes), a.dtype()};
  }
};

struct Diagonal {
  static constexpr Declaration declared{
      .name = "diagonal", .parameters = "a offset axis1 axis2", .keeps_class = true};
  static constexpr auto run = diagonal;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, int64_t offset, int64_t axis1, int64_t axis2) {
    return {diagonal_layout(a.layout(), offset, axis1, axis2), a.dtype()};
  }
};

struct RealPart {
  static constexpr Declaration declared{.name = "real", .parameters = "a", .keeps_class = true};
  static constexpr auto run = real;

  template <class Array>
  static SpecOf<Array> infer(const Array& a) {
    return {a.layout(), real_dtype(a.dtype())};
  }
};

struct Reinterpret {
  static constexpr Declaration declared{
      .name = "view", .parameters = "a dtype", .keeps_class = true};
  static constexpr auto run = view;

  template <class Array>
  static SpecOf<Array> infer(const Array& a, DType dtype) {
    return {reinterpreted(a.layout(), a.itemsize(), itemsize(dtype)), dtype};
  }
};

using ViewPrimitives =
    Primitives<Transpose, BroadcastTo, Squeeze, ExpandDims, Diagonal, RealPart, Reinterpret>;

}  // namespace stridewise
