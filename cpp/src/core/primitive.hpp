// A primitive is an operation that the others are composed from. It is declared once, as a struct:
//
//   declared   its name, the names of its parameters, and how Python treats its result;
//   infer      its checks, and the dtype and layout of its results;
//   run        its kernel, which starts by calling `infer`.
//
// `infer` is a template over the array. That is `Tensor`, or a stand-in whose lengths may be
// symbols (see dimension.hpp), so calls with and without data share it. The Python binding, its
// stub and the graph's node all follow from the struct: see bindings/declared.cpp.
#pragma once

#include <array>
#include <optional>

#include "core/tensor.hpp"

namespace stridewise {

struct Declaration {
  const char* name;          ///< Its path within the extension. Stored graphs hold it, so it stays.
  const char* parameters;    ///< Between spaces.
  bool keeps_class = false;  ///< Its result has the class of the first array, and may view it.
  bool warns_of_cast = false;        ///< It casts that array to its `dtype`, with NumPy's warning.
  const char* reports_as = nullptr;  ///< The operation that floating-point warnings name, if any.
  bool is_random = false;  ///< A graph cannot hold it, since each run would repeat the draw.
};

/// The primitives of one header.
template <class... Each>
struct Primitives {};

/// All that `infer` finds out about a result.
template <class Dim>
struct Spec {
  BasicLayout<Dim> layout;
  DType dtype;
};

template <class Array>
using LengthOf = typename Array::Dim;
template <class Array>
using ShapeOf = SmallVector<LengthOf<Array>>;
template <class Array>
using SpecOf = Spec<LengthOf<Array>>;
template <class Array, std::size_t Count>
using SpecsOf = std::array<SpecOf<Array>, Count>;

/// A new array whose axes lie in the order `axes`, or in C order.
template <class Dim>
Spec<Dim> dense_spec(const SmallVector<Dim>& shape, DType dtype, const AxisOrder* axes = nullptr) {
  return {dense_layout(shape, itemsize(dtype), axes), dtype};
}

/// The type of a parameter of `infer` whose value does not matter to it, and so may be symbolic.
struct Unread {
  Unread(double = 0) {}
  template <class T>
  Unread(const std::optional<T>& value) : is_given(value) {}

  bool is_given = true;
};

/// The elements that `infer` should check of an operand, or null. Without data, these are those of
/// an operand that has some. With data there are none, since a kernel checks what it reads.
inline const Tensor* elements_to_check(const Tensor&) { return nullptr; }

inline Tensor allocate(Spec<int64_t>&& spec, bool zeroed = false) {
  return allocate(std::move(spec.layout), spec.dtype, zeroed);
}

/// The view of `a` that a primitive has inferred.
inline Tensor view_as(const Tensor& a, Spec<int64_t>&& spec) {
  return {Tensor::Unchecked{}, a.storage(), std::move(spec.layout), spec.dtype, a.is_writable()};
}

}  // namespace stridewise
